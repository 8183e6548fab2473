//! The options that steer the engines, and what the user sees while they run.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use bytesize::ByteSize;
use clap::ValueEnum;
use indicatif::HumanCount;
use skillcheck::engine::{self, Options, Progress};

use super::{console, interrupt};

#[derive(Clone, Copy, Default, ValueEnum)]
enum Engine {
    #[default]
    Auto,
    Explicit,
    Symbolic,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Exploration")]
pub struct Exploration {
    /// Store every state (explicit), sets of states (symbolic), or race both; the results are the same
    #[arg(long, value_enum, default_value_t)]
    engine: Engine,
    /// Number of threads [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// Give up after this long, such as 30s or 5m, and report the rest as unknown
    #[arg(long, value_name = "TIME", value_parser = parse_time)]
    timeout: Option<Duration>,
    /// Memory budget, such as 500M or 4G [default: most of what is free]
    #[arg(long, value_name = "SIZE", value_parser = parse_size)]
    memory: Option<ByteSize>,
    /// Show no progress, times or engine names
    #[arg(short, long, env = "SKILLCHECK_QUIET", value_parser = clap::builder::FalseyValueParser::new())]
    quiet: bool,
}

pub fn parse_time(text: &str) -> Result<Duration, String> {
    humantime::parse_duration(text).map_err(|_| "expected a time with its unit, such as 500ms, 30s or 5m".to_owned())
}

pub fn parse_size(text: &str) -> Result<ByteSize, String> {
    let size = text.parse().ok().filter(|_| text.ends_with(char::is_alphabetic));
    size.ok_or_else(|| "expected a size with its unit, such as 500M or 4G".to_owned())
}

impl Exploration {
    /// The options for a run that began at this time.
    pub fn options(&self, started: Instant) -> Options {
        Options {
            engine: match self.engine {
                Engine::Auto => engine::Engine::Auto,
                Engine::Explicit => engine::Engine::Explicit,
                Engine::Symbolic => engine::Engine::Symbolic,
            },
            threads: self.threads.map(usize::from),
            deadline: self.timeout.and_then(|timeout| started.checked_add(timeout)),
            memory: self.memory.map(|size| size.as_u64()),
            ..Options::default()
        }
    }

    /// Runs `job` under these options, with progress on a terminal. Ctrl-C makes it return what it knows.
    pub fn run<T>(&self, started: Instant, job: impl FnOnce(&Options) -> T) -> (T, Effort) {
        let options = self.options(started);
        interrupt::stop_on_interrupt(options.progress.clone());
        let effort = Effort { started, progress: options.progress.clone(), quiet: self.quiet };
        (console::with_progress(self.quiet, || effort.describe(), || job(&options)), effort)
    }
}

/// The time and work that a run took. It varies from run to run, so it never goes to standard output.
pub struct Effort {
    started: Instant,
    progress: Arc<Progress>,
    quiet: bool,
}

impl Effort {
    fn describe(&self) -> String {
        let Progress { states, nodes, asked, by_explicit, by_symbolic, .. } = &*self.progress;
        let engine = |name: &str, size: &AtomicU64, unit: &str, answers: &AtomicU64| {
            let (size, answers, asked) = (size.load(Relaxed), answers.load(Relaxed), asked.load(Relaxed));
            match (size, answers) {
                (0, 0) => String::new(),
                (_, 0) => format!("; {name} engine: {} {unit}", HumanCount(size)),
                _ => format!("; {name} engine: {} {unit}, {answers} of {asked} answers", HumanCount(size)),
            }
        };
        format!(
            "{:.2} s{}{}",
            self.started.elapsed().as_secs_f64(),
            engine("explicit", states, "states", by_explicit),
            engine("symbolic", nodes, "nodes", by_symbolic)
        )
    }

    /// Says on standard error what the run took.
    pub fn show(&self) {
        if !self.quiet {
            console::remark(format_args!("took {}", self.describe()));
        }
    }
}
