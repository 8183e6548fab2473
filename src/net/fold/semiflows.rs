//! Weighted sums of tokens that no transition increases, by Farkas' elimination on sparse rows.
//!
//! A net can have exponentially many minimal semiflows. Once the rows grow numerous, each is combined with one partner
//! only, and the work is limited: some sums are then missed, but all that are found are right.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use itertools::{EitherOrBoth, Itertools};
use num_integer::Integer;

use super::incidence::Incidence;

/// The vector entries that may be handled: this many for any net, and more for each arc.
const BUDGET: usize = 150_000;
const BUDGET_PER_ARC: usize = 100;
/// Sums with larger numbers are dropped, which keeps every product within 64 bits.
const MAX_ENTRY: i64 = 1 << 31;

/// The entries of a vector other than zero, by position.
type Sparse = Vec<(usize, i64)>;

/// A weighted sum of tokens.
#[derive(Clone, Debug, Default)]
pub struct Flow {
    /// The positive weight of each of its places.
    pub weights: Sparse,
    /// Its value in the initial marking.
    pub tokens: i64,
    /// What each transition adds to it.
    effects: Sparse,
}

impl Flow {
    /// The places that weigh more than half the sum, and so hold at most one token between them.
    pub fn exclusive_places(&self) -> Vec<usize> {
        self.weights.iter().filter(|&&(_, weight)| 2 * weight > self.tokens).map(|&(place, _)| place).collect()
    }

    fn never_grows(&self) -> bool {
        self.effects.iter().all(|&(_, effect)| effect < 0)
    }

    fn effect(&self, transition: usize) -> i64 {
        self.effects.binary_search_by_key(&transition, |&(at, _)| at).map_or(0, |at| self.effects[at].1)
    }

    fn size(&self) -> usize {
        self.weights.len() + self.effects.len()
    }

    /// The least combination of the two sums on which `transition` has no effect.
    fn cancel(&self, other: &Self, transition: usize) -> Option<Self> {
        let (mine, theirs) = (other.effect(transition).abs(), self.effect(transition).abs());
        let mix = |left: &Sparse, right: &Sparse| -> Sparse {
            let entries = left.iter().merge_join_by(right, |left, right| left.0.cmp(&right.0)).map(|pair| match pair {
                EitherOrBoth::Left(&(at, left)) => (at, mine * left),
                EitherOrBoth::Right(&(at, right)) => (at, theirs * right),
                EitherOrBoth::Both(&(at, left), &(_, right)) => (at, mine * left + theirs * right),
            });
            entries.filter(|&(_, entry)| entry != 0).collect()
        };
        let (mut weights, mut effects) = (mix(&self.weights, &other.weights), mix(&self.effects, &other.effects));
        let divisor =
            weights.iter().fold(0, |divisor, &(_, weight)| if divisor == 1 { 1 } else { weight.gcd(&divisor) });
        if divisor > 1 {
            weights.iter_mut().chain(&mut effects).for_each(|(_, entry)| *entry /= divisor);
        }
        Some(Self { weights, effects, tokens: (mine * self.tokens + theirs * other.tokens) / divisor })
            .filter(Self::is_small)
    }

    fn is_small(&self) -> bool {
        self.tokens < MAX_ENTRY && self.weights.iter().chain(&self.effects).all(|(_, entry)| entry.abs() < MAX_ENTRY)
    }
}

/// Finds sums that never grow, and lowers `bounds` to what they prove of each place.
pub fn semiflows(initial: &[u32], incidence: &Incidence, bounds: &mut [Option<u32>]) -> Vec<Flow> {
    let alone =
        |(place, &tokens): (usize, &u32)| Flow { weights: vec![(place, 1)], tokens: tokens.into(), effects: vec![] };
    let mut places: Vec<_> = initial.iter().enumerate().map(alone).collect();
    for (transition, touches) in incidence.iter().enumerate() {
        for touch in touches.iter().flatten().filter(|touch| touch.change != 0) {
            places[touch.place].effects.push((transition, touch.change));
        }
    }
    let budget = BUDGET + BUDGET_PER_ARC * places.iter().map(|place| place.effects.len()).sum::<usize>();
    let mut table = Table {
        columns: vec![Column::default(); incidence.len()],
        shelves: vec![Vec::new(); initial.len()],
        room: initial.len() + 64,
        ..Table::default()
    };
    places
        .into_iter()
        .filter(|place| !place.effects.is_empty() && place.is_small())
        .for_each(|row| table.insert(row, bounds));
    while table.work < budget
        && let Some(transition) = table.cheapest_column()
    {
        for row in table.eliminate(transition) {
            if table.work < budget && !table.has_row_within(&row) {
                table.insert(row, bounds);
            }
        }
    }
    table.rows.into_iter().flatten().filter(Flow::never_grows).collect()
}

/// The rows on which one transition has an effect.
#[derive(Clone, Default)]
struct Column {
    /// Removed rows stay listed.
    rows: Vec<usize>,
    gaining: i64,
    losing: i64,
    size: i64,
    changed: bool,
}

impl Column {
    /// The rows that eliminating it adds, then the entries that it goes through.
    fn cost(&self) -> (i64, i64) {
        (self.gaining * self.losing - self.gaining - self.losing, self.size)
    }
}

#[derive(Default)]
struct Table {
    rows: Vec<Option<Flow>>,
    columns: Vec<Column>,
    /// Each row is listed under one of its places.
    shelves: Vec<Vec<usize>>,
    /// Columns whose cost is not in the queue yet.
    changed: Vec<usize>,
    queue: BinaryHeap<Reverse<((i64, i64), usize)>>,
    /// How many more rows than places there may still be.
    room: usize,
    work: usize,
}

impl Table {
    fn insert(&mut self, row: Flow, bounds: &mut [Option<u32>]) {
        if row.never_grows() {
            for &(place, weight) in &row.weights {
                bounds[place] = Some(bounds[place].unwrap_or(u32::MAX).min((row.tokens / weight) as u32));
            }
        }
        let id = self.rows.len();
        let shelf = row.weights.iter().map(|&(place, _)| place).min_by_key(|&place| self.shelves[place].len());
        self.shelves[shelf.expect("a row has a place")].push(id);
        row.effects.iter().for_each(|&(transition, _)| self.columns[transition].rows.push(id));
        self.tally(&row, 1);
        self.rows.push(Some(row));
    }

    /// Counts a row in or out of its columns.
    fn tally(&mut self, row: &Flow, sign: i64) {
        self.work += row.size();
        for &(transition, effect) in &row.effects {
            let column = &mut self.columns[transition];
            *if effect > 0 { &mut column.gaining } else { &mut column.losing } += sign;
            column.size += sign * row.size() as i64;
            if !std::mem::replace(&mut column.changed, true) {
                self.changed.push(transition);
            }
        }
    }

    /// The transition that is cheapest to eliminate, of those that increase some row.
    fn cheapest_column(&mut self) -> Option<usize> {
        for transition in self.changed.drain(..) {
            self.columns[transition].changed = false;
            self.queue.push(Reverse((self.columns[transition].cost(), transition)));
        }
        loop {
            let Reverse((cost, transition)) = self.queue.pop()?;
            if self.columns[transition].gaining > 0 && self.columns[transition].cost() == cost {
                return Some(transition);
            }
        }
    }

    /// Removes the rows on which a transition has an effect, and gives their combinations, the shortest first.
    fn eliminate(&mut self, transition: usize) -> Vec<Flow> {
        let ids = std::mem::take(&mut self.columns[transition].rows);
        let mut removed: Vec<_> = ids.into_iter().filter_map(|id| self.rows[id].take()).collect();
        removed.iter().for_each(|row| self.tally(row, -1));
        removed.sort_by_key(|row| (row.tokens, row.size()));
        self.room += removed.len();
        let (gaining, losing): (Vec<_>, Vec<_>) = removed.iter().partition(|row| row.effect(transition) > 0);
        let pairs: Vec<_> = if gaining.len() * losing.len() <= self.room {
            gaining.iter().cartesian_product(&losing).collect()
        } else {
            let with_least_losing = gaining.iter().map(|row| (row, &losing[0]));
            with_least_losing.chain(losing[1..].iter().map(|row| (&gaining[0], row))).collect()
        };
        self.room -= pairs.len();
        let mut rows: Vec<_> = pairs.into_iter().filter_map(|(gain, loss)| gain.cancel(loss, transition)).collect();
        rows.sort_by_key(|row| row.weights.len());
        rows
    }

    /// Whether some row has only places of `row`, which is then not minimal.
    fn has_row_within(&mut self, row: &Flow) -> bool {
        let has = |&(place, _): &(usize, i64)| row.weights.binary_search_by_key(&place, |&(at, _)| at).is_ok();
        let found = row.weights.iter().any(|&(place, _)| {
            let candidates = &mut self.shelves[place];
            candidates.retain(|&id| self.rows[id].is_some());
            self.work += 1 + candidates.len();
            candidates.iter().flat_map(|&id| &self.rows[id]).any(|other| other.weights.iter().rev().all(has))
        });
        self.room += usize::from(found);
        found
    }
}
