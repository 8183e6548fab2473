//! The steps on which two versions disagree, told in the names of each.

use rustc_hash::FxHashMap;

use super::joint::{Both, Joint, Suspect};
use crate::check::Checker;
use crate::engine::{self, Answer, Options, Question};
use crate::net::{Marking, TransitionId};
use crate::report::{Change, Contrast, Diff, Difference, Part, Shift, Step, Trace, Undecided, Variable};

impl Joint {
    /// Asks, for each suspect, whether the versions can come together to one of its states.
    pub fn ask(&self, options: &Options) -> Vec<Answer> {
        let question = |suspect: &Suspect| Question::Reachable { target: suspect.states.clone(), traced: true };
        engine::answer(&self.net, &[], &Vec::from_iter(self.suspects.iter().map(question)), options)
    }
}

/// Two versions, and what their resources and skills have in common.
pub struct Pairing<'a> {
    versions: Both<&'a Checker>,
    /// For each variable of a version, its position in the other.
    partners: Both<Vec<Option<usize>>>,
}

/// One version's part in a run of both.
struct Run {
    start: Marking,
    here: Marking,
    /// None for an action that this version does not take.
    steps: Vec<Option<Step>>,
}

impl<'a> Pairing<'a> {
    pub fn new(versions: Both<&'a Checker>) -> Self {
        let partners = |of: &Checker, among: &Checker| {
            let known = among.variables.iter().enumerate().map(|(at, variable)| ((variable.role, &variable.name), at));
            let known: FxHashMap<_, _> = known.collect();
            of.variables.iter().map(|variable| known.get(&(variable.role, &variable.name)).copied()).collect()
        };
        let Both { old, new } = versions;
        Self { versions, partners: Both { old: partners(old, new), new: partners(new, old) } }
    }

    /// Fills in what was added and removed, and the steps that differ.
    pub fn compare(&self, diff: &mut Diff, options: &Options) {
        let Both { old, new } = self.versions;
        let unpaired = |version: &Checker, partners: &[Option<usize>]| {
            let alone = version.variables.iter().zip(partners).filter(|(_, partner)| partner.is_none());
            alone.map(|(variable, _)| Part { kind: variable.role, name: variable.name.clone() }).collect()
        };
        (diff.added, diff.removed) = (unpaired(new, &self.partners.new), unpaired(old, &self.partners.old));
        diff.initial = self.contrasts(Both { old: &old.model.net().initial(), new: &new.model.net().initial() });
        let Some(start) = self.old_start() else { return };
        diff.steps_compared = true;

        let joint = Joint::new(self.versions);
        for (suspect, Answer { verdict, paths }) in joint.suspects.iter().zip(joint.ask(options)) {
            let action = joint.net[suspect.action].name.clone();
            let told = paths.map(|paths| {
                let steps = paths.first()?.steps.iter().chain([&suspect.action]);
                self.tell(suspect.shift, &start, &Vec::from_iter(steps.map(|step| joint.actions[step.index()])))
            });
            let untold = Difference { action: action.clone(), ..Difference::default() };
            let reason = match (verdict, told) {
                (Ok(false), _) => continue,
                (Ok(true), Ok(None)) => "its trace does not replay, which is a bug in skillcheck".to_owned(),
                (Ok(true), told) => {
                    diff.steps_mut(suspect.shift).push(told.ok().flatten().unwrap_or(untold));
                    continue;
                }
                (Err(limit), _) => limit.to_string(),
            };
            diff.unknown.push(Undecided { check: suspect.shift.name(), subject: Some(action), reason });
        }
        for shift in Shift::ALL {
            diff.steps_mut(shift).sort_by_key(|it| it.trace.as_ref().map_or(usize::MAX, |trace| trace.steps.len()));
        }
    }

    /// The shared variables: each with its position in the old version and in the new.
    fn shared(&self) -> impl Iterator<Item = Both<(usize, &Variable)>> {
        self.partners.new.iter().enumerate().filter_map(|(new, &old)| {
            Some(Both {
                old: (old?, &self.versions.old.variables[old?]),
                new: (new, &self.versions.new.variables[new]),
            })
        })
    }

    /// The new version's initial state in the old one, if that has its values.
    fn old_start(&self) -> Option<Marking> {
        let mut start = self.versions.old.model.net().initial();
        for Both { old: (at, old), new: (_, new) } in self.shared() {
            start[at] = old.values.iter().position(|value| *value == new.show(new.initial))? as u32;
        }
        Some(start)
    }

    fn contrasts(&self, markings: Both<&Marking>) -> Vec<Contrast> {
        let values = self.shared().map(|Both { old, new }| Contrast {
            name: new.1.name.clone(),
            old: old.1.show(markings.old[old.0]).into(),
            new: new.1.show(markings.new[new.0]).into(),
        });
        values.filter(|contrast| contrast.old != contrast.new).collect()
    }

    /// Takes a run on each version's plain firing rule, and says how its last step differs, if it does so.
    fn tell(&self, shift: Shift, start: &Marking, actions: &[Both<Option<TransitionId>>]) -> Option<Difference> {
        let (Both { old, new }, (last, shared)) = (self.versions, actions.split_last()?);
        let run = |start: Marking| Run { here: start.clone(), start, steps: Vec::new() };
        let mut runs = Both { old: run(start.clone()), new: run(new.model.net().initial()) };
        for action in shared {
            for (version, run, action) in [(old, &mut runs.old, action.old), (new, &mut runs.new, action.new)] {
                run.steps.push(if let Some(action) = action {
                    Some(version.step(action, &[], &mut run.here)?)
                } else {
                    None
                });
            }
        }
        let [was, is] =
            [(old, &mut runs.old, last.old), (new, &mut runs.new, last.new)].map(|(version, run, action)| {
                let refusal =
                    action.map_or(Some("there is no such action".to_owned()), |it| version.refusal(it, &run.here));
                run.steps.push(action.and_then(|action| version.step(action, &[], &mut run.here)));
                refusal
            });
        let ends = self.contrasts(Both { old: &runs.old.here, new: &runs.new.here });
        let (refusal, ends) = match (shift, was, is) {
            (Shift::Gained, Some(refusal), None) | (Shift::Lost, None, Some(refusal)) => (Some(refusal), Vec::new()),
            (Shift::Changed, None, None) if !ends.is_empty() => (None, ends),
            _ => return None,
        };
        let trace = match shift {
            Shift::Lost => trace((old, runs.old), (new, runs.new), &self.partners.new),
            _ => trace((new, runs.new), (old, runs.old), &self.partners.old),
        };
        Some(Difference { action: trace.steps.last()?.action.clone(), refusal, ends, trace: Some(trace) })
    }
}

/// One version's run. If the other takes steps of its own on the way, its own variables are shown too.
fn trace((version, run): (&Checker, Run), (other, beside): (&Checker, Run), partners: &[Option<usize>]) -> Trace {
    let starting = |(variable, &initial): (&Variable, &u32)| Variable { initial, ..variable.clone() };
    let mut variables: Vec<_> = version.variables.iter().zip(&run.start).map(starting).collect();
    let mut borrowed = FxHashMap::default();
    if run.steps.iter().any(Option::is_none) {
        for at in (0..partners.len()).filter(|&at| partners[at].is_none()) {
            borrowed.insert(at, variables.len());
            variables.push(other.variables[at].clone());
        }
    }
    let steps = run.steps.into_iter().zip(beside.steps).filter_map(|(own, foreign)| {
        let changes = foreign.iter().flat_map(|step| &step.changes);
        let changes =
            changes.filter_map(|change| Some(Change { variable: *borrowed.get(&change.variable)?, ..*change }));
        let changes: Vec<_> = changes.collect();
        let mut step = own.or_else(|| Some(Step { changes: Vec::new(), ..foreign? }))?;
        step.changes.extend(changes);
        Some(step)
    });
    Trace { steps: steps.collect(), variables: variables.into(), ..Trace::default() }
}
