//! The states from which a controller can force a goal.
//!
//! In each state the controller either acts or waits, and if it waits, the environment takes one of its own steps or
//! none. Waiting therefore gains something only while a skill could end, since the environment cannot put that off for
//! ever. The controller must really wait, again and again: it cannot win by leaving the environment no turn.

use super::Space;
use crate::engine::Limit;
use crate::logic::Sides;
use crate::net::{Condition, Net, TransitionId};

/// States that are won by waiting for one skill to end.
pub struct Siege<S: Space> {
    /// A position in [`Sides::skills`].
    pub skill: usize,
    /// Where the controller waits. Each step of the environment stays in `held`, or leads to a state won before.
    pub calm: S::Set,
    /// Where the skill could end, and the controller can get to `calm` while that stays so.
    pub held: S::Set,
}

/// Where one of a skill's endings is enabled.
pub fn could_end(net: &Net, endings: &[TransitionId]) -> Condition {
    Condition::any(endings.iter().map(|&ending| net[ending].guard.clone()))
}

/// The winning states. `record` is told of each siege, in the order in which they add to them.
pub fn winning<S: Space>(
    space: &mut S,
    sides: &Sides,
    goal: &S::Set,
    record: &mut dyn FnMut(Siege<S>),
) -> Result<S::Set, Limit> {
    let all = space.all();
    let mut won = space.until_among(&sides.controller, &all, goal)?;
    loop {
        let (before, open) = (won.clone(), space.not(&won)?);
        let entries = space.crossings(&open, &won)?;
        for (skill, (_, endings)) in sides.skills.iter().enumerate() {
            if endings.iter().any(|ending| entries.binary_search(ending).is_ok())
                && let Some(siege) = besiege(space, sides, skill, &won)?
            {
                let gained = space.or(&won, &siege.held)?;
                won = space.until_among(&sides.controller, &all, &gained)?;
                record(siege);
            }
        }
        if won == before {
            return Ok(won);
        }
    }
}

/// The largest siege of a skill, if there is any.
fn besiege<S: Space>(space: &mut S, sides: &Sides, skill: usize, won: &S::Set) -> Result<Option<Siege<S>>, Limit> {
    let open = space.not(won)?;
    let mut held = space.filter(&open, &could_end(space.net(), &sides.skills[skill].1))?;
    while !space.is_empty(&held) {
        let outside = space.minus(&open, &held)?;
        let leaky = space.before_among(&sides.environment, &held, &outside)?;
        let calm = space.minus(&held, &leaky)?;
        let next = space.until_among(&sides.controller, &held, &calm)?;
        if next == held {
            return Ok(Some(Siege { skill, calm, held }));
        }
        held = next;
    }
    Ok(None)
}
