//! Conditions that ask what would happen within a step.

mod sift;

use std::cell::Cell;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Compiled;
use super::compile::{EndingId, Mark, SCRATCH_SIZE};
use super::leak::Leak;
use crate::engine::Limit;
use crate::net::{Condition, Footprint, GroupId, Net, TransitionId, Update};

/// The most updates that all the probes may copy between them.
const MAX_COPIED: usize = 4_000_000;
/// What a frugal prober may copy: so many updates, and so many more for each one in the net.
const FRUGAL: (usize, usize) = (20_000, 8);

/// Actions, each with the states from which its step does something.
pub type Steps = Result<Vec<(TransitionId, Condition)>, Limit>;

/// What a probe runs in the place of each mark.
type Listener<'a> = &'a dyn Fn(Mark) -> Vec<Update>;

pub struct Prober<'a> {
    compiled: &'a Compiled,
    net: &'a Net,
    scratch: GroupId,
    /// The actions that can pass each mark.
    passing: FxHashMap<Mark, Vec<TransitionId>>,
    copied: Cell<usize>,
    /// The most that may be copied.
    allowance: usize,
}

impl<'a> Prober<'a> {
    pub fn new(compiled: &'a Compiled, net: &'a Net) -> Self {
        let mut passing = FxHashMap::<_, Vec<_>>::default();
        for action in net.transition_ids().filter(|&action| net[action].guard != Condition::FALSE) {
            Update::walk(&net[action].updates, &mut |update| {
                if let Update::Note(note) = update {
                    passing.entry(compiled.marks.mark(*note)).or_default().push(action);
                }
            });
        }
        let scratch = net.scratch().expect("a compiled net has a scratch");
        Self { compiled, net, scratch, passing, copied: 0.into(), allowance: MAX_COPIED }
    }

    /// Gives up once its probes are out of proportion to the net.
    pub fn frugal(self) -> Self {
        let mut size = 0;
        self.net.transitions.iter().for_each(|action| Update::walk(&action.updates, &mut |_| size += 1));
        Self { allowance: MAX_COPIED.min(FRUGAL.0 + FRUGAL.1 * size), ..self }
    }

    fn raise(&self, condition: &Condition) -> Vec<Update> {
        Update::branch(condition.clone(), vec![Update::Set(self.scratch, 1)], Vec::new())
    }

    /// The actions that can pass a mark, in order.
    pub fn passing(&self, mark: Mark) -> &[TransitionId] {
        self.passing.get(&mark).map_or(&[], Vec::as_slice)
    }

    /// Where an action is enabled and passes `mark`, with `kept` true there and at the end of the step.
    pub fn passes(&self, action: TransitionId, mark: Mark, kept: &Condition) -> Result<Condition, Limit> {
        let raise = self.raise(kept);
        let listener = |passed| if passed == mark { raise.clone() } else { Vec::new() };
        self.after(action, &listener, Condition::is(self.scratch, 1) & kept.clone())
    }

    /// The steps that pass a mark, with `kept` true there and at their end.
    pub fn steps(&self, mark: Mark, kept: &Condition) -> Steps {
        self.passing(mark).iter().map(|&action| Ok((action, self.passes(action, mark, kept)?))).collect()
    }

    /// The steps in which an ending finds a resource as the start set it, and after which it still is.
    pub fn leaking(&self, id: EndingId, leaks: &[Leak]) -> Steps {
        let mut steps = Vec::new();
        for leak in leaks {
            let held = leak.is_held();
            match self.compiled.action_of(id) {
                _ if leak.if_skipped => steps.extend(self.steps(Mark::Skipped(id), &held)?),
                Some(action) => steps.push((action, self.after(action, &|_| Vec::new(), held.clone())? & held)),
                None => steps.extend(self.steps(Mark::Broken(id), &held)?),
            }
        }
        Ok(steps)
    }

    /// For each skill, the actions that may stop it in a pass that a generated manager would not start.
    pub fn late_stops(&self) -> FxHashMap<usize, Vec<TransitionId>> {
        let (system, mut late) = (&self.compiled.system, FxHashMap::<_, Vec<_>>::default());
        for &action in self.passing(Mark::Pass) {
            let (mut broken, mut may_be_silent, mut written) = (Vec::new(), false, FxHashSet::default());
            Update::walk(&self.net[action].updates, &mut |update| {
                let Update::Note(note) = update else { return };
                match self.compiled.marks.mark(*note) {
                    Mark::Broken(id) => {
                        broken.push(id);
                        may_be_silent |= system[id].effects.is_empty();
                        written.extend(system[id].effects.iter().map(|effect| effect.resource));
                    }
                    Mark::Skipped(id) => may_be_silent |= system[id].guard().is_some(),
                    _ => {}
                }
            });
            // After the first pass, only an invariant's effects can have broken another.
            broken.retain(|&id| {
                let mut reads =
                    system[id].guard().into_iter().flat_map(|guard| Footprint::of(&guard.condition, &[]).touched);
                may_be_silent && reads.any(|resource| written.contains(&resource))
            });
            broken.dedup_by_key(|id| id.skill);
            broken.iter().for_each(|id| late.entry(id.skill).or_default().push(action));
        }
        late
    }

    /// Where an action stops `skill`, or any skill, in some pass, although the last skill that the pass before it
    /// stopped applied no effect. The scratch follows the marks as a small automaton.
    pub fn stops_late(&self, action: TransitionId, skill: Option<usize>) -> Result<Condition, Limit> {
        // Silent: the last skill stopped in this pass has applied nothing. Stale: the pass before it ended so.
        const CALM: u32 = 0;
        const SILENT: u32 = 1;
        const STALE: u32 = 2;
        const STALE_SILENT: u32 = 3;
        const LATE: u32 = 4;
        const _: () = assert!(LATE < SCRATCH_SIZE);
        let listener = |mark| {
            let moves: &[_] = match mark {
                Mark::Stop(stopped) if skill.is_none_or(|skill| skill == stopped) => {
                    &[(CALM, SILENT), (STALE, LATE), (STALE_SILENT, LATE)]
                }
                Mark::Stop(_) => &[(CALM, SILENT), (STALE, STALE_SILENT)],
                Mark::Applied(_) => &[(SILENT, CALM), (STALE_SILENT, STALE)],
                Mark::Pass => &[(SILENT, STALE), (STALE_SILENT, STALE), (STALE, CALM)],
                Mark::Broken(_) | Mark::Skipped(_) => &[],
            };
            moves.iter().fold(Vec::new(), |otherwise, &(from, to)| {
                Update::branch(Condition::is(self.scratch, from), vec![Update::Set(self.scratch, to)], otherwise)
            })
        };
        self.after(action, &listener, Condition::is(self.scratch, LATE))
    }

    fn after(&self, action: TransitionId, listener: Listener, then: Condition) -> Result<Condition, Limit> {
        if self.copied.get() > self.allowance {
            return Err(Limit::Beyond(
                "too many invariants can break each other for this check to be posed".to_owned(),
            ));
        }
        let mut needed = FxHashSet::from_iter(Footprint::of(&then, &[]).touched);
        let updates = self.slice(&self.net[action].updates, listener, &mut needed);
        Ok(self.net[action].guard.clone() & Condition::after(updates, then))
    }

    /// The updates that bear on the `needed` groups, to which it adds those that they read. An emergency stop touches
    /// every skill of a fleet, and a question about one of them should not.
    fn slice(&self, updates: &[Update], listener: Listener, needed: &mut FxHashSet<GroupId>) -> Vec<Update> {
        let mut kept = Vec::new();
        for update in updates.iter().rev() {
            match update {
                Update::Set(group, _) | Update::Add(group, _) => {
                    kept.extend(needed.contains(group).then(|| update.clone()))
                }
                Update::Note(note) => {
                    kept.extend(
                        self.slice(&listener(self.compiled.marks.mark(*note)), listener, needed).into_iter().rev(),
                    );
                }
                Update::If(condition, then, otherwise) => {
                    let [then, otherwise] = [then, otherwise].map(|branch| self.slice(branch, listener, needed));
                    if !then.is_empty() || !otherwise.is_empty() {
                        condition.reads(&mut |group| _ = needed.insert(group));
                        kept.push(Update::If(condition.clone(), then, otherwise));
                    }
                }
                Update::Repeat(pass) => loop {
                    let (before, copied) = (needed.len(), self.copied.get());
                    let pass = self.slice(pass, listener, needed);
                    if needed.len() == before {
                        kept.extend((!pass.is_empty()).then_some(Update::Repeat(pass)));
                        break;
                    }
                    self.copied.set(copied);
                },
            }
        }
        self.copied.set(self.copied.get() + kept.len());
        kept.reverse();
        kept
    }
}
