//! Takes members through a flow: cuts them at its tests, and wherever a Gaussian or a linear fit would not do.

use std::rc::Rc;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::extension::Samples;
use super::mixture::{Key, Member};
use super::piece::{Fit, Piece};
use super::source::Source;
use crate::pars::Limits;
use crate::pars::flow::{Branch, CLOCK, Columns, Flow, Flows, Id, Next, Noise, Op, Test, needed, not_a_number};
use crate::pars::tally::{Scorer, Tally};
use crate::source::{Diagnostic, Span};

/// A piece is halved, however light it is, while its relative error is above this.
const COARSE: f64 = 0.25;
/// The most times that a piece is halved in one period.
const MAX_CUTS: usize = 40;
/// A side of a test with less than this share of a piece goes with the other side.
const NEGLIGIBLE: f64 = 1e-9;
/// A function this close to linear is cut exactly.
const STRAIGHT: f64 = 1e-4;
/// The most work on one member in one period, for each member that the mixture may have, counting at least 1,000. A
/// piece costs the square of its sources, so this is met only where a bent function has dozens of them.
const MAX_WORK: f64 = 2e5;
/// The most slots that are not certain. Their covariance costs the cube of that.
const MAX_RANDOM: usize = 1000;

pub type Outcome = Result<(), Diagnostic>;

/// What members have come to.
#[derive(Default)]
pub struct Arrivals {
    pub members: Vec<(Key, Member)>,
    pub tally: Tally,
    /// The probability of reaching an error, and the first error.
    pub fault: Option<(f64, Diagnostic)>,
    /// The sum of the squares of the weights that were moved to one side of a cut.
    pub gambled: f64,
    /// Whether a member was given up, which leaves the rest without meaning.
    pub overworked: bool,
}

/// What a thread keeps from one member to the next.
#[derive(Default)]
pub struct Bench {
    pub flows: Flows,
    columns: Columns,
    steps: Vec<[f64; 2]>,
    /// For each way out of a flow, by its address: the nodes that the next state needs, from the last to the first.
    schedules: FxHashMap<usize, Vec<Id>>,
}

pub struct Propagator<'a> {
    pub scorer: &'a Scorer<'a>,
    pub samples: &'a Samples<'a>,
    pub limits: &'a Limits<'a>,
    pub flow: &'a Flow,
    pub bench: &'a mut Bench,
    pub arrivals: &'a mut Arrivals,
    /// The error, in probability, that one piece may have.
    pub tolerance: f64,
    /// Picks a side of a piece that is too light to keep both.
    pub chooser: &'a mut fastrand::Rng,
    /// As in [`MAX_WORK`].
    pub work: usize,
}

impl Propagator<'_> {
    /// `pinned` gives values to some of the flow's draws.
    pub fn run(&mut self, key: &Key, member: &Member, pinned: &[(Id, f64)]) -> Outcome {
        let (factors, random) = (member.factors(), member.mean.len());
        let pin = |id: Id| pinned.iter().find(|(pinned, _)| *pinned == id).map(|(_, value)| *value);
        let drawn = self.flow.draws.iter().filter(|&&id| pin(id).is_none()).map(|&id| match self.flow.ops[id] {
            Op::Draw(noise, _) => Source::whole(noise),
            _ => Source::whole(Noise::Normal),
        });
        let sources = factors.iter().map(|_| Source::NORMAL).chain(drawn).collect_vec();
        let mut forms = vec![0.0; (key.slots.len() + self.flow.draws.len()) * (sources.len() + 1)];
        let (mut rows, mut randoms) = (forms.chunks_exact_mut(sources.len() + 1), 0..random);
        for (exact, row) in key.slots.iter().zip(&mut rows) {
            row[sources.len()] = exact.map(f64::from_bits).unwrap_or_else(|| {
                let index = randoms.next().expect("a member has a mean for each random slot");
                row.iter_mut().zip(&factors).for_each(|(factor, column)| *factor = column[index]);
                member.mean[index]
            });
        }
        let mut fresh = factors.len()..;
        for (&id, row) in self.flow.draws.iter().zip(rows) {
            match pin(id) {
                Some(value) => row[sources.len()] = value,
                None => row[fresh.next().unwrap_or_default()] = 1.0,
            }
        }
        self.restart(&self.flow.tree, &Piece { weight: member.weight, sources, forms: Rc::new(forms), cuts: 0 })
    }

    fn load(&mut self, piece: &Piece) {
        self.bench.columns.reset(self.flow.ops.len(), piece.points());
        self.bench.steps.clear();
        self.bench.steps.extend(piece.sources.iter().map(Source::steps));
    }

    /// Follows a branch with another piece than the one whose values are at hand.
    pub(super) fn restart(&mut self, branch: &Branch, piece: &Piece) -> Outcome {
        self.work += piece.sources.len().pow(2);
        self.arrivals.overworked |= self.work as f64 * self.tolerance.min(1e-3) > MAX_WORK && piece.cuts > 0;
        if self.arrivals.overworked || self.limits.reached() {
            return Ok(());
        }
        self.load(piece);
        self.follow(branch, piece)
    }

    /// A node's value at the piece's centre.
    pub(super) fn centre(&mut self, piece: &Piece, id: Id) -> f64 {
        let Bench { columns, steps, .. } = &mut *self.bench;
        columns.compute(self.flow, id, &mut |id, out| piece.fill(row(self.flow, id), steps, out));
        columns.get(id)[0]
    }

    pub(super) fn fit(&mut self, piece: &Piece, id: Id) -> Fit {
        let size = self.centre(piece, id).abs();
        let column = self.bench.columns.get(id);
        Fit::new(&self.bench.steps, size, |point| column[point])
    }

    /// The left side of a test less its right side.
    fn gap(&mut self, piece: &Piece, test: Test) -> Fit {
        let size = self.centre(piece, test.left).abs().max(self.centre(piece, test.right).abs());
        let [left, right] = [test.left, test.right].map(|id| self.bench.columns.get(id));
        Fit::new(
            &self.bench.steps,
            size,
            |point| if left[point] == right[point] { 0.0 } else { left[point] - right[point] },
        )
    }

    fn follow(&mut self, branch: &Branch, piece: &Piece) -> Outcome {
        match branch {
            Branch::Test { test, span, yes, no } => {
                self.test(piece, &Fork { branch, test: *test, span, sides: [no, yes] })?;
            }
            Branch::Next(next) => self.arrive(branch, next, piece)?,
            Branch::Ask(question, then) => self.ask(branch, question, then, piece)?,
            Branch::End(.., judges) => {
                if let Some((field, place)) = self.flow.map.as_ref().zip(branch.collision()) {
                    let place = place.map(|id| self.centre(piece, id));
                    self.arrivals.tally.trails.collide(&field.map, place, piece.weight);
                }
                judges.iter().try_for_each(|judge| self.restart(judge, piece))?;
            }
            Branch::Judged(judgement) => {
                let fits = judgement.measures.iter().map(|&(_, id)| self.fit(piece, id)).collect_vec();
                if !self.refine_for(branch, piece, &fits)? {
                    let tally = &mut self.arrivals.tally;
                    self.scorer.judge(tally, judgement, piece.weight);
                    for (&(criterion, _), fit) in judgement.measures.iter().zip(&fits) {
                        self.scorer.measure(tally, judgement.guarantee, criterion, piece.weight, fit.moments());
                    }
                }
            }
            Branch::Fault(fault) => self.fail(piece, fault.clone()),
        }
        Ok(())
    }

    pub(super) fn fail(&mut self, piece: &Piece, fault: Diagnostic) {
        self.arrivals.fault.get_or_insert((0.0, fault)).0 += piece.weight;
    }

    fn test(&mut self, piece: &Piece, fork: &Fork) -> Outcome {
        let gap = self.gap(piece, fork.test);
        if gap.mean.is_nan() {
            self.fail(piece, not_a_number(fork.span));
            return Ok(());
        } else if let Some((index, error)) = self.oversight(piece, fork.test, &gap)
            && self.refine(fork.branch, piece, index, error)?
        {
            return Ok(());
        } else if let Some(sign) = if gap.is_constant() { Some(gap.mean) } else { gap.sign(&piece.sources) } {
            return self.follow(fork.side(sign), piece);
        }
        let closeness = libm::exp(-0.5 * (gap.mean / (gap.spread + 2.0 * gap.bend)).powi(2));
        // Sigma points can take a staircase for a slope, and only a flat step can be equal to something.
        let (index, error) = match fork.test.relation.is_ordering() || gap.spread == 0.0 {
            true => (gap.bendiest, gap.roughness()),
            false => (gap.steepest(), 1.0),
        };
        if self.refine(fork.branch, piece, index, closeness * error)? {
            Ok(())
        } else if gap.spread == 0.0 || !fork.test.relation.is_ordering() {
            self.follow(fork.side(gap.mean.signum()), piece)
        } else {
            self.cut(piece.clone(), fork, gap, closeness)
        }
    }

    /// Parts a piece where a linear gap is zero.
    fn cut(&mut self, mut piece: Piece, fork: &Fork, mut gap: Fit, closeness: f64) -> Outcome {
        piece.align(&mut gap.slopes);
        let share = |index: usize| gap.slopes[index].abs() / gap.spread;
        let order = (0..gap.slopes.len()).filter(|&index| share(index) > 1e-6);
        let order = order.sorted_by(|&a, &b| share(b).total_cmp(&share(a))).collect_vec();
        let mut along = order[0];
        // With several sources, the cut is slanted. Either the lesser ones are ignored, or all are taken for normal.
        if let Some(&second) = order.get(1) {
            let slant = 1.0 - share(along).powi(2);
            let bounded = order.iter().copied().filter(|&index| !piece.sources[index].is_free()).collect_vec();
            let ignores = bounded[0] == along && slant < 0.15;
            let (index, error) = if ignores { (second, slant) } else { (bounded[0], 0.2 * share(bounded[0]).powi(3)) };
            if self.refine(fork.branch, &piece, index, closeness * error)? {
                return Ok(());
            } else if !ignores {
                bounded.into_iter().for_each(|index| piece.free(index));
                piece.align(&mut gap.slopes);
                along = gap.steepest();
            }
        }
        let (source, slope) = (piece.sources[along], gap.slopes[along]);
        let (offset, [below, above]) = (-gap.mean / slope, source.reach());
        if offset <= -below || offset >= above {
            return self.restart(fork.side(gap.mean), &piece);
        }
        let is_straight = gap.roughness() < STRAIGHT && piece.cuts < MAX_CUTS;
        let at = source.mean + offset * source.sd;
        self.part(&piece, along, at, self.tolerance / 16.0, &mut |this, part, is_above| {
            // The part's sigma points lie further out, and may show a corner that the piece's missed.
            this.load(part);
            let is_bent = is_straight && this.gap(part, fork.test).roughness() > 10.0 * STRAIGHT;
            this.follow(if is_bent { fork.branch } else { fork.side(if is_above { slope } else { -slope }) }, part)
        })
    }

    /// Cuts a source at a point. A piece lighter than `least` goes to one side whole, by the sides' odds, which keeps
    /// the work bounded and is right on average.
    fn part(
        &mut self,
        piece: &Piece,
        index: usize,
        at: f64,
        least: f64,
        go_on: &mut dyn FnMut(&mut Self, &Piece, bool) -> Outcome,
    ) -> Outcome {
        let (mut below, parts) = piece.sources[index].cut(at);
        if !(NEGLIGIBLE..=1.0 - NEGLIGIBLE).contains(&below) {
            return go_on(self, piece, below < 0.5);
        } else if piece.weight < least {
            self.arrivals.gambled += piece.weight * piece.weight;
            below = f64::from(self.chooser.f64() < below);
        }
        for (is_above, share) in [(false, below), (true, 1.0 - below)].into_iter().filter(|(_, share)| *share > 0.0) {
            let mut part = Piece { weight: piece.weight * share, cuts: piece.cuts + 1, ..piece.clone() };
            part.sources[index] = parts[usize::from(is_above)];
            go_on(self, &part, is_above)?;
        }
        Ok(())
    }

    /// Follows a branch with the halves of a piece, if the whole would have too large an error. Tells whether it did.
    pub(super) fn refine(
        &mut self,
        branch: &Branch,
        piece: &Piece,
        index: usize,
        error: f64,
    ) -> Result<bool, Diagnostic> {
        let is_needed = piece.cuts < MAX_CUTS && (error > COARSE || error * piece.weight > self.tolerance);
        if is_needed {
            let (at, least) = (piece.sources[index].mean, self.tolerance);
            let piece = &Piece { cuts: piece.cuts + 1, ..piece.clone() };
            self.part(piece, index, at, least, &mut |this, half, _| this.restart(branch, half))?;
        }
        Ok(is_needed)
    }

    /// Refines a piece until these functions over it are close to a Gaussian.
    pub(super) fn refine_for(&mut self, branch: &Branch, piece: &Piece, fits: &[Fit]) -> Result<bool, Diagnostic> {
        let mut worst = (0.0, 0);
        let mut consider = |error: f64, index| worst = if error > worst.0 { (error, index) } else { worst };
        fits.iter().for_each(|fit| consider(fit.roughness(), fit.bendiest));
        for (index, source) in piece.sources.iter().enumerate().filter(|(_, source)| !source.is_free()) {
            let shares = fits.iter().filter(|fit| fit.spread > 0.0).map(|fit| (fit.slopes[index] / fit.spread).powi(2));
            consider(source.oddness() * shares.fold(0.0, f64::max), index);
        }
        self.refine(branch, piece, worst.1, worst.0)
    }

    fn arrive(&mut self, branch: &Branch, next: &Next, piece: &Piece) -> Outcome {
        let flow = self.bench.flows.get(self.scorer.system, next.state)?;
        let Bench { columns, steps, schedules, .. } = &mut *self.bench;
        let schedule = schedules.entry(std::ptr::from_ref(next).addr()).or_insert_with(|| {
            let read = next.values.iter().zip(&flow.reads).filter_map(|(&id, is_read)| is_read.then_some(id));
            needed(&self.flow.ops, read).into_iter().positions(|is_needed| is_needed).rev().collect()
        });
        columns.compute_all(self.flow, schedule, &mut |id, out| piece.fill(row(self.flow, id), steps, out));
        let fit = |(&id, &is_read)| if is_read { self.fit(piece, id) } else { Fit::default() };
        let fits = next.values.iter().zip(&flow.reads).map(fit).collect_vec();
        if self.refine_for(branch, piece, &fits)? {
            return Ok(());
        }
        for (name, id) in next.watched.iter().filter(|_| self.scorer.times.is_some()) {
            let (times, moments) = ([self.centre(piece, CLOCK), fits[CLOCK].mean], self.fit(piece, *id).moments());
            self.scorer.track(&mut self.arrivals.tally, name, times, piece.weight, moments);
        }
        let slots = fits.iter().map(|fit| (fit.moments().1 == 0.0).then(|| fit.mean.to_bits())).collect_vec();
        let random = fits.iter().zip(&slots).filter(|(_, exact)| exact.is_none()).map(|(fit, _)| fit).collect_vec();
        if random.len() > MAX_RANDOM {
            self.arrivals.overworked = true;
            return Ok(());
        }
        self.arrivals.members.push((Key { state: next.state, slots }, Member::of(piece.weight, &random)));
        Ok(())
    }
}

/// The row of a slot or a draw in a piece's forms.
fn row(flow: &Flow, id: Id) -> usize {
    flow.draws.binary_search(&id).map_or(id, |draw| flow.slots.len() + draw)
}

/// A branch that is a test.
struct Fork<'a> {
    branch: &'a Branch,
    test: Test,
    span: &'a Span,
    /// Where it leads if the test fails, and if it passes.
    sides: [&'a Branch; 2],
}

impl Fork<'_> {
    fn side(&self, gap: f64) -> &Branch {
        self.sides[usize::from(self.test.relation.holds(gap, 0.0))]
    }
}
