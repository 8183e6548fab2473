//! The Esterel front end.

mod classics;
mod plain;
mod random;
mod reading;
mod semantics;

use skillcheck::model::Model;
use skillcheck::net::TransitionId;
use skillcheck::source::Source;

fn load(text: &str) -> Result<Model, String> {
    Model::parse(Source::new("test.strl", text)).map_err(|error| error.to_string())
}

/// A module with some inputs and outputs around a body.
fn module(body: &str) -> String {
    format!("module M: input A, B, R; output O, P, Q;\n{body}\nend module")
}

/// The outputs of each instant for the inputs of each. Instants are separated by `;` and signals by spaces.
#[track_caller]
fn outputs(text: &str, inputs: &str) -> String {
    let model = load(text).unwrap();
    let (net, mut marking) = (model.net(), model.net().initial());
    let instants = inputs.split(';').map(|present| {
        let free = net.circuit.as_ref().unwrap().free.iter();
        let choice: Vec<_> = free.map(|&group| present.split(' ').any(|name| name == net[group].name)).collect();
        marking = net.fire_choosing(TransitionId(0), &choice, &marking, &mut drop).unwrap();
        model.controller().unwrap().reaction(&marking).outputs.join(" ")
    });
    instants.collect::<Vec<_>>().join(";")
}

#[track_caller]
fn refused(text: &str, reason: &str) {
    let error = load(text).map(drop).unwrap_err();
    assert!(error.contains(reason), "`{reason}` is not in: {error}");
}
