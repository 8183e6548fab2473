//! Puts the statuses of several managers together into one state, and knows which of them have gone silent.

use std::io;
use std::time::Duration;

use heck::ToSnakeCase;
use itertools::Itertools;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::{Listener, Occasion};
use crate::live::Monitor;
use crate::report::{Notice, NoticeKind, Variable};

const PHASES: [&str; 3] = ["ready", "running", "interrupting"];

/// The manager of one skillset.
pub struct Manager {
    /// The skillset's name in the model.
    pub name: String,
    /// Its name in topics and packages, which is the same for all copies of one file.
    pub kind: String,
    /// The nodes, without a leading slash, that may be running it. With none, any node may.
    pub nodes: Vec<String>,
    /// The topic on which it was first heard.
    topic: Option<String>,
    /// When it was last heard, or why its state is not known.
    pub heard: Result<Duration, String>,
}

pub struct Managers<'a> {
    pub all: Vec<Manager>,
    pub monitor: &'a mut Monitor,
    variables: Vec<Variable>,
    listener: Listener<'a>,
}

#[derive(Deserialize)]
struct Resource<'a> {
    name: &'a str,
    state: &'a str,
}

#[derive(Deserialize)]
struct Skill<'a> {
    name: &'a str,
    state: usize,
}

impl<'a> Managers<'a> {
    /// Each of `nodes` is `NODE` or `SKILLSET=NODE`.
    pub fn new(monitor: &'a mut Monitor, nodes: &[String], listener: Listener<'a>) -> io::Result<Self> {
        let labels = monitor.checker().model().skillsets().map_or(&[][..], |all| &all.system.skillsets);
        let nodes =
            nodes.iter().map(|node| node.split_once('=').map_or((None, &**node), |(name, node)| (Some(name), node)));
        let nodes = nodes.map(|(name, node)| (name, node.trim_matches('/'))).unique().collect_vec();
        if let Some(name) = nodes.iter().filter_map(|it| it.0).find(|&name| labels.iter().all(|it| it.name != name)) {
            return Err(io::Error::other(format!("there is no skillset `{name}`, only {}", labels.iter().join(", "))));
        }
        let all = labels.iter().enumerate().map(|(position, label)| {
            let matching = |wanted: &dyn Fn(Option<&str>, &str) -> bool| {
                let matching = nodes.iter().filter(|&&(name, node)| wanted(name, node));
                Some(matching.map(|(_, node)| node.to_string()).collect_vec()).filter(|it| !it.is_empty())
            };
            let copied = labels.iter().filter(|other| other.span.text() == label.span.text()).count() > 1;
            let in_order = nodes.get(position).filter(|it| it.0.is_none() && nodes.len() == labels.len());
            let own = matching(&|name, _| name == Some(&label.name)).or_else(|| match copied {
                false => matching(&|name, _| name.is_none()),
                true => matching(&|name, node| name.is_none() && is_named_after(node, &label.name))
                    .or_else(|| Some(vec![in_order?.1.to_owned()])),
            });
            if own.is_none() && !nodes.is_empty() {
                return Err(io::Error::other(format!("no node is given for {label}; add `{label}=NODE`")));
            }
            let (name, kind) = (label.name.clone(), label.span.text().to_snake_case());
            Ok(Manager {
                name,
                kind,
                nodes: own.unwrap_or_default(),
                topic: None,
                heard: Err("has not been heard from".into()),
            })
        });
        let (all, variables) = (all.collect::<io::Result<_>>()?, monitor.checker().variables().to_vec());
        Ok(Self { all, monitor, variables, listener })
    }

    /// The position of the manager whose status a topic carries, if any.
    pub fn owner(&self, topic: &str) -> io::Result<Option<usize>> {
        let Some(path) = topic.strip_suffix("_skillset/status") else { return Ok(None) };
        let (node, kind) = path.rsplit_once('/').map_or(("", path), |(node, kind)| (node.trim_matches('/'), kind));
        let fits = |it: &Manager| {
            it.kind == kind.to_snake_case() && (it.nodes.is_empty() || it.nodes.iter().any(|it| it == node))
        };
        let fitting = self.all.iter().positions(fits).collect_vec();
        let named = fitting.iter().filter(|&&at| fitting.len() == 1 || is_named_after(node, &self.all[at].name));
        match named.exactly_one() {
            Ok(&only) => Ok(Some(only)),
            Err(_) if fitting.is_empty() => Ok(None),
            Err(_) => Err(io::Error::other(format!("several skillsets fit {topic}; say which with `SKILLSET={node}`"))),
        }
    }

    /// Takes a manager's status, or the reason why it could not be decoded.
    pub fn receive(
        &mut self,
        manager: usize,
        topic: &str,
        status: Result<Value, String>,
        now: Duration,
    ) -> io::Result<()> {
        let mut occasion = Occasion { time: now.as_secs_f64(), topic: Some(topic.to_owned()), ..Occasion::default() };
        let Manager { name, topic: first, .. } = &mut self.all[manager];
        if first.get_or_insert_with(|| topic.to_owned()) != topic {
            let first = first.as_deref().unwrap_or_default();
            return Err(io::Error::other(format!("both {first} and {topic} fit {name}; say which with `{name}=NODE`")));
        }
        match status.and_then(|status| self.observe(manager, &status)) {
            Ok(inputs) => {
                self.all[manager].heard = Ok(now);
                (occasion.inputs, occasion.steps) =
                    (inputs, self.monitor.reading().steps.iter().map(|step| step.to_string()).collect());
                self.announce(&occasion, self.monitor.reading().notices.clone())
            }
            Err(fault) => {
                (self.listener)(self.monitor, &Occasion { fault: Some(format!("{topic}: {fault}")), ..occasion })?;
                self.lose(manager, "sent a status that could not be used", now)
            }
        }
    }

    /// Gives the monitor the state with one manager's part replaced. Returns the inputs of its active skills.
    fn observe(&mut self, manager: usize, status: &Value) -> Result<Map<String, Value>, String> {
        let (prefix, mut inputs) = (format!("{}.", self.all[manager].name), Map::new());
        let misfit = |cause: serde_json::Error| format!("this is not a skillset's status: {cause}");
        let resources = Vec::<Resource>::deserialize(&status["resources"]).map_err(misfit)?;
        let mut own =
            resources.iter().map(|resource| (format!("{prefix}{}", resource.name), resource.state)).collect_vec();
        for (_, field) in status.as_object().into_iter().flatten().filter(|(name, _)| name.starts_with("skill_")) {
            let Skill { name, state } = Skill::deserialize(field).map_err(misfit)?;
            own.push((
                format!("{prefix}{name}"),
                PHASES.get(state).ok_or_else(|| format!("{name} is in state {state}"))?,
            ));
            inputs.extend(
                field.get("input").filter(|_| state > 0).map(|input| (format!("{prefix}{name}"), input.clone())),
            );
        }
        let others =
            self.variables.iter().zip(self.monitor.state().to_vec()).filter(|(it, _)| !it.name.starts_with(&prefix));
        let others = others.map(|(variable, value)| (&*variable.name, &*variable.values[value as usize]));
        self.monitor.observe(others.chain(own.iter().map(|(name, value)| (&**name, *value))))?;
        Ok(inputs)
    }

    /// Gives up on each manager that has been silent for longer than `patience`.
    pub fn expire(&mut self, patience: Duration, now: Duration) -> io::Result<()> {
        let due = self
            .all
            .iter()
            .enumerate()
            .filter_map(|(at, it)| Some((it.heard.as_ref().ok()?.checked_add(patience)?, at)));
        let mut expired = due.filter(|&(due, _)| due < now).sorted();
        expired.try_for_each(|(due, at)| {
            self.lose(at, &format!("has been silent for {}", humantime::format_duration(patience)), due)
        })
    }

    /// Gives up on a manager until it is heard again.
    pub fn lose(&mut self, manager: usize, reason: &str, now: Duration) -> io::Result<()> {
        self.all[manager].heard = Err(reason.to_owned());
        self.announce(&Occasion { time: now.as_secs_f64(), ..Occasion::default() }, Vec::new())
    }

    /// Tells the listener of the monitor's reading, which is stale unless every manager's state is known.
    pub fn announce(&mut self, occasion: &Occasion, mut notices: Vec<Notice>) -> io::Result<()> {
        if self.all.iter().any(|manager| manager.heard.is_err()) {
            notices.extend(self.all.iter().filter_map(|Manager { name, heard, .. }| {
                Some(Notice {
                    kind: NoticeKind::Stale,
                    message: format!("the manager of {name} {}", heard.as_ref().err()?),
                })
            }));
            self.monitor.lose_track(notices);
        }
        (self.listener)(self.monitor, occasion)
    }
}

/// Whether a node or one of its namespaces is called `name`, or `name_...`.
fn is_named_after(node: &str, name: &str) -> bool {
    node.split('/').filter_map(|part| part.strip_prefix(name)).any(|rest| rest.is_empty() || rest.starts_with('_'))
}
