//! Division traps in no lane, active or not.

use gangway_tests::{Buffer, Grid, Module, assert_same, kernel};

/// Whether the division's operands vary, and whether a branch keeps the undefined cases away from it.
const VARIANTS: [(bool, bool); 4] = [(true, true), (true, false), (false, true), (false, false)];

/// The input has `[dividend, divisor, skip]` for each work-item. `skip` always varies.
fn body(opcode: &str, bits: u32, (varying, guarded): (bool, bool)) -> String {
    let r = if bits == 64 { "$d" } else { "$s" };
    let record = if varying { "$d5" } else { "$d1" };
    let branch = if guarded { "cbr_b1 $c0, @done;" } else { "" };
    format!(
        "mad_u64 $d4, $d3, 8, $d0; mad_u64 $d5, $d3, 24, $d1;
        ld_global_u{bits} {r}10, [{record}]; ld_global_u{bits} {r}11, [{record}+8];
        ld_global_u32 $s2, [$d5+16]; cmp_ne_b1_u32 $c0, $s2, 0; {branch}
        {opcode}{bits} {r}12, {r}10, {r}11; cmov_b{bits} {r}12, $c0, 0, {r}12; st_global_u{bits} {r}12, [$d4];
        @done:"
    )
}

fn check(bits: u32) {
    let name = |opcode, (varying, guarded)| format!("{opcode}{bits}_varying_{varying}_guarded_{guarded}");
    let kernels = ["div_s", "div_u", "rem_s", "rem_u"].map(|opcode| VARIANTS.map(|variant| (opcode, variant))).concat();
    let text = kernels.iter().map(|&(opcode, variant)| kernel(&name(opcode, variant), &body(opcode, bits, variant)));
    let least = 1 << (bits - 1);
    let records: [[u64; 3]; 5] = [[7, 0, 1], [100, 7, 0], [least, u64::MAX, 1], [0, 0, 1], [45, 6, 0]];
    for program in Module::new(&text.collect::<String>()).programs() {
        for &(opcode, variant @ (varying, _)) in &kernels {
            let kernel = program.kernel(&name(opcode, variant));
            for (grid, first) in [Grid::new([128], [64]), Grid::new([23], [9])]
                .into_iter()
                .flat_map(|grid| [0, 1, 2].map(|first| (grid, first)))
            {
                let records =
                    Vec::from_iter((0..grid.items()).map(|id| records[(first + id * usize::from(varying)) % 5]));
                let input = Buffer::new(&records);
                let output = Buffer::filled(grid.items(), 0_u64);
                kernel.run(grid, &[output.address(), input.address(), 0]);
                let expected = records.iter().map(|&[dividend, divisor, skip]| match skip {
                    0 if opcode.starts_with("div") => dividend / divisor,
                    0 => dividend % divisor,
                    _ => 0,
                });
                assert_same(&output.to_vec(), &Vec::from_iter(expected), format!("{kernel} on {grid} from {first}"));
            }
        }
    }
}

#[test]
fn division_in_32_bits() {
    check(32);
}

#[test]
fn division_in_64_bits() {
    check(64);
}
