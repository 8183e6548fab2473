//! Evaluates flow functions on many points at once, a column of numbers for each node.

use multiversion::multiversion;

use super::Flow;
use super::graph::{Id, Op};

/// The numbers in the widest vector register. Columns start on such a boundary, and are filled up to one.
const VECTOR: usize = 8;

/// Computes a node when it is first asked for, so a branch that no point takes costs nothing.
#[derive(Default)]
pub struct Columns {
    numbers: Vec<f64>,
    /// Where the first column starts, and how far apart they are.
    start: usize,
    stride: usize,
    /// The round in which each column was computed.
    computed: Vec<u64>,
    round: u64,
    pending: Vec<Id>,
}

impl Columns {
    /// Forgets all columns, and makes room for new ones.
    pub fn reset(&mut self, nodes: usize, points: usize) {
        self.stride = points.next_multiple_of(VECTOR);
        if self.numbers.len() < nodes * self.stride + VECTOR {
            self.numbers.resize(nodes * self.stride + VECTOR, 0.0);
            self.start = self.numbers.as_ptr().align_offset(VECTOR * size_of::<f64>()) % VECTOR;
        }
        self.computed.resize(nodes.max(self.computed.len()), 0);
        self.round += 1;
    }

    /// A column that has been computed. It may run past the last point.
    #[inline(always)]
    pub fn get(&self, id: Id) -> &[f64] {
        &self.numbers[self.start + id * self.stride..][..self.stride]
    }

    /// Computes a node. `input` fills the column of a slot, a draw or an answer.
    #[inline]
    pub fn compute(&mut self, flow: &Flow, id: Id, input: &mut dyn FnMut(Id, &mut [f64])) {
        if self.computed[id] != self.round {
            self.pending.push(id);
            compute(self, flow, false, input);
        }
    }

    /// Computes many nodes, given in falling order with all their operands. On few points, looking for those would take
    /// as long as the arithmetic.
    pub fn compute_all(&mut self, flow: &Flow, ids: &[Id], input: &mut dyn FnMut(Id, &mut [f64])) {
        self.pending.extend(ids.iter().filter(|&&id| self.computed[id] != self.round));
        compute(self, flow, true, input);
    }
}

#[multiversion(targets("x86_64+avx512f+avx512vl+avx512dq+avx512bw", "x86_64+avx2"))]
fn compute(columns: &mut Columns, flow: &Flow, has_operands: bool, input: &mut dyn FnMut(Id, &mut [f64])) {
    let Columns { numbers, start, stride, computed, round, pending } = columns;
    let (stride, ops) = (*stride, &flow.ops[..]);
    let map = || flow.map.as_ref().expect("only a mission with a map reads one");
    while let Some(&id) = pending.last() {
        let is_missing = |operand: &Id| computed[*operand] != *round;
        let missing = match ops[id] {
            _ if has_operands => None,
            Op::Binary(_, x, y) => Some(x).filter(is_missing).or(Some(y).filter(is_missing)),
            Op::Constant(_) | Op::Slot => None,
            op => op.operands().find(is_missing),
        };
        if let Some(operand) = missing {
            pending.push(operand);
            continue;
        }
        let (earlier, rest) = numbers[*start..].split_at_mut(id * stride);
        let ((out, later), column) = (rest.split_at_mut(stride), |id: Id| &earlier[id * stride..][..stride]);
        match ops[id] {
            Op::Constant(bits) => out.fill(f64::from_bits(bits)),
            Op::Slot | Op::Draw(..) | Op::Answer(_) => input(id, out),
            Op::Clearance(x, y) => {
                let (along, up) = later[..2 * stride].split_at_mut(stride);
                map().clearances([x, y].map(column), [out, along, up]);
            }
            Op::Slope(..) => {}
            Op::Range(beam) => map().ranges(beam.map(column), out),
            Op::Unary(function, x) => function.apply_all(out, column(x)),
            Op::Binary(function, x, y) => function.apply_all(out, column(x), column(y)),
            Op::IfZero(x, y, z) => {
                for (out, x, y, z) in itertools::izip!(out, column(x), column(y), column(z)) {
                    *out = if *x == 0.0 { *y } else { *z };
                }
            }
        }
        computed[id] = *round;
        pending.pop();
    }
}
