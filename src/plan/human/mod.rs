//! The human in the loop: the operator, the runtime checker that vets each move, and the trust that decides who drives.

mod fatigue;
mod proposal;
mod trust;
mod watch;

use std::collections::VecDeque;

pub use fatigue::Fatigue;
pub use proposal::{Script, parse_line};
pub use trust::{DecisionMaker, Mode, Performance, Trust};
pub use watch::{Hazard, Watch};

use self::fatigue::Simulated;
use self::proposal::Proposal;
use super::grid::{Cell, Ground, Move, key};
use super::outcome::Blocked;
use super::planner::Planner;
use super::situation::Situation;
use crate::engine::{Limit, Options};

/// Who proposes paths while the mode is manual.
#[derive(Clone)]
pub enum Operator {
    /// Nobody, so the mode is always autonomous.
    Absent,
    /// The proposals of a scenario's `script`.
    Script(Script),
    /// A model of a person who tires.
    Fatigue(Fatigue),
    /// Whoever answers each [`Prompt`].
    Terminal,
}

/// What an operator at a terminal is shown before proposing paths.
pub struct Prompt<'a> {
    /// The present tick.
    pub tick: usize,
    /// The present trust.
    pub trust: f64,
    /// Where each robot is.
    pub robots: &'a [Cell],
    /// The rows of the grid: the obstacles that any robot knows, the open goals and each robot's last digit.
    pub picture: &'a [String],
    /// The moves that were blocked since the last prompt.
    pub blocked: &'a [Blocked],
    /// What was wrong with the last answer, if this prompt repeats the one before.
    pub complaint: Option<&'a str>,
}

/// Answers a prompt with a line, as in a script, or with nothing if the operator has left.
pub type Terminal<'a> = &'a mut dyn FnMut(&Prompt) -> Option<String>;

/// An operator at work.
pub struct Desk<'a> {
    /// By robot: the proposed moves that are yet to be made.
    moves: Vec<VecDeque<Move>>,
    /// By robot: the proposals that have not begun.
    waiting: Vec<VecDeque<Proposal>>,
    simulated: Option<Simulated>,
    terminal: Option<Terminal<'a>>,
    /// How many blocked moves the terminal has been told of.
    told: usize,
    pub is_staffed: bool,
}

impl<'a> Desk<'a> {
    pub fn new(operator: &Operator, robots: usize, terminal: Terminal<'a>) -> Self {
        let mut desk = Self {
            moves: vec![VecDeque::new(); robots],
            waiting: vec![VecDeque::new(); robots],
            simulated: None,
            terminal: None,
            told: 0,
            is_staffed: true,
        };
        match operator {
            Operator::Absent => desk.is_staffed = false,
            Operator::Script(script) => desk.queue(script.0.clone()),
            Operator::Fatigue(fatigue) => desk.simulated = Some(Simulated::new(*fatigue, robots)),
            Operator::Terminal => desk.terminal = Some(terminal),
        }
        desk
    }

    fn queue(&mut self, proposals: Vec<Proposal>) {
        proposals.into_iter().for_each(|proposal| self.waiting[proposal.robot].push_back(proposal));
    }

    /// The moves that are proposed for a robot.
    pub fn lead(&self, robot: usize) -> Vec<Move> {
        self.moves[robot].iter().copied().collect()
    }

    /// Takes new proposals in a manual tick, and returns the robots that have them.
    pub fn propose(
        &mut self,
        planner: &Planner,
        trust: f64,
        blocked: &[Blocked],
        options: &Options,
    ) -> Result<Vec<usize>, Limit> {
        let (situation, mut led) = (&planner.situation, Vec::new());
        if self.moves.iter().all(VecDeque::is_empty) && self.waiting.iter().all(VecDeque::is_empty) {
            self.ask(situation, trust, blocked);
            options.check()?;
        }
        for (robot, (moves, waiting)) in self.moves.iter_mut().zip(&mut self.waiting).enumerate() {
            let proposed = match &mut self.simulated {
                Some(simulated) => simulated.propose(planner, robot, moves, options)?,
                None if moves.is_empty() && waiting.front().is_some_and(|next| next.tick <= situation.tick) => {
                    waiting.pop_front().map(|proposal| proposal.moves)
                }
                None => None,
            };
            if let Some(proposed) = proposed {
                *moves = proposed.into();
                led.push(robot);
            }
        }
        Ok(led)
    }

    fn ask(&mut self, situation: &Situation, trust: f64, blocked: &[Blocked]) {
        let Some(terminal) = &mut self.terminal else { return };
        let (picture, mut complaint) = (picture(situation), None);
        let blocked = &blocked[std::mem::replace(&mut self.told, blocked.len())..];
        loop {
            let prompt = Prompt {
                tick: situation.tick,
                trust,
                robots: &situation.cells,
                picture: &picture,
                blocked,
                complaint: complaint.as_deref(),
            };
            let Some(line) = terminal(&prompt).filter(|line| line.trim() != "auto") else {
                return (self.terminal, self.is_staffed) = (None, false);
            };
            match parse_line(&line, situation.cells.len(), &mut 0) {
                Ok(proposals) => return self.queue(proposals),
                Err((_, fault)) => complaint = Some(fault),
            }
        }
    }

    /// What the operator tells a robot to do in a manual tick, if anything.
    pub fn command(&mut self, robot: usize) -> Option<Move> {
        let intended = self.moves[robot].pop_front()?;
        let slip = self.simulated.as_mut().and_then(|simulated| simulated.slip(robot, intended));
        if slip.is_some() {
            self.moves[robot].clear();
        }
        slip.or(Some(intended))
    }

    /// Drops what is left of the proposals that have begun, and returns their robots.
    pub fn withdraw(&mut self) -> Vec<usize> {
        (0..self.moves.len()).filter(|&robot| !std::mem::take(&mut self.moves[robot]).is_empty()).collect()
    }

    /// The operator's performance in a tick, given the share of their moves that were blocked.
    pub fn performance(&mut self, mode: Mode, blocked: f64) -> f64 {
        let fatigue = self.simulated.as_mut().map_or(0.0, |simulated| simulated.tire(mode));
        if self.is_staffed { (1.0 - fatigue) * (1.0 - blocked) } else { 0.0 }
    }

    /// Their performance before the first tick.
    pub fn readiness(&self) -> f64 {
        if self.is_staffed { 1.0 - self.simulated.as_ref().map_or(0.0, |simulated| simulated.fatigue) } else { 0.0 }
    }
}

fn picture(situation: &Situation) -> Vec<String> {
    let grid = &situation.scenario.grid;
    let seen = |cell: Cell| match grid[cell] {
        Ground::Wall => b'#',
        Ground::Hidden if situation.knowledge.iter().any(|knowledge| knowledge.sensed.contains(&key(cell))) => b'x',
        _ if situation.open.contains_key(&cell) => b'G',
        _ => b'.',
    };
    let mut cells: Vec<_> = grid.cells().map(seen).collect();
    situation.robots().for_each(|robot| cells[grid.index(situation.cells[robot])] = b'0' + ((robot + 1) % 10) as u8);
    cells.chunks(grid.size[1] as usize).map(|row| String::from_utf8_lossy(row).into_owned()).collect()
}
