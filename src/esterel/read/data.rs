//! Expressions on signals and on data. Booleans and constant integers are interpreted, and all else is a guess.

use itertools::Itertools;

use super::Reader;
use super::scope::{Kind, Meaning};
use super::syntax::{Node, Rule};
use crate::esterel::derived::{Count, Delay};
use crate::esterel::kernel::{Expr, Test};
use crate::source::Diagnostic;

#[derive(Clone)]
pub enum Value {
    Boolean(Expr),
    Integer(i64),
    Unknown,
}

impl<'a> Reader<'a> {
    pub(super) fn delay(&mut self, delay: &Node<'a>) -> Result<Delay, Diagnostic> {
        let count = delay.find(Rule::expression).map(|count| self.count(&count)).transpose()?.flatten();
        let test = self.signal_test(&delay.part(Rule::signals), Kind::Signal)?;
        Ok(Delay { test, immediate: delay.has(Rule::kw_immediate), count: count.unwrap_or(Count::Known(1)) })
    }

    /// A count, unless it is less than one.
    pub(super) fn count(&mut self, count: &Node<'a>) -> Result<Option<Count>, Diagnostic> {
        match self.value(count)? {
            Value::Integer(count) => Ok((count > 0).then_some(Count::Known(count.unsigned_abs()))),
            Value::Unknown => Ok(Some(Count::Unknown(count.span()))),
            Value::Boolean(_) => Err(count.error("a count must be an integer", "this is a boolean")),
        }
    }

    /// A test of signals or, in a handler, of traps.
    pub(super) fn signal_test(&self, signals: &Node<'a>, kind: Kind) -> Result<Test, Diagnostic> {
        Ok(Test { expr: self.signals(signals, kind)?, span: signals.span(), data: false })
    }

    fn signals(&self, node: &Node<'a>, kind: Kind) -> Result<Expr, Diagnostic> {
        let parts = |rule| node.all(rule).map(|part| self.signals(&part, kind)).collect::<Result<Vec<_>, _>>();
        Ok(match node.rule() {
            Rule::signals => Expr::any(parts(Rule::all_signals)?),
            Rule::all_signals => Expr::All(parts(Rule::signal_literal)?),
            Rule::signal_literal => {
                let operand = node.find(Rule::signals).unwrap_or_else(|| node.name());
                self.signals(&operand, kind)?.is(node.all(Rule::kw_not).count().is_multiple_of(2))
            }
            _ => match self.scope.find(kind, node)? {
                Meaning::Signal(signal) | Meaning::Trap(_, signal) => Expr::Present(signal),
                Meaning::Tick => Expr::Constant(true),
                _ => return Err(node.error("a sensor is neither present nor absent", "this is a sensor")),
            },
        })
    }

    pub(super) fn boolean(&mut self, node: &Node<'a>) -> Result<Expr, Diagnostic> {
        match self.value(node)? {
            Value::Boolean(expr) => Ok(expr),
            Value::Unknown => Ok(Expr::Guess(node.span())),
            Value::Integer(_) => Err(node.error("a boolean is needed here", "this is an integer")),
        }
    }

    /// Checks the names in the expressions among a node's children, whose values do not matter.
    pub(super) fn ignore_values(&mut self, node: &Node<'a>) -> Result<(), Diagnostic> {
        node.all(Rule::expression).try_for_each(|expression| self.value(&expression).map(drop))
    }

    pub(super) fn value(&mut self, node: &Node<'a>) -> Result<Value, Diagnostic> {
        let mut node = node.clone();
        while OPERATIONS.contains(&node.rule())
            && let Ok(only) = node.children().exactly_one()
        {
            node = only;
        }
        let mut booleans = |rule| node.all(rule).map(|part| self.boolean(&part)).collect::<Result<Vec<_>, _>>();
        Ok(match node.rule() {
            Rule::expression => Value::Boolean(Expr::any(booleans(Rule::conjunction)?)),
            Rule::conjunction => Value::Boolean(Expr::All(booleans(Rule::negation)?)),
            Rule::negation => {
                Value::Boolean(self.boolean(&node.last())?.is(node.all(Rule::kw_not).count().is_multiple_of(2)))
            }
            Rule::comparison | Rule::sum | Rule::product => {
                let mut parts = node.children();
                let first = parts.next().map_or(Ok(Value::Unknown), |first| self.value(&first))?;
                parts.tuples().try_fold(first, |left, (operator, right)| {
                    self.value(&right).map(|right| apply(left, operator.text(), right))
                })?
            }
            Rule::factor => {
                let operand = self.value(&node.find(Rule::expression).unwrap_or_else(|| node.last()))?;
                node.all(Rule::minus).fold(operand, |operand, _| apply(Value::Integer(0), "-", operand))
            }
            Rule::boolean => Value::Boolean(Expr::Constant(node.text() == "true")),
            Rule::literal => node.text().parse().map_or(Value::Unknown, Value::Integer),
            Rule::name => match self.scope.find(Kind::Data, &node)? {
                Meaning::Constant(value) => value,
                Meaning::Boolean(variable) => {
                    self.accesses.push((variable, false, node.span()));
                    Value::Boolean(Expr::Variable(variable))
                }
                _ => Value::Unknown,
            },
            rule => {
                let kind = match rule {
                    Rule::signal_value => Kind::Signal,
                    Rule::trap_value => Kind::Trap,
                    _ => Kind::Routine,
                };
                self.scope.find(kind, &node.name())?;
                self.ignore_values(&node).map(|()| Value::Unknown)?
            }
        })
    }

    /// The value of a constant. One that depends on anything is as good as unknown.
    pub(super) fn constant(&mut self, value: Option<Node<'a>>) -> Result<Meaning, Diagnostic> {
        Ok(Meaning::Constant(match value.map(|value| self.value(&value)).transpose()? {
            Some(value @ (Value::Integer(_) | Value::Boolean(Expr::Constant(_)))) => value,
            _ => Value::Unknown,
        }))
    }
}

/// The levels of precedence, each of which is its operand where it has no operator.
const OPERATIONS: [Rule; 7] =
    [Rule::expression, Rule::conjunction, Rule::negation, Rule::comparison, Rule::sum, Rule::product, Rule::factor];

fn apply(left: Value, operator: &str, right: Value) -> Value {
    let (a, b) = match (left, operator, right) {
        (Value::Boolean(a), "=" | "<>", Value::Boolean(b)) => {
            return Value::Boolean(Expr::Same([a, b].into()).is(operator == "="));
        }
        (Value::Integer(a), _, Value::Integer(b)) => (a, b),
        _ => return Value::Unknown,
    };
    let integer = |result: Option<i64>| result.map_or(Value::Unknown, Value::Integer);
    Value::Boolean(Expr::Constant(match operator {
        "+" => return integer(a.checked_add(b)),
        "-" => return integer(a.checked_sub(b)),
        "*" => return integer(a.checked_mul(b)),
        "/" => return integer(a.checked_div(b)),
        "mod" => return integer(a.checked_rem(b)),
        "<" => a < b,
        "<=" => a <= b,
        ">" => a > b,
        ">=" => a >= b,
        "<>" => a != b,
        _ => a == b,
    }))
}
