//! Accesses that move more than each lane's own bytes: fields of structures, and bytes from a table. The data ends at a
//! guard page, right after the last byte that a work-item may touch.

use gangway_tests::{Buffer, Grid, Module, assert_same, kernel, random_values};

#[test]
fn one_field_of_each_structure() {
    // The field's size and the structure's.
    let layouts = [(1, 2), (1, 3), (1, 4), (2, 4), (4, 8), (4, 12), (4, 16)];
    let text = |(size, stride): (usize, usize)| {
        let bits = 8 * size;
        let copy = format!(
            "mad_u64 $d6, $d3, {stride}, $d1; ld_global_s{bits} $s2, [$d6]; shr_s32 $s2, $s2, 1;
            mad_u64 $d7, $d3, {stride}, $d0; st_global_u{bits} $s2, [$d7];"
        );
        let skip = "cmp_ge_b1_u32 $c0, $s0, $s1; cbr_b1 $c0, @end;
            rem_u32 $s3, $s0, 5; cmp_eq_b1_u32 $c0, $s3, 3; cbr_b1 $c0, @end;";
        kernel(&format!("all_{size}_{stride}"), &copy)
            + &kernel(&format!("some_{size}_{stride}"), &format!("{skip} {copy} @end:"))
    };
    for program in Module::new(&layouts.map(text).concat()).programs() {
        for ((size, stride), count) in layouts.into_iter().flat_map(|layout| [1, 37, 64].map(|count| (layout, count))) {
            for (name, items) in [("all", count), ("some", 128)] {
                let kernel = program.kernel(&format!("{name}_{size}_{stride}"));
                let input: Vec<u8> = random_values(1, (count - 1) * stride + size);
                let mut expected = vec![0x5a; input.len()];
                let from = Buffer::new(&input);
                let to = Buffer::new(&expected);
                kernel.run(Grid::new([items as u32], [64]), &[to.address(), from.address(), count as u64]);
                for start in (0..count).filter(|item| name == "all" || item % 5 != 3).map(|item| item * stride) {
                    let mut word = [0; 4];
                    word[4 - size..].copy_from_slice(&input[start..start + size]);
                    let halved = (i32::from_le_bytes(word) >> 1).to_le_bytes();
                    expected[start..start + size].copy_from_slice(&halved[4 - size..]);
                }
                assert_same(&to.to_vec(), &expected, format!("{kernel} on {count} structures"));
            }
        }
    }
}

#[test]
fn narrow_values_from_a_table_at_any_alignment() {
    const ITEMS: usize = 100;
    let kinds = [("u8", 1, 1), ("s8", 1, 1), ("u16", 2, 2), ("s16", 2, 2), ("u16", 2, 1)];
    // `n` is the table, and the input has the indexes.
    let text = |(kind, _, scale)| {
        let load = format!("cvt_s64_s32 $d6, $s2; mad_u64 $d6, $d6, {scale}, $d2; ld_global_{kind} $s2, [$d6];");
        kernel(&format!("{kind}_{scale}"), &format!("ld_global_u32 $s2, [$d5]; {load} st_global_u32 $s2, [$d4];"))
    };
    for program in Module::new(&kinds.map(text).concat()).programs() {
        for ((kind, bytes, scale), size) in kinds.into_iter().flat_map(|kind| (20..24).map(move |size| (kind, size))) {
            let kernel = program.kernel(&format!("{kind}_{scale}"));
            let table: Vec<u8> = random_values(2, size);
            // Indexes count back from the last element, which the base points to.
            let last = size - bytes;
            let indexes = Vec::from_iter((0..ITEMS).map(|item| -((item * 7 % (last / scale + 1)) as i32)));
            let memory = Buffer::new(&table);
            let input = Buffer::new(&indexes);
            let output = Buffer::filled(ITEMS, 0_i32);
            kernel.run(
                Grid::new([ITEMS as u32], [64]),
                &[output.address(), input.address(), memory.address() + last as u64],
            );
            let value = |&index: &i32| match (kind, &table[last - index.unsigned_abs() as usize * scale..]) {
                ("u8", at) => i32::from(at[0]),
                ("s8", at) => i32::from(at[0] as i8),
                ("u16", at) => u16::from_le_bytes([at[0], at[1]]).into(),
                (_, at) => i16::from_le_bytes([at[0], at[1]]).into(),
            };
            assert_same(
                &output.to_vec(),
                &Vec::from_iter(indexes.iter().map(value)),
                format!("{kernel} on {size} bytes"),
            );
        }
    }
}
