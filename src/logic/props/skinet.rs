//! SkiNet's names for the places of a skillset: each state of a resource, `e_skill` and `i_skill`.

use indexmap::IndexMap;

use super::state::unknown_state;
use crate::logic::SkillTerms;
use crate::logic::draft::Model;
use crate::logic::names::{Name, ambiguous, skillset_of, states};
use crate::net::Condition;
use crate::source::Diagnostic;

/// What a name can mean, and a spelling that means nothing else.
type Reading = (Condition, String);

/// The readings of each name, with its skillset and without.
pub struct Skinet<'a>(IndexMap<(Option<&'a str>, String), Vec<Reading>>);

impl<'a> Skinet<'a> {
    pub fn new(&Model { net, vocabulary, .. }: &Model<'a>) -> Self {
        let mut places = IndexMap::<_, Vec<_>>::new();
        let mut add = |skillset, name: &str, condition: Condition, spelling: String| {
            for skillset in [Some(skillset), None] {
                places.entry((skillset, name.to_owned())).or_default().push((condition.clone(), spelling.clone()));
            }
        };
        for &group in &vocabulary.resources {
            let resource = &net[group].name;
            for (state, value) in states(net, group).iter().zip(0..) {
                add(skillset_of(resource), state, Condition::is(group, value), format!("{resource} == {state}"));
            }
        }
        for &SkillTerms { phase, .. } in &vocabulary.skills {
            let (full, ready) = (&net[phase].name, Condition::is(phase, SkillTerms::READY));
            let (skillset, skill) = full.split_once('.').unwrap_or_default();
            add(skillset, &format!("e_{skill}"), ready.clone(), format!("ready({full})"));
            add(skillset, &format!("i_{skill}"), !ready, format!("running({full})"));
        }
        Self(places)
    }

    /// Whether any skillset has a place of this name.
    pub fn has(&self, place: &Name) -> bool {
        self.0.contains_key(&(None, place.text.clone()))
    }

    /// Where the one place of this name is marked.
    pub fn find(&self, skillset: Option<&'a str>, place: &Name) -> Result<Condition, Diagnostic> {
        match self.0.get(&(skillset, place.text.clone())).map(Vec::as_slice) {
            Some([(only, _)]) => Ok(only.clone()),
            Some(several) => Err(ambiguous(place, &several.iter().map(|(_, spelling)| spelling).collect::<Vec<_>>())),
            None => {
                let known: Vec<_> =
                    self.0.keys().filter(|(owner, _)| *owner == skillset).map(|(_, name)| name).collect();
                Err(unknown_state(&format!("the skillset `{}`", skillset.unwrap_or_default()), place, &known))
            }
        }
    }
}
