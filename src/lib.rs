//! Finds out whether a robot's skillset can do something unsafe or get stuck.

pub mod engine;
pub mod logic;
pub mod net;
pub mod skillset;
pub mod source;
