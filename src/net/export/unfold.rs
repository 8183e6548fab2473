//! From folded transitions to an ordinary net.
//!
//! A control token leaves `settled` when an action begins, runs through the action's tests and updates one at a time,
//! and comes back. So the net grows with the text of the actions and not with the number of their cases.

use std::collections::BTreeMap;

use super::cases::{cases, pieces};
use super::names::{Names, place_names};
use super::plain::{parts, plain};
use super::{Export, check_size};
use crate::net::ordinary::{Link, Links, Ordinary};
use crate::net::ranges::Ranges;
use crate::net::{Condition, GroupId, Net, Transition, Update};
use crate::source::Diagnostic;

pub fn unfold(export: &Export) -> Result<Ordinary, Diagnostic> {
    let net = &plain(export.net)?;
    let entries: Vec<_> = net.transitions.iter().map(|transition| cases(net, &transition.guard)).collect();
    let mut unfolder = Unfolder {
        net,
        ordinary: Ordinary::default(),
        names: Default::default(),
        first_places: Vec::new(),
        action: "",
    };
    // A net that is ordinary already needs no control token.
    let is_ordinary = !entries.contains(&None) && net.group_ids().all(|group| net.is_counter(group));
    let settled = (!is_ordinary).then(|| unfolder.place("settled", 1));
    for (group, names) in net.group_ids().zip(place_names(export)) {
        unfolder.first_places.push(unfolder.ordinary.places.len());
        for (name, value) in names.iter().zip(0..) {
            unfolder.place(name, net.initial_tokens(group, value));
        }
    }
    let never = entries.contains(&Some(Vec::new())).then(|| unfolder.place("never", 0));
    for (transition, cases) in net.transitions.iter().zip(entries) {
        unfolder.action = &transition.name;
        match (cases, settled) {
            (Some(cases), _) if cases.is_empty() => unfolder.transition(&transition.name, Links::new(), never, never),
            (Some(cases), _) => unfolder.enter_by_cases(transition, &cases, settled),
            (None, Some(settled)) => unfolder.enter_by_tests(transition, settled),
            (None, None) => unreachable!("a guard without cases calls for `settled`"),
        }
        check_size(unfolder.ordinary.transitions.len(), "transitions")?;
    }
    Ok(unfolder.ordinary)
}

/// The position of a place that the control token passes.
type Point = usize;

struct Unfolder<'a> {
    net: &'a Net,
    ordinary: Ordinary,
    /// Places and transitions are named apart.
    names: [Names; 2],
    first_places: Vec<usize>,
    /// The action being unfolded, after which its places and transitions are named.
    action: &'a str,
}

impl Unfolder<'_> {
    /// One transition for each case of the guard, which also makes the first updates where it can.
    fn enter_by_cases(&mut self, transition: &Transition, cases: &[Ranges], settled: Option<Point>) {
        let is_direct = |update: &&Update| match update {
            Update::Set(group, _) => cases.iter().all(|case| case.contains_key(group)),
            _ => matches!(update, Update::Add(..)),
        };
        let unconditional = |update: &&Update| matches!(update, Update::Set(..) | Update::Add(..));
        let (first, rest) = transition.updates.split_at(transition.updates.iter().take_while(unconditional).count());
        let (direct, mut later): (Vec<_>, Vec<_>) = first.iter().partition(is_direct);
        later.extend(rest);
        let next = settled.map(|settled| self.run(later, settled));
        for case in cases {
            self.transition(&transition.name, self.links(case, &direct), settled, next);
        }
    }

    /// A transition that is always enabled, and tests that return to `settled` where the guard is false.
    fn enter_by_tests(&mut self, transition: &Transition, settled: Point) {
        let allowed = self.run(&transition.updates, settled);
        let tests = self.test(&transition.guard, allowed, settled);
        self.transition(&transition.name, Links::new(), Some(settled), Some(tests));
    }

    /// The point from which the token makes the updates and goes on to `next`.
    fn run<'u>(
        &mut self,
        updates: impl IntoIterator<Item = &'u Update, IntoIter: DoubleEndedIterator>,
        next: Point,
    ) -> Point {
        updates.into_iter().rfold(next, |next, update| match update {
            &Update::Set(group, _) => self.switch(group, (0, u32::MAX), &[update], [next, next]),
            Update::Add(..) => {
                let point = self.point();
                self.step(self.links(&Ranges::new(), &[update]), point, next);
                point
            }
            Update::If(condition, then, otherwise) => {
                let (yes, no) = (self.run(then, next), self.run(otherwise, next));
                self.test(condition, yes, no)
            }
            Update::Repeat(pass) => self.repeat(pass, next),
            Update::Note(_) => next,
        })
    }

    /// Lays the tests of a pass twice: for while no part has acted, and for after one has, when another pass follows.
    fn repeat(&mut self, pass: &[Update], next: Point) -> Point {
        let again = self.point();
        let (mut idle, mut acted) = (next, again);
        for (condition, then) in parts(pass).rev() {
            let act = self.run(then, acted);
            (idle, acted) = (self.test(condition, act, idle), self.test(condition, act, acted));
        }
        self.step(Links::new(), again, idle);
        again
    }

    /// The point from which the token goes on to `yes` where the condition holds, and to `no` elsewhere.
    fn test(&mut self, condition: &Condition, yes: Point, no: Point) -> Point {
        match condition {
            Condition::Constant(true) => yes,
            Condition::Constant(false) => no,
            &Condition::Between(group, low, high) => self.switch(group, (low, high), &[], [yes, no]),
            Condition::Not(inner) => self.test(inner, no, yes),
            Condition::All(parts) => parts.iter().rfold(yes, |yes, part| self.test(part, yes, no)),
            Condition::Any(parts) => parts.iter().rfold(no, |no, part| self.test(part, yes, no)),
            Condition::AtMost(_) | Condition::Listed(_) | Condition::After(..) => unreachable!("the net is plain"),
        }
    }

    /// A point with one way out for each piece of a group's domain.
    fn switch(
        &mut self,
        group: GroupId,
        range: (u32, u32),
        updates: &[&Update],
        [inside, outside]: [Point; 2],
    ) -> Point {
        let point = self.point();
        for piece in pieces(self.net, group, (0, self.net[group].max()), range) {
            let next = if (range.0..=range.1).contains(&piece.0) { inside } else { outside };
            self.step(self.links(&Ranges::from([(group, piece)]), updates), point, next);
        }
        point
    }

    /// The arcs that test a case and make updates of its groups. A test takes its tokens and gives them back.
    fn links(&self, case: &Ranges, updates: &[&Update]) -> Links {
        let mut links = Links::new();
        let mut marked = BTreeMap::new();
        for (&group, &(low, high)) in case {
            let first = self.first_places[group.index()];
            if self.net.is_counter(group) {
                links.insert(first, Link { takes: low, gives: low, tests: 0, inhibits: high.checked_add(1) });
            } else {
                links.entry(first + low as usize).or_default().takes = 1;
                marked.insert(group, low);
            }
        }
        for update in updates {
            match **update {
                Update::Set(group, value) => drop(marked.insert(group, value)),
                Update::Add(group, tokens) => {
                    let link = links.entry(self.first_places[group.index()]).or_default();
                    let given = i64::from(link.gives) + i64::from(tokens);
                    (link.takes, link.gives) = (link.takes + (-given).max(0) as u32, given.max(0) as u32);
                }
                _ => unreachable!("only unconditional updates become arcs"),
            }
        }
        for (group, value) in marked {
            links.entry(self.first_places[group.index()] + value as usize).or_default().gives = 1;
        }
        links
    }

    fn point(&mut self) -> Point {
        self.place(&format!("{}.at", self.action), 0)
    }

    fn place(&mut self, name: &str, tokens: u32) -> usize {
        self.ordinary.places.push((self.names[0].unique(name), tokens));
        self.ordinary.places.len() - 1
    }

    fn step(&mut self, links: Links, from: Point, to: Point) {
        self.transition(&format!("{}.step", self.action), links, Some(from), Some(to));
    }

    fn transition(&mut self, name: &str, mut links: Links, from: Option<Point>, to: Option<Point>) {
        if let Some((from, to)) = from.zip(to) {
            links.entry(from).or_default().takes = 1;
            links.entry(to).or_default().gives = 1;
        }
        self.ordinary.transitions.push((self.names[1].unique(name), links));
    }
}
