//! The instructions of one function, on either path.

use super::emit;
use super::source::Source;
use super::values::{At, Held, Values, c_type, c_type_as, copies, copy_name, held, lanes_types, memory_type};
use crate::analysis::{Shape, SlotData};
use crate::ir::{Kind, Op, Rounding, Scope, Slot, Type, Value, Vector};
use crate::pipeline::VectorFunction;
use cranelift_entity::PrimaryMap;
use gangway_code_object::abi::Request;
use std::collections::BTreeSet;

const POLL: &str = "if (UNLIKELY(*cancel)) return STATUS_DONE;";

pub struct Statements<'a> {
    pub values: Values<'a>,
    pub slots: &'a PrimaryMap<Slot, SlotData>,
    /// Makes the labels unique in their C function.
    pub label: String,
    /// The values that are declared before all statements.
    pub outer: BTreeSet<Value>,
    /// The entry of the kernel or indirect function, which starts the names of its functions.
    pub owner: &'a str,
    /// The arguments and results of the functions that a gang calls.
    pub callees: &'a [VectorFunction],
    pub source: &'a Source<'a>,
    pub out: &'a mut String,
}

/// Fills in a form from the operation table.
pub fn expand(template: &str, args: &[String], operand: Type, result: Type, held: Held) -> String {
    let mut pieces = template.split('$');
    let start = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(start, |text, piece| {
        let (key, rest) = piece.split_at(1);
        let filled = match key {
            "T" => c_type(operand, held),
            "S" => c_type_as('s', operand, held),
            "U" => c_type_as('u', operand, held),
            "B" => operand.bits().to_string(),
            "R" => c_type(result, held),
            "Q" => c_type_as('s', result, held),
            digit => args[usize::from(digit.as_bytes()[0] - b'0')].clone(),
        };
        text + &filled + rest
    })
}

pub fn rounding_name(rounding: Rounding) -> &'static str {
    match rounding {
        Rounding::Nearest => "ROUND_NEAREST",
        Rounding::Down => "ROUND_DOWN",
        Rounding::Up => "ROUND_UP",
        Rounding::Zero => "ROUND_ZERO",
    }
}

impl Statements<'_> {
    pub fn type_of(&self, value: Value) -> String {
        match self.values.f[value].kind {
            Kind::LoadRecord(access, _) => format!("record_{}", memory_type(access.width)),
            Kind::VectorCall(callee) => format!("{}_{callee}_state", self.owner),
            _ => c_type(self.values.f[value].ty, held(self.values.shape(value))),
        }
    }

    /// Gives each copy of a value its contents.
    pub fn define(&mut self, value: Value, expression: impl Fn(&Self, At) -> String) {
        let ty = if self.outer.contains(&value) { String::new() } else { self.type_of(value) + " " };
        for at in self.values.copies(value) {
            emit!(self.out, "{ty}{} = {};", self.values.own(value, at), expression(self, at));
        }
    }

    pub fn instruction(&mut self, value: Value) {
        let inst = &self.values.f[value];
        match inst.kind {
            Kind::Op(op) => self.define(value, |this, at| this.operation(value, op, at)),
            Kind::Math(math) => self.define(value, |this, at| this.call_routine(value, math, at)),
            Kind::Library(function) => self.define(value, |this, at| this.library(value, function, at)),
            Kind::Rounded(op, rounding) => self.define(value, |this, at| this.rounded(value, op, rounding, at)),
            Kind::Raised(op, rounding, result) => {
                self.define(value, |this, _| this.raised(value, op, rounding, result))
            }
            Kind::Detected => {
                let [kept, set] = [0, 1].map(|index| self.values.own(inst.args[index], At::default()));
                self.define(value, |_, _| format!("UPDATE(u32, &item->detected, (old & {kept}) | {set})"));
            }
            Kind::Call(_) | Kind::CallIndirect => self.call(value),
            Kind::VectorCall(callee) => self.define(value, |this, _| this.vector_call(value, callee)),
            Kind::Field(number) => self.define(value, |this, at| this.field(inst.args[0], number, at)),
            Kind::FirstLane => self.define(value, |this, at| this.values.own(inst.args[0], at)),
            Kind::Load(access) | Kind::LoadRecord(access, _) => {
                self.define(value, |this, at| this.load(value, access, at))
            }
            Kind::Store(access) | Kind::StoreRecord(access) => self.store(value, access),
            Kind::Atomic(access, ..) if inst.kind.is_volatile_load() && self.values.shapes.is_some() => {
                emit!(self.out, "FORGET_MEMORY;");
                self.define(value, |this, at| this.load(value, access, at));
                emit!(self.out, "FORGET_MEMORY;");
            }
            Kind::Atomic(access, op, order) => self.define(value, |this, at| this.atomic(value, access, op, order, at)),
            Kind::Prefetch => self.prefetch(inst.args[0]),
            Kind::Request(request) => self.define(value, |this, at| this.request(value, request, at)),
            Kind::Probe(site) => self.probe(value, site),
            Kind::Answer(index) => self.define(value, |_, _| format!("group->answer[{index}]")),
            Kind::SiteAddress(site) => self.define(value, |this, _| format!("(u64){}", this.site(site, inst.location))),
            // One thread runs a whole work-group, in program order.
            Kind::Fence(Scope::Group) => {}
            Kind::Fence(Scope::System) => emit!(self.out, "__atomic_thread_fence(__ATOMIC_SEQ_CST);"),
            Kind::Barrier => {
                emit!(self.out, "launch->services->barrier(group->worker);")
            }
            Kind::Pause => emit!(self.out, "launch->services->pause(group->worker);"),
            Kind::Mark => emit!(self.out, "__asm__ volatile(\"nop\");"),
            Kind::Show(shown) => self.show(shown, inst.args[0]),
            Kind::Poll => emit!(self.out, "{POLL}"),
            Kind::ContinueRow => {
                let goes_on = self.values.own(inst.args[0], At::default());
                emit!(self.out, "if (!{goes_on}) END_ROW({});", self.values.layout.width());
            }
            Kind::Any => self.define(value, |this, _| this.values.any(inst.args[0], &this.values.copies(inst.args[0]))),
            Kind::Collect(collection) => self.collect(value, collection),
            Kind::EachGang => {}
            Kind::Permute => self.define(value, |this, at| this.values.permute(value, at)),
            Kind::MaskBits => self.define(value, |this, _| this.values.mask_bits(inst.args[0])),
            Kind::Restore(slot) => self.define(value, |this, at| this.slot(slot, "", at)),
            Kind::Save(slot) => {
                let shape = self.slots[slot].shape.unwrap_or(Shape::UNIFORM);
                for at in copies(shape, self.values.layout) {
                    emit!(
                        self.out,
                        "{} = {};",
                        self.slot(slot, "next_", at),
                        self.values.like(inst.args[0], shape, at)
                    );
                }
            }
            Kind::Resume(region) => emit!(self.out, "resume = {region};"),
            Kind::Yield(region) => emit!(self.out, "waiting |= 1ull << {region};"),
            Kind::UnrollHint
            | Kind::Across(_)
            | Kind::Wave(_)
            | Kind::Unset(_)
            | Kind::Leaf(_)
            | Kind::Param
            | Kind::Get(_)
            | Kind::Set(_)
            | Kind::ReadImage(..)
            | Kind::WriteImage => {
                emit!(self.out, "#error \"{:?} has outlived the passes\"", inst.kind);
            }
        }
        if inst.kind.waits() || inst.kind.is_call() {
            emit!(self.out, "{POLL}");
        }
    }

    fn field(&self, tuple: Value, number: u32, at: At) -> String {
        match self.values.f[tuple].kind {
            Kind::LoadRecord(..) => format!("{}.element[{number}]", self.values.own(tuple, at)),
            _ => format!("{}.{}", self.values.own(tuple, at), Slot::from_u32(number)),
        }
    }

    fn request(&self, value: Value, request: Request, at: At) -> String {
        let mut arrays = String::new();
        let inst = &self.values.f[value];
        let mut args: Vec<String> = inst.args.iter().map(|&arg| self.values.lane(arg, at, &mut arrays)).collect();
        if request.is_report() {
            args[2] = self.source.place(inst.location);
        }
        let call = format!("launch->services->request(group, {}, {})", request as u32, args.join(", "));
        match self.values.shapes {
            Some(_) => {
                format!("({{ {arrays}FROM_LANES(vu64, u64, {}, {call}); }})", self.values.active_lanes(value, at))
            }
            None => call,
        }
    }

    /// A shared slot is written under another name, since later gangs still need its old value.
    fn slot(&self, slot: Slot, shared_prefix: &str, at: At) -> String {
        match &self.slots[slot] {
            SlotData { is_shared: true, .. } => format!("{shared_prefix}{slot}"),
            SlotData { shape, .. } => {
                copy_name(format!("state->{slot}"), shape.unwrap_or(Shape::UNIFORM), self.values.layout, at)
            }
        }
    }

    fn operation(&self, value: Value, op: Op, at: At) -> String {
        let values = &self.values;
        let args = &self.values.f[value].args;
        let stays_scalar = |index: usize| match op.vector() {
            Vector::SameOrScalar | Vector::WithScalar(_) => index == 1 && !values.differs(args[1]),
            Vector::Same | Vector::Each(_) | Vector::Whole(_) | Vector::Lanes => {
                op == Op::Select && index == 0 && !values.differs(args[0])
            }
        };
        if let Some(id) = values.wide_id(args[0], at.row).filter(|_| op == Op::ZExt) {
            return id;
        }
        if !values.shape(value).is_vector() {
            let operands: Vec<_> = args.iter().map(|&arg| (values.own(arg, at), Held::Scalar)).collect();
            return self.apply(value, op, &operands);
        }
        let operand = |(index, &arg)| match stays_scalar(index) {
            true => (values.own(arg, at), Held::Scalar),
            false => (values.vector(arg, at), Held::Vector),
        };
        self.apply(value, op, &args.iter().enumerate().map(operand).collect::<Vec<_>>())
    }

    /// An operation on operands that are already in C, each a scalar or a whole vector.
    fn apply(&self, value: Value, op: Op, operands: &[(String, Held)]) -> String {
        let f = self.values.f;
        let ty = f[value].args.last().map_or(Type::Void, |&arg| f[arg].ty);
        let result = f[value].ty;
        let fill = |template, suffix: &str, held| {
            let part =
                |(text, own): &(String, Held)| format!("{text}{}", if *own == Held::Vector { suffix } else { "" });
            expand(template, &operands.iter().map(part).collect::<Vec<_>>(), ty, result, held)
        };
        let template = match op.vector() {
            _ if operands[0].1 == Held::Scalar => return fill(op.scalar(), "", Held::Scalar),
            Vector::Whole(template) | Vector::WithScalar(template) => return fill(template, "", Held::Vector),
            Vector::Lanes => {
                let types = lanes_types(ty);
                let arrays =
                    operands.iter().enumerate().map(|(i, (text, _))| format!("LANES_OF({types}) in{i} = {{{text}}}; "));
                let lanes: Vec<String> = (0..operands.len()).map(|i| format!("in{i}.lane[lane]")).collect();
                let each = expand(op.scalar(), &lanes, ty, result, Held::Scalar);
                return format!(
                    "({{ {}FROM_LANES({}, ALL_LANES, {each}); }})",
                    arrays.collect::<String>(),
                    lanes_types(result)
                );
            }
            Vector::Each(template) => template,
            Vector::Same | Vector::SameOrScalar => op.scalar(),
        };
        match result.bits() {
            64 => {
                let [low, high] = [".low", ".high"].map(|half| fill(template, half, Held::Register));
                format!("({}){{{low}, {high}}}", c_type(result, Held::Vector))
            }
            _ => fill(template, "", Held::Register),
        }
    }

    /// GCC moves arithmetic across a change of the rounding mode, unless its operands and its result are pinned. This
    /// gives copies of the operands, and the statements that declare them and that pin them.
    fn pinned(&self, value: Value, at: At) -> (Vec<String>, String, String) {
        let f = self.values.f;
        let shape = self.values.shape(value);
        let mut names = Vec::new();
        let mut declarations = String::new();
        let mut pins = String::new();
        for (index, &arg) in f[value].args.iter().enumerate() {
            declarations +=
                &format!("{} pinned{index} = {}; ", c_type(f[arg].ty, held(shape)), self.values.like(arg, shape, at));
            pins += &format!("PIN(pinned{index}); ");
            names.push(format!("pinned{index}"));
        }
        (names, declarations, pins)
    }

    fn rounded(&self, value: Value, op: Op, rounding: Rounding, at: At) -> String {
        let (names, declarations, pins) = self.pinned(value, at);
        let operands: Vec<_> = names.into_iter().map(|name| (name, held(self.values.shape(value)))).collect();
        let mode = rounding_name(rounding);
        let ty = self.type_of(value);
        let result = self.apply(value, op, &operands);
        let keep = if self.source.unit.rounds_before_flushing { "keep_tiny_results(); " } else { "" };
        format!(
            "({{ {declarations}u64 before = set_rounding({mode}); {keep}{pins}{ty} result = {result}; PIN(result); \
             restore_rounding(before); result; }})"
        )
    }

    /// Only on the scalar path.
    fn raised(&self, value: Value, op: Op, rounding: Rounding, result: Type) -> String {
        let f = self.values.f;
        let (names, declarations, pins) = self.pinned(value, At::default());
        let mode = rounding_name(rounding);
        let ty = c_type(result, Held::Scalar);
        let result = expand(op.scalar(), &names, f[f[value].args[0]].ty, result, Held::Scalar);
        format!(
            "({{ {declarations}u64 before = set_rounding({mode}); take_exceptions(); {pins}{ty} result = {result}; \
             PIN(result); u32 raised = take_exceptions(); restore_rounding(before); raised; }})"
        )
    }
}
