//! The manager's step rules, followed to the letter. Nothing here uses the library.

use indexmap::IndexSet;

/// The value of each resource, then the phase of each skill: 0 ready, 1 running, 2 interrupting.
pub type State = Vec<u32>;
/// Pairs of a resource and its new state.
pub type Effects = Vec<(usize, u32)>;

#[derive(Clone, Debug)]
pub enum Expr {
    Constant(bool),
    Is(usize, u32),
    Not(Box<Expr>),
    And(Box<Expr>, Box<Expr>),
    Or(Box<Expr>, Box<Expr>),
    Implies(Box<Expr>, Box<Expr>),
}

#[derive(Clone, Debug)]
pub struct Resource {
    pub name: String,
    pub size: u32,
    pub initial: u32,
    /// `None` allows all.
    pub transitions: Option<Vec<(u32, u32)>>,
}

/// An event or an invariant.
#[derive(Clone, Debug)]
pub struct Guarded {
    pub name: String,
    pub guard: Expr,
    pub effects: Effects,
}

#[derive(Clone, Debug)]
pub struct Ending {
    pub name: String,
    /// The phase that the skill must be in.
    pub from: u32,
    pub effects: Effects,
    pub postconditions: Vec<Expr>,
}

#[derive(Clone, Debug)]
pub struct Skill {
    pub name: String,
    pub preconditions: Vec<Expr>,
    pub start: Effects,
    pub invariants: Vec<Guarded>,
    /// Successes, failures, and last the interrupt.
    pub endings: Vec<Ending>,
}

/// Skillsets side by side. Every name is whole: `m0.s1.success.e0`.
#[derive(Clone, Debug, Default)]
pub struct Manager {
    pub skillsets: Vec<String>,
    pub resources: Vec<Resource>,
    pub events: Vec<Guarded>,
    pub skills: Vec<Skill>,
}

/// One step, and all that happened in it.
#[derive(Clone, Debug, Default)]
pub struct Step {
    pub action: String,
    /// The state after the action's own effects, before settling.
    pub unsettled: State,
    pub next: State,
    pub stopped: Vec<String>,
    pub broken: Vec<String>,
    pub skipped: Vec<String>,
    /// The action and each broken invariant, with the state that it found.
    pub found: Vec<(String, State)>,
    /// Skills stopped by a pass that a generated manager would not have started.
    pub missed: Vec<String>,
}

impl Expr {
    pub fn holds(&self, state: &[u32]) -> bool {
        match self {
            Self::Constant(value) => *value,
            Self::Is(resource, value) => state[*resource] == *value,
            Self::Not(inner) => !inner.holds(state),
            Self::And(left, right) => left.holds(state) && right.holds(state),
            Self::Or(left, right) => left.holds(state) || right.holds(state),
            Self::Implies(left, right) => !left.holds(state) || right.holds(state),
        }
    }
}

impl Skill {
    /// The name and effects of each invariant and ending.
    pub fn ways_to_end(&self) -> impl Iterator<Item = (&String, &Effects)> {
        let invariants = self.invariants.iter().map(|invariant| (&invariant.name, &invariant.effects));
        invariants.chain(self.endings.iter().map(|ending| (&ending.name, &ending.effects)))
    }

    /// What the start sets and some way of ending other than this one resets.
    pub fn reset_elsewhere(&self, ending: &str) -> Effects {
        let resets = |effects, (resource, held)| last_set(effects, resource).is_some_and(|state| state != held);
        let mut set = self.start.clone();
        set.retain(|&(resource, state)| last_set(&self.start, resource) == Some(state));
        set.retain(|&pair| self.ways_to_end().any(|(other, effects)| other != ending && resets(effects, pair)));
        set
    }
}

/// The state that a list of effects leaves a resource in, if it names it.
pub fn last_set(effects: &Effects, resource: usize) -> Option<u32> {
    effects.iter().rfind(|effect| effect.0 == resource).map(|effect| effect.1)
}

impl Manager {
    pub fn initial(&self) -> State {
        self.resources.iter().map(|resource| resource.initial).chain(self.skills.iter().map(|_| 0)).collect()
    }

    /// Where a state has a skill's phase.
    pub fn phase(&self, skill: usize) -> usize {
        self.resources.len() + skill
    }

    /// Applies the effects, if all are feasible.
    pub fn apply(&self, effects: &Effects, state: &mut [u32]) -> bool {
        let feasible = effects.iter().all(|&(resource, to)| {
            let (from, transitions) = (state[resource], &self.resources[resource].transitions);
            from == to || transitions.as_ref().is_none_or(|transitions| transitions.contains(&(from, to)))
        });
        if feasible {
            effects.iter().for_each(|&(resource, to)| state[resource] = to);
        }
        feasible
    }

    /// Every enabled action: the events, then each skill's.
    pub fn steps(&self, state: &[u32]) -> Vec<Step> {
        let mut steps = Vec::new();
        let mut take = |action: String, phase: Option<(usize, u32)>, effects: &Effects, skippable: bool| {
            let mut step = Step { action, next: state.to_vec(), ..Step::default() };
            step.found.push((step.action.clone(), state.to_vec()));
            if !self.apply(effects, &mut step.next) {
                if !skippable {
                    return;
                }
                step.skipped.push(step.action.clone());
            }
            phase.into_iter().for_each(|(skill, phase)| step.next[self.phase(skill)] = phase);
            step.unsettled = step.next.clone();
            self.settle(&mut step);
            steps.push(step);
        };
        for event in self.events.iter().filter(|event| event.guard.holds(state)) {
            take(event.name.clone(), None, &event.effects, false);
        }
        for (number, skill) in self.skills.iter().enumerate() {
            let phase = state[self.phase(number)];
            if phase == 0 && skill.preconditions.iter().all(|precondition| precondition.holds(state)) {
                take(format!("{}.start", skill.name), Some((number, 1)), &skill.start, false);
            }
            for ending in &skill.endings {
                if ending.from == 2 && phase == 1 {
                    take(format!("{}.interrupt", skill.name), Some((number, 2)), &Vec::new(), false);
                } else if ending.from == phase {
                    take(ending.name.clone(), Some((number, 0)), &ending.effects, true);
                }
            }
        }
        steps
    }

    fn settle(&self, step: &mut Step) {
        let mut manager_goes_on = true;
        loop {
            let mut last_applied = None;
            for (number, skill) in self.skills.iter().enumerate() {
                if step.next[self.phase(number)] == 0 {
                    continue;
                }
                let (mut stopped, mut applied) = (false, false);
                for invariant in &skill.invariants {
                    if !invariant.guard.holds(&step.next) {
                        stopped = true;
                        step.broken.push(invariant.name.clone());
                        step.found.push((invariant.name.clone(), step.next.clone()));
                        if self.apply(&invariant.effects, &mut step.next) {
                            applied |= !invariant.effects.is_empty();
                        } else {
                            step.skipped.push(invariant.name.clone());
                        }
                    }
                }
                if stopped {
                    step.next[self.phase(number)] = 0;
                    step.stopped.push(skill.name.clone());
                    step.missed.extend((!manager_goes_on).then(|| skill.name.clone()));
                    last_applied = Some(applied);
                }
            }
            let Some(applied) = last_applied else { return };
            manager_goes_on = applied;
        }
    }

    /// The states that the `allowed` steps reach, breadth first, and those steps from each.
    pub fn explore(&self, allowed: impl Fn(&[u32], &Step) -> bool) -> (IndexSet<State>, Vec<Vec<Step>>) {
        let (mut states, mut edges) = (IndexSet::from([self.initial()]), Vec::new());
        while let Some(state) = states.get_index(edges.len()) {
            let mut steps = self.steps(state);
            steps.retain(|step| allowed(state, step));
            states.extend(steps.iter().map(|step| step.next.clone()));
            edges.push(steps);
        }
        (states, edges)
    }
}
