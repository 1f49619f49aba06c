//! Just enough of BRIG's layout to look inside a module.

pub const DATA: usize = 0;
pub const CODE: usize = 1;
pub const OPERANDS: usize = 2;

/// The number in `size` bytes.
pub fn field(brig: &[u8], at: usize, size: usize) -> usize {
    brig[at..at + size].iter().rev().fold(0, |number, &byte| number << 8 | usize::from(byte))
}

/// Where a section starts.
pub fn section(brig: &[u8], index: usize) -> usize {
    field(brig, field(brig, 96, 8) + 8 * index, 8)
}

/// The kind and the place of each entry in the code or the operand section.
pub fn entries(brig: &[u8], index: usize) -> impl Iterator<Item = (usize, usize)> {
    let start = section(brig, index);
    let first = start + field(brig, start + 8, 4);
    let end = start + field(brig, start, 8);
    let next = move |&at: &usize| Some(at + field(brig, at, 2)).filter(|&next| next < end);
    std::iter::successors(Some(first), next).map(|at| (field(brig, at + 2, 2), at))
}

pub fn opcodes(brig: &[u8]) -> impl Iterator<Item = u16> {
    entries(brig, CODE).filter(|(kind, _)| kind >> 12 == 2).map(|(_, at)| field(brig, at + 4, 2) as u16)
}
