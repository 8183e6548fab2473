//! Unfolds one state into its flow.

use rustc_hash::FxHashMap;

use super::graph::{Graph, Id, Op, needed};
use super::moves::basics;
use super::state::{Facts, Path, State};
use super::task::{Basic, Task};
use super::{Branch, CLOCK, Ending, Event, Flow, Halt, MAX_STATES, Next, Question, System};
use crate::net::Condition;
use crate::pars::maths::Binary;
use crate::pars::program::{Act, Kind, Law};
use crate::pars::value::Relation;
use crate::source::{Diagnostic, Span};

/// The most moves in one instant.
const MAX_MOVES: f64 = 1e6;
/// A period is cut short, into a state in the middle of an instant, after this many moves or tests on one path, or
/// this many forks in all. So loops that take no time stay loops, and independent tests do not multiply.
const PATH_MOVES: usize = 400;
const PATH_TESTS: usize = 16;
const FORKS: usize = 200;

pub struct Unfolder<'a> {
    pub system: &'a System<'a>,
    pub graph: Graph,
    pub conditions: FxHashMap<Id, Condition>,
    /// What has been asked on the way to the branch that is being made.
    pub questions: Vec<Question>,
    forks: usize,
}

pub fn flow(system: &System, mut state: State, slots: &[String]) -> Result<Flow, Diagnostic> {
    let at = state.task.iter_mut().flat_map(basics).map(|(node, _)| node).collect();
    let mut unfolder = Unfolder {
        system,
        graph: Graph::new(slots.len()),
        conditions: FxHashMap::default(),
        questions: Vec::new(),
        forks: 0,
    };
    let tree = unfolder.run(Path { state, facts: Facts::default(), period: Vec::new(), draws: 0, moves: 0 })?;
    let (ops, mut roots, mut asked) = (unfolder.graph.finish(), vec![CLOCK], Vec::new());
    tree.walk(&mut |branch| match branch {
        Branch::Test { test, .. } => roots.extend([test.left, test.right]),
        Branch::Ask(question, _) => {
            roots.extend(&question.guess);
            asked.extend(question.input.numbers().iter().chain(&question.given));
        }
        Branch::Next(next) => roots.extend(next.values.iter().chain(next.watched.iter().map(|(_, id)| id))),
        Branch::Judged(judgement) => roots.extend(judgement.measures.iter().map(|(_, id)| id)),
        Branch::End(..) | Branch::Fault(_) => {}
    });
    let mut tied = needed(&ops, roots.iter().copied());
    for (id, op) in ops.iter().enumerate() {
        tied[id] = match op {
            Op::Slot | Op::Answer(_) => true,
            Op::Draw(..) => tied[id],
            _ => op.operands().any(|operand| tied[operand]),
        };
    }
    let (needed, conditions) = (needed(&ops, roots.into_iter().chain(asked)), unfolder.conditions);
    let draws = (0..ops.len()).filter(|&id| needed[id] && matches!(ops[id], Op::Draw(..) | Op::Answer(_))).collect();
    let map = system.program.map.clone();
    Ok(Flow {
        reads: needed[..slots.len()].to_vec(),
        draws,
        tied,
        ops,
        slots: slots.to_vec(),
        at,
        tree,
        map,
        conditions,
    })
}

impl Unfolder<'_> {
    /// The branch that `attempt` gives, forked at each test that it needs.
    pub(super) fn fork(
        &mut self,
        mut path: Path,
        attempt: &impl Fn(&mut Self, &mut Path) -> Result<Branch, Halt>,
    ) -> Result<Branch, Diagnostic> {
        let earlier = self.questions.len();
        let branch = match attempt(self, &mut path) {
            Ok(branch) => branch,
            Err(Halt::Fault(error)) => Branch::Fault(error),
            Err(Halt::Wrong(error)) => return Err(error),
            Err(Halt::Undecided(test, span)) => {
                let mut side = |passed| {
                    let mut path = path.clone();
                    path.facts.learn(test, passed);
                    self.fork(path, attempt).map(Box::new)
                };
                let (yes, mut no) = (side(true)?, side(false)?);
                self.mark_collision(test, &mut no);
                Branch::Test { test, span, yes, no }
            }
        };
        Ok(self.questions.drain(earlier..).rfold(branch, |then, question| Branch::Ask(question, then.into())))
    }

    fn run(&mut self, path: Path) -> Result<Branch, Diagnostic> {
        self.fork(path, &Self::finish_period)
    }

    fn finish_period(&mut self, path: &mut Path) -> Result<Branch, Halt> {
        loop {
            match path.state.task {
                Some(Task::Stopped(_)) => return self.end(path, Ending::Stopped),
                Some(Task::Aborted(node)) => return self.end(path, Ending::Aborted(node)),
                _ if path.moves >= PATH_MOVES || self.has_stepped(path) => return self.cut(path),
                _ => {}
            }
            let asked = self.questions.len();
            match self.make_move(path).inspect_err(|_| self.questions.truncate(asked)) {
                Ok(true) => {}
                Ok(false) => break,
                Err(Halt::Undecided(..))
                    if path.moves > 0
                        && (path.facts.count() >= PATH_TESTS || self.forks >= FORKS)
                        && !self.is_drawing(path) =>
                {
                    return self.cut(path);
                }
                Err(halt) => {
                    self.forks += usize::from(matches!(halt, Halt::Undecided(..)));
                    return Err(halt);
                }
            }
        }
        if let Some(skills) = &self.system.program.skills {
            return self.pass_time(skills, path.clone());
        }
        let (ticks, task) = self.wait(path)?;
        let (clock, span) = (self.graph.binary(Binary::Add, CLOCK, ticks), self.span());
        if path.facts.is(&mut self.graph, clock, Relation::GREATER, self.system.horizon, &span)? {
            return self.end(path, Ending::Late);
        }
        path.period.push(Event::Wait(ticks));
        let (watched, manager) = (path.state.watched.clone(), Default::default());
        self.next(path, State { task: Some(task), watched, moves: None, manager }, clock)
    }

    /// Whether a move may be half made: a mixture's choice rests on a draw that a cut would forget.
    fn is_drawing(&self, path: &mut Path) -> bool {
        path.state.task.iter_mut().flat_map(basics).any(|(node, _)| {
            matches!(self.system.program.nodes[node].kind, Kind::Ran(Law::Mixture(_)) | Kind::Skill(Act::Plan(_)))
        })
    }

    /// Ends the period in the middle of an instant.
    fn cut(&mut self, path: &Path) -> Result<Branch, Halt> {
        let (mut state, mut span) = (path.state.clone(), self.span());
        state.task.iter_mut().for_each(|task| {
            task.walk(&mut |task| {
                let Task::Basic(node, basic) = task else { return };
                let place = &self.system.program.nodes[*node].span;
                if !matches!(basic, Basic::Waiting(_) | Basic::Delay(_)) {
                    span = place.clone();
                }
                // The next period will not know the facts, so a test that they decide is decided now.
                if let Basic::Compare(tests, expected) = basic
                    && let Ok(passed) = path.facts.all(&self.graph, tests, place)
                {
                    *basic = Basic::Ready(passed == *expected);
                }
                if let Basic::Tied(ticks) | Basic::Delay(ticks) = *basic
                    && self.is_free()
                    && let Ok(true) = path.facts.is(&mut self.graph, ticks, Relation::GREATER, 0.0, place)
                {
                    *basic = Basic::Waiting(self.graph.constant(1.0));
                }
            });
        });
        if self.is_free() {
            return self.next(path, state, CLOCK);
        }
        let earlier = state.moves.unwrap_or_else(|| self.graph.constant(0.0));
        let moves = self.graph.with(Binary::Add, earlier, path.moves as f64);
        if path.facts.is(&mut self.graph, moves, Relation::GREATER, MAX_MOVES, &span)? {
            let error = Diagnostic::error("over a million moves are made in one instant").at(&span, "in this loop");
            let refusal = path.period.iter().find_map(|event| match *event {
                Event::Refusal(cause) => self.system.program.cause(cause),
                _ => None,
            });
            let refusal = refusal.map(|refusal| format!("{refusal}, which takes no time; ")).unwrap_or_default();
            return Err(Halt::Fault(error.help(refusal + "only `Delay` lets time pass")));
        }
        state.moves = Some(moves);
        self.next(path, state, CLOCK)
    }

    pub(super) fn next(&mut self, path: &Path, mut state: State, clock: Id) -> Result<Branch, Halt> {
        let program = self.system.program;
        let named = program.watched.iter().zip(&state.watched).filter_map(|(watch, value)| {
            value.as_ref().map(|value| value.names(&watch.name).into_iter().zip(value.numbers()))
        });
        let watched = named.flatten().collect();
        let (values, slots) = state.generalise(program, &self.graph, clock);
        let state = self.system.intern(state, slots).ok_or_else(|| {
            let message = format!("the processes combine into more than the limit of {MAX_STATES} states");
            Halt::Fault(Diagnostic::error(message).at(&self.span(), "in this system"))
        })?;
        Ok(Branch::Next(Next { state, values, draws: path.draws, watched, period: path.period.clone() }))
    }

    pub(super) fn span(&self) -> Span {
        self.system.program.nodes[self.system.program.system].span.clone()
    }
}
