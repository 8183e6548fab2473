//! Reading, compiling, checking and linting skillsets.

mod steps;
