//! Reading, compiling, checking and linting skillsets.

mod checks;
mod examples;
mod lint;
mod reading;
mod steps;
