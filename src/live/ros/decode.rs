//! Decodes CDR messages to JSON values, by a layout that is known only at run time.

use byteorder::{BigEndian, LittleEndian};
use cdr_encoding::CdrDeserializer;
use serde::de::{Deserialize, DeserializeSeed, Deserializer, Error, SeqAccess, Visitor};
use serde_json::{Map, Value};

use super::definition::{Field, Kind, Layout, Shape};

/// How many items of a list in a skill's input are kept. An input can be an image or a point cloud.
const KEPT: usize = 64;

/// Decodes one field.
#[derive(Clone, Copy)]
pub struct Decoder<'a> {
    layout: &'a Layout,
    kind: Kind,
    shape: Shape,
    /// The messages that it is inside.
    depth: usize,
}

impl Layout {
    /// Decodes the outermost message.
    pub fn decoder(&self) -> Decoder<'_> {
        Decoder { layout: self, kind: Kind::Message(self.messages.len() - 1), shape: Shape::One, depth: 0 }
    }

    /// Decodes a message as it is recorded: after a header that gives its byte order.
    pub fn decode(&self, bytes: &[u8]) -> Result<Value, String> {
        let decoded = match bytes {
            [0, 0, _, _, body @ ..] => self.decoder().deserialize(&mut CdrDeserializer::<BigEndian>::new(body)),
            [0, 1, _, _, body @ ..] => self.decoder().deserialize(&mut CdrDeserializer::<LittleEndian>::new(body)),
            _ => return Err("the message is not plain CDR".to_owned()),
        };
        decoded.map_err(|cause| format!("the message does not fit its definition: {cause}"))
    }
}

impl<'de> DeserializeSeed<'de> for Decoder<'_> {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, input: D) -> Result<Value, D::Error> {
        fn read<'de, T: Deserialize<'de> + Into<Value>, D: Deserializer<'de>>(input: D) -> Result<Value, D::Error> {
            T::deserialize(input).map(Into::into)
        }
        match (self.shape, self.kind) {
            (Shape::Sequence, _) => input.deserialize_seq(self),
            (Shape::Array(size), _) => input.deserialize_tuple(size, self),
            (_, Kind::Message(at)) => input.deserialize_tuple(self.layout.messages[at].len(), self),
            (_, Kind::String) => read::<String, D>(input),
            (_, Kind::Bool) => read::<bool, D>(input),
            (_, Kind::Unsigned(8)) => read::<u8, D>(input),
            (_, Kind::Unsigned(16)) => read::<u16, D>(input),
            (_, Kind::Unsigned(32)) => read::<u32, D>(input),
            (_, Kind::Unsigned(_)) => read::<u64, D>(input),
            (_, Kind::Signed(8)) => read::<i8, D>(input),
            (_, Kind::Signed(16)) => read::<i16, D>(input),
            (_, Kind::Signed(32)) => read::<i32, D>(input),
            (_, Kind::Signed(_)) => read::<i64, D>(input),
            (_, Kind::Float(32)) => read::<f32, D>(input),
            (_, Kind::Float(_)) => read::<f64, D>(input),
        }
    }
}

impl<'de> Visitor<'de> for Decoder<'_> {
    type Value = Value;

    fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("a message or a list")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Value, A::Error> {
        if let (Shape::One, Kind::Message(at)) = (self.shape, self.kind) {
            let mut fields = Map::new();
            for &Field { ref name, kind, shape } in &self.layout.messages[at] {
                let value = items.next_element_seed(Self { kind, shape, depth: self.depth + 1, ..self })?;
                let value = value.ok_or_else(|| Error::custom(format_args!("`{name}` is missing")))?;
                fields.extend((!name.is_empty()).then(|| (name.clone(), value)));
            }
            return Ok(fields.into());
        }
        let mut list = Vec::new();
        while let Some(item) = items.next_element_seed(Self { shape: Shape::One, ..self })? {
            list.extend((self.depth <= 1 || list.len() < KEPT).then_some(item));
        }
        Ok(list.into())
    }
}
