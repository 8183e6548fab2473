//! The logic of each statement, after Berry's translation to circuits.
//!
//! A statement has one copy of its logic for resuming, and one more for each way in which it can start. A loop can
//! end and restart its body within one instant, and the two then share no signal, variable or synchronizer.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use indexmap::IndexSet;
use itertools::Itertools;

use crate::esterel::Guess;
use crate::esterel::faults::Sites;
use crate::esterel::kernel::{Expr, Extent, Point, Signal, Statement, Symbols, Test, Trap, Variable};
use crate::esterel::logic::{LOW, Logic};
use crate::esterel::threads::{Threads, flag};
use crate::net::{Condition, GroupId, Net, Wire};
use crate::source::Span;

/// How a statement leaves an instant. Among parallel branches, the greatest wins.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Completion {
    Done,
    Paused,
    /// With the number of traps around the one that it exits.
    Exit(Reverse<usize>),
}

type Completions = BTreeMap<Completion, Wire>;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Entry {
    Start,
    /// From where the statement rests, if it does.
    Resume,
}

/// The logic of a whole program.
pub struct Outcome {
    pub logic: Logic,
    /// The numbers that groups have after the instant. A group for which no wire is high has 0.
    pub next: Vec<(Point, Wire)>,
    pub guesses: Vec<Guess>,
    pub ties: Vec<[GroupId; 2]>,
    pub sites: Sites,
}

pub struct Control<'a> {
    net: &'a mut Net,
    symbols: &'a Symbols,
    threads: &'a Threads,
    logic: Logic,
    next: Vec<(Point, Wire)>,
    guesses: Vec<Guess>,
    ties: IndexSet<[GroupId; 2]>,
    sites: Sites,
    thread: GroupId,
    /// By signal: its present incarnation.
    signals: Vec<Wire>,
    /// By signal: its own group, or else the first thread that used it.
    anchors: Vec<Option<GroupId>>,
    /// By variable: its value after the statements so far, which are translated in the order in which they run.
    values: Vec<Wire>,
    /// By trap, while it is open.
    exits: Vec<Completion>,
    open_traps: usize,
}

impl<'a> Control<'a> {
    pub fn new(net: &'a mut Net, symbols: &'a Symbols, threads: &'a Threads, main: GroupId) -> Self {
        let mut logic = Logic::new();
        Self {
            signals: symbols.signals.iter().map(|_| logic.signal()).collect(),
            anchors: vec![None; symbols.signals.len()],
            values: vec![LOW; symbols.variables],
            exits: vec![Completion::Done; symbols.traps],
            next: Vec::new(),
            guesses: Vec::new(),
            ties: IndexSet::new(),
            sites: Sites::default(),
            open_traps: 0,
            thread: main,
            logic,
            net,
            symbols,
            threads,
        }
    }

    pub fn input(&mut self, signal: Signal, group: GroupId) {
        let present = self.at((group, 1));
        self.logic.drive(self.signals[signal], present);
        self.anchors[signal] = Some(group);
    }

    /// An output that is an input too is emitted whenever it is present, whoever made it so.
    pub fn output(&mut self, signal: Signal, group: GroupId) {
        self.next.push(((group, 1), self.signals[signal]));
        self.anchors[signal] = Some(group);
    }

    pub fn run(mut self, body: &Statement) -> Outcome {
        self.enter(body, Entry::Resume, !LOW);
        let Self { mut logic, mut next, guesses, ties, sites, .. } = self;
        for guess in &guesses {
            // An answer to a question that was not asked would only multiply the states.
            let answer = logic.test(Condition::is(guess.group, 1));
            next.push(((guess.group, 1), logic.and(guess.asked, answer)));
        }
        Outcome { logic, next, guesses, ties: ties.into_iter().sorted_by_key(|tie| tie[0]).collect(), sites }
    }

    /// The logic of a statement that starts or resumes if `go` is high.
    fn enter(&mut self, statement: &Statement, entry: Entry, go: Wire) -> Completions {
        if go == LOW {
            return Completions::new();
        }
        let only = |completion| Completions::from([(completion, go)]);
        match (statement, entry) {
            (Statement::Sequence(parts), _) => self.sequence(parts, entry, go),
            (Statement::Parallel(branches, placed), _) => {
                self.parallel(branches, placed.as_ref().expect(PLACED), entry, go)
            }
            (Statement::Loop(body, span), _) => self.looping(body, span, entry, go),
            (Statement::Traps(body, handlers), _) => self.traps(body, handlers, entry, go),
            (Statement::Local(signals, variables, body), _) => self.local(signals, variables, body, entry, go),
            (Statement::If(cases, otherwise), _) => self.branch(cases, otherwise, entry, go),
            (Statement::Watch { body, .. }, Entry::Start) => self.enter(body, entry, go),
            (Statement::Watch { before, body, extent }, Entry::Resume) => {
                self.watch(before, body, extent.as_ref().expect(PLACED), go)
            }
            (Statement::Pause(point), Entry::Start) => {
                self.next.push((point.expect(PLACED), go));
                only(Completion::Paused)
            }
            (Statement::Pause(point), Entry::Resume) => {
                [(Completion::Done, self.resting(point.expect(PLACED), go))].into()
            }
            (_, Entry::Resume) => Completions::new(),
            (Statement::Nothing, _) => only(Completion::Done),
            (Statement::Suspend, _) => only(Completion::Paused),
            (&Statement::Exit(trap), _) => only(self.exits[trap]),
            (Statement::Emit(signal, span), _) => {
                let wire = self.signal(*signal);
                self.logic.drive(wire, go);
                self.sites.emissions.push((go, wire, span.clone(), self.symbols.signals[*signal].clone()));
                only(Completion::Done)
            }
            (Statement::Assign(variable, expr), _) => {
                let value = self.evaluate(expr, go);
                self.values[*variable] = self.logic.select(go, value, self.values[*variable]);
                only(Completion::Done)
            }
        }
    }

    /// Enters a part, and adds its completions to those of the whole.
    fn enter_part(&mut self, part: &Statement, entry: Entry, go: Wire, whole: &mut Completions) {
        for (completion, wire) in self.enter(part, entry, go) {
            let known = whole.entry(completion).or_insert(LOW);
            *known = self.logic.or(*known, wire);
        }
    }

    /// Starts a part if `go` is high, and resumes it too if the whole is being resumed.
    fn follow(&mut self, part: &Statement, go: Wire, (entry, resume): (Entry, Wire), whole: &mut Completions) {
        self.enter_part(part, Entry::Start, go, whole);
        if entry == Entry::Resume {
            self.enter_part(part, entry, resume, whole);
        }
    }

    fn sequence(&mut self, parts: &[Statement], entry: Entry, go: Wire) -> Completions {
        let mut whole = Completions::from_iter((entry == Entry::Start).then_some((Completion::Done, go)));
        for part in parts {
            let reached = take(&mut whole, Completion::Done);
            self.follow(part, reached, (entry, go), &mut whole);
        }
        whole
    }

    fn branch(&mut self, cases: &[(Test, Statement)], otherwise: &Statement, entry: Entry, go: Wire) -> Completions {
        let (mut whole, mut untaken) = (Completions::new(), if entry == Entry::Start { go } else { LOW });
        for (test, case) in cases {
            let passed = if untaken == LOW { LOW } else { self.test(test, untaken) };
            let taken = self.logic.and(untaken, passed);
            untaken = self.logic.and(untaken, !passed);
            self.follow(case, taken, (entry, go), &mut whole);
        }
        self.follow(otherwise, untaken, (entry, go), &mut whole);
        whole
    }

    fn looping(&mut self, body: &Statement, span: &Span, entry: Entry, go: Wire) -> Completions {
        let mut whole = self.enter(body, entry, go);
        if entry == Entry::Resume {
            let again = take(&mut whole, Completion::Done);
            self.enter_part(body, Entry::Start, again, &mut whole);
        }
        self.sites.loops.extend(whole.remove(&Completion::Done).map(|endless| (endless, span.clone())));
        whole
    }

    fn traps(&mut self, body: &Statement, handlers: &[(Trap, Statement)], entry: Entry, go: Wire) -> Completions {
        for (trap, _) in handlers {
            self.exits[*trap] = Completion::Exit(Reverse(self.open_traps));
            self.open_traps += 1;
        }
        let mut whole = self.enter(body, entry, go);
        self.open_traps -= handlers.len();
        let exited = handlers.iter().map(|(trap, _)| take(&mut whole, self.exits[*trap])).collect_vec();
        handlers
            .iter()
            .zip(exited)
            .for_each(|((_, handler), exited)| self.follow(handler, exited, (entry, go), &mut whole));
        whole
    }

    fn local(
        &mut self,
        signals: &[Signal],
        variables: &[Variable],
        body: &Statement,
        entry: Entry,
        go: Wire,
    ) -> Completions {
        signals.iter().for_each(|&signal| self.signals[signal] = self.logic.signal());
        for &variable in variables {
            let group = self.threads.variables[variable];
            self.values[variable] = if entry == Entry::Start { LOW } else { self.at((group, 1)) };
            self.ties.insert([self.thread, group]);
        }
        let whole = self.enter(body, entry, go);
        for &variable in variables {
            let kept = self.logic.and(*whole.get(&Completion::Paused).unwrap_or(&LOW), self.values[variable]);
            self.next.push(((self.threads.variables[variable], 1), kept));
        }
        whole
    }

    fn watch(&mut self, before: &Statement, body: &Statement, extent: &Extent, go: Wire) -> Completions {
        let active = self.logic.test(extent.active.clone());
        let resumed = self.logic.and(go, active);
        let mut whole = self.enter(before, Entry::Start, resumed);
        if let Some(&suspended) = whole.get(&Completion::Paused) {
            for &point in &self.threads.points[extent.points.clone()] {
                let kept = self.resting(point, suspended);
                self.next.push((point, kept));
            }
        }
        let allowed = take(&mut whole, Completion::Done);
        self.enter_part(body, Entry::Resume, allowed, &mut whole);
        whole
    }

    fn parallel(
        &mut self,
        branches: &[Statement],
        placed: &(Point, Vec<GroupId>),
        entry: Entry,
        go: Wire,
    ) -> Completions {
        let (parent, first, (point, threads)) = (self.thread, self.next.len(), placed);
        let go = if entry == Entry::Start { go } else { self.resting(*point, go) };
        // For each branch, whether it has come to at most the completion at hand.
        let (mut within, mut parts) = (Vec::new(), Vec::new());
        for (branch, &thread) in branches.iter().zip(threads) {
            self.thread = thread;
            self.ties.insert([thread, parent]);
            within.push(if entry == Entry::Start { LOW } else { self.at((thread, 0)) });
            parts.push(self.enter(branch, entry, go));
        }
        self.thread = parent;

        let mut whole = Completions::new();
        for &completion in parts.iter().flat_map(Completions::keys).sorted().dedup() {
            let wires = parts.iter().map(|part| *part.get(&completion).unwrap_or(&LOW)).collect_vec();
            within.iter_mut().zip(&wires).for_each(|(within, &wire)| *within = self.logic.or(*within, wire));
            let (some, all) = (self.logic.any(wires), self.logic.all(within.iter().copied()));
            whole.insert(completion, self.logic.and(some, all));
        }
        // An exit lets the other branches finish the instant, but they rest nowhere.
        let exited = self.logic.any(whole.iter().filter(|(it, _)| **it > Completion::Paused).map(|(_, &wire)| wire));
        self.next[first..].iter_mut().for_each(|(_, wire)| *wire = self.logic.and(*wire, !exited));
        self.next.extend(whole.get(&Completion::Paused).map(|&paused| (*point, paused)));
        whole
    }

    fn test(&mut self, test: &Test, go: Wire) -> Wire {
        let value = self.evaluate(&test.expr, go);
        self.sites.tests.push((go, value, test.span.clone()));
        // This is `value` where `go` is high, and undecided where `go` is.
        if test.data { self.logic.select(go, value, go) } else { value }
    }

    fn evaluate(&mut self, expr: &Expr, go: Wire) -> Wire {
        match expr {
            &Expr::Constant(value) => {
                if value {
                    !LOW
                } else {
                    LOW
                }
            }
            &Expr::Present(signal) => self.signal(signal),
            &Expr::Variable(variable) => self.values[variable],
            Expr::Not(inner) => !self.evaluate(inner, go),
            Expr::All(parts) => {
                let (mut values, mut needed) = (Vec::new(), go);
                for part in parts {
                    let value = self.evaluate(part, needed);
                    needed = self.logic.and(needed, value);
                    values.push(value);
                }
                self.logic.all(values)
            }
            Expr::Same(sides) => {
                let [left, right] = sides.each_ref().map(|side| self.evaluate(side, go));
                self.logic.select(left, right, !right)
            }
            Expr::Guess(span) => {
                let group = flag(self.net, format!("guess {}", self.guesses.len()), ["false", "true"]);
                self.guesses.push(Guess { group, asked: go, span: span.clone() });
                self.ties.insert([self.thread, group]);
                self.at((group, 1))
            }
        }
    }

    fn signal(&mut self, signal: Signal) -> Wire {
        let anchor = *self.anchors[signal].get_or_insert(self.thread);
        if anchor != self.thread {
            self.ties.insert([self.thread.max(anchor), self.thread.min(anchor)]);
        }
        self.signals[signal]
    }

    fn at(&mut self, (group, value): Point) -> Wire {
        self.logic.test(Condition::is(group, value))
    }

    fn resting(&mut self, point: Point, go: Wire) -> Wire {
        let there = self.at(point);
        self.logic.and(go, there)
    }
}

const PLACED: &str = "the threads were placed before";

fn take(completions: &mut Completions, completion: Completion) -> Wire {
    completions.remove(&completion).unwrap_or(LOW)
}
