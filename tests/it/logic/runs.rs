//! From text to verdicts and traces on random skillsets, against the plain manager and the definition of LTL.

use fastrand::Rng;
use skillcheck::check::{Checker, Scope};
use skillcheck::engine::{Engine, Options};
use skillcheck::logic::Formula;
use skillcheck::model::Model;
use skillcheck::report::{Trace, Verdict};
use skillcheck::source::Source;

use super::automata::random_formula;
use super::{formula, model};
use crate::support::lasso::Lasso;
use crate::support::manager::{Manager, State, Step};
use crate::support::random_skillset::random_skillset;

/// The `let` names that formulas are made of. The last two tell of the last step.
const ATOMS: [&str; 5] = ["first", "active", "stuck", "started", "halted"];

/// A random skillset under random assumptions and fairness, by the plain rules.
struct World {
    manager: Manager,
    /// Whether interrupts are ruled out, and all else once `m0.r0` leaves its initial state. This brings deadlocks.
    restricted: bool,
    fair_skills: bool,
    /// The position in [`ATOMS`] of one that must recur.
    fair_atom: Option<usize>,
}

impl World {
    fn props(&self) -> String {
        let (skill, initial) = (&self.manager.skills[0].name, self.manager.resources[0].initial);
        let mut text = format!(
            "let first = m0.r0 == S{initial}  let active = running({skill})  let stuck = deadlock
             let started = did(*.start)  let halted = stopped(*)\n"
        );
        if self.restricted {
            text += "assume never *.interrupt  assume * when first\n";
        }
        if self.fair_skills {
            text += "fair skills\n";
        }
        text + &self.fair_atom.map_or(String::new(), |atom| format!("fair {}\n", ATOMS[atom]))
    }

    fn first(&self, state: &[u32]) -> bool {
        state[0] == self.manager.resources[0].initial
    }

    fn steps(&self, state: &[u32]) -> Vec<Step> {
        let allowed = |step: &Step| !self.restricted || self.first(state) && !step.action.ends_with(".interrupt");
        self.manager.steps(state).into_iter().filter(allowed).collect()
    }

    fn atoms(&self, state: &[u32], last: Option<&Step>) -> Vec<u32> {
        let truths = [
            self.first(state),
            state[self.manager.phase(0)] != 0,
            self.steps(state).is_empty(),
            last.is_some_and(|step| step.action.ends_with(".start")),
            last.is_some_and(|step| !step.stopped.is_empty()),
        ];
        truths.map(u32::from).into()
    }

    /// The atoms along a run that loops or ends in a deadlock, unless it is unfair.
    fn fair_lasso(&self, steps: &[Step], loop_from: Option<usize>) -> Option<Lasso> {
        let mut states = vec![self.atoms(&self.manager.initial(), None)];
        states.extend(steps.iter().map(|step| self.atoms(&step.next, Some(step))));
        let after =
            |count: usize| steps[..count].last().map_or_else(|| self.manager.initial(), |step| step.next.clone());
        let end = after(steps.len());
        let Some(from) = loop_from else {
            assert!(self.steps(&end).is_empty(), "a run without a loop must end in a deadlock");
            states.push(self.atoms(&end, None));
            return Some(Lasso { loop_from: states.len() - 1, states });
        };
        assert!(from < steps.len() && after(from) == end, "the loop must close");
        let at_ease = |skill: usize, state: &State| {
            let own = format!("{}.", self.manager.skills[skill].name);
            state[self.manager.phase(skill)] == 0 || !self.steps(state).iter().any(|step| step.action.starts_with(&own))
        };
        let ends = |skill| steps[from..].iter().any(|step| at_ease(skill, &step.next));
        let recurs = |atom: usize| states[from + 1..].iter().any(|atoms| atoms[atom] == 1);
        let fair = (!self.fair_skills || (0..self.manager.skills.len()).all(ends)) && self.fair_atom.is_none_or(recurs);
        // The state in which the loop begins was first entered by another step, which the atoms can tell.
        fair.then_some(Lasso { states, loop_from: from + 1 })
    }

    fn replay(&self, trace: &Trace) -> Option<Lasso> {
        let (mut state, mut steps) = (self.manager.initial(), Vec::new());
        for shown in &trace.steps {
            let step = self.steps(&state).into_iter().find(|step| step.action == shown.action).expect("enabled");
            state = step.next.clone();
            steps.push(step);
        }
        self.fair_lasso(&steps, trace.loop_from)
    }

    /// A random run up to a deadlock or a state seen before, if that is fair.
    fn wander(&self, rng: &mut Rng) -> Option<Lasso> {
        let (mut states, mut steps) = (vec![self.manager.initial()], Vec::new());
        while let Some(step) = rng.choice(self.steps(&states[steps.len()])) {
            let seen = states.iter().position(|state| *state == step.next);
            states.push(step.next.clone());
            steps.push(step);
            if seen.is_some() && rng.u32(..3) == 0 {
                return self.fair_lasso(&steps, seen);
            }
        }
        self.fair_lasso(&steps, None)
    }
}

/// A formula over a net with one place for each atom, as in [`World::atoms`].
fn over_atoms(places: &Model, text: &str) -> Formula {
    let lets = ATOMS.map(|atom| format!("let {atom} = tokens({atom}) > 0\n"));
    formula(places, &format!("{} x = {text}", lets.concat()))
}

#[test]
fn counterexamples_are_fair_violations_and_no_run_breaks_what_holds() {
    let places = model("atoms.net", &ATOMS.map(|atom| format!("pl {atom}\n")).concat());
    let (mut loops, mut deadlocks, mut confirmed) = (0, 0, 0);
    for seed in 0..200 {
        let ((text, manager), mut rng) = (random_skillset(seed), Rng::with_seed(seed));
        if manager.skills.is_empty() {
            continue;
        }
        let fair_atom = Some(rng.usize(..3 * ATOMS.len())).filter(|&atom| atom < ATOMS.len());
        let world = World { manager, restricted: rng.bool(), fair_skills: rng.bool(), fair_atom };
        let formulas: Vec<_> =
            (1..7).map(|size| format!("X true and {}", random_formula(&mut rng, &ATOMS, size))).collect();
        let files = [Source::new("random.props", world.props())];
        let checker = Checker::new(model("random.rl", &text), &files, &formulas).unwrap();
        let [explicit, symbolic] = [Engine::Explicit, Engine::Symbolic].map(|engine| {
            let options = Options { engine, threads: Some(1), ..Options::default() };
            checker.check(Scope { builtin: false, traces: true, ..Scope::BARE }, &options).properties
        });
        let runs: Vec<_> = (0..30).filter_map(|_| world.wander(&mut rng)).collect();
        for ((text, result), other) in formulas.iter().zip(explicit).zip(symbolic) {
            let (formula, context) = (over_atoms(&places, text), format!("seed {seed}: {text}"));
            assert_eq!(result.verdict, other.verdict, "{context}");
            if result.verdict == Verdict::Holds {
                assert!(runs.iter().all(|run| run.satisfies(&formula)), "{context}");
                confirmed += runs.len();
                continue;
            }
            for trace in [result.trace, other.trace].map(|trace| trace.expect(&context)) {
                assert!(world.replay(&trace).is_some_and(|run| !run.satisfies(&formula)), "{context}");
                *if trace.deadlock { &mut deadlocks } else { &mut loops } += 1;
            }
        }
    }
    assert!(loops > 300 && deadlocks > 50 && confirmed > 1000, "{loops} {deadlocks} {confirmed}");
}
