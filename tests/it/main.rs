//! Tests of the library and the command line, in one binary so that they link once.

mod cli;
mod engines;
mod esterel;
mod export;
mod folding;
mod import;
mod live;
mod logic;
mod map;
mod pars;
mod plan;
mod review;
mod skill_missions;
mod skillset;
mod support;
