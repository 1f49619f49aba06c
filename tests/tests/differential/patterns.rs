//! Kernels for the transformations that generated ones are too small or too mixed to set off.

use gangway_code_object::{DefaultRounding, Profile};
use gangway_finalizer as finalizer;
use gangway_tests::{BARRIER, Buffer, Config, Grid, Module, Program, assert_same, kernel};

const WORDS: usize = 1 << 16;

/// Walks down columns, each of which is contiguous.
const COLUMNS: &str = "
    workitemabsid_u32 $s2, 0; workitemabsid_u32 $s3, 1; gridsize_u32 $s4, 1;
    mad_u32 $s5, $s2, $s4, $s3; cvt_u64_u32 $d6, $s5;
    mad_u64 $d7, $d6, 4, $d1; ld_global_u32 $s6, [$d7];
    gridsize_u32 $s4, 0; mad_u32 $s6, $s6, $s4, $s2; mad_u32 $s6, $s6, 7, $s3;
    mad_u64 $d7, $d6, 4, $d0; st_global_u32 $s6, [$d7];";

/// Tells the work-items of a group apart by y alone, and reverses them through group memory.
fn only_y() -> String {
    format!(
        "group_u32 %column[256];
        workitemid_u32 $s2, 1; workitemabsid_u32 $s3, 1; workgroupid_u32 $s4, 0; gridsize_u32 $s5, 1;
        mad_u32 $s3, $s4, $s5, $s3; cvt_u64_u32 $d6, $s3;
        mad_u64 $d7, $d6, 4, $d1; ld_global_u32 $s6, [$d7];
        shl_u32 $s7, $s2, 2; st_group_u32 $s6, [%column][$s7]; {BARRIER}
        currentworkgroupsize_u32 $s8, 1; sub_u32 $s8, $s8, $s2; shl_u32 $s8, $s8, 2;
        ld_group_u32 $s6, [%column][$s8-4]; workgroupsize_u32 $s8, 0; mad_u32 $s6, $s6, $s8, $s4;
        mad_u64 $d7, $d6, 4, $d0; st_global_u32 $s6, [$d7];"
    )
}

/// Follows a chain of indexes for as long as the race between gangs and scalar code needs.
const CHASE: &str = "
    ld_global_u32 $s2, [$d5]; and_b32 $s3, $s2, 255;
    @turn:
    and_b32 $s4, $s2, 0xffff; cvt_u64_u32 $d6, $s4; mad_u64 $d6, $d6, 4, $d1; ld_global_u32 $s4, [$d6];
    add_u32 $s2, $s2, $s4; sub_s32 $s3, $s3, 1; cmp_ge_b1_s32 $c0, $s3, 0; cbr_b1 $c0, @turn;
    st_global_u32 $s2, [$d4];";

#[test]
fn transposed_kernels_and_scalar_alternatives_match_the_scalar_path() {
    let module =
        Module::new(&[kernel("columns", COLUMNS), kernel("only_y", &only_y()), kernel("chase", CHASE)].concat());
    let mut random = fastrand::Rng::with_seed(0);
    let input = Buffer::new(&Vec::from_iter((0..WORDS).map(|_| random.u32(..))));
    let planes = [Grid::new([64, 48], [16, 16]), Grid::new([5, 201], [2, 64]), Grid::new([37, 19], [32, 3])];
    let run = |program: &Program, name: &str, grid| {
        let output = Buffer::filled(WORDS, 0_u32);
        program.kernel(name).run(grid, &[output.address(), input.address(), 0]);
        output.to_vec()
    };
    let scalar = module.finalize(Config::Scalar);
    for gangs in module.programs_for(Config::gangs()) {
        let compare = |name, grid| {
            assert_same(&run(&gangs, name, grid), &run(&scalar, name, grid), format!("{name}, {}", gangs.config()))
        };
        for name in ["columns", "only_y"] {
            assert!(gangs.kernel(name).is_transposed(), "{name}");
            planes.into_iter().for_each(|grid| compare(name, grid));
        }
        compare("chase", Grid::new([WORDS as u32 - 3], [256]));
    }
}

/// The first work-item of each row fills a private array, and the other gangs have nothing to do.
const IDLE: &str = "
    private_u32 %own[256];
    workitemid_u32 $s2, 0; cmp_ne_b1_u32 $c0, $s2, 0; cbr_b1 $c0, @end;
    ld_global_u32 $s3, [$d5]; and_b32 $s4, $s3, 1020;
    st_private_u32 7, [%own][1020]; st_private_u32 $s3, [%own][$s4]; ld_private_u32 $s5, [%own][1020];
    ld_private_u32 $s6, [%own][$s4]; add_u32 $s5, $s5, $s6; st_global_u32 $s5, [$d4];
    @end:";

/// The bound that work-items test after the barrier is one that the first gangs never set.
const PARTLY_SET: &str = "
    workitemid_u32 $s2, 0; cmp_lt_b1_u32 $c1, $s2, 64; cbr_b1 $c1, @set; ld_global_u32 $s3, [$d1]; or_b32 $s3, $s3, 255;
    @set: barrier;
    cmp_ge_b1_u32 $c0, $s2, $s3; cbr_b1 $c0, @end; cbr_b1 $c1, @end;
    st_global_u32 $s3, [$d4];
    @end:";

const LOOK_UP: &str = "
    ld_global_u32 $s2, [$d5]; and_b32 $s2, $s2, 0xffff; cvt_u64_u32 $d6, $s2; add_u64 $d7, $d1, $d6;
    ld_global_u8 $s3, [$d7]; mad_u64 $d7, $d6, 2, $d1; ld_global_s16 $s4, [$d7];
    mad_u32 $s3, $s4, 256, $s3; st_global_u32 $s3, [$d4];";

const SPACED: &str = "
    workitemabsid_u64 $d6, 0; mad_u64 $d7, $d6, 40, $d1; ld_global_u32 $s2, [$d7]; st_global_u32 $s2, [$d4];";

const PAIRS: &str = "
    ld_global_u32 $s2, [$d5]; and_b32 $s2, $s2, 0x7fff; cvt_u64_u32 $d6, $s2; mad_u64 $d7, $d6, 8, $d1;
    ld_global_u32 $s3, [$d7]; ld_global_u32 $s4, [$d7+4]; mad_u32 $s3, $s3, 3, $s4; st_global_u32 $s3, [$d4];";

const BUTTERFLY: &str = "
    workitemabsid_u32 $s2, 0; and_b32 $s3, $s2, 3; shl_u32 $s2, $s2, 1; sub_u32 $s2, $s2, $s3; cvt_u64_u32 $d6, $s2;
    mad_u64 $d7, $d6, 4, $d1; ld_global_u32 $s2, [$d7]; st_global_u32 $s2, [$d4];";

/// Sums a column of a matrix whose rows are `n` words long.
const LONG_STEPS: &str = "
    workitemabsid_u32 $s2, 0; mov_b32 $s3, 0; mov_b32 $s4, 0;
    @turn:
    mad_u32 $s5, $s4, $s1, $s2; cvt_s64_s32 $d6, $s5; mad_u64 $d6, $d6, 4, $d1; ld_global_u32 $s5, [$d6];
    mad_u32 $s3, $s3, 3, $s5; add_u32 $s4, $s4, 1; cmp_lt_b1_u32 $c0, $s4, 100; cbr_b1 $c0, @turn;
    st_global_u32 $s3, [$d4];";

/// How often the C for a kernel has some text.
fn mentions(body: &str, text: &str) -> usize {
    let mut program = finalizer::Program::new(Profile::Full, DefaultRounding::Default);
    program.add_module(finalizer::Module::parse(Module::new(&kernel("k", body)).brig().to_vec()).unwrap()).unwrap();
    program.translate(&finalizer::Options::new("-fvectorize -mcpu=avx512").unwrap()).unwrap().c.matches(text).count()
}

#[test]
fn each_pattern_sets_off_its_transformation_and_matches_the_scalar_path() {
    let patterns = [
        ("idle", IDLE, "END_ROW("),
        ("partly_set", PARTLY_SET, "FOR_WAITING_GANGS("),
        ("look_up", LOOK_UP, "LIKELY(!any("),
        ("spaced", SPACED, "load_spaced_u32("),
        ("pairs", PAIRS, "gather_u64("),
        ("butterfly", BUTTERFLY, "load_double_window"),
        ("long_steps", LONG_STEPS, "__builtin_prefetch("),
        ("chase", CHASE, "&(const Body)"),
    ];
    for (name, body, sign) in patterns {
        assert!(mentions(body, sign) > mentions("", sign), "{name}");
    }
    let module = Module::new(&patterns.map(|(name, body, _)| kernel(name, body)).concat());
    let input = Buffer::new(&gangway_tests::random_values::<u32>(1, WORDS));
    let grids = [Grid::new([600], [256]), Grid::new([64, 32], [64, 16]), Grid::new([70, 33], [32, 32])];
    let run = |program: &Program| {
        let each = patterns.iter().flat_map(|&(name, ..)| grids.map(|grid| (name, grid))).map(|(name, grid)| {
            let output = Buffer::filled(grid.items(), 0_u32);
            program.kernel(name).run(grid, &[output.address(), input.address(), 600]);
            (format!("{name} on {grid}, {}", program.config()), output.to_vec())
        });
        Vec::from_iter(each)
    };
    let expected = run(&module.finalize(Config::Scalar));
    for gangs in module.programs_for(Config::gangs()) {
        run(&gangs)
            .into_iter()
            .zip(&expected)
            .for_each(|((what, found), (_, wanted))| assert_same(&found, wanted, what));
    }
}
