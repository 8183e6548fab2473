//! A sweep's tables, its CSV and its page.

use std::io::{self, Write};

use askama::Template;
use itertools::Itertools;

use super::plot::Plot;
use super::{as_text, percent};
use crate::pars::{Assessment, Sweep, SweepPoint, label};
use crate::report::Verdict;

/// The most lines in one plot, which has a colour for each.
const LINES: usize = 8;

/// How one guarantee fares at each point.
pub struct Table<'a> {
    pub guarantee: &'a Assessment,
    pub rows: Vec<(&'a SweepPoint, &'a Assessment)>,
}

impl<'a> Table<'a> {
    pub const HEADS: [&'static str; 5] = ["verdict", "sampler", "99% interval", "filter", "commonest failure"];

    pub fn cells(assessment: &Assessment) -> [String; 5] {
        let Assessment { sampler, filter, failures, disagree, .. } = assessment;
        let failure = failures.first().and_then(|it| Some(format!("{} {}", percent(it.probability.best()?), it.what)));
        let cells = [
            Some(assessment.verdict.name().to_owned()),
            sampler.as_ref().map(|it| percent(it.probability)),
            sampler.as_ref().map(|it| format!("{} to {}", percent(it.low), percent(it.high))),
            filter.as_ref().map(|it| percent(it.probability) + if *disagree { " (disagrees)" } else { "" }),
            failure,
        ];
        cells.map(Option::unwrap_or_default)
    }

    /// Why verdicts are unknown and why the filter is silent, each reason once.
    pub fn remarks(&self) -> Vec<&'a String> {
        self.rows.iter().flat_map(|(_, it)| it.reason.iter().chain(&it.warning)).unique().collect()
    }

    pub fn verdict(&self) -> Verdict {
        Verdict::worst(self.rows.iter().map(|(_, assessment)| assessment.verdict))
    }

    /// Success against the last constant that is a number, and against the time limit.
    fn plots(&self) -> Vec<Plot> {
        let number = |point: &SweepPoint, name: &String| point.values.get(name)?.parse::<f64>().ok();
        let mut names = self.rows[0].0.values.keys();
        let across = names.rfind(|name| self.rows.iter().all(|(point, _)| number(point, name).is_some()));
        let by_value = across.map(|across| {
            let mut lines = indexmap::IndexMap::<_, Vec<_>>::new();
            for (point, assessment) in &self.rows {
                let line = lines.entry(label(point.values.iter().filter(|(name, _)| *name != across))).or_default();
                line.extend(number(point, across).zip(assessment.probability()));
            }
            lines.values_mut().for_each(|line| line.sort_by(|a, b| a.0.total_cmp(&b.0)));
            (across.as_str(), lines.into_iter().collect_vec())
        });
        let by_time = self.rows.iter().filter_map(|(point, assessment)| {
            let points = assessment.curves.iter().find(|curve| curve.is_time)?.points.iter();
            Some((label(&point.values), points.filter_map(|it| Some((it.at, it.probability.best()?))).collect()))
        });
        let plots = by_value.into_iter().chain([("time limit (s)", by_time.collect())]);
        let plots = plots.filter(|(_, lines)| (1..=LINES).contains(&lines.len()));
        plots.map(|(across, lines)| Plot::of_lines(across, lines, self.guarantee.threshold)).collect()
    }
}

#[derive(Template)]
#[template(path = "mission/sweep.html")]
struct Page<'a> {
    sweep: &'a Sweep,
}

impl Sweep {
    pub(in crate::report) fn tables(&self) -> Vec<Table<'_>> {
        let guarantees = self.points.first().into_iter().flat_map(|point| &point.prediction.guarantees);
        let table = |(index, guarantee)| {
            let rows = self.points.iter().filter_map(|point| Some((point, point.prediction.guarantees.get(index)?)));
            Table { guarantee, rows: rows.collect() }
        };
        guarantees.enumerate().map(table).collect()
    }

    pub(in crate::report) fn count(&self, verdict: Verdict) -> usize {
        self.points.iter().filter(|point| point.prediction.verdict() == verdict).count()
    }

    pub(in crate::report) fn headline(&self) -> String {
        let (holding, total) = (self.count(Verdict::Holds), self.points.len());
        let points = if total == 1 { "point" } else { "points" };
        match self.tables().len() {
            0 => format!("No run met an error at {total} {points}, and no guarantee was judged."),
            1 => format!("The guarantee holds at {holding} of {total} {points}."),
            _ => format!("At {holding} of {total} {points}, every guarantee holds."),
        }
    }

    /// Writes a row for each point and guarantee.
    pub fn write_csv(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut table = csv::Writer::from_writer(Vec::new());
        let names = self.swept.iter().map(|it| it.name.as_str());
        table.write_record(names.chain(["guarantee", "verdict", "sampler", "low", "high", "filter"]))?;
        for SweepPoint { values, prediction } in &self.points {
            for Assessment { name, verdict, sampler, filter, .. } in &prediction.guarantees {
                let sampler = sampler.as_ref().map_or([None; 3], |it| [it.probability, it.low, it.high].map(Some));
                let values = values.values().map(|value| as_text(value)).collect_vec();
                table.serialize((values, name, verdict, sampler, filter.as_ref().map(|it| it.probability)))?;
            }
        }
        out.write_all(&table.into_inner().map_err(io::Error::other)?)
    }

    /// Writes a page with plots that is complete in itself.
    pub fn write_html(&self, out: &mut dyn Write) -> io::Result<()> {
        Page { sweep: self }.write_into(out)
    }
}
