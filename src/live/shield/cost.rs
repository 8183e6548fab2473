//! What a robot could do without its shield, and cannot with it.

use std::fmt;

use serde::Serialize;

use super::names;
use crate::engine::{self, Options, Question};
use crate::logic::{Formula, SkillTerms};
use crate::net::{Condition, Net};
use crate::skillset::Compiled;

/// One thing that a shield takes away.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "check", rename_all = "snake_case")]
pub enum Cost {
    /// A skill can no longer run.
    DeadSkill {
        /// The skill.
        subject: String,
    },
    /// A skill that could always run again can now be lost.
    LostSkill {
        /// The skill.
        subject: String,
        /// The actions after which it is.
        path: Vec<String>,
    },
    /// The shield blocks every enabled action of some state.
    Deadlock {
        /// The actions that lead there.
        path: Vec<String>,
    },
    /// A limit ended the search for costs.
    Unknown {
        /// The limit.
        reason: String,
    },
}

pub fn of(skillsets: &Compiled, net: &Net, shielded: &Net, options: &Options) -> Vec<Cost> {
    let skills = &skillsets.vocabulary.skills;
    let questions = |traced| {
        let both = skills.iter().flat_map(|skill| {
            let active = Condition::at_least(skill.phase, SkillTerms::RUNNING);
            let formula = Formula::from(active.clone()).ef().ag();
            [Question::Reachable { target: active, traced: false }, Question::Ctl { formula, fair: false, traced }]
        });
        both.collect::<Vec<_>>()
    };
    let stuck = Question::Reachable { target: shielded.deadlock() & !net.deadlock(), traced: true };
    let mut with = engine::answer(shielded, &[], &[questions(true), vec![stuck]].concat(), options);
    let stuck = with.pop().expect("each question has an answer");
    // Only what fails with the shield needs asking without it.
    let failed: Vec<_> = (0..with.len()).filter(|&at| with[at].verdict == Ok(false)).collect();
    let untraced = questions(false);
    let without = engine::answer(net, &[], &failed.iter().map(|&at| untraced[at].clone()).collect::<Vec<_>>(), options);

    let lost = failed.iter().zip(&without).filter(|(_, answer)| answer.verdict == Ok(true)).map(|(&at, _)| at);
    let mut lost: Vec<_> = lost.collect();
    lost.dedup_by_key(|at| *at / 2);
    let lost = lost.into_iter().map(|at| {
        let subject = net[skills[at / 2].phase].name.clone();
        if at % 2 == 0 { Cost::DeadSkill { subject } } else { Cost::LostSkill { subject, path: names(net, &with[at]) } }
    });
    let deadlock = (stuck.verdict == Ok(true)).then(|| Cost::Deadlock { path: names(net, &stuck) });
    let limit = with.iter().chain(&without).chain([&stuck]).find_map(|answer| answer.verdict.as_ref().err());
    lost.chain(deadlock).chain(limit.map(|limit| Cost::Unknown { reason: limit.to_string() })).collect()
}

impl fmt::Display for Cost {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let after = |path: &[String]| match path {
            [] => "in the initial state".to_owned(),
            _ => format!("after {}", path.join(", ")),
        };
        match self {
            Self::DeadSkill { subject } => write!(f, "the shield costs the skill {subject}: it can never run"),
            Self::LostSkill { subject, path } => {
                write!(f, "the shield can cost the skill {subject}: {}, it can never run again", after(path))
            }
            Self::Deadlock { path } => write!(f, "the shield adds a deadlock {}", after(path)),
            Self::Unknown { reason } => write!(f, "the shield may have costs that were not found: {reason}"),
        }
    }
}
