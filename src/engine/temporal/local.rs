//! Whether a CTL formula holds at one marking, with as few of its sets as will do.

use itertools::Itertools;

use super::{Solver, Space};
use crate::engine::Limit;
use crate::logic::Formula;

/// How many markings are looked at one by one. Past that, a set is quicker.
const LOOKS: usize = 256;

impl<S: Space> Solver<'_, S> {
    pub(super) fn holds(&mut self, formula: &Formula, fair: bool, marking: &[u32]) -> Result<bool, Limit> {
        self.holds_within(LOOKS, formula, fair, marking)
    }

    fn holds_within(&mut self, looks: usize, formula: &Formula, fair: bool, marking: &[u32]) -> Result<bool, Limit> {
        let mut holds = |part: &Formula| self.holds_within(looks, part, fair, marking);
        match formula {
            Formula::State(condition) => return Ok(condition.holds(marking)),
            Formula::Not(inner) => return Ok(!holds(inner)?),
            Formula::All(parts) => return cheapest_first(parts).map(holds).process_results(|mut it| it.all(|it| it)),
            Formula::Any(parts) => return cheapest_first(parts).map(holds).process_results(|mut it| it.any(|it| it)),
            // The rest would turn on whether the marking has a fair path at all.
            _ if fair => {}
            Formula::Eg(kept) if !holds(kept)? => return Ok(false),
            Formula::Eu(_, goal) | Formula::Au(_, goal) if holds(goal)? => return Ok(true),
            Formula::Eu(kept, _) | Formula::Au(kept, _) if !holds(kept)? => return Ok(false),
            Formula::Eu(kept, goal) if **kept == Formula::TRUE && marking == self.initial => {
                return match &**goal {
                    Formula::State(goal) => self.space.reaches(goal),
                    _ => self.set(goal, fair).map(|goal| !self.space.is_empty(&goal)),
                };
            }
            Formula::Ex(next) if self.space.net().circuit.is_none() => {
                let successors = self.space.net().successors(marking).take(looks + 1).collect_vec();
                if successors.len() <= looks {
                    let holds = |(_, it): &(_, Vec<_>)| self.holds_within(looks / successors.len(), next, fair, it);
                    return successors.iter().map(holds).process_results(|mut it| it.any(|it| it));
                }
            }
            _ => {}
        }
        self.set(formula, fair).map(|set| self.space.contains(&set, marking))
    }
}

/// Those with the fewest fixpoints first: one of them may decide the whole.
pub fn cheapest_first(parts: &[Formula]) -> impl Iterator<Item = &Formula> {
    parts.iter().sorted_by_cached_key(|part| fixpoints(part))
}

fn fixpoints(formula: &Formula) -> usize {
    match formula {
        Formula::State(_) => 0,
        Formula::Not(inner) | Formula::Ex(inner) => fixpoints(inner),
        Formula::All(parts) | Formula::Any(parts) => parts.iter().map(fixpoints).sum(),
        Formula::Eg(kept) => 1 + fixpoints(kept),
        Formula::Eu(kept, goal) | Formula::Au(kept, goal) => 1 + fixpoints(kept) + fixpoints(goal),
        _ => 1,
    }
}
