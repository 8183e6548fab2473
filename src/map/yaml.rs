//! The YAML file of a map: where it lies, and what each shade of grey means.

use std::sync::Arc;

use serde::Deserialize;
use serde_saphyr::{Location, MessageFormatter, Spanned, UserMessageFormatter};

use super::Cell;
use crate::source::{Diagnostic, Source, Span, suggest};

const EXAMPLE: &str = "a Nav2 map is a YAML file with `image`, `resolution`, `origin`, `negate`, `occupied_thresh` \
                       and `free_thresh`";

pub(super) struct Description {
    pub image: String,
    pub image_at: Span,
    pub resolution: f64,
    pub origin: [f64; 3],
    pub shades: Shades,
}

/// What a pixel stands for.
pub(super) struct Shades {
    pub by_grey: [Cell; 256],
    /// Whether a pixel that is at all transparent is unknown.
    pub heeds_alpha: bool,
}

/// Other keys are ignored, as Nav2 ignores them.
#[derive(Deserialize)]
struct Keys {
    image: Spanned<String>,
    resolution: Spanned<f64>,
    origin: Spanned<Vec<f64>>,
    negate: Spanned<String>,
    occupied_thresh: Spanned<f64>,
    free_thresh: Spanned<f64>,
    mode: Option<Spanned<String>>,
}

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Trinary,
    Scale,
    Raw,
}

const MODES: [(&str, Mode); 3] = [("trinary", Mode::Trinary), ("scale", Mode::Scale), ("raw", Mode::Raw)];

pub(super) fn describe(source: &Arc<Source>) -> Result<Description, Diagnostic> {
    let span = |location: Location| {
        let start = location.span().byte_offset().unwrap_or(0) as usize;
        source.span(start..start + location.span().byte_len().unwrap_or(0) as usize)
    };
    let wrong = |message: &str, location| Diagnostic::error(message).at(&span(location), "here");
    // An image given in place of its YAML file would be quoted in the error as one long line of noise.
    if source.text().contains(['\0', '\u{fffd}']) && !source.text().contains("resolution") {
        return Err(Diagnostic::error(format!("{} is not text", source.name())).help(EXAMPLE.to_owned()));
    }
    let keys: Keys = serde_saphyr::from_str(source.text()).map_err(|cause| {
        let message = format!("this is not a map: {}", UserMessageFormatter.format_message(cause.without_snippet()));
        Diagnostic::error(message)
            .at(&cause.location().map_or(source.span(0..0), span), "here")
            .help(EXAMPLE.to_owned())
    })?;
    if keys.image.value.is_empty() {
        return Err(wrong("`image` names no file", keys.image.referenced));
    }
    if !(1e-6..=1e6).contains(&keys.resolution.value) {
        return Err(wrong(
            "`resolution` is the side of a cell in metres, from 1e-6 to 1e6",
            keys.resolution.referenced,
        ));
    }
    let origin = <[f64; 3]>::try_from(keys.origin.value).ok().filter(|origin| origin.iter().all(|x| x.is_finite()));
    let origin = origin.ok_or_else(|| wrong("`origin` has three numbers: x, y and yaw", keys.origin.referenced))?;
    let negate = match keys.negate.value.to_lowercase().as_str() {
        "true" | "yes" | "y" | "on" => true,
        "false" | "no" | "n" | "off" => false,
        other => {
            0 != other.parse::<i64>().map_err(|_| wrong("`negate` is 0, 1, false or true", keys.negate.referenced))?
        }
    };
    let mode = keys.mode.map_or(Ok(Mode::Trinary), |given| {
        let known = MODES.iter().find(|(name, _)| given.value.eq_ignore_ascii_case(name));
        known.map(|&(_, mode)| mode).ok_or_else(|| {
            wrong("`mode` is trinary, scale or raw", given.referenced)
                .help(suggest(&given.value, MODES.map(|(name, _)| name)))
        })
    })?;
    let limits = [keys.free_thresh, keys.occupied_thresh];
    if let Some(limit) = limits.iter().find(|limit| mode != Mode::Raw && !(0.0..=1.0).contains(&limit.value)) {
        return Err(wrong("a threshold is a number from 0 to 1", limit.referenced));
    } else if mode != Mode::Raw && limits[0].value > limits[1].value {
        return Err(wrong("`free_thresh` is above `occupied_thresh`", limits[0].referenced));
    }
    let limits = limits.map(|limit| limit.value as f32);
    let by_grey = std::array::from_fn(|grey| match percent(grey as u8, mode, negate, limits) {
        Some(0) => Cell::Free,
        Some(100) => Cell::Occupied,
        _ => Cell::Unknown,
    });
    Ok(Description {
        image: keys.image.value,
        image_at: span(keys.image.referenced),
        resolution: keys.resolution.value,
        origin,
        shades: Shades { by_grey, heeds_alpha: mode != Mode::Raw },
    })
}

/// The occupancy that Nav2 publishes for a grey. It works in single precision, which decides ties with a threshold.
fn percent(grey: u8, mode: Mode, negate: bool, [free, occupied]: [f32; 2]) -> Option<u8> {
    let light = f32::from(grey) / 255.0;
    let occupancy = if negate { light } else { 1.0 - light };
    match mode {
        Mode::Raw => Some(grey),
        _ if occupancy <= free => Some(0),
        _ if occupancy >= occupied => Some(100),
        Mode::Scale => Some(((occupancy - free) / (occupied - free) * 100.0).round() as u8),
        Mode::Trinary => None,
    }
}
