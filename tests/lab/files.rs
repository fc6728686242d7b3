//! Tests a user's own course files: how they are read, their mistakes, and the limits on their SQL.

use serde_json::json;
use spillgate::lab::content::{Catalogue, CourseFile, Kind, design_among};
use spillgate::lab::frames::Playback;
use spillgate::lab::judge::{Judge, Ruling};
use spillgate::lab::review::review;
#[cfg(target_family = "wasm")]
use wasm_bindgen_test::wasm_bindgen_test as test;

const SAMPLES: [(Kind, &str); 4] = [
    (Kind::Lesson, "fenced_out"),
    (Kind::Design, "no_generation"),
    (Kind::Incident, "full_of_nothing"),
    (Kind::Exercise, "fence"),
];

fn line_with(text: &str, part: &str) -> usize {
    1 + text.lines().position(|line| line.contains(part)).expect(part)
}

#[test]
fn every_built_in_step_opens_as_a_users_own_file() {
    let course = Catalogue::new().unwrap();
    let names = (course.lessons.iter().map(|step| (Kind::Lesson, &step.name)))
        .chain(course.challenges.iter().map(|step| (Kind::Design, &step.name)))
        .chain(course.incidents.iter().map(|step| (Kind::Incident, &step.name)))
        .chain(course.exercises.iter().map(|step| (Kind::Exercise, &step.name)));
    for (kind, name) in names {
        let text = kind.built_in(name).unwrap();
        assert_eq!(Kind::of(text), Some(kind), "{name}");
        review("own", text).expect(name);
    }
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    for (kind, name) in SAMPLES {
        let text = kind.built_in(name).unwrap();
        let read = |text: &str| json!(review("own", text).expect(text));
        for saved in [
            format!("\u{feff}{}", text.replace('\n', "\r\n")),
            format!("\n\n{}\n\n", text.replace('\n', "  \n")),
            format!("---\nauthor: me\n---\n{text}\n## Notes for me\n\nNone."),
            text.replace("```", "~~~").replace("\n- ", "\n* "),
            text.replace("\n## ", "\n##\u{a0}")
                .replace("Show:", "SHOW:")
                .replace("Script", "script:"),
        ] {
            assert_eq!(read(&saved), read(text), "{saved}");
        }
    }
}

#[test]
fn a_mistake_is_named_with_its_line() {
    let [lesson, design, incident, exercise] =
        SAMPLES.map(|(kind, name)| kind.built_in(name).unwrap());
    for (text, right, wrong, line_of, cause) in [
        (lesson, "## Explanation", "## Explantion", "## Explantion", "no `## Explanation` section"),
        (lesson, "A: pause", "A: paws", "A: paws", "unknown step `paws`"),
        (
            lesson,
            "-> stale",
            "-> done ",
            "Worker A reports first",
            "expected status done, got stale",
        ),
        (lesson, "- [x]", "- [ ]", "## Prediction", "exactly one"),
        (lesson, "Show:", "Show: inside", "Show:", "unknown panel `inside`"),
        (
            lesson,
            "```\n\n## Prediction",
            "\n## Prediction",
            "## Script",
            "between two lines of three backticks",
        ),
        (design, "replace fence", "replace fense", "fense", "no statement `fense`"),
        (design, "FROM task_rows", "FROM tusks", "--! replace", "no such table: tusks"),
        (design, "Breaks: effect_by_owner", "Breaks: all", "Breaks:", "must name one of"),
        (design, "\nA: resolve", "\nB: resolve", "## Solution", "breaks no invariant"),
        (design, "\nB: claim", "\nB: clam", "B: clam", "unknown step"),
        (incident, "--! split", "--! splat", "splat", "is neither"),
        (
            exercise,
            "AND lease > :now",
            "AND lease >= :now",
            "id = :id AND generation",
            "must be a condition",
        ),
        (exercise, "Statement: fence", "Statement: gate", "Statement:", "no statement `gate`"),
        (
            exercise,
            "A: fail permanent",
            "A: fail for ever and ever",
            "for ever",
            "one value too many",
        ),
    ] {
        let text = text.replacen(right, wrong, 1);
        let error = review("own", &text).expect_err(wrong).to_string();
        assert!(
            error.starts_with(&format!("line {}: ", line_with(&text, line_of)))
                && error.contains(cause),
            "{wrong}: {error}"
        );
    }
    for (text, cause) in [
        ("Dear diary", "is not a lesson"),
        (&lesson.replace('\n', "\r"), "CR alone"),
        (&"x".repeat(300_000), "bytes long"),
    ] {
        assert!(review("own", text).unwrap_err().to_string().contains(cause), "{cause}");
    }
}

fn incident_with(statement: &str, sql: &str, script: &str) -> String {
    format!(
        "# Mine\n## Report\nOdd.\n## SQL\n```\n--! replace {statement}\n{sql};\n```\n## Script\n```\n{script}\n```\n## Hints\n## Explanation\n"
    )
}

#[test]
fn a_patch_cannot_leave_the_queues_rows_or_run_without_end() {
    for (sql, cause) in [
        ("ATTACH 'other.db' AS other", "only read and change rows"),
        ("DROP TABLE tasks", "only read and change rows"),
        ("PRAGMA writable_schema = 1", "only read and change rows"),
        ("COMMIT", "only read and change rows"),
        ("SELECT random()", "random"),
    ] {
        let error =
            review("own", &incident_with("fence", sql, "A: claim")).unwrap_err().to_string();
        assert!(error.starts_with("line 6: ") && error.contains(cause), "{sql}: {error}");
    }
    for (statement, sql, cause) in [
        (
            "fallen_due",
            "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT max(i) FROM n",
            "20000 steps",
        ),
        ("fallen_due", "SELECT length(zeroblob(1e9))", "small values"),
    ] {
        let text = incident_with(statement, sql, "shop: admit a x\nA: claim");
        let (file, script) = CourseFile::parse("own", &text).unwrap();
        let told =
            Playback::new(script, file.design()).unwrap().frame(2).unwrap().narration.unwrap();
        assert!(told.contains(cause), "{sql}: {told}");
    }
}

/// A design may break every assumption of the queue. The run may fail, but it must end in a message.
#[test]
fn every_statement_that_a_run_shows_can_be_patched_and_no_patch_panics() {
    let script = include_str!("../recipes/every_op.script");
    let playback = Playback::new(script.parse().unwrap(), Default::default()).unwrap();
    let frames = (1..=playback.overview().steps.len()).map(|step| playback.frame(step).unwrap());
    let mut names: std::collections::BTreeSet<_> =
        frames.flat_map(|frame| frame.statements).map(|traced| traced.name).collect();
    // An audit's queries are the check on a design, and no part of it.
    names.retain(|name| spillgate::read::INVARIANTS.iter().all(|invariant| invariant.name != name));
    assert!(names.len() > 60);
    let harms = [
        "SELECT 1",
        "SELECT 1 WHERE 0",
        "DELETE FROM usage",
        "UPDATE tasks SET state = 'odd', generation = -1",
    ];
    for (turn, name) in
        names.iter().enumerate().filter(|(turn, _)| !cfg!(target_family = "wasm") || turn % 9 == 0)
    {
        let (file, script) =
            CourseFile::parse("own", &incident_with(name, harms[turn % harms.len()], script))
                .expect(name);
        if let Err(error) = Playback::new(script, file.design()) {
            assert!(!error.to_string().is_empty());
        }
    }
}

#[test]
fn an_own_exercise_is_judged_and_its_designs_are_found_by_name() {
    let files = SAMPLES
        .map(|(kind, name)| review(&format!("my-{name}"), kind.built_in(name).unwrap()).unwrap());
    let CourseFile::Exercise(exercise) = &files[3] else { panic!("the sample is an exercise") };
    let judgement = Judge::new(exercise, "id = :id").unwrap().advance(usize::MAX).unwrap().clone();
    assert_eq!(judgement.ruling, Some(Ruling::Unsafe));
    for name in [&*judgement.design, "my-no_generation", "incident:my-full_of_nothing"] {
        assert!(
            !design_among(&files, name).unwrap().is_real() && design_among(&[], name).is_err(),
            "{name}"
        );
    }
}
