//! Work-item and dispatch queries.

use gangway_tests::{BARRIER, Buffer, Case, Grid, Module, WorkItem, assert_same, check_cases, kernel};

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
        let kernel = program.kernel("packet_id");
        let output = Buffer::filled(40, u64::MAX);
        for id in 0..3 {
            kernel.run(Grid::new([40], [16]), &[output.address(), 0, 0]);
            assert_same(&output.to_vec(), &[id; 40], &kernel);
        }
    }
}

#[test]
fn what_is_the_same_for_all_work_items() {
    let case = Case {
        name: "constants",
        body: "group_u32 %first; nop; wavebarrier; laneid_u32 $s2; add_u32 $s2, $s2, WAVESIZE;
            kernargbaseptr_u64 $d6; ld_kernarg_u32 $s5, [$d6+16]; mad_u32 $s2, $s5, 16, $s2;
            groupbaseptr_u32 $s5; lda_group_u32 $s6, [%first]; sub_u32 $s5, $s6, $s5; add_u32 $s2, $s2, $s5;
            packetcompletionsig_sig64 $d6; signalnoret_add_rlx_u64_sig64 $d6, 1000000;
            signal_sub_rlx_s64_sig64 $d6, $d6, 1000000; cmp_gt_u32_s64 $s5, $d6, 0; and_b32 $s5, $s5, 1;
            mad_u32 $s2, $s5, 256, $s2;",
        // Only a real signal keeps what is added to it.
        expected: |scene| 1 + 16 * scene.n + 256,
    };
    check_cases("", &[case]);
}

/// Each work-item owns the word for its pair of IDs from one barrier to the next.
#[test]
fn running_work_items_differ_in_unit_or_wavefront() {
    let limits = "maxcuid_u32 $s2; maxwaveid_u32 $s3; st_v2_global_u32 ($s2, $s3), [$d0];";
    let claim = format!(
        "cuid_u32 $s2; waveid_u32 $s3; maxwaveid_u32 $s4; mad_u64 $d4, $d3, 16, $d0;
        add_u32 $s4, $s4, 1; mad_u32 $s4, $s2, $s4, $s3; cvt_u64_u32 $d6, $s4; mad_u64 $d6, $d6, 4, $d1;
        atomic_add_global_scar_agent_u32 $s5, [$d6], 1; {BARRIER} atomicnoret_sub_global_scar_agent_u32 [$d6], 1;
        cuid_u32 $s6; waveid_u32 $s7; sub_u32 $s6, $s6, $s2; sub_u32 $s7, $s7, $s3; or_b32 $s6, $s6, $s7;
        st_v4_global_u32 ($s2, $s3, $s5, $s6), [$d4];"
    );
    for program in Module::new(&(kernel("limits", limits) + &kernel("claim", &claim))).programs() {
        let last = Buffer::filled(1, [0_u32; 2]);
        program.kernel("limits").run(Grid::new([1], [1]), &[last.address(), 0, 0]);
        let [last_unit, last_wavefront] = last.to_vec()[0];
        let owners = Buffer::filled(((last_unit + 1) * (last_wavefront + 1)) as usize, 0_u32);
        for grid in Grid::assorted().into_iter().chain([Grid::new([200_000], [1024])]) {
            let kernel = program.kernel("claim");
            let output = Buffer::filled(grid.items(), [u32::MAX; 4]);
            kernel.run(grid, &[output.address(), owners.address(), 0]);
            for found @ [unit, wavefront, other_owners, change] in output.to_vec() {
                let is_right = unit <= last_unit && wavefront <= last_wavefront && other_owners == 0 && change == 0;
                assert!(is_right, "{kernel} on {grid}: {found:?}");
            }
        }
    }
}
