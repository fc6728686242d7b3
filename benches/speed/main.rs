//! Spillgate beside its peers. `make bench-queue` installs the peers and runs this.
//!
//! `cargo bench --bench speed -- peers`, `scale`, `writers` or `interfaces` runs one part.

mod contenders;
mod interfaces;
mod peers;
mod process;
mod scale;
mod tasks;
mod timing;
mod writers;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

fn main() -> Result<()> {
    let words: Vec<_> = std::env::args().skip(1).filter(|word| word != "--bench").collect();
    if let [role, path] = &words[..]
        && role == writers::ROLE
    {
        return writers::write(path.as_ref());
    }
    let parts: [(_, fn(&_) -> _); 4] = [
        ("peers", peers::run),
        ("writers", writers::run),
        ("scale", scale::run),
        ("interfaces", interfaces::run),
    ];
    for (name, run) in parts {
        if words.is_empty() || words.iter().any(|word| word == name) {
            // Not the system's temporary folder, which may be in memory, where a sync is free.
            run(tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR"))?.path())?;
        }
    }
    Ok(())
}
