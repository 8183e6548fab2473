//! The notes that steps pass, and what they mean.

use crate::net::Note;
use crate::skillset::{Ending, System};

/// An ending, by its skill's position in the system and its own in the skill.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct EndingId {
    pub skill: usize,
    pub ending: usize,
}

impl System {
    /// Every ending, in order.
    pub(in crate::skillset) fn ending_ids(&self) -> impl Iterator<Item = EndingId> {
        let skills = self.skills.iter().enumerate();
        skills.flat_map(|(skill, declared)| (0..declared.endings.len()).map(move |ending| EndingId { skill, ending }))
    }
}

impl std::ops::Index<EndingId> for System {
    type Output = Ending;

    fn index(&self, id: EndingId) -> &Ending {
        &self.skills[id.skill].endings[id.ending]
    }
}

/// A point in a step.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Mark {
    /// A pass over the skills begins, in a step that may need several.
    Pass,
    /// The skill is being stopped. The marks of its invariants follow.
    Stop(usize),
    /// The invariant is false.
    Broken(EndingId),
    /// The invariant's effects, of which it has some, were applied.
    Applied(EndingId),
    /// The ending's effects were infeasible.
    Skipped(EndingId),
}

/// Numbers the marks of a system.
#[derive(Clone, Debug)]
pub struct Marks(indexmap::IndexSet<Mark, rustc_hash::FxBuildHasher>);

impl Marks {
    pub fn new(system: &System) -> Self {
        let of_endings = system.ending_ids().flat_map(|id| [Mark::Broken(id), Mark::Applied(id), Mark::Skipped(id)]);
        Self(of_endings.chain((0..system.skills.len()).map(Mark::Stop)).chain([Mark::Pass]).collect())
    }

    pub fn note(&self, mark: Mark) -> Note {
        Note(self.0.get_index_of(&mark).expect("every mark is numbered") as u32)
    }

    pub fn mark(&self, note: Note) -> Mark {
        self.0[note.0 as usize]
    }
}
