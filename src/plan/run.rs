//! The controller: tick by tick it takes commands, has them vetted, moves the robots and lets them sense.

use std::collections::BTreeMap;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::grid::{Cell, Move};
use super::human::{DecisionMaker, Desk, Mode, Performance, Terminal, Watch};
use super::outcome::{Blocked, Plan, Sighting, Terms};
use super::planner::{Lapse, Planner};
use super::situation::Situation;
use super::{Scenario, Settings, product, robot_name};
use crate::engine::Limit;
use crate::verdict::Verdict;

/// The most cells in all the paths together.
const MAX_POSITIONS: usize = 1 << 24;

struct Run<'a> {
    settings: &'a Settings,
    planner: Planner<'a>,
    desk: Desk<'a>,
    watch: Watch,
    decision: DecisionMaker,
    /// The robots whose contracts have lapsed, each with the cells that its new obstacles touch.
    lapsed: BTreeMap<usize, FxHashSet<Cell>>,
    plan: Plan,
}

impl Scenario {
    /// Runs the team until its task is done, or nothing more can be. `terminal` is called only for an operator there.
    pub fn plan(&self, settings: &Settings, terminal: Terminal) -> Plan {
        let desk = Desk::new(&self.operator, self.robots.len(), terminal);
        let mut run = Run {
            settings,
            planner: Planner::new(Situation::new(self), settings.method, &settings.options),
            watch: Watch::new(),
            decision: DecisionMaker::new(self.trust, Performance { robots: 1.0, human: desk.readiness() }),
            lapsed: BTreeMap::new(),
            plan: Plan::new(self, desk.is_staffed),
            desk,
        };
        let limit = run.run().err();
        run.plan.conclude(&run.planner, limit);
        run.plan
    }
}

impl Run<'_> {
    fn run(&mut self) -> Result<(), Limit> {
        for robot in self.planner.situation.robots().take_while(|_| self.settings.options.check().is_ok()) {
            let found = self.planner.situation.sense(robot, None);
            self.plan.robots[robot].sensed.extend(found.into_iter().map(|cell| Sighting { tick: 0, cell }));
        }
        self.record();
        if self.is_broken() {
            return Ok(());
        }
        self.settings.options.check()?;
        self.set_out()?;
        while !self.planner.situation.is_done() && !self.is_broken() {
            self.settings.options.check()?;
            if self.plan.trust.len() * self.plan.robots.len() > MAX_POSITIONS {
                return Err(Limit::Beyond(format!("the paths passed the limit of {MAX_POSITIONS} cells in all")));
            }
            self.renew()?;
            if self.planner.is_spent() {
                self.planner.survey();
                break;
            }
            self.tick();
        }
        Ok(())
    }

    fn is_broken(&self) -> bool {
        let Situation { scenario, progress, .. } = &self.planner.situation;
        scenario.rules.broken(progress).is_some()
    }

    /// Makes the first contracts.
    fn set_out(&mut self) -> Result<(), Limit> {
        self.planner.split()?;
        let Planner { situation, contracts, .. } = &self.planner;
        self.plan.contracts =
            contracts.iter().enumerate().map(|(at, it)| Terms::of(situation, at, it, usize::MAX)).collect();
        if self.settings.confirm {
            self.plan.confirmed = Some(match product::confirm(situation, contracts, &self.settings.options) {
                Ok(true) => Verdict::Holds,
                Ok(false) => Verdict::Violated,
                Err(_) => Verdict::Unknown,
            });
        }
        Ok(())
    }

    fn mode(&self) -> Mode {
        if self.desk.is_staffed { self.settings.mode.unwrap_or(self.decision.mode) } else { Mode::Autonomous }
    }

    /// Hears the operator, and renews the contracts that have lapsed or that a proposal replaces.
    fn renew(&mut self) -> Result<(), Limit> {
        let changed = match self.mode() {
            Mode::Manual => {
                self.desk.propose(&self.planner, self.decision.trust, &self.plan.blocked, &self.settings.options)?
            }
            Mode::Autonomous => self.desk.withdraw(),
        };
        // The operator may just have left.
        self.plan.mode[self.planner.situation.tick] = self.mode();
        changed.into_iter().for_each(|robot| _ = self.lapsed.entry(robot).or_default());
        let lapse = |(robot, touched)| Lapse { robot, touched, lead: self.desk.lead(robot) };
        let lapses = std::mem::take(&mut self.lapsed).into_iter().map(lapse).collect_vec();
        if lapses.is_empty() {
            return Ok(());
        }
        for robot in self.planner.renew(&lapses)? {
            let last = self.planner.next_stop(robot).map_or(usize::MAX, |(_, tick)| tick);
            self.plan.renewals.push(Terms::of(&self.planner.situation, robot, &self.planner.contracts[robot], last));
        }
        Ok(())
    }

    fn tick(&mut self) {
        let (robots, mode, now) = (self.planner.situation.robots(), self.mode(), self.planner.situation.tick);
        let commands = robots.clone().map(|robot| self.desk.command(robot)).collect_vec();
        let (known, mut hindered) = (self.plan.blocked.len(), FxHashSet::default());
        let targets = self.vetted(&commands, &mut hindered);

        let situation = &mut self.planner.situation;
        let (before, rules) = (std::mem::replace(&mut situation.cells, targets), &situation.scenario.rules);
        situation.progress = rules.step(&situation.progress, &rules.atoms_at(&situation.cells));
        situation.tick += 1;
        for robot in robots.clone() {
            let found = self.planner.situation.sense(robot, Some(before[robot]));
            hindered.extend(self.note(robot, &found, now + 1).then_some(robot));
            if self.planner.situation.cells[robot] != self.planner.planned(robot, now + 1) {
                self.lapsed.entry(robot).or_default();
            }
        }

        let refused = self.plan.blocked[known..].iter().filter(|blocked| blocked.mode == Mode::Manual).count();
        let human = self.desk.performance(mode, refused as f64 / commands.iter().flatten().count().max(1) as f64);
        self.decision.update(Performance { robots: 1.0 - hindered.len() as f64 / robots.len() as f64, human });
        self.record();
    }

    /// Where each robot goes in this tick: where the operator or else its contract says, if the checker lets it.
    fn vetted(&mut self, commands: &[Option<Move>], hindered: &mut FxHashSet<usize>) -> Vec<Cell> {
        let (robots, now) = (self.planner.situation.robots(), self.planner.situation.tick);
        let aim = |robot: usize| match commands[robot] {
            Some(step) => step.after(self.planner.situation.cells[robot]),
            None => self.planner.planned(robot, now + 1),
        };
        let aims = robots.clone().map(aim).collect_vec();
        // Whatever its range, a robot feels an obstacle before it drives onto it.
        for (robot, &aim) in aims.iter().enumerate() {
            if self.planner.situation.learn(robot, aim) {
                hindered.extend(self.note(robot, &[aim], now).then_some(robot));
            }
        }
        let (situation, mut targets) = (&self.planner.situation, aims.clone());
        let order = robots.sorted_by_key(|&robot| aims[robot] == self.planner.planned(robot, now + 1)).collect_vec();
        let stopped = self.watch.vet(situation, &mut targets, &order);
        let rules = &situation.scenario.rules;
        // Standing still can break a requirement too. Then the contracts are the way out.
        let overruled = commands.iter().any(Option::is_some)
            && rules.broken(&rules.step(&situation.progress, &rules.atoms_at(&targets))).is_some();
        for (robot, hazard) in stopped.into_iter().sorted_by_key(|stop| stop.0) {
            let step = Move::between(situation.cells[robot], aims[robot]).map_or('.', Move::letter);
            let mode = if commands[robot].is_some() { Mode::Manual } else { Mode::Autonomous };
            hindered.extend(commands[robot].is_none().then_some(robot));
            self.plan.blocked.push(Blocked { tick: now, robot: robot_name(robot), step, mode, hazard });
        }
        if overruled { self.vetted(&vec![None; commands.len()], hindered) } else { targets }
    }

    /// Records a robot's new obstacles. Its contract lapses if one is on or beside its route, since otherwise the
    /// checker would find the same path again. Says whether one is on it.
    fn note(&mut self, robot: usize, found: &[Cell], tick: usize) -> bool {
        self.plan.robots[robot].sensed.extend(found.iter().map(|&cell| Sighting { tick, cell }));
        let around = found.iter().flat_map(|&cell| self.planner.situation.scenario.grid.around(cell));
        let touched = around.filter(|&cell| self.planner.will_pass(robot, cell)).collect_vec();
        if !touched.is_empty() {
            self.lapsed.entry(robot).or_default().extend(&touched);
        }
        found.iter().any(|cell| touched.contains(cell))
    }

    /// Writes the present tick down, and closes the goals that robots are on.
    fn record(&mut self) {
        let (mode, situation, plan) = (self.mode(), &mut self.planner.situation, &mut self.plan);
        for (robot, cell) in plan.robots.iter_mut().zip(&situation.cells) {
            robot.path.push(*cell);
            if let Some(goal) = situation.open.remove(cell).map(|goal| &mut plan.goals[goal]) {
                (goal.verdict, goal.robot, goal.tick) =
                    (Verdict::Holds, Some(robot.name.clone()), Some(situation.tick));
            }
        }
        plan.trust.push(self.decision.trust);
        plan.mode.push(mode);
        plan.performance.push(self.decision.performance);
    }
}
