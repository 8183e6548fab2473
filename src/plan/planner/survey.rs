//! Proves goals and requirements impossible, and says why.
//!
//! It grows the cells that each robot might ever be in, and the states that each clause might ever be in, as if robots
//! never hindered each other and time had no order. What stays outside is out of reach in every run.

use std::collections::{BTreeMap, BTreeSet};

use fixedbitset::FixedBitSet;
use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::flood::Flood;
use crate::net::Condition;
use crate::plan::grid::{Cell, Ground};
use crate::plan::rules::{Atom, Rules};
use crate::plan::situation::Situation;

/// How many cells an explanation lists.
const LISTED: usize = 6;

/// What can never be done, each with the reason.
#[derive(Default)]
pub struct Hopeless {
    pub goals: BTreeMap<Cell, String>,
    pub clauses: BTreeMap<usize, String>,
}

/// Robots that no requirement tells apart.
struct Class {
    robots: Vec<usize>,
    cells: FixedBitSet,
    /// By area: whether they might enter it.
    admitted: Vec<bool>,
    /// By area that is not admitted: its cells that they might stand next to.
    waiting: BTreeMap<usize, Vec<Cell>>,
    /// By place: whether they might be in it, and whether they might at least stand next to it.
    reached: Vec<bool>,
    touched: Vec<bool>,
}

struct Survey<'a> {
    situation: &'a Situation<'a>,
    rules: &'a Rules,
    /// What any robot has sensed. A verdict may use it all, although no path does.
    sensed: FxHashSet<Cell>,
    classes: Vec<Class>,
    /// By clause.
    states: Vec<BTreeSet<usize>>,
}

/// The open goals and the pursued clauses that are impossible.
pub fn hopeless(situation: &Situation) -> Hopeless {
    let mut survey = Survey::new(situation);
    while survey.grow() {}
    let grid = &situation.scenario.grid;
    let unreached = |&goal: &Cell| survey.classes.iter().all(|class| !class.cells[grid.index(goal)]);
    let (mut goals, mut hopeless) =
        (situation.open.keys().copied().filter(unreached).sorted().collect_vec(), Hopeless::default());
    while let Some(&goal) = goals.first() {
        let (reason, region) = survey.why(goal);
        hopeless
            .goals
            .extend(goals.extract_if(.., |goal| region.cost(*goal).is_some()).map(|goal| (goal, reason.clone())));
    }
    for (at, clause) in survey.rules.clauses.iter().enumerate().filter(|&(at, _)| situation.pursued[at]) {
        let mut endings = survey.states[at].iter().map(|&state| &clause.automaton.states[state].at_rest);
        if !endings.any(|ending| survey.might(ending)) {
            hopeless.clauses.insert(at, survey.why_not(at));
        }
    }
    hopeless
}

impl<'a> Survey<'a> {
    fn new(situation: &'a Situation) -> Self {
        let (grid, rules) = (&situation.scenario.grid, &situation.scenario.rules);
        let (named, others): (Vec<_>, Vec<_>) = situation.robots().partition(|&robot| rules.names(robot));
        let class = |robots: Vec<usize>| Class {
            robots,
            cells: FixedBitSet::with_capacity(grid.area()),
            admitted: vec![false; rules.areas.len()],
            waiting: BTreeMap::new(),
            reached: vec![false; rules.places.len()],
            touched: vec![false; rules.places.len()],
        };
        let mut survey = Self {
            situation,
            rules,
            sensed: situation.knowledge.iter().flat_map(|it| it.sensed.iter()).map(|key| [key[0], key[1]]).collect(),
            classes: named.into_iter().map(|robot| vec![robot]).chain([others]).map(class).collect(),
            states: situation.progress.iter().map(|states| states.iter().copied().collect()).collect(),
        };
        for class in 0..survey.classes.len() {
            survey.spread(class, survey.classes[class].robots.iter().map(|&robot| situation.cells[robot]).collect());
        }
        survey
    }

    fn is_free(&self, cell: Cell) -> bool {
        match self.situation.scenario.grid[cell] {
            Ground::Hidden => !self.sensed.contains(&cell),
            ground => ground == Ground::Free,
        }
    }

    /// Adds some cells to a class, and all that those lead to.
    fn spread(&mut self, at: usize, mut cells: Vec<Cell>) {
        let (grid, rules) = (&self.situation.scenario.grid, self.rules);
        while let Some(cell) = cells.pop() {
            if self.classes[at].cells.put(grid.index(cell)) {
                continue;
            }
            for &place in &rules.areas[rules.area(cell)].places {
                (self.classes[at].reached[place], self.classes[at].touched[place]) = (true, true);
            }
            for next in grid.neighbours(cell) {
                if self.classes[at].cells[grid.index(next)] || !self.is_free(next) {
                    continue;
                }
                let (class, area) = (&mut self.classes[at], rules.area(next));
                if class.admitted[area] {
                    cells.push(next);
                } else {
                    class.waiting.entry(area).or_default().push(next);
                    rules.areas[area].places.iter().for_each(|&place| class.touched[place] = true);
                }
            }
        }
    }

    /// Takes one more step towards the fixpoint, and says whether there was one.
    fn grow(&mut self) -> bool {
        let mut grown = false;
        for (at, clause) in self.rules.clauses.iter().enumerate() {
            let edges = self.states[at].iter().flat_map(|&state| &clause.automaton.states[state].edges);
            let new = edges.filter(|edge| !self.states[at].contains(&edge.target) && self.might(&edge.label));
            let new = new.map(|edge| edge.target).collect_vec();
            grown |= !new.is_empty();
            self.states[at].extend(new);
        }
        for at in 0..self.classes.len() {
            for area in self.classes[at].waiting.keys().copied().collect_vec() {
                if self.barring(at, area).next().is_none() {
                    self.classes[at].admitted[area] = true;
                    let cells = self.classes[at].waiting.remove(&area).unwrap_or_default();
                    self.spread(at, cells);
                    grown = true;
                }
            }
        }
        grown
    }

    fn is_reached(&self, Atom { place, robot }: Atom) -> bool {
        self.classes.iter().any(|class| class.reached[place] && robot.is_none_or(|robot| class.robots.contains(&robot)))
    }

    fn might(&self, condition: &Condition) -> bool {
        self.rules.filled(condition, |atom| (!self.is_reached(atom)).then_some(Condition::FALSE)) != Condition::FALSE
    }

    /// The clauses that a robot of a class would surely break in an area. Others may enter places in the same tick.
    fn barring(&self, own: usize, area: usize) -> impl Iterator<Item = usize> {
        let meaning = move |Atom { place, robot }| {
            let speaks_of = |class: &Class| robot.is_none_or(|robot| class.robots.contains(&robot));
            let mut others = self.classes.iter().enumerate().filter(|&(at, class)| at != own || class.robots.len() > 1);
            if speaks_of(&self.classes[own]) && self.rules.areas[area].places.contains(&place) {
                return Some(Condition::TRUE);
            }
            (!others.any(|(_, class)| speaks_of(class) && class.touched[place])).then_some(Condition::FALSE)
        };
        (0..self.states.len()).filter(move |&at| {
            let mut edges =
                self.states[at].iter().flat_map(|&state| &self.rules.clauses[at].automaton.states[state].edges);
            edges.all(|edge| self.rules.filled(&edge.label, meaning) == Condition::FALSE)
        })
    }

    /// The requirements that keep robots out of some of the areas that they come up to.
    fn barriers(&self, among: impl Fn(usize) -> bool) -> String {
        let waiting =
            self.classes.iter().enumerate().flat_map(|(at, it)| it.waiting.keys().map(move |&area| (at, area)));
        let clauses = waiting.filter(|&(_, area)| among(area)).flat_map(|(class, area)| self.barring(class, area));
        let names = clauses.map(|at| self.rules.clauses[at].requirement).sorted().dedup();
        names.map(|at| format!("`{}`", self.rules.requirements[at].name)).join(" or ")
    }

    /// Why the unreached goals in a goal's region are, and that region.
    fn why(&self, goal: Cell) -> (String, Flood<'a>) {
        let grid = &self.situation.scenario.grid;
        let mut region = Flood::new(grid, goal);
        let cells = region.through(|cell| self.is_free(cell)).map(|(cell, _)| cell).collect_vec();
        let reason = if self.situation.cells.iter().any(|&cell| region.cost(cell).is_some()) {
            format!("every way to it breaks {}", self.barriers(|_| true))
        } else {
            let fence = cells.iter().flat_map(|&cell| grid.neighbours(cell)).filter(|cell| self.sensed.contains(cell));
            let fence = fence.sorted().dedup().collect_vec();
            let listed = fence.iter().take(LISTED).map(|cell| format!("{cell:?}")).join(", ");
            match fence.len() {
                0 => "known obstacles wall it off from every robot".to_owned(),
                1 => format!("the obstacle sensed at {listed} walls it off from every robot"),
                2..=LISTED => format!("the obstacles sensed at {listed} wall it off from every robot"),
                all => {
                    format!("the obstacles sensed at {listed} and {} more wall it off from every robot", all - LISTED)
                }
            }
        };
        (reason, region)
    }

    fn why_not(&self, clause: usize) -> String {
        let mut missing = BTreeSet::new();
        for state in self.states[clause].iter().map(|&state| &self.rules.clauses[clause].automaton.states[state]) {
            for condition in state.edges.iter().map(|edge| &edge.label).chain([&state.at_rest]) {
                condition.reads(&mut |group| {
                    let atom = Atom::of(group, self.situation.cells.len());
                    missing.extend((!self.is_reached(atom)).then_some((atom.place, atom.robot)));
                });
            }
        }
        let facts = missing.into_iter().map(|(place, robot)| {
            let who = robot.map_or("no robot can".to_owned(), |it| format!("{} cannot", crate::plan::robot_name(it)));
            let barriers = self.barriers(|area| self.rules.areas[area].places.contains(&place));
            let cause = if barriers.is_empty() { "" } else { " without breaking " };
            format!("{who} get to {}{cause}{barriers}", self.rules.places[place].name)
        });
        match facts.take(LISTED).join(", and ") {
            facts if facts.is_empty() => "no run that ends with the robots at rest meets it".to_owned(),
            facts => facts,
        }
    }
}
