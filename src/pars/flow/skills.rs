//! The moves of a mission that calls skills: starts, endings and interrupts.

use super::evaluate::{Evaluator, Variables};
use super::graph::{Id, Noise};
use super::moves::replace;
use super::state::Path;
use super::task::{Basic, Scope, Task};
use super::unfold::Unfolder;
use super::{Event, Halt, Test};
use crate::logic::SkillTerms;
use crate::net::{Condition, TransitionId};
use crate::pars::maths::Binary;
use crate::pars::program::{Act, Caller, Duration, Kind, NodeId, Outcome, Skills};
use crate::pars::value::{Relation, Value};
use crate::source::Diagnostic;

/// How far chances may miss a sum of 1.
const SLACK: f64 = 1e-9;

impl Unfolder<'_> {
    /// Makes the next move if it involves the skillsets, and tells whether it did. A halt for a test changes nothing.
    pub(super) fn manage(
        &mut self,
        task: &mut Task,
        basics: &[(NodeId, Basic)],
        path: &mut Path,
    ) -> Result<bool, Halt> {
        let program = self.system.program;
        let Some(skills) = program.skills.as_ref().filter(|_| !path.state.manager.is_at_rest) else { return Ok(false) };
        let mut called = vec![false; skills.skills.len()];
        task.walk(&mut |task| {
            if let Task::Skill(skill, Some(_), _) = task {
                called[*skill] = true;
            }
        });
        let is_abandoned = |&skill: &usize| path.state.manager.phases[skill] == SkillTerms::RUNNING && !called[skill];
        if let Some(skill) = (0..called.len()).find(is_abandoned) {
            return self.interrupt(skills, skill, task, path).map(|()| true);
        } else if let Some(system) = task.children().last().filter(|system| system.has_ended()).cloned() {
            let cause = if let Task::Aborted(node) = system { Some(node) } else { None };
            self.step(skills, skills.ending(cause.is_none()), cause, task, path)?;
            *task = system;
            return Ok(true);
        }
        let Some(position) = self.turn(skills, basics, path)? else { return Ok(false) };
        let (node, basic) = &basics[position];
        let end = match (basic, &program.nodes[*node].kind) {
            (Basic::Tied(_), _) => Task::Stopped(Vec::new()),
            (Basic::Skill(_), Kind::Skill(Act::Start(caller))) => {
                return self.request(skills, caller, (position, *node), task, path).map(|()| true);
            }
            (Basic::Skill(_), &Kind::Skill(Act::End { skill, action, succeeds })) => {
                self.conclude(task, skill, (!succeeds).then_some(&skills.net[action].name));
                return self.step(skills, action, None, task, path).map(|_| true);
            }
            (Basic::Skill(variables), Kind::Skill(Act::Plan(outcomes))) => {
                self.plan(*node, outcomes, variables, path)?
            }
            (Basic::Skill(_), Kind::Skill(Act::Sense { condition, .. })) => {
                match self.senses(skills, condition, path)? {
                    true => Task::Stopped(Vec::new()),
                    false => Task::Aborted(*node),
                }
            }
            _ => return Ok(false),
        };
        replace(task, [(position, end)]);
        Ok(true)
    }

    /// The position of the leftmost process that can move. A tied delay is asked whether it has ended only if that
    /// puts it before another move; otherwise the next wait, of no time, finds out.
    fn turn(&mut self, skills: &Skills, basics: &[(NodeId, Basic)], path: &Path) -> Result<Option<usize>, Halt> {
        let (nodes, ports) = (&self.system.program.nodes, self.ports(basics)?);
        let is_over = |this: &mut Self, ticks, node: NodeId| {
            path.facts.is(&mut this.graph, ticks, Relation::GREATER, 0.0, &nodes[node].span).map(|goes_on| !goes_on)
        };
        for (position, &(node, ref basic)) in basics.iter().enumerate() {
            let can_move = match (basic, &nodes[node].kind) {
                (Basic::Waiting(_) | Basic::Tied(_), _) => false,
                (Basic::Delay(ticks), _) => is_over(self, *ticks, node)?,
                (Basic::In(port) | Basic::Out(port, _), _) => ports[port].iter().all(Option::is_some),
                (Basic::Skill(_), Kind::Skill(Act::Plan(outcomes))) => !outcomes.is_empty(),
                (_, Kind::Skill(Act::Sense { condition, waits: true })) => self.senses(skills, condition, path)?,
                _ => true,
            };
            if !can_move {
                continue;
            }
            for (earlier, (node, basic)) in basics[..position].iter().enumerate() {
                if let Basic::Tied(ticks) = basic
                    && is_over(self, *ticks, *node)?
                {
                    return Ok(Some(earlier));
                }
            }
            return Ok(Some(position));
        }
        Ok(None)
    }

    pub(super) fn senses(&mut self, skills: &Skills, condition: &Condition, path: &Path) -> Result<bool, Halt> {
        let marking = path.state.manager.marking(&skills.net, &mut self.graph);
        self.meets(condition, &marking, &path.facts)
    }

    /// Takes a step, and aborts the callers of the skills that it stops. Gives the invariants that stopped them.
    pub(super) fn step<'s>(
        &mut self,
        skills: &'s Skills,
        action: TransitionId,
        asker: Option<NodeId>,
        task: &mut Task,
        path: &mut Path,
    ) -> Result<Vec<&'s String>, Halt> {
        let (manager, notes) = self.fire(skills, action, &path.state.manager, &path.facts)?;
        path.state.manager = manager;
        path.period.push(Event::Step(action, asker));
        let stops = if notes.is_empty() { Vec::new() } else { skills.compiled.explain(action, &notes).stopped };
        let mut invariants = Vec::new();
        for stop in stops {
            let mut declared = skills.compiled.system.skills.iter().enumerate();
            let (skill, declared) = declared.find(|(_, it)| it.label.name == stop.skill.name).expect("it is declared");
            // Tests that no marking passes together can lead to a stop with no false invariant. Any will do there.
            let invariant = &stop.invariants.first().copied().unwrap_or(&declared.endings[0].label).name;
            self.conclude(task, skill, Some(invariant));
            invariants.push(invariant);
        }
        Ok(invariants)
    }

    /// Ends the call of a skill: it stops, or aborts for the cause of this name.
    fn conclude(&self, task: &mut Task, skill: usize, cause: Option<&String>) {
        if let Task::Managed(tasks) = task {
            tasks.retain(|task| !matches!(*task, Task::Skill(stopping, None, _) if stopping == skill));
        }
        task.walk(&mut |task| {
            if let Task::Skill(called, Some(run), _) = *task
                && let Kind::Skill(Act::Run(caller, _)) = &self.system.program.nodes[run].kind
                && called == skill
            {
                *task = cause.map_or(Task::Stopped(Vec::new()), |cause| Task::Aborted(caller.causes[cause]));
            }
        });
    }

    fn request(
        &mut self,
        skills: &Skills,
        caller: &Caller,
        (position, node): (usize, NodeId),
        task: &mut Task,
        path: &mut Path,
    ) -> Result<(), Halt> {
        let (start, declared) = (skills.skills[caller.skill].start, &skills.compiled.system.skills[caller.skill]);
        if self.senses(skills, &skills.net[start].guard, path)? {
            // The step may end other processes, which would move this one; so it leaves a mark in its place.
            replace(task, [(position, Task::Aborted(node))]);
            let invariants = self.step(skills, start, Some(node), task, path)?;
            let cause = invariants.into_iter().find_map(|invariant| caller.causes.get(invariant));
            task.walk(&mut |task| {
                if *task == Task::Aborted(node) {
                    *task = cause.map_or(Task::Stopped(Vec::new()), |&cause| Task::Aborted(cause));
                }
            });
            return Ok(());
        }
        let mut reason = &declared.label.name;
        if path.state.manager.phases[caller.skill] == SkillTerms::READY {
            reason = &skills.net[start].name;
            for precondition in &declared.preconditions {
                if !self.senses(skills, &precondition.guard.condition, path)? {
                    reason = &precondition.label.name;
                    break;
                }
            }
        }
        path.period.push(Event::Refusal(caller.causes[reason]));
        replace(task, [(position, Task::Aborted(caller.causes[reason]))]);
        Ok(())
    }

    /// Interrupts a skill whose caller is gone. Nothing waits for its interrupting phase.
    fn interrupt(&mut self, skills: &Skills, skill: usize, task: &mut Task, path: &mut Path) -> Result<(), Halt> {
        self.step(skills, skills.skills[skill].interrupt, None, task, path)?;
        if let (Some(plan), Task::Managed(tasks)) = (skills.skills[skill].stopping, task) {
            let earlier = tasks.iter().take_while(|task| matches!(task, Task::Skill(other, None, _) if *other < skill));
            let body = Task::Basic(plan, Basic::Skill(Variables::new()));
            tasks.insert(earlier.count(), Task::Skill(skill, None, body.into()));
        }
        Ok(())
    }

    /// Draws an outcome and its duration, and gives the task that waits for it.
    fn plan(
        &mut self,
        node: NodeId,
        outcomes: &[Outcome],
        variables: &Variables,
        path: &mut Path,
    ) -> Result<Task, Halt> {
        let (program, mut draws) = (self.system.program, path.draws);
        let (span, sums) = (&program.nodes[node].span, self.chances(node, outcomes, variables, path)?);
        let mut chosen = 0;
        if outcomes.len() > 1 {
            let left = self.fresh(Noise::Uniform, &mut draws);
            while chosen + 1 < outcomes.len()
                && !path.facts.decide(
                    &self.graph,
                    Test { left, relation: Relation::LESS, right: sums[chosen] },
                    span,
                )?
            {
                chosen += 1;
            }
        }
        let Outcome { duration, then, .. } = &outcomes[chosen];
        let span = &program.nodes[*then].span;
        let wait = match duration {
            Duration::Unstated if self.is_free() => Basic::Delay(self.fresh(Noise::Normal, &mut draws)),
            Duration::Unstated => Basic::Ready(true),
            Duration::Fixed(seconds) => {
                let seconds = Evaluator::new(program, &mut self.graph, &[]).number(seconds, variables)?;
                Basic::Delay(self.graph.ticks(seconds))
            }
            Duration::Drawn(_) if self.is_free() => Basic::Waiting(self.graph.constant(1.0)),
            Duration::Drawn(law) => {
                let Value::Number(seconds) = self.draw(law, variables, &path.facts, &mut draws, span)? else {
                    return Err(Diagnostic::error("a duration is a number").at(span, "this draws a vector").into());
                };
                let ticks = self.graph.ticks(seconds);
                Basic::Waiting(self.graph.with(Binary::Max, ticks, 1.0))
            }
        };
        path.draws = draws;
        Ok(Task::Then(Task::Basic(*then, wait).into(), *then, Scope::default()))
    }

    /// The running sums of the outcomes' chances.
    fn chances(
        &mut self,
        node: NodeId,
        outcomes: &[Outcome],
        variables: &Variables,
        path: &Path,
    ) -> Result<Vec<Id>, Halt> {
        let (program, mut sums, mut sum) = (self.system.program, Vec::new(), self.graph.constant(0.0));
        for expression in outcomes.iter().filter_map(|outcome| outcome.chance.as_ref()) {
            let chance = Evaluator::new(program, &mut self.graph, &[]).number(expression, variables)?;
            if self.is_wrong(&path.facts, chance, Relation::LESS, -SLACK, &expression.span)? {
                return Err(Halt::Fault(Diagnostic::error("a chance is negative").at(&expression.span, "here")));
            }
            sum = self.graph.binary(Binary::Add, sum, chance);
            sums.push(sum);
        }
        let span = &program.nodes[node].span;
        let fault = |what| {
            Halt::Fault(Diagnostic::error(format!("the chances add up to {what} than 1")).at(span, "of this skill"))
        };
        if self.is_wrong(&path.facts, sum, Relation::GREATER, 1.0 + SLACK, span)? {
            Err(fault("more"))
        } else if sums.len() == outcomes.len() && self.is_wrong(&path.facts, sum, Relation::LESS, 1.0 - SLACK, span)? {
            Err(fault("less"))
        } else {
            Ok(sums)
        }
    }
}
