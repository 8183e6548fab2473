//! Draws as functions of the seed, the run and the draw's index in the run.
//!
//! Each run has a SplitMix64 stream, which can be entered at any index. Only integer and IEEE operations are used,
//! with no fused multiply-add, so every instruction set gives the same bits.

use std::f32::consts::{FRAC_PI_2, LN_2};

use multiversion::multiversion;

use crate::pars::flow::Noise;

/// What a stream's position grows by with each draw.
const STRIDE: u64 = 0x9E37_79B9_7F4A_7C15;

#[inline(always)]
fn mix(bits: u64) -> u64 {
    let bits = (bits ^ bits >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    let bits = (bits ^ bits >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
    bits ^ bits >> 31
}

/// The position of a run's first draw.
pub fn stream(seed: u64, run: u64) -> u64 {
    mix(advance(mix(advance(seed, 1)), run))
}

#[inline(always)]
pub fn advance(position: u64, draws: u64) -> u64 {
    position.wrapping_add(draws.wrapping_mul(STRIDE))
}

/// The draw with this index in a run. A run takes one for each number that a `Ran` gives, after one for each choice
/// among a mixture's parts.
pub fn draw(noise: Noise, seed: u64, run: u64, index: u64) -> f64 {
    let mut out = [0.0];
    fill(noise, &[stream(seed, run)], index, &mut out);
    out[0]
}

/// The draw `index` places on in each stream.
#[multiversion(targets("x86_64+avx512f+avx512vl+avx512dq+avx512bw", "x86_64+avx2"))]
pub fn fill(noise: Noise, streams: &[u64], index: u64, out: &mut [f64]) {
    let lanes = out.iter_mut().zip(streams);
    match noise {
        Noise::Uniform => {
            for (out, &stream) in lanes {
                *out = uniform(mix(advance(stream, index)));
            }
        }
        Noise::Normal => {
            for (out, &stream) in lanes {
                *out = f64::from(normal(mix(advance(stream, index))));
            }
        }
    }
}

/// Strictly between 0 and 1.
#[inline(always)]
fn uniform(bits: u64) -> f64 {
    f64::from_bits(bits >> 12 | 1.0_f64.to_bits()) - (1.0 - f64::EPSILON / 2.0)
}

/// The Box-Muller transform, in single precision, which doubles the lanes. It reaches 6.6 standard deviations.
#[inline(always)]
fn normal(bits: u64) -> f32 {
    const SCALE: f32 = 1.0 / (1_u64 << 31) as f32;
    let chance = ((bits >> 33) as i32 as f32 + 0.5) * SCALE;
    // chance = 2^twos * rest, with the rest between √½ and √2, where its logarithm's series is short.
    let twos = (chance.to_bits() as i32).wrapping_sub(std::f32::consts::FRAC_1_SQRT_2.to_bits() as i32) >> 23;
    let rest = f32::from_bits((chance.to_bits() as i32).wrapping_sub(twos << 23) as u32);
    let ratio = (rest - 1.0) / (rest + 1.0);
    let square = ratio * ratio;
    let log = twos as f32 * LN_2 + ratio * (2.0 + square * (2.0 / 3.0 + square * (2.0 / 5.0 + square * (2.0 / 7.0))));
    let angle = bits as i32 as f32 * (SCALE * FRAC_PI_2);
    let terms = [-1.0 / 39_916_800.0, 1.0 / 362_880.0, -1.0 / 5040.0, 1.0 / 120.0, -1.0 / 6.0, 1.0];
    let sine = angle * terms[1..].iter().fold(terms[0], |sum: f32, term| sum * (angle * angle) + term);
    (-2.0 * log).sqrt() * sine
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn vectors_give_the_bits_of_plain_code() {
        let streams: Vec<_> = (0..1003).map(|run| stream(7, run)).collect();
        let mut out = vec![0.0; streams.len()];
        fill(Noise::Normal, &streams, 5, &mut out);
        for (stream, drawn) in streams.into_iter().zip(out) {
            assert_eq!(drawn, f64::from(normal(std::hint::black_box(mix(advance(stream, 5))))));
        }
    }

    #[test]
    fn normal_draws_follow_the_exact_transform() {
        for bits in (0..200_000).map(|run| stream(1, run)).chain([0, u64::MAX, 1 << 31]) {
            let radius = (-2.0 * (((bits >> 33) as f64 + 0.5) / 2_f64.powi(31)).ln()).sqrt();
            let exact = radius * (f64::from(bits as i32) / 2_f64.powi(32) * std::f64::consts::PI).sin();
            assert!((f64::from(normal(bits)) - exact).abs() < 3e-5, "{bits}");
        }
    }
}
