//! The vector unit's operations on integers. The model applies a `v_pk_` instruction to each half.

use super::{Table, Type, field, ones, search};

pub fn define(t: &mut Table) {
    arithmetic(t);
    bit_operations(t);
    parts(t);
    comparisons(t);
}

fn arithmetic(t: &mut Table) {
    t.integer("v_add_nc_#(#, #) -> # for u32 i32 u16 i16", |[a, b, _]| a + b);
    t.integer("v_sub_nc_#(#, #) -> # for u32 i32 u16 i16", |[a, b, _]| a - b);
    t.integer("v_subrev_nc_u32(u32, u32) -> u32", |[a, b, _]| b - a);
    t.integer("v_pk_add_#(#, #) -> # for u16 i16", |[a, b, _]| a + b);
    t.integer("v_pk_sub_#(#, #) -> # for u16 i16", |[a, b, _]| a - b);
    t.integer("v_add3_u32(u32, u32, u32) -> u32", |[a, b, c]| a + b + c);
    t.integer("v_add_co_u32(u32, u32) -> u32+carry", |[a, b, _]| a + b);
    t.integer("v_sub_co_u32(u32, u32) -> u32+carry", |[a, b, _]| a - b);
    t.integer("v_subrev_co_u32(u32, u32) -> u32+carry", |[a, b, _]| b - a);
    t.integer("v_add_co_ci_u32(u32, u32, bit) -> u32+carry", |[a, b, carry]| a + b + carry);
    t.integer("v_sub_co_ci_u32(u32, u32, bit) -> u32+carry", |[a, b, borrow]| a - b - borrow);
    t.integer("v_subrev_co_ci_u32(u32, u32, bit) -> u32+carry", |[a, b, borrow]| b - a - borrow);

    t.integer("v_mul_lo_#(#, #) -> # for u32 u16", |[a, b, _]| a * b);
    t.integer("v_pk_mul_lo_u16(u16, u16) -> u16", |[a, b, _]| a * b);
    t.integer("v_mul_hi_#(#, #) -> # for u32 i32", |[a, b, _]| (a * b) >> 32);
    t.integer("v_mul_#32_#24(#24, #24) -> #32 for u i", |[a, b, _]| a * b);
    t.integer("v_mul_hi_#32_#24(#24, #24) -> #32 for u i", |[a, b, _]| (a * b) >> 32);
    for signature in [
        "v_mad_#16(#16, #16, #16) -> #16 for u i",
        "v_pk_mad_#16(#16, #16, #16) -> #16 for u i",
        "v_mad_#32_#16(#16, #16, #32) -> #32 for u i",
        "v_mad_#32_#24(#24, #24, #32) -> #32 for u i",
        "v_mad_#64_#32(#32, #32, #64) -> #64+carry for u i",
    ] {
        t.integer(signature, |[a, b, c]| a * b + c);
    }

    t.integer("v_min_#(#, #) -> # for u32 i32 u16 i16", |[a, b, _]| a.min(b));
    t.integer("v_max_#(#, #) -> # for u32 i32 u16 i16", |[a, b, _]| a.max(b));
    t.integer("v_pk_min_#(#, #) -> # for u16 i16", |[a, b, _]| a.min(b));
    t.integer("v_pk_max_#(#, #) -> # for u16 i16", |[a, b, _]| a.max(b));
    for (name, rank) in [("min3", 0), ("med3", 1), ("max3", 2)] {
        t.integer(&format!("v_{name}_#(#, #, #) -> # for u32 i32 u16 i16"), move |mut operands| {
            operands.sort();
            operands[rank]
        });
    }
}

fn bit_operations(t: &mut Table) {
    t.integer("v_mov_b32(b32) -> b32", |[a, ..]| a);
    // Its operands take the modifiers of floats.
    t.integer("v_cndmask_b32(f32, f32, bit) -> b32", |[a, b, bit]| if bit == 1 { b } else { a });
    t.integer("v_not_b32(b32) -> b32", |[a, ..]| !a);
    t.integer("v_and_b32(b32, b32) -> b32", |[a, b, _]| a & b);
    t.integer("v_or_b32(b32, b32) -> b32", |[a, b, _]| a | b);
    t.integer("v_xor_b32(b32, b32) -> b32", |[a, b, _]| a ^ b);
    t.integer("v_xnor_b32(b32, b32) -> b32", |[a, b, _]| !(a ^ b));
    t.integer("v_or3_b32(b32, b32, b32) -> b32", |[a, b, c]| a | b | c);
    t.integer("v_xor3_b32(b32, b32, b32) -> b32", |[a, b, c]| a ^ b ^ c);
    t.integer("v_and_or_b32(b32, b32, b32) -> b32", |[a, b, c]| a & b | c);
    t.integer("v_xad_u32(u32, u32, u32) -> u32", |[a, b, c]| (a ^ b) + c);
    t.integer("v_bfi_b32(b32, b32, b32) -> b32", |[a, b, c]| a & b | !a & c);

    for (prefix, count, bits) in [("v", "u32", 32), ("v", "u32", 64), ("v", "u16", 16), ("v_pk", "u16", 16)] {
        let signature = |name| format!("{prefix}_{name}_#{bits}({count}, #{bits}) -> #{bits}");
        t.integer(&(signature("lshlrev") + " for b"), move |[a, b, _]| b << (a % bits));
        t.integer(&(signature("lshrrev") + " for b"), move |[a, b, _]| b >> (a % bits));
        t.integer(&(signature("ashrrev") + " for i"), move |[a, b, _]| b >> (a % bits));
    }
    t.integer("v_lshl_add_u32(u32, u32, u32) -> u32", |[a, b, c]| (a << (b % 32)) + c);
    t.integer("v_add_lshl_u32(u32, u32, u32) -> u32", |[a, b, c]| (a + b) << (c % 32));
    t.integer("v_lshl_or_b32(u32, u32, u32) -> u32", |[a, b, c]| a << (b % 32) | c);
    t.integer("v_alignbit_b32(u32, u32, u32) -> u32", |[a, b, c]| (a << 32 | b) >> (c % 32));
    t.integer("v_alignbyte_b32(u32, u32, u32) -> u32", |[a, b, c]| (a << 32 | b) >> (c % 4 * 8));
    t.integer("v_bfe_u32(u32, u32, u32) -> u32", |[a, b, c]| field(a, b % 32, c % 32, false));
    t.integer("v_bfe_i32(i32, u32, u32) -> i32", |[a, b, c]| field(a, b % 32, c % 32, true));
    t.integer("v_bfm_b32(u32, u32) -> u32", |[a, b, _]| ones(a % 32) << (b % 32));

    t.integer("v_bfrev_b32(b32) -> b32", |[a, ..]| a.reverse_bits() >> 96);
    t.integer("v_bcnt_u32_b32(b32, u32) -> u32", |[a, b, _]| i128::from(a.count_ones()) + b);
    t.integer("v_ffbl_b32(b32) -> i32", |[a, ..]| search(a, 0..32, 1));
    t.integer("v_ffbh_u32(u32) -> i32", |[a, ..]| search(a, (0..32).rev(), 1));
    t.integer("v_ffbh_i32(i32) -> i32", |[a, ..]| search(a, (0..32).rev(), (a >= 0).into()));
}

/// The parts of two words, side by side from the lowest on.
fn pairs(a: i128, b: i128, bits: i128, is_signed: bool) -> impl Iterator<Item = [i128; 2]> {
    (0..32 / bits).map(move |part| [a, b].map(|word| field(word, part * bits, bits, is_signed)))
}

fn distance(a: i128, b: i128, bits: i128) -> i128 {
    pairs(a, b, bits, false).map(|[x, y]| (x - y).abs()).sum()
}

fn dot([a, b, c]: [i128; 3], bits: i128, is_signed: bool) -> i128 {
    c + pairs(a, b, bits, is_signed).map(|[x, y]| x * y).sum::<i128>()
}

fn from_bytes(byte: impl Fn(i128) -> i128) -> i128 {
    (0..32).step_by(8).map(|first| (byte(first) & 255) << first).sum()
}

fn selected_byte(bytes: i128, selector: i128) -> i128 {
    match selector {
        0..8 => bytes >> (8 * selector),
        8..12 => field(bytes, 16 * (selector - 8) + 15, 1, true),
        12 => 0,
        _ => 255,
    }
}

fn sliding_distances([window, reference, terms]: [i128; 3], is_masked: bool) -> i128 {
    let placed = |index: i128| {
        let counted = pairs(window >> (8 * index), reference, 8, false).filter(|&[_, byte]| byte != 0 || !is_masked);
        let sum = (terms >> (16 * index)) + counted.map(|[x, y]| (x - y).abs()).sum::<i128>();
        (sum & 0xffff) << (16 * index)
    };
    (0..4).map(placed).sum()
}

fn parts(t: &mut Table) {
    t.integer("v_sad_u8(u32, u32, u32) -> u32", |[a, b, c]| distance(a, b, 8) + c);
    t.integer("v_sad_hi_u8(u32, u32, u32) -> u32", |[a, b, c]| (distance(a, b, 8) << 16) + c);
    t.integer("v_sad_u16(u32, u32, u32) -> u32", |[a, b, c]| distance(a, b, 16) + c);
    t.integer("v_sad_u32(u32, u32, u32) -> u32", |[a, b, c]| distance(a, b, 32) + c);
    t.integer("v_msad_u8(u32, u32, u32) -> u32", |[a, b, c]| {
        let unmasked = pairs(a, b, 8, false).filter(|&[_, reference]| reference != 0);
        c + unmasked.map(|[x, y]| (x - y).abs()).sum::<i128>()
    });
    t.integer("v_qsad_pk_u16_u8(u64, u32, u64) -> u64", |operands| sliding_distances(operands, false));
    t.integer("v_mqsad_pk_u16_u8(u64, u32, u64) -> u64", |operands| sliding_distances(operands, true));
    t.integer("v_lerp_u8(u32, u32, u32) -> u32", |[a, b, c]| {
        from_bytes(|first| ((a >> first & 255) + (b >> first & 255) + (c >> first & 1)) / 2)
    });
    t.integer("v_perm_b32(u32, u32, u32) -> u32", |[a, b, c]| {
        from_bytes(|first| selected_byte(a << 32 | b, c >> first & 255))
    });
    t.integer("v_dot4c_i32_i8(u32, u32, old i32) -> i32", |operands| dot(operands, 8, true));
    for bits in [4, 8, 16] {
        let signature = format!("v_dot{}_#32_#{bits}(u32, u32, #32) -> #32", 32 / bits);
        t.integer(&format!("{signature} for i"), move |operands| dot(operands, bits, true));
        t.integer(&format!("{signature} for u"), move |operands| dot(operands, bits, false));
    }
    t.integer("v_cvt_pk_u16_u32(u32, u32) -> u32", |[a, b, _]| b.min(0xffff) << 16 | a.min(0xffff));
    t.integer("v_cvt_pk_i16_i32(i32, i32) -> u32", |[a, b, _]| {
        Type::Signed(16).saturate(b) << 16 | Type::Signed(16).saturate(a) & 0xffff
    });
    t.integer("v_sat_pk_u8_i16(u32) -> u32", |[a, ..]| {
        let [low, high] = [0, 16].map(|first| field(a, first, 16, true).clamp(0, 255));
        high << 8 | low
    });
}

fn comparisons(t: &mut Table) {
    // A comparison's number has a bit for each outcome that it accepts: less, equal and greater.
    for (accepted, name) in (0..).zip(["f", "lt", "eq", "le", "gt", "ne", "ge", "t"]) {
        let types = if matches!(name, "f" | "t") { "i32 u32 i64 u64" } else { "i16 u16 i32 u32 i64 u64" };
        for stem in ["cmp", "cmpx"] {
            let signature = format!("v_{stem}_{name}_#(#, #) -> bit for {types}");
            t.integer(&signature, move |[a, b, _]| accepted >> (a.cmp(&b) as i32 + 1) & 1);
        }
    }
}
