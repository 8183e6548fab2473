//! Expressions as nodes of a graph. Sizes are known here, so this is also where types are checked.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::graph::{Graph, Id, Op};
use crate::pars::maths::{Binary, Unary};
use crate::pars::program::{Local, Program};
use crate::pars::value::{Callee, Expr, Form, Value};
use crate::source::{Diagnostic, Span};

/// The most numbers in one value.
const MAX_SIZE: usize = 4096;
/// How deep expressions nest, with those of the functions that they call.
const MAX_DEPTH: usize = 400;
/// The most numbers that the parts of one expression come to.
const MAX_WORK: usize = 1_000_000;

type Result<T> = std::result::Result<T, Diagnostic>;
pub type Variables = BTreeMap<Local, Value<Id>>;

/// The value of an expression that has no variables.
pub fn constant(program: &Program, expression: &Expr) -> Result<Value<f64>> {
    let mut graph = Graph::default();
    let value = Evaluator::new(program, &mut graph, &[]).value(expression, &Variables::new())?;
    if value.numbers().into_iter().any(|id| graph.known(id).is_none()) {
        return Err(Diagnostic::error("a constant cannot read the map").at(&expression.span, "this does"));
    }
    let value = value.map(&mut |id| graph.known(id).unwrap_or(f64::NAN));
    match value.numbers().into_iter().find(|number| !number.is_finite()) {
        Some(number) => Err(Diagnostic::error("this has no finite value").at(&expression.span, format!("{number}"))),
        None => Ok(value),
    }
}

pub struct Evaluator<'a> {
    pub program: &'a Program,
    pub graph: &'a mut Graph,
    watched: &'a [Option<Value<Id>>],
    depth: usize,
    work: usize,
}

impl<'a> Evaluator<'a> {
    pub fn new(program: &'a Program, graph: &'a mut Graph, watched: &'a [Option<Value<Id>>]) -> Self {
        Self { program, graph, watched, depth: 0, work: 0 }
    }

    pub fn number(&mut self, expression: &Expr, variables: &Variables) -> Result<Id> {
        match self.value(expression, variables)? {
            Value::Number(id) => Ok(id),
            vector => Err(Diagnostic::error("expected a number").at(&expression.span, vector.describe())),
        }
    }

    pub fn values(&mut self, expressions: &[Expr], variables: &Variables) -> Result<Vec<Value<Id>>> {
        expressions.iter().map(|expression| self.value(expression, variables)).collect()
    }

    pub fn value(&mut self, expression: &Expr, variables: &Variables) -> Result<Value<Id>> {
        let refuse = |message: String| Diagnostic::error(message).at(&expression.span, "here");
        if self.depth > MAX_DEPTH {
            let help = "a constant or a function cannot be defined in terms of itself".to_owned();
            return Err(refuse(format!("this nests deeper than the limit of {MAX_DEPTH} levels")).help(help));
        }
        self.depth += 1;
        let value = self.form(expression, variables)?;
        self.depth -= 1;
        let size = value.numbers().len();
        self.work += size;
        if size > MAX_SIZE {
            Err(refuse(format!("this value has more than the limit of {MAX_SIZE} numbers")))
        } else if self.work > MAX_WORK {
            Err(refuse(format!("this expands to more than the limit of {MAX_WORK} operations")))
        } else {
            Ok(value)
        }
    }

    fn form(&mut self, Expr { form, span }: &Expr, variables: &Variables) -> Result<Value<Id>> {
        match form {
            Form::Number(number) => Ok(Value::Number(self.graph.constant(*number))),
            Form::Local(local) => Ok(variables[local].clone()),
            Form::Watched(watch) => Ok(self.watched[*watch].clone().expect("only a called process is read")),
            Form::Vector(elements) => self.values(elements, variables).map(Value::Vector),
            Form::Chain(first, rest) => {
                rest.iter().try_fold(self.value(first, variables)?, |left, (operator, right)| {
                    let both = span.source.span(span.range.start..right.span.range.end);
                    let right = self.value(right, variables)?;
                    self.binary(*operator, &left, &right, &both)
                })
            }
            Form::Index(vector, indices) => indices.iter().try_fold(self.value(vector, variables)?, |vector, index| {
                let position = self.number(index, variables)?;
                self.element(vector, position, span)
            }),
            Form::Apply(callee, arguments) => {
                let arguments = self.values(arguments, variables)?;
                self.apply(*callee, arguments, span)
            }
        }
    }

    fn binary(&mut self, operator: Binary, left: &Value<Id>, right: &Value<Id>, span: &Span) -> Result<Value<Id>> {
        let fits = match (operator, left, right) {
            (_, Value::Number(_), Value::Number(_)) | (Binary::Min | Binary::Max, ..) => true,
            (Binary::Add | Binary::Subtract, ..) => left.map(&mut drop) == right.map(&mut drop),
            (Binary::Multiply, Value::Number(_), _) | (Binary::Multiply | Binary::Divide, _, Value::Number(_)) => true,
            _ => false,
        };
        let value = fits.then(|| pair(left, right, &mut |x, y| self.graph.binary(operator, x, y)));
        value.flatten().ok_or_else(|| {
            let help = (operator == Binary::Multiply).then(|| "for the scalar product, write `dot(a, b)`".to_owned());
            mismatch(operator.name(), left, right, span).help(help)
        })
    }

    fn element(&mut self, vector: Value<Id>, position: Id, span: &Span) -> Result<Value<Id>> {
        let Value::Vector(mut elements) = vector else {
            return Err(Diagnostic::error("a number has no elements").at(span, "only a vector takes an index"));
        };
        if let Some(index) = self.graph.known(position) {
            if index.fract() == 0.0 && (0.0..elements.len() as f64).contains(&index) {
                return Ok(elements.swap_remove(index as usize));
            }
            let error = Diagnostic::error(format!("a vector of {} has no element {index}", elements.len()));
            return Err(error.at(span, "indices count from 0"));
        }
        let missing = self.graph.constant(f64::NAN);
        let start = elements[0].map(&mut |_| missing);
        elements.iter().enumerate().try_fold(start, |others, (index, element)| {
            let offset = self.graph.with(Binary::Subtract, position, index as f64);
            let alike = element.map(&mut drop) == others.map(&mut drop);
            let chosen = pair(element, &others, &mut |x, y| self.graph.add(Op::IfZero(offset, x, y)));
            chosen.filter(|_| alike).ok_or_else(|| {
                Diagnostic::error("an index that varies needs elements of one size").at(span, "these differ")
            })
        })
    }

    fn apply(&mut self, callee: Callee, arguments: Vec<Value<Id>>, span: &Span) -> Result<Value<Id>> {
        match (callee, &arguments[..]) {
            (Callee::Defined(index), _) => {
                let function = &self.program.functions[index];
                match &function.value {
                    Some(value) => Ok(value.map(&mut |number| self.graph.constant(number))),
                    None => self.value(&function.body, &function.parameters.iter().copied().zip(arguments).collect()),
                }
            }
            (Callee::Unary(function), [x]) => Ok(x.map(&mut |x| self.graph.unary(function, x))),
            (Callee::Binary(function), [Value::Vector(all)]) => self.fold(function, all, span),
            (Callee::Binary(function), all) => self.fold(function, all, span),
            (Callee::Dot, [left, right]) if left.map(&mut drop) == right.map(&mut drop) => {
                Ok(Value::Number(self.dot(left, right)))
            }
            (Callee::Dot, [left, right]) => Err(mismatch("dot", left, right, span)),
            (Callee::Norm, [x]) => Ok(Value::Number(self.norm(x))),
            (Callee::Unit, [x]) => Ok(self.unit(x)),
            (Callee::Length, [Value::Vector(all)]) => Ok(Value::Number(self.graph.constant(all.len() as f64))),
            (Callee::Length, _) => Err(Diagnostic::error("a number has no elements").at(span, "this counts them")),
            (Callee::Map(reading), all) => self.read_map(reading, all, span),
            (Callee::Clamp, [x, low, high]) => {
                let raised = self.binary(Binary::Max, x, low, span)?;
                self.binary(Binary::Min, &raised, high, span)
            }
            _ => unreachable!("the reader counts the arguments"),
        }
    }

    fn fold(&mut self, function: Binary, all: &[Value<Id>], span: &Span) -> Result<Value<Id>> {
        all[1..].iter().try_fold(all[0].clone(), |left, right| self.binary(function, &left, right, span))
    }

    fn dot(&mut self, left: &Value<Id>, right: &Value<Id>) -> Id {
        left.numbers().into_iter().zip_eq(right.numbers()).fold(self.graph.constant(0.0), |sum, (x, y)| {
            let product = self.graph.binary(Binary::Multiply, x, y);
            self.graph.binary(Binary::Add, sum, product)
        })
    }

    pub(super) fn unit(&mut self, x: &Value<Id>) -> Value<Id> {
        let length = self.norm(x);
        let length = self.graph.with(Binary::Max, length, f64::MIN_POSITIVE);
        x.map(&mut |x| self.graph.binary(Binary::Divide, x, length))
    }

    fn norm(&mut self, x: &Value<Id>) -> Id {
        let square = self.dot(x, x);
        self.graph.unary(Unary::Sqrt, square)
    }
}

/// Combines two values number by number. A number goes with every element of a vector.
pub fn pair(left: &Value<Id>, right: &Value<Id>, combine: &mut impl FnMut(Id, Id) -> Id) -> Option<Value<Id>> {
    match (left, right) {
        (Value::Number(x), _) => Some(right.map(&mut |y| combine(*x, y))),
        (_, Value::Number(y)) => Some(left.map(&mut |x| combine(x, *y))),
        (Value::Vector(left), Value::Vector(right)) if left.len() == right.len() => {
            left.iter().zip(right).map(|(x, y)| pair(x, y, combine)).collect::<Option<_>>().map(Value::Vector)
        }
        _ => None,
    }
}

pub fn mismatch(user: &str, left: &Value<Id>, right: &Value<Id>, span: &Span) -> Diagnostic {
    let message = format!("`{user}` cannot take {} and {}", left.describe(), right.describe());
    Diagnostic::error(message).at(span, "the sizes do not fit")
}
