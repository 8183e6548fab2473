//! Puts a batch's questions to the user's programs. Each run has a history of its own in each of them.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use rustc_hash::FxHashSet;

use super::batch::Batch;
use super::lanes::Lanes;
use super::random;
use crate::pars::Limits;
use crate::pars::black_box::{Request, Session};
use crate::pars::flow::{CLOCK, Noise, Question, not_a_number};
use crate::pars::program::TICKS_PER_SECOND;
use crate::source::Diagnostic;

/// For each site, a row for each question: the time, the given variables and what the answer adds to the guess.
pub type Observations = BTreeMap<[usize; 3], Vec<Vec<f64>>>;

/// One thread's programs, which start when they are first asked.
pub struct Programs<'a> {
    limits: &'a Limits<'a>,
    /// Each with the runs that have a history in it.
    sessions: BTreeMap<usize, (Session<'a>, FxHashSet<u64>)>,
    /// What was asked and answered, if that is kept.
    pub observations: Option<Observations>,
}

impl<'a> Programs<'a> {
    pub fn new(limits: &'a Limits<'a>) -> Self {
        Self { limits, sessions: BTreeMap::new(), observations: None }
    }

    pub fn forget(&mut self, runs: &[u64], lanes: &Lanes) {
        for (session, known) in self.sessions.values_mut() {
            lanes.for_each(|lane| {
                known.take(&runs[lane]).into_iter().for_each(|history| session.tell(&Request::Drop { history }));
            });
        }
    }

    /// Gives a new run the histories of another.
    pub fn copy(&mut self, from: u64, history: u64) {
        for (session, known) in self.sessions.values_mut().filter(|(_, known)| known.contains(&from)) {
            known.insert(history);
            session.tell(&Request::Clone { history, from });
        }
    }
}

impl Batch<'_, '_> {
    /// Fills the answer's columns for these lanes, and tells whether it could before a limit.
    pub(super) fn ask(&mut self, question: &Question, lanes: &Lanes) -> Result<bool, Diagnostic> {
        let Question { input, given, guess, answer, .. } = question;
        input.numbers().iter().chain(given).chain(guess).for_each(|&id| self.compute(id));
        let (worker, program) = (&mut *self.worker, self.scorer.system.program);
        let Programs { limits, sessions, observations } = &mut worker.programs;
        let (session, known) = match sessions.entry(question.program) {
            Entry::Occupied(running) => running.into_mut(),
            Entry::Vacant(place) => {
                let (black_box, map) = (&program.black_boxes[question.program], program.map.as_ref());
                let Some(session) = black_box.start(map.map(|field| &field.map), limits)? else { return Ok(false) };
                place.insert((session, FxHashSet::default()))
            }
        };
        let (mut asking, mut seeds, columns) = (Vec::new(), vec![0.0; worker.runs.len()], &mut worker.columns);
        lanes.for_each(|lane| asking.push(lane));
        random::fill(Noise::Uniform, &worker.streams, question.draw, &mut seeds);
        for &lane in &asking {
            let (history, input) = (worker.runs[lane], input.map(&mut |id| columns.get(id)[lane]));
            if !input.numbers().into_iter().all(f64::is_finite) {
                return Err(not_a_number(&question.span));
            } else if known.insert(history) {
                session.tell(&Request::New { history });
            }
            let (seed, time) = (seeds[lane] * f64::from(u32::MAX), columns.get(CLOCK)[lane] / TICKS_PER_SECOND);
            session.tell(&Request::Ask { history, seed: seed as u32, time, input });
        }
        let (shape, mut answers) = (answer.map(&mut drop), Vec::new());
        for &lane in &asking {
            let Some(numbers) = session.answer(worker.runs[lane], &shape)? else { return Ok(false) };
            if let Some(observations) = observations {
                let known = [CLOCK].iter().chain(given).map(|&id| columns.get(id)[lane]);
                let news = numbers.iter().zip(guess).map(|(number, &id)| number - columns.get(id)[lane]);
                observations.entry(question.site).or_default().push(known.chain(news).collect());
            }
            answers.push(numbers);
        }
        for (part, id) in answer.numbers().into_iter().enumerate() {
            columns.compute(self.flow, id, &mut |_, out| {
                asking.iter().zip(&answers).for_each(|(&lane, numbers)| out[lane] = numbers[part]);
            });
        }
        Ok(true)
    }
}
