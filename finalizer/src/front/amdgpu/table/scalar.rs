//! The scalar instructions, which a wave runs once for all its lanes.

use super::super::alu::{Alu, integer};
use super::Formula::{Apply, Custom, Same};
use super::Meaning::{self, Lacking, Move, MoveIfScc, MoveRelative, Nothing, Scalar, ScalarCarry, ScalarCompare};
use super::{Comparison, Format, Implied, Row, Table, Ty, rows};
use crate::ir::{Op, Value};

/// What an instruction does to SCC, the scalar condition code.
#[derive(Clone, Copy)]
pub enum Scc {
    Keeps,
    /// Sets it if the result is not zero.
    NonZero,
    /// Takes the first two operands and the result.
    From(fn(&mut Alu, [Value; 3]) -> Value),
}

/// An operation on bits, with the operands and the result inverted or not.
#[derive(Clone, Copy)]
pub struct Logic {
    pub op: Op,
    pub inverts: [bool; 2],
    pub inverts_result: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Condition {
    Scc,
    AnyInVcc,
    AnyInExec,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Control {
    End,
    Jump,
    /// Jumps if the condition has this value.
    Branch(Condition, bool),
    GetPc,
    SetPc,
    /// The same, and it gives the next instruction's address.
    SwapPc,
    /// The same with a distance.
    Call,
    Trap,
    /// Padding, which no wave should reach.
    CodeEnd,
    Barrier,
    WaitForStores,
    SendMessage,
    GetRegister,
    SetRegister,
    /// Sets the four bits of the mode register from this one on.
    SetMode(u32),
    Clock,
}

const fn logic(op: Op, inverts: [bool; 2], inverts_result: bool) -> Logic {
    Logic { op, inverts, inverts_result }
}

const AND: Logic = logic(Op::And, [false; 2], false);
const OR: Logic = logic(Op::Or, [false; 2], false);
const XOR: Logic = logic(Op::Xor, [false; 2], false);
const AND_N1: Logic = logic(Op::And, [true, false], false);
const OR_N1: Logic = logic(Op::Or, [true, false], false);
const AND_N2: Logic = logic(Op::And, [false, true], false);
const OR_N2: Logic = logic(Op::Or, [false, true], false);
const NAND: Logic = logic(Op::And, [false; 2], true);
const NOR: Logic = logic(Op::Or, [false; 2], true);
const XNOR: Logic = logic(Op::Xor, [false; 2], true);

const SUM_OVERFLOWS: Scc = Scc::From(|a, [x, y, sum]| integer::sum_overflows(a, [x, y], sum));
const DIFFERENCE_OVERFLOWS: Scc = Scc::From(|a, [x, y, difference]| integer::sum_overflows(a, [difference, y], x));

pub fn add_rows(table: &mut Table) {
    add_arithmetic(table);
    add_bit_operations(table);
    add_logic(table);
    add_comparisons(table);
    add_control(table);
}

fn add_arithmetic(table: &mut Table) {
    use Scc::{From, Keeps, NonZero};
    rows! { table, Sop2;
        0x00 s_add_u32(U32, U32) -> U32: ScalarCarry { op: Op::Add, takes_carry: false };
        0x01 s_sub_u32(U32, U32) -> U32: ScalarCarry { op: Op::Sub, takes_carry: false };
        0x02 s_add_i32(I32, I32) -> I32: Scalar(Apply(Op::Add), SUM_OVERFLOWS);
        0x03 s_sub_i32(I32, I32) -> I32: Scalar(Apply(Op::Sub), DIFFERENCE_OVERFLOWS);
        0x04 s_addc_u32(U32, U32) -> U32: ScalarCarry { op: Op::Add, takes_carry: true };
        0x05 s_subb_u32(U32, U32) -> U32: ScalarCarry { op: Op::Sub, takes_carry: true };
        0x06 s_min_i32(I32, I32) -> I32: Scalar(Apply(Op::SMin), From(|a, [x, y, _]| a.op(Op::SLt, [x, y])));
        0x07 s_min_u32(U32, U32) -> U32: Scalar(Apply(Op::UMin), From(|a, [x, y, _]| a.op(Op::ULt, [x, y])));
        0x08 s_max_i32(I32, I32) -> I32: Scalar(Apply(Op::SMax), From(|a, [x, y, _]| a.op(Op::SLt, [y, x])));
        0x09 s_max_u32(U32, U32) -> U32: Scalar(Apply(Op::UMax), From(|a, [x, y, _]| a.op(Op::ULt, [y, x])));
        0x0a s_cselect_b32(U32, U32) -> U32: MoveIfScc;
        0x0b s_cselect_b64(U64, U64) -> U64: MoveIfScc;
        0x26 s_mul_i32(I32, I32) -> I32: Scalar(Apply(Op::Mul), Keeps);
        0x2c s_absdiff_i32(I32, I32) -> I32: Scalar(Custom(integer::magnitude_of_difference), NonZero);
        0x2e s_lshl1_add_u32(U32, U32) -> U32: Scalar(Custom(integer::shift_add::<1>), From(integer::shift_add_carries::<1>));
        0x2f s_lshl2_add_u32(U32, U32) -> U32: Scalar(Custom(integer::shift_add::<2>), From(integer::shift_add_carries::<2>));
        0x30 s_lshl3_add_u32(U32, U32) -> U32: Scalar(Custom(integer::shift_add::<3>), From(integer::shift_add_carries::<3>));
        0x31 s_lshl4_add_u32(U32, U32) -> U32: Scalar(Custom(integer::shift_add::<4>), From(integer::shift_add_carries::<4>));
        0x35 s_mul_hi_u32(U32, U32) -> U32: Scalar(Apply(Op::UMulHigh), Keeps);
        0x36 s_mul_hi_i32(I32, I32) -> I32: Scalar(Apply(Op::SMulHigh), Keeps);
    }
    rows! { table, Sopk;
        0x00 s_movk_i32(I32) -> I32: Move;
        0x02 s_cmovk_i32(I32, I32) -> I32 [Implied::Accumulator]: MoveIfScc;
        0x0f s_addk_i32(I32, I32) -> I32 [Implied::Accumulator]: Scalar(Apply(Op::Add), SUM_OVERFLOWS);
        0x10 s_mulk_i32(I32, I32) -> I32 [Implied::Accumulator]: Scalar(Apply(Op::Mul), Keeps);
    }
    rows! { table, Sop1;
        0x03 s_mov_b32(U32) -> U32: Move;
        0x04 s_mov_b64(U64) -> U64: Move;
        0x05 s_cmov_b32(U32, U32) -> U32 [Implied::Accumulator]: MoveIfScc;
        0x06 s_cmov_b64(U64, U64) -> U64 [Implied::Accumulator]: MoveIfScc;
        0x19 s_sext_i32_i8(U32) -> I32: Scalar(Custom(|a, [x, ..]| a.extend_low(x, 8, true)), Keeps);
        0x1a s_sext_i32_i16(I16) -> I32: Scalar(Same, Keeps);
        0x2e s_movrels_b32(U32) -> U32: MoveRelative { source: true, destination: false };
        0x2f s_movrels_b64(U64) -> U64: MoveRelative { source: true, destination: false };
        0x30 s_movreld_b32(U32) -> U32: MoveRelative { source: false, destination: true };
        0x31 s_movreld_b64(U64) -> U64: MoveRelative { source: false, destination: true };
        0x34 s_abs_i32(I32) -> I32: Scalar(Custom(|a, [x, ..]| integer::magnitude(a, x)), NonZero);
    }
}

fn add_bit_operations(table: &mut Table) {
    use Scc::{Keeps, NonZero};
    rows! { table, Sop2;
        0x1e s_lshl_b32(U32, U32) -> U32: Scalar(Apply(Op::Shl), NonZero);
        0x1f s_lshl_b64(U64, U32) -> U64: Scalar(Apply(Op::Shl), NonZero);
        0x20 s_lshr_b32(U32, U32) -> U32: Scalar(Apply(Op::UShr), NonZero);
        0x21 s_lshr_b64(U64, U32) -> U64: Scalar(Apply(Op::UShr), NonZero);
        0x22 s_ashr_i32(I32, U32) -> I32: Scalar(Apply(Op::SShr), NonZero);
        0x23 s_ashr_i64(I64, U32) -> I64: Scalar(Apply(Op::SShr), NonZero);
        0x24 s_bfm_b32(U32, U32) -> U32: Scalar(Custom(integer::field_mask), Keeps);
        0x25 s_bfm_b64(U32, U32) -> U64: Scalar(Custom(integer::field_mask), Keeps);
        0x27 s_bfe_u32(U32, U32) -> U32: Scalar(Custom(integer::described_field), NonZero);
        0x28 s_bfe_i32(I32, U32) -> I32: Scalar(Custom(integer::described_field), NonZero);
        0x29 s_bfe_u64(U64, U32) -> U64: Scalar(Custom(integer::described_field), NonZero);
        0x2a s_bfe_i64(I64, U32) -> I64: Scalar(Custom(integer::described_field), NonZero);
        0x32 s_pack_ll_b32_b16(U32, U32) -> U32: Scalar(Custom(integer::pack::<0, 0>), Keeps);
        0x33 s_pack_lh_b32_b16(U32, U32) -> U32: Scalar(Custom(integer::pack::<0, 16>), Keeps);
        0x34 s_pack_hh_b32_b16(U32, U32) -> U32: Scalar(Custom(integer::pack::<16, 16>), Keeps);
    }
    rows! { table, Sop1;
        0x0b s_brev_b32(U32) -> U32: Scalar(Apply(Op::ReverseBits), Keeps);
        0x0c s_brev_b64(U64) -> U64: Scalar(Apply(Op::ReverseBits), Keeps);
        0x0d s_bcnt0_i32_b32(U32) -> U32: Scalar(Custom(integer::count_zeros), NonZero);
        0x0e s_bcnt0_i32_b64(U64) -> U32: Scalar(Custom(integer::count_zeros), NonZero);
        0x0f s_bcnt1_i32_b32(U32) -> U32: Scalar(Apply(Op::CountOnes), NonZero);
        0x10 s_bcnt1_i32_b64(U64) -> U32: Scalar(Apply(Op::CountOnes), NonZero);
        0x11 s_ff0_i32_b32(U32) -> U32: Scalar(Custom(integer::lowest_zero), Keeps);
        0x12 s_ff0_i32_b64(U64) -> U32: Scalar(Custom(integer::lowest_zero), Keeps);
        0x13 s_ff1_i32_b32(U32) -> U32: Scalar(Custom(integer::lowest_one), Keeps);
        0x14 s_ff1_i32_b64(U64) -> U32: Scalar(Custom(integer::lowest_one), Keeps);
        0x15 s_flbit_i32_b32(U32) -> U32: Scalar(Custom(integer::leading_zeros), Keeps);
        0x16 s_flbit_i32_b64(U64) -> U32: Scalar(Custom(integer::leading_zeros), Keeps);
        0x17 s_flbit_i32(I32) -> U32: Scalar(Custom(integer::leading_signs), Keeps);
        0x18 s_flbit_i32_i64(I64) -> U32: Scalar(Custom(integer::leading_signs), Keeps);
        0x1b s_bitset0_b32(U32, U32) -> U32 [Implied::Accumulator]: Scalar(Custom(integer::clear_bit), Keeps);
        0x1c s_bitset0_b64(U32, U64) -> U64 [Implied::Accumulator]: Scalar(Custom(integer::clear_bit), Keeps);
        0x1d s_bitset1_b32(U32, U32) -> U32 [Implied::Accumulator]: Scalar(Custom(integer::set_bit), Keeps);
        0x1e s_bitset1_b64(U32, U64) -> U64 [Implied::Accumulator]: Scalar(Custom(integer::set_bit), Keeps);
    }
    table.add_run(Format::Sop1, 0x09, "s_wqm_b32 s_wqm_b64", Lacking);
    table.add_run(Format::Sop1, 0x2c, "s_quadmask_b32 s_quadmask_b64", Lacking);
    table.add_run(Format::Sop1, 0x3b, "s_bitreplicate_b64_b32", Lacking);
    table.add_run(Format::Sop1, 0x49, "s_movrelsd_2_b32", Lacking);
}

fn add_logic(table: &mut Table) {
    let names = ["and", "or", "xor", "andn2", "orn2", "nand", "nor", "xnor"];
    let all = [AND, OR, XOR, AND_N2, OR_N2, NAND, NOR, XNOR];
    for (number, (name, logic)) in (0..).zip(names.into_iter().zip(all)) {
        let row = |name, operands: &'static [Ty], meaning| Row {
            name,
            operands,
            result: Some(operands[0]),
            implied: Implied::Nothing,
            meaning,
        };
        let saving = Meaning::SetExec { logic, gives_old: true };
        table.add(Format::Sop2, 0x0e + 2 * number, row(format!("s_{name}_b32"), &[Ty::U32; 2], Meaning::Logic(logic)));
        table.add(Format::Sop2, 0x0f + 2 * number, row(format!("s_{name}_b64"), &[Ty::U64; 2], Meaning::Logic(logic)));
        table.add(Format::Sop1, 0x3c + number, row(format!("s_{name}_saveexec_b32"), &[Ty::U32], saving));
        table.add_plain(Format::Sop1, 0x24 + number, format!("s_{name}_saveexec_b64"), Lacking);
    }
    rows! { table, Sop1;
        0x07 s_not_b32(U32) -> U32: Meaning::Logic(NOR);
        0x08 s_not_b64(U64) -> U64: Meaning::Logic(NOR);
        0x44 s_andn1_saveexec_b32(U32) -> U32: Meaning::SetExec { logic: AND_N1, gives_old: true };
        0x45 s_orn1_saveexec_b32(U32) -> U32: Meaning::SetExec { logic: OR_N1, gives_old: true };
        0x46 s_andn1_wrexec_b32(U32) -> U32: Meaning::SetExec { logic: AND_N1, gives_old: false };
        0x47 s_andn2_wrexec_b32(U32) -> U32: Meaning::SetExec { logic: AND_N2, gives_old: false };
    }
    let for_waves_of_64 = "s_andn1_saveexec_b64 s_orn1_saveexec_b64 s_andn1_wrexec_b64 s_andn2_wrexec_b64";
    table.add_run(Format::Sop1, 0x37, for_waves_of_64, Lacking);
}

fn add_comparisons(table: &mut Table) {
    use Comparison::{Equal, Greater, GreaterOrEqual, Less, LessOrEqual, Unequal};
    let names = ["eq", "lg", "gt", "ge", "lt", "le"];
    let comparisons = [Equal, Unequal, Greater, GreaterOrEqual, Less, LessOrEqual];
    for (first, suffix, operands) in [(0, "i32", &[Ty::I32; 2]), (6, "u32", &[Ty::U32; 2])] {
        for (opcode, (name, comparison)) in (first..).zip(names.into_iter().zip(comparisons)) {
            let meaning = ScalarCompare(comparison);
            let row = |name| Row { name, operands, result: None, implied: Implied::Nothing, meaning };
            table.add(Format::Sopc, opcode, row(format!("s_cmp_{name}_{suffix}")));
            table.add(Format::Sopk, opcode + 3, row(format!("s_cmpk_{name}_{suffix}")));
        }
    }
    rows! { table, Sopc;
        0x0c s_bitcmp0_b32(U32, U32): ScalarCompare(Comparison::HasBit(false));
        0x0d s_bitcmp1_b32(U32, U32): ScalarCompare(Comparison::HasBit(true));
        0x0e s_bitcmp0_b64(U64, U32): ScalarCompare(Comparison::HasBit(false));
        0x0f s_bitcmp1_b64(U64, U32): ScalarCompare(Comparison::HasBit(true));
        0x12 s_cmp_eq_u64(U64, U64): ScalarCompare(Equal);
        0x13 s_cmp_lg_u64(U64, U64): ScalarCompare(Unequal);
    }
}

fn add_control(table: &mut Table) {
    use Condition::{AnyInExec, AnyInVcc};
    let control = Meaning::Control;
    rows! { table, Sopp;
        0x01 s_endpgm(): control(Control::End);
        0x02 s_branch(): control(Control::Jump);
        0x04 s_cbranch_scc0(): control(Control::Branch(Condition::Scc, false));
        0x05 s_cbranch_scc1(): control(Control::Branch(Condition::Scc, true));
        0x06 s_cbranch_vccz(): control(Control::Branch(AnyInVcc, false));
        0x07 s_cbranch_vccnz(): control(Control::Branch(AnyInVcc, true));
        0x08 s_cbranch_execz(): control(Control::Branch(AnyInExec, false));
        0x09 s_cbranch_execnz(): control(Control::Branch(AnyInExec, true));
        0x0a s_barrier(): control(Control::Barrier);
        0x10 s_sendmsg(): control(Control::SendMessage);
        0x12 s_trap(): control(Control::Trap);
        0x1f s_code_end(): control(Control::CodeEnd);
        0x24 s_round_mode(): control(Control::SetMode(0));
        0x25 s_denorm_mode(): control(Control::SetMode(4));
    }
    rows! { table, Sop1;
        0x1f s_getpc_b64() -> U64: control(Control::GetPc);
        0x20 s_setpc_b64(U64): control(Control::SetPc);
        0x21 s_swappc_b64(U64) -> U64: control(Control::SwapPc);
    }
    rows! { table, Sopk;
        0x12 s_getreg_b32() -> U32: control(Control::GetRegister);
        0x13 s_setreg_b32(U32): control(Control::SetRegister);
        0x15 s_setreg_imm32_b32(U32) [Implied::Literal(0)]: control(Control::SetRegister);
        0x16 s_call_b64() -> U64: control(Control::Call);
        0x17 s_waitcnt_vscnt(): control(Control::WaitForStores);
    }
    rows! { table, Smem;
        0x24 s_memtime() -> U64: control(Control::Clock);
        0x25 s_memrealtime() -> U64: control(Control::Clock);
    }
    for (opcode, names) in [
        (0x00, "s_nop"),
        (0x03, "s_wakeup"),
        (0x0c, "s_waitcnt"),
        (0x0e, "s_sleep s_setprio"),
        (0x13, "s_icache_inv s_incperflevel s_decperflevel s_ttracedata"),
        (0x17, "s_cbranch_cdbgsys s_cbranch_cdbguser s_cbranch_cdbgsys_or_user s_cbranch_cdbgsys_and_user"),
        (0x20, "s_inst_prefetch s_clause s_wait_idle s_waitcnt_depctr"),
        (0x28, "s_ttracedata_imm"),
    ] {
        table.add_run(Format::Sopp, opcode, names, Nothing);
    }
    table.add_run(Format::Sopk, 0x01, "s_version", Nothing);
    table.add_run(Format::Sopk, 0x18, "s_waitcnt_vmcnt s_waitcnt_expcnt s_waitcnt_lgkmcnt", Nothing);
    table.add_run(Format::Sopk, 0x1b, "s_subvector_loop_begin s_subvector_loop_end", Lacking);
    table.add_run(Format::Sop1, 0x22, "s_rfe_b64", Lacking);
    for (opcode, name) in [
        (0x0b, "s_setkill"),
        (0x0d, "s_sethalt"),
        (0x11, "s_sendmsghalt"),
        (0x1b, "s_endpgm_saved"),
        (0x1e, "s_endpgm_ordered_ps_done"),
    ] {
        table.add_plain(Format::Sopp, opcode, name, Lacking);
    }
}
