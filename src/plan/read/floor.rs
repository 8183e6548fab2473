//! The floor of a scenario, and how one is cut from a Nav2 map.

use indexmap::IndexSet;
use itertools::iproduct;
use toml::Spanned;

use super::{File, MAX_CELLS, MAX_GOALS, MAX_ROBOTS, Point, Text};
use crate::map::{self, Map};
use crate::plan::grid::{Cell, Grid, Ground, distance};
use crate::plan::rules::Place;
use crate::source::{Diagnostic, Span, resolve};

/// The side of a cell, in metres, unless the scenario gives one or the map's pixels are larger.
const CELL_SIZE: f64 = 0.25;
/// Sizes such as 0.15 over 0.05 are whole, although their quotient is not quite.
const SLACK: f64 = 1e-6;

pub struct Floor {
    pub grid: Grid,
    pub robots: Vec<Cell>,
    pub goals: Vec<Cell>,
    pub frame: Option<Frame>,
}

/// How a grid lies on a map. Its bottom left corner is the map's origin.
pub struct Frame {
    pub map: Map,
    /// The side of a cell, in pixels.
    side: f64,
    size: [u32; 2],
}

impl Frame {
    /// The x and y of a cell's centre, to the millimetre.
    pub fn metres(&self, [row, column]: Cell) -> [f64; 2] {
        let pixels = [column, self.size[0] - 1 - row].map(|cells| (f64::from(cells) + 0.5) * self.side);
        self.map.to_world(pixels).map(|metres| (metres * 1000.0).round() / 1000.0)
    }

    fn cell(&self, point: [f64; 2]) -> Option<Cell> {
        self.map.locate(point)?;
        let [column, height] = self.map.to_grid(point).map(|pixels| (pixels / self.side + SLACK) as u32);
        Some([(self.size[0] - 1).saturating_sub(height), column.min(self.size[1] - 1)])
    }

    /// A cell is free if every pixel that it overlaps is, and is further than `radius` from any that is not.
    fn ground(&self, radius: f64) -> Vec<Ground> {
        let ([width, height], clearances) = (self.map.size(), (radius > 0.0).then(|| self.map.clearances()));
        let pixels = |cell: u32| {
            let [from, to] = [cell, cell + 1].map(|edge| f64::from(edge) * self.side);
            (from + SLACK) as usize..(to - SLACK).ceil() as usize
        };
        let is_free = |(y, x): (usize, usize)| {
            let clear = |clearances: &Vec<f32>| f64::from(clearances[y * width + x]) > radius;
            x < width && y < height && self.map.cell([x, y]) == map::Cell::Free && clearances.as_ref().is_none_or(clear)
        };
        let ground = |(row, column)| {
            if iproduct!(pixels(row), pixels(column)).all(is_free) { Ground::Free } else { Ground::Wall }
        };
        iproduct!((0..self.size[0]).rev(), 0..self.size[1]).map(ground).collect()
    }

    fn locate(&self, text: Text, point: &Point) -> Result<Cell, Diagnostic> {
        self.cell(pair(text, point, "`[x, y]`, in metres")?).ok_or_else(|| {
            let [from, to] =
                [[0.0; 2], self.map.size().map(|pixels| pixels as f64)].map(|corner| self.map.to_world(corner));
            let help = format!("the map reaches from {from:.2?} to {to:.2?}");
            Diagnostic::error("this point is not on the map").at(&text.span(point), "here").help(help)
        })
    }
}

fn pair(text: Text, point: &Point, form: &str) -> Result<[f64; 2], Diagnostic> {
    let fault = |_| Diagnostic::error("a point has two numbers").at(&text.span(point), format!("expected {form}"));
    point.get_ref()[..].try_into().map_err(fault)
}

pub fn check_size([rows, columns]: [f64; 2], place: &Span, help: &str) -> Result<[u32; 2], Diagnostic> {
    if rows * columns > MAX_CELLS as f64 {
        let fault = Diagnostic::error(format!("a grid of {rows} by {columns} is past the limit of {MAX_CELLS} cells"));
        return Err(fault.at(place, "here").help(help.to_owned()));
    }
    Ok([rows as u32, columns as u32])
}

pub fn check_team(robots: &[Cell], goals: &[Cell], place: &Span) -> Result<(), Diagnostic> {
    let fault = match (robots.len(), goals.len()) {
        (0, _) => "there is no robot".to_owned(),
        (robots, _) if robots > MAX_ROBOTS => format!("{robots} robots are past the limit of {MAX_ROBOTS}"),
        (_, goals) if goals > MAX_GOALS => format!("{goals} goals are past the limit of {MAX_GOALS}"),
        _ => return Ok(()),
    };
    let help = "put an `R` in the grid, or with a map give `robots = [[x, y]]`";
    Err(Diagnostic::error(fault).at(place, "on this floor").help(robots.is_empty().then(|| help.to_owned())))
}

pub fn of_map(text: Text, path: &Spanned<String>, file: &File) -> Result<Floor, Diagnostic> {
    let named = text.span(path);
    let map = Map::named(&resolve(text.0.folder(), path.get_ref()), &named)?;
    let side = text.number(&file.cell_size, CELL_SIZE.max(map.resolution()), 0.001..=1000.0)? / map.resolution();
    let [columns, rows] = map.size().map(|pixels| (pixels as f64 / side - SLACK).ceil().max(1.0));
    let frame = Frame { size: check_size([rows, columns], &named, "give a larger `cell_size`")?, map, side };
    let mut ground = frame.ground(text.number(&file.robot_radius, 0.0, 0.0..=1000.0)?);

    let index = |[row, column]: Cell| row as usize * frame.size[1] as usize + column as usize;
    for point in file.hidden.iter().flat_map(Spanned::get_ref) {
        let ground = &mut ground[index(frame.locate(text, point)?)];
        if *ground == Ground::Free {
            *ground = Ground::Hidden;
        }
    }
    let place = |points: &Option<Spanned<Vec<Point>>>, noun: &str| {
        let mut cells = IndexSet::new();
        for point in points.iter().flat_map(Spanned::get_ref) {
            let cell = frame.locate(text, point)?;
            let fault = match ground[index(cell)] {
                Ground::Free if cells.insert(cell) => continue,
                Ground::Free => format!("two {noun}s are in one cell"),
                Ground::Hidden => format!("this {noun} is in the cell of a hidden obstacle"),
                Ground::Wall => format!("this {noun}'s cell is not free all over"),
            };
            let all = iproduct!(0..frame.size[0], 0..frame.size[1]).map(Cell::from);
            let free = all.filter(|&other| ground[index(other)] == Ground::Free && !cells.contains(&other));
            let nearest = free.min_by_key(|&other| distance(cell, other)).map(|other| frame.metres(other));
            let moved = nearest.map(|point| format!(", or move the point: {point:?} is free")).unwrap_or_default();
            let help = format!("give a smaller `cell_size` or `robot_radius`{moved}");
            return Err(Diagnostic::error(fault).at(&text.span(point), format!("in the cell {cell:?}")).help(help));
        }
        Ok(Vec::from_iter(cells))
    };
    let (robots, goals) = (place(&file.robots, "robot")?, place(&file.goals, "goal")?);
    check_team(&robots, &goals, &named)?;
    Ok(Floor { grid: Grid::new(frame.size, ground), robots, goals, frame: Some(frame) })
}

impl Floor {
    /// The rectangle between two corners, or one cell.
    pub fn zone(&self, text: Text, name: &Spanned<String>, corners: &Spanned<Vec<Point>>) -> Result<Place, Diagnostic> {
        super::formulas::check_name(text, name)?;
        let ([first, last] | [first @ last]) = &corners.get_ref()[..] else {
            return Err(Diagnostic::error("a zone has two opposite corners")
                .at(&text.span(corners), "expected two points, or one"));
        };
        let (a, b) = (self.locate(text, first)?, self.locate(text, last)?);
        Ok(Place {
            name: name.get_ref().clone(),
            corners: [u32::min, u32::max].map(|pick| [pick(a[0], b[0]), pick(a[1], b[1])]),
        })
    }

    fn locate(&self, text: Text, point: &Point) -> Result<Cell, Diagnostic> {
        if let Some(frame) = &self.frame {
            return frame.locate(text, point);
        }
        let numbers = pair(text, point, "`[row, column]`")?;
        let cell = numbers.map(|number| number as u32);
        if cell.map(f64::from) != numbers || !self.grid.contains(cell) {
            let last = self.grid.size.map(|count| count - 1);
            return Err(Diagnostic::error("this is not a cell of the grid")
                .at(&text.span(point), format!("expected [0, 0] to {last:?}")));
        }
        Ok(cell)
    }
}
