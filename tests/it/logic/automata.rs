//! LTL automata, against the definition of LTL.

use fastrand::Rng;
use petgraph::algo::kosaraju_scc;
use skillcheck::logic::{Automaton, TooLarge};
use skillcheck::model::Model;

use super::{fleet, model, read};
use crate::support::lasso::Lasso;

/// Whether some run of the automaton on the lasso keeps all its promises.
pub fn accepts(automaton: &Automaton, lasso: &Lasso) -> bool {
    let (mut found, mut steps) = (indexmap::IndexSet::from([(0, 0)]), Vec::new());
    for from in 0.. {
        let Some(&(state, position)) = found.get_index(from) else { break };
        for edge in automaton.states[state].edges.iter().filter(|edge| edge.label.holds(&lasso.states[position])) {
            steps.push((from, found.insert_full((edge.target, lasso.after(position))).0, &edge.postponed));
        }
    }
    let product = petgraph::graph::DiGraph::<(), (), usize>::from_edges(steps.iter().map(|&(from, to, _)| (from, to)));
    let mut component_of = vec![0; found.len()];
    for (number, component) in kosaraju_scc(&product).iter().enumerate() {
        component.iter().for_each(|member| component_of[member.index()] = number);
    }
    let mut never_kept = std::collections::HashMap::new();
    for &(from, _, postponed) in steps.iter().filter(|&&(from, to, _)| component_of[from] == component_of[to]) {
        never_kept
            .entry(component_of[from])
            .or_insert_with(|| postponed.clone())
            .retain(|promise| postponed.contains(promise));
    }
    never_kept.values().any(Vec::is_empty)
}

/// A formula with about `size` operators.
pub fn random_formula(rng: &mut Rng, atoms: &[impl AsRef<str>], size: usize) -> String {
    if size == 0 {
        return format!("({}{})", ["", "not "][rng.usize(..2)], atoms[rng.usize(..atoms.len())].as_ref());
    }
    let operators = ["not", "X", "F", "G", "G F", "F G", "U", "U", "R", "and", "and", "or", "or", "=>", "<=>"];
    let (choice, left) = (rng.usize(..operators.len()), rng.usize(..size));
    let mut part = |size| random_formula(rng, atoms, size);
    match choice {
        0..6 => format!("({} {})", operators[choice], part(size - 1)),
        _ => format!("({} {} {})", part(left), operators[choice], part(size - 1 - left)),
    }
}

pub fn random_lasso(rng: &mut Rng, width: usize, values: u32) -> Lasso {
    let states: Vec<_> = (0..rng.usize(1..8)).map(|_| (0..width).map(|_| rng.u32(..values)).collect()).collect();
    Lasso { loop_from: rng.usize(..states.len()), states }
}

fn places() -> Model {
    model("places.net", "pl a\npl b\npl c\npl d\npl e\n")
}

const LETS: &str = "let a = tokens(a) > 0  let b = tokens(b) > 0  let c = tokens(c) > 0  let d = tokens(d) > 0 \
                    let e = tokens(e) > 0";

/// Checks the automaton of a formula's violations on random runs, and on markings at rest.
fn assert_right(model: &Model, text: &str, rng: &mut Rng, runs: usize) {
    let requirements = read(model, &format!("{LETS} x = {text}"));
    let property = &requirements.properties[0];
    let automaton = requirements.violations(property).unwrap_or_else(|_| panic!("too large: {text}"));
    for _ in 0..runs {
        let lasso = random_lasso(rng, 5, 2);
        assert_eq!(accepts(&automaton, &lasso), !lasso.satisfies(&property.formula), "{text} on {lasso:?}");
    }
    let rest = Lasso { states: random_lasso(rng, 5, 2).states[..1].to_vec(), loop_from: 0 };
    for (at, state) in automaton.states.iter().enumerate().take(8) {
        let mut from_here = automaton.clone();
        from_here.states.insert(0, automaton.states[at].clone());
        from_here.states.iter_mut().flat_map(|state| &mut state.edges).for_each(|edge| edge.target += 1);
        assert_eq!(state.at_rest.holds(&rest.states[0]), accepts(&from_here, &rest), "{text} at rest in {at}");
    }
}

#[test]
fn automata_accept_exactly_the_violations() {
    let (model, mut rng) = (places(), Rng::with_seed(1));
    for round in 0..6000 {
        let atoms = &["a", "b", "c", "true"][..2 + round % 3];
        let text = random_formula(&mut rng, atoms, 1 + round % 9);
        assert_right(&model, &text, &mut rng, 20);
    }
}

#[test]
fn many_recurring_goals_are_met_in_turn() {
    let (model, mut rng) = (places(), Rng::with_seed(2));
    for round in 0..300 {
        let rest = random_formula(&mut rng, &["a", "b", "e"], round % 5);
        let goals =
            ["G F a and G F b and G F c and G F (d or e)", "G (F a and F b and F c and F d and F not a) and X F a"];
        assert_right(&model, &format!("{} => {rest}", goals[round % 2]), &mut rng, 60);
    }
}

fn states(model: &Model, file: &str) -> Result<usize, TooLarge> {
    let requirements = read(model, file);
    requirements.violations(&requirements.properties[0]).map(|automaton| automaton.states.len())
}

#[test]
fn common_formulas_get_their_smallest_automata() {
    let cases = [
        ("F a", 1),
        ("G a", 2),
        ("G F a", 2),
        ("F G a", 1),
        ("a U b", 2),
        ("G (a => F b)", 2),
        ("G F a and G F b", 3),
        ("G F a or G F b", 2),
        ("G F a => G F b", 2),
        ("F F X G G F a", 2),
        ("G a => F a", 1),
        ("(a U b) or not (a U b)", 1),
    ];
    let model = places();
    for (text, expected) in cases {
        assert_eq!(states(&model, &format!("{LETS} x = {text}")), Ok(expected), "{text}");
    }
}

#[test]
fn fleets_get_automata_that_grow_in_step_with_them() {
    let model = fleet(300);
    let cases = [
        ("forall s in go* : G (running(s) => F ready(s))", 301),
        ("G forall d in drive* : d == Busy => F d == Idle", 301),
        ("forall s in go* : G F ready(s)", 301),
        ("forall s in go* : G (running(s) => X (ready(s) U running(go0)))", 302),
        ("(forall s in go* : G F ready(s)) => G F drive0 == Idle", 2),
    ];
    for (text, most) in cases {
        let size = states(&model, &format!("x = {text}"));
        assert!(size.is_ok_and(|size| size <= most), "{text}: {size:?}");
    }
}

#[test]
fn an_automaton_past_the_limit_is_an_error() {
    assert_eq!(states(&fleet(40), "x = exists s in go* : G ready(s)"), Err(TooLarge));
}

#[test]
fn observers_are_cleared_while_a_deadlock_repeats() {
    let model = model("once.net", "tr t a -> b\npl a (1)\n");
    let mut rng = Rng::with_seed(3);
    for round in 0..500 {
        let text = random_formula(&mut rng, &["did(t)", "deadlock"], 1 + round % 6);
        let requirements = read(&model, &format!("x = {text}"));
        let (property, automaton) =
            (&requirements.properties[0], requirements.violations(&requirements.properties[0]).unwrap());
        let run = Lasso { states: vec![vec![0, 1, 1], vec![0, 1, 0]], loop_from: 1 };
        assert_eq!(automaton.states[0].at_rest.holds(&run.states[0]), !run.satisfies(&property.formula), "{text}");
    }
}
