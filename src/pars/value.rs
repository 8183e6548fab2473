//! Numbers, vectors, and the expressions that make them.

use std::collections::BTreeSet;

use super::maths::{Binary, Unary};
use super::program::Local;
use crate::source::Span;

/// A number or a vector, whose elements may be vectors.
#[derive(Clone, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
#[serde(untagged)]
pub enum Value<T> {
    Number(T),
    Vector(Vec<Value<T>>),
}

impl<T: Copy> Value<T> {
    pub fn map<U>(&self, change: &mut impl FnMut(T) -> U) -> Value<U> {
        match self {
            Self::Number(number) => Value::Number(change(*number)),
            Self::Vector(elements) => Value::Vector(elements.iter().map(|element| element.map(change)).collect()),
        }
    }

    /// Its numbers, in the order written.
    pub fn numbers(&self) -> Vec<T> {
        let mut numbers = Vec::new();
        self.map(&mut |number| numbers.push(number));
        numbers
    }

    /// A name for each of its numbers, such as `p[0]`.
    pub fn names(&self, name: &str) -> Vec<String> {
        match self {
            Self::Number(_) => vec![name.to_owned()],
            Self::Vector(elements) => {
                elements.iter().enumerate().flat_map(|(at, element)| element.names(&format!("{name}[{at}]"))).collect()
            }
        }
    }

    /// Its type, in words.
    pub fn describe(&self) -> String {
        match self {
            Self::Number(_) => "a number".to_owned(),
            Self::Vector(elements) => format!("a vector of {}", elements.len()),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Expr {
    pub form: Form,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum Form {
    Number(f64),
    Local(Local),
    Watched(usize),
    Vector(Vec<Expr>),
    /// Operators of one precedence, applied from the left.
    Chain(Box<Expr>, Vec<(Binary, Expr)>),
    Index(Box<Expr>, Vec<Expr>),
    Apply(Callee, Vec<Expr>),
}

#[derive(Clone, Copy, Debug)]
pub enum Callee {
    Unary(Unary),
    Binary(Binary),
    Norm,
    Unit,
    Dot,
    Clamp,
    Length,
    Map(Reading),
    Defined(usize),
}

/// What a function reads from the map, at the place that is its first argument.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reading {
    Clearance,
    Away,
    Range,
    Scan,
}

impl Expr {
    /// Calls `visit` on this expression and all those within it.
    pub fn walk(&self, visit: &mut impl FnMut(&Form)) {
        visit(&self.form);
        match &self.form {
            Form::Number(_) | Form::Local(_) | Form::Watched(_) => {}
            Form::Vector(parts) | Form::Apply(_, parts) => parts.iter().for_each(|part| part.walk(visit)),
            Form::Chain(first, rest) => {
                first.walk(visit);
                rest.iter().for_each(|(_, part)| part.walk(visit));
            }
            Form::Index(vector, indices) => {
                vector.walk(visit);
                indices.iter().for_each(|index| index.walk(visit));
            }
        }
    }

    pub fn collect_locals(&self, locals: &mut BTreeSet<Local>) {
        self.walk(&mut |form| {
            if let Form::Local(local) = form {
                locals.insert(*local);
            }
        });
    }

    /// The watched parameters that it names.
    pub fn watches(&self) -> Vec<usize> {
        let mut watches = Vec::new();
        self.walk(&mut |form| {
            if let Form::Watched(watch) = form {
                watches.push(*watch);
            }
        });
        watches
    }
}

/// A set of the three orders in which two numbers can stand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Relation(u8);

impl serde::Serialize for Relation {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.symbol())
    }
}

impl<'de> serde::Deserialize<'de> for Relation {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let symbol = String::deserialize(deserializer)?;
        let relation = (Self::NEVER.0..=Self::ANY.0).map(Self).find(|relation| relation.symbol() == symbol);
        relation.ok_or_else(|| serde::de::Error::custom("expected a relation such as >="))
    }
}

impl Relation {
    pub const NEVER: Self = Self(0);
    pub const LESS: Self = Self(1);
    pub const EQUAL: Self = Self(2);
    pub const AT_MOST: Self = Self(3);
    pub const GREATER: Self = Self(4);
    pub const UNEQUAL: Self = Self(5);
    pub const AT_LEAST: Self = Self(6);
    pub const ANY: Self = Self(7);

    #[inline(always)]
    pub fn holds(self, left: f64, right: f64) -> bool {
        let order = u8::from(left < right) | u8::from(left == right) << 1 | u8::from(left > right) << 2;
        self.0 & order != 0
    }

    pub fn and(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    pub fn negated(self) -> Self {
        Self(self.0 ^ 7)
    }

    /// The same relation, with its sides exchanged.
    pub fn mirrored(self) -> Self {
        Self(self.0 >> 2 | self.0 & 2 | (self.0 & 1) << 2)
    }

    /// Whether it tells a smaller number from a greater one.
    pub fn is_ordering(self) -> bool {
        self != self.mirrored()
    }

    pub fn symbol(self) -> &'static str {
        ["never", "<", "==", "<=", ">", "!=", ">=", "always"][usize::from(self.0)]
    }
}
