//! Where runs go on the map, and where they collide.

use std::collections::BTreeMap;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::prediction::ByMethod;
use super::tally::Tally;
use crate::map::{Counts, Map, Picture};

/// The runs whose paths are kept.
pub const TRACED_RUNS: u64 = 64;
/// The least distance between the points of a path, in cells.
const STRIDE: f64 = 4.0;
/// The most points in a path. A longer one loses every other point.
const MAX_POINTS: usize = 1000;
/// Collisions are counted in squares with this side, in cells.
const SPOT: f64 = 2.0;
/// A spot that only the filter finds is listed from this probability on.
const NOTABLE: f64 = 1e-6;

/// A mission's map, and what its runs did there.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct OnMap {
    /// The YAML file.
    pub file: String,
    /// The number of columns and of rows.
    pub size: [usize; 2],
    /// The side of a cell, in metres.
    pub resolution: f64,
    /// How many cells there are of each kind.
    pub cells: Counts,
    /// The number of runs behind the collisions, or 0 if they are the filter's.
    pub runs: u64,
    /// Where runs collide.
    pub collisions: Vec<Spot>,
    /// The first runs' paths, if tracks were asked for.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub paths: Vec<Trail>,
    /// The map round them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub picture: Option<Picture>,
}

/// A place where runs collide.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Spot {
    /// Where the robot's centre is.
    pub at: [f64; 2],
    /// The share of all runs that collide there.
    pub probability: f64,
}

/// The way that one robot took in one run.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Trail {
    /// Whether it ended in a collision.
    pub collides: bool,
    /// Its places, in order.
    pub points: Vec<[f64; 2]>,
}

/// The part of a [`Tally`] that lies on the map.
#[derive(Clone, Debug, Default)]
pub struct Trails {
    collisions: BTreeMap<[i64; 2], f64>,
    /// Each run's paths, with the time of their latest point.
    paths: BTreeMap<u64, Vec<(f64, Trail)>>,
}

fn distance(a: [f64; 2], b: [f64; 2]) -> f64 {
    libm::hypot(a[0] - b[0], a[1] - b[1])
}

/// Rounds metres to about a hundredth of a cell.
fn tidy(place: [f64; 2], map: &Map) -> [f64; 2] {
    let scale = libm::exp10((2.0 - libm::log10(map.resolution())).floor());
    place.map(|part| (part.clamp(-1e12, 1e12) * scale).round() / scale + 0.0)
}

impl Trails {
    pub fn absorb(&mut self, other: &Self) {
        other.collisions.iter().for_each(|(spot, weight)| *self.collisions.entry(*spot).or_default() += weight);
        self.paths.extend(other.paths.clone());
    }

    pub fn collide(&mut self, map: &Map, place: [f64; 2], weight: f64) {
        let spot = place.map(|part| (part / (SPOT * map.resolution())).round() as i64);
        *self.collisions.entry(spot).or_default() += weight;
    }

    /// A run may have several robots, so a place continues the nearest path that has not yet moved at this time.
    pub fn visit(&mut self, map: &Map, run: u64, time: f64, place: [f64; 2], collides: bool) {
        let (paths, place) = (self.paths.entry(run).or_default(), tidy(place, map));
        let gap = |(latest, path): &(f64, Trail)| {
            let gap = distance(path.points[path.points.len() - 1], place);
            if *latest < time || gap == 0.0 { gap } else { f64::INFINITY }
        };
        let nearest = paths.iter().map(gap).enumerate().min_by(|a, b| a.1.total_cmp(&b.1));
        let Some((index, _)) = nearest.filter(|(_, gap)| gap.is_finite() || paths.len() >= TRACED_RUNS as usize) else {
            return paths.push((time, Trail { collides, points: vec![place] }));
        };
        let (latest, path) = &mut paths[index];
        if matches!(path.points[..], [.., before, last] if distance(before, last) < STRIDE * map.resolution()) {
            path.points.pop();
        } else if path.points.len() >= MAX_POINTS {
            path.points = path.points.iter().copied().step_by(2).collect();
        }
        path.points.push(place);
        (*latest, path.collides) = (time, collides);
    }
}

impl OnMap {
    pub(super) fn new(map: &Map, tallies: ByMethod<&Tally>, is_drawn: bool) -> Self {
        let (mut collisions, mut paths) = (Vec::new(), Vec::new());
        if let Some(Tally { trails, total, .. }) = tallies.best() {
            let spots = trails.collisions.iter().map(|(spot, weight)| Spot {
                at: tidy(spot.map(|part| part as f64 * SPOT * map.resolution()), map),
                probability: weight / total,
            });
            collisions.extend(spots.filter(|spot| tallies.sampler.is_some() || spot.probability >= NOTABLE));
            paths.extend(trails.paths.values().flatten().map(|(_, path)| path.clone()));
        }
        Self {
            file: map.sources()[0].name().to_owned(),
            size: map.size(),
            resolution: map.resolution(),
            cells: map.counts(),
            runs: tallies.sampler.map_or(0, |tally| tally.total as u64),
            picture: is_drawn.then(|| map.picture(&paths.iter().flat_map(|path| path.points.clone()).collect_vec())),
            collisions,
            paths,
        }
    }

    /// Adds the collisions of another shard's runs.
    pub(super) fn absorb(&mut self, part: &Self) {
        let runs = self.runs.saturating_add(part.runs);
        if part.runs == 0 {
            return;
        }
        let counted = |side: &Self| {
            side.collisions.iter().map(|spot| (spot.at, (spot.probability * side.runs as f64).round())).collect_vec()
        };
        let mut all = [counted(self), counted(part)].concat();
        all.sort_by(|(a, _), (b, _)| a[0].total_cmp(&b[0]).then(a[1].total_cmp(&b[1])));
        let spot = |same: &[([f64; 2], f64)]| Spot {
            at: same[0].0,
            probability: same.iter().map(|(_, count)| count).sum::<f64>() / runs as f64,
        };
        (self.collisions, self.runs) = (all.chunk_by(|a, b| a.0 == b.0).map(spot).collect(), runs);
    }

    /// The collisions gathered round their worst spots, the commonest first.
    pub fn trouble_spots(&self) -> Vec<Spot> {
        let (mut gathered, reach) = (Vec::<Spot>::new(), 1_f64.max(2.0 * SPOT * self.resolution));
        for spot in self.collisions.iter().sorted_by(|a, b| b.probability.total_cmp(&a.probability)) {
            match gathered.iter_mut().find(|centre| distance(centre.at, spot.at) <= reach) {
                Some(centre) => centre.probability += spot.probability,
                None => gathered.push(*spot),
            }
        }
        gathered.sort_by(|a, b| b.probability.total_cmp(&a.probability));
        gathered
    }
}
