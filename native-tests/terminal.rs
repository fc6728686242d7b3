//! What a terminal gets when ids and errors hold unusual characters.

use serde_json::json;

use crate::support::{Sandbox, admit, lines};

const UNPRINTABLE: [char; 10] = [
    '\u{202e}',
    '\u{2066}',
    '\u{200f}',
    '\u{61c}',
    '\u{2028}',
    '\u{2029}',
    '\u{200b}',
    '\u{feff}',
    '\u{3164}',
    '\u{e0041}',
];

#[test]
fn unprintable_characters_are_escaped_in_text_and_in_json() {
    let (sandbox, id) = (Sandbox::lesson(), format!("🏴{}z", String::from_iter(UNPRINTABLE)));
    let fail = json!({ "op": "fail", "id": id, "generation": 1, "class": "unknown", "error": id });
    let piped = sandbox.feed("pipe", lines([admit(&id, "t"), json!({ "op": "claim" }), fail]));
    assert_eq!(piped.replies()[1]["id"], id);
    sandbox.run("list").expect(0, r"🏴\u{202e}\u{2066}").expect(0, r"\u{e0041}z");
    assert_eq!(sandbox.run("snapshot --json").replies()[0]["tasks"][0]["id"], id);

    let inspect = format!("inspect --id {id}");
    let commands = ["list", "list --jsonl", "snapshot", "snapshot --json", &inspect];
    let unknown_op = sandbox.feed("pipe", lines([json!({ "op": id })]));
    for ran in commands.map(|words| sandbox.run(words)).into_iter().chain([piped, unknown_op]) {
        assert!(!ran.out.contains(UNPRINTABLE) && !ran.err.contains(UNPRINTABLE), "{ran:?}");
    }
}

#[test]
fn emoji_and_persian_keep_their_invisible_characters() {
    let wales = "🏴\u{e0067}\u{e0062}\u{e0077}\u{e006c}\u{e0073}\u{e007f}";
    for id in ["👩\u{200d}💻", "❤\u{fe0f}", "نامه\u{200c}ها", wales] {
        let sandbox = Sandbox::lesson();
        sandbox.feed("pipe", lines([admit(id, "t")]));
        sandbox.run("list").expect(0, id);
    }
}

#[test]
fn columns_line_up_whatever_the_width_of_a_character() {
    let sandbox = Sandbox::with("init");
    let widths = [("plain", 5), ("注文書類", 8), ("👩\u{200d}💻", 2), ("cafe\u{301}", 4)];
    sandbox.feed("pipe", lines(widths.map(|(id, _)| admit(id, "t"))));
    let ran = sandbox.run("snapshot");
    for (id, width) in widths {
        ran.expect(0, &format!("  {id}{}  queued", " ".repeat(8 - width)));
    }
}

#[cfg(unix)]
#[test]
fn a_shell_program_keeps_the_text_that_it_has_to_escape() {
    let sandbox = Sandbox::empty();
    let script = "shop: admit a x\u{200b}\u{e0041}";
    let program = sandbox.spillgate(&["run", "-", "--as", "shell"], script).out;
    assert!(!program.contains(UNPRINTABLE), "{program}");
    sandbox.bash(&program).expect(0, r#""bytes":8"#);
}
