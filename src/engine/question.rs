//! What can be asked of the engines, and what they answer. No answer depends on which engine gave it.

use std::sync::Arc;

use super::Limit;
use crate::logic::{Automaton, Formula};
use crate::net::{Choice, Condition, GroupId, Note, TransitionId};

/// One thing to find out about a net.
#[derive(Clone, Debug)]
pub enum Question {
    /// Does some reachable state satisfy the condition? A shortest path shows that one does.
    Reachable {
        /// The condition.
        target: Condition,
        /// Whether the path is wanted.
        traced: bool,
    },
    /// Does a CTL formula hold at the initial state? A path shows a counterexample or a witness, where one can.
    Ctl {
        /// The formula.
        formula: Formula,
        /// Whether only fair paths count.
        fair: bool,
        /// Whether the path is wanted.
        traced: bool,
    },
    /// Does an LTL formula hold on every fair path? A path that loops or ends in a deadlock shows that it does not.
    Ltl {
        /// Accepts the sequences of markings that violate the formula.
        violations: Arc<Automaton>,
        /// Whether the path is wanted.
        traced: bool,
    },
    /// Does a CTL formula hold? A path with a [`Play`] shows the first `can_force` that the verdict rests on, if any.
    Play {
        /// The formula.
        formula: Formula,
        /// Whether only fair paths count.
        fair: bool,
    },
    /// Is there a reachable state from which no path is fair? A shortest path shows that there is.
    Unfair,
    /// Can a goal, once possible, become impossible for good? One path for each distinct step of no return shows how.
    Loss(Loss),
}

impl Question {
    /// If it only asks whether some state satisfies a condition: the condition, and the verdict if one does.
    pub(super) fn target(&self) -> Option<(&Condition, bool)> {
        let (formula, if_reached) = match self {
            Self::Reachable { target, .. } => return Some((target, true)),
            Self::Ctl { formula: Formula::Not(inner), fair: false, .. } => (&**inner, false),
            Self::Ctl { formula, fair: false, .. } => (formula, true),
            _ => return None,
        };
        let Formula::Eu(kept, goal) = formula else { return None };
        let (&Formula::TRUE, Formula::State(target)) = (&**kept, &**goal) else { return None };
        Some((target, if_reached))
    }

    /// The same question with each of its conditions replaced.
    pub(super) fn map_conditions(&self, replace: &impl Fn(&Condition) -> Condition) -> Self {
        let mut question = self.clone();
        let update = |condition: &mut Condition| *condition = replace(condition);
        match &mut question {
            Self::Reachable { target, .. } => update(target),
            Self::Ctl { formula, .. } | Self::Play { formula, .. } => {
                *formula = formula.map_conditions(&mut |condition| replace(condition))
            }
            Self::Ltl { violations, .. } => Arc::make_mut(violations).states.iter_mut().for_each(|state| {
                state.edges.iter_mut().map(|edge| &mut edge.label).chain([&mut state.at_rest]).for_each(update);
            }),
            Self::Unfair => {}
            Self::Loss(loss) => loss.needs.iter_mut().chain([&mut loss.goal, &mut loss.accepted]).for_each(update),
        }
        question
    }

    /// Whether a path should be sought for this verdict.
    pub(super) fn wants_paths(&self, verdict: bool) -> bool {
        match self {
            Self::Reachable { traced, .. } | Self::Ctl { traced, .. } => {
                *traced && self.target().is_none_or(|(_, if_reached)| verdict == if_reached)
            }
            Self::Ltl { traced, .. } => *traced && !verdict,
            Self::Play { .. } => true,
            Self::Unfair | Self::Loss(_) => verdict,
        }
    }
}

/// The question whether a goal can be lost. The answer is no if the goal is never reachable.
#[derive(Clone, Debug)]
pub struct Loss {
    /// What should stay reachable.
    pub goal: Condition,
    /// States in which it does not count that the goal is lost.
    pub accepted: Condition,
    /// What the goal needs. Each path says which of these can never hold again.
    pub needs: Vec<Condition>,
    /// Sorted notes that tell two firings of one transition apart as different steps of no return.
    pub causes: Arc<[Note]>,
    /// Whether every distinct step of no return is wanted, or only the nearest.
    pub every_step: bool,
}

/// The answer to a [`Question`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Answer {
    /// Yes or no, or why it is not known.
    pub verdict: Result<bool, Limit>,
    /// The paths that show it, shortest first, or why they could not be built. Only a [`Loss`] has more than one.
    pub paths: Result<Vec<Path>, Limit>,
}

/// A run from the initial marking.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Path {
    /// The transitions fired.
    pub steps: Vec<TransitionId>,
    /// For a net with a circuit, the choice made in each step: the least that will do.
    pub choices: Vec<Choice>,
    /// The number of steps after which a loop begins: the last marking equals the one reached there.
    pub loop_from: Option<usize>,
    /// The number of steps after which the outcome is settled, if the path goes on from there. For a [`Loss`], it is
    /// always given, and the last of those steps is the step of no return.
    pub settled_after: Option<usize>,
    /// For a [`Loss`], the positions of the [`needs`](Loss::needs) that never hold after the step of no return.
    pub unmet: Vec<usize>,
    /// For [`Question::Play`], how the game goes.
    pub play: Option<Play>,
}

/// How one `can_force` is won or lost.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Play {
    /// Its goal as written.
    pub goal: String,
    /// What the winner does.
    pub tactic: Tactic,
}

/// What the winner of a game does.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Tactic {
    /// The controller follows the first rule that fits, until the goal holds. None if there are too many rules.
    Strategy(Option<Vec<Rule>>),
    /// The environment wins the play that the path goes on with after this many steps.
    Defeat(usize, Defeat),
}

/// One rule of a strategy.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rule {
    /// It fits where each of these groups has one of its listed numbers.
    pub when: Vec<(GroupId, Vec<u32>)>,
    /// What to do there.
    pub action: Move,
}

/// What a controller can do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Move {
    /// Takes a step.
    Take(TransitionId),
    /// Waits, and counts on the end of the skill that has this group.
    Await(GroupId),
}

/// How a lost play ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Defeat {
    /// No path leads to the goal any more.
    Unreachable,
    /// The shortest way on is this step of the environment, which is not bound to take any.
    Withheld(TransitionId),
    /// It loops.
    Loop,
    /// It was broken off.
    Unfinished,
}

impl Path {
    /// Each step with its choice.
    pub fn moves(&self) -> impl Iterator<Item = (TransitionId, &[bool])> {
        self.steps.iter().enumerate().map(|(at, &step)| (step, self.choices.get(at).map_or(&[][..], Vec::as_slice)))
    }
}
