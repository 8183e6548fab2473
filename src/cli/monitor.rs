//! `skillcheck monitor`.

use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::time::Duration;

use bytesize::ByteSize;
use skillcheck::engine::Horizon;
use skillcheck::live::ros::{self, Occasion};
use skillcheck::live::{self, Monitor, Setup};
use skillcheck::report::Status;
use skillcheck::source::{Diagnostic, Lines};

use super::explore::{parse_size, parse_time};
use super::inputs::{self, Inputs};
use super::output::Format;
use super::screen::Screen;
use super::{Outcome, console};

const EXAMPLES: &str = "\
Each line of standard input is a complete state, or an action such as {\"action\": \"robot.go_to.start\"}.

Examples:
  skillcheck monitor robot.rl -p safety.props --horizon 4 < run.jsonl
  executive | skillcheck monitor robot.rl -p safety.props
  skillcheck monitor body.rl arm.rl -p safety.props --ros body_node arm_node
  skillcheck monitor robot.rl -p safety.props --bag flight.mcap";

/// Follow a running robot, and predict the violation of its invariants
#[derive(clap::Args)]
#[command(after_help = EXAMPLES, mut_args = inputs::only("Skillsets (.rl)"))]
pub struct Args {
    #[command(flatten)]
    inputs: Inputs,
    /// The format of the answers [default: text on a terminal, otherwise json]
    #[arg(long, value_enum, help_heading = "Output")]
    format: Option<Format>,
    #[command(flatten)]
    ros: Ros,
    #[command(flatten)]
    foresight: Foresight,
}

#[derive(clap::Args)]
#[command(next_help_heading = "ROS 2")]
struct Ros {
    /// Listen to these managers, each NODE or SKILLSET=NODE, and publish on /diagnostics
    #[arg(long = "ros", value_name = "NODE", num_args = 1.., conflicts_with = "bag", group = "ros2")]
    live: Vec<String>,
    /// Replay an MCAP recording, or a bag's folder
    #[arg(long, value_name = "FILE", group = "ros2")]
    bag: Option<PathBuf>,
    /// Whose topics in the bag to use, each NODE or SKILLSET=NODE [default: those that fit the skillsets]
    #[arg(long, value_name = "NODE", num_args = 1.., requires = "bag")]
    node: Vec<String>,
    /// Report a manager as stale after this much silence [default: 3s, and never in a bag]
    #[arg(long, value_name = "TIME", value_parser = parse_time, requires = "ros2")]
    stale: Option<Duration>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Exploration")]
struct Foresight {
    /// Search this many steps ahead after each update, instead of working out all answers at the start
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    horizon: Option<u32>,
    /// Search ahead for this long after each update, such as 50ms
    #[arg(long, value_name = "TIME", value_parser = parse_time)]
    budget: Option<Duration>,
    /// If working out all answers takes longer than this, search for 50 ms after each update [default: 30s]
    #[arg(long, value_name = "TIME", value_parser = parse_time)]
    timeout: Option<Duration>,
    /// Memory budget, such as 500M or 4G [default: most of what is free]
    #[arg(long, value_name = "SIZE", value_parser = parse_size)]
    memory: Option<ByteSize>,
}

impl Foresight {
    fn setup(&self) -> Setup {
        Setup {
            horizon: Some(Horizon { steps: self.horizon, time: self.budget }).filter(|it| *it != Horizon::default()),
            timeout: self.timeout.unwrap_or(Setup::default().timeout),
            memory: self.memory.map(|size| size.as_u64()),
        }
    }
}

impl Args {
    pub fn run(self) -> Outcome {
        let checker = self.inputs.load(&[])?;
        console::diagnose(&live::passed_over(&checker));
        let mut monitor = Monitor::new(checker, &self.foresight.setup())?;
        if let Some(limit) = monitor.limit() {
            console::remark(format_args!(
                "searching after each update, as not all answers could be worked out: {limit}"
            ));
        }
        for broken in monitor.reading().properties.iter().filter(|it| it.status == Status::Violated) {
            console::remark(format_args!("warning: {} is violated in the initial state", broken.name));
        }
        let lines = self.ros.bag.is_none() && self.ros.live.is_empty();
        let mut screen = Screen::new(self.format, lines && io::stdin().is_terminal());
        match if lines { follow_lines(&mut monitor, &mut screen) } else { self.ros.follow(&mut monitor, &mut screen) } {
            Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => Err(Diagnostic::error(cause.to_string()).into()),
            outcome => Ok(screen.verdict(outcome.is_err())),
        }
    }
}

impl Ros {
    fn follow(&self, monitor: &mut Monitor, screen: &mut Screen) -> io::Result<()> {
        let mut first = None;
        let mut show = |monitor: &Monitor, occasion: &Occasion| {
            let since = occasion.time - *first.get_or_insert(occasion.time);
            match &occasion.fault {
                Some(fault) => screen.refuse(format_args!("{since:.3} s"), fault),
                None => screen.show(monitor, format_args!("{since:.3} s"), occasion),
            }
        };
        match &self.bag {
            Some(bag) => ros::replay(monitor, bag, &self.node, self.stale, &mut show),
            None => self.listen(monitor, &mut show),
        }
    }

    #[cfg(feature = "ros")]
    fn listen(&self, monitor: &mut Monitor, show: ros::Listener) -> io::Result<()> {
        let progress = std::sync::Arc::<skillcheck::engine::Progress>::default();
        super::interrupt::stop_on_interrupt(progress.clone());
        ros::listen(monitor, &self.live, self.stale.unwrap_or(Duration::from_secs(3)), &progress.stop, show)
    }

    #[cfg(not(feature = "ros"))]
    fn listen(&self, _: &mut Monitor, _: ros::Listener) -> io::Result<()> {
        Err(io::Error::other("this skillcheck was built without its `ros` feature"))
    }
}

/// Answers each line of standard input that is not blank.
fn follow_lines(monitor: &mut Monitor, screen: &mut Screen) -> io::Result<()> {
    screen.open(monitor)?;
    let mut lines = Lines::new(io::stdin().lock()).map_err(console::unreadable)?;
    for number in 1_u64.. {
        let outcome = match lines.read().map_err(console::unreadable)? {
            None => break,
            Some(Ok(line)) if line.is_empty() => continue,
            Some(line) => line.and_then(|line| monitor.read_line(&line).map(drop)),
        };
        match outcome {
            Ok(()) => screen.show(monitor, format_args!("line {number}"), ())?,
            Err(reason) => screen.refuse(format_args!("line {number}"), &reason)?,
        }
    }
    Ok(())
}
