//! Keeps in a register what a loop reads or updates at one address: a *cell*. It is loaded before the loop and, if the
//! loop writes it, stored at the exits.

use super::rotate::{can_rotate, rotate};
use super::{canonicalize, promote};
use crate::Result;
use crate::analysis::alias::{Aliasing, Assumptions, Memory};
use crate::analysis::induction::Counting;
use crate::analysis::{Loop, Loops};
use crate::ir::{Block, Edge, End, Function, Inst, Kind, Leaf, Type, Value, Var};
use rustc_hash::{FxHashMap, FxHashSet};

/// The most cells of one loop that are considered.
const MAX_CELLS: usize = 64;

/// The loads and stores of a loop at one place.
struct Cell {
    /// Each with its block.
    accesses: Vec<(Block, Value)>,
    needs: Assumptions,
}

/// A cell that is to be kept in a register.
struct Promotion {
    cell: Cell,
    /// Whether the loop cannot end without having stored it.
    is_always_stored: bool,
}

struct Plan {
    of: Loop,
    promotions: Vec<Promotion>,
    /// The loop's operations that give the same on each turn.
    invariant: FxHashSet<Value>,
}

/// Handles the innermost loops that have cells, and returns whether there were any. A loop that may end before it
/// reaches a cell is first rotated, and left for the next round.
pub fn promote_cells(f: &mut Function, aliasing: &mut Aliasing) -> Result<bool> {
    let (cfg, loops) = canonicalize(f);
    if loops.all.is_empty() {
        return Ok(false);
    }
    let memory = aliasing.analyze(f);
    let counting = Counting::new(f, &cfg, &loops);
    let mut plans = Vec::new();
    let mut to_rotate = Vec::new();
    let mut has_changed_inside = FxHashSet::default();
    for (of, data) in &loops.all {
        if has_changed_inside.contains(&of) || !is_eligible(f, &loops, of) {
            continue;
        }
        let invariant = invariant_operations(&counting, of);
        let cells = find_cells(&counting, &memory, of, &invariant);
        let exiting = loops.exiting(f, of);
        let after_the_test = Vec::from_iter(exiting.iter().copied().filter(|&block| block != data.header));
        let gains_by_rotation = |cell: &Cell| {
            !cell.has(&counting, of, &exiting, |_| true) && cell.has(&counting, of, &after_the_test, |_| true)
        };
        if can_rotate(&counting, of) && cells.iter().any(gains_by_rotation) {
            to_rotate.push(of);
        } else {
            let promotions = Vec::from_iter(cells.into_iter().filter_map(|cell| cell.plan(&counting, of, &exiting)));
            if promotions.is_empty() {
                continue;
            }
            plans.push(Plan { of, promotions, invariant });
        }
        has_changed_inside.extend(loops.around(data.header));
    }
    for plan in &plans {
        apply(f, &loops, plan);
        aliasing.assumed.extend(plan.promotions.iter().flat_map(|it| &it.cell.needs));
    }
    promote(f)?;
    if !to_rotate.is_empty() {
        rotate(f, &loops, &to_rotate)?;
    }
    Ok(!has_changed_inside.is_empty())
}

/// A value that crosses a barrier is in memory anyway. A request or a call may end the kernel before an access that
/// would fault, and a loop without an exit would never store.
fn is_eligible(f: &Function, loops: &Loops, of: Loop) -> bool {
    let interrupts = |kind: Kind| kind.waits() || kind.is_call() || matches!(kind, Kind::Request(_));
    !loops.exits(f, of).is_empty() && !f.instructions(loops.blocks(of)).any(|value| interrupts(f[value].kind))
}

fn is_outside(counting: &Counting, of: Loop, value: Value) -> bool {
    counting.homes[value].is_none_or(|home| !counting.loops.contains(of, home))
}

fn invariant_operations(counting: &Counting, of: Loop) -> FxHashSet<Value> {
    let f = counting.f;
    let mut invariant = FxHashSet::default();
    for value in f.instructions(counting.loops.blocks(of)).filter(|&value| f.as_op(value).is_some()) {
        if f[value].args.iter().all(|arg| invariant.contains(arg) || is_outside(counting, of, *arg)) {
            invariant.insert(value);
        }
    }
    invariant
}

/// The cells with which nothing else in the loop interferes.
fn find_cells(counting: &Counting, memory: &Memory, of: Loop, invariant: &FxHashSet<Value>) -> Vec<Cell> {
    let f = counting.f;
    let blocks = counting.loops.blocks(of);
    let is_fixed = |part: &Value| invariant.contains(part) || is_outside(counting, of, *part);
    let mut cells: Vec<Cell> = Vec::new();
    for &block in blocks {
        for &value in &f.blocks[block].body {
            if !matches!(f[value].kind, Kind::Load(_) | Kind::Store(_)) || !f[value].args[..2].iter().all(is_fixed) {
                continue;
            }
            match cells.iter().position(|cell| memory[cell.first()].is(&memory[value])) {
                Some(known) => cells[known].accesses.push((block, value)),
                None if cells.len() == MAX_CELLS => {}
                None => cells.push(Cell { accesses: vec![(block, value)], needs: Assumptions::new() }),
            }
        }
    }
    let others = Vec::from_iter(f.instructions(blocks).filter(|&value| f.as_op(value).is_none()));
    cells.retain_mut(|cell| cell.is_left_alone(f, memory, &others));
    cells
}

fn is_store(kind: Kind) -> bool {
    matches!(kind, Kind::Store(_))
}

impl Cell {
    fn first(&self) -> Value {
        self.accesses[0].1
    }

    fn first_store(&self, f: &Function) -> Option<Value> {
        self.accesses.iter().map(|&(_, value)| value).find(|&value| is_store(f[value].kind))
    }

    fn is_left_alone(&mut self, f: &Function, memory: &Memory, instructions: &[Value]) -> bool {
        let own = FxHashSet::from_iter(self.accesses.iter().map(|&(_, value)| value));
        let place = &memory[self.first()];
        let interferes = if self.first_store(f).is_some() { Memory::may_touch } else { Memory::may_change };
        instructions.iter().all(|other| own.contains(other) || !interferes(memory, f, *other, place, &mut self.needs))
    }

    /// Whether one of its accesses that pass a test comes before the next turn and before each of the `exiting` blocks ends.
    fn has(&self, counting: &Counting, of: Loop, exiting: &[Block], test: fn(Kind) -> bool) -> bool {
        let latch = counting.loops.all[of].latch;
        let is_sure = |block| exiting.iter().chain([&latch]).all(|&later| counting.cfg.dominates(block, later));
        self.accesses.iter().any(|&(block, value)| test(counting.f[value].kind) && is_sure(block))
    }

    /// Loading it before the loop is safe only if the loop is sure to reach it.
    fn plan(self, counting: &Counting, of: Loop, exiting: &[Block]) -> Option<Promotion> {
        let is_always_stored = self.has(counting, of, exiting, is_store);
        self.has(counting, of, exiting, |_| true).then_some(Promotion { cell: self, is_always_stored })
    }
}

/// What the exits need to store a cell.
struct WriteBack {
    store: Inst,
    contents: Var,
    /// Whether there is anything to store, if that is not certain.
    is_dirty: Option<Var>,
}

/// What an access becomes.
#[derive(Clone, Copy)]
struct Register {
    contents: Var,
    is_dirty: Option<Var>,
}

fn apply(f: &mut Function, loops: &Loops, plan: &Plan) {
    hoist_addresses(f, loops, plan);
    let preheader = loops.all[plan.of].preheader;
    let mut registers = FxHashMap::default();
    let mut write_backs = Vec::new();
    for promotion in &plan.promotions {
        let register = load_before(f, preheader, promotion);
        registers.extend(promotion.cell.accesses.iter().map(|&(_, access)| (access, register)));
        if let Some(store) = promotion.cell.first_store(f) {
            let Register { contents, is_dirty } = register;
            write_backs.push(WriteBack { store: f[store].clone(), contents, is_dirty });
        }
    }
    for &block in loops.blocks(plan.of) {
        use_registers(f, block, &registers);
    }
    if write_backs.is_empty() {
        return;
    }
    for block in loops.exiting(f, plan.of) {
        let mut end = std::mem::take(&mut f.blocks[block].end);
        for edge in end.edges_mut().iter_mut().filter(|edge| !loops.contains(plan.of, edge.block)) {
            *edge = store_on_the_way(f, edge.clone(), &write_backs);
        }
        f.blocks[block].end = end;
    }
}

/// Moves the operations that compute the cells' addresses to the preheader.
fn hoist_addresses(f: &mut Function, loops: &Loops, plan: &Plan) {
    let accesses = plan.promotions.iter().flat_map(|promotion| &promotion.cell.accesses);
    let mut waiting = Vec::from_iter(accesses.flat_map(|&(_, access)| &f[access].args[..2]).copied());
    let mut needed = FxHashSet::default();
    while let Some(value) = waiting.pop() {
        if plan.invariant.contains(&value) && needed.insert(value) {
            waiting.extend(&f[value].args);
        }
    }
    for &block in loops.blocks(plan.of) {
        let hoisted = Vec::from_iter(f.blocks[block].body.extract_if(.., |value| needed.contains(value)));
        f.blocks[loops.all[plan.of].preheader].body.extend(hoisted);
    }
}

fn load_before(f: &mut Function, preheader: Block, promotion: &Promotion) -> Register {
    let first = f[promotion.cell.first()].clone();
    let ty = first.args.get(2).map_or(first.ty, |&stored| f[stored].ty);
    let contents = f.vars.push(ty);
    let may_stay_clean = promotion.cell.first_store(f).is_some() && !promotion.is_always_stored;
    let is_dirty = may_stay_clean.then(|| f.vars.push(Type::Bool));
    let b = &mut f.at(preheader);
    b.location = first.location;
    if let Some(access) = first.kind.access() {
        let loaded = b.push(Kind::Load(access), ty, &first.args[..2]);
        b.set(contents, loaded);
    }
    if let Some(flag) = is_dirty {
        let no = b.leaf(Leaf::Const(0), Type::Bool);
        b.set(flag, no);
    }
    Register { contents, is_dirty }
}

fn use_registers(f: &mut Function, block: Block, registers: &FxHashMap<Value, Register>) {
    for value in std::mem::take(&mut f.blocks[block].body) {
        let Some(&Register { contents, is_dirty }) = registers.get(&value) else {
            f.blocks[block].body.push(value);
            continue;
        };
        let inst = f[value].clone();
        let b = &mut f.at(block);
        b.location = inst.location;
        if let Kind::Load(access) = inst.kind {
            let held = b.get(contents);
            let loaded = b.as_loaded(held, access.width, inst.ty);
            b.redefine(value, loaded);
            continue;
        }
        let stored = b.bitcast(b.f.vars[contents], inst.args[2]);
        b.set(contents, stored);
        if let Some(flag) = is_dirty {
            let yes = b.leaf(Leaf::Const(1), Type::Bool);
            b.set(flag, yes);
        }
    }
}

/// An edge that stores the cells, and then goes on as `onward` does.
fn store_on_the_way(f: &mut Function, onward: Edge, write_backs: &[WriteBack]) -> Edge {
    let first = f.add_block();
    let b = &mut f.at(first);
    for WriteBack { store, contents, is_dirty } in write_backs {
        b.location = store.location;
        let after = is_dirty.map(|flag| {
            let [storing, after] = [(); 2].map(|()| b.f.add_block());
            let must_store = b.get(flag);
            b.branch(must_store, storing, after);
            b.block = storing;
            after
        });
        let held = b.get(*contents);
        b.effect(store.kind, &[store.args[0], store.args[1], held]);
        if let Some(after) = after {
            b.jump(after);
            b.block = after;
        }
    }
    b.end(End::Jump(onward));
    first.into()
}
