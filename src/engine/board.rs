//! Where engines post their answers, so that neither repeats what the other has found.

use std::sync::OnceLock;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use super::{Answer, Limit, Path, Question};

/// What is known so far about each question.
pub struct Board(Vec<Entry>);

#[derive(Default)]
pub struct Entry {
    verdict_only: bool,
    verdict: OnceLock<bool>,
    paths: OnceLock<Vec<Path>>,
}

impl Board {
    pub fn new(questions: usize, verdict_only: bool) -> Self {
        Self((0..questions).map(|_| Entry { verdict_only, ..Entry::default() }).collect())
    }

    pub fn entries(&self) -> &[Entry] {
        &self.0
    }

    /// The answers, with `limit` as the reason for whatever is missing.
    pub fn into_answers(self, limit: &Limit) -> Vec<Answer> {
        let answer = |entry: Entry| Answer {
            verdict: entry.verdict.into_inner().ok_or_else(|| limit.clone()),
            paths: entry.paths.into_inner().ok_or_else(|| limit.clone()),
        };
        self.0.into_iter().map(answer).collect()
    }
}

impl Entry {
    pub fn verdict(&self) -> Option<bool> {
        self.verdict.get().copied()
    }

    pub fn is_complete(&self) -> bool {
        self.paths.get().is_some()
    }

    /// Posts a verdict, and adds one to the engine's `score` if it is the first.
    pub fn decide(&self, question: &Question, verdict: bool, score: &AtomicU64) {
        if self.verdict.set(verdict).is_ok() {
            score.fetch_add(1, Relaxed);
        }
        if self.verdict_only || !question.wants_paths(verdict) {
            self.show(Vec::new());
        }
    }

    pub fn show(&self, paths: Vec<Path>) {
        self.paths.get_or_init(|| paths);
    }
}
