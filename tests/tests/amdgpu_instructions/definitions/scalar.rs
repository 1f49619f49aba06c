//! The scalar unit's arithmetic. An operand of the type `bit` is SCC, and so is such a result.

use super::Scc::{Kept, NonZero, Overflow, Test};
use super::{Table, field, ones, search};

pub fn define(t: &mut Table) {
    arithmetic(t);
    logic(t);
    comparisons(t);
    for bits in [32, 64] {
        bit_operations(t, bits);
    }
}

fn arithmetic(t: &mut Table) {
    t.scalar("s_add_#(#, #) -> # for u32 i32", Overflow, |[a, b, _]| a + b);
    t.scalar("s_sub_#(#, #) -> # for u32 i32", Overflow, |[a, b, _]| a - b);
    t.scalar("s_addc_u32(u32, u32, bit) -> u32", Overflow, |[a, b, carry]| a + b + carry);
    t.scalar("s_subb_u32(u32, u32, bit) -> u32", Overflow, |[a, b, borrow]| a - b - borrow);
    t.scalar("s_addk_i32(i16, old i32) -> i32", Overflow, |[a, b, _]| a + b);
    t.scalar("s_min_#(#, #) -> # for u32 i32", Test(|[a, b, _]| a < b), |[a, b, _]| a.min(b));
    t.scalar("s_max_#(#, #) -> # for u32 i32", Test(|[a, b, _]| a > b), |[a, b, _]| a.max(b));
    t.scalar("s_mul_i32(i32, i32) -> i32", Kept, |[a, b, _]| a * b);
    t.scalar("s_mulk_i32(i16, old i32) -> i32", Kept, |[a, b, _]| a * b);
    t.scalar("s_mul_hi_#(#, #) -> # for u32 i32", Kept, |[a, b, _]| (a * b) >> 32);
    t.scalar("s_abs_i32(i32) -> i32", NonZero, |[a, ..]| a.abs());
    t.scalar("s_absdiff_i32(i32, i32) -> i32", NonZero, |[a, b, _]| field(a - b, 0, 32, true).abs());
    for shift in 1..=4 {
        t.scalar(&format!("s_lshl{shift}_add_u32(u32, u32) -> u32"), Overflow, move |[a, b, _]| (a << shift) + b);
    }
    t.scalar("s_mov_#(#) -> # for b32 b64", Kept, |[a, ..]| a);
    t.scalar("s_movk_i32(i16) -> i32", Kept, |[a, ..]| a);
    t.scalar("s_cselect_#(#, #, bit) -> # for b32 b64", Kept, |[a, b, scc]| if scc == 1 { a } else { b });
    t.scalar("s_cmov_#(#, bit, old #) -> # for b32 b64", Kept, |[a, scc, old]| if scc == 1 { a } else { old });
    t.scalar("s_cmovk_i32(i16, bit, old i32) -> i32", Kept, |[a, scc, old]| if scc == 1 { a } else { old });
    t.scalar("s_sext_i32_i8(u32) -> i32", Kept, |[a, ..]| field(a, 0, 8, true));
    t.scalar("s_sext_i32_i16(u32) -> i32", Kept, |[a, ..]| field(a, 0, 16, true));
    t.scalar("s_pack_ll_b32_b16(u32, u32) -> u32", Kept, |[a, b, _]| b << 16 | a & 0xffff);
    t.scalar("s_pack_lh_b32_b16(u32, u32) -> u32", Kept, |[a, b, _]| b & !0xffff | a & 0xffff);
    t.scalar("s_pack_hh_b32_b16(u32, u32) -> u32", Kept, |[a, b, _]| b & !0xffff | a >> 16);
}

fn logic(t: &mut Table) {
    let mut add = |name: &str, compute: fn([i128; 3]) -> i128| {
        t.scalar(&format!("s_{name}_#(#, #) -> # for b32 b64"), NonZero, compute);
        // The model gives these EXEC as their second operand.
        t.scalar(&format!("s_{name}_saveexec_b32(b32, b32) -> b32"), NonZero, compute);
    };
    add("and", |[a, b, _]| a & b);
    add("or", |[a, b, _]| a | b);
    add("xor", |[a, b, _]| a ^ b);
    add("andn2", |[a, b, _]| a & !b);
    add("orn2", |[a, b, _]| a | !b);
    add("nand", |[a, b, _]| !(a & b));
    add("nor", |[a, b, _]| !(a | b));
    add("xnor", |[a, b, _]| !(a ^ b));
    t.scalar("s_not_#(#) -> # for b32 b64", NonZero, |[a, ..]| !a);
    t.scalar("s_andn1_#_b32(b32, b32) -> b32 for saveexec wrexec", NonZero, |[a, exec, _]| !a & exec);
    t.scalar("s_orn1_saveexec_b32(b32, b32) -> b32", NonZero, |[a, exec, _]| !a | exec);
    t.scalar("s_andn2_wrexec_b32(b32, b32) -> b32", NonZero, |[a, exec, _]| a & !exec);
}

fn comparisons(t: &mut Table) {
    let mut add = |name: &str, holds: fn(&i128, &i128) -> bool| {
        let compute = move |[a, b, _]: [i128; 3]| holds(&a, &b).into();
        t.scalar(&format!("s_cmp_{name}_#(#, #) -> bit for i32 u32"), NonZero, compute);
        t.scalar(&format!("s_cmpk_{name}_#32(#32, #16) -> bit for i u"), NonZero, compute);
    };
    add("eq", i128::eq);
    add("lg", i128::ne);
    add("gt", i128::gt);
    add("ge", i128::ge);
    add("lt", i128::lt);
    add("le", i128::le);
    t.scalar("s_cmp_eq_u64(u64, u64) -> bit", NonZero, |[a, b, _]| (a == b).into());
    t.scalar("s_cmp_lg_u64(u64, u64) -> bit", NonZero, |[a, b, _]| (a != b).into());
}

fn bit_operations(t: &mut Table, bits: i128) {
    let sized = |signature: &str| signature.replace('#', &bits.to_string());
    let set_bits = |a: i128| i128::from(a.count_ones());
    let described = move |a, b: i128, is_signed| field(a, b % bits, b >> 16 & 127, is_signed);
    t.scalar(&sized("s_lshl_b#(b#, u32) -> b#"), NonZero, move |[a, b, _]| a << (b % bits));
    t.scalar(&sized("s_lshr_b#(b#, u32) -> b#"), NonZero, move |[a, b, _]| a >> (b % bits));
    t.scalar(&sized("s_ashr_i#(i#, u32) -> i#"), NonZero, move |[a, b, _]| a >> (b % bits));
    t.scalar(&sized("s_bfm_b#(u32, u32) -> b#"), Kept, move |[a, b, _]| ones(a % bits) << (b % bits));
    t.scalar(&sized("s_bfe_u#(u#, u32) -> u#"), NonZero, move |[a, b, _]| described(a, b, false));
    t.scalar(&sized("s_bfe_i#(i#, u32) -> i#"), NonZero, move |[a, b, _]| described(a, b, true));
    t.scalar(&sized("s_brev_b#(b#) -> b#"), Kept, move |[a, ..]| a.reverse_bits() >> (128 - bits));
    t.scalar(&sized("s_bcnt0_i32_b#(b#) -> u32"), NonZero, move |[a, ..]| bits - set_bits(a));
    t.scalar(&sized("s_bcnt1_i32_b#(b#) -> u32"), NonZero, move |[a, ..]| set_bits(a));
    t.scalar(&sized("s_ff0_i32_b#(b#) -> i32"), Kept, move |[a, ..]| search(a, 0..bits, 0));
    t.scalar(&sized("s_ff1_i32_b#(b#) -> i32"), Kept, move |[a, ..]| search(a, 0..bits, 1));
    t.scalar(&sized("s_flbit_i32_b#(b#) -> i32"), Kept, move |[a, ..]| search(a, (0..bits).rev(), 1));
    let signed_search = if bits == 32 { "s_flbit_i32(i32) -> i32" } else { "s_flbit_i32_i64(i64) -> i32" };
    t.scalar(signed_search, Kept, move |[a, ..]| search(a, (0..bits).rev(), (a >= 0).into()));
    t.scalar(&sized("s_bitset0_b#(u32, old b#) -> b#"), Kept, move |[a, old, _]| old & !(1 << (a % bits)));
    t.scalar(&sized("s_bitset1_b#(u32, old b#) -> b#"), Kept, move |[a, old, _]| old | 1 << (a % bits));
    t.scalar(&sized("s_bitcmp0_b#(b#, u32) -> bit"), NonZero, move |[a, b, _]| !a >> (b % bits) & 1);
    t.scalar(&sized("s_bitcmp1_b#(b#, u32) -> bit"), NonZero, move |[a, b, _]| a >> (b % bits) & 1);
}
