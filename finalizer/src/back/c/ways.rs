//! From the shape of an address to the cheapest ways of reaching it that are right.

use super::statements::Statements;
use super::values::At;
use crate::analysis::{Shape, Why};
use crate::ir::{Access, Extend, Function, Leaf, Op, Segment, Type, Value, Width};

/// One way to reach the lanes' addresses: a family of helpers in the headers, and the arguments that locate the lanes.
pub struct Way {
    pub family: Family,
    pub place: String,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Family {
    /// All lanes have one address.
    Single,
    Contiguous,
    /// Elements that are two to four of their size apart, as the fields in an array of structures are.
    Strided,
    /// The same for a load that may read the whole structures, so that their fields share the loads.
    Field,
    /// Elements that are any one distance apart, with every lane active.
    Spaced,
    /// A base, a vector of signed 32-bit indexes and a scale.
    Indexed,
    /// An address, and a vector of word numbers that are all within two registers from there.
    Near,
    /// A vector of addresses.
    Far,
    /// A linear index that wraps around within the vector.
    Wrapped,
}

/// The ways to try, each with its condition, and the one that always works.
pub type Ways = (Vec<(String, Way)>, Way);

/// Whether there is a [`Family::Strided`] access for this stride.
fn is_field(width: Width, stride: i64) -> bool {
    matches!((width.bytes(), stride), (1, 2..=4) | (2, 4) | (4, 8 | 12 | 16))
}

/// What is left of an address after dividing it by a small power of two, if that is known.
fn residue(f: &Function, value: Value, modulus: u64, depth: u32) -> Option<u64> {
    match (f.as_leaf(value), f.as_op(value)) {
        (Some(Leaf::Const(bits)), _) => Some(bits % modulus),
        (Some(Leaf::GroupBase), _) => Some(0),
        (_, Some((Op::Add, &[a, b]))) if depth > 0 => {
            Some((residue(f, a, modulus, depth - 1)? + residue(f, b, modulus, depth - 1)?) % modulus)
        }
        _ => (f.trailing_zeros(value) >= modulus.ilog2()).then_some(0),
    }
}

fn way(family: Family, place: String) -> Way {
    Way { family, place }
}

impl Statements<'_> {
    /// The address for a base and an index that are scalars.
    pub fn address(&self, value: Value, access: Access, base: &str, index: &str) -> String {
        let f = self.values.f;
        match (access.extend, access.scale) {
            _ if f.as_const(f[value].args[1]) == Some(0) => base.to_owned(),
            (Extend::Zero, scale) => format!("{base} + (u64){index} * {}ull", scale as u64),
            (_, scale) => format!("{base} + (u64)(s32){index} * {}ull", scale as u64),
        }
    }

    /// Whether a folded gang does best to make an access for each row.
    fn goes_by_rows(&self, value: Value, access: Access) -> bool {
        let [base, index] = [0, 1].map(|operand| self.values.shape(self.values.f[value].args[operand]));
        let Some((by_base, by_index)) = base.linear().zip(index.linear()) else { return false };
        let bytes = by_base.wrapping_add(by_index.wrapping_mul(access.scale));
        let is_cheap = [0, access.width.bytes().into()].contains(&bytes)
            || is_field(access.width, bytes) && self.values.layout.fold() <= 2;
        is_cheap && (by_base == 0 || by_index == 0)
    }

    /// The way to a word in each of a row of aligned structures in group memory, if all rows of a vector share it.
    pub fn field(&self, value: Value, access: Access, at: At) -> Option<Way> {
        let values = &self.values;
        let f = self.values.f;
        let base = f[value].args[0];
        let shape = values.shape(f[value].args[0]);
        let stride @ (8 | 16) = shape.linear()? else { return None };
        let is_plain = f[value].mask.is_none() && f.as_const(f[value].args[1]) == Some(0);
        let fits = (access.segment, access.width) == (Segment::Group, Width::Word)
            && !(shape.by_row && values.layout.fold() > 1);
        let offset = residue(f, base, stride as u64, 4).filter(|offset| is_plain && fits && offset % 4 == 0)?;
        let first = values.first_lane(base, At { row: if shape.by_row { at.row } else { 0 }, ..at });
        Some(way(Family::Field, format!("{first} - {offset}, {}, {}, {}", stride / 4, offset / 4, values.layout.span)))
    }

    /// The places at which to ask for the [`Ways`] of one copy of an access, each with its lanes.
    pub fn parts(&self, value: Value, access: Access, at: At, mask: Option<String>) -> Vec<(At, Option<String>)> {
        if self.values.layout.fold() == 1 || !self.goes_by_rows(value, access) {
            return vec![(at, mask)];
        }
        let within = |lanes: String| mask.as_ref().map_or(lanes.clone(), |mask| format!("({mask} & {lanes})"));
        self.values.rows(at).map(|(row, lanes)| (row, Some(within(lanes)))).collect()
    }

    /// The condition under which the rows of a folded gang follow each other, as those of a tile do in group memory.
    pub fn rows_adjoin(&self, value: Value, access: Access, parts: &[(At, Option<String>)]) -> Option<String> {
        let place = |&(at, _): &(At, _)| match self.ways(value, access, at) {
            (tried, Way { family: Family::Contiguous, place }) if tried.is_empty() => Some(format!("({place})")),
            _ => None,
        };
        let is_own = parts.len() > 1 && matches!(access.segment, Segment::Group | Segment::Private);
        let places: Vec<String> = parts.iter().map(place).collect::<Option<_>>().filter(|_| is_own)?;
        Some(Vec::from_iter(places[1..].iter().map(|other| format!("{other} == {}", places[0]))).join(" && "))
    }

    /// Whether each lane has the same amount more than the one before it, although that is known only at run time.
    fn is_evenly_spaced(&self, value: Value, depth: u32) -> bool {
        let is_even = |part| depth > 0 && self.is_evenly_spaced(part, depth - 1);
        let is_flat = |part| self.values.shape(part).is_flat();
        match self.values.f.as_op(value) {
            _ if !self.values.shape(value).is_vector() => true,
            Some((Op::Add | Op::Sub, &[a, b])) => is_even(a) && is_even(b),
            Some((Op::Mul | Op::Shl, &[a, b])) if is_flat(b) => is_even(a),
            Some((Op::Mul, &[a, b])) if is_flat(a) => is_even(b),
            _ => false,
        }
    }

    pub fn ways(&self, value: Value, mut access: Access, at: At) -> Ways {
        let values = &self.values;
        let [base, index] = [0, 1].map(|operand| values.f[value].args[operand]);
        let mut base_shape = values.shape(base);
        let mut index_shape = values.shape(index);
        let mut first_base = values.first_lane(base, at);
        let mut first_index = values.first_lane(index, at);
        // Across the rows of a folded gang, nothing is linear.
        if values.layout.fold() > 1 && !self.goes_by_rows(value, access) {
            match base_shape
                .linear()
                .filter(|bytes| !base_shape.by_row && !values.differs(index) && bytes.unsigned_abs() < 1 << 24)
            {
                Some(bytes) => {
                    first_base = format!("({})", self.address(value, access, &first_base, &first_index));
                    first_index = format!("ramp_rows_vu32(splat_vu32(0), {bytes}, {})", values.layout.span);
                    (base_shape, index_shape) = (Shape::UNIFORM, Shape::VECTOR);
                    (access.extend, access.scale) = (Extend::Offset, 1);
                }
                None => {
                    for (operand, shape, text) in
                        [(base, &mut base_shape, &mut first_base), (index, &mut index_shape, &mut first_index)]
                    {
                        if values.differs(operand) && !shape.is_vector() {
                            (*shape, *text) = (Shape::VECTOR, values.vector(operand, at));
                        }
                    }
                }
            }
        }
        let bias = if access.extend == Extend::Zero { "0u" } else { "0x80000000u" };
        let unwrapped = |first: &str, stride: i64| match access.extend {
            Extend::Offset => "1".to_owned(),
            _ => format!("stays_linear({first}, {stride}, {bias})"),
        };
        let strided = |bytes: i64, first: String| match bytes {
            0 => way(Family::Single, first),
            _ if bytes == access.width.bytes().into() => way(Family::Contiguous, first),
            _ if is_field(access.width, bytes) => way(Family::Strided, format!("{first}, {bytes}")),
            -0x100_0000..0x100_0000 => way(Family::Indexed, format!("{first}, ramp_vu32(0, {bytes}), 1")),
            _ => way(Family::Far, format!("ramp_vu64({first}, {}ull)", bytes as u64)),
        };
        // A guess is worth a test only if it would avoid a gather.
        let guessed = |shape: Shape, scale: i64| {
            let has_fields = values.layout.lanes == 16 && !values.is_brief;
            let pays = |bytes| {
                [0, access.width.bytes().into()].contains(&bytes) || has_fields && is_field(access.width, bytes)
            };
            shape.stride.filter(|stride| pays(stride.wrapping_mul(scale)))
        };
        let mask = self.vector_mask(value, at, self.access_shape(value)).unwrap_or_else(|| "ALL".into());
        let may_space = access.width.bytes() >= 4 && !values.is_brief && values.layout.fold() == 1;
        let is_full = format!("mask_bits({mask}) == ALL_LANES");
        let linear = |bytes: i64| {
            let first = self.address(value, access, &first_base, &first_index);
            let spaced = (is_full.clone(), way(Family::Spaced, format!("{first}, {}ull", bytes as u64)));
            let usual = strided(bytes, first);
            let gathers = matches!(usual.family, Family::Indexed | Family::Far);
            (Vec::from_iter(Some(spaced).filter(|_| may_space && gathers)), usual)
        };
        match (base_shape.linear(), index_shape.linear()) {
            (Some(bytes), Some(0)) => linear(bytes),
            (Some(0), Some(stride)) => {
                let (mut tried, plain) = linear(stride.wrapping_mul(access.scale));
                if access.extend == Extend::Offset && stride.unsigned_abs() < 1 << 24 {
                    return (tried, plain);
                }
                let wrapped = format!("{first_base}, {first_index}, {stride}, {bias}, {}ull", access.scale as u64);
                let condition = format!("LIKELY(stays_linear({first_index}, {stride}, {bias}))");
                tried.iter_mut().for_each(|(own, _)| *own += &format!(" && {condition}"));
                tried.push((condition, plain));
                (tried, way(Family::Wrapped, wrapped))
            }
            (Some(0), None) if matches!(access.scale, 1 | 2 | 4 | 8) => {
                let scale = access.scale;
                let first = format!("{first_index}[0]");
                // A pattern made of IDs is often a row, or else compact, as in butterflies. It changes seldom.
                let is_pattern = index_shape.varies == Some(Why::Arithmetic) && !values.is_brief;
                let bytes = i64::from(access.width.bytes());
                let in_a_row = (is_pattern && bytes % scale == 0).then_some(bytes / scale);
                let extend = if access.extend == Extend::Zero { "u64" } else { "s32" };
                let address = format!("{first_base} + (u64)({extend}){first} * {scale}");
                let mut tried = Vec::from_iter(guessed(index_shape, scale).or(in_a_row).map(|stride| {
                    let condition =
                        format!("is_ramp_vu32({first_index}, {stride}, {mask}) && {}", unwrapped(&first, stride));
                    (condition, strided(stride.wrapping_mul(scale), address.clone()))
                }));
                let is_store = values.f[value].ty == Type::Void;
                if may_space && self.is_evenly_spaced(index, 6) {
                    let spacing = format!("spacing({first_index})");
                    let stays = format!("stays_linear({first}, {spacing}, {bias})");
                    let row = (
                        format!("{spacing} * {scale} == {bytes} && {stays}"),
                        way(Family::Contiguous, address.clone()),
                    );
                    tried = vec![
                        row,
                        (
                            format!("{is_full} && {stays}"),
                            way(Family::Spaced, format!("{address}, {spacing} * {scale}")),
                        ),
                    ];
                } else if is_pattern && bytes == 4 && values.layout.lanes >= if is_store { 16 } else { 8 } {
                    let test = match access.segment {
                        _ if is_store => format!("rises_nearby({first_index}, {scale})"),
                        Segment::Group | Segment::Private => format!("is_near({first_index}, {scale}, {mask})"),
                        _ => format!("is_near({first_index}, {scale}, {mask}) && is_in_one_page({address})"),
                    };
                    let near = way(Family::Near, format!("{address}, words_from_first({first_index}, {scale})"));
                    // No index is further from the first than with this stride.
                    tried.push((format!("{test} && {}", unwrapped(&first, 10)), near));
                }
                // Narrow elements are gathered in words only if their indexes are small, which the bias below would spoil.
                if access.extend == Extend::Zero && bytes < 4 && !is_store {
                    let is_small = format!("LIKELY(!any({mask} & slt_vu32({first_index}, splat_vu32(0))))");
                    tried.push((is_small, way(Family::Indexed, format!("{first_base}, {first_index}, {scale}"))));
                }
                let place = match access.extend {
                    Extend::Zero => format!("{first_base} + ({scale}ull << 31), {first_index} ^ 0x80000000u, {scale}"),
                    _ => format!("{first_base}, {first_index}, {scale}"),
                };
                (tried, way(Family::Indexed, place))
            }
            _ if values.f.as_const(index) == Some(0) && base_shape.is_vector() => {
                let tried = guessed(base_shape, 1).map(|bytes| {
                    (
                        format!("is_ramp_vu64({first_base}, {bytes}, {mask})"),
                        strided(bytes, format!("{first_base}.low[0]")),
                    )
                });
                (tried.into_iter().collect(), way(Family::Far, first_base))
            }
            _ => {
                let extend = if access.extend == Extend::Zero { "zero_extend" } else { "sign_extend" };
                let base = values.vector(base, at);
                let index = values.vector(index, at);
                (vec![], way(Family::Far, format!("add_scaled({base}, {extend}({index}), {}ull)", access.scale as u64)))
            }
        }
    }

    /// `None` unless an access gathers or scatters, and then whether it first tries a cheaper way.
    pub fn may_avoid_gather(&self, value: Value, access: Access) -> Option<bool> {
        let (tried, last) = self.ways(value, access, At::default());
        let usual = if last.family == Family::Wrapped { &tried.last()?.1 } else { &last };
        let is_guess = last.family != Family::Wrapped
            && tried.iter().any(|(_, way)| !matches!(way.family, Family::Spaced | Family::Indexed));
        matches!(usual.family, Family::Indexed | Family::Far).then_some(is_guess)
    }
}
