//! The Petri net that every front end compiles to, and its firing rule.
//!
//! Places come in [`Group`]s, and a [`Marking`] gives each group one number. Transitions are folded: a guard and an
//! atomic sequence of guarded [`Update`]s stand for all the ordinary transitions that their cases would unfold to.

mod circuit;
mod condition;
mod export;
mod fold;
mod import;
mod ordinary;
mod ranges;
mod table;
mod update;

pub use circuit::{Choice, Circuit, Gate, Latch, Wire};
pub use condition::{Condition, Place, Sum};
pub use export::{Export, Picture};
pub use fold::{Folding, Unbounded};
pub use import::{Imported, read_pnml, read_tina};
pub use table::{Rows, Table};
pub use update::{Footprint, Note, Update};

/// The position of a group in [`Net::groups`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct GroupId(pub u32);

impl GroupId {
    /// For indexing.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// The position of a transition in [`Net::transitions`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TransitionId(pub u32);

impl TransitionId {
    /// For indexing.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A state of a net: for each group, which of its places holds the token, or how many tokens it counts.
pub type Marking = Vec<u32>;

/// Places whose tokens one number describes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Group {
    /// The name of the resource, skill or place.
    pub name: String,
    /// What its number means.
    pub kind: GroupKind,
    /// Its number in the initial marking.
    pub initial: u32,
}

/// What a group's number means.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum GroupKind {
    /// Exactly one of these places holds a token.
    Exclusive(Vec<String>),
    /// One place that holds any number of tokens, up to the capacity if one is known.
    Counter(Option<u32>),
    /// A working value below this size, which is zero between steps and so no part of a state.
    Scratch(u32),
}

impl Group {
    /// The largest number that the group can take.
    pub fn max(&self) -> u32 {
        match &self.kind {
            GroupKind::Exclusive(places) => places.len() as u32 - 1,
            GroupKind::Counter(capacity) => capacity.unwrap_or(u32::MAX),
            GroupKind::Scratch(size) => size - 1,
        }
    }
}

/// One action: when it is enabled, and what it does.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Transition {
    /// The name that traces and patterns use.
    pub name: String,
    /// Where it is enabled.
    pub guard: Condition,
    /// What it does, in order and atomically.
    pub updates: Vec<Update>,
}

/// A Petri net with grouped places and folded transitions.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Net {
    /// Its places.
    pub groups: Vec<Group>,
    /// Its transitions. Among equally short traces, the one with the earliest transitions is shown.
    pub transitions: Vec<Transition>,
    /// Sets of counters said to hold at most one token between them. A hint for speed, which is never trusted.
    pub units: Vec<Vec<GroupId>>,
    /// What makes its steps take a [`Choice`]. Only a controller has one.
    pub circuit: Option<Circuit>,
}

impl Net {
    /// Adds a group.
    pub fn add_group(&mut self, name: impl Into<String>, kind: GroupKind, initial: u32) -> GroupId {
        self.groups.push(Group { name: name.into(), kind, initial });
        GroupId(self.groups.len() as u32 - 1)
    }

    /// Adds a transition.
    pub fn add_transition(&mut self, name: impl Into<String>, guard: Condition, updates: Vec<Update>) -> TransitionId {
        self.transitions.push(Transition { name: name.into(), guard, updates });
        TransitionId(self.transitions.len() as u32 - 1)
    }

    /// Every transition, in order.
    pub fn transition_ids(&self) -> impl DoubleEndedIterator<Item = TransitionId> + use<> {
        (0..self.transitions.len() as u32).map(TransitionId)
    }

    /// The groups that make up a state: all but the scratch groups.
    pub fn state_groups(&self) -> impl Iterator<Item = GroupId> {
        let groups = (0..self.groups.len() as u32).map(GroupId);
        groups.filter(|&group| !matches!(self[group].kind, GroupKind::Scratch(_)))
    }

    /// The marking in which every run starts.
    pub fn initial(&self) -> Marking {
        self.groups.iter().map(|group| group.initial).collect()
    }

    /// The plain firing rule: the marking after a transition, or `None` where it is not enabled or needs a choice.
    pub fn fire(&self, transition: TransitionId, marking: &[u32]) -> Option<Marking> {
        self.fire_noting(transition, marking, &mut |_| {})
    }

    /// Like [`fire`](Self::fire), and hands over each [`Note`] that the step passes.
    pub fn fire_noting(
        &self,
        transition: TransitionId,
        marking: &[u32],
        noted: &mut dyn FnMut(Note),
    ) -> Option<Marking> {
        self.fire_choosing(transition, &[], marking, noted)
    }

    /// Like [`fire_noting`](Self::fire_noting), with a choice for the net's circuit.
    pub fn fire_choosing(
        &self,
        transition: TransitionId,
        choice: &[bool],
        marking: &[u32],
        noted: &mut dyn FnMut(Note),
    ) -> Option<Marking> {
        let Transition { guard, updates, .. } = &self[transition];
        let mut next = guard.holds(marking).then(|| marking.to_vec())?;
        self.circuit.iter().try_for_each(|circuit| circuit.react(choice, &mut next))?;
        Update::apply(updates, &mut next, noted);
        Some(next)
    }

    /// The enabled transitions, in order, each with the marking that it leads to.
    pub fn successors(&self, marking: &[u32]) -> impl Iterator<Item = (TransitionId, Marking)> {
        self.transition_ids().filter_map(move |transition| Some((transition, self.fire(transition, marking)?)))
    }

    /// Where no transition is enabled.
    pub fn deadlock(&self) -> Condition {
        Condition::all(self.transitions.iter().map(|transition| !transition.guard.clone()))
    }

    /// The first scratch group. A net whose transitions carry notes has one.
    pub fn scratch(&self) -> Option<GroupId> {
        let position = self.groups.iter().position(|group| matches!(group.kind, GroupKind::Scratch(_)))?;
        Some(GroupId(position as u32))
    }

    /// Where a transition is enabled, passes `note`, and ends in a marking that satisfies `then`.
    pub fn noting(&self, transition: TransitionId, note: Note, then: Condition) -> Condition {
        let Some(flag) = self.scratch() else { return Condition::FALSE };
        let Transition { guard, updates, .. } = &self[transition];
        let raise = |passed| if passed == note { vec![Update::Set(flag, 1)] } else { Vec::new() };
        let updates = Update::replace_notes(updates, &raise);
        guard.clone() & Condition::after(updates, Condition::is(flag, 1) & then)
    }
}

impl std::ops::Index<GroupId> for Net {
    type Output = Group;

    fn index(&self, group: GroupId) -> &Group {
        &self.groups[group.index()]
    }
}

impl std::ops::Index<TransitionId> for Net {
    type Output = Transition;

    fn index(&self, transition: TransitionId) -> &Transition {
        &self.transitions[transition.index()]
    }
}
