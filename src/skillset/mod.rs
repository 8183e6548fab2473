//! Skillsets in ONERA's Robot Language: reading them, compiling them to a net, and checking them.

mod api;
mod causes;
mod checks;
mod compile;
mod facts;
mod finding;
mod leak;
mod read;
mod system;

pub use api::*;
pub use checks::Check;
pub use compile::{Compiled, Explanation, Stop, compile};
pub use finding::{Case, Cause, Finding, Kind};
pub use read::{Input, Loaded, load};
pub use system::{Effect, Ending, EndingKind, Event, Guard, Interrupt, Label, Precondition, Resource, Skill, System};
