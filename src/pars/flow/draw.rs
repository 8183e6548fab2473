//! Distributions as functions of standard draws.

use super::Halt;
use super::Test;
use super::evaluate::{Evaluator, Variables, mismatch, pair};
use super::graph::{Graph, Id, Noise, Op};
use super::state::Facts;
use super::unfold::Unfolder;
use crate::pars::maths::{Binary, Unary};
use crate::pars::program::Law;
use crate::pars::value::{Relation, Value};
use crate::source::{Diagnostic, Span};

impl Unfolder<'_> {
    /// A sample. It takes one draw for each of its numbers, after one for the choice of a mixture's part.
    pub(super) fn draw(
        &mut self,
        law: &Law,
        variables: &Variables,
        facts: &Facts,
        draws: &mut u64,
        span: &Span,
    ) -> Result<Value<Id>, Halt> {
        let mut evaluator = Evaluator::new(self.system.program, &mut self.graph, &[]);
        let mut fresh = |graph: &mut Graph, noise| {
            *draws += 1;
            graph.add(Op::Draw(noise, *draws - 1))
        };
        // Only a constant is refused: a test in every run would cost more than it finds.
        let vet = |graph: &Graph, ids: &[Id], message: &str| {
            let is_bad = ids.iter().filter_map(|&id| graph.known(id)).any(|number| !(0.0..).contains(&number));
            if is_bad { Err(Halt::Fault(Diagnostic::error(message).at(span, "here"))) } else { Ok(()) }
        };
        match law {
            Law::Normal(first, second) | Law::Uniform(first, second) => {
                let (start, second) = (evaluator.value(first, variables)?, evaluator.value(second, variables)?);
                let (graph, is_normal) = (&mut self.graph, matches!(law, Law::Normal(..)));
                let (name, noise, fault) = match is_normal {
                    true => ("normal", Noise::Normal, "a standard deviation is negative"),
                    false => ("uniform", Noise::Uniform, "a uniform distribution's upper bound is below its lower"),
                };
                let scale = pair(&start, &second, &mut |x, y| match is_normal {
                    true => y,
                    false => graph.binary(Binary::Subtract, y, x),
                });
                let scale = scale.ok_or_else(|| mismatch(name, &start, &second, span))?;
                vet(graph, &scale.numbers(), fault)?;
                let sample = pair(&start, &scale, &mut |start, scale| {
                    let draw = fresh(graph, noise);
                    let offset = graph.binary(Binary::Multiply, scale, draw);
                    graph.binary(Binary::Add, start, offset)
                });
                Ok(sample.expect("the scale was made to fit"))
            }
            Law::Exponential(mean) => {
                let (mean, graph) = (evaluator.number(mean, variables)?, &mut self.graph);
                vet(graph, &[mean], "an exponential distribution's mean is negative")?;
                let draw = fresh(graph, Noise::Uniform);
                let (log, scale) = (graph.unary(Unary::Log, draw), graph.unary(Unary::Negate, mean));
                Ok(Value::Number(graph.binary(Binary::Multiply, scale, log)))
            }
            Law::Answer { program, site, input, guess } => {
                *draws += 1;
                Ok(self.ask([*program, *site], [input, guess], variables, *draws - 1, span)?)
            }
            Law::Mixture(parts) => {
                let weights = parts.iter().map(|(weight, _)| evaluator.number(weight, variables));
                let (mut sums, graph) = (weights.collect::<Result<Vec<_>, _>>()?, &mut self.graph);
                vet(graph, &sums, "a mixture's weight is negative")?;
                (1..sums.len()).for_each(|at| sums[at] = graph.binary(Binary::Add, sums[at - 1], sums[at]));
                let (total, draw) = (sums[sums.len() - 1], fresh(graph, Noise::Uniform));
                if graph.known(total) == Some(0.0) {
                    return Err(Halt::Fault(Diagnostic::error("a mixture's weights are all zero").at(span, "here")));
                }
                let left = graph.binary(Binary::Multiply, draw, total);
                let is_among = |count: usize| Test { left, relation: Relation::LESS, right: sums[count - 1] };
                let chosen = bisect(parts.len(), |count| facts.decide(graph, is_among(count), span))?;
                self.draw(&parts[chosen].1, variables, facts, draws, span)
            }
        }
    }
}

/// One of some alternatives, found by asking whether it is among the first so many.
pub(super) fn bisect(count: usize, mut is_among: impl FnMut(usize) -> Result<bool, Halt>) -> Result<usize, Halt> {
    let (mut low, mut high) = (0, count);
    while high - low > 1 {
        let middle = low.midpoint(high);
        *(if is_among(middle)? { &mut high } else { &mut low }) = middle;
    }
    Ok(low)
}
