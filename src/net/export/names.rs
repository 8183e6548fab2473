//! Names that are distinct, and safe in the text that they are written into.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::Export;
use crate::net::{GroupId, GroupKind};

/// What precedes a skill's name in the place of each phase.
const PHASE_PREFIXES: [&str; 3] = ["e_", "i_", "interrupting_"];

/// Hands out each name once.
#[derive(Default)]
pub struct Names {
    /// For each name given, the last number that was tried after it.
    given: FxHashMap<String, usize>,
}

impl Names {
    /// `wanted`, followed by a number if it is taken.
    pub fn unique(&mut self, wanted: &str) -> String {
        let mut name = wanted.to_owned();
        while self.given.contains_key(&name) {
            let number = self.given.entry(wanted.to_owned()).and_modify(|number| *number += 1).or_insert(2);
            name = format!("{wanted}_{number}");
        }
        self.given.insert(name.clone(), 1);
        name
    }

    /// A name of ASCII letters, digits and `_`. A prefix keeps it clear of the language's keywords.
    pub fn identifier(&mut self, prefix: &str, wanted: &str) -> String {
        self.unique(&format!("{prefix}{}", wanted.replace(|c: char| !c.is_ascii_alphanumeric(), "_")))
    }
}

/// The names of each group's places: the shortest spellings that no other place could go by.
pub fn place_names(Export { net, phases, .. }: &Export) -> Vec<Vec<String>> {
    let phases: rustc_hash::FxHashSet<_> = phases.iter().collect();
    let spellings = net.groups.iter().zip((0..).map(GroupId)).map(|(group, id)| {
        let full = group.name.as_str();
        let short = full.split_once('.').map_or(full, |(_, short)| short);
        match &group.kind {
            GroupKind::Exclusive(places) if phases.contains(&id) => {
                let prefixes = PHASE_PREFIXES.iter().take(places.len());
                prefixes.map(|prefix| vec![format!("{prefix}{short}"), format!("{prefix}{full}")]).collect()
            }
            GroupKind::Exclusive(places) => {
                let spell = |place: &String| vec![place.clone(), format!("{short}.{place}"), format!("{full}.{place}")];
                places.iter().map(spell).collect()
            }
            GroupKind::Counter(_) => vec![vec![full.to_owned()]],
            GroupKind::Scratch(_) => Vec::new(),
        }
    });
    let spellings: Vec<Vec<Vec<String>>> = spellings.collect();
    let uses = spellings.iter().flatten().flat_map(|place| place.iter().dedup()).counts();
    let choose = |place: &Vec<String>| place.iter().find_or_last(|name| uses[name] == 1).cloned();
    spellings.iter().map(|group| group.iter().filter_map(choose).collect()).collect()
}

/// Text on one line, without the characters that XML forbids.
pub fn printable(text: &str) -> String {
    text.replace(|c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}'), " ")
}

/// Text that stays inside a comment of any of the exported languages.
pub fn comment(text: &str) -> String {
    printable(text).replace("*/", "* /")
}
