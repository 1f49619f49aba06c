//! Cases for each way to reach memory. A case fills 16 bytes for each lane, makes its access, and reads them back.

use super::{copies, masked, one_of, random};
use crate::inputs::range;
use crate::kernel::{Case, Suite};

const LOADS: &str = "ubyte sbyte ushort sshort dword dwordx2 dwordx3 dwordx4 \
    ubyte_d16 ubyte_d16_hi sbyte_d16 sbyte_d16_hi short_d16 short_d16_hi";
const STORES: &str = "byte byte_d16_hi short short_d16_hi dword dwordx2 dwordx3 dwordx4";
const ATOMICS: &str = "swap cmpswap add sub smin umin smax umax and or xor inc dec fmin fmax";
const GROUP_LOADS: &str = "i8 u8 i16 u16 b32 b64 b96 b128 u8_d16 u8_d16_hi i8_d16 i8_d16_hi u16_d16 u16_d16_hi";
const GROUP_STORES: &str = "b8 b16 b32 b64 b96 b128 b8_d16_hi b16_d16_hi";
const GROUP_ATOMICS: &str = "add_u sub_u inc_u dec_u min_i max_i min_u max_u and_b or_b xor_b cmpst_b min_f max_f";

/// One way to name the lane's 16 bytes.
#[derive(Clone)]
struct Way {
    family: &'static str,
    setup: String,
    address: &'static str,
    /// The operands and modifiers after the data.
    rest: &'static str,
    offset: i32,
}

/// Leaves a descriptor of the wave's memory in `s[44:47]`. `check` is the kind of its range test.
fn descriptor(stride: u32, records: u32, check: u32) -> String {
    let flags = 0x0101_6fac | check << 28;
    format!(
        "s_mov_b32 s44, s4; s_or_b32 s45, s5, {:#x}; s_mov_b32 s46, {records:#x}; s_mov_b32 s47, {flags:#x}",
        stride << 16
    )
}

fn way(family: &'static str, setup: &str, address: &'static str, rest: &'static str, offset: i32) -> Way {
    Way { family, setup: setup.into(), address, rest, offset }
}

fn ways(family: &'static str) -> Vec<Way> {
    let pointer = "v_add_co_u32 v40, vcc_lo, s4, v1; v_add_co_ci_u32 v41, vcc_lo, s5, 0, vcc_lo";
    let aperture = |name, low| format!("s_mov_b64 s[40:41], src_{name}_base; v_mov_b32 v40, {low}; v_mov_b32 v41, s41");
    match family {
        "global" => vec![
            way(family, pointer, "v[40:41]", ", off", 16),
            way(family, "v_add_nc_u32 v40, 64, v1", "v40", ", s[4:5]", -32),
        ],
        "flat" => vec![
            way(family, pointer, "v[40:41]", "", 32),
            way(family, &aperture("shared", "v1"), "v[40:41]", "", 16),
            way(family, &aperture("private", "16"), "v[40:41]", "", 16),
        ],
        "scratch" => vec![
            way(family, "v_and_b32 v40, 16, v39; v_add_nc_u32 v40, 32, v40", "v40", ", off", -16),
            way(family, "s_and_b32 s40, s39, 16", "off", ", s40", 16),
            way(family, "", "off", ", off", 32),
        ],
        "buffer" => vec![
            way(family, &descriptor(0, 1024, 3), "v1", ", s[44:47], 16 offen", 16),
            way(family, &descriptor(16, 32, 0), "v0", ", s[44:47], 0 idxen", 0),
            way(family, "v_and_b32 v40, 16, v39; s_movk_i32 s40, 0x200", "v40", ", s[0:3], s40 offen", 16),
            way(family, "", "off", ", s[0:3], 0", 16),
        ],
        _ => vec![way(family, "", "v1", "", 16)],
    }
}

impl Way {
    fn is_private(&self) -> bool {
        self.setup.contains("private") || self.rest.contains("s[0:3]")
    }

    /// A buffer's atomic gives the old value in its data's registers.
    fn line(&self, name: &str, destination: &str, data: &str, offset: i32) -> String {
        let Way { family, address, rest, .. } = *self;
        let operands = match family {
            "buffer" => [if data.is_empty() { destination } else { data }, address, ""],
            _ => [destination, address, data],
        };
        let operands = Vec::from_iter(operands.into_iter().filter(|operand| !operand.is_empty())).join(", ");
        format!("{family}_{name} {operands}{rest} offset:{}", self.offset + offset)
    }

    /// Moves so many words in the plainest way.
    fn words(&self, is_load: bool, first: usize, count: usize) -> String {
        let registers = range('v', first, count);
        let size = if count == 1 { "dword".into() } else { format!("dwordx{count}") };
        match (self.family, is_load) {
            ("ds", true) => self.line(&format!("read_b{}", 32 * count), &registers, "", 0),
            ("ds", false) => self.line(&format!("write_b{}", 32 * count), "", &registers, 0),
            (_, true) => self.line(&format!("load_{size}"), &registers, "", 0),
            (_, false) => self.line(&format!("store_{size}"), "", &registers, 0),
        }
    }

    fn load(&self, name: &str, flags: &str) -> Case {
        let (count, offset) = shape(name);
        let load = self.line(name, &range('v', 2, count), "", offset) + flags;
        let fill = self.words(false, 36, count);
        Case::new(format!("{}; {fill}; {}{}", self.setup, copies(2, 'v', 10, count), masked(&load)), count)
    }

    fn store(&self, name: &str) -> Case {
        let (count, offset) = shape(name);
        let store = self.line(name, "", &range('v', 10, count), offset);
        let fill = self.words(false, 36, count);
        Case::new(format!("{}; {fill}; {}; {}", self.setup, masked(&store), self.words(true, 2, count)), count)
    }

    /// The results are what memory holds afterwards, and then the old value.
    fn atomic(&self, name: &str, count: usize, gives_old: bool) -> Case {
        let inputs = if count == 1 { 10 } else { 24 };
        let data = 2 + count;
        let mut code = copies(50, 'v', inputs, count) + &copies(data, 'v', inputs + count, 2 * count);
        if ["_f32", "_f64", "_fm"].iter().any(|part| name.contains(part)) {
            for (register, source) in [(50, 36), (54, 37)] {
                code += &format!("v_cvt_f{}_i32 {}, v{source}; ", 32 * count, range('v', register, count));
            }
            code += &copies(data, 'v', 54, count);
        }
        let compares = name.contains("cmp");
        let operands = match self.family {
            "ds" if compares => format!("{}, {}", range('v', data, count), range('v', data + count, count)),
            _ if compares => {
                // Edge values make the first two inputs equal at times, so the second is what is expected.
                code +=
                    &(copies(data, 'v', inputs + 2 * count, count) + &copies(data + count, 'v', inputs + count, count));
                range('v', data, 2 * count)
            }
            _ => range('v', data, count),
        };
        let destination = if gives_old { range('v', data, count) } else { String::new() };
        let flags = if gives_old && self.family != "ds" { " glc" } else { "" };
        let atomic = masked(&(self.line(name, &destination, &operands, 0) + flags));
        let fill = self.words(false, 50, count);
        Case::new(format!("{code}{}; {fill}; {atomic}; {}", self.setup, self.words(true, 2, count)), 2 * count)
    }
}

/// How many registers an access has, and an offset that keeps it within as many words.
fn shape(name: &str) -> (usize, i32) {
    let has = |parts: [&str; 2]| parts.iter().any(|part| name.contains(part));
    match () {
        () if has(["x4", "b128"]) => (4, 0),
        () if has(["x3", "b96"]) => (3, 0),
        () if has(["x2", "b64"]) => (2, 0),
        () if has(["dword", "b32"]) => (1, 0),
        () if has(["byte", "8"]) => (1, 3),
        () => (1, 2),
    }
}

fn of_family(family: &'static str) -> Vec<Case> {
    let mut random = random(0);
    let ways = ways(family);
    let mut turns = ways.iter().cycle().skip(random.usize(..ways.len()));
    let mut cases = Vec::new();
    for size in LOADS.split(' ') {
        cases.push(turns.next().unwrap().load(&format!("load_{size}"), one_of(&mut random, &["", "", " glc dlc"])));
    }
    cases.extend(STORES.split(' ').map(|size| turns.next().unwrap().store(&format!("store_{size}"))));
    if family == "scratch" {
        return cases;
    }
    let mut turns = turns.filter(|way| !way.is_private());
    for (suffix, count) in [("", 1), ("_x2", 2)] {
        for name in ATOMICS.split(' ') {
            cases.push(turns.next().unwrap().atomic(&format!("atomic_{name}{suffix}"), count, random.u8(..4) > 0));
        }
    }
    cases
}

fn of_group_memory() -> Vec<Case> {
    let way = &ways("ds")[0];
    let mut cases = Vec::from_iter(GROUP_LOADS.split(' ').map(|size| way.load(&format!("read_{size}"), "")));
    cases.extend(GROUP_STORES.split(' ').map(|size| way.store(&format!("write_{size}"))));
    for count in [1, 2] {
        let bits = 32 * count;
        let float_sum = (count == 1).then_some("add_f");
        for (name, letter) in GROUP_ATOMICS.split(' ').chain(float_sum).map(|name| name.split_once('_').unwrap()) {
            cases.push(way.atomic(&format!("{name}_{letter}{bits}"), count, false));
            cases.push(way.atomic(&format!("{name}_rtn_{letter}{bits}"), count, true));
        }
        cases.push(way.atomic(&format!("wrxchg_rtn_b{bits}"), count, true));
        cases.extend([("2", 1), ("2st64", 64)].into_iter().flat_map(|(form, unit)| pairs(form, unit, count)));
    }
    cases
}

/// A load and a store of two elements, whose offsets count in so many elements.
fn pairs(form: &str, unit: usize, count: usize) -> [Case; 2] {
    let bits = 32 * count;
    let steps = if unit == 1 { 1 } else { 2 / count };
    let far = steps * unit * 4 * count;
    let [first, second, low, high] = [36, 38, 2, 2 + count].map(|register| range('v', register, count));
    let fill = format!("ds_write_b{bits} v1, {first} offset:{far}; ds_write_b{bits} v1, {second}");
    let load = format!("ds_read{form}_b{bits} {}, v1 offset0:{steps} offset1:0", range('v', 2, 2 * count));
    let store = format!("ds_write{form}_b{bits} v1, {first}, {second} offset0:0 offset1:{steps}");
    let read_back = format!("ds_read_b{bits} {low}, v1; ds_read_b{bits} {high}, v1 offset:{far}");
    [
        Case::new(format!("{fill}; {}{}", copies(2, 'v', 10, 2 * count), masked(&load)), 2 * count),
        Case::new(format!("{fill}; {}; {read_back}", masked(&store)), 2 * count),
    ]
}

/// Some lanes are outside their buffer, where loads give zero and nothing is written.
fn range_tests() -> Vec<Case> {
    let index_and_offset = "v_mov_b32 v40, v0; v_and_b32 v41, 12, v39";
    let ways = [
        way("buffer", &descriptor(0, 200, 3), "v1", ", s[44:47], 0 offen", 0),
        way("buffer", &descriptor(0, 200, 3), "v1", ", s[44:47], 32 offen", 16),
        way(
            "buffer",
            &(descriptor(0, 0x7fff_fff0, 3) + "; v_lshl_or_b32 v40, v23, 31, v1"),
            "v40",
            ", s[44:47], 0 offen",
            0,
        ),
        way(
            "buffer",
            &format!("{}; {index_and_offset}", descriptor(16, 11, 0)),
            "v[40:41]",
            ", s[44:47], 0 idxen offen",
            0,
        ),
        way("buffer", &descriptor(16, 11, 1), "v0", ", s[44:47], 0 idxen", 16),
        way("buffer", &descriptor(0, 1, 2), "v1", ", s[44:47], 0 offen", 0),
        way("buffer", &descriptor(0, 0, 2), "v1", ", s[44:47], 0 offen", 0),
    ];
    let cases = |way: &Way| [way.load("load_dwordx4", ""), way.store("store_short"), way.atomic("atomic_add", 1, true)];
    ways.iter().flat_map(cases).collect()
}

/// Several lanes update one word, or read what others have stored with no barrier between.
pub fn sharing() -> Vec<Case> {
    let mut cases = Vec::new();
    for (global, group) in [("add", "add_u32"), ("smax", "max_i32"), ("xor", "xor_b32")] {
        let atomic = masked(&format!("global_atomic_{global} v40, v10, s[4:5]"));
        cases.push(format!("v_and_b32 v40, 4, v39; {atomic}; global_load_dword v2, v40, s[4:5] glc"));
        let atomic = masked(&format!("ds_{group} v40, v10"));
        cases.push(format!("ds_write_b32 v63, v36; v_and_b32 v40, 4, v39; {atomic}; ds_read_b32 v2, v40"));
    }
    cases.push("ds_write_b32 v63, v36; v_and_b32 v40, 60, v39; ds_read_b32 v2, v40".into());
    for name in ["ds_append", "ds_consume"] {
        let count = masked(&format!("{name} v2 offset:4"));
        let setup = "ds_write_b32 v63, v36; s_mov_b32 m0, 8; v_mov_b32 v2, 0; v_mov_b32 v40, 12";
        cases.push(format!("{setup}; {count}; ds_read_b32 v41, v40; v_mad_u32_u24 v2, v41, 3, v2"));
    }
    cases.into_iter().map(|code| Case::new(code, 1)).collect()
}

pub fn all() -> Vec<Case> {
    [["global", "flat", "scratch", "buffer"].map(of_family).concat(), of_group_memory(), range_tests()].concat()
}

/// The scalar cache does not see a kernel's own stores, so these stay apart from the other cases.
pub fn scalar() -> Vec<Case> {
    let mut cases = Vec::new();
    for (suffix, count) in [("", 1), ("x2", 2), ("x4", 4), ("x8", 8), ("x16", 16)] {
        let registers = range('s', 48, count);
        let offset = "s_and_b32 s40, s39, 60";
        let loads = [
            format!("s_load_dword{suffix} {registers}, s[4:5], 0x44"),
            format!("{offset}; s_add_u32 s40, s40, 16; s_load_dword{suffix} {registers}, s[4:5], s40 offset:-8 glc"),
            format!("{}; {offset}; s_buffer_load_dword{suffix} {registers}, s[44:47], s40", descriptor(0, 48, 3)),
            format!("{}; s_buffer_load_dword{suffix} {registers}, s[44:47], 0x10", descriptor(8, 5, 0)),
        ];
        let fold = String::from_iter((0..count).map(|index| format!("; v_mad_u32_u24 v2, v2, 31, s{}", 48 + index)));
        cases.extend(loads.map(|load| Case::new(format!("{}; v_mov_b32 v2, 0{fold}", masked(&load)), 1)));
    }
    cases
}

#[test]
fn each_access() {
    Suite { cases_per_kernel: 12, ..Suite::new("memory") }.check(&all());
}

#[test]
fn scalar_loads() {
    Suite::new("scalar-loads").check(&scalar());
}

#[test]
fn lanes_share_memory_in_lockstep() {
    Suite { has_whole_waves: true, ..Suite::new("sharing") }.check(&sharing());
}
