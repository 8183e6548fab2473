//! Writes an ordinary net in PNML.

use quick_xml::escape::escape;

use super::emit;
use super::names::{Names, printable};
use crate::net::ordinary::{ArcKind, Ordinary};

const GRAMMAR: &str = "http://www.pnml.org/version-2009/grammar";

pub fn write(net: &Ordinary, title: &str) -> String {
    // Ids follow the names, because property files name nodes by id.
    let mut ids = Names::default();
    let mut id = |name: &str| {
        let allowed = name.replace(|c: char| !c.is_ascii_alphanumeric() && !"-.".contains(c), "_");
        let starts_well = allowed.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_');
        ids.unique(&if starts_well { allowed } else { format!("_{allowed}") })
    };
    let places: Vec<_> = net.places.iter().map(|(name, _)| id(name)).collect();
    let transitions: Vec<_> = net.transitions.iter().map(|(name, _)| id(name)).collect();

    let mut text = String::new();
    emit!(text, r#"<?xml version="1.0" encoding="UTF-8"?>"#);
    emit!(text, r#"<pnml xmlns="{GRAMMAR}/pnml">"#);
    emit!(text, r#"  <net id="{}" type="{GRAMMAR}/ptnet">"#, id("net"));
    emit!(text, "    {}", label("name", title));
    emit!(text, r#"    <page id="{}">"#, id("page"));
    for (place, (name, tokens)) in places.iter().zip(&net.places) {
        let marking = number("initialMarking", *tokens, 0);
        emit!(text, r#"      <place id="{place}">{}{marking}</place>"#, label("name", name));
    }
    for (transition, (name, _)) in transitions.iter().zip(&net.transitions) {
        emit!(text, r#"      <transition id="{transition}">{}</transition>"#, label("name", name));
    }
    for (transition, (_, links)) in transitions.iter().zip(&net.transitions) {
        for (place, link) in links.iter().map(|(&place, link)| (&places[place], link)) {
            for (kind, weight) in link.arcs() {
                let (source, target) = if kind == ArcKind::Output { (transition, place) } else { (place, transition) };
                // The standard has no other kinds of arc. Some tools look for an attribute, and some for an element.
                let (attribute, element) = match kind {
                    ArcKind::Input | ArcKind::Output => ("", ""),
                    ArcKind::Test => (r#" type="test""#, r#"<type value="test"/>"#),
                    ArcKind::Inhibitor => (r#" type="inhibitor""#, r#"<type value="inhibitor"/>"#),
                };
                let (arc, weight) = (id("arc"), number("inscription", weight, 1));
                emit!(
                    text,
                    r#"      <arc id="{arc}" source="{source}" target="{target}"{attribute}>{weight}{element}</arc>"#
                );
            }
        }
    }
    text + "    </page>\n  </net>\n</pnml>\n"
}

fn label(tag: &str, text: &str) -> String {
    format!("<{tag}><text>{}</text></{tag}>", escape(printable(text)))
}

fn number(tag: &str, number: u32, default: u32) -> String {
    if number == default { String::new() } else { label(tag, &number.to_string()) }
}
