//! A winning strategy as a short list of rules, of which the first that fits a state applies.

use super::walk::Walk;
use super::{Space, force};
use crate::engine::{Limit, Move, Rule};
use crate::logic::Sides;
use crate::net::{Condition, GroupId};

/// The most layers that are worked out, and the most rules that anyone would read.
const LAYERS: usize = 400;
const RULES: usize = 40;

/// States in which to make one move.
type Layer<S> = (Move, <S as Space>::Set);

/// The winning states by the move to make in them, from the goal outward.
struct Layers<'a, S: Space> {
    space: &'a mut S,
    sides: &'a Sides,
    layers: Vec<Layer<S>>,
    /// The goal and all the layers.
    covered: S::Set,
}

/// Rules that lead to `goal` from the winning states `from`, unless it takes too many. They say nothing of the states
/// that following them never leads to.
pub fn rules<S: Space>(space: &mut S, sides: &Sides, goal: &S::Set, from: &S::Set) -> Result<Option<Vec<Rule>>, Limit> {
    let (all, mut sieges) = (space.all(), Vec::new());
    force::winning(space, sides, goal, &mut |siege| sieges.push(siege))?;
    let mut layers = Layers { space, sides, layers: Vec::new(), covered: goal.clone() };
    layers.spread(&all, from)?;
    for siege in sieges {
        if layers.covers(from)? || layers.layers.len() > LAYERS {
            break;
        }
        layers.add(Move::Await(sides.skills[siege.skill].0), siege.calm)?;
        layers.spread(&siege.held, &siege.held)?;
        layers.spread(&all, from)?;
    }
    if layers.layers.len() > LAYERS {
        return Ok(None);
    }
    let Some(used) = layers.used(from)? else { return Ok(None) };

    let mut later = used.iter().try_fold(space.none(), |union, (_, layer)| space.or(&union, layer))?;
    let mut rules = Vec::new();
    for (action, mut left) in used {
        later = space.minus(&later, &left)?;
        while !space.is_empty(&left) {
            if rules.len() == RULES {
                return Ok(None);
            }
            let when = case(space, action, &left, &later)?;
            left = space.filter(&left, &!condition(&when))?;
            rules.push(Rule { when, action });
        }
    }
    // A rule is not needed just before one that does the same everywhere.
    while let [.., one, last] = &rules[..]
        && one.action == last.action
    {
        rules.remove(rules.len() - 2);
    }
    Ok(Some(rules))
}

impl<S: Space> Layers<'_, S> {
    fn covers(&mut self, set: &S::Set) -> Result<bool, Limit> {
        self.space.minus(set, &self.covered).map(|rest| self.space.is_empty(&rest))
    }

    fn add(&mut self, action: Move, states: S::Set) -> Result<(), Limit> {
        let fresh = self.space.minus(&states, &self.covered)?;
        if !self.space.is_empty(&fresh) {
            self.covered = self.space.or(&self.covered, &fresh)?;
            self.layers.push((action, fresh));
        }
        Ok(())
    }

    /// Adds the states of `within` from which the controller's own steps lead to the covered ones, nearest first,
    /// until `wanted` is covered.
    fn spread(&mut self, within: &S::Set, wanted: &S::Set) -> Result<(), Limit> {
        while self.layers.len() <= LAYERS && !self.covers(wanted)? {
            let (inner, open) = (self.covered.clone(), self.space.minus(within, &self.covered)?);
            let mut steps = self.space.crossings(&open, &inner)?;
            steps.retain(|step| self.sides.controller.binary_search(step).is_ok());
            if steps.is_empty() {
                break;
            }
            for step in steps {
                let states = self.space.before_by(step, &open, &inner)?;
                self.add(Move::Take(step), states)?;
            }
        }
        Ok(())
    }

    /// The layers that meet `from` and those that their moves can lead to, unless they are too many.
    fn used(self, from: &S::Set) -> Result<Option<Vec<Layer<S>>>, Limit> {
        let Self { space, sides, layers, .. } = self;
        let (mut used, mut unused) = (Vec::<usize>::new(), Vec::from_iter(0..layers.len()));
        for followed in 0..=RULES {
            let source = followed.checked_sub(1).map(|at| &layers[used[at]]);
            for at in std::mem::take(&mut unused) {
                let layer = &layers[at].1;
                let entering = match source {
                    None => space.and(from, layer)?,
                    Some((Move::Take(step), states)) => space.before_by(*step, states, layer)?,
                    Some((Move::Await(_), states)) => space.before_among(&sides.environment, states, layer)?,
                };
                if space.is_empty(&entering) { unused.push(at) } else { used.push(at) }
            }
            if followed == used.len() {
                used.sort_unstable();
                return Ok(Some(used.into_iter().map(|at| layers[at].clone()).collect()));
            }
        }
        Ok(None)
    }
}

fn condition(when: &[(GroupId, Vec<u32>)]) -> Condition {
    Condition::all(when.iter().map(|(group, values)| Condition::one_of(*group, values.clone())))
}

/// Few groups, each with many values, that fit the nearest state of `inside` and none of `outside`.
fn case<S: Space>(
    space: &mut S,
    action: Move,
    inside: &S::Set,
    outside: &S::Set,
) -> Result<Vec<(GroupId, Vec<u32>)>, Limit> {
    let (all, mut walk) = (space.all(), Walk::new(space.net()));
    walk.go(space, &all, inside)?;
    // What the move itself needs is the likeliest reason to make it, so those groups are tried first.
    let mut own = Vec::new();
    match action {
        Move::Take(step) => space.net()[step].guard.reads(&mut |group| own.push(group)),
        Move::Await(skill) => own.push(skill),
    }
    let mut groups: Vec<_> = space.net().state_groups().collect();
    groups.sort_by_key(|group| !own.contains(group));
    let facts: Vec<_> = groups.into_iter().map(|group| Condition::is(group, walk.here()[group.index()])).collect();
    let mut when = Vec::new();
    for fact in space.ruling_out(outside, &facts)? {
        fact.reads(&mut |group| when.push((group, vec![walk.here()[group.index()]])));
    }
    for at in 0..when.len() {
        let group = when[at].0;
        for value in (0..=space.net()[group].max()).filter(|&value| value != walk.here()[group.index()]) {
            when[at].1.push(value);
            let more = condition(&when) & Condition::is(group, value);
            let (admitted, gained) = (space.filter(outside, &more)?, space.filter(inside, &more)?);
            if !space.is_empty(&admitted) || space.is_empty(&gained) {
                when[at].1.pop();
            }
        }
        when[at].1.sort_unstable();
    }
    Ok(when)
}
