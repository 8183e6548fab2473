//! A monitor's readings as people read them.

use std::sync::Arc;

use super::TextStyle;
use super::page::{BAD, BOLD, DOUBT, FAINT, GOOD, NOTE, PLAIN, Page, counted, width};
use crate::report::{Prediction, Reading, Status};

/// The width of the longest status.
const STATUS_WIDTH: usize = 10;

impl Reading {
    /// When it was made, what happened, and what was odd about that.
    pub fn heading(&self, when: &str, style: TextStyle) -> String {
        let mut page = Page::new(style);
        let steps = if self.steps.is_empty() { "no step".to_owned() } else { page.list(&self.steps) };
        page.paragraph(0, (FAINT, &format!("{when}  ")), BOLD, &steps);
        self.notices.iter().for_each(|notice| page.paragraph(4, (DOUBT, "note: "), PLAIN, &notice.message));
        page.finish()
    }

    /// The predictions at some positions, each with the path to its nearest violation.
    pub fn text(&self, paths: &[(usize, Vec<Arc<str>>)], style: TextStyle) -> String {
        let mut page = Page::new(style);
        let names = self.properties.iter().map(|prediction| width(&prediction.name)).max().unwrap_or(0);
        paths.iter().for_each(|(at, path)| page.prediction(&self.properties[*at], path, names));
        page.finish()
    }
}

impl Page {
    fn prediction(&mut self, prediction: &Prediction, path: &[Arc<str>], names: usize) {
        let Prediction { name, status, distance, dangerous, avoid, complete } = prediction;
        let style = match status {
            Status::Violated | Status::Inevitable => BAD,
            Status::Exposed | Status::Unknown | Status::Stale => DOUBT,
            Status::Safe => GOOD,
        };
        let ahead = match distance {
            _ if matches!(status, Status::Violated | Status::Stale) => String::new(),
            Some(steps) => format!("{} from a violation", counted(*steps as usize, "step")),
            None if *complete => "no violation can be reached".to_owned(),
            None => "no violation within the horizon".to_owned(),
        };
        self.space(4).cell(style, &status.to_string(), STATUS_WIDTH + 2).cell(PLAIN, name, names + 2);
        self.put(FAINT, ahead).end_line();
        // Once it is violated, nearly every action would be listed.
        if *status != Status::Violated {
            let dangerous: Vec<_> = dangerous.iter().filter(|action| !avoid.contains(action)).cloned().collect();
            for (label, actions) in
                [((DOUBT, "avoid: "), &avoid[..]), ((BAD, "dangerous: "), &dangerous), ((NOTE, "path: "), path)]
            {
                if !actions.is_empty() {
                    let list = self.list(actions);
                    self.paragraph(STATUS_WIDTH + 6, label, PLAIN, &list);
                }
            }
        }
    }
}
