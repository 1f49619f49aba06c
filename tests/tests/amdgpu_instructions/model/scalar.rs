//! Runs the scalar unit's instructions.

use super::Wave;
use crate::definitions::{Definition, Operands, Scc, Type, Value, ones};
use crate::softfloat::SINGLE;
use crate::syntax::{EXEC, Line, Place};

impl Wave {
    pub(super) fn scalar(&mut self, line: &Line, definition: &Definition) {
        let has_destination = definition.result != Type::Bit;
        let writes_exec = line.name.contains("exec");
        let written = line.operands[usize::from(has_destination)..].iter().map(|operand| operand.place);
        let mut places = written.chain([if writes_exec { Place::Scalar(EXEC) } else { line.place(0) }]);
        let mut integers = [0; 3];
        for (integer, &ty) in integers.iter_mut().zip(&definition.operands) {
            let place = if ty == Type::Bit { Place::Scc } else { places.next().unwrap() };
            *integer = ty.wrap(self.bits(place, 0, ty).into());
        }
        let operands = Operands { integers, reals: [0.0; 3], unit: self.unit(SINGLE) };
        let Value::Integer(exact) = (definition.compute)(operands) else { panic!("{} gives a float", line.name) };
        let mut result = definition.result.wrap(exact);
        self.scc = match definition.scc {
            Scc::Kept => self.scc,
            Scc::NonZero => result != 0,
            Scc::Overflow => result != exact,
            Scc::Test(test) => test(integers),
        };
        if writes_exec {
            let before = std::mem::replace(&mut self.scalars[EXEC], result as u32);
            if line.name.contains("saveexec") {
                result = before.into();
            }
        }
        if has_destination {
            self.set_registers(line.place(0), 0, definition.result.bits() as usize / 32, result as u128);
        }
    }

    pub(super) fn reach_mode(&mut self, line: &Line) {
        let [first, count] = match line.name {
            "s_round_mode" => [0, 4],
            "s_denorm_mode" => [4, 4],
            _ => {
                let range = line.modifiers[0].strip_prefix("hwreg(HW_REG_MODE,").unwrap().trim_end_matches(')');
                <[&str; 2]>::from(range.split_once(',').unwrap()).map(|number| number.parse().unwrap())
            }
        };
        let mask = (ones(count) as u32) << first;
        if line.name == "s_getreg_b32" {
            self.set_registers(line.place(0), 0, 1, ((self.mode.0 & mask) >> first).into());
        } else {
            self.mode.0 = self.mode.0 & !mask | self.word(line.place(0), 0) << first & mask;
        }
    }
}
