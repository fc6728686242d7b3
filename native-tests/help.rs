//! Tests the help that the program gives: examples, tips and completions.

use crate::support::Sandbox;

/// The commands that `--help` lists.
fn actions() -> Vec<String> {
    let help = Sandbox::empty().spillgate(&["--help"], "").out;
    let listed = help.split_once("Options:").unwrap().0.lines();
    listed.filter_map(|line| Some(line.strip_prefix("  ")?.split(' ').next()?.into())).collect()
}

/// The indented lines under a heading.
fn section(help: &str, heading: &str) -> Vec<String> {
    let lines = help.lines().skip_while(|line| !line.starts_with(heading)).skip(1);
    lines.map_while(|line| Some(line.strip_prefix("  ")?.into())).collect()
}

#[test]
fn getting_started_finishes_a_task() {
    let sandbox = Sandbox::empty();
    let steps = section(&sandbox.spillgate(&["--help"], "").out, "Getting started");
    sandbox.bash(&steps.join("\n")).expect(0, "HELLO, ADA");
}

#[test]
fn every_command_has_examples_that_are_good_usage() {
    for action in actions().iter().filter(|&action| action != "completions") {
        let sandbox = Sandbox::empty();
        sandbox.spillgate(&["init", "jobs.sqlite"], "").expect(0, "created");
        sandbox.write("prompts.txt", "Why is the sky blue?\n");
        sandbox.write("questions.csv", "number,question\n1,Why is the sea salty?\n");
        let examples = section(&sandbox.spillgate(&[action, "--help"], "").out, "Example");
        assert!(!examples.is_empty(), "{action} has no example");
        // On an empty queue many are refused, and `flow` crashes on purpose.
        let script = examples.join("\n");
        let ran = sandbox
            .bash(&format!("set +e; trap '[[ $? =~ ^(3|75)$ ]] || exit 1' ERR\n{script}\ntrue"));
        assert_eq!(ran.code, Some(0), "{script}\n{ran:#?}");
    }
}

#[test]
fn a_wrong_call_gets_a_tip() {
    for (call, tip) in [
        ("enqueue jobs.sqlite", "'admit'"),
        ("ACK", "'resolve'"),
        ("status", "'stats'"),
        ("jobs.sqlite stats", "the command comes first: spillgate stats DB"),
        ("inspect jobs.sqlite a", "spillgate inspect jobs.sqlite --id welcome-ada"),
        ("work jobs.sqlite tr", "spillgate work jobs.sqlite --drain -- tr"),
        ("admit jobs.sqlite --tenat a", "'--tenant'"),
        ("admit jobs.sqlite --payload -x", "--payload=-"),
        ("admit jobs.sqlite --payload-file -", "for example"),
        ("run", "spillgate run one_email"),
    ] {
        Sandbox::empty().spillgate(&call.split(' ').collect::<Vec<_>>(), "").expect(2, tip);
    }
}

/// What bash offers for a Tab at the end of `line`.
fn offers(line: &str) -> Vec<String> {
    let words: Vec<_> = line.split(' ').map(|word| format!("'{word}'")).collect();
    let (last, words) = (words.len() - 1, words.join(" "));
    let ran = Sandbox::empty().bash(&format!(
        r#"eval "$(spillgate completions bash)"
        registered=$(complete -p spillgate | sed 's/.*-F \([^ ]*\).*/\1/')
        COMP_WORDS=({words}) COMP_CWORD={last}
        set +e
        $registered spillgate "${{COMP_WORDS[{last}]}}" "${{COMP_WORDS[{last} - 1]}}"
        echo "${{COMPREPLY[@]}}""#
    ));
    ran.expect(0, "").out.split_whitespace().map(String::from).collect()
}

#[test]
fn bash_completes_commands_flags_and_values() {
    let mut commands = offers("spillgate ");
    commands.retain(|word| !word.starts_with('-') && word != "help");
    assert_eq!(commands, actions());
    assert_eq!(
        offers("spillgate admit q.sqlite --payload-"),
        ["--payload-file", "--payload-column"]
    );
    assert_eq!(offers("spillgate admit q.sqlite --format "), ["lines", "jsonl", "csv"]);
    assert_eq!(offers("spillgate cancel_unstarted q.sqlite --i"), ["--id"]);
    assert_eq!(offers("spillgate list q.sqlite --state qu"), ["queued", "quarantined"]);
    assert_eq!(offers("spillgate flow ev"), ["evaluate"]);
    // With no offer, bash goes on to file names.
    assert_eq!(offers("spillgate stats q.s"), [""; 0]);
}

#[test]
fn other_shells_get_a_script_and_a_closed_pipe_is_no_failure() {
    let sandbox = Sandbox::empty();
    for shell in ["zsh", "fish", "elvish", "PowerShell"] {
        sandbox.spillgate(&["completions", shell], "").expect(0, "payload-file");
    }
    sandbox.spillgate(&["completions", "csh"], "").expect(2, "bash, elvish, fish");
    sandbox.bash("spillgate completions zsh | head -1").expect(0, "#compdef spillgate");
}
