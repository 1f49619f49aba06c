//! Narrow work-groups get code of their own.

use crate::sweep::sweep;
use gangway_tests::{Config, Grid, with_variants};

fn grids() -> [Grid; 9] {
    [
        Grid::new([12, 20], [4, 4]),
        Grid::new([3, 130], [1, 64]),
        Grid::new([19, 21], [8, 8]),
        Grid::new([7, 23], [3, 5]),
        Grid::new([4, 33], [2, 16]),
        Grid::new([9, 6, 3], [4, 3, 2]),
        Grid::new([15, 7, 6], [7, 3, 5]),
        Grid::new([4, 6], [2, 2]),
        Grid::new([16, 32], [8, 16]),
    ]
}

#[test]
fn variants_match_the_scalar_path() {
    with_variants("variants::variants_match_the_scalar_path", "for work-groups of", || {
        // Each grid takes the compiler once more for each kernel, so the modules share them out.
        let share = |module: usize| Vec::from_iter(grids().into_iter().cycle().skip(3 * module).take(3));
        sweep(1001..1013, |module| (Config::in_turn(module % 2), share(module)));
    });
}
