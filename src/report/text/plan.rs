//! A plan as people read it: the contracts, the run, then what became of the task.

use super::TextStyle;
use super::page::{BAD, BOLD, DOUBT, FAINT, GOOD, NOTE, PLAIN, Page, counted, width};
use crate::plan::Plan;
use crate::report::Verdict;

/// How many contracts, robots, goals and blocked moves are shown.
const SHOWN: usize = 12;
/// How many straight pieces of a route are.
const PIECES: usize = 40;
/// The rows and columns of the largest grid that is drawn.
const DRAWN: [usize; 2] = [50, 106];

impl Plan {
    /// The plan as people read it.
    pub fn text(&self, style: TextStyle) -> String {
        let mut page = Page::new(style);
        self.tell_contracts(&mut page);
        self.tell_run(&mut page);
        self.tell_task(&mut page);
        page.gap();
        page.put(BOLD, self.headline() + ".").end_line();
        page.own_up();
        page.finish()
    }

    fn tell_contracts(&self, page: &mut Page) {
        if self.contracts.is_empty() {
            return;
        }
        page.put(NOTE, "Contracts at the start").end_line();
        let columns = self.robots.last().map_or(0, |last| width(&last.name));
        for terms in &self.contracts[..page.fit(self.contracts.len(), SHOWN)] {
            page.space(2).cell(BOLD, &terms.robot, columns + 2);
            page.put(FAINT, "assumes     ").put(PLAIN, terms.assumption()).end_line();
            let route = terms.short_route();
            let mut pieces: Vec<_> = route.split(' ').collect();
            let shown = page.fit(pieces.len(), PIECES);
            if shown < pieces.len() {
                pieces.splice(shown.., ["…"]);
            }
            let promises = page.list(&terms.promises());
            let promises = if promises.is_empty() { promises } else { format!("{promises}; ") };
            let by = if terms.route.is_empty() { "it" } else { "the route" };
            page.paragraph(
                columns + 4,
                (FAINT, "guarantees  "),
                PLAIN,
                &format!("{promises}{by} {}", pieces.join(" ")),
            );
        }
        page.paragraph(2, (PLAIN, ""), PLAIN, &self.composition());
    }

    fn tell_run(&self, page: &mut Page) {
        page.gap();
        page.put(NOTE, "Run").end_line();
        if self.grid.len() <= DRAWN[0] && self.grid[0].len() <= DRAWN[1] || page.is_verbose() {
            self.draw(page);
            page.gap();
        }
        for robot in &self.robots[..page.fit(self.robots.len(), SHOWN)] {
            let renewals = self.renewals.iter().filter(|terms| terms.robot == robot.name).count();
            let (moves, sensed) = (counted(robot.moves(), "move"), counted(robot.sensed.len(), "obstacle"));
            let (from, to, renewals) = (robot.path[0], robot.path[self.ticks()], counted(renewals, "new contract"));
            let told = format!("{moves} from {from:?} to {to:?}, {sensed} sensed, {renewals}");
            page.paragraph(2, (BOLD, &format!("{}  ", robot.name)), PLAIN, &told);
        }
        if self.operator {
            page.paragraph(2, (BOLD, "control  "), PLAIN, &self.sharing());
        }
        if self.operator || !self.blocked.is_empty() {
            page.paragraph(2, (BOLD, "blocked  "), PLAIN, &counted(self.blocked.len(), "move"));
        }
        for blocked in &self.blocked[..page.fit(self.blocked.len(), SHOWN)] {
            page.space(4).put(PLAIN, blocked).end_line();
        }
    }

    /// The grid, with the last digit of a robot's name on the free cells that it passed.
    fn draw(&self, page: &mut Page) {
        let mut rows: Vec<_> = self.grid.iter().map(|row| row.as_bytes().to_vec()).collect();
        for (robot, number) in self.robots.iter().zip(1..) {
            for &[row, column] in &robot.path {
                let cell = &mut rows[row as usize][column as usize];
                if *cell == b'.' {
                    *cell = b'0' + (number % 10) as u8;
                }
            }
        }
        let tone = |cell: u8| match cell {
            b'.' => FAINT,
            b'#' => PLAIN,
            b'x' => BAD,
            b'G' => GOOD,
            b'R' => BOLD,
            _ => NOTE,
        };
        for row in rows {
            page.space(2);
            row.chunk_by(|a, b| a == b).for_each(|run| _ = page.put(tone(run[0]), String::from_utf8_lossy(run)));
            page.end_line();
        }
    }

    fn tell_task(&self, page: &mut Page) {
        page.gap();
        // What went wrong is never crowded out by what went well.
        for done in [true, false] {
            let goals: Vec<_> = self.goals.iter().filter(|goal| (goal.verdict == Verdict::Holds) == done).collect();
            for goal in &goals[..page.fit(goals.len(), SHOWN)] {
                verdict(page, goal.verdict, goal.word(), &format!("{} at {:?}: {}", goal.name, goal.cell, goal.fate()));
            }
        }
        for it in &self.requirements {
            let reason = it.reason.as_ref().map(|reason| format!(": {reason}")).unwrap_or_default();
            verdict(page, it.verdict, it.verdict.name(), &format!("{} = `{}`{reason}", it.name, it.formula));
        }
    }
}

fn verdict(page: &mut Page, verdict: Verdict, word: &str, text: &str) {
    let tone = match verdict {
        Verdict::Holds => GOOD,
        Verdict::Violated => BAD,
        Verdict::Unknown => DOUBT,
    };
    page.paragraph(0, (tone, &format!("{word:12}")), PLAIN, text);
}
