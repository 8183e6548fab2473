//! The geometry of line plots. A template draws them, so that they take the page's colours.

use askama::Template;
use itertools::Itertools;

use super::{brief, outlook};
use crate::pars::{ByMethod, Curve, Spread, Track};

/// The plotted area within a picture of 440 by 250.
const LEFT: f64 = 48.0;
const RIGHT: f64 = 428.0;
const TOP: f64 = 24.0;
const BOTTOM: f64 = 212.0;

/// Maps a range of numbers onto a range of the picture.
pub struct Scale {
    pub from: [f64; 2],
    pub to: [f64; 2],
}

impl Scale {
    fn covering(numbers: impl Iterator<Item = f64>, to: [f64; 2]) -> Self {
        let (low, high) = numbers.filter(|number| number.is_finite()).minmax().into_option().unwrap_or_default();
        let room = if high - low > 1e-6 * high.abs() { 0.0 } else { high.abs().max(1.0) / 2.0 };
        Self { from: [low - room, high + room], to }
    }

    pub fn place(&self, number: f64) -> f64 {
        let ([low, high], [start, end]) = (self.from, self.to);
        ((start + (number - low) / (high - low) * (end - start)) * 10.0).round() / 10.0
    }

    /// About five round numbers, each with its place.
    pub fn ticks(&self, unit: &str) -> Vec<(f64, String)> {
        let [low, high] = self.from;
        let power = 10_f64.powf(((high - low) / 7.0).log10().floor());
        let step = [1.0, 2.0, 5.0].map(|digit| digit * power).into_iter().find(|step| (high - low) / step <= 7.0);
        let step = step.unwrap_or(10.0 * power);
        let ticks = (0..8).map(|count| ((low / step).ceil() + f64::from(count)) * step);
        let tick = |number: f64| (self.place(number), format!("{}{unit}", number as f32 + 0.0));
        ticks.take_while(|number| *number <= high + step * 1e-6).map(tick).collect()
    }
}

#[derive(Default, Template)]
#[template(path = "mission/plot.html")]
pub struct Plot {
    title: String,
    x_label: String,
    x_ticks: Vec<(f64, String)>,
    y_ticks: Vec<(f64, String)>,
    /// Upright bands, each with its left edge, width and name.
    regions: Vec<(f64, f64, &'static str)>,
    /// Lines and areas, each with its classes and points.
    paths: Vec<(String, String)>,
    /// The guarantee's bound and threshold.
    mark: Option<(f64, f64)>,
    /// The threshold alone.
    level: Option<f64>,
    /// The name of each line, by its class.
    legend: Vec<(String, String)>,
}

/// A method's name, and how to take its result.
type Method<T> = (&'static str, fn(ByMethod<T>) -> Option<T>);

fn methods<T>() -> [Method<T>; 2] {
    [("sampler", |both| both.sampler), ("filter", |both| both.filter)]
}

pub fn path(x: &Scale, y: &Scale, points: impl Iterator<Item = (f64, f64)>) -> String {
    points.map(|(across, up)| format!("{},{}", x.place(across), y.place(up))).join(" ")
}

impl Plot {
    pub fn of_curve(curve: &Curve, threshold: f64) -> Self {
        let x = Scale::covering(curve.points.iter().map(|point| point.at), [LEFT, RIGHT]);
        let y = Scale { from: [0.0, 100.0], to: [BOTTOM, TOP] };
        let between = curve.regions.windows(2).map(|pair| x.place(pair[0].to.midpoint(pair[1].from)));
        let edges = std::iter::once(LEFT).chain(between).chain([RIGHT]).tuple_windows();
        let regions =
            edges.zip(&curve.regions).map(|((left, right), it)| (left, brief(right - left), outlook(it.outlook)));
        let line = |(method, of): Method<f64>| {
            let points = curve.points.iter().filter_map(|point| Some((point.at, 100.0 * of(point.probability)?)));
            (format!("line {method}"), path(&x, &y, points))
        };
        Self {
            title: format!("Success if {} …", curve.criterion),
            x_label: if curve.is_time { "time limit (s)" } else { "bound" }.to_owned(),
            x_ticks: x.ticks(""),
            y_ticks: y.ticks("%"),
            regions: regions.collect(),
            paths: methods().map(line).into(),
            mark: Some((x.place(curve.bound), y.place(100.0 * threshold))),
            ..Self::default()
        }
    }

    /// Probabilities of success, as named lines.
    pub fn of_lines(across: &str, lines: Vec<(String, Vec<(f64, f64)>)>, threshold: f64) -> Self {
        let x = Scale::covering(lines.iter().flat_map(|(_, points)| points).map(|point| point.0), [LEFT, RIGHT]);
        let y = Scale { from: [0.0, 100.0], to: [BOTTOM, TOP] };
        let line = |(series, (name, points)): (usize, (String, Vec<(f64, f64)>))| {
            let points = path(&x, &y, points.into_iter().map(|(at, probability)| (at, 100.0 * probability)));
            ((format!("line series{series}"), points), (format!("series{series}"), name))
        };
        let (paths, mut legend): (_, Vec<_>) = lines.into_iter().enumerate().map(line).unzip();
        legend.retain(|(_, name)| !name.is_empty());
        Self {
            title: format!("Success against {across}"),
            x_label: across.to_owned(),
            x_ticks: x.ticks(""),
            y_ticks: y.ticks("%"),
            level: Some(y.place(100.0 * threshold)),
            paths,
            legend,
            ..Self::default()
        }
    }

    /// The mean, and a band of two standard deviations on each side.
    pub fn of_track(track: &Track) -> Self {
        let spreads = track.steps.iter().flat_map(|step| step.spread.sampler.into_iter().chain(step.spread.filter));
        let x = Scale::covering(track.steps.iter().map(|step| step.time), [LEFT, RIGHT]);
        let y = Scale::covering(spreads.flat_map(|it| [it.mean - 2.0 * it.sd, it.mean + 2.0 * it.sd]), [BOTTOM, TOP]);
        let lines = |(method, of): Method<Spread>| {
            let edge = |sds: f64| {
                track.steps.iter().filter_map(move |step| of(step.spread).map(|it| (step.time, it.mean + sds * it.sd)))
            };
            let band = path(&x, &y, edge(2.0).chain(edge(-2.0).rev()));
            [(format!("band {method}"), band), (format!("line {method}"), path(&x, &y, edge(0.0)))]
        };
        Self {
            title: track.name.clone(),
            x_label: "time (s)".to_owned(),
            x_ticks: x.ticks(""),
            y_ticks: y.ticks(""),
            paths: methods().map(lines).concat(),
            ..Self::default()
        }
    }
}
