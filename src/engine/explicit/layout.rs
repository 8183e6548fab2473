//! Where each group's number sits in a packed state.

use crate::net::{GroupId, GroupKind, Net};

/// A run of bits in one word.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Field {
    pub word: usize,
    pub shift: u32,
    /// The largest number that it holds.
    pub max: u32,
}

impl Field {
    fn bits(self) -> u32 {
        u32::BITS - self.max.leading_zeros()
    }

    pub fn mask(self) -> u64 {
        ((1 << self.bits()) - 1) << self.shift
    }

    /// Its number in the word that holds it.
    pub fn of(self, word: u64) -> u32 {
        ((word & self.mask()) >> self.shift) as u32
    }
}

/// The packing of a net's markings. The lowest bit is always set, so that a zero word marks an empty slot.
pub struct Layout {
    fields: Vec<Field>,
    /// Words in a stored state.
    pub width: usize,
    /// Words during a step: those, and then the scratch groups.
    pub working_width: usize,
}

impl Layout {
    pub fn of(net: &Net) -> Self {
        let mut fields: Vec<_> = net.groups.iter().map(|it| Field { max: it.max(), ..Field::default() }).collect();
        let mut pack = |scratch: bool, mut words: usize, mut used: u32| {
            for (field, group) in fields.iter_mut().zip(&net.groups) {
                if matches!(group.kind, GroupKind::Scratch(_)) == scratch && field.max > 0 {
                    if used + field.bits() > u64::BITS {
                        (words, used) = (words + 1, 0);
                    }
                    (field.word, field.shift) = (words - 1, used);
                    used += field.bits();
                }
            }
            words
        };
        let width = pack(false, 1, 1);
        let working_width = pack(true, width, u64::BITS);
        Self { fields, width, working_width }
    }

    pub fn field(&self, group: GroupId) -> Field {
        self.fields[group.index()]
    }

    pub fn pack(&self, marking: &[u32]) -> Vec<u64> {
        let mut words = vec![0; self.width];
        words[0] = 1;
        for (field, &value) in self.fields.iter().zip(marking).filter(|(_, value)| **value > 0) {
            words[field.word] |= u64::from(value) << field.shift;
        }
        words
    }

    /// The reverse of [`pack`](Self::pack).
    pub fn unpack(&self, words: &[u64], marking: &mut [u32]) {
        for (field, value) in self.fields.iter().zip(marking) {
            *value = words.get(field.word).map_or(0, |&word| field.of(word));
        }
    }
}

/// Runs `$body` with `$width` as a constant where states are narrow, so that loops over their words vanish.
macro_rules! specialised {
    ($width:ident, $body:expr) => {
        match $width {
            1 => {
                let $width = 1;
                $body
            }
            2 => {
                let $width = 2;
                $body
            }
            _ => $body,
        }
    };
}
pub(super) use specialised;
