//! Field trials, from a table.

mod sums;

use std::sync::Arc;

use csv::StringRecord;

use crate::source::{Diagnostic, Source, Span};
use sums::Sums;

/// With the words that spreadsheets save for TRUE and FALSE in French, German, Spanish, Italian, Portuguese and Dutch.
const YES: &str = "1 true yes y success pass passed vrai wahr verdadero vero verdadeiro waar";
const NO: &str = "0 false no n failure fail failed faux falsch falso onwaar";
/// How many rows, such as a title or Excel's `sep=;`, may stand above the column names.
const MAX_PREAMBLE: usize = 100;
const MAX_TRIALS: u64 = u32::MAX as u64;

/// The columns that hold the results.
#[derive(Clone, Copy)]
pub enum Columns {
    Outcome(usize),
    Batch(usize, usize),
}

/// Counts the successes and the trials in a CSV file. Either it has a row for each trial and a column `success`, or
/// it has a row for each batch and the columns `successes` and `trials`.
pub fn read_trials(source: &Arc<Source>) -> Result<(u64, u64), Diagnostic> {
    let none = || {
        let label = "expected a column `success`, or columns `successes` and `trials`, with rows below";
        Diagnostic::error(format!("{} has no trials", source.name())).at(&first_line(source, 0), label)
    };
    // Spreadsheets save with the separator of their locale. The right one shows the column names, and soonest.
    let headed = [b',', b';', b'\t'].into_iter().filter_map(|delimiter| {
        let mut rows = rows(source, delimiter).take(MAX_PREAMBLE + 1).enumerate();
        rows.find_map(|(at, (heads, _))| Some((delimiter, at, Columns::of(&heads)?, heads)))
    });
    let (delimiter, at, columns, heads) = headed.min_by_key(|&(_, at, ..)| at).ok_or_else(none)?;

    let unreadable = |span: &Span, why: &str| {
        Diagnostic::error("cannot read this row").at(&first_line(source, span.range.start), why)
    };
    let mut sums = Sums::default();
    let mut rows =
        rows(source, delimiter).skip(at).filter(|(row, _)| row.iter().any(|cell| !cell.is_empty())).peekable();
    while let Some((row, span)) = rows.next() {
        let refuse = |why: &str| Err(unreadable(&span, why));
        if span.text().trim().contains('\n') && span.text().matches('"').count() % 2 == 1 {
            return refuse("a quote is not closed, so it takes in the rows below");
        } else if row == heads {
            columns.vet(&heads).map_err(|why| unreadable(&span, why))?;
        } else if sums.passes_over(columns, &row, &span, rows.peek().is_none()).map_err(|why| unreadable(&span, why))? {
            continue;
        } else if columns.last() > 0 && row.iter().skip(heads.len()).any(|cell| !cell.is_empty()) {
            return refuse("it has more cells than there are columns; put a cell with a comma in quotes");
        } else if sums.add(columns, &row).map_err(|why| unreadable(&span, why))? > MAX_TRIALS {
            return refuse(&format!("the table has more than the limit of {MAX_TRIALS} trials"));
        }
    }
    let all = sums.finish(columns).map_err(|(span, why)| unreadable(&span, why))?;
    if all.1 == 0 { Err(none()) } else { Ok(all) }
}

/// Each row, with its cells trimmed, and its place.
fn rows(source: &Arc<Source>, delimiter: u8) -> impl Iterator<Item = (StringRecord, Span)> {
    let mut table = csv::ReaderBuilder::new();
    table.delimiter(delimiter).has_headers(false).flexible(true).trim(csv::Trim::All);
    let mut table = table.from_reader(source.text().as_bytes());
    std::iter::from_fn(move || {
        let (mut row, start) = (StringRecord::new(), table.position().byte() as usize);
        let more = table.read_record(&mut row).expect("valid text in memory, with rows of any length, can be read");
        more.then(|| (row, source.span(start..table.position().byte() as usize)))
    })
}

/// The first line from a place on that is not blank.
fn first_line(source: &Arc<Source>, start: usize) -> Span {
    let rest = source.text()[start..].trim_start();
    let start = source.text().len() - rest.len();
    source.span(start..start + rest.lines().next().map_or(0, str::len))
}

impl Columns {
    fn of(heads: &StringRecord) -> Option<Self> {
        let column = |name: &str| heads.iter().position(|head| head.eq_ignore_ascii_case(name));
        column("success").map(Self::Outcome).or_else(|| Some(Self::Batch(column("successes")?, column("trials")?)))
    }

    fn all(self) -> [usize; 2] {
        match self {
            Self::Outcome(column) => [column; 2],
            Self::Batch(successes, trials) => [successes, trials],
        }
    }

    fn last(self) -> usize {
        self.all().into_iter().fold(0, usize::max)
    }

    fn vet(self, heads: &StringRecord) -> Result<(), &'static str> {
        let is_repeated = |column| heads.iter().skip(column + 1).any(|head| head.eq_ignore_ascii_case(&heads[column]));
        if self.all().into_iter().any(is_repeated) {
            Err("two columns of results have one name")
        } else if matches!(self, Self::Outcome(_)) && heads.iter().any(|head| head.eq_ignore_ascii_case("trials")) {
            Err("write `successes` if a row is a batch of `trials`, or `trial` if that column numbers the rows")
        } else {
            Ok(())
        }
    }

    fn adds_up(self, row: &StringRecord, (successes, trials): (u64, u64)) -> bool {
        let sums = [successes, if let Self::Batch(..) = self { trials } else { successes }];
        self.all().map(|column| row.get(column).and_then(whole)) == sums.map(Some)
    }

    /// The successes and the trials in a row.
    fn counts(self, row: &StringRecord) -> Result<(u64, u64), &'static str> {
        let [first, second] = self.all().map(|column| row.get(column).unwrap_or(""));
        let is = |words: &str| words.split(' ').any(|word| word.eq_ignore_ascii_case(first));
        match self {
            Self::Outcome(_) if is(YES) || is(NO) => Ok((is(YES).into(), 1)),
            Self::Outcome(_) => whole(first)
                .filter(|&outcome| outcome <= 1)
                .map(|outcome| (outcome, 1))
                .ok_or("`success` is 1 or 0, true or false, yes or no"),
            Self::Batch(..) => match whole(first).zip(whole(second)) {
                Some((successes, trials)) if successes > trials => Err("there are more `successes` than `trials`"),
                counts => counts.ok_or("`successes` and `trials` are whole numbers, with no mark between thousands"),
            },
        }
    }
}

/// A whole number, which may be shown as `12.0`, `12,00`, `1.2E+01` or `1 200`. `1,000` could be one or a thousand.
fn whole(cell: &str) -> Option<u64> {
    let cell = cell.replace(' ', "").replace(',', ".");
    let is_ambiguous = cell.split_once('.').is_some_and(|(_, decimals)| decimals == "000");
    let number = cell.parse::<f64>().ok().filter(|_| !is_ambiguous)?;
    (number.fract() == 0.0 && (0.0..=MAX_TRIALS as f64).contains(&number)).then_some(number as u64)
}
