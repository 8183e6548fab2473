//! `skillcheck completions`.

use clap::CommandFactory;
use clap_complete::{Generator, Shell};

use super::{Cli, Exit, Outcome, console};

const EXAMPLES: &str = "\
Examples:
  skillcheck completions bash > ~/.local/share/bash-completion/completions/skillcheck
  skillcheck completions fish > ~/.config/fish/completions/skillcheck.fish";

/// Print a script that lets a shell complete commands and options
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The shell
    shell: Shell,
}

impl Args {
    pub fn run(self) -> Outcome {
        let mut command = Cli::command().bin_name(env!("CARGO_BIN_NAME"));
        command.build();
        console::print(|out| self.shell.try_generate(&command, out))?;
        Ok(Exit::Fine)
    }
}
