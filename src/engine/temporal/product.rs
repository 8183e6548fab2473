//! The states from which an automaton accepts some fair path. This decides LTL, and CTL's `EG`.
//!
//! The product with the automaton is never built: it is one set of states for each state of the automaton. Fair loops
//! are found by the fixpoint of Emerson and Lei, whose cost is linear in the number of fairness conditions.

use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;

use super::Space;
use crate::engine::Limit;
use crate::logic::Automaton;
use crate::net::Condition;

/// Fairness conditions are tried all at once from this many on.
const MANY: usize = 4;

/// For each state of the automaton, a set of the net's states.
pub type Sets<S> = Vec<<S as Space>::Set>;

/// An edge of the automaton, which may be taken while leaving a state of `label`.
pub struct Move<S: Space> {
    pub from: usize,
    pub to: usize,
    pub label: S::Set,
    pub postponed: Vec<u32>,
}

/// Something that an accepted loop does in every round.
#[derive(Clone, Copy)]
pub enum Duty<'a> {
    /// It takes a step.
    Step,
    /// It takes a move that does not put this promise off.
    Keep(u32),
    /// It passes a state that satisfies this fairness condition.
    Visit(&'a Condition),
}

impl<'a> Duty<'a> {
    fn condition(self) -> Option<&'a Condition> {
        if let Self::Visit(condition) = self { Some(condition) } else { None }
    }

    pub fn is_done_by<S: Space>(self, taken: &Move<S>) -> bool {
        !matches!(self, Self::Keep(promise) if taken.postponed.contains(&promise))
    }
}

/// States of the automaton that all lead to each other, and the moves among them.
pub struct Component<'a> {
    pub states: Vec<usize>,
    pub moves: Vec<usize>,
    pub duties: Vec<Duty<'a>>,
}

/// One round of a backward search: all of `closed` gets to `base` through `kept`, while the automaton stays in
/// `state`. A state of `base` is a goal, or has a move into an earlier ring.
pub struct Ring<S: Space> {
    pub state: usize,
    pub kept: S::Set,
    pub base: S::Set,
    pub closed: S::Set,
}

pub struct Product<'a, S: Space> {
    pub moves: Vec<Move<S>>,
    /// The deadlocks that each state of the automaton accepts.
    pub rests: Sets<S>,
    /// Those with at least one move.
    pub components: Vec<Component<'a>>,
    /// Where an accepted loop can be reached without leaving the component or this set.
    pub cores: Sets<S>,
}

impl<'a, S: Space> Product<'a, S> {
    pub fn of(
        space: &mut S,
        automaton: &Automaton,
        deadlocks: &S::Set,
        fairness: &'a [Condition],
    ) -> Result<Self, Limit> {
        let (mut moves, mut rests) = (Vec::new(), Vec::new());
        for (from, state) in automaton.states.iter().enumerate() {
            rests.push(space.filter(deadlocks, &state.at_rest)?);
            for edge in &state.edges {
                let label = space.satisfying(&edge.label)?;
                moves.push(Move { from, to: edge.target, label, postponed: edge.postponed.clone() });
            }
        }
        Self::new(space, moves, rests, fairness)
    }

    /// The paths that never leave a set.
    pub fn within(space: &mut S, kept: &S::Set, deadlocks: &S::Set, fairness: &'a [Condition]) -> Result<Self, Limit> {
        let rests = vec![space.and(kept, deadlocks)?];
        Self::new(space, vec![Move { from: 0, to: 0, label: kept.clone(), postponed: Vec::new() }], rests, fairness)
    }

    fn new(space: &mut S, mut moves: Vec<Move<S>>, rests: Sets<S>, fairness: &'a [Condition]) -> Result<Self, Limit> {
        moves.retain(|step| !space.is_empty(&step.label));
        let components = components(&moves, fairness);
        let mut product = Self { cores: vec![space.none(); rests.len()], moves, rests, components };
        for index in 0..product.components.len() {
            let core = product.core(space, &product.components[index])?;
            for &state in &product.components[index].states {
                product.cores[state] = core[state].clone();
            }
        }
        Ok(product)
    }

    fn core(&self, space: &mut S, component: &Component) -> Result<Sets<S>, Limit> {
        let mut core = vec![space.none(); self.rests.len()];
        for step in self.chosen(&component.moves) {
            core[step.from] = space.or(&core[step.from], &step.label)?;
        }
        // Stepping comes last: the other duties prune faster, and mostly leave it nothing to do.
        let chores: Vec<_> = component.duties.chunk_by(|a, b| a.condition().and(b.condition()).is_some()).collect();
        let mut undisturbed = 0;
        for duties in chores.iter().cycle() {
            if undisturbed == chores.len() || component.states.iter().all(|&at| space.is_empty(&core[at])) {
                break;
            }
            let next = self.dutiful(space, component, duties, &core)?;
            undisturbed = if next == core { undisturbed + 1 } else { 0 };
            core = next;
        }
        Ok(core)
    }

    /// Drops the states of `core` that cannot do one duty, or each of several visits in turn.
    ///
    /// A fleet has a fairness condition for each skill, and few of them drop anything. One search shows that of a
    /// whole list, if every state can meet its conditions all at once.
    fn dutiful(&self, space: &mut S, component: &Component, duties: &[Duty], core: &Sets<S>) -> Result<Sets<S>, Limit> {
        let mut able = |duty: Duty| {
            let goal = self.doing(space, component, duty, core)?;
            if goal == *core { Ok(goal) } else { self.reach(space, &component.moves, core, goal, &mut drop) }
        };
        match duties {
            [Duty::Step] => return self.endless(space, component, core.clone()),
            &[duty] => return able(duty),
            _ if duties.len() < MANY => {}
            _ if able(Duty::Visit(&Condition::all(duties.iter().filter_map(|it| it.condition()).cloned())))?
                == *core =>
            {
                return Ok(core.clone());
            }
            _ => {}
        }
        let (early, late) = duties.split_at(duties.len() / 2);
        let core = self.dutiful(space, component, early, core)?;
        self.dutiful(space, component, late, &core)
    }

    /// Drops states of `core` from which every path leaves it.
    fn endless(&self, space: &mut S, component: &Component, mut core: Sets<S>) -> Result<Sets<S>, Limit> {
        for &state in &component.states {
            let leaving = self.chosen(&component.moves).filter(|step| step.from == state && step.to != state);
            let exits = Self::entering(space, leaving, &core, &core)?.swap_remove(state);
            let kept = self.staying(space, &component.moves, state, &core[state])?;
            core[state] = space.stay(&kept, &exits)?;
        }
        Ok(core)
    }

    /// The states of `core` in which a duty can be done without leaving it.
    pub fn doing(&self, space: &mut S, component: &Component, duty: Duty, core: &Sets<S>) -> Result<Sets<S>, Limit> {
        match duty {
            Duty::Visit(condition) => core.iter().map(|set| space.filter(set, condition)).collect(),
            _ => Self::entering(space, self.chosen(&component.moves).filter(|step| duty.is_done_by(step)), core, core),
        }
    }

    /// The states of `from` that one of the moves takes into `into`.
    pub fn entering<'m>(
        space: &mut S,
        moves: impl Iterator<Item = &'m Move<S>>,
        from: &Sets<S>,
        into: &Sets<S>,
    ) -> Result<Sets<S>, Limit>
    where
        S: 'm,
    {
        let mut found = vec![space.none(); from.len()];
        for step in moves {
            let sources = space.and(&from[step.from], &step.label)?;
            let sources = space.before(&sources, &into[step.to])?;
            found[step.from] = space.or(&found[step.from], &sources)?;
        }
        Ok(found)
    }

    /// The part of `kept` in which the automaton can stay in its state.
    fn staying(&self, space: &mut S, moves: &[usize], state: usize, kept: &S::Set) -> Result<S::Set, Limit> {
        let mut loops = self.chosen(moves).filter(|step| step.from == state && step.to == state);
        let labels = loops.try_fold(space.none(), |labels, step| space.or(&labels, &step.label))?;
        space.and(kept, &labels)
    }

    /// The states from which the moves lead through `kept` to `goal`. `record` is told how they were found.
    pub fn reach(
        &self,
        space: &mut S,
        moves: &[usize],
        kept: &Sets<S>,
        goal: Sets<S>,
        record: &mut dyn FnMut(Ring<S>),
    ) -> Result<Sets<S>, Limit> {
        let (mut reached, mut bases) = (vec![space.none(); goal.len()], goal);
        let mut staying = vec![None; bases.len()];
        // Later states of the automaton tend to be further on, so taking them first saves rounds.
        while let Some(state) = (0..bases.len()).rfind(|&state| bases[state] != reached[state]) {
            let through = match &mut staying[state] {
                Some(through) => through,
                unknown => unknown.insert(self.staying(space, moves, state, &kept[state])?),
            };
            let closed = space.until(through, &bases[state])?;
            let fresh = space.minus(&closed, &reached[state])?;
            let base = std::mem::replace(&mut bases[state], closed.clone());
            reached[state] = closed.clone();
            record(Ring { state, kept: through.clone(), base, closed });
            for step in self.chosen(moves).filter(|step| step.to == state && step.from != state) {
                let sources = space.and(&kept[step.from], &step.label)?;
                let sources = space.before(&sources, &fresh)?;
                bases[step.from] = space.or(&bases[step.from], &sources)?;
            }
        }
        Ok(reached)
    }

    /// Where an accepted path ends or starts to loop.
    pub fn ends(&self, space: &mut S) -> Result<Sets<S>, Limit> {
        self.cores.iter().zip(&self.rests).map(|(core, rest)| space.or(core, rest)).collect()
    }

    /// The states from which some fair path is accepted.
    pub fn accepted(&self, space: &mut S, record: &mut dyn FnMut(Ring<S>)) -> Result<S::Set, Limit> {
        let (moves, ends) = (self.every_move(), self.ends(space)?);
        Ok(self.reach(space, &moves, &vec![space.all(); ends.len()], ends, record)?.swap_remove(0))
    }

    pub fn every_move(&self) -> Vec<usize> {
        (0..self.moves.len()).collect()
    }

    pub fn chosen<'s>(&'s self, moves: &'s [usize]) -> impl Iterator<Item = &'s Move<S>> {
        moves.iter().map(|&index| &self.moves[index])
    }
}

/// The components of the automaton in which a loop could be accepted.
fn components<'a, S: Space>(moves: &[Move<S>], fairness: &'a [Condition]) -> Vec<Component<'a>> {
    let graph = DiGraph::<(), (), usize>::from_edges(moves.iter().map(|step| (step.from, step.to)));
    let component = |nodes: Vec<petgraph::graph::NodeIndex<usize>>| {
        let mut states: Vec<_> = nodes.iter().map(|node| node.index()).collect();
        states.sort_unstable();
        let inside = |state| states.binary_search(&state).is_ok();
        let inner: Vec<_> = (0..moves.len()).filter(|&at| inside(moves[at].from) && inside(moves[at].to)).collect();
        let mut promises: Vec<_> = inner.iter().flat_map(|&at| moves[at].postponed.iter().copied()).collect();
        promises.sort_unstable();
        promises.dedup();
        let (kept, visited) = (promises.into_iter().map(Duty::Keep), fairness.iter().map(Duty::Visit));
        let duties: Vec<_> = kept.chain(visited).chain([Duty::Step]).collect();
        let possible = duties.iter().all(|duty| inner.iter().any(|&at| duty.is_done_by(&moves[at])));
        possible.then_some(Component { states, moves: inner, duties })
    };
    kosaraju_scc(&graph).into_iter().filter_map(component).collect()
}
