//! Where a monitor's answers go: JSON lines for programs, and for people a log with the present verdicts beneath it.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};
use serde::Serialize;
use serde_json::json;
use skillcheck::live::Monitor;
use skillcheck::report::{Prediction, Reading, Status, TextStyle};

use super::output::Format;
use super::{Exit, console, interrupt};

pub struct Screen {
    format: Format,
    style: TextStyle,
    /// Stays at the bottom of a terminal.
    panel: Option<ProgressBar>,
    /// The predictions that the log last gave.
    logged: Vec<Prediction>,
    line: Vec<u8>,
    violated: bool,
    refused: bool,
    unknown: bool,
}

impl Screen {
    /// `typed` says that the updates are typed at the same terminal, where a panel would be in their way.
    pub fn new(format: Option<Format>, typed: bool) -> Self {
        let terminal = io::stdout().is_terminal();
        let format = format.unwrap_or(if terminal { Format::Text } else { Format::Json });
        let panel = (format == Format::Text && terminal && !typed).then(|| {
            let panel = ProgressBar::with_draw_target(None, ProgressDrawTarget::stdout());
            panel
                .with_style(ProgressStyle::with_template("{msg}").expect("it is valid"))
                .with_finish(ProgressFinish::AndLeave)
        });
        let (style, panel) =
            (TextStyle { color: console::color(), verbose: false }, panel.filter(|it| !it.is_hidden()));
        Self {
            format,
            style,
            panel,
            logged: Vec::new(),
            line: Vec::new(),
            violated: false,
            refused: false,
            unknown: false,
        }
    }

    /// Shows people how things stand before the first update.
    pub fn open(&mut self, monitor: &Monitor) -> io::Result<()> {
        if self.format == Format::Text { self.log(monitor, "in the initial state\n".to_owned()) } else { Ok(()) }
    }

    /// Shows the monitor's reading. `when` tells people of the update, and the fields of `about` tell programs.
    pub fn show(&mut self, monitor: &Monitor, when: impl Display, about: impl Serialize) -> io::Result<()> {
        #[derive(Serialize)]
        struct Line<'a, T> {
            #[serde(flatten)]
            about: T,
            #[serde(flatten)]
            reading: &'a Reading,
        }
        let reading = monitor.reading();
        self.violated |= reading.properties.iter().any(|prediction| prediction.status == Status::Violated);
        if self.violated {
            interrupt::note_violation();
        }
        self.unknown = reading.properties.iter().any(|it| matches!(it.status, Status::Unknown | Status::Stale));
        match self.format {
            Format::Json => self.json(&Line { about, reading }),
            // Managers repeat their state at every progress tick.
            Format::Text
                if reading.steps.is_empty() && reading.notices.is_empty() && reading.properties == self.logged =>
            {
                Ok(())
            }
            Format::Text => self.log(monitor, reading.heading(&when.to_string(), self.style)),
        }
    }

    /// Says why an update was refused.
    pub fn refuse(&mut self, when: impl Display, reason: &str) -> io::Result<()> {
        self.refused = true;
        match self.format {
            Format::Json => self.json(&json!({ "error": format!("{when}: {reason}") })),
            Format::Text => self.print(&format!("{when}  error: {}\n", reason.replace(char::is_control, "\u{fffd}"))),
        }
    }

    /// The status with which to exit. Updates that were left unread might have been violations.
    pub fn verdict(&self, left_unread: bool) -> Exit {
        let unknown = self.unknown || left_unread;
        let raised = [(self.violated, Exit::Violated), (self.refused, Exit::BadInput), (unknown, Exit::Unknown)];
        raised.into_iter().find(|(raised, _)| *raised).map_or(Exit::Fine, |(_, exit)| exit)
    }

    fn json(&mut self, content: &impl Serialize) -> io::Result<()> {
        self.line.clear();
        serde_json::to_writer(&mut self.line, content)?;
        self.line.push(b'\n');
        let mut out = io::stdout().lock();
        out.write_all(&self.line).and_then(|()| out.flush()).map_err(console::unprintable)
    }

    /// Logs a heading and the predictions that have changed.
    fn log(&mut self, monitor: &Monitor, heading: String) -> io::Result<()> {
        let reading = monitor.reading();
        let text = |wanted: &dyn Fn(usize) -> bool| {
            let positions = (0..reading.properties.len()).filter(|&at| wanted(at));
            reading.text(&positions.map(|at| (at, monitor.path(at))).collect::<Vec<_>>(), self.style)
        };
        let Some(panel) = &self.panel else {
            self.print(&(heading + &text(&|at| self.logged.get(at) != Some(&reading.properties[at]))))?;
            self.logged.clone_from(&reading.properties);
            return Ok(());
        };
        // The panel has the detail, so the log needs only the changes of status.
        panel.set_message(format!("\nnow\n{}", text(&|_| true)));
        let status = |predictions: &[Prediction], at: usize| predictions.get(at).map_or(Status::Safe, |it| it.status);
        panel.println(heading + &text(&|at| status(&self.logged, at) != status(&reading.properties, at)));
        self.logged.clone_from(&reading.properties);
        Ok(())
    }

    fn print(&self, text: &str) -> io::Result<()> {
        if let Some(panel) = &self.panel {
            panel.println(text);
            return Ok(());
        }
        let mut out = anstream::AutoStream::always(io::stdout().lock());
        out.write_all(text.as_bytes()).and_then(|()| out.flush()).map_err(console::unprintable)
    }
}
