//! Scenario files.

mod floor;
mod formulas;
mod picture;

use std::ops::{Range, RangeInclusive};
use std::sync::Arc;

use indexmap::IndexMap;
use serde::Deserialize;
use toml::Spanned;

pub use floor::Frame;

use super::Scenario;
use super::human::{Fatigue, Operator, Script, Trust, parse_line};
use crate::source::{Diagnostic, Error, Source, Span, suggest};

/// The limits of a scenario.
const MAX_CELLS: usize = 1 << 22;
const MAX_ROBOTS: usize = 1000;
const MAX_GOALS: usize = 10_000;

type Number = Option<Spanned<f64>>;
type Point = Spanned<Vec<f64>>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    grid: Option<Spanned<String>>,
    map: Option<Spanned<String>>,
    cell_size: Number,
    robot_radius: Number,
    robots: Option<Spanned<Vec<Point>>>,
    goals: Option<Spanned<Vec<Point>>>,
    hidden: Option<Spanned<Vec<Point>>>,
    sensor_range: Number,
    #[serde(default)]
    zones: IndexMap<Spanned<String>, Spanned<Vec<Point>>>,
    #[serde(default)]
    requirements: IndexMap<Spanned<String>, Spanned<String>>,
    #[serde(default)]
    trust: TrustTable,
    operator: Option<OperatorTable>,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table, as in `[trust]`")]
struct TrustTable {
    initial: Number,
    threshold: Number,
    #[serde(alias = "A")]
    a: Number,
    #[serde(alias = "B1")]
    b1: Number,
    #[serde(alias = "B2")]
    b2: Number,
    #[serde(alias = "C1")]
    c1: Number,
    #[serde(alias = "C2")]
    c2: Number,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table, as in `[operator]`")]
struct OperatorTable {
    kind: Option<Spanned<Kind>>,
    script: Option<Spanned<String>>,
    seed: Option<Spanned<u64>>,
    fatigue: Number,
    tiring: Number,
    recovery: Number,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Kind {
    Fatigue,
    Script,
    Terminal,
}

/// The scenario file, for pointing into.
#[derive(Clone, Copy)]
struct Text<'a>(&'a Arc<Source>);

impl Text<'_> {
    fn span<T>(self, value: &Spanned<T>) -> Span {
        self.0.span(value.span())
    }

    /// A stretch of a string. If the string is written with escapes, it is all of it.
    fn within(self, string: &Spanned<String>, part: Range<usize>) -> Span {
        let whole = self.span(string);
        let start = whole.text().rfind(string.get_ref()).map(|at| whole.range.start + at);
        start.map_or(whole, |start| self.0.span(start + part.start..start + part.end))
    }

    fn number(self, number: &Number, default: f64, range: RangeInclusive<f64>) -> Result<f64, Diagnostic> {
        match number {
            Some(number) if !range.contains(number.get_ref()) => Err(Diagnostic::error("this number is out of range")
                .at(&self.span(number), format!("expected {} to {}", range.start(), range.end()))),
            _ => Ok(number.as_ref().map_or(default, |number| *number.get_ref())),
        }
    }

    /// Refuses the first of some values that is there.
    fn refuse(self, values: impl IntoIterator<Item = Option<Range<usize>>>, reason: &str) -> Result<(), Diagnostic> {
        let fault = |range| Err(Diagnostic::error(reason).at(&self.0.span(range), "here"));
        values.into_iter().flatten().next().map_or(Ok(()), fault)
    }

    fn misread(self, cause: &toml::de::Error) -> Diagnostic {
        let (place, message) =
            (self.0.span(cause.span().unwrap_or_default()), cause.message().replace(" field ", " key "));
        let unknown = message.starts_with("unknown").then(|| message.split('`').skip(3).step_by(2));
        let help = unknown.and_then(|known| suggest(place.text().trim_matches(['"', '\'']), known));
        let points = "points go in a list, each in its own brackets, as in `[[0, 1]]`";
        let help = help.or_else(|| message.ends_with("expected a sequence").then(|| points.to_owned()));
        Diagnostic::error(format!("{} is not a valid scenario", self.0.name())).at(&place, &message).help(help)
    }

    fn trust(self, table: &TrustTable) -> Result<Trust, Diagnostic> {
        let (default, any) = (Trust::default(), |number, default| self.number(number, default, -1000.0..=1000.0));
        Ok(Trust {
            initial: any(&table.initial, default.initial)?,
            threshold: any(&table.threshold, default.threshold)?,
            // With more, trust would grow without bound.
            a: self.number(&table.a, default.a, -1.0..=1.0)?,
            b1: any(&table.b1, default.b1)?,
            b2: any(&table.b2, default.b2)?,
            c1: any(&table.c1, default.c1)?,
            c2: any(&table.c2, default.c2)?,
        })
    }

    fn operator(self, table: &OperatorTable, robots: usize) -> Result<Operator, Diagnostic> {
        let implied = if table.script.is_some() { Kind::Script } else { Kind::Fatigue };
        let kind = table.kind.as_ref().map_or(implied, |kind| *kind.get_ref());
        if kind != Kind::Script {
            self.refuse([place(&table.script)], "only an operator of the kind `script` has a script")?;
        }
        if kind != Kind::Fatigue {
            let settings = [place(&table.seed), place(&table.fatigue), place(&table.tiring), place(&table.recovery)];
            self.refuse(settings, "only an operator of the kind `fatigue` has this setting")?;
        }
        let (default, share) = (Fatigue::default(), |number, default| self.number(number, default, 0.0..=1.0));
        Ok(match kind {
            Kind::Terminal => Operator::Terminal,
            Kind::Fatigue => Operator::Fatigue(Fatigue {
                seed: table.seed.as_ref().map_or(default.seed, |seed| *seed.get_ref()),
                initial: share(&table.fatigue, default.initial)?,
                tiring: share(&table.tiring, default.tiring)?,
                recovery: share(&table.recovery, default.recovery)?,
            }),
            Kind::Script => {
                let (mut proposals, mut moves) = (Vec::new(), 0);
                for (script, (at, line)) in
                    table.script.iter().flat_map(|it| lines(it.get_ref()).map(move |line| (it, line)))
                {
                    proposals.extend(parse_line(line, robots, &mut moves).map_err(|(part, fault)| {
                        Diagnostic::error(fault).at(&self.within(script, at + part.start..at + part.end), "here")
                    })?);
                }
                Operator::Script(Script(proposals))
            }
        })
    }
}

fn place<T>(value: &Option<Spanned<T>>) -> Option<Range<usize>> {
    value.as_ref().map(Spanned::span)
}

/// The lines of a string without the space around them, each with its offset.
fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    text.split('\n').scan(0, |next, line| {
        let at = std::mem::replace(next, *next + line.len() + 1);
        Some((at + line.len() - line.trim_start().len(), line.trim()))
    })
}

impl Scenario {
    /// Reads a scenario. The path of a map is taken from the folder in the source's name.
    pub fn read(source: &Arc<Source>) -> Result<Self, Error> {
        let text = Text(source);
        let file: File = toml::from_str(source.text()).map_err(|cause| text.misread(&cause))?;
        let floor = match (&file.grid, &file.map) {
            (Some(grid), _) => {
                text.refuse([place(&file.map)], "a scenario has a `grid` or a `map`, and not both")?;
                let of_maps = [
                    place(&file.cell_size),
                    place(&file.robot_radius),
                    place(&file.robots),
                    place(&file.goals),
                    place(&file.hidden),
                ];
                text.refuse(of_maps, "this goes with a `map`; a `grid` draws its robots, goals and obstacles")?;
                picture::read(text, grid)?
            }
            (None, Some(map)) => floor::of_map(text, map, &file)?,
            (None, None) => {
                let help = "draw one, as in `grid = \"R..x.G\"`, or name a Nav2 map with `map = \"depot.yaml\"`";
                return Err(Diagnostic::error(format!("{} has no `grid`", source.name())).help(help.to_owned()).into());
            }
        };
        let zones =
            file.zones.iter().map(|(name, corners)| floor.zone(text, name, corners)).collect::<Result<Vec<_>, _>>()?;
        let (rules, warnings) = formulas::read(text, &file.requirements, &floor, &zones)?;
        Ok(Self {
            rules,
            warnings,
            sensor_range: text.number(&file.sensor_range, 2.0, 0.0..=1e9)?,
            trust: text.trust(&file.trust)?,
            operator: file.operator.map_or(Ok(Operator::Absent), |table| text.operator(&table, floor.robots.len()))?,
            sources: [source].into_iter().chain(floor.frame.iter().flat_map(|it| it.map.sources())).cloned().collect(),
            zones,
            grid: floor.grid,
            robots: floor.robots,
            goals: floor.goals,
            frame: floor.frame,
        })
    }
}
