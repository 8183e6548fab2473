//! A net's circuit as one relation. Each gate becomes a test on the groups that it depends on, so it needs no level.

use num_bigint::BigUint;
use rustc_hash::FxHashMap;

use super::count::count;
use super::encoding::Encoding;
use super::forest::Node;
use super::meter::Stop;
use super::relation::{Link, Relation, Relations};
use super::saturation::Reach;
use super::system::{FORWARD, System};
use crate::net::{Choice, Circuit, Gate, Latch, Wire};

impl Encoding<'_> {
    /// Relates each marking to those that hold an allowed choice instead of its own.
    pub fn choosing(&mut self, circuit: &Circuit) -> Result<Relation, Stop> {
        let links = [(0, 0, 1), (1, 0, 0), (-1, 1, 1)].map(|(shift, low, high)| Link {
            shift,
            low,
            high,
            next: Relation::IDENTITY,
        });
        let each = circuit.free.iter().map(|&group| self.relations.make(self.place(group).0, links.into()));
        let each = each.collect::<Result<Vec<_>, _>>()?;
        let any = self.fold(&each, Relation::IDENTITY, Relations::then)?;
        let allowed = self.test(&circuit.allowed, true)?;
        self.relations.then(any, allowed)
    }

    /// Takes each marking that holds an allowed choice through the latches.
    pub fn reaction(&mut self, circuit: &Circuit) -> Result<Relation, Stop> {
        // By gate: where it is high, and where it is low.
        let mut tests: Vec<[Relation; 2]> = Vec::with_capacity(circuit.gates.len());
        let high = |wire: Wire, tests: &[[Relation; 2]]| tests[wire.gate()][usize::from(wire.is_inverted())];
        for gate in &circuit.gates {
            tests.push(match gate {
                Gate::Test(condition) => [self.test(condition, true)?, self.test(condition, false)?],
                &Gate::And(a, b) => [
                    self.relations.then(high(a, &tests), high(b, &tests))?,
                    self.relations.union(high(!a, &tests), high(!b, &tests))?,
                ],
            });
        }
        let mut latches = Vec::new();
        for Latch { group, cases } in &circuit.latches {
            let (mut undecided, mut outcomes) = (Relation::IDENTITY, Vec::new());
            for &(wire, value) in cases {
                outcomes.push((self.relations.then(undecided, high(wire, &tests))?, value));
                undecided = self.relations.then(undecided, high(!wire, &tests))?;
            }
            let outcomes = outcomes.into_iter().chain([(undecided, 0)]).map(|(test, value)| {
                let set = self.setting(*group, value, (0, u32::MAX))?;
                self.relations.then(test, set)
            });
            let outcomes = outcomes.collect::<Result<Vec<_>, _>>()?;
            latches.push((self.place(*group).0, self.fold(&outcomes, Relation::EMPTY, Relations::union)?));
        }
        let latches: Vec<_> = itertools::sorted(latches).map(|(_, latch)| latch).collect();
        let latched = self.fold(&latches, Relation::IDENTITY, Relations::both)?;
        let allowed = self.test(&circuit.allowed, true)?;
        self.relations.then(allowed, latched)
    }
}

impl System<'_> {
    pub fn count_choices(&mut self, circuit: &Circuit) -> Result<BigUint, Stop> {
        let (initial, choosing) = (self.only(&self.net.initial())?, self.encoding.choosing(circuit)?);
        let chosen = self.mover(FORWARD, Reach::OneStep).image(initial, choosing, Node::ANY)?;
        Ok(count(&self.forest, &self.encoding.relations, chosen, &[])?.states)
    }
}

/// Follows a step from one marking into a set, for the least choice that gets there.
pub struct Chooser<'s, 'a> {
    system: &'s System<'a>,
    /// By level: the marking's value, and the position of the group among the free ones.
    levels: Vec<(u32, Option<usize>)>,
    known: FxHashMap<(Relation, Node), Option<Choice>>,
    nothing: Choice,
}

impl<'s, 'a> Chooser<'s, 'a> {
    pub fn new(system: &'s System<'a>, from: &[u32]) -> Self {
        let free = system.net.circuit.as_ref().map_or(&[][..], |circuit| &circuit.free);
        let mut levels: Vec<_> = system.encoding.values(from).map(|value| (value, None)).collect();
        free.iter().enumerate().for_each(|(at, &group)| levels[system.encoding.place(group).0].1 = Some(at));
        Self { system, levels, known: FxHashMap::default(), nothing: vec![false; free.len()] }
    }

    /// The least choice for the groups from this level down. `step` begins once the choice is made.
    pub fn least(&mut self, level: usize, step: Relation, into: Node) -> Option<Choice> {
        let Some(&(value, free)) = self.levels.get(level).filter(|_| into != Node::EMPTY) else {
            return (into != Node::EMPTY && step != Relation::EMPTY).then(|| self.nothing.clone());
        };
        if let Some(known) = self.known.get(&(step, into)) {
            return known.clone();
        }
        let System { encoding, forest, .. } = self.system;
        let links = encoding.relations.links(step, level);
        let values = if free.is_some() { 0..=1 } else { value..=value };
        let choices = itertools::iproduct!(links.iter(), values).filter_map(|(link, value)| {
            let next = link.follow(value, false)?;
            let mut choice = self.least(level + 1, link.next, forest.child(into, next).node)?;
            free.inspect(|&at| choice[at] = value == 1);
            Some(choice)
        });
        let least = choices.min();
        self.known.insert((step, into), least.clone());
        least
    }
}
