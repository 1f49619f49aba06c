//! An index that wraps between two lanes of a vector, or between two turns of a loop.
//!
//! The index is `n + id + TURN_STEP * turn`, or `n` minus that, in a narrow type. It picks an element of a sparse
//! mapping that also has room for where a careless extension would go.

use crate::{ELEMENTS, Element};
use gangway_tests::{Buffer, Grid, Module, assert_same, kernel, random_values};

/// More than any grid here has work-items, so that no two accesses meet.
const TURN_STEP: u32 = 80;
const TURNS: u32 = 3;
/// Elements on either side of the type's range.
const MARGIN: i64 = 4096;

#[derive(Clone, Copy)]
struct Variant {
    element: Element,
    signed: bool,
    bits: u32,
    backwards: bool,
    looped: bool,
}

impl Variant {
    fn name(self, stores: bool) -> String {
        let Variant { signed, bits, backwards, looped, .. } = self;
        let words =
            [(stores, "store", "load"), (backwards, "_down", "_up"), (looped, "_loop", ""), (signed, "_s", "_u")];
        self.element
            .kernel_name(&format!("{}{bits}", words.map(|(flag, yes, no)| if flag { yes } else { no }).concat()))
    }

    /// Copies between the indexed element of `in` and element `id + TURN_STEP * turn` of `out`. The number of turns is
    /// the high half of `n`.
    fn body(self, stores: bool) -> String {
        let bytes = self.element.bytes;
        let sign = if self.signed { 's' } else { 'u' };
        let bits = self.bits;
        let advance = if self.backwards { "sub_u32" } else { "add_u32" };
        let copy = if stores { self.element.copy("$d8", "$d7") } else { self.element.copy("$d7", "$d8") };
        let repeat = format!(
            "{advance} $s2, $s2, {TURN_STEP}; add_u64 $d8, $d8, {};
            sub_u64 $d9, $d9, 1; cmp_ne_b1_u64 $c0, $d9, 0; cbr_b1 $c0, @top;",
            TURN_STEP as usize * bytes
        );
        format!(
            "{advance} $s2, $s1, $s0; mad_u64 $d8, $d3, {bytes}, $d0; shr_u64 $d9, $d2, 32;
            @top: cvt_{sign}64_{sign}{bits} $d6, $s2; shl_u64 $d6, $d6, {}; add_u64 $d7, $d1, $d6; {copy}
            {}",
            bytes.ilog2(),
            if self.looped { &repeat } else { "" }
        )
    }

    /// The least index.
    fn least(self) -> i64 {
        if self.signed { -1 << (self.bits - 1) } else { 0 }
    }

    /// Where the element of an index lies in the mapping, counted in elements.
    fn position(self, index: i64) -> usize {
        (MARGIN + (index - self.least()).rem_euclid(1 << self.bits)) as usize
    }

    /// Runs the kernel so that the index wraps after `distance` steps.
    fn check(self, kernel: &gangway_tests::Kernel, stores: bool, grid: Grid, distance: i64) {
        let bytes = self.element.bytes;
        let turns = if self.looped { TURNS } else { 1 };
        let (start, direction) =
            if self.backwards { (self.least() + distance - 1, -1) } else { (self.least() - distance, 1) };
        let steps = (0..turns).flat_map(|turn| (0..grid.items()).map(move |id| id + (TURN_STEP * turn) as usize));
        let places =
            Vec::from_iter(steps.map(|step| (step * bytes, self.position(start + direction * step as i64) * bytes)));

        let data: Vec<u8> = random_values(distance as u64, (TURN_STEP * TURNS) as usize * bytes);
        let sparse = Buffer::sparse(((1 << self.bits) + 2 * MARGIN) as usize * bytes);
        let dense = if stores { Buffer::new(&data) } else { Buffer::filled(data.len(), 0) };
        if !stores {
            places.iter().for_each(|&(near, far)| sparse.write(far, &data[near..near + bytes]));
        }
        let origin = sparse.address() + (self.position(0) * bytes) as u64;
        kernel.run(grid, &[dense.address(), origin, (u64::from(turns) << 32) | u64::from(start as u32)]);

        let copied = |&(near, far): &(usize, usize)| {
            if stores { sparse.read(far..far + bytes) } else { dense.read(near..near + bytes) }
        };
        let expected = Vec::from_iter(places.iter().map(|&(near, _)| data[near..near + bytes].to_vec()));
        let context = format!("{kernel} on {grid}, wrapping after {distance}");
        assert_same(&Vec::from_iter(places.iter().map(copied)), &expected, context);
    }
}

fn check(variants: &[Variant]) {
    let kernels = Vec::from_iter(variants.iter().flat_map(|&variant| [(variant, false), (variant, true)]));
    let text = kernels.iter().map(|&(variant, stores)| kernel(&variant.name(stores), &variant.body(stores)));
    for program in Module::new(&text.collect::<String>()).programs() {
        for &(variant, stores) in &kernels {
            let kernel = program.kernel(&variant.name(stores));
            for grid in [Grid::new([64], [64]), Grid::new([75], [21]), Grid::new([16, 4], [16, 4])] {
                // In the first vector, between vectors, in a later one, between turns, in a later turn, and never.
                for distance in [1, 3, 16, 37, 63, 78, 85, 201, 250] {
                    variant.check(&kernel, stores, grid, distance);
                }
            }
        }
    }
}

fn variants(signed: bool, looped: bool) -> Vec<Variant> {
    let [bytes, _, words, longs, ..] = ELEMENTS;
    let variant = |element, bits, backwards| Variant { element, signed, bits, backwards, looped };
    let mut variants = vec![variant(words, 32, false), variant(words, 32, true), variant(longs, 32, false)];
    if !looped {
        variants.extend([variant(bytes, 32, false), variant(words, 16, false), variant(words, 8, false)]);
    }
    variants
}

#[test]
fn signed() {
    check(&variants(true, false));
}

#[test]
fn unsigned() {
    check(&variants(false, false));
}

#[test]
fn signed_in_a_loop() {
    check(&variants(true, true));
}

#[test]
fn unsigned_in_a_loop() {
    check(&variants(false, true));
}

/// The extended value and comparisons of it, with no memory to go wrong.
#[test]
fn as_a_value() {
    let body = "mad_u32 $s2, $s0, 3, $s1; cvt_s64_s32 $d6, $s2; cvt_u64_u32 $d7, $s2;
        cmp_lt_u64_s32 $d8, $s2, 0x7ffffffe; cmp_ge_u64_u32 $d9, $s2, 5;
        mad_u64 $d4, $d3, 32, $d0; st_v4_global_u64 ($d6, $d7, $d8, $d9), [$d4];";
    for program in Module::new(&kernel("extend", body)).programs() {
        let starts = [0x7fff_fff0, 0x7fff_ff00, 0xffff_fff0, 0xffff_ff00_u32];
        for (grid, n) in Grid::assorted().into_iter().flat_map(|grid| starts.map(|n| (grid, n))) {
            let kernel = program.kernel("extend");
            let output = Buffer::filled(grid.items(), [0_i64; 4]);
            kernel.run(grid, &[output.address(), 0, n.into()]);
            let expected = grid.work_items().map(|item| n.wrapping_add(3 * item.id)).map(|index| {
                let signed = index.cast_signed();
                [signed.into(), index.into(), -i64::from(signed < 0x7fff_fffe), -i64::from(index >= 5)]
            });
            assert_same(&output.to_vec(), &Vec::from_iter(expected), format!("{kernel} on {grid} with n = {n:#x}"));
        }
    }
}
