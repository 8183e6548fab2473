//! Joins the JSON results of all the shards of a job into the result of the whole.

use std::collections::HashMap;
use std::sync::Arc;

use indexmap::IndexMap;
use itertools::Itertools;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize, Serializer};
use serde_json::value::RawValue;

use super::{Verdict, read_json};
use crate::pars::{Prediction, Sweep};
use crate::shard::{Shard, Split, Stamp};
use crate::source::{Diagnostic, Source};

/// How many missing shards a message names.
const NAMED: usize = 10;

/// The result of a whole job.
#[derive(Debug, Serialize)]
#[serde(untagged)]
pub enum Merged {
    /// Of `mission`.
    Prediction(Box<Prediction>),
    /// Of `mission --sweep`.
    Sweep(Sweep),
    /// Of `check`.
    Check(Checked),
}

/// A check's report, kept as JSON: its traces mean nothing more without the model.
#[derive(Debug)]
pub struct Checked {
    /// The worst of the shards' verdicts.
    pub verdict: Verdict,
    fields: IndexMap<String, Box<RawValue>>,
    properties: Vec<Box<RawValue>>,
}

/// Refuses shards that are missing, repeated, cut short or of different jobs. The order of the files is immaterial.
pub fn merge(files: &[Arc<Source>]) -> Result<Merged, Diagnostic> {
    let mut shards: Vec<_> = files.iter().map(|file| Ok((stamp(file)?, file))).try_collect::<_, _, Diagnostic>()?;
    shards.sort_by_key(|(stamp, _)| stamp.part.index);
    let Some((first, head)) = shards.first() else { return Err(Diagnostic::error("there is no shard to merge")) };
    belong_together(&shards)?;
    are_whole(&shards, first.part.count)?;
    let files = shards.iter().map(|(_, file)| *file);
    match first.splits {
        Split::Runs => {
            let pooled = Prediction::pool(files.map(read).try_collect()?);
            pooled.map(|whole| Merged::Prediction(whole.into())).ok_or_else(damaged)
        }
        Split::Points => {
            let mut sweep: Sweep = read(head)?;
            sweep.points = gather(files.map(|file| read(file).map(|part: Sweep| part.points)).try_collect()?)?;
            Ok(Merged::Sweep(sweep))
        }
        Split::Properties => {
            #[derive(Deserialize)]
            struct Part {
                properties: Vec<Box<RawValue>>,
            }
            let mut fields: IndexMap<String, _> = read(head)?;
            fields.retain(|name, _| name != "version" && name != "shard");
            let properties = gather(files.map(|file| read(file).map(|part: Part| part.properties)).try_collect()?)?;
            let verdict = Verdict::worst(shards.iter().map(|(stamp, _)| stamp.verdict));
            Ok(Merged::Check(Checked { verdict, fields, properties }))
        }
    }
}

fn read<T: DeserializeOwned>(file: &Arc<Source>) -> Result<T, Diagnostic> {
    read_json(file, "the JSON result of a shard", "`--shard I/N --format json` writes one")
}

fn stamp(file: &Arc<Source>) -> Result<Stamp, Diagnostic> {
    #[derive(Deserialize)]
    struct Head {
        shard: Option<Stamp>,
    }
    read::<Head>(file)?.shard.ok_or_else(|| {
        Diagnostic::error(format!("{} is not a shard", file.name())).help("it was made without --shard".to_owned())
    })
}

fn belong_together(shards: &[(Stamp, &Arc<Source>)]) -> Result<(), Diagnostic> {
    // The points of a sweep can read different files, so not every shard has every entry.
    let mut agreed = HashMap::new();
    for (Stamp { part, splits, job, .. }, file) in shards {
        let kind = [("the number of shards", part.count.to_string()), ("what they split", format!("{splits:?}"))];
        for (name, value) in kind.into_iter().chain(job.iter().map(|(name, value)| (&name[..], value.clone()))) {
            let (known, witness) = agreed.entry(name).or_insert((value.clone(), file.name()));
            if *known != value {
                let message = format!("{witness} and {} are shards of different jobs", file.name());
                return Err(Diagnostic::error(message).help(format!("they differ in {name}: {known} and {value}")));
            }
        }
    }
    Ok(())
}

fn are_whole(shards: &[(Stamp, &Arc<Source>)], count: usize) -> Result<(), Diagnostic> {
    let repeated = shards.iter().tuple_windows().find(|((one, _), (next, _))| one.part == next.part);
    if let Some(((Stamp { part, .. }, one), (_, next))) = repeated {
        return Err(Diagnostic::error(format!("shard {part} is repeated, in {} and {}", one.name(), next.name())));
    }
    let is_missing = |index: &usize| shards.binary_search_by_key(index, |(stamp, _)| stamp.part.index).is_err();
    let named = (0..count).filter(is_missing).take(NAMED).map(|index| Shard { index, count }).join(", ");
    match count - shards.len() {
        0 => {}
        1 => return Err(Diagnostic::error(format!("shard {named} is missing"))),
        missing @ ..=NAMED => return Err(Diagnostic::error(format!("{missing} shards are missing: {named}"))),
        missing => return Err(Diagnostic::error(format!("{missing} shards are missing, among them {named}"))),
    }
    shards.iter().find(|(stamp, _)| stamp.cut_short).map_or(Ok(()), |(stamp, file)| {
        let error = Diagnostic::error(format!("shard {} in {} was cut short", stamp.part, file.name()));
        Err(error.help("run it again, with more time".to_owned()))
    })
}

/// Puts items that were dealt in turn back in their order.
fn gather<T>(hands: Vec<Vec<T>>) -> Result<Vec<T>, Diagnostic> {
    let total = hands.iter().map(Vec::len).sum();
    let mut hands = hands.into_iter().map(Vec::into_iter).collect_vec();
    (0..hands.len()).cycle().take(total).map(|hand| hands[hand].next().ok_or_else(damaged)).collect()
}

fn damaged() -> Diagnostic {
    Diagnostic::error("the shards do not fit together").help("one of them was changed after it was written".to_owned())
}

impl Serialize for Checked {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        #[serde(untagged)]
        enum Field<'a> {
            Kept(&'a RawValue),
            Joined(&'a [Box<RawValue>]),
        }
        serializer.collect_map(self.fields.iter().map(|(name, value)| match &name[..] {
            "properties" => (name, Field::Joined(&self.properties)),
            _ => (name, Field::Kept(value)),
        }))
    }
}

impl Checked {
    /// The given fields of each of the report's `properties`, `findings`, `unknown` or `warnings`.
    pub(super) fn entries<T: DeserializeOwned>(&self, list: &str) -> Vec<T> {
        match list {
            "properties" => self.properties.iter().filter_map(|it| serde_json::from_str(it.get()).ok()).collect(),
            _ => self.fields.get(list).and_then(|it| serde_json::from_str(it.get()).ok()).unwrap_or_default(),
        }
    }
}
