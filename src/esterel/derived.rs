//! The derived statements, in terms of the kernel.

use super::kernel::Statement::{self, Assign, Exit, Local, Loop, Nothing, Parallel, Pause, Sequence, Traps};
use super::kernel::{Expr, Symbols, Test, Trap, Variable};
use crate::source::Span;

/// What `await`, `abort` and their like wait for.
#[derive(Clone)]
pub struct Delay {
    pub test: Test,
    /// Whether the instant in which it starts counts.
    pub immediate: bool,
    pub count: Count,
}

#[derive(Clone)]
pub enum Count {
    /// At least 1.
    Known(u64),
    /// Uninterpreted data, so any occurrence may be the last.
    Unknown(Span),
}

pub fn when(test: Test, then: Statement) -> Statement {
    Statement::If(vec![(test, then)], Nothing.into())
}

pub fn guess(span: &Span) -> Test {
    Test { expr: Expr::Guess(span.clone()), span: span.clone(), data: true }
}

/// Runs `body` in every instant.
pub fn sustain(body: Statement, span: &Span) -> Statement {
    Loop(Sequence(vec![body, Pause(None)]).into(), span.clone())
}

pub fn halt(span: &Span) -> Statement {
    sustain(Nothing, span)
}

fn watch(before: Statement, body: Statement) -> Statement {
    Statement::Watch { before: before.into(), body: body.into(), extent: None }
}

impl Symbols {
    pub fn abort(&mut self, body: Statement, cases: Vec<(Delay, Statement)>) -> Statement {
        let (delays, handlers) = self.trapped(cases);
        Traps(self.preempt(body, delays).into(), handlers)
    }

    /// A body that ends by itself in the instant of the abortion is not followed by a handler.
    pub fn weak_abort(&mut self, body: Statement, cases: Vec<(Delay, Statement)>, span: &Span) -> Statement {
        let (ended, (delays, mut handlers)) = (self.trap(), self.trapped(cases));
        handlers.insert(0, (ended, Nothing));
        let branches = vec![Sequence(vec![body, Exit(ended)]), self.preempt(halt(span), delays)];
        Traps(Parallel(branches, None).into(), handlers)
    }

    pub fn wait(&mut self, delay: Delay) -> Statement {
        self.abort(halt(&delay.test.span), vec![(delay, Nothing)])
    }

    pub fn each(&mut self, body: Statement, delay: Delay, span: &Span) -> Statement {
        Loop(self.abort(Sequence(vec![body, halt(span)]), vec![(delay, Nothing)]).into(), span.clone())
    }

    pub fn every(&mut self, delay: Delay, body: Statement, span: &Span) -> Statement {
        Sequence(vec![self.wait(delay.clone()), self.each(body, Delay { immediate: false, ..delay }, span)])
    }

    pub fn suspend(&mut self, body: Statement, delay: Delay) -> Statement {
        let absence = Delay { test: Test { expr: !delay.test.expr.clone(), ..delay.test.clone() }, ..delay.clone() };
        let start = if delay.immediate { self.wait(absence) } else { Nothing };
        Sequence(vec![start, watch(when(delay.test, Statement::Suspend), body)])
    }

    pub fn repeat(&mut self, count: &Count, body: Statement, span: &Span) -> Statement {
        let (done, mut bits) = (self.trap(), Vec::new());
        let turn = Sequence(vec![body, self.tally(count, done, &mut bits, span)]);
        Traps(Local(Vec::new(), bits, Loop(turn.into(), span.clone()).into()).into(), vec![(done, Nothing)])
    }

    /// Gives each case a trap, which its delay exits and its statement handles.
    #[expect(clippy::type_complexity)]
    fn trapped(&mut self, cases: Vec<(Delay, Statement)>) -> (Vec<(Delay, Trap)>, Vec<(Trap, Statement)>) {
        let split = |(delay, handler)| {
            let trap = self.trap();
            ((delay, trap), (trap, handler))
        };
        cases.into_iter().map(split).unzip()
    }

    /// Runs a body until one of the delays elapses, and then exits the trap of that one instead.
    fn preempt(&mut self, body: Statement, delays: Vec<(Delay, Trap)>) -> Statement {
        let (mut start, mut before, mut bits) = (Vec::new(), Vec::new(), Vec::new());
        for (Delay { test, immediate, count }, trap) in delays {
            start.extend(immediate.then(|| when(test.clone(), Exit(trap))));
            let tally = self.tally(&count, trap, &mut bits, &test.span);
            before.push(when(test, tally));
        }
        start.push(Local(Vec::new(), bits, watch(Sequence(before), body).into()));
        Sequence(start)
    }

    /// Counts one occurrence in binary, and exits a trap at the last. Its variables are added to `declared`.
    fn tally(&mut self, count: &Count, trap: Trap, declared: &mut Vec<Variable>, span: &Span) -> Statement {
        let last = match count {
            Count::Known(count) => count - 1,
            Count::Unknown(span) => return when(guess(span), Exit(trap)),
        };
        let bits: Vec<_> = (0..u64::BITS - last.leading_zeros()).map(|_| self.variable()).collect();
        declared.extend(&bits);
        let bit = |at: usize| Expr::Variable(bits[at]);
        let is_last = Expr::All((0..bits.len()).map(|at| bit(at).is(last >> at & 1 == 1)).collect());
        let carry = |at: usize| Expr::All((0..at).map(bit).collect());
        let increment = (0..bits.len()).rev().map(|at| Assign(bits[at], !Expr::Same([bit(at), carry(at)].into())));
        let is_last = Test { expr: is_last, span: span.clone(), data: false };
        Statement::If(vec![(is_last, Exit(trap))], Sequence(increment.collect()).into())
    }
}
