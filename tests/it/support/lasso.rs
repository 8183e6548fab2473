//! LTL by its definition, on runs that end in a loop.

use skillcheck::logic::Formula;

/// An infinite run: these states, then those from `loop_from` on, again and again.
#[derive(Clone, Debug)]
pub struct Lasso {
    pub states: Vec<Vec<u32>>,
    pub loop_from: usize,
}

impl Lasso {
    /// The position that follows another.
    pub fn after(&self, position: usize) -> usize {
        if position + 1 < self.states.len() { position + 1 } else { self.loop_from }
    }

    /// Whether an LTL formula holds of the run.
    pub fn satisfies(&self, formula: &Formula) -> bool {
        self.truth(formula)[0]
    }

    /// Whether the formula holds from each position on.
    fn truth(&self, formula: &Formula) -> Vec<bool> {
        let each = |holds: &dyn Fn(usize) -> bool| (0..self.states.len()).map(holds).collect();
        let truths = |parts: &[Formula]| parts.iter().map(|part| self.truth(part)).collect::<Vec<_>>();
        match formula {
            Formula::State(condition) => each(&|at| condition.holds(&self.states[at])),
            Formula::Not(inner) => self.truth(inner).iter().map(|holds| !holds).collect(),
            Formula::All(parts) | Formula::Any(parts) => {
                let (parts, all) = (truths(parts), matches!(formula, Formula::All(_)));
                each(&|at| if all { parts.iter().all(|part| part[at]) } else { parts.iter().any(|part| part[at]) })
            }
            Formula::Next(inner) => {
                let inner = self.truth(inner);
                each(&|at| inner[self.after(at)])
            }
            Formula::Until(kept, goal) => {
                let (kept, goal) = (self.truth(kept), self.truth(goal));
                each(&|from| {
                    let mut future =
                        std::iter::successors(Some(from), |&at| Some(self.after(at))).take(self.states.len());
                    future.find(|&at| goal[at] || !kept[at]).is_some_and(|at| goal[at])
                })
            }
            _ => panic!("not LTL: {formula:?}"),
        }
    }
}
