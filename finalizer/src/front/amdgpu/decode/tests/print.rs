//! Prints a decoded instruction's operands and modifiers in the words of LLVM's disassembler.

use crate::front::amdgpu::decode::{Instruction, Operand, Part, Rest, Source};
use crate::front::amdgpu::table::{Control, Exchange, Format, Implied, Meaning, Spread, Transfer, Ty};
use crate::ir::AtomicOp;

pub fn operand(operand: Operand) -> String {
    match operand {
        Operand::None => "null".into(),
        Operand::Scalar(number) => format!("s{number}"),
        Operand::Vector(number) => format!("v{number}"),
        Operand::Integer(value) => value.to_string(),
        Operand::Literal(bits) => bits.to_string(),
        Operand::Float(value) => format!("{value:.4}"),
        Operand::Aperture { is_private, is_limit } => {
            format!("src_{}_{}", if is_private { "private" } else { "shared" }, if is_limit { "limit" } else { "base" })
        }
        Operand::VccIsZero => "src_vccz".into(),
        Operand::ExecIsZero => "src_execz".into(),
        Operand::Scc => "src_scc".into(),
    }
}

/// Four registers from `v2` on are `v2/4`.
fn range(first: Operand, count: u16) -> String {
    let is_range = count > 1 && matches!(first, Operand::Scalar(_) | Operand::Vector(_));
    if is_range { format!("{}/{count}", operand(first)) } else { operand(first) }
}

fn source(source: Source, ty: Ty) -> String {
    let marks = [(source.is_negated, "-"), (source.is_absolute, "|"), (source.extends_sign, "sext")];
    String::from_iter(marks.map(|(applies, mark)| if applies { mark } else { "" }))
        + &range(source.operand, ty.registers())
}

fn part(part: Option<Part>) -> String {
    match part {
        Some(Part { first, bits: 8 }) => format!("BYTE_{}", first / 8),
        Some(Part { first, bits: 16 }) => format!("WORD_{}", first / 16),
        _ => "DWORD".into(),
    }
}

#[derive(Default)]
struct Words(Vec<String>);

impl Words {
    fn add_if(&mut self, applies: bool, word: impl Into<String>) {
        self.0.extend(applies.then(|| word.into()));
    }

    fn add_number(&mut self, key: &str, value: i32) {
        self.add_if(value != 0, format!("{key}:{value}"));
    }

    /// LLVM leaves out a list that has only the usual value.
    fn add_list(&mut self, key: &str, flags: impl IntoIterator<Item = bool>, usual: bool) {
        let digits = Vec::from_iter(flags.into_iter().map(|flag| u8::from(flag).to_string()));
        self.add_if(digits.contains(&u8::from(!usual).to_string()), format!("{key}:[{}]", digits.join(",")));
    }
}

pub fn words(it: &Instruction, is_sdwa: bool) -> Vec<String> {
    let mut words = Words::default();
    match it.row.meaning {
        Meaning::Memory(transfer) => memory(&mut words, it, transfer),
        Meaning::Exchange(Exchange::CountInto(_)) => {
            words.0.push(operand(it.destination.operand));
            words.add_number("offset", it.immediate);
        }
        Meaning::Exchange(exchange) if it.format == Format::Ds => {
            words.0.extend([it.destination.operand, it.sources[0].operand].map(operand));
            if exchange != Exchange::Swizzle {
                words.0.push(operand(it.sources[1].operand));
                words.add_number("offset", it.immediate);
            }
        }
        Meaning::Control(Control::Jump | Control::Branch(..) | Control::Trap) => {
            words.0.push((it.immediate as u16).to_string());
        }
        _ => {
            operands(&mut words, it);
            modifiers(&mut words, it, is_sdwa);
        }
    }
    words.0
}

fn operands(words: &mut Words, it: &Instruction) {
    let row = it.row;
    let writes_mask = matches!(row.meaning, Meaning::Compare { writes_exec: false, .. });
    words.add_if(
        writes_mask || row.result.is_some(),
        range(it.destination.operand, row.result.map_or(1, Ty::registers)),
    );
    words.add_if(row.gives_carry(), operand(it.carry));
    let written = row.operands.len() - usize::from(row.implied == Implied::Accumulator);
    for (&(mut each), &ty) in it.sources.iter().zip(&row.operands[..written]) {
        if let Meaning::Mixed(_) = row.meaning {
            each.is_absolute = each.negates_upper;
        } else if it.format == Format::Vop3p {
            each.is_negated = false;
        }
        if let (Format::Sopk, Operand::Integer(value)) = (it.format, each.operand) {
            each.operand = Operand::Integer(value & 0xffff);
        }
        words.0.push(source(each, ty));
    }
    words.add_if(matches!(row.meaning, Meaning::Control(Control::Call)), (it.immediate as u16).to_string());
}

fn modifiers(words: &mut Words, it: &Instruction, is_sdwa: bool) {
    let sources = &it.sources[..it.row.operands.len()];
    let picks = sources.iter().map(|source| source.part.is_some());
    words.add_if(it.destination.clamps, "clamp");
    words.add_if(it.destination.scale > 0, format!("mul:{}", 2 * it.destination.scale));
    words.add_if(it.destination.scale < 0, "div:2");
    if is_sdwa {
        if let Some((bits, rest)) = it.destination.part {
            let rests = [(Rest::Zero, "PAD"), (Rest::Sign, "SEXT"), (Rest::Kept, "PRESERVE")];
            words.0.push(format!("dst_sel:{}", part(Some(bits))));
            rests.into_iter().for_each(|(kind, name)| words.add_if(kind == rest, format!("dst_unused:UNUSED_{name}")));
        }
        words.0.extend((0..2).zip(sources).map(|(index, source)| format!("src{index}_sel:{}", part(source.part))));
    } else if it.format == Format::Vop3p {
        let is_mixed = matches!(it.row.meaning, Meaning::Mixed(_));
        words.add_list("op_sel", picks, false);
        words.add_list("op_sel_hi", sources.iter().map(|source| source.takes_upper), !is_mixed);
        words.add_list("neg_lo", sources.iter().map(|source| source.is_negated && !is_mixed), false);
        words.add_list("neg_hi", sources.iter().map(|source| source.negates_upper && !is_mixed), false);
    } else if let Meaning::Exchange(Exchange::PermuteRow { .. }) = it.row.meaning {
        words.add_list("op_sel", [1, 2].map(|bit| it.immediate & bit != 0), false);
    } else {
        // LLVM also takes the bits for operands that have no halves to pick from.
        let types = it.row.operands.iter().copied().zip(0..).chain(it.row.result.zip(Some(3)));
        let is_unused =
            |(ty, bit): (Ty, u32)| it.format == Format::Vop3 && ty.bits() != 16 && it.immediate >> bit & 1 == 1;
        let picks = picks.chain([it.destination.part.is_some()]).zip(types.map(is_unused));
        words.add_list("op_sel", picks.map(|(is_picked, is_unused)| is_picked || is_unused), false);
    }
}

/// How many registers an access gives, and how many each of its data has.
fn sizes(it: &Instruction, transfer: Transfer) -> (u16, Vec<u16>) {
    let registers = |width: crate::ir::Width| width.bytes().div_ceil(4) as u16;
    match transfer {
        Transfer::Load(_, Spread::Run(count)) | Transfer::LoadFromBuffer(count) => (count.into(), vec![]),
        Transfer::Load(width, Spread::Pair(_)) => (2 * registers(width), vec![]),
        Transfer::Load(_, Spread::Half(_)) => (1, vec![]),
        Transfer::Store(_, Spread::Run(count)) => (0, vec![count.into()]),
        Transfer::Store(width, Spread::Pair(_)) => (0, vec![registers(width); 2]),
        Transfer::Store(_, Spread::Half(_)) => (0, vec![1]),
        Transfer::Atomic { op, width, gives_old } => {
            let count = registers(width);
            let data = match op {
                AtomicOp::CompareExchange if it.format == Format::Ds => vec![count; 2],
                AtomicOp::CompareExchange => vec![2 * count],
                _ => vec![count],
            };
            (if gives_old || it.addressing.is_coherent { count } else { 0 }, data)
        }
        Transfer::Acquire(_) => (0, vec![]),
    }
}

fn memory(words: &mut Words, it: &Instruction, transfer: Transfer) {
    let [address, first, base] = it.sources.map(|source| source.operand);
    let addressing = it.addressing;
    let (given, data) = sizes(it, transfer);
    let data = Vec::from_iter([first, base].into_iter().zip(data).map(|(first, count)| range(first, count)));
    let destination = Vec::from_iter((given > 0).then(|| range(it.destination.operand, given)));
    let offset = operand(addressing.scalar_offset);
    let operands = match it.format {
        Format::Smem => {
            let base = range(base, if let Transfer::Load(..) = transfer { 2 } else { 4 });
            let has_only_immediate = addressing.scalar_offset == Operand::None && it.immediate != 0;
            [destination, vec![base, if has_only_immediate { it.immediate.to_string() } else { offset }]].concat()
        }
        Format::Mubuf => {
            let count = u16::from(addressing.has_index) + u16::from(addressing.has_offset);
            let address = range(if count == 0 { Operand::None } else { address }, count);
            [if data.is_empty() { destination } else { data }, vec![address, range(base, 4), offset]].concat()
        }
        Format::Ds => [destination, vec![operand(address)], data].concat(),
        Format::Flat => [destination, vec![range(address, 2)], data].concat(),
        Format::Scratch => [destination, vec![operand(address)], data, vec![operand(base)]].concat(),
        _ => [destination, vec![range(address, 1 + u16::from(base == Operand::None))], data, vec![range(base, 2)]]
            .concat(),
    };
    words.0.extend(operands);
    words.add_if(addressing.has_index, "idxen");
    words.add_if(addressing.has_offset, "offen");
    if let Transfer::Load(_, Spread::Pair(_)) | Transfer::Store(_, Spread::Pair(_)) = transfer {
        words.add_number("offset0", it.immediate & 255);
        words.add_number("offset1", it.immediate >> 8);
    } else if it.format != Format::Smem || addressing.scalar_offset != Operand::None {
        words.add_number("offset", it.immediate);
    }
    words.add_if(addressing.is_coherent, "glc");
}
