//! How many vectors a gang has, and along which dimension.

use super::Body;
use super::profile::{Profile, profiles, vectors_for_long_chain};
use super::split_id::widest_gang;
use crate::analysis::Shape;
use crate::ir::{Function, Kind, Leaf};
use crate::target::{MAX_GANG_SIZE, Machine, budget};

/// With this many floating-point instructions, the processor no longer overlaps one gang of straight code with the next.
const LONG: usize = 48;

/// The work-items in a gang of a kernel with collective functions. Its regions are so short that with one vector, the loop
/// over gangs would take most of their time. A wider gang would not fit many work-groups.
const COLLECTING_WIDTH: u32 = 32;

/// Each row takes registers for its addresses.
const MAX_ROWS: u32 = 8;

/// The most vectors that are put side by side only to cover a row.
const MAX_COLUMNS: u32 = 4;

/// A loop decides the layout if it has at least this share of the heaviest one's weight.
const DECISIVE_SHARE: usize = 4;

/// A gang is `columns` vectors side by side in x, on each of `rows` rows. Or it is *folded*: a vector holds several
/// of those rows, and there is one column.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout {
    pub lanes: u32,
    /// The lanes of each row in a vector.
    pub span: u32,
    pub columns: u32,
    pub rows: u32,
    /// Whether the lanes at the end of the rows may hold no work-item. Then there is one column, or a sub-group.
    pub is_masked: bool,
    /// Whether the last rows may hold none either.
    pub has_spare_rows: bool,
    pub sub_group: Option<SubGroup>,
}

/// Says that a gang is exactly one sub-group, which may fill only part of a vector.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SubGroup {
    pub size: u32,
    /// Whether the body takes a work-group for one row. Otherwise its rows have to be whole sub-groups.
    pub is_flattened: bool,
    /// Whether each gang has a stack of its own, and waits for others in the middle of the body's only region.
    pub is_coroutine: bool,
}

impl Layout {
    /// One masked vector.
    pub fn single(lanes: u32) -> Layout {
        Layout { lanes, span: lanes, columns: 1, rows: 1, is_masked: true, has_spare_rows: false, sub_group: None }
    }

    pub fn of_sub_group(lanes: u32, sub_group: SubGroup) -> Layout {
        let columns = sub_group.size.div_ceil(lanes);
        let is_masked = sub_group.is_flattened || sub_group.size < lanes;
        Layout { columns, is_masked, sub_group: Some(sub_group), ..Layout::single(lanes) }
    }

    pub fn has_coroutines(self) -> bool {
        self.sub_group.is_some_and(|sub_group| sub_group.is_coroutine)
    }

    pub fn is_flattened(self) -> bool {
        self.sub_group.is_some_and(|sub_group| sub_group.is_flattened)
    }

    /// Work-items in x.
    pub fn width(self) -> u32 {
        self.sub_group.map_or(self.span * self.columns, |sub_group| sub_group.size)
    }

    /// The rows in a vector.
    pub fn fold(self) -> u32 {
        self.lanes / self.span
    }

    /// The layout with about as many vectors as this one that suits work-groups of one size best. It has at most `most`.
    fn fitted(self, [x, y, _]: [u32; 3], most: u32) -> Layout {
        let lanes = self.lanes;
        let vectors = self.vectors();
        if x.is_multiple_of(lanes) {
            // A gang as wide as the group needs no loop along the row, and knows its IDs in x.
            let in_row = x / lanes;
            let wanted = if in_row <= MAX_COLUMNS && (self.rows == 1 || in_row <= 2) { in_row } else { 1 };
            let columns = largest_divisor(in_row, wanted.max(self.columns).min(most));
            let rows = largest_divisor(y, self.rows.min((vectors.max(2 * columns) / columns).min(most / columns)));
            return Layout { columns, rows, is_masked: false, ..self };
        }
        let span = x.next_power_of_two().max(lanes / y.next_power_of_two()).min(lanes);
        let fold = lanes / span;
        let rows = fold * largest_divisor(y.div_ceil(fold), vectors.min(MAX_ROWS / fold));
        let has_spare_rows = !y.is_multiple_of(fold);
        let is_masked = has_spare_rows || !x.is_multiple_of(span);
        Layout { span, columns: 1, rows, is_masked, has_spare_rows, ..self }
    }

    /// This layout, which is fitted to the work-groups, or a larger one in which no sub-group of theirs spans two gangs.
    pub fn holding_sub_groups(self, [x, y, z]: [u32; 3], sub_group_size: u32) -> Option<Layout> {
        if x.is_multiple_of(sub_group_size) {
            let columns = self.columns.max(sub_group_size / self.lanes);
            let rows = (self.vectors() / columns).clamp(1, self.rows);
            return Some(Layout { columns, rows, ..self });
        }
        // A gang then takes whole rows.
        let columns = x.div_ceil(self.span);
        let mut layout = Layout { columns, ..self };
        if x.is_power_of_two() && (x * y).is_multiple_of(sub_group_size) {
            layout.rows = (self.vectors() / columns * self.fold()).min(self.rows).max(sub_group_size / x);
        } else if z == 1 {
            layout.rows = y.next_power_of_two().max(self.fold());
            layout.has_spare_rows = layout.rows != y;
            layout.is_masked |= layout.has_spare_rows;
        } else {
            return None;
        }
        let has_plain_columns = columns == 1 || columns.is_power_of_two() && !layout.is_masked;
        (has_plain_columns && layout.rows <= MAX_ROWS && layout.size() <= MAX_GANG_SIZE).then_some(layout)
    }

    pub fn size(self) -> u32 {
        self.width() * self.rows
    }

    pub fn vectors(self) -> u32 {
        self.size().div_ceil(self.lanes)
    }

    /// Whether the lanes of one vector may differ in a value of this shape.
    pub fn differs(self, shape: Shape) -> bool {
        !shape.is_flat() || shape.by_row && self.fold() > 1
    }
}

/// One vector suits short straight code, which is bound by memory. A loop is bound by the latency of what it carries from
/// turn to turn, and gets as many independent vectors as the registers hold. `single` is the kernel for one vector, and `group` the size of
/// the work-groups, if that is known.
pub fn choose(
    kernel: &Function,
    single: &Body,
    machine: &Machine,
    ignores_groups: bool,
    group: Option<[u32; 3]>,
) -> Layout {
    let mut profiles = profiles(single);
    let heaviest = profiles.iter().map(|profile| profile.weight).max().unwrap_or(0);
    profiles.retain(|profile| profile.weight >= heaviest / DECISIVE_SHARE);
    let shares_loads = profiles.iter().any(|profile| profile.shares_loads);
    // A flattened ID uses all three dimensions, whichever the dispatch has.
    let by_rows = uses_axis(kernel, 1) && (!uses_axis(kernel, 2) || shares_loads);

    let floats = kernel.instructions(&kernel.reachable()).filter(|&value| kernel[value].ty.is_float()).count();
    let for_straight_code = if kernel.contains(|kind| matches!(kind, Kind::Collect(_))) {
        COLLECTING_WIDTH / machine.lanes
    } else if floats >= LONG && single.regions.len() == 1 {
        2
    } else {
        1
    };
    let for_loop = |profile: &Profile| (machine.registers / profile.registers).min(useful_vectors(profile, by_rows));
    let wanted = profiles.iter().map(for_loop).min().unwrap_or(for_straight_code);
    // A work-group is seldom narrower than 64, or in two dimensions lower than 4, and tiles that share loads are higher.
    let in_a_group = if by_rows && (ignores_groups || shares_loads) { 8 } else { 4 };
    let room = if single.regions.len() > 1 && group.is_none() {
        budget::INTERLEAVING_WITH_BARRIERS
    } else {
        budget::INTERLEAVING
    };
    let affordable = (room / single.size().max(1)) as u32;
    let for_chain =
        vectors_for_long_chain(single).unwrap_or(1).min((budget::LONG_CHAINS / single.size().max(1)) as u32);
    let vectors = 1 << wanted.min(affordable).max(for_chain).clamp(1, in_a_group).ilog2();

    let most_columns = widest_gang(kernel, machine.lanes).map_or(vectors, |width| width / machine.lanes);
    let (columns, rows) = if by_rows { (1, vectors) } else { (vectors.min(most_columns), 1) };
    // Groups of 8x8 are common and half as wide as AVX-512, whose masks cost next to nothing.
    let is_masked = rows > 1 && !ignores_groups && machine.has_mask_registers;
    let layout = Layout { columns, rows, is_masked, ..Layout::single(machine.lanes) };
    group.map_or(layout, |size| layout.fitted(size, affordable.clamp(1, MAX_GANG_SIZE / machine.lanes)))
}

/// The largest power of two that divides a number and is at most `most`, or else 1.
fn largest_divisor(number: u32, most: u32) -> u32 {
    1 << number.trailing_zeros().min(most.max(1).ilog2())
}

pub fn uses_axis(f: &Function, axis: usize) -> bool {
    f.uses_leaf(|leaf| leaf == Leaf::AbsoluteId(axis) || leaf == Leaf::LocalId(axis))
}

/// More lanes wait longer for the last of them to leave, so a divergent loop gets only as many registers' worth as hide
/// its latency. A gather costs as much when lanes have left, and gains nothing from more vectors unless rows share it.
/// Records take all the registers, and each lane a line of the cache.
fn useful_vectors(profile: &Profile, by_rows: bool) -> u32 {
    let gathers_for_each = if by_rows && !profile.diverges { profile.gathers_by_row } else { profile.gathers };
    match (gathers_for_each, profile.diverges) {
        (true, _) if profile.moves_records => 1,
        (true, _) => 2,
        (false, true) => 4 / profile.widest / if profile.has_floats { 1 } else { 2 },
        (false, false) => 8,
    }
}
