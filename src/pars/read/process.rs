//! Process definitions, and the translation of state machines into them.

use itertools::Itertools;

use super::syntax::{Rule, Tree};
use super::{Reader, Result, count, distinct, every, unknown};
use crate::pars::program::{Kind, Local, NodeId, Port, Process};
use crate::pars::value::{Expr, Form, Relation};
use crate::source::{Diagnostic, Error, Span};

/// The basic processes, each with its numbers of arguments and results.
const BASIC: [(&str, usize, usize); 13] = [
    ("Stop", 0, 0),
    ("Abort", 0, 0),
    ("Delay", 1, 0),
    ("Ran", 1, 1),
    ("In", 1, 1),
    ("Out", 2, 0),
    ("Let", 1, 1),
    ("Eq", 2, 0),
    ("Neq", 2, 0),
    ("Gtr", 2, 0),
    ("Gte", 2, 0),
    ("Lss", 2, 0),
    ("Lte", 2, 0),
];

/// A part of a sequence, with the variables that take its results.
type Step = (NodeId, Vec<Local>);

impl<'a> Reader<'a> {
    /// Reads every definition. The states of machines become further processes, after those that have names.
    pub(super) fn processes(&mut self) -> Result<(), Error> {
        let unread = |name: &&str| Process { name: (*name).to_owned(), parameters: Vec::new(), body: 0 };
        self.program.processes = self.processes.keys().map(unread).collect();
        self.reserve_skills();
        every(self.processes.clone().into_values().enumerate(), |(index, tree)| self.definition(index, tree))
    }

    fn definition(&mut self, index: usize, tree: &'a Tree) -> Result<()> {
        let (head, name) = (&tree.parts[0], tree.name());
        if BASIC.iter().any(|(basic, ..)| *basic == name.text()) {
            let error = Diagnostic::error(format!("`{}` is a basic process", name.text()));
            return Err(error.at(&name.span, "choose another name"));
        }
        distinct(head.all(Rule::ports).flat_map(|ports| &ports.parts))?;
        let parameters = self.enter(name.text(), head.list(Rule::parameters, 0))?;
        let mut steps = Vec::new();
        match tree.rule {
            Rule::machine => steps.push((self.machine(tree, &parameters)?, Vec::new())),
            _ => self.steps(&tree.parts[1], &mut steps)?,
        }
        if let results @ [_, ..] = head.list(Rule::results, 0) {
            let result = |name: &Tree| match self.scope.iter().rfind(|(known, _)| *known == name.text()) {
                Some(&(_, local)) => Ok(variable(local, &name.span)),
                None => Err(Diagnostic::error(format!("the result `{}` has no value at the end", name.text()))
                    .at(&name.span, "this result")
                    .help("give it one outside any `|` or `#`, as in `Let<1><x>`".to_owned())),
            };
            let results = results.iter().map(result).try_collect()?;
            steps.push((self.program.add(Kind::Let(results), &head.span), Vec::new()));
        }
        let body = self.chain(steps, None);
        self.program.processes[index] = Process { name: name.text().to_owned(), parameters, body };
        Ok(())
    }

    /// Makes each state the process `Trigger -> Next # ... # Behaviour`, and gives the call of the first.
    fn machine(&mut self, tree: &'a Tree, parameters: &[Local]) -> Result<NodeId> {
        let (states, first) = (distinct(tree.all(Rule::state))?, self.program.processes.len());
        let call = |state: usize, span: &Span| {
            let arguments = parameters.iter().map(|&local| variable(local, span)).collect();
            Kind::Call { process: first + state, arguments, ports: Vec::new() }
        };
        for (name, state) in &states {
            let mut branches = Vec::new();
            for transition in state.all(Rule::transition) {
                let (trigger, target) = (self.process(&transition.parts[0])?, &transition.parts[1]);
                let next = states.get_index_of(target.text());
                let next = next.ok_or_else(|| unknown("state", target, states.keys().copied()))?;
                let next = self.program.add(call(next, &target.span), &target.span);
                branches.push(self.chain(vec![(trigger, Vec::new())], Some(next)));
            }
            branches.push(self.process(&state.parts[1])?);
            let body = self.program.add(Kind::Race(branches), &state.span);
            let name = format!("{}.{name}", self.owner);
            self.program.processes.push(Process { name, parameters: parameters.to_vec(), body });
        }
        Ok(self.program.add(call(0, &tree.span), &tree.name().span))
    }

    /// A process whose results stay inside it.
    pub(super) fn process(&mut self, tree: &'a Tree) -> Result<NodeId> {
        let (visible, mut steps) = (self.scope.len(), Vec::new());
        let (first, prize) = match (tree.rule, &tree.parts[..]) {
            (Rule::branch, [first, prize]) => (first, Some(prize)),
            _ => (tree, None),
        };
        self.steps(first, &mut steps)?;
        let prize = prize.map(|prize| self.process(prize)).transpose()?;
        self.scope.truncate(visible);
        Ok(self.chain(steps, prize))
    }

    /// Joins steps with `;`, and the last of them to the `prize` with `->`.
    fn chain(&mut self, mut steps: Vec<Step>, prize: Option<NodeId>) -> NodeId {
        let mut wins = prize.is_some();
        let last = prize.or_else(|| Some(steps.pop()?.0)).expect("a sequence has a step");
        steps.into_iter().rev().fold(last, |rest, (first, results)| {
            let span = self.program.nodes[first].span.clone();
            self.program.add(Kind::Then { first, results, rest, wins: std::mem::take(&mut wins) }, &span)
        })
    }

    fn steps(&mut self, tree: &'a Tree, steps: &mut Vec<Step>) -> Result<()> {
        let tree = tree.core();
        let kind = match tree.rule {
            Rule::sequence => return tree.parts.iter().try_for_each(|part| self.steps(part, steps)),
            Rule::call => self.call(tree, steps)?,
            Rule::skill_call => self.skill_call(tree)?,
            Rule::attempt => self.attempt(&tree.parts)?,
            Rule::sense => self.sense(tree)?,
            rule => {
                let branches = tree.parts.iter().map(|part| self.process(part)).try_collect()?;
                if rule == Rule::race { Kind::Race(branches) } else { Kind::Parallel(branches) }
            }
        };
        steps.push((self.program.add(kind, &tree.span), self.bind(tree.list(Rule::results, 0))?));
        Ok(())
    }

    /// `first else second else ...`
    fn attempt(&mut self, parts: &'a [Tree]) -> Result<Kind> {
        let mut nodes: Vec<_> = parts.iter().map(|part| self.process(part)).try_collect()?;
        let last = nodes.pop().expect("an attempt has parts");
        let later = nodes[1..].iter().zip(&parts[1..]).rev();
        let rest = later.fold(last, |rest, (&first, part)| self.program.add(Kind::Else { first, rest }, &part.span));
        Ok(Kind::Else { first: nodes[0], rest })
    }

    fn call(&mut self, tree: &'a Tree, earlier: &mut Vec<Step>) -> Result<Kind> {
        let (name, arguments) = (tree.name().text(), tree.list(Rule::arguments, 0));
        let fit = |noun, wanted, given: &[Tree]| match given.len() {
            0 => Ok(()),
            given => count(tree, noun, wanted, given),
        };
        if let Some(&(_, wanted, results)) = BASIC.iter().find(|(basic, ..)| *basic == name) {
            count(tree, "argument", wanted, arguments.len())?;
            fit("result", results, tree.list(Rule::results, 0))?;
            tree.all(Rule::ports).try_for_each(|ports| fit("listed port", 0, &ports.parts))?;
            return self.basic(name, arguments);
        }
        let Some((process, _, definition)) = self.processes.get_full(name) else {
            return Err(unknown("process", tree.name(), self.processes.keys().copied().chain(BASIC.map(|b| b.0))));
        };
        let head = &definition.parts[0];
        let parameters = head.list(Rule::parameters, 0);
        count(tree, "argument", parameters.len(), arguments.len())?;
        fit("result", head.list(Rule::results, 0).len(), tree.list(Rule::results, 0))?;
        let mut ports = Vec::new();
        for (nth, noun) in ["input port", "output port"].into_iter().enumerate() {
            let (listed, given) = (head.list(Rule::ports, nth), tree.list(Rule::ports, nth));
            fit(noun, listed.len(), given)?;
            for (listed, given) in listed.iter().zip(given) {
                ports.push((self.port(listed)?, self.port(given)?));
            }
        }
        let mut arguments = self.expressions(arguments)?;
        // In `Delay<t> ; P<x + z>`, only the sum has to outlast the delay, which keeps the state small.
        if let Some(&(delay, _)) = earlier.last()
            && matches!(self.program.nodes[delay].kind, Kind::Delay(_))
        {
            let locals = parameters.iter().map(|it| self.local(format!("{name}.{}", it.text()))).collect_vec();
            let variables = locals.iter().map(|&local| variable(local, &tree.span)).collect();
            let early = self.program.add(Kind::Let(std::mem::replace(&mut arguments, variables)), &tree.span);
            earlier.insert(earlier.len() - 1, (early, locals));
        }
        Ok(Kind::Call { process, arguments, ports })
    }

    fn basic(&mut self, name: &str, arguments: &[Tree]) -> Result<Kind> {
        let relation = match name {
            "Stop" => return Ok(Kind::Stop),
            "Abort" => return Ok(Kind::Abort),
            "Delay" => return Ok(Kind::Delay(self.expression(&arguments[0])?)),
            "Ran" => return Ok(Kind::Ran(self.law(&arguments[0])?)),
            "In" => return Ok(Kind::In(self.port(&arguments[0])?)),
            "Out" => return Ok(Kind::Out(self.port(&arguments[0])?, self.expression(&arguments[1])?)),
            "Let" => return Ok(Kind::Let(self.expressions(arguments)?)),
            "Eq" => Relation::EQUAL,
            "Neq" => Relation::UNEQUAL,
            "Gtr" => Relation::GREATER,
            "Gte" => Relation::AT_LEAST,
            "Lss" => Relation::LESS,
            _ => Relation::AT_MOST,
        };
        Ok(Kind::Compare(self.expression(&arguments[0])?, relation, self.expression(&arguments[1])?))
    }

    fn port(&mut self, tree: &Tree) -> Result<Port> {
        if tree.name().rule != Rule::name || tree.name().text() != tree.text() {
            return Err(Diagnostic::error("this is not a port").at(&tree.span, "expected a port's name"));
        }
        Ok(self.program.ports.insert_full(tree.text().to_owned()).0)
    }
}

fn variable(local: Local, span: &Span) -> Expr {
    Expr { form: Form::Local(local), span: span.clone() }
}
