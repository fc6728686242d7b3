//! The code blocks and links of the README and docs/, from the Markdown itself. A block's fence
//! says how it is checked, and a fence that is not listed here fails.
//!
//! | Fence | Is |
//! | --- | --- |
//! | `sh` | Run in bash, after the page's earlier blocks and in the same folder. A command succeeds, unless its comment ends in `exits with N`. |
//! | `script` | Played by `spillgate run` |
//! | `rust` | A doctest, for which `src/lib.rs` has to include the page |
//! | `js` | Run by `tests/packages` |
//! | `json` | Parsed |
//! | `LANGUAGE from=FILE` | Word for word a part of that file |
//! | `LANGUAGE tested-by=FILE` | Read and checked by that test |
//! | `LANGUAGE not-run`, `text` | Not checked |

use std::path::Path;
use std::{fs, thread};

use crate::support::{Ran, Sandbox};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

pub struct Block {
    pub fence: String,
    pub code: String,
}

fn read(file: &str) -> String {
    fs::read_to_string(Path::new(ROOT).join(file)).unwrap_or_else(|error| panic!("{file}: {error}"))
}

/// The Markdown files in a folder and its sub-folders.
fn pages_in(folder: &str) -> Vec<String> {
    let mut pages = Vec::new();
    for entry in Path::new(ROOT).join(folder).read_dir().unwrap().map(Result::unwrap) {
        let path = format!("{folder}/{}", entry.file_name().display());
        if entry.path().is_dir() {
            pages.extend(pages_in(&path));
        } else if path.ends_with(".md") {
            pages.push(path);
        }
    }
    pages
}

fn pages() -> impl Iterator<Item = String> {
    pages_in("docs").into_iter().chain(["README.md".into()])
}

pub fn blocks(page: &str) -> Vec<Block> {
    let (text, mut blocks) = (read(page), Vec::new());
    let mut lines = text.lines();
    while let Some(line) = lines.next() {
        let opening = line.trim_start();
        let fence = opening.trim_start_matches(['`', '~']);
        let marks = &opening[..opening.len() - fence.len()];
        if marks.len() >= 3 {
            let code = lines.by_ref().take_while(|line| line.trim() != marks);
            let code = code.flat_map(|line| [line, "\n"]).collect();
            blocks.push(Block { fence: fence.into(), code });
        }
    }
    blocks
}

/// Makes a line that names its exit code succeed with that code alone.
fn expecting_its_exit(line: &str) -> String {
    let promise = line.split_once(" # ").and_then(|(command, comment)| {
        Some((command, comment.rsplit_once("exits with ")?.1.parse::<u8>().ok()?))
    });
    match promise {
        Some((command, code)) => format!("code=0; {command} || code=$?; test $code = {code}\n"),
        None => format!("{line}\n"),
    }
}

fn check(page: &str, Block { fence, code }: &Block, sandbox: &Sandbox) -> Result<(), String> {
    let require = |holds: bool, otherwise: &str| holds.then_some(()).ok_or(otherwise.to_owned());
    let succeeds = |ran: Ran| require(ran.code == Some(0), &ran.err);
    let names_the_page = |file| require(read(file).contains(page), &format!("{file} skips it"));
    let (language, mark) = fence.split_once(' ').unwrap_or((fence, ""));
    match (language, mark.split_once('=').unwrap_or((mark, ""))) {
        ("text", ("", _)) | (_, ("not-run", _)) => Ok(()),
        (_, ("from", file)) => {
            require(read(file).replace('\r', "").contains(code), "the file has other words")
        }
        (_, ("tested-by", file)) => names_the_page(file),
        ("sh", ("", _)) => {
            let script: String = code.lines().map(expecting_its_exit).collect();
            succeeds(sandbox.bash(&format!("set -x\n{script}")))
        }
        ("script", ("", _)) => succeeds(sandbox.spillgate(&["run", "-"], code)),
        ("rust", ("", _)) => names_the_page("src/lib.rs"),
        ("js", ("", _)) => Ok(()),
        ("json", ("", _)) => {
            serde_json::from_str::<serde_json::Value>(code).map(drop).map_err(|e| e.to_string())
        }
        _ => Err(format!("nothing checks this fence: {} lists the kinds", file!())),
    }
}

fn faults(page: &str) -> String {
    let sandbox = Sandbox::empty();
    let fault = |block: &Block| {
        let cause = check(page, block, &sandbox).err()?;
        Some(format!("\n{page}:\n```{}\n{}```\n{cause}\n", block.fence, block.code))
    };
    blocks(page).iter().filter_map(fault).collect()
}

#[test]
fn every_block_works_or_says_that_it_is_not_run() {
    let checks: Vec<_> = pages().map(|page| thread::spawn(move || faults(&page))).collect();
    let faults: String = checks.into_iter().map(|check| check.join().unwrap()).collect();
    assert!(faults.is_empty(), "{faults}");
}

#[test]
fn a_block_that_is_wrong_or_unmarked_is_caught() {
    for (fence, code) in [
        ("sh", "spillgate stats missing.sqlite | cat\ntrue"),
        ("sh", "spillgate --version  # exits with 3"),
        ("script", "A: claim -> claimed"),
        ("rust", "fn main() {}"),
        ("rust from=src/main.rs", "fn other() {}"),
        ("sh tested-by=src/main.rs", "true"),
        ("json", "{"),
        ("bash", "true"),
        ("", "true"),
    ] {
        let block = Block { fence: fence.into(), code: code.into() };
        assert!(check("docs/new.md", &block, &Sandbox::empty()).is_err(), "{fence}: {code}");
    }
}

/// A page without its code blocks, in which `#` and `](` mean something else.
fn prose(page: &str) -> String {
    read(page).split("```").step_by(2).collect()
}

/// The anchor that GitHub gives a heading.
fn anchor(heading: &str) -> String {
    let words = heading.trim_start_matches('#').trim().to_lowercase();
    words.replace(|c: char| !c.is_alphanumeric() && !" -_".contains(c), "").replace(' ', "-")
}

fn resolves(page: &str, link: &str) -> bool {
    let (file, fragment) = link.split_once('#').unwrap_or((link, ""));
    // The workshop links to the built page, which a checkout lacks.
    if link.starts_with("https://") || file == "../../dist/spillgate.html" {
        return true;
    }
    let target = if file.is_empty() { page.into() } else { Path::new(page).with_file_name(file) };
    let has_heading = || {
        let text = prose(target.to_str().unwrap());
        text.lines().any(|line| line.starts_with('#') && anchor(line) == fragment)
    };
    Path::new(ROOT).join(&target).exists() && (fragment.is_empty() || has_heading())
}

#[test]
fn every_relative_link_and_anchor_resolves() {
    let mut broken = Vec::new();
    for page in pages() {
        let text = prose(&page);
        let links = text.split("](").skip(1).filter_map(|rest| rest.split(')').next());
        let dead = links.filter(|link| !resolves(&page, link));
        broken.extend(dead.map(|link| format!("{page}: {link}")));
    }
    assert!(broken.is_empty(), "{broken:#?}");
}

#[test]
fn a_link_to_a_missing_file_or_heading_is_caught() {
    for link in ["missing.md", "#missing", "../README.md#missing"] {
        assert!(!resolves("docs/README.md", link), "{link}");
    }
}
