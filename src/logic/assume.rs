//! What assumptions do to a net and its skills.

use super::{Assumption, Restriction, SkillTerms, Vocabulary};
use crate::net::{Condition, Net, TransitionId};
use crate::source::{Diagnostic, Span};

/// The net in which each action also needs what the assumptions ask of it.
pub fn narrow(net: &Net, assumptions: &[(Assumption, Vec<Condition>)]) -> Net {
    let mut needs = vec![Vec::new(); net.transitions.len()];
    for (assumption, conditions) in assumptions {
        for (action, condition) in assumption.actions.iter().zip(conditions) {
            needs[action.index()].push(condition.clone());
        }
    }
    let mut net = net.clone();
    for (transition, needs) in net.transitions.iter_mut().zip(needs).filter(|(_, needs)| !needs.is_empty()) {
        transition.guard = transition.guard.clone() & Condition::all(needs);
    }
    net
}

/// The net whose inputs are tied as well. Some choice must be left, or every property would hold for want of a run.
pub fn tie(mut net: Net, tied: &[(Span, Condition)]) -> Result<Net, Diagnostic> {
    let nothing = vec![0; net.groups.len()];
    let Some(circuit) = &mut net.circuit else { return Ok(net) };
    for (span, condition) in tied {
        circuit.allowed = circuit.allowed.clone() & condition.clone();
        // Relations only force inputs or exclude them, so it is enough to try those that are forced and no others.
        let mut rest = circuit.allowed.clone();
        while let Some(&Condition::Between(input, ..)) =
            rest.conjuncts().iter().find(|it| matches!(it, Condition::Between(_, 1, 1)))
        {
            rest = rest.given(input, 1);
        }
        if !rest.holds(&nothing) {
            let fault = Diagnostic::error("no instant can meet the assumptions and the input relations");
            return Err(fault.at(span, "this contradicts the others"));
        }
    }
    Ok(net)
}

/// The starts and sets of endings that narrowing `net` to `narrowed` may have removed.
pub fn restrictions(
    net: &Net,
    narrowed: &Net,
    vocabulary: &Vocabulary,
    assumptions: &[Assumption],
) -> Vec<Restriction> {
    let mut restricted: Vec<Option<&Span>> = vec![None; net.transitions.len()];
    for assumption in assumptions.iter().rev() {
        assumption.actions.iter().for_each(|action| restricted[action.index()] = Some(&assumption.span));
    }
    let starts = net.transition_ids().filter(|action| restricted[action.index()].is_some());
    let starts: rustc_hash::FxHashMap<_, _> =
        starts.filter_map(|action| Some((net[action].name.strip_suffix(".start")?, action))).collect();

    let mut restrictions = Vec::new();
    for SkillTerms { phase, endings, .. } in &vocabulary.skills {
        let mut restrict = |start, actions: &[TransitionId], wanted, allowed| {
            if let Some(span) = actions.iter().find_map(|action| restricted[action.index()]) {
                restrictions.push(Restriction { skill: *phase, start, span: span.clone(), wanted, allowed });
            }
        };
        if let Some(&start) = starts.get(net[*phase].name.as_str()) {
            restrict(true, &[start], net[start].guard.clone(), narrowed[start].guard.clone());
        }
        // The request of a two-phase interrupt ends nothing, and the action that completes it needs the request.
        let two_phase = net[*phase].max() >= SkillTerms::INTERRUPTING;
        let is =
            |action: TransitionId, step| two_phase && net[action].name.strip_prefix(&net[*phase].name) == Some(step);
        let ends = endings.iter().filter(|&&action| !is(action, ".interrupt"));
        if ends.clone().all(|&action| restricted[action.index()].is_some() || is(action, ".interrupted")) {
            let allowed = Condition::any(ends.map(|&action| narrowed[action].guard.clone()));
            restrict(false, endings, !Condition::is(*phase, SkillTerms::READY), allowed);
        }
    }
    restrictions
}

/// What `fair skills` asks of one skill again and again: to be ready, or unable to go on.
pub fn not_dawdling(net: &Net, skill: &SkillTerms) -> Condition {
    let blocked = |phase: u32| {
        let enabled = Condition::any(skill.endings.iter().map(|&action| net[action].guard.given(skill.phase, phase)));
        Condition::is(skill.phase, phase) & !enabled
    };
    Condition::is(skill.phase, SkillTerms::READY)
        | Condition::any((SkillTerms::RUNNING..=net[skill.phase].max()).map(blocked))
}
