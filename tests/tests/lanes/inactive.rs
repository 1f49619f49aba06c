//! Inactive lanes touch no memory.

use crate::{ELEMENTS, Element};
use gangway_tests::{Buffer, Grid, Kernel, Module, assert_same, kernel, random_values};

const GRIDS: [([u32; 2], [u32; 2]); 4] =
    [([256, 1], [256, 1]), ([200, 1], [37, 1]), ([32, 8], [16, 8]), ([19, 11], [8, 8])];

fn grids() -> [Grid; 4] {
    GRIDS.map(|(size, group)| Grid::new(size, group))
}

/// Makes a kernel for each element, and hands each to `check` in every configuration.
fn for_each_element(prefix: &str, body: impl Fn(Element) -> String, check: impl Fn(Element, &Kernel)) {
    let kernels = ELEMENTS.map(|element| kernel(&element.kernel_name(prefix), &body(element)));
    for program in Module::new(&kernels.concat()).programs() {
        for element in ELEMENTS {
            check(element, &program.kernel(&element.kernel_name(prefix)));
        }
    }
}

/// Has a kernel copy `count` elements between buffers that end at guard pages, and between ones that start at them.
fn check_copy(element: Element, kernel: &Kernel, grid: Grid, count: usize, n: u64) {
    let bytes: Vec<u8> = random_values(n, count * element.bytes);
    for buffer in [Buffer::new, Buffer::after_guard] {
        let input = buffer(&bytes);
        let output = buffer(&vec![0; bytes.len()]);
        kernel.run(grid, &[output.address(), input.address(), n]);
        assert_same(&output.to_vec(), &bytes, format!("{kernel} on {grid} with n = {n:#x}"));
    }
}

/// Only `count` work-items from `first` on are active. `n` holds both numbers.
fn check_window(prefix: &str, index: &str) {
    let body = |element: Element| {
        format!(
            "shr_u64 $d6, $d2, 32; cvt_u32_u64 $s2, $d6; sub_u32 $s3, $s0, $s2;
            cmp_ge_b1_u32 $c0, $s3, $s1; cbr_b1 $c0, @done;
            {index} cvt_s64_s32 $d6, $s3; mad_u64 $d7, $d6, {bytes}, $d1; mad_u64 $d8, $d6, {bytes}, $d0;
            {copy}
            @done:",
            bytes = element.bytes,
            copy = element.copy("$d7", "$d8"),
        )
    };
    for_each_element(prefix, body, |element, kernel| {
        for grid in grids() {
            for (first, count) in [(0, 0), (0, 1), (0, 67), (1, 14), (3, 1), (5, 128), (15, 2), (16, 16), (31, 160)] {
                check_copy(element, kernel, grid, count, (first << 32) | count as u64);
            }
        }
    });
}

#[test]
fn on_both_sides_of_a_contiguous_access() {
    check_window("forwards", "");
}

#[test]
fn on_both_sides_of_a_reversed_access() {
    check_window("backwards", "sub_u32 $s3, $s1, $s3; sub_u32 $s3, $s3, 1;");
}

#[test]
fn beyond_the_edge_of_the_grid() {
    let body = |element: Element| {
        format!(
            "mad_u64 $d7, $d3, {0}, $d1; mad_u64 $d8, $d3, {0}, $d0; {1}",
            element.bytes,
            element.copy("$d7", "$d8")
        )
    };
    for_each_element("whole", body, |element, kernel| {
        for grid in Grid::assorted().into_iter().chain([1, 15, 17, 255].map(|size| Grid::new([size], [256]))) {
            check_copy(element, kernel, grid, grid.items(), 0);
        }
    });
}

/// Work-items copy every other element, and the last of those ends the buffers. Those between must stay as they are.
#[test]
fn in_the_gaps_of_a_strided_access() {
    let body = |element: Element| {
        format!(
            "mad_u64 $d7, $d3, {0}, $d1; mad_u64 $d8, $d3, {0}, $d0; {1}",
            2 * element.bytes,
            element.copy("$d7", "$d8")
        )
    };
    for_each_element("strided", body, |element, kernel| {
        for grid in grids() {
            let bytes: Vec<u8> = random_values(0, (2 * grid.items() - 1) * element.bytes);
            let input = Buffer::new(&bytes);
            let output = Buffer::filled(bytes.len(), 0xee_u8);
            kernel.run(grid, &[output.address(), input.address(), 0]);
            let expected =
                (0..bytes.len()).map(|at| if (at / element.bytes).is_multiple_of(2) { bytes[at] } else { 0xee });
            assert_same(&output.to_vec(), &Vec::from_iter(expected), format!("{kernel} on {grid}"));
        }
    });
}

/// Null, unmapped, not canonical, the kernel's, and just below zero.
const BAD_POINTERS: [u64; 5] = [0, 0x10, 0x5a5a_5a5a_5a5a_5a50, 0xffff_8000_0000_0000, u64::MAX - 15];

/// The input has `[active, from, to]` for each work-item.
#[test]
fn with_null_and_wild_pointers() {
    let body = |element: Element| {
        format!(
            "mad_u64 $d5, $d3, 24, $d1;
            ld_global_u64 $d6, [$d5]; ld_global_u64 $d7, [$d5+8]; ld_global_u64 $d8, [$d5+16];
            cmp_eq_b1_u64 $c0, $d6, 0; cbr_b1 $c0, @done;
            {}
            @done:",
            element.copy("$d7", "$d8")
        )
    };
    let patterns: [fn(usize) -> bool; 4] = [|_| false, |id| id % 2 == 1, |id| id % 37 == 36, |id| id % 16 != 0];
    for_each_element("indirect", body, |element, kernel| {
        for (grid, active) in grids().into_iter().flat_map(|grid| patterns.map(|pattern| (grid, pattern))) {
            let bytes: Vec<u8> = random_values(0, grid.items() * element.bytes);
            let input = Buffer::new(&bytes);
            let output = Buffer::filled(bytes.len(), 0xee_u8);
            let records = (0..grid.items()).map(|id| match (id * element.bytes) as u64 {
                offset if active(id) => [1, input.address() + offset, output.address() + offset],
                _ => [0, BAD_POINTERS[id % 5], BAD_POINTERS[id / 5 % 5]],
            });
            let records = Buffer::new(&Vec::from_iter(records));
            kernel.run(grid, &[0, records.address(), 0]);
            let expected = (0..bytes.len()).map(|at| if active(at / element.bytes) { bytes[at] } else { 0xee });
            assert_same(&output.to_vec(), &Vec::from_iter(expected), format!("{kernel} on {grid}"));
        }
    });
}

/// Only work-item `n` copies, between uniform addresses. When there is no such work-item, they are bad ones.
#[test]
fn a_uniform_access_needs_an_active_lane() {
    let body = |element: Element| {
        format!("cmp_ne_b1_u32 $c0, $s0, $s1; cbr_b1 $c0, @done; {} @done:", element.copy("$d1", "$d0"))
    };
    for_each_element("uniform", body, |element, kernel| {
        for grid in grids() {
            for n in [0, 21, grid.items() - 1] {
                check_copy(element, kernel, grid, 1, n as u64);
            }
            for pointer in BAD_POINTERS {
                kernel.run(grid, &[pointer, pointer, grid.items() as u64]);
            }
        }
    });
}

/// Ways to get the word at `in` into `$s2`. Only work-items below `n` do, and add it to their word of `out`.
const UNDER_A_MASK: [(&str, &str); 6] = [
    ("atomic", "atomic_or_global_rlx_agent_b32 $s2, [$d1], 0;"),
    ("flat", "ld_u32 $s2, [$d1];"),
    (
        "in_a_loop",
        "mov_b32 $s3, $s0;
        @top: ld_global_u32 $s2, [$d1]; add_u32 $s3, $s3, 7; cmp_lt_b1_u32 $c0, $s3, $s1; cbr_b1 $c0, @top;",
    ),
    (
        "uniform_loop_with_a_loaded_bound",
        "mov_b32 $s2, 0;
        @top: add_u32 $s2, $s2, 1; ld_global_u32 $s3, [$d1]; cmp_ne_b1_u32 $c0, $s2, $s3; cbr_b1 $c0, @top;",
    ),
    (
        "group_index",
        "group_u32 %slots[256]; workitemflatid_u32 $s3; shl_u32 $s3, $s3, 2; add_u32 $s3, $s3, $s9;
        ld_global_u32 $s2, [$d1]; st_group_u32 $s2, [%slots][$s3]; ld_group_u32 $s2, [%slots][$s3];",
    ),
    (
        "private_index",
        "private_u32 %own[4]; ld_global_u32 $s2, [$d1];
        st_private_u32 $s2, [%own][$s9]; ld_private_u32 $s2, [%own][$s9];",
    ),
];

#[test]
fn other_accesses_under_a_mask() {
    let kernels = UNDER_A_MASK.map(|(name, body)| {
        // `$s9` is zero in active lanes, and far outside any segment in the others.
        let start = "sub_u32 $s9, $s1, $s0; sub_u32 $s9, $s9, 1; shr_s32 $s9, $s9, 31; and_b32 $s9, $s9, 0x70000000;";
        let test = "cmp_ge_b1_u32 $c0, $s0, $s1; cbr_b1 $c0, @done;";
        kernel(name, &format!("{start} {test} {body} atomicnoret_add_global_rlx_agent_u32 [$d4], $s2; @done:"))
    });
    for program in Module::new(&kernels.concat()).programs() {
        for (name, _) in UNDER_A_MASK {
            let kernel = program.kernel(name);
            for (grid, n) in grids().into_iter().flat_map(|grid| [0, 1, 70].map(|n| (grid, n))) {
                let input = Buffer::filled(n.min(1), 12_u32);
                let output = Buffer::filled(n, 100_u32);
                kernel.run(grid, &[output.address(), input.address(), n as u64]);
                assert_same(&output.to_vec(), &vec![112; n], format!("{kernel} on {grid} with n = {n}"));
            }
        }
    }
}

/// Each work-item walks to the end of the input, so lanes leave the loop one by one with their pointers at the guard.
#[test]
fn lanes_that_have_left_a_loop() {
    let body = "mad_u64 $d6, $d2, 4, $d1; mov_b32 $s2, 0;
        @top: cmp_ge_b1_u64 $c0, $d5, $d6; cbr_b1 $c0, @done;
        ld_global_u32 $s3, [$d5]; xor_b32 $s2, $s2, $s3; add_u64 $d5, $d5, 12; br @top;
        @done: st_global_u32 $s2, [$d4];";
    for program in Module::new(&kernel("walk", body)).programs() {
        for (grid, n) in grids().into_iter().flat_map(|grid| [0, 5, 301].map(|n| (grid, n))) {
            let kernel = program.kernel("walk");
            let words = random_values::<u32>(0, n);
            let input = Buffer::new(&words);
            let output = Buffer::filled(grid.items(), 1_u32);
            kernel.run(grid, &[output.address(), input.address(), n as u64]);
            let expected = (0..grid.items()).map(|id| words.iter().skip(id).step_by(3).fold(0, |sum, word| sum ^ word));
            assert_same(&output.to_vec(), &Vec::from_iter(expected), format!("{kernel} on {grid} with n = {n}"));
        }
    }
}
