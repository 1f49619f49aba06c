//! Every opcode that the system's `Brig.h` lists.

use crate::brig;
use gangway_tests::{Config, Module, kernel};
use std::collections::{BTreeMap, BTreeSet};

const DEFINITIONS: &str = "extension \"IMAGE\"; fbarrier &f; signature &plain()(); function &callee()() { ret; };\n";

/// Valid HSAIL that is never run. The other tests check what these do.
const ONE_OF_EACH: &str = "
    nop; abs_s32 $s2, $s2; add_u32 $s2, $s2, 1; borrow_u32 $s2, $s2, 1; carry_u32 $s2, $s2, 1; ceil_f32 $s2, $s2;
    copysign_f32 $s2, $s2, $s1; div_u32 $s2, $s2, 3; floor_f32 $s2, $s2; fma_f32 $s2, $s2, $s1, $s0; fract_f32 $s2, $s2;
    mad_u32 $s2, $s2, 3, 1; max_u32 $s2, $s2, 1; min_u32 $s2, $s2, 9; mul_u32 $s2, $s2, 3; mulhi_u32 $s2, $s2, 3;
    neg_s32 $s2, $s2; rem_u32 $s2, $s2, 3; rint_f32 $s2, $s2; sqrt_f32 $s2, $s2; sub_u32 $s2, $s2, 1; trunc_f32 $s2, $s2;
    mad24_u32 $s2, $s2, 3, 1; mad24hi_u32 $s2, $s2, 3, 1; mul24_u32 $s2, $s2, 3; mul24hi_u32 $s2, $s2, 3;
    shl_u32 $s2, $s2, 1; shr_u32 $s2, $s2, 1; and_b32 $s2, $s2, 1; not_b32 $s2, $s2; or_b32 $s2, $s2, 1;
    popcount_u32_b32 $s2, $s2; xor_b32 $s2, $s2, 1; bitextract_u32 $s2, $s2, 1, 2; bitinsert_u32 $s2, $s2, $s1, 1, 2;
    bitmask_b32 $s2, $s2, 1; bitrev_b32 $s2, $s2; bitselect_b32 $s2, $s2, 1, 2; firstbit_u32_u32 $s2, $s2;
    lastbit_u32_u32 $s2, $s2; combine_v2_b64_b32 $d6, ($s2, $s1); expand_v2_b32_b64 ($s2, $s3), $d6; lda_u64 $d6, [$d6];
    mov_b32 $s2, $s3; shuffle_u8x4 $s2, $s2, $s1, 9; unpackhi_u8x4 $s2, $s2, $s1; unpacklo_u8x4 $s2, $s2, $s1;
    pack_u8x4_u32 $s2, $s2, $s1, 1; unpack_u32_u8x4 $s2, $s2, 1; class_b1_f32 $c0, $s2, 3; cmov_b32 $s2, $c0, 1, 2;
    ncos_f32 $s2, $s2; nexp2_f32 $s2, $s2; nfma_f32 $s2, $s2, $s1, $s0; nlog2_f32 $s2, $s2; nrcp_f32 $s2, $s2;
    nrsqrt_f32 $s2, $s2; nsin_f32 $s2, $s2; nsqrt_f32 $s2, $s2; bitalign_b32 $s2, $s2, $s1, 1;
    bytealign_b32 $s2, $s2, $s1, 1; packcvt_u8x4_f32 $s2, $s2, $s1, $s0, $s0; unpackcvt_f32_u8x4 $s2, $s2, 1;
    lerp_u8x4 $s2, $s2, $s1, $s0; sad_u32_u32 $s2, $s2, $s1, 1; sadhi_u16x2_u8x4 $s2, $s2, $s1, $s0;
    segmentp_group_b1_u64 $c0, $d6; ftos_group_u32_u64 $s2, $d6; stof_group_u64_u32 $d6, $s2; cmp_eq_b1_u32 $c0, $s2, 0;
    cvt_u64_u32 $d6, $s2; ld_u32 $s2, [$d6]; st_u32 $s2, [$d4]; atomic_add_rlx_agent_u32 $s2, [$d4], 1;
    atomicnoret_add_rlx_agent_u32 [$d4], 1; signal_ld_rlx_b64_sig64 $d6, $d2; signalnoret_st_rlx_b64_sig64 $d2, 1;
    memfence_scar_wg; cbr_b1 $c0, @a; br @b; @a: sbr_u32 $s2 [@b, @c]; @b: wavebarrier; @c: barrier;
    initfbar &f; joinfbar &f; arrivefbar &f; waitfbar &f; leavefbar &f; releasefbar &f; ldf_u32 $s2, &f;
    activelanecount_u32_b1 $s2, $c0; activelaneid_u32 $s2; activelanemask_v4_b64_b1 ($d6, $d7, $d8, $d9), $c0;
    activelanepermute_b32 $s2, $s2, 0, 0, 0; { call &callee()(); } { scall_u32 $s2()() [&callee]; }
    { icall_u64 $d2()() &plain; } alloca_u32 $s2, 4; currentworkgroupsize_u32 $s2, 0; currentworkitemflatid_u32 $s2;
    dim_u32 $s2; gridgroups_u32 $s2, 0; gridsize_u32 $s2, 0; packetcompletionsig_sig64 $d6; packetid_u64 $d6;
    workgroupid_u32 $s2, 0; workgroupsize_u32 $s2, 0; workitemabsid_u32 $s2, 0; workitemflatabsid_u32 $s2;
    workitemflatid_u32 $s2; workitemid_u32 $s2, 0; cleardetectexcept_u32 1; getdetectexcept_u32 $s2;
    setdetectexcept_u32 1; addqueuewriteindex_rlx_u64 $d6, [$d2], 1; casqueuewriteindex_rlx_u64 $d6, [$d2], 1, 2;
    ldqueuereadindex_rlx_u64 $d6, [$d2]; ldqueuewriteindex_rlx_u64 $d6, [$d2]; stqueuereadindex_rlx_u64 [$d2], 1;
    stqueuewriteindex_rlx_u64 [$d2], 1; clock_u64 $d6; cuid_u32 $s2; groupbaseptr_u32 $s2; kernargbaseptr_u64 $d6;
    laneid_u32 $s2; maxcuid_u32 $s2; maxwaveid_u32 $s2; nullptr_u64 $d6; waveid_u32 $s2; debugtrap_u32 1;
    rdimage_v4_1d_f32_roimg_f32 ($s0, $s1, $s2, $s3), $d0, $d1, $s4; imagefence; querysampler_filter_u32 $s0, $d1;
    ldimage_v4_1d_f32_roimg_u32 ($s0, $s1, $s2, $s3), $d0, $s4; queryimage_2d_width_u32_roimg $s0, $d0;
    stimage_v4_1d_f32_woimg_u32 ($s0, $s1, $s2, $s3), $d0, $s4;";

fn listed_opcodes() -> BTreeMap<u16, String> {
    let header =
        std::fs::read_to_string("/usr/include/hsa/Brig.h").expect("the tests need Debian's libhsa-runtime-dev");
    let opcode = |line: &str| {
        let (name, number) = line.trim().strip_prefix("BRIG_OPCODE_")?.split_once('=')?;
        Some((number.trim().trim_end_matches(',').parse().unwrap(), name.trim().to_lowercase()))
    };
    header.lines().filter_map(opcode).filter(|(_, name)| name != "first_user_defined").collect()
}

#[test]
fn all_are_finalized() {
    let module = Module::new(&(DEFINITIONS.to_owned() + &kernel("all", ONE_OF_EACH)));
    let listed = listed_opcodes();
    let used = BTreeSet::from_iter(brig::opcodes(module.brig()));
    let left_out = listed.iter().filter(|(number, _)| !used.contains(number)).map(|(_, name)| name.as_str());
    assert_eq!(Vec::from_iter(left_out), [""; 0]);
    module.finalize(Config::best());
}
