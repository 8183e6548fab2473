//! What is assumed of a net where nothing is proven, and how runs correct it.

use super::facts::Facts;
use super::pump::{self, Unbounded};
use crate::net::ordinary::MAX_TOKENS;
use crate::net::{GroupId, Net, TransitionId, Update};

/// The lengths of the random runs that are tried before any exploration.
const TRIAL_RUNS: [usize; 6] = [16, 16, 32, 32, 64, 192];
/// After this many failed explorations, units are no longer believed.
const PATIENCE: u32 = 3;

/// Assumptions that exploration has to confirm.
pub struct Guesses {
    /// Sets of places that no known marking puts two tokens in.
    pub units: Vec<Vec<usize>>,
    /// The most tokens that each place is thought to hold.
    peaks: Vec<u32>,
    failures: u32,
}

impl Guesses {
    pub fn first(net: &Net, facts: &Facts) -> Result<Self, Unbounded> {
        let varying =
            |unit: &Vec<GroupId>| unit.iter().map(|place| place.index()).filter(|&place| facts.varies[place]).collect();
        let units: Vec<Vec<_>> = net.units.iter().map(varying).collect();
        // Tokens that start in one place tend to gather in others.
        let initial = net.initial();
        let heap = initial.iter().zip(&facts.varies).filter(|(_, varies)| **varies).map(|(&tokens, _)| tokens).max();
        let mut this = Self { peaks: vec![heap.unwrap_or(0).max(1); initial.len()], units, failures: 0 };
        this.units.iter().flatten().for_each(|&place| this.peaks[place] = 1);
        this.observe(net, &initial)?;
        if facts.bounds.iter().any(Option::is_none) {
            let mut random = fastrand::Rng::with_seed(0);
            for length in TRIAL_RUNS {
                let (run, marking) = random_run(net, length, &mut random);
                pump::search(net, &facts.incidence, &run)?;
                this.observe(net, &marking)?;
            }
        }
        Ok(this)
    }

    /// The capacity of each place. A guess fills the bits that it needs anyway.
    pub fn capacities(&self, facts: &Facts) -> Vec<u32> {
        let guess = |peak: u32| u32::MAX >> peak.leading_zeros();
        facts.bounds.iter().zip(&self.peaks).map(|(bound, &peak)| bound.unwrap_or(guess(peak))).collect()
    }

    /// Learns from a run after which some transition breaks an assumption.
    pub fn correct(&mut self, net: &Net, facts: &Facts, run: &[TransitionId]) -> Result<(), Unbounded> {
        let mut marking = net.initial();
        run.iter().for_each(|&step| Update::apply(&net[step].updates, &mut marking, &mut |_| {}));
        let before = self.capacities(facts);
        let mut overflowing = None;
        for (step, next) in net.successors(&marking) {
            if overflowing.is_none()
                && next.iter().zip(&before).zip(&facts.varies).any(|((tokens, most), &varies)| varies && tokens > most)
            {
                overflowing = Some(step);
            }
            self.observe(net, &next)?;
        }
        pump::search(net, &facts.incidence, &[run, overflowing.as_slice()].concat())?;

        // All guesses rise with each failure, or else each place might cost an exploration of its own.
        self.failures += 1;
        let floor = 2_u32.saturating_pow(self.failures - 1);
        for (peak, before) in self.peaks.iter_mut().zip(before) {
            let headroom = if *peak > before { 4 } else { 1 };
            *peak = peak.saturating_mul(headroom).max(floor).min(MAX_TOKENS);
        }
        if self.failures >= PATIENCE {
            self.units.clear();
        }
        Ok(())
    }

    /// Drops the assumptions that a reachable marking refutes.
    fn observe(&mut self, net: &Net, marking: &[u32]) -> Result<(), Unbounded> {
        if let Some(place) = marking.iter().position(|&tokens| tokens > MAX_TOKENS) {
            return Err(Unbounded::TooManyTokens(net.groups[place].name.clone()));
        }
        self.units.retain(|unit| unit.iter().map(|&place| u64::from(marking[place])).sum::<u64>() <= 1);
        self.peaks.iter_mut().zip(marking).for_each(|(peak, &tokens)| *peak = tokens.max(*peak));
        Ok(())
    }
}

/// A run of at most `length` steps, and the marking that it ends in.
fn random_run(net: &Net, length: usize, random: &mut fastrand::Rng) -> (Vec<TransitionId>, Vec<u32>) {
    let (mut run, mut marking) = (Vec::new(), net.initial());
    let count = net.transitions.len() as u32;
    while run.len() < length && marking.iter().all(|&tokens| tokens <= MAX_TOKENS) {
        let first = random.u32(..=count);
        let mut steps = (first..count).chain(0..first).map(TransitionId);
        let Some(step) = steps.find(|&step| net[step].guard.holds(&marking)) else { break };
        Update::apply(&net[step].updates, &mut marking, &mut |_| {});
        run.push(step);
    }
    (run, marking)
}
