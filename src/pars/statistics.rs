//! What counts of successes say about a probability.

use serde::Serialize;

use super::maths::normal_below;

/// The share of intervals that hold the true probability, at least.
pub const CONFIDENCE: f64 = 0.99;

/// The probability of exactly `k` successes in `n` trials.
fn binomial(k: u64, n: u64, p: f64) -> f64 {
    let (k, n) = (k as f64, n as f64);
    let power = |log: f64, times: f64| if times == 0.0 { 0.0 } else { times * log };
    let ways = libm::lgamma(n + 1.0) - libm::lgamma(k + 1.0) - libm::lgamma(n - k + 1.0);
    libm::exp(ways + power(libm::log(p), k) + power(libm::log1p(-p), n - k))
}

/// The probability of at most `k` successes. It sums the tail whose terms fall, until they no longer count.
fn at_most(k: u64, n: u64, p: f64) -> f64 {
    if k >= n {
        return 1.0;
    }
    let tail = |k: u64, p: f64| {
        let (mut term, mut sum) = (binomial(k, n, p), 0.0);
        for k in (0..=k).rev() {
            sum += term;
            if term <= sum * 1e-17 {
                break;
            }
            term *= k as f64 * (1.0 - p) / ((n - k + 1) as f64 * p);
        }
        sum
    };
    if (k as f64) < n as f64 * p { tail(k, p) } else { 1.0 - tail(n - k - 1, 1.0 - p) }
}

/// The first number in `0..end` of which `is_past` is true, given that it is true of all later ones.
fn first(end: u64, is_past: impl Fn(u64) -> bool) -> u64 {
    let (mut low, mut high) = (0, end);
    while low < high {
        let middle = low.midpoint(high);
        if is_past(middle) { high = middle } else { low = middle + 1 }
    }
    low
}

/// The 99% Clopper-Pearson interval for a probability.
pub fn interval(successes: u64, trials: u64) -> (f64, f64) {
    const STEPS: u64 = 1 << 40;
    let probability = |step: u64| step as f64 / STEPS as f64;
    let upper = |k| probability(first(STEPS, |step| at_most(k, trials, probability(step)) < (1.0 - CONFIDENCE) / 2.0));
    (1.0 - upper(trials - successes), upper(successes))
}

/// A prediction set against field trials.
#[derive(Clone, Debug, Serialize)]
pub struct Validation {
    /// The predicted probability of success.
    pub predicted: f64,
    /// How many trials succeeded.
    pub successes: u64,
    /// How many there were.
    pub trials: u64,
    /// The share that succeeded.
    pub observed: f64,
    /// The lower end of its 99% interval.
    pub low: f64,
    /// The upper end.
    pub high: f64,
    /// The distance from the prediction in standard errors, unless the prediction is 0 or 1.
    pub z: Option<f64>,
    /// The z-test's probability of so few successes, if the prediction is right.
    pub p_z: Option<f64>,
    /// The exact probability of so few.
    pub p_exact: f64,
    /// The exact probability of a count that is no likelier than this one, on either side.
    pub p_two_sided: f64,
}

impl Validation {
    /// Tests a prediction from 0 to 1 against at least one trial, of which at most all succeeded.
    pub fn new(predicted: f64, successes: u64, trials: u64) -> Self {
        let (observed, (low, high)) = (successes as f64 / trials as f64, interval(successes, trials));
        let z = (observed - predicted) / (predicted * (1.0 - predicted) / trials as f64).sqrt();
        let z = z.is_finite().then_some(z);
        let is_rare = |k| binomial(k, trials, predicted) <= binomial(successes, trials, predicted) * (1.0 + 1e-7);
        let mode = (((trials + 1) as f64 * predicted) as u64).min(trials);
        let (below, above) = (first(mode, |k| !is_rare(k)), mode + first(trials + 1 - mode, |k| is_rare(mode + k)));
        let tail = |count: u64, p| count.checked_sub(1).map_or(0.0, |k| at_most(k, trials, p));
        let p_two_sided = (tail(below, predicted) + tail(trials + 1 - above, 1.0 - predicted)).min(1.0);
        let p_exact = at_most(successes, trials, predicted);
        Self { predicted, successes, trials, observed, low, high, z, p_z: z.map(normal_below), p_exact, p_two_sided }
    }
}
