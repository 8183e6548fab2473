//! Images of sets under relations, and their fixpoints by saturation.
//!
//! Saturation (Ciardo, Lüttgen and Siminiceanu) closes each node under the events that begin at its level before its
//! parent uses it. Here it also runs backward, within a constraint, and with a cost for each step.

use super::forest::{Branch, Edge, Forest, Node, Operation};
use super::meter::Stop;
use super::relation::{Link, Relation, Relations};

/// Relations, sorted by the level at which they begin.
pub struct Events {
    /// Tells these events from others in the cache.
    pub id: u32,
    /// The links with which they begin, for each level down to the last that has any.
    links: Vec<Vec<Link>>,
}

impl Events {
    pub fn new(id: u32, events: &[Relation], relations: &Relations) -> Self {
        let mut links: Vec<Vec<Link>> = Vec::new();
        for &event in events.iter().filter(|&&event| event != Relation::EMPTY) {
            let level = if event == Relation::IDENTITY { 0 } else { relations.top(event) };
            links.resize(links.len().max(level + 1), Vec::new());
            links[level].extend_from_slice(&relations.links(event, level));
        }
        for links in &mut links {
            // What keeps the value comes first, so that more is known by the time that the value changes.
            links.sort_unstable_by_key(|link| (link.shift != 0, *link));
            links.dedup();
        }
        Self { id, links }
    }
}

/// How far relations are followed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    OneStep,
    /// To a fixpoint.
    Closure,
    /// To a fixpoint, at a cost of one for each step.
    Distance,
}

/// Follows events from sets of markings. Each result lies within the set `kept` that it is given.
pub struct Mover<'m, 'a> {
    pub forest: &'m mut Forest<'a>,
    relations: &'m Relations<'a>,
    /// A fixpoint is only ever taken under the net's own transitions.
    events: &'m Events,
    backward: bool,
    reach: Reach,
    /// The values of the nodes being saturated whose events have yet to fire.
    pending: Vec<u32>,
}

impl<'a> AsMut<Forest<'a>> for Mover<'_, 'a> {
    fn as_mut(&mut self) -> &mut Forest<'a> {
        self.forest
    }
}

impl<'m, 'a> Mover<'m, 'a> {
    pub fn new(
        forest: &'m mut Forest<'a>,
        relations: &'m Relations<'a>,
        events: &'m Events,
        backward: bool,
        reach: Reach,
    ) -> Self {
        Self { forest, relations, events, backward, reach, pending: Vec::new() }
    }

    fn tag(&self, operation: Operation) -> u32 {
        operation as u32 + 2 * self.reach as u32 + u32::from(self.backward)
    }

    /// Everything that the events lead to from `node`, which lies within `kept`.
    pub fn saturate(&mut self, level: usize, node: Node, kept: Node) -> Result<Edge, Stop> {
        if node == Node::EMPTY || node == kept || level >= self.events.links.len() {
            return Ok(node.into());
        }
        Forest::cached(self, [self.tag(Operation::Saturate), node.0, kept.0, 0], |mover| {
            let base = mover.forest.stack.len();
            for at in mover.forest.span(node) {
                let Branch { value, edge } = mover.forest.branch(at);
                let below = mover.saturate(level + 1, edge.node, mover.forest.child(kept, value).node)?;
                mover.forest.push(value, below.plus(edge.cost));
            }
            mover.finish(level, base, kept)
        })
    }

    /// Where one of the events leads from `node`.
    pub fn step(&mut self, level: usize, node: Node, kept: Node) -> Result<Edge, Stop> {
        let events = self.events;
        let Some(links) = events.links.get(level).filter(|_| kept != Node::EMPTY) else { return Ok(Edge::EMPTY) };
        let id = events.id * 2 + u32::from(self.backward);
        Forest::cached(self, [Operation::Step as u32, node.0, kept.0, id], |mover| {
            let base = mover.forest.stack.len();
            for at in mover.forest.span(node) {
                let Branch { value, edge } = mover.forest.branch(at);
                let below = mover.step(level + 1, edge.node, mover.forest.child(kept, value).node)?;
                mover.forest.push(value, below);
            }
            mover.spread(level, node, links, base, kept)
        })
    }

    /// Where a relation leads from `node`; saturated, if `node` is and this mover goes to a fixpoint.
    pub fn fire(&mut self, level: usize, node: Node, relation: Relation, kept: Node) -> Result<Edge, Stop> {
        if relation == Relation::IDENTITY {
            if kept == Node::ANY {
                return Ok(node.into());
            }
            let within = self.forest.and(node, kept)?;
            if self.reach == Reach::OneStep {
                return Ok(within);
            }
            return Ok(self.saturate(level, within.node, kept)?.plus(within.cost));
        }
        Forest::cached(self, [self.tag(Operation::Fire), node.0, relation.0, kept.0], |mover| {
            let relations = mover.relations;
            mover.spread(level, node, &relations.links(relation, level), mover.forest.stack.len(), kept)
        })
    }

    /// Adds all that the links lead to from `node` to the node being built, and finishes that.
    #[inline(always)]
    fn spread(&mut self, level: usize, node: Node, links: &[Link], base: usize, kept: Node) -> Result<Edge, Stop> {
        for at in self.forest.span(node) {
            let from = self.forest.branch(at);
            for link in links {
                self.follow(level, from, link, base, kept)?;
            }
        }
        self.finish(level, base, kept)
    }

    /// Adds where a link leads from one branch to the node being built. Returns the value whose branch has changed.
    #[inline(always)]
    fn follow(
        &mut self,
        level: usize,
        from: Branch,
        link: &Link,
        base: usize,
        kept: Node,
    ) -> Result<Option<u32>, Stop> {
        let Some(value) = link.follow(from.value, self.backward) else { return Ok(None) };
        let kept = self.forest.child(kept, value).node;
        let found = self.find(base, value);
        let held = found.map_or(Edge::EMPTY, |at| self.forest.stack[at].edge);
        if held.node == kept && (kept == Node::EMPTY || self.reach != Reach::Distance) {
            return Ok(None);
        }
        let image = self.fire(level + 1, from.edge.node, link.next, kept)?.plus(from.edge.cost);
        if image.node == Node::EMPTY {
            return Ok(None);
        }
        let edge = self.forest.union(held, image)?;
        match found {
            Ok(_) if edge == held => return Ok(None),
            Ok(at) => self.forest.stack[at].edge = edge,
            Err(at) => self.forest.stack.insert(at, Branch { value, edge }),
        }
        Ok(Some(value))
    }

    /// Where on the stack the node being built has a value, or would have it.
    #[inline(always)]
    fn find(&self, base: usize, value: u32) -> Result<usize, usize> {
        let branches = &self.forest.stack[base..];
        if branches.last().is_none_or(|last| last.value < value) {
            return Err(base + branches.len());
        }
        branches.binary_search_by_key(&value, |branch| branch.value).map(|at| base + at).map_err(|at| base + at)
    }

    /// Makes the node being built, after closing it under the events of its level if this mover goes to a fixpoint.
    fn finish(&mut self, level: usize, base: usize, kept: Node) -> Result<Edge, Stop> {
        let events = self.events;
        if let Some(links) = events.links.get(level).filter(|links| !links.is_empty() && self.reach != Reach::OneStep) {
            let first = self.pending.len();
            self.pending.extend(self.forest.stack[base..].iter().map(|branch| branch.value));
            let mut next = first;
            while let Some(&value) = self.pending.get(next) {
                next += 1;
                self.forest.meter.tick()?;
                let backward = self.backward;
                for link in links.iter().filter(|link| link.follow(value, backward).is_some()) {
                    let (Ok(at) | Err(at)) = self.find(base, value);
                    let edge = self.forest.stack[at].edge.plus((self.reach == Reach::Distance).into());
                    if let Some(changed) = self.follow(level, Branch { value, edge }, link, base, kept)?
                        && !self.pending[next..].contains(&changed)
                    {
                        self.pending.push(changed);
                    }
                }
            }
            self.pending.truncate(first);
        }
        self.forest.make(base)
    }

    /// Whether a relation takes some marking of `from` into `into`.
    pub fn links(&mut self, level: usize, from: Node, relation: Relation, into: Node) -> Result<bool, Stop> {
        if relation == Relation::IDENTITY && (into == Node::ANY || into == from) {
            return Ok(true);
        }
        let found = Forest::cached(self, [Operation::Links as u32, from.0, relation.0, into.0], |mover| {
            let relations = mover.relations;
            for at in mover.forest.span(from) {
                let Branch { value, edge } = mover.forest.branch(at);
                for link in relations.links(relation, level).iter() {
                    let into = link.follow(value, false).map_or(Node::EMPTY, |it| mover.forest.child(into, it).node);
                    if into != Node::EMPTY && mover.links(level + 1, edge.node, link.next, into)? {
                        return Ok(Node::END.into());
                    }
                }
            }
            Ok(Edge::EMPTY)
        });
        Ok(found?.node == Node::END)
    }
}
