//! Joins the predictions that shards made from their own runs. Shares of whole runs add up exactly.

use super::prediction::{Assessment, ByMethod, Prediction, SamplerEstimate, Share};

impl Prediction {
    /// The prediction from all the runs, unless the parts are unlike. The first has the filter's results and the tracks.
    pub(crate) fn pool(parts: Vec<Self>) -> Option<Self> {
        let mut parts = parts.into_iter();
        let mut whole = parts.next()?;
        for part in parts {
            (part.guarantees.len() == whole.guarantees.len()).then_some(())?;
            whole.map.iter_mut().zip(&part.map).for_each(|(whole, part)| whole.absorb(part));
            whole.guarantees.iter_mut().zip(part.guarantees).try_for_each(|(whole, part)| whole.absorb(part))?;
        }
        for guarantee in &mut whole.guarantees {
            guarantee.conclude(guarantee.sampler.as_ref().map(|sampler| sampler.runs));
            guarantee.drop_slight_failures();
        }
        Some(whole)
    }
}

impl Assessment {
    fn absorb(&mut self, part: Self) -> Option<()> {
        let Some(theirs) = part.sampler else { return Some(()) };
        let ours = self.sampler.take()?;
        let runs = ours.runs.checked_add(theirs.runs)?;
        let (successes, undecided) =
            (ours.successes.checked_add(theirs.successes)?, ours.undecided.checked_add(theirs.undecided)?);
        (self.name == part.name && runs > 0 && successes.checked_add(undecided)? <= runs).then_some(())?;
        self.sampler = Some(SamplerEstimate::new(successes, undecided, runs));

        let count = |share: Option<f64>, runs: u64| (share.unwrap_or(0.0) * runs as f64).round();
        let add = |sum: &mut ByMethod<f64>, term: Option<f64>| {
            sum.sampler = Some((count(sum.sampler, ours.runs) + count(term, theirs.runs)) / runs as f64);
        };
        for (sum, term) in self.criteria.iter_mut().zip(part.criteria) {
            add(&mut sum.probability, term.probability.sampler);
        }
        let points = self.curves.iter_mut().flat_map(|curve| &mut curve.points);
        for (sum, term) in points.zip(part.curves.iter().flat_map(|curve| &curve.points)) {
            add(&mut sum.probability, term.probability.sampler);
        }
        for Share { what, .. } in &part.failures {
            if !self.failures.iter().any(|known| known.what == *what) {
                let probability = ByMethod { filter: self.filter.as_ref().map(|_| 0.0), sampler: None };
                self.failures.push(Share { what: what.clone(), probability });
            }
        }
        for sum in &mut self.failures {
            let term = part.failures.iter().find(|term| term.what == sum.what);
            add(&mut sum.probability, term.and_then(|term| term.probability.sampler));
        }
        Some(())
    }
}
