//! What the built-in checks and the lints report.

use super::Label;
use crate::engine::Path;
use crate::logic::own_checks::{NO_FAIR_PATH, VACUOUS_ASSUMPTION, VACUOUS_PROPERTY};

/// A built-in check or a lint.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Kind {
    /// A state in which no action is enabled.
    Deadlock,
    /// A skill that never runs.
    DeadSkill,
    /// A skill that can run, and can come never to run again.
    LostSkill,
    /// A state after which no skill of a skillset can run.
    LostSkillset,
    /// A step that skips a list of effects as infeasible.
    SkippedEffect,
    /// A start whose own step stops the skill.
    StoppedAtStart,
    /// A step after which a generated manager leaves a skill running with a false invariant.
    UnsettledInvariant,
    /// A step that ends a skill and keeps a resource that its other endings give back.
    LeakedResource,
    /// An action that is never enabled.
    DeadAction,
    /// A postcondition that is false after every occurrence of its ending.
    FalsePostcondition,
    /// Lint: a guard that cannot hold.
    NeverTrue,
    /// Lint: an invariant that can be false right after the start effects.
    BrokenAtStart,
    /// Lint: a resource that `start` sets and only some endings reset.
    UnreleasedResource,
    /// Lint: effects that can be infeasible.
    InfeasibleEffect,
    /// Lint: a guard that cannot fail.
    NeverFalse,
    /// Lint: a state that nothing sets.
    UnusedState,
}

impl Kind {
    /// The built-in checks.
    pub const CHECKS: [Self; 10] = [
        Self::Deadlock,
        Self::DeadSkill,
        Self::LostSkill,
        Self::LostSkillset,
        Self::SkippedEffect,
        Self::StoppedAtStart,
        Self::UnsettledInvariant,
        Self::LeakedResource,
        Self::DeadAction,
        Self::FalsePostcondition,
    ];

    /// The lints.
    pub const LINTS: [Self; 6] = [
        Self::NeverTrue,
        Self::BrokenAtStart,
        Self::UnreleasedResource,
        Self::InfeasibleEffect,
        Self::NeverFalse,
        Self::UnusedState,
    ];

    /// All that an `allow` statement may name.
    pub(crate) fn allowable() -> Vec<&'static str> {
        let of_models = Self::CHECKS.into_iter().chain(Self::LINTS).map(Self::name);
        of_models.chain([NO_FAIR_PATH, VACUOUS_PROPERTY, VACUOUS_ASSUMPTION]).collect()
    }

    /// The name that reports and `allow` lines use.
    pub fn name(self) -> &'static str {
        match self {
            Self::Deadlock => "deadlock",
            Self::DeadSkill => "dead_skill",
            Self::LostSkill => "lost_skill",
            Self::LostSkillset => "lost_skillset",
            Self::SkippedEffect => "skipped_effect",
            Self::StoppedAtStart => "stopped_at_start",
            Self::UnsettledInvariant => "unsettled_invariant",
            Self::LeakedResource => "leaked_resource",
            Self::DeadAction => "dead_action",
            Self::FalsePostcondition => "false_postcondition",
            Self::NeverTrue => "never_true",
            Self::NeverFalse => "never_false",
            Self::InfeasibleEffect => "infeasible_effect",
            Self::BrokenAtStart => "broken_at_start",
            Self::UnreleasedResource => "unreleased_resource",
            Self::UnusedState => "unused_state",
        }
    }

    /// Whether its findings are errors rather than warnings.
    pub fn is_error(self) -> bool {
        matches!(
            self,
            Self::Deadlock
                | Self::DeadSkill
                | Self::LostSkill
                | Self::LostSkillset
                | Self::SkippedEffect
                | Self::StoppedAtStart
                | Self::UnsettledInvariant
                | Self::NeverTrue
        )
    }
}

/// What one check found about one subject.
#[derive(Clone, Debug)]
pub struct Finding {
    /// What is wrong, in one line.
    pub message: String,
    /// The distinct ways in which it comes about, shortest first. There is at least one.
    pub cases: Vec<Case>,
}

/// One way in which a finding comes about.
#[derive(Clone, Debug)]
pub struct Case {
    /// What to blame.
    pub cause: Cause,
    /// A run that shows it, up to and including the offending step. There is none for what never happens, or where
    /// a limit ended the search for it.
    pub path: Option<Path>,
    /// For a lost skill, what its start needs and can never have again, each as a phrase with its place.
    pub unmet: Vec<Label>,
}

/// The place to change. Findings whose causes have the same [`subject`](Self::subject) are fixed together.
#[derive(Clone, Debug)]
pub struct Cause {
    /// The action, invariant or skill at fault. A deadlock in a plain net has none.
    pub subject: Option<Label>,
    /// What it does wrong, in one line.
    pub summary: String,
    /// How to fix it.
    pub hint: Option<String>,
}
