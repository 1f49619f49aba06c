//! The collective functions of a work-group.

use crate::{WITH_HALVES, programs};
use gangway_tests::{Buffer, Config, Grid, assert_same, random_values};

/// The reference takes the group's values, the work-item's place among them, and the group's size.
type Row = (&'static str, fn(&[u32], usize, [u32; 3]) -> u32);

#[rustfmt::skip]
const ROWS: &[Row] = &[
    ("work_group_reduce_add(x)", |all, _, _| all.iter().copied().fold(0, u32::wrapping_add)),
    ("work_group_reduce_min((long)(int)x)", |all, _, _| all.iter().copied().min_by_key(|&x| x as i32).unwrap()),
    ("work_group_scan_inclusive_add((float)(x >> 20))", |all, own, _| all[..=own].iter().map(|x| x >> 20).sum()),
    ("work_group_scan_exclusive_max((int)x)", |all, own, _| all[..own].iter().copied().max_by_key(|&x| x as i32).unwrap_or(1 << 31)),
    ("work_group_scan_exclusive_add((double)x) / 512", |all, own, _| (all[..own].iter().map(|&x| u64::from(x)).sum::<u64>() / 512) as u32),
    ("work_group_reduce_max((half)(x >> 22))", |all, _, _| all.iter().max().unwrap() >> 22),
    ("work_group_any(x % 64 == 0) + 2 * work_group_all(x % 128)", |all, _, _| u32::from(all.iter().any(|x| x % 64 == 0)) + 2 * u32::from(all.iter().all(|x| x % 128 != 0))),
    ("work_group_broadcast(x, get_local_size(0) - 1, get_local_size(1) / 2, 0)", |all, _, [x, y, _]| all[(y / 2 * x + x - 1) as usize]),
];

#[test]
fn groups_of_every_shape_combine_their_values() {
    let stores = ROWS.iter().enumerate().map(|(row, (text, _))| format!("out[{row} * items + i] = {text};\n"));
    let source = format!(
        "{WITH_HALVES}kernel void k(global uint *out, global const uint *in, ulong items) {{
            uint i = get_global_linear_id(), x = in[i];
            {}
        }}",
        String::from_iter(stores)
    );
    for program in programs(&[source], Config::all()) {
        for grid in Grid::assorted() {
            let items = grid.items();
            let input = random_values::<u32>(5, items);
            let words = Buffer::new(&input);
            let output = Buffer::filled(ROWS.len() * items, 0u32);
            program.kernel("k").run(grid, &[0, 0, 0, 0, output.address(), words.address(), items as u64]);
            for (found, (text, reference)) in output.to_vec().chunks(items).zip(ROWS) {
                let mut wanted = vec![0; items];
                for group in grid.groups() {
                    let values = Vec::from_iter(group.iter().map(|item| input[item.id as usize]));
                    for (own, item) in group.iter().enumerate() {
                        wanted[item.id as usize] = reference(&values, own, item.group_size);
                    }
                }
                assert_same(found, &wanted, format!("{text} on {grid}, {}", program.config()));
            }
        }
    }
}
