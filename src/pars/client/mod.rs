//! A mission as the client of its skillsets, with chance and timing as free choices.
//!
//! Its flows are followed with the values that are certain, such as loop counters, and without the skillsets' marking,
//! whose tests stay conditions. That gives an automaton over the net's steps. The automaton joins the net as two more
//! groups, so that the engines explore both together: a *place*, which is a state of the processes, and a *rank*, which
//! stands for the values of the counters. A loop then needs the same few transitions however often it goes round.

mod explore;
mod period;

use std::sync::Arc;

use indexmap::IndexMap;

use super::program::{NodeId, Skills};
use super::{Mission, with_threads};
use crate::engine::{Limit, Options};
use crate::net::{Condition, GroupId, GroupKind, Net, TransitionId, Update};
use crate::source::{Diagnostic, Error, Source, Span};

/// More ranges of ranks than this are looked up in a table.
const FEW_RANGES: usize = 16;

#[derive(Debug)]
pub struct Client {
    mission: Mission,
    /// Each with the ranks from which it can be taken.
    moves: Vec<(Move, Vec<u32>)>,
    places: Vec<Place>,
    ranks: usize,
    /// Where it was not followed further, as places, ranks and conditions.
    gaps: IndexMap<Gap, IndexMap<(u32, Condition), Vec<u32>>>,
    errors: Vec<Diagnostic>,
    limit: Option<Limit>,
}

#[derive(Clone, Debug, Default)]
struct Place {
    /// The positions of the moves from it.
    moves: Vec<usize>,
    /// Those that it can have, in order.
    ranks: Vec<u32>,
}

/// One step of the net, with all that the processes do before it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Move {
    from: u32,
    to: u32,
    /// What it adds to the rank, unless it clears it.
    shift: Option<i32>,
    needs: Condition,
    /// Whether it is an event that only holds up a delay. No run has such moves alone for ever.
    stalls: bool,
    pub action: TransitionId,
    /// The call that starts a skill, or where an abort begins.
    pub asker: Option<NodeId>,
    pub remarks: Vec<Remark>,
}

/// Something that happens between two steps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Remark {
    /// A test of values that are not certain is taken to have this result.
    Guess(NodeId, bool),
    /// A start is refused, for this cause.
    Refusal(NodeId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Gap {
    Limit,
    /// A position in [`Client::errors`].
    Error(usize),
}

fn guesses(remarks: &[Remark]) -> usize {
    remarks.iter().filter(|remark| matches!(remark, Remark::Guess(..))).count()
}

impl Client {
    pub fn read(source: &Arc<Source>, settings: &[(String, String)], options: &Options) -> Result<Self, Error> {
        let mission = Mission::read(source, settings)?;
        if mission.program.skills.is_none() {
            let error =
                Diagnostic::error(format!("{} imports no skillset, so it has no steps to check", source.name()));
            return Err(error.help("`skillcheck mission` finds the probabilities of its guarantees".to_owned()).into());
        }
        with_threads(Some(1), || Ok(explore::explore(mission, options)?))
    }

    pub fn skills(&self) -> &Skills {
        self.mission.program.skills.as_ref().expect("a client has skillsets")
    }

    /// The files of the mission and its skillsets, its own first.
    pub fn sources(&self) -> Vec<Arc<Source>> {
        let is_property = |source| self.skills().property_files.iter().any(|file| Arc::ptr_eq(file, source));
        self.mission.sources.iter().rev().filter(|source| !is_property(source)).cloned().collect()
    }

    /// The constants that were given other values, as `NAME=VALUE`.
    pub fn settings(&self) -> &[String] {
        &self.mission.settings
    }

    pub fn system(&self) -> &Span {
        self.span(self.mission.program.system)
    }

    pub fn span(&self, node: NodeId) -> &Span {
        &self.mission.program.nodes[node].span
    }

    /// What happens at the node where an abort begins, unless it is a plain `Abort`.
    pub fn cause(&self, node: NodeId) -> Option<String> {
        self.mission.program.cause(node)
    }

    /// Its moves, in the order of the transitions that [`join`](Self::join) gives.
    pub fn moves(&self) -> impl Iterator<Item = &Move> {
        self.moves.iter().map(|(step, _)| step)
    }

    pub fn action(&self, transition: TransitionId) -> TransitionId {
        self.moves[transition.index()].0.action
    }

    /// Where the joint net is at a place with one of some sorted ranks. Those two groups follow the net's own.
    fn at(&self, net: &Net, place: u32, ranks: &[u32]) -> Condition {
        let [places, rank] = [0, 1].map(|offset| GroupId(net.groups.len() as u32 + offset));
        let position = |rank: &u32| self.places[place as usize].ranks.binary_search(rank).unwrap_or_default();
        let ranges = ranks.chunk_by(|before, after| position(before) + 1 == position(after));
        let ranges: Vec<_> = ranges.map(|range| Condition::Between(rank, range[0], range[range.len() - 1])).collect();
        let listed = || Condition::listed(&[rank], &Arc::new(ranks.iter().map(|&rank| [rank, 0, 0]).collect()));
        Condition::is(places, place) & if ranges.len() > FEW_RANGES { listed() } else { Condition::any(ranges) }
    }

    /// The net that takes only the mission's steps, given one in which its own steps are enabled. If it is to be
    /// `fair`, it comes with a condition that every infinite run meets again and again.
    pub fn join(&self, net: &Net, fair: bool) -> (Net, Option<Condition>) {
        let mut joint = Net { groups: net.groups.clone(), ..Net::default() };
        let mut add = |name, size| joint.add_group(name, GroupKind::Exclusive(vec![String::new(); size]), 0);
        let (place, rank) = (add("place", self.places.len()), add("rank", self.ranks));
        let stalled = (fair && self.moves().any(|step| step.stalls)).then(|| add("stalled", 2));
        for (step, ranks) in &self.moves {
            let own = &net[step.action];
            let guard = self.at(net, step.from, ranks) & step.needs.clone() & own.guard.clone();
            let mut updates = own.updates.clone();
            updates.push(Update::Set(place, step.to));
            updates.extend(
                (step.shift != Some(0)).then(|| step.shift.map_or(Update::Set(rank, 0), |it| Update::Add(rank, it))),
            );
            updates.extend(stalled.map(|stalled| Update::Set(stalled, step.stalls.into())));
            joint.add_transition(&own.name, guard, updates);
        }
        (joint, stalled.map(|stalled| Condition::is(stalled, 0)))
    }

    /// The states of the joint net from which it was not followed further, by the reason.
    pub fn gaps(&self, net: &Net) -> impl Iterator<Item = (Result<&Limit, &Diagnostic>, Condition)> {
        self.gaps.iter().map(|(gap, cases)| {
            let states = cases.iter().map(|((place, needs), ranks)| self.at(net, *place, ranks) & needs.clone());
            let reason = match gap {
                Gap::Limit => Ok(self.limit.as_ref().expect("a gap has its reason")),
                Gap::Error(error) => Err(&self.errors[*error]),
            };
            (reason, Condition::any(states))
        })
    }

    /// The moves by which the mission takes some steps of a net, and then repeats them from `loop_from` on, with the
    /// fewest guesses. If it cannot, this gives the position of the step at fault.
    pub fn follow(&self, net: &Net, steps: &[TransitionId], loop_from: Option<usize>) -> Result<Vec<&Move>, usize> {
        type Spot = (u32, u32);
        // After each step: where the mission can be and was when the loop began, with the best way there.
        let mut layers =
            vec![IndexMap::<(Spot, Option<Spot>), (usize, usize, usize)>::from([(((0, 0), None), (0, 0, 0))])];
        let mut marking = net.initial();
        for (position, &action) in steps.iter().enumerate() {
            let mut next = IndexMap::new();
            for (index, (&((place, rank), anchor), &(cost, ..))) in layers[position].iter().enumerate() {
                let anchor = if loop_from == Some(position) { Some((place, rank)) } else { anchor };
                for &choice in &self.places[place as usize].moves {
                    let (step, ranks) = &self.moves[choice];
                    if step.action == action && ranks.binary_search(&rank).is_ok() && step.needs.holds(&marking) {
                        let way = (cost + guesses(&step.remarks), index, choice);
                        let rank = step.shift.map_or(0, |shift| rank.wrapping_add_signed(shift));
                        let best = next.entry(((step.to, rank), anchor)).or_insert(way);
                        *best = way.min(*best);
                    }
                }
            }
            marking = net.fire(action, &marking).filter(|_| !next.is_empty()).ok_or(position)?;
            layers.push(next);
        }
        let ends = layers[steps.len()]
            .iter()
            .enumerate()
            .filter(|(_, ((spot, anchor), _))| anchor.is_none_or(|it| it == *spot));
        let (mut index, _) = ends.min_by_key(|(_, (_, way))| way.0).ok_or(steps.len().saturating_sub(1))?;
        let mut moves = Vec::new();
        for layer in layers[1..].iter().rev() {
            let (_, earlier, choice) = layer[index];
            moves.push(&self.moves[choice].0);
            index = earlier;
        }
        moves.reverse();
        Ok(moves)
    }
}
