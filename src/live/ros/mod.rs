//! Feeds a [`Monitor`] the `status` topics of skillset managers, from a recording or from a running ROS 2 system.
//!
//! Nothing is generated or linked from ROS: messages are decoded at run time, from their definitions.

mod bag;
mod decode;
mod definition;
#[cfg(feature = "ros")]
mod diagnostics;
mod managers;
#[cfg(feature = "ros")]
mod node;

use std::io;

use serde::Serialize;
use serde_json::{Map, Value};

pub use bag::replay;
#[cfg(feature = "ros")]
pub use node::listen;

use super::Monitor;

/// Why a monitor has a new reading.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Occasion {
    /// In seconds since 1970: when the status was recorded or received, or when a manager went stale.
    pub time: f64,
    /// The topic, unless no message came.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub topic: Option<String>,
    /// The actions that account for the change.
    pub steps: Vec<String>,
    /// The input of each active skill of that manager.
    #[serde(skip_serializing_if = "Map::is_empty")]
    pub inputs: Map<String, Value>,
    /// Why the message was refused, if it was.
    #[serde(skip)]
    pub fault: Option<String>,
}

/// Is told of each new reading and each refused message. An error ends the run.
pub type Listener<'a> = &'a mut dyn FnMut(&Monitor, &Occasion) -> io::Result<()>;
