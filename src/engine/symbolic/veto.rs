//! Finds the steps that a controller must withhold, and short conditions that say which they are.
//!
//! A condition is a list of cases that covers one set of markings and misses another; what it says of all others is
//! free. Each case grows from one marking by dropping literals, as in Espresso, and none that is redundant is kept.

use super::diagrams::{Diagrams, Set};
use super::{explore, on_deep_stack};
use crate::engine::budget::Budget;
use crate::engine::game::Literals;
use crate::engine::temporal::Space;
use crate::engine::{Game, Limit, Veto};
use crate::net::Condition;

/// The sizes, in literals, up to which conditions are sought in turn. One way of putting a condition can be
/// exponentially longer than another, so none is followed far while another may be short.
const SIZES: [usize; 4] = [8, 64, 512, 4096];

type Cases = Vec<Vec<Condition>>;

pub fn vetoes(game: &Game, literals: Literals, budget: &Budget) -> Result<Vec<Veto>, Limit> {
    if game.net.transition_ids().eq(game.uncontrollable()) {
        return Ok(Vec::new());
    }
    on_deep_stack(&game.net, || {
        let space = &mut explore(&game.net, budget)?;
        space.system.follow(game.uncontrollable())?;
        let (all, mut exposed, mut to_any) = (space.all(), Vec::new(), space.none());
        for hazard in &game.hazards {
            let met = space.satisfying(hazard)?;
            let to_this = space.until(&all, &met)?;
            to_any = space.or(&to_any, &to_this)?;
            exposed.push(to_this);
        }
        let safe = space.not(&to_any)?;
        let crossings = exposed.iter().map(|set| space.crossings(&safe, set)).collect::<Result<Vec<_>, _>>()?;

        let mut vetoes = Vec::new();
        for transition in space.crossings(&safe, &to_any)? {
            let blocked = space.before_by(transition, &safe, &to_any)?;
            let allowed = space.before_by(transition, &safe, &safe)?;
            let Some((permits, cases)) = shortest(space, &allowed, &blocked, &literals(transition))? else {
                let (name, most) = (&game.net[transition].name, SIZES[SIZES.len() - 1]);
                return Err(Limit::Beyond(format!("the condition on {name} needs more than {most} comparisons")));
            };
            let hazards = (0..exposed.len()).filter(|&at| crossings[at].binary_search(&transition).is_ok()).collect();
            vetoes.push(Veto { transition, hazards, permits, cases });
        }
        Ok(vetoes)
    })?
}

/// The shortest cover of either set, and whether it is that of `allowed`. Of equals, the first order's is kept.
fn shortest(
    space: &mut Diagrams,
    allowed: &Set,
    blocked: &Set,
    orders: &[Vec<Condition>],
) -> Result<Option<(bool, Cases)>, Limit> {
    for mut most in SIZES {
        let mut best = None;
        for literals in orders {
            for (permits, inside, outside) in [(true, allowed, blocked), (false, blocked, allowed)] {
                let Some(cases) = cover(space, inside, outside, literals, most)? else { continue };
                match cases.iter().map(Vec::len).sum() {
                    0 | 1 => return Ok(Some((permits, cases))),
                    size => (most, best) = (size - 1, Some((permits, cases))),
                }
            }
        }
        if best.is_some() {
            return Ok(best);
        }
    }
    Ok(None)
}

/// Cases that cover `inside` and miss `outside`, unless they take more than `most` literals.
fn cover(
    space: &mut Diagrams,
    inside: &Set,
    outside: &Set,
    literals: &[Condition],
    most: usize,
) -> Result<Option<Cases>, Limit> {
    let whole = |case: &Vec<Condition>| Condition::all(case.iter().cloned());
    let (mut cases, mut size, mut left) = (Cases::new(), 0, inside.clone());
    while !space.is_empty(&left) {
        let marking = space.member(&left);
        let holding: Vec<_> = literals.iter().filter(|literal| literal.holds(&marking)).cloned().collect();
        let case = space.ruling_out(outside, &holding)?;
        size += case.len();
        if size > most {
            return Ok(None);
        }
        left = space.filter(&left, &!whole(&case))?;
        cases.push(case);
    }
    for at in (0..cases.len()).rev() {
        let case = cases.remove(at);
        let covered = space.filter(inside, &whole(&case))?;
        let alone = space.filter(&covered, &!Condition::any(cases.iter().map(whole)))?;
        if !space.is_empty(&alone) {
            cases.insert(at, case);
        }
    }
    Ok(Some(cases))
}
