//! Loads, stores and atomics: from the shape of an address to the cheapest access that is right for it.

use super::emit;
use super::statements::{Statements, expand};
use super::values::{At, Form, c_type, copies, lanes_types, memory_type};
use crate::ir::{Access, AtomicOp, Extend, Op, Order, Segment, Type, Value, Width};
use crate::passes::{Shape, Why};

/// One way to reach the lanes' addresses: a family of helpers in the headers, and the arguments that locate the lanes.
struct Way {
    family: Family,
    place: String,
}

#[derive(Clone, Copy, PartialEq)]
enum Family {
    /// All lanes have one address.
    Single,
    Contiguous,
    /// Elements that are two to four of their size apart, as the fields in an array of structures are.
    Strided,
    /// A base, a vector of signed 32-bit indexes and a scale.
    Indexed,
    /// An address, and a vector of word numbers that are all within two registers from there.
    Near,
    /// A vector of addresses.
    Far,
    /// A linear index that wraps around within the vector.
    Wrapped,
}

/// The ways to try, each with its condition, and the one that always works.
type Ways = (Vec<(String, Way)>, Way);

/// Whether there is a [`Family::Strided`] access for this stride.
fn is_field(width: Width, stride: i64) -> bool {
    matches!((width.bytes(), stride), (1, 2..=4) | (2, 4) | (4, 8 | 12 | 16))
}

fn way(family: Family, place: String) -> Way {
    Way { family, place }
}

impl Statements<'_> {
    /// The address for a base and an index that are scalars.
    fn address(&self, value: Value, access: Access, base: &str, index: &str) -> String {
        let f = self.values.f;
        match (access.extend, access.scale) {
            _ if f.as_const(f[value].args[1]) == Some(0) => base.to_owned(),
            (Extend::Zero, scale) => format!("{base} + (u64){index} * {}ull", scale as u64),
            (_, scale) => format!("{base} + (u64)(s32){index} * {}ull", scale as u64),
        }
    }

    fn ways(&self, value: Value, access: Access, at: At) -> Ways {
        let values = &self.values;
        let [base, index] = [0, 1].map(|operand| values.f[value].args[operand]);
        let (base_shape, index_shape) = (values.shape(base), values.shape(index));
        let (first_base, first_index) = (values.first_lane(base, at), values.first_lane(index, at));
        let bias = if access.extend == Extend::Zero { "0u" } else { "0x80000000u" };
        let unwrapped = |first: &str, stride: i64| match access.extend {
            Extend::Offset => "1".to_owned(),
            _ => format!("stays_linear({first}, {stride}, {bias})"),
        };
        let strided = |bytes: i64, first: String| match bytes {
            0 => way(Family::Single, first),
            _ if bytes == access.width.bytes().into() => way(Family::Contiguous, first),
            _ if is_field(access.width, bytes) => way(Family::Strided, format!("{first}, {bytes}")),
            -0x100_0000..0x100_0000 => way(Family::Indexed, format!("{first}, ramp_vu32(0, {bytes}), 1")),
            _ => way(Family::Far, format!("ramp_vu64({first}, {}ull)", bytes as u64)),
        };
        // A guess is worth a test only if it would avoid a gather.
        let guessed = |shape: Shape, scale: i64| {
            shape.stride.filter(|stride| [0, access.width.bytes().into()].contains(&stride.wrapping_mul(scale)))
        };
        let mask = self.vector_mask(value, at, self.access_shape(value)).unwrap_or_else(|| "ALL".into());
        match (base_shape.linear(), index_shape.linear()) {
            (Some(bytes), Some(0)) => (vec![], strided(bytes, self.address(value, access, &first_base, &first_index))),
            (Some(0), Some(stride)) => {
                let plain =
                    strided(stride.wrapping_mul(access.scale), self.address(value, access, &first_base, &first_index));
                if access.extend == Extend::Offset && stride.abs() < 1 << 24 {
                    return (vec![], plain);
                }
                let wrapped = format!("{first_base}, {first_index}, {stride}, {bias}, {}ull", access.scale as u64);
                let condition = format!("LIKELY(stays_linear({first_index}, {stride}, {bias}))");
                (vec![(condition, plain)], way(Family::Wrapped, wrapped))
            }
            (Some(0), None) if matches!(access.scale, 1 | 2 | 4 | 8) => {
                let (scale, first) = (access.scale, format!("{first_index}[0]"));
                // A pattern made of IDs is often a row, or else compact, as in butterflies. It changes seldom.
                let is_pattern = index_shape.varies == Some(Why::Arithmetic) && !values.is_brief;
                let bytes = i64::from(access.width.bytes());
                let in_a_row = (is_pattern && bytes % scale == 0).then_some(bytes / scale);
                let address = self.address(value, access, &first_base, &first);
                let mut tried = Vec::from_iter(guessed(index_shape, scale).or(in_a_row).map(|stride| {
                    let condition =
                        format!("is_ramp_vu32({first_index}, {stride}, {mask}) && {}", unwrapped(&first, stride));
                    (condition, strided(stride * scale, address.clone()))
                }));
                let is_store = values.f[value].ty == Type::Void;
                if is_pattern && bytes == 4 && values.layout.lanes >= if is_store { 16 } else { 8 } {
                    let test = match access.segment {
                        _ if is_store => format!("rises_nearby({first_index}, {scale})"),
                        Segment::Group | Segment::Private => format!("is_near({first_index}, {scale}, {mask})"),
                        _ => format!("is_near({first_index}, {scale}, {mask}) && is_in_one_page({address})"),
                    };
                    let near = way(Family::Near, format!("{address}, words_from_first({first_index}, {scale})"));
                    // No index is further from the first than with this stride.
                    tried.push((format!("{test} && {}", unwrapped(&first, 10)), near));
                }
                let place = match access.extend {
                    Extend::Zero => format!("{first_base} + ({scale}ull << 31), {first_index} ^ 0x80000000u, {scale}"),
                    _ => format!("{first_base}, {first_index}, {scale}"),
                };
                (tried, way(Family::Indexed, place))
            }
            _ if values.f.as_const(index) == Some(0) => {
                let tried = guessed(base_shape, 1).map(|bytes| {
                    (
                        format!("is_ramp_vu64({first_base}, {bytes}, {mask})"),
                        strided(bytes, format!("{first_base}.low[0]")),
                    )
                });
                (tried.into_iter().collect(), way(Family::Far, first_base))
            }
            _ => {
                let extend = if access.extend == Extend::Zero { "zero_extend" } else { "sign_extend" };
                let (base, index) = (values.vector(base, at), values.vector(index, at));
                (vec![], way(Family::Far, format!("add_scaled({base}, {extend}({index}), {}ull)", access.scale as u64)))
            }
        }
    }

    /// `None` unless an access gathers or scatters, and then whether it first tries a cheaper way.
    pub fn may_avoid_gather(&self, value: Value, access: Access) -> Option<bool> {
        let (tried, last) = self.ways(value, access, At::default());
        let usual = if last.family == Family::Wrapped { &tried[0].1 } else { &last };
        let is_guess = last.family != Family::Wrapped && !tried.is_empty();
        matches!(usual.family, Family::Indexed | Family::Far).then_some(is_guess)
    }

    /// Whether an atomic's operands are combined first, so that there is one update and each lane gets its share of it.
    pub fn combines_lanes(&self, value: Value, access: Access, op: AtomicOp) -> bool {
        let has_one_address = self.values.f[value].args[..2].iter().all(|&arg| self.values.shape(arg).is_flat());
        matches!(op, AtomicOp::Apply(_)) && has_one_address && access.segment != Segment::Group
    }

    /// What to add to the name of a gather or a scatter, for which targets with this many lanes have an instruction.
    fn apart(&self, access: Access, native_lanes: u32) -> &'static str {
        let is_loop = access.width.bytes() < 4 || self.values.layout.lanes < native_lanes;
        if is_loop && self.values.is_brief { "_apart" } else { "" }
    }

    /// What has a copy wherever the access happens. A load is shared by rows whose masks alone differ.
    fn access_shape(&self, value: Value) -> Shape {
        let inst = &self.values.f[value];
        let shapes = inst.operands().map(|operand| self.values.shape(operand));
        let all = shapes.fold(Shape::UNIFORM, Shape::join);
        if inst.ty == Type::Void { all } else { self.values.shape(value) }
    }

    /// The places in the gang for which the copy at `at` of something with this shape stands.
    fn served(&self, at: At, shape: Shape) -> Vec<At> {
        let every = copies(Shape { by_row: true, ..Shape::VECTOR }, self.values.layout);
        every.into_iter().filter(|&other| at.stands_for(other, shape)).collect()
    }

    /// The mask of one copy of an access, if that differs between its lanes.
    fn vector_mask(&self, value: Value, at: At, shape: Shape) -> Option<String> {
        let mask = self.values.f[value].mask.filter(|&mask| self.values.shape(mask).is_vector())?;
        Some(self.values.union(mask, &self.served(at, shape)))
    }

    /// The condition under which one copy of an access happens at all. The gang as a whole has an active lane.
    fn guard(&self, value: Value, at: At, shape: Shape, has_vector_mask: bool) -> Option<String> {
        let mask = self.values.f[value].mask?;
        let (own, served) = (self.values.shape(mask), self.served(at, shape));
        let is_served = |copy: &At| served.iter().any(|&other| copy.stands_for(other, own));
        let is_partial = !self.values.copies(mask).iter().all(is_served);
        (is_partial && !(has_vector_mask && own.is_vector())).then(|| self.values.any(mask, &served))
    }

    pub fn load(&self, value: Value, access: Access, at: At) -> String {
        let (ty, shape) = (self.values.f[value].ty, self.values.shape(value));
        let (stored, vector) = (memory_type(access.width), c_type(ty.as_int(), Form::Vector));
        let (guard, apart) = (self.guard(value, at, shape, shape.is_vector()), self.apart(access, 8));
        if !shape.is_vector() {
            let stored = if ty.is_float() { c_type(ty, Form::Scalar) } else { stored };
            let load = format!("AT({stored}, {})", self.ways(value, access, at).1.place);
            return guard.map_or(load.clone(), |guard| format!("{guard} ? {load} : 0"));
        }
        let mask = self.vector_mask(value, at, shape);
        let call = |Way { family, place }: &Way| match (family, &mask, mask.as_deref().unwrap_or("ALL")) {
            (Family::Single, _, mask) => format!("splat_{vector}(any({mask}) ? AT({stored}, {place}) : 0)"),
            (Family::Contiguous, None, _) => format!("load_{stored}({place})"),
            (Family::Contiguous, _, mask) => format!("load_masked_{stored}({place}, {mask})"),
            (Family::Strided, _, mask) => format!("load_strided_{stored}({place}, {mask})"),
            (Family::Indexed, _, mask) => format!("gather{apart}_{stored}({place}, {mask})"),
            (Family::Near, ..) => format!("load_near({place})"),
            (Family::Far, _, mask) => format!("gather_far_{stored}({place}, {mask})"),
            (Family::Wrapped, _, mask) => format!("gather_wrapped_{stored}({place}, {mask})"),
        };
        let (tried, last) = self.ways(value, access, at);
        let mut load =
            tried.iter().rfold(call(&last), |rest, (condition, way)| format!("{condition} ? {} : {rest}", call(way)));
        if let Some(guard) = guard {
            load = format!("!{guard} ? splat_{vector}(0) : {load}");
        }
        if ty.is_float() { format!("float_bits_{vector}({load})") } else { load }
    }

    pub fn store(&mut self, value: Value, access: Access) {
        let (f, values) = (self.values.f, &self.values);
        let (data, stored) = (f[value].args[2], memory_type(access.width));
        let (ty, apart) = (f[data].ty, self.apart(access, 16));
        let mut shape = self.access_shape(value);
        // Work-items that store the same to the same place need do so only once.
        let is_single = f[value].args.iter().all(|&arg| values.shape(arg).is_flat());
        shape.varies = if is_single { None } else { Shape::VECTOR.varies };
        let mut text = String::new();
        for at in copies(shape, values.layout) {
            let (tried, last) = self.ways(value, access, at);
            let mut statement = if is_single {
                let stored = if ty.is_float() { c_type(ty, Form::Scalar) } else { stored.clone() };
                format!("AT({stored}, {}) = {};", last.place, values.own(data, at))
            } else {
                let mut data = values.vector(data, at);
                if ty.is_float() {
                    data = format!("bits_{}({data})", c_type(ty, Form::Vector));
                }
                let mask = self.vector_mask(value, at, shape);
                let call = |Way { family, place }: &Way| match (family, &mask, mask.as_deref().unwrap_or("ALL")) {
                    (Family::Single, _, mask) => format!("store_last_{stored}({place}, {data}, {mask});"),
                    (Family::Contiguous, None, _) => format!("store_{stored}({place}, {data});"),
                    (Family::Contiguous, _, mask) => format!("store_masked_{stored}({place}, {data}, {mask});"),
                    (Family::Strided, _, mask) => format!("store_strided_{stored}({place}, {data}, {mask});"),
                    (Family::Indexed, _, mask) => format!("scatter{apart}_{stored}({place}, {data}, {mask});"),
                    (Family::Near, _, mask) => format!("store_near({place}, {data}, {mask});"),
                    (Family::Far, _, mask) => format!("scatter_far_{stored}({place}, {data}, {mask});"),
                    (Family::Wrapped, _, mask) => format!("scatter_wrapped_{stored}({place}, {data}, {mask});"),
                };
                tried
                    .iter()
                    .rfold(call(&last), |rest, (condition, way)| format!("if ({condition}) {} else {rest}", call(way)))
            };
            if let Some(guard) = self.guard(value, at, shape, !is_single) {
                statement = format!("if ({guard}) {{ {statement} }}");
            }
            emit!(text, "{statement}");
        }
        self.out.push_str(&text);
    }

    /// One hint for each cache line of each row.
    pub fn prefetch(&mut self, address: Value) {
        let Some(stride) = self.values.shape(address).linear() else { return };
        for at in self.values.copies(address) {
            for offset in (0..stride * i64::from(self.values.layout.width())).step_by(64).take(8) {
                emit!(self.out, "__builtin_prefetch((void *)({} + {offset}));", self.values.own(address, at));
            }
        }
    }

    pub fn atomic(&self, value: Value, access: Access, op: AtomicOp, order: Order, at: At) -> String {
        let (values, inst) = (&self.values, &self.values.f[value]);
        let mut arrays = String::new();
        let args: Vec<String> = inst.args.iter().map(|&arg| values.lane(arg, at, &mut arrays)).collect();
        let address = self.address(value, access, &args[0], &args[1]);
        let one = |operands: &[String]| one_atomic(inst.ty, access.segment, op, order, &address, operands);
        if values.shapes.is_none() {
            return one(&args[2..]);
        }
        let lanes = values.active_lanes(value, at);
        let (ty, types) = (c_type(inst.ty, Form::Scalar), lanes_types(inst.ty));
        let each = match op {
            AtomicOp::Apply(op) if self.combines_lanes(value, access, AtomicOp::Apply(op)) => {
                let apply = |op: Op, a: &str, b: &str| {
                    expand(op.scalar(), &[a.into(), b.into()], inst.ty, inst.ty, Form::Scalar)
                };
                let neutral = match op {
                    Op::And | Op::UMin => inst.ty.ones(),
                    Op::SMin => inst.ty.ones() >> 1,
                    Op::SMax => inst.ty.sign_bit(),
                    _ => 0,
                };
                let combined = apply(if op == Op::Sub { Op::Add } else { op }, "all", &args[2]);
                arrays += &format!("{ty} all = {neutral}ull; FOR_LANES({lanes}) all = {combined}; ");
                arrays += &format!("{ty} running = {lanes} ? {} : 0; ", one(&["all".into()]));
                format!("({{ {ty} before = running; running = {}; before; }})", apply(op, "running", &args[2]))
            }
            _ => one(&args[2..]),
        };
        let unrolled = if access.segment == Segment::Group { "_UNROLLED" } else { "" };
        format!("({{ {arrays}FROM_LANES{unrolled}({types}, {lanes}, {each}); }})")
    }
}

/// One work-item's atomic, as an expression that gives the old value.
fn one_atomic(ty: Type, segment: Segment, op: AtomicOp, order: Order, address: &str, operands: &[String]) -> String {
    let name = c_type(ty, Form::Scalar);
    let order = if order == Order::Relaxed { "__ATOMIC_RELAXED" } else { "__ATOMIC_SEQ_CST" };
    let x = operands.first().map_or("", String::as_str);
    let new = match op {
        AtomicOp::Load => "old".into(),
        AtomicOp::Store | AtomicOp::Exchange => x.into(),
        AtomicOp::CompareExchange => format!("old == {x} ? {} : old", operands[1]),
        AtomicOp::Apply(op) => expand(op.scalar(), &["old".into(), x.into()], ty, ty, Form::Scalar),
        AtomicOp::WrapIncrement => format!("old >= {x} ? 0 : old + 1"),
        AtomicOp::WrapDecrement => format!("old == 0 || old > {x} ? {x} : old - 1"),
    };
    let pointer = format!("({name} *)({address})");
    match op {
        // Only the thread that runs a work-group reaches its memory.
        _ if segment == Segment::Group => format!("UPDATE({name}, {address}, {new})"),
        AtomicOp::Load => format!("__atomic_load_n({pointer}, {order})"),
        AtomicOp::Store => format!("(__atomic_store_n({pointer}, {x}, {order}), 0)"),
        AtomicOp::Exchange => format!("__atomic_exchange_n({pointer}, {x}, {order})"),
        AtomicOp::CompareExchange => format!("__sync_val_compare_and_swap({pointer}, {x}, {})", operands[1]),
        AtomicOp::Apply(op @ (Op::Add | Op::Sub | Op::And | Op::Or | Op::Xor)) => {
            format!("OPAQUE(__atomic_fetch_{}({pointer}, {x}, {order}))", format!("{op:?}").to_lowercase())
        }
        _ => format!("UPDATE_ATOMICALLY({name}, {address}, {new}, {order})"),
    }
}
