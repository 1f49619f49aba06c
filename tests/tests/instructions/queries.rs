//! Work-item and dispatch queries.

use gangway_tests::{Buffer, Grid, Module, WorkItem, assert_same, kernel};

type Reference = fn(Grid, WorkItem, usize) -> u32;

/// `AXIS` stands for each dimension in turn. The first [`ABSOLUTE`] queries show nothing of work-groups.
const QUERIES: [(&str, Reference); 14] = [
    ("workitemabsid_u32 $s8, AXIS", |_, item, axis| item.absolute[axis]),
    ("workitemabsid_u64 $d8, AXIS", |_, item, axis| item.absolute[axis]),
    ("workitemflatabsid_u32 $s8", |_, item, _| item.id),
    ("workitemflatabsid_u64 $d8", |_, item, _| item.id),
    ("gridsize_u32 $s8, AXIS", |grid, _, axis| grid.size[axis]),
    ("gridsize_u64 $d8, AXIS", |grid, _, axis| grid.size[axis]),
    ("dim_u32 $s8", |grid, _, _| grid.dimensions as u32),
    ("workitemid_u32 $s8, AXIS", |_, item, axis| item.local[axis]),
    ("workgroupid_u32 $s8, AXIS", |_, item, axis| item.group[axis]),
    ("workgroupsize_u32 $s8, AXIS", |grid, _, axis| grid.group[axis]),
    ("currentworkgroupsize_u32 $s8, AXIS", |_, item, axis| item.group_size[axis]),
    ("gridgroups_u32 $s8, AXIS", |grid, _, axis| grid.size[axis].div_ceil(grid.group[axis])),
    ("currentworkitemflatid_u32 $s8", |_, item, _| item.rank()),
    ("workitemflatid_u32 $s8", |grid, item, _| {
        item.local[0] + grid.group[0] * (item.local[1] + grid.group[1] * item.local[2])
    }),
];
const ABSOLUTE: usize = 7;

fn axes(query: &str) -> std::ops::Range<usize> {
    0..if query.contains("AXIS") { 3 } else { 1 }
}

/// Stores each answer in a column of `n` 64-bit values.
fn body(queries: &[(&str, Reference)]) -> String {
    let mut body = "mad_u64 $d4, $d3, 8, $d0;\n".to_owned();
    for (query, _) in queries {
        for axis in axes(query) {
            let widen = if query.contains("$s8") { "cvt_u64_u32 $d8, $s8;" } else { "" };
            let query = query.replace("AXIS", &axis.to_string());
            body += &format!("{query}; {widen} st_global_u64 $d8, [$d4]; mad_u64 $d4, $d2, 8, $d4;\n");
        }
    }
    body
}

#[test]
fn ids_and_sizes() {
    // Each query about groups has a kernel to itself, or another would hide that it was taken for an absolute one.
    let mut sets = vec![&QUERIES[..ABSOLUTE]];
    sets.extend(QUERIES[ABSOLUTE..].chunks(1));
    let kernels = sets.iter().enumerate().map(|(index, queries)| kernel(&format!("set_{index}"), &body(queries)));
    let more_grids =
        [Grid::new([5, 1, 1], [64, 2, 2]), Grid::new([1, 1, 300], [1, 1, 256]), Grid::new([300, 70], [32, 8])];
    for program in Module::new(&kernels.collect::<String>()).programs() {
        for (index, queries) in sets.iter().enumerate() {
            let kernel = program.kernel(&format!("set_{index}"));
            let columns = Vec::from_iter(queries.iter().flat_map(|query| axes(query.0).map(move |axis| (query, axis))));
            for grid in Grid::assorted().into_iter().chain(more_grids) {
                let output = Buffer::filled(columns.len() * grid.items(), u64::MAX);
                kernel.run(grid, &[output.address(), 0, grid.items() as u64]);
                for (&((query, reference), axis), actual) in columns.iter().zip(output.to_vec().chunks(grid.items())) {
                    let expected = Vec::from_iter(grid.work_items().map(|item| reference(grid, item, axis).into()));
                    assert_same(actual, &expected, format!("{query} (axis {axis}), {} on {grid}", program.config()));
                }
            }
        }
    }
}

#[test]
fn each_dispatch_has_the_next_packet_id() {
    let body = "packetid_u64 $d8; mad_u64 $d4, $d3, 8, $d0; st_global_u64 $d8, [$d4];";
    for program in Module::new(&kernel("packet_id", body)).programs() {
        let (kernel, output) = (program.kernel("packet_id"), Buffer::filled(40, u64::MAX));
        for id in 0..3 {
            kernel.run(Grid::new([40], [16]), &[output.address(), 0, 0]);
            assert_same(&output.to_vec(), &[id; 40], &kernel);
        }
    }
}
