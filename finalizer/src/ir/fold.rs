//! Local rewrites that make an operation cheaper, or give equal values one form.

use super::{Builder, Kind, Leaf, Op, Type, Value, WaveOp};

impl Builder<'_> {
    /// Something better than this operation, if there is anything.
    pub fn fold(&mut self, op: Op, ty: Type, args: &[Value]) -> Option<Value> {
        if let Some(a) = self.f.as_const(args[0])
            && let Some(b) = self.f.as_const(*args.last()?)
            && let Some(bits) = op.evaluate(self.ty(args[0]), a, b)
        {
            return Some(self.constant(ty, bits));
        }
        match *args {
            [a] => self.fold_unary(op, ty, a),
            [a, b] if op.is_commutative() && self.f.as_const(a).is_some() => Some(self.op(op, [b, a])),
            [a, b] => match self.f.as_const(b) {
                Some(constant) => self.fold_packed(op, a, constant).or_else(|| self.fold_constant(op, a, constant)),
                None => self.fold_binary(op, a, b),
            },
            [condition, a, b] if op == Op::Select => self.fold_select(condition, a, b),
            _ => None,
        }
    }

    /// The operation that gave a value, its first operand, and its second if that is a constant.
    fn parts(&self, value: Value) -> Option<(Op, Value, Option<u64>)> {
        let (op, args) = self.f.as_op(value)?;
        Some((op, args[0], args.get(1).and_then(|&arg| self.f.as_const(arg))))
    }

    /// The condition and the two constants of a choice between constants.
    fn choice(&self, value: Value) -> Option<(Value, u64, u64)> {
        match self.f.as_op(value)? {
            (Op::Select, &[condition, a, b]) => Some((condition, self.f.as_const(a)?, self.f.as_const(b)?)),
            _ => None,
        }
    }

    fn fold_unary(&mut self, op: Op, ty: Type, a: Value) -> Option<Value> {
        match (op, self.f[a].kind) {
            (
                Op::Bitcast,
                Kind::Leaf(leaf @ (Leaf::Kernarg(_, super::Width::Word | super::Width::Double) | Leaf::Undef)),
            ) => {
                return Some(self.leaf(leaf, ty));
            }
            (Op::Trunc, Kind::Wave(WaveOp::Join)) => return Some(self.f[a].args[0]),
            (_, Kind::Op(_)) => {}
            _ => return None,
        }
        match (op, self.parts(a)?) {
            (Op::Bitcast, (Op::Bitcast, inner, _))
            | (Op::Not, (Op::Not, inner, _))
            | (Op::Trunc, (Op::SExt | Op::ZExt, inner, _)) => Some(inner),
            (Op::FromHalf, (Op::ToHalf, inner, _)) => Some(self.op(Op::NearestHalf, [inner])),
            (Op::ToHalf, (Op::NearestHalf, inner, _)) => Some(self.convert(Op::ToHalf, ty, inner)),
            (Op::NearestHalf, (Op::NearestHalf | Op::FromHalf, ..)) => Some(a),
            // OpenCL's `int i = get_global_id(0)` is an ID that is extended, offset and cut down again.
            (Op::Trunc, (arithmetic @ (Op::Add | Op::Sub | Op::Mul), ..)) => {
                let wide = [0, 1].map(|operand| self.f[a].args[operand]);
                wide.iter().any(|&part| matches!(self.parts(part), Some((Op::SExt | Op::ZExt, ..)))).then(|| {
                    let narrow = wide.map(|part| self.convert(Op::Trunc, ty, part));
                    self.op(arithmetic, narrow)
                })
            }
            (Op::Trunc, (Op::Shl, inner, Some(by @ ..32)))
                if matches!(self.parts(inner), Some((Op::SExt | Op::ZExt, ..))) =>
            {
                let narrow = self.convert(Op::Trunc, ty, inner);
                Some(self.imm(Op::Shl, narrow, by))
            }
            _ => None,
        }
    }

    fn fold_binary(&mut self, op: Op, a: Value, b: Value) -> Option<Value> {
        match op {
            Op::And | Op::Or | Op::UMin | Op::UMax | Op::SMin | Op::SMax if a == b => Some(a),
            // Spelled this way, it would keep the agent from cutting the grid as it likes.
            Op::Add => self.absolute_id(a, b).or_else(|| self.absolute_id(b, a)).map(|id| self.leaf(id, Type::I32)),
            Op::Sub | Op::Xor if a == b => Some(self.constant(self.ty(a), 0)),
            Op::Eq | Op::ULt | Op::SLt if a == b => Some(self.constant(Type::Bool, (op == Op::Eq).into())),
            _ => None,
        }
    }

    /// The ID that is `origin + local`, if those are a group's ID times its size, and the local ID.
    fn absolute_id(&self, origin: Value, local: Value) -> Option<Leaf> {
        let (Leaf::LocalId(dimension), (Op::Mul, factors)) = (self.f.as_leaf(local)?, self.f.as_op(origin)?) else {
            return None;
        };
        let has = |leaf| factors.iter().any(|&factor| self.f.as_leaf(factor) == Some(leaf));
        (has(Leaf::GroupId(dimension)) && has(Leaf::GroupSize(dimension))).then_some(Leaf::AbsoluteId(dimension))
    }

    fn fold_constant(&mut self, op: Op, a: Value, c: u64) -> Option<Value> {
        let ty = self.ty(a);
        let bits = u64::from(ty.bits());
        let ones = ty.ones();
        Some(match (op, self.parts(a)) {
            (Op::Add | Op::Or | Op::Xor | Op::Shl | Op::UShr | Op::SShr | Op::UDiv | Op::SDiv, _) if c == 0 => a,
            (Op::Mul | Op::SDiv, _) if c == 1 => a,
            (Op::And, Some((Op::ToHalf, ..))) if c == 0xffff => a,
            (Op::And, _) if c == ones => a,
            (Op::And | Op::Mul, _) if c == 0 => self.constant(ty, 0),
            (Op::Or, _) if c == ones => self.constant(ty, ones),
            (Op::Xor, _) if c == ones => self.op(Op::Not, [a]),
            (Op::Sub, _) => self.imm(Op::Add, a, c.wrapping_neg()),
            (Op::Shl | Op::UShr | Op::SShr, _) if c >= bits => self.imm(op, a, c % bits),
            (Op::Mul, _) if c.is_power_of_two() => self.imm(Op::Shl, a, c.ilog2().into()),
            (Op::UDiv, _) if c.is_power_of_two() => self.imm(Op::UShr, a, c.ilog2().into()),
            (Op::UDiv, _) => self.imm(Op::UDivConst, a, c),
            (Op::SDiv, _) if c == ones => self.negate(a),
            (Op::SDiv, _) => self.imm(Op::SDivConst, a, c),
            (Op::Add, Some((Op::Add, inner, Some(first)))) => self.imm(Op::Add, inner, first.wrapping_add(c)),
            (Op::And, Some((Op::And, inner, Some(first)))) => self.imm(Op::And, inner, first & c),
            // Compilers write these three for what is really an addition or an extension, and those keep a stride.
            (Op::Or, _) if ty.is_int() && c.ilog2() < self.f.trailing_zeros(a) => self.imm(Op::Add, a, c),
            (Op::And, _) if ty == Type::I64 && c == u64::from(u32::MAX) => {
                let low = self.convert(Op::Trunc, Type::I32, a);
                self.convert(Op::ZExt, ty, low)
            }
            (Op::SShr, Some((Op::Shl, inner, Some(32)))) if c <= 32 => {
                let low = self.convert(Op::Trunc, Type::I32, inner);
                let extended = self.convert(Op::SExt, ty, low);
                self.imm(Op::Shl, extended, 32 - c)
            }
            // A condition that went through an integer.
            (Op::Eq | Op::SLt | Op::And, Some((Op::Select, ..))) => {
                let (condition, yes, no) = self.choice(a)?;
                let [yes, no] = [yes, no].map(|bits| {
                    let arm = self.constant(ty, bits);
                    self.imm(op, arm, c)
                });
                self.op(Op::Select, [condition, yes, no])
            }
            _ => return None,
        })
    }

    fn fold_select(&mut self, condition: Value, a: Value, b: Value) -> Option<Value> {
        if let Some(holds) = self.f.as_const(condition) {
            return Some(if holds != 0 { a } else { b });
        }
        if a == b || self.f.is_undef(b) {
            return Some(a);
        }
        if self.f.is_undef(a) {
            return Some(b);
        }
        // Where the two are equal, the second is as good as the first.
        if matches!(self.f.as_op(condition), Some((Op::Eq, sides)) if sides == [a, b] || sides == [b, a]) {
            return Some(b);
        }
        if let Some((Op::Not, inner, _)) = self.parts(condition) {
            return Some(self.op(Op::Select, [inner, b, a]));
        }
        (self.ty(a) == Type::Bool).then(|| {
            let unless = self.op(Op::Not, [condition]);
            match (self.f.as_const(a), self.f.as_const(b)) {
                (Some(1), _) => self.op(Op::Or, [condition, b]),
                (_, Some(1)) => self.op(Op::Or, [unless, a]),
                _ => {
                    let arms = [self.op(Op::And, [condition, a]), self.op(Op::And, [unless, b])];
                    self.op(Op::Or, arms)
                }
            }
        })
    }
}
