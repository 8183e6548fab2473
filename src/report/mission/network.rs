//! The layout of one slice of the dynamic Bayesian network: this period's variables on the left, the next on the right.

use askama::Template;
use indexmap::IndexSet;

use crate::pars::Dependency;

/// The height of a row, and the width of a character.
const ROW: usize = 26;
const CHARACTER: usize = 7;
/// The room for the arrows.
const GAP: usize = 190;

#[derive(Template)]
#[template(path = "mission/network.html")]
pub struct Network<'a> {
    /// Each with its middle's height, and whether it is a draw.
    parents: Vec<(&'a str, usize, bool)>,
    children: Vec<(&'a str, usize)>,
    /// The heights of each arrow's ends.
    arrows: Vec<(usize, usize)>,
    /// The width of a box.
    breadth: usize,
    height: usize,
}

impl<'a> Network<'a> {
    pub fn new(network: &'a [Dependency]) -> Self {
        let middle = |row: usize| (row + 1) * ROW + ROW / 2;
        let is_parent = |name: &&String| network.iter().any(|node| node.parents.contains(*name));
        // A variable stands level with its own future where it can.
        let variables = network.iter().map(|node| &node.variable).filter(is_parent);
        let variables = variables.chain(network.iter().flat_map(|node| &node.parents)).map(|name| (&name[..], false));
        let draws = network.iter().flat_map(|node| &node.draws).map(|name| (&name[..], true));
        let parents: IndexSet<_> = variables.chain(draws).collect();
        let arrows = network.iter().enumerate().flat_map(|(row, node)| {
            let sources = node.parents.iter().map(|name| (&name[..], false));
            let sources = sources.chain(node.draws.iter().map(|name| (&name[..], true)));
            sources.filter_map(|source| parents.get_index_of(&source)).map(move |from| (middle(from), middle(row)))
        });
        let names = parents.iter().map(|(name, _)| *name).chain(network.iter().map(|node| &node.variable[..]));
        Self {
            arrows: arrows.collect(),
            breadth: names.map(|name| name.chars().count() + 3).fold(12, usize::max) * CHARACTER,
            height: middle(parents.len().max(network.len())),
            parents: parents.iter().enumerate().map(|(row, &(name, is_draw))| (name, middle(row), is_draw)).collect(),
            children: network.iter().enumerate().map(|(row, node)| (&node.variable[..], middle(row))).collect(),
        }
    }
}
