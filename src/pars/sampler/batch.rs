//! One batch of runs on its way through a flow.

use super::kernel::Kernel;
use super::lanes::Lanes;
use super::{Worker, random};
use crate::pars::flow::{Branch, CLOCK, Flow, Id, Next, Op, not_a_number};
use crate::pars::tally::{Scorer, Tally};
use crate::pars::trails::TRACED_RUNS;
use crate::source::Diagnostic;

pub(super) struct Batch<'a, 'b> {
    pub worker: &'b mut Worker<'a>,
    pub scorer: &'a Scorer<'a>,
    pub flow: &'b Flow,
    pub tally: &'b mut Tally,
    pub tracks: bool,
}

impl Batch<'_, '_> {
    pub fn compute(&mut self, id: Id) {
        let (Worker { columns, streams, .. }, flow) = (&mut *self.worker, self.flow);
        columns.compute(flow, id, &mut |id, out| {
            let Op::Draw(noise, index) = flow.ops[id] else { unreachable!("slots and answers are loaded first") };
            random::fill(noise, streams, index, out);
        });
    }

    pub fn follow(&mut self, branch: &Branch, lanes: &Lanes) -> Result<(), Diagnostic> {
        match branch {
            _ if lanes.is_empty() => {}
            Branch::Test { test, span, yes, no } => {
                self.compute(test.left);
                self.compute(test.right);
                let columns = &self.worker.columns;
                let parts = lanes.part(columns.get(test.left), test.relation, columns.get(test.right));
                let [passed, failed] = parts.ok_or_else(|| not_a_number(span))?;
                if let Some(place) = no.collision() {
                    self.locate(place, &passed, &failed);
                }
                self.worker.tested.extend([test.left, test.right]);
                self.follow(yes, &passed)?;
                self.follow(no, &failed)?;
                self.worker.tested.truncate(self.worker.tested.len() - 2);
            }
            Branch::Next(next) => self.go_on(next, lanes)?,
            Branch::Ask(question, then) => {
                if self.ask(question, lanes)? {
                    self.follow(then, lanes)?;
                }
            }
            Branch::End(.., judges) => {
                self.worker.programs.forget(&self.worker.runs, lanes);
                judges.iter().try_for_each(|judge| self.follow(judge, lanes))?;
            }
            Branch::Judged(judgement) => {
                self.scorer.judge(self.tally, judgement, lanes.count() as f64);
                for &(criterion, id) in &judgement.measures {
                    self.compute(id);
                    let (column, guarantee) = (self.worker.columns.get(id), judgement.guarantee);
                    lanes.for_each(|lane| {
                        self.scorer.measure(self.tally, guarantee, criterion, 1.0, (column[lane], 0.0))
                    });
                }
            }
            Branch::Fault(fault) => return Err(fault.clone()),
        }
        Ok(())
    }

    fn go_on(&mut self, next: &Next, lanes: &Lanes) -> Result<(), Diagnostic> {
        let flow = self.worker.flows.get(self.scorer.system, next.state)?;
        if self.tracks {
            self.track(next, lanes);
        }
        let Worker { columns, pools, runs, streams, chosen, tested, kernels, tiles, .. } = &mut *self.worker;
        let kernel = kernels.entry(std::ptr::from_ref(next).addr()).or_insert_with(|| {
            let outputs = next.values.iter().copied().enumerate().filter(|(slot, _)| flow.reads[*slot]);
            Kernel::new(&self.flow.ops, tested, &outputs.collect::<Vec<_>>())
        });
        let pool = pools.entry(next.state).or_default();
        let earlier = pool.runs.len();
        pool.slots.resize_with(next.values.len(), Vec::new);
        chosen.clear();
        if lanes.count() == runs.len() {
            chosen.extend(0..runs.len());
            pool.runs.extend_from_slice(runs);
            pool.streams.extend_from_slice(streams);
        } else {
            lanes.for_each(|lane| chosen.push(lane));
            pool.runs.extend(chosen.iter().map(|&lane| runs[lane]));
            pool.streams.extend(chosen.iter().map(|&lane| streams[lane]));
        }
        let streams = &mut pool.streams[earlier..];
        kernel.run(tiles, self.flow, columns, (chosen, streams), &mut pool.slots);
        streams.iter_mut().for_each(|stream| *stream = random::advance(*stream, next.draws));
        Ok(())
    }

    /// Notes where the runs are that have just been tested for a collision.
    fn locate(&mut self, place: [Id; 2], clear: &Lanes, collided: &Lanes) {
        let (Some(field), trails) = (&self.flow.map, &mut self.tally.trails) else { return };
        let ([x, y, times], runs) =
            ([place[0], place[1], CLOCK].map(|id| self.worker.columns.get(id)), &self.worker.runs);
        collided.for_each(|lane| trails.collide(&field.map, [x[lane], y[lane]], 1.0));
        for (lanes, collides) in [(clear, false), (collided, true)].into_iter().filter(|_| self.tracks) {
            lanes.for_each(|lane| {
                if runs[lane] < TRACED_RUNS {
                    trails.visit(&field.map, runs[lane], times[lane], [x[lane], y[lane]], collides);
                }
            });
        }
    }

    fn track(&mut self, next: &Next, lanes: &Lanes) {
        self.compute(next.values[CLOCK]);
        for (name, id) in &next.watched {
            self.compute(*id);
            let [from, to, numbers] = [CLOCK, next.values[CLOCK], *id].map(|id| self.worker.columns.get(id));
            lanes.for_each(|lane| {
                self.scorer.track(self.tally, name, [from[lane], to[lane]], 1.0, (numbers[lane], 0.0))
            });
        }
    }
}
