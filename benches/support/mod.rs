//! Times whole commands, as users run them.

// Each benchmark uses its own part of this.
#![allow(dead_code)]

use std::fmt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

/// The binary under test.
pub const SKILLCHECK: &str = env!("CARGO_BIN_EXE_skillcheck");

/// A quick command is repeated until this many seconds are spent, and its best run counts.
const PATIENCE: f64 = 5.0;

/// A file in the folder of benchmark data beside the checkout.
pub fn shared(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared").join(path)
}

/// Whether the command line names this part of a benchmark, or names none.
pub fn wanted(part: &str) -> bool {
    let named: Vec<_> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    named.is_empty() || named.iter().any(|word| word == part)
}

pub fn is_installed(program: &str) -> bool {
    std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default()).any(|folder| folder.join(program).is_file())
}

/// A command's best run.
#[derive(Clone)]
pub struct Run {
    pub seconds: f64,
    pub megabytes: f64,
    /// The exit status, or nothing if the time was up.
    pub status: Option<i32>,
    pub output: String,
}

impl Run {
    /// Runs a command in a folder for at most `limit` seconds at a time. GNU `time` gives its peak memory.
    pub fn of(words: &[&str], folder: &Path, limit: u32) -> Self {
        let once = || {
            let mut command = Command::new("time");
            command.args(["-f", "\n%M", "timeout", &limit.to_string()]).args(words).current_dir(folder);
            let start = Instant::now();
            let output = command.stdin(Stdio::null()).output().expect("GNU time is installed");
            let seconds = start.elapsed().as_secs_f64();
            let kilobytes = String::from_utf8_lossy(&output.stderr).lines().last().and_then(|it| it.parse().ok());
            Self {
                seconds,
                megabytes: kilobytes.unwrap_or(f64::NAN) / 1e3,
                status: output.status.code().filter(|&status| status != 124),
                output: String::from_utf8_lossy(&output.stdout).into_owned(),
            }
        };
        let (start, mut runs) = (Instant::now(), vec![once()]);
        while runs.len() < 9 && start.elapsed().as_secs_f64() < PATIENCE {
            runs.push(once());
        }
        runs.into_iter().min_by(|a, b| a.seconds.total_cmp(&b.seconds)).expect("it ran")
    }

    /// Runs skillcheck, which must come to an answer.
    pub fn ours(arguments: &[&str]) -> Self {
        let run = Self::of(&[&[SKILLCHECK], arguments].concat(), Path::new("."), 600);
        assert!(matches!(run.status, Some(0 | 1)), "skillcheck {arguments:?} ended with {:?}", run.status);
        run
    }
}

impl fmt::Display for Run {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let digits = (2 - self.seconds.log10().floor() as i32).clamp(0, 3) as usize;
        match self.status {
            Some(_) => write!(f, "{:.digits$} s, {:.0} MB", self.seconds, self.megabytes),
            None => write!(f, "over {:.0} s", self.seconds),
        }
    }
}

/// Begins a Markdown table.
pub fn header(columns: &[&str]) {
    println!("\n| {} |\n|{}", columns.join(" | "), "---|".repeat(columns.len()));
}
