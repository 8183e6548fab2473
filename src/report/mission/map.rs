//! The map of a mission: its words, and the geometry of its drawing.

use askama::Template;
use itertools::Itertools;

use super::plot::{Scale, path};
use super::{brief, percent};
use crate::map::{Counts, Picture};
use crate::pars::{OnMap, Spot};

/// The largest drawing, and the room for the labels of its axes.
const LARGEST: [f64; 2] = [1000.0, 680.0];
const MARGIN: f64 = 40.0;

impl OnMap {
    /// Its size and its cells.
    pub(in crate::report) fn summary(&self) -> String {
        let ([columns, rows], Counts { free, occupied, unknown }) = (self.size, self.cells);
        format!(
            "{columns} by {rows} cells of {} m: {free} free, {occupied} occupied, {unknown} unknown",
            self.resolution
        )
    }

    /// The method that found the collisions.
    pub(in crate::report) fn method(&self) -> &'static str {
        if self.runs > 0 { "sampler" } else { "filter" }
    }
}

impl Spot {
    pub(in crate::report) fn share(&self) -> String {
        percent(self.probability)
    }

    pub(in crate::report) fn place(&self) -> String {
        format!("near ({}, {})", self.at[0], self.at[1])
    }
}

#[derive(Template)]
#[template(path = "mission/map.html")]
pub struct Drawing<'a> {
    picture: &'a Picture,
    size: [f64; 2],
    /// From the unit square to the picture's place.
    matrix: String,
    x_ticks: Vec<(f64, String)>,
    y_ticks: Vec<(f64, String)>,
    /// Each path's points, and whether it collides.
    paths: Vec<(String, bool)>,
    starts: Vec<[f64; 2]>,
    /// Each spot's centre and radius, and its title.
    spots: Vec<([f64; 3], String)>,
}

impl<'a> Drawing<'a> {
    pub fn of(map: &'a OnMap) -> Option<Self> {
        let picture = map.picture.as_ref()?;
        let [origin, right, below] = picture.corners;
        let [across, up] = [0, 1].map(|axis| {
            let ends = [origin[axis], right[axis], below[axis], right[axis] + below[axis] - origin[axis]];
            <[f64; 2]>::from(ends.into_iter().minmax().into_option().unwrap_or_default())
        });
        let extent = [across[1] - across[0], up[1] - up[0]];
        let zoom = (LARGEST[0] / extent[0]).min(LARGEST[1] / extent[1]);
        let [width, height] = extent.map(|side| (side * zoom).round());
        let x = Scale { from: across, to: [MARGIN, MARGIN + width] };
        let y = Scale { from: up, to: [MARGIN / 4.0 + height, MARGIN / 4.0] };
        let place = |[across, up]: [f64; 2]| [x.place(across), y.place(up)];
        let [origin, right, below] = picture.corners.map(place);
        let sides = [right, below].map(|corner| [0, 1].map(|axis| brief(corner[axis] - origin[axis])));
        let worst = map.collisions.iter().map(|spot| spot.probability).fold(0.0, f64::max);
        let spot = |spot: &Spot| {
            let ([x, y], radius) = (place(spot.at), 2.0 + 5.0 * (spot.probability / worst).sqrt());
            ([x, y, brief(radius)], format!("{} collide {}", spot.share(), spot.place()))
        };
        let paths = map.paths.iter().map(|it| (path(&x, &y, it.points.iter().map(|&at| at.into())), it.collides));
        Some(Self {
            picture,
            size: [width + 1.5 * MARGIN, height + MARGIN],
            matrix: sides.as_flattened().iter().chain(&origin).join(" "),
            x_ticks: x.ticks(" m"),
            y_ticks: y.ticks(" m"),
            paths: paths.collect(),
            starts: map.paths.iter().filter_map(|it| it.points.first().copied()).map(place).dedup().collect(),
            spots: map.collisions.iter().map(spot).collect(),
        })
    }
}
