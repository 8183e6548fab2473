//! From bytes as people save them to the one kind of text that the parsers know.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8};
use quick_xml::events::Event;

/// Decodes by the byte order mark, or else by an XML declaration, or else as UTF-8.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    declared(bytes).unwrap_or(UTF_8).decode(bytes).0
}

fn declared(bytes: &[u8]) -> Option<&'static Encoding> {
    let mut reader = quick_xml::Reader::from_reader(bytes.starts_with(b"<?xml").then_some(bytes)?);
    let Event::Decl(declaration) = reader.read_event().ok()? else { return None };
    // A declaration that could be read byte by byte is not in UTF-16, whatever it says.
    Some(Encoding::for_label(declaration.encoding()?.ok()?.as_bytes())?.output_encoding())
}

/// Ends each line with `\n`, and makes a plain space of those that come with text pasted from a PDF or a web page.
pub fn tidy(text: Cow<'_, str>) -> Cow<'_, str> {
    let is_odd_space = |c| matches!(c, '\u{a0}' | '\u{2000}'..='\u{200b}' | '\u{202f}' | '\u{3000}' | '\u{feff}');
    let text = if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n").into() } else { text };
    if text.is_ascii() { text } else { text.replace(is_odd_space, " ").into() }
}
