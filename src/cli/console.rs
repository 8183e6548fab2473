//! Standard output and standard error.

use std::fmt::Display;
use std::io::{self, BufWriter, Write};

use anstream::{AutoStream, ColorChoice};
use miette::{GraphicalReportHandler, GraphicalTheme};
use skillcheck::source::{Diagnostic, Error};

/// The most diagnostics that are drawn with their source lines. The others take one line each.
const DRAWN: usize = 30;
/// A source line longer than this, as in a generated file, is not drawn.
const LONGEST_LINE: usize = 400;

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
            Err(Diagnostic::error(format!("cannot write to standard output: {cause}")))
        }
        _ => Ok(()),
    }
}

/// Writes a line to standard error. If that fails, there is nowhere left to say so.
pub fn remark(line: impl Display) {
    let _ = writeln!(anstream::stderr(), "{line}");
}

/// Shows errors or warnings on standard error.
pub fn diagnose<'a>(diagnostics: impl IntoIterator<Item = &'a Diagnostic>) {
    let theme = match AutoStream::choice(&io::stderr()) {
        ColorChoice::Never => GraphicalTheme::unicode_nocolor(),
        _ => GraphicalTheme::unicode(),
    };
    let handler = GraphicalReportHandler::new_themed(theme).with_wrap_lines(false);
    for (position, diagnostic) in diagnostics.into_iter().enumerate() {
        let mut drawing = String::new();
        if position < DRAWN && is_drawable(diagnostic) && handler.render_report(&mut drawing, diagnostic).is_ok() {
            remark(drawing.trim_end());
        } else {
            remark(Error::from(diagnostic.clone()));
        }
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
