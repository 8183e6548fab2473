//! The wording that a mission's formats share, and its CSV.

mod html;
mod map;
mod network;
mod plot;
mod sweep;

use std::io::{self, Write};

use itertools::Itertools;
use serde::Serialize;

pub(super) use sweep::Table;

use super::Verdict;
use crate::pars::{Assessment, ByMethod, Curve, Outlook, Prediction, Region};

/// A probability. One that is not quite 0 or 1 is never shown as if it were.
pub(super) fn percent(probability: f64) -> String {
    match probability {
        1e-9..5e-5 => "<0.01%".to_owned(),
        0.999_95..0.999_999_999 => ">99.99%".to_owned(),
        _ => format!("{:.2}%", 100.0 * probability.abs()),
    }
}

/// A number with up to four significant digits.
fn brief(number: f64) -> f64 {
    format!("{number:.3e}").parse().unwrap_or(number) + 0.0
}

fn outlook(outlook: Outlook) -> &'static str {
    match outlook {
        Outlook::SurelyFails => "surely fails",
        Outlook::Uncertain => "uncertain",
        Outlook::SurelySucceeds => "surely succeeds",
    }
}

/// A curve's regions in one sentence.
pub(super) fn regions(curve: &Curve) -> String {
    let unit = if curve.is_time { " s" } else { "" };
    let region = |region: &Region| match (outlook(region.outlook), brief(region.from), brief(region.to)) {
        (outlook, from, to) if from == to => format!("{outlook} at {to}{unit}"),
        (outlook, from, to) => format!("{outlook} from {from} to {to}{unit}"),
    };
    curve.regions.iter().map(region).join(", ")
}

impl Assessment {
    /// A guarantee that bounds a probability from above is about a harm, and missing that is no failure.
    pub(super) fn failures_title(&self) -> &'static str {
        if self.is_lower_bound() { "Why the other runs fail" } else { "What the other runs do" }
    }

    /// Each method's name, probability and particulars.
    pub(super) fn estimates(&self) -> Vec<(&'static str, String, String)> {
        let sampler = self.sampler.iter().map(|it| {
            let detail = format!("99% interval {} to {}, from {} runs", percent(it.low), percent(it.high), it.runs);
            ("sampler", percent(it.probability), detail)
        });
        let filter = self.filter.iter().map(|it| {
            let detail = match it.members {
                1 => "a single Gaussian".to_owned(),
                members => format!("a mixture of up to {members} Gaussians"),
            };
            let caveat = if it.thinned { ", thinned to fit --members" } else { "" };
            ("filter", percent(it.probability), detail + caveat)
        });
        sampler.chain(filter).collect()
    }
}

/// A spreadsheet would take a leading minus for the start of a formula, unless the whole is a number.
fn as_text(cell: &str) -> String {
    let is_formula = cell.starts_with(['-', '+', '=', '@']) && !cell.parse().is_ok_and(f64::is_finite);
    if is_formula { format!("'{cell}") } else { cell.to_owned() }
}

/// A line of the CSV format: one figure, by both methods.
#[derive(Serialize)]
struct Row<'a> {
    guarantee: &'a str,
    kind: &'a str,
    what: String,
    at: Option<f64>,
    sampler: Option<f64>,
    filter: Option<f64>,
}

impl Prediction {
    fn count(&self, verdict: Verdict) -> usize {
        self.guarantees.iter().filter(|guarantee| guarantee.verdict == verdict).count()
    }

    pub(super) fn headline(&self) -> String {
        let (verdict, total) = (self.verdict(), self.guarantees.len());
        match (verdict, self.count(verdict), total) {
            (.., 0) => "No run met an error. The mission states no guarantee.".to_owned(),
            (Verdict::Holds, _, 1) => "The guarantee holds, with 99% confidence.".to_owned(),
            (Verdict::Holds, ..) => format!("All {total} guarantees hold, each with 99% confidence."),
            (Verdict::Violated, _, 1) => "The guarantee is violated, with 99% confidence.".to_owned(),
            (Verdict::Unknown, _, 1) => "The guarantee is unknown.".to_owned(),
            (_, 1, _) => format!("1 of {total} guarantees is {}.", verdict.name()),
            (_, count, _) => format!("{count} of {total} guarantees are {}.", verdict.name()),
        }
    }

    /// Writes every figure as a row of one table.
    pub fn write_csv(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut rows = Vec::new();
        let mut add = |guarantee, kind, what: &str, at, ByMethod { sampler, filter }| {
            rows.push(Row { guarantee, kind, what: as_text(what), at, sampler, filter });
        };
        for Assessment { name, claim, filter, sampler, criteria, failures, curves, .. } in &self.guarantees {
            let (filter, sampler) = (filter.as_ref().map(|it| it.probability), sampler.as_ref());
            add(name, "probability", claim, None, ByMethod { filter, sampler: sampler.map(|it| it.probability) });
            for (kind, end) in sampler.iter().flat_map(|it| [("low", it.low), ("high", it.high)]) {
                add(name, kind, claim, None, ByMethod { filter: None, sampler: Some(end) });
            }
            criteria.iter().for_each(|share| add(name, "criterion", &share.what, None, share.probability));
            failures.iter().for_each(|share| add(name, "failure", &share.what, None, share.probability));
            for Curve { criterion, points, .. } in curves {
                points.iter().for_each(|point| add(name, "curve", criterion, Some(point.at), point.probability));
            }
        }
        let kinds = ["mean", "sd", "running"].into_iter().enumerate();
        for (track, (part, kind)) in self.tracks.iter().cartesian_product(kinds) {
            for step in &track.steps {
                add(
                    "",
                    kind,
                    &track.name,
                    Some(step.time),
                    step.spread.map(|it| Some([it.mean, it.sd, it.running][part])),
                );
            }
        }
        let mut table = csv::Writer::from_writer(Vec::new());
        rows.into_iter().try_for_each(|row| table.serialize(row))?;
        out.write_all(&table.into_inner().map_err(io::Error::other)?)
    }
}
