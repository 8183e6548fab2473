//! Groups as the variables of a modelling language, and conditions as its expressions.

use itertools::Itertools;

use super::names::Names;
use crate::net::fold::proven_bounds;
use crate::net::{Condition, GroupId, GroupKind, Net};

/// How a language spells its logic.
pub struct Syntax {
    /// False, then true.
    pub constants: [&'static str; 2],
    pub equal: &'static str,
    pub and: &'static str,
    pub or: &'static str,
}

/// A group that is part of the state.
pub struct Variable {
    pub name: String,
    /// The names of an exclusive group's values. A counter has none.
    pub values: Vec<String>,
    /// Its greatest number, if one is proven.
    pub max: Option<u32>,
    pub initial: u32,
}

impl Variable {
    pub fn value(&self, number: u32) -> String {
        self.values.get(number as usize).cloned().unwrap_or_else(|| number.to_string())
    }
}

/// A variable for each group but the scratch ones.
pub struct Variables {
    by_group: Vec<Option<Variable>>,
    syntax: Syntax,
}

impl Variables {
    pub fn new(net: &Net, syntax: Syntax) -> Self {
        let mut names = Names::default();
        let by_group = net.groups.iter().zip(proven_bounds(net)).map(|(group, bound)| {
            let mut value = |place| names.identifier("s_", &format!("{}_{place}", group.name));
            let (values, max) = match &group.kind {
                GroupKind::Exclusive(places) => (places.iter().map(&mut value).collect(), Some(group.max())),
                GroupKind::Counter(_) => (Vec::new(), bound),
                GroupKind::Scratch(_) => return None,
            };
            Some(Variable { name: names.identifier("v_", &group.name), values, max, initial: group.initial })
        });
        Self { by_group: by_group.collect(), syntax }
    }

    pub fn iter(&self) -> impl Iterator<Item = (GroupId, &Variable)> {
        (0..).map(GroupId).zip(&self.by_group).filter_map(|(group, variable)| Some((group, variable.as_ref()?)))
    }

    /// A condition, in which `read` gives the expression for each group's present value.
    pub fn expression(&self, condition: &Condition, read: &dyn Fn(GroupId) -> String) -> String {
        let Syntax { constants, and, or, .. } = self.syntax;
        let join = |parts: &[Condition], operator| parts.iter().map(|part| self.expression(part, read)).join(operator);
        match condition {
            &Condition::Constant(value) => constants[usize::from(value)].to_owned(),
            &Condition::Between(group, low, high) => self.comparison(&self[group], &read(group), low, high),
            Condition::Not(inner) => format!("!({})", self.expression(inner, read)),
            Condition::All(parts) => join(parts, and),
            Condition::Any(parts) => format!("({})", join(parts, or)),
            Condition::AtMost(_) | Condition::Listed(_) | Condition::After(..) => unreachable!("the net is plain"),
        }
    }

    fn comparison(&self, variable: &Variable, present: &str, low: u32, high: u32) -> String {
        let Syntax { constants, equal, and, .. } = self.syntax;
        let tests: Vec<_> = if low == high {
            vec![format!("{present} {equal} {}", variable.value(low))]
        } else if variable.values.is_empty() {
            let bounds = [(low > 0, ">=", low), (high < u32::MAX, "<=", high)].into_iter().filter(|bound| bound.0);
            bounds.map(|(_, operator, bound)| format!("{present} {operator} {bound}")).collect()
        } else {
            let excluded = variable.values.iter().zip(0..).filter(|(_, number)| !(low..=high).contains(number));
            excluded.map(|(value, _)| format!("{present} != {value}")).collect()
        };
        if tests.is_empty() { constants[1].to_owned() } else { tests.join(and) }
    }
}

impl std::ops::Index<GroupId> for Variables {
    type Output = Variable;

    fn index(&self, group: GroupId) -> &Variable {
        self.by_group[group.index()].as_ref().expect("a plain net uses no scratch group")
    }
}
