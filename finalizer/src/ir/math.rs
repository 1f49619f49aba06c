//! The mathematical functions as instructions. A pass expands them once their constant arguments are known.

use super::{Builder, Function, Kind, Type, Value};
use serde::{Deserialize, Serialize};

/// A function of an `F32` or an `F64`, with the error bound and the special values that OpenCL gives it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Math {
    Acos,
    Acosh,
    Acospi,
    Asin,
    Asinh,
    Asinpi,
    Atan,
    Atan2,
    Atanh,
    Atanpi,
    Atan2pi,
    Cbrt,
    Cos,
    Cosh,
    Cospi,
    Erf,
    Erfc,
    Exp,
    Exp2,
    Exp10,
    Expm1,
    Fmod,
    Hypot,
    Lgamma,
    Log,
    Log2,
    Log10,
    Log1p,
    Logb,
    Pow,
    /// The exponent is an `I32`.
    Pown,
    Powr,
    Remainder,
    /// The degree is an `I32`.
    Rootn,
    Sin,
    Sinh,
    Sinpi,
    Tan,
    Tanh,
    Tanpi,
    Tgamma,
    /// The first result of `frexp`.
    Significand,
    /// This one and the next three give an `I32`.
    Ilogb,
    /// The second result of `frexp`.
    Exponent,
    /// The second result of `lgamma_r`.
    LgammaSign,
    /// The second result of `remquo`: seven bits and a sign.
    Quotient,
    /// `powr` to within the 8,192 units in the last place of `half_powr`.
    RoughPowr,
}

impl Math {
    /// The function that OpenCL C has under a name, if it has one result.
    pub fn from_name(name: &str) -> Option<Math> {
        Some(match name {
            "acos" => Math::Acos,
            "acosh" => Math::Acosh,
            "acospi" => Math::Acospi,
            "asin" => Math::Asin,
            "asinh" => Math::Asinh,
            "asinpi" => Math::Asinpi,
            "atan" => Math::Atan,
            "atan2" => Math::Atan2,
            "atanh" => Math::Atanh,
            "atanpi" => Math::Atanpi,
            "atan2pi" => Math::Atan2pi,
            "cbrt" => Math::Cbrt,
            "cos" => Math::Cos,
            "cosh" => Math::Cosh,
            "cospi" => Math::Cospi,
            "erf" => Math::Erf,
            "erfc" => Math::Erfc,
            "exp" => Math::Exp,
            "exp2" => Math::Exp2,
            "exp10" => Math::Exp10,
            "expm1" => Math::Expm1,
            "fmod" => Math::Fmod,
            "hypot" => Math::Hypot,
            "ilogb" => Math::Ilogb,
            "lgamma" => Math::Lgamma,
            "log" => Math::Log,
            "log2" => Math::Log2,
            "log10" => Math::Log10,
            "log1p" => Math::Log1p,
            "logb" => Math::Logb,
            "pow" => Math::Pow,
            "pown" => Math::Pown,
            "powr" => Math::Powr,
            "remainder" => Math::Remainder,
            "rootn" => Math::Rootn,
            "sin" => Math::Sin,
            "sinh" => Math::Sinh,
            "sinpi" => Math::Sinpi,
            "tan" => Math::Tan,
            "tanh" => Math::Tanh,
            "tanpi" => Math::Tanpi,
            "tgamma" => Math::Tgamma,
            _ => return None,
        })
    }

    /// Whether these are the types of its arguments.
    pub fn accepts(self, args: &[Type]) -> bool {
        use Math::*;
        let takes_integer = matches!(self, Pown | Rootn);
        let takes_two = matches!(self, Atan2 | Atan2pi | Fmod | Hypot | Pow | Powr | Remainder | Quotient | RoughPowr);
        match *args {
            [x] => x.is_float() && !takes_integer && !takes_two,
            [x, y] => x.is_float() && (takes_integer && y == Type::I32 || takes_two && y == x),
            _ => false,
        }
    }

    /// The result's type, given that of the first argument.
    pub fn result(self, first: Type) -> Type {
        if matches!(self, Math::Ilogb | Math::Exponent | Math::LgammaSign | Math::Quotient) { Type::I32 } else { first }
    }
}

impl Function {
    /// Whether a [`Kind::Library`] is all there is to a function, and not its rare path.
    pub fn always_calls_library(&self, value: Value) -> bool {
        self.as_const(self[value].args[0]) == Some(1)
    }
}

impl Builder<'_> {
    /// The arguments must be of types that the function [accepts](Math::accepts).
    pub fn math(&mut self, function: Math, args: &[Value]) -> Value {
        self.push(Kind::Math(function), function.result(self.ty(args[0])), args)
    }

    /// The same where less accuracy will do: for the `native_` and `half_` forms, and in a relaxed build. Most functions
    /// would gain next to nothing from that, and stay as they are.
    pub fn rough_math(&mut self, function: Math, args: &[Value]) -> Value {
        let has_rough_form = function == Math::Powr && self.ty(args[0]) == Type::F32;
        self.math(if has_rough_form { Math::RoughPowr } else { function }, args)
    }
}
