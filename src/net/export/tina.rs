//! Writes an ordinary net in Tina's `.net` format.

use itertools::Itertools;

use super::emit;
use crate::net::ordinary::{ArcKind, Ordinary};

const KEYWORDS: [&str; 6] = ["net", "tr", "pl", "pr", "lb", "nt"];

pub fn write(net: &Ordinary, title: &str) -> String {
    let mut text = format!("net {}\n", quote(title));
    let places: Vec<_> = net.places.iter().map(|(name, _)| quote(name)).collect();
    for (place, (_, tokens)) in places.iter().zip(&net.places) {
        match tokens {
            0 => emit!(text, "pl {place}"),
            _ => emit!(text, "pl {place} ({tokens})"),
        }
    }
    for (name, links) in &net.transitions {
        let side = |output: bool| {
            let arcs = links.iter().flat_map(|(&place, link)| link.arcs().map(move |arc| (place, arc)));
            let arcs = arcs.filter(|(_, (kind, _))| (*kind == ArcKind::Output) == output);
            arcs.map(|(place, (kind, weight))| format!(" {}{}", places[place], inscription(kind, weight))).join("")
        };
        emit!(text, "tr {}{} ->{}", quote(name), side(false), side(true));
    }
    text
}

fn inscription(kind: ArcKind, weight: u32) -> String {
    match kind {
        ArcKind::Input | ArcKind::Output if weight == 1 => String::new(),
        ArcKind::Input | ArcKind::Output => format!("*{weight}"),
        ArcKind::Test => format!("?{weight}"),
        ArcKind::Inhibitor => format!("?-{weight}"),
    }
}

fn quote(name: &str) -> String {
    let is_word = !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    if is_word && !KEYWORDS.contains(&name) {
        return name.to_owned();
    }
    format!("{{{}}}", name.replace('\\', r"\\").replace('{', r"\{").replace('}', r"\}"))
}
