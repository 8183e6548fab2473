//! Games, obligations, coverage and provenance.

use anstyle::Style;

use super::page::{BAD, BOLD, DOUBT, FAINT, GOOD, NOTE, PLAIN, Page};
use super::trace::brief;
use crate::report::{Advice, Coverage, Game, Obligation, Provenance, Removal, Tactics};

/// How many obligations are listed.
const OBLIGATIONS: usize = 6;
/// How many removals of each outcome are listed.
const REMOVALS: usize = 100;
/// The styles of [`Coverage::outcomes`].
const OUTCOMES: [Style; 4] = [DOUBT, DOUBT, NOTE, GOOD];

impl Page {
    pub fn game(&mut self, Game { goal, tactics }: &Game) {
        self.gap();
        match tactics {
            Tactics::Strategy(rules) => {
                self.paragraph(2, (GOOD, "strategy: "), PLAIN, &format!("to force {goal}"));
                Advice::lines(rules).iter().for_each(|line| self.paragraph(4, (PLAIN, ""), PLAIN, line));
            }
            Tactics::Defeat { from, trace, reason } => {
                let start = if *from == 0 { "from the start".to_owned() } else { format!("after step {from}") };
                self.paragraph(2, (BAD, "defeat: "), PLAIN, &format!("{start}, no controller can force {goal}"));
                self.trace(trace);
                self.paragraph(4, (NOTE, "lost: "), PLAIN, reason);
            }
        }
        self.gap();
    }

    pub fn obligations(&mut self, obligations: &[Obligation]) {
        if obligations.is_empty() {
            return;
        }
        self.gap();
        self.put(BOLD, "Only the implementation can guarantee these postconditions:").end_line();
        let shown = self.fit(obligations.len(), OBLIGATIONS);
        for Obligation { subject, text, location } in &obligations[..shown] {
            self.space(2).put(PLAIN, format_args!("{subject}: {text}")).space(2).put(FAINT, brief(location)).end_line();
        }
        self.more(obligations.len() - shown);
    }

    pub fn coverage(&mut self, coverage: &Coverage) {
        let shown = if self.is_verbose() { 4 } else { 3 };
        for ((label, meaning, removals), style) in coverage.outcomes().into_iter().zip(OUTCOMES).take(shown) {
            self.removals(style, label, meaning, removals);
        }
    }

    fn removals(&mut self, style: Style, label: &str, meaning: &str, removals: &[Removal]) {
        if removals.is_empty() {
            return;
        }
        self.gap();
        self.paragraph(0, (style, &format!("{label}: ")), BOLD, meaning);
        let (shown, mut told) = (self.fit(removals.len(), REMOVALS), None);
        for removal in &removals[..shown] {
            if let Some(reason) = removal.reason.as_ref().filter(|&reason| told.replace(reason) != Some(reason)) {
                self.paragraph(2, (NOTE, "since "), PLAIN, reason);
            }
            self.space(2).put(PLAIN, removal).space(2).put(FAINT, brief(&removal.location)).end_line();
            if !removal.caught_by.is_empty() {
                self.paragraph(4, (NOTE, "by "), PLAIN, &removal.caught_by.join(", "));
            }
        }
        self.more(removals.len() - shown);
    }

    fn more(&mut self, left_out: usize) {
        if left_out > 0 {
            self.space(2).put(FAINT, format_args!("and {left_out} more")).end_line();
        }
    }

    pub fn coverage_summary(&mut self, coverage: &Coverage) {
        let counts = coverage.outcomes().into_iter().zip(OUTCOMES);
        let counts = counts.map(|((label, _, list), style)| (style, list.len(), format!("{} {label}", list.len())));
        self.put(BOLD, "Coverage: ");
        self.tally(counts, (PLAIN, "there is nothing to remove"));
        self.put(PLAIN, ".").end_line();
    }

    /// Only a full report has it, since it is for the record rather than for reading.
    pub fn provenance(&mut self, Provenance { tool, inputs }: &Provenance) {
        if self.is_verbose() {
            self.gap();
            self.put(BOLD, format_args!("Made by {tool} from these files (SHA-256):")).end_line();
            inputs.iter().for_each(|input| self.space(2).put(FAINT, input).end_line());
        }
    }
}
