//! Requirements, read as property files are, on a net that only says who is in which place.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};
use itertools::Itertools;
use toml::Spanned;

use super::Text;
use super::floor::Floor;
use crate::logic::{Formula, Inputs, Logic, Property, Requirements, Vocabulary};
use crate::net::{GroupKind, Net};
use crate::plan::rules::{Clause, Place, Requirement, Rules};
use crate::plan::{goal_name, robot_name};
use crate::source::{Diagnostic, Error, Source, suggest};

/// The most goals and zones that requirements may name.
const MAX_PLACES: usize = 256;
const MAX_REQUIREMENTS: usize = 1000;

const WORDS: [&str; 17] = [
    "not", "and", "or", "U", "R", "always", "never", "possible", "after", "until", "leads", "to", "true", "false",
    "forall", "exists", "in",
];
/// What the property language keeps for itself besides.
const RESERVED: [&str; 9] = ["let", "assume", "fair", "allow", "expect", "because", "deadlock", "can_force", "team"];

type Table = IndexMap<Spanned<String>, Spanned<String>>;

fn is_letter(character: char) -> bool {
    character.is_alphabetic() || character.is_ascii_digit() || character == '_'
}

fn is_operator(word: &str) -> bool {
    WORDS.contains(&word) || word.chars().all(|letter| "AEXFG".contains(letter))
}

pub fn check_name(text: Text, name: &Spanned<String>) -> Result<(), Diagnostic> {
    let word = name.get_ref();
    let numbered = word.strip_prefix(['r', 'g']).is_some_and(|number| number.parse::<u32>().is_ok());
    let label = if !word.starts_with(char::is_alphabetic) || !word.chars().all(is_letter) {
        "expected a letter, then letters, digits and `_`"
    } else if numbered {
        "robots and goals have such names"
    } else if is_operator(word) || RESERVED.contains(&word.as_str()) {
        "formulas use this word"
    } else {
        return Ok(());
    };
    Err(Diagnostic::error(format!("a zone cannot be called `{}`", word.escape_debug())).at(&text.span(name), label))
}

/// The rules, and the warnings about them.
pub fn read(text: Text, table: &Table, floor: &Floor, zones: &[Place]) -> Result<(Rules, Vec<Diagnostic>), Error> {
    let robots = floor.robots.len();
    if table.is_empty() {
        return Ok((Rules::new(&floor.grid, robots, Vec::new(), Vec::new(), Vec::new()), Vec::new()));
    }
    let too_many = format!("there are more requirements than the limit of {MAX_REQUIREMENTS}");
    text.refuse([table.keys().nth(MAX_REQUIREMENTS).map(Spanned::span)], &too_many)?;
    let goals = floor.goals.iter().enumerate().map(|(at, &cell)| Place { name: goal_name(at), corners: [cell; 2] });
    let known = zones.iter().cloned().chain(goals).map(|place| (place.name.clone(), place)).collect();
    let places = named(text, table, &known, robots)?.into_iter().map(|at| known[at].clone()).collect_vec();

    // Its groups are in the order of `rules::Atom`. `r1 : g2` is a state of r1, and a `let` gives `g2` alone.
    let (mut net, mut vocabulary, mut lets) = (Net::default(), Vocabulary::default(), String::new());
    for Place { name, corners: [low, high] } in &places {
        let inside = floor.robots.iter().map(|cell| (0..2).all(|axis| (low[axis]..=high[axis]).contains(&cell[axis])));
        let team = ("team".to_owned(), inside.clone().contains(&true));
        for (owner, starts_there) in [team].into_iter().chain((0..robots).map(robot_name).zip(inside)) {
            let states = GroupKind::Exclusive(vec![format!("not {name}"), name.clone()]);
            vocabulary.resources.push(net.add_group(format!("{owner}.{name}"), states, starts_there.into()));
        }
        let _ = writeln!(lets, "let {name} = team : {name}");
    }
    let files = [Source::new("places", lets), as_properties(text, table)];
    let read = Requirements::read(Inputs { files: &files, ..Inputs::default() }, &net, &vocabulary)?;
    for formula in table.values() {
        let own = read.properties.iter().filter(|property| formula.span().contains(&property.span.range.start));
        if own.exactly_one().is_err() {
            return Err(Diagnostic::error("a requirement is one formula").at(&text.span(formula), "here").into());
        }
    }

    let (mut requirements, mut clauses) = (Vec::new(), Vec::new());
    for (property, name) in read.properties.iter().zip(table.keys().sorted_by_key(|name| name.span().start)) {
        let formula = linear(&property.formula);
        for conjunct in conjuncts(if property.logic == Logic::Invariant { formula.globally() } else { formula }) {
            let automaton = read.violations(&Property { formula: !conjunct, ..property.clone() });
            let automaton =
                automaton.map_err(|cause| Diagnostic::error(cause.to_string()).at(&property.span, "here"))?;
            clauses.push(Clause::new(requirements.len(), automaton));
        }
        requirements.push(Requirement { name: name.get_ref().clone(), formula: property.span.clone() });
    }
    Ok((Rules::new(&floor.grid, robots, places, requirements, clauses), read.warnings))
}

/// The positions of the places that the formulas name. Any other word must be an operator, a robot or a variable.
fn named(
    text: Text,
    table: &Table,
    known: &IndexMap<String, Place>,
    robots: usize,
) -> Result<IndexSet<usize>, Diagnostic> {
    let (robots, mut places) = ((0..robots).map(robot_name).collect::<IndexSet<_>>(), IndexSet::new());
    for formula in table.values() {
        let (written, mut variables, mut before, mut end) = (formula.get_ref(), Vec::new(), "", 0);
        while let Some(start) = written[end..].find(is_letter).map(|at| end + at) {
            end = written[start..].find(|it| !is_letter(it)).map_or(written.len(), |length| start + length);
            let (word, rest) = (&written[start..end], written[end..].trim_start());
            variables.extend(["forall", "exists"].contains(&std::mem::replace(&mut before, word)).then_some(word));
            places.extend(known.get_index_of(word));
            let is_robot = robots.contains(word) || variables.contains(&word);
            let is_known = known.contains_key(word) || is_operator(word) || word == "r" && rest.starts_with('*');
            let (message, help) = if places.len() > MAX_PLACES {
                (format!("the requirements name more than the limit of {MAX_PLACES} goals and zones"), None)
            } else if word == "possible" || is_operator(word) && word.contains('E') && !is_robot {
                let help = "a plan is one run: write `F dock` for a visit, or `F G r1 : dock` to end there";
                (format!("`{word}` speaks of what could happen"), Some(help.to_owned()))
            } else if is_known || is_robot && (rest.starts_with(':') || rest.starts_with("in")) {
                continue;
            } else if is_robot {
                (
                    format!("`{word}` is a robot, and needs a place"),
                    Some(format!("write `{word} : g1` for \"{word} is at g1\"")),
                )
            } else {
                let near = suggest(word, known.keys().chain(&robots).map(String::as_str).chain(WORDS));
                let order =
                    "goals are g1, g2 and so on, and robots r1, r2 and so on, row by row; `[zones]` names zones";
                (format!("no goal, zone or robot is called `{word}`"), near.or(Some(order.to_owned())))
            };
            return Err(Diagnostic::error(message).at(&text.within(formula, start..end), "here").help(help));
        }
    }
    Ok(places)
}

/// The scenario file with all but `name = formula` blanked out. That is a property file with the same lines.
fn as_properties(text: Text, table: &Table) -> Arc<Source> {
    let mut kept = BTreeMap::new();
    for (name, formula) in table {
        let label =
            text.span(name).text().bytes().map(|it| if it.is_ascii_alphanumeric() { it.into() } else { '_' }).collect();
        let between = text.0.text()[name.span().end..formula.span().start].to_owned();
        let written = text.span(formula);
        let inner = written.text().trim_start_matches(['"', '\'']);
        let formula = (written.range.end - inner.len(), inner.trim_end_matches(['"', '\'']).replace('\\', " "));
        kept.extend([(name.span().start, label), (name.span().end, between), formula]);
    }
    let mut blanked = String::new();
    for (start, part) in kept {
        blanked.extend(
            text.0.text().as_bytes()[blanked.len()..start].iter().map(|&it| if it == b'\n' { '\n' } else { ' ' }),
        );
        blanked += &part;
    }
    Source::new(text.0.name(), blanked + "\n")
}

/// A plan is one path, on which CTL's operators say what LTL's do.
fn linear(formula: &Formula) -> Formula {
    match formula {
        Formula::State(_) => formula.clone(),
        Formula::Not(inner) => !linear(inner),
        Formula::All(parts) => Formula::all(parts.iter().map(linear)),
        Formula::Any(parts) => Formula::any(parts.iter().map(linear)),
        Formula::Ex(inner) | Formula::Next(inner) => linear(inner).next(),
        Formula::Eg(inner) => linear(inner).globally(),
        Formula::Eu(kept, goal) | Formula::Au(kept, goal) | Formula::Until(kept, goal) => {
            linear(kept).until(linear(goal))
        }
        Formula::Force(game) => linear(&game.goal).finally(),
    }
}

/// Each gets an automaton of its own, which keeps them small.
fn conjuncts(formula: Formula) -> Vec<Formula> {
    match formula {
        Formula::All(parts) => parts.to_vec(),
        _ => vec![formula],
    }
}
