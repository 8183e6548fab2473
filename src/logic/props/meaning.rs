//! What a formula means, and what each operator makes of its operands.

use super::ast::{Operator, Paths};
use crate::logic::{Formula, Logic};
use crate::net::Condition;
use crate::source::Span;

/// A resolved formula, with what must be known of how it was written.
#[derive(Clone)]
pub struct Meaning {
    pub formula: Formula,
    pub uses: Uses,
    pub cues: Vec<Cue>,
    /// Its operators and atoms, once expanded.
    pub size: usize,
    pub depth: usize,
}

/// Where a formula first uses each thing that some statements cannot take.
#[derive(Clone, Default)]
pub struct Uses {
    pub ctl: Option<Span>,
    pub ltl: Option<Span>,
    /// `enabled` or `deadlock`.
    pub next_step: Option<Span>,
    /// `did` or `stopped`.
    pub last_step: Option<Span>,
}

/// One instance of the left of an implication.
#[derive(Clone)]
pub struct Cue {
    pub span: Span,
    pub condition: Condition,
    /// Whether the formula holds more easily when the cue never comes.
    pub positive: bool,
    /// Whether it stands under a temporal operator.
    pub timed: bool,
}

impl Meaning {
    pub fn state(condition: Condition, size: usize) -> Self {
        Self { formula: condition.into(), uses: Uses::default(), cues: Vec::new(), size, depth: 0 }
    }

    pub fn logic(&self) -> Logic {
        match (&self.uses.ctl, &self.uses.ltl) {
            (_, Some(_)) => Logic::Ltl,
            (Some(_), None) => Logic::Ctl,
            (None, None) => Logic::Invariant,
        }
    }

    /// Applies the operator written `at` a place. `first` is where its first operand is written.
    pub fn apply(operator: Operator, at: &Span, first: &Span, operands: Vec<Self>) -> Self {
        let mut result = Self::state(Condition::TRUE, 1);
        if let (Operator::Implies | Operator::LeadsTo | Operator::After, Some(Formula::State(condition))) =
            (operator, operands.first().map(|operand| &operand.formula))
        {
            result.cues.push(Cue { span: first.clone(), condition: condition.clone(), positive: true, timed: false });
        }
        let mut formulas = Vec::with_capacity(operands.len());
        for (position, Self { formula, uses, cues, size, depth }) in operands.into_iter().enumerate() {
            formulas.push(formula);
            result.uses.extend(uses);
            result.size += size * operator.copies(position);
            result.depth = result.depth.max(depth + 1);
            if let Some(kept) = operator.keeps_polarity(position) {
                result.cues.extend(cues.into_iter().map(|cue| Cue { positive: cue.positive == kept, ..cue }));
            }
        }
        // Plain words take the logic of their operands, and are CTL if that leaves the choice open.
        let paths = operator.paths(if result.uses.ltl.is_some() { Paths::This } else { Paths::All });
        if let Some(paths) = paths {
            let logic = if paths == Paths::This { &mut result.uses.ltl } else { &mut result.uses.ctl };
            logic.get_or_insert_with(|| at.clone());
            result.cues.iter_mut().for_each(|cue| cue.timed = true);
        }
        result.formula = operator.formula(paths.unwrap_or(Paths::This), formulas);
        result
    }
}

impl Uses {
    fn extend(&mut self, other: Self) {
        self.ctl = self.ctl.take().or(other.ctl);
        self.ltl = self.ltl.take().or(other.ltl);
        self.next_step = self.next_step.take().or(other.next_step);
        self.last_step = self.last_step.take().or(other.last_step);
    }
}

impl Operator {
    /// How many times its formula holds an operand.
    pub fn copies(self, position: usize) -> usize {
        if self == Self::Iff || (self, position) == (Self::After, 2) { 2 } else { 1 }
    }

    /// Whether it holds more easily when an operand does, or less easily. Neither is so of `<=>`.
    fn keeps_polarity(self, position: usize) -> Option<bool> {
        match (self, position) {
            (Self::Iff, _) => None,
            (Self::Not | Self::Never, _) | (Self::Implies | Self::LeadsTo, 0) | (Self::After, 0 | 1) => Some(false),
            _ => Some(true),
        }
    }

    fn paths(self, of_plain_words: Paths) -> Option<Paths> {
        match self {
            Self::Not | Self::And | Self::Or | Self::Implies | Self::Iff => None,
            Self::Force => Some(Paths::Some),
            Self::Always | Self::Never | Self::LeadsTo | Self::After => Some(of_plain_words),
            Self::Next(paths) | Self::Finally(paths) | Self::Globally(paths) => Some(paths),
            Self::Until(paths) | Self::Release(paths) => Some(paths),
        }
    }

    fn formula(self, paths: Paths, operands: Vec<Formula>) -> Formula {
        let mut operands = operands.into_iter();
        // Only `until r` can be absent.
        let mut next = || operands.next().unwrap_or(Formula::FALSE);
        match self {
            Self::And => Formula::all(operands),
            Self::Or => Formula::any(operands),
            Self::Not => !next(),
            // The resolver, which knows the players, makes this goal a game.
            Self::Force => next(),
            Self::Implies => next().implies(next()),
            Self::Iff => {
                let (left, right) = (next(), next());
                Formula::all([left.clone().implies(right.clone()), right.implies(left)])
            }
            Self::Next(_) => paths.pick([Formula::ax, Formula::ex, Formula::next])(next()),
            Self::Finally(_) => paths.finally(next()),
            Self::Globally(_) | Self::Always => paths.globally(next()),
            Self::Never => paths.globally(!next()),
            Self::Until(_) => paths.pick([Formula::au, Formula::eu, Formula::until])(next(), next()),
            Self::Release(_) => paths.release(next(), next()),
            Self::LeadsTo => paths.globally(next().implies(paths.finally(next()))),
            Self::After => {
                let (trigger, banned, lifted) = (next(), next(), next());
                paths.globally(trigger.implies(paths.release(lifted.clone(), Formula::any([lifted, !banned]))))
            }
        }
    }
}

impl Paths {
    /// Picks among the forms of an operator with `A`, with `E`, and in LTL.
    fn pick<T: Copy>(self, forms: [T; 3]) -> T {
        forms[self as usize]
    }

    fn finally(self, goal: Formula) -> Formula {
        self.pick([Formula::af, Formula::ef, Formula::finally])(goal)
    }

    fn globally(self, kept: Formula) -> Formula {
        self.pick([Formula::ag, Formula::eg, Formula::globally])(kept)
    }

    fn release(self, lifted: Formula, kept: Formula) -> Formula {
        !self.pick([Formula::eu, Formula::au, Formula::until])(!lifted, !kept)
    }
}
