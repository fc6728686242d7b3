//! Lists the lesson files, so that adding a lesson takes nothing but its file.

use std::{env, fs, io, path::Path};

const LESSONS: &str = "src/lab/lessons";

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed={LESSONS}");
    let mut files = Vec::new();
    for entry in fs::read_dir(LESSONS)? {
        files.push(entry?.file_name().to_string_lossy().into_owned());
    }
    files.sort();
    // `120-utf8_budget.md` is the lesson `utf8_budget`; the number only gives its place.
    let entries: String = files
        .iter()
        .filter_map(|file| Some((file.strip_suffix(".md")?.split_once('-')?.1, file)))
        .map(|(name, file)| {
            format!(r#"({name:?}, include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/{LESSONS}/{file}"))),"#)
        })
        .collect();
    let out = env::var_os("OUT_DIR").expect("cargo sets OUT_DIR");
    fs::write(Path::new(&out).join("lessons.rs"), format!("&[{entries}]"))
}
