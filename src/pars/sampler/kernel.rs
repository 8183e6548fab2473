//! The rest of a period, once its tests are behind a run: straight code from its slots to those of the next state.
//!
//! Most of the work is here. So the runs that take this way are packed together, and go through a tile at a time in
//! registers that are reused, which keeps them in the processor's nearest cache.

use multiversion::multiversion;

use super::random;
use crate::map::Field;
use crate::pars::flow::{Columns, Flow, Id, Op, needed};
use crate::pars::maths::Binary;

/// The runs in a tile.
const TILE: usize = 128;

#[repr(align(64))]
struct Tile([f64; TILE]);

/// A step's operands are nodes while it is planned, and registers after that.
#[derive(Clone, Copy)]
enum Step {
    /// A column that is known already.
    Load(Id),
    /// Adds a tile to a slot of the next state.
    Store(usize, Id),
    Plain(Op),
    /// A function of a node and a constant, or of a constant and a node.
    Right(Binary, Id, f64),
    Left(Binary, f64, Id),
    /// `a * constant + b`.
    Scaled(Id, f64, Id),
    /// `a * b + c * d`, or `a * b - c * d`.
    Sum([Id; 4]),
    Difference([Id; 4]),
}

impl Step {
    fn map(self, mut change: impl FnMut(Id) -> Id) -> Self {
        match self {
            Self::Load(_) | Self::Plain(Op::Constant(_) | Op::Slot | Op::Draw(..) | Op::Answer(_)) => self,
            Self::Store(slot, x) => Self::Store(slot, change(x)),
            Self::Plain(Op::Unary(function, x)) => Self::Plain(Op::Unary(function, change(x))),
            Self::Plain(Op::Binary(function, x, y)) => Self::Plain(Op::Binary(function, change(x), change(y))),
            Self::Plain(Op::IfZero(x, y, z)) => Self::Plain(Op::IfZero(change(x), change(y), change(z))),
            Self::Plain(Op::Clearance(x, y)) => Self::Plain(Op::Clearance(change(x), change(y))),
            Self::Plain(Op::Slope(x, axis)) => Self::Plain(Op::Slope(change(x), axis)),
            Self::Plain(Op::Range(beam)) => Self::Plain(Op::Range(beam.map(change))),
            Self::Right(function, x, y) => Self::Right(function, change(x), y),
            Self::Left(function, x, y) => Self::Left(function, x, change(y)),
            Self::Scaled(x, factor, y) => Self::Scaled(change(x), factor, change(y)),
            Self::Sum(all) => Self::Sum(all.map(change)),
            Self::Difference(all) => Self::Difference(all.map(change)),
        }
    }

    fn operands(self) -> Vec<Id> {
        let mut operands = Vec::new();
        self.map(|id| {
            operands.push(id);
            id
        });
        operands
    }

    /// The step for a node. It takes in the products that `is_inner` allows, and rounds as the separate steps would.
    fn of(ops: &[Op], id: Id, is_inner: impl Fn(Id) -> bool) -> Self {
        let Op::Binary(function, x, y) = ops[id] else { return Self::Plain(ops[id]) };
        let product = |id| match is_inner(id).then(|| Self::with_constant(ops, id)) {
            Some(Self::Right(Binary::Multiply, x, factor) | Self::Left(Binary::Multiply, factor, x)) => {
                Some(Self::Right(Binary::Multiply, x, factor))
            }
            other => other,
        };
        match (function, product(x), product(y)) {
            (
                Binary::Add | Binary::Subtract,
                Some(Self::Plain(Op::Binary(Binary::Multiply, a, b))),
                Some(Self::Plain(Op::Binary(Binary::Multiply, c, d))),
            ) => (if function == Binary::Add { Self::Sum } else { Self::Difference })([a, b, c, d]),
            (Binary::Add, _, Some(Self::Right(Binary::Multiply, a, factor))) => Self::Scaled(a, factor, x),
            (Binary::Add, Some(Self::Right(Binary::Multiply, a, factor)), _) => Self::Scaled(a, factor, y),
            _ => Self::with_constant(ops, id),
        }
    }

    fn with_constant(ops: &[Op], id: Id) -> Self {
        let Op::Binary(function, x, y) = ops[id] else { return Self::Plain(ops[id]) };
        match (ops[x], ops[y]) {
            (_, Op::Constant(bits)) => Self::Right(function, x, f64::from_bits(bits)),
            (Op::Constant(bits), _) => Self::Left(function, f64::from_bits(bits), y),
            _ => Self::Plain(ops[id]),
        }
    }
}

pub struct Kernel {
    /// Each with the register that takes its result.
    steps: Vec<(Step, usize)>,
    registers: usize,
}

impl Kernel {
    /// `outputs` pairs slots with their values. The columns of `tested` nodes, and of all below them, are at hand.
    pub fn new(ops: &[Op], tested: &[Id], outputs: &[(usize, Id)]) -> Self {
        let at_hand = needed(ops, tested.iter().copied());
        let is_input = |id: Id| match ops[id] {
            Op::Slot | Op::Answer(_) => true,
            Op::Slope(clearance, _) => at_hand[clearance],
            Op::Constant(_) => false,
            _ => at_hand[id],
        };
        // Backwards, to find what is needed and by how many.
        let (mut uses, mut steps) = (vec![0; ops.len()], vec![None; ops.len()]);
        outputs.iter().for_each(|&(_, id)| uses[id] += 1);
        for id in (0..ops.len()).rev() {
            if uses[id] > 0 {
                let is_inner = |operand: Id| uses[operand] == 0 && !is_input(operand);
                let step = if is_input(id) { Step::Load(id) } else { Step::of(ops, id, is_inner) };
                step.operands().into_iter().for_each(|operand| uses[operand] += 1);
                steps[id] = Some(step);
            }
        }
        let (mut kernel, mut free) = (Self { steps: Vec::new(), registers: 0 }, Vec::new());
        let mut registers = vec![None; ops.len()];
        // Depth first, so that few values are alive at once.
        let mut pending: Vec<_> = outputs.iter().rev().map(|&(slot, id)| (None, Step::Store(slot, id))).collect();
        while let Some(&(id, step)) = pending.last() {
            if id.is_some_and(|id: Id| registers[id].is_some()) {
                pending.pop();
                continue;
            }
            let operands = step.operands();
            let task = |id: Id| (Some(id), steps[id].expect("what is used has a step"));
            if let Some(&missing) = operands.iter().find(|&&operand| registers[operand].is_none()) {
                pending.push(task(missing));
                continue;
            }
            pending.pop();
            // A clearance leaves its slopes in spare tiles, where they must be taken from at once.
            if let (Some(id), Step::Plain(Op::Clearance(..))) = (id, step) {
                pending.extend([id + 1, id + 2].into_iter().filter(|&slope| uses[slope] > 0).map(task));
            }
            let placed = step.map(|operand| registers[operand].unwrap_or_default());
            for operand in operands {
                uses[operand] -= 1;
                free.extend(registers[operand].filter(|_| uses[operand] == 0));
            }
            let register = id.map_or(0, |id| *registers[id].insert(free.pop().unwrap_or(kernel.registers)));
            kernel.registers = kernel.registers.max(register + usize::from(id.is_some()));
            kernel.steps.push((placed, register));
        }
        kernel
    }

    /// Takes the `chosen` lanes of the columns, which have these streams, into the slots.
    pub fn run(
        &self,
        tiles: &mut Tiles,
        flow: &Flow,
        columns: &Columns,
        runs: (&[usize], &[u64]),
        slots: &mut [Vec<f64>],
    ) {
        let count = tiles.0.len().max(SPARES + self.registers);
        tiles.0.resize_with(count, || Box::new(Tile([0.0; TILE])));
        for runs in runs.0.chunks(TILE).zip(runs.1.chunks(TILE)) {
            run(self, tiles, flow.map.as_deref(), columns, runs, slots);
        }
    }
}

/// A result is written to a spare tile, which then changes places with its register. Two more take slopes.
const SPARES: usize = 3;

/// The spares, and then the registers.
#[derive(Default)]
#[expect(clippy::vec_box, reason = "tiles change places")]
pub struct Tiles(Vec<Box<Tile>>);

#[inline(always)]
fn each(out: &mut [f64; TILE], value: impl Fn(usize) -> f64) {
    out.iter_mut().enumerate().for_each(|(lane, out)| *out = value(lane));
}

#[multiversion(targets("x86_64+avx512f+avx512vl+avx512dq+avx512bw", "x86_64+avx2"))]
fn run(
    kernel: &Kernel,
    tiles: &mut Tiles,
    map: Option<&Field>,
    columns: &Columns,
    (chosen, streams): (&[usize], &[u64]),
    slots: &mut [Vec<f64>],
) {
    let ([spare, slopes @ ..], registers) = tiles.0.split_first_chunk_mut::<SPARES>().expect("there are spares");
    let (first, count, map) = (chosen[0], chosen.len(), || map.expect("only a mission with a map reads one"));
    let (is_whole, filled) = (count == TILE && chosen[TILE - 1] == first + TILE - 1, count.next_multiple_of(8));
    for &(step, register) in &kernel.steps {
        let (out, tile) = (&mut spare.0, |register: usize| &registers[register].0);
        match step {
            Step::Load(id) if is_whole => out.copy_from_slice(&columns.get(id)[first..first + TILE]),
            Step::Load(id) => {
                let column = columns.get(id);
                out.iter_mut().zip(chosen).for_each(|(out, &lane)| *out = column[lane]);
            }
            Step::Store(slot, x) => {
                slots[slot].extend_from_slice(&tile(x)[..count]);
                continue;
            }
            Step::Plain(Op::Constant(bits)) => out.fill(f64::from_bits(bits)),
            Step::Plain(Op::Draw(noise, index)) => random::fill(noise, streams, index, out),
            Step::Plain(Op::Unary(function, x)) => function.apply_all(out, tile(x)),
            Step::Plain(Op::Binary(function, x, y)) => function.apply_all(out, tile(x), tile(y)),
            Step::Plain(Op::IfZero(x, y, z)) => {
                let (x, y, z) = (tile(x), tile(y), tile(z));
                each(out, |lane| if x[lane] == 0.0 { y[lane] } else { z[lane] });
            }
            Step::Plain(Op::Clearance(x, y)) => {
                let [along, up] = slopes;
                map().clearances([tile(x), tile(y)], [&mut out[..filled], &mut along.0, &mut up.0]);
            }
            Step::Plain(Op::Slope(_, axis)) => std::mem::swap(spare, &mut slopes[axis]),
            Step::Plain(Op::Range(beam)) => map().ranges(beam.map(|id| &tile(id)[..]), &mut out[..filled]),
            Step::Plain(Op::Slot | Op::Answer(_)) => unreachable!("these are loaded"),
            Step::Right(function, x, y) => {
                let x = tile(x);
                function.apply_each(out, |lane| x[lane], |_| y);
            }
            Step::Left(function, x, y) => {
                let y = tile(y);
                function.apply_each(out, |_| x, |lane| y[lane]);
            }
            Step::Scaled(x, factor, y) => {
                let (x, y) = (tile(x), tile(y));
                each(out, |lane| x[lane] * factor + y[lane]);
            }
            Step::Sum([a, b, c, d]) => {
                let (a, b, c, d) = (tile(a), tile(b), tile(c), tile(d));
                each(out, |lane| a[lane] * b[lane] + c[lane] * d[lane]);
            }
            Step::Difference([a, b, c, d]) => {
                let (a, b, c, d) = (tile(a), tile(b), tile(c), tile(d));
                each(out, |lane| a[lane] * b[lane] - c[lane] * d[lane]);
            }
        }
        std::mem::swap(spare, &mut registers[register]);
    }
}
