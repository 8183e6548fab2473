//! `skillcheck plan`.

use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use clap::ValueEnum;
use itertools::Itertools;
use skillcheck::engine::Options;
use skillcheck::plan::{self, Fatigue, Prompt, Scenario, Settings};
use skillcheck::report::write_json;
use skillcheck::source::{Diagnostic, Lines, Source};

use super::explore::{Effort, Exploration};
use super::output::{Destinations, Format};
use super::{Outcome, console, interrupt};

const EXAMPLES: &str = "\
Examples:
  skillcheck plan team.toml --html team.html
  skillcheck plan team.toml --format json
  skillcheck plan team.toml --operator fatigue --seed 3 --mode manual
  skillcheck plan team.toml --operator terminal

The smallest scenario is one line: grid = \"R..x.G\"
In a grid, `.` is free, `#` a known obstacle, `x` a hidden one, `G` a goal and `R` a robot.";

const INSTRUCTIONS: &str = "\
Propose paths, as in `r1 EES r2 3N`: N is up, and `.` waits. An empty line leaves one tick to the planner, and
`auto` all the rest.";

/// How often a wait for the operator looks at the clock and at Ctrl-C.
const POLL: Duration = Duration::from_millis(50);
/// The rows and columns of the largest grid that a prompt draws.
const DRAWN: [usize; 2] = [60, 200];

#[derive(Clone, Copy, ValueEnum)]
enum Operator {
    /// Nobody: the planner drives
    None,
    /// A simulated person, who tires
    Fatigue,
    /// You, on standard input
    Terminal,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum Mode {
    /// Manual while trust is above its threshold
    #[default]
    Trust,
    /// Always manual
    Manual,
    /// Always autonomous
    Autonomous,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum Method {
    /// Robot by robot, under assumptions about the others
    #[default]
    Contracts,
    /// In the joint product: the fewest ticks, for very small teams only
    Product,
}

/// Plan and run a robot team on a grid, with a human in the loop
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A grid or a map, with robots and goals
    #[arg(value_name = "SCENARIO.toml")]
    scenario: PathBuf,
    /// Who proposes paths [default: as the scenario says]
    #[arg(long, value_enum)]
    operator: Option<Operator>,
    /// Which slips the simulated operator makes
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// When the operator is in control
    #[arg(long, value_enum, default_value_t)]
    mode: Mode,
    /// How routes are found
    #[arg(long, value_enum, default_value_t)]
    method: Method,
    /// Check the first contracts on the joint product too
    #[arg(long)]
    confirm: bool,
    /// The format of the report
    #[arg(long, value_enum, default_value_t, help_heading = "Output")]
    format: Format,
    #[command(flatten)]
    destinations: Destinations,
    #[command(flatten)]
    exploration: Exploration,
}

impl Args {
    pub fn run(self) -> Outcome {
        let started = Instant::now();
        let mut scenario = Scenario::read(&Source::read(&self.scenario)?)?;
        self.destinations.vet(|| scenario.sources())?;
        console::diagnose(scenario.warnings());
        scenario.operator = self.operator(scenario.operator)?;
        let job = |options: &Options| {
            let settings = Settings {
                method: match self.method {
                    Method::Contracts => plan::Method::Contracts,
                    Method::Product => plan::Method::Product,
                },
                mode: match self.mode {
                    Mode::Trust => None,
                    Mode::Manual => Some(plan::Mode::Manual),
                    Mode::Autonomous => Some(plan::Mode::Autonomous),
                },
                confirm: self.confirm,
                options: options.clone(),
            };
            let mut lines = None;
            scenario.plan(&settings, &mut |prompt| ask(prompt, lines.get_or_insert_with(listen), options))
        };
        let (plan, effort) = if matches!(scenario.operator, plan::Operator::Terminal) {
            // A progress line would be drawn over the prompts.
            let options = self.exploration.options(started);
            interrupt::stop_on_interrupt(options.progress.clone());
            (job(&options), None)
        } else {
            let (plan, effort) = self.exploration.run(started, job);
            (plan, Some(effort))
        };
        let json = (self.format == Format::Json).then_some(|out: &mut dyn Write| write_json(&plan, out));
        self.destinations.deliver(|style| plan.text(style), json, |out| plan.write_html(out))?;
        effort.iter().for_each(Effort::show);
        Ok(plan.verdict.into())
    }

    /// The scenario's operator, as the options change it.
    fn operator(&self, written: plan::Operator) -> Result<plan::Operator, Diagnostic> {
        let mut operator = match (self.operator, written) {
            (None, written) | (Some(Operator::Fatigue), written @ plan::Operator::Fatigue(_)) => written,
            (Some(Operator::Fatigue), _) => plan::Operator::Fatigue(Fatigue::default()),
            (Some(Operator::Terminal), _) => plan::Operator::Terminal,
            (Some(Operator::None), _) => plan::Operator::Absent,
        };
        match (&mut operator, self.mode) {
            (plan::Operator::Fatigue(fatigue), _) => fatigue.seed = self.seed.unwrap_or(fatigue.seed),
            (plan::Operator::Absent, Mode::Manual) => {
                let help = "add `--operator fatigue` or `--operator terminal`, or an `[operator]` to the scenario";
                return Err(Diagnostic::error("`--mode manual` needs an operator").help(help.to_owned()));
            }
            _ => {}
        }
        Ok(operator)
    }
}

/// The lines of standard input. Another thread reads them, so that a silent operator cannot outlast a time limit.
fn listen() -> Receiver<Result<String, String>> {
    console::remark(INSTRUCTIONS);
    let (sender, receiver) = mpsc::sync_channel(0);
    std::thread::spawn(move || -> io::Result<()> {
        let mut lines = Lines::new(io::stdin().lock())?;
        while lines.read()?.is_some_and(|line| sender.send(line).is_ok()) {}
        Ok(())
    });
    receiver
}

fn ask(prompt: &Prompt, lines: &Receiver<Result<String, String>>, options: &Options) -> Option<String> {
    let Prompt { tick, trust, robots, picture, blocked, complaint } = *prompt;
    let person = io::stdin().is_terminal();
    if let Some(complaint) = complaint {
        console::remark(complaint);
    } else {
        blocked.iter().for_each(|blocked| console::remark(format_args!("blocked at {blocked}")));
        if person && picture.len() <= DRAWN[0] && picture[0].len() <= DRAWN[1] {
            console::remark(format_args!("\n  {}", picture.join("\n  ")));
        }
        let robots = robots.iter().zip(1..).map(|(cell, number)| format!("r{number} at {cell:?}")).join(", ");
        console::remark(format_args!("tick {tick}, trust {trust:.2}; {robots}"));
    }
    if person {
        let _ = write!(io::stderr(), "> ");
    }
    loop {
        options.check().ok()?;
        match lines.recv_timeout(POLL) {
            Ok(Ok(line)) => return Some(line),
            Ok(Err(cause)) => console::remark(cause),
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => {
                console::remark("the input has ended, so the planner takes over");
                return None;
            }
        }
    }
}
