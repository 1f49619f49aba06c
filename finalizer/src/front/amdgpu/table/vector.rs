//! The vector instructions, which each active lane runs by itself.

use super::super::alu::{Alu, cube, float, integer};
use super::Formula::{Apply, Convert, Custom, Reversed, Same, Then};
use super::Implied::{Accumulator, Literal};
use super::Meaning::{self, Lacking, MoveRelative, Nothing, Packed, Vector, VectorCarry};
use super::{Format, Implied, Row, Table, Ty, rows};
use crate::ir::Op::{self, Add, And, FAdd, FMax, FMin, FMul, FSub, Fma, Mul, Or, SMax, SMin, SShr, Shl, Sub};
use crate::ir::Op::{UMax, UMin, UShr, Xor};

/// All but `Unequal` and those with `Not` are false for NaN.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Comparison {
    Never,
    Less,
    Equal,
    LessOrEqual,
    Greater,
    LessOrGreater,
    GreaterOrEqual,
    Ordered,
    NotOrdered,
    NotGreaterOrEqual,
    NotLessOrGreater,
    NotGreater,
    NotLessOrEqual,
    Unequal,
    NotLess,
    Always,
    /// The second operand has a bit for each class of float.
    Class,
    /// Whether the bit that the second operand names has this value.
    HasBit(bool),
}

/// Where the result of a mixed multiply-add goes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mix {
    Float,
    LowHalf,
    HighHalf,
}

/// What takes a lane's number, or another lane's value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Exchange {
    ReadFirstLane,
    ReadLane,
    WriteLane,
    /// Counts the bits of its operand that belong to lower lanes.
    CountBelow,
    /// Each lane picks from its own row of 16, or from the other one.
    PermuteRow {
        is_other: bool,
    },
    /// Adds the number of active lanes to a word of the LDS, or subtracts it. All of them get the old word.
    CountInto(Op),
    /// The last three use the hardware of the LDS, and none of its memory.
    Swizzle,
    Push,
    Pull,
}

pub fn add_rows(table: &mut Table) {
    add_integers(table);
    add_bit_operations(table);
    add_short_integers(table);
    add_floats(table);
    add_halves(table);
    add_conversions(table);
    add_packed(table);
    add_moves(table);
    add_comparisons(table);
}

const fn carry(op: Op, takes_carry: bool, is_reversed: bool) -> Meaning {
    VectorCarry { op, takes_carry, is_reversed }
}

fn add_integers(table: &mut Table) {
    rows! { table, Vop3;
        0x109 v_mul_i32_i24(I24, I24) -> I32: Vector(Apply(Mul));
        0x10a v_mul_hi_i32_i24(I24, I24) -> I32: Vector(Apply(Op::SMulHigh));
        0x10b v_mul_u32_u24(U24, U24) -> U32: Vector(Apply(Mul));
        0x10c v_mul_hi_u32_u24(U24, U24) -> U32: Vector(Apply(Op::UMulHigh));
        0x10d v_dot4c_i32_i8(U32, U32, I32) -> I32 [Accumulator]: Vector(Custom(integer::dot::<8>));
        0x111 v_min_i32(I32, I32) -> I32: Vector(Apply(SMin));
        0x112 v_max_i32(I32, I32) -> I32: Vector(Apply(SMax));
        0x113 v_min_u32(U32, U32) -> U32: Vector(Apply(UMin));
        0x114 v_max_u32(U32, U32) -> U32: Vector(Apply(UMax));
        0x125 v_add_nc_u32(U32, U32) -> U32: Vector(Apply(Add));
        0x126 v_sub_nc_u32(U32, U32) -> U32: Vector(Apply(Sub));
        0x127 v_subrev_nc_u32(U32, U32) -> U32: Vector(Reversed(Sub));
        0x128 v_add_co_ci_u32(U32, U32, U32) -> U32: carry(Add, true, false);
        0x129 v_sub_co_ci_u32(U32, U32, U32) -> U32: carry(Sub, true, false);
        0x12a v_subrev_co_ci_u32(U32, U32, U32) -> U32: carry(Sub, true, true);
        0x142 v_mad_i32_i24(I24, I24, I32) -> I32: Vector(Then(Mul, Add));
        0x143 v_mad_u32_u24(U24, U24, U32) -> U32: Vector(Then(Mul, Add));
        0x14d v_lerp_u8(U32, U32, U32) -> U32: Vector(Custom(integer::average_bytes));
        0x152 v_min3_i32(I32, I32, I32) -> I32: Vector(Then(SMin, SMin));
        0x153 v_min3_u32(U32, U32, U32) -> U32: Vector(Then(UMin, UMin));
        0x155 v_max3_i32(I32, I32, I32) -> I32: Vector(Then(SMax, SMax));
        0x156 v_max3_u32(U32, U32, U32) -> U32: Vector(Then(UMax, UMax));
        0x158 v_med3_i32(I32, I32, I32) -> I32: Vector(Custom(integer::median));
        0x159 v_med3_u32(U32, U32, U32) -> U32: Vector(Custom(integer::median));
        0x15a v_sad_u8(U32, U32, U32) -> U32: Vector(Custom(integer::sum_of_differences::<8, 0, false>));
        0x15b v_sad_hi_u8(U32, U32, U32) -> U32: Vector(Custom(integer::sum_of_differences::<8, 16, false>));
        0x15c v_sad_u16(U32, U32, U32) -> U32: Vector(Custom(integer::sum_of_differences::<16, 0, false>));
        0x15d v_sad_u32(U32, U32, U32) -> U32: Vector(Custom(integer::sum_of_differences::<32, 0, false>));
        0x169 v_mul_lo_u32(U32, U32) -> U32: Vector(Apply(Mul));
        0x16a v_mul_hi_u32(U32, U32) -> U32: Vector(Apply(Op::UMulHigh));
        0x16c v_mul_hi_i32(I32, I32) -> I32: Vector(Apply(Op::SMulHigh));
        0x171 v_msad_u8(U32, U32, U32) -> U32: Vector(Custom(integer::sum_of_differences::<8, 0, true>));
        0x172 v_qsad_pk_u16_u8(U64, U32, U64) -> U64: Vector(Custom(integer::four_sums_of_differences::<false>));
        0x173 v_mqsad_pk_u16_u8(U64, U32, U64) -> U64: Vector(Custom(integer::four_sums_of_differences::<true>));
        0x176 v_mad_u64_u32(U32, U32, U64) -> U64: Meaning::WideMultiplyAdd;
        0x177 v_mad_i64_i32(I32, I32, I64) -> I64: Meaning::WideMultiplyAdd;
        0x30f v_add_co_u32(U32, U32) -> U32: carry(Add, false, false);
        0x310 v_sub_co_u32(U32, U32) -> U32: carry(Sub, false, false);
        0x319 v_subrev_co_u32(U32, U32) -> U32: carry(Sub, false, true);
        0x36d v_add3_u32(U32, U32, U32) -> U32: Vector(Then(Add, Add));
        0x376 v_sub_nc_i32(I32, I32) -> I32: Vector(Apply(Sub));
        0x37f v_add_nc_i32(I32, I32) -> I32: Vector(Apply(Add));
    }
    table.add_run(Format::Vop3, 0x175, "v_mqsad_u32_u8", Lacking);
}

fn add_bit_operations(table: &mut Table) {
    rows! { table, Vop3;
        0x116 v_lshrrev_b32(U32, U32) -> U32: Vector(Reversed(UShr));
        0x118 v_ashrrev_i32(U32, I32) -> I32: Vector(Reversed(SShr));
        0x11a v_lshlrev_b32(U32, U32) -> U32: Vector(Reversed(Shl));
        0x11b v_and_b32(U32, U32) -> U32: Vector(Apply(And));
        0x11c v_or_b32(U32, U32) -> U32: Vector(Apply(Or));
        0x11d v_xor_b32(U32, U32) -> U32: Vector(Apply(Xor));
        0x11e v_xnor_b32(U32, U32) -> U32: Vector(Custom(integer::equivalence));
        0x148 v_bfe_u32(U32, U32, U32) -> U32: Vector(Custom(integer::field));
        0x149 v_bfe_i32(I32, U32, U32) -> I32: Vector(Custom(integer::field));
        0x14a v_bfi_b32(U32, U32, U32) -> U32: Vector(Custom(|a, [mask, yes, no]| a.select_bits(mask, yes, no)));
        0x14e v_alignbit_b32(U32, U32, U32) -> U32: Vector(Custom(integer::align::<1>));
        0x14f v_alignbyte_b32(U32, U32, U32) -> U32: Vector(Custom(integer::align::<8>));
        0x178 v_xor3_b32(U32, U32, U32) -> U32: Vector(Then(Xor, Xor));
        0x1b7 v_not_b32(U32) -> U32: Vector(Apply(Op::Not));
        0x1b8 v_bfrev_b32(U32) -> U32: Vector(Apply(Op::ReverseBits));
        0x1b9 v_ffbh_u32(U32) -> U32: Vector(Custom(integer::leading_zeros));
        0x1ba v_ffbl_b32(U32) -> U32: Vector(Custom(integer::lowest_one));
        0x1bb v_ffbh_i32(I32) -> U32: Vector(Custom(integer::leading_signs));
        0x2ff v_lshlrev_b64(U32, U64) -> U64: Vector(Reversed(Shl));
        0x300 v_lshrrev_b64(U32, U64) -> U64: Vector(Reversed(UShr));
        0x301 v_ashrrev_i64(U32, I64) -> I64: Vector(Reversed(SShr));
        0x344 v_perm_b32(U32, U32, U32) -> U32: Vector(Custom(integer::permute_bytes));
        0x345 v_xad_u32(U32, U32, U32) -> U32: Vector(Then(Xor, Add));
        0x346 v_lshl_add_u32(U32, U32, U32) -> U32: Vector(Then(Shl, Add));
        0x347 v_add_lshl_u32(U32, U32, U32) -> U32: Vector(Then(Add, Shl));
        0x363 v_bfm_b32(U32, U32) -> U32: Vector(Custom(integer::field_mask));
        0x364 v_bcnt_u32_b32(U32, U32) -> U32: Vector(Custom(integer::add_ones));
        0x36f v_lshl_or_b32(U32, U32, U32) -> U32: Vector(Then(Shl, Or));
        0x371 v_and_or_b32(U32, U32, U32) -> U32: Vector(Then(And, Or));
        0x372 v_or3_b32(U32, U32, U32) -> U32: Vector(Then(Or, Or));
    }
}

fn add_short_integers(table: &mut Table) {
    rows! { table, Vop3;
        0x303 v_add_nc_u16(U16, U16) -> U16: Vector(Apply(Add));
        0x304 v_sub_nc_u16(U16, U16) -> U16: Vector(Apply(Sub));
        0x305 v_mul_lo_u16(U16, U16) -> U16: Vector(Apply(Mul));
        0x307 v_lshrrev_b16(U16, U16) -> U16: Vector(Reversed(UShr));
        0x308 v_ashrrev_i16(U16, I16) -> I16: Vector(Reversed(SShr));
        0x309 v_max_u16(U16, U16) -> U16: Vector(Apply(UMax));
        0x30a v_max_i16(I16, I16) -> I16: Vector(Apply(SMax));
        0x30b v_min_u16(U16, U16) -> U16: Vector(Apply(UMin));
        0x30c v_min_i16(I16, I16) -> I16: Vector(Apply(SMin));
        0x30d v_add_nc_i16(I16, I16) -> I16: Vector(Apply(Add));
        0x30e v_sub_nc_i16(I16, I16) -> I16: Vector(Apply(Sub));
        0x314 v_lshlrev_b16(U16, U16) -> U16: Vector(Reversed(Shl));
        0x340 v_mad_u16(U16, U16, U16) -> U16: Vector(Then(Mul, Add));
        0x352 v_min3_i16(I16, I16, I16) -> I16: Vector(Then(SMin, SMin));
        0x353 v_min3_u16(U16, U16, U16) -> U16: Vector(Then(UMin, UMin));
        0x355 v_max3_i16(I16, I16, I16) -> I16: Vector(Then(SMax, SMax));
        0x356 v_max3_u16(U16, U16, U16) -> U16: Vector(Then(UMax, UMax));
        0x358 v_med3_i16(I16, I16, I16) -> I16: Vector(Custom(integer::median));
        0x359 v_med3_u16(U16, U16, U16) -> U16: Vector(Custom(integer::median));
        0x35e v_mad_i16(I16, I16, I16) -> I16: Vector(Then(Mul, Add));
        0x373 v_mad_u32_u16(U16, U16, U32) -> U32: Vector(Then(Mul, Add));
        0x375 v_mad_i32_i16(I16, I16, I32) -> I32: Vector(Then(Mul, Add));
    }
}

fn add_floats(table: &mut Table) {
    rows! { table, Vop3;
        0x103 v_add_f32(F32, F32) -> F32: Vector(Apply(FAdd));
        0x104 v_sub_f32(F32, F32) -> F32: Vector(Apply(FSub));
        0x105 v_subrev_f32(F32, F32) -> F32: Vector(Reversed(FSub));
        0x106 v_fmac_legacy_f32(F32, F32, F32) -> F32 [Accumulator]: Vector(Custom(float::legacy_multiply_add));
        0x107 v_mul_legacy_f32(F32, F32) -> F32: Vector(Custom(float::legacy_multiply));
        0x108 v_mul_f32(F32, F32) -> F32: Vector(Apply(FMul));
        0x10f v_min_f32(F32, F32) -> F32: Vector(Apply(FMin));
        0x110 v_max_f32(F32, F32) -> F32: Vector(Apply(FMax));
        0x12b v_fmac_f32(F32, F32, F32) -> F32 [Accumulator]: Vector(Apply(Fma));
        0x12c v_fmamk_f32(F32, F32, F32) -> F32 [Literal(1)]: Vector(Apply(Fma));
        0x12d v_fmaak_f32(F32, F32, F32) -> F32 [Literal(2)]: Vector(Apply(Fma));
        0x140 v_fma_legacy_f32(F32, F32, F32) -> F32: Vector(Custom(float::legacy_multiply_add));
        0x14b v_fma_f32(F32, F32, F32) -> F32: Vector(Apply(Fma));
        0x14c v_fma_f64(F64, F64, F64) -> F64: Vector(Apply(Fma));
        0x151 v_min3_f32(F32, F32, F32) -> F32: Vector(Then(FMin, FMin));
        0x154 v_max3_f32(F32, F32, F32) -> F32: Vector(Then(FMax, FMax));
        0x157 v_med3_f32(F32, F32, F32) -> F32: Vector(Custom(float::median));
        0x15f v_div_fixup_f32(F32, F32, F32) -> F32: Vector(Custom(|a, operands| a.divide(operands)));
        0x160 v_div_fixup_f64(F64, F64, F64) -> F64: Vector(Custom(|a, operands| a.divide(operands)));
        0x164 v_add_f64(F64, F64) -> F64: Vector(Apply(FAdd));
        0x165 v_mul_f64(F64, F64) -> F64: Vector(Apply(FMul));
        0x166 v_min_f64(F64, F64) -> F64: Vector(Apply(FMin));
        0x167 v_max_f64(F64, F64) -> F64: Vector(Apply(FMax));
        0x168 v_ldexp_f64(F64, I32) -> F64: Vector(Custom(float::scale));
        0x16d v_div_scale_f32(F32, F32, F32) -> F32: Meaning::DivisionScale;
        0x16e v_div_scale_f64(F64, F64, F64) -> F64: Meaning::DivisionScale;
        0x16f v_div_fmas_f32(F32, F32, F32) -> F32: Vector(Apply(Fma));
        0x170 v_div_fmas_f64(F64, F64, F64) -> F64: Vector(Apply(Fma));
        0x174 v_trig_preop_f64(F64, U32) -> F64: Vector(Custom(float::digits_of_two_over_pi));
        0x197 v_trunc_f64(F64) -> F64: Vector(Apply(Op::FTrunc));
        0x198 v_ceil_f64(F64) -> F64: Vector(Apply(Op::Ceil));
        0x199 v_rndne_f64(F64) -> F64: Vector(Apply(Op::Rint));
        0x19a v_floor_f64(F64) -> F64: Vector(Apply(Op::Floor));
        0x1a0 v_fract_f32(F32) -> F32: Vector(Custom(float::fraction));
        0x1a1 v_trunc_f32(F32) -> F32: Vector(Apply(Op::FTrunc));
        0x1a2 v_ceil_f32(F32) -> F32: Vector(Apply(Op::Ceil));
        0x1a3 v_rndne_f32(F32) -> F32: Vector(Apply(Op::Rint));
        0x1a4 v_floor_f32(F32) -> F32: Vector(Apply(Op::Floor));
        0x1a5 v_exp_f32(F32) -> F32: Vector(Custom(float::exp2));
        0x1a7 v_log_f32(F32) -> F32: Vector(Custom(float::log2));
        0x1aa v_rcp_f32(F32) -> F32: Vector(Custom(float::reciprocal));
        0x1ab v_rcp_iflag_f32(F32) -> F32: Vector(Custom(float::reciprocal));
        0x1ae v_rsq_f32(F32) -> F32: Vector(Custom(float::reciprocal_root));
        0x1af v_rcp_f64(F64) -> F64: Vector(Custom(float::reciprocal));
        0x1b1 v_rsq_f64(F64) -> F64: Vector(Custom(float::reciprocal_root));
        0x1b3 v_sqrt_f32(F32) -> F32: Vector(Apply(Op::Sqrt));
        0x1b4 v_sqrt_f64(F64) -> F64: Vector(Apply(Op::Sqrt));
        0x144 v_cubeid_f32(F32, F32, F32) -> F32: Vector(Custom(cube::face));
        0x145 v_cubesc_f32(F32, F32, F32) -> F32: Vector(Custom(cube::s_coordinate));
        0x146 v_cubetc_f32(F32, F32, F32) -> F32: Vector(Custom(cube::t_coordinate));
        0x147 v_cubema_f32(F32, F32, F32) -> F32: Vector(Custom(cube::twice_major_part));
        0x1b5 v_sin_f32(F32) -> F32: Vector(Custom(float::sine));
        0x1b6 v_cos_f32(F32) -> F32: Vector(Custom(float::cosine));
        0x1bc v_frexp_exp_i32_f64(F64) -> I32: Vector(Custom(float::exponent));
        0x1bd v_frexp_mant_f64(F64) -> F64: Vector(Custom(float::significand));
        0x1be v_fract_f64(F64) -> F64: Vector(Custom(float::fraction));
        0x1bf v_frexp_exp_i32_f32(F32) -> I32: Vector(Custom(float::exponent));
        0x1c0 v_frexp_mant_f32(F32) -> F32: Vector(Custom(float::significand));
        0x362 v_ldexp_f32(F32, I32) -> F32: Vector(Custom(float::scale));
    }
    // These are for graphics.
    table.add_run(Format::Vop3, 0x150, "v_mullit_f32", Lacking);
    table.add_run(Format::Vop3, 0x200, "v_interp_p1_f32 v_interp_p2_f32 v_interp_mov_f32", Lacking);
    table.add_run(Format::Vop3, 0x342, "v_interp_p1ll_f16 v_interp_p1lv_f16", Lacking);
    table.add_run(Format::Vop3, 0x35a, "v_interp_p2_f16", Lacking);
}

fn add_halves(table: &mut Table) {
    rows! { table, Vop3;
        0x102 v_dot2c_f32_f16(U32, U32, F32) -> F32 [Accumulator]: Vector(Custom(float::dot_of_halves));
        0x132 v_add_f16(F16, F16) -> F16: Vector(Apply(FAdd));
        0x133 v_sub_f16(F16, F16) -> F16: Vector(Apply(FSub));
        0x134 v_subrev_f16(F16, F16) -> F16: Vector(Reversed(FSub));
        0x135 v_mul_f16(F16, F16) -> F16: Vector(Apply(FMul));
        0x136 v_fmac_f16(F16, F16, F16) -> F16 [Accumulator]: Vector(Apply(Fma));
        0x137 v_fmamk_f16(F16, F16, F16) -> F16 [Literal(1)]: Vector(Apply(Fma));
        0x138 v_fmaak_f16(F16, F16, F16) -> F16 [Literal(2)]: Vector(Apply(Fma));
        0x139 v_max_f16(F16, F16) -> F16: Vector(Apply(FMax));
        0x13a v_min_f16(F16, F16) -> F16: Vector(Apply(FMin));
        0x13b v_ldexp_f16(F16, I16) -> F16: Vector(Custom(float::scale));
        0x13c v_pk_fmac_f16(F16, F16, F16) -> F16 [Accumulator]: Packed(Apply(Fma));
        0x1d4 v_rcp_f16(F16) -> F16: Vector(Custom(float::reciprocal));
        0x1d5 v_sqrt_f16(F16) -> F16: Vector(Apply(Op::Sqrt));
        0x1d6 v_rsq_f16(F16) -> F16: Vector(Custom(float::reciprocal_root));
        0x1d7 v_log_f16(F16) -> F16: Vector(Custom(float::log2));
        0x1d8 v_exp_f16(F16) -> F16: Vector(Custom(float::exp2));
        0x1d9 v_frexp_mant_f16(F16) -> F16: Vector(Custom(float::significand));
        0x1da v_frexp_exp_i16_f16(F16) -> I16: Vector(Custom(float::exponent));
        0x1db v_floor_f16(F16) -> F16: Vector(Apply(Op::Floor));
        0x1dc v_ceil_f16(F16) -> F16: Vector(Apply(Op::Ceil));
        0x1dd v_trunc_f16(F16) -> F16: Vector(Apply(Op::FTrunc));
        0x1de v_rndne_f16(F16) -> F16: Vector(Apply(Op::Rint));
        0x1df v_fract_f16(F16) -> F16: Vector(Custom(float::fraction));
        0x1e0 v_sin_f16(F16) -> F16: Vector(Custom(float::sine));
        0x1e1 v_cos_f16(F16) -> F16: Vector(Custom(float::cosine));
        0x34b v_fma_f16(F16, F16, F16) -> F16: Vector(Apply(Fma));
        0x351 v_min3_f16(F16, F16, F16) -> F16: Vector(Then(FMin, FMin));
        0x354 v_max3_f16(F16, F16, F16) -> F16: Vector(Then(FMax, FMax));
        0x357 v_med3_f16(F16, F16, F16) -> F16: Vector(Custom(float::median));
        0x35f v_div_fixup_f16(F16, F16, F16) -> F16: Vector(Custom(|a, operands| a.divide(operands)));
    }
}

fn add_conversions(table: &mut Table) {
    rows! { table, Vop3;
        0x12f v_cvt_pkrtz_f16_f32(F32, F32) -> U32: Vector(Custom(float::pack_truncated_halves));
        0x15e v_cvt_pk_u8_f32(F32, U32, U32) -> U32: Vector(Custom(float::insert_byte));
        0x183 v_cvt_i32_f64(F64) -> I32: Vector(Convert);
        0x184 v_cvt_f64_i32(I32) -> F64: Vector(Convert);
        0x185 v_cvt_f32_i32(I32) -> F32: Vector(Convert);
        0x186 v_cvt_f32_u32(U32) -> F32: Vector(Convert);
        0x187 v_cvt_u32_f32(F32) -> U32: Vector(Convert);
        0x188 v_cvt_i32_f32(F32) -> I32: Vector(Convert);
        0x18a v_cvt_f16_f32(F32) -> F16: Vector(Same);
        0x18b v_cvt_f32_f16(F16) -> F32: Vector(Same);
        0x18c v_cvt_rpi_i32_f32(F32) -> I32: Vector(Custom(float::round_half_up));
        0x18d v_cvt_flr_i32_f32(F32) -> I32: Vector(Custom(float::round_down));
        0x18e v_cvt_off_f32_i4(U32) -> F32: Vector(Custom(float::from_sixteenths));
        0x18f v_cvt_f32_f64(F64) -> F32: Vector(Convert);
        0x190 v_cvt_f64_f32(F32) -> F64: Vector(Convert);
        0x191 v_cvt_f32_ubyte0(U32) -> F32: Vector(Custom(float::from_byte::<0>));
        0x192 v_cvt_f32_ubyte1(U32) -> F32: Vector(Custom(float::from_byte::<1>));
        0x193 v_cvt_f32_ubyte2(U32) -> F32: Vector(Custom(float::from_byte::<2>));
        0x194 v_cvt_f32_ubyte3(U32) -> F32: Vector(Custom(float::from_byte::<3>));
        0x195 v_cvt_u32_f64(F64) -> U32: Vector(Convert);
        0x196 v_cvt_f64_u32(U32) -> F64: Vector(Convert);
        0x1d0 v_cvt_f16_u16(U16) -> F16: Vector(Convert);
        0x1d1 v_cvt_f16_i16(I16) -> F16: Vector(Convert);
        0x1d2 v_cvt_u16_f16(F16) -> U16: Vector(Convert);
        0x1d3 v_cvt_i16_f16(F16) -> I16: Vector(Convert);
        0x1e2 v_sat_pk_u8_i16(U32) -> U32: Vector(Custom(integer::pack_saturated_bytes));
        0x1e3 v_cvt_norm_i16_f16(F16) -> I16: Vector(Custom(|a, [x, ..]| float::normalized(a, x, true)));
        0x1e4 v_cvt_norm_u16_f16(F16) -> U16: Vector(Custom(|a, [x, ..]| float::normalized(a, x, false)));
        0x311 v_pack_b32_f16(B16, B16) -> U32: Vector(Custom(integer::pack::<0, 0>));
        0x312 v_cvt_pknorm_i16_f16(F16, F16) -> I32: Vector(Custom(float::pack_normalized));
        0x313 v_cvt_pknorm_u16_f16(F16, F16) -> U32: Vector(Custom(float::pack_normalized));
        0x368 v_cvt_pknorm_i16_f32(F32, F32) -> I32: Vector(Custom(float::pack_normalized));
        0x369 v_cvt_pknorm_u16_f32(F32, F32) -> U32: Vector(Custom(float::pack_normalized));
        0x36a v_cvt_pk_u16_u32(U32, U32) -> U32: Vector(Custom(integer::pack_saturated));
        0x36b v_cvt_pk_i16_i32(I32, I32) -> I32: Vector(Custom(integer::pack_saturated));
    }
}

fn add_packed(table: &mut Table) {
    rows! { table, Vop3p;
        0x00 v_pk_mad_i16(I16, I16, I16) -> I16: Packed(Then(Mul, Add));
        0x01 v_pk_mul_lo_u16(U16, U16) -> U16: Packed(Apply(Mul));
        0x02 v_pk_add_i16(I16, I16) -> I16: Packed(Apply(Add));
        0x03 v_pk_sub_i16(I16, I16) -> I16: Packed(Apply(Sub));
        0x04 v_pk_lshlrev_b16(U16, U16) -> U16: Packed(Reversed(Shl));
        0x05 v_pk_lshrrev_b16(U16, U16) -> U16: Packed(Reversed(UShr));
        0x06 v_pk_ashrrev_i16(U16, I16) -> I16: Packed(Reversed(SShr));
        0x07 v_pk_max_i16(I16, I16) -> I16: Packed(Apply(SMax));
        0x08 v_pk_min_i16(I16, I16) -> I16: Packed(Apply(SMin));
        0x09 v_pk_mad_u16(U16, U16, U16) -> U16: Packed(Then(Mul, Add));
        0x0a v_pk_add_u16(U16, U16) -> U16: Packed(Apply(Add));
        0x0b v_pk_sub_u16(U16, U16) -> U16: Packed(Apply(Sub));
        0x0c v_pk_max_u16(U16, U16) -> U16: Packed(Apply(UMax));
        0x0d v_pk_min_u16(U16, U16) -> U16: Packed(Apply(UMin));
        0x0e v_pk_fma_f16(F16, F16, F16) -> F16: Packed(Apply(Fma));
        0x0f v_pk_add_f16(F16, F16) -> F16: Packed(Apply(FAdd));
        0x10 v_pk_mul_f16(F16, F16) -> F16: Packed(Apply(FMul));
        0x11 v_pk_min_f16(F16, F16) -> F16: Packed(Apply(FMin));
        0x12 v_pk_max_f16(F16, F16) -> F16: Packed(Apply(FMax));
        0x13 v_dot2_f32_f16(U32, U32, F32) -> F32: Vector(Custom(float::dot_of_halves));
        0x14 v_dot2_i32_i16(U32, U32, I32) -> I32: Vector(Custom(integer::dot::<16>));
        0x15 v_dot2_u32_u16(U32, U32, U32) -> U32: Vector(Custom(integer::dot::<16>));
        0x16 v_dot4_i32_i8(U32, U32, I32) -> I32: Vector(Custom(integer::dot::<8>));
        0x17 v_dot4_u32_u8(U32, U32, U32) -> U32: Vector(Custom(integer::dot::<8>));
        0x18 v_dot8_i32_i4(U32, U32, I32) -> I32: Vector(Custom(integer::dot::<4>));
        0x19 v_dot8_u32_u4(U32, U32, U32) -> U32: Vector(Custom(integer::dot::<4>));
        0x20 v_fma_mix_f32(F32, F32, F32) -> F32: Meaning::Mixed(Mix::Float);
        0x21 v_fma_mixlo_f16(F32, F32, F32) -> F16: Meaning::Mixed(Mix::LowHalf);
        0x22 v_fma_mixhi_f16(F32, F32, F32) -> F16: Meaning::Mixed(Mix::HighHalf);
    }
}

fn add_moves(table: &mut Table) {
    let exchange = Meaning::Exchange;
    rows! { table, Vop3;
        0x101 v_cndmask_b32(U32, U32, U32) -> U32: Meaning::SelectByMask;
        0x180 v_nop(): Nothing;
        0x181 v_mov_b32(U32) -> U32: Vector(Same);
        0x182 v_readfirstlane_b32(U32) -> U32: exchange(Exchange::ReadFirstLane);
        0x19b v_pipeflush(): Nothing;
        0x1c1 v_clrexcp(): Nothing;
        0x1c2 v_movreld_b32(U32) -> U32: MoveRelative { source: false, destination: true };
        0x1c3 v_movrels_b32(U32) -> U32: MoveRelative { source: true, destination: false };
        0x1c4 v_movrelsd_b32(U32) -> U32: MoveRelative { source: true, destination: true };
        0x1e5 v_swap_b32(U32) -> U32: Meaning::Swap;
        0x360 v_readlane_b32(U32, U32) -> U32: exchange(Exchange::ReadLane);
        0x361 v_writelane_b32(U32, U32) -> U32: exchange(Exchange::WriteLane);
        0x365 v_mbcnt_lo_u32_b32(U32, U32) -> U32: exchange(Exchange::CountBelow);
        0x366 v_mbcnt_hi_u32_b32(U32, U32) -> U32: Vector(Custom(|_: &mut Alu, [_, sum, _]| sum));
        0x377 v_permlane16_b32(U32, U32, U32) -> U32: exchange(Exchange::PermuteRow { is_other: false });
        0x378 v_permlanex16_b32(U32, U32, U32) -> U32: exchange(Exchange::PermuteRow { is_other: true });
    }
    table.add_run(Format::Vop3, 0x100, "v_illegal", Lacking);
    table.add_run(Format::Vop3, 0x1c8, "v_movrelsd_2_b32", Lacking);
    table.add_run(Format::Vop3, 0x1e8, "v_swaprel_b32", Lacking);
}

fn add_comparisons(table: &mut Table) {
    use Comparison::*;
    #[rustfmt::skip]
    let floats = [
        ("f", Never), ("lt", Less), ("eq", Equal), ("le", LessOrEqual),
        ("gt", Greater), ("lg", LessOrGreater), ("ge", GreaterOrEqual), ("o", Ordered),
        ("u", NotOrdered), ("nge", NotGreaterOrEqual), ("nlg", NotLessOrGreater), ("ngt", NotGreater),
        ("nle", NotLessOrEqual), ("neq", Unequal), ("nlt", NotLess), ("tru", Always),
    ];
    #[rustfmt::skip]
    let integers = [
        ("f", Never), ("lt", Less), ("eq", Equal), ("le", LessOrEqual),
        ("gt", Greater), ("ne", Unequal), ("ge", GreaterOrEqual), ("t", Always),
    ];
    let class = [("class", Class)];
    let mut add_run = |first: u16, operands: &'static [Ty], run: &[(&str, Comparison)]| {
        let suffix = format!("{:?}", operands[0]).to_lowercase();
        for (opcode, &(name, comparison)) in (first..).zip(run) {
            for (distance, stem, writes_exec) in [(0, "cmp", false), (0x10, "cmpx", true)] {
                let name = format!("v_{stem}_{name}_{suffix}");
                let meaning = Meaning::Compare { comparison, writes_exec };
                let row = Row { name, operands, result: None, implied: Implied::Nothing, meaning };
                table.add(Format::Vop3, opcode + distance, row);
            }
        }
    };
    add_run(0x00, &[Ty::F32; 2], &floats);
    add_run(0x20, &[Ty::F64; 2], &floats);
    add_run(0xc8, &[Ty::F16; 2], &floats[..8]);
    add_run(0xe8, &[Ty::F16; 2], &floats[8..]);
    add_run(0x80, &[Ty::I32; 2], &integers);
    add_run(0xa0, &[Ty::I64; 2], &integers);
    add_run(0xc0, &[Ty::U32; 2], &integers);
    add_run(0xe0, &[Ty::U64; 2], &integers);
    add_run(0x89, &[Ty::I16; 2], &integers[1..7]);
    add_run(0xa9, &[Ty::U16; 2], &integers[1..7]);
    add_run(0x88, &[Ty::F32, Ty::U32], &class);
    add_run(0xa8, &[Ty::F64, Ty::U32], &class);
    add_run(0x8f, &[Ty::F16, Ty::U32], &class);
}
