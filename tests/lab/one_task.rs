//! The SQL in docs/learn/one-task.md is the trace of that page's script, with nothing left out.

use spillgate::lab::frames::Playback;
use spillgate::lab::host::Design;
use spillgate::lab::script::Script;
#[cfg(target_family = "wasm")]
use wasm_bindgen_test::wasm_bindgen_test as test;

const PAGE: &str = include_str!("../../docs/learn/one-task.md");

/// The text of all the page's code blocks of one language, without blank lines.
fn code(language: &str) -> String {
    let blocks = PAGE.split("```").skip(1).step_by(2).filter(|block| block.starts_with(language));
    let lines = blocks.flat_map(|block| block.lines().skip(1)).filter(|line| !line.is_empty());
    lines.flat_map(|line| [line, "\n"]).collect()
}

#[test]
fn the_page_shows_every_statement_as_it_ran() {
    let script: Script = code("script").parse().unwrap();
    let steps = script.steps.len();
    let playback = Playback::new(script, Design::default()).unwrap();
    let frames = (1..=steps).map(|step| playback.frame(step).unwrap());
    let trace: String = frames
        .flat_map(|frame| frame.statements)
        .map(|statement| format!("-- {}\n{};\n", statement.name, statement.sql))
        .collect();
    assert!(trace.contains("-- finish_task\n"));
    assert!(code("sql") == trace, "the trace is now:\n{trace}");
}
