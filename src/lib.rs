//! Finds out whether a robot's skillset can do something unsafe or get stuck.

pub mod check;
pub mod engine;
pub mod esterel;
pub mod live;
pub mod logic;
pub mod map;
pub mod model;
pub mod net;
pub mod pars;
pub mod plan;
pub mod report;
pub mod shard;
pub mod skillset;
pub mod source;
