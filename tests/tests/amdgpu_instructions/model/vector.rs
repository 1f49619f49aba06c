//! Runs the vector unit's arithmetic, with its modifiers.

use super::lanes::{Fetch, dpp};
use super::{LANES, Leeway, Wave};
use crate::definitions::{Definition, Operands, Type, Value, field, ones};
use crate::float::{Interval, Unit};
use crate::softfloat::{Format, HALF, SINGLE};
use crate::syntax::{EXEC, Line, Operand, Place};

/// Some bits of a register, or of two.
#[derive(Clone, Copy)]
struct Part {
    first: u32,
    bits: u32,
}

struct Source {
    operand: Operand,
    ty: Type,
    part: Option<Part>,
    /// The sign bits of a pair of halves that are inverted.
    flips: u64,
}

/// One computation in each lane. A packed instruction has two.
struct Step<'a> {
    sources: Vec<Source>,
    part: Part,
    /// What becomes of the destination's other bits, in SDWA's words.
    unused: &'a str,
}

fn half(is_upper: bool) -> Part {
    Part { first: 16 * u32::from(is_upper), bits: 16 }
}

fn selected(line: &Line, key: &str) -> Option<Part> {
    let (size, number) = line.text(key)?.split_once('_').unwrap_or(("DWORD", "0"));
    let bits = [("BYTE", 8), ("WORD", 16)].iter().find(|(name, _)| *name == size).map_or(32, |(_, bits)| *bits);
    Some(Part { first: bits * number.parse::<u32>().unwrap(), bits })
}

fn sources(line: &Line, definition: &Definition) -> Vec<Source> {
    let destinations = usize::from(!line.name.contains("cmpx")) + usize::from(definition.carries);
    let operands = line.operands[destinations..].iter().copied().chain([Operand::plain(line.place(0))]);
    let source = |(index, (operand, &ty))| {
        let flag = |key| line.flag(key, index).unwrap_or(false);
        let is_half = line.name.contains("_mix") && flag("op_sel_hi");
        let ty = if is_half { Type::Float(16) } else { ty };
        let mut part = selected(line, &format!("src{index}_sel"));
        if ty.bits() == 16 && flag("op_sel") {
            part = Some(half(true));
        }
        let is_pair = line.name.contains("dot2_f32");
        let signs = if ty == Type::Halves { [0x8000, 0x8000_0000] } else { [0x8000_0000, 0] };
        let flips =
            if is_pair { signs[0] * u64::from(flag("neg_lo")) + signs[1] * u64::from(flag("neg_hi")) } else { 0 };
        Source { operand, ty, part, flips }
    };
    operands.zip(&definition.operands).enumerate().map(source).collect()
}

fn packed_step<'a>(line: &Line, definition: &Definition, is_upper: bool) -> Step<'a> {
    let [select, negate] = if is_upper { ["op_sel_hi", "neg_hi"] } else { ["op_sel", "neg_lo"] };
    let mut sources = sources(line, definition);
    for (index, source) in sources.iter_mut().enumerate() {
        source.part = Some(half(line.flag(select, index).unwrap_or(is_upper)));
        source.operand.is_negated = line.flag(negate, index).unwrap_or(false);
    }
    Step { sources, part: half(is_upper), unused: "UNUSED_PRESERVE" }
}

fn steps<'a>(line: &Line<'a>, definition: &Definition) -> Vec<Step<'a>> {
    if line.name.starts_with("v_pk_") {
        return [false, true].map(|is_upper| packed_step(line, definition, is_upper)).into();
    }
    let is_upper = line.name.contains("mixhi") || line.flag("op_sel", definition.operands.len()) == Some(true);
    let bits = definition.result.bits();
    let usual = if bits == 16 { half(is_upper) } else { Part { first: 0, bits } };
    let part = selected(line, "dst_sel").unwrap_or(usual);
    vec![Step {
        sources: sources(line, definition),
        part,
        unused: line.text("dst_unused").unwrap_or("UNUSED_PRESERVE"),
    }]
}

/// Applies the mode and the output modifiers.
fn finish(line: &Line, unit: Unit, interval: Interval) -> Interval {
    let mut interval = unit.result(interval);
    let factor = line.number("mul").map(|factor| factor as f64).or(line.number("div").map(|_| 0.5));
    if let Some(factor) = factor.filter(|_| unit.flushes_results() && !unit.mode.is_ieee()) {
        interval = unit.result(interval.map(|value| unit.round(value * factor))).with_either_zero();
    }
    if line.has("clamp") {
        let clamp = |value: f64| if value.is_nan() && unit.mode.clamps_nan() { 0.0 } else { value.clamp(0.0, 1.0) };
        interval = interval.map(clamp).with_either_zero();
    }
    interval
}

impl Wave {
    pub(super) fn vector(&mut self, line: &Line, definition: &Definition) {
        let steps = steps(line, definition);
        let fetches = dpp(self, line);
        let mut results = Vec::with_capacity(2 * LANES);
        for lane in self.active_lanes().filter(|&lane| fetches[lane] != Fetch::Skip) {
            results.extend(steps.iter().map(|step| (lane, step, self.compute(definition, step, lane, fetches[lane]))));
        }
        let mut mask = 0;
        for (lane, step, value) in results {
            if let Value::Integer(exact) = value {
                let place = if definition.carries { definition.result.bits() } else { 0 };
                mask |= (exact >> place & 1) << lane;
            }
            if definition.result != Type::Bit {
                self.write(line, definition, step, lane, value);
            }
        }
        if line.name.contains("cmpx") {
            self.scalars[EXEC] = mask as u32;
        } else if definition.carries || definition.result == Type::Bit {
            self.set_registers(line.place(definition.carries.into()), 0, 1, mask as u128);
        }
    }

    fn compute(&self, definition: &Definition, step: &Step, lane: usize, fetch: Fetch) -> Value {
        let format = definition.result.format().or(definition.operands[0].format()).unwrap_or(SINGLE);
        let mut operands = Operands { integers: [0; 3], reals: [0.0; 3], unit: self.unit(format) };
        for (index, source) in step.sources.iter().enumerate() {
            let read = |lane| self.bits(source.operand.place, lane, source.ty);
            let bits = match fetch {
                _ if source.ty == Type::Bit => read(lane) >> lane,
                _ if index > 0 => read(lane),
                Fetch::Lane(other) => read(other),
                Fetch::Zero => 0,
                Fetch::Undefined | Fetch::Skip => return Value::Open,
            };
            let integer = source.modified(bits);
            operands.integers[index] = integer;
            operands.reals[index] = source.ty.format().map_or(0.0, |format| self.unit(format).operand(integer as u64));
        }
        (definition.compute)(operands)
    }

    fn write(&mut self, line: &Line, definition: &Definition, step: &Step, lane: usize, value: Value) {
        let destination = line.place(0);
        let ty = definition.result;
        let Part { first, bits } = step.part;
        let mut allow = |first, bits, allowed: Option<(Format, Interval)>| {
            self.leeways.push(Leeway { register: destination.register(), lane, first, bits, allowed });
        };
        let mode = self.mode;
        let mut result = 0;
        match value {
            Value::Integer(exact) => result = if line.has("clamp") { ty.saturate(exact) } else { exact },
            Value::Real(interval) => {
                let unit = Unit { format: ty.format().unwrap(), mode };
                let interval = finish(line, unit, interval);
                result = unit.bits(interval.low, "near").into();
                allow(first, bits, Some((unit.format, interval)));
            }
            Value::Halves([low, high]) => {
                allow(0, 16, Some((HALF, low)));
                allow(16, 16, Some((HALF, high)));
            }
            Value::Open => allow(0, bits.max(32), None),
        }
        self.insert(destination, lane, step, result);
    }

    fn insert(&mut self, destination: Place, lane: usize, step: &Step, result: i128) {
        let Part { first, bits } = step.part;
        let count = bits.div_ceil(32) as usize;
        let mut whole = field(result, 0, bits.into(), step.unused == "UNUSED_SEXT") << first;
        if step.unused == "UNUSED_PRESERVE" {
            whole |= self.registers(destination, lane, count) as i128 & !(ones(bits.into()) << first);
        }
        self.set_registers(destination, lane, count, whole as u128);
    }
}

impl Source {
    fn modified(&self, bits: u64) -> i128 {
        let mut value = i128::from(bits ^ self.flips);
        if let Some(Part { first, bits }) = self.part {
            value = field(value, first.into(), bits.into(), self.operand.extends_sign);
        }
        let sign = 1 << (self.ty.bits() - 1);
        if self.operand.is_absolute {
            value &= !sign;
        }
        if self.operand.is_negated {
            value ^= sign;
        }
        self.ty.wrap(value)
    }
}
