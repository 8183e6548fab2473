//! Esterel's constructive semantics by rewriting: what a term must do, what it can do, and what it becomes.

use std::rc::Rc;

/// Signals are bits: the inputs come first, then the outputs, then the local ones.
pub const INPUTS: [&str; 2] = ["A", "B"];
pub const OUTPUTS: [&str; 3] = ["X", "Y", "Z"];
pub const FIRST_LOCAL: usize = INPUTS.len() + OUTPUTS.len();

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Expr {
    /// A signal or a variable.
    Bit(usize),
    Constant(bool),
    Not(Rc<Expr>),
    And(Rc<Expr>, Rc<Expr>),
}

pub type Term = Rc<Kernel>;

#[derive(Debug, PartialEq, Eq, Hash)]
pub enum Kernel {
    /// 0 is `nothing`, 1 is `pause`, 2 exits the nearest trap, and so on.
    Code(u32),
    Emit(usize),
    Present(Expr, Term, Term),
    Assign(usize, Expr),
    If(Expr, Term, Term),
    Seq(Term, Term),
    Par(Term, Term),
    Loop(Term),
    Trap(Term),
    /// Makes exits pass one more trap.
    Shift(Term),
    Signal(usize, Term),
    Suspend(Term, Expr),
    /// A `Suspend` after its first instant.
    Resumed(Term, Expr),
    /// With a count and a handler.
    Abort(Term, Expr, u32, Term),
}

use Kernel::*;

pub fn code(code: u32) -> Term {
    Code(code).into()
}

/// Which bits are known, and their values.
#[derive(Clone, Copy)]
struct Known(u64, u64);

impl Expr {
    fn value(&self, Known(known, values): Known) -> Option<bool> {
        match self {
            Self::Bit(bit) => (known >> bit & 1 == 1).then_some(values >> bit & 1 == 1),
            Self::Constant(value) => Some(*value),
            Self::Not(inner) => inner.value(Known(known, values)).map(|value| !value),
            Self::And(a, b) => match [a, b].map(|it| it.value(Known(known, values))) {
                [Some(false), _] | [_, Some(false)] => Some(false),
                [a, b] => a.and(b),
            },
        }
    }
}

struct Reaction {
    must: u64,
    can: u64,
    /// The code that it must end with, and those that it can.
    code: Option<u32>,
    codes: u64,
    stuck: bool,
    next: Term,
}

impl Reaction {
    fn ending(end: u32, sure: bool) -> Self {
        Self { must: 0, can: 0, code: sure.then_some(end), codes: 1 << end, stuck: false, next: code(0) }
    }

    fn and(self, other: &Self) -> Self {
        Self { must: self.must | other.must, can: self.can | other.can, stuck: self.stuck || other.stuck, ..self }
    }

    fn codes(&self) -> impl Iterator<Item = u32> {
        (0..64).filter(|code| self.codes >> code & 1 == 1)
    }

    fn recoded(self, change: fn(u32) -> u32) -> Self {
        Self { code: self.code.map(change), codes: self.codes().fold(0, |all, code| all | 1 << change(code)), ..self }
    }

    /// If it pauses, it becomes `wrap` of what it became.
    fn within(self, wrap: impl FnOnce(Term) -> Kernel) -> Self {
        Self { next: if self.code == Some(1) { wrap(self.next.clone()).into() } else { code(0) }, ..self }
    }
}

/// `sure` says whether the term is known to run. Only then are variables read and set.
fn react(term: &Term, sure: bool, signals: Known, store: &mut u64) -> Reaction {
    let data = Known(u64::MAX, *store);
    let mut run = |term: &Term, sure| react(term, sure, signals, store);
    let mut branch = |value, then, otherwise| match value {
        Some(value) => run(if value { then } else { otherwise }, sure),
        None => {
            let (then, otherwise) = (run(then, false), run(otherwise, false));
            Reaction { codes: then.codes | otherwise.codes, ..then.and(&otherwise) }
        }
    };
    match &**term {
        Code(end) => Reaction::ending(*end, sure),
        Emit(signal) => Reaction { must: u64::from(sure) << signal, can: 1 << signal, ..Reaction::ending(0, sure) },
        Present(test, then, otherwise) => branch(test.value(signals), then, otherwise),
        If(test, then, otherwise) => branch(test.value(data).filter(|_| sure), then, otherwise),
        Assign(variable, value) => {
            if sure {
                *store = *store & !(1 << variable) | u64::from(value.value(data).unwrap()) << variable;
            }
            Reaction::ending(0, sure)
        }
        Seq(first, second) => {
            let first = run(first, sure);
            if first.codes & 1 == 0 {
                return first.within(|first| Seq(first, second.clone()));
            }
            let second = run(second, first.code == Some(0));
            Reaction { codes: first.codes & !1 | second.codes, ..second.and(&first) }
        }
        Par(left, right) => {
            let (left, right) = (run(left, sure), run(right, sure));
            let codes = left.codes().flat_map(|a| right.codes().map(move |b| 1 << a.max(b))).fold(0, |a, b| a | b);
            let code = left.code.zip(right.code).map(|(a, b)| a.max(b));
            Reaction { code, codes, ..left.and(&right) }.within(|left| Par(left, right.next))
        }
        Loop(body) => {
            let turn = run(body, sure).within(|rest| Seq(rest, term.clone()));
            Reaction { code: turn.code.filter(|&code| code > 0), codes: turn.codes & !1, ..turn }
        }
        Trap(body) => {
            run(body, sure).within(Trap).recoded(|code| [0, 1, 0].get(code as usize).map_or_else(|| code - 1, |&it| it))
        }
        Shift(body) => run(body, sure).within(Shift).recoded(|code| if code < 2 { code } else { code + 1 }),
        Suspend(body, test) => run(body, sure).within(|rest| Resumed(rest, test.clone())),
        Resumed(body, test) => {
            branch(test.value(signals), &Seq(code(1), term.clone()).into(), &Suspend(body.clone(), test.clone()).into())
        }
        Abort(body, test, count, handler) => run(body, sure).within(|rest| {
            let again = |count| Abort(rest.clone(), test.clone(), count, handler.clone()).into();
            Present(test.clone(), if *count == 1 { handler.clone() } else { again(count - 1) }, again(*count))
        }),
        Signal(signal, body) => {
            let (bit, Known(known, values)) = (1 << signal, signals);
            let probe = react(body, sure, Known(known & !bit, values), &mut store.clone());
            let decided = probe.must & bit != 0 || probe.can & bit == 0;
            let signals = Known(if decided { known | bit } else { known & !bit }, values & !bit | probe.must & bit);
            let inner = react(body, sure, signals, store);
            let stuck = inner.stuck || sure && !decided;
            if *signal < FIRST_LOCAL {
                return Reaction { stuck, ..inner };
            }
            Reaction { must: inner.must & !bit, can: inner.can & !bit, stuck, ..inner }
                .within(|rest| Signal(*signal, rest))
        }
    }
}

/// A program between instants, and its variables.
pub type State = (Term, u64);

/// The outputs and the next state, unless the instant is not constructive or never ends.
pub fn instant((term, store): &State, inputs: u64) -> Option<(u64, State)> {
    let term = (INPUTS.len()..FIRST_LOCAL).fold(term.clone(), |term, output| Signal(output, term).into());
    let mut store = *store;
    let reaction = react(&term, true, Known((1 << INPUTS.len()) - 1, inputs), &mut store);
    (reaction.code.is_some() && !reaction.stuck).then(|| (reaction.must >> INPUTS.len(), (reaction.next, store)))
}
