//! The functions of sub-groups, in divergent code and in work-groups of every shape.

use crate::WITH_HALVES;
use gangway_tests::{Buffer, Config, Grid, Module, Program, assert_same, random_values};

/// What one work-item can know of its sub-group.
struct Lane<'a> {
    number: u32,
    /// The lanes that take the branch, each with its `x`.
    members: &'a [(u32, u32)],
    /// The lanes that a whole sub-group has, and that this one has.
    size: u32,
    extent: u32,
    id: u32,
    count: u32,
}

impl Lane<'_> {
    fn values(&self, takes_part: impl Fn(u32) -> bool) -> impl Iterator<Item = u32> {
        self.members.iter().filter(move |&&(lane, _)| takes_part(lane)).map(|&(_, x)| x)
    }

    fn all(&self) -> impl Iterator<Item = u32> {
        self.values(|_| true)
    }

    fn before(&self) -> impl Iterator<Item = u32> {
        self.values(|lane| lane < self.number)
    }

    fn up_to_own(&self) -> impl Iterator<Item = u32> {
        self.values(|lane| lane <= self.number)
    }

    /// 0 for a lane that takes no part.
    fn at(&self, wanted: u32) -> u32 {
        self.values(|lane| lane == wanted).sum()
    }

    fn own(&self) -> u32 {
        self.at(self.number)
    }

    fn ballot(&self, holds: impl Fn(u32) -> bool) -> u32 {
        self.members.iter().filter(|&&(_, x)| holds(x)).map(|&(lane, _)| 1 << lane).sum()
    }
}

fn sum(values: impl Iterator<Item = u32>) -> u32 {
    values.fold(0, u32::wrapping_add)
}

type Row = (&'static str, fn(&Lane) -> u32);

/// `FROM(source, value)` is 0 unless that lane takes part.
#[rustfmt::skip]
const ROWS: &[Row] = &[
    ("lane + 100 * get_sub_group_size() + 10000 * get_max_sub_group_size()", |l| l.number + 100 * l.extent + 10000 * l.size),
    ("get_sub_group_id() + 1000 * get_num_sub_groups()", |l| l.id + 1000 * l.count),
    ("sub_group_ballot(x & 2).x", |l| l.ballot(|x| x & 2 != 0)),
    ("sub_group_elect()", |l| (l.members[0].0 == l.number).into()),
    ("sub_group_non_uniform_any(x % 8 == 0) + 2 * sub_group_non_uniform_all(x % 8)", |l| if l.all().any(|x| x % 8 == 0) { 1 } else { 2 }),
    ("sub_group_non_uniform_all_equal((float)(x % 16 == 0))", |l| l.all().all(|x| (x % 16 == 0) == (l.own() % 16 == 0)).into()),
    ("sub_group_ballot_exclusive_scan(sub_group_ballot(1)) + 100 * sub_group_ballot_bit_count((uint4)-1)", |l| l.before().count() as u32 + 100 * l.size),
    ("sub_group_ballot_find_msb(sub_group_ballot(1)) + 100 * sub_group_inverse_ballot((uint4)0x55555555)", |l| l.ballot(|_| true).ilog2() + 100 * (1 - l.number % 2)),
    ("get_sub_group_gt_mask().x", |l| (l.number + 1..l.size).map(|lane| 1 << lane).sum()),
    ("sub_group_broadcast_first(x)", |l| l.members[0].1),
    ("FROM(5, sub_group_non_uniform_broadcast((double)x, 5))", |l| l.at(5)),
    ("FROM(x % size, sub_group_shuffle(x, x % size))", |l| l.at(l.own() % l.size)),
    ("FROM(x % size, sub_group_shuffle((ulong)x << 20, x % size) >> 20)", |l| l.at(l.own() % l.size)),
    ("FROM(lane ^ size - 2, sub_group_shuffle_xor((ushort)x, size - 2))", |l| l.at(l.number ^ (l.size - 2)) & 0xffff),
    ("FROM(lane + 3, sub_group_shuffle_down(x, 3))", |l| l.at(l.number + 3)),
    ("FROM(lane & ~3 | lane + 1 & 3, sub_group_clustered_rotate(x, 1, 4))", |l| l.at(l.number & !3 | (l.number + 1) & 3)),
    ("FROM((lane - 2) % size, intel_sub_group_shuffle_up(x / 2, x, 2))", |l| l.at(l.number.wrapping_sub(2) % l.size) / if l.number < 2 { 2 } else { 1 }),
    ("sub_group_non_uniform_reduce_add(x)", |l| sum(l.all())),
    ("sub_group_non_uniform_reduce_add(lane) + sub_group_non_uniform_reduce_add(100)", |l| l.members.iter().map(|&(lane, _)| lane + 100).sum()),
    ("sub_group_non_uniform_reduce_max((long)(int)x)", |l| l.all().max_by_key(|&x| x as i32).unwrap()),
    ("sub_group_non_uniform_reduce_min(lane == 3 ? NAN : (float)(x >> 8)) == INFINITY ? 7 : 8", |l| if l.values(|lane| lane != 3).count() == 0 { 7 } else { 8 }),
    ("sub_group_non_uniform_scan_inclusive_add((float)(x >> 16))", |l| sum(l.up_to_own().map(|x| x >> 16))),
    ("sub_group_non_uniform_scan_exclusive_add((double)x) / 64", |l| (l.before().map(u64::from).sum::<u64>() / 64) as u32),
    ("sub_group_non_uniform_scan_exclusive_min((char)x)", |l| l.before().map(|x| x as i8).min().unwrap_or(i8::MAX) as u32),
    ("sub_group_non_uniform_scan_inclusive_mul((uchar)(x | 1))", |l| l.up_to_own().fold(1, |all: u8, x| all.wrapping_mul(x as u8 | 1)).into()),
    ("sub_group_non_uniform_scan_exclusive_logical_and(x & 6)", |l| l.before().all(|x| x & 6 != 0).into()),
    ("sub_group_non_uniform_reduce_add((half)(x & 31))", |l| sum(l.all().map(|x| x & 31))),
    ("sub_group_clustered_reduce_xor(x, 4)", |l| l.values(|lane| lane / 4 == l.number / 4).fold(0, |all, x| all ^ x)),
    // Lanes meet on each turn, after a `continue` too, and again behind the loop.
    ("turns(x)", |l| {
        let on_turn = |turn| if turn < l.own() % 5 && l.own() >> turn & 8 == 0 { l.ballot(|x| turn < x % 5 && x >> turn & 8 == 0) } else { 0 };
        sum((0..5).map(on_turn)) ^ l.ballot(|_| true)
    }),
];

const PRELUDE: &str = "
    #define FROM(source, value) ({ uint found = (value), at = (source); at < 32 && active >> at & 1 ? found : 0; })
    uint turns(uint x) {
        uint total = 0;
        for (uint turn = 0; turn < x % 5; turn++) {
            if (x >> turn & 8) continue;
            total += sub_group_ballot(1).x;
        }
        return total ^ sub_group_ballot(1).x;
    }";

fn source(size: u32) -> String {
    let stores = ROWS.iter().enumerate().map(|(row, (text, _))| format!("out[{row} * items + i] = {text};\n"));
    format!(
        "{WITH_HALVES}{PRELUDE}
        __attribute__((intel_reqd_sub_group_size({size}))) kernel void k(global uint *out, global const uint *in, ulong items) {{
            uint i = get_global_linear_id(), x = in[i], lane = get_sub_group_local_id(), size = {size};
            if (x >> 28 < 5) return;
            uint active = sub_group_ballot(1).x;
            {}
        }}",
        String::from_iter(stores)
    )
}

fn expected(grid: Grid, size: u32, input: &[u32]) -> Vec<u32> {
    let mut all = vec![0; ROWS.len() * grid.items()];
    for group in grid.groups() {
        let count = group.len().div_ceil(size as usize) as u32;
        for (id, items) in (0..).zip(group.chunks(size as usize)) {
            let values = items.iter().map(|item| input[item.id as usize]);
            let members = Vec::from_iter((0..).zip(values).filter(|(_, x)| x >> 28 >= 5));
            for &(number, _) in &members {
                let lane = Lane { number, members: &members, size, extent: items.len() as u32, id, count };
                for (row, (_, reference)) in ROWS.iter().enumerate() {
                    all[row * grid.items() + items[number as usize].id as usize] = reference(&lane);
                }
            }
        }
    }
    all
}

fn check(program: &Program, size: u32) {
    for grid in Grid::assorted() {
        let items = grid.items();
        let input = random_values::<u32>(3, items);
        let words = Buffer::new(&input);
        let output = Buffer::filled(ROWS.len() * items, 0u32);
        program.kernel("k").run(grid, &[0, 0, 0, 0, output.address(), words.address(), items as u64]);
        let found = output.to_vec();
        let wanted = expected(grid, size, &input);
        for ((found, wanted), (text, _)) in found.chunks(items).zip(wanted.chunks(items)).zip(ROWS) {
            assert_same(found, wanted, format!("{text} with {size} lanes on {grid}, {}", program.config()));
        }
    }
}

#[test]
fn every_size_gives_the_same_on_every_path() {
    for size in [8, 16, 32] {
        for program in Module::from_opencl(&source(size), "-cl-std=CL3.0 -w").programs() {
            check(&program, size);
        }
    }
}

#[test]
fn the_instructions_of_spirv_give_the_same() {
    check(&Module::from_opencl_through_spirv(&source(16), "-cl-std=CL3.0 -w").finalize(Config::best()), 16);
}

fn run_on_every_path(source: &str, grid: Grid, words: usize, wanted: &[u32]) {
    for program in Module::from_opencl(source, "-cl-std=CL3.0 -w").programs() {
        let output = Buffer::filled(words, 0u32);
        program.kernel("k").run(grid, &[0, 0, 0, 0, output.address()]);
        assert_same(&output.to_vec()[..wanted.len()], wanted, program.config());
    }
}

/// Each waits for the one after it, and its other lanes wait for the lane that spins.
#[test]
fn sub_groups_of_one_work_group_can_wait_for_each_other() {
    let source = "__attribute__((intel_reqd_sub_group_size(8))) kernel void k(global uint *out) {
        global atomic_uint *flags = (global atomic_uint *)(out + 64);
        uint id = get_sub_group_id(), seen = 0;
        if (get_sub_group_local_id() == 1 && id + 1 < get_num_sub_groups())
            while (!(seen = atomic_load(flags + id + 1))) {}
        seen = sub_group_broadcast(seen, 1) + sub_group_reduce_add(1);
        if (sub_group_elect()) atomic_store(flags + id, seen);
        barrier(CLK_LOCAL_MEM_FENCE);
        out[get_local_linear_id()] = seen + 100 * atomic_load(flags);
    }";
    for grid in [Grid::new([64], [64]), Grid::new([5, 12], [5, 12])] {
        let items = grid.items() as u32;
        let wanted = Vec::from_iter((0..items).map(|id| items - id / 8 * 8 + 100 * items));
        run_on_every_path(source, grid, 80, &wanted);
    }
}

#[test]
fn a_sub_group_can_wait_on_volatile_local_memory() {
    let source = "__attribute__((intel_reqd_sub_group_size(8))) kernel void k(global uint *out) {
        volatile local uint flag;
        flag = 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (get_sub_group_id() == 0) while (sub_group_any(flag == 0)) {} else flag = 7;
        out[get_local_id(0)] = flag;
    }";
    run_on_every_path(source, Grid::new([16], [16]), 16, &[7; 16]);
}

/// All work-items come to the barrier, on the first turn.
#[test]
fn lanes_meet_again_in_a_loop_in_which_some_go_past_a_barrier() {
    let source = "__attribute__((intel_reqd_sub_group_size(8))) kernel void k(global uint *out) {
        uint own = get_local_id(0), met = 0;
        for (uint turn = 0; turn < get_work_dim() + 2; turn++) {
            if (turn == 0 || own & 1) {
                if (turn == 0) barrier(CLK_LOCAL_MEM_FENCE);
                out[16 + own]++;
            }
            met += sub_group_reduce_add(1);
        }
        out[own] = met;
    }";
    run_on_every_path(source, Grid::new([16], [16]), 32, &[24; 16]);
}

#[test]
fn a_broadcast_gives_what_was_loaded_even_if_a_neighbour_has_overwritten_it() {
    let source = "__attribute__((intel_reqd_sub_group_size(8))) kernel void k(global uint *out) {
        global uint *own = out + 8 + get_sub_group_local_id();
        uint x = own[0];
        own[1] = sub_group_reduce_add(x + 1);
        out[get_local_id(0)] = sub_group_broadcast(x, 3) + 5;
    }";
    run_on_every_path(source, Grid::new([8], [8]), 17, &[5; 8]);
}

#[test]
fn all_lanes_get_the_same_one_of_two_zeros() {
    let source = "__attribute__((intel_reqd_sub_group_size(8))) kernel void k(global uint *out) {
        uint own = get_local_id(0);
        out[own] = sub_group_non_uniform_all_equal(as_uint(sub_group_reduce_min(as_float(own << 31))));
    }";
    run_on_every_path(source, Grid::new([8], [8]), 8, &[1; 8]);
}

#[test]
fn a_barrier_of_a_sub_group_shows_each_lane_the_stores_of_the_others() {
    let source = "__attribute__((intel_reqd_sub_group_size(16))) kernel void k(global uint *out) {
        local uint ring[64];
        uint own = get_local_id(0), x = own;
        for (uint turn = 0; turn <= get_sub_group_id(); turn++) {
            ring[own] = x;
            sub_group_barrier(CLK_LOCAL_MEM_FENCE);
            x = ring[own & ~15 | own + 1 & 15];
            sub_group_barrier(CLK_LOCAL_MEM_FENCE);
        }
        out[own] = x;
    }";
    let wanted = Vec::from_iter((0..64).map(|own| own & !15 | (own + own / 16 + 1) & 15));
    run_on_every_path(source, Grid::new([64], [64]), 64, &wanted);
}

#[test]
fn a_block_has_a_run_of_lanes_for_each_element() {
    let source = "__attribute__((intel_reqd_sub_group_size(8))) kernel void k(global uint *out) {
        global uint *block = out + 16 * get_sub_group_id();
        intel_sub_group_block_write2(block, (uint2)(0, 8) + get_sub_group_local_id());
        sub_group_barrier(CLK_GLOBAL_MEM_FENCE);
        ushort4 halves = intel_sub_group_block_read_us4((global ushort *)block);
        out[32 + get_local_id(0)] = halves.x + 100 * halves.w;
    }";
    let read = |id: u32| if id.is_multiple_of(2) { id % 8 / 2 + 100 * (12 + id % 8 / 2) } else { 0 };
    let wanted = Vec::from_iter((0..32).map(|at| at % 16).chain((0..16).map(read)));
    run_on_every_path(source, Grid::new([16], [16]), 48, &wanted);
}
