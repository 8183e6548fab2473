//! The rules of missions that call skills, followed to the letter on a plain manager. Nothing here uses the library.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use fastrand::Rng;

use crate::support::manager::{Manager, State, Step};

pub const SECOND: u64 = 1_000_000;
/// Of every event, a second.
pub const RATE: f64 = 0.1;

/// A process, which changes as it runs. The right of `;` and `else` has not started.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Term {
    Ended(bool),
    End(bool),
    Delay(u64),
    Call(usize),
    /// A skill, the ending that it will take, and the time until then. One that never ends has neither.
    Running(usize, Option<(usize, u64)>),
    /// Whether it waits for a resource to be in a state.
    Sense(bool, usize, u32),
    Join(&'static str, Box<Term>, Box<Term>),
}

impl Term {
    fn leaves(&mut self) -> Vec<&mut Self> {
        match self {
            Self::Join(";" | "else", first, _) => first.leaves(),
            Self::Join(_, left, right) => left.leaves().into_iter().chain(right.leaves()).collect(),
            _ => vec![self],
        }
    }

    fn settle(&mut self) {
        let Self::Join(operator, left, right) = self else { return };
        left.settle();
        right.settle();
        *self = match (*operator, &**left, &**right) {
            (";", Self::Ended(true), rest) | ("else", Self::Ended(false), rest) => rest.clone(),
            ("|", Self::Ended(left), Self::Ended(right)) => Self::Ended(*left || *right),
            (";" | "else" | "#", Self::Ended(stops), _) | ("#", _, Self::Ended(stops)) => Self::Ended(*stops),
            _ => return,
        };
    }
}

pub struct World {
    pub manager: Manager,
    /// For each skill, the time that each of its successes and failures takes, which are equally likely, and last that
    /// of an interrupting phase.
    pub times: Vec<Vec<u64>>,
    /// The events that have a rate.
    pub events: Vec<String>,
    /// What the properties speak of.
    pub watch: Watch,
    pub steps: RefCell<HashMap<State, Rc<Vec<Step>>>>,
}

#[derive(Default)]
pub struct Watch {
    pub resource: (usize, u32),
    pub skill: usize,
    pub actions: [String; 2],
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Run {
    system: Term,
    /// For each skill that is being interrupted, the time left.
    stopping: Vec<Option<u64>>,
    state: State,
    is_over: bool,
    has_seen_first: bool,
    is_owed: bool,
    pub violated: [bool; 5],
}

impl World {
    /// The properties, of which all but the last can be violated only by a run's beginning.
    pub fn properties(&self) -> String {
        let Watch { resource: (resource, state), skill, actions: [first, second] } = &self.watch;
        let (is, skill) =
            (format!("{} == S{state}", self.manager.resources[*resource].name), &self.manager.skills[*skill].name);
        format!(
            "p0 = never {is} and running({skill})  p1 = never stopped({skill})  p2 = never did(aborts)
             p3 = after did({first}), never did({second})  p4 = did({first}) leads to {is}"
        )
    }

    pub fn start(&self, system: &Term) -> Run {
        let (stopping, state) = (vec![None; self.times.len()], self.manager.initial());
        Run {
            system: system.clone(),
            stopping,
            state,
            is_over: false,
            has_seen_first: false,
            is_owed: false,
            violated: [false; 5],
        }
    }

    fn find(&self, state: &State, action: &str) -> Option<Step> {
        let steps =
            self.steps.borrow_mut().entry(state.clone()).or_insert_with(|| self.manager.steps(state).into()).clone();
        steps.iter().find(|step| step.action == action).cloned()
    }

    fn take(&self, run: &mut Run, step: Step, log: &mut Vec<String>) {
        let Watch { resource: (resource, state), skill, actions } = &self.watch;
        let is = step.next[*resource] == *state;
        run.has_seen_first |= step.action == actions[0];
        run.is_owed = !is && (run.is_owed || step.action == actions[0]);
        let violated = [
            is && step.next[self.manager.phase(*skill)] > 0,
            step.stopped.contains(&self.manager.skills[*skill].name),
            step.action == "aborts",
            run.has_seen_first && step.action == actions[1],
            run.is_over && run.is_owed,
        ];
        run.violated.iter_mut().zip(violated).for_each(|(ever, now)| *ever |= now);
        let is_ready = |skill| step.next[self.manager.phase(skill)] == 0;
        for leaf in
            run.system.leaves().into_iter().filter(|leaf| matches!(leaf, Term::Running(skill, _) if is_ready(*skill)))
        {
            *leaf = Term::Ended(false);
        }
        run.stopping.iter_mut().enumerate().filter(|(skill, _)| is_ready(*skill)).for_each(|(_, left)| *left = None);
        run.state = step.next;
        run.system.settle();
        log.push(step.action);
    }

    /// Makes the next move, and tells whether there was one. `pick` chooses among a skill's endings.
    fn make_move(&self, run: &mut Run, pick: &mut dyn FnMut(usize) -> usize, log: &mut Vec<String>) -> bool {
        let (skills, state) = (&self.manager.skills, run.state.clone());
        let step = |action: &str| self.find(&state, action).expect(action);
        let mut is_called =
            |skill| run.system.leaves().iter().any(|leaf| matches!(leaf, Term::Running(it, _) if *it == skill));
        if let Some(skill) = (0..skills.len()).find(|&skill| state[self.manager.phase(skill)] == 1 && !is_called(skill))
        {
            run.stopping[skill] = self.times[skill].last().copied();
            self.take(run, step(&format!("{}.interrupt", skills[skill].name)), log);
            return true;
        } else if let Term::Ended(stops) = run.system {
            run.is_over = true;
            self.take(
                run,
                Step { action: ["aborts", "stops"][usize::from(stops)].into(), next: state, ..Step::default() },
                log,
            );
            return true;
        } else if let Some(skill) = run.stopping.iter().position(|left| *left == Some(0)) {
            self.take(run, step(&format!("{}.interrupted", skills[skill].name)), log);
            return true;
        }
        for leaf in run.system.leaves() {
            let taken;
            (*leaf, taken) = match *leaf {
                Term::End(stops) => (Term::Ended(stops), None),
                Term::Delay(0) => (Term::Ended(true), None),
                Term::Sense(waits, resource, value) if !waits || state[resource] == value => {
                    (Term::Ended(state[resource] == value), None)
                }
                Term::Call(skill) => match self.find(&state, &format!("{}.start", skills[skill].name)) {
                    None => (Term::Ended(false), None),
                    start => {
                        let ending = Some(self.times[skill].len() - 1).filter(|&count| count > 0).map(&mut *pick);
                        (Term::Running(skill, ending.map(|ending| (ending, self.times[skill][ending]))), start)
                    }
                },
                Term::Running(skill, Some((ending, 0))) => {
                    let name = &skills[skill].endings[ending].name;
                    (Term::Ended(name.contains(".success.")), Some(step(name)))
                }
                _ => continue,
            };
            match taken {
                Some(step) => self.take(run, step, log),
                None => run.system.settle(),
            }
            return true;
        }
        false
    }

    fn enabled(&self, run: &Run) -> Vec<Step> {
        self.events.iter().filter_map(|event| self.find(&run.state, event)).collect()
    }

    /// One timed run: how it is left at the horizon, whether it stopped, and its steps.
    pub fn sample(&self, system: &Term, horizon: u64, rng: &mut Rng) -> (Run, bool, Vec<String>) {
        let (mut run, mut time, mut log) = (self.start(system), 0, Vec::new());
        while !run.is_over {
            if self.make_move(&mut run, &mut |count| rng.usize(..count), &mut log) {
                continue;
            }
            let events = self.enabled(&run).into_iter();
            let event =
                events.map(|event| ((-rng.f64().ln() / RATE * SECOND as f64) as u64, event)).min_by_key(|it| it.0);
            let timer = timers(&mut run).into_iter().map(|left| *left).min().unwrap_or(u64::MAX);
            let event = event.filter(|(gap, _)| *gap < timer);
            let gap = event.as_ref().map_or(timer, |(gap, _)| *gap);
            if gap > horizon - time {
                break;
            }
            time += gap;
            timers(&mut run).into_iter().for_each(|left| *left -= gap);
            event.into_iter().for_each(|(_, event)| self.take(&mut run, event, &mut log));
        }
        let stops = run.is_over && run.system == Term::Ended(true);
        (run, stops, log)
    }

    /// Which properties some run violates, if any ending can come, any event, and any delays can end together.
    pub fn explore(&self, system: &Term) -> [bool; 5] {
        let (mut open, mut seen, mut violated) = (vec![self.start(system)], HashSet::new(), [false; 5]);
        while let Some(mut run) = open.pop() {
            violated.iter_mut().zip(std::mem::take(&mut run.violated)).for_each(|(ever, now)| *ever |= now);
            timers(&mut run).into_iter().for_each(|left| *left = 1.min(*left));
            if run.is_over || !seen.insert(run.clone()) {
                continue;
            }
            let (before, most) = (open.len(), self.times.iter().map(Vec::len).max().unwrap_or(1));
            for choice in 0..most {
                let mut next = run.clone();
                open.extend(self.make_move(&mut next, &mut |count| choice % count, &mut Vec::new()).then_some(next));
            }
            if open.len() > before {
                continue;
            }
            for event in self.enabled(&run) {
                open.push(run.clone());
                self.take(open.last_mut().unwrap(), event, &mut Vec::new());
            }
            for ending in 1..1 << timers(&mut run).len() {
                open.push(run.clone());
                timers(open.last_mut().unwrap())
                    .into_iter()
                    .enumerate()
                    .for_each(|(at, left)| *left = !ending >> at & 1);
            }
        }
        violated
    }
}

fn timers(run: &mut Run) -> Vec<&mut u64> {
    let leaves = run.system.leaves().into_iter().filter_map(|leaf| match leaf {
        Term::Delay(left) | Term::Running(_, Some((_, left))) => Some(left),
        _ => None,
    });
    leaves.chain(run.stopping.iter_mut().flatten()).collect()
}
