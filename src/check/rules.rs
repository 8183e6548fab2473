//! The names, severities and meanings of everything that can be found.

use crate::logic::own_checks;
use crate::report::{Rule, Severity};
use crate::skillset::Kind;

pub const NO_FAIR_PATH: Rule = Rule {
    name: own_checks::NO_FAIR_PATH,
    severity: Severity::Error,
    finds: "A reachable state from which no path is fair",
};

pub const VACUOUS_PROPERTY: Rule = Rule {
    name: own_checks::VACUOUS_PROPERTY,
    severity: Severity::Warning,
    finds: "A property that holds although its trigger never happens",
};

pub const VACUOUS_ASSUMPTION: Rule = Rule {
    name: own_checks::VACUOUS_ASSUMPTION,
    severity: Severity::Warning,
    finds: "Assumptions that remove a skill, or every way for it to end",
};

pub const UNUSED_ALLOW: Rule =
    Rule { name: "unused_allow", severity: Severity::Warning, finds: "An allow statement that accepts nothing" };

pub const MISSION_ERROR: Rule = Rule {
    name: "mission_error",
    severity: Severity::Error,
    finds: "A run of a mission that meets an error, such as a deadlock on its ports",
};

/// The checks of the property files themselves, which `check` always runs.
pub const OF_REQUIREMENTS: [Rule; 4] = [NO_FAIR_PATH, VACUOUS_PROPERTY, VACUOUS_ASSUMPTION, UNUSED_ALLOW];

impl From<Kind> for Rule {
    fn from(kind: Kind) -> Self {
        let finds = match kind {
            Kind::Deadlock => "A state in which no action is enabled",
            Kind::DeadSkill => "A skill that never runs",
            Kind::LostSkill => "A skill that can run, and can come never to run again",
            Kind::LostSkillset => "A state after which no skill of a skillset can run",
            Kind::SkippedEffect => "A step that skips a list of effects as infeasible",
            Kind::StoppedAtStart => "A start whose own step stops the skill",
            Kind::UnsettledInvariant => "A step after which a manager can leave a skill running with a false invariant",
            Kind::LeakedResource => "An ending that keeps a resource which the skill's other endings give back",
            Kind::DeadAction => "An action that is never enabled",
            Kind::FalsePostcondition => "A postcondition that is false after every occurrence of its ending",
            Kind::NeverTrue => "A guard, precondition or invariant that cannot hold",
            Kind::NeverFalse => "A guard, precondition or invariant that cannot fail",
            Kind::InfeasibleEffect => "Effects that can be infeasible when their action is allowed",
            Kind::BrokenAtStart => "An invariant that can be false right after the start effects",
            Kind::UnreleasedResource => "A resource that a start sets and only some endings reset",
            Kind::UnusedState => "A state that no effect sets",
        };
        let severity = if kind.is_error() { Severity::Error } else { Severity::Warning };
        Self { name: kind.name(), severity, finds }
    }
}
