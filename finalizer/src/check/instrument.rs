//! Makes probes of a function's accesses, and gives its values their shadows.

use super::shadows::{self, Shadow};
use crate::analysis::dataflow::Facts;
use crate::analysis::provenance::{self, Inputs, Provenance};
use crate::ir::{
    Access, AtomicOp, Builder, Claims, End, Function, Inst, KernelSource, Kind, Leaf, Op, Origin, Rewrite, Segment,
    Site, Subject, Type, Unit, Value,
};
use cranelift_entity::SecondaryMap;
use gangway_code_object::AddressSpace;
use gangway_code_object::probe::{Probe, mark};
use rustc_hash::{FxHashMap, FxHashSet};

/// How many operations are looked through for the load that a store merges with.
const MAX_MERGES: usize = 4;

struct Instrumenter<'a> {
    unit: &'a Unit,
    /// The kernarg offset of each pointer to global or constant memory.
    buffers: Vec<u32>,
    /// For each access, and each probe of an address.
    subjects: FxHashMap<Value, Subject>,
    /// What the function writes to in global memory. `Unknown` stands for anything.
    written: FxHashSet<Subject>,
    /// The stores that are to get [`mark::MERGES`].
    merging: SecondaryMap<Value, bool>,
    is_used: SecondaryMap<Value, bool>,
    shadows: SecondaryMap<Value, Option<Shadow>>,
}

/// A function that is not inlined has no `kernel`.
pub fn instrument(f: &mut Function, unit: &Unit, kernel: Option<&KernelSource>) {
    let mut this = Instrumenter::new(f, unit, kernel);
    let order = f.reachable();
    let params = SecondaryMap::from_iter(order.iter().map(|&block| (block, f.blocks[block].params.len())));
    for &block in &order {
        for param in f.blocks[block].params.clone() {
            let bits = f.add_param(block, f[param].ty.as_int());
            this.shadows[param] = Some(Shadow { bits, origin: f.add_param(block, Type::I64) });
        }
    }
    f.rewrite(|b, value| this.visit(b, value));
    for &block in &order {
        let mut end = std::mem::take(&mut f.blocks[block].end);
        for edge in end.edges_mut() {
            for index in 0..params[edge.block] {
                let shadow = this.shadow(&mut f.at(block), edge.args[index]);
                edge.args.extend([shadow.bits, shadow.origin]);
            }
        }
        f.blocks[block].end = end;
    }
}

/// Tells the agent which work-item runs.
pub fn add_start_and_end(f: &mut Function, unit: &Unit) {
    let location = f.first_location();
    // Machine code keeps its stack by itself.
    let in_use = if unit.is_machine_code { Leaf::PrivateSegmentSize } else { Leaf::StackStart };
    f.prepend(f.entry, |b| {
        b.location = location;
        let item = b.flattened(Type::I32, Leaf::LocalId, Leaf::GroupExtent);
        let operands = [item, b.leaf(Leaf::PrivateBase, Type::I64), b.leaf(in_use, Type::I32)];
        b.probe(Site::new(Probe::Start), &operands);
    });
    for block in f.reachable() {
        if matches!(f.blocks[block].end, End::Return) {
            let location = f.blocks[block].body.last().map_or(location, |&last| f[last].location);
            Builder { location, ..f.at(block) }.probe(Site::new(Probe::End), &[]);
        }
    }
}

/// The operand of an access or of a probe that is an address in its segment.
fn address_of(inst: &Inst) -> Option<Value> {
    match inst.kind {
        Kind::Probe(site) if site.probe == Probe::OutsideMember => Some(inst.args[1]),
        kind => kind.access().map(|access| inst.args[usize::from(access.segment.is_own())]),
    }
}

fn may_write_global_memory(kind: Kind) -> bool {
    let writes = matches!(kind, Kind::Store(_)) || matches!(kind, Kind::Atomic(_, op, _) if op != AtomicOp::Load);
    kind.is_call() || writes && kind.access().is_some_and(|access| !access.segment.is_own())
}

/// Whether a store writes what was loaded, or changes some bits of what was at its own address.
fn merges(f: &Function, store: &Inst, access: Access) -> bool {
    let is_whole_load = |value: Value| matches!(f[value].kind, Kind::Load(from) if from.width == access.width);
    let mut value = store.args[2];
    if is_whole_load(value) {
        return true;
    }
    for _ in 0..MAX_MERGES {
        let Some((Op::And | Op::Or, &[kept, _])) = f.as_op(value) else { break };
        value = kept;
    }
    is_whole_load(value) && f[value].args[..2] == store.args[..2]
}

/// The operands of [`Builder::select_bits`], if an instruction ends that.
fn as_choice_of_bits(f: &Function, inst: &Inst) -> Option<[Value; 3]> {
    let (Kind::Op(Op::Xor), &[no, flipped]) = (inst.kind, inst.args.as_slice()) else { return None };
    let (Op::And, &[differing, mask]) = f.as_op(flipped)? else { return None };
    let (Op::Xor, &[first, second]) = f.as_op(differing)? else { return None };
    let yes = if first == no { second } else { first };
    (first == no || second == no).then_some([mask, yes, no])
}

fn as_word(b: &mut Builder, value: Value) -> Value {
    let bits = b.bits(value);
    b.resize(Type::I64, bits, false)
}

impl<'a> Instrumenter<'a> {
    fn new(f: &Function, unit: &'a Unit, kernel: Option<&KernelSource>) -> Instrumenter<'a> {
        let arguments = kernel.map_or(&[][..], |kernel| &kernel.arguments);
        let is_buffer = |space| matches!(space, AddressSpace::Global | AddressSpace::Constant);
        let buffers = arguments.iter().filter(|it| it.declaration.as_ref().is_some_and(|it| is_buffer(it.space)));
        let mut this = Instrumenter {
            unit,
            buffers: buffers.map(|argument| argument.offset).collect(),
            subjects: FxHashMap::default(),
            written: FxHashSet::default(),
            merging: SecondaryMap::new(),
            is_used: SecondaryMap::new(),
            shadows: SecondaryMap::new(),
        };
        let facts = provenance::analyze(f, &Inputs::of_kernel(arguments));
        let order = f.reachable();
        for value in f.instructions(&order) {
            let inst = &f[value];
            if let Some(address) = address_of(inst) {
                this.subjects.insert(value, this.subject(&facts, address));
            }
            if may_write_global_memory(inst.kind) {
                this.written.insert(this.subjects.get(&value).copied().unwrap_or(Subject::Unknown));
            }
            this.merging[value] = matches!(inst.kind, Kind::Store(access) if merges(f, inst, access));
            if !matches!(inst.kind, Kind::Probe(site) if site.probe == Probe::Forget) {
                inst.operands().for_each(|operand| this.is_used[operand] = true);
            }
        }
        order.iter().flat_map(|&block| f.blocks[block].end.operands()).for_each(|used| this.is_used[used] = true);
        this
    }

    fn subject(&self, facts: &Facts<Provenance>, address: Value) -> Subject {
        match facts[address].map_or(Origin::Unknown, Provenance::origin) {
            Origin::Buffer(number) | Origin::Restricted(number) => Subject::Argument(self.buffers[number as usize]),
            Origin::GroupArgument(offset) => Subject::Argument(offset),
            // A variable without a size marks where the group's dynamic memory starts.
            Origin::Object(object) if self.unit.objects[object].size != 0 && !self.unit.is_machine_code => {
                Subject::Object(object)
            }
            Origin::Object(_) | Origin::Variable(_) | Origin::Unknown => Subject::Unknown,
        }
    }

    fn shadow(&self, b: &mut Builder, value: Value) -> Shadow {
        self.shadows[value].unwrap_or_else(|| Shadow::none(b, b.ty(value)))
    }

    fn visit(&mut self, b: &mut Builder, value: Value) -> Rewrite {
        let inst = b.f[value].clone();
        let is_watched = |access: Access| access.claims.is_checked() || access.segment == Segment::Private;
        match inst.kind {
            Kind::Load(access) if is_watched(access) => Rewrite::Replace(self.load(b, value, access)),
            Kind::Store(access) if is_watched(access) => self.store(b, value, access),
            Kind::Atomic(access, op, _) if is_watched(access) => Rewrite::Replace(self.atomic(b, value, access, op)),
            Kind::Probe(site) => self.complete_probe(b, value, site),
            Kind::Unset(site) => {
                // Each such zero needs a shadow of its own.
                let zero = b.constant(inst.ty, 0);
                let always = b.constant(Type::Bool, 1);
                let own = b.push(Kind::Op(Op::Select), inst.ty, &[always, zero, zero]);
                self.shadows[own] = Some(Shadow::whole(b, inst.ty, site));
                Rewrite::Replace(own)
            }
            // After a fault, loads give zeros, and these would take them for addresses.
            Kind::ReadImage(..) | Kind::WriteImage | Kind::Request(_) | Kind::CallIndirect => {
                b.effect(Kind::Poll, &[]);
                Rewrite::Keep
            }
            _ => {
                self.shadows[value] = (inst.ty != Type::Void).then(|| self.propagate(b, &inst));
                Rewrite::Keep
            }
        }
    }

    fn propagate(&self, b: &mut Builder, inst: &Inst) -> Shadow {
        let operands = Vec::from_iter(inst.args.iter().map(|&arg| self.shadow(b, arg)));
        if let Some(choice) = as_choice_of_bits(b.f, inst) {
            let [of_mask, of_yes, of_no] = choice.map(|value| self.shadow(b, value));
            let chosen = b.select_bits(choice[0], of_yes.bits, of_no.bits);
            let whole = shadows::of_any_function(b, inst.ty, &[of_mask, of_yes, of_no]);
            return Shadow { bits: b.op(Op::Or, [chosen, of_mask.bits]), ..whole };
        }
        match inst.kind {
            Kind::Op(op) | Kind::Rounded(op, _) => shadows::of_operation(b, op, inst.ty, &inst.args, &operands),
            Kind::Across(operation) => shadows::across_lanes(b, operation, inst.ty, &inst.args, &operands),
            _ => shadows::of_any_function(b, inst.ty, &operands),
        }
    }

    /// Gives the probes from before this pass their final operands.
    fn complete_probe(&self, b: &mut Builder, value: Value, site: Site) -> Rewrite {
        let args = b.f[value].args.clone();
        match site.probe {
            Probe::Branch => {
                let shadow = self.shadow(b, args[1]);
                b.probe_if(shadow.bits, site, &[shadow.origin]);
            }
            // Nothing is left in memory of such a variable.
            Probe::Forget if b.f.as_leaf(args[1]).is_some() && !self.is_used[args[1]] => {}
            Probe::Forget => {
                let address = b.flat_address(Segment::Private, args[1]);
                b.probe(site, &[address, args[2]]);
            }
            Probe::OutsideMember => {
                let subject = self.subjects[&value];
                let [address, start] = self.place(b, site.segment, args[1], subject);
                b.probe_if(args[0], Site { subject, ..site }, &[address, start, args[2], args[3]]);
            }
            _ => return Rewrite::Keep,
        }
        Rewrite::Remove
    }

    /// The flat address, and that of the variable from which it was derived.
    fn place(&self, b: &mut Builder, segment: Segment, address: Value, subject: Subject) -> [Value; 2] {
        let start = match subject {
            Subject::Object(object) => {
                let offset = b.leaf(Leaf::Offset(object), Type::I32);
                b.flat_address(self.unit.objects[object].segment, offset)
            }
            Subject::Unknown | Subject::Argument(_) | Subject::Part(..) | Subject::Register(_) => {
                b.constant(Type::I64, 0)
            }
        };
        [if segment.is_own() { b.flat_address(segment, address) } else { address }, start]
    }

    /// Checks the address of an access, and gives its site and its first two operands.
    fn locate(&self, b: &mut Builder, value: Value, access: Access, probe: Probe, marks: u16) -> (Site, [Value; 2]) {
        let address = b.f[value].args[usize::from(access.segment.is_own())];
        let shadow = self.shadow(b, address);
        let is_vague = shadow.any(b);
        b.probe_if(is_vague, Site::new(Probe::Address), &[shadow.origin]);
        let subject = self.subjects[&value];
        let claims = Claims::new(access.claims.marks | marks, access.claims.alignment.max(1).into());
        let site = Site { probe, segment: access.segment, size: access.width.bytes() as u8, claims, subject };
        (site, self.place(b, access.segment, address, subject))
    }

    fn load(&mut self, b: &mut Builder, value: Value, access: Access) -> Value {
        let subject = self.subjects[&value];
        let may_be_written = self.written.contains(&subject) || self.written.contains(&Subject::Unknown);
        let is_unwritten =
            matches!(subject, Subject::Argument(offset) if self.buffers.contains(&offset)) && !may_be_written;
        // Each load in HSAIL is the program's own choice.
        let is_needed = self.is_used[value] || !self.unit.has_provenance && !self.unit.is_machine_code;
        let marks = if is_needed { 0 } else { mark::UNUSED } | if is_unwritten { mark::UNWRITTEN } else { 0 };
        let (site, place) = self.locate(b, value, access, Probe::Load, marks);
        let word = b.probe(site, &place);
        self.take_answer(b, word, access, b.ty(value))
    }

    fn take_answer(&mut self, b: &mut Builder, word: Value, access: Access, ty: Type) -> Value {
        let shadow = b.push(Kind::Answer(0), Type::I64, &[]);
        let origin = b.push(Kind::Answer(1), Type::I64, &[]);
        let [loaded, bits] = [word, shadow].map(|wide| {
            let narrow = b.resize(access.width.ty(), wide, false);
            if access.width.is_signed() { b.as_loaded(narrow, access.width, Type::I32) } else { narrow }
        });
        let loaded = b.bitcast(ty, loaded);
        self.shadows[loaded] = Some(Shadow { bits, origin });
        loaded
    }

    fn store(&self, b: &mut Builder, value: Value, access: Access) -> Rewrite {
        let marks = if self.merging[value] { mark::MERGES } else { 0 };
        let (site, [address, start]) = self.locate(b, value, access, Probe::Store, marks);
        let stored = b.f[value].args[2];
        let shadow = self.shadow(b, stored);
        let operands = [address, start, as_word(b, stored), shadow.bits, shadow.origin];
        b.probe(site, &operands);
        Rewrite::Remove
    }

    fn atomic(&mut self, b: &mut Builder, value: Value, access: Access, op: AtomicOp) -> Value {
        let marks = match op {
            AtomicOp::Load => mark::READS,
            AtomicOp::Store => mark::WRITES | mark::REPLACES,
            AtomicOp::Exchange | AtomicOp::CompareExchange => mark::READS | mark::WRITES | mark::REPLACES,
            AtomicOp::Apply(_) | AtomicOp::WrapIncrement | AtomicOp::WrapDecrement => mark::READS | mark::WRITES,
        };
        let marks = if self.is_used[value] { marks } else { marks | mark::UNUSED };
        let (site, place) = self.locate(b, value, access, Probe::BeginAtomic, marks);
        b.probe(site, &place);
        b.effect(Kind::Poll, &[]);
        let inst = b.f[value].clone();
        let old = b.append(inst.clone());
        let has_written = match op == AtomicOp::CompareExchange {
            true => b.op(Op::Eq, [old, inst.args[2]]),
            false => b.constant(Type::Bool, (op != AtomicOp::Load).into()),
        };
        let operands = Vec::from_iter(inst.args[2..].iter().map(|&operand| self.shadow(b, operand)));
        let shadow = shadows::of_any_function(b, inst.ty, &operands);
        let word = b.probe(Site::new(Probe::EndAtomic), &[old, has_written, shadow.bits, shadow.origin]);
        self.take_answer(b, word, access, inst.ty)
    }
}
