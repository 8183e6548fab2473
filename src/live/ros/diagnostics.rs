//! A reading as a `diagnostic_msgs/DiagnosticArray`.

use std::time::Duration;

use serde::Serialize;

use super::managers::Managers;
use crate::report::{Notice, NoticeKind, Prediction, Status};

const OK: u8 = 0;
const WARN: u8 = 1;
const ERROR: u8 = 2;
const STALE: u8 = 3;

/// The fields are in the order of the message.
#[derive(Serialize)]
pub struct DiagnosticArray {
    stamp: (i32, u32),
    frame_id: String,
    status: Vec<DiagnosticStatus>,
}

#[derive(Serialize)]
struct DiagnosticStatus {
    level: u8,
    name: String,
    message: String,
    hardware_id: String,
    values: Vec<(&'static str, String)>,
}

impl DiagnosticArray {
    /// One status for each invariant, one for each manager, and one for how well the model fits the robot.
    pub fn of(managers: &Managers, now: Duration) -> Self {
        let reading = managers.monitor.reading();
        let invariants = reading.properties.iter().map(|prediction| {
            let Prediction { name, status, distance, dangerous, avoid, complete } = prediction;
            let level = match status {
                Status::Safe => OK,
                Status::Exposed | Status::Unknown => WARN,
                Status::Violated | Status::Inevitable => ERROR,
                Status::Stale => STALE,
            };
            let values = vec![
                ("status", status.to_string()),
                ("distance", distance.map(|steps| steps.to_string()).unwrap_or_default()),
                ("dangerous", dangerous.join(", ")),
                ("avoid", avoid.join(", ")),
                ("complete", complete.to_string()),
            ];
            DiagnosticStatus { values, ..DiagnosticStatus::new(level, name, &status.to_string()) }
        });
        let links = managers.all.iter().map(|manager| {
            let (level, message) =
                manager.heard.as_ref().map_or_else(|reason| (STALE, &**reason), |_| (OK, "is reporting"));
            DiagnosticStatus::new(level, &format!("manager of {}", manager.name), message)
        });
        let fit = match reading.notices.iter().find(|notice| notice.kind != NoticeKind::Stale) {
            Some(Notice { kind: NoticeKind::MissedSteps, message }) => (OK, &**message),
            Some(Notice { kind: NoticeKind::ImpossibleChange, message }) => (ERROR, &**message),
            Some(Notice { message, .. }) => (WARN, &**message),
            None if reading.notices.is_empty() => (OK, "the model accounts for it"),
            None => (STALE, "it is not known"),
        };
        let status = invariants.chain(links).chain([DiagnosticStatus::new(fit.0, "last update", fit.1)]).collect();
        Self { stamp: (now.as_secs() as i32, now.subsec_nanos()), frame_id: String::new(), status }
    }
}

impl DiagnosticStatus {
    fn new(level: u8, name: &str, message: &str) -> Self {
        let (name, message) = (format!("skillcheck: {name}"), message.to_owned());
        Self { level, name, message, hardware_id: "skillcheck".to_owned(), values: Vec::new() }
    }
}
