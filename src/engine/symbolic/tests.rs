//! The operations on diagrams against plain maps and sets.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use itertools::Itertools;

use super::forest::{Edge, Forest, Node};
use super::relation::{Link, Relation, Relations};
use super::saturation::{Events, Mover, Reach};
use crate::engine::Options;
use crate::engine::budget::Budget;

const MAXIMA: [u32; 4] = [2, 1, 3, 1];

type Costs = BTreeMap<Vec<u32>, u32>;
type Pairs = BTreeSet<(Vec<u32>, Vec<u32>)>;

fn universe() -> impl Iterator<Item = Vec<u32>> {
    MAXIMA.iter().map(|&max| 0..=max).multi_cartesian_product()
}

fn random_costs(most: u32, random: &mut Rng) -> Costs {
    let share = random.f32();
    universe().filter_map(|marking| (random.f32() < share).then(|| (marking, random.u32(..=most)))).collect()
}

fn diagram(forest: &mut Forest, costs: &Costs) -> Edge {
    costs.iter().fold(Edge::EMPTY, |all, (marking, &cost)| {
        let node = forest.only(marking.iter().copied()).unwrap();
        forest.union(all, Edge { node, cost }).unwrap()
    })
}

fn read(forest: &Forest, edge: Edge) -> Costs {
    universe().filter_map(|it| forest.cost(edge.node, it.iter().copied()).map(|cost| (it, edge.cost + cost))).collect()
}

fn only(costs: &Costs, keep: impl Fn(&Vec<u32>) -> bool) -> Costs {
    costs.clone().into_iter().filter(|(marking, _)| keep(marking)).collect()
}

#[test]
fn sets_with_costs_agree_with_maps() {
    let budget = Budget::new(&Options::default());
    let mut forest = Forest::new(&budget).unwrap();
    for seed in 0..300 {
        let random = &mut Rng::with_seed(seed);
        let plain = [random_costs(5, random), random_costs(5, random), random_costs(0, random)];
        let mut edges = plain.each_ref().map(|costs| diagram(&mut forest, costs));
        if seed % 7 == 0 {
            let mut roots = edges.map(|edge| edge.node);
            forest.collect(&mut roots);
            edges.iter_mut().zip(roots).for_each(|(edge, root)| edge.node = root);
        }
        let ([a, b, set], [plain_a, plain_b, plain_set]) = (edges, &plain);
        assert_eq!(a, diagram(&mut forest, plain_a), "equal maps have one diagram");

        let cheaper = plain_a.iter().chain(plain_b).map(|(it, cost)| (it.clone(), *cost)).into_grouping_map().min();
        let shared = only(plain_a, |marking| plain_set.contains_key(marking));
        let results = [
            (forest.union(a, b).unwrap(), cheaper.into_iter().collect()),
            (forest.and(a.node, set.node).unwrap().plus(a.cost), shared.clone()),
            (forest.minus(a.node, set.node).unwrap().plus(a.cost), only(plain_a, |it| !plain_set.contains_key(it))),
            (
                forest.nearest(a.node, set.node).unwrap().plus(a.cost),
                only(&shared, |it| shared.get(it) == shared.values().min()),
            ),
        ];
        for (operation, (result, expected)) in results.into_iter().enumerate() {
            assert_eq!(read(&forest, result), expected, "seed {seed}, operation {operation}");
        }
    }
}

/// A relation that shifts a range of values at some levels, and its pairs.
fn random_relation(relations: &mut Relations, random: &mut Rng) -> (Relation, Pairs) {
    let (mut relation, mut pairs) = (Relation::IDENTITY, Pairs::from_iter(universe().map(|it| (it.clone(), it))));
    for (level, &max) in MAXIMA.iter().enumerate().rev() {
        if random.bool() {
            let low = random.u32(..=max);
            let high = random.u32(low..=max);
            let shift = random.i64(-i64::from(low)..=(max - high).into());
            relation = relations.make(level, vec![Link { shift, low, high, next: relation }]).unwrap();
            pairs.retain(|(from, _)| (low..=high).contains(&from[level]));
            let shifted = |(from, mut to): (_, Vec<u32>)| {
                to[level] = to[level].saturating_add_signed(shift as i32);
                (from, to)
            };
            pairs = pairs.into_iter().map(shifted).collect();
        }
    }
    (relation, pairs)
}

#[test]
fn images_and_fixpoints_agree_with_plain_search() {
    let budget = Budget::new(&Options::default());
    for seed in 0..300 {
        let (random, mut forest) = (&mut Rng::with_seed(seed), Forest::new(&budget).unwrap());
        let mut relations = Relations::new(MAXIMA.to_vec(), &budget);
        let [a, b, c, d, e] = [(); 5].map(|()| random_relation(&mut relations, random));
        let events = [relations.union(a.0, b.0).unwrap(), relations.then(c.0, d.0).unwrap(), e.0];
        let joined = c.1.iter().cartesian_product(&d.1).filter(|(first, second)| first.1 == second.0);
        let joined = joined.map(|(first, second)| (first.0.clone(), second.1.clone()));
        let backward = random.bool();
        let pairs = joined.chain(a.1).chain(b.1).chain(e.1).map(|(x, y)| if backward { (y, x) } else { (x, y) });

        let mut plain_kept = random_costs(0, random);
        plain_kept.extend(random_costs(0, random));
        let pairs = pairs.filter(|(_, to)| plain_kept.contains_key(to)).collect_vec();
        let after =
            |set: &Costs| pairs.iter().filter(|it| set.contains_key(&it.0)).map(|it| it.1.clone()).collect_vec();
        let plain_start = Costs::from_iter(random.choose_multiple(plain_kept.clone(), 2));
        let mut distances = plain_start.clone();
        for distance in 1..=universe().count() as u32 {
            after(&distances).into_iter().for_each(|marking| _ = distances.entry(marking).or_insert(distance));
        }

        let [start, kept] = [&plain_start, &plain_kept].map(|set| diagram(&mut forest, set).node);
        let events = Events::new(0, &events, &relations);
        let free = |markings: Vec<Vec<u32>>| Costs::from_iter(markings.into_iter().map(|marking| (marking, 0)));
        let closure = free(distances.keys().cloned().collect());
        for (reach, expected) in
            [(Reach::OneStep, free(after(&plain_start))), (Reach::Closure, closure), (Reach::Distance, distances)]
        {
            let mut mover = Mover::new(&mut forest, &relations, &events, backward, reach);
            let result = match (start, reach) {
                (Node::EMPTY, _) => Ok(Edge::EMPTY),
                (_, Reach::OneStep) => mover.step(0, start, kept),
                _ => mover.saturate(0, start, kept),
            };
            assert_eq!(read(&forest, result.unwrap()), expected, "seed {seed}");
        }
    }
}
