//! Gives each thread a group, whose token says where the thread rests between instants.

use super::kernel::{Extent, Point, Statement};
use crate::net::{Condition, GroupId, GroupKind, Net};

/// Adds a group that is 0 or 1.
pub fn flag(net: &mut Net, name: impl Into<String>, values: [&str; 2]) -> GroupId {
    net.add_group(name, GroupKind::Exclusive(values.map(str::to_owned).into()), 0)
}

/// The groups of a program's threads and variables.
pub struct Threads {
    /// The group of each variable.
    pub variables: Vec<GroupId>,
    /// Every point, in the order of the program.
    pub points: Vec<Point>,
}

impl Threads {
    pub fn new(variables: usize, net: &mut Net) -> Self {
        let variables = (0..variables).map(|at| flag(net, format!("variable {at}"), ["false", "true"])).collect();
        Self { variables, points: Vec::new() }
    }

    /// Adds the thread that runs a statement. Its group is 0 while it rests nowhere.
    pub fn add(&mut self, statement: &mut Statement, net: &mut Net) -> GroupId {
        let thread =
            net.add_group(format!("thread {}", net.groups.len()), GroupKind::Exclusive(vec!["idle".into()]), 0);
        self.place(statement, thread, net);
        thread
    }

    fn place(&mut self, statement: &mut Statement, thread: GroupId, net: &mut Net) {
        match statement {
            Statement::Pause(point) => *point = Some(self.point(thread, net)),
            Statement::Parallel(branches, placed) => {
                let point = self.point(thread, net);
                *placed = Some((point, branches.iter_mut().map(|branch| self.add(branch, net)).collect()));
            }
            Statement::Watch { body, extent, .. } => {
                let (first, lowest) = (self.points.len(), net[thread].max() + 1);
                self.place(body, thread, net);
                let highest = net[thread].max();
                let active =
                    if lowest > highest { Condition::FALSE } else { Condition::Between(thread, lowest, highest) };
                *extent = Some(Extent { active, points: first..self.points.len() });
            }
            Statement::Local(_, variables, body) => {
                self.points.extend(variables.iter().map(|&variable| (self.variables[variable], 1)));
                self.place(body, thread, net);
            }
            Statement::If(cases, otherwise) => {
                cases.iter_mut().for_each(|(_, case)| self.place(case, thread, net));
                self.place(otherwise, thread, net);
            }
            Statement::Traps(body, handlers) => {
                self.place(body, thread, net);
                handlers.iter_mut().for_each(|(_, handler)| self.place(handler, thread, net));
            }
            Statement::Sequence(parts) => parts.iter_mut().for_each(|part| self.place(part, thread, net)),
            Statement::Loop(body, _) => self.place(body, thread, net),
            Statement::Nothing
            | Statement::Emit(..)
            | Statement::Assign(..)
            | Statement::Exit(_)
            | Statement::Suspend => {}
        }
    }

    fn point(&mut self, thread: GroupId, net: &mut Net) -> Point {
        if let GroupKind::Exclusive(places) = &mut net.groups[thread.index()].kind {
            places.push(format!("point {}", places.len()));
        }
        let point = (thread, net[thread].max());
        self.points.push(point);
        point
    }
}
