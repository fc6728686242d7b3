//! `spillgate completions SHELL`: prints the shell's tab-completion script.

use std::io::{self, Write};

use clap::{Args, Command};
use clap_complete::Shell;

use super::terminal::output;
use crate::command::Verdict;

const INSTALLING: &str = "\
To turn it on, put the line for your shell in its start-up file:
  ~/.bashrc                   eval \"$(spillgate completions bash)\"
  ~/.zshrc, after compinit    eval \"$(spillgate completions zsh)\"
  ~/.config/fish/config.fish  spillgate completions fish | source";

#[derive(Args)]
#[command(after_help = INSTALLING)]
pub struct Completions {
    /// The shell to write it for
    #[arg(ignore_case = true)]
    shell: Shell,
}

impl Completions {
    pub fn run(self, program: &Command) -> Verdict {
        // The generator would offer hidden commands too, and panic on a closed pipe.
        let visible = program.get_subcommands().filter(|action| !action.is_hide_set());
        let name = program.get_name().to_owned();
        let mut offered =
            Command::new(&name).version(env!("CARGO_PKG_VERSION")).subcommands(visible);
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut offered, name, &mut script);
        output::after_printing(io::stdout().write_all(&script), Verdict::Success)
    }
}
