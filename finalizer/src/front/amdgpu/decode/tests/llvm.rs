//! What LLVM's disassembler makes of samples, in a form that is simple to compare.

use std::collections::BTreeSet;
use std::process::{Command, Stdio};

const TARGET: [&str; 2] = ["-triple=amdgcn-amd-amdhsa", "-mcpu=gfx1030"];

pub struct Disassembled {
    pub sample: [u32; 3],
    pub text: String,
    pub size: u32,
}

fn run(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// Leaves out the samples that are no valid instruction.
pub fn disassemble(samples: &[[u32; 3]]) -> Vec<Disassembled> {
    let folder = tempfile::tempdir().unwrap();
    let [source, object] = ["samples.s", "samples.o"].map(|name| folder.path().join(name));
    // The disassembler starts anew at each symbol.
    let line = |(number, [first, second, third]): (usize, &[u32; 3])| {
        format!("at{number}: .long {first}, {second}, {third}\n")
    };
    std::fs::write(&source, String::from_iter(samples.iter().enumerate().map(line))).unwrap();
    run(Command::new("llvm-mc-19").args(TARGET).arg("-filetype=obj").arg(source).arg("-o").arg(&object));
    let listing = run(Command::new("llvm-objdump-19").args(["--disassemble", "--disassemble-zeroes"]).arg(object));
    listing.lines().filter_map(|line| read_line(line, samples)).collect()
}

/// The disassembler passes over bits that mean nothing to an instruction. So this gives the words that LLVM itself
/// writes for each text, and leaves out those that break a rule of the chip.
pub fn reassemble(listing: &[Disassembled]) -> Vec<Disassembled> {
    let source = tempfile::NamedTempFile::new().unwrap();
    let texts = BTreeSet::from_iter(listing.iter().map(|it| it.text.as_str()));
    std::fs::write(&source, Vec::from_iter(texts).join("\n")).unwrap();
    let mut command = Command::new("llvm-mc-19");
    command.args(TARGET).arg("-show-encoding").arg(source.path()).stderr(Stdio::null());
    let output = String::from_utf8(command.output().unwrap().stdout).unwrap();
    output.lines().filter_map(read_encoding).collect()
}

/// Such as `s_nop 0 ; encoding: [0x00,0x00,0x80,0xbf]`.
fn read_encoding(line: &str) -> Option<Disassembled> {
    let (text, list) = line.split_once("; encoding: ")?;
    // A word that the assembler takes for a symbol leaves letters here.
    let bytes: Vec<u32> =
        list.trim_matches(['[', ']']).split(',').map(|byte| Some(number(byte)? as u32)).collect::<Option<_>>()?;
    let mut sample = [0; 3];
    (0..).zip(&bytes).for_each(|(index, byte)| sample[index / 4] |= byte << (8 * (index % 4)));
    Some(Disassembled { sample, text: text.trim().into(), size: bytes.len() as u32 })
}

/// Such as `s_nop 0 // 00000000000C: BF800000`.
fn read_line(line: &str, samples: &[[u32; 3]]) -> Option<Disassembled> {
    let (text, comment) = line.split_once("// ")?;
    let (address, words) = comment.split_once(": ")?;
    let address = usize::from_str_radix(address, 16).ok()?;
    let is_flawed = [".long", "/*", "Warning", "Error", "invalid"].iter().any(|mark| line.contains(mark));
    if is_flawed || !address.is_multiple_of(size_of::<[u32; 3]>()) {
        return None;
    }
    let size = 4 * words.split(' ').take_while(|word| word.len() == 8 && !word.starts_with('<')).count() as u32;
    Some(Disassembled { sample: samples[address / size_of::<[u32; 3]>()], text: text.trim().into(), size })
}

fn number(text: &str) -> Option<i64> {
    if let Some(magnitude) = text.strip_prefix('-') {
        return number(magnitude).map(|value| -value);
    }
    text.strip_prefix("0x").map_or_else(|| text.parse(), |digits| i64::from_str_radix(digits, 16)).ok()
}

fn registers(word: &str) -> Option<String> {
    let (file, first) = [("ttmp", ('s', 108)), ("s", ('s', 0)), ("v", ('v', 0))]
        .into_iter()
        .find_map(|(prefix, start)| word.starts_with(prefix).then_some(start))?;
    let numbers = word.trim_start_matches(char::is_alphabetic).trim_matches(['[', ']']);
    Some(match numbers.split_once(':') {
        Some((low, high)) => format!("{file}{}/{}", first + number(low)?, number(high)? - number(low)? + 1),
        None => format!("{file}{}", first + number(numbers)?),
    })
}

/// A word as `print` has it.
fn plain(word: &str) -> String {
    let named = [("vcc_lo", "s106"), ("vcc_hi", "s107"), ("vcc", "s106/2"), ("m0", "s124"), ("off", "null")];
    let named = named.into_iter().chain([("exec_lo", "s126"), ("exec_hi", "s127"), ("exec", "s126/2")]);
    let wrappers = [("neg(", "-"), ("sext(", "sext"), ("|", "|"), ("-", "-")];
    if let Some(value) = number(word) {
        value.to_string()
    } else if let Ok(value) = word.parse::<f64>() {
        format!("{value:.4}")
    } else if let Some((prefix, mark)) = wrappers.into_iter().find(|(prefix, _)| word.starts_with(prefix)) {
        mark.to_owned() + &plain(word[prefix.len()..].trim_end_matches([')', '|']))
    } else if let Some((key, value)) = word.split_once(':').and_then(|(key, value)| Some((key, number(value)?))) {
        format!("{key}:{value}")
    } else {
        let mut names = named.filter(|(name, _)| *name == word).map(|(_, plain)| plain.to_owned());
        names.next().or_else(|| registers(word)).unwrap_or(word.into())
    }
}

impl Disassembled {
    pub fn mnemonic(&self) -> &str {
        self.text.split(' ').next().unwrap()
    }

    /// Without the suffix for its encoding.
    pub fn name(&self) -> &str {
        let mnemonic = self.mnemonic();
        ["_e32", "_e64", "_sdwa", "_dpp"].iter().find_map(|suffix| mnemonic.strip_suffix(suffix)).unwrap_or(mnemonic)
    }

    /// Its operands and modifiers, without hints for the caches and without what LLVM prints by names of its own.
    pub fn words(&self) -> Vec<String> {
        let mut text = self.text.clone();
        for opening in ["hwreg(", "sendmsg(", "offset:swizzle("] {
            if let Some(start) = text.find(opening) {
                text.replace_range(start..=start + text[start..].find(')').unwrap(), "");
            }
        }
        let words = text.split(' ').skip(1).map(|word| word.trim_end_matches(','));
        words.filter(|word| !["", "slc", "dlc"].contains(word)).map(plain).collect()
    }
}
