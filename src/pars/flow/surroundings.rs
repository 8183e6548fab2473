//! The map and the user's programs, as parts of a flow.

use super::evaluate::{Evaluator, Variables};
use super::graph::{Id, Op};
use super::unfold::Unfolder;
use super::{Branch, Ending, Event, Test};
use crate::pars::maths::{Binary, Unary};
use crate::pars::value::{Expr, Reading, Value};
use crate::source::{Diagnostic, Span};

type Result<T> = std::result::Result<T, Diagnostic>;

/// A request to a program. The nodes of its answer have no value until it is made.
#[derive(Debug)]
pub struct Question {
    pub program: usize,
    /// Which `answer(...)` of the mission it is, with its numbers of variables and of answers.
    pub site: [usize; 3],
    pub span: Span,
    pub input: Value<Id>,
    /// The variables that the input and the guess are made from.
    pub given: Vec<Id>,
    pub guess: Vec<Id>,
    pub answer: Value<Id>,
    /// The draw that seeds the program.
    pub draw: u64,
}

impl Evaluator<'_> {
    pub(super) fn read_map(&mut self, reading: Reading, arguments: &[Value<Id>], span: &Span) -> Result<Value<Id>> {
        if self.program.map.is_none() {
            let help = "name a Nav2 map, as in `const map = \"office.yaml\"`".to_owned();
            return Err(Diagnostic::error("the mission has no map").at(span, "this reads one").help(help));
        }
        let misfit = |wanted: &str, given: &Value<Id>| {
            Diagnostic::error(format!("expected {wanted}")).at(span, format!("this is given {}", given.describe()))
        };
        let planar = |value: &Value<Id>| match value {
            Value::Vector(parts) if matches!(parts[..], [Value::Number(_), Value::Number(_)]) => {
                Ok([0, 1].map(|axis| value.numbers()[axis]))
            }
            _ => Err(misfit("a vector of two numbers", value)),
        };
        let [x, y] = planar(&arguments[0])?;
        if let Reading::Clearance | Reading::Away = reading {
            let clearance = self.graph.add(Op::Clearance(x, y));
            let slopes = [0, 1].map(|axis| Value::Number(self.graph.add(Op::Slope(clearance, axis))));
            let is_away = reading == Reading::Away;
            return Ok(if is_away { self.unit(&Value::Vector(slopes.into())) } else { Value::Number(clearance) });
        }
        let ([along, up], limit) = (planar(&arguments[1])?, &arguments[arguments.len() - 1]);
        let &Value::Number(limit) = limit else { return Err(misfit("a number for the longest range", limit)) };
        if reading == Reading::Range {
            return Ok(Value::Number(self.graph.add(Op::Range([x, y, along, up, limit]))));
        }
        Ok(arguments[2].map(&mut |angle| {
            let [cos, sin] = [Unary::Cos, Unary::Sin].map(|function| self.graph.unary(function, angle));
            let [a, b, c, d] = [(cos, along), (sin, up), (sin, along), (cos, up)]
                .map(|(factor, part)| self.graph.binary(Binary::Multiply, factor, part));
            let (along, up) = (self.graph.binary(Binary::Subtract, a, b), self.graph.binary(Binary::Add, c, d));
            self.graph.add(Op::Range([x, y, along, up, limit]))
        }))
    }
}

impl Unfolder<'_> {
    /// Makes nodes for a program's answer, in the shape of the guess, and leaves the question for the branch.
    pub(super) fn ask(
        &mut self,
        [program, site]: [usize; 2],
        [input, guess]: [&Expr; 2],
        variables: &Variables,
        draw: u64,
        span: &Span,
    ) -> Result<Value<Id>> {
        let mut evaluator = Evaluator::new(self.system.program, &mut self.graph, &[]);
        let (input, guess) = (evaluator.value(input, variables)?, evaluator.value(guess, variables)?);
        let answer = guess.map(&mut |_| self.graph.answer());
        let given: Vec<_> = variables.values().flat_map(Value::numbers).collect();
        let site = [site, given.len(), answer.numbers().len()];
        let (span, guess) = (span.clone(), guess.numbers());
        self.questions.push(Question { program, site, span, input, given, guess, answer: answer.clone(), draw });
        Ok(answer)
    }

    /// Notes the place in the branch that follows a failed test, if that is a collision.
    pub(super) fn mark_collision(&self, test: Test, failed: &mut Branch) {
        if let Op::Clearance(x, y) = self.graph.op(test.left)
            && let Branch::End(Ending::Aborted(node), period, _) = failed
            && self.system.program.is_collision(*node)
        {
            period.push(Event::Collision([x, y]));
        }
    }
}

impl Branch {
    /// Where the robot is, if this branch ends the run in a collision.
    pub fn collision(&self) -> Option<[Id; 2]> {
        let Self::End(_, period, _) = self else { return None };
        if let Event::Collision(place) = period.last()? { Some(*place) } else { None }
    }
}
