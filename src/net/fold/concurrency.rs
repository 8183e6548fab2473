//! Which places may be marked at once: the least relation on pairs of tokens that no transition leads out of.
//!
//! It holds every pair that is really reachable, so a pair that it lacks is proven exclusive. Unlike place invariants,
//! it takes test and inhibitor arcs into account, and so follows many a locking protocol.

use fixedbitset::FixedBitSet;

use super::incidence::{Incidence, Touch};

/// The relation is quadratic in the number of places, so larger nets go without it.
const MAX_PLACES: usize = 2048;
/// The number of set operations after which the analysis gives up.
const BUDGET: usize = 1_000_000;

/// The pairs of places that may each hold a token. A place is paired with itself if it may hold two.
pub struct Concurrency {
    marked: FixedBitSet,
    together: Vec<FixedBitSet>,
    /// Places that gained a partner since their consumers were last fired.
    grown: FixedBitSet,
}

impl Concurrency {
    /// Computes the relation, and strikes from `incidence` the transitions that it shows never to fire.
    pub fn of(initial: &[u32], incidence: &mut Incidence) -> Option<Self> {
        if initial.len() > MAX_PLACES {
            return None;
        }
        let none = FixedBitSet::with_capacity(initial.len());
        let mut this = Self { marked: none.clone(), together: vec![none.clone(); initial.len()], grown: none.clone() };
        this.add(initial.iter().map(|&tokens| tokens.into()).enumerate(), none.clone());
        let mut work = 0;
        loop {
            let grown = std::mem::replace(&mut this.grown, none.clone());
            for touches in incidence.iter().flatten() {
                let mut needed = needed(touches).peekable();
                let stale = needed.peek().is_none() || needed.any(|touch| grown[touch.place]);
                work += if stale { touches.len() } else { 1 };
                if stale && let Some(beside) = this.beside(touches) {
                    this.add(touches.iter().map(|touch| (touch.place, i64::from(touch.least) + touch.change)), beside);
                }
            }
            if this.grown.is_clear() {
                break;
            } else if work > BUDGET {
                return None;
            }
        }
        for touches in incidence {
            touches.take_if(|touches| this.beside(touches).is_none());
        }
        Some(this)
    }

    /// Whether the two places are never marked at once. A place excludes itself if it never holds two tokens.
    pub fn exclusive(&self, one: usize, other: usize) -> bool {
        !self.together[one][other]
    }

    /// Whether no place of `ones` is ever marked at once with a place of `others`.
    pub fn all_exclusive(&self, ones: &[usize], others: &[usize]) -> bool {
        ones.iter().all(|&one| others.iter().all(|&other| self.exclusive(one, other)))
    }

    /// The places that may hold tokens beyond those that a transition needs, or `None` if it cannot have those.
    fn beside(&self, touches: &[Touch]) -> Option<FixedBitSet> {
        let mut beside = self.marked.clone();
        for touch in needed(touches) {
            if !beside[touch.place] || touch.least > 1 && self.exclusive(touch.place, touch.place) {
                return None;
            }
            beside.intersect_with(&self.together[touch.place]);
        }
        touches.iter().filter(|touch| touch.least == touch.most).for_each(|touch| beside.remove(touch.place));
        Some(beside)
    }

    /// Pairs the given tokens with each other and with a token in each place of `beside`.
    fn add(&mut self, tokens: impl Iterator<Item = (usize, i64)>, mut beside: FixedBitSet) {
        for (place, count) in tokens.filter(|&(_, count)| count > 0) {
            if !self.marked.put(place) {
                self.grown.insert(place);
            }
            if count > 1 {
                beside.insert(place);
            }
            let new: Vec<_> = beside.difference(&self.together[place]).collect();
            for other in new {
                for (one, other) in [(place, other), (other, place)] {
                    self.together[one].insert(other);
                    self.grown.insert(one);
                }
            }
            beside.insert(place);
        }
    }
}

fn needed(touches: &[Touch]) -> impl Iterator<Item = &Touch> {
    touches.iter().filter(|touch| touch.least > 0)
}
