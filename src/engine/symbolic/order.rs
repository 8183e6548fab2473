//! Orders of a net's groups that are likely to give small diagrams.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashMap;

use crate::net::{Footprint, GroupId, GroupKind, Net};

/// Vertices from the top level down.
type Order = Vec<usize>;

/// Groups as vertices, tied together by the transitions that involve them.
#[derive(Clone)]
pub struct Ties {
    /// Each has at least two vertices.
    ties: Vec<Vec<usize>>,
    /// By vertex: its ties.
    of: Vec<Vec<usize>>,
}

impl Ties {
    fn new(vertices: usize, mut ties: Vec<Vec<usize>>) -> Self {
        ties.retain(|tie| tie.len() > 1);
        ties.sort();
        ties.dedup();
        let mut of = vec![Vec::new(); vertices];
        ties.iter().enumerate().for_each(|(at, tie)| tie.iter().for_each(|&vertex| of[vertex].push(at)));
        Self { ties, of }
    }

    fn len(&self) -> usize {
        self.of.len()
    }

    fn ends(&self, order: &Order) -> Vec<(usize, usize)> {
        let position = positions(order);
        let ends = |tie: &Vec<usize>| {
            tie.iter().fold((usize::MAX, 0), |(a, b), &it| (a.min(position[it]), b.max(position[it])))
        };
        self.ties.iter().map(ends).collect()
    }

    fn span(&self, order: &Order) -> usize {
        self.ends(order).iter().map(|(first, last)| last - first).sum()
    }

    /// For each cut, the fewest vertices on one side that have a tie across it.
    fn cuts(&self, order: &Order) -> Vec<usize> {
        let ends = self.ends(order);
        let mut changes = vec![[0_isize; 2]; self.len() + 1];
        for (at, &vertex) in order.iter().enumerate() {
            let (first, last) =
                self.of[vertex].iter().fold((at, at), |(a, b), &it| (a.min(ends[it].0), b.max(ends[it].1)));
            changes[at][0] += 1;
            changes[last][0] -= 1;
            changes[first][1] += 1;
            changes[at][1] -= 1;
        }
        let mut open = [0, 0];
        changes
            .iter()
            .map(|c| {
                open = [open[0] + c[0], open[1] + c[1]];
                open[0].min(open[1]) as usize
            })
            .collect()
    }

    fn force(&self, mut order: Order) -> Order {
        let mut best = (self.span(&order), order.clone());
        let mut stale = 0;
        for _ in 0..200 {
            let position = positions(&order);
            let mean = |sum: f64, count: usize| sum / count as f64;
            let centres: Vec<f64> =
                self.ties.iter().map(|tie| mean(tie.iter().map(|&it| position[it] as f64).sum(), tie.len())).collect();
            let pull: Vec<f64> = (0..self.len())
                .map(|v| {
                    if self.of[v].is_empty() {
                        position[v] as f64
                    } else {
                        mean(self.of[v].iter().map(|&it| centres[it]).sum(), self.of[v].len())
                    }
                })
                .collect();
            order.sort_by(|&a, &b| pull[a].total_cmp(&pull[b]));
            let span = self.span(&order);
            stale += 1;
            if span < best.0 {
                (best, stale) = ((span, order.clone()), 0);
            }
            if stale == 4 {
                break;
            }
        }
        best.1
    }

    fn distances(&self, start: usize) -> (Vec<usize>, Vec<usize>) {
        let (mut distance, mut seen, mut queue) =
            (vec![usize::MAX; self.len()], vec![false; self.ties.len()], vec![start]);
        distance[start] = 0;
        let mut next = 0;
        while let Some(&vertex) = queue.get(next) {
            next += 1;
            for &tie in &self.of[vertex] {
                if !std::mem::replace(&mut seen[tie], true) {
                    for &other in &self.ties[tie] {
                        if distance[other] == usize::MAX {
                            distance[other] = distance[vertex] + 1;
                            queue.push(other);
                        }
                    }
                }
            }
        }
        (distance, queue)
    }

    /// Sweeps from one end of the net, always taking the vertex that opens the fewest ties and closes the most.
    fn sweep(&self, pull: f64) -> Order {
        let (mut order, mut placed) = (Vec::new(), vec![false; self.len()]);
        let mut left: Vec<usize> = self.ties.iter().map(Vec::len).collect();
        for seed in 0..self.len() {
            if placed[seed] {
                continue;
            }
            if self.of[seed].is_empty() {
                order.push(seed);
                continue;
            }
            let start = *self.distances(seed).1.last().unwrap();
            let end = *self.distances(start).1.last().unwrap();
            let distance = self.distances(end).0;
            let mut heap = BinaryHeap::from([(0_i64, 0_usize, start)]);
            let mut score = FxHashMap::<usize, f64>::default();
            let mut time = 0;
            while let Some((_, _, vertex)) = heap.pop() {
                if std::mem::replace(&mut placed[vertex], true) {
                    continue;
                }
                order.push(vertex);
                for &tie in &self.of[vertex] {
                    let size = self.ties[tie].len();
                    left[tie] -= 1;
                    let gain = if left[tie] + 1 == size { 1.0 } else { 0.0 }
                        + if left[tie] == 1 { 1.0 } else { 0.0 }
                        + 1.0 / size as f64;
                    for &other in self.ties[tie].iter().filter(|&&it| !placed[it]) {
                        let score = score.entry(other).or_default();
                        *score += gain;
                        time += 1;
                        let degree = self.of[other].len() as f64;
                        heap.push((((*score / degree + pull * distance[other] as f64) * 1e6) as i64, time, other));
                    }
                }
            }
        }
        order
    }

    /// Joins the two runs of vertices that are most strongly tied for their size, again and again.
    fn cluster(&self) -> Order {
        let mut runs: Vec<Order> = (0..self.len()).map(|vertex| vec![vertex]).collect();
        let mut bonds = vec![FxHashMap::<usize, f64>::default(); self.len()];
        for tie in self.ties.iter().filter(|tie| tie.len() <= 64) {
            for &a in tie {
                for &b in tie.iter().filter(|&&b| b != a) {
                    *bonds[a].entry(b).or_default() += 1.0 / (tie.len() - 1) as f64;
                }
            }
        }
        let original = bonds.clone();
        let mut volume: Vec<f64> = bonds.iter().map(|it| it.values().sum()).collect();
        let key = |bond: f64, a: f64, b: f64| (bond / (a * b)).to_bits();
        let mut heap = BinaryHeap::new();
        for (a, bonds) in bonds.iter().enumerate() {
            heap.extend(
                bonds
                    .iter()
                    .filter(|(b, _)| a < **b)
                    .map(|(&b, &bond)| (key(bond, volume[a], volume[b]), Reverse((a, b)))),
            );
        }
        while let Some((old, Reverse((a, b)))) = heap.pop() {
            if runs[a].is_empty() || runs[b].is_empty() {
                continue;
            }
            let now = key(bonds[a][&b], volume[a], volume[b]);
            if now < old {
                heap.push((now, Reverse((a, b))));
                continue;
            }
            let (a, b) = if bonds[a].len() >= bonds[b].len() { (a, b) } else { (b, a) };
            let (mut first, mut second) = (std::mem::take(&mut runs[a]), std::mem::take(&mut runs[b]));
            let at: FxHashMap<usize, usize> = second.iter().enumerate().map(|(at, &it)| (it, at)).collect();
            let mut lean = [0.0; 2];
            for (i, &vertex) in first.iter().enumerate() {
                for (other, bond) in &original[vertex] {
                    if let Some(&j) = at.get(other) {
                        lean[0] += bond * ((2 * i + 1) as f64 - first.len() as f64);
                        lean[1] += bond * ((2 * j + 1) as f64 - second.len() as f64);
                    }
                }
            }
            if lean[0] < 0.0 {
                first.reverse();
            }
            if lean[1] > 0.0 {
                second.reverse();
            }
            first.extend(second);
            runs[a] = first;
            volume[a] += volume[b];
            for (other, bond) in std::mem::take(&mut bonds[b]) {
                bonds[other].remove(&b);
                if other != a {
                    *bonds[other].entry(a).or_default() += bond;
                    let total = bonds[a].entry(other).or_default();
                    *total += bond;
                    heap.push((key(*total, volume[a], volume[other]), Reverse((a, other))));
                }
            }
        }
        runs.concat()
    }

    /// Moves each vertex to the nearby position that shortens the ties most.
    fn sift(&self, mut order: Order) -> Order {
        const WINDOW: usize = 24;
        let mut ends: Vec<(usize, usize)> = self.ends(&order).iter().map(|&(a, b)| (order[a], order[b])).collect();
        let mut marks = vec![usize::MAX; self.ties.len()];
        for _ in 0..8 {
            let mut gained = 0;
            for vertex in order.clone() {
                let at = order.iter().position(|&it| it == vertex).unwrap();
                self.of[vertex].iter().for_each(|&tie| marks[tie] = vertex);
                let mut best = (0, at);
                let mut swap = |order: &mut Order, upper: usize| {
                    let (a, b) = (order[upper], order[upper + 1]);
                    order.swap(upper, upper + 1);
                    let other = a + b - vertex;
                    let mut change = 0_isize;
                    for &tie in &self.of[a] {
                        change += isize::from(ends[tie].1 == a) - isize::from(ends[tie].0 == a);
                    }
                    for &tie in &self.of[b] {
                        change += isize::from(ends[tie].0 == b) - isize::from(ends[tie].1 == b);
                    }
                    for &tie in self.of[other].iter().filter(|&&tie| marks[tie] == vertex) {
                        if ends[tie].0 == a {
                            ends[tie].0 = b;
                            change += 1;
                        }
                        if ends[tie].1 == b {
                            ends[tie].1 = a;
                            change += 1;
                        }
                    }
                    change
                };
                let (top, bottom) = (at.saturating_sub(WINDOW), (at + WINDOW).min(order.len() - 1));
                let mut change = 0;
                for upper in (top..at).rev() {
                    change += swap(&mut order, upper);
                    if change < best.0 {
                        best = (change, upper);
                    }
                }
                for upper in top..bottom {
                    change += swap(&mut order, upper);
                    if change < best.0 {
                        best = (change, upper + 1);
                    }
                }
                for upper in (best.1..bottom).rev() {
                    swap(&mut order, upper);
                }
                gained -= best.0;
            }
            if gained == 0 {
                break;
            }
        }
        order
    }
}

fn positions(order: &Order) -> Vec<usize> {
    let mut position = vec![0; order.len()];
    order.iter().enumerate().for_each(|(at, &vertex)| position[vertex] = at);
    position
}

pub fn candidates(net: &Net) -> Vec<(String, Vec<GroupId>)> {
    let n = net.groups.len();
    let state = |group: usize| !matches!(net.groups[group].kind, GroupKind::Scratch(_));
    let tie = |it: &crate::net::Transition| {
        Footprint::of(&it.guard, &it.updates).touched.iter().map(|it| it.index()).filter(|&it| state(it)).collect()
    };
    let whole = Ties::new(n, net.transitions.iter().map(tie).collect());
    let mut degrees: Vec<_> = whole.of.iter().map(Vec::len).collect();
    degrees.sort_unstable();
    let hub = |vertex: usize| whole.of[vertex].len() > 16.max(6 * degrees[n / 2]);
    let mut sizes: Vec<_> = whole.ties.iter().map(Vec::len).collect();
    sizes.sort_unstable();
    let giant = 16.max(6 * sizes.get(sizes.len() / 2).unwrap_or(&0));
    let local = Ties::new(
        n,
        whole
            .ties
            .iter()
            .filter(|tie| tie.len() <= giant)
            .map(|tie| tie.iter().copied().filter(|&it| !hub(it)).collect())
            .collect(),
    );
    let mut out = Vec::new();
    for (tag, ties) in [("w", &whole), ("l", &local)] {
        if tag == "l" && local.ties == whole.ties {
            continue;
        }
        for name in ["decl", "force", "sweep0", "sweep1", "cluster"] {
            let order = match name {
                "decl" => (0..n).collect(),
                "force" => ties.force((0..n).collect()),
                "sweep0" => ties.sweep(0.0),
                "sweep1" => ties.sweep(0.3),
                _ => ties.cluster(),
            };
            for (s, order) in [("", order.clone()), ("+s", ties.sift(order))] {
                for r in ["", "-r"] {
                    let mut order = order.clone();
                    if r == "-r" {
                        order.reverse();
                    }
                    if tag == "l" {
                        order.sort_by_key(|&it| if hub(it) { whole.of[it].len() } else { 0 });
                    }
                    let cuts = whole.cuts(&order);
                    let tops: usize = whole.ends(&order).iter().map(|e| n - e.0).sum();
                    let label = format!(
                        "{tag}:{name}{s}{r} span {} cut {} cut2 {} tops {tops}",
                        whole.span(&order),
                        cuts.iter().sum::<usize>(),
                        cuts.iter().map(|c| c * c).sum::<usize>()
                    );
                    out.push((label, order.into_iter().filter(|&it| state(it)).map(|it| GroupId(it as u32)).collect()));
                }
            }
        }
    }
    out
}
