//! Passes arguments and results as values, so that a whole gang can call a function.
//!
//! A front end passes them in private memory, and gives the callee their addresses. Here the callee restores each
//! argument from a slot and saves each result in one, and the caller moves them between its memory and the call. That
//! memory then becomes values like any other.

use super::{promote, simplify};
use crate::Result;
use crate::analysis::{Shape, SlotData, Slots};
use crate::ir::{Builder, End, Function, FunctionId, Kind, Leaf, Rewrite, Segment, Slot, Type, Value, Var, Width};
use rustc_hash::FxHashMap;
use std::collections::{BTreeMap, BTreeSet};

/// A scalar at a constant place in one of a call's arguments.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Cell {
    argument: u32,
    offset: u64,
    bytes: u32,
}

impl Cell {
    fn width(self) -> Width {
        match self.bytes {
            1 => Width::U8,
            2 => Width::U16,
            4 => Width::Word,
            _ => Width::Double,
        }
    }
}

#[derive(Clone, Copy)]
enum Input {
    Cell(Cell),
    /// The address of an argument that stays in memory.
    Address(u32),
}

/// The inputs have the first slots, and the results the others.
pub struct Signature {
    inputs: Vec<Input>,
    results: Vec<Cell>,
    pub slots: Slots,
}

/// Changes a function's side of its calls.
pub fn take_values(f: &mut Function) -> Result<Signature> {
    let cells = find_cells(f);
    let stored = cells.iter().filter(|(access, _)| f[**access].kind.has_effect());
    let results = Vec::from_iter(BTreeSet::from_iter(stored.map(|(_, &cell)| cell)));
    let all = BTreeSet::from_iter(cells.values().copied());
    let vars = BTreeMap::from_iter(all.into_iter().map(|cell| (cell, f.vars.push(cell.width().ty()))));
    f.rewrite(|b, value| match (cells.get(&value), b.f[value].kind) {
        (Some(cell), Kind::Load(access)) => {
            let bits = b.get(vars[cell]);
            Rewrite::Replace(b.as_loaded(bits, access.width, b.ty(value)))
        }
        (Some(cell), _) => {
            let bits = b.bits(b.f[value].args[2]);
            b.set(vars[cell], bits);
            Rewrite::Remove
        }
        (None, _) => Rewrite::Keep,
    });

    // The slots are numbered once it is known which inputs are used.
    let mut candidates = Vec::new();
    for (&cell, &var) in &vars {
        let value = f.prepend(f.entry, |b| restore(b, var));
        candidates.push((value, Input::Cell(cell)));
    }
    candidates.extend(restore_addresses(f));
    let mut saves = Vec::new();
    let mut returning = f.reachable();
    returning.retain(|&block| matches!(f.blocks[block].end, End::Return));
    for block in returning {
        for (number, cell) in results.iter().enumerate() {
            let b = &mut f.at(block);
            let result = b.get(vars[cell]);
            saves.push((b.push(Kind::Save(unnumbered(1)), Type::Void, &[result]), number));
        }
    }
    promote(f)?;
    simplify(f);
    let live = BTreeSet::from_iter(f.instructions(&f.reachable()));
    let mut signature = Signature { inputs: Vec::new(), results, slots: Slots::new() };
    for (value, input) in candidates.into_iter().filter(|(value, _)| live.contains(value)) {
        let slot = signature.slots.push(SlotData { ty: f[value].ty, shape: None, is_shared: false });
        f.insts[value].kind = Kind::Restore(slot);
        signature.inputs.push(input);
    }
    let result_slot = |cell: &Cell| SlotData { ty: cell.width().ty(), shape: Some(Shape::VECTOR), is_shared: false };
    let result_slots = Vec::from_iter(signature.results.iter().map(|cell| signature.slots.push(result_slot(cell))));
    for (save, number) in saves {
        f.insts[save].kind = Kind::Save(result_slots[number]);
    }
    Ok(signature)
}

/// Stands for a slot until it has its number. Saves and restores have different ones, lest they cancel out.
fn unnumbered(kind: u32) -> Slot {
    Slot::from_u32(kind)
}

fn restore(b: &mut Builder, var: Var) -> Value {
    let value = b.push(Kind::Restore(unnumbered(0)), b.f.vars[var], &[]);
    b.set(var, value);
    value
}

/// Makes an input of each argument's address that is still used.
fn restore_addresses(f: &mut Function) -> Vec<(Value, Input)> {
    let leaves = f.insts.values().map(|inst| inst.kind);
    let numbers = Vec::from_iter(leaves.filter_map(|kind| match kind {
        Kind::Leaf(Leaf::Argument(number)) => Some(number),
        _ => None,
    }));
    let mut addresses = BTreeMap::new();
    for number in numbers {
        addresses.insert(number, f.prepend(f.entry, |b| b.push(Kind::Restore(unnumbered(0)), Type::I32, &[])));
    }
    f.map_leaves(|_, leaf| if let Leaf::Argument(number) = leaf { Some(addresses[&number]) } else { None });
    addresses.into_iter().map(|(number, value)| (value, Input::Address(number))).collect()
}

/// The argument and the constant offset into it that make up an address.
fn constant_place(f: &Function, address: Value) -> Option<(u32, u64)> {
    let (start, offset) = f.split_constant(address);
    let Leaf::Argument(number) = f.as_leaf(start)? else { return None };
    Some((number, offset))
}

/// The accesses to the arguments that are only loaded and stored, at constant places that do not overlap.
fn find_cells(f: &Function) -> FxHashMap<Value, Cell> {
    let order = f.reachable();
    let mut cells = FxHashMap::default();
    let mut other_uses = Vec::from_iter(order.iter().flat_map(|&block| f.blocks[block].end.operands()));
    for value in f.instructions(&order).filter(|&value| constant_place(f, value).is_none()) {
        let mut operands = f[value].args.as_slice();
        if let Kind::Load(access) | Kind::Store(access) = f[value].kind
            && let Some((argument, offset)) = constant_place(f, operands[1])
        {
            cells.insert(value, Cell { argument, offset, bytes: access.width.bytes() });
            operands = &operands[2..];
        }
        other_uses.extend(operands);
    }
    let escaping = other_uses.into_iter().filter_map(|value| constant_place(f, value));
    let mut in_memory = BTreeSet::from_iter(escaping.map(|(argument, _)| argument));
    let sorted = Vec::from_iter(BTreeSet::from_iter(cells.values().copied()));
    for [cell, next] in sorted.array_windows() {
        if cell.argument == next.argument && cell.offset + u64::from(cell.bytes) > next.offset {
            in_memory.insert(cell.argument);
        }
    }
    cells.retain(|_, cell| !in_memory.contains(&cell.argument));
    cells
}

/// Changes the caller's side of each call.
pub fn pass_values(f: &mut Function, signatures: &BTreeMap<FunctionId, Signature>) {
    f.rewrite(|b, value| {
        let Kind::Call(callee) = b.f[value].kind else { return Rewrite::Keep };
        let signature = &signatures[&callee];
        // The first operand is the top of the stack, which such a callee does not use.
        let addresses = b.f[value].args[1..].to_vec();
        let place = |b: &mut Builder, cell: Cell| {
            b.access(Segment::Private, cell.width(), addresses[cell.argument as usize], cell.offset)
        };
        let mut args = Vec::new();
        for &input in &signature.inputs {
            args.push(match input {
                Input::Address(number) => addresses[number as usize],
                Input::Cell(cell) => {
                    let (access, operands) = place(b, cell);
                    b.push(Kind::Load(access), cell.width().ty(), &operands)
                }
            });
        }
        let tuple = b.push(Kind::VectorCall(callee), Type::Tuple, &args);
        for (slot, &cell) in (args.len() as u32..).zip(&signature.results) {
            let result = b.push(Kind::Field(slot), cell.width().ty(), &[tuple]);
            let (access, [base, index]) = place(b, cell);
            b.effect(Kind::Store(access), &[base, index, result]);
        }
        Rewrite::Remove
    });
}

/// Each argument of a function's calls, with its callee and its slot there.
pub fn passed_arguments(f: &Function) -> Vec<(FunctionId, Slot, Value)> {
    let mut passed = Vec::new();
    for value in f.instructions(&f.reachable()) {
        if let Kind::VectorCall(callee) = f[value].kind {
            passed.extend((0..).zip(&f[value].args).map(|(slot, &arg)| (callee, Slot::from_u32(slot), arg)));
        }
    }
    passed
}
