//! Seeded random nets with weights, test arcs, inhibitor arcs and priorities.

use std::fmt::Write;

use fastrand::Rng;
use indexmap::IndexSet;
use skillcheck::net::{Condition, GroupId, Marking, Net, Place, read_tina};
use skillcheck::source::Source;

/// Reads valid Tina text.
pub fn tina(text: &str) -> Net {
    read_tina(&Source::new("test.net", text)).unwrap_or_else(|error| panic!("{error} in\n{text}")).net
}

/// A small net as Tina text: processes that pass their tokens round, alone or in step, and arcs that disturb them.
/// Most are bounded, but not all.
pub fn random_net(random: &mut Rng) -> String {
    let (processes, length) = (random.usize(1..=4), random.usize(2..=4));
    let places = processes * length + random.usize(0..3);
    let mut text = String::new();
    for place in 0..places {
        let starts_process = place % length == 0 || random.u8(..12) == 0;
        let tokens = if starts_process { [1, 1, 1, 1, 2, 3][random.usize(..6)] } else { 0 };
        writeln!(text, "pl p{place} ({tokens})").unwrap();
    }
    let transitions = processes * length + random.usize(0..4);
    let creates_tokens = random.u8(..5) < 2;
    for transition in 0..transitions {
        let (own, at) = (transition / length % processes, transition % length);
        let mut moves = vec![(own, at, if transition < processes * length { (at + 1) % length } else { 0 })];
        let partner = random.usize(..processes * 4);
        if partner < processes && partner != own {
            moves.push((partner, random.usize(..length), random.usize(..length)));
        }
        let (mut inputs, mut outputs) = (String::new(), String::new());
        for (process, from, to) in moves {
            let weight = if random.u8(..16) == 0 { 2 } else { 1 };
            write!(inputs, " p{}*{weight}", process * length + from).unwrap();
            write!(outputs, " p{}*{weight}", process * length + to).unwrap();
        }
        let (place, weight) = (random.usize(..places), random.u32(1..=2));
        match random.u8(..24) {
            0 => write!(inputs, " p{place}*{weight}"),
            1 if creates_tokens => write!(outputs, " p{place}*{weight}"),
            2..4 => write!(inputs, " p{place}?{weight}"),
            4..7 => write!(inputs, " p{place}?-{weight}"),
            7..9 if creates_tokens => {
                write!(inputs, " p{place}?-{}", random.u32(1..6)).and(write!(outputs, " p{place}*{weight}"))
            }
            _ => Ok(()),
        }
        .unwrap();
        writeln!(text, "tr t{transition}{inputs} ->{outputs}").unwrap();
    }
    let mut ranking: Vec<_> = (0..transitions).collect();
    random.shuffle(&mut ranking);
    for _ in 0..[0, 0, 1, 3][random.usize(..4)] {
        let low = random.usize(1..transitions);
        writeln!(text, "pr t{} > t{}", ranking[random.usize(..low)], ranking[low]).unwrap();
    }
    text
}

/// A condition on the counters of an imported net, nested at most `depth` deep.
pub fn random_condition(net: &Net, depth: u32, random: &mut Rng) -> Condition {
    let place = |random: &mut Rng| GroupId(random.u32(..net.groups.len() as u32));
    match random.u8(..if depth == 0 { 4 } else { 8 }) {
        0 => Condition::at_least(place(random), random.u32(1..3)),
        1 => Condition::Between(place(random), random.u32(0..2), random.u32(1..4)),
        2 => {
            let terms: Vec<_> = (0..3).map(|_| (Place::Counter(place(random)), random.i64(-2..=2))).collect();
            Condition::at_most(terms, random.i64(-1..3))
        }
        3 => net.transitions[random.usize(..net.transitions.len())].guard.clone(),
        4 => !random_condition(net, depth - 1, random),
        5 => random_condition(net, depth - 1, random) & random_condition(net, depth - 1, random),
        6 => random_condition(net, depth - 1, random) | random_condition(net, depth - 1, random),
        _ => {
            let step = &net.transitions[random.usize(..net.transitions.len())];
            step.guard.clone() & Condition::after(step.updates.clone(), random_condition(net, depth - 1, random))
        }
    }
}

/// The reachable markings by the plain firing rule, breadth first, or `None` if there are more than `limit`.
pub fn markings(net: &Net, limit: usize) -> Option<IndexSet<Marking>> {
    let mut seen = IndexSet::from([net.initial()]);
    for next in 0..=limit {
        let Some(marking) = seen.get_index(next).cloned() else { return Some(seen) };
        seen.extend(net.successors(&marking).map(|(_, next)| next));
    }
    None
}
