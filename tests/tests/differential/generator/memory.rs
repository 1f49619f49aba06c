//! Loads, stores and atomics. A work-item writes only what it owns, apart from atomics that commute.

use super::listing::{Operand, Operand::*, emit};
use super::values::Source;
use super::{FLAGS, FLOAT, Generator, IN, LONG, MAX_GROUP, MAX_ITEMS, OUT, SHARED, TRACE, WORDS};
use crate::input::PERMUTATION_TABLE;

/// The output starts with eight 8-byte cells for each of these.
const ATOMICS: [(&str, &str); 8] = [
    ("add", "u32"),
    ("xor", "b32"),
    ("max", "s32"),
    ("or", "b32"),
    ("add", "u64"),
    ("max", "u64"),
    ("sub", "u32"),
    ("min", "s32"),
];
pub const ATOMIC_BYTES: i64 = 64 * ATOMICS.len() as i64;

const PRIVATE_WORDS: i64 = 8;
const BINS: i64 = 8;

/// What one load or store moves.
#[derive(Clone, Copy)]
struct Element {
    sign: char,
    bits: i64,
    count: i64,
}

const WORD: Element = Element { sign: 'u', bits: 32, count: 1 };

impl Element {
    fn bytes(self) -> i64 {
        self.bits / 8 * self.count
    }
}

/// Which element of a plane a work-item owns.
#[derive(Clone, Copy)]
enum Layout {
    Contiguous,
    Strided,
    Reversed,
    Transposed,
    Rotated,
    Swapped,
    /// As the two sides of a butterfly, this many elements apart.
    Butterfly(i64),
    Indirect,
}

/// A part of the output with two elements for each work-item.
#[derive(Clone, Copy)]
pub struct Plane {
    offset: i64,
    element: Element,
    layout: Layout,
}

impl Generator {
    pub fn initialize_memory(&mut self) {
        for _ in 0..3 {
            use Layout::*;
            let butterfly = Butterfly(self.pick(&[1, 2, 4, 8, 32]));
            let layout = self
                .pick(&[butterfly, Contiguous, Contiguous, Strided, Reversed, Transposed, Rotated, Swapped, Indirect]);
            let element = self.element();
            let offset = self.reserve(2 * element.bytes());
            self.planes.push(Plane { offset, element, layout });
        }
        if self.features.private {
            self.code.define(&format!("align(8) private_u32 %array[{PRIVATE_WORDS}]"));
            for index in 0..PRIVATE_WORDS {
                let value = if self.random.bool() { self.pick(&WORDS) } else { Number(index) };
                emit!(self, "st_private_u32 {value}, [%array][{}]", 4 * index);
            }
        }
        if self.features.groups {
            self.code.define(&format!("align(8) group_u32 %slots[{MAX_GROUP}]"));
            let own = self.own_slot();
            emit!(self, "st_group_u32 {}, [%slots][{own}]", self.pick(&WORDS));
        }
        if self.features.barriers {
            self.code.define(&format!("align(8) group_u32 %bins[{BINS}]"));
            let stores = (0..4 * BINS).step_by(8).map(|offset| format!("st_group_u64 0, [%bins][{offset}]"));
            self.once_for_the_group(&Vec::from_iter(stores).join("; "));
        }
    }

    /// Sets output aside, and returns its offset.
    fn reserve(&mut self, bytes_per_item: i64) -> i64 {
        let offset = self.output_bytes;
        self.output_bytes += bytes_per_item * MAX_ITEMS;
        offset
    }

    fn element(&mut self) -> Element {
        let sign = self.pick(&['u', 's']);
        let bits = self.pick(&[8, 16, 32, 32, 32, 64]);
        Element { sign, bits, count: self.pick(&[1, 1, 1, 1, 1, 2, 4]) }
    }

    pub fn store_result(&mut self, value: Operand) {
        let bytes = if matches!(value, D(_)) { 8 } else { 4 };
        let id = self.code.s("workitemflatabsid_u32", []);
        let offset = self.reserve(bytes);
        let address = self.element_address(OUT, id, bytes, false);
        emit!(self, "st_global_u{} {value}, [{address}+{offset}]", 8 * bytes);
    }

    pub fn store_variables(&mut self) {
        let (float, double) = self.float_bits();
        let mut rest = TRACE;
        for flag in FLAGS {
            let bit = self.code.s("cvt_u32_b1", [flag]);
            rest = self.code.s("mad_u32", [rest, Number(3), bit]);
        }
        for value in [SHARED[0], SHARED[1], float] {
            rest = self.code.s("mad_u32", [rest, Number(33), value]);
        }
        let longs = self.code.d("mad_u64", [LONG, Number(33), double]);
        for value in WORDS.into_iter().chain([rest, longs]) {
            self.store_result(value);
        }
    }

    pub fn element_address(&mut self, base: Operand, index: Operand, bytes: i64, signed: bool) -> Operand {
        let index = self.code.d(if signed { "cvt_s64_s32" } else { "cvt_u64_u32" }, [index]);
        if self.one_in(4) {
            return self.code.d("mad_u64", [index, Number(bytes), base]);
        }
        let offset = self.code.d("shl_u64", [index, Number(bytes.ilog2().into())]);
        self.code.d("add_u64", [base, offset])
    }

    /// A word of the input, from the table that starts `offset` bytes in.
    pub fn table_entry(&mut self, offset: i64, index: Operand) -> Operand {
        let signed = self.random.bool();
        let address = self.element_address(IN, index, 4, signed);
        let value = self.code.new_s();
        emit!(self, "ld_global_u32 {value}, [{address}+{offset}]");
        value
    }

    fn load(&mut self, segment: &str, element: Element, address: &str) {
        let wide = element.bits == 64;
        let registers: Vec<_> =
            (0..element.count).map(|_| if wide { self.code.new_d() } else { self.code.new_s() }).collect();
        self.access("ld", segment, element, &registers, address);
        for register in registers {
            if wide {
                emit!(self, "mad_u64 {LONG}, {LONG}, 3, {register}");
            } else {
                self.absorb(register);
            }
        }
    }

    fn store(&mut self, segment: &str, element: Element, address: &str) {
        let values: Vec<_> = (0..element.count)
            .map(|_| match (element.bits, self.random.u32(0..4)) {
                (_, 0) => self.number(1..100),
                (64, _) => LONG,
                (_, 1) => self.any_value(),
                _ => self.pick(&WORDS),
            })
            .collect();
        self.access("st", segment, element, &values, address);
    }

    fn load_or_store(&mut self, segment: &str, element: Element, address: &str) {
        if self.one_in(3) { self.load(segment, element, address) } else { self.store(segment, element, address) }
    }

    fn access(&mut self, opcode: &str, segment: &str, element: Element, operands: &[Operand], address: &str) {
        let Element { sign, bits, count } = element;
        let operands = operands.iter().map(Operand::to_string).collect::<Vec<_>>().join(", ");
        if count == 1 {
            emit!(self, "{opcode}{segment}_{sign}{bits} {operands}, {address}");
        } else {
            emit!(self, "{opcode}_v{count}{segment}_{sign}{bits} ({operands}), {address}");
        }
    }

    pub fn input_load(&mut self) {
        let element = self.element();
        // The input has room for any 32-bit index of an element of up to four bytes, and small signed ones of others.
        let any_index = element.bytes() <= 4;
        let mut index = self.small_index();
        if !self.counters.is_empty() && !self.one_in(3) {
            let counter = self.pick(&self.counters.clone());
            let stride = self.pick(&[1, 1, -1, 5]);
            index = self.code.s("mad_u32", [counter, Number(stride), index]);
        }
        if any_index && self.one_in(3) {
            let edge = self.pick(&[0, 1 << 31, 1 << 32]);
            let shift = Number((edge - self.random.i64(1..40)) as i32 as i64);
            index = self.code.s("add_u32", [index, shift]);
        }
        let signed = !any_index || self.random.bool();
        let address = self.element_address(IN, index, element.bytes(), signed);
        let address = format!("[{address}{:+}]", self.pick(&[0, 0, 0, 1, 8, -16]));
        if self.one_in(8) && element.bytes() >= 4 {
            // Clearing the exponent's top bit leaves a finite number.
            let bits = self.code.new_s();
            emit!(self, "ld_global_f32 {bits}, {address}");
            emit!(self, "and_b32 {FLOAT}, {bits}, 0xbfffffff");
        } else {
            let segment = self.pick(&["_global", "_global", ""]);
            self.load(segment, element, &address);
        }
    }

    fn small_index(&mut self) -> Operand {
        match self.random.u32(0..9) {
            0 => {
                let source = self.any_source();
                self.masked(source, 1023)
            }
            1 => {
                let dimension = self.random.i64(0..3);
                self.id(dimension)
            }
            2 | 3 => {
                let x = self.id(0);
                let y = self.id(1);
                let width = self.masked(Source::Uniform, 31);
                let [row, column] = if self.one_in(4) { [x, y] } else { [y, x] };
                self.code.s("mad_u32", [row, width, column])
            }
            4 => {
                let id = self.flat_id();
                let stride = self.pick(&[-1, -2, 2, 3, 4]);
                self.code.s("mul_s32", [id, Number(stride)])
            }
            5 => {
                let id = self.flat_id();
                let shift = self.number(100..256);
                let sum = self.code.s("add_u32", [id, shift]);
                let narrow = self.pick(&["cvt_s32_s8", "cvt_u32_u8"]);
                self.code.s(narrow, [sum])
            }
            6 => {
                let id = self.flat_id();
                let level = self.array_index(7);
                let distance = self.code.s("shl_u32", [Number(1), level]);
                let low_bits = self.code.s("sub_u32", [distance, Number(1)]);
                self.butterfly(id, low_bits)
            }
            _ => self.flat_id(),
        }
    }

    /// An ID with a zero put in above its `low_bits`.
    fn butterfly(&mut self, id: Operand, low_bits: Operand) -> Operand {
        let low = self.code.s("and_b32", [id, low_bits]);
        let twice = self.code.s("shl_u32", [id, Number(1)]);
        self.code.s("sub_u32", [twice, low])
    }

    pub fn output_access(&mut self) {
        let plane = self.pick(&self.planes.clone());
        let id = if matches!(plane.layout, Layout::Transposed) { self.id_in_order([2, 0, 1]) } else { self.flat_id() };
        let (own, distance) = match plane.layout {
            Layout::Contiguous | Layout::Transposed => (id, MAX_ITEMS),
            Layout::Strided => (self.code.s("shl_u32", [id, Number(1)]), 1),
            Layout::Reversed => (self.code.s("sub_u32", [Number(MAX_ITEMS - 1), id]), MAX_ITEMS),
            Layout::Rotated => {
                let sum = self.code.s("add_u32", [id, Number(MAX_ITEMS - 21)]);
                (self.code.s("and_b32", [sum, Number(MAX_ITEMS - 1)]), MAX_ITEMS)
            }
            Layout::Swapped => (self.code.s("xor_b32", [id, Number(5)]), MAX_ITEMS),
            Layout::Butterfly(distance) => (self.butterfly(id, Number(distance - 1)), distance),
            Layout::Indirect => (self.table_entry(PERMUTATION_TABLE, id), MAX_ITEMS),
        };
        let which = self.array_index(1);
        let signed = self.random.bool();
        let index = self.code.s("mad_u32", [which, Number(distance), own]);
        let address = self.element_address(OUT, index, plane.element.bytes(), signed);
        let address = format!("[{address}+{}]", plane.offset);
        if plane.element.bytes() == 4 && self.one_in(4) {
            self.own_atomic(&address);
        } else {
            let segment = self.pick(&["_global", "_global", ""]);
            self.load_or_store(segment, plane.element, &address);
        }
    }

    /// A constant, uniform or varying index from 0 to `mask`.
    fn array_index(&mut self, mask: i64) -> Operand {
        let source = self.any_source();
        if self.random.bool() { self.number(0..mask + 1) } else { self.masked(source, mask) }
    }

    pub fn atomic(&mut self) {
        let cell = self.array_index(7);
        if self.features.barriers && !self.reading_phase && self.random.bool() {
            let offset = self.code.s("shl_u32", [cell, Number(2)]);
            let value = self.any_value();
            return emit!(self, "atomicnoret_add_group_rlx_wg_u32 [%bins][{offset}], {value}");
        }
        let row = self.random.u32(0..ATOMICS.len() as u32) as usize;
        let (operation, kind) = ATOMICS[row];
        let value = match (self.one_in(3), kind) {
            (true, _) => Number(1),
            (false, "u64") => LONG,
            (false, _) => self.any_value(),
        };
        let address = self.element_address(OUT, cell, 8, false);
        emit!(self, "atomicnoret_{operation}_global_rlx_agent_{kind} [{address}+{}], {value}", 64 * row);
    }

    /// The segment and the address for `variable[offset]`, which is sometimes flat.
    fn segment_address(&mut self, segment: &str, variable: &str, offset: Operand) -> (String, String) {
        if !self.one_in(4) {
            return (format!("_{segment}"), format!("[{variable}][{offset}]"));
        }
        let address = self.code.new_s();
        emit!(self, "lda_{segment}_u32 {address}, [{variable}][{offset}]");
        let flat = self.code.d(&format!("stof_{segment}_u64_u32"), [address]);
        if self.one_in(4) {
            let back = self.code.s(&format!("ftos_{segment}_u32_u64"), [flat]);
            return (format!("_{segment}"), format!("[{back}]"));
        }
        (String::new(), format!("[{flat}]"))
    }

    pub fn private_access(&mut self) {
        let element = if self.one_in(3) { self.element() } else { WORD };
        let offset = match self.array_index(4 * PRIVATE_WORDS / element.bytes() - 1) {
            Number(index) => Number(index * element.bytes()),
            index => self.code.s("mul_u32", [index, Number(element.bytes())]),
        };
        let (segment, address) = self.segment_address("private", "%array", offset);
        if self.random.bool() {
            self.load(&segment, element, &address)
        } else {
            self.store(&segment, element, &address)
        }
    }

    /// The offset of the work-item's word of group memory.
    fn own_slot(&mut self) -> Operand {
        let id = self.code.s("currentworkitemflatid_u32", []);
        self.code.s("shl_u32", [id, Number(2)])
    }

    fn slot_element(&mut self) -> Element {
        Element { sign: self.pick(&['u', 's']), bits: self.pick(&[8, 16, 32, 32, 32, 32]), count: 1 }
    }

    pub fn group_store(&mut self) {
        let own = self.own_slot();
        let element = self.slot_element();
        let (segment, address) = self.segment_address("group", "%slots", own);
        self.store(&segment, element, &address);
    }

    pub fn group_access(&mut self) {
        if self.reading_phase {
            return self.read_from_others();
        }
        let own = self.own_slot();
        let element = self.slot_element();
        let (segment, address) = if self.features.private && self.one_in(3) {
            (String::new(), self.group_or_private_address(own))
        } else {
            self.segment_address("group", "%slots", own)
        };
        self.load_or_store(&segment, element, &address);
    }

    /// A flat address whose segment depends on a condition.
    fn group_or_private_address(&mut self, own: Operand) -> String {
        let group = self.code.new_s();
        let private = self.code.new_s();
        emit!(self, "lda_group_u32 {group}, [%slots][{own}]");
        emit!(self, "lda_private_u32 {private}, [%array][4]");
        let group = self.code.d("stof_group_u64_u32", [group]);
        let private = self.code.d("stof_private_u64_u32", [private]);
        let condition = self.any_condition();
        format!("[{}]", self.code.d("cmov_b64", [condition, group, private]))
    }

    pub fn read_from_others(&mut self) {
        if self.one_in(4) {
            let bin = self.array_index(BINS - 1);
            let offset = self.code.s("shl_u32", [bin, Number(2)]);
            return self.load("_group", WORD, &format!("[%bins][{offset}]"));
        }
        let [x, y, z] = [0, 1, 2].map(|dimension| self.code.s("currentworkgroupsize_u32", [Number(dimension)]));
        let area = self.code.s("mul_u32", [x, y]);
        let size = self.code.s("mul_u32", [area, z]);
        let id = self.code.s("currentworkitemflatid_u32", []);
        let last = self.code.s("sub_u32", [size, Number(1)]);
        let slot = match self.random.u32(0..4) {
            0 => Number(0),
            1 => self.code.s("sub_u32", [last, id]),
            2 => {
                let distance = self.pick(&[Number(1), x]);
                let neighbour = self.code.s("add_u32", [id, distance]);
                self.code.s("min_u32", [neighbour, last])
            }
            _ => {
                let value = self.any_value();
                self.code.s("rem_u32", [value, size])
            }
        };
        let offset = self.code.s("shl_u32", [slot, Number(2)]);
        let element = self.slot_element();
        let (segment, address) = self.segment_address("group", "%slots", offset);
        self.load(&segment, element, &address);
    }
}
