//! The command line: one module for each command, and all the input and output.

mod check;
mod completions;
mod console;
mod diff;
mod examples;
mod explore;
mod export;
mod files;
mod init;
mod inputs;
mod interrupt;
mod lint;
mod merge;
mod mission;
mod monitor;
mod output;
mod plan;
mod project;
mod replay;
mod screen;
mod shield;
mod simulate;
mod states;
mod stepper;
mod validate;

use std::process::ExitCode;

use clap::{Parser, Subcommand};
use skillcheck::report::Verdict;
use skillcheck::source::Error;

const AFTER_HELP: &str = "\
Examples:
  skillcheck check robot.rl                   Look for deadlocks, lost skills and leaks
  skillcheck check robot.rl -p safety.props   Check your own properties too
  skillcheck help check                       See a command's options and examples

Exit status:
  0  everything holds
  1  something is violated, or a finding is an error
  2  bad input or usage
  3  nothing is violated, but something is unknown";

/// Finds out whether a robot's skillset can do something unsafe or get stuck
#[derive(Parser)]
#[command(version, after_help = AFTER_HELP, max_term_width = 110)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// When to use colour
    #[arg(long, global = true, value_name = "WHEN", default_value = "auto", help_heading = "Output")]
    color: clap::ColorChoice,
}

#[derive(Subcommand)]
enum Command {
    Check(check::Args),
    Lint(lint::Args),
    Diff(diff::Args),
    States(states::Args),
    Replay(replay::Args),
    Simulate(simulate::Args),
    Mission(mission::Args),
    Validate(validate::Args),
    Merge(merge::Args),
    Plan(plan::Args),
    Monitor(monitor::Args),
    Shield(shield::Args),
    Init(init::Args),
    Completions(completions::Args),
    Export(export::Args),
}

/// The exit statuses.
#[derive(Clone, Copy)]
enum Exit {
    Fine = 0,
    Violated = 1,
    BadInput = 2,
    Unknown = 3,
}

impl From<Verdict> for Exit {
    fn from(verdict: Verdict) -> Self {
        match verdict {
            Verdict::Holds => Self::Fine,
            Verdict::Violated => Self::Violated,
            Verdict::Unknown => Self::Unknown,
        }
    }
}

type Outcome = Result<Exit, Error>;

pub fn run() -> ExitCode {
    let cli = Cli::parse();
    console::choose_color(cli.color);
    interrupt::listen();
    let outcome = match cli.command {
        Command::Check(args) => args.run(),
        Command::Lint(args) => args.run(),
        Command::Diff(args) => args.run(),
        Command::States(args) => args.run(),
        Command::Replay(args) => args.run(),
        Command::Simulate(args) => args.run(),
        Command::Mission(args) => args.run(),
        Command::Validate(args) => args.run(),
        Command::Merge(args) => args.run(),
        Command::Plan(args) => args.run(),
        Command::Monitor(args) => args.run(),
        Command::Shield(args) => args.run(),
        Command::Init(args) => args.run(),
        Command::Completions(args) => args.run(),
        Command::Export(args) => args.run(),
    };
    let exit = outcome.unwrap_or_else(|Error(faults)| {
        console::diagnose(&faults);
        Exit::BadInput
    });
    ExitCode::from(exit as u8)
}
