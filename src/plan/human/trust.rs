//! The decision maker: equation (1) of Fooladi Mahani and Wang, "Trust-based symbolic robot motion planning".

use serde::Serialize;

/// `T(k) = a T(k-1) + b1 R(k) - b2 R(k-1) + c1 H(k) - c2 H(k-1)`, for the performances R of the robots and H of the
/// human. The paper gives no coefficients; with the defaults, trust settles at `0.2 R + 0.8 H`.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Trust {
    /// `T(0)`.
    pub initial: f64,
    /// The mode becomes autonomous below it, and manual above it.
    pub threshold: f64,
    /// The weight of the last trust.
    pub a: f64,
    /// The weight of the robots' present performance.
    pub b1: f64,
    /// The weight of their last.
    pub b2: f64,
    /// The weight of the human's present performance.
    pub c1: f64,
    /// The weight of their last.
    pub c2: f64,
}

impl Default for Trust {
    fn default() -> Self {
        Self { initial: 1.0, threshold: 0.8, a: 0.9, b1: 0.04, b2: 0.02, c1: 0.1, c2: 0.02 }
    }
}

/// Who plans.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    /// The planner.
    Autonomous,
    /// The operator, for the robots that they have proposed a path for.
    Manual,
}

/// How well a tick went, from 0 to 1.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Performance {
    /// The share of the robots that neither found an obstacle on their route, nor had a planned move blocked.
    pub robots: f64,
    /// The share of the operator's moves that were not blocked, times one less their fatigue. 0 without an operator.
    pub human: f64,
}

pub struct DecisionMaker {
    model: Trust,
    pub trust: f64,
    pub performance: Performance,
    pub mode: Mode,
}

impl DecisionMaker {
    pub fn new(model: Trust, performance: Performance) -> Self {
        let mode = if model.initial < model.threshold { Mode::Autonomous } else { Mode::Manual };
        Self { model, trust: model.initial, performance, mode }
    }

    pub fn update(&mut self, now: Performance) {
        let (Trust { a, b1, b2, c1, c2, threshold, .. }, last) =
            (self.model, std::mem::replace(&mut self.performance, now));
        self.trust = a * self.trust + b1 * now.robots - b2 * last.robots + c1 * now.human - c2 * last.human;
        if self.trust != threshold {
            self.mode = if self.trust < threshold { Mode::Autonomous } else { Mode::Manual };
        }
    }
}
