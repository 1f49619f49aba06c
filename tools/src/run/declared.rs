//! What an OpenCL kernel's declaration says about the values that a parameter takes.

use super::element::{Class, Element};
use gangway_code_object::{AddressSpace, Declaration};

const SCALARS: [(&str, Class, usize); 11] = [
    ("char", Class::Signed, 1),
    ("uchar", Class::Unsigned, 1),
    ("short", Class::Signed, 2),
    ("ushort", Class::Unsigned, 2),
    ("int", Class::Signed, 4),
    ("uint", Class::Unsigned, 4),
    ("long", Class::Signed, 8),
    ("ulong", Class::Unsigned, 8),
    ("half", Class::Float, 2),
    ("float", Class::Float, 4),
    ("double", Class::Float, 8),
];

/// The element and the length of a built-in scalar or vector, or of the one that is pointed to.
pub fn built_in(declaration: &Declaration) -> Option<(Element, usize)> {
    let name = declaration.type_name.strip_suffix('*').unwrap_or(&declaration.type_name);
    let (scalar, length) = name.split_at(name.find(|c: char| c.is_ascii_digit()).unwrap_or(name.len()));
    let &(_, class, size) = SCALARS.iter().find(|row| row.0 == scalar)?;
    Some((Element { class, size }, if length.is_empty() { 1 } else { length.parse().ok()? }))
}

/// Such as `global float*`. `stored` is the type in the kernarg segment, for a module that names none.
pub fn spell(declaration: &Declaration, stored: &str) -> String {
    let space = match declaration.space {
        AddressSpace::Private => "",
        AddressSpace::Global => "global ",
        AddressSpace::Constant => "constant ",
        AddressSpace::Local => "local ",
    };
    let unnamed = if space.is_empty() { stored } else { "void*" };
    format!("{space}{}", if declaration.type_name.is_empty() { unnamed } else { &declaration.type_name })
}

/// Whether a buffer of `given` may stand for one of `wanted`. Signs may differ, and bytes stand for anything.
pub fn suits(given: Element, wanted: Element) -> bool {
    let form = |element: Element| (element.size, element.class == Class::Float);
    given.size == 1 || wanted.size == 1 || form(given.part()) == form(wanted)
}
