//! The resources that an ending may keep although the skill's other endings give them back.

use super::compile::EndingId;
use super::facts::after;
use super::{Effect, EndingKind, System};
use crate::net::{Condition, GroupId};

/// A resource that an ending may leave as the start set it.
#[derive(Clone, Copy, Debug)]
pub struct Leak {
    pub resource: GroupId,
    /// The state that the start puts it in.
    pub held: u32,
    /// The state that another ending puts it in.
    pub released: u32,
    /// Whether this ending resets it too, and so keeps it only when its effects are skipped.
    pub if_skipped: bool,
}

impl Leak {
    /// Where the resource is as the start set it.
    pub fn is_held(&self) -> Condition {
        Condition::is(self.resource, self.held)
    }
}

impl System {
    /// What each ending of a skill may leak. An ending that sets the start's state again keeps it on purpose.
    pub(super) fn leaks(&self, skill: usize) -> Vec<(EndingId, Vec<Leak>)> {
        let (start, endings) = (&self.skills[skill].start, &self.skills[skill].endings);
        let outcomes: Vec<_> = endings.iter().map(|ending| Effect::outcome(&ending.effects)).collect();
        let mut leaks: Vec<_> = (0..endings.len()).map(|ending| (EndingId { skill, ending }, Vec::new())).collect();
        // A success may move a resource on, so the other endings are the better model for giving it back.
        let mut models = Vec::from_iter(0..endings.len());
        models.sort_by_key(|&at| matches!(endings[at].kind, EndingKind::Success));
        for (resource, held) in Effect::outcome(start) {
            let resets = models.iter().filter_map(|&at| Some((at, *outcomes[at].get(&resource)?)));
            let resets: Vec<_> = resets.filter(|&(_, state)| state != held).take(2).collect();
            for (at, ending) in endings.iter().enumerate() {
                let Some(&(_, released)) = resets.iter().find(|&&(other, _)| other != at) else { continue };
                // An invariant such as `motion == Used` fails only once the resource is gone.
                let hold = [(resource, held)].into();
                let gone = ending.guard().is_some_and(|guard| after(&hold, &guard.condition) == Condition::TRUE);
                let own = outcomes[at].get(&resource);
                if !gone && own != Some(&held) {
                    leaks[at].1.push(Leak { resource, held, released, if_skipped: own.is_some() });
                }
            }
        }
        leaks
    }
}
