//! Turns `while (test) body` into `if (test) do body while (test)`, so that the body is sure to run once the loop is
//! entered.

use super::copy::copy_blocks;
use super::promote::{demote, promote};
use crate::Result;
use crate::analysis::induction::Counting;
use crate::analysis::{Loop, Loops};
use crate::ir::Function;

/// The most instructions of a test that is copied.
const MAX_TEST: usize = 24;

/// Whether a loop starts with a short test that has no effect.
pub fn can_rotate(counting: &Counting, of: Loop) -> bool {
    let f = counting.f;
    let header = counting.loops.all[of].header;
    let test = &f.blocks[header].body;
    counting.exit_test(of, header).is_some()
        && test.len() <= MAX_TEST
        && test.iter().all(|&value| !f[value].kind.has_effect())
}

pub fn rotate(f: &mut Function, loops: &Loops, chosen: &[Loop]) -> Result<()> {
    demote(f);
    for &of in chosen {
        let data = &loops.all[of];
        let first_test = copy_blocks(f, &[data.header])[&data.header];
        f.at(data.preheader).jump(first_test);
    }
    promote(f)
}
