//! Evidence that a net is unbounded: firings that can be repeated for ever, and leave more tokens each time.

use std::fmt;

use itertools::Itertools;

use super::incidence::{Incidence, Touch};
use crate::net::ordinary::MAX_TOKENS;
use crate::net::{Condition, Net, Place, TransitionId, Update};

/// How many steps are looked back on, in all, when a run is searched.
const BUDGET: usize = 4_000_000;
/// How many transitions of a pump a message names.
const SHOWN: usize = 12;

/// Why a net's states cannot be explored.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Unbounded {
    /// Repeating these transitions fills the place without end.
    Pump {
        /// The place's name.
        place: String,
        /// The transitions' names, in firing order.
        transitions: Vec<String>,
    },
    /// The named place gets more tokens than can be counted.
    TooManyTokens(String),
}

impl fmt::Display for Unbounded {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Pump { place, transitions } => {
                let shown = transitions.iter().take(SHOWN).map(|name| format!("`{name}`")).join(", ");
                write!(f, "the net is unbounded: firing {shown}")?;
                if transitions.len() > SHOWN {
                    write!(f, " and {} more", transitions.len() - SHOWN)?;
                }
                write!(f, " again and again puts ever more tokens in `{place}`")
            }
            Self::TooManyTokens(place) => {
                write!(f, "`{place}` can hold more than the limit of {MAX_TOKENS} tokens: the net may be unbounded")
            }
        }
    }
}

impl std::error::Error for Unbounded {}

/// Replays a run from the initial marking, and fails on a stretch of it that is a pump.
pub fn search(net: &Net, incidence: &Incidence, run: &[TransitionId]) -> Result<(), Unbounded> {
    let touches = |step: TransitionId| incidence[step.index()].iter().flatten();
    let window = (BUDGET / run.len().max(1)).max(16);
    let mut marking = net.initial();
    let mut gain = Gain { tokens: vec![0; marking.len()], rising: 0, falling: 0 };
    for (end, &step) in run.iter().enumerate() {
        Update::apply(&net[step].updates, &mut marking, &mut |_| {});
        let mut start = end + 1;
        while start > end.saturating_sub(window) {
            start -= 1;
            touches(run[start]).for_each(|touch| gain.add(touch));
            if gain.falling == 0 {
                break;
            }
        }
        let stretch = &run[start..=end];
        if gain.falling == 0 && gain.rising > 0 && repeats(net, stretch, marking.clone(), &gain.tokens) {
            let place = gain.tokens.iter().position(|&tokens| tokens > 0).expect("a place is rising");
            let transitions = stretch.iter().map(|&step| net[step].name.clone()).collect();
            return Err(Unbounded::Pump { place: net.groups[place].name.clone(), transitions });
        }
        stretch.iter().flat_map(|&step| touches(step)).for_each(|touch| gain.tokens[touch.place] = 0);
        (gain.rising, gain.falling) = (0, 0);
    }
    Ok(())
}

/// What a stretch of a run adds to each place, and how many places gain and lose.
struct Gain {
    tokens: Vec<i64>,
    rising: isize,
    falling: isize,
}

impl Gain {
    fn add(&mut self, touch: &Touch) {
        let before = self.tokens[touch.place];
        let after = before + touch.change;
        self.tokens[touch.place] = after;
        self.rising += isize::from(after > 0) - isize::from(before > 0);
        self.falling += isize::from(after < 0) - isize::from(before < 0);
    }
}

/// Whether the steps, which add `gain` each time round, can be fired from `marking` any number of times.
fn repeats(net: &Net, steps: &[TransitionId], mut marking: Vec<u32>, gain: &[i64]) -> bool {
    steps.iter().all(|&step| {
        let enabled = for_ever(net, &net[step].guard, &marking, gain) == Some(true);
        Update::apply(&net[step].updates, &mut marking, &mut |_| {});
        enabled
    })
}

/// The value of a condition, if it is sure to stay the same however often `gain` is added to `marking`.
fn for_ever(net: &Net, condition: &Condition, marking: &[u32], gain: &[i64]) -> Option<bool> {
    let join = |parts: &[Condition], decisive: bool| {
        let mut values = parts.iter().map(|part| for_ever(net, part, marking, gain));
        let mut undecided = Some(!decisive);
        let decided = values.any(|value| {
            undecided = value.and(undecided);
            value == Some(decisive)
        });
        if decided { Some(decisive) } else { undecided }
    };
    match condition {
        Condition::Constant(value) => Some(*value),
        Condition::Not(inner) => for_ever(net, inner, marking, gain).map(|value| !value),
        Condition::All(parts) => join(parts, false),
        Condition::Any(parts) => join(parts, true),
        &Condition::Between(group, low, high) if net.is_counter(group) => {
            let tokens = marking[group.index()];
            let steady = gain[group.index()] == 0 || tokens > high || tokens >= low && high == u32::MAX;
            steady.then(|| condition.holds(marking))
        }
        Condition::AtMost(sum) => {
            let slope = |&(place, weight): &(Place, i64)| {
                net.is_counter(place.group()).then(|| i128::from(weight) * i128::from(gain[place.group().index()]))
            };
            let (slope, holds) = (sum.terms.iter().map(slope).sum::<Option<i128>>()?, condition.holds(marking));
            (slope == 0 || holds == (slope < 0)).then_some(holds)
        }
        Condition::Between(..) | Condition::Listed(_) | Condition::After(..) => None,
    }
}
