//! Which variables steer a mission: those on which a test, a delay or a chance can depend.

use std::collections::BTreeSet;
use std::sync::Mutex;

use super::state::State;
use super::{MAX_STATES, SURVEYED, System};
use crate::pars::program::{Act, Duration, Kind, Local, Program};
use crate::pars::value::Expr;
use crate::source::Diagnostic;

impl<'a> System<'a> {
    /// A mission that calls skills, with chance and timing as free choices.
    pub fn free(program: &'a Program) -> Result<Self, Diagnostic> {
        let (steering, states) = (Some(steering(program)), Mutex::default());
        let system = Self { program, horizon: f64::INFINITY, guarantees: Vec::new(), steering, states };
        system.intern(State::new(program), vec!["time".to_owned()]);
        system.survey(SURVEYED)?;
        Ok(system)
    }

    /// Whether it has met the limit on states.
    pub fn is_full(&self) -> bool {
        self.states().len() >= MAX_STATES
    }
}

fn steering(program: &Program) -> Vec<bool> {
    // For each variable, those from which it gets its value.
    let (mut sources, mut open) = (vec![BTreeSet::new(); program.locals.len()], BTreeSet::new());
    let mut assign = |locals: &[Local], values: &[Expr]| {
        locals.iter().zip(values).for_each(|(&local, value)| value.collect_locals(&mut sources[local]));
    };
    let mut bound = vec![false; program.nodes.len()];
    for node in &program.nodes {
        if let Kind::Then { first, results, .. } = &node.kind
            && let Kind::Let(values) = &program.nodes[*first].kind
        {
            assign(results, values);
            bound[*first] = true;
        }
    }
    for (node, is_bound) in program.nodes.iter().zip(bound) {
        match &node.kind {
            Kind::Call { process, arguments, .. } => assign(&program.processes[*process].parameters, arguments),
            Kind::Skill(Act::Plan(outcomes)) => outcomes.iter().for_each(|outcome| {
                let seconds = if let Duration::Fixed(seconds) = &outcome.duration { Some(seconds) } else { None };
                outcome.chance.iter().chain(seconds).for_each(|it| it.collect_locals(&mut open));
            }),
            Kind::Let(_) if is_bound => {}
            Kind::Then { .. } | Kind::Else { .. } | Kind::Parallel(_) | Kind::Race(_) | Kind::Skill(_) => {}
            // Where a message or a process's result goes is not followed.
            _ => open.extend(&node.free),
        }
    }
    let mut steers = vec![false; sources.len()];
    while let Some(local) = open.pop_last() {
        if !std::mem::replace(&mut steers[local], true) {
            open.extend(&sources[local]);
        }
    }
    steers
}
