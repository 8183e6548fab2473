//! Logic that may have cycles, and its constructive meaning.
//!
//! A wire is high, low or undecided, and a gate is decided only once its inputs force it to be. Cycles are unrolled
//! with two wires for each one, "surely high" and "surely low" (after Malik, and Shiple, Berry and Touati).

use indexmap::IndexSet;
use itertools::Itertools;
use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::DfsPostOrder;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::net::{Circuit, Condition, Gate, Wire};

/// The most gates that a program may need.
pub const MAX_GATES: usize = 2_000_000;

pub const LOW: Wire = Wire::of(0);

#[derive(PartialEq, Eq, Hash)]
enum Node {
    Gate(Gate),
    /// A position in [`Logic::drivers`]. Only these may read later nodes.
    Signal(usize),
}

pub struct Logic {
    nodes: IndexSet<Node, FxBuildHasher>,
    drivers: Vec<Wire>,
}

/// Logic without cycles that agrees with the original wherever that decides all its wires.
pub struct Unrolled {
    pub logic: Logic,
    /// Whether some wire of the original is undecided.
    pub undecided: Wire,
    /// For each node of the original: whether it is surely high, and surely low.
    rails: Vec<[Wire; 2]>,
}

impl Logic {
    pub fn new() -> Self {
        Self { nodes: [Node::Gate(Gate::Test(Condition::FALSE))].into_iter().collect(), drivers: Vec::new() }
    }

    /// Whether it has met the limit, from which on its wires mean nothing.
    pub fn is_full(&self) -> bool {
        self.nodes.len() >= MAX_GATES
    }

    fn add(&mut self, node: Node) -> Wire {
        if self.is_full() { LOW } else { Wire::of(self.nodes.insert_full(node).0) }
    }

    pub fn test(&mut self, condition: Condition) -> Wire {
        self.add(Node::Gate(Gate::Test(condition)))
    }

    /// A wire that is low until something [`drive`](Self::drive)s it.
    pub fn signal(&mut self) -> Wire {
        self.drivers.push(LOW);
        self.add(Node::Signal(self.drivers.len() - 1))
    }

    pub fn drive(&mut self, signal: Wire, driver: Wire) {
        if let Node::Signal(at) = self.nodes[signal.gate()] {
            self.drivers[at] = self.or(self.drivers[at], driver);
        }
    }

    /// A wire and its opposite are not folded, since both may be undecided.
    pub fn and(&mut self, a: Wire, b: Wire) -> Wire {
        match (a.min(b), a.max(b)) {
            (LOW, _) => LOW,
            (a, b) if a == !LOW || a == b => b,
            (a, b) => self.add(Node::Gate(Gate::And(a, b))),
        }
    }

    pub fn or(&mut self, a: Wire, b: Wire) -> Wire {
        !self.and(!a, !b)
    }

    /// As a balanced tree, which keeps the diagrams of its parts small.
    pub fn all(&mut self, wires: impl IntoIterator<Item = Wire>) -> Wire {
        wires.into_iter().tree_reduce(|a, b| self.and(a, b)).unwrap_or(!LOW)
    }

    pub fn any(&mut self, wires: impl IntoIterator<Item = Wire>) -> Wire {
        !self.all(wires.into_iter().map(|wire| !wire))
    }

    pub fn select(&mut self, test: Wire, then: Wire, otherwise: Wire) -> Wire {
        let (then, otherwise) = (self.and(test, then), self.and(!test, otherwise));
        self.or(then, otherwise)
    }

    /// For wires that are always decided.
    fn conjoin(&mut self, a: Wire, b: Wire) -> Wire {
        if a == !b { LOW } else { self.and(a, b) }
    }

    fn inputs(&self, node: usize) -> impl Iterator<Item = usize> + use<> {
        let inputs = match self.nodes[node] {
            Node::Gate(Gate::Test(_)) => [None, None],
            Node::Gate(Gate::And(a, b)) => [Some(a), Some(b)],
            Node::Signal(at) => [Some(self.drivers[at]), None],
        };
        inputs.into_iter().flatten().map(Wire::gate)
    }

    /// The sets of nodes that depend on each other. Nodes come after their inputs wherever cycles allow it.
    fn components(&self) -> Vec<Vec<usize>> {
        let mut graph = DiGraph::<(), ()>::new();
        self.nodes.iter().for_each(|_| _ = graph.add_node(()));
        for node in 0..self.nodes.len() {
            self.inputs(node).for_each(|input| _ = graph.add_edge(NodeIndex::new(node), NodeIndex::new(input), ()));
        }
        let (mut search, mut ranks, mut rank) = (DfsPostOrder::empty(&graph), vec![0; self.nodes.len()], 0);
        for root in graph.node_indices() {
            search.move_to(root);
            while let Some(node) = search.next(&graph) {
                rank += 1;
                ranks[node.index()] = rank;
            }
        }
        let sorted = |nodes: Vec<NodeIndex>| nodes.iter().map(|it| it.index()).sorted_by_key(|&it| ranks[it]).collect();
        kosaraju_scc(&graph).into_iter().map(sorted).collect()
    }

    pub fn unroll(&self) -> Unrolled {
        let mut unrolled = Unrolled { logic: Self::new(), undecided: LOW, rails: vec![[LOW; 2]; self.nodes.len()] };
        for component in self.components() {
            // Each pass decides another node that is read before its turn, or else nothing more can be decided.
            let turns: FxHashMap<_, _> = component.iter().copied().zip(0..).collect();
            let early =
                |&node: &usize| self.inputs(node).filter(|input| turns.get(input) >= turns.get(&node)).collect_vec();
            let cuts = component.iter().flat_map(early).unique().collect_vec();
            for _ in 0..=cuts.len() {
                component.iter().for_each(|&node| unrolled.rails[node] = unrolled.gate(self, node));
                if unrolled.logic.is_full() {
                    return unrolled;
                }
            }
            let Unrolled { logic, undecided, rails } = &mut unrolled;
            for cut in cuts {
                let open = logic.conjoin(!rails[cut][0], !rails[cut][1]);
                *undecided = logic.or(*undecided, open);
            }
            component.iter().for_each(|&node| rails[node][1] = !rails[node][0]);
        }
        unrolled
    }

    /// What each wire comes to in one marking, where it is decided.
    pub fn settle(&self, marking: &[u32]) -> impl Fn(Wire) -> Option<bool> + use<> {
        let read = |values: &[Option<bool>], wire: Wire| values[wire.gate()].map(|high| high != wire.is_inverted());
        let mut values = vec![None; self.nodes.len()];
        for component in self.components() {
            let mut changed = true;
            while std::mem::take(&mut changed) {
                for &node in &component {
                    let value = match self.nodes[node] {
                        Node::Signal(at) => read(&values, self.drivers[at]),
                        Node::Gate(Gate::Test(ref condition)) => Some(condition.holds(marking)),
                        Node::Gate(Gate::And(a, b)) => match (read(&values, a), read(&values, b)) {
                            (Some(false), _) | (_, Some(false)) => Some(false),
                            (a, b) => a.and(b),
                        },
                    };
                    changed |= std::mem::replace(&mut values[node], value) != value;
                }
            }
        }
        move |wire| read(&values, wire)
    }
}

impl Unrolled {
    /// What a wire of the original has become.
    pub fn wire(&self, original: Wire) -> Wire {
        self.rails[original.gate()][usize::from(original.is_inverted())]
    }

    fn gate(&mut self, original: &Logic, node: usize) -> [Wire; 2] {
        match original.nodes[node] {
            Node::Signal(at) => [self.wire(original.drivers[at]), self.wire(!original.drivers[at])],
            Node::Gate(Gate::Test(ref condition)) => {
                let test = self.logic.test(condition.clone());
                [test, !test]
            }
            Node::Gate(Gate::And(a, b)) => {
                [self.logic.conjoin(self.wire(a), self.wire(b)), !self.logic.conjoin(!self.wire(!a), !self.wire(!b))]
            }
        }
    }

    /// Gives a circuit the gates that its latches and some other wires need, and makes them all point to those.
    pub fn install<'w>(&self, circuit: &'w mut Circuit, others: impl IntoIterator<Item = &'w mut Wire>) {
        let latched = circuit.latches.iter_mut().flat_map(|latch| &mut latch.cases).map(|(wire, _)| wire);
        let (wires, nodes) = (latched.chain(others).collect_vec(), &self.logic.nodes);
        let mut needed = vec![false; nodes.len()];
        wires.iter().for_each(|wire| needed[wire.gate()] = true);
        for node in (0..nodes.len()).rev() {
            if needed[node] {
                self.logic.inputs(node).for_each(|input| needed[input] = true);
            }
        }
        let (mut gates, mut moved) = (Vec::new(), Vec::new());
        let follow =
            |moved: &[Wire], wire: Wire| if wire.is_inverted() { !moved[wire.gate()] } else { moved[wire.gate()] };
        for (node, needed) in nodes.iter().zip(needed) {
            moved.push(Wire::of(gates.len()));
            match *node {
                Node::Gate(Gate::And(a, b)) if needed => gates.push(Gate::And(follow(&moved, a), follow(&moved, b))),
                Node::Gate(ref test) if needed => gates.push(test.clone()),
                _ => {}
            }
        }
        wires.into_iter().for_each(|wire| *wire = follow(&moved, *wire));
        circuit.gates = gates;
    }
}
