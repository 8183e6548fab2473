//! Place/transition nets as files hold them: places, transitions and the arcs between them.

use std::collections::BTreeMap;

use super::{Condition, GroupId, GroupKind, Net, Update};

/// The largest weight or initial marking.
pub const MAX_TOKENS: u32 = i32::MAX as u32;

/// An ordinary net with test and inhibitor arcs.
#[derive(Clone, Debug, Default)]
pub struct Ordinary {
    /// Each place's name and initial tokens.
    pub places: Vec<(String, u32)>,
    /// Each transition's name and arcs.
    pub transitions: Vec<(String, Links)>,
}

/// The arcs of one transition, by the position of their place.
pub type Links = BTreeMap<usize, Link>;

/// All the arcs between one place and one transition.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Link {
    /// The tokens that firing takes.
    pub takes: u32,
    /// The tokens that firing gives.
    pub gives: u32,
    /// The tokens that must be there, taken or not.
    pub tests: u32,
    /// The number of tokens from which the transition is disabled.
    pub inhibits: Option<u32>,
}

/// What an arc does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ArcKind {
    /// Takes tokens from the place.
    Input,
    /// Gives tokens to the place.
    Output,
    /// Needs tokens, and leaves them.
    Test,
    /// Needs fewer tokens than its weight.
    Inhibitor,
}

impl Link {
    /// Adds an arc of at most [`MAX_TOKENS`]. Ordinary arcs add up; of the others, the strictest counts.
    pub fn add(&mut self, kind: ArcKind, weight: u32) {
        match kind {
            ArcKind::Input => self.takes = self.takes.saturating_add(weight),
            ArcKind::Output => self.gives = self.gives.saturating_add(weight),
            ArcKind::Test => self.tests = self.tests.max(weight),
            ArcKind::Inhibitor => self.inhibits = Some(self.inhibits.map_or(weight, |other| other.min(weight))),
        }
    }

    /// The arcs, with their weights.
    pub fn arcs(self) -> impl Iterator<Item = (ArcKind, u32)> {
        let weighted = [(ArcKind::Input, self.takes), (ArcKind::Test, self.tests), (ArcKind::Output, self.gives)];
        weighted
            .into_iter()
            .filter(|&(_, weight)| weight > 0)
            .chain(self.inhibits.map(|limit| (ArcKind::Inhibitor, limit)))
    }

    fn guard(self, place: GroupId) -> Condition {
        let least = self.takes.max(self.tests);
        match self.inhibits {
            None => Condition::at_least(place, least),
            Some(limit) if limit <= least => Condition::FALSE,
            Some(limit) => Condition::Between(place, least, limit - 1),
        }
    }
}

impl From<Ordinary> for Net {
    fn from(ordinary: Ordinary) -> Self {
        let mut net = Net::default();
        for (name, tokens) in ordinary.places {
            net.add_group(name, GroupKind::Counter(None), tokens);
        }
        for (name, links) in ordinary.transitions {
            let links = links.iter().map(|(&place, link)| (GroupId(place as u32), link));
            let guard = Condition::all(links.clone().map(|(place, link)| link.guard(place)));
            let changes = links.filter(|(_, link)| link.gives != link.takes);
            let updates = changes.map(|(place, link)| Update::Add(place, link.gives as i32 - link.takes as i32));
            net.add_transition(name, guard, updates.collect());
        }
        net
    }
}

impl Net {
    /// Every group, in order.
    pub(super) fn group_ids(&self) -> impl Iterator<Item = GroupId> + use<> {
        (0..self.groups.len() as u32).map(GroupId)
    }

    /// The initial tokens of a counter, or of the place of an exclusive group that stands for `value`.
    pub(super) fn initial_tokens(&self, group: GroupId, value: u32) -> u32 {
        if self.is_counter(group) { self[group].initial } else { (self[group].initial == value).into() }
    }

    /// Whether a group is one ordinary place.
    pub(super) fn is_counter(&self, group: GroupId) -> bool {
        matches!(self[group].kind, GroupKind::Counter(_))
    }
}
