//! The passing of time in a mission that calls skills: a delay ends or an event happens, by chance or by free choice.
//!
//! Events have no memory, so they need no timers. Each wait draws the time to the next of those that are enabled.

use super::draw::bisect;
use super::graph::{Id, Noise, Op};
use super::manager::truth;
use super::moves::{basics, replace};
use super::state::{Facts, Path, State};
use super::task::{Basic, Task};
use super::unfold::Unfolder;
use super::{Branch, CLOCK, Ending, Event, Halt, Test};
use crate::net::{Condition, TransitionId};
use crate::pars::maths::{Binary, Unary};
use crate::pars::program::{NodeId, Skills, TICKS_PER_SECOND};
use crate::pars::value::Relation;
use crate::source::Span;

/// A wait that can end in more ways than this is a period of its own, which all the moves that lead to it then share.
const FEW_WAKES: usize = 7;

/// A delay's position among the basic processes, its node, and the ticks that it has left.
type Timer = (usize, NodeId, Id);

/// What ends a wait.
enum Wake {
    /// The timer at this place in their list, and no earlier one.
    Timer(usize),
    Event(TransitionId),
}

impl Unfolder<'_> {
    /// Whether chance and timing are free choices.
    pub(super) fn is_free(&self) -> bool {
        self.system.steering.is_some()
    }

    /// Whether the period has had the one step that it may have.
    pub(super) fn has_stepped(&self, path: &Path) -> bool {
        self.is_free() && path.period.iter().any(|event| matches!(event, Event::Step(..)))
    }

    /// Tests for a number that would be an error. A free choice is never taken to give one.
    pub(super) fn is_wrong(
        &mut self,
        facts: &Facts,
        id: Id,
        relation: Relation,
        bound: f64,
        span: &Span,
    ) -> Result<bool, Halt> {
        Ok(!(self.is_free() && self.graph.known(id).is_none())
            && facts.is(&mut self.graph, id, relation, bound, span)?)
    }

    pub(super) fn fresh(&mut self, noise: Noise, draws: &mut u64) -> Id {
        *draws += 1;
        self.graph.add(Op::Draw(noise, *draws - 1))
    }

    pub(super) fn pass_time(&mut self, skills: &Skills, mut path: Path) -> Result<Branch, Halt> {
        let mut task = path.state.task.take().expect("a system that cannot move has started");
        let basics = basics(&mut task);
        let timer = |(position, (node, basic)): (usize, &(NodeId, Basic))| match basic {
            Basic::Delay(ticks) | Basic::Waiting(ticks) | Basic::Tied(ticks) => Some((position, *node, *ticks)),
            _ => None,
        };
        let timers: Vec<_> = basics.iter().enumerate().filter_map(timer).collect();
        if basics.iter().all(|(_, basic)| matches!(basic, Basic::In(_) | Basic::Out(..))) {
            return Err(Halt::Fault(self.deadlock(&basics)));
        }
        path.state.manager.is_at_rest = path.moves > 0 && timers.len() + skills.rates.len() > FEW_WAKES;
        if path.state.manager.is_at_rest {
            let any = self.is_free().then(|| self.graph.constant(1.0));
            let waiting = |(position, node, left)| (position, Task::Basic(node, Basic::Waiting(any.unwrap_or(left))));
            replace(&mut task, timers.into_iter().map(waiting));
            return self.next(&path, State { task: Some(task), moves: None, ..path.state.clone() }, CLOCK);
        }
        let woken = match self.is_free() {
            true => self.choose_wake(skills, &timers, &mut path)?,
            false => self.draw_wake(skills, &timers, &mut path)?,
        };
        let Some((ticks, wake)) = woken else { return self.end(&path, Ending::Late) };
        let mut changes = Vec::new();
        for (at, &(position, node, left)) in timers.iter().enumerate() {
            let is_tied = matches!(wake, Wake::Timer(first) if first < at);
            let left = match (self.is_free(), is_tied) {
                (true, true) => self.fresh(Noise::Normal, &mut path.draws),
                (true, false) => self.graph.constant(1.0),
                (false, _) => self.graph.binary(Binary::Subtract, left, ticks),
            };
            let basic = match wake {
                Wake::Timer(first) if first == at => Basic::Ready(true),
                _ if is_tied => Basic::Tied(left),
                _ => Basic::Waiting(left),
            };
            changes.push((position, Task::Basic(node, basic)));
        }
        replace(&mut task, changes);
        // Where timing is free, a wait says that the mission is not merely being held up by one event after another.
        if !self.is_free() || path.moves > 0 || timers.is_empty() {
            path.period.push(Event::Wait(ticks));
        }
        if let Wake::Event(event) = wake {
            self.step(skills, event, None, &mut task, &mut path)?;
            task = self.settle(Some(task), &mut path)?;
        }
        let clock = self.graph.binary(Binary::Add, CLOCK, ticks);
        self.next(&path, State { task: Some(task), moves: None, ..path.state.clone() }, clock)
    }

    /// What happens next and in how many ticks, unless nothing does before the horizon.
    fn draw_wake(&mut self, skills: &Skills, timers: &[Timer], path: &mut Path) -> Result<Option<(Id, Wake)>, Halt> {
        let (span, marking) = (self.span(), path.state.manager.marking(&skills.net, &mut self.graph));
        let least = timers.iter().map(|&(.., ticks)| ticks).reduce(|a, b| self.graph.binary(Binary::Min, a, b));
        let least = least.unwrap_or_else(|| self.graph.constant(f64::INFINITY));
        let (mut sums, mut total) = (Vec::new(), self.graph.constant(0.0));
        for &(event, rate) in &skills.rates {
            let enabled = truth(&mut self.graph, &skills.net[event].guard, &marking);
            let rate = self.graph.with(Binary::Multiply, enabled, rate);
            total = self.graph.binary(Binary::Add, total, rate);
            sums.push(total);
        }
        let mut gap = None;
        if self.graph.known(total) != Some(0.0) {
            let draw = self.fresh(Noise::Uniform, &mut path.draws);
            let log = self.graph.unary(Unary::Log, draw);
            let scaled = self.graph.with(Binary::Multiply, log, -TICKS_PER_SECOND);
            let exact = self.graph.binary(Binary::Divide, scaled, total);
            if path.facts.decide(&self.graph, Test { left: exact, relation: Relation::LESS, right: least }, &span)? {
                gap = Some(self.graph.unary(Unary::Floor, exact));
            }
        }
        let ticks = gap.unwrap_or(least);
        let clock = self.graph.binary(Binary::Add, CLOCK, ticks);
        if (gap.is_none() && timers.is_empty())
            || path.facts.is(&mut self.graph, clock, Relation::GREATER, self.system.horizon, &span)?
        {
            return Ok(None);
        } else if gap.is_some() {
            let draw = self.fresh(Noise::Uniform, &mut path.draws);
            let left = self.graph.binary(Binary::Multiply, draw, total);
            let is_among = |count: usize| Test { left, relation: Relation::LESS, right: sums[count - 1] };
            let event = bisect(sums.len(), |count| path.facts.decide(&self.graph, is_among(count), &span))?;
            return Ok(Some((ticks, Wake::Event(skills.rates[event].0))));
        }
        let first = bisect(timers.len(), |count| {
            let mut least_of = |timers: &[Timer]| {
                timers[1..].iter().fold(timers[0].2, |least, timer| self.graph.binary(Binary::Min, least, timer.2))
            };
            let (left, right) = (least_of(&timers[..count]), least_of(&timers[count..]));
            path.facts.decide(&self.graph, Test { left, relation: Relation::AT_MOST, right }, &span)
        })?;
        Ok(Some((ticks, Wake::Timer(first))))
    }

    /// Any timer or event. Whether an event is enabled is left to the net.
    fn choose_wake(&mut self, skills: &Skills, timers: &[Timer], path: &mut Path) -> Result<Option<(Id, Wake)>, Halt> {
        let some_event = || Condition::any(skills.rates.iter().map(|&(event, _)| skills.net[event].guard.clone()));
        if timers.is_empty() && !self.senses(skills, &some_event(), path)? {
            return Ok(None);
        }
        let span = self.span();
        let chosen = bisect(timers.len() + skills.rates.len(), |_| {
            let draw = self.fresh(Noise::Normal, &mut path.draws);
            path.facts.is(&mut self.graph, draw, Relation::LESS, 0.0, &span)
        })?;
        let wake = chosen.checked_sub(timers.len()).map_or(Wake::Timer(chosen), |at| Wake::Event(skills.rates[at].0));
        Ok(Some((self.graph.constant(0.0), wake)))
    }
}
