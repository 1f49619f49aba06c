//! How values stand in C.
//!
//! A value is one scalar for each row if it is the same or linear in x, and otherwise one vector for each column and
//! row. Rows that do not differ share their copy. In a folded gang a vector holds several rows, and has the first one's place.

use crate::analysis::{Shape, Shapes};
use crate::gang::Layout;
use crate::ir::{Function, Leaf, SliceField, Type, Value, Width};
use std::collections::BTreeMap;

/// One vector's place in a gang.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct At {
    pub column: u32,
    pub row: u32,
}

impl At {
    /// Whether the copy here of something with this shape also serves at another place.
    pub fn stands_for(self, other: At, shape: Shape) -> bool {
        (!shape.by_row || self.row == other.row) && (!shape.is_vector() || self.column == other.column)
    }
}

/// How much of a value a C type holds.
#[derive(Clone, Copy, PartialEq)]
pub enum Held {
    Scalar,
    /// All lanes.
    Vector,
    /// One register of them, which is half the lanes for 64 bits.
    Register,
}

/// `letter` is `u`, `s` or `f`.
pub fn c_type_as(letter: char, ty: Type, held: Held) -> String {
    let prefix = match (held, ty) {
        (Held::Scalar, Type::Bool) => return "b1".into(),
        (_, Type::Bool) => return "mask".into(),
        (Held::Scalar, _) => "",
        (Held::Register, Type::I64 | Type::F64) => "h",
        _ => "v",
    };
    format!("{prefix}{letter}{}", ty.bits())
}

pub fn c_type(ty: Type, held: Held) -> String {
    c_type_as(if ty.is_float() { 'f' } else { 'u' }, ty, held)
}

/// The C type of a value in memory.
pub fn memory_type(width: Width) -> String {
    format!("{}{}", if width.is_signed() { 's' } else { 'u' }, 8 * width.bytes())
}

pub fn held(shape: Shape) -> Held {
    if shape.is_vector() { Held::Vector } else { Held::Scalar }
}

/// The copies that a value of this shape has.
pub fn copies(shape: Shape, layout: Layout) -> Vec<At> {
    let columns = if shape.is_vector() { layout.columns } else { 1 };
    let rows = if shape.by_row { layout.rows } else { 1 };
    (0..rows)
        .step_by(if shape.is_vector() { layout.fold() as usize } else { 1 })
        .flat_map(|row| (0..columns).map(move |column| At { column, row }))
        .collect()
}

/// The name of the copy of `stem` that serves at a place.
pub fn copy_name(stem: impl std::fmt::Display, shape: Shape, layout: Layout, at: At) -> String {
    let row = if shape.is_vector() { at.row / layout.fold() } else { at.row };
    match u32::from(shape.by_row) * row * layout.columns + u32::from(shape.is_vector()) * at.column {
        0 => stem.to_string(),
        copy => format!("{stem}_{copy}"),
    }
}

pub struct Values<'a> {
    pub f: &'a Function,
    /// `None` on the scalar path.
    pub shapes: Option<&'a Shapes>,
    pub layout: Layout,
}

impl<'a> Values<'a> {
    pub fn scalar_path(f: &'a Function) -> Values<'a> {
        Values { f, shapes: None, layout: Layout::single(1) }
    }

    pub fn in_gangs(f: &'a Function, shapes: &'a Shapes, layout: Layout) -> Values<'a> {
        Values { f, shapes: Some(shapes), layout }
    }

    pub fn shape(&self, value: Value) -> Shape {
        self.shapes.map_or(Shape::UNIFORM, |shapes| shapes[value])
    }

    pub fn copies(&self, value: Value) -> Vec<At> {
        copies(self.shape(value), self.layout)
    }

    /// A value's own copy: a vector, or a scalar that holds the first lane of the row.
    pub fn own(&self, value: Value, at: At) -> String {
        match (self.wide_id(value, at.row), self.f.as_leaf(value)) {
            (Some(id), _) => format!("(u32){id}"),
            (_, Some(Leaf::Active)) => copy_name("active", Shape::VECTOR, self.layout, at),
            (_, Some(leaf)) => self.leaf(leaf, self.f[value].ty, at.row),
            _ => copy_name(value, self.shape(value), self.layout, at),
        }
    }

    /// Whether the lanes of one vector may differ in a value.
    pub fn differs(&self, value: Value) -> bool {
        self.layout.differs(self.shape(value))
    }

    /// A linear value in the first lane of a vector. For a later row of a folded one, what it would be there if the row
    /// began at that lane.
    pub fn first_lane(&self, value: Value, at: At) -> String {
        match self.lead(value, at) {
            0 => self.own(value, at),
            ahead => format!("({} + {})", self.own(value, at), literal(self.f[value].ty, ahead as u64)),
        }
    }

    /// How much more that is than in the gang's first lane of the row.
    pub fn lead(&self, value: Value, at: At) -> i64 {
        let lanes =
            i64::from(at.column * self.layout.lanes) - i64::from(at.row % self.layout.fold() * self.layout.span);
        self.shape(value).linear().unwrap_or(0).wrapping_mul(lanes)
    }

    /// The place and the mask of each row in a vector.
    pub fn rows(&self, at: At) -> impl Iterator<Item = (At, String)> + use<> {
        let span = self.layout.span;
        (0..self.layout.fold()).map(move |row| (At { row: at.row + row, ..at }, format!("row_lanes({row}, {span})")))
    }

    /// A vector that has in each row what `make` gives for it.
    pub fn row_by_row(&self, ty: Type, at: At, make: impl Fn(At) -> String) -> String {
        let name = c_type(ty, Held::Vector);
        let choose = |others: String, (row, lanes): (At, String)| match make(row) {
            first if others.is_empty() => first,
            own => format!("select_{name}({lanes}, {own}, {others})"),
        };
        self.rows(at).fold(String::new(), choose)
    }

    pub fn vector(&self, value: Value, at: At) -> String {
        let ty = self.f[value].ty;
        let shape = self.shape(value);
        let (Some(stride), name) = (shape.linear(), c_type(ty, Held::Vector)) else { return self.own(value, at) };
        let splat = |at| format!("splat_{name}({})", self.own(value, at));
        let firsts = if shape.by_row { self.row_by_row(ty, at, splat) } else { splat(at) };
        match (stride, literal(ty, stride as u64)) {
            (0, _) => firsts,
            (_, stride) if self.layout.fold() > 1 => {
                format!("ramp_rows_{name}({firsts}, {stride}, {})", self.layout.span)
            }
            (_, stride) => format!("ramp_{name}({}, {stride})", self.first_lane(value, at)),
        }
    }

    /// A value in the form of another that it flows into.
    pub fn like(&self, value: Value, shape: Shape, at: At) -> String {
        if shape.is_vector() { self.vector(value, at) } else { self.own(value, at) }
    }

    /// The element `lane` of a value. A vector is first copied to an array, whose declaration joins `arrays`.
    pub fn lane(&self, value: Value, at: At, arrays: &mut String) -> String {
        let ty = self.f[value].ty;
        match self.shape(value).linear() {
            _ if !self.differs(value) => self.own(value, at),
            Some(stride) if self.layout.fold() == 1 => {
                format!("({} + lane * {})", self.first_lane(value, at), literal(ty, stride as u64))
            }
            _ => {
                let name = format!("lanes{}", arrays.len());
                let types = lanes_types(ty);
                *arrays += &format!("LANES_OF({types}) {name} = {{{}}}; ", self.vector(value, at));
                format!("{name}.lane[lane]")
            }
        }
    }

    /// The bits of the lanes for which an instruction happens.
    pub fn active_lanes(&self, value: Value, at: At) -> String {
        self.f[value].mask.map_or("ALL_LANES".into(), |mask| format!("mask_bits({})", self.vector(mask, at)))
    }

    /// Whether a condition holds in any lane at any of the places.
    pub fn any(&self, mask: Value, places: &[At]) -> String {
        let union = self.union(mask, places);
        if self.shape(mask).is_vector() { format!("any({union})") } else { union }
    }

    /// The union of a condition's own copies at the places.
    pub fn union(&self, mask: Value, places: &[At]) -> String {
        let mut names: Vec<String> = places.iter().map(|&at| self.own(mask, at)).collect();
        names.sort();
        names.dedup();
        format!("({})", names.join(" | "))
    }

    /// A work-item ID in 64 bits. GCC can take the sum apart, as it cannot one that might wrap around.
    pub fn wide_id(&self, value: Value, row: u32) -> Option<String> {
        let (dimension, origin) = match self.f.as_leaf(value)? {
            Leaf::LocalId(dimension) => (dimension, String::new()),
            Leaf::AbsoluteId(dimension) => (dimension, format!("origin{dimension} + ")),
            _ => return None,
        };
        let below = if dimension == 1 && row > 0 { format!(" + {row}") } else { String::new() };
        Some(format!("({origin}{}{below})", ["x", "y", "z"][dimension]))
    }

    fn leaf(&self, leaf: Leaf, ty: Type, row: u32) -> String {
        match leaf {
            Leaf::Const(bits) => literal(ty, bits),
            Leaf::Undef => literal(ty, 0),
            Leaf::SubGroupLane => literal(ty, 0),
            Leaf::SubGroupId => "sub_group".into(),
            Leaf::Lane => literal(ty, (row * self.layout.width()).into()),
            Leaf::PrivateBase | Leaf::GangPrivate => "private_memory".into(),
            Leaf::CallerStack => "stack".into(),
            Leaf::NativeStackIsFull => "(NATIVE_STACK < item->stack_limit)".into(),
            _ => fixed(leaf, ty).map(|(name, _)| name).unwrap_or_default(),
        }
    }
}

/// The arguments of `LANES_OF` for a type.
pub fn lanes_types(ty: Type) -> String {
    format!("{}, {}", c_type(ty, Held::Vector), c_type(ty, Held::Scalar))
}

pub fn literal(ty: Type, bits: u64) -> String {
    let bits = bits & ty.ones();
    match ty {
        Type::I32 => format!("{bits}u"),
        Type::I64 => format!("{bits}ull"),
        Type::F32 | Type::F64 => format!("BITCAST(f{0}, u{0}, {bits:#x}ull)", ty.bits()),
        Type::Bool | Type::Void | Type::Tuple => bits.to_string(),
    }
}

/// The name of a leaf that stays the same for a whole work-group, and where its value comes from.
fn fixed(leaf: Leaf, ty: Type) -> Option<(String, String)> {
    let field = |owner, name: &str| (name.to_owned(), format!("{owner}->{name}"));
    let element = |owner, name, index| (format!("{name}{index}"), format!("{owner}->{name}[{index}]"));
    Some(match leaf {
        Leaf::Kernarg(offset, width) => {
            let stored = if ty.is_float() { c_type(ty, Held::Scalar) } else { memory_type(width) };
            (format!("argument{offset}_{stored}"), format!("AT({stored}, launch->kernarg + {offset})"))
        }
        Leaf::KernargBase => field("(u64)launch", "kernarg"),
        Leaf::Variable(index) => (format!("variable{index}"), format!("variables[{index}]")),
        Leaf::Argument(index) => (format!("address{index}"), format!("arguments[{index}]")),
        Leaf::PrivateSegmentSize => field("launch", "private_segment_size"),
        Leaf::KernargSegmentSize => field("launch", "kernarg_segment_size"),
        Leaf::GroupBase => field("group", "group_memory"),
        Leaf::GroupSegmentSize => field("launch", "group_segment_size"),
        Leaf::Dimensions => field("launch", "dimensions"),
        Leaf::PacketId => field("launch", "packet_id"),
        Leaf::CompletionSignal => field("launch", "completion_signal"),
        Leaf::Image => ("image".into(), "variables[0]".into()),
        Leaf::Packet => field("launch", "packet"),
        Leaf::Queue => field("launch", "queue"),
        Leaf::GridSize(dimension) => element("launch", "grid_size", dimension),
        Leaf::GroupCount(dimension) => element("launch", "group_count", dimension),
        Leaf::GroupSize(dimension) => element("launch", "group_size", dimension),
        Leaf::GroupExtent(dimension) => element("group", "extent", dimension),
        Leaf::GroupId(dimension) => element("group", "id", dimension),
        Leaf::GroupOrigin(dimension) | Leaf::AbsoluteId(dimension) => element("group", "origin", dimension),
        Leaf::Slice(SliceField::FirstItem, dimension) => element("launch->slice", "first_item", dimension),
        Leaf::Slice(SliceField::FirstGroup, dimension) => element("launch->slice", "first_group", dimension),
        Leaf::Slice(SliceField::OtherItems, dimension) => element("launch->slice", "other_items", dimension),
        Leaf::Slice(SliceField::OtherGroups, dimension) => element("launch->slice", "other_groups", dimension),
        _ => return None,
    })
}

/// Declares the leaves that some functions use. GCC could not keep them in registers across a store if it read them
/// through `launch` each time.
pub fn declare_fixed<'f>(functions: impl IntoIterator<Item = &'f Function>, also: &[Value]) -> String {
    let mut declarations = BTreeMap::new();
    for f in functions {
        for value in f.reachable().into_iter().flat_map(|block| f.uses(block)).chain(also.iter().copied()) {
            if let Some((name, source)) = f.as_leaf(value).and_then(|leaf| fixed(leaf, f[value].ty)) {
                let ty = c_type(f[value].ty, Held::Scalar);
                declarations.entry(name).or_insert_with_key(|name| format!("const {ty} {name} = {source};\n"));
            }
        }
    }
    declarations.into_values().collect()
}
