//! Orders groups by joining, again and again, the two runs that are most strongly tied for their size.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::{Order, Ties};

/// How strongly a group or a run is tied to each other one.
type Bonds = FxHashMap<usize, f64>;

pub fn order(ties: &Ties) -> Order {
    let mut of_group = vec![Bonds::default(); ties.groups()];
    for tie in &ties.ties {
        for (&a, &b) in tie.iter().cartesian_product(tie).filter(|(a, b)| a != b) {
            *of_group[a].entry(b).or_default() += 1.0 / (tie.len() - 1) as f64;
        }
    }
    let mut runs = (0..ties.groups()).map(|group| vec![group]).collect_vec();
    let mut bonds = of_group.clone();
    let mut sizes = bonds.iter().map(|bonds| bonds.values().sum::<f64>()).collect_vec();
    // The bits of positive numbers sort as the numbers do.
    let rank =
        |a: usize, b: usize, bond: f64, sizes: &[f64]| ((bond / (sizes[a] * sizes[b])).to_bits(), Reverse((a, b)));
    let mut best = BinaryHeap::new();
    for (a, bonds) in bonds.iter().enumerate() {
        best.extend(bonds.iter().filter(|(b, _)| a < **b).map(|(&b, &bond)| rank(a, b, bond, &sizes)));
    }
    while let Some(queued @ (_, Reverse((a, b)))) = best.pop() {
        let Some(&bond) = bonds[a].get(&b) else { continue };
        if rank(a, b, bond, &sizes) < queued {
            best.push(rank(a, b, bond, &sizes));
            continue;
        }
        let (a, b) = if bonds[a].len() >= bonds[b].len() { (a, b) } else { (b, a) };
        let second = std::mem::take(&mut runs[b]);
        join(&mut runs[a], second, &of_group);
        sizes[a] += sizes[b];
        for (other, bond) in std::mem::take(&mut bonds[b]) {
            bonds[other].remove(&b);
            if other != a {
                *bonds[other].entry(a).or_default() += bond;
                *bonds[a].entry(other).or_default() += bond;
                best.push(rank(a, other, bonds[a][&other], &sizes));
            }
        }
    }
    runs.concat()
}

/// Appends one run to another, each turned so that the bonds between them are short.
fn join(first: &mut Order, mut second: Order, bonds: &[Bonds]) {
    let off_centre = |at: usize, run: &Order| (2 * at + 1) as f64 - run.len() as f64;
    let in_second: FxHashMap<_, _> = second.iter().enumerate().map(|(at, &group)| (group, at)).collect();
    let (mut lean_of_first, mut lean_of_second) = (0.0, 0.0);
    for (at, &group) in first.iter().enumerate() {
        for (&other, bond) in bonds[group].iter().filter_map(|(other, bond)| Some((in_second.get(other)?, bond))) {
            lean_of_first += bond * off_centre(at, first);
            lean_of_second += bond * off_centre(other, &second);
        }
    }
    if lean_of_first < 0.0 {
        first.reverse();
    }
    if lean_of_second > 0.0 {
        second.reverse();
    }
    first.extend(second);
}
