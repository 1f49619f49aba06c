//! Random kernels must give the same bits in gangs as on the scalar path.
//!
//! `GANGWAY_TEST_SEED` is the first kernel's seed and `GANGWAY_TEST_COUNT` the number of kernels. With a seed given,
//! every kernel runs on every target; otherwise the targets take turns. A kernel that fails, or that was running when
//! the process died, stays in `target/tmp/differential/`.

mod assembler;
#[allow(dead_code, reason = "the rest of it is for programs that link the HSA library")]
#[path = "../c_support/mod.rs"]
mod c_support;
mod conversions;
mod generator;
mod input;
mod long;
mod opencl;
mod patterns;
mod sweep;
mod variants;

use gangway_tests::{Config, Grid};

fn grids() -> [Grid; 16] {
    [
        Grid::new([1], [1]),
        Grid::new([301], [37]),
        Grid::new([777], [256]),
        Grid::new([3, 130], [1, 64]),
        Grid::new([19, 21], [8, 8]),
        Grid::new([70, 9], [33, 2]),
        Grid::new([37, 35], [16, 16]),
        Grid::new([15, 7, 6], [7, 3, 5]),
        Grid::new([2, 3, 41], [1, 2, 19]),
        Grid::new([1024], [256]),
        Grid::new([192], [64]),
        Grid::new([16, 24], [8, 8]),
        Grid::new([32, 32], [16, 16]),
        Grid::new([128, 8], [64, 4]),
        Grid::new([64, 16], [32, 8]),
        Grid::new([32, 8, 4], [16, 4, 2]),
    ]
}

#[test]
fn gangs_match_the_scalar_path() {
    // Of eight modules, the widest target gets four, the next three, and the third, which compiles slowest, one.
    sweep::sweep(1..97, |module| (Config::in_turn([0, 1, 0, 1, 0, 1, 0, 2][module % 8]), grids().into()));
}
