//! Finds out whether a robot's skillset can do something unsafe or get stuck.
//!
//! Each command of the `skillcheck` program is a thin layer over one of these.
//!
//! | to | start from | which gives |
//! |---|---|---|
//! | check, lint or count a [`Model`](model::Model) | [`Checker`](check::Checker) | a [`Report`](report::Report) |
//! | compare two versions | [`Comparison`](check::Comparison) | a [`Diff`](report::Diff) |
//! | follow a running robot | [`Monitor`](live::Monitor) | a [`Reading`](report::Reading) for each update |
//! | find the requests to block | [`Shield`](live::Shield) | a property file |
//! | predict a mission | [`Mission`](pars::Mission) | a [`Prediction`](pars::Prediction) |
//! | plan for a team | [`Scenario`](plan::Scenario) | the robots' paths |
//!
//! Results are plain data, which [`report`] writes in each format. Bad input gives a [`source::Error`], which shows the
//! place and the cause. [`engine::Options`] sets the threads and the limits; a limit gives an unknown verdict, not an
//! error. The library prints nothing. The pages of [`check`], [`live`] and [`pars`] each begin with an example.

pub mod check;
pub mod engine;
pub mod live;
pub mod map;
pub mod model;
pub mod pars;
pub mod plan;
pub mod report;
pub mod source;
mod verdict;

// The inner layers. The program and the tests reach into them; they are no part of the API, and change freely.
#[doc(hidden)]
pub mod esterel;
#[doc(hidden)]
pub mod logic;
#[doc(hidden)]
pub mod net;
#[doc(hidden)]
pub mod shard;
#[doc(hidden)]
pub mod skillset;
