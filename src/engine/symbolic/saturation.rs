//! Images of sets under relations, and their fixpoints by saturation.
//!
//! Saturation (Ciardo, Lüttgen and Siminiceanu) closes each node under the events that begin at its level before its
//! parent uses it. Here it also runs backward, within a constraint, and with a cost for each step.

use super::forest::{Branch, Edge, Forest, Node, Operation, position};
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

/// A node that is being built.
#[derive(Clone, Copy)]
struct Draft {
    level: usize,
    /// Where its branches begin on the forest's stack.
    base: usize,
    /// The set that it must stay within.
    kept: Node,
}

/// Follows events from sets of markings. Each result lies within the set `kept` that it is given.
pub struct Mover<'m, 'a> {
    pub forest: &'m mut Forest<'a>,
    relations: &'m Relations<'a>,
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
        let events = if self.reach == Reach::OneStep { 0 } else { self.events.id << 8 };
        events + operation as u32 + 2 * self.reach as u32 + u32::from(self.backward)
    }

    /// Everything that the events lead to from `node`, which lies within `kept`.
    pub fn saturate(&mut self, level: usize, node: Node, kept: Node) -> Result<Edge, Stop> {
        if node == Node::EMPTY || node == kept || level >= self.events.links.len() {
            return Ok(node.into());
        }
        Forest::cached(self, [self.tag(Operation::Saturate), node.0, kept.0, 0], |mover| {
            let draft = mover.draft(level, kept);
            for at in mover.forest.span(node) {
                let Branch { value, edge } = mover.forest.branch(at);
                let below = mover.saturate(level + 1, edge.node, mover.forest.child(kept, value).node)?;
                mover.forest.push(value, below.plus(edge.cost));
            }
            mover.finish(draft)
        })
    }

    /// Where one of the events leads from `node`.
    pub fn step(&mut self, level: usize, node: Node, kept: Node) -> Result<Edge, Stop> {
        let events = self.events;
        let Some(links) = events.links.get(level).filter(|_| kept != Node::EMPTY) else { return Ok(Edge::EMPTY) };
        let id = events.id * 2 + u32::from(self.backward);
        Forest::cached(self, [Operation::Step as u32, node.0, kept.0, id], |mover| {
            let draft = mover.draft(level, kept);
            for at in mover.forest.span(node) {
                let Branch { value, edge } = mover.forest.branch(at);
                let below = mover.step(level + 1, edge.node, mover.forest.child(kept, value).node)?;
                mover.forest.push(value, below);
            }
            mover.spread(draft, node, Node::ANY, links)
        })
    }

    /// Where one relation leads from a set.
    pub fn image(&mut self, set: Node, relation: Relation, kept: Node) -> Result<Node, Stop> {
        Ok(self.fire(0, set, relation, Node::ANY, kept)?.node)
    }

    /// Where a relation leads from `node`. If this mover goes to a fixpoint, `node` is saturated within `origin`, and
    /// so is the result within `kept`.
    fn fire(&mut self, level: usize, node: Node, relation: Relation, origin: Node, kept: Node) -> Result<Edge, Stop> {
        if relation == Relation::IDENTITY {
            let within = self.forest.and(node, kept)?;
            // A narrower constraint allows no new step.
            if self.reach == Reach::OneStep || within.node == kept || self.forest.and(kept, origin)?.node == kept {
                return Ok(within);
            }
            return Ok(self.saturate(level, within.node, kept)?.plus(within.cost));
        }
        Forest::cached(self, [self.tag(Operation::Fire), node.0, relation.0, kept.0], |mover| {
            let (relations, draft) = (mover.relations, mover.draft(level, kept));
            mover.spread(draft, node, origin, &relations.links(relation, level))
        })
    }

    fn draft(&self, level: usize, kept: Node) -> Draft {
        Draft { level, base: self.forest.stack.len(), kept }
    }

    /// Adds all that the links lead to from `node` to a draft, and finishes that.
    #[inline(always)]
    fn spread(&mut self, draft: Draft, node: Node, origin: Node, links: &[Link]) -> Result<Edge, Stop> {
        for at in self.forest.span(node) {
            let from = self.forest.branch(at);
            for link in links {
                self.follow(draft, from, origin, link)?;
            }
        }
        self.finish(draft)
    }

    /// Adds where a link leads from one branch to a draft. Returns the value whose branch has changed.
    #[inline(always)]
    fn follow(&mut self, draft: Draft, from: Branch, origin: Node, link: &Link) -> Result<Option<u32>, Stop> {
        let Some(value) = link.follow(from.value, self.backward) else { return Ok(None) };
        let (kept, found) = (self.forest.child(draft.kept, value).node, self.find(draft, value));
        let held = found.map_or(Edge::EMPTY, |at| self.forest.stack[at].edge);
        if held.node == kept && (kept == Node::EMPTY || self.reach != Reach::Distance) {
            return Ok(None);
        }
        let origin = self.forest.child(origin, from.value).node;
        let image = self.fire(draft.level + 1, from.edge.node, link.next, origin, kept)?.plus(from.edge.cost);
        if image.node == Node::EMPTY {
            return Ok(None);
        }
        let edge = self.forest.union(held, image)?;
        match found {
            Ok(_) if edge == held => return Ok(None),
            Ok(at) => self.forest.stack[at].edge = edge,
            Err(at) => self.forest.insert(at, Branch { value, edge })?,
        }
        Ok(Some(value))
    }

    /// Where on the stack a draft has a value, or would have it.
    #[inline(always)]
    fn find(&self, Draft { base, .. }: Draft, value: u32) -> Result<usize, usize> {
        position(&self.forest.stack[base..], value).map(|at| base + at).map_err(|at| base + at)
    }

    /// Makes a draft a node, after closing it under the events of its level if this mover goes to a fixpoint.
    fn finish(&mut self, draft: Draft) -> Result<Edge, Stop> {
        let (events, backward) = (self.events, self.backward);
        if let Some(links) = events.links.get(draft.level).filter(|it| !it.is_empty() && self.reach != Reach::OneStep) {
            let first = self.pending.len();
            self.pending.extend(self.forest.stack[draft.base..].iter().map(|branch| branch.value));
            // Values are taken in sweeps up and down, so that a counter runs through its range in one of them.
            let (mut value, mut rising) = (0, true);
            while self.pending.len() > first {
                let pending = &self.pending[first..];
                let next = pending.partition_point(|&it| if rising { it < value } else { it <= value });
                let Some(next) =
                    (if rising { Some(next).filter(|&at| at < pending.len()) } else { next.checked_sub(1) })
                else {
                    rising = !rising;
                    continue;
                };
                value = self.pending.remove(first + next);
                self.forest.meter.tick()?;
                for link in links.iter().filter(|link| link.follow(value, backward).is_some()) {
                    let (Ok(at) | Err(at)) = self.find(draft, value);
                    let edge = self.forest.stack[at].edge.plus((self.reach == Reach::Distance).into());
                    if let Some(changed) = self.follow(draft, Branch { value, edge }, draft.kept, link)?
                        && let Err(at) = self.pending[first..].binary_search(&changed)
                    {
                        self.pending.insert(first + at, changed);
                    }
                }
            }
        }
        self.forest.make(draft.base)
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
