//! Random programs, each as text and as the term that the textbook's expansions give.

use fastrand::Rng;

use super::plain::Kernel::*;
use super::plain::{Expr, FIRST_LOCAL, INPUTS, OUTPUTS, Term, code};

pub fn program(seed: u64) -> (String, Term) {
    let mut writer = Writer { random: Rng::with_seed(seed), locals: 0, variables: Vec::new(), declared: 0, traps: 0 };
    let depth = writer.random.u32(2..6);
    let (text, term) = writer.statement(depth);
    (format!("module M: input {}; output {};\n{text}\nend module", INPUTS.join(", "), OUTPUTS.join(", ")), term)
}

struct Writer {
    random: Rng,
    locals: usize,
    /// Those that this branch may use.
    variables: Vec<usize>,
    declared: usize,
    traps: u32,
}

fn seq(first: Term, second: Term) -> Term {
    Seq(first, second).into()
}

fn halt() -> Term {
    Loop(code(1)).into()
}

fn name(signal: usize) -> String {
    INPUTS.iter().chain(&OUTPUTS).nth(signal).map_or_else(|| format!("S{signal}"), |name| (*name).to_owned())
}

/// A test, a count, and whether it is immediate.
struct Delay(Expr, u32, bool);

impl Delay {
    fn abort(&self, body: Term, handler: Term) -> Term {
        let later = Abort(body, self.0.clone(), self.1, handler.clone()).into();
        if self.2 { Present(self.0.clone(), handler, later).into() } else { later }
    }

    fn each(&self, body: Term) -> Term {
        Loop(Self(self.0.clone(), self.1, false).abort(seq(body, halt()), code(0))).into()
    }
}

impl Writer {
    fn signal(&mut self, first: usize) -> usize {
        if self.locals > 0 && self.random.bool() {
            return FIRST_LOCAL + self.random.usize(..self.locals);
        }
        let end = if first == 0 && self.random.u8(..3) > 0 { INPUTS.len() } else { FIRST_LOCAL };
        self.random.usize(first..end)
    }

    fn expr(&mut self, leaf: fn(&mut Self) -> (String, Expr)) -> (String, Expr) {
        let not = |expr| Expr::Not(std::rc::Rc::new(expr));
        let (a, left) = leaf(self);
        let (b, right) = leaf(self);
        match self.random.u8(..8) {
            0 => (format!("not {a}"), not(left)),
            1 => (format!("{a} and not {b}"), Expr::And(left.into(), not(right).into())),
            2 => (format!("{a} or {b}"), not(Expr::And(not(left).into(), not(right).into()))),
            _ => (a, left),
        }
    }

    fn test(&mut self) -> (String, Expr) {
        let (text, expr) = self.expr(|writer| {
            let signal = writer.signal(0);
            (name(signal), Expr::Bit(signal))
        });
        (format!("[{text}]"), expr)
    }

    fn data(&mut self) -> (String, Expr) {
        self.expr(|writer| match (writer.random.choice(&writer.variables), writer.random.u8(..8)) {
            (Some(&variable), 2..) => (format!("v{variable}"), Expr::Bit(variable)),
            (_, value) => ((value % 2 == 0).to_string(), Expr::Constant(value % 2 == 0)),
        })
    }

    fn delay(&mut self, immediate: bool) -> (String, Delay) {
        let (text, test) = self.test();
        match self.random.u32(..10) {
            count @ 2..=3 => (format!("{count} {text}"), Delay(test, count, false)),
            4..=5 if immediate => (format!("immediate {text}"), Delay(test, 1, true)),
            _ => (text, Delay(test, 1, false)),
        }
    }

    fn leaf(&mut self) -> (String, Term) {
        let signal = self.signal(INPUTS.len());
        match (self.random.u8(..16), self.random.choice(self.variables.clone())) {
            (0, _) => ("nothing".into(), code(0)),
            (1, _) => (format!("sustain {}", name(signal)), Loop(seq(Emit(signal).into(), code(1))).into()),
            (2..=3, _) => {
                let (text, delay) = self.delay(true);
                (format!("await {text}"), delay.abort(halt(), code(0)))
            }
            (4..=6, _) if self.traps > 0 => {
                let trap = self.random.u32(..self.traps);
                (format!("exit T{trap}"), code(1 + self.traps - trap))
            }
            (7..=9, Some(variable)) => {
                let (text, value) = self.data();
                (format!("v{variable} := {text}"), Assign(variable, value).into())
            }
            (..=12, _) => (format!("emit {}", name(signal)), Emit(signal).into()),
            _ => ("pause".into(), code(1)),
        }
    }

    fn statement(&mut self, depth: u32) -> (String, Term) {
        let Some(depth) = depth.checked_sub(1) else { return self.leaf() };
        match self.random.u8(..24) {
            0..=1 => self.leaf(),
            2..=4 => {
                let theirs = self.variables.split_off(self.random.usize(..=self.variables.len()));
                let (a, left) = self.statement(depth);
                let ours = std::mem::replace(&mut self.variables, theirs);
                let (b, right) = self.statement(depth);
                self.variables.extend(ours);
                (format!("[{a} || {b}]"), Par(left, right).into())
            }
            5..=6 => {
                let (signal, _) = (FIRST_LOCAL + self.locals, self.locals += 1);
                let (text, body) = self.statement(depth + u32::from(self.locals == 1));
                self.locals -= 1;
                (format!("signal {} in {text} end", name(signal)), Signal(signal, body).into())
            }
            7..=8 => {
                self.traps += 1;
                let (text, body) = self.statement(depth + u32::from(self.traps == 1));
                self.traps -= 1;
                (format!("trap T{} in {text} end trap", self.traps), Trap(body).into())
            }
            9 if self.declared < 4 => {
                let ((initial, value), variable) = (self.data(), self.declared);
                self.declared += 1;
                self.variables.push(variable);
                let (text, body) = self.statement(depth + 1);
                self.variables.retain(|&other| other != variable);
                (
                    format!("var v{variable} := {initial} : boolean in {text} end"),
                    seq(Assign(variable, value).into(), body),
                )
            }
            9..=15 => self.around(depth),
            _ => self.pair(depth),
        }
    }

    fn around(&mut self, depth: u32) -> (String, Term) {
        let (text, body) = self.statement(depth);
        match self.random.u8(..10) {
            0..=1 => (format!("loop {text} end"), Loop(body).into()),
            2..=3 => (format!("loop pause; {text} end loop"), Loop(seq(code(1), body)).into()),
            4 => {
                let (count, turn) = (self.random.usize(..4), seq(body, code(1)));
                (format!("repeat {count} times {text}; pause end"), vec![turn; count].into_iter().fold(code(0), seq))
            }
            5 => {
                let (when, delay) = self.delay(false);
                (format!("loop {text} each {when}"), delay.each(body))
            }
            6 => {
                let (when, delay) = self.delay(true);
                (format!("every {when} do {text} end"), seq(delay.abort(halt(), code(0)), delay.each(body)))
            }
            7 => {
                let (when, test) = self.test();
                let wait = Delay(Expr::Not(test.clone().into()), 1, true).abort(halt(), code(0));
                (format!("suspend {text} when immediate {when}"), seq(wait, Suspend(body, test).into()))
            }
            _ => {
                let (when, test) = self.test();
                (format!("suspend {text} when {when}"), Suspend(body, test).into())
            }
        }
    }

    fn pair(&mut self, depth: u32) -> (String, Term) {
        let ((a, first), (b, second)) = (self.statement(depth), self.statement(depth));
        match self.random.u8(..12) {
            0..=2 => {
                let (text, test) = self.test();
                (format!("present {text} then {a} else {b} end"), Present(test, first, second).into())
            }
            3..=5 if !self.variables.is_empty() => {
                let (text, test) = self.data();
                (format!("if {text} then {a} else {b} end"), If(test, first, second).into())
            }
            6 => {
                let (when, delay) = self.delay(true);
                (format!("abort {a} when {when} do {b} end abort"), delay.abort(first, second))
            }
            7 => {
                let (when, delay) = self.delay(true);
                let body = seq(Shift(Shift(first).into()).into(), code(3));
                let aborted = Trap(Par(body, delay.abort(halt(), code(2))).into());
                (
                    format!("weak abort {a} when {when} do {b} end"),
                    Trap(seq(aborted.into(), Shift(second).into())).into(),
                )
            }
            _ => (format!("{a}; {b}"), seq(first, second)),
        }
    }
}
