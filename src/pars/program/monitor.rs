//! Properties as automata that follow one run.

use crate::logic::{Automaton, Edge, Formula, Logic, Property, Requirements, State, TooLarge};

/// The most moves in the automata of one property. Each costs time at every step of every run.
const MAX_MOVES: usize = 2000;

/// Accepts the runs that keep a property, or one part of it. A run has violated it once no state is left.
#[derive(Debug)]
pub struct Monitor {
    pub property: String,
    /// Which of the requirements' views it reads.
    pub view: usize,
    pub automaton: Automaton,
}

impl Monitor {
    /// One for each part of a property that `and` or `forall` joins. `formula` is its [`linear`] form.
    pub fn all(property: &Property, formula: &Formula, requirements: &Requirements) -> Result<Vec<Self>, TooLarge> {
        let monitor = |automaton| Self { property: property.name.clone(), view: property.view, automaton };
        if let Some(violation) = property.violation().filter(|_| property.logic != Logic::Ltl) {
            let edges = vec![Edge { label: !violation.clone(), target: 0, postponed: Vec::new() }];
            return Ok(vec![monitor(Automaton { states: vec![State { edges, at_rest: !violation }] })]);
        }
        // In CTL the last state does not repeat, so its observers are not cleared; view 0 has none to clear.
        let view = if property.logic == Logic::Ltl { property.view } else { 0 };
        let (mut monitors, mut moves) = (Vec::new(), 0);
        for part in conjuncts(formula) {
            let automaton = requirements.violations(&Property { formula: !part, view, ..property.clone() })?;
            moves += automaton.states.iter().map(|state| state.edges.len()).sum::<usize>();
            if moves > MAX_MOVES {
                return Err(TooLarge);
            }
            monitors.push(monitor(automaton));
        }
        Ok(monitors)
    }
}

fn conjuncts(formula: &Formula) -> Vec<Formula> {
    match (formula, !formula.clone()) {
        (Formula::All(parts), _) => parts.iter().flat_map(conjuncts).collect(),
        (_, Formula::Until(kept, goal)) if *kept == Formula::TRUE => {
            conjuncts(&!Formula::clone(&goal)).into_iter().map(Formula::globally).collect()
        }
        _ => vec![formula.clone()],
    }
}

/// The LTL formula that says of each run what a property says of them all, unless it compares runs.
pub fn linear(property: &Property) -> Option<Formula> {
    match property.logic {
        Logic::Invariant => Some(property.formula.clone().globally()),
        Logic::Ltl => Some(property.formula.clone()),
        Logic::Ctl => shown(&property.formula, false).map(|violation| !violation),
    }
}

/// What one run must do to show that a CTL formula is true, or false, if one run can always show that.
fn shown(formula: &Formula, truth: bool) -> Option<Formula> {
    let is_state = |formula: &Formula| matches!(formula, Formula::State(_));
    let is_plain = formula.operands().into_iter().all(is_state);
    match (formula, truth) {
        (Formula::State(_), _) => Some(if truth { formula.clone() } else { !formula.clone() }),
        (Formula::Not(inner), _) => shown(inner, !truth),
        (Formula::All(parts) | Formula::Any(parts), _) => {
            let needs_all = matches!(formula, Formula::All(_)) == truth;
            let temporal = parts.iter().filter(|part| !is_state(part)).count();
            let parts = parts.iter().map(|part| shown(part, truth)).collect::<Option<Vec<_>>>()?;
            if needs_all { (temporal <= 1).then(|| Formula::all(parts)) } else { Some(Formula::any(parts)) }
        }
        (Formula::Eu(kept, goal), true) if is_state(kept) => Some(Formula::clone(kept).until(shown(goal, true)?)),
        (Formula::Eg(kept), true) if is_plain => Some(Formula::clone(kept).globally()),
        (Formula::Au(kept, goal), false) if is_plain => Some(!Formula::clone(kept).until(Formula::clone(goal))),
        _ => None,
    }
}
