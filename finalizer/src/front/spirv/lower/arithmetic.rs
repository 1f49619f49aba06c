//! The core instructions that work element by element.

use super::Parts;
use super::body::Body;
use crate::Result;
use crate::front::spirv::instruction::{Instruction, Opcode};
use crate::front::spirv::types::Scalar;
use crate::front::spirv::unsupported;
use crate::ir::{Builder, Math, Op, Value};
use gangway_code_object::Target;

impl Body<'_, '_> {
    pub fn arithmetic(&mut self, inst: &Instruction) -> Result<Parts> {
        // Any instruction that we do not know comes here, and its words need not be values.
        let ids = inst.from(2);
        if !(1..=2).contains(&ids.len()) {
            return unsupported("this instruction");
        }
        self.elementwise(ids, |this, values, scalars| {
            let result = match scalars[0] {
                Scalar::Bool => logic(&mut this.b, inst.opcode, values),
                Scalar::Int(bits) => integer(&mut this.b, inst.opcode, values, bits),
                Scalar::Pointer(_) => integer(&mut this.b, inst.opcode, values, 64),
                Scalar::Float(16) => return unsupported("arithmetic on half"),
                Scalar::Float(_) => this.float(inst.opcode, values),
            };
            result.map_or_else(|| unsupported("this instruction, on these operands,"), Ok)
        })
    }

    /// `x * y + z`, fused where that is fast.
    pub fn multiply_add(&mut self, [x, y, z]: [Value; 3]) -> Value {
        if self.lowering.options.target != Target::Portable {
            return self.b.op(Op::Fma, [x, y, z]);
        }
        let product = self.b.op(Op::FMul, [x, y]);
        self.b.op(Op::FAdd, [product, z])
    }

    fn float(&mut self, opcode: Opcode, values: &[Value]) -> Option<Value> {
        use Opcode::*;
        let b = &mut self.b;
        Some(match (opcode, values) {
            (FNegate, &[x]) => b.op(Op::FNeg, [x]),
            (FAdd, &[x, y]) => b.op(Op::FAdd, [x, y]),
            (FSub, &[x, y]) => b.op(Op::FSub, [x, y]),
            (FMul | VectorTimesScalar, &[x, y]) => b.op(Op::FMul, [x, y]),
            (FDiv, &[x, y]) => b.op(Op::FDiv, [x, y]),
            (FRem, &[x, y]) => b.math(Math::Fmod, &[x, y]),
            (FMod, &[x, y]) => {
                let rest = b.math(Math::Fmod, &[x, y]);
                let (like_divisor, sum) = (b.copy_sign(rest, y), b.op(Op::FAdd, [rest, y]));
                let agrees = b.op(Op::FEq, [like_divisor, rest]);
                b.select(agrees, like_divisor, sum)
            }
            (_, &[x]) => classify(b, opcode, x)?,
            (_, &[x, y]) => compare_floats(b, opcode, x, y)?,
            _ => return None,
        })
    }
}

pub fn classify(b: &mut Builder, opcode: Opcode, x: Value) -> Option<Value> {
    let (size, infinity) = (b.op(Op::FAbs, [x]), b.float(b.ty(x), f64::INFINITY));
    Some(match opcode {
        Opcode::IsNan => compare_floats(b, Opcode::FUnordNotEqual, x, x)?,
        Opcode::IsInf => b.op(Op::FEq, [size, infinity]),
        Opcode::IsFinite => b.op(Op::FLt, [size, infinity]),
        Opcode::IsNormal => {
            let is_tiny = b.is_below_normal(x, 1.0);
            let sides = [b.not(is_tiny), b.op(Op::FLt, [size, infinity])];
            b.op(Op::And, sides)
        }
        Opcode::SignBitSet => {
            let bits = b.bits(x);
            b.imm(Op::SLt, bits, 0)
        }
        _ => return None,
    })
}

fn compare_floats(b: &mut Builder, opcode: Opcode, x: Value, y: Value) -> Option<Value> {
    use Opcode::*;
    // Each comparison that holds for NaN is the opposite of one that does not.
    let holds = match opcode {
        FOrdEqual | FUnordNotEqual => b.op(Op::FEq, [x, y]),
        FOrdNotEqual | LessOrGreater | FUnordEqual => b.differ(x, y),
        FOrdLessThan | FUnordGreaterThanEqual => b.op(Op::FLt, [x, y]),
        FOrdGreaterThan | FUnordLessThanEqual => b.op(Op::FLt, [y, x]),
        FOrdLessThanEqual | FUnordGreaterThan => b.op(Op::FLe, [x, y]),
        FOrdGreaterThanEqual | FUnordLessThan => b.op(Op::FLe, [y, x]),
        Ordered | Unordered => {
            let numbers = [x, y].map(|value| b.op(Op::FEq, [value, value]));
            b.op(Op::And, numbers)
        }
        _ => return None,
    };
    let is_opposite = matches!(
        opcode,
        FUnordNotEqual
            | FUnordEqual
            | FUnordGreaterThanEqual
            | FUnordLessThanEqual
            | FUnordGreaterThan
            | FUnordLessThan
            | Unordered
    );
    Some(if is_opposite { b.not(holds) } else { holds })
}

fn logic(b: &mut Builder, opcode: Opcode, values: &[Value]) -> Option<Value> {
    use Opcode::*;
    Some(match (opcode, values) {
        (LogicalNot, &[x]) => b.not(x),
        (LogicalAnd | BitwiseAnd, &[x, y]) => b.op(Op::And, [x, y]),
        (LogicalOr | BitwiseOr, &[x, y]) => b.op(Op::Or, [x, y]),
        (LogicalNotEqual | BitwiseXor | INotEqual, &[x, y]) => b.op(Op::Xor, [x, y]),
        (LogicalEqual | IEqual, &[x, y]) => {
            let differ = b.op(Op::Xor, [x, y]);
            b.not(differ)
        }
        _ => return None,
    })
}

fn integer(b: &mut Builder, opcode: Opcode, values: &[Value], bits: u32) -> Option<Value> {
    use Opcode::*;
    let (x, y) = (values[0], *values.last()?);
    let y = b.resize(b.ty(x), y, false);
    let signed = |b: &mut Builder| [x, y].map(|value| b.extend_low(value, bits, true));
    let compare = |b: &mut Builder, op, [first, second]: [Value; 2], is_opposite| {
        let holds = b.op(op, [first, second]);
        Some(if is_opposite { b.not(holds) } else { holds })
    };
    let result = match (opcode, values.len()) {
        (SNegate, 1) => b.negate(x),
        (Not, 1) => b.not(x),
        (BitCount, 1) => b.op(Op::CountOnes, [x]),
        (BitReverse, 1) => {
            let reversed = b.op(Op::ReverseBits, [x]);
            b.imm(Op::UShr, reversed, (b.ty(x).bits() - bits).into())
        }
        (_, 1) => return None,
        (IAdd, _) => b.op(Op::Add, [x, y]),
        (ISub, _) => b.op(Op::Sub, [x, y]),
        (IMul, _) => b.op(Op::Mul, [x, y]),
        (UDiv, _) => b.op(Op::UDiv, [x, y]),
        (UMod, _) => b.remainder(x, y, false),
        (BitwiseAnd, _) => b.op(Op::And, [x, y]),
        (BitwiseOr, _) => b.op(Op::Or, [x, y]),
        (BitwiseXor, _) => b.op(Op::Xor, [x, y]),
        (ShiftLeftLogical, _) => b.op(Op::Shl, [x, y]),
        (ShiftRightLogical, _) => b.op(Op::UShr, [x, y]),
        (IEqual | PtrEqual | INotEqual | PtrNotEqual, _) => {
            return compare(b, Op::Eq, [x, y], matches!(opcode, INotEqual | PtrNotEqual));
        }
        (ULessThan | UGreaterThanEqual, _) => return compare(b, Op::ULt, [x, y], opcode != ULessThan),
        (UGreaterThan | ULessThanEqual, _) => return compare(b, Op::ULt, [y, x], opcode != UGreaterThan),
        _ => match (opcode, signed(b)) {
            (ShiftRightArithmetic, [x, _]) => b.op(Op::SShr, [x, y]),
            (SDiv, operands) => b.op(Op::SDiv, operands),
            (SRem, [x, y]) => b.remainder(x, y, true),
            (SMod, [x, y]) => {
                let rest = b.remainder(x, y, true);
                let (signs, sum) = (b.op(Op::Xor, [rest, y]), b.op(Op::Add, [rest, y]));
                let (differ, is_zero) = (b.imm(Op::SLt, signs, 0), b.imm(Op::Eq, rest, 0));
                let moved = b.select(differ, sum, rest);
                b.select(is_zero, rest, moved)
            }
            (SLessThan | SGreaterThanEqual, operands) => return compare(b, Op::SLt, operands, opcode != SLessThan),
            (SGreaterThan | SLessThanEqual, [x, y]) => return compare(b, Op::SLt, [y, x], opcode != SGreaterThan),
            _ => return None,
        },
    };
    Some(b.extend_low(result, bits, false))
}
