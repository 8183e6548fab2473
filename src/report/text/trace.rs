//! A trace as a table: the action, what it changed, and the line that says so.

use std::path::Path;

use anstyle::Style;

use super::page::{BAD, BOLD, DOUBT, FAINT, NOTE, PLAIN, Page, counted, width};
use crate::report::{Guess, Role, Step, Trace};
use crate::source::Span;

/// A longer trace shows its beginning and its end.
const STEPS: usize = 40;
/// The lines that one step may take.
const ROWS: usize = 8;
/// Changes share a line up to this width.
const CHANGES_WIDTH: usize = 50;
/// A longer entry does not widen its column for the other lines.
const COLUMN_WIDTH: usize = 60;
/// The most values that are shown of the last state, beyond those that the run changed.
const WATCHED: usize = 6;

/// One line about a step.
struct Row<'a> {
    style: Style,
    text: String,
    location: Option<&'a Span>,
}

impl Page {
    /// The steps, then what they lead to.
    pub fn trace(&mut self, trace: &Trace) {
        if trace.steps.is_empty() {
            self.space(4).put(PLAIN, "in the initial state").end_line();
        }
        self.steps(trace, 0);
        if let Some(from) = trace.loop_from {
            let text = match trace.steps.len() {
                last if last == from + 1 => format!("step {last} repeats for ever"),
                last => format!("steps {} to {last} repeat for ever", from + 1),
            };
            self.paragraph(4, (NOTE, "loop: "), PLAIN, &text);
        }
        if trace.deadlock {
            self.paragraph(4, (BAD, "deadlock: "), PLAIN, "no action is enabled here");
        }
        if trace.relies_on_data() {
            let text = "this run picks values for data that is not interpreted, which the real data may rule out";
            self.paragraph(4, (DOUBT, "data: "), PLAIN, text);
        }
        self.watched(trace);
    }

    /// The table of the steps from this position on.
    pub fn steps(&mut self, trace: &Trace, first: usize) {
        let total = trace.steps.len();
        let shown = self.fit(total - first, STEPS);
        let left_out = first + shown / 2..total - shown.div_ceil(2);
        let marked =
            |&at: &usize| trace.loop_from == Some(at) || [trace.no_return, trace.decided_after].contains(&Some(at + 1));
        let positions = (first..total).filter(|at| !left_out.contains(at) || marked(at));
        let table: Vec<_> =
            positions.map(|at| (at, cause(&trace.steps[at]), self.rows(trace, &trace.steps[at]))).collect();

        let column = |texts: &mut dyn Iterator<Item = &String>| {
            texts.map(|text| width(text)).filter(|&columns| columns <= COLUMN_WIDTH).max().unwrap_or(0)
        };
        let numbers = total.to_string().len();
        let actions = column(&mut table.iter().map(|(_, cause, _)| cause));
        let changes = column(&mut table.iter().flat_map(|(.., rows)| rows).map(|row| &row.text));

        let mut next = first;
        for (at, cause, rows) in table {
            if at > next {
                self.space(6 + numbers).put(FAINT, format_args!("... {} ...", counted(at - next, "step"))).end_line();
            }
            next = at + 1;
            if trace.loop_from == Some(at) {
                self.space(4).put(NOTE, "-- the loop begins here --").end_line();
            }
            self.space(4).put(FAINT, format_args!("{next:>numbers$}")).space(2);
            for (line, Row { style, text, location }) in rows.iter().enumerate() {
                match line {
                    0 => self.cell(BOLD, &cause, actions),
                    _ => self.space(6 + numbers + actions),
                };
                self.space(2).cell(*style, text, changes);
                if let Some(span) = location {
                    self.space(2).put(FAINT, brief(span));
                }
                self.end_line();
            }
            if trace.no_return == Some(next) {
                self.no_return(trace, 6 + numbers);
            } else if trace.decided_after == Some(next) {
                self.space(6 + numbers).put(NOTE, "^ this state decides it; the steps below show why").end_line();
            }
        }
    }

    fn no_return(&mut self, trace: &Trace, indent: usize) {
        let outcome = match &trace.lost {
            Some(lost) => format!("after this step, {lost} can never run again"),
            None => "after this step, what should stay possible is lost for good".to_owned(),
        };
        self.paragraph(indent, (BAD, "^ no return: "), PLAIN, &outcome);
        for need in &trace.unmet {
            self.space(indent + 2).put(PLAIN, format_args!("never true again: {}", need.text));
            self.space(2).put(FAINT, brief(&need.location)).end_line();
        }
    }

    fn rows<'a>(&mut self, trace: &Trace, step: &'a Step) -> Vec<Row<'a>> {
        let plain = |text| Row { style: PLAIN, text, location: None };
        let mut rows: Vec<Row> = pack(changes(trace, step)).into_iter().map(plain).collect();
        rows[0].location = step.location.as_ref();
        let guess = |guess: &'a Guess| Row { style: DOUBT, text: guess.to_string(), location: Some(&guess.location) };
        rows.extend(step.guesses().iter().map(guess));
        rows.extend(step.remarks.iter().map(|it| Row {
            style: DOUBT,
            text: it.text.clone(),
            location: Some(&it.location),
        }));
        if step.undeclared {
            rows.push(Row { style: DOUBT, text: "no interrupt block, so no effect".to_owned(), location: None });
        }
        for stop in &step.stopped {
            rows.extend(stop.invariants.iter().map(|invariant| Row {
                style: DOUBT,
                text: format!("invariant {} stops {}", last_part(&invariant.text), local(&stop.skill, step)),
                location: Some(&invariant.location),
            }));
        }
        rows.extend(step.skipped.iter().map(|ending| Row {
            style: DOUBT,
            text: format!("infeasible effects skipped: {}", local(&ending.text, step)),
            location: Some(&ending.location),
        }));
        let (total, shown) = (rows.len(), self.fit(rows.len(), ROWS));
        if shown < total {
            rows.truncate(shown - 1);
            rows.push(Row { style: FAINT, ..plain(format!("and {} more lines", total - rows.len())) });
        }
        rows
    }

    /// The last values of the variables that explain the outcome.
    fn watched(&mut self, trace: &Trace) {
        let values = trace.values_after(trace.steps.len());
        let few = trace.watched.len() <= WATCHED;
        let telling = |&at: &usize| match trace.variables[at].role {
            Role::Place => few || values[at] > 0,
            _ => few || values[at] != trace.variables[at].initial,
        };
        let fact = |at: usize| trace.variables[at].fact(values[at]);
        let facts: Vec<String> = trace.watched.iter().copied().filter(telling).map(fact).collect();
        if !facts.is_empty() {
            let text = self.list(&facts);
            self.paragraph(4, (NOTE, "at the end: "), PLAIN, &text);
        }
    }
}

/// A step's action, or an instant's inputs.
fn cause(step: &Step) -> String {
    step.instant.as_ref().map_or_else(|| step.action.clone(), |instant| instant.signals()[0].clone())
}

/// An instant's outputs, or what a step changed, but for the phases that its action and its stops already tell.
fn changes(trace: &Trace, step: &Step) -> Vec<String> {
    if let Some(instant) = &step.instant {
        return vec![format!("-> {}", instant.signals()[1])];
    }
    let (mut told, mut others) = (Vec::new(), Vec::new());
    for change in &step.changes {
        let variable = &trace.variables[change.variable];
        let name = if variable.role == Role::Place { &variable.name } else { local(&variable.name, step) };
        let text = format!("{name}: {} -> {}", variable.show(change.from), variable.show(change.to));
        match variable.role {
            Role::Skill if step.stopped.iter().any(|stop| stop.skill == variable.name) => {}
            Role::Skill => told.push(text),
            _ => others.push(text),
        }
    }
    [others, told].into_iter().find(|texts| !texts.is_empty()).unwrap_or_else(|| vec!["no change".to_owned()])
}

/// Joins short texts into lines.
fn pack(texts: Vec<String>) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for text in texts {
        match lines.last_mut() {
            Some(line) if width(line) + 2 + width(&text) <= CHANGES_WIDTH => *line += &format!(", {text}"),
            _ => lines.push(text),
        }
    }
    lines
}

/// A name without the skillset that it shares with the step's action.
fn local<'a>(name: &'a str, step: &Step) -> &'a str {
    match (name.split_once('.'), step.action.split_once('.')) {
        (Some((skillset, rest)), Some((acting, _))) if skillset == acting => rest,
        _ => name,
    }
}

fn last_part(name: &str) -> &str {
    name.rsplit_once('.').map_or(name, |(_, last)| last)
}

/// A place without its folder, which the heading above already gives.
pub fn brief(span: &Span) -> String {
    let file = Path::new(span.source.name());
    format!("{}:{}", file.file_name().unwrap_or(file.as_os_str()).display(), span.line())
}
