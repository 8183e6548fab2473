//! One job in parts, for a cluster: which work is whose, and how a part's result says so.

use std::fmt;
use std::ops::Range;
use std::str::FromStr;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use crate::source::provenance::{Input, Tool};
use crate::verdict::Verdict;

/// The most shards in a job.
const MAX_SHARDS: usize = 100_000;

/// One of the parts of a job. It reads and displays as `I/N`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Shard {
    pub(crate) index: usize,
    pub(crate) count: usize,
}

impl Shard {
    /// All of a job.
    pub const WHOLE: Self = Self { index: 0, count: 1 };

    /// Whether it does the work that cannot be split.
    pub(crate) fn is_first(self) -> bool {
        self.index == 0
    }

    /// Items are dealt in turn, since neighbours tend to be alike in cost.
    pub(crate) fn owns(self, item: usize) -> bool {
        item % self.count == self.index
    }

    /// Its stretch of `0..total`, of which the first shard has at least `head`.
    pub(crate) fn stretch(self, total: u64, head: u64) -> Range<u64> {
        let (index, count) = (self.index as u128, self.count as u128);
        let head = head.max(total / count as u64).min(total);
        let end = |index: u128| head + (u128::from(total - head) * index / (count - 1).max(1)) as u64;
        index.checked_sub(1).map_or(0, end)..end(index)
    }
}

impl FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let number = |text: &str| text.trim().parse::<usize>().ok();
        match text.split_once('/').and_then(|(index, count)| number(index).zip(number(count))) {
            None => Err("expected a shard and the number of shards, such as 0/4".to_owned()),
            Some((_, count)) if !(1..=MAX_SHARDS).contains(&count) => Err(format!("expected 1 to {MAX_SHARDS} shards")),
            Some((index, count)) if index < count => Ok(Self { index, count }),
            Some((_, count)) => Err(format!("shards count from 0, so the last is {}/{count}", count - 1)),
        }
    }
}

impl TryFrom<String> for Shard {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}/{}", self.index, self.count)
    }
}

impl From<Shard> for String {
    fn from(shard: Shard) -> Self {
        shard.to_string()
    }
}

/// What a job splits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Split {
    /// The sampler's runs.
    Runs,
    /// The points of a sweep.
    Points,
    /// The properties of a check.
    Properties,
}

/// What a shard's JSON says of itself, under `shard`, so that `merge` can tell what belongs together.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Stamp {
    pub(crate) part: Shard,
    pub(crate) splits: Split,
    /// The tool, the options that bear on the result, and the hash of each input.
    pub(crate) job: IndexMap<String, String>,
    pub(crate) verdict: Verdict,
    /// Whether a limit left it with fewer runs than it should have.
    pub(crate) cut_short: bool,
}

impl Stamp {
    /// Stamps a result that has this verdict and was made from these files.
    pub fn new<'a>(part: Shard, splits: Split, verdict: Verdict, inputs: impl IntoIterator<Item = &'a Input>) -> Self {
        let inputs = inputs.into_iter().map(|input| (format!("the content of {}", input.file), input.sha256.clone()));
        let job = std::iter::once(("the tool".to_owned(), Tool::default().to_string())).chain(inputs).collect();
        Self { part, splits, job, verdict, cut_short: false }
    }

    /// Adds something on which all shards must agree.
    pub fn with(mut self, name: &str, value: impl Serialize) -> Self {
        self.job.insert(name.to_owned(), serde_json::to_string(&value).unwrap_or_default());
        self
    }

    /// Says whether a limit ended the runs.
    pub fn cut_short(self, cut_short: bool) -> Self {
        Self { cut_short, ..self }
    }
}

/// A result as it is written, with its stamp if it is a shard's.
#[derive(Serialize)]
pub struct Stamped<'a, T> {
    /// The stamp.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shard: Option<&'a Stamp>,
    /// The result.
    #[serde(flatten)]
    pub result: &'a T,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stretches_cover_the_runs_once() {
        for (total, head, count) in itertools::iproduct!([1, 7, 1000, 1_000_000_000_000], [0, 512], [1, 2, 3, 1000]) {
            let end = (0..count).map(|index| Shard { index, count }.stretch(total, head)).fold(0, |end, stretch| {
                assert!(stretch.start == end && stretch.end >= end.max(head.min(total)));
                stretch.end
            });
            assert_eq!(end, total);
        }
    }
}
