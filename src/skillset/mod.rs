//! Skillsets in ONERA's Robot Language: reading them, compiling them to a net, and checking them.

mod api;
mod finding;
mod system;

pub use api::*;
pub use finding::{Case, Cause, Finding, Kind};
pub use system::{Effect, Ending, EndingKind, Event, Guard, Interrupt, Label, Precondition, Resource, Skill, System};
