//! The ways through one period, when only some values are certain.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::Remark;
use crate::net::{Condition, TransitionId};
use crate::pars::flow::{Branch, Event, Flow, Flows, Next, Noise, Op, StateId, System, Test};
use crate::pars::program::{Kind, NodeId};
use crate::pars::value::Relation;
use crate::source::{Diagnostic, Source, Span};

/// Stands for a value that is not certain.
const UNKNOWN: f64 = f64::NAN;

/// A state of the processes, and the bits of each slot's value.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Point {
    pub state: StateId,
    pub values: Box<[u64]>,
}

/// What the marking must be like, as sorted positions in [`Periods::conditions`], each with its truth.
pub type Needs = Vec<(usize, bool)>;

#[derive(Clone, Default)]
pub struct Way {
    pub needs: Needs,
    pub remarks: Vec<Remark>,
}

pub enum Arrival {
    Silent(Point),
    /// A step, after which the mission goes on at a point or has ended.
    Step {
        action: TransitionId,
        asker: Option<NodeId>,
        next: Option<Point>,
        waited: bool,
    },
    /// It waits for what can no longer happen.
    Stuck,
    Error(Diagnostic),
}

pub struct Periods<'a> {
    system: &'a System<'a>,
    flows: Flows,
    pub conditions: IndexSet<Condition, FxBuildHasher>,
    /// The tests that the mission itself makes, by their places.
    comparisons: FxHashMap<(*const Source, usize), NodeId>,
}

fn place(span: &Span) -> (*const Source, usize) {
    (&raw const *span.source, span.range.start)
}

impl Point {
    pub fn new(state: StateId, values: impl IntoIterator<Item = f64>) -> Self {
        Self { state, values: values.into_iter().map(|it| if it.is_nan() { UNKNOWN } else { it }.to_bits()).collect() }
    }
}

impl<'a> Periods<'a> {
    pub fn new(system: &'a System<'a>) -> Self {
        let nodes = system.program.nodes.iter().enumerate().filter(|(_, node)| matches!(node.kind, Kind::Compare(..)));
        let comparisons = nodes.map(|(id, node)| (place(&node.span), id)).collect();
        Self { system, flows: Flows::default(), conditions: IndexSet::default(), comparisons }
    }

    /// Every way on from a point that was come to by `way`.
    pub fn from(&mut self, point: &Point, way: Way) -> Result<Vec<(Way, Arrival)>, Diagnostic> {
        let flow = self.flows.get(self.system, point.state)?;
        let mut values: Vec<f64> = point.values.iter().map(|&bits| f64::from_bits(bits)).collect();
        for &op in &flow.ops[values.len()..] {
            values.push(match op {
                Op::Constant(bits) => f64::from_bits(bits),
                Op::IfZero(x, y, z) if !values[x].is_nan() => values[if values[x] == 0.0 { y } else { z }],
                _ if op.operands().any(|operand| values[operand].is_nan()) => UNKNOWN,
                Op::Unary(function, x) => function.apply(values[x]),
                Op::Binary(function, x, y) => function.apply(values[x], values[y]),
                _ => UNKNOWN,
            });
        }
        let (mut open, mut arrivals) = (vec![(&flow.tree, way)], Vec::new());
        while let Some((branch, mut way)) = open.pop() {
            let (period, next) = match branch {
                Branch::Test { test, span, yes, no } => {
                    let sides = [(no, false), (yes, true)].into_iter();
                    open.extend(sides.filter_map(|(side, passes)| {
                        Some((&**side, self.pass(&flow, &values, (*test, span), passes, &way)?))
                    }));
                    continue;
                }
                Branch::Ask(_, then) => {
                    open.push((then, way));
                    continue;
                }
                Branch::Fault(error) => {
                    arrivals.push((way, Arrival::Error(error.clone())));
                    continue;
                }
                Branch::Next(next) => (&next.period, Some(self.point(next, &values)?)),
                Branch::End(_, period, _) => (period, None),
                Branch::Judged(_) => unreachable!("no guarantee is judged"),
            };
            let (mut step, mut waited) = (None, false);
            for event in period {
                match *event {
                    Event::Refusal(cause) => way.remark(Remark::Refusal(cause)),
                    Event::Step(action, asker) => step = Some((action, asker)),
                    Event::Wait(_) => waited = true,
                    _ => {}
                }
            }
            arrivals.push((
                way,
                match step {
                    Some((action, asker)) => Arrival::Step { action, asker, next, waited },
                    None => next.map_or(Arrival::Stuck, Arrival::Silent),
                },
            ));
        }
        Ok(arrivals)
    }

    /// The way on if a test has this result, unless it cannot.
    fn pass(
        &mut self,
        flow: &Flow,
        values: &[f64],
        (test, span): (Test, &Span),
        passes: bool,
        way: &Way,
    ) -> Option<Way> {
        let (left, right) = (values[test.left], values[test.right]);
        if let Some(condition) = flow.conditions.get(&test.left) {
            let known = self.conditions.get_index_of(condition);
            let condition = known.unwrap_or_else(|| self.conditions.insert_full(condition.clone()).0);
            let mut way = (!way.needs.contains(&(condition, !passes))).then(|| way.clone())?;
            if let Err(at) = way.needs.binary_search(&(condition, passes)) {
                way.needs.insert(at, (condition, passes));
            }
            return Some(way);
        }
        // A chance of 0 or 1 leaves no choice.
        let is_beyond = matches!(flow.ops[test.left], Op::Draw(Noise::Uniform, _)) && (right <= 0.0 || right >= 1.0);
        let left = if is_beyond { 0.5 } else { left };
        if !left.is_nan() && !right.is_nan() {
            return (test.relation.holds(left, right) == passes).then(|| way.clone());
        }
        let mut way = way.clone();
        if let Some(&node) = self.comparisons.get(&place(span)) {
            let is_negated = matches!(self.system.program.nodes[node].kind, Kind::Compare(_, Relation::UNEQUAL, _));
            way.remark(Remark::Guess(node, passes != is_negated));
        }
        Some(way)
    }

    fn point(&mut self, next: &Next, values: &[f64]) -> Result<Point, Diagnostic> {
        let flow = self.flows.get(self.system, next.state)?;
        // The last slots are the resources, which the net keeps.
        let resources = self.system.program.skills.as_ref().map_or(0, |skills| skills.compiled.system.resources.len());
        let is_kept = |slot: usize| flow.reads[slot] && slot < next.values.len() - resources;
        let slots = next.values.iter().enumerate();
        Ok(Point::new(next.state, slots.map(|(slot, &id)| if is_kept(slot) { values[id] } else { UNKNOWN })))
    }
}

impl Way {
    /// Each is made once, so that a loop does not repeat them.
    pub fn remark(&mut self, remark: Remark) {
        if !self.remarks.contains(&remark) {
            self.remarks.push(remark);
        }
    }
}
