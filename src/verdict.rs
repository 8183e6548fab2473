//! The three answers that every analysis gives.

use serde::{Deserialize, Serialize};

/// What is known of a property, or of a whole run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    /// It is true of the model.
    Holds,
    /// It is false of the model.
    Violated,
    /// A limit ended the search.
    Unknown,
}

impl Verdict {
    /// Violated if any is, or else unknown if any is.
    pub fn worst(verdicts: impl IntoIterator<Item = Self>) -> Self {
        let rank = |verdict: &Self| [Self::Holds, Self::Unknown].iter().take_while(|it| *it != verdict).count();
        verdicts.into_iter().max_by_key(rank).unwrap_or(Self::Holds)
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Holds => "holds",
            Self::Violated => "violated",
            Self::Unknown => "unknown",
        }
    }
}
