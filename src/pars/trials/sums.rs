//! Adds up the rows of a table, without its rows of totals.
//!
//! A row is passed over only if its label and its numbers both say that it is a total. "Total station" is an instrument.

use csv::StringRecord;

use super::Columns;
use crate::source::Span;

/// The first word in the label of a row of totals, in the languages of the words for TRUE.
const TOTAL: &str = "total totals subtotal sum overall somme summe gesamt totale totaal";
const WRONG_TOTAL: &str = "it looks like a row of totals, but is not the sum of the other rows";
const DOUBT: &str =
    "it could be a row of totals, or more trials: label it `Total`, or by a name that does not begin so";

/// Some rows together.
#[derive(Clone, Copy, Default)]
struct Sum {
    counts: (u64, u64),
    rows: usize,
}

/// What a row's cells say, besides its results.
#[derive(PartialEq)]
enum Label {
    Total,
    /// A word for a total begins a longer label, or stands in another column.
    Doubtful,
    Other,
    None,
}

#[derive(Default)]
pub struct Sums {
    all: Sum,
    /// Since the last row of totals.
    section: Sum,
    /// Whether some row has had no label.
    bare: bool,
    /// A row of totals above all the others.
    heading: Option<(StringRecord, Span)>,
}

impl Sums {
    /// Tells whether a row holds totals, and takes note of it if so.
    pub fn passes_over(
        &mut self,
        columns: Columns,
        row: &StringRecord,
        span: &Span,
        is_last: bool,
    ) -> Result<bool, &'static str> {
        let summed = [self.all, self.section].into_iter().find(|sum| sum.rows > 0 && columns.adds_up(row, sum.counts));
        let is_trial = matches!(columns, Columns::Outcome(_)) && columns.counts(row).is_ok();
        match (Label::of(columns, row), summed.map(|sum| sum.rows)) {
            (Label::Total, _) if is_trial && !is_last => return Err(DOUBT),
            (Label::Total, _) if self.all.rows == 0 && self.heading.is_none() => {
                self.heading = Some((row.clone(), span.clone()))
            }
            (Label::Total, None) => return Err(WRONG_TOTAL),
            (Label::Total, _) => {}
            _ if is_trial => return Ok(false),
            (Label::Doubtful, Some(1)) => return Err(DOUBT),
            (Label::Doubtful, Some(_)) => {}
            // A spreadsheet's AutoSum has no label.
            (Label::None, Some(2..)) if is_last && self.bare => return Err(DOUBT),
            (Label::None, Some(2..)) if is_last => {}
            _ => return Ok(false),
        }
        self.section = Sum::default();
        Ok(true)
    }

    /// Adds a row, and gives the number of trials so far.
    pub fn add(&mut self, columns: Columns, row: &StringRecord) -> Result<u64, &'static str> {
        let (successes, trials) = columns.counts(row)?;
        for Sum { counts, rows } in [&mut self.all, &mut self.section] {
            (*counts, *rows) = ((counts.0 + successes, counts.1 + trials), *rows + 1);
        }
        self.bare |= Label::of(columns, row) == Label::None;
        Ok(self.all.counts.1)
    }

    /// The successes and the trials. A total that stands alone is the whole table.
    pub fn finish(self, columns: Columns) -> Result<(u64, u64), (Span, &'static str)> {
        match self.heading {
            Some((row, span)) if self.all.rows == 0 => columns.counts(&row).map_err(|why| (span, why)),
            Some((row, span)) if !columns.adds_up(&row, self.all.counts) => Err((span, WRONG_TOTAL)),
            _ => Ok(self.all.counts),
        }
    }
}

impl Label {
    fn of(columns: Columns, row: &StringRecord) -> Self {
        let cells = row.iter().enumerate().filter(|(_, cell)| !cell.is_empty()).enumerate();
        let labels = cells.filter(|(_, (column, _))| !columns.all().contains(column)).map(|(nth, (_, cell))| {
            let before_remark = cell.split(['(', ':']).next().unwrap_or(cell);
            let mut words = before_remark.split([' ', '-']).filter(|word| !word.is_empty());
            let word = words.find(|word| !["grand", "sub"].iter().any(|prefix| word.eq_ignore_ascii_case(prefix)));
            let begins_so = word.is_some_and(|word| TOTAL.split(' ').any(|total| total.eq_ignore_ascii_case(word)));
            match (begins_so, nth == 0, words.next().is_none()) {
                (true, true, true) => Self::Total,
                (true, true, _) | (true, _, true) => Self::Doubtful,
                _ => Self::Other,
            }
        });
        labels.reduce(|first, later| if first == Self::Other { later } else { first }).unwrap_or(Self::None)
    }
}
