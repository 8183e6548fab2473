//! One mission at many values of its constants.

use std::str::FromStr;
use std::sync::Arc;

use indexmap::IndexMap;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::{Analysis, Mission, Prediction};
use crate::shard::Shard;
use crate::source::{Diagnostic, Error, Source};
use crate::verdict::Verdict;

/// The most points in a sweep.
const MAX_POINTS: usize = 10_000;

/// A constant and the values to try. It reads as `NAME=A,B,C`, where `FROM..TO:STEP` stands for several values.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Swept {
    /// The constant.
    pub name: String,
    /// Its values, as expressions.
    pub values: Vec<String>,
}

/// How a mission fares at each combination of values. It serializes as the JSON format.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Sweep {
    /// The mission's file.
    pub mission: String,
    /// The constants that vary.
    #[serde(rename = "sweep")]
    pub swept: Vec<Swept>,
    /// The combinations, with the last constant changing fastest.
    pub points: Vec<SweepPoint>,
}

/// One combination of values.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SweepPoint {
    /// The value of each constant that varies.
    pub values: IndexMap<String, String>,
    /// How the mission fares with them.
    #[serde(flatten)]
    pub prediction: Prediction,
}

impl FromStr for Swept {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        const FORM: &str = "expected a constant and its values, such as speed=0.2,0.5 or speed=0.2..1:0.1; a range of fractions needs its step";
        let (name, list) = text.split_once('=').ok_or(FORM)?;
        let (mut depth, mut quoted, mut values) = (0, false, Vec::new());
        let is_separator = |character| {
            match character {
                '"' => quoted = !quoted,
                '(' | '[' if !quoted => depth += 1,
                ')' | ']' if !quoted => depth -= 1,
                _ => {}
            }
            character == ',' && depth == 0 && !quoted
        };
        for item in list.split(is_separator).map(str::trim) {
            match item.split_once("..").filter(|(from, _)| from.trim().parse::<f64>().is_ok()) {
                Some((from, rest)) => values.extend(range(from, rest).ok_or(FORM)?.take(MAX_POINTS + 1)),
                None if item.is_empty()
                    || item.split_once(':').is_some_and(|(from, _)| from.trim().parse::<f64>().is_ok()) =>
                {
                    return Err(FORM.to_owned());
                }
                None => values.push(item.to_owned()),
            }
        }
        Ok(Self { name: name.trim().to_owned(), values })
    }
}

/// The numbers from `from` to the `TO` of `TO:STEP`, both included.
fn range(from: &str, rest: &str) -> Option<impl Iterator<Item = String>> {
    let (to, step) = rest.split_once(':').unwrap_or((rest, "1"));
    let number = |text: &str| text.trim().parse::<f64>().ok().filter(|number| number.is_finite());
    let (from, to) = (number(from)?, number(to)?);
    (rest.contains(':') || (from.fract(), to.fract()) == (0.0, 0.0)).then_some(())?;
    let step = number(step).filter(|step| *step != 0.0)?.copysign(to - from);
    // Rounding makes three steps of 0.1 give 0.3, and include it.
    let places = (9.0 - step.abs().log10().floor()).max(0.0) as usize;
    let value = move |steps| format!("{:.places$}", from + step * steps as f64).parse().unwrap_or(from) + 0.0;
    Some((0..=((to - from) / step + 1e-9) as usize).map(move |steps| value(steps).to_string()))
}

impl Sweep {
    /// Predicts the mission at each point that the analysis's shard owns. Every point makes the same draws.
    ///
    /// `vet` sees each point's mission before any is run.
    pub fn run(
        source: &Arc<Source>,
        settings: &[(String, String)],
        swept: &[Swept],
        analysis: &Analysis,
        mut vet: impl FnMut(&Mission) -> Result<(), Error>,
    ) -> Result<Self, Error> {
        let names = settings.iter().map(|(name, _)| name).unique().chain(swept.iter().map(|it| &it.name));
        if let Some(name) = names.duplicates().next() {
            return Err(Diagnostic::error(format!("`{name}` is swept, so it cannot be set or swept again")).into());
        }
        if swept.iter().map(|it| it.values.len()).fold(1, usize::saturating_mul) > MAX_POINTS {
            return Err(Diagnostic::error(format!("the sweep has more than the limit of {MAX_POINTS} points")).into());
        }
        let pairs = swept.iter().map(|it| it.values.iter().map(|value| (it.name.clone(), value.clone())));
        let (shard, whole) = (analysis.shard.unwrap_or(Shard::WHOLE), Analysis { shard: None, ..analysis.clone() });
        let owned = pairs.multi_cartesian_product().enumerate().filter(|(position, _)| shard.owns(*position));
        let owned = owned.map(|(_, values)| values).collect_vec();
        // A mission can hold a large map, so each is read again when its turn comes.
        let read = |values: &[_]| Mission::read(source, &[settings, values].concat());
        owned.iter().try_for_each(|values| vet(&read(values)?))?;
        let point = |values: Vec<(String, String)>| {
            let predicted = read(&values)?.predict(&whole);
            let prediction = predicted.map_err(|Error(faults)| {
                let at = Diagnostic::error(format!("the sweep ends at {}", label(values.iter().map(|(a, b)| (a, b)))));
                Error(faults.into_iter().chain([at]).collect())
            })?;
            Ok::<_, Error>(SweepPoint { values: values.into_iter().collect(), prediction })
        };
        let points = owned.into_iter().map(point).try_collect()?;
        Ok(Self { mission: source.name().to_owned(), swept: swept.to_vec(), points })
    }

    /// The worst verdict at any point.
    pub fn verdict(&self) -> Verdict {
        Verdict::worst(self.points.iter().map(|point| point.prediction.verdict()))
    }
}

/// Some constants with their values, on one line.
pub(crate) fn label<'a>(values: impl IntoIterator<Item = (&'a String, &'a String)>) -> String {
    values.into_iter().map(|(name, value)| format!("{name}={value}")).join(", ")
}
