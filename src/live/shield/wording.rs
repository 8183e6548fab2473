//! Spells a shield's conditions, for property files and for skillsets.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use itertools::Itertools;

use crate::logic::SkillTerms;
use crate::net::{Condition, GroupId, GroupKind, Place, Sum};
use crate::skillset::Compiled;

/// The skillset of a whole name.
pub fn skillset_of(name: &str) -> &str {
    name.split_once('.').map_or(name, |(skillset, _)| skillset)
}

pub struct Wording<'a>(pub &'a Compiled);

/// Parts joined by `and` or by `or`.
struct Phrase {
    all: bool,
    parts: Vec<String>,
}

impl Phrase {
    fn one(text: String) -> Self {
        Self { all: true, parts: vec![text] }
    }

    fn text(&self) -> String {
        match self.parts.is_empty() {
            true => self.all.to_string(),
            false => self.parts.join(if self.all { " and " } else { " or " }),
        }
    }

    fn join(all: bool, mut phrases: Vec<Self>) -> Self {
        if phrases.len() == 1 {
            return phrases.remove(0);
        }
        let fitted =
            |it: Self| if it.all == all || it.parts.len() == 1 { it.parts } else { vec![format!("({})", it.text())] };
        Self { all, parts: phrases.into_iter().flat_map(fitted).collect() }
    }
}

impl Wording<'_> {
    pub fn formula(&self, condition: &Condition) -> String {
        self.phrase(condition, true, "").text()
    }

    /// The condition on an action, if that is a start and the condition names only its skillset's resources.
    pub fn precondition(&self, action: &str, condition: &Condition) -> Option<String> {
        let (skillset, mut own) = (skillset_of(action), action.ends_with(".start"));
        condition.map_atoms(&mut |atom| {
            own &= matches!(*atom, Condition::Between(group, ..) if !self.is_skill(group) && skillset_of(self.name(group)) == skillset);
            atom.clone()
        });
        (own && *condition != Condition::FALSE).then(|| self.phrase(condition, true, &format!("{skillset}.")).text())
    }

    fn name(&self, group: GroupId) -> &str {
        &self.0.net[group].name
    }

    fn is_skill(&self, group: GroupId) -> bool {
        group.index() >= self.0.system.resources.len()
    }

    /// That a condition has the value `sign`, with `prefix` left off the names.
    fn phrase(&self, condition: &Condition, sign: bool, prefix: &str) -> Phrase {
        let (all, parts) = match condition {
            Condition::Not(inner) => return self.phrase(inner, !sign, prefix),
            Condition::AtMost(sum) => return Phrase::one(self.count(sum, sign)),
            Condition::Listed(table) => return self.phrase(&table.spelled_out(), sign, prefix),
            Condition::Constant(value) => return Phrase { all: *value == sign, parts: Vec::new() },
            Condition::All(parts) => (sign, &parts[..]),
            Condition::Any(parts) => (!sign, &parts[..]),
            Condition::Between(..) | Condition::After(..) => (true, std::slice::from_ref(condition)),
        };
        // The comparisons on one group are said as one.
        let (mut by_group, mut others) = (IndexMap::<GroupId, Vec<bool>>::new(), Vec::new());
        for part in parts {
            let (atom, holds) = if let Condition::Not(atom) = part { (&**atom, !sign) } else { (part, sign) };
            let &Condition::Between(group, low, high) = atom else {
                others.push(self.phrase(part, sign, prefix));
                continue;
            };
            let values = by_group.entry(group).or_insert_with(|| vec![all; self.0.net[group].max() as usize + 1]);
            let deciding =
                values.iter_mut().zip(0..).filter(|(_, value)| ((low..=high).contains(value) == holds) != all);
            deciding.for_each(|(included, _)| *included = !all);
        }
        let comparisons = by_group.into_iter().map(|(group, values)| self.among(group, &values, prefix));
        Phrase::join(all, comparisons.chain(others).collect())
    }

    /// That a group has one of the values marked.
    fn among(&self, group: GroupId, marked: &[bool], prefix: &str) -> Phrase {
        let (inside, outside): (Vec<u32>, Vec<u32>) = (0..marked.len() as u32).partition(|&it| marked[it as usize]);
        let name = self.name(group).strip_prefix(prefix).unwrap_or(self.name(group));
        let (all, values) = if outside.len() < inside.len() { (true, outside) } else { (false, inside) };
        let comparisons = values.into_iter().map(|value| match (self.is_skill(group), value, all) {
            (true, SkillTerms::READY, true) => Phrase::one(format!("running({name})")),
            (true, SkillTerms::RUNNING, false) if marked.len() > 2 => {
                Phrase { all: true, parts: vec![format!("running({name})"), format!("not interrupting({name})")] }
            }
            (true, SkillTerms::RUNNING, true) => {
                Phrase { all: false, parts: vec![format!("ready({name})"), format!("interrupting({name})")] }
            }
            (true, _, true) => Phrase::one(format!("not interrupting({name})")),
            (true, ..) => Phrase::one(format!("{}({name})", self.value(group, value))),
            (false, ..) => {
                Phrase::one(format!("{name} {} {}", if all { "!=" } else { "==" }, self.value(group, value)))
            }
        });
        Phrase::join(all, comparisons.collect())
    }

    fn value(&self, group: GroupId, value: u32) -> &str {
        if let GroupKind::Exclusive(values) = &self.0.net[group].kind { &values[value as usize] } else { "" }
    }

    /// That a sum is within its bound or, unless `sign`, past it.
    fn count(&self, sum: &Sum, sign: bool) -> String {
        // By weight and by the value counted: the groups.
        let (mut terms, mut bound) = (BTreeMap::<(i64, bool, &str), Vec<GroupId>>::new(), sum.bound);
        for &(place, mut weight) in &sum.terms {
            let Place::Member(group, mut value) = place else { continue };
            if self.is_skill(group) && value == SkillTerms::READY {
                (bound, weight, value) = (bound - weight, -weight, SkillTerms::RUNNING);
            }
            terms.entry((weight, self.is_skill(group), self.value(group, value))).or_default().push(group);
        }
        // Counts go on the side where they are positive.
        let flipped = terms.keys().all(|&(weight, ..)| weight < 0);
        let mut sides = [Vec::new(), Vec::new()];
        for ((weight, skills, value), groups) in terms {
            let test = |name: &String| if skills { format!("{value}({name})") } else { format!("{name} == {value}") };
            let count = format!("count({})", self.patterns(&groups).iter().map(test).join(", "));
            sides[usize::from((weight < 0) != flipped)]
                .extend(std::iter::repeat_n(count, weight.unsigned_abs() as usize));
        }
        let bound = (bound + i64::from(!sign)) * if flipped { -1 } else { 1 };
        if bound != 0 || sides[1].is_empty() {
            sides[usize::from(bound >= 0)].push(bound.abs().to_string());
        }
        let [left, right] = sides.map(|side| if side.is_empty() { "0".to_owned() } else { side.join(" + ") });
        format!("{left} {} {right}", if sign != flipped { "<=" } else { ">=" })
    }

    /// One pattern that matches just these resources or skills, or else their names.
    fn patterns(&self, groups: &[GroupId]) -> Vec<String> {
        let names = groups.iter().map(|&group| self.name(group).to_owned()).collect_vec();
        let mut stems = names[0].char_indices().rev().map(|(at, _)| &names[0][..at]);
        let stem = stems.find(|stem| names.iter().all(|name| name.starts_with(stem))).unwrap_or_default();
        // A pattern is also tried on names without their skillset.
        let matches =
            |name: &str| name.starts_with(stem) || name.split_once('.').is_some_and(|it| it.1.starts_with(stem));
        let alike = self.0.net.state_groups().filter(|&group| self.is_skill(group) == self.is_skill(groups[0]));
        let exact = alike.filter(|&group| matches(self.name(group))).count() == names.len();
        if exact && names.len() > 2 { vec![format!("{stem}*")] } else { names }
    }
}
