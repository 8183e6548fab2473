//! Reduces each statement to the kernel.

use rustc_hash::FxHashMap;

use super::Reader;
use super::scope::{Kind, Meaning};
use super::syntax::{Node, Rule};
use crate::esterel::derived::{self, Count, Delay};
use crate::esterel::kernel::Statement::{self, Assign, Exit, Local, Nothing, Sequence};
use crate::esterel::kernel::{Expr, Test};
use crate::source::syntax::{MAX_NESTING, too_deep};
use crate::source::{Diagnostic, Span};

type Read<T = Statement> = Result<T, Diagnostic>;

impl<'a> Reader<'a> {
    /// The block among a node's children, or nothing if it has none.
    pub(super) fn body(&mut self, node: &Node<'a>) -> Read {
        node.find(Rule::block).map_or(Ok(Nothing), |block| self.block(&block))
    }

    fn block(&mut self, block: &Node<'a>) -> Read {
        // The grammar limits each module, but not those that run each other.
        if self.depth == MAX_NESTING {
            return Err(too_deep(&block.span()));
        }
        self.depth += 1;
        let parallel = self.parallel(block.all(Rule::sequence), |reader, sequence| {
            let parts =
                sequence.children().filter(|part| ![Rule::semicolon, Rule::close_square].contains(&part.rule()));
            parts.map(|part| reader.statement(&part)).collect::<Read<_>>().map(Sequence)
        });
        self.depth -= 1;
        parallel
    }

    /// Branches have no order, so none may use a variable that another one sets.
    fn parallel(&mut self, nodes: impl Iterator<Item = Node<'a>>, read: fn(&mut Self, &Node<'a>) -> Read) -> Read {
        let (mut branches, mut starts) = (Vec::new(), Vec::new());
        for node in nodes {
            starts.push(self.accesses.len());
            branches.push(read(self, &node)?);
        }
        if branches.len() < 2 {
            return Ok(branches.pop().unwrap_or_default());
        }
        let mut earlier = FxHashMap::default();
        for (&start, end) in starts.iter().zip(starts[1..].iter().copied().chain([self.accesses.len()])) {
            for (variable, sets, span) in &self.accesses[start..end] {
                if let Some(other) =
                    earlier.get(&(variable, &true)).or(earlier.get(&(variable, &false)).filter(|_| *sets))
                {
                    let error = Diagnostic::error(format!("parallel branches share the variable `{}`", span.text()));
                    let help = "a variable that one branch sets cannot be used in another; use a signal";
                    return Err(error.at(other, "used here").at(span, "and here").help(help.to_owned()));
                }
            }
            earlier.extend(
                self.accesses[start..end].iter().map(|(variable, sets, span)| ((variable, sets), span.clone())),
            );
        }
        Ok(Statement::Parallel(branches, None))
    }

    fn statement(&mut self, node: &Node<'a>) -> Read {
        let keyword = &node.children().next().expect("a statement has parts").span();
        match node.rule() {
            Rule::nothing => Ok(Nothing),
            Rule::pause => Ok(Statement::Pause(None)),
            Rule::halt => Ok(derived::halt(keyword)),
            Rule::emit => self.emit(node),
            Rule::sustain => self.emit(node).map(|emit| derived::sustain(emit, keyword)),
            Rule::present | Rule::conditional => self.branch(node),
            Rule::looping | Rule::every | Rule::suspend => self.delayed(node, keyword),
            Rule::repeat => self.repeat(node, keyword),
            Rule::await_delay | Rule::abort => self.abort(node, keyword),
            Rule::trap => self.scoped(node, Self::trap),
            Rule::signal => self.scoped(node, Self::signal),
            Rule::var => self.scoped(node, Self::var),
            Rule::exit => self.exit(node),
            Rule::run => self.run(node),
            Rule::call => self.call(node),
            Rule::assignment => self.assign(&node.name(), node.find(Rule::expression)),
            _ => self.block(node),
        }
    }

    fn emit(&mut self, node: &Node<'a>) -> Read {
        self.ignore_values(node)?;
        let name = node.name();
        match self.scope.find(Kind::Signal, &name)? {
            Meaning::Signal(signal) if !self.pure_inputs.contains(&signal) => Ok(Statement::Emit(signal, node.span())),
            _ => Err(name
                .error(format!("`{}` cannot be emitted", name.text()), "this comes from the environment")
                .help("only outputs, local signals and those declared `inputoutput` can be".to_owned())),
        }
    }

    fn branch(&mut self, node: &Node<'a>) -> Read {
        let mut cases = Vec::new();
        for case in node.children() {
            let test = match case.rule() {
                Rule::present_case | Rule::present_then => self.signal_test(&case.part(Rule::signals), Kind::Signal)?,
                Rule::if_then => {
                    let condition = case.part(Rule::expression);
                    Test { expr: self.boolean(&condition)?, span: condition.span(), data: true }
                }
                _ => continue,
            };
            cases.push((test, self.body(&case)?));
        }
        let otherwise = node.find(Rule::otherwise).map_or(Ok(Nothing), |otherwise| self.body(&otherwise))?;
        Ok(Statement::If(cases, otherwise.into()))
    }

    /// The statements with a body and at most one delay.
    fn delayed(&mut self, node: &Node<'a>, keyword: &Span) -> Read {
        let body = self.body(node)?;
        let Some(written) = node.find(Rule::delay) else { return Ok(Statement::Loop(body.into(), keyword.clone())) };
        let delay = self.delay(&written)?;
        match node.rule() {
            Rule::every => Ok(self.symbols.every(delay, body, keyword)),
            Rule::suspend if written.has(Rule::expression) => Err(written.error("`suspend` takes no count", "here")),
            Rule::suspend => Ok(self.symbols.suspend(body, delay)),
            _ if delay.immediate => Err(written.error("`each` cannot be `immediate`", "the loop would never end")),
            _ => Ok(self.symbols.each(body, delay, keyword)),
        }
    }

    fn repeat(&mut self, node: &Node<'a>, keyword: &Span) -> Read {
        let (count, positive) = (self.count(&node.part(Rule::expression))?, node.has(Rule::kw_positive));
        let body = self.body(node)?;
        let Some(count) = count.or(positive.then_some(Count::Known(1))) else { return Ok(Nothing) };
        let repeat = self.symbols.repeat(&count, body, keyword);
        Ok(match count {
            Count::Unknown(span) if !positive => Statement::If(vec![(derived::guess(&span), Nothing)], repeat.into()),
            _ => repeat,
        })
    }

    /// `await` aborts a `halt`.
    fn abort(&mut self, node: &Node<'a>, keyword: &Span) -> Read {
        let body = if node.rule() == Rule::abort { self.body(node)? } else { derived::halt(keyword) };
        let cases =
            node.children().filter(|it| [Rule::delay_case, Rule::handled, Rule::unhandled].contains(&it.rule()));
        let cases = cases.map(|case| Ok((self.delay(&case.part(Rule::delay))?, self.body(&case)?)));
        let cases: Vec<(Delay, _)> = cases.collect::<Read<_>>()?;
        Ok(if node.has(Rule::kw_weak) {
            self.symbols.weak_abort(body, cases, keyword)
        } else {
            self.symbols.abort(body, cases)
        })
    }

    fn scoped(&mut self, node: &Node<'a>, read: fn(&mut Self, &Node<'a>) -> Read) -> Read {
        self.scope.open();
        let statement = read(self, node);
        self.scope.close();
        statement
    }

    /// Traps that are declared together are one trap, with a signal for each that tells the handlers of its exit.
    fn trap(&mut self, node: &Node<'a>) -> Read {
        let (trap, mut signals) = (self.symbols.trap(), Vec::new());
        for name in node.all(Rule::declared).map(|declared| declared.name()) {
            signals.push(self.symbols.signal(name.span()));
            self.scope.declare(Kind::Trap, &name, Meaning::Trap(trap, signals[signals.len() - 1]))?;
        }
        self.open_traps.push((trap, node.has(Rule::handler)));
        let body = self.body(node)?;
        self.open_traps.pop();
        let handlers = self.parallel(node.all(Rule::handler), |reader, handler| {
            Ok(derived::when(reader.signal_test(&handler.part(Rule::signals), Kind::Trap)?, reader.body(handler)?))
        })?;
        Ok(Local(signals, Vec::new(), Statement::Traps(body.into(), vec![(trap, handlers)]).into()))
    }

    fn exit(&mut self, node: &Node<'a>) -> Read {
        self.ignore_values(node)?;
        match self.scope.find(Kind::Trap, &node.name())? {
            Meaning::Trap(trap, signal) if self.open_traps.contains(&(trap, true)) => {
                Ok(Sequence(vec![Statement::Emit(signal, node.span()), Exit(trap)]))
            }
            Meaning::Trap(trap, _) if self.open_traps.contains(&(trap, false)) => Ok(Exit(trap)),
            _ => Err(node.error("a handler cannot exit its own trap", "here")),
        }
    }

    fn signal(&mut self, node: &Node<'a>) -> Read {
        let signals = node.all(Rule::declared).map(|declared| self.declare_signal(&declared)).collect::<Read<_>>()?;
        Ok(Local(signals, Vec::new(), self.body(node)?.into()))
    }

    fn var(&mut self, node: &Node<'a>) -> Read {
        let (mut declared, mut variables, mut parts) = (Vec::new(), Vec::new(), Vec::new());
        for typed in node.all(Rule::typed) {
            let is_boolean = typed.name().text() == "boolean";
            for one in typed.all(Rule::initialized) {
                if !is_boolean {
                    self.ignore_values(&one)?;
                    declared.push((one.name(), Meaning::Uninterpreted));
                    continue;
                }
                let variable = self.symbols.variable();
                variables.push(variable);
                parts.push(Assign(variable, self.boolean_or_guess(&one.name(), one.find(Rule::expression))?));
                declared.push((one.name(), Meaning::Boolean(variable)));
            }
        }
        declared.into_iter().try_for_each(|(name, meaning)| self.scope.declare(Kind::Data, &name, meaning))?;
        parts.push(self.body(node)?);
        Ok(Local(Vec::new(), variables, Sequence(parts).into()))
    }

    /// A procedure may set the variables of its first list to anything.
    fn call(&mut self, node: &Node<'a>) -> Read {
        self.scope.find(Kind::Routine, &node.name())?;
        self.ignore_values(node)?;
        node.all(Rule::name).skip(1).map(|name| self.assign(&name, None)).collect::<Read<_>>().map(Sequence)
    }

    fn assign(&mut self, name: &Node<'a>, value: Option<Node<'a>>) -> Read {
        match self.scope.find(Kind::Data, name)? {
            Meaning::Boolean(variable) => {
                self.accesses.push((variable, true, name.span()));
                Ok(Assign(variable, self.boolean_or_guess(name, value)?))
            }
            Meaning::Constant(_) => Err(name.error(format!("`{}` cannot be set", name.text()), "this is a constant")),
            _ => value.map(|value| self.value(&value)).transpose().map(|_| Nothing),
        }
    }

    fn boolean_or_guess(&mut self, name: &Node<'a>, value: Option<Node<'a>>) -> Read<Expr> {
        value.map_or_else(|| Ok(Expr::Guess(name.span())), |value| self.boolean(&value))
    }
}
