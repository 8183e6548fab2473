//! The functions on numbers. They give the same bits on every processor, one at a time or in vectors, because they
//! use only IEEE arithmetic and never the system's maths library.

use std::f64::consts::{FRAC_2_PI, LOG2_E};

/// Declares functions once, for a single number and for a column of them. The loop is inside each arm of the `match`
/// so that it is vectorised.
macro_rules! functions {
    ($kind:ident($($x:ident),+) { $($variant:ident $name:literal => $body:expr,)+ }) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $kind { $($variant),+ }

        impl $kind {
            pub const ALL: &[Self] = &[$(Self::$variant),+];

            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name),+ }
            }

            #[inline(always)]
            pub fn apply(self, $($x: f64),+) -> f64 {
                match self { $(Self::$variant => $body),+ }
            }

            #[inline(always)]
            pub fn apply_all(self, out: &mut [f64], $($x: &[f64]),+) {
                $(let $x = &$x[..out.len()];)+
                self.apply_each(out, $(|lane| $x[lane]),+);
            }

            #[inline(always)]
            pub fn apply_each(self, out: &mut [f64], $($x: impl Fn(usize) -> f64),+) {
                macro_rules! each {
                    ($function:expr) => {
                        for lane in 0..out.len() {
                            out[lane] = $function.apply($($x(lane)),+);
                        }
                    };
                }
                match self { $(Self::$variant => each!(Self::$variant)),+ }
            }
        }
    };
}

functions!(Unary(x) {
    Negate "-" => -x,
    Abs "abs" => x.abs(),
    Sign "sign" => if x > 0.0 { 1.0 } else if x < 0.0 { -1.0 } else { x },
    Sqrt "sqrt" => x.sqrt(),
    Floor "floor" => x.floor(),
    Ceil "ceil" => x.ceil(),
    Round "round" => x.round(),
    Exp "exp" => exp(x),
    Log "log" => libm::log(x),
    Ln "ln" => libm::log(x),
    Log10 "log10" => libm::log10(x),
    Sin "sin" => sine(x, 0),
    Cos "cos" => sine(x, 1),
    Tan "tan" => libm::tan(x),
    Asin "asin" => libm::asin(x),
    Acos "acos" => libm::acos(x),
    Atan "atan" => libm::atan(x),
    Tanh "tanh" => libm::tanh(x),
});

functions!(Binary(x, y) {
    Add "+" => x + y,
    Subtract "-" => x - y,
    Multiply "*" => x * y,
    Divide "/" => x / y,
    Power "pow" => libm::pow(x, y),
    Min "min" => if x < y || x.is_nan() { x } else { y },
    Max "max" => if x > y || x.is_nan() { x } else { y },
    Modulo "mod" => x - y * (x / y).floor(),
    Atan2 "atan2" => libm::atan2(x, y),
    Hypot "hypot" => (x * x + y * y).sqrt(),
});

/// Adding this to a small number rounds it, and leaves the integer in the low bits.
const ROUNDER: f64 = (3_u64 << 51) as f64;

/// 1/n!
const TAYLOR: [f64; 18] = {
    let (mut terms, mut n) = ([1.0; 18], 1);
    while n < terms.len() {
        terms[n] = terms[n - 1] / n as f64;
        n += 1;
    }
    terms
};

/// The sum of `x^k / (first + k * stride)!` over `TERMS` values of k.
#[inline(always)]
fn series<const TERMS: usize>(x: f64, first: usize, stride: usize) -> f64 {
    (0..TERMS).rev().fold(0.0, |sum, k| sum * x + TAYLOR[first + k * stride])
}

/// The sine of `x` plus some quarter turns. It has no branch, unlike a library's, so it runs in vectors.
#[inline(always)]
fn sine(x: f64, quarters: u64) -> f64 {
    // A quarter turn in two parts, the first so short that its multiples are exact.
    const QUARTER: [f64; 2] = [1.570_796_326_734_125_6, 6.077_100_506_506_192e-11];
    let shifted = x * FRAC_2_PI + ROUNDER;
    let (turns, quadrant) = (shifted - ROUNDER, shifted.to_bits().wrapping_add(quarters));
    let rest = x - turns * QUARTER[0] - turns * QUARTER[1];
    let (sin, cos) = (rest * series::<8>(-rest * rest, 1, 2), series::<9>(-rest * rest, 0, 2));
    let size = if quadrant & 1 == 0 { sin } else { cos };
    if quadrant & 2 == 0 { size } else { -size }
}

#[inline(always)]
fn exp(x: f64) -> f64 {
    const LN_2: [f64; 2] = [0.693_147_180_369_123_8, 1.908_214_929_270_587_7e-10];
    let shifted = x * LOG2_E + ROUNDER;
    let twos = shifted - ROUNDER;
    let scale = f64::from_bits(shifted.to_bits().wrapping_add(1023) << 52);
    let result = scale * series::<14>(x - twos * LN_2[0] - twos * LN_2[1], 0, 1);
    let result = if x < -708.0 { 0.0 } else { result };
    if x > 709.0 { f64::INFINITY } else { result }
}

/// The probability that a standard normal draw is below `z`.
pub fn normal_below(z: f64) -> f64 {
    0.5 * libm::erfc(-z * std::f64::consts::FRAC_1_SQRT_2)
}

/// The density of the standard normal distribution.
pub fn normal_density(z: f64) -> f64 {
    exp(-0.5 * z * z) / std::f64::consts::TAU.sqrt()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_branch_free_functions_match_the_library() {
        for x in (-70_000..70_000).map(|step| f64::from(step) * 0.010_01) {
            assert!((sine(x, 0) - libm::sin(x)).abs() < 1e-15, "sin {x}");
            assert!((sine(x, 1) - libm::cos(x)).abs() < 1e-15, "cos {x}");
            assert!((exp(x) / libm::exp(x) - 1.0).abs() < 1e-15, "exp {x}");
        }
        assert_eq!((sine(0.0, 0), sine(0.0, 1), exp(0.0), exp(-1e9)), (0.0, 1.0, 1.0, 0.0));
        assert!(exp(f64::NAN).is_nan() && sine(f64::INFINITY, 0).is_nan());
    }
}
