//! `can_force` against a general solver of Muller games, which knows nothing of skills.

use std::collections::BTreeSet;

use fastrand::Rng;
use indexmap::IndexSet;
use itertools::Itertools;
use skillcheck::check::Scope;
use skillcheck::logic::Formula;
use skillcheck::report::{Property, Tactics, Verdict};

use super::{atom, checker, engines, samples};
use crate::support::manager::{State, Step};

type Nodes = BTreeSet<usize>;

/// Colours. Each skill has one too, which marks the states in which it cannot end.
const GOAL: u32 = 1 << 30;
const WAITED: u32 = 1 << 31;

/// Node `2s` is the controller's turn in state `s`, and node `2s + 1` the environment's once the controller waits.
struct Arena {
    moves: Vec<Vec<usize>>,
    colours: Vec<u32>,
    skills: u32,
}

impl Arena {
    fn attractor(&self, within: &Nodes, mut set: Nodes, controller: bool) -> Nodes {
        loop {
            let drawn = |&node: &usize| {
                let mut moves = self.moves[node].iter().filter(|next| within.contains(next));
                let inside = |next| set.contains(next);
                if node.is_multiple_of(2) == controller { moves.any(inside) } else { moves.all(inside) }
            };
            let more: Vec<_> = within.difference(&set).copied().filter(drawn).collect();
            if more.is_empty() {
                return set;
            }
            set.extend(more);
        }
    }

    /// The controller's winning nodes, by McNaughton's algorithm. It wins if the goal recurs, or if it waits again and
    /// again while some skill could always end.
    fn solve(&self, within: &Nodes) -> Nodes {
        let present = within.iter().fold(0, |all, &node| all | self.colours[node]);
        let favoured = present & GOAL != 0 || present & WAITED != 0 && present & self.skills != self.skills;
        for colour in (0..32).rev().map(|bit| 1 << bit).filter(|colour| present & colour != 0) {
            let marked = within.iter().copied().filter(|&node| self.colours[node] & colour != 0).collect();
            let rest = within - &self.attractor(within, marked, favoured);
            let won = self.solve(&rest);
            let upset = if favoured { &rest - &won } else { won };
            if !upset.is_empty() {
                let upset = self.attractor(within, upset, !favoured);
                let won = self.solve(&(within - &upset));
                return if favoured { won } else { &won | &upset };
            }
        }
        if favoured { within.clone() } else { Nodes::new() }
    }
}

struct Graph {
    states: IndexSet<State>,
    edges: Vec<Vec<Step>>,
    skills: Vec<String>,
}

impl Graph {
    /// Where the goal can be forced by the moves that `may` allows in each state: an action, or none for waiting.
    fn winning(&self, goal: &[bool], may: &dyn Fn(usize, Option<&str>) -> bool) -> Vec<bool> {
        let mut arena = Arena { moves: Vec::new(), colours: Vec::new(), skills: (1 << self.skills.len()) - 1 };
        for (state, steps) in self.edges.iter().enumerate() {
            let node = |step: &Step| 2 * self.states.get_index_of(&step.next).unwrap();
            let (own, others): (Vec<_>, Vec<_>) =
                steps.iter().partition(|step| step.action.ends_with(".start") || step.action.ends_with(".interrupt"));
            let stuck = self.skills.iter().positions(|skill| !others.iter().any(|step| step.action.starts_with(skill)));
            let acts = own.into_iter().filter(|step| may(state, Some(&step.action))).map(node);
            let choices = acts.chain(may(state, None).then_some(2 * state + 1)).collect_vec();
            arena.moves.push(if goal[state] || choices.is_empty() { vec![2 * state] } else { choices });
            arena.colours.extend([if goal[state] { GOAL } else { stuck.map(|skill| 1 << skill).sum() }, WAITED]);
            arena.moves.push(others.into_iter().map(node).chain([2 * state]).collect());
        }
        let won = arena.solve(&(0..arena.moves.len()).collect());
        (0..goal.len()).map(|state| won.contains(&(2 * state))).collect()
    }

    fn condition(&self, text: &str, formula: &str) -> Vec<bool> {
        let checker = checker(text, &format!("p = {formula}"));
        let Formula::State(condition) = &checker.requirements().properties[0].formula else { panic!("{formula}") };
        self.states.iter().map(|state| condition.holds(state)).collect()
    }
}

#[test]
fn games_are_won_where_a_plain_solver_wins_them() {
    let (mut waits, mut defeats) = (0, 0);
    for (seed, text, manager) in samples(100).take(200) {
        let random = &mut Rng::with_seed(seed);
        // An assumption makes the states in which a skill could end depend on the resources.
        let (when, resource, value) = atom(&manager, random);
        let restricted =
            random.choice(manager.skills.iter().flat_map(|it| &it.endings).collect_vec()).filter(|_| random.bool());
        let assumption = restricted.map_or(String::new(), |ending| format!("assume {} when {when}", ending.name));
        let allowed =
            |state: &[u32], step: &Step| restricted.is_none_or(|it| it.name != step.action) || state[resource] == value;
        let (states, edges) = manager.explore(allowed);
        let graph = Graph { states, edges, skills: manager.skills.iter().map(|it| it.name.clone()).collect() };

        let skill = &random.choice(&manager.skills).unwrap().name;
        let more = [String::new(), format!(" and ready({skill})"), format!(" and running({skill})")];
        let goal_text = format!("({}{})", atom(&manager, random).0, random.choice(more).unwrap());
        let goal = graph.condition(&text, &goal_text);
        let won = graph.winning(&goal, &|_, _| true);

        let exactly = |state: &State| {
            let resources = manager.resources.iter().zip(state).map(|(it, value)| format!("{} == S{value}", it.name));
            let phases = manager.skills.iter().zip(&state[manager.resources.len()..]).map(|(it, phase)| {
                ["ready(#)", "running(#) and not interrupting(#)", "interrupting(#)"][*phase as usize]
                    .replace('#', &it.name)
            });
            format!(" or ({})", resources.chain(phases).join(" and "))
        };
        let region: String =
            graph.states.iter().zip(&won).filter(|(_, won)| **won).map(|(it, _)| exactly(it)).collect();
        let properties = format!(
            "{assumption}\nlet won = false{region}\nexact = AG (won <=> can_force {goal_text})
             strategy = AG (won => can_force {goal_text})\ndefeat = AG can_force {goal_text}"
        );
        let checker = checker(&text, &properties);
        let reports =
            engines().map(|options| checker.check(Scope { builtin: false, traces: true, ..Scope::BARE }, &options));
        assert_eq!(
            serde_json::to_value(&reports[0]).unwrap(),
            serde_json::to_value(&reports[1]).unwrap(),
            "seed {seed}"
        );
        let [exact, strategy, defeat] = &reports[0].properties[..] else { unreachable!() };
        assert_eq!(exact.verdict, Verdict::Holds, "seed {seed}\n{text}\n{properties}");

        if let Some(Tactics::Strategy(Some(rules))) = tactics(strategy) {
            let fits = rules.iter().map(|rule| graph.condition(&text, &rule.when)).collect_vec();
            let advised = |state: usize, action: Option<&str>| {
                fits.iter().position(|fits| fits[state]).is_some_and(|rule| rules[rule].action.as_deref() == action)
            };
            assert_eq!(graph.winning(&goal, &advised), won, "seed {seed}: {rules:?}");
            waits += usize::from(rules.iter().any(|rule| rule.wait_for.is_some()));
        } else {
            assert!(!won.contains(&true), "seed {seed}: {strategy:?}");
        }
        if let Some(Tactics::Defeat { from, trace, .. }) = tactics(defeat) {
            let lost = |steps| !won[graph.states.get_index_of(&trace.values_after(steps)).unwrap()];
            assert!((*from..=trace.steps.len()).all(lost), "seed {seed}");
            assert_eq!(defeat.trace.as_ref().unwrap().steps.len(), *from);
            defeats += usize::from(trace.steps.len() > *from);
        } else {
            assert!(!won.contains(&false), "seed {seed}: {defeat:?}");
        }
    }
    assert!(waits > 20 && defeats > 10, "{waits} strategies wait, and {defeats} defeats are played out");
}

fn tactics(property: &Property) -> Option<&Tactics> {
    property.game.as_ref().map(|game| &game.tactics)
}

#[test]
fn the_controller_may_undo_events_while_it_waits_for_a_skill() {
    let verdict = |warm: &str, assumption: &str| {
        let text = format!(
            "skillset oven {{
                resource cake {{ state {{ Warm Cold Baked }} initial Warm transition {{ Warm -> Baked  Warm -> Cold  Cold -> Warm }} }}
                event draught {{ effect cake -> Cold }}
                skill bake {{ success done {{ effect cake -> Baked }} }}
                skill warm {{ {warm} }}
            }}"
        );
        let checker = checker(&text, &format!("p = can_force cake == Baked  {assumption}"));
        checker.check(Scope::BARE, &engines()[0]).properties[0].verdict
    };
    assert_eq!(verdict("", ""), Verdict::Violated);
    assert_eq!(verdict("start cake -> Warm", ""), Verdict::Holds);
    // Now each draught is a moment in which the skill cannot end, so it need not.
    assert_eq!(verdict("start cake -> Warm", "assume bake.success.done when cake == Warm"), Verdict::Violated);
}
