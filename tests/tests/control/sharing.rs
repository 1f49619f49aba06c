//! Work-items that store to one address, draw from a work queue or retry.

use gangway_tests::{Buffer, Case, Grid, Module, assert_same, check_cases, kernel};

/// HSAIL leaves these races open. Gangs settle them as the scalar path does, which runs work-items in order.
#[test]
fn the_highest_work_item_wins() {
    let cases = [
        Case {
            name: "at_a_uniform_address",
            body: "group_u32 %cell; st_group_u32 $s0, [%cell]; BARRIER; ld_group_u32 $s2, [%cell];",
            expected: |scene| scene.group[scene.group.len() - 1].id,
        },
        Case {
            name: "among_those_that_store",
            body: "group_u64 %cell;
                st_group_u64 0, [%cell];
                BARRIER;
                cmp_ge_b1_u32 $c0, $s3, 0x20000000; cbr_b1 $c0, @meet; st_group_u64 $d3, [%cell];
                @meet: BARRIER;
                ld_group_u32 $s2, [%cell];",
            expected: |scene| scene.members().rfind(|other| other.word() < 1 << 29).map_or(0, |other| other.item.id),
        },
        Case {
            name: "at_scattered_addresses",
            body: "group_u16 %cells[8];
                and_b32 $s5, $s3, 14; st_group_u16 $s0, [%cells][$s5]; BARRIER; ld_group_u16 $s2, [%cells][$s5];",
            expected: |scene| scene.members().rfind(|other| other.word() & 14 == scene.word() & 14).unwrap().item.id,
        },
        Case {
            name: "in_global_memory",
            body: "workitemid_u32 $s5, 0; and_b32 $s5, $s5, 3; cvt_u64_u32 $d6, $s5; mad_s64 $d6, $d6, -4, $d4;
                st_global_u32 $s0, [$d6];
                BARRIER;
                ld_global_u32 $s2, [$d6];
                BARRIER;",
            expected: |scene| {
                let x = scene.item.local[0];
                scene.item.id - x + (x | 3).min(scene.item.group_size[0] - 1)
            },
        },
    ];
    check_cases("", &cases);
}

#[test]
fn a_compare_and_swap_retry_stays_in_gangs() {
    let body = "rem_u64 $d6, $d3, $d2; mad_u64 $d6, $d6, 4, $d0; atomic_ld_global_rlx_agent_b32 $s2, [$d6];
        @retry: mov_b32 $s3, $s2; add_f32 $s4, $s3, 0.5f; atomic_cas_global_rlx_agent_b32 $s2, [$d6], $s3, $s4;
        cmp_ne_b1_u32 $c0, $s2, $s3; cbr_b1 $c0, @retry;";
    for program in Module::new(&kernel("float_add", body)).programs() {
        for (grid, cells) in [(Grid::new([30_000], [256]), 3), (Grid::new([10, 7, 6], [7, 3, 5]), 1)] {
            let kernel = program.kernel("float_add");
            let sums = Buffer::filled(cells, 0_f32);
            kernel.run(grid, &[sums.address(), 0, cells as u64]);
            assert_same(
                &sums.to_vec(),
                &vec![(grid.items() / cells) as f32 / 2.0; cells],
                format!("{kernel} on {grid}"),
            );
        }
    }
}

#[test]
fn a_work_queue_stays_in_gangs() {
    let body = "@next: atomic_add_global_rlx_agent_u32 $s2, [$d1], 1; cmp_ge_b1_u32 $c0, $s2, $s1; cbr_b1 $c0, @done;
        cvt_u64_u32 $d6, $s2; mad_u64 $d6, $d6, 4, $d0; ld_global_u32 $s3, [$d6]; mad_u32 $s3, $s2, 2, $s3;
        st_global_u32 $s3, [$d6]; br @next;
        @done:";
    for program in Module::new(&kernel("work_queue", body)).programs() {
        for grid in Grid::assorted() {
            let kernel = program.kernel("work_queue");
            let tasks = Buffer::filled(5000, 1_u32);
            let next = Buffer::filled(1, 0);
            kernel.run(grid, &[tasks.address(), next.address(), 5000]);
            assert_same(
                &tasks.to_vec(),
                &Vec::from_iter((0..5000).map(|task| 2 * task + 1)),
                format!("{kernel} on {grid}"),
            );
            assert_eq!(next.to_vec(), [5000 + grid.items() as u32], "{kernel} on {grid}");
        }
    }
}

/// GCC 12 miscompiles this sum if it can see where the old value comes from.
#[test]
fn the_operand_of_an_atomic_outlives_it() {
    let case = Case {
        name: "added_to_the_old_value",
        body: "mov_b32 $s2, $s3; mov_b32 $s5, 0;
            @again: atomic_add_global_rlx_agent_u32 $s6, [$d4], $s2; add_u32 $s2, $s2, $s6;
            add_u32 $s5, $s5, 1; and_b32 $s7, $s3, 3; cmp_le_b1_u32 $c0, $s5, $s7; cbr_b1 $c0, @again;",
        expected: |scene| {
            let turn = |(sum, cell): (u32, u32), _| (sum.wrapping_add(cell), sum.wrapping_add(cell));
            (0..=scene.word() & 3).fold((scene.word(), gangway_tests::UNWRITTEN), turn).0
        },
    };
    check_cases("", &[case]);
}

#[test]
fn a_retry_that_loads_again_stays_in_gangs() {
    let body =
        "@retry: ld_global_u32 $s3, [$d0]; add_u32 $s4, $s3, 2; atomic_cas_global_rlx_agent_b32 $s2, [$d0], $s3, $s4;
        cmp_ne_b1_u32 $c0, $s2, $s3; cbr_b1 $c0, @retry;";
    for program in Module::new(&kernel("reload", body)).programs() {
        let sum = Buffer::filled(1, 0_u32);
        program.kernel("reload").run(Grid::new([3000], [100]), &[sum.address(), 0, 0]);
        assert_eq!(sum.to_vec(), [6000]);
    }
}
