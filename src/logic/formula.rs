//! CTL and LTL formulas over conditions on markings.

use std::ops::Not;
use std::sync::Arc;

use super::Sides;
use crate::net::Condition;

/// A temporal formula. It has CTL operators or LTL operators, never both. Clones share their parts.
///
/// Build one with the constructors and `!`: they express the other operators through these, and merge parts without
/// temporal operators into one [`State`](Self::State).
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Formula {
    /// True of the present state.
    State(Condition),
    /// The opposite.
    Not(Arc<Formula>),
    /// Every part holds.
    All(Arc<[Formula]>),
    /// Some part holds.
    Any(Arc<[Formula]>),
    /// CTL's `EX p`.
    Ex(Arc<Formula>),
    /// CTL's `EG p`.
    Eg(Arc<Formula>),
    /// CTL's `E[p U q]`.
    Eu(Arc<Formula>, Arc<Formula>),
    /// CTL's `A[p U q]`.
    Au(Arc<Formula>, Arc<Formula>),
    /// `can_force p`, which nests in CTL.
    Force(Arc<Force>),
    /// LTL's `X p`.
    Next(Arc<Formula>),
    /// LTL's `p U q`.
    Until(Arc<Formula>, Arc<Formula>),
}

/// The game in which a controller tries to reach a goal, whatever the environment does.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Force {
    /// The goal.
    pub goal: Formula,
    /// The goal as written.
    pub text: String,
    /// Who takes which steps.
    pub sides: Arc<Sides>,
}

impl Formula {
    /// Holds everywhere.
    pub const TRUE: Self = Self::State(Condition::TRUE);
    /// Holds nowhere.
    pub const FALSE: Self = Self::State(Condition::FALSE);

    /// Every part holds.
    pub fn all(parts: impl IntoIterator<Item = Self>) -> Self {
        Self::join(parts, true)
    }

    /// Some part holds.
    pub fn any(parts: impl IntoIterator<Item = Self>) -> Self {
        Self::join(parts, false)
    }

    fn join(parts: impl IntoIterator<Item = Self>, all: bool) -> Self {
        let (mut conditions, mut kept) = (Vec::new(), Vec::new());
        for part in parts {
            let flat = match &part {
                Self::All(inner) if all => inner,
                Self::Any(inner) if !all => inner,
                _ => std::slice::from_ref(&part),
            };
            for part in flat {
                match part {
                    Self::State(condition) => conditions.push(condition.clone()),
                    _ => kept.push(part.clone()),
                }
            }
        }
        match if all { Condition::all(conditions) } else { Condition::any(conditions) } {
            Condition::Constant(value) if value != all || kept.is_empty() => return Condition::Constant(value).into(),
            Condition::Constant(_) => {}
            condition => kept.insert(0, condition.into()),
        }
        match kept.len() {
            1 => kept.remove(0),
            _ if all => Self::All(kept.into()),
            _ => Self::Any(kept.into()),
        }
    }

    /// `self => other`.
    pub fn implies(self, other: Self) -> Self {
        Self::any([!self, other])
    }

    /// `EX self`.
    pub fn ex(self) -> Self {
        Self::Ex(self.into())
    }

    /// `AX self`.
    pub fn ax(self) -> Self {
        !(!self).ex()
    }

    /// `EF self`.
    pub fn ef(self) -> Self {
        Self::TRUE.eu(self)
    }

    /// `AF self`.
    pub fn af(self) -> Self {
        !(!self).eg()
    }

    /// `EG self`.
    pub fn eg(self) -> Self {
        Self::Eg(self.into())
    }

    /// `AG self`.
    pub fn ag(self) -> Self {
        !(!self).ef()
    }

    /// `E[self U goal]`.
    pub fn eu(self, goal: Self) -> Self {
        Self::Eu(self.into(), goal.into())
    }

    /// `A[self U goal]`.
    pub fn au(self, goal: Self) -> Self {
        Self::Au(self.into(), goal.into())
    }

    /// `X self`.
    pub fn next(self) -> Self {
        Self::Next(self.into())
    }

    /// `F self`.
    pub fn finally(self) -> Self {
        Self::TRUE.until(self)
    }

    /// `G self`.
    pub fn globally(self) -> Self {
        !(!self).finally()
    }

    /// `self U goal`.
    pub fn until(self, goal: Self) -> Self {
        Self::Until(self.into(), goal.into())
    }

    /// `self R kept`.
    pub fn release(self, kept: Self) -> Self {
        !(!self).until(!kept)
    }

    /// The formulas that its outermost operator applies to.
    pub fn operands(&self) -> Vec<&Self> {
        match self {
            Self::State(_) => Vec::new(),
            Self::Not(inner) | Self::Ex(inner) | Self::Eg(inner) | Self::Next(inner) => vec![inner],
            Self::All(parts) | Self::Any(parts) => parts.iter().collect(),
            Self::Eu(kept, goal) | Self::Au(kept, goal) | Self::Until(kept, goal) => vec![kept, goal],
            Self::Force(game) => vec![&game.goal],
        }
    }

    /// Whether it uses `can_force`.
    pub fn has_game(&self) -> bool {
        matches!(self, Self::Force(_)) || self.operands().into_iter().any(Self::has_game)
    }

    /// Visits each of its conditions.
    pub fn conditions(&self, visit: &mut dyn FnMut(&Condition)) {
        match self {
            Self::State(condition) => visit(condition),
            _ => self.operands().into_iter().for_each(|part| part.conditions(visit)),
        }
    }

    /// Rebuilds the formula with each of its conditions replaced.
    pub fn map_conditions(&self, replace: &mut dyn FnMut(&Condition) -> Condition) -> Self {
        let mut map = |part: &Self| part.map_conditions(replace);
        match self {
            Self::State(condition) => replace(condition).into(),
            Self::Not(inner) => !map(inner),
            Self::All(parts) => Self::all(parts.iter().map(map)),
            Self::Any(parts) => Self::any(parts.iter().map(map)),
            Self::Ex(inner) => map(inner).ex(),
            Self::Eg(inner) => map(inner).eg(),
            Self::Eu(kept, goal) => map(kept).eu(map(goal)),
            Self::Au(kept, goal) => map(kept).au(map(goal)),
            Self::Force(game) => Self::Force(Force { goal: map(&game.goal), ..Force::clone(game) }.into()),
            Self::Next(inner) => map(inner).next(),
            Self::Until(kept, goal) => map(kept).until(map(goal)),
        }
    }
}

impl From<Condition> for Formula {
    fn from(condition: Condition) -> Self {
        Self::State(condition)
    }
}

impl Not for Formula {
    type Output = Self;

    fn not(self) -> Self {
        match self {
            Self::State(condition) => Self::State(!condition),
            Self::Not(inner) => Arc::unwrap_or_clone(inner),
            _ => Self::Not(self.into()),
        }
    }
}
