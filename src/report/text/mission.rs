//! Predictions, explanations and validations of missions, as people read them.

use itertools::Itertools;

use super::TextStyle;
use super::page::{BAD, BOLD, DOUBT, FAINT, GOOD, NOTE, PLAIN, Page, counted, tone, width};
use crate::pars::{Assessment, ByMethod, ExplainedState, Explanation, OnMap, Prediction, Validation};
use crate::report::mission::{percent, regions};

/// How many causes of failure, and cases of a period, are shown.
const SHOWN: usize = 6;

impl Prediction {
    /// The prediction as people read it.
    pub fn text(&self, style: TextStyle) -> String {
        let mut page = Page::new(style);
        for guarantee in &self.guarantees {
            page.gap();
            assessment(&mut page, guarantee);
        }
        self.map.iter().for_each(|map| on_map(&mut page, map));
        page.gap();
        page.put(BOLD, self.headline()).end_line();
        page.own_up();
        page.finish()
    }
}

fn assessment(page: &mut Page, guarantee: &Assessment) {
    page.put(tone(guarantee.verdict), guarantee.verdict.name()).space(2).put(BOLD, &guarantee.name).space(2);
    page.put(FAINT, &guarantee.place).end_line();
    page.paragraph(2, (PLAIN, ""), PLAIN, &guarantee.claim);
    for (method, probability, detail) in guarantee.estimates() {
        page.space(2)
            .cell(PLAIN, method, 8)
            .put(BOLD, format!("{probability:>8}"))
            .space(2)
            .put(FAINT, detail)
            .end_line();
    }
    for (label, remark) in [("unknown: ", &guarantee.reason), ("warning: ", &guarantee.warning)] {
        remark.iter().for_each(|remark| page.paragraph(2, (DOUBT, label), PLAIN, remark));
    }
    let criteria = if guarantee.criteria.len() > 1 { &guarantee.criteria[..] } else { &[] };
    let failures = &guarantee.failures[..page.fit(guarantee.failures.len(), SHOWN)];
    let columns = criteria.iter().chain(failures).map(|share| width(&share.what)).fold(24, usize::max).min(110);
    for (title, shares) in [("Each criterion", criteria), (guarantee.failures_title(), failures)] {
        let Some(first) = shares.first() else { continue };
        let heads = [first.probability.sampler.map(|_| "sampler"), first.probability.filter.map(|_| "filter")];
        page.gap();
        page.space(2).cell(NOTE, title, columns + 2);
        page.put(FAINT, heads.iter().flatten().map(|head| format!("{head:>10}")).join("")).end_line();
        for share in shares {
            let ByMethod { filter, sampler } = share.probability;
            let figures = sampler.into_iter().chain(filter).map(|it| format!("{:>10}", percent(it))).join("");
            page.space(4).cell(PLAIN, &share.what, columns).put(PLAIN, figures).end_line();
        }
    }
    if !guarantee.curves.is_empty() {
        page.gap();
        page.space(2).put(NOTE, "With another bound").end_line();
    }
    for curve in &guarantee.curves {
        page.paragraph(4, (PLAIN, &format!("{} …  ", curve.criterion)), PLAIN, &regions(curve));
    }
}

fn on_map(page: &mut Page, map: &OnMap) {
    page.gap();
    page.put(BOLD, "map").space(2).put(FAINT, &map.file).end_line();
    page.paragraph(2, (PLAIN, ""), PLAIN, &map.summary());
    let spots = map.trouble_spots();
    if !spots.is_empty() {
        page.gap();
        page.space(2).cell(NOTE, "Where runs collide", 32).put(FAINT, format!("{:>10}", map.method())).end_line();
    }
    for spot in &spots[..page.fit(spots.len(), SHOWN)] {
        page.space(4).cell(PLAIN, &spot.place(), 30).put(PLAIN, format!("{:>10}", spot.share())).end_line();
    }
}

impl Explanation {
    /// The states, periods, flow functions and networks as people read them.
    pub fn text(&self, style: TextStyle) -> String {
        let mut page = Page::new(style);
        for (number, state) in self.states.iter().enumerate() {
            page.gap();
            let at = if state.at.is_empty() { "the start".to_owned() } else { state.at.join("  ") };
            page.paragraph(0, (BOLD, &format!("State {number}  ")), FAINT, &at);
            explained(&mut page, state);
        }
        if !self.complete {
            page.gap();
            page.put(FAINT, format!("These are the first {}.", counted(self.states.len(), "state"))).end_line();
        }
        page.own_up();
        page.finish()
    }
}

fn explained(page: &mut Page, state: &ExplainedState) {
    for case in &state.cases[..page.fit(state.cases.len(), SHOWN)] {
        let when = if case.when.is_empty() { "always".to_owned() } else { case.when.join(" and ") };
        page.paragraph(2, (NOTE, "when    "), PLAIN, &when);
        page.paragraph(4, (FAINT, "period  "), PLAIN, &case.period.iter().chain([&case.then]).join(" → "));
        case.flows.iter().for_each(|flow| page.space(4).put(PLAIN, flow).end_line());
    }
    for (line, term) in state.terms[..page.fit(state.terms.len(), 10 * SHOWN)].iter().enumerate() {
        page.space(2).cell(NOTE, if line == 0 { "where" } else { "" }, 8).put(PLAIN, term).end_line();
    }
    let columns = state.network.iter().map(|node| width(&node.variable) + 1).max().unwrap_or(0);
    for (line, node) in state.network.iter().enumerate() {
        let parents = node.parents.iter().cloned().chain(node.draws.iter().map(|draw| format!("({draw})"))).join(" ");
        page.space(2).cell(NOTE, if line == 0 { "network" } else { "" }, 8);
        page.cell(PLAIN, &format!("{}'", node.variable), columns);
        page.put(FAINT, if parents.is_empty() { "" } else { " ◀── " }).put(PLAIN, parents).end_line();
    }
}

impl Validation {
    /// The comparison as people read it, at a level of significance.
    pub fn text(&self, significance: f64, style: TextStyle) -> String {
        let mut page = Page::new(style);
        let Self { successes, trials, p_exact, p_two_sided, .. } = *self;
        let (tone, verdict, meaning) = if p_exact < significance {
            (BAD, "rejected", "the trials did significantly worse than predicted")
        } else if p_two_sided < significance && self.observed > self.predicted {
            (DOUBT, "pessimistic", "the trials did significantly better than predicted")
        } else {
            (GOOD, "consistent", "the trials did not do significantly worse than predicted")
        };
        page.put(tone, verdict).space(2).put(PLAIN, format!("{meaning}, at the {significance} level")).end_line();
        let (observed, low, high) = (percent(self.observed), percent(self.low), percent(self.high));
        let z_test = self.z.zip(self.p_z).map(|(z, p)| format!("z = {z:.2}, one-sided p = {}", p_value(p)));
        for (label, text) in [
            ("predicted", percent(self.predicted)),
            ("observed", format!("{observed}, {successes} of {trials}; 99% interval {low} to {high}")),
            ("z-test", z_test.unwrap_or_else(|| "does not apply to a prediction of 0 or 1".to_owned())),
            ("exact test", format!("one-sided p = {}, two-sided p = {}", p_value(p_exact), p_value(p_two_sided))),
        ] {
            page.space(2).cell(FAINT, label, 12).put(PLAIN, text).end_line();
        }
        page.finish()
    }
}

fn p_value(p: f64) -> String {
    match p {
        0.1.. | 0.0 => format!("{p:.2}"),
        0.001.. => format!("{p:.4}"),
        _ => format!("{p:.1e}"),
    }
}
