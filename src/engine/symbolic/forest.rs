//! Multi-valued decision diagrams, shared in one table.
//!
//! Every path has a node for each level. Edges carry costs, which add up along a path (Ciardo and Siminiceanu's EV+MDD),
//! so a diagram is a set of markings with a distance for each. A plain set is one whose costs are all zero.

use std::sync::atomic::Ordering::Relaxed;

use super::cache::{Cache, Key};
use super::meter::{Meter, Stop};
use crate::engine::budget::{Account, Budget};
use crate::engine::pages::Pages;

/// A diagram whose cheapest path costs nothing. A node's number is greater than its children's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Node(pub u32);

impl Node {
    pub const EMPTY: Self = Self(0);
    /// What is below the last level.
    pub const END: Self = Self(1);
    /// As a constraint: every marking, reachable or not.
    pub const ANY: Self = Self(u32::MAX);
}

/// A diagram, with a cost added to all of it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Edge {
    pub node: Node,
    pub cost: u32,
}

impl Edge {
    pub const EMPTY: Self = Self { node: Node::EMPTY, cost: 0 };

    pub fn plus(self, cost: u32) -> Self {
        Self { cost: self.cost + cost, ..self }
    }
}

impl From<Node> for Edge {
    fn from(node: Node) -> Self {
        Self { node, cost: 0 }
    }
}

/// Where one value of a node leads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Branch {
    pub value: u32,
    pub edge: Edge,
}

/// The first word of a cache key.
#[derive(Clone, Copy)]
pub enum Operation {
    Union = 1,
    And,
    Minus,
    Links,
    Cheapest,
    Nearest,
    Step,
    Saturate = 8,
    Fire = 16,
}

pub struct Forest<'a> {
    /// Where each node's branches begin, and then their total.
    starts: Vec<u32>,
    /// Each node's are sorted by value, and none is empty.
    branches: Vec<Branch>,
    /// Hashes and nodes, by open addressing.
    unique: Pages<'a, [u32; 2]>,
    /// The branches of the nodes that are being built.
    pub stack: Vec<Branch>,
    cache: Cache<'a>,
    pub meter: Meter<'a>,
    account: Account<'a>,
}

impl<'a> Forest<'a> {
    pub fn new(budget: &'a Budget) -> Result<Self, Stop> {
        Ok(Self {
            starts: vec![0; 3],
            branches: Vec::new(),
            unique: Pages::zeroed(1 << 10, budget)?,
            stack: Vec::new(),
            cache: Cache::new(budget)?,
            meter: Meter::new(budget),
            account: budget.account(),
        })
    }

    /// Begins an operation, which may do this much work, or any amount.
    pub fn begin(&mut self, allowed: Option<u64>) {
        self.stack.clear();
        self.meter.allow(allowed);
    }

    /// The number of branches, live or not.
    pub fn size(&self) -> usize {
        self.branches.len()
    }

    /// The positions of a node's branches, for loops that add to the forest as they go.
    #[inline]
    pub fn span(&self, node: Node) -> std::ops::Range<usize> {
        self.starts[node.0 as usize] as usize..self.starts[node.0 as usize + 1] as usize
    }

    #[inline]
    pub fn branch(&self, at: usize) -> Branch {
        self.branches[at]
    }

    #[inline]
    pub fn branches(&self, node: Node) -> &[Branch] {
        &self.branches[self.span(node)]
    }

    #[inline]
    pub fn child(&self, node: Node, value: u32) -> Edge {
        if node == Node::ANY {
            return node.into();
        }
        let branches = self.branches(node);
        position(branches, value).map_or(Edge::EMPTY, |at| branches[at].edge)
    }

    /// The cost of a marking, given level by level, if the diagram has it.
    pub fn cost(&self, node: Node, mut values: impl Iterator<Item = u32>) -> Option<u32> {
        let descend =
            |at: Edge, value| Some(self.child(at.node, value).plus(at.cost)).filter(|it| it.node != Node::EMPTY);
        Some(values.try_fold(Edge::from(node), descend)?.cost)
    }

    /// The set of one marking.
    pub fn only(&mut self, mut values: impl DoubleEndedIterator<Item = u32>) -> Result<Node, Stop> {
        values.try_rfold(Node::END, |below, value| {
            self.push(value, below.into());
            Ok(self.make(self.stack.len() - 1)?.node)
        })
    }

    /// The cached result for `key`, or else what `compute` gives.
    #[inline(always)]
    pub fn cached<T: AsMut<Self>>(
        owner: &mut T,
        key: Key,
        compute: impl FnOnce(&mut T) -> Result<Edge, Stop>,
    ) -> Result<Edge, Stop> {
        if let Some(result) = owner.as_mut().cache.get(key) {
            return Ok(result);
        }
        owner.as_mut().meter.tick()?;
        let result = compute(owner)?;
        let forest = owner.as_mut();
        // A long operation needs all that it has worked out. Short ones are faster with a small cache.
        let nodes = forest.starts.len();
        let wanted = (forest.meter.spent() as usize).min(64 * nodes).min(1 << 23).max(nodes);
        forest.cache.put(key, result, wanted + (1 << 16));
        Ok(result)
    }

    /// Adds a branch to the node being built, unless it leads nowhere.
    #[inline]
    pub fn push(&mut self, value: u32, edge: Edge) {
        if edge.node != Node::EMPTY {
            self.stack.push(Branch { value, edge });
        }
    }

    /// Adds a branch at some place on the stack. One counter's values alone can fill the memory.
    #[inline]
    pub fn insert(&mut self, at: usize, branch: Branch) -> Result<(), Stop> {
        self.stack.insert(at, branch);
        if self.stack.len().is_multiple_of(1 << 16) { self.charge() } else { Ok(()) }
    }

    /// The node whose branches are on the stack from `base` up, which are popped.
    pub fn make(&mut self, base: usize) -> Result<Edge, Stop> {
        let branches = &mut self.stack[base..];
        let Some(cost) = branches.iter().map(|branch| branch.edge.cost).min() else { return Ok(Edge::EMPTY) };
        branches.iter_mut().for_each(|branch| branch.edge.cost -= cost);
        let hash = hash(branches);
        let mut slot = hash as usize & (self.unique.len() - 1);
        let node = loop {
            match self.unique[slot] {
                [_, 0] => break self.add(base, slot, hash)?,
                [held, node] if held == hash && *self.branches(Node(node)) == self.stack[base..] => break Node(node),
                _ => slot = (slot + 1) & (self.unique.len() - 1),
            }
        };
        self.stack.truncate(base);
        Ok(Edge { node, cost })
    }

    fn add(&mut self, base: usize, slot: usize, hash: u32) -> Result<Node, Stop> {
        let node = Node(self.starts.len() as u32 - 1);
        let end = u32::try_from(self.branches.len() + self.stack.len() - base).map_err(|_| Stop::Memory)?;
        if end >> 12 != self.starts[node.0 as usize] >> 12 {
            self.charge()?;
        }
        if self.starts.len() * 2 > self.unique.len() {
            let larger = Pages::zeroed(2 * self.unique.len(), self.meter.budget)?;
            let entries = std::mem::replace(&mut self.unique, larger);
            entries.iter().filter(|[_, node]| *node != 0).for_each(|&entry| self.enter(entry));
            self.enter([hash, node.0]);
        } else {
            self.unique[slot] = [hash, node.0];
        }
        self.branches.extend_from_slice(&self.stack[base..]);
        self.starts.push(end);
        Ok(node)
    }

    fn charge(&mut self) -> Result<(), Stop> {
        self.meter.budget.progress().nodes.fetch_max(self.starts.len() as u64, Relaxed);
        Ok(self
            .account
            .set((self.branches.len() + self.stack.len()) * size_of::<Branch>() + size_of_val(&self.starts[..]))?)
    }

    fn enter(&mut self, entry: [u32; 2]) {
        let mut slot = entry[0] as usize & (self.unique.len() - 1);
        while self.unique[slot][1] != 0 {
            slot = (slot + 1) & (self.unique.len() - 1);
        }
        self.unique[slot] = entry;
    }

    /// Drops every node that the roots do not lead to. The rest move down in place, and the roots are renumbered.
    pub fn collect(&mut self, roots: &mut [Node]) {
        let mut renumbered = vec![Node::EMPTY; self.starts.len() - 1];
        roots.iter().for_each(|root| renumbered[root.0 as usize] = Node::END);
        for node in (2..renumbered.len()).rev() {
            if renumbered[node] != Node::EMPTY {
                self.branches(Node(node as u32)).iter().for_each(|it| renumbered[it.edge.node.0 as usize] = Node::END);
            }
        }
        renumbered[..2].copy_from_slice(&[Node::EMPTY, Node::END]);
        self.unique.fill([0; 2]);
        let (starts, mut end) = (std::mem::replace(&mut self.starts, vec![0; 3]), 0);
        for node in 2..renumbered.len() {
            if renumbered[node] != Node::EMPTY {
                let start = end;
                for at in starts[node]..starts[node + 1] {
                    let Branch { value, edge } = self.branches[at as usize];
                    self.branches[end] =
                        Branch { value, edge: Edge { node: renumbered[edge.node.0 as usize], ..edge } };
                    end += 1;
                }
                renumbered[node] = Node(self.starts.len() as u32 - 1);
                self.starts.push(end as u32);
                self.enter([hash(&self.branches[start..end]), renumbered[node].0]);
            }
        }
        roots.iter_mut().for_each(|root| *root = renumbered[root.0 as usize]);
        self.cache.clear(4 * self.starts.len() + (1 << 19));
        self.branches.truncate(end);
        self.branches.shrink_to(4 * end + (1 << 20));
        // It has shrunk, so it fits if it did before; and if it did not, the next node says so.
        let _ = self.charge();
    }
}

/// Where sorted branches have a value, or would have it. Values mostly come without gaps.
#[inline(always)]
pub fn position(branches: &[Branch], value: u32) -> Result<usize, usize> {
    let (Some(first), Some(last)) = (branches.first(), branches.last()) else { return Err(0) };
    let guess = value.wrapping_sub(first.value) as usize;
    match branches.get(guess) {
        Some(branch) if branch.value == value => Ok(guess),
        _ if value < first.value => Err(0),
        _ if value > last.value => Err(branches.len()),
        _ => branches.binary_search_by_key(&value, |branch| branch.value),
    }
}

#[inline(always)]
fn hash(branches: &[Branch]) -> u32 {
    let hash = branches.iter().fold(0_u64, |hash, Branch { value, edge }| {
        let word = u64::from(edge.node.0) << 32 | u64::from(value ^ edge.cost.rotate_left(16));
        (hash.rotate_left(26) ^ word).wrapping_mul(0xf135_7aea_2e62_a9c5)
    });
    ((hash ^ hash >> 32).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) as u32
}

impl<'a> AsMut<Forest<'a>> for Forest<'a> {
    fn as_mut(&mut self) -> &mut Self {
        self
    }
}
