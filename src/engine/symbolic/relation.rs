//! Relations between markings, as diagrams that skip the levels that they leave alone.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::meter::{Meter, Stop};
use crate::engine::budget::{Account, Budget};

/// A relation. Equal relations have equal numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Relation(pub u32);

impl Relation {
    pub const EMPTY: Self = Self(0);
    pub const IDENTITY: Self = Self(1);
}

/// Takes each value from `low` to `high` to itself plus `shift`, while the levels below are related by `next`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Link {
    pub shift: i64,
    pub low: u32,
    pub high: u32,
    pub next: Relation,
}

impl Link {
    /// Leaves these values as they are.
    pub fn keeping(low: u32, high: u32, next: Relation) -> Self {
        Self { shift: 0, low, high, next }
    }

    /// The value that it takes `value` to or, `backward`, that it takes to `value`.
    #[inline(always)]
    pub fn follow(&self, value: u32, backward: bool) -> Option<u32> {
        let value = i64::from(value);
        let (source, result) =
            if backward { (value - self.shift, value - self.shift) } else { (value, value + self.shift) };
        (i64::from(self.low) <= source && source <= i64::from(self.high)).then_some(result as u32)
    }
}

/// The links of a relation at one level.
pub enum Links<'r> {
    Own(&'r [Link]),
    /// The relation begins further down.
    Skipped([Link; 1]),
}

impl std::ops::Deref for Links<'_> {
    type Target = [Link];

    #[inline(always)]
    fn deref(&self) -> &[Link] {
        match self {
            Self::Own(links) => links,
            Self::Skipped(link) => link,
        }
    }
}

pub struct Relations<'a> {
    /// The largest value of each level.
    pub maxima: Vec<u32>,
    /// A level and its links, sorted. Links with one shift do not overlap.
    nodes: IndexSet<(usize, Box<[Link]>), FxBuildHasher>,
    unions: FxHashMap<(Relation, Relation), Relation>,
    /// Of relations that follow each other, and of simultaneous ones.
    sequences: [FxHashMap<(Relation, Relation), Relation>; 2],
    pub meter: Meter<'a>,
    account: Account<'a>,
}

impl<'a> Relations<'a> {
    pub fn new(maxima: Vec<u32>, budget: &'a Budget) -> Self {
        let nodes = [usize::MAX - 1, usize::MAX].into_iter().map(|level| (level, Box::default())).collect();
        let (unions, sequences) = Default::default();
        Self { maxima, nodes, unions, sequences, meter: Meter::new(budget), account: budget.account() }
    }

    /// The first level that it does not skip, or a number past all levels.
    #[inline]
    pub fn top(&self, relation: Relation) -> usize {
        self.nodes[relation.0 as usize].0
    }

    /// Its links at a level, which is not below its top.
    #[inline(always)]
    pub fn links(&self, relation: Relation, level: usize) -> Links<'_> {
        match &self.nodes[relation.0 as usize] {
            (top, links) if *top == level || relation == Relation::EMPTY => Links::Own(links),
            _ => Links::Skipped([Link::keeping(0, self.maxima[level], relation)]),
        }
    }

    /// The relation with these links, which may overlap.
    pub fn make(&mut self, level: usize, mut links: Vec<Link>) -> Result<Relation, Stop> {
        self.meter.tick()?;
        links.retain(|link| link.low <= link.high && link.next != Relation::EMPTY);
        links.sort_unstable();
        let mut tidy: Vec<Link> = Vec::with_capacity(links.len());
        for alike in links.chunk_by(|a, b| a.shift == b.shift) {
            let overlap = alike.windows(2).any(|pair| pair[0].high >= pair[1].low);
            let separated = if overlap { self.separate(alike)? } else { Vec::new() };
            for &link in if overlap { &separated } else { alike } {
                match tidy.last_mut() {
                    Some(last) if (last.shift, last.next) == (link.shift, link.next) && last.high + 1 == link.low => {
                        last.high = link.high;
                    }
                    _ => tidy.push(link),
                }
            }
        }
        Ok(match tidy[..] {
            [] => Relation::EMPTY,
            [only] if only == Link::keeping(0, self.maxima[level], only.next) => only.next,
            _ => {
                // Each call also leaves an entry in a cache.
                self.account.add(64 + size_of_val(&tidy[..]))?;
                Relation(self.nodes.insert_full((level, tidy.into())).0 as u32)
            }
        })
    }

    /// Cuts sorted links with one shift into pieces that do not overlap.
    fn separate(&mut self, links: &[Link]) -> Result<Vec<Link>, Stop> {
        let mut cuts: Vec<u64> = links.iter().flat_map(|link| [link.low.into(), u64::from(link.high) + 1]).collect();
        cuts.sort_unstable();
        cuts.dedup();
        let (mut pieces, mut open, mut waiting) = (Vec::new(), Vec::<&Link>::new(), links.iter().peekable());
        for cut in cuts.windows(2) {
            let (low, high) = (cut[0] as u32, (cut[1] - 1) as u32);
            open.retain(|link| link.high >= low);
            open.extend(std::iter::from_fn(|| waiting.next_if(|link| link.low == low)));
            let next = open.iter().try_fold(Relation::EMPTY, |all, link| self.union(all, link.next))?;
            pieces.extend((next != Relation::EMPTY).then_some(Link { shift: links[0].shift, low, high, next }));
        }
        Ok(pieces)
    }

    pub fn union(&mut self, a: Relation, b: Relation) -> Result<Relation, Stop> {
        let (a, b) = (a.min(b), a.max(b));
        if a == Relation::EMPTY || a == b {
            return Ok(b);
        }
        if let Some(&known) = self.unions.get(&(a, b)) {
            return Ok(known);
        }
        let level = self.top(a).min(self.top(b));
        let result = self.make(level, [&self.links(a, level)[..], &self.links(b, level)].concat())?;
        self.unions.insert((a, b), result);
        Ok(result)
    }

    /// `first`, and then `second`.
    pub fn then(&mut self, first: Relation, second: Relation) -> Result<Relation, Stop> {
        self.compose::<false>(first, second)
    }

    /// Two relations at once: both read the same marking, and they change different levels.
    pub fn both(&mut self, first: Relation, second: Relation) -> Result<Relation, Stop> {
        self.compose::<true>(first, second)
    }

    fn compose<const AT_ONCE: bool>(&mut self, first: Relation, second: Relation) -> Result<Relation, Stop> {
        match (first, second) {
            (Relation::EMPTY, _) | (_, Relation::EMPTY) => return Ok(Relation::EMPTY),
            (Relation::IDENTITY, other) | (other, Relation::IDENTITY) => return Ok(other),
            _ => {}
        }
        if let Some(&known) = self.sequences[usize::from(AT_ONCE)].get(&(first, second)) {
            return Ok(known);
        }
        let level = self.top(first).min(self.top(second));
        let mut meeting = Vec::new();
        for a in self.links(first, level).iter() {
            let seen = if AT_ONCE { 0 } else { a.shift };
            for b in self.links(second, level).iter() {
                let low = i64::from(a.low).max(i64::from(b.low) - seen);
                let high = i64::from(a.high).min(i64::from(b.high) - seen);
                if low <= high {
                    meeting.push((Link { shift: a.shift + b.shift, low: low as u32, high: high as u32, ..*a }, b.next));
                }
            }
        }
        let links = meeting
            .into_iter()
            .map(|(link, after)| Ok(Link { next: self.compose::<AT_ONCE>(link.next, after)?, ..link }));
        let links = links.collect::<Result<_, Stop>>()?;
        let result = self.make(level, links)?;
        self.sequences[usize::from(AT_ONCE)].insert((first, second), result);
        Ok(result)
    }

    /// Rebuilds a relation with each link changed by `change`, which is told its level, or dropped.
    pub fn map(
        &mut self,
        relation: Relation,
        change: &impl Fn(usize, Link) -> Option<Link>,
        done: &mut FxHashMap<Relation, Relation>,
    ) -> Result<Relation, Stop> {
        if relation <= Relation::IDENTITY {
            return Ok(relation);
        }
        if let Some(&known) = done.get(&relation) {
            return Ok(known);
        }
        let level = self.top(relation);
        let mut links: Vec<_> = self.links(relation, level).iter().filter_map(|&link| change(level, link)).collect();
        for link in &mut links {
            link.next = self.map(link.next, change, done)?;
        }
        let result = self.make(level, links)?;
        done.insert(relation, result);
        Ok(result)
    }
}
