//! Whatever a line holds, `spillgate pipe` needs memory in proportion to its length.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;
use std::{fs, thread};

use crate::support::Sandbox;

const LINE_BYTES: usize = 8 << 20;
/// The memory limit, with room for what the program needs by itself.
const MOST_BYTES: usize = 3 * LINE_BYTES + (24 << 20);

/// Returns the last reply, and the peak resident memory of the process in bytes.
fn answer(line: &str, times: usize) -> (String, usize) {
    let sandbox = Sandbox::with("init --max-payload 16MiB");
    let mut command = sandbox.command("pipe");
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut pipe = command.spawn().unwrap();
    let mut input = pipe.stdin.take().unwrap();
    let mut replies = BufReader::new(pipe.stdout.take().unwrap()).lines();
    let reply = thread::scope(|scope| {
        scope.spawn(|| (0..times).for_each(|_| writeln!(input, "{line}").unwrap()));
        replies.nth(times - 1).unwrap().unwrap()
    });
    let status = fs::read_to_string(format!("/proc/{}/status", pipe.id())).unwrap();
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap();
    let kibibytes: usize = peak.trim_end_matches("kB").trim().parse().unwrap();
    drop(input);
    pipe.wait().unwrap();
    (reply, kibibytes << 10)
}

#[test]
fn a_huge_line_of_any_shape_gets_its_error_in_bounded_memory() {
    let filled = |piece: &str| piece.repeat(LINE_BYTES / piece.len());
    let keys: String = (0..LINE_BYTES / 12).map(|key| format!(r#""{key:07}":0,"#)).collect();
    let tower = format!("{}0{},", r#"{"":"#.repeat(100), "}".repeat(100));
    for (fields, cause) in [
        (format!(r#""payload":[{}0]"#, filled("0,")), "payload must be text"),
        (format!(r#""payload":{{{keys}"z":0}}"#), "payload must be text"),
        (format!(r#""policy":[{}0]"#, filled(&tower)), "policy must not be a list"),
        (format!(r#""policy":{{{keys}"z":0}}"#), "it passes 1000 fields"),
        (format!(r#""{}":0"#, filled("k")), "name passes 10000 bytes"),
        (format!(r#""policy":{{"delay":"{}"}}"#, filled("\x7f")), "delay: invalid type: string"),
        (format!(r#""tenant":"t","payload":"x","id":"{}""#, filled("i")), "long, not 8388608"),
    ] {
        let (reply, peak) = answer(&format!(r#"{{{fields},"op":"admit"}}"#), 1);
        assert!(reply.contains(cause), "{fields:.40}: {reply}");
        assert!(peak < MOST_BYTES, "{fields:.40}: {peak} bytes");
    }
}

#[test]
fn large_lines_that_arrive_together_are_not_held_together() {
    let payload = "x".repeat(900_000);
    let line = format!(r#"{{"op":"admit","id":"a","tenant":"t","payload":"{payload}"}}"#);
    let (reply, peak) = answer(&line, 100);
    assert!(reply.contains("replay") && peak < MOST_BYTES, "{reply}: {peak} bytes");
}
