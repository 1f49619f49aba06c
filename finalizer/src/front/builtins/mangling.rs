//! Names as C++ mangles them, as far as the built-in functions need: `_Z3minjj` is `min(uint, uint)`.

use super::Argument;
use crate::front::common::{Row, Scalar};
use crate::ir::Segment;
use gangway_image::Geometry;

/// How deep a parameter's type may be made of others.
const MAX_DEPTH: u32 = 16;

/// What the mangled form of a type says.
#[derive(Clone, Copy, Default)]
struct Described {
    row: Option<Row>,
    is_signed: bool,
    pointee: Option<Row>,
    geometry: Option<Geometry>,
}

/// The function's own name, and its parameters.
pub fn split(symbol: &str) -> Option<(&str, &str)> {
    counted_name(symbol.strip_prefix("_Z")?)
}

/// The function's own name. The arguments get what the parameters' types say.
pub fn demangle<'s>(symbol: &'s str, arguments: &mut [Argument]) -> Option<&'s str> {
    let (name, parameters) = split(symbol)?;
    let mut reader = Reader { rest: parameters, earlier: Vec::new() };
    for argument in arguments {
        // An ellipsis stands for all further arguments.
        if reader.rest == "z" {
            break;
        }
        let described = reader.read_type(0)?;
        argument.is_signed = described.is_signed;
        argument.pointee = described.pointee;
        argument.geometry = described.geometry;
    }
    Some(name)
}

/// A number, and the rest of the text.
fn number(text: &str) -> Option<(usize, &str)> {
    let (digits, rest) = text.split_at(text.find(|c: char| !c.is_ascii_digit())?);
    Some((digits.parse().ok()?, rest))
}

/// A name that starts with its length, and the rest of the text.
fn counted_name(text: &str) -> Option<(&str, &str)> {
    let (length, rest) = number(text)?;
    rest.split_at_checked(length)
}

struct Reader<'s> {
    rest: &'s str,
    /// The types that `S_`, `S0_`, `S1_` and so on stand for.
    earlier: Vec<Described>,
}

impl<'s> Reader<'s> {
    fn take(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).inspect(|rest| self.rest = rest).is_some()
    }

    fn name(&mut self) -> Option<&'s str> {
        let (name, rest) = counted_name(self.rest)?;
        self.rest = rest;
        Some(name)
    }

    fn read_type(&mut self, depth: u32) -> Option<Described> {
        if depth > MAX_DEPTH {
            return None;
        }
        if let Some(basic) = self.basic_type() {
            return Some(basic);
        }
        if self.take("S") {
            return self.substitution();
        }
        let described = if self.take("P") {
            let pointee = self.read_type(depth + 1)?;
            let row = Some(Row { scalar: Scalar::Pointer(Segment::Flat), length: 1 });
            Described { row, pointee: pointee.row, ..pointee }
        } else if self.take("Dv") {
            self.vector()?
        } else if self.take("U7_Atomic") || self.skip_qualifiers()? {
            self.read_type(depth + 1)?
        } else {
            Described { geometry: geometry(self.name()?), ..Described::default() }
        };
        self.earlier.push(described);
        Some(described)
    }

    fn basic_type(&mut self) -> Option<Described> {
        #[rustfmt::skip]
        const TYPES: [(&str, Scalar, bool); 14] = [
            ("b", Scalar::Bool, false), ("v", Scalar::Int(8), false),
            ("c", Scalar::Int(8), true), ("a", Scalar::Int(8), true), ("h", Scalar::Int(8), false),
            ("s", Scalar::Int(16), true), ("t", Scalar::Int(16), false),
            ("i", Scalar::Int(32), true), ("j", Scalar::Int(32), false),
            ("l", Scalar::Int(64), true), ("m", Scalar::Int(64), false),
            ("Dh", Scalar::Float(16), false), ("f", Scalar::Float(32), false), ("d", Scalar::Float(64), false),
        ];
        let (_, scalar, is_signed) = TYPES.into_iter().find(|(code, ..)| self.take(code))?;
        Some(Described { row: Some(Row { scalar, length: 1 }), is_signed, ..Described::default() })
    }

    fn substitution(&mut self) -> Option<Described> {
        let (digits, rest) = self.rest.split_once('_')?;
        self.rest = rest;
        let index = if digits.is_empty() { 0 } else { usize::from(u8::from_str_radix(digits, 36).ok()?) + 1 };
        // Clang also counts a type whose only qualifier is `private`, which it does not write. Only enumerations are
        // repeated after such a type, and their form says nothing.
        Some(self.earlier.get(index).copied().unwrap_or_default())
    }

    fn vector(&mut self) -> Option<Described> {
        let (length, rest) = number(self.rest).filter(|&(length, _)| (2..=16).contains(&length))?;
        self.rest = rest.strip_prefix('_')?;
        let element = self.basic_type()?;
        Some(Described { row: Some(Row { length: length as u64, ..element.row? }), ..element })
    }

    /// Skips an address space, `restrict`, `volatile` and `const`. Returns whether there was any.
    fn skip_qualifiers(&mut self) -> Option<bool> {
        let before = self.rest.len();
        if self.take("U") {
            self.name()?;
        }
        self.rest = self.rest.trim_start_matches(['r', 'V', 'K']);
        Some(self.rest.len() < before)
    }
}

/// Of a type such as `ocl_image2d_array_ro`.
fn geometry(type_name: &str) -> Option<Geometry> {
    let shape = type_name.strip_prefix("ocl_image")?;
    let shape = ["_ro", "_wo", "_rw"].iter().find_map(|access| shape.strip_suffix(access)).unwrap_or(shape);
    Some(match shape {
        "1d" => Geometry::Line,
        "1d_array" => Geometry::Lines,
        "1d_buffer" => Geometry::Buffer,
        "2d" => Geometry::Plane,
        "2d_array" => Geometry::Planes,
        "2d_depth" => Geometry::DepthPlane,
        "2d_array_depth" => Geometry::DepthPlanes,
        "3d" => Geometry::Volume,
        _ => return None,
    })
}
