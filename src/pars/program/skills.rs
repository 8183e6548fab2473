//! The skillsets that a mission calls, and what it says of their skills and events.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Law, Monitor, NodeId, Port};
use crate::logic::{Inputs, Requirements};
use crate::net::{Condition, Net, TransitionId};
use crate::pars::value::Expr;
use crate::skillset::{self, Compiled, Input};
use crate::source::{Diagnostic, Error, Source, Span};

/// The mission's own steps, which follow the skillsets' in the net and change nothing. After the last, it takes no
/// step for ever.
const OWN_STEPS: [&str; 3] = ["stops", "aborts", "idles"];

#[derive(Debug)]
pub struct Skills {
    pub compiled: Compiled,
    /// The skillsets' net and the mission's own steps. These are never enabled, so that `enabled` and `deadlock` keep
    /// speaking of the skillsets.
    pub net: Net,
    /// By position in the skillsets.
    pub skills: Vec<Skill>,
    /// The events that happen, each with how often a second it does while it is enabled.
    pub rates: Vec<(TransitionId, f64)>,
    pub skillset_files: Vec<Arc<Source>>,
    pub property_files: Vec<Arc<Source>>,
    /// What those state.
    pub requirements: Requirements,
    /// Those that the guarantees need.
    pub monitors: Vec<Monitor>,
    pub warnings: Vec<Diagnostic>,
    actions: FxHashMap<String, TransitionId>,
}

#[derive(Debug)]
pub struct Skill {
    pub start: TransitionId,
    pub interrupt: TransitionId,
    /// The [`Act::End`] that follows if its process stops, and if it aborts.
    pub ends: [Option<NodeId>; 2],
    /// The [`Act::Plan`] of its interrupting phase, if it has one.
    pub stopping: Option<NodeId>,
}

/// A process that involves the skillsets.
#[derive(Debug)]
pub enum Act {
    /// Asks for a start, and aborts if it is refused.
    Start(Arc<Caller>),
    /// The skill that was just started, with the call of its process.
    Run(Arc<Caller>, NodeId),
    /// Draws how and when a skill ends. With no outcome, it never does.
    Plan(Vec<Outcome>),
    /// Takes an ending, which ends the skill's caller too.
    End { skill: usize, action: TransitionId, succeeds: bool },
    /// Stops if the condition holds. Otherwise it waits for that, or aborts.
    Sense { condition: Condition, waits: bool },
    /// The node for the skillset that a port is connected to, each given by the port of its name.
    Robot(Port, Vec<(Port, NodeId)>),
    /// Never runs: it is where an abort begins, with the reason in words.
    Cause(String),
}

/// One call of a skill.
#[derive(Debug)]
pub struct Caller {
    pub skill: usize,
    /// An [`Act::Cause`] under the whole name of each precondition, invariant and failure, of the skill for being
    /// busy, and of its start for having infeasible effects.
    pub causes: FxHashMap<String, NodeId>,
}

#[derive(Debug)]
pub struct Outcome {
    /// If there is none, it has what the others leave.
    pub chance: Option<Expr>,
    pub duration: Duration,
    /// A `Then` that goes on with the [`Act::End`].
    pub then: NodeId,
}

#[derive(Debug)]
pub enum Duration {
    Drawn(Law),
    Fixed(Expr),
    /// No time in a timed run, and any where timing is free.
    Unstated,
}

impl Act {
    /// The nodes that it starts.
    pub fn parts(&self) -> Vec<NodeId> {
        match self {
            Self::Run(_, body) => vec![*body],
            Self::Robot(_, nodes) => nodes.iter().map(|&(_, node)| node).collect(),
            _ => Vec::new(),
        }
    }
}

impl Outcome {
    pub fn expressions(&self) -> Vec<&Expr> {
        let duration = match &self.duration {
            Duration::Drawn(law) => law.expressions(),
            Duration::Fixed(seconds) => vec![seconds],
            Duration::Unstated => Vec::new(),
        };
        duration.into_iter().chain(&self.chance).collect()
    }
}

impl Skills {
    /// Skillsets of which the mission has yet to say anything.
    pub fn load(skillsets: &[Input], property_files: Vec<Arc<Source>>) -> Result<Self, Error> {
        let skillset::Loaded { system, warnings, sources } = skillset::load(skillsets)?;
        let compiled = skillset::compile(system)?;
        let mut net = compiled.net.clone();
        OWN_STEPS.into_iter().for_each(|name| _ = net.add_transition(name, Condition::FALSE, Vec::new()));
        let actions: FxHashMap<_, _> = net.transition_ids().map(|action| (net[action].name.clone(), action)).collect();
        let skills = compiled.system.skills.iter().map(|skill| {
            let [start, interrupt] = ["start", "interrupt"].map(|step| actions[&format!("{}.{step}", skill.label)]);
            Skill { start, interrupt, ends: [None; 2], stopping: None }
        });
        let inputs = Inputs { files: &property_files, formulas: &[], checks: &skillset::Kind::allowable() };
        let requirements = read_requirements(inputs, &net, &compiled, &[])?;
        Ok(Self {
            skills: skills.collect(),
            rates: Vec::new(),
            skillset_files: sources,
            monitors: Vec::new(),
            compiled,
            net,
            property_files,
            requirements,
            warnings,
            actions,
        })
    }

    pub fn sources(&self) -> impl Iterator<Item = &Arc<Source>> {
        self.skillset_files.iter().chain(&self.property_files)
    }

    /// Reads other property files, as its own were read. On the nets of the result, the mission's own steps are enabled.
    pub fn read(&self, inputs: Inputs, omitted: &[Span]) -> Result<Requirements, Error> {
        let mut requirements = read_requirements(inputs, &self.net, &self.compiled, omitted)?;
        for net in requirements.views.iter_mut().map(|view| &mut view.net).chain([&mut requirements.net]) {
            let own = &mut Arc::make_mut(net).transitions[self.compiled.net.transitions.len()..];
            own.iter_mut().for_each(|step| step.guard = Condition::TRUE);
        }
        Ok(requirements)
    }

    /// The action with this whole name, which the skillsets have.
    pub fn action(&self, name: &str) -> TransitionId {
        self.actions[name]
    }

    /// The step with which the mission ends.
    pub fn ending(&self, stops: bool) -> TransitionId {
        self.action(OWN_STEPS[usize::from(!stops)])
    }

    /// The step of a mission that takes no other for ever.
    pub fn idling(&self) -> TransitionId {
        self.action(OWN_STEPS[2])
    }

    /// Whether a step is the mission's own.
    pub fn is_own(&self, action: TransitionId) -> bool {
        action.index() >= self.compiled.net.transitions.len()
    }
}

/// Reads property files without their assumptions. The mission is the client and says what the world does, so an
/// assumption could only hide one of its runs.
fn read_requirements(inputs: Inputs, net: &Net, compiled: &Compiled, omitted: &[Span]) -> Result<Requirements, Error> {
    let assuming = Requirements::read_without(inputs, net, &compiled.vocabulary, omitted)?;
    let assumed: Vec<_> = assuming.assumptions.iter().map(|assumption| assumption.span.clone()).collect();
    let Some(first) = assumed.first() else { return Ok(assuming) };
    let mut requirements =
        Requirements::read_without(inputs, net, &compiled.vocabulary, &[omitted, &assumed].concat())?;
    let help = "the mission decides which skills start, and gives the chances of endings and the rates of events";
    let warning = Diagnostic::warning("`assume` statements do not apply to a mission").at(first, "passed over");
    requirements.warnings.push(warning.help(help.to_owned()));
    Ok(requirements)
}
