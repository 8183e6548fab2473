//! Conditions and updates, compiled to masks and additions that run on a batch of packed states.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::batch::{Batch, LANES, Lanes};
use super::circuit::Wiring;
use super::layout::{Field, Layout};
use crate::net::{Condition, GroupId, Place, Table, Update};

/// A compiled [`Condition`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Test {
    /// `word & mask` is from `low` to `low + span`. With no span, one test covers several fields.
    Within {
        word: usize,
        mask: u64,
        low: u64,
        span: u64,
    },
    AtMost(Vec<(Field, Place, i64)>, i64),
    /// With the field of each column.
    Listed(Vec<Field>, Arc<Table>),
    Not(Box<Test>),
    All(Vec<Test>),
    /// With the number of words that the updates need.
    After(Vec<Op>, Box<Test>, usize),
}

/// A compiled [`Update`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// Replaces a word by `(word & keep) + add`.
    Write {
        word: usize,
        keep: u64,
        add: u64,
    },
    If(Test, Vec<Op>, Vec<Op>),
    /// With the number of words to compare.
    Repeat(Vec<Op>, usize),
    React(Arc<Wiring>),
}

impl Test {
    const TRUE: Self = Self::All(Vec::new());

    pub fn compile(condition: &Condition, layout: &Layout) -> Self {
        Self::signed(condition, true, layout)
    }

    /// The test that `condition` has the value `sign`.
    fn signed(condition: &Condition, sign: bool, layout: &Layout) -> Self {
        let parts = |parts: &[Condition], sign| Self::all(parts.iter().map(|part| Self::signed(part, sign, layout)));
        match condition {
            Condition::Constant(value) => Self::TRUE.is(*value == sign),
            Condition::Between(group, low, high) => Self::between(layout.field(*group), *low, *high, sign),
            Condition::AtMost(sum) => {
                let terms = sum.terms.iter().map(|&(place, weight)| (layout.field(place.group()), place, weight));
                Self::AtMost(terms.collect(), sum.bound).is(sign)
            }
            Condition::Listed(table) => {
                Self::Listed(table.groups().iter().map(|&group| layout.field(group)).collect(), table.clone()).is(sign)
            }
            Condition::Not(inner) => Self::signed(inner, !sign, layout),
            Condition::All(inner) => parts(inner, true).is(sign),
            Condition::Any(inner) => parts(inner, false).is(!sign),
            Condition::After(updates, then) => {
                Self::After(Op::compile(updates, layout), Self::signed(then, sign, layout).into(), layout.working_width)
            }
        }
    }

    fn is(self, sign: bool) -> Self {
        match self {
            _ if sign => self,
            Self::Not(inner) => *inner,
            _ => Self::Not(self.into()),
        }
    }

    fn between(field: Field, low: u32, high: u32, sign: bool) -> Self {
        let high = high.min(field.max);
        match (low == 0, high == field.max) {
            _ if low > high => Self::TRUE.is(!sign),
            (true, true) => Self::TRUE.is(sign),
            (true, false) if !sign => Self::between(field, high + 1, field.max, true),
            (false, true) if !sign => Self::between(field, 0, low - 1, true),
            _ => {
                let [low, span] = [low, high - low].map(|value| u64::from(value) << field.shift);
                Self::Within { word: field.word, mask: field.mask(), low, span }.is(sign)
            }
        }
    }

    /// A conjunction, with the equalities on each word merged and put first.
    fn all(parts: impl Iterator<Item = Self>) -> Self {
        let (mut equalities, mut others) = (BTreeMap::<usize, (u64, u64)>::new(), Vec::new());
        for part in parts.flat_map(|part| if let Self::All(inner) = part { inner } else { vec![part] }) {
            match part {
                Self::Within { word, mask, low, span: 0 } => {
                    let (known, value) = equalities.entry(word).or_default();
                    if (*value ^ low) & *known & mask != 0 {
                        return Self::TRUE.is(false);
                    }
                    (*known, *value) = (*known | mask, *value | low);
                }
                _ => others.push(part),
            }
        }
        let merged = equalities.into_iter().map(|(word, (mask, low))| Self::Within { word, mask, low, span: 0 });
        let mut parts: Vec<_> = merged.chain(others).collect();
        if parts.len() == 1 { parts.remove(0) } else { Self::All(parts) }
    }

    /// The lanes, among `among`, that pass.
    pub fn passing(&self, batch: &Batch, mut among: Lanes) -> Lanes {
        match self {
            &Self::Within { word, mask, low, span } => batch.within(word, mask, low, span, among),
            Self::AtMost(terms, bound) => {
                let mut sums = [0; LANES];
                for &(field, place, weight) in terms {
                    for (sum, word) in sums.iter_mut().zip(&batch.column(field.word)[..batch.len()]) {
                        *sum += weight * place.tokens(field.of(*word));
                    }
                }
                among.filter(|lane| sums[lane] <= *bound)
            }
            Self::Listed(fields, table) => {
                among.filter(|lane| table.has(|column| fields[column].of(batch.word(lane, fields[column].word))))
            }
            Self::Not(inner) => among - inner.passing(batch, among),
            Self::All(parts) => {
                for part in parts {
                    if among.is_empty() {
                        break;
                    }
                    among = part.passing(batch, among);
                }
                among
            }
            Self::After(ops, then, width) => {
                let mut next = Batch::default();
                next.gather(batch, &among, *width);
                let all = next.lanes();
                Op::run(ops, &mut next, all);
                let (passed, mut at) = (then.passing(&next, all), 0);
                among.filter(|_| {
                    at += 1;
                    passed.0[(at - 1) / 64] >> ((at - 1) % 64) & 1 == 1
                })
            }
        }
    }
}

impl Op {
    pub fn compile(updates: &[Update], layout: &Layout) -> Vec<Self> {
        let mut ops = Vec::new();
        // What the plain updates since the last test do to each group: whether they clear it, and what they add.
        let mut pending = BTreeMap::<GroupId, (bool, i64)>::new();
        for update in updates {
            match update {
                Update::Set(group, value) => drop(pending.insert(*group, (true, (*value).into()))),
                Update::Add(group, tokens) => pending.entry(*group).or_default().1 += i64::from(*tokens),
                Update::Note(_) => {}
                Update::If(condition, then, otherwise) => {
                    let (then, otherwise) = (Self::compile(then, layout), Self::compile(otherwise, layout));
                    if !then.is_empty() || !otherwise.is_empty() {
                        ops.extend(Self::writes(std::mem::take(&mut pending), layout));
                        ops.push(Self::If(Test::compile(condition, layout), then, otherwise));
                    }
                }
                Update::Repeat(pass) => {
                    ops.extend(Self::writes(std::mem::take(&mut pending), layout));
                    ops.push(Self::Repeat(Self::compile(pass, layout), layout.working_width));
                }
            }
        }
        ops.extend(Self::writes(pending, layout));
        ops
    }

    fn writes(changes: BTreeMap<GroupId, (bool, i64)>, layout: &Layout) -> impl Iterator<Item = Self> {
        let mut words = BTreeMap::new();
        for (group, (cleared, amount)) in changes {
            let field = layout.field(group);
            let (keep, add) = words.entry(field.word).or_insert((u64::MAX, 0_u64));
            *keep &= if cleared { !field.mask() } else { u64::MAX };
            *add = add.wrapping_add((amount as u64) << field.shift);
        }
        words.into_iter().map(|(word, (keep, add))| Self::Write { word, keep, add })
    }

    pub fn run(ops: &[Self], batch: &mut Batch, lanes: Lanes) {
        if lanes.is_empty() {
            return;
        }
        for op in ops {
            match op {
                &Self::Write { word, keep, add } => batch.write(word, keep, add, &lanes),
                Self::If(test, then, otherwise) => {
                    let passed = test.passing(batch, lanes);
                    Self::run(then, batch, passed);
                    Self::run(otherwise, batch, lanes - passed);
                }
                Self::React(wiring) => wiring.run(batch, lanes),
                Self::Repeat(pass, width) => {
                    let mut moving = lanes;
                    while !moving.is_empty() {
                        let before = batch.clone();
                        Self::run(pass, batch, moving);
                        moving =
                            moving.filter(|lane| (0..*width).any(|at| batch.word(lane, at) != before.word(lane, at)));
                    }
                }
            }
        }
    }
}
