//! Flow functions as one graph of operations on numbers, in which equal expressions are one node.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use crate::pars::maths::{Binary, Unary};
use crate::pars::program::TICKS_PER_SECOND;

/// A node of a [`Graph`]. Its operands have smaller numbers.
pub type Id = usize;

/// The two distributions from which all others are made.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Noise {
    /// Mean 0, standard deviation 1.
    Normal,
    /// Between 0 and 1.
    Uniform,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// The bits of a number.
    Constant(u64),
    /// A number of the state. Slot `n` is node `n`.
    Slot,
    /// A draw, with the number of draws that the run has made in this period before it.
    Draw(Noise, u64),
    Unary(Unary, Id),
    Binary(Binary, Id, Id),
    /// The second node if the first is zero, else the third.
    IfZero(Id, Id, Id),
    /// The distance from a point to the map's nearest obstacle. Its two slopes are the next nodes.
    Clearance(Id, Id),
    /// The slope of a clearance along an axis, which is computed with it.
    Slope(Id, usize),
    /// How far a beam goes on the map: from a point, in a direction, up to a limit.
    Range([Id; 5]),
    /// A number from a program. No two are the same node.
    Answer(usize),
}

impl Op {
    pub fn operands(self) -> impl Iterator<Item = Id> {
        let (ids, count) = match self {
            Self::Constant(_) | Self::Slot | Self::Draw(..) | Self::Answer(_) => ([0; 5], 0),
            Self::Unary(_, x) | Self::Slope(x, _) => ([x; 5], 1),
            Self::Binary(_, x, y) | Self::Clearance(x, y) => ([x, y, y, y, y], 2),
            Self::IfZero(x, y, z) => ([x, y, z, z, z], 3),
            Self::Range(ids) => (ids, 5),
        };
        ids.into_iter().take(count)
    }
}

#[derive(Debug, Default)]
pub struct Graph {
    slots: usize,
    ops: IndexSet<Op, FxBuildHasher>,
}

impl Graph {
    pub fn new(slots: usize) -> Self {
        Self { slots, ops: IndexSet::default() }
    }

    pub fn add(&mut self, op: Op) -> Id {
        self.slots + self.ops.insert_full(op).0
    }

    pub fn constant(&mut self, number: f64) -> Id {
        self.add(Op::Constant(number.to_bits()))
    }

    pub fn answer(&mut self) -> Id {
        self.add(Op::Answer(self.ops.len()))
    }

    pub fn op(&self, id: Id) -> Op {
        id.checked_sub(self.slots).map_or(Op::Slot, |index| self.ops[index])
    }

    /// A node's value, if it is a constant.
    pub fn known(&self, id: Id) -> Option<f64> {
        match self.op(id) {
            Op::Constant(bits) => Some(f64::from_bits(bits)),
            _ => None,
        }
    }

    pub fn unary(&mut self, function: Unary, x: Id) -> Id {
        match self.known(x) {
            Some(x) => self.constant(function.apply(x)),
            None => self.add(Op::Unary(function, x)),
        }
    }

    pub fn binary(&mut self, function: Binary, x: Id, y: Id) -> Id {
        use Binary::*;
        match (function, self.known(x), self.known(y)) {
            (Power, _, Some(2.0)) => self.binary(Multiply, x, x),
            (_, Some(x), Some(y)) => self.constant(function.apply(x, y)),
            (Add | Subtract, _, Some(0.0)) | (Multiply | Divide, _, Some(1.0)) => x,
            (Add, Some(0.0), _) | (Multiply, Some(1.0), _) => y,
            _ => self.add(Op::Binary(function, x, y)),
        }
    }

    /// Applies a function to a node and a constant.
    pub fn with(&mut self, function: Binary, x: Id, y: f64) -> Id {
        let y = self.constant(y);
        self.binary(function, x, y)
    }

    /// The whole ticks in some seconds.
    pub fn ticks(&mut self, seconds: Id) -> Id {
        let ticks = self.with(Binary::Multiply, seconds, TICKS_PER_SECOND);
        self.unary(Unary::Round, ticks)
    }

    pub fn finish(self) -> Vec<Op> {
        std::iter::repeat_n(Op::Slot, self.slots).chain(self.ops).collect()
    }
}

/// Which nodes the roots depend on, themselves included.
pub fn needed(ops: &[Op], roots: impl IntoIterator<Item = Id>) -> Vec<bool> {
    let mut needed = vec![false; ops.len()];
    roots.into_iter().for_each(|root| needed[root] = true);
    for id in (0..ops.len()).rev() {
        if needed[id] {
            ops[id].operands().for_each(|operand| needed[operand] = true);
        }
    }
    needed
}
