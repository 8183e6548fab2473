//! The processes that involve skillsets: calls of skills, `await` and `test`.

use std::sync::Arc;

use super::skills::no_skillset;
use super::syntax::{Rule, Tree};
use super::{Reader, Result, unknown};
use crate::logic::SkillTerms;
use crate::logic::names::{self, Name, states};
use crate::net::Condition;
use crate::pars::program::{Act, Caller, Kind};
use crate::skillset::{EndingKind, Skill};
use crate::source::Diagnostic;

impl Reader<'_> {
    pub(super) fn skill_call(&mut self, tree: &Tree) -> Result<Kind> {
        if let (Some(skill), "success" | "failure", [ending]) =
            (self.skills.current, tree.name().text(), &tree.parts[..])
        {
            return self.ending(skill, ending).map(Kind::Skill);
        }
        self.for_robot(&tree.parts[0], names::Kind::Skill, |this, skill| this.start(skill, tree))
    }

    fn start(&mut self, skill: usize, tree: &Tree) -> Result<Kind> {
        let declared = self.loaded().compiled.system.skills[skill].clone();
        let Some(line) = self.skills.lines[skill] else {
            let name = &declared.label.name;
            let success = declared.endings.iter().find(|ending| matches!(ending.kind, EndingKind::Success));
            let outcome =
                success.map_or(String::new(), |it| format!("success.{} after normal(10, 2) ", it.label.short()));
            let error =
                Diagnostic::error(format!("the mission does not say how {name} ends")).at(&tree.span, "called here");
            return Err(error.help(format!("add a line such as `skill {name} {{ {outcome}}}`")));
        };
        let (arguments, wanted) = (tree.list(Rule::arguments, 0), line.list(Rule::parameters, 0).len());
        if arguments.len() != wanted {
            let message = format!("`{}` takes {wanted} argument{}", declared.label, if wanted == 1 { "" } else { "s" });
            let error = Diagnostic::error(message).at(&tree.span, format!("{} given", arguments.len()));
            return Err(error.help(format!("its parameters are those of the `skill` line at {}", line.span)));
        }
        let (process, arguments) = (self.processes.len() + skill, self.expressions(arguments)?);
        let mut add = |kind| self.program.add(kind, &tree.span);
        let causes = causes(&declared).map(|(name, cause)| (name, add(Kind::Skill(Act::Cause(cause))))).collect();
        let (caller, body) =
            (Arc::new(Caller { skill, causes }), add(Kind::Call { process, arguments, ports: Vec::new() }));
        let [first, rest] = [Act::Start(caller.clone()), Act::Run(caller, body)].map(|act| add(Kind::Skill(act)));
        Ok(Kind::Then { first, results: Vec::new(), rest, wins: false })
    }

    pub(super) fn sense(&mut self, tree: &Tree) -> Result<Kind> {
        let sense = |condition| Ok(Kind::Skill(Act::Sense { condition, waits: tree.name().text() == "await" }));
        match &tree.parts[1..] {
            [phase, member] => self.for_robot(member, names::Kind::Skill, |this, skill| {
                let group = this.loaded().compiled.vocabulary.skills[skill].phase;
                sense(match phase.text() {
                    "ready" => Condition::is(group, SkillTerms::READY),
                    "running" => Condition::at_least(group, SkillTerms::RUNNING),
                    _ => Condition::is(group, SkillTerms::INTERRUPTING),
                })
            }),
            [member, equality, state] => self.for_robot(member, names::Kind::Resource, |this, resource| {
                let skills = this.loaded();
                let group = skills.compiled.vocabulary.resources[resource];
                let known = || states(&skills.net, group).iter().map(String::as_str);
                let value =
                    known().position(|known| known == state.text()).ok_or_else(|| unknown("state", state, known()))?;
                let is = Condition::is(group, value as u32);
                sense(if equality.text() == "==" { is } else { !is })
            }),
            _ => unreachable!("the grammar has two forms"),
        }
    }

    /// What `make` gives for the thing that `robot.name` names. If `robot` is a port, its caller picks the skillset.
    fn for_robot(
        &mut self,
        member: &Tree,
        kind: names::Kind,
        make: impl Fn(&mut Self, usize) -> Result<Kind>,
    ) -> Result<Kind> {
        let names = self.skills.names.as_ref().ok_or_else(|| no_skillset(&member.span))?;
        let (robot, span) = (member.name().text(), member.span.clone());
        if !self.skills.listed.contains(robot) {
            let only = names.one(kind, &Name { text: member.text().to_owned(), span }, false)?;
            return make(self, only);
        }
        let found = names.matching(kind, &Name { text: format!("*.{}", member.parts[1].text()), span })?;
        let robots: Vec<_> = found.iter().map(|&at| names::skillset_of(&names.all(kind)[at]).to_owned()).collect();
        let (mut nodes, mut fault) = (Vec::new(), None);
        for (at, robot) in found.into_iter().zip(robots) {
            // It may never be meant for a skillset that only happens to have the name.
            match make(self, at) {
                Ok(kind) => nodes.push((self.program.ports.insert_full(robot).0, self.program.add(kind, &member.span))),
                Err(error) => fault = fault.or(Some(error)),
            }
        }
        match fault {
            Some(fault) if nodes.is_empty() => Err(fault),
            _ => Ok(Kind::Skill(Act::Robot(self.program.ports.insert_full(robot.to_owned()).0, nodes))),
        }
    }
}

/// Each way in which a call of a skill can abort, under the name that [`Caller::causes`] gives it.
fn causes(skill: &Skill) -> impl Iterator<Item = (String, String)> {
    let name = &skill.label.name;
    let preconditions = skill.preconditions.iter().map(move |precondition| {
        (precondition.label.name.clone(), format!("{name} is refused by precondition {}", precondition.label.short()))
    });
    let endings = skill.endings.iter().filter_map(move |ending| {
        let verb = match ending.kind {
            EndingKind::Invariant(_) => "is stopped by invariant",
            EndingKind::Failure => "ends in failure",
            _ => return None,
        };
        Some((ending.label.name.clone(), format!("{name} {verb} {}", ending.label.short())))
    });
    let refusals = [
        (name.clone(), format!("{name} is refused as it has not ended yet")),
        (format!("{name}.start"), format!("{name} is refused as its start effects are infeasible")),
    ];
    refusals.into_iter().chain(preconditions).chain(endings)
}
