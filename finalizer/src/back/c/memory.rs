//! Loads and stores, with their masks.

use super::emit;
use super::statements::Statements;
use super::values::{At, Form, c_type, copies, memory_type};
use super::ways::{Family, Way};
use crate::analysis::Shape;
use crate::ir::{Access, Type, Value};

impl Statements<'_> {
    /// What to add to the name of a gather or a scatter, for which targets with this many lanes have an instruction.
    fn apart(&self, access: Access, native_lanes: u32) -> &'static str {
        let is_loop = access.width.bytes() < 4 || self.values.layout.lanes < native_lanes;
        if is_loop && self.values.is_brief { "_apart" } else { "" }
    }

    /// What has a copy wherever the access happens. A load is shared by rows whose masks alone differ.
    pub fn access_shape(&self, value: Value) -> Shape {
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
    pub fn vector_mask(&self, value: Value, at: At, shape: Shape) -> Option<String> {
        let mask = self.values.f[value].mask.filter(|&mask| self.values.differs(mask))?;
        let mut each: Vec<String> = self.served(at, shape).into_iter().map(|at| self.values.vector(mask, at)).collect();
        each.sort();
        each.dedup();
        Some(format!("({})", each.join(" | ")))
    }

    /// The condition under which one copy of an access happens at all. The gang as a whole has an active lane.
    fn guard(&self, value: Value, at: At, shape: Shape, has_vector_mask: bool) -> Option<String> {
        let mask = self.values.f[value].mask?;
        let layout = self.values.layout;
        let own = self.values.shape(mask);
        if layout.fold() > 1 {
            let lanes = format!("row_lanes({}, {})", at.row % layout.fold(), layout.span);
            let holds = self.values.own(mask, at);
            let holds = if own.is_vector() { format!("any({holds} & {lanes})") } else { holds };
            return (own.by_row && shape.by_row && !has_vector_mask).then_some(holds);
        }
        let served = self.served(at, shape);
        let is_served = |copy: &At| served.iter().any(|&other| copy.stands_for(other, own));
        let is_partial = !self.values.copies(mask).iter().all(is_served);
        (is_partial && !(has_vector_mask && own.is_vector())).then(|| self.values.any(mask, &served))
    }

    pub fn load(&self, value: Value, access: Access, at: At) -> String {
        let ty = self.values.f[value].ty;
        let shape = self.values.shape(value);
        let stored = memory_type(access.width);
        let vector = c_type(ty.as_int(), Form::Vector);
        let guard = self.guard(value, at, shape, shape.is_vector());
        let apart = self.apart(access, 8);
        if !shape.is_vector() {
            let stored = if ty.is_float() { c_type(ty, Form::Scalar) } else { stored };
            let load = format!("AT({stored}, {})", self.ways(value, access, at).1.place);
            return guard.map_or(load.clone(), |guard| format!("{guard} ? {load} : 0"));
        }
        let mask = self.vector_mask(value, at, shape);
        let call =
            |Way { family, place }: &Way, mask: &Option<String>| match (family, mask, mask.as_deref().unwrap_or("ALL"))
            {
                (Family::Single, _, mask) => format!("splat_{vector}(any({mask}) ? AT({stored}, {place}) : 0)"),
                (Family::Contiguous, None, _) => format!("load_{stored}({place})"),
                (Family::Contiguous, _, mask) => format!("load_masked_{stored}({place}, {mask})"),
                (Family::Strided, _, mask) => format!("load_strided_{stored}({place}, {mask})"),
                (Family::Field, ..) => format!("load_field({place})"),
                (Family::Indexed, _, mask) => format!("gather{apart}_{stored}({place}, {mask})"),
                (Family::Spaced, ..) => format!("load_spaced_{stored}({place})"),
                (Family::Near, ..) => format!("load_near({place})"),
                (Family::Far, _, mask) => format!("gather_far_{stored}({place}, {mask})"),
                (Family::Wrapped, _, mask) => format!("gather_wrapped_{stored}({place}, {mask})"),
            };
        let part = |at, mask: &Option<String>| {
            let (tried, last) = self.ways(value, access, at);
            tried.iter().rfold(call(&last, mask), |rest, (condition, way)| {
                format!("{condition} ? {} : {rest}", call(way, mask))
            })
        };
        let parts = self.parts(value, access, at, mask.clone());
        let mut load = match parts.as_slice() {
            [(at, mask)] => part(*at, mask),
            _ => self.values.row_by_row(ty.as_int(), at, |row, _| part(row, &parts[(row.row - at.row) as usize].1)),
        };
        if let Some(field) = self.field(value, access, at) {
            load = call(&field, &None);
        } else if let Some(condition) = self.rows_adjoin(value, access, &parts) {
            load = format!("{condition} ? {} : {load}", part(at, &mask));
        }
        if let Some(guard) = guard {
            load = format!("!{guard} ? splat_{vector}(0) : {load}");
        }
        if ty.is_float() { format!("float_bits_{vector}({load})") } else { load }
    }

    pub fn store(&mut self, value: Value, access: Access) {
        let f = self.values.f;
        let values = &self.values;
        let data = f[value].args[2];
        let stored = memory_type(access.width);
        let ty = f[data].ty;
        let apart = self.apart(access, 16);
        let mut shape = self.access_shape(value);
        // Work-items that store the same to the same place need do so only once.
        let is_single = f[value].args.iter().all(|&arg| values.shape(arg).is_flat());
        shape.varies = if is_single { None } else { Shape::VECTOR.varies };
        let mut text = String::new();
        for at in copies(shape, values.layout) {
            let mut statement = if is_single {
                let stored = if ty.is_float() { c_type(ty, Form::Scalar) } else { stored.clone() };
                format!("AT({stored}, {}) = {};", self.ways(value, access, at).1.place, values.own(data, at))
            } else {
                let mut data = values.vector(data, at);
                if ty.is_float() {
                    data = format!("bits_{}({data})", c_type(ty, Form::Vector));
                }
                let mask = self.vector_mask(value, at, shape);
                let call = |Way { family, place }: &Way, mask: &Option<String>| match (
                    family,
                    mask,
                    mask.as_deref().unwrap_or("ALL"),
                ) {
                    (Family::Single, _, mask) => format!("store_last_{stored}({place}, {data}, {mask});"),
                    (Family::Contiguous, None, _) => format!("store_{stored}({place}, {data});"),
                    (Family::Contiguous, _, mask) => format!("store_masked_{stored}({place}, {data}, {mask});"),
                    (Family::Strided | Family::Field, _, mask) => {
                        format!("store_strided_{stored}({place}, {data}, {mask});")
                    }
                    (Family::Indexed, _, mask) => format!("scatter{apart}_{stored}({place}, {data}, {mask});"),
                    (Family::Spaced, ..) => format!("store_spaced_{stored}({place}, {data});"),
                    (Family::Near, _, mask) => format!("store_near({place}, {data}, {mask});"),
                    (Family::Far, _, mask) => format!("scatter_far_{stored}({place}, {data}, {mask});"),
                    (Family::Wrapped, _, mask) => format!("scatter_wrapped_{stored}({place}, {data}, {mask});"),
                };
                let part = |(at, mask): &(At, Option<String>)| {
                    let (tried, last) = self.ways(value, access, *at);
                    let choose = |rest, (condition, way): &(String, Way)| {
                        format!("if ({condition}) {} else {rest}", call(way, mask))
                    };
                    tried.iter().rfold(call(&last, mask), choose)
                };
                let parts = self.parts(value, access, at, mask.clone());
                let each = Vec::from_iter(parts.iter().map(part)).join(" ");
                match self.rows_adjoin(value, access, &parts) {
                    Some(condition) => format!("if ({condition}) {} else {{ {each} }}", part(&(at, mask))),
                    None => each,
                }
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
            for offset in (0..stride.saturating_mul(self.values.layout.width().into())).step_by(64).take(8) {
                emit!(self.out, "__builtin_prefetch((void *)({} + {offset}));", self.values.own(address, at));
            }
        }
    }
}
