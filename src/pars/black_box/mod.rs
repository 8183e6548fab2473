//! The user's own program as a part of a mission: one request and one reply to a line, in JSON.

mod child;

use std::path::PathBuf;
use std::process::Command;
use std::sync::mpsc::RecvTimeoutError;
use std::time::{Duration, Instant};

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use child::{Child, MAX_LINE};

use super::Limits;
use super::value::Value;
use crate::map::{Cell, Map};
use crate::source::{Diagnostic, Span};

/// The version of the protocol.
const PROTOCOL: u32 = 1;
/// How often a wait for a reply looks at the limits.
const GLANCE: Duration = Duration::from_millis(20);

/// A program that a mission names.
#[derive(Debug)]
pub struct BlackBox {
    /// The constant that holds its command.
    pub name: String,
    /// The command, which has no words if it was left empty.
    pub words: Vec<String>,
    /// Where it runs.
    pub folder: PathBuf,
    pub span: Span,
}

/// A history is all that the program has been told about one run. Only `Hello` and `Ask` get a reply.
#[derive(Serialize)]
#[serde(tag = "op", rename_all = "snake_case")]
pub enum Request {
    Hello { protocol: u32, map: Option<Floor> },
    New { history: u64 },
    Clone { history: u64, from: u64 },
    Drop { history: u64 },
    Ask { history: u64, seed: u32, time: f64, input: Value<f64> },
}

/// The mission's map, so that a program need not read YAML and images.
#[derive(Serialize)]
pub struct Floor {
    file: String,
    size: [usize; 2],
    resolution: f64,
    origin: [f64; 3],
    /// Runs of equal cells, each a value of ROS's `OccupancyGrid` and a count.
    cells: Vec<(i8, usize)>,
}

impl Floor {
    fn of(map: &Map) -> Self {
        let value = |cell| match cell {
            Cell::Free => 0,
            Cell::Occupied => 100,
            Cell::Unknown => -1,
        };
        let file = map.sources()[0].name();
        Self {
            file: std::path::absolute(file).map_or_else(|_| file.to_owned(), |path| path.display().to_string()),
            size: map.size(),
            resolution: map.resolution(),
            origin: map.origin(),
            cells: map.cells().chunk_by(Cell::eq).map(|run| (value(run[0]), run.len())).collect(),
        }
    }
}

#[derive(Deserialize)]
struct Reply {
    protocol: Option<u32>,
    history: Option<u64>,
    output: Option<Value<f64>>,
    error: Option<String>,
}

/// A running [`BlackBox`]. An answer of `None` means that a limit ended the wait.
pub struct Session<'a> {
    program: &'a BlackBox,
    limits: &'a Limits<'a>,
    patience: Duration,
    child: Child,
    unsent: Vec<u8>,
}

impl BlackBox {
    fn fault(&self, what: impl std::fmt::Display) -> Diagnostic {
        Diagnostic::error(format!("the program `{}` {what}", self.words.join(" "))).at(&self.span, "named here")
    }

    pub fn start<'a>(&'a self, map: Option<&Map>, limits: &'a Limits) -> Result<Option<Session<'a>>, Diagnostic> {
        let Some((program, arguments)) = self.words.split_first() else {
            let error = Diagnostic::error(format!("the constant `{}` names no program", self.name));
            let help = format!("give it a command, as in `const {} = \"python3 particles.py\"`", self.name);
            return Err(error.at(&self.span, "it is empty").help(help));
        };
        let Some(patience) = limits.programs else {
            let help = "if you trust this mission to run it, pass --allow-programs".to_owned();
            return Err(self.fault("is not allowed to start").help(help));
        };
        let unstarted = |cause| self.fault(format_args!("cannot start: {cause}"));
        let folder = std::path::absolute(self.folder.join(".")).map_err(unstarted)?;
        let is_path = program.contains(std::path::is_separator);
        let mut command = Command::new(if is_path { folder.join(program) } else { program.into() });
        command.args(arguments).current_dir(folder);
        let child = Child::start(command).map_err(unstarted)?;
        let mut session = Session { program: self, limits, patience, child, unsent: Vec::new() };
        session.tell(&Request::Hello { protocol: PROTOCOL, map: map.map(Floor::of) });
        let expected = || format!("{{\"protocol\": {PROTOCOL}}}");
        let greeted = session.reply(expected, |reply| (reply.protocol == Some(PROTOCOL)).then_some(()))?;
        Ok(greeted.map(|()| session))
    }
}

impl Session<'_> {
    /// Requests go out together, when a reply is next awaited.
    pub fn tell(&mut self, request: &Request) {
        serde_json::to_writer(&mut self.unsent, request).expect("a request is plain data");
        self.unsent.push(b'\n');
    }

    /// The numbers of the next reply, which must be about this history and have this shape.
    pub fn answer(&mut self, history: u64, shape: &Value<()>) -> Result<Option<Vec<f64>>, Diagnostic> {
        let expected = || format!("{{\"history\": {history}, \"output\": {}}}", sketch(shape));
        self.reply(expected, |reply| {
            let output = reply.output.filter(|output| output.map(&mut drop) == *shape)?;
            (reply.history == Some(history)).then(|| output.numbers())
        })
    }

    fn reply<T>(
        &mut self,
        expected: impl Fn() -> String,
        accept: impl FnOnce(Reply) -> Option<T>,
    ) -> Result<Option<T>, Diagnostic> {
        let Some(line) = self.line()? else { return Ok(None) };
        let reply = serde_json::from_slice::<Reply>(&line).ok();
        if let Some(error) = reply.as_ref().and_then(|reply| reply.error.as_ref()) {
            return Err(self.program.fault(format_args!("reports an error: {}", excerpt(error))));
        }
        reply.and_then(accept).map(Some).ok_or_else(|| {
            let printed = match line.len() {
                MAX_LINE => format!("a line of more than {MAX_LINE} bytes"),
                _ => format!("`{}`", excerpt(&String::from_utf8_lossy(&line))),
            };
            let help = format!("expected {}; anything else belongs on standard error", expected());
            self.program.fault(format_args!("printed {printed}")).help(help)
        })
    }

    fn line(&mut self) -> Result<Option<Vec<u8>>, Diagnostic> {
        self.flush();
        let (start, mut has_ended) = (Instant::now(), false);
        while !self.limits.reached() {
            match self.child.line(GLANCE) {
                Ok(line) => return Ok(Some(line)),
                // A child of its own may keep the pipe open after it has gone.
                Err(RecvTimeoutError::Timeout) if !has_ended => has_ended = self.child.status().is_some(),
                Err(_) => {
                    let how = self.child.hang_up().map_or("closed its output".into(), |end| format!("ended ({end})"));
                    return Err(self.program.fault(format_args!("{how} before it had answered")));
                }
            }
            if start.elapsed() >= self.patience {
                let help = "it must flush its output after each reply; if it is only slow, raise --program-timeout";
                let waited = humantime::format_duration(self.patience);
                return Err(self.program.fault(format_args!("gave no answer in {waited}")).help(help.to_owned()));
            }
        }
        Ok(None)
    }

    fn flush(&mut self) {
        if !self.unsent.is_empty() {
            self.child.send(std::mem::take(&mut self.unsent));
        }
    }
}

impl Drop for Session<'_> {
    fn drop(&mut self) {
        self.flush();
    }
}

fn sketch(shape: &Value<()>) -> String {
    match shape {
        Value::Number(()) => "number".to_owned(),
        Value::Vector(elements) => format!("[{}]", elements.iter().map(sketch).join(", ")),
    }
}

/// The start of a program's text, with nothing in it that a terminal would obey.
fn excerpt(text: &str) -> String {
    let shown = text.trim().chars().map(|letter| if letter.is_control() { '\u{fffd}' } else { letter });
    shown.take(200).collect()
}
