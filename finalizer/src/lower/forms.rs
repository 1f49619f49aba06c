//! Chooses each access's [`Form`]: from the shape of its address, the cheapest way of reaching it that is right.

use crate::analysis::{Shape, Shapes, Why};
use crate::gang::Layout;
use crate::ir::{
    Access, AtomicOp, Cfg, Extend, Form, Function, Kind, Leaf, Op, Pattern, Rewrite, Segment, Shortcut, Type, Value,
    Width,
};
use crate::target::{Machine, budget};
use gangway_code_object::abi::MEMORY_MARGIN;

/// Lanes that are less than this many bytes apart are reached by 32-bit offsets from the first.
pub const NEAR: u64 = 1 << 24;

/// What counts for more.
#[derive(Clone, Copy, PartialEq)]
pub enum Goal {
    Speed,
    /// The C compiler's time, as in a body that seldom runs.
    Brevity,
}

struct Chooser<'a> {
    f: &'a Function,
    shapes: &'a Shapes,
    layout: Layout,
    machine: &'a Machine,
    goal: Goal,
}

/// One load or store.
#[derive(Clone, Copy)]
struct Site {
    value: Value,
    access: Access,
    base: Value,
    index: Value,
    is_store: bool,
    is_masked: bool,
    is_in_loop: bool,
}

/// For a linearized region.
pub fn choose_forms(f: &mut Function, shapes: &Shapes, layout: Layout, machine: &Machine, goal: Goal) {
    let cfg = Cfg::new(f);
    let in_cycles = cfg.in_cycles();
    let mut chooser = Chooser { f, shapes, layout, machine, goal };
    let irregular = f.instructions(&cfg.order).filter(|&value| chooser.is_irregular(value)).count();
    if irregular * layout.vectors() as usize > budget::TESTED_ACCESSES {
        chooser.goal = Goal::Brevity;
    }
    let mut chosen = Vec::new();
    for &block in &cfg.order {
        let accesses = f.blocks[block].body.iter().filter_map(|&value| Some((value, f[value].kind.access()?)));
        chosen.extend(accesses.map(|(value, access)| (value, chooser.choose(value, access, in_cycles[block]))));
    }
    for (value, access) in chosen {
        f.insts[value].kind.access_mut().into_iter().for_each(|own| *own = access);
    }
}

/// In a vector of several rows, gives a scalar base to an access that repeats one pattern in each row. That takes a gather
/// with 32-bit indexes, or less.
pub fn index_repeated_rows(f: &mut Function, shapes: &Shapes, layout: Layout, machine: &Machine) {
    let chooser = Chooser { f, shapes, layout, machine, goal: Goal::Speed };
    let repeating = Vec::from_iter(f.instructions(&f.reachable()).filter(|&value| chooser.repeats_in_rows(value)));
    f.rewrite(|b, value| {
        if repeating.contains(&value) {
            let base = b.f[value].args[0];
            let id = b.leaf(Leaf::LocalId(0), Type::I32);
            let first_id = b.push(Kind::FirstLane, Type::I32, &[id]);
            let lane = b.op(Op::Sub, [id, first_id]);
            let index = b.imm(Op::Mul, lane, shapes[base].stride.unwrap_or(0) as u64);
            let first = b.push(Kind::FirstLane, Type::I64, &[base]);
            let inst = &mut b.f.insts[value];
            inst.args[..2].copy_from_slice(&[first, index]);
            if let Some(access) = inst.kind.access_mut() {
                access.extend = Extend::Offset;
                access.scale = 1;
            }
        }
        Rewrite::Keep
    });
}

/// Whether elements of this width and so many bytes apart are fields of a small structure.
fn is_field(width: Width, stride: i64) -> bool {
    matches!((width.bytes(), stride), (1, 2..=4) | (2, 4) | (4, 8 | 12 | 16))
}

/// What is left of an address after dividing it by a small power of two, if that is known.
fn residue(f: &Function, value: Value, modulus: u64, depth: u32) -> Option<u64> {
    match (f.as_leaf(value), f.as_op(value)) {
        (Some(Leaf::Const(bits)), _) => Some(bits % modulus),
        (Some(Leaf::GroupBase), _) => Some(0),
        (_, Some((Op::Add, &[a, b]))) if depth > 0 => {
            Some((residue(f, a, modulus, depth - 1)? + residue(f, b, modulus, depth - 1)?) % modulus)
        }
        _ => (f.trailing_zeros(value) >= modulus.ilog2()).then_some(0),
    }
}

impl Chooser<'_> {
    fn differs(&self, value: Value) -> bool {
        self.layout.differs(self.shapes[value])
    }

    /// The bytes from one lane's address to the next in its row, if the base or the index alone moves them, evenly.
    fn stride(&self, value: Value) -> Option<i64> {
        let inst = &self.f[value];
        let scale = inst.kind.access()?.scale;
        match (self.shapes[inst.args[0]].linear()?, self.shapes[inst.args[1]].linear()?) {
            (bytes, 0) => Some(bytes),
            (0, elements) => Some(elements.wrapping_mul(scale)),
            _ => None,
        }
    }

    /// Whether an access is neither on one address nor contiguous.
    fn is_irregular(&self, value: Value) -> bool {
        let Some(access) = self.f[value].kind.access() else { return false };
        let is_plain = self.stride(value).is_some_and(|bytes| bytes == 0 || bytes == access.width.bytes().into());
        !is_plain || access.form == Form::Spaced
    }

    /// Whether a vector of several rows does best to make an access for each of them.
    fn goes_by_rows(&self, width: Width, stride: i64) -> bool {
        [0, width.bytes().into()].contains(&stride) || is_field(width, stride) && self.layout.fold() <= 2
    }

    fn repeats_in_rows(&self, value: Value) -> bool {
        let (Kind::Load(access) | Kind::Store(access)) = self.f[value].kind else { return false };
        let [base, index] = [0, 1].map(|operand| self.f[value].args[operand]);
        let Some(stride) = self.shapes[base].linear().filter(|stride| stride.unsigned_abs() < NEAR) else {
            return false;
        };
        !self.shapes[base].by_row
            && self.f.as_const(index) == Some(0)
            && !self.goes_by_rows(access.width, stride)
            && self.field(&self.site(value, access, false)).is_none()
    }

    fn site(&self, value: Value, access: Access, is_in_loop: bool) -> Site {
        let inst = &self.f[value];
        let is_masked = inst.mask.is_some_and(|mask| self.differs(mask)) || self.layout.fold() > 1;
        let [base, index] = [inst.args[0], inst.args[1]];
        Site { value, access, base, index, is_store: inst.ty == Type::Void, is_masked, is_in_loop }
    }

    fn choose(&self, value: Value, access: Access, is_in_loop: bool) -> Access {
        let kind = self.f[value].kind;
        let site = &self.site(value, access, is_in_loop);
        let is_record = matches!(kind, Kind::LoadRecord(..) | Kind::StoreRecord(_));
        let form = match kind {
            _ if access.form == Form::Spaced => Form::Spaced,
            _ if is_record => Form::Pointers(None),
            Kind::Atomic(_, op, _) if !kind.is_volatile_load() => self.atomic(site, op),
            _ => self.load_or_store(site),
        };
        let has_instruction = if site.is_store { self.machine.has_scatter } else { self.machine.has_gather };
        let takes_much_code = is_record || form == Form::Spaced || access.width.bytes() < 4 || !has_instruction;
        let is_outlined =
            self.goal == Goal::Brevity && takes_much_code && form.is_by_lane() && form != Form::LaneByLane;
        Access { form, is_outlined, ..access }
    }

    fn atomic(&self, site: &Site, op: AtomicOp) -> Form {
        let has_one_address = !self.differs(site.base) && !self.differs(site.index);
        let combines = matches!(op, AtomicOp::Apply(_)) && has_one_address && site.access.segment != Segment::Group;
        if combines { Form::Combined } else { Form::LaneByLane }
    }

    fn load_or_store(&self, site: &Site) -> Form {
        let inst = &self.f[site.value];
        // Work-items that store the same to the same place need do so only once.
        let is_scalar = match site.is_store {
            true => inst.args.iter().all(|&arg| self.shapes[arg].is_flat()),
            false => !self.shapes[site.value].is_vector(),
        };
        if is_scalar {
            return Form::Scalar;
        }
        if let Some(field) = self.field(site) {
            return field;
        }
        let is_linear = |&stride: &i64| self.layout.fold() == 1 || self.goes_by_rows(site.access.width, stride);
        if let Some(stride) = self.stride(site.value).filter(is_linear) {
            return self.linear(site, stride);
        }
        if !self.differs(site.base) && matches!(site.access.scale, 1 | 2 | 4 | 8) {
            return self.indexed(site);
        }
        let has_no_index = self.f.as_const(site.index) == Some(0);
        Form::Pointers(self.likely_pattern(site, site.base, 1).filter(|_| has_no_index))
    }

    /// A word in each of a row of aligned structures in group memory, if all rows of a vector share it.
    fn field(&self, site: &Site) -> Option<Form> {
        let shape = self.shapes[site.base];
        let stride @ (8 | 16) = shape.linear()? else { return None };
        let is_plain = !site.is_store && self.f[site.value].mask.is_none() && self.f.as_const(site.index) == Some(0);
        let is_shared = !shape.by_row || self.layout.fold() == 1;
        let fits = is_plain && is_shared && site.access.segment == Segment::Group && site.access.width == Width::Word;
        let offset = residue(self.f, site.base, stride as u64, 4).filter(|offset| fits && offset % 4 == 0)?;
        Some(Form::Field { words: stride as u32 / 4, field: offset as u32 / 4 })
    }

    fn linear(&self, site: &Site, stride: i64) -> Form {
        let pattern = self.pattern(site, stride);
        let steps = self.shapes[site.index].stride.unwrap_or(0);
        let cannot_wrap = steps == 0 || site.access.extend == Extend::Offset && steps.unsigned_abs() < NEAR;
        let is_whole_row = matches!(pattern, Pattern::Contiguous | Pattern::Blended);
        if !cannot_wrap {
            Form::Wrapping(pattern)
        } else if self.layout.fold() > 1 && site.access.segment.is_own() && is_whole_row {
            Form::Tile(pattern)
        } else {
            Form::Linear(pattern)
        }
    }

    fn pattern(&self, site: &Site, stride: i64) -> Pattern {
        let Site { access, is_store, is_masked, .. } = *site;
        let bytes = access.width.bytes();
        // Inactive lanes of a thread's own memory can be read, and written back, if they are not far from an active one.
        let is_own =
            access.segment.is_own() && stride.unsigned_abs() <= MEMORY_MARGIN as u64 / u64::from(self.layout.lanes);
        let has_slow_mask =
            is_masked && !self.machine.has_mask_registers && (is_store || bytes < 4 || !self.machine.has_gather);
        let may_space = bytes >= 4 && self.goal == Goal::Speed && self.layout.fold() == 1;
        match stride {
            0 => Pattern::Broadcast,
            _ if stride == bytes.into() && is_own && has_slow_mask => Pattern::Blended,
            _ if stride == bytes.into() => Pattern::Contiguous,
            _ if self.machine.shuffles_fields && is_field(access.width, stride) => Pattern::Fields(stride),
            _ if may_space && is_own && is_masked && !is_store => Pattern::SpacedUnmasked(stride),
            _ if may_space => Pattern::Spaced(stride),
            _ => Pattern::Gather(stride),
        }
    }

    /// The shape of a base or an index across a whole vector. Across several rows, nothing is linear.
    fn shape(&self, value: Value) -> Shape {
        if self.shapes[value].is_vector() { self.shapes[value] } else { Shape::VECTOR }
    }

    /// A guess is worth a test only if it would avoid an access for each lane.
    fn likely_pattern(&self, site: &Site, part: Value, scale: i64) -> Option<Pattern> {
        let pattern = self.pattern(site, self.shape(part).stride?.wrapping_mul(scale));
        let is_too_long = self.goal == Goal::Brevity && matches!(pattern, Pattern::Fields(_));
        (!pattern.is_by_lane() && !is_too_long).then_some(pattern)
    }

    fn indexed(&self, site: &Site) -> Form {
        let Site { access, index, is_store, .. } = *site;
        let bytes = i64::from(access.width.bytes());
        let likely = self.likely_pattern(site, index, access.scale);
        // Narrow elements are gathered in words only if their indexes are small.
        let is_narrow_gather = access.extend == Extend::Zero && bytes < 4 && !is_store;
        let plain = if is_narrow_gather { Shortcut::Small } else { Shortcut::Untested };
        if self.goal == Goal::Brevity {
            return Form::Indexed(likely, plain);
        }
        if bytes >= 4 && self.layout.fold() == 1 && self.is_evenly_spaced(index, 6) {
            return Form::Indexed(None, Shortcut::EvenlySpaced);
        }
        let may_shuffle = bytes == 4 && if is_store { self.machine.has_expand } else { self.machine.has_permute };
        match self.shape(index).varies {
            // A pattern made of IDs is often a row, or else compact, as in butterflies. It changes seldom.
            Some(Why::Arithmetic) | None => {
                let row = (bytes % access.scale == 0).then(|| self.pattern(site, bytes));
                Form::Indexed(likely.or(row), if may_shuffle { Shortcut::DoubleWindow } else { plain })
            }
            // Clamped indexes are a row with repeats at its ends, and tables of neighbours often hold rows.
            Some(Why::Divergence | Why::Memory) => {
                let is_row = matches!(likely, Some(Pattern::Contiguous));
                // The rows of a tile are so short that most vectors have an end in them.
                let is_worth_a_test = is_row && access.segment.is_own() || likely.is_none() && !site.is_in_loop;
                match may_shuffle && !is_store && is_worth_a_test {
                    true => Form::Indexed(None, Shortcut::Window),
                    false => Form::Indexed(likely, plain),
                }
            }
        }
    }

    /// Whether each lane has the same amount more than the one before it, although that is known only at run time.
    fn is_evenly_spaced(&self, value: Value, depth: u32) -> bool {
        let is_even = |part| depth > 0 && self.is_evenly_spaced(part, depth - 1);
        let is_flat = |part: Value| self.shapes[part].is_flat();
        match self.f.as_op(value) {
            _ if !self.shapes[value].is_vector() => true,
            Some((Op::Add | Op::Sub, &[a, b])) => is_even(a) && is_even(b),
            Some((Op::Mul | Op::Shl, &[a, b])) if is_flat(b) => is_even(a),
            Some((Op::Mul, &[a, b])) if is_flat(a) => is_even(b),
            _ => false,
        }
    }
}
