//! The instructions that reach memory.

use super::Meaning::{self, Lacking, Memory, Nothing};
use super::{Exchange, Format, Table};
use crate::ir::AtomicOp::{self, Apply, CompareExchange, WrapDecrement, WrapIncrement};
use crate::ir::Width::{self, Double, S8, S16, U8, U16, Word};
use crate::ir::{Op, Scope};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Half {
    Low,
    High,
}

/// Where the elements of an access are.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Spread {
    /// So many, one after the other.
    Run(u8),
    /// One, of which the register has only a half.
    Half(Half),
    /// Two, each with an offset that counts in so many elements.
    Pair(u8),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Transfer {
    Load(Width, Spread),
    Store(Width, Spread),
    /// Outside the LDS, a bit of the instruction says whether it `gives_old`.
    Atomic {
        op: AtomicOp,
        width: Width,
        gives_old: bool,
    },
    /// Makes later loads see what others within the scope have stored.
    Acquire(Scope),
    /// The same as a scalar load, through a buffer's descriptor.
    LoadFromBuffer(u8),
}

const ONE: Spread = Spread::Run(1);
const LOW: Spread = Spread::Half(Half::Low);
const HIGH: Spread = Spread::Half(Half::High);

pub fn add_rows(table: &mut Table) {
    add_scalar(table);
    add_group(table);
    let families =
        [(Format::Flat, "flat"), (Format::Global, "global"), (Format::Scratch, "scratch"), (Format::Mubuf, "buffer")];
    for (format, prefix) in families {
        add_transfers(table, format, prefix);
        if format != Format::Scratch {
            add_atomics(table, format, prefix);
        }
    }
    table.add_run(Format::Global, 0x16, "global_load_dword_addtid global_store_dword_addtid", Lacking);
    table.add_run(Format::Global, 0x34, "global_atomic_csub", Lacking);
    table.add_run(Format::Mubuf, 0x34, "buffer_atomic_csub", Lacking);
    table.add_plain(Format::Mubuf, 0x71, "buffer_gl0_inv", Memory(Transfer::Acquire(Scope::Group)));
    table.add_plain(Format::Mubuf, 0x72, "buffer_gl1_inv", Memory(Transfer::Acquire(Scope::System)));
    add_texture_unit(table);
}

fn add_scalar(table: &mut Table) {
    for (opcode, suffix) in (0..).zip(["", "x2", "x4", "x8", "x16"]) {
        let count = 1 << opcode;
        let load = Memory(Transfer::Load(Word, Spread::Run(count)));
        table.add_plain(Format::Smem, opcode, format!("s_load_dword{suffix}"), load);
        let load = Memory(Transfer::LoadFromBuffer(count));
        table.add_plain(Format::Smem, opcode + 8, format!("s_buffer_load_dword{suffix}"), load);
    }
    table.add_run(Format::Smem, 0x1f, "s_gl1_inv s_dcache_inv", Memory(Transfer::Acquire(Scope::System)));
    table.add_run(Format::Smem, 0x26, "s_atc_probe s_atc_probe_buffer", Nothing);
}

fn add_transfers(table: &mut Table, format: Format, prefix: &str) {
    use Transfer::{Load, Store};
    for (opcode, name, transfer) in [
        (0x08, "load_ubyte", Load(U8, ONE)),
        (0x09, "load_sbyte", Load(S8, ONE)),
        (0x0a, "load_ushort", Load(U16, ONE)),
        (0x0b, "load_sshort", Load(S16, ONE)),
        (0x0c, "load_dword", Load(Word, ONE)),
        (0x0d, "load_dwordx2", Load(Word, Spread::Run(2))),
        (0x0e, "load_dwordx4", Load(Word, Spread::Run(4))),
        (0x0f, "load_dwordx3", Load(Word, Spread::Run(3))),
        (0x18, "store_byte", Store(U8, ONE)),
        (0x19, "store_byte_d16_hi", Store(U8, HIGH)),
        (0x1a, "store_short", Store(U16, ONE)),
        (0x1b, "store_short_d16_hi", Store(U16, HIGH)),
        (0x1c, "store_dword", Store(Word, ONE)),
        (0x1d, "store_dwordx2", Store(Word, Spread::Run(2))),
        (0x1e, "store_dwordx4", Store(Word, Spread::Run(4))),
        (0x1f, "store_dwordx3", Store(Word, Spread::Run(3))),
        (0x20, "load_ubyte_d16", Load(U8, LOW)),
        (0x21, "load_ubyte_d16_hi", Load(U8, HIGH)),
        (0x22, "load_sbyte_d16", Load(S8, LOW)),
        (0x23, "load_sbyte_d16_hi", Load(S8, HIGH)),
        (0x24, "load_short_d16", Load(U16, LOW)),
        (0x25, "load_short_d16_hi", Load(U16, HIGH)),
    ] {
        table.add_plain(format, opcode, format!("{prefix}_{name}"), Memory(transfer));
    }
}

fn add_atomics(table: &mut Table, format: Format, prefix: &str) {
    for (opcode, name, op) in [
        (0x30, "swap", Some(AtomicOp::Exchange)),
        (0x31, "cmpswap", Some(CompareExchange)),
        (0x32, "add", Some(Apply(Op::Add))),
        (0x33, "sub", Some(Apply(Op::Sub))),
        (0x35, "smin", Some(Apply(Op::SMin))),
        (0x36, "umin", Some(Apply(Op::UMin))),
        (0x37, "smax", Some(Apply(Op::SMax))),
        (0x38, "umax", Some(Apply(Op::UMax))),
        (0x39, "and", Some(Apply(Op::And))),
        (0x3a, "or", Some(Apply(Op::Or))),
        (0x3b, "xor", Some(Apply(Op::Xor))),
        (0x3c, "inc", Some(WrapIncrement)),
        (0x3d, "dec", Some(WrapDecrement)),
        (0x3e, "fcmpswap", None),
        (0x3f, "fmin", Some(Apply(Op::FMin))),
        (0x40, "fmax", Some(Apply(Op::FMax))),
    ] {
        table.add_plain(format, opcode, format!("{prefix}_atomic_{name}"), atomic(op, Word, false));
        table.add_plain(format, opcode + 0x20, format!("{prefix}_atomic_{name}_x2"), atomic(op, Double, false));
    }
}

fn atomic(op: Option<AtomicOp>, width: Width, gives_old: bool) -> Meaning {
    op.map_or(Lacking, |op| Memory(Transfer::Atomic { op, width, gives_old }))
}

fn add_group(table: &mut Table) {
    use Spread::{Pair, Run};
    use Transfer::{Load, Store};
    for (opcode, name, transfer) in [
        (0x0d, "write_b32", Store(Word, ONE)),
        (0x0e, "write2_b32", Store(Word, Pair(1))),
        (0x0f, "write2st64_b32", Store(Word, Pair(64))),
        (0x1e, "write_b8", Store(U8, ONE)),
        (0x1f, "write_b16", Store(U16, ONE)),
        (0x36, "read_b32", Load(Word, ONE)),
        (0x37, "read2_b32", Load(Word, Pair(1))),
        (0x38, "read2st64_b32", Load(Word, Pair(64))),
        (0x39, "read_i8", Load(S8, ONE)),
        (0x3a, "read_u8", Load(U8, ONE)),
        (0x3b, "read_i16", Load(S16, ONE)),
        (0x3c, "read_u16", Load(U16, ONE)),
        (0x4d, "write_b64", Store(Word, Run(2))),
        (0x4e, "write2_b64", Store(Double, Pair(1))),
        (0x4f, "write2st64_b64", Store(Double, Pair(64))),
        (0x76, "read_b64", Load(Word, Run(2))),
        (0x77, "read2_b64", Load(Double, Pair(1))),
        (0x78, "read2st64_b64", Load(Double, Pair(64))),
        (0xa0, "write_b8_d16_hi", Store(U8, HIGH)),
        (0xa1, "write_b16_d16_hi", Store(U16, HIGH)),
        (0xa2, "read_u8_d16", Load(U8, LOW)),
        (0xa3, "read_u8_d16_hi", Load(U8, HIGH)),
        (0xa4, "read_i8_d16", Load(S8, LOW)),
        (0xa5, "read_i8_d16_hi", Load(S8, HIGH)),
        (0xa6, "read_u16_d16", Load(U16, LOW)),
        (0xa7, "read_u16_d16_hi", Load(U16, HIGH)),
        (0xde, "write_b96", Store(Word, Run(3))),
        (0xdf, "write_b128", Store(Word, Run(4))),
        (0xfe, "read_b96", Load(Word, Run(3))),
        (0xff, "read_b128", Load(Word, Run(4))),
    ] {
        table.add_plain(Format::Ds, opcode, format!("ds_{name}"), Memory(transfer));
    }
    add_group_atomics(table);
    table.add_plain(Format::Ds, 0x14, "ds_nop", Nothing);
    table.add_plain(Format::Ds, 0x35, "ds_swizzle_b32", Meaning::Exchange(Exchange::Swizzle));
    table.add_plain(Format::Ds, 0x3d, "ds_consume", Meaning::Exchange(Exchange::CountInto(Op::Sub)));
    table.add_plain(Format::Ds, 0x3e, "ds_append", Meaning::Exchange(Exchange::CountInto(Op::Add)));
    table.add_plain(Format::Ds, 0xb2, "ds_permute_b32", Meaning::Exchange(Exchange::Push));
    table.add_plain(Format::Ds, 0xb3, "ds_bpermute_b32", Meaning::Exchange(Exchange::Pull));
    for (opcode, names) in [
        (0x2e, "ds_wrxchg2_rtn_b32 ds_wrxchg2st64_rtn_b32"),
        (0x34, "ds_wrap_rtn_b32"),
        (0x6e, "ds_wrxchg2_rtn_b64 ds_wrxchg2st64_rtn_b64"),
        (0x7e, "ds_condxchg32_rtn_b64"),
        (0xb0, "ds_write_addtid_b32 ds_read_addtid_b32"),
    ] {
        table.add_run(Format::Ds, opcode, names, Lacking);
    }
}

fn add_group_atomics(table: &mut Table) {
    for (opcode, name, letter, op) in [
        (0x00, "add", 'u', Some(Apply(Op::Add))),
        (0x01, "sub", 'u', Some(Apply(Op::Sub))),
        (0x02, "rsub", 'u', None),
        (0x03, "inc", 'u', Some(WrapIncrement)),
        (0x04, "dec", 'u', Some(WrapDecrement)),
        (0x05, "min", 'i', Some(Apply(Op::SMin))),
        (0x06, "max", 'i', Some(Apply(Op::SMax))),
        (0x07, "min", 'u', Some(Apply(Op::UMin))),
        (0x08, "max", 'u', Some(Apply(Op::UMax))),
        (0x09, "and", 'b', Some(Apply(Op::And))),
        (0x0a, "or", 'b', Some(Apply(Op::Or))),
        (0x0b, "xor", 'b', Some(Apply(Op::Xor))),
        (0x0c, "mskor", 'b', None),
        (0x10, "cmpst", 'b', Some(CompareExchange)),
        (0x11, "cmpst", 'f', None),
        (0x12, "min", 'f', Some(Apply(Op::FMin))),
        (0x13, "max", 'f', Some(Apply(Op::FMax))),
    ] {
        for (first, width) in [(opcode, Word), (opcode + 0x40, Double)] {
            let suffix = format!("{letter}{}", 8 * width.bytes());
            table.add_plain(Format::Ds, first, format!("ds_{name}_{suffix}"), atomic(op, width, false));
            table.add_plain(Format::Ds, first + 0x20, format!("ds_{name}_rtn_{suffix}"), atomic(op, width, true));
        }
    }
    table.add_plain(Format::Ds, 0x15, "ds_add_f32", atomic(Some(Apply(Op::FAdd)), Word, false));
    table.add_plain(Format::Ds, 0x55, "ds_add_rtn_f32", atomic(Some(Apply(Op::FAdd)), Word, true));
    table.add_plain(Format::Ds, 0x2d, "ds_wrxchg_rtn_b32", atomic(Some(AtomicOp::Exchange), Word, true));
    table.add_plain(Format::Ds, 0x6d, "ds_wrxchg_rtn_b64", atomic(Some(AtomicOp::Exchange), Double, true));
}

/// What converts formats, samples images or traces rays. The rows serve only to name it.
fn add_texture_unit(table: &mut Table) {
    for (number, channels) in (0..).zip(["x", "xy", "xyz", "xyzw"]) {
        for (opcode, verb) in [(number, "load"), (number + 4, "store")] {
            table.add_plain(Format::Mubuf, opcode, format!("buffer_{verb}_format_{channels}"), Lacking);
            table.add_plain(Format::Mubuf, opcode + 0x80, format!("buffer_{verb}_format_d16_{channels}"), Lacking);
            table.add_plain(Format::Mtbuf, opcode, format!("tbuffer_{verb}_format_{channels}"), Lacking);
            table.add_plain(Format::Mtbuf, opcode + 8, format!("tbuffer_{verb}_format_d16_{channels}"), Lacking);
        }
    }
    table.add_run(Format::Mubuf, 0x26, "buffer_load_format_d16_hi_x buffer_store_format_d16_hi_x", Lacking);
    for (opcode, names) in [
        (0x00, "image_load image_load_mip"),
        (0x08, "image_store image_store_mip"),
        (0x0e, "image_get_resinfo image_atomic_swap image_atomic_cmpswap image_atomic_add image_atomic_sub"),
        (0x20, "image_sample image_sample_cl image_sample_d image_sample_d_cl image_sample_l image_sample_b"),
        (0x27, "image_sample_lz"),
        (0x40, "image_gather4"),
        (0x47, "image_gather4_lz"),
        (0xe6, "image_bvh_intersect_ray image_bvh64_intersect_ray"),
    ] {
        table.add_run(Format::Mimg, opcode, names, Lacking);
    }
}
