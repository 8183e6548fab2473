//! Orders groups from one end of the net, always taking the one whose ties are most nearly complete.

use std::collections::BinaryHeap;

use super::{Order, Ties};

pub fn order(ties: &Ties) -> Order {
    let (mut order, mut placed, mut seen) = (Order::new(), vec![false; ties.groups()], vec![false; ties.groups()]);
    let mut missing: Vec<_> = ties.ties.iter().map(Vec::len).collect();
    let (mut pull, mut queued) = (vec![0.0; ties.groups()], 0);
    while let Some(seed) = seen.iter().position(|seen| !seen) {
        // Of groups that are pulled equally, the one that was pulled last comes first.
        let mut best = BinaryHeap::from([(0, 0, farthest(ties, seed, &mut seen))]);
        while let Some((_, _, group)) = best.pop() {
            if std::mem::replace(&mut placed[group], true) {
                continue;
            }
            order.push(group);
            for &tie in &ties.of[group] {
                let size = ties.ties[tie].len();
                missing[tie] -= 1;
                let (begun, one_left) = (missing[tie] == size - 1, missing[tie] == 1);
                for &other in ties.ties[tie].iter().filter(|&&other| !placed[other]) {
                    pull[other] += f64::from(u8::from(begun) + u8::from(one_left)) + 1.0 / size as f64;
                    queued += 1;
                    best.push(((pull[other] / ties.of[other].len() as f64 * 1e6) as u64, queued, other));
                }
            }
        }
    }
    order
}

/// The last group that a breadth-first search from `seed` comes to. It marks all that it sees.
fn farthest(ties: &Ties, seed: usize, seen: &mut [bool]) -> usize {
    let (mut queue, mut next) = (vec![seed], 0);
    seen[seed] = true;
    while let Some(&group) = queue.get(next) {
        let neighbours = ties.of[group].iter().flat_map(|&tie| &ties.ties[tie]);
        queue.extend(neighbours.filter(|&&other| !std::mem::replace(&mut seen[other], true)));
        next += 1;
    }
    queue[next - 1]
}
