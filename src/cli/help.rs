//! What `--help` and a usage error say beyond clap's own words: headings, examples and tips.

use std::ffi::OsString;

use clap::Command;
use clap::error::{ContextKind, ContextValue, ErrorKind};

const GETTING_STARTED: &str = "\
Getting started:
  spillgate init jobs.sqlite
  spillgate admit jobs.sqlite --id welcome-ada --tenant shop --payload 'Hello, Ada'
  spillgate work jobs.sqlite --drain -- tr a-z A-Z
  spillgate list jobs.sqlite

`spillgate COMMAND --help` has a command's flags and examples.

Exit codes:
  0 success, 1 failure, 2 bad usage or input, 3 refusal, 4 a drain left tasks to look at,
  73 and 75 a crash that you asked for";

/// The headings of `--help`, each with the first subcommand of its group.
const GROUPS: [(&str, &str); 8] = [
    ("Send work", "init"),
    ("Do work", if cfg!(unix) { "work" } else { "claim" }),
    ("Budgets", "fund"),
    ("Look", "stats"),
    ("Repair", "redrive"),
    ("Upkeep", "configure"),
    ("From a program or a shell", "pipe"),
    ("Learn", "run"),
];

/// The examples in `--help`. A command's first example is also the tip in a usage error.
const EXAMPLES: &str = "\
init jobs.sqlite
init small.sqlite --tenant-slots 100 --lease 2m --max-attempts 3 --order round_robin
admit jobs.sqlite --id welcome-ada --tenant shop --payload 'Hello, Ada'
admit jobs.sqlite --id remind-ada --tenant shop --payload 'Still there?' --delay 1h --deadline 2h
admit jobs.sqlite --file prompts.txt
admit jobs.sqlite --file questions.csv --id-column number --payload-column question
cancel jobs.sqlite --id welcome-ada
cancel_unstarted jobs.sqlite --id welcome-ada
work jobs.sqlite --drain -- tr a-z A-Z
work jobs.sqlite --drain --concurrency 4 --timeout 5m --idempotent -- sh -c 'sort | uniq -c'
claim jobs.sqlite
claim jobs.sqlite --lease 5m --json
heartbeat jobs.sqlite --id welcome-ada --generation 1
checkpoint jobs.sqlite --id welcome-ada --generation 1 --step draft --value 'Dear Ada'
resolve jobs.sqlite --id welcome-ada --generation 1 --result sent
fail jobs.sqlite --id welcome-ada --generation 1 --class transient --retry-after 30s --error 429
defer jobs.sqlite --id welcome-ada --generation 1 --after 5m
keep_evidence jobs.sqlite --id welcome-ada --generation 1 --output sent --is-answer
fund jobs.sqlite --account cents --limit 2000
balance jobs.sqlite --account cents
reserve jobs.sqlite --id welcome-ada --generation 1 --call search --cost cents=40
dispatch jobs.sqlite --id welcome-ada --generation 1 --call search
release jobs.sqlite --id welcome-ada --generation 1 --call search
settle jobs.sqlite --id welcome-ada --generation 1 --call search --cost cents=35 --outcome succeeded
correct_estimates jobs.sqlite --account cents --amount 0 --outcome failed
stats jobs.sqlite
list jobs.sqlite --state quarantined
list jobs.sqlite --state done --jsonl > results.jsonl
list jobs.sqlite --csv > results.csv
inspect jobs.sqlite --id welcome-ada
calls jobs.sqlite --unsettled
snapshot jobs.sqlite --json
audit jobs.sqlite
redrive jobs.sqlite --id welcome-ada --generation 1
redrive jobs.sqlite --reason attempts_exhausted
redrive jobs.sqlite --failed
reconcile jobs.sqlite --id welcome-ada --generation 1 --outcome done --result 'sent by hand'
configure jobs.sqlite --replay-window 30d --unset timeout
purge jobs.sqlite
export jobs.sqlite backup.sqlite
run one_email
run --list
scenarios --check
explore fenced_out
explore --design no_generation
judge fence
judge reservation 'spent + reserved + :amount <= budget'
judge charge_once
judge charge_once --starter python
load --list
load bounded --seed 7";

/// Synonyms for commands. Each line has the real name, and then what other queues call it.
const OTHER_NAMES: [&str; 12] = [
    "init create new",
    "admit add enqueue publish push put send submit",
    "cancel abort delete kill remove rm stop",
    "work consume serve start",
    "claim dequeue fetch next pop receive take",
    "heartbeat extend renew touch",
    "resolve ack complete done finish",
    "fail nack reject",
    "inspect describe get info show",
    "redrive requeue retry",
    "purge clean gc prune vacuum",
    "export backup copy dump",
];

pub fn explained(program: Command) -> Command {
    let template = format!(
        "{{about}}\n\n{{usage-heading}} {{usage}}\n{}\n{{options}}{{after-help}}",
        grouped_actions(&program)
    );
    program.help_template(template).after_help(GETTING_STARTED).mut_subcommands(with_examples)
}

/// Lists the subcommands under [`GROUPS`]. Clap would put them all under one heading.
fn grouped_actions(program: &Command) -> String {
    let (header, literal) = (program.get_styles().get_header(), program.get_styles().get_literal());
    let mut text = String::new();
    for action in program.get_subcommands().filter(|action| !action.is_hide_set()) {
        let (name, about) = (action.get_name(), action.get_about().cloned().unwrap_or_default());
        if let Some((heading, _)) = GROUPS.iter().find(|(_, first)| *first == name) {
            text += &format!("\n{header}{heading}:{header:#}\n");
        }
        text += &format!("  {literal}{name:17}{literal:#}  {about}\n");
    }
    text + &format!("\n{header}Options:{header:#}")
}

fn examples(action: &Command) -> impl Iterator<Item = String> {
    let own = EXAMPLES.lines().filter(|line| line.split(' ').next() == Some(action.get_name()));
    own.map(|line| format!("spillgate {line}"))
}

/// Adds a command's examples to its help template. In `after_help`, clap would wrap long lines.
fn with_examples(action: Command) -> Command {
    let lines: Vec<_> = examples(&action).collect();
    if lines.is_empty() {
        return action;
    }
    let (header, lines) = (action.get_styles().get_header(), lines.join("\n  "));
    let template = format!(
        "{{about-with-newline}}\n{{usage-heading}} {{usage}}\n\n\
         {header}Examples:{header:#}\n  {lines}\n\n{{all-args}}{{after-help}}"
    );
    action.help_template(template)
}

/// Adds a tip to a usage error. `words` is the command line, with the program's name first.
pub fn with_tip(mut usage: clap::Error, program: &Command, words: &[OsString]) -> clap::Error {
    let action = |at: usize| program.find_subcommand(words.get(at)?);
    let tip = match usage.kind() {
        ErrorKind::InvalidSubcommand if action(1).is_none() => {
            if let Some(ours) = words.get(1).and_then(|word| our_name(word.to_str()?)) {
                usage.insert(ContextKind::SuggestedSubcommand, ContextValue::String(ours.into()));
                return usage;
            }
            action(2).map(|late| format!("the command comes first: spillgate {late} DB …"))
        }
        ErrorKind::MissingRequiredArgument | ErrorKind::UnknownArgument => {
            action(1).and_then(|action| {
                let example = || Some(format!("for example: {}", examples(action).next()?));
                how_to_join(action, words).or_else(example)
            })
        }
        _ => None,
    };
    if let Some(tip) = tip {
        usage.insert(ContextKind::Suggested, ContextValue::StyledStrs(vec![tip.into()]));
    }
    usage
}

/// Suggests `--payload=-x` for `--payload -x`, where clap takes the value for a flag.
fn how_to_join(action: &Command, words: &[OsString]) -> Option<String> {
    let mut flags = action.get_arguments().filter(|flag| flag.get_action().takes_values());
    flags.find_map(|flag| {
        let flag = format!("--{}", flag.get_long()?);
        let value = words.windows(2).find(|pair| pair[0] == *flag)?[1].to_str()?;
        let is_text = value.strip_prefix('-')?.starts_with(|c: char| c != '-' && !c.is_numeric());
        is_text.then(|| format!("join a value that begins with `-` to its flag: {flag}=-…"))
    })
}

fn our_name(word: &str) -> Option<&'static str> {
    let is_word = |name: &str| name.eq_ignore_ascii_case(word);
    OTHER_NAMES.iter().find(|names| names.split(' ').any(is_word))?.split(' ').next()
}
