//! Half-precision floats, by a search among all their values.

const INFINITY: u64 = 0x7c00;

/// Infinity counts as 2^16, where it would be if the exponent went on.
fn magnitude(bits: u64) -> f64 {
    let exponent = (bits >> 10 & 31) as i32;
    let fraction = (bits & 1023) as f64;
    if exponent == 0 { fraction * 2_f64.powi(-24) } else { (1024.0 + fraction) * 2_f64.powi(exponent - 25) }
}

pub fn value(bits: u64, ftz: bool) -> f64 {
    let size = match bits & 0x7fff {
        INFINITY => f64::INFINITY,
        0x7c01.. => f64::NAN,
        ..0x400 if ftz => 0.0,
        finite => magnitude(finite),
    };
    if bits & 0x8000 == 0 { size } else { -size }
}

/// All NaNs give one pattern.
pub fn rounded(exact: f64, mode: &str) -> u64 {
    if exact.is_nan() {
        return 0x7e00;
    }
    let size = exact.abs();
    let sign = u64::from(exact.is_sign_negative()) << 15;
    let below = (0..15).rev().fold(0, |found, bit| {
        Some(found | 1 << bit).filter(|&next| next < INFINITY && magnitude(next) <= size).unwrap_or(found)
    });
    let over = size - magnitude(below);
    let under = magnitude(below + 1) - size;
    let outwards = match mode {
        "near" => over > under || over == under && below % 2 == 1,
        _ => over > 0.0 && mode == if sign == 0 { "up" } else { "down" },
    };
    sign | (below + u64::from(outwards || size.is_infinite()))
}
