//! OpenCL's built-in functions, by their names in OpenCL C.
//!
//! LLVM IR calls them by mangled name. SPIR-V may do so too, but mostly has an instruction for each, which its front end
//! gives the same name. Each file has one family of them.

pub mod atomics;
mod bit_fields;
mod blocks;
mod c_library;
mod collectives;
mod complex;
mod conversions;
pub mod float;
mod geometric;
pub mod group;
mod half;
pub mod images;
mod integer;
mod integer_dot;
mod mangling;
mod pointers;
mod relational;
mod strings;
pub mod sub_group;
mod transfer;
pub mod work_item;

use super::common::{Body, Parts, Pointer, Row, Scalar, from_stored};
use crate::ir::{Builder, Type, Value};
use crate::{Error, Result};
use gangway_image::Geometry;

/// A scalar or a vector, with what OpenCL C's type says of it.
#[derive(Clone)]
pub struct Argument {
    /// At least one.
    pub parts: Parts,
    pub scalar: Scalar,
    /// Of an integer, or of those that a pointer points to.
    pub is_signed: bool,
    pub pointee: Option<Row>,
    /// Of an image.
    pub geometry: Option<Geometry>,
}

pub struct Call<'c> {
    pub name: &'c str,
    pub arguments: &'c [Argument],
    /// `None` for void.
    pub result: Option<Row>,
}

/// Why a family has not lowered a call.
enum Refusal {
    /// It has no function of that name for those arguments.
    NoMatch,
    Error(Error),
}

type Outcome<T = Parts> = Result<T, Refusal>;

impl From<Error> for Refusal {
    fn from(error: Error) -> Refusal {
        Refusal::Error(error)
    }
}

type Family = fn(&mut Body, &Call) -> Outcome;

const FAMILIES: &[Family] = &[
    group::lower,
    blocks::lower,
    collectives::lower,
    sub_group::lower,
    conversions::lower,
    transfer::lower,
    atomics::lower,
    images::lower,
    pointers::lower,
    geometric::lower,
    relational::lower,
    integer_dot::lower,
    bit_fields::lower,
    integer::lower,
    half::lower,
    float::lower,
];

/// `None` if there is no such function.
pub fn call(body: &mut Body, call: &Call) -> Result<Option<Parts>> {
    found(first_match(FAMILIES, body, call))
}

fn first_match(families: &[Family], body: &mut Body, call: &Call) -> Outcome {
    let mut outcomes = families.iter().map(|family| family(body, call));
    outcomes.find(|outcome| !matches!(outcome, Err(Refusal::NoMatch))).unwrap_or(Err(Refusal::NoMatch))
}

/// Calls a function that no module defines, by the name under which it would link.
pub fn call_import(body: &mut Body, symbol: &str, arguments: &mut [Argument], result: Option<Row>) -> Result<Parts> {
    let lowered = match mangling::demangle(symbol, arguments) {
        Some(name) => {
            if sub_group::needs_all_lanes(name) {
                body.expect_whole_sub_group();
            }
            call(body, &Call { name, arguments, result })?
        }
        None => found(c_library::lower(body, &Call { name: symbol, arguments, result }))?,
    };
    lowered.ok_or_else(|| undefined(symbol))
}

/// The error for a function that is neither defined nor built in.
pub fn undefined(symbol: &str) -> Error {
    Error::Failed(match mangling::split(symbol) {
        Some((name, _)) => format!("no module defines {symbol}, and no built-in function {name} takes its arguments"),
        None => format!("no module defines {symbol}"),
    })
}

fn found(outcome: Outcome) -> Result<Option<Parts>> {
    match outcome {
        Ok(parts) => Ok(Some(parts)),
        Err(Refusal::NoMatch) => Ok(None),
        Err(Refusal::Error(error)) => Err(error),
    }
}

impl Argument {
    /// An integer counts as unsigned.
    pub fn new(parts: Parts, scalar: Scalar) -> Argument {
        Argument { parts, scalar, is_signed: false, pointee: None, geometry: None }
    }

    /// The value of a scalar integer.
    fn integer(&self) -> Outcome<Value> {
        match (self.scalar, &self.parts[..]) {
            (Scalar::Int(_), &[value]) => Ok(value),
            _ => Err(Refusal::NoMatch),
        }
    }

    /// The same in 32 bits.
    fn word(&self, b: &mut Builder) -> Outcome<Value> {
        Ok(b.resize(Type::I32, self.integer()?, false))
    }

    /// Whether a scalar is true, which for an integer is not being 0.
    fn condition(&self, b: &mut Builder) -> Outcome<Value> {
        match (self.scalar, &self.parts[..]) {
            (Scalar::Bool, &[holds]) => Ok(holds),
            _ => Ok(from_stored(b, self.integer()?, Scalar::Bool)),
        }
    }

    /// A pointer to scalars of this type.
    fn pointer_to(&self, element: Scalar) -> Outcome<Pointer> {
        let Scalar::Pointer(segment) = self.scalar else { return Err(Refusal::NoMatch) };
        Ok(Pointer { segment, address: self.parts[0], alignment: element.bytes() as u32 })
    }
}

impl Call<'_> {
    fn result(&self) -> Outcome<Row> {
        self.result.ok_or(Refusal::NoMatch)
    }

    /// A condition as an element of the result. True is 1 in a scalar, and all ones in a vector.
    fn truth(&self, b: &mut Builder, holds: Value) -> Outcome<Value> {
        let Row { scalar, length } = self.result()?;
        if scalar == Scalar::Bool {
            return Ok(holds);
        }
        let zero = b.constant(scalar.ty(), 0);
        Ok(b.select_constant(holds, if length == 1 { 1 } else { u64::MAX >> (64 - scalar.bits()) }, zero))
    }
}

/// Applies `each` to the elements of scalars or vectors. A scalar among vectors counts for all elements.
fn elementwise(arguments: &[Argument], mut each: impl FnMut(&[Value]) -> Outcome<Value>) -> Outcome {
    let count = arguments.iter().map(|argument| argument.parts.len()).max().ok_or(Refusal::NoMatch)?;
    if arguments.iter().any(|argument| ![1, count].contains(&argument.parts.len())) {
        return Err(Refusal::NoMatch);
    }
    let element = |argument: &Argument, index: usize| argument.parts[index % argument.parts.len()];
    let column = |index| Parts::from_iter(arguments.iter().map(|argument| element(argument, index)));
    (0..count).map(|index| each(&column(index))).collect()
}
