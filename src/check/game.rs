//! Tells a strategy, or its defeat, in the skillset's terms.

use itertools::Itertools;

use super::Checker;
use crate::engine::{Defeat, Move, Path, Rule, Tactic};
use crate::logic::SkillTerms;
use crate::net::GroupId;
use crate::report::{self, Game, Role, Tactics};
use crate::source::one_line;

impl Checker {
    pub(super) fn game(&self, path: &Path) -> Option<Game> {
        let (play, net) = (path.play.as_ref()?, &self.requirements.net);
        let tactics = match &play.tactic {
            Tactic::Strategy(rules) => {
                Tactics::Strategy(rules.as_ref().map(|rules| rules.iter().map(|rule| self.advice(rule)).collect()))
            }
            Tactic::Defeat(from, defeat) => {
                let reason = match defeat {
                    Defeat::Unreachable => "from here no run reaches the goal".to_owned(),
                    Defeat::Withheld(step) => {
                        format!("the goal now waits for {}, and the environment need not do anything", net[*step].name)
                    }
                    Defeat::Loop => "the environment can answer in this way every time".to_owned(),
                    Defeat::Unfinished => "the environment can go on like this for ever".to_owned(),
                };
                Tactics::Defeat { from: *from, trace: self.trace(path)?, reason }
            }
        };
        Some(Game { goal: one_line(&play.goal), tactics })
    }

    fn advice(&self, Rule { when, action }: &Rule) -> report::Advice {
        let net = &self.requirements.net;
        let when = when.iter().map(|(group, values)| self.among(*group, values)).join(" and ");
        let (action, wait_for) = match *action {
            Move::Take(step) => (Some(net[step].name.clone()), None),
            Move::Await(skill) => (None, Some(net[skill].name.clone())),
        };
        report::Advice { when: if when.is_empty() { "true".to_owned() } else { when }, action, wait_for }
    }

    /// The formula that says that a resource or a skill has one of some values.
    fn among(&self, group: GroupId, values: &[u32]) -> String {
        const READY: u32 = SkillTerms::READY;
        const INTERRUPTING: u32 = SkillTerms::INTERRUPTING;
        let variable = &self.variables[group.index()];
        let (name, size) = (&variable.name, variable.values.len() as u32);
        let others: Vec<_> = (0..size).filter(|value| !values.contains(value)).collect();
        let is = |&value: &u32| match (variable.role, value) {
            (Role::Skill, READY) => format!("ready({name})"),
            (Role::Skill, INTERRUPTING) => format!("interrupting({name})"),
            (Role::Skill, _) => format!("running({name}) and not interrupting({name})"),
            _ => format!("{name} == {}", variable.show(value)),
        };
        match (variable.role, values, &others[..]) {
            (Role::Skill, _, [READY]) => format!("running({name})"),
            (Role::Skill, _, [INTERRUPTING]) => format!("not interrupting({name})"),
            (_, [value], _) => is(value),
            (Role::Resource, _, [other]) => format!("{name} != {}", variable.show(*other)),
            _ => format!("({})", values.iter().map(is).join(" or ")),
        }
    }
}
