//! The flow functions against a plain interpreter of the processes, on random systems.

use std::collections::HashMap;
use std::fmt;

use fastrand::Rng;
use itertools::Itertools;
use skillcheck::pars::{Noise, draw};

use super::{predict, sampler};

const PROCESSES: usize = 3;
const HORIZON: u64 = 12;
const RUNS: u64 = 70;

/// Each definition has the parameters `v0` and `v1`, and results shadow them.
type Variables = [f64; 2];

/// `a * v0 + b * v1 + c`. Halves keep the arithmetic exact, and make ties common.
#[derive(Clone, Copy)]
struct Sum([f64; 3]);

#[derive(Clone)]
enum Term {
    End(bool),
    Delay(u64),
    /// Delays by the first variable, rounded down and held between 0 and 2.
    Dawdle,
    Ran(Option<Noise>, usize),
    In(usize, usize),
    Out(usize, Sum),
    Compare(&'static str, Sum, Sum),
    Call(usize, [Sum; 2]),
    Join(char, Box<Term>, Box<Term>),
}

impl Sum {
    fn random(rng: &mut Rng) -> Self {
        Self([0; 3].map(|_| f64::from(rng.i8(-2..=2)) / 2.0))
    }

    fn value(self, [v0, v1]: Variables) -> f64 {
        self.0[0] * v0 + self.0[1] * v1 + self.0[2]
    }
}

impl fmt::Display for Sum {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} * v0 + {} * v1 + {}", self.0[0], self.0[1], self.0[2])
    }
}

impl fmt::Display for Term {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::End(stops) => f.write_str(if *stops { "Stop" } else { "Abort" }),
            Self::Delay(time) => write!(f, "Delay<{time}>"),
            Self::Dawdle => f.write_str("Delay<clamp(floor(v0), 0, 2)>"),
            Self::Ran(Some(Noise::Normal), v) => write!(f, "Ran<normal(0, 1)><v{v}>"),
            Self::Ran(Some(Noise::Uniform), v) => write!(f, "Ran<uniform(0, 1)><v{v}>"),
            Self::Ran(None, v) => write!(f, "Ran<mixture(1, normal(0, 1), 3, uniform(0, 1))><v{v}>"),
            Self::In(port, v) => write!(f, "In<c{port}><v{v}>"),
            Self::Out(port, value) => write!(f, "Out<c{port}, {value}>"),
            Self::Compare(name, left, right) => write!(f, "{name}<{left}, {right}>"),
            Self::Call(process, [first, second]) => write!(f, "P{process}<{first}, {second}>"),
            Self::Join(operator, left, right) => write!(f, "({left} {operator} {right})"),
        }
    }
}

fn join(operator: char, left: Term, right: Term) -> Term {
    Term::Join(operator, left.into(), right.into())
}

/// A term of process `own`, which writes to its own port and reads the next one's.
fn random_term(rng: &mut Rng, own: usize, depth: usize) -> Term {
    if depth > 0 && rng.u8(..5) > 0 {
        let (left, right) = (random_term(rng, own, depth - 1), random_term(rng, own, depth - 1));
        return join([';', ';', '|', '|', '#'][rng.usize(..5)], left, right);
    }
    match rng.u8(..16) {
        0 => Term::End(rng.bool()),
        1..=2 => Term::Delay(rng.u64(..3)),
        3 => Term::Dawdle,
        4..=8 => Term::Ran([Some(Noise::Normal), Some(Noise::Uniform), None][rng.usize(..3)], rng.usize(..2)),
        9 => Term::In((own + 1) % PROCESSES, rng.usize(..2)),
        10 => Term::Out(own, Sum::random(rng)),
        11 => join('#', Term::Out(own, Sum::random(rng)), Term::Delay(1)),
        _ => {
            Term::Compare(["Eq", "Neq", "Gtr", "Gte", "Lss", "Lte"][rng.usize(..6)], Sum::random(rng), Sum::random(rng))
        }
    }
}

enum Live<'a> {
    Ended(bool, Variables),
    /// With the time at which it began.
    Basic(&'a Term, Variables, u64),
    Then(Box<Live<'a>>, &'a Term),
    /// With the variables from before its branches.
    Pair(char, Box<[Live<'a>; 2]>, Variables),
}

struct Run<'a> {
    bodies: &'a [Term],
    time: u64,
    draws: Box<dyn FnMut(Noise) -> f64>,
    latest: [Variables; PROCESSES],
}

impl<'a> Live<'a> {
    fn basics(&mut self) -> Vec<&mut Self> {
        match self {
            Self::Ended(..) => vec![],
            Self::Basic(..) => vec![self],
            Self::Then(first, _) => first.basics(),
            Self::Pair(_, both, _) => both.iter_mut().flat_map(Self::basics).collect(),
        }
    }
}

impl<'a> Run<'a> {
    fn start(&mut self, term: &'a Term, variables: Variables) -> Live<'a> {
        match term {
            Term::Call(process, arguments) => {
                self.latest[*process] = arguments.map(|argument| argument.value(variables));
                self.start(&self.bodies[*process], self.latest[*process])
            }
            Term::Join(';', first, rest) => Live::Then(self.start(first, variables).into(), rest),
            Term::Join(operator, left, right) => {
                Live::Pair(*operator, [self.start(left, variables), self.start(right, variables)].into(), variables)
            }
            _ => Live::Basic(term, variables, self.time),
        }
    }

    fn settle(&mut self, live: Live<'a>) -> Live<'a> {
        match live {
            Live::Then(first, rest) => match self.settle(*first) {
                Live::Ended(true, variables) => self.start(rest, variables),
                aborted @ Live::Ended(..) => aborted,
                running => Live::Then(running.into(), rest),
            },
            Live::Pair(operator, both, variables) => match (operator, both.map(|side| self.settle(side))) {
                ('#', [Live::Ended(stops, _), _] | [_, Live::Ended(stops, _)]) => Live::Ended(stops, variables),
                (_, [Live::Ended(left, _), Live::Ended(right, _)]) => Live::Ended(left || right, variables),
                (_, both) => Live::Pair(operator, both.into(), variables),
            },
            _ => live,
        }
    }

    /// Makes a move or lets a second pass, unless the system has a race or a deadlock.
    fn step(&mut self, system: &mut Live<'a>) -> Option<()> {
        let mut basics = system.basics();
        let parts =
            |live: &&mut Live<'a>| if let Live::Basic(term, v, since) = **live { (term, v, since) } else { panic!() };
        let (all, mut ports) = (basics.iter().map(parts).collect_vec(), HashMap::new());
        for (at, (term, ..)) in all.iter().enumerate() {
            if let Term::In(port, _) | Term::Out(port, _) = term {
                ports.insert((*port, matches!(term, Term::In(..))), at).is_none().then_some(())?;
            }
        }
        for (at, &(term, mut variables, since)) in all.iter().enumerate() {
            let stops = match *term {
                Term::End(stops) => stops,
                Term::Delay(time) if since + time == self.time => true,
                Term::Dawdle if since + variables[0].floor().clamp(0.0, 2.0) as u64 == self.time => true,
                Term::Ran(noise, v) => {
                    let part = || if 4.0 * (self.draws)(Noise::Uniform) < 1.0 { Noise::Normal } else { Noise::Uniform };
                    let noise = noise.unwrap_or_else(part);
                    variables[v] = (self.draws)(noise);
                    true
                }
                Term::Compare(name, left, right) => {
                    let (a, b) = (left.value(variables), right.value(variables));
                    let all = [
                        ("Eq", a == b),
                        ("Neq", a != b),
                        ("Gtr", a > b),
                        ("Gte", a >= b),
                        ("Lss", a < b),
                        ("Lte", a <= b),
                    ];
                    all.contains(&(name, true))
                }
                Term::In(port, _) | Term::Out(port, _) => {
                    let Some((&reader, &writer)) = ports.get(&(port, true)).zip(ports.get(&(port, false))) else {
                        continue;
                    };
                    let ((&Term::In(_, v), mut read, _), (&Term::Out(_, value), written, _)) =
                        (all[reader], all[writer])
                    else {
                        panic!()
                    };
                    read[v] = value.value(written);
                    (*basics[reader], *basics[writer]) = (Live::Ended(true, read), Live::Ended(true, written));
                    return Some(());
                }
                _ => continue,
            };
            *basics[at] = Live::Ended(stops, variables);
            return Some(());
        }
        self.time += 1;
        all.iter().any(|(term, ..)| matches!(term, Term::Delay(_) | Term::Dawdle)).then_some(())
    }
}

/// Whether the run meets each criterion of the test's guarantee, unless it has a fault.
fn interpret(bodies: &[Term], system: &Term, seed: u64, run: u64) -> Option<[bool; 6]> {
    let mut indices = 0..;
    let draws = Box::new(move |noise| draw(noise, seed, run, indices.next().unwrap()));
    let mut run = Run { bodies, time: 0, draws, latest: [[0.0; 2]; PROCESSES] };
    let mut live = run.start(system, [0.0; 2]);
    while run.time <= HORIZON && !matches!(live, Live::Ended(..)) {
        run.step(&mut live)?;
        live = run.settle(live);
    }
    let ends = |status, by| matches!(live, Live::Ended(stops, _) if stops == status) && run.time <= by;
    let [p0, p1, p2] = run.latest;
    Some([ends(true, HORIZON), ends(true, 3), ends(false, 5), p0[0] > 0.25, p1[1] <= p2[0], p2[1] == 0.0])
}

#[test]
fn random_systems_run_as_the_plain_interpreter_runs_them() {
    let (mut varied, mut faulty) = (0, 0);
    for seed in 0..400 {
        let rng = &mut Rng::with_seed(seed);
        let body = |own| {
            let again = join(';', Term::Delay(rng.u64(1..3)), Term::Call(own, [Sum::random(rng), Sum::random(rng)]));
            let (first, guard, exit) = (random_term(rng, own, 2), random_term(rng, own, 1), random_term(rng, own, 1));
            join(';', first, if rng.bool() { again } else { join('|', exit, join(';', guard, again)) })
        };
        let bodies = (0..PROCESSES).map(body).collect_vec();
        let calls =
            (0..PROCESSES).map(|process| Term::Call(process, [Sum::random(rng), Sum::random(rng)])).collect_vec();
        let system = calls.into_iter().reduce(|left, right| join(['#', '|'][rng.usize(..2)], left, right)).unwrap();
        let definitions = bodies.iter().enumerate().map(|(own, body)| format!("P{own}<v0, v1> = {body}\n")).join("");
        let text = format!(
            "{definitions}system Let<0><v0> ; Let<0><v1> ; {system}
             guarantee all: P(stops within {HORIZON} and stops within 3 and aborts within 5
                              and P0.v0 > 0.25 and P1.v1 <= P2.v0 and P2.v1 == 0) >= 0.5"
        );
        let plain: Option<Vec<_>> = (0..RUNS).map(|run| interpret(&bodies, &system, seed, run)).collect();
        match (predict(&text, &sampler(RUNS, seed)), plain) {
            (Ok(prediction), Some(runs)) => {
                let found = prediction.guarantees[0].criteria.iter().map(|it| it.probability.sampler.unwrap());
                let shares = (0..6).map(|at| runs.iter().filter(|met| met[at]).count() as f64 / RUNS as f64);
                assert_eq!(found.collect_vec(), shares.collect_vec(), "seed {seed}\n{text}");
                varied += usize::from(!runs.iter().all_equal());
            }
            (Err(error), None) if ["deadlock", "ready at once"].iter().any(|it| error.to_string().contains(it)) => {
                faulty += 1
            }
            (found, plain) => panic!("seed {seed}: {:?}, but plainly {:?}\n{text}", found.err(), plain.map(|_| "fine")),
        }
    }
    assert!(varied > 50 && faulty > 20, "{varied} varied, {faulty} faulty");
}
