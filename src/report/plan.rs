//! What the text and the page of a plan both say, and the page.

use std::io::{self, Write};

use askama::Template;
use itertools::Itertools;

use super::Verdict;
use super::text::counted;
use crate::plan::{Blocked, Goal, Hazard, Mode, Plan, Robot, Terms};

/// The page lists this many contracts, goals and blocked moves. The replay has them all.
const LISTED: usize = 200;

#[derive(Template)]
#[template(path = "plan/page.html")]
struct Page<'a> {
    plan: &'a Plan,
}

impl Page<'_> {
    /// Those that were not visited come first.
    fn goals(&self) -> impl Iterator<Item = &Goal> {
        self.plan.goals.iter().sorted_by_key(|goal| goal.verdict == Verdict::Holds).take(LISTED)
    }
}

impl Plan {
    /// Writes a page that replays the run, and is complete in itself.
    pub fn write_html(&self, out: &mut dyn Write) -> io::Result<()> {
        Page { plan: self }.write_into(out)
    }

    pub(super) fn visited(&self) -> usize {
        self.goals.iter().filter(|goal| goal.verdict == Verdict::Holds).count()
    }

    pub(super) fn moves(&self) -> usize {
        self.robots.iter().map(Robot::moves).sum()
    }

    pub(super) fn headline(&self) -> String {
        let opening = match self.verdict {
            Verdict::Holds => "The task is done",
            Verdict::Violated if self.confirmed == Some(Verdict::Violated) => "The contracts are refuted",
            Verdict::Violated => "The task is impossible",
            Verdict::Unknown => "The outcome is unknown",
        };
        let (goals, ticks) = (counted(self.goals.len(), "goal"), counted(self.ticks(), "tick"));
        format!("{opening}: {} of {goals} visited in {ticks}", self.visited())
    }

    /// What the first contracts give together.
    pub(super) fn composition(&self) -> String {
        let promised = self.contracts.iter().flat_map(|terms| &terms.visits).map(|visit| &visit.goal);
        let at_start = self.goals.iter().filter(|goal| goal.tick == Some(0)).map(|goal| &goal.name);
        let visited = promised.chain(at_start).unique().count();
        let rules = if self.requirements.is_empty() { "" } else { ", no requirement is broken" };
        let product = match self.confirmed {
            Some(Verdict::Holds) => " The joint product confirms it.",
            Some(Verdict::Violated) => " The joint product refutes it.",
            Some(Verdict::Unknown) => " A limit kept the joint product from confirming it.",
            None => "",
        };
        format!(
            "Each is verified on its robot alone, and no assumption is circular. Together: no two robots meet or \
             swap{rules}, and {visited} of {} would be visited.{product}",
            counted(self.goals.len(), "goal")
        )
    }

    /// How control was shared.
    pub(super) fn sharing(&self) -> String {
        let modes = &self.mode[..self.ticks()];
        let (manual, switches) =
            (modes.iter().filter(|&&mode| mode == Mode::Manual).count(), modes.iter().dedup().skip(1).count());
        let lowest = self.trust.iter().copied().fold(f64::INFINITY, f64::min);
        format!(
            "manual for {manual} of {}, with {}; trust began at {:.2}, was {lowest:.2} at its lowest and ended at \
             {:.2}, against a threshold of {}",
            counted(modes.len(), "tick"),
            counted(switches, "handover"),
            self.trust[0],
            self.trust[self.ticks()],
            self.trust_model.threshold
        )
    }
}

impl Terms {
    pub(super) fn assumption(&self) -> String {
        match &self.assumes[..] {
            [] => "nothing".to_owned(),
            [only] => format!("{only} keeps its route"),
            [others @ .., last] => format!("{} and {last} keep their routes", others.join(", ")),
        }
    }

    /// As an operator would write it, in words that a line can break between.
    pub(super) fn short_route(&self) -> String {
        let run = |(count, letter)| if count == 1 { format!("{letter}") } else { format!("{count}{letter}") };
        if self.route.is_empty() {
            "stays where it is".to_owned()
        } else {
            self.route.chars().dedup_with_count().map(run).join(" ")
        }
    }

    pub(super) fn promises(&self) -> Vec<String> {
        self.visits.iter().map(|visit| format!("{} at tick {}", visit.goal, visit.tick)).collect()
    }
}

impl Goal {
    pub(super) fn fate(&self) -> String {
        let visit = self.robot.as_ref().zip(self.tick).map(|(robot, tick)| format!("by {robot} at tick {tick}"));
        visit.or(self.reason.clone()).unwrap_or_default()
    }

    pub(super) fn word(&self) -> &'static str {
        match self.verdict {
            Verdict::Holds => "visited",
            Verdict::Violated => "impossible",
            Verdict::Unknown => "unknown",
        }
    }
}

impl std::fmt::Display for Blocked {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let whose = if self.mode == Mode::Manual { "the operator's" } else { "the planned" };
        let harm = match self.hazard {
            Hazard::Obstacle => "hit an obstacle or the edge",
            Hazard::Collision => "put two robots in one cell",
            Hazard::Swap => "swap two robots",
            Hazard::Requirement => "break a requirement",
        };
        write!(f, "tick {}: {whose} move {} of {} would {harm}", self.tick, self.step, self.robot)
    }
}
