//! What became of saved traces, and the views that a simulator shows of its run.

use super::TextStyle;
use super::page::{BAD, BOLD, GOOD, NOTE, PLAIN, Page, counted, width};
use crate::report::{Departure, Replay, Replays, Trace};

impl Replays {
    /// One entry for each trace. The steps are shown if there is only one.
    pub fn text(&self, style: TextStyle) -> String {
        let mut page = Page::new(style);
        let with_steps = page.fit(self.replays.len(), 1) == self.replays.len();
        self.replays.iter().for_each(|replay| page.replay(replay, with_steps));
        if let Some(missing) = self.replays.iter().map(|replay| &replay.missing).find(|missing| !missing.is_empty()) {
            let text = page.list(missing);
            page.gap();
            page.paragraph(0, (NOTE, "no longer in the model, so not compared: "), PLAIN, &text);
        }
        page.own_up();
        page.gap();
        let reproduced = self.replays.iter().filter(|replay| replay.reproduced).count();
        page.put(BOLD, "Reproduced: ");
        page.put(PLAIN, format_args!("{reproduced} of {}.", counted(self.replays.len(), "trace"))).end_line();
        page.finish()
    }
}

impl Page {
    fn replay(&mut self, replay: &Replay, with_steps: bool) {
        let (style, outcome) = if replay.reproduced { (GOOD, "reproduced: ") } else { (BAD, "not reproduced: ") };
        self.put(style, outcome).put(BOLD, &replay.name).end_line();
        for Departure { step, action, reason } in &replay.departures {
            let text = match action {
                Some(action) => format!("step {step}, {action}, no longer works: {reason}"),
                None => format!("the initial state differs: {reason}"),
            };
            self.paragraph(2, (PLAIN, ""), PLAIN, &text);
        }
        if with_steps && (replay.reproduced || !replay.trace.steps.is_empty()) {
            self.gap();
            self.trace(&replay.trace);
            self.gap();
        }
    }
}

impl Trace {
    /// The steps, and what they lead to.
    pub fn text(&self, style: TextStyle) -> String {
        let mut page = Page::new(style);
        page.trace(self);
        page.finish()
    }

    /// Only the steps that follow the first few.
    pub fn text_after(&self, steps: usize, style: TextStyle) -> String {
        let mut page = Page::new(style);
        page.steps(self, steps);
        page.finish()
    }

    /// The last state, with a line for each variable.
    pub fn state_text(&self, style: TextStyle) -> String {
        let mut page = Page::new(style);
        let names = self.variables.iter().map(|variable| width(&variable.name)).max().unwrap_or(0);
        for (variable, value) in self.variables.iter().zip(self.values_after(self.steps.len())) {
            let style = if value == variable.initial { PLAIN } else { BOLD };
            page.space(4).cell(PLAIN, &variable.name, names).space(2).put(style, variable.show(value)).end_line();
        }
        page.finish()
    }
}
