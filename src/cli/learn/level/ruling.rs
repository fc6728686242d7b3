//! Prints the ruling on a handler: as JSON, or as a script with everything else in comments.

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use miniz_oxide::deflate::compress_to_vec_zlib;
use serde_json::json;

use super::host::Finding;
use crate::cli::terminal::output;
use crate::command::Verdict;
use crate::lab::content::Panel;
use crate::lab::handler::{HandlerRuling, HandlerVerdict};
use crate::lab::wording::count;

const BEST_COMPRESSION: u8 = 9;

pub fn print(Finding { verdict, caveats }: &Finding, panels: &[Panel], json: bool) -> Verdict {
    let HandlerVerdict { ruling, detail, runs, script, .. } = verdict;
    let (word, exit) = match ruling {
        HandlerRuling::Right => ("Right", Verdict::Success),
        HandlerRuling::Blocking => ("Safe, but it blocks valid work", Verdict::Refusal),
        HandlerRuling::Unsafe => ("Unsafe", Verdict::Refusal),
        HandlerRuling::Error => ("Error", Verdict::BadInput),
    };
    // With an error there is no ruling to qualify, and the detail ends in what the handler printed.
    let caveats = caveats.iter().filter(|_| *ruling != HandlerRuling::Error);
    let detail = caveats.fold(detail.clone(), |text, caveat| format!("{text}\n{caveat}"));
    if json {
        let value = json!({ "ruling": ruling, "detail": detail, "runs": runs, "script": script });
        return output::print_value(&value, exit);
    }
    let comments = |text: &str| text.lines().map(|line| format!("# {line}")).collect::<Vec<_>>();
    let mut lines = comments(&format!("{word} ({})\n{detail}", count(*runs, "run")));
    if exit == Verdict::Refusal {
        lines.extend(script.lines().map(String::from));
        lines.extend(comments(&format!(
            "To watch this run, pipe this output into the npm package's `spillgate-playground -`, or open \
             the page with this address:\nspillgate.html{}",
            link(script, panels)
        )));
    }
    output::print_lines(lines, exit)
}

/// Returns the end of the page's address that plays a script. docs/learn/course.md has the format.
fn link(script: &str, panels: &[Panel]) -> String {
    let run = json!({
        "design": "real", "script": script, "seed": 0, "step": 0, "beat": null,
        "show": panels, "caption": "",
    });
    let packed = compress_to_vec_zlib(run.to_string().as_bytes(), BEST_COMPRESSION);
    format!("#run=2.{}", BASE64_URL_SAFE_NO_PAD.encode(packed))
}
