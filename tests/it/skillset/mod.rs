//! Reading, compiling, checking and linting skillsets.

mod checks;
mod lint;
mod reading;
mod steps;
