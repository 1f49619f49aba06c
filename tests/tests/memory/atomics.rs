//! Atomics and fences.

use gangway_tests::{BARRIER, Buffer, Case, Config, Grid, Module, assert_same, check_cases, kernel, random_values};

/// The new contents from the old and the two sources. 32-bit values come with their sign extended, which keeps both
/// their signed and their unsigned order.
type Update = fn(u64, u64, u64) -> u64;

/// The operation, the letter of its type and its meaning. For the first [`COMMUTATIVE`], order does not matter.
const ATOMICS: [(&str, char, Update); 17] = [
    ("and", 'b', |old, a, _| old & a),
    ("or", 'b', |old, a, _| old | a),
    ("xor", 'b', |old, a, _| old ^ a),
    ("add", 'u', |old, a, _| old.wrapping_add(a)),
    ("add", 's', |old, a, _| old.wrapping_add(a)),
    ("sub", 'u', |old, a, _| old.wrapping_sub(a)),
    ("sub", 's', |old, a, _| old.wrapping_sub(a)),
    ("min", 'u', |old, a, _| old.min(a)),
    ("min", 's', |old, a, _| (old as i64).min(a as i64) as u64),
    ("max", 'u', |old, a, _| old.max(a)),
    ("max", 's', |old, a, _| (old as i64).max(a as i64) as u64),
    ("wrapinc", 'u', |old, a, _| if old >= a { 0 } else { old + 1 }),
    ("wrapdec", 'u', |old, a, _| if old == 0 || old > a { a } else { old - 1 }),
    ("exch", 'b', |_, a, _| a),
    ("cas", 'b', |old, a, b| if old == a { b } else { old }),
    ("ld", 'b', |old, _, _| old),
    ("st", 'b', |_, a, _| a),
];
const COMMUTATIVE: usize = 11;

/// Where the cells are, and whether the atomics reach them by flat addresses.
#[derive(Clone, Copy)]
struct Place {
    group: bool,
    flat: bool,
}

impl Place {
    /// An atomic on the cell `offset` bytes after `$d6` or, in group memory, `$s6`. Its result is register 9 and its
    /// sources are registers 11 and 12.
    fn atomic(self, index: usize, bits: u32, returns: bool, offset: usize) -> String {
        let (operation, letter, _) = ATOMICS[index];
        let (segment, base) = match (self.flat, self.group) {
            (true, _) => ("", "$d6"),
            (false, true) => ("_group", "$s6"),
            (false, false) => ("_global", "$d6"),
        };
        let order = match operation {
            "ld" => "scacq",
            "st" => "screl",
            _ => ["rlx", "scacq", "screl", "scar"][index % 4],
        };
        let scope = if self.group { "wg" } else { ["agent", "system"][index % 2] };
        let r = register(bits);
        let (opcode, result) = if returns { ("atomic", format!("{r}9, ")) } else { ("atomicnoret", String::new()) };
        let sources = match operation {
            "ld" => String::new(),
            "cas" => format!(", {r}11, {r}12"),
            _ => format!(", {r}11"),
        };
        format!("{opcode}_{operation}{segment}_{order}_{scope}_{letter}{bits} {result}[{base}+{offset}]{sources};\n")
    }
}

fn register(bits: u32) -> &'static str {
    if bits == 64 { "$d" } else { "$s" }
}

fn extend(value: u64, bits: u32) -> u64 {
    if bits == 64 { value } else { value as i32 as u64 }
}

fn truncate(value: u64, bits: u32) -> u64 {
    value & (u64::MAX >> (64 - bits))
}

/// Each atomic, with and without a result where it has both forms.
fn forms() -> impl Iterator<Item = (usize, bool)> {
    let exists = |&(index, returns): &(usize, bool)| match ATOMICS[index].0 {
        "exch" | "cas" | "ld" => returns,
        "st" => !returns,
        _ => true,
    };
    (0..ATOMICS.len()).flat_map(|index| [(index, true), (index, false)]).filter(exists)
}

/// Each work-item has a cell of its own, and takes `[old, a, b, cell]` from the input. The output has columns of
/// results and of new contents.
fn own_cell_body(place: Place, bits: u32) -> String {
    let r = register(bits);
    let mut body = format!(
        "mad_u64 $d4, $d3, 8, $d0; mad_u64 $d5, $d3, 32, $d1; add_u64 $d6, $d5, 24;
        ld_global_u{bits} {r}10, [$d5]; ld_global_u{bits} {r}11, [$d5+8]; ld_global_u{bits} {r}12, [$d5+16];\n"
    );
    if place.group {
        body += "group_u64 %cells[64]; workitemid_u32 $s6, 0; shl_u32 $s6, $s6, 3; lda_group_u32 $s6, [%cells][$s6];
            stof_group_u64_u32 $d6, $s6;\n";
    }
    let (segment, cell) = if place.group { ("group", "[$s6]") } else { ("global", "[$d6]") };
    let emit = format!("st_global_u{bits} {r}9, [$d4]; mad_u64 $d4, $d2, 8, $d4;\n");
    for (index, returns) in forms() {
        body += &format!("st_{segment}_u{bits} {r}10, {cell};\n{}", place.atomic(index, bits, returns, 0));
        body += &format!("{}ld_{segment}_u{bits} {r}9, {cell}; {emit}", if returns { &emit } else { "" });
    }
    body
}

fn check_own_cells(place: Place, configs: Vec<Config>) {
    let kernels = [32, 64].map(|bits| kernel(&format!("own_{bits}"), &own_cell_body(place, bits)));
    for program in Module::new(&kernels.concat()).programs_for(configs) {
        for bits in [32, 64] {
            let top = 1_u64 << (bits - 1);
            let values = [0, 1, 5, 6, 0xffff_ffff, 0x1234_5678_9abc_def0, top - 1, top, u64::MAX];
            let records = Vec::from_iter(values.iter().flat_map(|&old| values.map(|a| [old, a, !a ^ 0xf0, 0])));
            let columns = forms().map(|(_, returns)| 1 + usize::from(returns)).sum::<usize>();
            let input = Buffer::new(&records);
            let output = Buffer::filled(columns * records.len(), 0_u64);
            let kernel = program.kernel(&format!("own_{bits}"));
            let items = records.len();
            kernel.run(Grid::new([items as u32], [64]), &[output.address(), input.address(), items as u64]);
            let output = output.to_vec();
            let mut columns = output.chunks(items);
            for (index, returns) in forms() {
                let mut check = |what, value: Update| {
                    let sources = records.iter().map(|record| record.map(|source| extend(source, bits)));
                    let expected = Vec::from_iter(sources.map(|[old, a, b, _]| truncate(value(old, a, b), bits)));
                    let atomic = place.atomic(index, bits, returns, 0);
                    assert_same(columns.next().unwrap(), &expected, format!("{kernel}: {what} of {}", atomic.trim()));
                };
                if returns {
                    check("the result", |old, _, _| old);
                }
                check("the cell", ATOMICS[index].2);
            }
        }
    }
}

#[test]
fn own_cells_in_global_memory() {
    check_own_cells(Place { group: false, flat: false }, Config::all());
}

#[test]
fn own_cells_in_group_memory() {
    check_own_cells(Place { group: true, flat: false }, Config::pair(1));
}

#[test]
fn own_cells_by_flat_addresses() {
    check_own_cells(Place { group: false, flat: true }, Config::pair(0));
    check_own_cells(Place { group: true, flat: true }, Config::pair(0));
}

/// The output has a row of cells for each group, or one for the whole grid: a cell for each commutative atomic, and for
/// the two that wrap, at 6. A third of the work-items stay out.
fn shared_cell_body(place: Place, bits: u32) -> String {
    let r = register(bits);
    let row = 8 * SHARED_CELLS;
    let copy = |label: &str, from: &str, to: &str| {
        let step = |at| format!("ld_u64 $d9, [{from}+{at}]; st_u64 $d9, [{to}+{at}];\n");
        let steps: String = (0..row).step_by(8).map(step).collect();
        if place.group {
            format!("{BARRIER} cbr_b1 $c1, @{label}; {steps} @{label}: {BARRIER}\n")
        } else {
            String::new()
        }
    };
    let mut body = format!("mad_u64 $d5, $d3, 8, $d1; ld_global_u{bits} {r}11, [$d5]; mov_b64 $d6, $d0;\n");
    if place.group {
        body += &format!(
            "group_u64 %cells[{SHARED_CELLS}]; lda_group_u32 $s6, [%cells]; stof_group_u64_u32 $d6, $s6;
            workgroupid_u32 $s7, 0; cvt_u64_u32 $d7, $s7; mad_u64 $d7, $d7, {row}, $d0;
            workitemid_u32 $s7, 0; cmp_ne_b1_u32 $c1, $s7, 0;\n"
        );
    }
    body += &copy("filled", "$d7", "$d6");
    body += "rem_u32 $s8, $s0, 3; cmp_eq_b1_u32 $c0, $s8, 1; cbr_b1 $c0, @done;\n";
    for index in 0..SHARED_CELLS {
        if index == COMMUTATIVE {
            body += &format!("mov_b{bits} {r}11, 6;\n");
        }
        body += &place.atomic(index, bits, false, 8 * index);
    }
    body + "@done:\n" + &copy("emptied", "$d6", "$d7")
}

const SHARED_CELLS: usize = COMMUTATIVE + 2;

#[test]
fn shared_cells() {
    let variants = [32, 64].map(|bits| [false, true].map(|group| (Place { group, flat: false }, bits))).concat();
    let name = |place: Place, bits| format!("{}_{bits}", if place.group { "group" } else { "global" });
    let kernels = variants.iter().map(|&(place, bits)| kernel(&name(place, bits), &shared_cell_body(place, bits)));
    let grids = [Grid::new([5], [5]), Grid::new([100], [7]), Grid::new([40_000], [256])];
    for program in Module::new(&kernels.collect::<String>()).programs() {
        for (&(place, bits), grid) in variants.iter().flat_map(|variant| grids.map(|grid| (variant, grid))) {
            let sharers = if place.group { grid.group[0] as usize } else { grid.items() };
            let values: Vec<u64> = random_values(1, grid.items());
            let start = random_values(2, SHARED_CELLS * grid.items().div_ceil(sharers));
            let mut cells = Vec::from_iter(start.into_iter().map(|cell| truncate(cell, bits)));
            let kernel = program.kernel(&name(place, bits));
            let input = Buffer::new(&values);
            let output = Buffer::new(&cells);
            kernel.run(grid, &[output.address(), input.address(), 0]);
            for id in (0..grid.items()).filter(|id| id % 3 != 1) {
                for (index, cell) in cells[id / sharers * SHARED_CELLS..][..SHARED_CELLS].iter_mut().enumerate() {
                    let source = if index < COMMUTATIVE { extend(values[id], bits) } else { 6 };
                    *cell = truncate(ATOMICS[index].2(extend(*cell, bits), source, 0), bits);
                }
            }
            assert_same(&output.to_vec(), &cells, format!("{kernel} on {grid}"));
        }
    }
}

/// The address and the source are uniform, but each work-item gets a result of its own.
#[test]
fn results_from_one_cell_all_differ() {
    let kernels = [
        ("add", "atomic_add_global_rlx_agent_u32 $s2, [$d1], 1;"),
        ("wrapinc", "atomic_wrapinc_global_scar_system_u32 $s2, [$d1], 0xffffffff;"),
        ("exch", "add_u32 $s2, $s0, 1; atomic_exch_global_rlx_agent_b32 $s2, [$d1], $s2;"),
    ];
    let text = kernels.map(|(name, body)| kernel(name, &format!("{body} st_global_u32 $s2, [$d4];"))).concat();
    for program in Module::new(&text).programs() {
        for (name, _) in kernels {
            for grid in Grid::assorted().into_iter().chain([Grid::new([100_000], [256])]) {
                let kernel = program.kernel(name);
                let cell = Buffer::filled(1, 0);
                let output = Buffer::filled(grid.items(), 0);
                kernel.run(grid, &[output.address(), cell.address(), 0]);
                let mut seen = [output.to_vec(), cell.to_vec()].concat();
                seen.sort_unstable();
                assert_same(&seen, &Vec::from_iter(0..=grid.items() as u32), format!("{kernel} on {grid}"));
            }
        }
    }
}

#[test]
fn fences_keep_a_work_items_own_order() {
    let body = "st_global_u32 $s3, [$d4]; memfence_screl_system; memfence_scacq_wave;
        atomic_xor_global_rlx_agent_b32 $s5, [$d4], 0xff; memfence_scar_agent;
        ld_global_u32 $s2, [$d4]; memfence_scar_wg; memfence_scacq_system; add_u32 $s2, $s2, $s5;";
    check_cases("", &[Case { name: "fences", body, expected: |scene| scene.word().wrapping_add(scene.word() ^ 0xff) }]);
}

/// Each work-item publishes a word and takes a ticket. The one with the last ticket adds up all the words.
#[test]
fn fences_publish_data_to_other_groups() {
    let body = "mul_u32 $s2, $s0, 3; st_global_u32 $s2, [$d4];
        memfence_screl_agent; atomic_add_global_rlx_agent_u32 $s3, [$d1], 1; memfence_scacq_agent;
        add_u32 $s3, $s3, 1; cmp_ne_b1_u32 $c0, $s3, $s1; cbr_b1 $c0, @done;
        mov_b32 $s5, 0; mov_b64 $d6, 0;
        @next: mad_u64 $d7, $d6, 4, $d0; ld_global_u32 $s6, [$d7]; add_u32 $s5, $s5, $s6;
        add_u64 $d6, $d6, 1; cmp_lt_b1_u64 $c0, $d6, $d2; cbr_b1 $c0, @next;
        st_global_u32 $s5, [$d1+4];
        @done:";
    for program in Module::new(&kernel("publish", body)).programs() {
        for (items, group) in [(30_000, 256), (1001, 7)] {
            let kernel = program.kernel("publish");
            let words = Buffer::filled(items as usize, 0_u32);
            let cells = Buffer::filled(2, 0);
            kernel.run(Grid::new([items], [group]), &[words.address(), cells.address(), items.into()]);
            assert_same(&cells.to_vec(), &[items, (0..items).map(|id| 3 * id).sum()], kernel);
        }
    }
}
