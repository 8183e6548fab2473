//! A net in other tools' languages, and as pictures.

mod cases;
mod diagrams;
mod names;
mod picture;
mod plain;
mod pnml;
mod promela;
mod smv;
mod tina;
mod unfold;
mod variables;

pub use picture::Picture;

use super::{GroupId, Net};
use crate::source::Diagnostic;

/// A net to be written out.
#[derive(Clone, Copy, Debug)]
pub struct Export<'a> {
    /// The net.
    pub net: &'a Net,
    /// What to call it.
    pub title: &'a str,
    /// The groups that go from ready to running to interrupting. Their places are named as SkiNet names a skill's.
    pub phases: &'a [GroupId],
}

impl Export<'_> {
    /// The ordinary net, in PNML. Where it has a place `settled`, the markings that mark it are the states.
    pub fn pnml(&self) -> Result<String, Diagnostic> {
        Ok(pnml::write(&unfold::unfold(self)?, self.title))
    }

    /// The same ordinary net, in Tina's `.net` format.
    pub fn tina(&self) -> Result<String, Diagnostic> {
        Ok(tina::write(&unfold::unfold(self)?, self.title))
    }

    /// A Promela model with the same states and steps.
    pub fn promela(&self) -> Result<String, Diagnostic> {
        Ok(promela::write(&plain::plain(self.net)?, self.title))
    }

    /// An SMV model with the same states and steps, in which a deadlock repeats for ever.
    pub fn smv(&self) -> Result<String, Diagnostic> {
        smv::write(&plain::plain(self.net)?, self.title)
    }

    /// The net with one box for each action.
    pub fn net_picture(&self) -> Picture {
        diagrams::net(self)
    }

    /// The reachable states and the steps between them, if they are few enough to draw.
    pub fn state_picture(&self) -> Result<Picture, Diagnostic> {
        diagrams::states(self)
    }
}

/// The most transitions or definitions that an export may have.
const MAX_SIZE: usize = 2_000_000;

fn check_size(size: usize, parts: &str) -> Result<(), Diagnostic> {
    match size {
        ..=MAX_SIZE => Ok(()),
        _ => Err(Diagnostic::error(format!("the export would have more than the limit of {MAX_SIZE} {parts}"))),
    }
}

/// Adds a formatted line to a `String`.
macro_rules! emit {
    ($text:expr, $($format:tt)*) => {{
        $text.push_str(&format!($($format)*));
        $text.push('\n');
    }};
}
use emit;
