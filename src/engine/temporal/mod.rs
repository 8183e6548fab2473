//! CTL, LTL, fairness and traces, written once over the sets of states that each engine offers.

mod ctl;
mod force;
mod lasso;
mod local;
mod loss;
mod play;
mod product;
mod space;
mod strategy;
mod walk;
mod witness;

use std::sync::atomic::AtomicU64;

use rustc_hash::FxHashMap;

use product::Product;
pub use space::Space;
use walk::Walk;
pub use walk::astray;

use super::board::Entry;
use super::budget::Budget;
use super::{Job, Limit, Path, Question};
use crate::logic::{Automaton, Formula};
use crate::net::{Condition, Marking};

/// Completes a job's board, and adds to `score` each verdict that it is the first to post.
///
/// Under the time limit of a `rationed` budget, each question first gets a short try, so that a hard one cannot keep
/// the easy ones from their verdicts. That suits a space which remembers most of an interrupted operation.
pub fn solve(space: impl Space, job: &Job, score: &AtomicU64, rationed: Option<&Budget>) -> Result<(), Limit> {
    let mut order: Vec<_> = job.questions.iter().zip(job.board.entries()).collect();
    if job.reversed {
        order.reverse();
    }
    order.sort_by_key(|(question, _)| question.target().is_none());
    let mut solver = Solver::new(space, job.fairness);
    if let Some((budget, time)) = rationed.and_then(|budget| Some((budget, budget.time_left()?))) {
        let early = order.iter().take_while(|_| budget.time_left() > Some(time / 3 * 2));
        for (question, entry) in early.filter(|(_, entry)| entry.verdict().is_none()) {
            if let Ok(verdict) = budget.hurried(time / 50, || solver.verdict(question)) {
                entry.decide(question, verdict, score);
            }
        }
    }
    solver.solve(&order, score)
}

/// Answers questions on one state space, and keeps the sets that several of them need.
struct Solver<'a, S: Space> {
    space: S,
    fairness: &'a [Condition],
    initial: Marking,
    /// By formula, and whether only fair paths count.
    sets: FxHashMap<(Formula, bool), S::Set>,
    home: Option<S::Set>,
    deadlocks: Option<S::Set>,
    with_fair_path: Option<S::Set>,
}

impl<'a, S: Space> Solver<'a, S> {
    fn new(space: S, fairness: &'a [Condition]) -> Self {
        let (initial, sets) = (space.net().initial(), FxHashMap::default());
        Self { space, fairness, initial, sets, home: None, deadlocks: None, with_fair_path: None }
    }

    /// All verdicts come first, so that a slow trace cannot cost one. What does not fit in memory is passed over.
    fn solve(&mut self, order: &[(&Question, &Entry)], score: &AtomicU64) -> Result<(), Limit> {
        let mut outcome = Ok(());
        for tracing in [false, true] {
            for &(question, entry) in order.iter().filter(|(_, entry)| !entry.is_complete()) {
                let done = match entry.verdict() {
                    None if !tracing => self.verdict(question).map(|verdict| entry.decide(question, verdict, score)),
                    Some(verdict) if tracing => self.paths(question, verdict).map(|paths| entry.show(paths)),
                    _ => Ok(()),
                };
                match done {
                    Ok(()) => {}
                    Err(Limit::Time | Limit::Stopped) => return done,
                    Err(_) => {
                        self.sets.clear();
                        outcome = done;
                    }
                }
            }
        }
        outcome
    }

    fn verdict(&mut self, question: &Question) -> Result<bool, Limit> {
        if let Some((target, if_reached)) = question.target() {
            return Ok(self.space.reaches(target)? == if_reached);
        }
        Ok(match question {
            Question::Reachable { target, .. } => self.space.reaches(target)?,
            Question::Ctl { formula, fair, .. } | Question::Play { formula, fair } => {
                self.holds(formula, *fair, &self.initial.clone())?
            }
            Question::Ltl { violations, .. } => {
                let violating = self.product(violations)?.accepted(&mut self.space, &mut drop)?;
                !self.space.contains(&violating, &self.initial)
            }
            Question::Unfair => self.with_fair_path()? != self.space.all(),
            Question::Loss(loss) => self.offending(loss).map(|offending| !self.space.is_empty(&offending))?,
        })
    }

    fn paths(&mut self, question: &Question, verdict: bool) -> Result<Vec<Path>, Limit> {
        if !question.wants_paths(verdict) {
            return Ok(Vec::new());
        }
        let mut walk = Walk::new(self.space.net());
        let goal = match question {
            Question::Reachable { target, .. } => self.space.satisfying(target)?,
            Question::Unfair => self.set(&!Formula::TRUE.eg(), true)?,
            Question::Ctl { formula, fair, .. } => return Ok(Vec::from_iter(self.witness(formula, *fair, verdict)?)),
            Question::Play { formula, fair } => {
                let initial = self.space.only(&self.initial)?;
                return Ok(Vec::from_iter(self.play(formula, verdict, *fair, initial)?));
            }
            Question::Loss(loss) => return self.steps_of_no_return(loss),
            Question::Ltl { violations, .. } => {
                let product = self.product(violations)?;
                lasso::extend(&mut self.space, &product, &mut walk)?;
                return Ok(vec![walk.path]);
            }
        };
        let all = self.space.all();
        walk.go(&mut self.space, &all, &goal)?;
        Ok(vec![walk.path])
    }

    fn product(&mut self, automaton: &Automaton) -> Result<Product<'a, S>, Limit> {
        let deadlocks = self.deadlocks()?;
        Product::of(&mut self.space, automaton, &deadlocks, self.fairness)
    }
}
