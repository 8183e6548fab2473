//! A mission's page.

use std::io::{self, Write};

use askama::Template;

use super::map::Drawing;
use super::network::Network;
use super::percent;
use super::plot::Plot;
use crate::pars::{Explanation, Prediction};

#[derive(Template)]
#[template(path = "mission/page.html")]
struct Page<'a> {
    prediction: &'a Prediction,
    explanation: Option<&'a Explanation>,
}

impl Page<'_> {
    fn figure(&self, probability: &Option<f64>) -> String {
        probability.map_or_else(|| "–".to_owned(), percent)
    }
}

impl Prediction {
    /// Writes a page with plots that is complete in itself.
    pub fn write_html(&self, explanation: Option<&Explanation>, out: &mut dyn Write) -> io::Result<()> {
        Page { prediction: self, explanation }.write_into(out)
    }
}
