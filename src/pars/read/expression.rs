//! Expressions and distributions.

use itertools::Itertools;

use super::syntax::{Rule, Tree};
use super::{Reader, Result, count, unknown};
use crate::pars::maths::{Binary, Unary};
use crate::pars::program::{Law, Watch};
use crate::pars::value::{Callee, Expr, Form, Reading};
use crate::source::Diagnostic;

const MAX_PARTS: usize = 2000;
const LAWS: [&str; 5] = ["normal", "uniform", "exponential", "mixture", "answer"];

/// The built-in functions, each with its number of arguments.
fn built_in() -> impl Iterator<Item = (&'static str, Callee, usize)> {
    let unary = Unary::ALL.iter().map(|&function| (function.name(), Callee::Unary(function), 1));
    let binary = Binary::ALL.iter().map(|&function| (function.name(), Callee::Binary(function), 2));
    unary.chain(binary).chain([
        ("norm", Callee::Norm, 1),
        ("unit", Callee::Unit, 1),
        ("dot", Callee::Dot, 2),
        ("clamp", Callee::Clamp, 3),
        ("length", Callee::Length, 1),
        ("map_clearance", Callee::Map(Reading::Clearance), 1),
        ("map_away", Callee::Map(Reading::Away), 1),
        ("map_range", Callee::Map(Reading::Range), 3),
        ("map_scan", Callee::Map(Reading::Scan), 4),
    ])
}

impl Reader<'_> {
    pub(super) fn expressions(&mut self, trees: &[Tree]) -> Result<Vec<Expr>> {
        trees.iter().map(|tree| self.expression(tree)).collect()
    }

    pub(super) fn expression(&mut self, tree: &Tree) -> Result<Expr> {
        let tree = tree.core();
        let form = match tree.rule {
            Rule::number => match tree.text().parse() {
                Ok(number) if f64::is_finite(number) => Form::Number(number),
                _ => return Err(Diagnostic::error("this number is too large").at(&tree.span, "here")),
            },
            Rule::vector => Form::Vector(self.expressions(&tree.parts)?),
            Rule::member => Form::Watched(self.member(tree)?),
            Rule::applied => self.applied(tree)?,
            Rule::indexed => Form::Index(self.expression(&tree.parts[0])?.into(), self.expressions(&tree.parts[1..])?),
            Rule::signed | Rule::exponent => return self.signed(tree),
            _ => {
                let first = self.expression(&tree.parts[0])?;
                let link = |(operator, operand): (&Tree, &Tree)| {
                    let operator = match operator.text() {
                        "+" => Binary::Add,
                        "*" => Binary::Multiply,
                        "/" => Binary::Divide,
                        _ => Binary::Subtract,
                    };
                    Ok((operator, self.expression(operand)?))
                };
                Form::Chain(first.into(), tree.parts[1..].iter().tuples().map(link).collect::<Result<_>>()?)
            }
        };
        Ok(Expr { form, span: tree.span.clone() })
    }

    fn signed(&mut self, tree: &Tree) -> Result<Expr> {
        let signs = tree.all(Rule::minus).count();
        let apply = |callee, arguments| Expr { form: Form::Apply(callee, arguments), span: tree.span.clone() };
        let mut operands = self.expressions(&tree.parts[signs..])?;
        let size =
            if operands.len() == 1 { operands.remove(0) } else { apply(Callee::Binary(Binary::Power), operands) };
        Ok(if signs.is_multiple_of(2) { size } else { apply(Callee::Unary(Unary::Negate), vec![size]) })
    }

    /// A name, with or without arguments.
    fn applied(&mut self, tree: &Tree) -> Result<Form> {
        let (name, arguments) = (tree.name().text(), self.expressions(&tree.parts[1..])?);
        if let Some(&(_, local)) = self.scope.iter().rfind(|(known, _)| *known == name && arguments.is_empty()) {
            return Ok(Form::Local(local));
        }
        let defined = self
            .functions
            .get_full(name)
            .map(|(index, _, definition)| (name, Callee::Defined(index), definition.list(Rule::ports, 0).len()));
        self.used.extend(self.functions.get_index_of(name));
        // A constant called `max` does not hide the function.
        let fitting = defined.filter(|(.., wanted)| *wanted == arguments.len());
        match fitting.or_else(|| built_in().find(|(known, ..)| *known == name)).or(defined) {
            Some((_, callee @ Callee::Binary(Binary::Min | Binary::Max), _)) if !arguments.is_empty() => {
                Ok(Form::Apply(callee, arguments))
            }
            Some((_, callee, wanted)) => {
                count(tree, "argument", wanted, arguments.len()).map(|()| Form::Apply(callee, arguments))
            }
            None if self.texts.contains_key(name) => {
                let help = "text names the map, as `const map`, or a program, as the first argument of `answer`";
                Err(Diagnostic::error(format!("`{name}` is text, not a value"))
                    .at(&tree.span, "here")
                    .help(help.to_owned()))
            }
            None if name == "pi" && arguments.is_empty() => Ok(Form::Number(std::f64::consts::PI)),
            None if LAWS.contains(&name) && !arguments.is_empty() => {
                let error = Diagnostic::error("a distribution is not a value").at(&tree.span, "here");
                Err(error.help(format!("draw from it first: `Ran<{}><x>`", tree.text())))
            }
            None if arguments.is_empty() => {
                let known = self.scope.iter().map(|(name, _)| *name).chain(self.functions.keys().copied());
                let error = unknown("variable", tree, known);
                let hidden = self.program.locals.contains(&format!("{}.{name}", self.owner));
                let rule = "a result is visible only to its right, and never leaves a branch of `|` or `#`";
                Err(if hidden { error.help(rule.to_owned()) } else { error })
            }
            None => {
                let known = self.functions.keys().copied().chain(built_in().map(|(name, ..)| name));
                Err(unknown("function", tree.name(), known))
            }
        }
    }

    /// `Process.parameter`.
    pub(super) fn member(&mut self, tree: &Tree) -> Result<usize> {
        let Some(called) = &self.called else {
            let error = Diagnostic::error("only a guarantee can read another process's parameter");
            return Err(error.at(&tree.span, "here").help("send the value through a port".to_owned()));
        };
        let (owner, name) = (&tree.parts[0], &tree.parts[1]);
        let Some((process, _, definition)) = self.processes.get_full(owner.text()) else {
            return Err(unknown("process", owner, self.processes.keys().copied()));
        };
        if !called[process] {
            let warning = Diagnostic::warning(format!("the system never calls `{}`", owner.text()));
            self.program.warnings.push(warning.at(&tree.span, "this has no value, so a comparison of it is false"));
        }
        let parameters = || definition.parts[0].list(Rule::parameters, 0).iter().map(Tree::text);
        let parameter = parameters().position(|known| known == name.text());
        let parameter = parameter.ok_or_else(|| unknown("parameter", name, parameters()))?;
        Ok(self.program.watched.insert_full(Watch { name: tree.text().to_owned(), process, parameter }).0)
    }

    pub(super) fn law(&mut self, tree: &Tree) -> Result<Law> {
        let tree = tree.core();
        let (name, arguments) = (tree.name().text(), tree.parts.get(1..).unwrap_or_default());
        if tree.rule != Rule::applied || !LAWS.contains(&name) {
            let label = "expected normal(mean, sd), uniform(low, high), exponential(mean) or mixture(weight, d, ...)";
            let error = Diagnostic::error("this is not a distribution").at(&tree.span, label);
            return Err(error.help(crate::source::suggest(name, LAWS).filter(|_| !LAWS.contains(&name))));
        }
        if name == "answer" {
            return self.answer(tree, arguments);
        } else if name == "mixture" {
            if arguments.is_empty() || arguments.len() % 2 == 1 {
                let error = Diagnostic::error("a mixture takes pairs of a weight and a distribution");
                return Err(error.at(&tree.span, "here"));
            }
            if arguments.len() > 2 * MAX_PARTS {
                let error = Diagnostic::error(format!("this mixture has more than the limit of {MAX_PARTS} parts"));
                return Err(error.at(&tree.name().span, "here"));
            }
            let part = |(weight, law)| Ok((self.expression(weight)?, self.law(law)?));
            return arguments.iter().tuples().map(part).collect::<Result<_>>().map(Law::Mixture);
        }
        count(tree, "argument", if name == "exponential" { 1 } else { 2 }, arguments.len())?;
        let first = self.expression(&arguments[0])?;
        Ok(match name {
            "normal" => Law::Normal(first, self.expression(&arguments[1])?),
            "uniform" => Law::Uniform(first, self.expression(&arguments[1])?),
            _ => Law::Exponential(first),
        })
    }
}
