//! The forecast from every marking of a game, worked out backward from its hazards.

use super::diagrams::{Diagrams, Set};
use super::forest::Node;
use super::meter::Stop;
use super::region::Region;
use super::saturation::Reach;
use super::system::{BACKWARD, FORWARD, System};
use super::{explore, on_deep_stack};
use crate::engine::budget::Budget;
use crate::engine::temporal::Space;
use crate::engine::{Forecast, Game, Limit, Outlook, Situation};
use crate::net::{Marking, Net, Transition};

/// The work that one hazard may take over all valid markings, before the tables settle for the reachable ones.
const WIDE_WORK: u64 = 1 << 21;
/// The work that one hazard's distances may take over those, before the longer ones are left unknown.
const LAYER_WORK: u64 = 1 << 23;

pub struct Tables {
    reachable: Region,
    /// The markings that have answers, unless all valid ones do. No possible step leaves them.
    domain: Option<Region>,
    hazards: Vec<Regions>,
}

struct Regions {
    distances: Distances,
    inevitable: Region,
    exposed: Region,
}

/// A marking's distance is the position of the first region that has it, plus its cost there.
struct Distances {
    regions: Vec<Region>,
    /// Whether the markings in none of them never meet the hazard, rather than being too far to tell.
    whole: bool,
}

impl Tables {
    /// Covers all that possible steps lead to from the initial marking and from `strays`, and more if that is cheap.
    pub fn new(game: &Game, strays: &[Marking], budget: &Budget) -> Result<Self, Limit> {
        if game.net.state_groups().next().is_none() {
            return Err(Limit::Beyond("there is no resource or skill".to_owned()));
        }
        let net = with_unexpected_steps(game);
        on_deep_stack(&net, || {
            let mut space = explore(&net, budget)?;
            let (mut domain, everything) = (space.all(), space.set(everything)?);
            let reachable = Region::of(&space.system, domain.node(), everything.node())?;
            if strays.is_empty() {
                let valid = space.filter(&everything, &game.valid)?;
                match regions(&mut space, game, &valid, WIDE_WORK, Distances::saturated) {
                    Err(Limit::Memory) => {}
                    hazards => return Ok(Self { reachable, domain: None, hazards: hazards? }),
                }
            } else {
                for stray in strays {
                    let stray = space.only(stray)?;
                    domain = space.or(&domain, &stray)?;
                }
                domain = space
                    .set(|it| Ok(it.mover(FORWARD, Reach::Closure).saturate(0, domain.node(), Node::ANY)?.node))?;
            }
            let hazards = regions(&mut space, game, &domain, u64::MAX, Distances::layered)?;
            Ok(Self { reachable, domain: Some(Region::of(&space.system, domain.node(), everything.node())?), hazards })
        })?
    }

    pub fn is_reachable(&self, marking: &[u32]) -> bool {
        self.reachable.contains(marking)
    }

    /// Whether it has answers for a valid marking.
    pub fn covers(&self, marking: &[u32]) -> bool {
        self.domain.as_ref().is_none_or(|domain| domain.contains(marking))
    }

    pub fn distance(&self, hazard: usize, marking: &[u32]) -> Option<u32> {
        self.hazards[hazard].distances.of(marking)
    }

    pub fn forecast(&self, Situation { present, next }: Situation) -> Vec<Forecast> {
        let forecasts = self.hazards.iter().map(|Regions { distances, inevitable, exposed }| {
            let onward = |marking: &[u32], expected| Some(1 + distances.of(marking).filter(|_| expected)?);
            let by_steps = || next.each(onward).flatten().min();
            let after = next.each(|marking, _| Outlook {
                inevitable: Some(inevitable.contains(marking)),
                exposed: Some(exposed.contains(marking)),
            });
            let distance = present.map_or_else(by_steps, |present| distances.of(present));
            Forecast { distance: (distances.whole || distance.is_some()).then_some(distance), after: after.collect() }
        });
        forecasts.collect()
    }
}

/// The game's net, followed by a wider copy of each transition that is possible where it is not expected.
fn with_unexpected_steps(game: &Game) -> Net {
    let mut net = Net::clone(&game.net);
    let wider = game.net.transitions.iter().zip(&game.possible).filter(|(it, guard)| it.guard != **guard);
    net.transitions.extend(wider.map(|(it, guard)| Transition { guard: guard.clone(), ..it.clone() }));
    net
}

/// Every marking, reachable or not.
fn everything(System { forest, encoding, net, .. }: &mut System) -> Result<Node, Stop> {
    encoding.order.iter().try_rfold(Node::END, |below, &group| {
        let base = forest.stack.len();
        (0..=net[group].max()).for_each(|value| forest.push(value, below.into()));
        Ok(forest.make(base)?.node)
    })
}

/// Each hazard's regions within a domain, unless one takes more than the work allowed.
fn regions(
    space: &mut Diagrams,
    game: &Game,
    domain: &Set,
    work: u64,
    distances: fn(&mut Diagrams, &Set, &Set) -> Result<Distances, Limit>,
) -> Result<Vec<Regions>, Limit> {
    let hazards = game.hazards.iter().map(|hazard| {
        space.ration(work);
        let met = space.filter(domain, hazard)?;
        space.system.follow(game.uncontrollable())?;
        let exposed = space.until(domain, &met)?;
        space.system.follow(game.net.transition_ids())?;
        let clear = space.minus(domain, &met)?;
        let moving = space.before(&clear, domain)?;
        let stuck = space.minus(&clear, &moving)?;
        let escaping = space.stay(&clear, &stuck)?;
        let inevitable = space.minus(domain, &escaping)?;
        let distances = distances(space, &met, domain)?;
        let region = |set: Set| Region::of(&space.system, set.node(), domain.node());
        Ok(Regions { distances, inevitable: region(inevitable)?, exposed: region(exposed)? })
    });
    hazards.collect()
}

impl Distances {
    fn of(&self, marking: &[u32]) -> Option<u32> {
        self.regions.iter().zip(0..).find_map(|(region, steps)| Some(steps + region.cost(marking)?))
    }

    /// All at once, which is quickest where it works.
    fn saturated(space: &mut Diagrams, met: &Set, domain: &Set) -> Result<Self, Limit> {
        let costs =
            space.set(|it| Ok(it.mover(BACKWARD, Reach::Distance).saturate(0, met.node(), domain.node())?.node))?;
        Ok(Self { regions: vec![Region::of(&space.system, costs.node(), domain.node())?], whole: true })
    }

    /// Step by step, so that the short ones are known even where the long ones are too costly.
    fn layered(space: &mut Diagrams, met: &Set, domain: &Set) -> Result<Self, Limit> {
        space.ration(LAYER_WORK);
        let (mut regions, mut within) = (Vec::new(), met.clone());
        loop {
            regions.push(Region::of(&space.system, within.node(), domain.node())?);
            match space.before(domain, &within).and_then(|before| space.or(&before, &within)) {
                Ok(wider) if wider == within => return Ok(Self { regions, whole: true }),
                Err(Limit::Memory) => return Ok(Self { regions, whole: false }),
                wider => within = wider?,
            }
        }
    }
}
