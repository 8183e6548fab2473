//! Random questions about a net.

use std::sync::Arc;

use fastrand::Rng;
use skillcheck::engine::{Loss, Question};
use skillcheck::logic::{Automaton, Edge, Formula, State};
use skillcheck::net::{Condition, GroupKind, Net, Place, Update};

pub struct Asker<'a> {
    pub net: &'a Net,
    pub random: Rng,
}

impl Asker<'_> {
    pub fn condition(&mut self, depth: u32) -> Condition {
        let transition = self.random.choice(&self.net.transitions);
        match (self.random.u32(0..if depth == 0 { 6 } else { 10 }), transition) {
            (0, Some(transition)) => transition.guard.clone(),
            (1, _) => {
                let terms: Vec<_> = (0..3).map(|_| (self.place(), self.random.i64(-2..3))).collect();
                Condition::at_most(terms, self.random.i64(-1..3))
            }
            (6, _) => self.condition(depth - 1) & self.condition(depth - 1),
            (7, _) => self.condition(depth - 1) | self.condition(depth - 1),
            (8, _) => !self.condition(depth - 1),
            (9, Some(step)) if self.net.scratch().is_some() => {
                step.guard.clone() & Condition::after(step.updates.clone(), self.condition(depth - 1))
            }
            _ => match self.place() {
                Place::Counter(group) => Condition::at_least(group, self.random.u32(1..3)),
                Place::Member(group, value) => Condition::is(group, value),
            },
        }
    }

    fn place(&mut self) -> Place {
        let group = self.random.choice(Vec::from_iter(self.net.state_groups())).expect("a group");
        match self.net[group].kind {
            GroupKind::Counter(_) => Place::Counter(group),
            _ => Place::Member(group, self.random.u32(0..=self.net[group].max())),
        }
    }

    fn formula(&mut self, depth: u32) -> Formula {
        if depth == 0 {
            return self.condition(1).into();
        }
        let shallow = self.random.u32(0..depth);
        let (a, b) = (self.formula(depth - 1), self.formula(shallow));
        match self.random.u32(0..11) {
            0 => a.ex(),
            1 => a.ax(),
            2 => a.ef(),
            3 => a.af(),
            4 => a.eg(),
            5 => a.ag(),
            6 => b.eu(a),
            7 => b.au(a),
            8 => Formula::all([a, b]),
            9 => b.implies(a),
            _ => !a,
        }
    }

    fn automaton(&mut self) -> Automaton {
        let size = self.random.usize(1..5);
        let edge = |asker: &mut Self| Edge {
            label: asker.condition(1) | asker.condition(0),
            target: asker.random.usize(..size),
            postponed: (0..2).filter(|_| asker.random.u32(..3) == 0).collect(),
        };
        let state =
            |_| State { edges: (0..self.random.usize(1..4)).map(|_| edge(self)).collect(), at_rest: self.condition(0) };
        Automaton { states: (0..size).map(state).collect() }
    }

    fn loss(&mut self) -> Loss {
        let mut causes = Vec::new();
        for transition in &self.net.transitions {
            Update::walk(&transition.updates, &mut |update| {
                causes.extend(if let Update::Note(note) = update { Some(*note) } else { None });
            });
        }
        causes.sort_unstable();
        let accepted = if self.random.bool() { Condition::FALSE } else { self.condition(0) };
        Loss {
            goal: self.condition(1),
            accepted,
            needs: vec![self.condition(0)],
            causes: causes.into(),
            every_step: true,
        }
    }

    pub fn questions(&mut self) -> Vec<Question> {
        let mut questions = vec![Question::Unfair];
        for depth in [1, 2, 3, 4] {
            questions.extend([
                Question::Reachable { target: self.condition(2) & self.condition(1), traced: true },
                Question::Ctl { formula: self.formula(depth), fair: false, traced: true },
                Question::Ctl { formula: self.formula(depth), fair: true, traced: true },
                Question::Ltl { violations: Arc::new(self.automaton()), traced: true },
                Question::Loss(self.loss()),
            ]);
        }
        questions
    }
}
