//! Kernels that are long enough to be compiled in parts. Both paths are, so the results are computed here.

use gangway_tests::{BARRIER, Buffer, Config, Grid, Module, assert_same, kernel};

const ITEMS: u32 = 96;
const GROUP: u32 = 64;
const TURNS: u64 = 3;
const LOOPS: u32 = 80;
const BARRIERS: u32 = 24;

/// Repeats some steps on `$s2`, with a value that is computed before them all and used after each turn.
fn in_a_loop(name: &str, steps: impl Iterator<Item = String>) -> String {
    let steps = String::from_iter(steps);
    let body = format!(
        "group_u32 %ring[{GROUP}];
        mul_u32 $s2, $s0, 2654435761; mul_u32 $s9, $s2, $s2;
        workitemid_u32 $s5, 0; shl_u32 $s5, $s5, 2; xor_b32 $s6, $s5, 4;
        @turn: xor_b32 $s2, $s2, $s9;
        {steps}
        add_u32 $s2, $s2, $s9; sub_u32 $s1, $s1, 1; cmp_ne_b1_u32 $c0, $s1, 0; cbr_b1 $c0, @turn;
        st_global_u32 $s2, [$d4];"
    );
    kernel(name, &body)
}

/// The same in Rust. `step` gets its number, the turns that are left, a work-item's value and its neighbour's.
fn expected(steps: u32, step: impl Fn(u32, u32, u32, u32) -> u32) -> Vec<u32> {
    let mut values = Vec::from_iter((0..ITEMS).map(|id| id.wrapping_mul(2654435761)));
    let kept = Vec::from_iter(values.iter().map(|value| value.wrapping_mul(*value)));
    for left in (1..=TURNS as u32).rev() {
        values.iter_mut().zip(&kept).for_each(|(value, kept)| *value ^= kept);
        for number in 0..steps {
            values = Vec::from_iter((0..values.len()).map(|id| step(number, left, values[id], values[id ^ 1])));
        }
        values.iter_mut().zip(&kept).for_each(|(value, kept)| *value = value.wrapping_add(*kept));
    }
    values
}

#[test]
fn long_kernels_keep_their_values_from_part_to_part() {
    let loops = (0..LOOPS).map(|step| {
        format!(
            "shr_u32 $s3, $s2, 30;
            @loop{step}: mad_u32 $s2, $s2, 69069, {step}; sub_s32 $s3, $s3, 1; cmp_ge_b1_s32 $c0, $s3, 0;
            cbr_b1 $c0, @loop{step};"
        )
    });
    let barriers = (0..BARRIERS).map(|step| {
        format!(
            "st_group_u32 $s2, [%ring][$s5]; {BARRIER} ld_group_u32 $s3, [%ring][$s6]; {BARRIER}
            mad_u32 $s2, $s2, {step}, $s3; add_u32 $s2, $s2, $s1;"
        )
    });
    let module = Module::new(&(in_a_loop("loops", loops) + &in_a_loop("barriers", barriers)));
    let looped = |step, _, own: u32, _| (0..=own >> 30).fold(own, |own, _| own.wrapping_mul(69069).wrapping_add(step));
    let mixed = |step, left, own: u32, other| own.wrapping_mul(step).wrapping_add(other).wrapping_add(left);
    for program in module.programs_for(Config::pair(0)) {
        for (name, expected) in [("loops", expected(LOOPS, looped)), ("barriers", expected(BARRIERS, mixed))] {
            let output = Buffer::filled(ITEMS as usize, 0_u32);
            program.kernel(name).run(Grid::new([ITEMS], [GROUP]), &[output.address(), 0, TURNS]);
            assert_same(&output.to_vec(), &expected, format!("{name}, {}", program.config()));
        }
    }
}
