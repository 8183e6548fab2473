//! Whether a condition on resources can hold, decided by a SAT solver rather than by trying every value.

use std::collections::BTreeMap;

use batsat::{Callbacks, ClauseKind, Lit, Solver, SolverInterface, lbool};

use crate::net::{Condition, GroupId};
use crate::skillset::System;

/// The most clauses that the solver may learn for one condition.
const MAX_CONFLICTS: usize = 100_000;

/// States of some resources that make a condition hold, whatever the others are in.
pub type Example = BTreeMap<GroupId, u32>;

/// The solver gave up.
pub struct TooHard;

/// An example of the condition, unless it cannot hold.
pub fn satisfy(system: &System, condition: &Condition) -> Result<Option<Example>, TooHard> {
    if let Condition::Constant(holds) = condition {
        return Ok(holds.then(Example::new));
    }
    let mut encoder = Encoder { system, solver: Solver::default(), at_least: BTreeMap::new() };
    let goal = encoder.encode(condition);
    let Encoder { mut solver, at_least, .. } = encoder;
    for (((resource, _), &lower), ((other, _), &higher)) in at_least.iter().zip(at_least.iter().skip(1)) {
        if resource == other {
            solver.add_clause_reuse(&mut vec![!higher, lower]);
        }
    }
    let outcome = solver.solve_limited(&[goal]);
    if outcome != lbool::TRUE {
        return if outcome == lbool::FALSE { Ok(None) } else { Err(TooHard) };
    }
    // The bounds come in rising order, so each resource is left with the highest that holds.
    let reached = at_least.into_iter().filter(|&(_, bound)| solver.value_lit(bound) == lbool::TRUE);
    let mut values = Example::new();
    values.extend(reached.map(|(value, _)| value));
    let (_, reasons) = justify(condition, &values);
    Ok(Some(reasons.into_iter().map(|resource| (resource, values.get(&resource).copied().unwrap_or(0))).collect()))
}

/// Whether a condition holds of the values, and the resources that are enough to decide it.
fn justify(condition: &Condition, values: &Example) -> (bool, Vec<GroupId>) {
    match condition {
        Condition::Between(resource, low, high) => {
            ((low..=high).contains(&values.get(resource).unwrap_or(&0)), vec![*resource])
        }
        Condition::Not(inner) => {
            let (holds, reasons) = justify(inner, values);
            (!holds, reasons)
        }
        Condition::All(parts) | Condition::Any(parts) => {
            let (decisive, mut reasons) = (matches!(condition, Condition::Any(_)), Vec::new());
            for part in parts.iter().map(|part| justify(part, values)) {
                if part.0 == decisive {
                    return part;
                }
                reasons.extend(part.1);
            }
            (!decisive, reasons)
        }
        _ => (*condition == Condition::TRUE, Vec::new()),
    }
}

#[derive(Default)]
struct Budget {
    conflicts: usize,
}

impl Callbacks for Budget {
    fn on_new_clause(&mut self, _: &[Lit], kind: ClauseKind) {
        self.conflicts += usize::from(kind == ClauseKind::Learnt);
    }

    fn stop(&self) -> bool {
        self.conflicts > MAX_CONFLICTS
    }
}

/// Tseitin's encoding, with a literal for `resource >= state` at just the bounds that the condition uses.
struct Encoder<'a> {
    system: &'a System,
    solver: Solver<Budget>,
    at_least: BTreeMap<(GroupId, u32), Lit>,
}

impl Encoder<'_> {
    fn encode(&mut self, condition: &Condition) -> Lit {
        match condition {
            &Condition::Between(resource, low, high) => {
                let lower = (low > 0).then(|| self.at_least(resource, low));
                let upper = (high as usize + 1 < self.system[resource].states.len())
                    .then(|| !self.at_least(resource, high + 1));
                self.all(lower.into_iter().chain(upper).collect())
            }
            Condition::Not(inner) => !self.encode(inner),
            Condition::All(parts) => {
                let parts = parts.iter().map(|part| self.encode(part)).collect();
                self.all(parts)
            }
            Condition::Any(parts) => {
                let parts = parts.iter().map(|part| !self.encode(part)).collect();
                !self.all(parts)
            }
            _ => unreachable!("a guard is constant, or made of comparisons"),
        }
    }

    fn at_least(&mut self, resource: GroupId, state: u32) -> Lit {
        *self.at_least.entry((resource, state)).or_insert_with(|| Lit::new(self.solver.new_var_default(), true))
    }

    fn all(&mut self, parts: Vec<Lit>) -> Lit {
        if let [only] = parts[..] {
            return only;
        }
        let whole = Lit::new(self.solver.new_var_default(), true);
        for &part in &parts {
            self.solver.add_clause_reuse(&mut vec![!whole, part]);
        }
        self.solver.add_clause_reuse(&mut parts.into_iter().map(|part| !part).chain([whole]).collect());
        whole
    }
}
