//! HSAIL's data types, and sets of them.

use crate::error::alternatives;
use std::fmt;

/// A type by its number in BRIG. The low five bits are the element's, and the next two give the size of a packed type.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Type(u8);

/// The name and the bits of each type that is not packed, in the order of their numbers.
#[rustfmt::skip]
const ELEMENTS: [(&str, u32); 24] = [
    ("none", 0),
    ("u8", 8), ("u16", 16), ("u32", 32), ("u64", 64),
    ("s8", 8), ("s16", 16), ("s32", 32), ("s64", 64),
    ("f16", 16), ("f32", 32), ("f64", 64),
    ("b1", 1), ("b8", 8), ("b16", 16), ("b32", 32), ("b64", 64), ("b128", 128),
    ("samp", 64), ("roimg", 64), ("woimg", 64), ("rwimg", 64), ("sig32", 64), ("sig64", 64),
];

impl Type {
    pub const NONE: Type = Type(0);
    pub const U8: Type = Type(1);
    pub const U32: Type = Type(3);
    pub const U64: Type = Type(4);
    pub const F16: Type = Type(9);
    pub const F32: Type = Type(10);
    pub const F64: Type = Type(11);
    pub const B1: Type = Type(12);
    pub const B128: Type = Type(17);
    pub const SAMPLER: Type = Type(18);
    pub const SIG32: Type = Type(22);
    pub const SIG64: Type = Type(23);

    pub fn from_name(name: &str) -> Option<Type> {
        let Some((element, length)) = name.split_once('x') else {
            let number = ELEMENTS.iter().position(|(known, _)| *known == name)?;
            return (number != 0).then_some(Type(number as u8));
        };
        let element = Type(ELEMENTS.iter().position(|(known, _)| *known == element)? as u8);
        let length = [("2", 2), ("4", 4), ("8", 8), ("16", 16)].iter().find(|(known, _)| *known == length)?.1;
        let packed = element.packed_in(element.bits() * length);
        PACKED.contains(packed).then_some(packed)
    }

    /// The packed type of these elements that has 32, 64 or 128 bits. For another size it is the element.
    const fn packed_in(self, bits: u32) -> Type {
        match bits {
            32 => Type(self.0 | 1 << 5),
            64 => Type(self.0 | 2 << 5),
            128 => Type(self.0 | 3 << 5),
            _ => self,
        }
    }

    pub fn code(self) -> u16 {
        self.0.into()
    }

    pub fn array_code(self) -> u16 {
        self.code() | 1 << 7
    }

    pub fn element(self) -> Type {
        Type(self.0 & 31)
    }

    pub fn is_packed(self) -> bool {
        self != self.element()
    }

    pub const fn bits(self) -> u32 {
        match self.0 >> 5 {
            0 => ELEMENTS[self.0 as usize].1,
            size => 16 << size,
        }
    }

    pub fn bytes(self) -> usize {
        self.bits().div_ceil(8) as usize
    }

    /// How many elements a packed type has.
    pub fn length(self) -> usize {
        self.bytes() / self.element().bytes()
    }

    /// Whether it is a float or packs floats.
    pub fn has_floats(self) -> bool {
        FLOATS.contains(self.element())
    }

    /// The unsigned type of the same size, with as many elements.
    pub fn unsigned(self) -> Type {
        let element = Type(Type::U8.0 + self.element().bytes().ilog2() as u8);
        if self.is_packed() { element.packed_in(self.bits()) } else { element }
    }

    /// The type that BRIG gives a constant of this one. No constant has a bit type.
    pub fn of_constant(self) -> Type {
        match self {
            Type::B128 => Type::U8.packed_in(128),
            _ if BITS.contains(self) => self.unsigned(),
            _ => self,
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(ELEMENTS[usize::from(self.element().0)].0)?;
        if self.is_packed() { write!(out, "x{}", self.length()) } else { Ok(()) }
    }
}

/// A set, with a bit for each type's number.
#[derive(Clone, Copy)]
pub struct Types(u128);

pub const U8: Types = Types::of(Type::U8);
pub const U16: Types = Types::of(Type(2));
pub const U32: Types = Types::of(Type::U32);
pub const U64: Types = Types::of(Type::U64);
pub const S8: Types = Types::of(Type(5));
pub const S16: Types = Types::of(Type(6));
pub const S32: Types = Types::of(Type(7));
pub const S64: Types = Types::of(Type(8));
pub const F16: Types = Types::of(Type::F16);
pub const F32: Types = Types::of(Type::F32);
pub const F64: Types = Types::of(Type::F64);
pub const B1: Types = Types::of(Type::B1);
pub const B8: Types = Types::of(Type(13));
pub const B16: Types = Types::of(Type(14));
pub const B32: Types = Types::of(Type(15));
pub const B64: Types = Types::of(Type(16));
pub const B128: Types = Types::of(Type::B128);
pub const ROIMG: Types = Types::of(Type(19));
pub const WOIMG: Types = Types::of(Type(20));
pub const RWIMG: Types = Types::of(Type(21));

pub const SIGNED: Types = S8.or(S16).or(S32).or(S64);
pub const INTEGERS: Types = U8.or(U16).or(U32).or(U64).or(SIGNED);
pub const FLOATS: Types = F16.or(F32).or(F64);
pub const BITS: Types = B1.or(B8).or(B16).or(B32).or(B64).or(B128);
pub const PACKED: Types = INTEGERS.or(FLOATS).packed();
pub const IMAGES: Types = ROIMG.or(WOIMG).or(RWIMG);
pub const IMAGES_AND_SAMPLERS: Types = IMAGES.or(Types::of(Type::SAMPLER));
pub const SIGNALS: Types = Types::of(Type::SIG32).or(Types::of(Type::SIG64));
pub const HANDLES: Types = IMAGES_AND_SAMPLERS.or(SIGNALS);

impl Types {
    pub const fn of(ty: Type) -> Types {
        Types(1 << ty.0)
    }

    pub const fn or(self, other: Types) -> Types {
        Types(self.0 | other.0)
    }

    pub const fn contains(self, ty: Type) -> bool {
        self.0 >> ty.0 & 1 != 0
    }

    /// The packed types of one size whose elements are in this set.
    pub const fn packed_in(self, bits: u32) -> Types {
        let mut all = Types(0);
        let mut element = Type::U8;
        while element.0 <= Type::F64.0 {
            if self.contains(element) && element.bits() < bits {
                all = all.or(Types::of(element.packed_in(bits)));
            }
            element.0 += 1;
        }
        all
    }

    /// The packed types of any size whose elements are in this set.
    pub const fn packed(self) -> Types {
        self.packed_in(32).or(self.packed_in(64)).or(self.packed_in(128))
    }
}

impl fmt::Display for Types {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let members = (0..128).map(Type).filter(|&ty| self.contains(ty));
        let (packed, plain): (Vec<_>, Vec<_>) = members.partition(|ty| ty.is_packed());
        let mut names = Vec::from_iter(plain.iter().map(Type::to_string));
        match packed[..] {
            [example, _, _, ..] if !plain.is_empty() => names.push(format!("a packed type such as {example}")),
            _ => names.extend(packed.iter().map(Type::to_string)),
        }
        out.write_str(&alternatives(names))
    }
}
