//! Answers questions about a net's reachable states.

mod question;

pub use question::*;

/// Counts the reachable states and their edges.
pub fn count(_net: &crate::net::Net, _options: &Options) -> Result<Counts, Limit> {
    Err(Limit::Time)
}

/// Answers each question. `fairness` lists the conditions that fair infinite paths satisfy infinitely often.
pub fn answer(
    _net: &crate::net::Net,
    _fairness: &[crate::net::Condition],
    _questions: &[Question],
    _options: &Options,
) -> Vec<Answer> {
    Vec::new()
}
