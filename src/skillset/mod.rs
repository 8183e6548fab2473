//! Skillsets in ONERA's Robot Language: reading them, compiling them to a net, and checking them.
//!
//! [`load`] gives a [`System`], and [`compile`] its net. [`Compiled::checks`] then poses the built-in checks as
//! questions for an engine, and [`Compiled::lint`] needs no engine at all.
//!
//! ```
//! use skillcheck::skillset::{Input, Kind, compile, load};
//! use skillcheck::source::Source;
//!
//! let text = "skillset arm {
//!     resource joints { state { Free Held } initial Free transition all }
//!     skill wave { start joints -> Held  success done { effect joints -> Free } }
//! }";
//! let arm = compile(load(&[Input::text(Source::new("arm.rl", text))])?.system)?;
//! let lints = arm.lint()?;
//! assert_eq!(lints[0].kind, Kind::UnreleasedResource);
//! assert_eq!(lints[0].message, "interrupting arm.wave leaves joints == Held");
//! # Ok::<(), skillcheck::source::Error>(())
//! ```

mod causes;
mod checks;
mod compile;
mod facts;
mod finding;
mod leak;
mod lint;
mod mutate;
mod probe;
mod read;
mod system;

pub use checks::Check;
pub use compile::{Compiled, Explanation, FullSteps, Stop, compile};
pub use finding::{Case, Cause, Finding, Kind};
pub use lint::Lint;
pub use mutate::{Clause, ClauseKind};
pub use read::{Input, Loaded, load};
pub use system::{Effect, Ending, EndingKind, Event, Guard, Interrupt, Label, Precondition, Resource, Skill, System};
