//! `skillcheck simulate`.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use skillcheck::check::Simulator;
use skillcheck::report::{TextStyle, write_json};

use super::inputs::{self, Inputs};
use super::output::Format;
use super::stepper::{self, MAX_RANDOM_STEPS, Stepper};
use super::{Exit, Outcome, console, interrupt};

const EXAMPLES: &str = "\
Examples:
  skillcheck simulate robot.rl                        Step by hand; type `help` for the commands
  skillcheck simulate robot.rl --random 20 --seed 7   Show one random run
  skillcheck simulate robot.rl -p safety.props --random 100 --runs 1000
                                                      Look for a run that breaks an invariant";

/// Take a model's steps by hand, or at random
#[derive(clap::Args)]
#[command(after_help = EXAMPLES, mut_args = inputs::only("Skillsets (.rl) or one net (.pnml, .xml, .net)"))]
pub struct Args {
    #[command(flatten)]
    inputs: Inputs,
    /// Take up to this many random steps instead of reading commands; a deadlock or a false invariant ends the run
    #[arg(long, value_name = "STEPS", value_parser = clap::value_parser!(u32).range(..=i64::from(MAX_RANDOM_STEPS)))]
    random: Option<u32>,
    /// The same seed gives the same random steps
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Try this many seeds in a row, and show the first run that ends badly, or else the last
    #[arg(long, value_name = "N", default_value_t = 1, requires = "random", value_parser = clap::value_parser!(u64).range(1..))]
    runs: u64,
    /// The format of a random run
    #[arg(long, value_enum, default_value_t, requires = "random", help_heading = "Output")]
    format: Format,
}

impl Args {
    pub fn run(self) -> Outcome {
        let checker = self.inputs.load(&[])?;
        match self.random {
            Some(steps) => self.run_at_random(checker.simulator(), steps as usize),
            None => Stepper::new(&checker, self.seed).converse(),
        }
    }

    fn run_at_random(&self, mut simulator: Simulator, steps: usize) -> Outcome {
        let finished = Arc::new(AtomicU64::new(0));
        let counted = finished.clone();
        interrupt::tell_on_interrupt(move || format!("none of {} runs had ended badly", counted.load(Relaxed)));
        let runs = (0..self.runs).inspect(|&run| finished.store(run, Relaxed));
        let mut seeds = runs.map(|run| self.seed.wrapping_add(run));
        let failing = seeds.find(|&seed| {
            simulator.rewind(0);
            simulator.wander(steps, seed);
            simulator.trace().deadlock || simulator.violated().next().is_some()
        });
        console::print(|out| {
            if self.format == Format::Json {
                return write_json(simulator.trace(), out);
            }
            let style = TextStyle { color: console::color(), verbose: true };
            write!(out, "{}{}", simulator.trace().text(style), stepper::violations(&simulator))?;
            match (failing, self.runs) {
                (Some(seed), _) => writeln!(out, "\n--seed {seed} repeats this run."),
                (None, 1) => Ok(()),
                (None, runs) => {
                    writeln!(out, "\nNone of {runs} runs ended badly. Only `check` can show that none can.")
                }
            }
        })?;
        Ok(if failing.is_some() { Exit::Violated } else { Exit::Fine })
    }
}
