//! Union, intersection and difference of diagrams, and the members that cost least.

use super::forest::{Branch, Edge, Forest, Node, Operation};
use super::meter::Stop;

impl Forest<'_> {
    /// The markings of either, each at the lower of its costs.
    #[inline]
    pub fn union(&mut self, a: Edge, b: Edge) -> Result<Edge, Stop> {
        if a.node == Node::EMPTY || b.node == Node::EMPTY {
            return Ok(if a.node == Node::EMPTY { b } else { a });
        }
        let (low, high) = if (a.cost, a.node) < (b.cost, b.node) { (a, b) } else { (b, a) };
        if a.node == b.node {
            return Ok(low);
        }
        Ok(self.merge(low.node, high.node, high.cost - low.cost)?.plus(low.cost))
    }

    fn merge(&mut self, a: Node, b: Node, extra: u32) -> Result<Edge, Stop> {
        Self::cached(self, [Operation::Union as u32, a.0, b.0, extra], |forest| {
            let (base, mut left, mut right) = (forest.stack.len(), forest.span(a), forest.span(b));
            while !left.is_empty() && !right.is_empty() {
                let (x, y) = (forest.branch(left.start), forest.branch(right.start));
                let edge = match x.value.cmp(&y.value) {
                    std::cmp::Ordering::Less => x.edge,
                    std::cmp::Ordering::Equal => forest.union(x.edge, y.edge.plus(extra))?,
                    std::cmp::Ordering::Greater => y.edge.plus(extra),
                };
                forest.push(x.value.min(y.value), edge);
                left.start += usize::from(x.value <= y.value);
                right.start += usize::from(y.value <= x.value);
            }
            for (rest, extra) in [(left, 0), (right, extra)] {
                for at in rest {
                    let Branch { value, edge } = forest.branch(at);
                    forest.push(value, edge.plus(extra));
                }
            }
            forest.make(base)
        })
    }

    /// The markings of `a`, at their costs, that are in the set `b`.
    pub fn and(&mut self, a: Node, b: Node) -> Result<Edge, Stop> {
        match (a, b) {
            (Node::EMPTY, _) | (_, Node::EMPTY) => Ok(Edge::EMPTY),
            _ if a == b || b == Node::ANY => Ok(a.into()),
            _ => Self::cached(self, [Operation::And as u32, a.0, b.0, 0], |forest| forest.zip(a, b, Self::and)),
        }
    }

    /// The markings of `a`, at their costs, that are not in the set `b`.
    pub fn minus(&mut self, a: Node, b: Node) -> Result<Edge, Stop> {
        match (a, b) {
            _ if a == b || a == Node::EMPTY => Ok(Edge::EMPTY),
            (_, Node::EMPTY) => Ok(a.into()),
            _ => Self::cached(self, [Operation::Minus as u32, a.0, b.0, 0], |forest| forest.zip(a, b, Self::minus)),
        }
    }

    /// The node that has `join` of the two children for each value of `a`.
    #[inline(always)]
    pub fn zip(
        &mut self,
        a: Node,
        b: Node,
        mut join: impl FnMut(&mut Self, Node, Node) -> Result<Edge, Stop>,
    ) -> Result<Edge, Stop> {
        let base = self.stack.len();
        for at in self.span(a) {
            let Branch { value, edge } = self.branch(at);
            let joined = join(self, edge.node, self.child(b, value).node)?;
            self.push(value, joined.plus(edge.cost));
        }
        self.make(base)
    }

    /// The least cost in `costs` of a member of `set`. The node is [`Node::END`], or empty if there is no such member.
    pub fn cheapest(&mut self, costs: Node, set: Node) -> Result<Edge, Stop> {
        if costs == Node::EMPTY || set == Node::EMPTY || set == Node::END {
            return Ok(costs.min(set).into());
        }
        Self::cached(self, [Operation::Cheapest as u32, costs.0, set.0, 0], |forest| {
            let mut least = Edge::EMPTY;
            for at in forest.span(set) {
                let Branch { value, edge } = forest.branch(at);
                let priced = forest.child(costs, value);
                if least.node == Node::EMPTY || priced.cost < least.cost {
                    let found = forest.cheapest(priced.node, edge.node)?.plus(priced.cost);
                    least = forest.union(least, found)?;
                }
            }
            Ok(least)
        })
    }

    /// The members of `set` that cost least in `costs`, at that cost.
    pub fn nearest(&mut self, costs: Node, set: Node) -> Result<Edge, Stop> {
        let least = self.cheapest(costs, set)?;
        if least.node == Node::EMPTY || set == Node::END {
            return Ok(least);
        }
        Self::cached(self, [Operation::Nearest as u32, costs.0, set.0, 0], |forest| {
            let base = forest.stack.len();
            for at in forest.span(set) {
                let Branch { value, edge } = forest.branch(at);
                let priced = forest.child(costs, value);
                if priced.cost <= least.cost && forest.cheapest(priced.node, edge.node)?.plus(priced.cost) == least {
                    let members = forest.nearest(priced.node, edge.node)?.node;
                    forest.push(value, members.into());
                }
            }
            Ok(forest.make(base)?.plus(least.cost))
        })
    }
}
