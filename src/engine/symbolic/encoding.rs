//! Turns conditions and updates into relations, piece by piece, so that a step's cases are never enumerated.

use rustc_hash::FxHashMap;

use super::meter::Stop;
use super::relation::{Link, Relation, Relations};
use crate::engine::budget::Budget;
use crate::net::{Circuit, Condition, GroupId, GroupKind, Net, Place, Sum, Transition, Update};

/// The bounds that a guard puts on groups that no update has changed since.
type Known = FxHashMap<GroupId, (u32, u32)>;

/// A net's groups laid out as levels, and relations over them.
pub struct Encoding<'a> {
    /// The group at each level, from the top. Scratch groups have further levels, which only relations use.
    pub order: Vec<GroupId>,
    /// By group.
    levels: Vec<usize>,
    pub relations: Relations<'a>,
    circuit: Option<&'a Circuit>,
}

impl<'a> Encoding<'a> {
    pub fn new(net: &'a Net, order: Vec<GroupId>, budget: &'a Budget) -> Self {
        let groups = (0..net.groups.len() as u32).map(GroupId);
        let scratch = groups.filter(|&group| matches!(net[group].kind, GroupKind::Scratch(_)));
        let (mut levels, mut maxima) = (vec![0; net.groups.len()], Vec::new());
        for group in order.iter().copied().chain(scratch) {
            levels[group.index()] = maxima.len();
            maxima.push(net[group].max());
        }
        Self { order, levels, relations: Relations::new(maxima, budget), circuit: net.circuit.as_ref() }
    }

    /// A marking, level by level.
    pub fn values<'m>(&'m self, marking: &'m [u32]) -> impl DoubleEndedIterator<Item = u32> + 'm {
        self.order.iter().map(|group| marking[group.index()])
    }

    /// Relates each marking that enables a transition to its successor.
    pub fn step(&mut self, transition: &Transition) -> Result<Relation, Stop> {
        let bounds = transition.guard.conjuncts().iter().filter_map(|part| match part {
            &Condition::Between(group, low, high) => Some((group, (low, high))),
            _ => None,
        });
        let guard = self.open_test(&transition.guard, true)?;
        let updates = match self.circuit {
            None => self.updates(&transition.updates, &mut bounds.collect())?,
            Some(circuit) => {
                let (choosing, chosen) = (self.choosing(circuit)?, self.chosen(circuit, transition)?);
                self.relations.then(choosing, chosen)?
            }
        };
        let step = self.relations.then(guard, updates)?;
        self.close(step)
    }

    /// What follows the choice in a step of a net with a circuit.
    pub fn chosen(&mut self, circuit: &Circuit, transition: &Transition) -> Result<Relation, Stop> {
        let (reaction, updates) = (self.reaction(circuit)?, self.updates(&transition.updates, &mut Known::default())?);
        let chosen = self.relations.then(reaction, updates)?;
        self.close(chosen)
    }

    /// Relates each marking in which a condition has the value `sign` to itself.
    pub fn test(&mut self, condition: &Condition, sign: bool) -> Result<Relation, Stop> {
        let test = self.open_test(condition, sign)?;
        self.close(test)
    }

    /// Removes the scratch levels: they start at zero, and what they end as is forgotten.
    fn close(&mut self, relation: Relation) -> Result<Relation, Stop> {
        let (first, maxima) = (self.order.len(), self.relations.maxima[self.order.len()..].to_vec());
        if maxima.is_empty() {
            return Ok(relation);
        }
        let forget = |level: usize, link: Link| match level.checked_sub(first) {
            Some(scratch) => (link.low == 0).then_some(Link::keeping(0, maxima[scratch], link.next)),
            None => Some(link),
        };
        self.relations.map(relation, &forget, &mut FxHashMap::default())
    }

    fn open_test(&mut self, condition: &Condition, sign: bool) -> Result<Relation, Stop> {
        match condition {
            Condition::Constant(value) => Ok(if *value == sign { Relation::IDENTITY } else { Relation::EMPTY }),
            &Condition::Between(group, low, high) => {
                let (level, max) = self.place(group);
                let keep = |low, high: u32| Link::keeping(low, high.min(max), Relation::IDENTITY);
                let outside = [low.checked_sub(1).map(|it| keep(0, it)), high.checked_add(1).map(|it| keep(it, max))];
                self.relations
                    .make(level, if sign { vec![keep(low, high)] } else { outside.into_iter().flatten().collect() })
            }
            Condition::AtMost(sum) => self.at_most(sum, sign),
            Condition::Listed(table) => self.open_test(&table.spelled_out(), sign),
            Condition::Not(inner) => self.open_test(inner, !sign),
            Condition::All(parts) | Condition::Any(parts) => {
                let mut tests = parts.iter().map(|part| self.open_test(part, sign)).collect::<Result<Vec<_>, _>>()?;
                tests.sort_by_key(|&test| self.relations.top(test));
                if matches!(condition, Condition::All(_)) == sign {
                    self.fold(&tests, Relation::IDENTITY, Relations::then)
                } else {
                    self.fold(&tests, Relation::EMPTY, Relations::union)
                }
            }
            Condition::After(updates, then) => {
                let (updates, then) = (self.updates(updates, &mut Known::default())?, self.open_test(then, sign)?);
                let step = self.relations.then(updates, then)?;
                self.relations.map(step, &|_, link| Some(Link { shift: 0, ..link }), &mut FxHashMap::default())
            }
        }
    }

    fn updates(&mut self, updates: &[Update], known: &mut Known) -> Result<Relation, Stop> {
        let pieces = updates.iter().map(|update| self.update(update, known)).collect::<Result<Vec<_>, _>>()?;
        self.fold(&pieces, Relation::IDENTITY, Relations::then)
    }

    fn update(&mut self, update: &Update, known: &mut Known) -> Result<Relation, Stop> {
        match update {
            Update::Set(group, value) => self.setting(*group, *value, known.remove(group).unwrap_or((0, u32::MAX))),
            Update::Add(group, tokens) => {
                known.remove(group);
                let (level, max) = self.place(*group);
                let Some(room) = max.checked_sub(tokens.unsigned_abs()) else { return Ok(Relation::EMPTY) };
                let (low, high) = if *tokens < 0 { (max - room, max) } else { (0, room) };
                self.relations.make(level, vec![Link { shift: (*tokens).into(), low, high, next: Relation::IDENTITY }])
            }
            Update::If(condition, then, otherwise) => {
                let mut either = Relation::EMPTY;
                for (sign, updates) in [(true, then), (false, otherwise)] {
                    let (test, updates) = (self.open_test(condition, sign)?, self.updates(updates, known)?);
                    let case = self.relations.then(test, updates)?;
                    either = self.relations.union(either, case)?;
                }
                Ok(either)
            }
            Update::Repeat(pass) => {
                known.clear();
                let mut passes = self.updates(pass, known)?;
                loop {
                    let twice = self.relations.then(passes, passes)?;
                    if std::mem::replace(&mut passes, twice) == twice {
                        return Ok(passes);
                    }
                }
            }
            Update::Note(_) => Ok(Relation::IDENTITY),
        }
    }

    /// Gives a value to a group whose number is within these bounds.
    pub fn setting(&mut self, group: GroupId, value: u32, (low, high): (u32, u32)) -> Result<Relation, Stop> {
        let (level, max) = self.place(group);
        let link =
            |from| Link { shift: i64::from(value) - i64::from(from), ..Link::keeping(from, from, Relation::IDENTITY) };
        self.relations.make(level, (low..=high.min(max)).map(link).collect())
    }

    /// Joins relations as a balanced tree, which keeps the intermediate ones few and small.
    pub fn fold(
        &mut self,
        parts: &[Relation],
        unit: Relation,
        join: fn(&mut Relations<'a>, Relation, Relation) -> Result<Relation, Stop>,
    ) -> Result<Relation, Stop> {
        if parts.len() < 2 {
            return Ok(parts.first().copied().unwrap_or(unit));
        }
        let (left, right) = parts.split_at(parts.len() / 2);
        let (left, right) = (self.fold(left, unit, join)?, self.fold(right, unit, join)?);
        join(&mut self.relations, left, right)
    }

    /// A group's level, and its largest value.
    pub fn place(&self, group: GroupId) -> (usize, u32) {
        let level = self.levels[group.index()];
        (level, self.relations.maxima[level])
    }

    fn at_most(&mut self, sum: &Sum, sign: bool) -> Result<Relation, Stop> {
        let (factor, bound) = if sign { (1, sum.bound.into()) } else { (-1, -i128::from(sum.bound) - 1) };
        let mut terms: Vec<_> = sum.terms.iter().map(|&(place, weight)| (place, factor * i128::from(weight))).collect();
        terms.sort_by_key(|(place, _)| std::cmp::Reverse(self.levels[place.group().index()]));
        let mut layers: Vec<Layer> = Vec::new();
        for terms in terms.chunk_by(|a, b| a.0.group() == b.0.group()) {
            let (level, max) = self.place(terms[0].0.group());
            let mut layer = Layer { level, max, terms: terms.to_vec(), least: 0, most: 0, done: FxHashMap::default() };
            let members = terms.iter().map(|&(place, _)| if let Place::Member(_, value) = place { value } else { max });
            let extremes: Vec<_> = members.map(|value| layer.worth(value)).chain([0]).collect();
            let (least, most) = layers.last().map_or((0, 0), |below| (below.least, below.most));
            layer.least = least + extremes.iter().min().unwrap_or(&0);
            layer.most = most + extremes.iter().max().unwrap_or(&0);
            layers.push(layer);
        }
        self.bounded(&mut layers, bound)
    }

    /// The test that the terms of these layers, which go from the bottom up, sum to at most `bound`.
    fn bounded(&mut self, layers: &mut [Layer], bound: i128) -> Result<Relation, Stop> {
        let (least, most) = layers.last().map_or((0, 0), |layer| (layer.least, layer.most));
        let Some((layer, below)) = layers.split_last_mut().filter(|_| least <= bound && bound < most) else {
            return Ok(if bound < least { Relation::EMPTY } else { Relation::IDENTITY });
        };
        if let Some(&known) = layer.done.get(&bound) {
            return Ok(known);
        }
        // A counter's worth is monotonic, so a range whose ends agree needs no look inside.
        let (mut links, mut ranges) = (Vec::new(), vec![(0, layer.max)]);
        while let Some((low, high)) = ranges.pop() {
            let next = self.bounded(below, bound - layer.worth(low))?;
            let counter = matches!(layer.terms[0].0, Place::Counter(_));
            if low == high || counter && next == self.bounded(below, bound - layer.worth(high))? {
                links.push(Link::keeping(low, high, next));
            } else {
                ranges.extend([(low, low.midpoint(high)), (low.midpoint(high) + 1, high)]);
            }
        }
        let test = self.relations.make(layer.level, links)?;
        layer.done.insert(bound, test);
        Ok(test)
    }
}

/// The terms of a sum that belong to one level.
struct Layer {
    level: usize,
    max: u32,
    terms: Vec<(Place, i128)>,
    /// Bounds on the sum of these terms and those below.
    least: i128,
    most: i128,
    done: FxHashMap<i128, Relation>,
}

impl Layer {
    fn worth(&self, value: u32) -> i128 {
        self.terms.iter().map(|(place, weight)| weight * i128::from(place.tokens(value))).sum()
    }
}
