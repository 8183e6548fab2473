//! Forecasts from the states within a horizon, after SkiNet Live (Pelletier et al., ICRA 2023).
//!
//! What lies past the frontier is unknown, so each answer is worked out twice: as if nothing there were a hazard, and
//! as if all of it were. It is known where the two agree.

use std::time::Instant;

use fixedbitset::FixedBitSet;

use super::partial::{Hazards, Partial};
use crate::engine::budget::Budget;
use crate::engine::{Forecast, Game, Horizon, Outlook, Successors};

/// The states that are expanded between two looks at the clock.
const STRIDE: usize = 256;
/// The graph is dropped when it has this many states more than a few searches' worth.
const SPARE_STATES: usize = 1 << 16;

/// A state's answers for a block of hazards, in four fields: surely exposed, perhaps exposed, surely inevitable and
/// perhaps inevitable. From the lowest bit up.
type Bounds = u64;
const BLOCK: usize = Hazards::BITS as usize;
const EXPOSED: Bounds = 0xffff_ffff;
const PERHAPS: Bounds = 0xffff_0000_ffff_0000;
const EACH_FIELD: Bounds = 0x0001_0001_0001_0001;

pub struct Lookahead {
    graph: Partial,
    horizon: Horizon,
    budget: Budget,
    /// The states of the last search, breadth first, each with the position of the one before it. A root has its own.
    queue: Vec<[u32; 2]>,
    /// How many of those had their edges followed. The rest are the frontier.
    followed: usize,
    /// By state.
    bounds: Vec<Bounds>,
    /// By hazard: the states of a shortest path to it, from the last to the first.
    trails: Vec<Vec<usize>>,
}

impl Lookahead {
    pub fn new(game: &Game, horizon: Horizon, budget: Budget) -> Self {
        let (graph, trails) = (Partial::new(game), vec![Vec::new(); game.hazards.len()]);
        Self { graph, horizon, budget, queue: Vec::new(), followed: 0, bounds: Vec::new(), trails }
    }

    pub fn forecast(&mut self, next: &Successors) -> Vec<Forecast> {
        if self.trails.is_empty() {
            return Vec::new();
        }
        let (started, time) = (Instant::now(), self.horizon.time);
        let in_time = |share: f32| move || time.is_none_or(|time| started.elapsed().div_duration_f32(time) < share);
        if self.graph.len() > SPARE_STATES + 4 * self.queue.len() || !self.has_room() {
            self.graph.clear();
        }
        let next: Vec<_> = next.each(|marking, expected| (marking.to_vec(), expected)).collect();
        let roots = self.graph.enter(next.iter().map(|(marking, _)| &marking[..]));
        let expected: Vec<_> = roots.iter().zip(&next).filter_map(|(&root, next)| next.1.then_some(root)).collect();

        // Distances count from the expected steps alone. Half of the time is kept for drawing conclusions.
        let alike = expected.len() == roots.len();
        self.search(&expected, in_time(if alike { 0.5 } else { 0.2 }));
        self.find_trails();
        let closed = self.followed == self.queue.len();
        if !alike {
            self.search(&roots, in_time(0.5));
        }

        let mut forecasts = Vec::new();
        for block in 0..self.graph.met.len() {
            let settled = self.bound(block, in_time(1.0));
            for (bit, trail) in self.trails[block * BLOCK..].iter().take(BLOCK).enumerate() {
                let known = |bounds: Bounds| match (bounds >> bit & 1, bounds >> (bit + BLOCK) & 1) {
                    (1, _) => Some(true),
                    (_, perhaps) => (settled && perhaps == 0).then_some(false),
                };
                let outlook = |bounds| Outlook { exposed: known(bounds), inevitable: known(bounds >> (2 * BLOCK)) };
                let distance = (!trail.is_empty()).then_some(trail.len() as u32);
                forecasts.push(Forecast {
                    distance: (closed || distance.is_some()).then_some(distance),
                    after: roots.iter().map(|&root| outlook(self.bounds[root])).collect(),
                });
            }
        }
        forecasts
    }

    pub fn remaining(&self, hazard: usize, marking: &[u32]) -> Option<u32> {
        Some(self.trails[hazard].iter().position(|&state| self.graph.is(state, marking))? as u32)
    }

    fn has_room(&self) -> bool {
        // A growing array is briefly there twice.
        self.graph.bytes().is_some_and(|bytes| self.budget.allows(2 * bytes))
    }

    /// Lists the states within the horizon of roots that are one step ahead.
    fn search(&mut self, roots: &[usize], in_time: impl Fn() -> bool) {
        let mut seen = FixedBitSet::with_capacity(self.graph.len());
        self.queue.clear();
        self.queue.extend(roots.iter().filter(|&&root| !seen.put(root)).zip(0..).map(|(&root, at)| [root as u32, at]));
        self.followed = 0;
        for _ in 1..self.horizon.steps.unwrap_or(u32::MAX) {
            let layer = self.followed..self.queue.len();
            if layer.is_empty() {
                return;
            }
            for first in layer.clone().step_by(STRIDE) {
                if !in_time() || !self.has_room() {
                    return;
                }
                self.followed = layer.end.min(first + STRIDE);
                self.graph.expand(self.queue[first..self.followed].iter().map(|&[state, _]| state as usize));
                seen.grow(self.graph.len());
                for at in first..self.followed {
                    let targets = self.graph.edges(self.queue[at][0] as usize).iter().map(|edge| edge.target());
                    self.queue.extend(targets.filter(|&state| !seen.put(state)).map(|state| [state as u32, at as u32]));
                }
            }
        }
    }

    fn find_trails(&mut self) {
        for (met, trails) in self.graph.met.iter().zip(self.trails.chunks_mut(BLOCK)) {
            for (bit, trail) in trails.iter_mut().enumerate() {
                let nearest = self.queue.iter().position(|&[state, _]| met[state as usize] >> bit & 1 == 1);
                let back = |&at: &usize| Some(self.queue[at][1] as usize).filter(|&before| before != at);
                *trail = std::iter::successors(nearest, back).map(|at| self.queue[at][0] as usize).collect();
            }
        }
    }

    /// Raises the bounds to their least fixpoint, and says whether it got there. The sure ones are right at any point.
    fn bound(&mut self, block: usize, in_time: impl Fn() -> bool) -> bool {
        self.bounds.resize(self.graph.len(), 0);
        for (at, &[state, _]) in self.queue.iter().enumerate() {
            let met = Bounds::from(self.graph.met[block][state as usize]) * EACH_FIELD;
            self.bounds[state as usize] = if at < self.followed { met } else { met | PERHAPS };
        }
        loop {
            let mut raised = false;
            for states in self.queue[..self.followed].rchunks(4 * STRIDE) {
                if !in_time() {
                    return false;
                }
                for &[state, _] in states.iter().rev() {
                    let edges = self.graph.edges(state as usize);
                    let (mut some, mut all) = (0, if edges.is_empty() { 0 } else { !EXPOSED });
                    for edge in edges {
                        let after = self.bounds[edge.target()];
                        some |= if edge.is_uncontrollable() { after & EXPOSED } else { 0 };
                        all &= after;
                    }
                    let bounds = &mut self.bounds[state as usize];
                    raised |= (some | all) & !*bounds != 0;
                    *bounds |= some | all;
                }
            }
            if !raised {
                return true;
            }
        }
    }
}
