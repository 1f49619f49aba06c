//! The decoder and the table against LLVM's disassembler. `GANGWAY_TEST_SEED` picks other samples.

mod llvm;
mod print;
mod samples;

use super::{Dpp, Instruction, Refusal, decode};
use crate::front::amdgpu::table::{Control, Exchange, Meaning, Transfer, amdgpu_instructions};
use llvm::Disassembled;
use std::collections::{BTreeMap, BTreeSet};

#[test]
fn instructions_decode_as_llvm_has_them() {
    let seed = std::env::var("GANGWAY_TEST_SEED").map_or(0, |text| text.parse().unwrap());
    let listing = llvm::disassemble(&samples::samples(seed));
    // For an instruction without operands, LLVM does not show that it has a flawed DPP word.
    assert_all(&listing, |expected| if expected.text.contains(' ') { supported(expected).map(drop) } else { Ok(()) });
    let listing = llvm::reassemble(&listing);
    assert_all(&listing, compare);

    let seen = BTreeSet::from_iter(listing.iter().map(Disassembled::name));
    let unseen = Vec::from_iter(amdgpu_instructions().into_iter().filter(|name| !seen.contains(name)));
    assert!(unseen.is_empty(), "no sample has {unseen:?}");
}

/// Shows the first difference for each mnemonic.
fn assert_all(listing: &[Disassembled], check: fn(&Disassembled) -> Result<(), String>) {
    let mut differences = BTreeMap::new();
    for expected in listing {
        if let Err(what) = check(expected) {
            let line = format!("{:08x?} is `{}`, but {what}", expected.sample, expected.text);
            differences.entry(expected.mnemonic()).or_insert(line);
        }
    }
    assert!(differences.is_empty(), "{}", Vec::from_iter(differences.into_values()).join("\n"));
}

/// Even an instruction that is not supported has to have its name.
fn supported(expected: &Disassembled) -> Result<Option<Instruction>, String> {
    match decode(expected.sample.map(u32::to_le_bytes).as_flattened(), 0) {
        Ok(it) if it.row.name != expected.name() => Err(format!("the decoder has {}", it.row.name)),
        Ok(it) => Ok(Some(it).filter(|it| !matches!(it.row.meaning, Meaning::Lacking))),
        Err(Refusal::Unusual(name, _)) if name == expected.name() => Ok(None),
        Err(_) => Err("the decoder refuses it".into()),
    }
}

fn compare(expected: &Disassembled) -> Result<(), String> {
    let Some(it) = supported(expected)? else { return Ok(()) };
    let bytes = expected.sample.map(u32::to_le_bytes);
    if it.size != expected.size {
        return Err(format!("the decoder has {} bytes", it.size));
    }
    if decode(&bytes.as_flattened()[..it.size as usize - 1], 0).is_ok() {
        return Err("the decoder takes it without its last byte".into());
    }
    if ignores_operands(&it) { Ok(()) } else { compare_operands(&it, expected) }
}

fn ignores_operands(it: &Instruction) -> bool {
    matches!(
        it.row.meaning,
        Meaning::Nothing
            | Meaning::Memory(Transfer::Acquire(_))
            | Meaning::Control(Control::End | Control::WaitForStores)
    )
}

fn compare_operands(it: &Instruction, expected: &Disassembled) -> Result<(), String> {
    let mut words = expected.words();
    if let Some(dpp) = it.dpp {
        let start = words.iter().position(|word| ["dpp8", "quad_", "row_"].iter().any(|it| word.starts_with(it)));
        if !is_described_by(&dpp, &words.split_off(start.ok_or("the decoder finds DPP")?)) {
            return Err(format!("the decoder has {dpp:?}"));
        }
    }
    // LLVM prints these immediates as numbers only where it has no name for them.
    if let Meaning::Control(Control::SendMessage | Control::SetMode(_)) | Meaning::Exchange(Exchange::Swizzle) =
        it.row.meaning
    {
        let immediate = (it.immediate as u16).to_string();
        words.retain(|word| word.trim_start_matches("offset:") != immediate);
    }
    let is_sdwa = expected.mnemonic().ends_with("_sdwa");
    if !is_sdwa {
        // LLVM has this name for the bit that negates, where the operand is an integer.
        words = words.iter().map(|word| word.replace("sext", "-")).collect();
    }
    let mut printed = print::words(it, is_sdwa);
    for list in [&mut words, &mut printed] {
        list.sort_by_key(|word| word.starts_with("op_sel") || word.starts_with("neg_"));
    }
    if printed == words { Ok(()) } else { Err(format!("the decoder has `{}`", printed.join(" "))) }
}

/// `words` are LLVM's, from the control on.
fn is_described_by(dpp: &Dpp, words: &[String]) -> bool {
    let value =
        |key: &str| words.iter().find_map(|word| word.strip_prefix(key)?.strip_prefix(':')?.parse::<i32>().ok());
    let (control, argument) = words[0].split_once(':').unwrap_or((&words[0], "0"));
    let numbers = Vec::from_iter(argument.trim_matches(['[', ']']).split(',').map(|item| item.parse::<i32>().unwrap()));
    let is_right = |lane: i32| {
        let own = lane % 16;
        let place = match control {
            "dpp8" | "quad_perm" => own - own % numbers.len() as i32 + numbers[own as usize % numbers.len()],
            "row_shl" => own + numbers[0],
            "row_shr" => own - numbers[0],
            "row_ror" => (own + 16 - numbers[0]) % 16,
            "row_mirror" => 15 - own,
            "row_half_mirror" => own / 8 * 8 + 7 - own % 8,
            "row_share" => numbers[0],
            "row_xmask" => own ^ numbers[0],
            _ => panic!("{control} is no control"),
        };
        let source = (0..16).contains(&place).then_some((lane - own + place) as u8);
        let enables = |key, bit: i32| value(key).is_none_or(|mask| mask >> bit & 1 == 1);
        let writes = enables("row_mask", lane / 16) && enables("bank_mask", own / 4);
        dpp.lanes[lane as usize] == source && (dpp.writers >> lane & 1 == 1) == writes
    };
    let takes_zero = control == "dpp8" || value("bound_ctrl").is_some();
    (0..32).all(is_right) && dpp.reads_inactive == value("fi").is_some() && dpp.takes_zero == takes_zero
}
