//! Conditions that list their cases, such as the walls of a map.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::{Condition, GroupId};

/// Numbers for up to three groups, with zeros after the last.
pub type Rows = FxHashSet<[u32; 3]>;

/// The combinations of numbers that some groups may have. Testing one takes no longer if there are millions.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Table {
    groups: Vec<GroupId>,
    rows: Arc<Rows>,
}

impl Condition {
    /// The numbers of up to three groups are one of these rows.
    pub fn listed(groups: &[GroupId], rows: &Arc<Rows>) -> Self {
        assert!(groups.len() <= 3, "a table has at most three columns");
        if rows.is_empty() {
            return Self::FALSE;
        }
        Self::Listed(Arc::new(Table { groups: groups.to_vec(), rows: rows.clone() }))
    }
}

impl Table {
    /// The group of each column.
    pub fn groups(&self) -> &[GroupId] {
        &self.groups
    }

    /// Whether it has the row that gives each column, by position, this number.
    #[inline]
    pub fn has(&self, number: impl Fn(usize) -> u32) -> bool {
        self.rows.contains(&std::array::from_fn(|column| if column < self.groups.len() { number(column) } else { 0 }))
    }

    /// The same condition from comparisons alone.
    pub fn spelled_out(&self) -> Condition {
        self.cases(&self.rows.iter().copied().sorted_unstable().collect_vec(), 0)
    }

    fn cases(&self, rows: &[[u32; 3]], column: usize) -> Condition {
        match self.groups[column..] {
            [] => Condition::TRUE,
            [last] => Condition::one_of(last, rows.iter().map(|row| row[column]).collect()),
            [group, ..] => Condition::any(
                rows.chunk_by(|a, b| a[column] == b[column])
                    .map(|alike| Condition::is(group, alike[0][column]) & self.cases(alike, column + 1)),
            ),
        }
    }
}

/// Equal sets may list their rows in different orders, so the rows are left out.
impl Hash for Table {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (&self.groups, self.rows.len()).hash(state);
    }
}
