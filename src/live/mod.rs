//! Invariants on the running robot: a [`Monitor`] predicts their violation, and a [`Shield`] prevents it.
//!
//! ```
//! use skillcheck::check::Checker;
//! use skillcheck::live::{Monitor, Setup};
//! use skillcheck::model::Model;
//! use skillcheck::report::Status;
//! use skillcheck::source::Source;
//!
//! let skillset = "skillset drone {
//!     resource battery { state { Good Low Empty } initial Good transition all }
//!     resource motors { state { Off On } initial Off transition all }
//!     event drain { guard battery == Good effect battery -> Low }
//!     event fail { guard battery == Low and motors == On effect battery -> Empty }
//!     skill fly { start motors -> On  success landed { effect motors -> Off } }
//! }";
//! let model = Model::parse(Source::new("drone.rl", skillset))?;
//! let checker = Checker::new(model, &[], &["battery != Empty".to_owned()])?;
//! let mut monitor = Monitor::new(checker, &Setup::default())?;
//!
//! let charged = &monitor.act("drone.drain")?.properties[0];
//! assert_eq!((charged.status, charged.distance), (Status::Safe, Some(2)));
//! assert_eq!(charged.avoid, ["drone.fly.start".into()]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod monitor;
pub mod ros;
mod shield;

use std::collections::BTreeMap;

pub use monitor::{Monitor, Setup};
pub use shield::{Cost, Line, Shield, Unprotected};

use crate::check::Checker;
use crate::engine::Game;
use crate::logic::Property;
use crate::net::Condition;
use crate::skillset::Compiled;
use crate::source::Diagnostic;

/// A warning for each property that a monitor or a shield passes over.
pub fn passed_over(checker: &Checker) -> Vec<Diagnostic> {
    let temporal = checker.requirements().properties.iter().filter(|property| property.violation().is_none());
    let warning = |property: &Property| {
        Diagnostic::warning(format!("`{}` is left out", property.name))
            .at(&property.span, "this is not an invariant")
            .help("`skillcheck check` judges temporal properties".to_owned())
    };
    temporal.map(warning).collect()
}

/// The properties that speak of one state, on skillsets.
struct Invariants<'a> {
    checker: &'a Checker,
    skillsets: &'a Compiled,
    /// In the order written, each with where it is violated.
    all: Vec<(&'a Property, Condition)>,
}

impl<'a> Invariants<'a> {
    fn of(checker: &'a Checker) -> Result<Self, Diagnostic> {
        let skillsets = checker.model().skillsets().ok_or_else(|| {
            Diagnostic::error("a monitor or a shield needs skillsets")
                .help("a plain net does not say which of its transitions the robot controls".to_owned())
        })?;
        let properties = checker.requirements().properties.iter();
        let all: Vec<_> = properties.filter_map(|property| Some((property, property.violation()?))).collect();
        if all.is_empty() {
            let help =
                "give `-p FILE` with a property that has no temporal operator, such as `powered = battery != Empty`";
            return Err(Diagnostic::error("there is no invariant to keep").help(help.to_owned()));
        }
        Ok(Self { checker, skillsets, all })
    }

    /// Their positions, by the view that they speak of.
    fn by_view(&self) -> BTreeMap<usize, Vec<usize>> {
        let mut by_view = BTreeMap::<_, Vec<_>>::new();
        self.all.iter().enumerate().for_each(|(at, (property, _))| by_view.entry(property.view).or_default().push(at));
        by_view
    }

    /// The game of keeping some of them, on their view.
    fn game(&self, view: usize, positions: &[usize]) -> Game {
        let model = &self.skillsets.net;
        Game {
            net: self.checker.requirements().views[view].net.clone(),
            possible: model.transitions.iter().map(|transition| transition.guard.clone()).collect(),
            controllable: model.transition_ids().map(|action| self.skillsets.is_controllable(action)).collect(),
            valid: self.skillsets.settled(),
            hazards: positions.iter().map(|&at| self.all[at].1.clone()).collect(),
        }
    }
}
