//! Reads actions and states by their names, in JSON lines and otherwise.

use std::borrow::Cow;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};

use crate::check::Checker;
use crate::net::{Marking, TransitionId};
use crate::source::suggest;

pub struct Names {
    actions: Vec<Arc<str>>,
    /// By whole name, and by each short name that has been used.
    by_name: FxHashMap<Arc<str>, TransitionId>,
    /// A skill and a resource may have one name, so each name has a list of positions.
    variables: FxHashMap<String, Vec<usize>>,
}

/// A line. A step of a JSON trace is one too, and other fields, such as a time, are ignored.
#[derive(serde::Deserialize)]
#[serde(expecting = "an object")]
struct Line<'a> {
    #[serde(borrow)]
    action: Option<Text<'a>>,
    resources: Option<Values<'a>>,
    skills: Option<Values<'a>>,
    state: Option<Box<Line<'a>>>,
}

/// A string that is copied only if it has escapes.
#[derive(serde::Deserialize)]
struct Text<'a>(#[serde(borrow)] Cow<'a, str>);

/// An object of strings, with any repeated keys.
struct Values<'a>(Vec<(Text<'a>, Text<'a>)>);

impl Names {
    pub fn new(checker: &Checker) -> Self {
        let net = checker.model().net();
        let actions: Vec<Arc<str>> = net.transitions.iter().map(|transition| transition.name.as_str().into()).collect();
        let mut variables = FxHashMap::<_, Vec<_>>::default();
        for (at, variable) in checker.variables().iter().enumerate() {
            variables.entry(variable.name.clone()).or_default().push(at);
        }
        Self { by_name: actions.iter().cloned().zip(net.transition_ids()).collect(), actions, variables }
    }

    /// The names of some actions.
    pub fn of<'a>(&self, actions: impl IntoIterator<Item = &'a TransitionId>) -> Vec<Arc<str>> {
        actions.into_iter().map(|action| self.actions[action.index()].clone()).collect()
    }

    pub fn action(&mut self, name: &str, checker: &Checker) -> Result<TransitionId, String> {
        if let Some(&action) = self.by_name.get(name) {
            return Ok(action);
        }
        let action = checker.simulator().find(name)?;
        self.by_name.insert(name.into(), action);
        Ok(action)
    }

    /// The marking in which each variable has the value named. Resources come before skills.
    pub fn state<'a>(
        &self,
        values: impl IntoIterator<Item = (&'a str, &'a str)>,
        checker: &Checker,
    ) -> Result<Marking, String> {
        const MISSING: u32 = u32::MAX;
        let (variables, mut marking) = (checker.variables(), checker.model().net().initial());
        marking[..variables.len()].fill(MISSING);
        for (name, value) in values {
            let Some(positions) = self.variables.get(name) else {
                let known = || variables.iter().map(|variable| variable.name.as_str());
                let whole = known().find(|known| known.split_once('.').is_some_and(|(_, short)| short == name));
                let hint = suggest(whole.unwrap_or(name), known());
                let hint = hint.map(|hint| format!("; {hint}")).unwrap_or_default();
                return Err(format!("there is no resource or skill `{name}`{hint}"));
            };
            let &at =
                positions.iter().find(|&&at| marking[at] == MISSING).ok_or_else(|| format!("{name} is given twice"))?;
            let known = &variables[at].values;
            let number = known.iter().position(|known| known == value);
            marking[at] =
                number.ok_or_else(|| format!("{name} cannot be `{value}`, only {}", known.join(", ")))? as u32;
        }
        match marking.iter().position(|&value| value == MISSING) {
            Some(at) => Err(format!("the state is not complete: {} is missing", variables[at].name)),
            None => Ok(marking),
        }
    }

    /// The action and the state that a line of JSON gives.
    pub fn parse(&mut self, line: &str, checker: &Checker) -> Result<(Option<TransitionId>, Option<Marking>), String> {
        if !line.trim_start().starts_with('{') {
            return Err("expected a JSON object".to_owned());
        }
        let line: Line = serde_json::from_str(line).map_err(|cause| cause.to_string().replace("at line 1 ", "at "))?;
        let action = line.action.as_ref().map(|name| self.action(&name.0, checker)).transpose()?;
        let Line { resources, skills, .. } = line.state.as_deref().unwrap_or(&line);
        let values =
            resources.iter().chain(skills).flat_map(|values| &values.0).map(|(name, value)| (&*name.0, &*value.0));
        Ok((action, (resources.is_some() || skills.is_some()).then(|| self.state(values, checker)).transpose()?))
    }
}

impl<'de: 'a, 'a> Deserialize<'de> for Values<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Values(Vec::new()))
    }
}

impl<'de: 'a, 'a> Visitor<'de> for Values<'a> {
    type Value = Self;

    fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("an object of names and their values")
    }

    fn visit_map<M: MapAccess<'de>>(mut self, mut map: M) -> Result<Self, M::Error> {
        while let Some(entry) = map.next_entry()? {
            self.0.push(entry);
        }
        Ok(self)
    }
}
