//! The cases, and the tests that run them.

pub mod control;
pub mod lanes;
pub mod memory;
pub mod modes;
pub mod scalar;
pub mod vector;

use fastrand::Rng;

const INLINE_INTEGERS: [&str; 6] = ["0", "1", "17", "64", "-1", "-16"];
const INLINE_FLOATS: [&str; 9] = ["0.5", "-0.5", "1.0", "-1.0", "2.0", "-2.0", "4.0", "-4.0", "0.15915494309189532"];

/// Only the lanes of `s8` run this code, as in a compiler's `if`.
fn masked(code: &str) -> String {
    format!("s_and_saveexec_b32 s9, s8; {code}; s_or_b32 exec_lo, exec_lo, s9")
}

/// Copies so many registers of a file to the vector registers from `first` on.
fn copies(first: usize, file: char, source: usize, count: usize) -> String {
    (0..count).map(|index| format!("v_mov_b32 v{}, {file}{}; ", first + index, source + index)).collect()
}

fn random(turn: u64) -> Rng {
    Rng::with_seed(crate::seed() << 8 | turn)
}

fn one_of<T: Copy>(random: &mut Rng, items: &[T]) -> T {
    items[random.usize(..items.len())]
}

pub fn pick<T>(mut items: Vec<T>, turn: u64, count: usize) -> Vec<T> {
    random(turn).shuffle(&mut items);
    items.truncate(count);
    items
}
