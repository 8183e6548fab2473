//! Cheapest witnesses, by directed model checking (Edelkamp, Leue and Lluch Lafuente): A* on packed states.
//!
//! It stores only the states that it meets on the way, where a breadth-first search stores all that are as near.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::atomic::Ordering::Relaxed;

use super::batch::LANES;
use super::code::Test;
use super::partial::States;
use super::stepper::{Program, Stepper, append_rows};
use crate::engine::budget::Budget;
use crate::engine::{Limit, Options, Path};
use crate::net::{Condition, Net, TransitionId};

/// About the bytes that a state takes besides its own words.
const BOOKKEEPING: usize = 80;

/// A reachability question whose steps have costs.
pub struct Quest<'a> {
    /// The markings to get to.
    pub target: Condition,
    /// The cost of a step, given the marking after it. Transitions that do the same must cost the same.
    pub cost: &'a dyn Fn(TransitionId, &[u32]) -> u32,
    /// A guess at the cost from a marking to the target. It decides the order of the search and never the verdict.
    /// The witness is a cheapest one if the guess is 0 on the target, and no step lowers it by more than its cost.
    pub estimate: &'a dyn Fn(&[u32]) -> u32,
    /// The most states to store.
    pub most_states: usize,
}

/// The cheapest way to a state that is known so far.
#[derive(Clone, Copy)]
struct Way {
    cost: u32,
    parent: u32,
    by_move: u32,
    expanded: bool,
}

impl Quest<'_> {
    /// A path from the initial marking to the target, or `None` if there is none. The net must keep each group
    /// within its bounds, and have no circuit.
    pub fn witness(&self, net: &Net, options: &Options) -> Result<Option<Path>, Limit> {
        let (program, budget) = (Program::of(net), Budget::new(options));
        let (width, target) = (program.layout.width, Test::compile(&self.target, &program.layout));
        let (mut stepper, mut states, mut account) = (Stepper::new(&program), States::new(width), budget.account());
        let mut marking = net.initial();
        states.insert(&program.first_row(&marking), |_, _| {});
        let mut ways = vec![Way { cost: 0, parent: 0, by_move: 0, expanded: false }];
        // By cost plus estimate, then by estimate, then in the order found.
        let mut open = BinaryHeap::from([Reverse((0_u32, u32::MAX, 0_u32))]);
        let (mut taken, mut words, mut rows, mut found) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        let (mut nearest, mut stalled) = (u32::MAX, 0);

        while let Some(&Reverse((bound, estimate, _))) = open.peek() {
            budget.check()?;
            if ways.len() > self.most_states {
                return Err(Limit::Beyond(format!("the search passed its limit of {} states", self.most_states)));
            }
            account.set(ways.len() * (8 * width + BOOKKEEPING))?;
            // One state at a time while the estimate leads the way, and ever larger batches while it does not.
            if estimate < nearest {
                (nearest, stalled) = (estimate, 0);
            }
            taken.clear();
            while taken.len() < LANES.min(1 + stalled / 4)
                && let Some(&Reverse((_, _, state))) = open.peek().filter(|next| next.0.0 == bound)
            {
                open.pop();
                if !std::mem::replace(&mut ways[state as usize].expanded, true) {
                    taken.push(state);
                }
            }
            stalled += taken.len();
            budget.progress().states.fetch_add(taken.len() as u64, Relaxed);
            words.clear();
            words.extend(taken.iter().flat_map(|&state| states.get(state as usize)));
            stepper.load(&words, width);
            if let Some(lane) = target.passing(&stepper.batch, stepper.batch.lanes()).lowest() {
                return Ok(Some(path_to(taken[lane], &ways, &program)));
            }

            rows.clear();
            stepper.expand(stepper.batch.lanes(), std::iter::empty(), |index, lanes, next| {
                append_rows(&mut rows, lanes, next, width, |lane| u64::from(taken[lane]) << 32 | index as u64);
                Ok(())
            })?;
            states.insert(&rows, |tag, state| found.push((state, (tag >> 32) as u32, tag as u32)));
            for (state, parent, by_move) in found.drain(..) {
                let known = ways.get(state as usize).copied();
                if known.is_some_and(|known| known.expanded) {
                    continue;
                }
                program.layout.unpack(states.get(state as usize), &mut marking);
                let step = (self.cost)(program.moves[by_move as usize].transitions[0], &marking);
                let way =
                    Way { cost: ways[parent as usize].cost.saturating_add(step), parent, by_move, expanded: false };
                match known {
                    None => ways.push(way),
                    Some(known) if way.cost < known.cost => ways[state as usize] = way,
                    Some(_) => continue,
                }
                let estimate = (self.estimate)(&marking);
                open.push(Reverse((way.cost.saturating_add(estimate), estimate, state)));
            }
        }
        Ok(None)
    }
}

fn path_to(state: u32, ways: &[Way], program: &Program) -> Path {
    let back = std::iter::successors(Some(state), |&state| Some(ways[state as usize].parent));
    let moves = back.take_while(|&state| state > 0).map(|state| ways[state as usize].by_move);
    let mut steps: Vec<_> = moves.map(|index| program.moves[index as usize].transitions[0]).collect();
    steps.reverse();
    Path { steps, ..Path::default() }
}
