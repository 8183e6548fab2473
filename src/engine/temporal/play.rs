//! Finds the game that a verdict rests on and, if the controller loses it, plays it out.

use super::force::could_end;
use super::walk::{Walk, astray};
use super::{Solver, Space, strategy};
use crate::engine::{Defeat, Limit, Path, Play, Tactic};
use crate::logic::{Force, Formula, Sides};

/// How often the controller waits before a play is broken off.
const ROUNDS: usize = 16;

impl<S: Space> Solver<'_, S> {
    /// Shows the first `can_force` that gives a formula its `value` in some of the states `among`.
    pub(super) fn play(
        &mut self,
        formula: &Formula,
        value: bool,
        fair: bool,
        among: S::Set,
    ) -> Result<Option<Path>, Limit> {
        let (parts, mut among, one_is_enough) = match formula {
            Formula::Force(game) => return self.play_out(game, value, fair, &among).map(Some),
            Formula::Not(inner) => return self.play(inner, !value, fair, among),
            Formula::All(parts) | Formula::Any(parts) => {
                (parts.iter().collect(), among, matches!(formula, Formula::Any(_)) == value)
            }
            _ => (formula.operands().into_iter().rev().collect::<Vec<_>>(), self.space.all(), false),
        };
        for part in parts {
            let holding = self.set(part, fair)?;
            let here = if value { S::and } else { S::minus }(&mut self.space, &among, &holding)?;
            if one_is_enough {
                among = self.space.minus(&among, &here)?;
            }
            if part.has_game()
                && !self.space.is_empty(&here)
                && let Some(path) = self.play(part, value, fair, here)?
            {
                return Ok(Some(path));
            }
        }
        Ok(None)
    }

    fn play_out(&mut self, game: &Force, won: bool, fair: bool, from: &S::Set) -> Result<Path, Limit> {
        let (goal, mut walk) = (self.set(&game.goal, fair)?, Walk::new(self.space.net()));
        let tactic = if won {
            Tactic::Strategy(strategy::rules(&mut self.space, &game.sides, &goal, from)?)
        } else {
            let (all, lost) = (self.space.all(), self.set(&!Formula::Force(game.clone().into()), fair)?);
            walk.go(&mut self.space, &all, from)?;
            Tactic::Defeat(walk.len(), self.defeat(&game.sides, &goal, &lost, &mut walk)?)
        };
        Ok(Path { play: Some(Play { goal: game.text.clone(), tactic }), ..walk.path })
    }

    /// The controller heads for the goal by the shortest way. Whenever that has it wait, the environment does what it
    /// must for one skill, each in turn, and stays within `lost`.
    fn defeat(&mut self, sides: &Sides, goal: &S::Set, lost: &S::Set, walk: &mut Walk) -> Result<Defeat, Limit> {
        let (all, hopeful, first) = (self.space.all(), self.leading_to(goal)?, walk.len());
        let (mut turn, mut rounds) = (0, Vec::new());
        while rounds.len() < ROUNDS {
            if let Some(&(_, start)) =
                rounds.iter().find(|&&(it, at): &&(usize, usize)| it == turn && walk.markings[at] == walk.here())
            {
                walk.close_loop(start, first);
                return Ok(Defeat::Loop);
            }
            if !self.space.contains(&hopeful, walk.here()) {
                return Ok(Defeat::Unreachable);
            }
            rounds.push((turn, walk.len()));
            let way = self.space.path(walk.here(), &all, goal)?.ok_or_else(astray)?;
            let own = way.iter().take_while(|step| sides.controller.binary_search(step).is_ok()).count();
            way[..own].iter().try_for_each(|&step| walk.fire(self.space.net(), step))?;

            let pending = |skill: usize| could_end(self.space.net(), &sides.skills[skill].1);
            let Some(skill) = (turn..sides.skills.len()).chain(0..turn).find(|&it| pending(it).holds(walk.here()))
            else {
                return Ok(Defeat::Withheld(*way.get(own).ok_or_else(astray)?));
            };
            let relieved = self.space.filter(lost, &!pending(skill))?;
            self.respond(sides, lost, relieved, walk)?;
            turn = skill + 1;
        }
        Ok(Defeat::Unfinished)
    }

    /// Goes through `kept` to `goal` by the environment's steps alone.
    fn respond(&mut self, sides: &Sides, kept: &S::Set, goal: S::Set, walk: &mut Walk) -> Result<(), Limit> {
        let (mut rings, mut reached) = (Vec::new(), goal);
        while !self.space.contains(&reached, walk.here()) {
            let nearer = self.space.before_among(&sides.environment, kept, &reached)?;
            let wider = self.space.or(&reached, &nearer)?;
            if wider == reached {
                return Err(astray());
            }
            rings.push(std::mem::replace(&mut reached, wider));
        }
        for ring in rings.iter().rev() {
            let net = self.space.net();
            let enters = |&step: &_| net.fire(step, walk.here()).is_some_and(|next| self.space.contains(ring, &next));
            let step = sides.environment.iter().copied().find(enters).ok_or_else(astray)?;
            walk.fire(net, step)?;
        }
        Ok(())
    }
}
