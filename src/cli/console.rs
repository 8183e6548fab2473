//! Standard output and standard error.

use std::fmt::Display;
use std::io::{self, BufWriter, IsTerminal, Write};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use anstream::{AutoStream, ColorChoice};
use indicatif::ProgressBar;
use miette::{GraphicalReportHandler, GraphicalTheme};
use skillcheck::source::{Diagnostic, Error};

/// The most diagnostics that are drawn with their source lines. The others take one line each.
const DRAWN: usize = 30;
/// The most diagnostics that are shown at all.
const SHOWN: usize = 250;
/// A source line longer than this, as in a generated file, is not drawn.
const LONGEST_LINE: usize = 400;
/// How often the progress line is drawn. A shorter run shows none.
const REDRAW: Duration = Duration::from_millis(150);

pub fn choose_color(choice: clap::ColorChoice) {
    match choice {
        clap::ColorChoice::Auto => ColorChoice::Auto,
        clap::ColorChoice::Always => ColorChoice::Always,
        clap::ColorChoice::Never => ColorChoice::Never,
    }
    .write_global();
}

/// Whether standard output takes colour.
pub fn color() -> bool {
    AutoStream::choice(&io::stdout()) != ColorChoice::Never
}

/// Writes to standard output. A reader that has left, as `head` does, is no fault.
pub fn print(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), Diagnostic> {
    let mut out = BufWriter::with_capacity(1 << 16, AutoStream::always(io::stdout().lock()));
    match write(&mut out).and_then(|()| out.flush()) {
        Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => {
            Err(Diagnostic::error(unprintable(cause).to_string()))
        }
        _ => Ok(()),
    }
}

/// Says of an error that it is standard output's.
pub fn unprintable(cause: io::Error) -> io::Error {
    io::Error::new(cause.kind(), format!("cannot write to standard output: {cause}"))
}

/// Says of an error that it is standard input's.
pub fn unreadable(cause: io::Error) -> io::Error {
    io::Error::new(cause.kind(), format!("cannot read standard input: {cause}"))
}

/// Writes a line to standard error. If that fails, there is nowhere left to say so.
pub fn remark(line: impl Display) {
    let _ = writeln!(anstream::stderr(), "{line}");
}

/// Writes a line to standard error just before an exit, which a reader that has stalled must not hold up.
pub fn last_words(line: String) {
    let (done, written) = mpsc::channel::<()>();
    let _ = thread::Builder::new().spawn(move || {
        remark(line);
        drop(done);
    });
    let _ = written.recv_timeout(Duration::from_millis(200));
}

/// Runs a job, with a line of progress on a terminal.
pub fn with_progress<T>(quiet: bool, describe: impl Fn() -> String + Send, job: impl FnOnce() -> T) -> T {
    thread::scope(|scope| {
        let (_running, finished) = mpsc::channel::<()>();
        if !quiet && io::stderr().is_terminal() {
            scope.spawn(move || {
                let line = ProgressBar::new_spinner();
                while finished.recv_timeout(REDRAW) == Err(RecvTimeoutError::Timeout) {
                    line.set_message(describe());
                    line.tick();
                }
                line.finish_and_clear();
            });
        }
        job()
    })
}

/// Shows errors or warnings on standard error.
pub fn diagnose<'a>(diagnostics: impl IntoIterator<Item = &'a Diagnostic>) {
    let theme = match AutoStream::choice(&io::stderr()) {
        ColorChoice::Never => GraphicalTheme::unicode_nocolor(),
        _ => GraphicalTheme::unicode(),
    };
    let handler = GraphicalReportHandler::new_themed(theme).with_wrap_lines(false);
    let mut diagnostics = diagnostics.into_iter();
    for (position, diagnostic) in diagnostics.by_ref().take(SHOWN).enumerate() {
        let mut drawing = String::new();
        if position < DRAWN && is_drawable(diagnostic) && handler.render_report(&mut drawing, diagnostic).is_ok() {
            remark(drawing.trim_end());
        } else {
            remark(Error::from(diagnostic.clone()));
            diagnostic.label().filter(|&label| label != "here").inspect(|label| remark(format_args!("  {label}")));
        }
    }
    if let more @ 1.. = diagnostics.count() {
        remark(format_args!("{more} more are not shown"));
    }
}

/// Whether the lines around each of its places are short.
fn is_drawable(diagnostic: &Diagnostic) -> bool {
    let (Some(source), Some(mut labels)) =
        (miette::Diagnostic::source_code(diagnostic), miette::Diagnostic::labels(diagnostic))
    else {
        return true;
    };
    labels.all(|label| {
        let around = source.read_span(label.inner(), 1, 1);
        around.is_ok_and(|around| around.data().split(|&byte| byte == b'\n').all(|line| line.len() <= LONGEST_LINE))
    })
}
