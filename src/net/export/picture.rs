//! A drawing of nodes and arrows, written as DOT or laid out as SVG.

use itertools::Itertools;
use layout::backends::svg::SVGWriter;
use layout::core::base::Orientation;
use layout::core::color::Color;
use layout::core::style::{LineStyleKind, StyleAttr};
use layout::std_shapes::render::get_shape_size;
use layout::std_shapes::shapes::{Arrow, Element, LineEndKind, ShapeKind};
use layout::topo::layout::VisualGraph;

use super::emit;
use super::names::printable;
use crate::source::Diagnostic;

/// The most nodes and arrows that are laid out. Beyond that it takes long, and the result cannot be read.
const MAX_SVG_PARTS: usize = 600;
/// An arrow bends in every column that it crosses, so long arrows take longest.
const MAX_SVG_POINTS: usize = 4000;
const FONT_SIZE: usize = 14;

/// A graph to look at.
#[derive(Clone, Debug)]
pub struct Picture {
    pub(super) title: String,
    pub(super) nodes: Vec<Node>,
    pub(super) edges: Vec<Edge>,
}

#[derive(Clone, Debug)]
pub(super) struct Node {
    pub lines: Vec<String>,
    /// An ellipse, or else a box.
    pub round: bool,
    /// Whether it is marked or current at the start.
    pub initial: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Edge {
    pub from: usize,
    pub to: usize,
    pub stroke: Stroke,
    pub lines: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Stroke {
    /// Something that always moves.
    Flow,
    /// Something that moves only in some cases.
    Maybe,
    /// Something that is looked at and left.
    Read,
}

impl Node {
    fn fill(&self) -> &'static str {
        match (self.initial, self.round) {
            (true, _) => "#ffe08a",
            (false, true) => "#ffffff",
            (false, false) => "#e3ecf7",
        }
    }
}

impl Stroke {
    fn color(self) -> &'static str {
        match self {
            Self::Flow => "#222222",
            Self::Maybe => "#c0392b",
            Self::Read => "#7f8c8d",
        }
    }
}

impl Picture {
    /// The graph in Graphviz's language.
    pub fn dot(&self) -> String {
        let quote = |lines: &[String]| {
            let escape =
                |line: &String| printable(line).replace('\\', r"\\").replace('"', "\\\"").replace('&', "&amp;");
            format!("\"{}\"", lines.iter().map(escape).join(r"\n"))
        };
        let mut text =
            format!("digraph {} {{\n  rankdir=LR;\n  node [style=filled];\n", quote(std::slice::from_ref(&self.title)));
        for (id, node) in self.nodes.iter().enumerate() {
            let shape = if node.round { "ellipse" } else { "box" };
            emit!(text, r#"  n{id} [label={}, shape={shape}, fillcolor="{}"];"#, quote(&node.lines), node.fill());
        }
        for Edge { from, to, stroke, lines } in &self.edges {
            let style = match stroke {
                Stroke::Flow => "",
                Stroke::Maybe => ", style=dashed",
                Stroke::Read => ", style=dashed, dir=none",
            };
            emit!(text, r#"  n{from} -> n{to} [label={}, color="{}"{style}];"#, quote(lines), stroke.color());
        }
        text + "}\n"
    }

    /// The graph laid out, if it is small.
    pub fn svg(&self) -> Result<String, Diagnostic> {
        if self.nodes.is_empty() {
            return Ok(SVGWriter::new().finalize());
        }
        if self.nodes.len() + self.edges.len() > MAX_SVG_PARTS || self.points() > MAX_SVG_POINTS {
            let (nodes, arrows) = (self.nodes.len(), self.edges.len());
            let message = format!("a picture with {nodes} nodes and {arrows} arrows is too large to lay out as SVG");
            return Err(Diagnostic::error(message).help("export it as DOT, and lay that out with Graphviz".to_owned()));
        }
        let mut writer = SVGWriter::new();
        self.graph().do_it(false, false, false, &mut writer);
        Ok(writer.finalize())
    }

    /// The nodes, labels and bends that a layout has to place.
    fn points(&self) -> usize {
        let mut graph = self.graph();
        graph.to_valid_dag();
        graph.split_text_edges();
        graph.split_long_edges(true);
        graph.num_nodes()
    }

    fn graph(&self) -> VisualGraph {
        let join = |lines: &[String]| lines.iter().map(|line| printable(line)).join("\n");
        let style =
            |line, fill: Option<&str>| StyleAttr::new(Color::fast(line), 1, fill.map(Color::fast), 0, FONT_SIZE);
        let mut graph = VisualGraph::new(Orientation::LeftToRight);
        let handles = self.nodes.iter().map(|node| {
            let shape = if node.round { ShapeKind::Circle } else { ShapeKind::Box }(join(&node.lines));
            let size = get_shape_size(Orientation::LeftToRight, &shape, FONT_SIZE, false);
            let look = style(Stroke::Flow.color(), Some(node.fill()));
            graph.add_node(Element::create(shape, look, Orientation::LeftToRight, size))
        });
        let handles: Vec<_> = handles.collect();
        for &Edge { from, to, stroke, ref lines } in &self.edges {
            let head = if stroke == Stroke::Read { LineEndKind::None } else { LineEndKind::Arrow };
            let line = if stroke == Stroke::Flow { LineStyleKind::Normal } else { LineStyleKind::Dashed };
            let look = style(stroke.color(), None);
            let arrow = Arrow::new(LineEndKind::None, head, line, &join(lines), &look, &None, &None);
            graph.add_edge(arrow, handles[from], handles[to]);
        }
        graph
    }
}
