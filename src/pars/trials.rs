//! Field trials, from a table.

use std::sync::Arc;

use crate::source::{Diagnostic, Source};

const YES: [&str; 6] = ["1", "true", "yes", "y", "success", "pass"];
const NO: [&str; 7] = ["0", "false", "no", "n", "failure", "fail", "failed"];

/// Counts the successes and the trials in a CSV file. Either it has a row for each trial and a column `success`, or
/// it has a row for each batch and the columns `successes` and `trials`.
pub fn read_trials(source: &Arc<Source>) -> Result<(u64, u64), Diagnostic> {
    let text = source.text();
    let line = |start: usize| {
        let start = text.len() - text[start..].trim_start().len();
        source.span(start..start + text[start..].lines().next().map_or(0, str::len))
    };
    // Spreadsheets save with the separator of their locale.
    let delimiter =
        [b'\t', b';', b','].into_iter().max_by_key(|&mark| line(0).text().matches(char::from(mark)).count());
    let mut table =
        csv::ReaderBuilder::new().delimiter(delimiter.unwrap_or(b',')).flexible(true).from_reader(text.as_bytes());
    let unreadable = |cause: csv::Error| Diagnostic::error(format!("cannot read {}: {cause}", source.name()));
    let heads = table.headers().map_err(unreadable)?.clone();
    let column = |name: &str| heads.iter().position(|head| head.trim().eq_ignore_ascii_case(name));
    let (outcome, batch) = (column("success"), column("successes").zip(column("trials")));
    let (mut successes, mut trials) = (0, 0);
    for row in table.records() {
        let row = row.map_err(unreadable)?;
        let cell = |column: usize| row.get(column).unwrap_or("").trim().to_lowercase();
        let (counts, expected) = match (outcome, batch) {
            _ if row.iter().all(|cell| cell.trim().is_empty()) => continue,
            (Some(column), _) => {
                let is = |words: &[&str]| words.contains(&&*cell(column));
                (
                    (is(&YES) || is(&NO)).then(|| (u32::from(is(&YES)), 1)),
                    "`success` is 1 or 0, true or false, yes or no",
                )
            }
            (_, Some((good, all))) => {
                let counts = cell(good).parse().ok().zip(cell(all).parse().ok()).filter(|(good, all)| good <= all);
                (counts, "`successes` and `trials` are whole numbers, and the first is not the greater")
            }
            _ => break,
        };
        let start = row.position().map_or(0, |position| position.byte() as usize);
        let (good, all) = counts.ok_or_else(|| Diagnostic::error("cannot read this row").at(&line(start), expected))?;
        (successes, trials) = (successes + u64::from(good), trials + u64::from(all));
    }
    if trials == 0 {
        let label = "expected a column `success`, or columns `successes` and `trials`, with rows below";
        return Err(Diagnostic::error(format!("{} has no trials", source.name())).at(&line(0), label));
    }
    Ok((successes, trials))
}
