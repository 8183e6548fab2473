//! Finds what a name or a pattern stands for.

use std::collections::BTreeSet;

use super::Vocabulary;
use crate::net::{GroupId, GroupKind, Net};
use crate::source::{Diagnostic, Span, suggest};

/// A name or pattern as the user wrote it, without quotes.
#[derive(Clone)]
pub struct Name {
    pub text: String,
    pub span: Span,
}

impl Name {
    /// What follows a variable, if the name is that variable or begins with it and a dot.
    pub fn after(&self, variable: &str) -> Option<&str> {
        let rest = self.text.strip_prefix(variable).filter(|_| !self.span.text().starts_with('"'))?;
        (rest.is_empty() || rest.starts_with('.')).then_some(rest)
    }
}

/// The kinds of thing that have names. Things of different kinds may share one.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Skill,
    Resource,
    Action,
    Place,
    Input,
    Output,
    Skillset,
    /// Anything that a finding can be about.
    Subject,
}

impl Kind {
    /// The kinds that formulas speak of.
    pub const IN_FORMULAS: [Self; 7] =
        [Self::Skill, Self::Resource, Self::Action, Self::Place, Self::Input, Self::Output, Self::Skillset];

    /// How to ask about a thing of this kind.
    fn example(self, name: &str) -> String {
        match self {
            Self::Skill => format!("`running({name})`, or an action such as `{name}.start`"),
            Self::Resource => format!("`{name} == STATE`"),
            Self::Action => format!("`enabled({name})` or `did({name})`"),
            Self::Place => format!("`tokens({name}) >= 1`"),
            Self::Input => format!("`present({name})`"),
            Self::Output => format!("`emitted({name})`"),
            Self::Skillset | Self::Subject => format!("`{name}.*` or `{name} : STATE`"),
        }
    }
}

/// Spellings in sorted order, each with the position of the thing that it names.
struct Index(Vec<(String, usize)>);

impl Index {
    fn new<'a>(spellings: impl IntoIterator<Item = (&'a str, usize)>) -> Self {
        let mut spellings: Vec<_> = spellings.into_iter().map(|(text, at)| (text.to_owned(), at)).collect();
        spellings.sort_unstable();
        Self(spellings)
    }

    fn find(&self, pattern: &str, wild: bool) -> Vec<usize> {
        let head = if wild { pattern.split('*').next().unwrap_or_default() } else { pattern };
        let from = self.0.partition_point(|(spelling, _)| spelling.as_str() < head);
        let near =
            self.0[from..].iter().take_while(|(text, _)| if wild { text.starts_with(head) } else { text == head });
        let mut found: Vec<_> = near.filter(|(text, _)| !wild || matches(pattern, text)).map(|&(_, at)| at).collect();
        found.sort_unstable();
        found
    }
}

/// Whether a pattern matches a whole name.
pub fn matches(pattern: &str, name: &str) -> bool {
    let mut pieces = pattern.split('*');
    let (Some(head), Some(tail)) = (pieces.next(), pieces.next_back()) else { return pattern == name };
    let middle = name.strip_prefix(head).and_then(|rest| rest.strip_suffix(tail));
    middle.and_then(|middle| pieces.try_fold(middle, |rest, piece| Some(rest.split_once(piece)?.1))).is_some()
}

/// The part of a full name before its first dot.
pub fn skillset_of(name: &str) -> &str {
    name.split_once('.').map_or(name, |(skillset, _)| skillset)
}

/// The things of one kind.
struct Table {
    noun: &'static str,
    names: Vec<String>,
    full: Index,
    /// An imported net's second names, or names without their skillset. They count only where no full name fits.
    second: Index,
}

/// Every name of a model.
pub struct Names {
    tables: [Table; 8],
    imported: bool,
}

impl Names {
    /// Positions are those of the vocabulary's lists and, for actions, of the net's transitions.
    pub fn new(net: &Net, vocabulary: &Vocabulary) -> Self {
        let imported = !vocabulary.places.is_empty() || net.circuit.is_some();
        let table = |noun, names: Vec<String>, aliases: Vec<(&str, usize)>| {
            let spellings = names.iter().map(String::as_str).zip(0..);
            let short = spellings.clone().filter_map(|(name, at)| Some((name.split_once('.')?.1, at)));
            let second = if imported { Index::new(aliases) } else { Index::new(short) };
            Table { noun, full: Index::new(spellings), second, names }
        };
        let name_of = |group: &GroupId| net[*group].name.clone();
        let skills: Vec<_> = vocabulary.skills.iter().map(|skill| name_of(&skill.phase)).collect();
        let resources: Vec<_> = vocabulary.resources.iter().map(name_of).collect();
        let actions: Vec<_> = net.transitions.iter().map(|transition| transition.name.clone()).collect();
        // A mission's own steps, such as `stops`, belong to no skillset.
        let members = skills.iter().chain(&resources).chain(&actions).filter(|name| !imported && name.contains('.'));
        let skillsets: BTreeSet<_> = members.map(|name| skillset_of(name).to_owned()).collect();
        let states = vocabulary.resources.iter().flat_map(|&resource| {
            states(net, resource).iter().map(move |state| format!("{}.{state}", net[resource].name))
        });
        let subjects = [&skills, &resources, &actions, &vocabulary.subjects].into_iter().flatten().chain(&skillsets);
        let subjects: BTreeSet<_> = subjects.cloned().chain(states).collect();

        let mut position = vec![0; net.groups.len()];
        vocabulary.places.iter().enumerate().for_each(|(at, place)| position[place.index()] = at);
        let places = vocabulary.place_aliases.iter().map(|(name, place)| (name.as_str(), position[place.index()]));
        let transitions = vocabulary.transition_aliases.iter().map(|(name, id)| (name.as_str(), id.index()));
        let tables = [
            table("skill", skills, Vec::new()),
            table("resource", resources, Vec::new()),
            table(if imported { "transition" } else { "action" }, actions, transitions.collect()),
            table("place", vocabulary.places.iter().map(name_of).collect(), places.collect()),
            table("input", vocabulary.inputs.iter().map(name_of).collect(), Vec::new()),
            table("output", vocabulary.outputs.iter().map(name_of).collect(), Vec::new()),
            table("skillset", skillsets.into_iter().collect(), Vec::new()),
            table("subject", subjects.into_iter().collect(), Vec::new()),
        ];
        Self { tables, imported }
    }

    /// The full names of one kind, by position.
    pub fn all(&self, kind: Kind) -> &[String] {
        &self.tables[kind as usize].names
    }

    /// The positions of what a text fits, in order, and whether it fits them by their full names.
    pub fn fitting(&self, kind: Kind, text: &str, wild: bool) -> (Vec<usize>, bool) {
        let Table { full, second, .. } = &self.tables[kind as usize];
        let attempts = [(full, false), (second, false), (full, true), (second, true)];
        let attempts = attempts.into_iter().filter(|&(_, as_pattern)| !as_pattern || wild && text.contains('*'));
        let mut found = attempts.map(|(index, as_pattern)| (index.find(text, as_pattern), std::ptr::eq(index, full)));
        found.find(|(found, _)| !found.is_empty()).unwrap_or_default()
    }

    /// The positions of what a name or pattern stands for. There is at least one.
    pub fn matching(&self, kind: Kind, name: &Name) -> Result<Vec<usize>, Diagnostic> {
        let (found, by_full_name) = self.fitting(kind, &name.text, true);
        let skillset = |&at: &usize| skillset_of(&self.all(kind)[at]);
        let spread = !by_full_name && !self.imported && found.iter().any(|at| skillset(at) != skillset(&found[0]));
        if found.is_empty() || spread || found.len() > 1 && !name.text.contains('*') {
            return Err(self.misfit(kind, name, &found));
        }
        Ok(found)
    }

    /// The position of the one thing that a name stands for. A `*` is part of the name unless `wild`.
    pub fn one(&self, kind: Kind, name: &Name, wild: bool) -> Result<usize, Diagnostic> {
        match self.fitting(kind, &name.text, wild).0[..] {
            [only] => Ok(only),
            ref found => Err(self.misfit(kind, name, found)),
        }
    }

    fn misfit(&self, kind: Kind, name: &Name, found: &[usize]) -> Diagnostic {
        let (Table { noun, names, .. }, text) = (&self.tables[kind as usize], &name.text);
        if !found.is_empty() {
            return ambiguous(name, &found.iter().map(|&at| names[at].as_str()).collect::<Vec<_>>());
        }
        let verb = if text.contains('*') { "matches" } else { "is called" };
        let listed = || match names.len() {
            0 => format!("the model has no {noun}s"),
            _ => format!("its {noun}s are {}", list(names)),
        };
        let members = || {
            (!self.fitting(kind, &format!("{text}.*"), true).0.is_empty()).then(|| format!("did you mean `{text}.*`?"))
        };
        let help = self.other_kind(text).or_else(members).or_else(|| self.nearest(kind, text)).unwrap_or_else(listed);
        Diagnostic::error(format!("no {noun} {verb} `{text}`")).at(&name.span, format!("unknown {noun}")).help(help)
    }

    /// Advice for a name that the model has, but for another kind of thing.
    pub fn other_kind(&self, text: &str) -> Option<String> {
        let kind = Kind::IN_FORMULAS.into_iter().find(|&kind| !self.fitting(kind, text, false).0.is_empty())?;
        let noun = self.tables[kind as usize].noun;
        Some(format!("that is the name of one of the {noun}s: write {}", kind.example(text)))
    }

    fn nearest(&self, kind: Kind, text: &str) -> Option<String> {
        let Table { full, second, .. } = &self.tables[kind as usize];
        let spellings = full.0.iter().chain(&second.0).map(|(spelling, _)| spelling.as_str());
        let (Some((head, _)), Some((_, tail))) = (text.split_once('*'), text.rsplit_once('*')) else {
            let last_part = |name: &&str| name.rsplit('.').next() == text.rsplit('.').next();
            let elsewhere = || Some(format!("did you mean `{}`?", spellings.clone().find(last_part)?));
            return suggest(text, spellings.clone()).or_else(elsewhere);
        };
        // Compare the pattern with each name cut down to the same shape.
        let shaped = spellings.flat_map(|name| {
            let lengths = move |part: &str| [part.len(), part.len() + 1, part.len().saturating_sub(1)];
            let ends = lengths(head).into_iter().flat_map(move |front| lengths(tail).map(|back| (front, back)));
            ends.filter_map(move |(front, back)| {
                let rest = name.get(front..)?;
                Some(format!("{}*{}", &name[..front], rest.get(rest.len().checked_sub(back)?..)?))
            })
        });
        suggest(text, shaped.collect::<BTreeSet<_>>().iter().map(String::as_str))
    }
}

/// The names of a resource's states.
pub fn states(net: &Net, resource: GroupId) -> &[String] {
    match &net[resource].kind {
        GroupKind::Exclusive(states) => states,
        _ => &[],
    }
}

/// The error for a name that fits several things, each given in a spelling that fits it alone.
pub fn ambiguous(name: &Name, choices: &[impl AsRef<str>]) -> Diagnostic {
    Diagnostic::error(format!("`{}` fits several things", name.text))
        .at(&name.span, "ambiguous")
        .help(format!("choose among {}", list(choices)))
}

/// The first few names, in backquotes.
pub fn list(names: &[impl AsRef<str>]) -> String {
    const SHOWN: usize = 8;
    let shown: Vec<_> = names.iter().take(SHOWN).map(|name| format!("`{}`", name.as_ref())).collect();
    let more = if names.len() > SHOWN { format!(" and {} more", names.len() - SHOWN) } else { String::new() };
    shown.join(", ") + &more
}
