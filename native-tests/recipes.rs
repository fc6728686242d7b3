//! Runs the programs that `run --as` writes. The JavaScript ones are tested in tests/packages.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Command;

use serde_json::Value;
use spillgate::lab::content::Lesson;
use spillgate::lab::host::Simulator;
use spillgate::lab::play::{Outcome, Player};

use spillgate::lab::recipe::{Language, recipe};
use spillgate::lab::script::Script;

use crate::support::{Ran, Sandbox, program};

const EVERY_OP: &str = include_str!("../tests/recipes/every_op.script");

/// Returns the script of every lesson, and one more with the ops that the lessons leave out.
fn scripts() -> Vec<(String, Script)> {
    let lessons = Lesson::all().unwrap();
    let lessons = lessons.iter().map(|lesson| (lesson.name.clone(), lesson.script().unwrap()));
    lessons.chain([("every_op".into(), EVERY_OP.parse().unwrap())]).collect()
}

#[test]
fn the_scripts_use_every_op() {
    let steps: Vec<_> = scripts().into_iter().flat_map(|(_, script)| script.steps).collect();
    for op in <spillgate::command::Command as strum::VariantNames>::VARIANTS {
        assert!(*op == "init" || steps.iter().any(|step| step.verb() == *op), "{op}");
    }
}

/// Returns the outcomes of the steps that reach the queue.
fn outcomes(script: &Script) -> Vec<Outcome> {
    let events = Player::run(script, Simulator::default()).unwrap().events;
    assert_eq!(events.iter().find_map(|event| event.surprise.as_ref()), None);
    events
        .into_iter()
        .map(|event| event.outcome)
        .filter(|outcome| outcome.request().is_some())
        .collect()
}

fn run_shell(script: &Script, folder_of_program: &Path) -> Ran {
    let sandbox = Sandbox::empty();
    let path = format!("{}:{}", folder_of_program.display(), std::env::var("PATH").unwrap());
    let mut shell = Command::new("sh");
    shell.args(["-c", &recipe(script, None, Language::Shell).unwrap()]);
    let ran =
        Ran::from(shell.env("PATH", path).env("TMPDIR", sandbox.folder.path()).output().unwrap());
    ran.expect(0, "The files are in");
    ran
}

#[test]
fn shell_scripts_get_the_replies_of_their_lessons() {
    // The real program, with `--json` added so that whole replies can be compared.
    let bin = Sandbox::empty();
    let wrapper = bin.folder.path().join("spillgate");
    let real = program().display();
    fs::write(
        &wrapper,
        format!("#!/bin/sh\n[ $1 = pipe ] || set -- \"$@\" --json\nexec '{real}' \"$@\"\n"),
    )
    .unwrap();
    fs::set_permissions(&wrapper, fs::Permissions::from_mode(0o755)).unwrap();

    for (name, script) in scripts() {
        let ran = run_shell(&script, bin.folder.path());
        let printed = ran.out.lines().filter_map(|line| match line {
            "crashed: exit code 73" => Some("crashed".into()),
            _ if line.starts_with("The files are in") => None,
            _ => serde_json::from_str(line).map(Some).expect(line),
        });
        let mut printed: Vec<Value> =
            printed.filter(|reply: &Value| reply["status"] != "created").collect();
        let expected = outcomes(&script).into_iter().map(|outcome| match outcome {
            Outcome::Replied { reply, .. } => reply.to_json(),
            _ => "crashed".into(),
        });
        let mut expected: Vec<_> = expected.collect();
        if recipe(&script, None, Language::Shell).unwrap().contains("\nwait\n") {
            for replies in [&mut printed, &mut expected] {
                replies.iter_mut().for_each(|reply| *reply = reply["status"].clone());
                replies.sort_by_key(Value::to_string);
            }
        }
        assert_eq!(printed, expected, "{name}\n{}", ran.err);
    }
}

#[test]
fn a_shell_script_crashes_and_races_for_real() {
    let script = "
        a: admit one x crash=after_admit_commit
        race
          b: admit one x tenant=a
          c: admit two x
        end";
    let script = script.parse().unwrap();
    assert_eq!(recipe(&script, None, Language::Shell).unwrap().matches(" &\n").count(), 2);
    let ran = run_shell(&script, program().parent().unwrap());
    ran.expect(0, "crashed: exit code 73").expect(0, "\nreplay: ").expect(0, "\naccepted: ");
}

#[test]
fn rust_programs_compile_cleanly_and_get_the_outcomes_of_their_lessons() {
    let (mut modules, mut calls, mut expected) = (String::new(), String::new(), String::new());
    for (name, script) in scripts() {
        let program = recipe(&script, Some(&name), Language::Rust).unwrap();
        modules +=
            &format!("mod lesson_{name} {{\n{program}\npub fn run() {{ main().unwrap() }}\n}}\n");
        calls += &format!("println!(\"{name}\"); lesson_{name}::run();\n");
        expected += &format!("{name}\n");
        for outcome in outcomes(&script) {
            let Outcome::Replied { reply, .. } = outcome else { continue };
            expected += &format!("{}\n", as_the_method_returns(&format!("{reply:?}")));
        }
    }
    let sandbox = Sandbox::empty();
    let source = format!("#![deny(warnings)]\n{modules}fn main() {{\n{calls}}}\n");
    fs::write(sandbox.folder.path().join("lessons.rs"), source).unwrap();

    // The library that this test was linked with. Being a cdylib too, it has no hash in its name.
    let built = std::env::current_exe().unwrap().with_file_name("");
    let library = format!("spillgate={}", built.join("libspillgate.rlib").display());
    let mut rustc = Command::new(Path::new(env!("CARGO")).with_file_name("rustc"));
    rustc.args(["lessons.rs", "--edition=2024", "--extern", &library, "-L"]).arg(built);
    Ran::from(rustc.current_dir(&sandbox.folder).output().unwrap()).expect(0, "");

    let ran = Ran::from(Command::new(sandbox.folder.path().join("lessons")).output().unwrap());
    ran.expect(0, "");
    for (printed, expected) in ran.out.lines().zip(expected.lines()) {
        assert_eq!(printed, expected);
    }
    assert_eq!(ran.out.lines().count(), expected.lines().count());
}

/// Strips the `Reply` wrapper from an outcome's debug text.
fn as_the_method_returns(reply: &str) -> String {
    let inside =
        |wrapped: &str| wrapped[wrapped.find('(').unwrap() + 1..wrapped.len() - 1].to_owned();
    match inside(reply) {
        report if report.starts_with("Ok(") => inside(&report),
        failure if failure.starts_with("Error(") => format!("Err({})", inside(&failure)),
        outcome => outcome,
    }
}

#[test]
fn run_as_prints_the_program_with_captions_and_outcomes() {
    let script = "@2 shop: admit a hi lose_reply -> replay bytes=9 # First\u{2028}try";
    for (language, lines) in [
        (
            "shell",
            "# shop: First try\nspillgate admit jobs.sqlite --id a --payload hi --tenant shop --tick 2\n# -> accepted bytes=2, but shop never hears it\n",
        ),
        (
            "RUST",
            "    show(queue.at(2).admit(&NewTask::new(\"a\", \"shop\", \"hi\"))?);\n    // -> Accepted bytes=2,",
        ),
        ("javascript", "tenant: \"shop\", tick: 2 }));\n// -> accepted bytes=2,"),
    ] {
        Sandbox::empty().spillgate(&["run", "-", "--as", language], script).expect(0, lines);
        let ran = Sandbox::empty().spillgate(&["run", "-", "--as", language], EVERY_OP);
        let program =
            recipe(&EVERY_OP.parse().unwrap(), None, language.to_lowercase().parse().unwrap());
        assert_eq!(ran.out, program.unwrap(), "printing had nothing to escape");
    }
}

#[test]
fn a_power_cut_that_undoes_commits_has_no_program() {
    let script = "queue durability=process\nshop: admit a hi\npower_cut";
    let ran = Sandbox::empty().spillgate(&["run", "-", "--as", "shell"], script);
    ran.expect(2, "line 3: this power cut undoes commits");
}
