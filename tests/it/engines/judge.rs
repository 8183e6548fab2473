//! Holds an engine's verdicts and paths against the plain graph.

use std::collections::BTreeSet;

use skillcheck::engine::{Answer, Loss, Path, Question};
use skillcheck::logic::Formula;
use skillcheck::net::Condition;

use super::plain::{Graph, States};

/// Panics unless the answer is right.
pub fn judge(graph: &Graph, fairness: &[Condition], question: &Question, answer: &Answer) {
    let (verdict, paths) = (answer.verdict.clone().expect("a verdict"), answer.paths.as_ref().expect("paths"));
    let first_of = |states: States| {
        let expected = states.iter().position(|&found| found).map(|state| graph.path_to(state));
        assert_eq!((verdict, paths.first().map(|path| path.steps.clone())), (expected.is_some(), expected));
    };
    match question {
        Question::Reachable { target, .. } => first_of(graph.satisfying(target)),
        Question::Unfair => first_of(graph.ctl(&!Formula::TRUE.eg(), fairness)),
        Question::Ctl { formula, fair, .. } => {
            let fairness = if *fair { fairness } else { &[] };
            assert_eq!(verdict, graph.ctl(formula, fairness)[0]);
            let (positive, core) = if let Formula::Not(inner) = formula { (false, &**inner) } else { (true, formula) };
            if matches!(core, Formula::Ex(_) | Formula::Eg(_) | Formula::Eu(..)) {
                assert_eq!(paths.len(), usize::from(verdict == positive));
            }
            for path in paths {
                assert!(Shown { graph, fairness, path, states: graph.run(path) }.from(0, formula, verdict), "{path:?}");
            }
        }
        Question::Ltl { violations, .. } => {
            assert_eq!((verdict, paths.len()), (!graph.accepted(violations, fairness), usize::from(!verdict)));
            assert!(paths.iter().all(|path| graph.along(path).accepted(violations, fairness)));
        }
        Question::Play { .. } => unreachable!("games have tests of their own"),
        Question::Loss(loss) => judge_loss(graph, loss, verdict, paths),
    }
}

fn judge_loss(graph: &Graph, loss: &Loss, verdict: bool, paths: &[Path]) {
    let able = graph.leading_to(graph.satisfying(&loss.goal));
    let accepted = graph.satisfying(&loss.accepted);
    let offending: States = able.iter().zip(accepted).map(|(it, accepted)| able[0] && !it && !accepted).collect();
    assert_eq!(verdict, offending.contains(&true));
    let doomed = graph.leading_to(offending.clone());
    let edges = graph.edges.iter().zip(&able).filter(|(_, able)| **able).flat_map(|(edges, _)| edges);
    let expected: BTreeSet<_> = edges.filter(|edge| !able[edge.1] && doomed[edge.1]).map(|edge| edge.0).collect();
    let mut shown = BTreeSet::new();
    for path in paths {
        let (states, at) = (graph.run(path), path.settled_after.expect("a step of no return"));
        assert!(able[states[at - 1]] && !able[states[at]] && offending[states[path.steps.len()]]);
        let unmet = |&need: &usize| !graph.leading_to(graph.satisfying(&loss.needs[need]))[states[at]];
        assert_eq!(path.unmet, Vec::from_iter((0..loss.needs.len()).filter(unmet)));
        shown.insert(path.steps[at - 1]);
    }
    assert_eq!(shown, expected);
}

struct Shown<'a> {
    graph: &'a Graph,
    fairness: &'a [Condition],
    path: &'a Path,
    states: Vec<usize>,
}

impl Shown<'_> {
    /// Whether the formula has its value after `at` steps, and all further steps go to show that.
    fn from(&self, at: usize, formula: &Formula, value: bool) -> bool {
        let end = self.path.steps.len();
        let during = |steps: std::ops::Range<usize>, formula, value| {
            let set = self.graph.ctl(formula, self.fairness);
            self.states[steps].iter().all(|&state| set[state] == value)
        };
        during(at..at + 1, formula, value)
            && match (formula, value) {
                (Formula::Not(inner), _) => self.from(at, inner, !value),
                (Formula::All(parts) | Formula::Any(parts), _) => parts.iter().any(|part| self.from(at, part, value)),
                (Formula::Ex(next), true) => at < end && self.from(at + 1, next, true),
                (Formula::Eu(kept, goal), true) => {
                    (at..=end).any(|last| during(at..last, kept, true) && self.from(last, goal, true))
                }
                (Formula::Eg(kept), true) => {
                    self.path.loop_from.is_none_or(|start| start >= at)
                        && during(at..end + 1, kept, true)
                        && (self.path.loop_from.is_some() || self.graph.edges[self.states[end]].is_empty())
                        && self.graph.along(self.path).ctl(&Formula::TRUE.eg(), self.fairness)[0]
                }
                (Formula::Au(kept, goal), false) => {
                    let waiting = !(**goal).clone();
                    let broken = waiting.clone().eu(Formula::all([waiting.clone(), !(**kept).clone()]));
                    self.from(at, &broken, true) || self.from(at, &waiting.eg(), true)
                }
                _ => at == end && self.path.loop_from.is_none(),
            }
    }
}
