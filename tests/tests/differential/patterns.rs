//! Kernels for the transformations that generated ones are too small or too mixed to set off.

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
fn transposed_kernels_and_rivals_match_the_scalar_path() {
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
