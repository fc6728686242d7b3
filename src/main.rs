#[cfg(not(target_family = "wasm"))]
fn main() -> std::process::ExitCode {
    spillgate::cli::main()
}

/// There are no processes in a browser, but Cargo builds the program for every test run.
#[cfg(target_family = "wasm")]
fn main() {}
