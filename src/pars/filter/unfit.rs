//! The missions with skills on which the filter would be wrong.
//!
//! Their clocks and timers are all random, and are cut again at each race. Gaussians follow that only if they are
//! normal to begin with; with other laws, probabilities come out wrong by several points.

use std::collections::BTreeSet;

use crate::pars::flow::constant;
use crate::pars::program::{Act, Duration, Kind, Law, Program};
use crate::pars::value::{Expr, Value};

/// A duration is cut off at zero, which leaves it normal only if its mean is this many deviations above.
const CLEARANCE: f64 = 3.0;

/// Why the filter has no answer for a mission, if it has none.
pub fn unfit(program: &Program) -> Option<String> {
    if !program.skills.as_ref()?.rates.is_empty() {
        return Some("Gaussians cannot follow events that come at a rate".to_owned());
    }
    let (nodes, mut odd) = (&program.nodes, BTreeSet::new());
    for node in nodes {
        if let Kind::Then { first, results, .. } = &node.kind
            && matches!(&nodes[*first].kind, Kind::Ran(law) if !is_followed(program, law))
        {
            odd.extend(results);
        }
    }
    let is_odd = |duration: &Duration| matches!(duration, Duration::Drawn(law) if !is_followed(program, law));
    let place = nodes.iter().find_map(|node| match &node.kind {
        Kind::Skill(Act::Plan(plan)) => plan.iter().find(|it| is_odd(&it.duration)).map(|it| &nodes[it.then].span),
        Kind::Delay(_) if !node.free.is_disjoint(&odd) => Some(&node.span),
        _ => None,
    })?;
    Some(format!("it follows only durations that are fixed, or normal and well clear of zero, unlike that at {place}"))
}

fn is_followed(program: &Program, law: &Law) -> bool {
    let number = |expression: &Expr| {
        let mut locals = BTreeSet::new();
        expression.collect_locals(&mut locals);
        let value = locals.is_empty().then(|| constant(program, expression))?;
        if let Ok(Value::Number(number)) = value { Some(number) } else { None }
    };
    let Law::Normal(mean, sd) = law else { return false };
    number(mean).zip(number(sd)).is_some_and(|(mean, sd)| mean >= CLEARANCE * sd)
}
