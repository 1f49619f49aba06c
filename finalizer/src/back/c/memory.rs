//! Loads and stores, in the [forms](crate::ir::Form) that were chosen for them.

use super::emit;
use super::statements::Statements;
use super::values::{At, Held, c_type, copies, memory_type};
use crate::analysis::Shape;
use crate::ir::{Access, Extend, Form, Kind, Pattern, Shortcut, Type, Value};
use crate::lower::forms::NEAR;

/// One vector's load or store.
#[derive(Clone)]
struct Transfer<'a> {
    code: &'a Statements<'a>,
    value: Value,
    access: Access,
    at: At,
    /// `None` for a load.
    data: Option<String>,
    /// `None` if all lanes are active.
    mask: Option<String>,
}

/// C's conditional expression, which also chooses between two stores.
fn either(condition: &str, yes: &str, no: &str) -> String {
    format!("{condition} ? {yes} : {no}")
}

impl Transfer<'_> {
    fn operand(&self, number: usize) -> Value {
        self.code.values.f[self.value].args[number]
    }

    fn mask(&self) -> &str {
        self.mask.as_deref().unwrap_or("ALL")
    }

    /// A call of the helper for a load, or of the one for a store. `place` tells them where the lanes are.
    fn call(&self, [load, store]: [&str; 2], place: &str) -> String {
        let stored = memory_type(self.access.width);
        match &self.data {
            None => format!("{load}_{stored}({place}, {})", self.mask()),
            Some(data) => format!("{store}_{stored}({place}, {data}, {})", self.mask()),
        }
    }

    fn call_named(&self, helper: &str, place: &str) -> String {
        self.call([&format!("load_{helper}"), &format!("store_{helper}")], place)
    }

    /// At `base + indexes * scale`, for signed indexes.
    fn gather(&self, base: &str, indexes: &str, scale: i64) -> String {
        let names = if self.access.is_outlined { ["gather_apart", "scatter_apart"] } else { ["gather", "scatter"] };
        self.call(names, &format!("{base}, {indexes}, {scale}"))
    }

    fn gather_far(&self, addresses: &str) -> String {
        self.call(["gather_far", "scatter_far"], addresses)
    }

    fn is_full(&self) -> String {
        format!("mask_bits({}) == ALL_LANES", self.mask())
    }

    /// From the address of the first lane.
    fn pattern(&self, pattern: Pattern, first: &str) -> String {
        match pattern {
            Pattern::Broadcast => self.call_named("single", first),
            Pattern::Contiguous if self.mask.is_none() => self.call_named("whole", first),
            Pattern::Contiguous => self.call_named("masked", first),
            Pattern::Blended => self.call_named("blended", first),
            Pattern::Fields(bytes) => self.call_named("strided", &format!("{first}, {bytes}")),
            Pattern::SpacedUnmasked(bytes) => self.call_named("spaced_unmasked", &format!("{first}, {bytes}")),
            Pattern::Spaced(bytes) => {
                let spaced = self.call_named("spaced", &format!("{first}, {}ull", bytes as u64));
                either(&self.is_full(), &spaced, &self.pattern(Pattern::Gather(bytes), first))
            }
            Pattern::Gather(bytes) if bytes.unsigned_abs() < NEAR => {
                self.gather(first, &format!("ramp_vu32(0, {bytes})"), 1)
            }
            Pattern::Gather(bytes) => self.gather_far(&format!("ramp_vu64({first}, {}ull)", bytes as u64)),
        }
    }

    fn first_address(&self) -> String {
        let values = &self.code.values;
        let [base, index] = [0, 1].map(|number| values.first_lane(self.operand(number), self.at));
        let lead = values.lead(self.operand(1), self.at).wrapping_mul(self.access.scale);
        if self.access.extend != Extend::Offset || lead == 0 || lead.unsigned_abs() >= NEAR {
            return self.code.address(self.value, self.access, &base, &index);
        }
        // An offset does not wrap around, so a gang's vectors can share one extension.
        let shared = self.code.address(self.value, self.access, &base, &values.own(self.operand(1), self.at));
        format!("{shared} + {}ull", lead as u64)
    }

    /// What `stays_linear` adds to an index.
    fn bias(&self) -> &'static str {
        if self.access.extend == Extend::Zero { "0u" } else { "0x80000000u" }
    }

    /// Whether an index that rises by `steps` from `first` does not wrap around.
    fn stays_linear(&self, first: &str, steps: impl std::fmt::Display) -> String {
        match self.access.extend {
            Extend::Offset => "1".into(),
            Extend::Sign | Extend::Zero => format!("stays_linear({first}, {steps}, {})", self.bias()),
        }
    }

    fn wrapping(&self, pattern: Pattern) -> String {
        let values = &self.code.values;
        let [base, index] = [0, 1].map(|number| values.first_lane(self.operand(number), self.at));
        let steps = values.shape(self.operand(1)).stride.unwrap_or(0);
        let place = format!("{base}, {index}, {steps}, {}, {}ull", self.bias(), self.access.scale as u64);
        let test = format!("LIKELY(stays_linear({index}, {steps}, {}))", self.bias());
        let wrapped = self.call(["gather_wrapped", "scatter_wrapped"], &place);
        either(&test, &format!("({})", self.pattern(pattern, &self.first_address())), &wrapped)
    }

    /// The same access for each row in the vector.
    fn rows(&self) -> Vec<Transfer<'_>> {
        let within = |lanes: String| self.mask.as_ref().map_or(lanes.clone(), |mask| format!("({mask} & {lanes})"));
        let row = |(at, lanes)| Transfer { at, mask: Some(within(lanes)), ..self.clone() };
        self.code.values.rows(self.at).map(row).collect()
    }

    fn row_by_row(&self, access: impl Fn(&Transfer) -> String) -> String {
        let values = &self.code.values;
        if values.layout.fold() == 1 {
            return access(self);
        }
        let each = Vec::from_iter(self.rows().iter().map(|row| format!("({})", access(row))));
        match self.data {
            Some(_) => each.join(", "),
            None => {
                values.row_by_row(self.access.width.ty(), self.at, |row| each[(row.row - self.at.row) as usize].clone())
            }
        }
    }

    fn tile(&self, pattern: Pattern) -> String {
        let first = self.first_address();
        let adjoins = |row: &Transfer| format!("({}) == ({first})", row.first_address());
        let all_adjoin = Vec::from_iter(self.rows()[1..].iter().map(adjoins)).join(" && ");
        let apart = self.row_by_row(|row| row.pattern(pattern, &row.first_address()));
        either(&all_adjoin, &self.pattern(pattern, &first), &format!("({apart})"))
    }

    fn field(&self, words: u32, field: u32) -> String {
        let values = &self.code.values;
        let row = if values.shape(self.operand(0)).by_row { self.at.row } else { 0 };
        let first = values.first_lane(self.operand(0), At { row, ..self.at });
        format!("load_field({first} - {}, {words}, {field}, {})", 4 * field, values.layout.span)
    }

    /// The address of this vector's first lane, and the distance to the next.
    fn spacing(&self) -> String {
        let values = &self.code.values;
        let [first, stride] = [0, 1].map(|number| values.own(self.operand(number), self.at));
        format!("{first} + {} * {stride}, {stride}", self.at.column * values.layout.lanes)
    }

    fn indexed(&self, likely: Option<Pattern>, shortcut: Shortcut) -> String {
        let values = &self.code.values;
        let Access { scale, extend, width, .. } = self.access;
        let base = values.own(self.operand(0), self.at);
        let indexes = values.vector(self.operand(1), self.at);
        let first_index = format!("{indexes}[0]");
        let first = self.code.address(self.value, self.access, &base, &first_index);
        let mask = self.mask();
        let gather = match extend {
            Extend::Zero => {
                self.gather(&format!("{base} + ({scale}ull << 31)"), &format!("{indexes} ^ 0x80000000u"), scale)
            }
            Extend::Sign | Extend::Offset => self.gather(&base, &indexes, scale),
        };
        let window = |name: &str, vectors: u32| {
            let mut test = match self.data {
                Some(_) => format!("rises_nearby({indexes}, {scale})"),
                None => format!("is_in_window({indexes}, {scale}, {vectors}, {mask})"),
            };
            if self.data.is_none() && !self.access.segment.is_own() {
                test += &format!(" && is_in_one_page({first}, {vectors})");
            }
            // No index is further from the first than with this stride.
            test += &format!(" && {}", self.stays_linear(&first_index, 10));
            either(&test, &self.call_named(name, &format!("{first}, words_from_first({indexes}, {scale})")), &gather)
        };
        let otherwise = match shortcut {
            Shortcut::Untested => gather.clone(),
            Shortcut::Window => window("window", 1),
            Shortcut::DoubleWindow => window("double_window", 2),
            Shortcut::EvenlySpaced => {
                let spaced = self.call_named("evenly", &format!("{first}, spacing({indexes}) * {scale}"));
                let test = format!("stays_linear({first_index}, spacing({indexes}), {})", self.bias());
                either(&test, &spaced, &gather)
            }
            Shortcut::Small => {
                let test = format!("LIKELY(!any({mask} & slt_vu32({indexes}, splat_vu32(0))))");
                either(&test, &self.gather(&base, &indexes, scale), &gather)
            }
        };
        let Some(pattern) = likely else { return otherwise };
        let steps = pattern.stride(width.bytes()) / scale;
        let test = format!("is_ramp_vu32({indexes}, {steps}, {mask}) && {}", self.stays_linear(&first_index, steps));
        either(&test, &self.pattern(pattern, &first), &otherwise)
    }

    /// Each lane's address.
    fn addresses(&self) -> String {
        let values = &self.code.values;
        let [base, index] = [0, 1].map(|number| values.vector(self.operand(number), self.at));
        if values.f.as_const(self.operand(1)) == Some(0) {
            return base;
        }
        let extend = if self.access.extend == Extend::Zero { "zero_extend" } else { "sign_extend" };
        format!("add_scaled({base}, {extend}({index}), {}ull)", self.access.scale as u64)
    }

    fn pointers(&self, likely: Option<Pattern>) -> String {
        let addresses = self.addresses();
        let gather = self.gather_far(&addresses);
        let Some(pattern) = likely else { return gather };
        let test = format!("is_ramp_vu64({addresses}, {}, {})", pattern.stride(self.access.width.bytes()), self.mask());
        either(&test, &self.pattern(pattern, &format!("{addresses}.low[0]")), &gather)
    }

    fn record(&self, elements: usize) -> String {
        let bytes = elements as u32 * self.access.width.bytes();
        let (helper, place) = match (self.access.form, self.access.is_outlined) {
            (Form::Spaced, false) => ("record_spaced", self.spacing()),
            (Form::Spaced, true) => ("record_apart", format!("ramp_vu64({})", self.spacing())),
            (_, false) => ("record", self.addresses()),
            (_, true) => ("record_apart", self.addresses()),
        };
        self.call_named(helper, &format!("{place}, {bytes}"))
    }

    fn expression(&self) -> String {
        let inst = &self.code.values.f[self.value];
        match (inst.kind, self.access.form) {
            (Kind::LoadRecord(_, elements), _) => self.record(elements.into()),
            (Kind::StoreRecord(_), _) => self.record(inst.args.len() - 2),
            (_, Form::Linear(pattern)) => self.row_by_row(|row| row.pattern(pattern, &row.first_address())),
            (_, Form::Wrapping(pattern)) => self.row_by_row(|row| row.wrapping(pattern)),
            (_, Form::Tile(pattern)) => self.tile(pattern),
            (_, Form::Field { words, field }) => self.field(words, field),
            (_, Form::Spaced) if self.access.is_outlined => self.call_named("spaced_apart", &self.spacing()),
            (_, Form::Spaced) => self.call_named("evenly", &self.spacing()),
            (_, Form::Indexed(likely, shortcut)) => self.indexed(likely, shortcut),
            (_, Form::Pointers(likely)) => self.pointers(likely),
            (_, Form::Scalar | Form::Combined | Form::LaneByLane) => self.scalar(),
        }
    }

    fn scalar(&self) -> String {
        let values = &self.code.values;
        let inst = &values.f[self.value];
        let ty = inst.args.get(2).map_or(inst.ty, |&data| values.f[data].ty);
        let stored = if ty.is_float() { c_type(ty, Held::Scalar) } else { memory_type(self.access.width) };
        let place = format!("AT({stored}, {})", self.first_address());
        self.data.as_ref().map_or(place.clone(), |data| format!("{place} = {data}"))
    }
}

impl Statements<'_> {
    /// The address for a base and an index that are scalars.
    pub fn address(&self, value: Value, access: Access, base: &str, index: &str) -> String {
        let f = self.values.f;
        match access.extend {
            _ if f.as_const(f[value].args[1]) == Some(0) => base.to_owned(),
            Extend::Zero => format!("{base} + (u64){index} * {}ull", access.scale as u64),
            Extend::Sign | Extend::Offset => format!("{base} + (u64)(s32){index} * {}ull", access.scale as u64),
        }
    }

    /// One copy of a load. Rows whose masks alone differ share theirs.
    pub fn load(&self, value: Value, access: Access, at: At) -> String {
        let values = &self.values;
        let ty = values.f[value].ty;
        let shape = values.shape(value);
        let mask = values.vector_mask(value, at, shape);
        let mut load = Transfer { code: self, value, access, at, data: None, mask }.expression();
        if let Some(condition) = values.row_condition(value, at, shape) {
            let nothing = if shape.is_vector() { format!("({}){{0}}", self.bits_type_of(value)) } else { "0".into() };
            load = either(&format!("!{condition}"), &nothing, &load);
        }
        if ty.is_float() && shape.is_vector() {
            load = format!("float_bits_{}({load})", self.bits_type_of(value));
        }
        load
    }

    fn bits_type_of(&self, value: Value) -> String {
        match self.values.f[value].ty {
            Type::Tuple => self.type_of(value),
            ty => c_type(ty.as_int(), Held::Vector),
        }
    }

    pub fn store(&mut self, value: Value, access: Access) {
        let values = &self.values;
        let by_row = values.f[value].operands().any(|operand| values.shape(operand).by_row);
        let shape = Shape { by_row, ..if access.form == Form::Scalar { Shape::UNIFORM } else { Shape::VECTOR } };
        let mut text = String::new();
        for at in copies(shape, values.layout) {
            let data = Some(self.stored_data(value, access, at));
            let mask = values.vector_mask(value, at, shape);
            let store = Transfer { code: self, value, access, at, data, mask }.expression();
            match values.row_condition(value, at, shape) {
                Some(condition) => emit!(text, "if ({condition}) {store};"),
                None => emit!(text, "{store};"),
            }
        }
        self.out.push_str(&text);
    }

    fn stored_data(&self, value: Value, access: Access, at: At) -> String {
        let values = &self.values;
        let inst = &values.f[value];
        let data = inst.args[2];
        let ty = values.f[data].ty;
        match inst.kind {
            Kind::StoreRecord(_) => {
                let elements = Vec::from_iter(inst.args[2..].iter().map(|&element| values.vector(element, at)));
                format!("(record_{}){{{{{}}}}}", memory_type(access.width), elements.join(", "))
            }
            _ if access.form == Form::Scalar => values.own(data, at),
            _ if ty.is_float() => format!("bits_{}({})", c_type(ty, Held::Vector), values.vector(data, at)),
            _ => values.vector(data, at),
        }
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
