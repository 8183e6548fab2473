//! How the processes that involve skillsets start, and what follows when a skill's process ends.

use super::Halt;
use super::graph::{Id, Noise, Op};
use super::task::{Basic, Scope, Starter, Task};
use crate::pars::program::{Act, NodeId};
use crate::pars::value::Value;
use crate::source::Diagnostic;

impl Starter<'_> {
    pub fn act(&mut self, node: NodeId, act: &Act, scope: &Scope) -> Result<Task, Halt> {
        match act {
            Act::Run(caller, body) => {
                let body = self.start(*body, scope)?;
                self.skill(caller.skill, Some(node), body)
            }
            Act::Robot(port, nodes) => {
                let (robot, span) = (scope.port(*port), &self.program.nodes[node].span);
                let Some(&(_, node)) = nodes.iter().find(|(named, _)| *named == robot) else {
                    let (port, robot) = (&self.program.ports[*port], &self.program.ports[robot]);
                    let error = Diagnostic::error(format!("`{robot}` is not a skillset that can do this"));
                    let help =
                        format!("connect `{port}` to a skillset that has it, and give each skill a `skill` line");
                    return Err(error.at(span, format!("`{port}` stands for `{robot}` here")).help(help).into());
                };
                self.start(node, scope)
            }
            _ => Ok(Task::Basic(node, Basic::Skill(self.keep(scope, node).variables))),
        }
    }

    /// A skill whose process has ended takes its first success, or its first failure.
    pub fn skill(&mut self, skill: usize, run: Option<NodeId>, mut body: Task) -> Result<Task, Halt> {
        if let Some(skills) = self.program.skills.as_ref().filter(|_| body.has_ended()) {
            let (at, verb, kind) = match body {
                Task::Aborted(node) => (node, "aborts", "failure"),
                _ => (run.unwrap_or(self.program.system), "stops", "success"),
            };
            let end = skills.skills[skill].ends[usize::from(kind == "failure")].ok_or_else(|| {
                let name = &skills.compiled.system.skills[skill].label;
                let error = Diagnostic::error(format!("the process of {name} {verb}, but the skill has no {kind}"));
                Halt::Fault(error.at(&self.program.nodes[at].span, "in some run"))
            })?;
            body = self.start(end, &Scope::default())?;
        }
        Ok(Task::Skill(skill, run, body.into()))
    }

    /// Puts an unknown number in place of each argument that steers nothing, so that a mere tally has no states.
    pub fn forget(&mut self, process: usize, arguments: &mut [Value<Id>]) {
        let Some(steering) = self.steering else { return };
        let unknown = self.graph.add(Op::Draw(Noise::Normal, u64::MAX));
        let parameters = self.program.processes[process].parameters.iter().zip(arguments);
        parameters.filter(|(local, _)| !steering[**local]).for_each(|(_, value)| *value = value.map(&mut |_| unknown));
    }
}
