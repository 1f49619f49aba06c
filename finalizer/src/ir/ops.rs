//! The operation table: each pure operation's types, its value on constants, and its C on both paths.
//!
//! In the C, `$0`, `$1` and `$2` are the operands. `$T` is the C type of the last of them, `$S` and `$U` are the signed
//! and unsigned integers of its width, and `$B` is that width. `$R` is the result's type and `$Q` its signed form.
//! These name scalars or vectors as the path requires, so `sqrt_$T` finds the right helper in the headers.

use super::{Type, half_as_float};
use serde::{Deserialize, Serialize};

/// The C of an operation on vectors.
#[derive(Clone, Copy)]
pub enum Vector {
    /// The scalar form, on each register of the operands.
    Same,
    /// The same, and the second operand may stay a scalar.
    SameOrScalar,
    /// This form, on each register.
    Each(&'static str),
    /// This form on whole values, of which a 64-bit one is a pair of registers.
    Whole(&'static str),
    /// The same, with a scalar for the second operand.
    WithScalar(&'static str),
    /// None: the scalar form runs for each lane.
    Lanes,
}

/// Which types an operation takes and gives. Unless it says otherwise, they are all one type.
#[derive(Clone, Copy)]
enum Signature {
    Int(usize),
    /// Integers or conditions.
    Bits(usize),
    Float(usize),
    CompareInts,
    CompareFloats,
    Select,
    Convert(fn(Type, Type) -> bool),
}

/// Constant operands of an operation, with the type of the first.
#[derive(Clone, Copy)]
struct Constants {
    ty: Type,
    a: u64,
    b: u64,
}

impl Constants {
    fn signed(self) -> (i64, i64) {
        (self.ty.signed(self.a), self.ty.signed(self.b))
    }

    fn shift(self) -> u64 {
        self.b % u64::from(self.ty.bits())
    }
}

struct Row {
    signature: Signature,
    evaluate: Option<fn(Constants) -> u64>,
    scalar: &'static str,
    vector: Vector,
}

macro_rules! operations {
    ($($(#[$doc:meta])* $name:ident: $signature:expr, $scalar:literal, $vector:expr $(, $evaluate:expr)?;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
        pub enum Op {
            $($(#[$doc])* $name,)*
        }

        impl Op {
            fn row(self) -> Row {
                use {Signature::*, Vector::*};
                match self {
                    $(Op::$name => Row {
                        signature: $signature,
                        evaluate: operations!(@optional $($evaluate)?),
                        scalar: $scalar,
                        vector: $vector,
                    },)*
                }
            }
        }
    };
    (@optional) => { None };
    (@optional $evaluate:expr) => { Some($evaluate) };
}

operations! {
    Add: Int(2), "$0 + $1", Same, |c| c.a.wrapping_add(c.b);
    Sub: Int(2), "$0 - $1", Same, |c| c.a.wrapping_sub(c.b);
    Mul: Int(2), "$0 * $1", Same, |c| c.a.wrapping_mul(c.b);
    UMulHigh: Int(2), "umulhigh_$T($0, $1)", Same, |c| ((u128::from(c.a) * u128::from(c.b)) >> c.ty.bits()) as u64;
    SMulHigh: Int(2), "smulhigh_$T($0, $1)", Same,
        |c| ((i128::from(c.signed().0) * i128::from(c.signed().1)) >> c.ty.bits()) as u64;
    /// Division by zero gives the dividend.
    UDiv: Int(2), "udiv_$T($0, $1)", Whole("udiv_$T($0, $1)"), |c| c.a.checked_div(c.b).unwrap_or(c.a);
    /// Division by zero gives the dividend, and overflow wraps.
    SDiv: Int(2), "sdiv_$T($0, $1)", Whole("sdiv_$T($0, $1)"),
        |c| if c.b == 0 { c.a } else { c.signed().0.wrapping_div(c.signed().1) as u64 };
    /// The same two for `I32`, where many work-items have one divisor, which is often a power of two.
    UDivShared: Int(2), "udiv_shared_$T($0, $1)", WithScalar("udiv_shared_$T($0, $1)");
    SDivShared: Int(2), "sdiv_shared_$T($0, $1)", WithScalar("sdiv_shared_$T($0, $1)");
    /// Division by a constant other than 0, which GCC turns into a multiplication.
    UDivConst: Int(2), "$0 / $1", SameOrScalar, |c| c.a.checked_div(c.b).unwrap_or(c.a);
    /// Division by a constant other than 0 and -1.
    SDivConst: Int(2), "($T)(($S)$0 / ($S)$1)", Same, |c| c.signed().0.checked_div(c.signed().1).unwrap_or(0) as u64;
    UMin: Int(2), "umin_$T($0, $1)", Same, |c| c.a.min(c.b);
    UMax: Int(2), "umax_$T($0, $1)", Same, |c| c.a.max(c.b);
    SMin: Int(2), "smin_$T($0, $1)", Same, |c| c.signed().0.min(c.signed().1) as u64;
    SMax: Int(2), "smax_$T($0, $1)", Same, |c| c.signed().0.max(c.signed().1) as u64;

    And: Bits(2), "$0 & $1", Same, |c| c.a & c.b;
    Or: Bits(2), "$0 | $1", Same, |c| c.a | c.b;
    Xor: Bits(2), "$0 ^ $1", Same, |c| c.a ^ c.b;
    Not: Bits(1), "NOT_$B($0)", Each("($T)~$0"), |c| !c.a;
    /// Shifts count modulo the width.
    Shl: Int(2), "$0 << ($1 & ($B - 1))", SameOrScalar, |c| c.a << c.shift();
    UShr: Int(2), "$0 >> ($1 & ($B - 1))", SameOrScalar, |c| c.a >> c.shift();
    SShr: Int(2), "($T)(($S)$0 >> ($1 & ($B - 1)))", SameOrScalar, |c| (c.signed().0 >> c.shift()) as u64;
    CountOnes: Int(1), "count_ones_$T($0)", Same, |c| c.a.count_ones().into();
    /// The width for zero.
    LeadingZeros: Int(1), "leading_zeros_$T($0)", Same, |c| (c.a.leading_zeros() - (64 - c.ty.bits())).into();
    ReverseBits: Int(1), "reverse_bits_$T($0)", Same, |c| c.a.reverse_bits() >> (64 - c.ty.bits());

    Eq: CompareInts, "$0 == $1", Whole("eq_$T($0, $1)"), |c| (c.a == c.b).into();
    ULt: CompareInts, "$0 < $1", Whole("ult_$T($0, $1)"), |c| (c.a < c.b).into();
    SLt: CompareInts, "($S)$0 < ($S)$1", Whole("slt_$T($0, $1)"), |c| (c.signed().0 < c.signed().1).into();
    /// Comparisons of floats are false for NaN.
    FEq: CompareFloats, "$0 == $1", Whole("eq_$T($0, $1)");
    FLt: CompareFloats, "$0 < $1", Whole("lt_$T($0, $1)");
    FLe: CompareFloats, "$0 <= $1", Whole("le_$T($0, $1)");
    /// Takes a condition, and the values for true and for false.
    Select: Select, "$0 ? $1 : $2", Whole("select_$T($0, $1, $2)");
    /// These two are for the scalar path. The first is sure to be a branch, and the operand of the second is computed
    /// whether it is needed or not.
    SelectByBranch: Select, "BY_BRANCH($0, $1, $2)", Whole("select_$T($0, $1, $2)");
    Eager: Int(1), "EAGER($0)", Each("$0");
    /// Its operand, a condition that seldom holds. What it leads to should not take registers from the rest.
    Seldom: Bits(1), "__builtin_expect_with_probability($0, 1, 0.01)", Each("$0"), |c| c.a;
    /// Its operand, an address that the source has made an integer. What is computed from that may point anywhere.
    Expose: Int(1), "$0", Same, |c| c.a;

    FAdd: Float(2), "$0 + $1", Same;
    FSub: Float(2), "$0 - $1", Same;
    FMul: Float(2), "$0 * $1", Same;
    FDiv: Float(2), "$0 / $1", Same;
    Fma: Float(3), "fma_$T($0, $1, $2)", Same;
    Sqrt: Float(1), "sqrt_$T($0)", Same;
    /// IEEE 754's minNum, with -0 below +0.
    FMin: Float(2), "min_$T($0, $1)", Same;
    FMax: Float(2), "max_$T($0, $1)", Same;
    /// The first operand if it is less, or greater, and otherwise the second. These are one instruction each.
    Lesser: Float(2), "$0 < $1 ? $0 : $1", Each("lesser_$T($0, $1)");
    Greater: Float(2), "$0 > $1 ? $0 : $1", Each("greater_$T($0, $1)");
    FNeg: Float(1), "-$0", Same, |c| c.a ^ c.ty.sign_bit();
    FAbs: Float(1), "abs_$T($0)", Same, |c| c.a & !c.ty.sign_bit();
    /// The operand, of which the C compiler must assume nothing.
    Opaque: Float(1), "OPAQUE_FLOAT($0)", Same;
    /// To the nearest integer, a tie to the even one.
    Rint: Float(1), "round_$T($0, ROUND_NEAREST)", Same;
    Floor: Float(1), "round_$T($0, ROUND_DOWN)", Same;
    Ceil: Float(1), "round_$T($0, ROUND_UP)", Same;
    FTrunc: Float(1), "round_$T($0, ROUND_ZERO)", Same;

    /// These three are for `F64` on AVX2 alone, where a condition would be narrowed to 32 bits and widened again.
    SelectIfLess: Float(4), "$0 < $1 ? $2 : $3", Each("select_if_negative(($T)($0 < $1), $2, $3)");
    SelectIfEqual: Float(4), "$0 == $1 ? $2 : $3", Each("select_if_negative(($T)($0 == $1), $2, $3)");
    /// By the first operand's sign bit.
    SelectIfNegative: Float(3), "BITCAST($S, $T, $0) < 0 ? $1 : $2", Each("select_if_negative($0, $1, $2)");
    /// These three are for AVX-512 alone. The first operand times 2 to the second, which is a whole number.
    Scale: Float(2), "scale_$T($0, $1)", Same;
    /// C's `logb`.
    Exponent: Float(1), "exponent_$T($0)", Same;
    /// The operand times the power of two that puts it in [3/4, 3/2). It is 1 for zero and infinity, and NaN below zero.
    Significand: Float(1), "significand_$T($0)", Same;

    Bitcast: Convert(|from, to| from != to && from.as_int() == to.as_int()), "BITCAST($R, $T, $0)", Each("($R)$0"),
        |c| c.a;
    SExt: Convert(|from, to| (from, to) == (Type::I32, Type::I64)), "(u64)(s32)$0", Whole("sign_extend($0)"),
        |c| c.signed().0 as u64;
    ZExt: Convert(|from, to| (from, to) == (Type::I32, Type::I64)), "(u64)$0", Whole("zero_extend($0)"), |c| c.a;
    Trunc: Convert(|from, to| (from, to) == (Type::I64, Type::I32)), "(u32)$0", Whole("truncate($0)"), |c| c.a;
    FConvert: Convert(|from, to| from != to && from.is_float() && to.is_float()),
        "($R)OPAQUE_FLOAT($0)", Whole("$T_to_$R($0)");
    SToF: Convert(|from, to| from.is_int() && to.is_float()), "($R)($S)$0", Whole("$S_to_$R($0)");
    UToF: Convert(|from, to| from.is_int() && to.is_float()), "($R)$0", Whole("$T_to_$R($0)");
    /// Rounds towards zero. Out of range, the result is some integer.
    FToS: Convert(|from, to| from.is_float() && to.is_int()), "($R)($Q)$0", Whole("$T_to_$Q($0)");
    FToU: Convert(|from, to| from.is_float() && to.is_int()), "($R)$0", Lanes;

    /// These take or give the bits of a half. A NaN becomes a quiet one.
    FromHalf: Convert(|from, to| (from, to) == (Type::I32, Type::F32)), "from_half_$T($0)", Same,
        |c| half_as_float(c.a as u16).to_bits().into();
    ToHalf: Convert(is_to_half), "to_half_$T($0, ROUND_NEAREST)", Same;
    ToHalfDown: Convert(is_to_half), "to_half_$T($0, ROUND_DOWN)", Same;
    ToHalfUp: Convert(is_to_half), "to_half_$T($0, ROUND_UP)", Same;
    ToHalfZero: Convert(is_to_half), "to_half_$T($0, ROUND_ZERO)", Same;
    /// The half that is nearest to an `F32`, as an `F32` again.
    NearestHalf: Float(1), "nearest_half_$T($0)", Same;
}

fn is_to_half(from: Type, to: Type) -> bool {
    (from, to) == (Type::F32, Type::I32)
}

impl Op {
    pub fn scalar(self) -> &'static str {
        self.row().scalar
    }

    pub fn vector(self) -> Vector {
        self.row().vector
    }

    pub fn is_commutative(self) -> bool {
        use Op::*;
        matches!(self, Add | Mul | UMulHigh | SMulHigh | UMin | UMax | SMin | SMax | And | Or | Xor | Eq)
    }

    pub fn converts_half(self) -> bool {
        use Op::*;
        matches!(self, FromHalf | ToHalf | ToHalfDown | ToHalfUp | ToHalfZero | NearestHalf)
    }

    /// Whether it is an operation on floats.
    pub fn takes_floats(self) -> bool {
        matches!(self.row().signature, Signature::Float(_) | Signature::CompareFloats)
    }

    /// Roughly how many simple instructions it is worth.
    pub fn cost(self) -> u32 {
        match self {
            Op::Bitcast | Op::Opaque | Op::Eager | Op::Expose => 0,
            Op::UDiv | Op::SDiv | Op::FDiv | Op::Sqrt | Op::FToU => 16,
            Op::UDivShared | Op::SDivShared => 8,
            _ if self.converts_half() => 3,
            _ => 1,
        }
    }

    /// The result's type. That of a conversion does not follow from the operands.
    pub fn result(self, args: &[Type]) -> Type {
        match self.row().signature {
            Signature::CompareInts | Signature::CompareFloats => Type::Bool,
            _ => args.last().copied().unwrap_or(Type::Void),
        }
    }

    pub fn accepts(self, args: &[Type], result: Type) -> bool {
        let alike = |count| args.len() == count && args.iter().all(|&ty| ty == args[0]);
        match self.row().signature {
            Signature::Int(count) => alike(count) && args[0] == result && result.is_int(),
            Signature::Bits(count) => alike(count) && args[0] == result && (result.is_int() || result == Type::Bool),
            Signature::Float(count) => alike(count) && args[0] == result && result.is_float(),
            Signature::CompareInts => alike(2) && args[0].is_int() && result == Type::Bool,
            Signature::CompareFloats => alike(2) && args[0].is_float() && result == Type::Bool,
            Signature::Select => args == [Type::Bool, result, result],
            Signature::Convert(allowed) => args.len() == 1 && allowed(args[0], result),
        }
    }

    /// The result on constants of type `ty`, not yet cut to its width. Floating-point arithmetic is left to GCC.
    pub fn evaluate(self, ty: Type, a: u64, b: u64) -> Option<u64> {
        Some(self.row().evaluate?(Constants { ty, a, b }))
    }
}
