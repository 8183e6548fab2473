//! A net's circuit, run on a batch with one bit for each state and gate.

use super::batch::{Batch, Lanes};
use super::code::{Op, Test};
use super::layout::Layout;
use crate::net::{Circuit, Gate, Update, Wire};

#[derive(Debug, PartialEq, Eq, Hash)]
enum Cell {
    Test(Test),
    And(Wire, Wire),
}

/// A compiled [`Circuit`].
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Wiring {
    cells: Vec<Cell>,
    /// Clears every latched group.
    clear: Vec<Op>,
    /// What to write where a wire is high. The first case of a latch comes last, so that it stands.
    writes: Vec<(Wire, Vec<Op>)>,
}

impl Wiring {
    pub fn compile(circuit: &Circuit, layout: &Layout) -> Self {
        let cells = circuit.gates.iter().map(|gate| match gate {
            Gate::Test(condition) => Cell::Test(Test::compile(condition, layout)),
            &Gate::And(a, b) => Cell::And(a, b),
        });
        let clear: Vec<_> = circuit.latches.iter().map(|latch| Update::Set(latch.group, 0)).collect();
        let writes = circuit.latches.iter().flat_map(|latch| {
            let set = |value| Op::compile(&[Update::Set(latch.group, value)], layout);
            latch.cases.iter().rev().map(move |&(wire, value)| (wire, set(value)))
        });
        Self { cells: cells.collect(), clear: Op::compile(&clear, layout), writes: writes.collect() }
    }

    pub fn run(&self, batch: &mut Batch, lanes: Lanes) {
        let high = |wire: Wire, outputs: &[Lanes]| {
            if wire.is_inverted() { lanes - outputs[wire.gate()] } else { outputs[wire.gate()] }
        };
        let mut outputs = Vec::with_capacity(self.cells.len());
        for cell in &self.cells {
            outputs.push(match cell {
                Cell::Test(test) => test.passing(batch, lanes),
                &Cell::And(a, b) => high(a, &outputs) & high(b, &outputs),
            });
        }
        Op::run(&self.clear, batch, lanes);
        self.writes.iter().for_each(|(wire, write)| Op::run(write, batch, high(*wire, &outputs)));
    }
}
