//! A state graph with textbook algorithms on it, to hold the engines against.

use indexmap::IndexSet;
use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;
use skillcheck::engine::Path;
use skillcheck::logic::{Automaton, Formula};
use skillcheck::net::{Condition, Marking, Net, TransitionId};

pub type States = Vec<bool>;

/// An edge, and the promises that it puts off.
type Arc<'a> = (usize, usize, &'a [u32]);

pub struct Graph {
    pub markings: Vec<Marking>,
    pub edges: Vec<Vec<(TransitionId, usize)>>,
}

impl Graph {
    /// The reachable markings in breadth-first order, unless there are more than `limit`.
    pub fn of(net: &Net, limit: usize) -> Option<Self> {
        let (mut markings, mut edges) = (IndexSet::from([net.initial()]), Vec::new());
        while let Some(marking) = markings.get_index(edges.len()).cloned() {
            edges.push(net.successors(&marking).map(|(step, next)| (step, markings.insert_full(next).0)).collect());
            if markings.len() > limit {
                return None;
            }
        }
        Some(Self { markings: markings.into_iter().collect(), edges })
    }

    /// The states that a path passes. It panics unless the path is a run whose loop closes.
    pub fn run(&self, path: &Path) -> Vec<usize> {
        let mut states = vec![0];
        for step in &path.steps {
            states.push(self.edges[states[states.len() - 1]].iter().find(|edge| edge.0 == *step).expect("enabled").1);
        }
        if let Some(start) = path.loop_from {
            assert!(start < path.steps.len() && states[start] == states[path.steps.len()], "the loop must close");
        }
        states
    }

    /// The graph whose only maximal path is this one, which must loop or end in a deadlock.
    pub fn along(&self, path: &Path) -> Self {
        let states = self.run(path);
        let next = |at: usize| path.loop_from.filter(|_| at + 1 == path.steps.len()).unwrap_or(at + 1);
        let mut edges: Vec<_> = path.steps.iter().enumerate().map(|(at, &step)| vec![(step, next(at))]).collect();
        if path.loop_from.is_none() {
            assert!(self.edges[states[path.steps.len()]].is_empty(), "a path without a loop must end in a deadlock");
            edges.push(Vec::new());
        }
        Self { markings: states[..edges.len()].iter().map(|&state| self.markings[state].clone()).collect(), edges }
    }

    /// The steps by which breadth-first search first comes to a state.
    pub fn path_to(&self, state: usize) -> Vec<TransitionId> {
        let mut arrivals =
            self.edges.iter().enumerate().flat_map(|(from, edges)| edges.iter().map(move |it| (from, it)));
        let Some((from, edge)) = arrivals.find(|(_, edge)| edge.1 == state && state > 0) else { return Vec::new() };
        [self.path_to(from), vec![edge.0]].concat()
    }

    fn each(&self, test: impl FnMut(usize) -> bool) -> States {
        (0..self.edges.len()).map(test).collect()
    }

    pub fn satisfying(&self, condition: &Condition) -> States {
        self.each(|state| condition.holds(&self.markings[state]))
    }

    fn arcs_from(&self, kept: &States) -> Vec<Arc<'static>> {
        let kept = (0..kept.len()).filter(|&state| kept[state]);
        kept.flat_map(|from| self.edges[from].iter().map(move |edge| (from, edge.1, &[][..]))).collect()
    }

    pub fn leading_to(&self, goal: States) -> States {
        closure(&self.arcs_from(&self.each(|_| true)), goal)
    }

    pub fn ctl(&self, formula: &Formula, fairness: &[Condition]) -> States {
        let set = |formula| self.ctl(formula, fairness);
        let staying = |kept: &States| {
            let dead = self.each(|state| kept[state] && self.edges[state].is_empty());
            self.with_fair_path(&self.arcs_from(kept), dead, fairness)
        };
        let fairly = |set: States| {
            let fair = staying(&self.each(|_| true));
            self.each(|state| set[state] && fair[state])
        };
        match formula {
            Formula::State(condition) => self.satisfying(condition),
            Formula::Not(inner) => set(inner).iter().map(|holds| !holds).collect(),
            Formula::All(parts) | Formula::Any(parts) => {
                let (sets, any) = (Vec::from_iter(parts.iter().map(set)), matches!(formula, Formula::Any(_)));
                self.each(|state| sets.iter().any(|set| set[state] == any) == any)
            }
            Formula::Ex(next) => {
                let next = fairly(set(next));
                self.each(|state| self.edges[state].iter().any(|edge| next[edge.1]))
            }
            Formula::Eg(kept) => staying(&set(kept)),
            Formula::Eu(kept, goal) => closure(&self.arcs_from(&set(kept)), fairly(set(goal))),
            Formula::Au(kept, goal) => {
                let (kept, waiting) = (set(kept), Vec::from_iter(set(goal).iter().map(|holds| !holds)));
                let broken = closure(&self.arcs_from(&waiting), fairly(self.each(|it| waiting[it] && !kept[it])));
                staying(&waiting).iter().zip(broken).map(|(never, broken)| !never && !broken).collect()
            }
            Formula::Next(_) | Formula::Until(..) | Formula::Force(_) => unreachable!("only CTL is generated"),
        }
    }

    /// Whether the automaton accepts some fair path from the first state.
    pub fn accepted(&self, automaton: &Automaton, fairness: &[Condition]) -> bool {
        let (size, mut arcs, mut rests) = (self.edges.len(), Vec::new(), Vec::new());
        for (from, reading) in automaton.states.iter().enumerate() {
            for (state, marking) in self.markings.iter().enumerate() {
                rests.push(self.edges[state].is_empty() && reading.at_rest.holds(marking));
                for edge in reading.edges.iter().filter(|edge| edge.label.holds(marking)) {
                    let arc =
                        |next: &(_, usize)| (from * size + state, edge.target * size + next.1, &edge.postponed[..]);
                    arcs.extend(self.edges[state].iter().map(arc));
                }
            }
        }
        self.with_fair_path(&arcs, rests, fairness)[0]
    }

    /// The nodes that lead to one of `ends`, or to a component that is fair and keeps every promise.
    fn with_fair_path(&self, arcs: &[Arc], mut ends: States, fairness: &[Condition]) -> States {
        let components = kosaraju_scc(&DiGraph::<(), (), usize>::from_edges(arcs.iter().map(|arc| (arc.0, arc.1))));
        let (mut component_of, mut inner) = (vec![0; ends.len()], vec![Vec::new(); components.len()]);
        for (number, nodes) in components.iter().enumerate() {
            nodes.iter().for_each(|node| component_of[node.index()] = number);
        }
        for arc in arcs.iter().filter(|arc| component_of[arc.0] == component_of[arc.1]) {
            inner[component_of[arc.0]].push(arc);
        }
        for arcs in inner.iter().filter(|arcs| !arcs.is_empty()) {
            let fair = |it: &Condition| arcs.iter().any(|arc| it.holds(&self.markings[arc.0 % self.edges.len()]));
            let kept = |promise| arcs.iter().any(|arc| !arc.2.contains(promise));
            ends[arcs[0].0] |= fairness.iter().all(fair) && arcs[0].2.iter().all(kept);
        }
        closure(arcs, ends)
    }
}

fn closure(arcs: &[Arc], mut reached: States) -> States {
    loop {
        let before = reached.clone();
        arcs.iter().rev().for_each(|&(from, to, _)| reached[from] |= reached[to]);
        if reached == before {
            return reached;
        }
    }
}
