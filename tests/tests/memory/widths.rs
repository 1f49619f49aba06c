//! Every width of load and store in every segment.
//!
//! A work-item loads pieces of a 32-byte record, writes the registers to the output, and stores the pieces side by
//! side. It stores the last piece first, so a store that is too wide damages an earlier one.
//!
//! The global, group and private segments run on every target. The others become accesses to those, and take one each.

use gangway_tests::{BARRIER, Buffer, Config, Grid, Module, assert_same, kernel, random_values};

const RECORD: usize = 32;
/// The size of all pieces together, rounded up.
const PIECES: usize = 160;

/// A type and a number of elements. The widest come first, so each piece is aligned.
#[rustfmt::skip]
const ACCESSES: [(&str, usize); 19] = [
    ("u64", 4), ("b128", 1), ("f64", 2), ("f32", 4), ("u64", 1), ("s64", 1), ("f64", 1), ("u32", 2), ("u16", 4),
    ("u32", 1), ("s32", 1), ("f32", 1), ("s16", 2), ("s8", 4), ("u16", 1), ("s16", 1), ("u8", 2), ("u8", 1), ("s8", 1),
];

fn bytes_of(kind: &str) -> usize {
    kind[1..].parse::<usize>().unwrap() / 8
}

struct Piece {
    kind: &'static str,
    count: usize,
    from: usize,
    to: usize,
}

/// In the order in which they are stored.
fn pieces() -> Vec<Piece> {
    let mut end = 0;
    let pieces = ACCESSES.into_iter().enumerate().map(|(index, (kind, count))| {
        let bytes = bytes_of(kind) * count;
        end += bytes;
        Piece { kind, count, from: 3 * index * bytes % RECORD, to: end - bytes }
    });
    pieces.collect::<Vec<_>>().into_iter().rev().collect()
}

/// Loads from `record` and stores to `pieces`, addresses that lack their offset and last bracket. Each register goes
/// to a column of `$d2` 64-bit values, the first at `$d4`.
fn accesses(segment: &str, record: &str, pieces_at: Option<&str>) -> String {
    let mut text = String::new();
    for Piece { kind, count, from, to } in pieces() {
        let class = ["$s", "$d", "$q"][bytes_of(kind) / 8];
        let registers = Vec::from_iter((0..count).map(|index| format!("{class}{}", 20 + index)));
        let (vector, operand) = match count {
            1 => (String::new(), registers[0].clone()),
            _ => (format!("_v{count}"), format!("({})", registers.join(", "))),
        };
        text += &format!("ld{vector}{segment}_{kind} {operand}, {record}{from}];\n");
        for register in registers {
            text += &match class {
                "$s" => format!("cvt_u64_u32 $d9, {register};"),
                "$d" => format!("mov_b64 $d9, {register};"),
                _ => format!("expand_v2_b64_b128 ($d8, $d9), {register}; mad_u64 $d9, $d9, 3, $d8;"),
            };
            text += "st_global_u64 $d9, [$d4]; mad_u64 $d4, $d2, 8, $d4;\n";
        }
        if let Some(pieces_at) = pieces_at {
            text += &format!("st{vector}{segment}_{kind} {operand}, {pieces_at}{to}];\n");
        }
    }
    text
}

/// What [`accesses`] writes to its columns, and the pieces that it stores.
fn expected(record: &[u8]) -> (Vec<u64>, [u8; PIECES]) {
    let mut registers = Vec::new();
    let mut stored = [0; PIECES];
    for Piece { kind, count, from, to } in pieces() {
        let piece = &record[from..from + count * bytes_of(kind)];
        stored[to..to + piece.len()].copy_from_slice(piece);
        registers.extend(piece.chunks(bytes_of(kind)).map(|element| {
            let value = element.iter().rev().fold(0, |value, &byte| (value << 8) | u128::from(byte));
            match kind {
                "s8" => u64::from(value as i8 as u32),
                "s16" => u64::from(value as i16 as u32),
                _ => ((value >> 64) as u64).wrapping_mul(3).wrapping_add(value as u64),
            }
        }));
    }
    (registers, stored)
}

/// Copies 8 bytes at a time between two segments and unfinished addresses.
fn copy(bytes: usize, (from_segment, from): (&str, &str), (to_segment, to): (&str, &str)) -> String {
    let step = |at| format!("ld{from_segment}_u64 $d9, {from}{at}]; st{to_segment}_u64 $d9, {to}{at}];\n");
    (0..bytes).step_by(8).map(step).collect()
}

/// Zeros the padding after the last piece.
fn pad(segment: &str, pieces_at: &str) -> String {
    [PIECES - 16, PIECES - 8].map(|at| format!("st{segment}_u64 0, {pieces_at}{at}];\n")).concat()
}

/// The input has a record for each work-item, at `$d6`, and after the records a place for its pieces, at `$d7`.
fn start() -> String {
    format!(
        "mad_u64 $d4, $d3, 8, $d0; mad_u64 $d6, $d3, {RECORD}, $d1;
        mad_u64 $d7, $d2, {RECORD}, $d1; mad_u64 $d7, $d3, {PIECES}, $d7;\n"
    )
}

const INPUT_RECORD: (&str, &str) = ("_global", "[$d6+");
const INPUT_PIECES: (&str, &str) = ("_global", "[$d7+");

/// Copies the record into a segment, runs `accesses` there and copies the pieces back.
fn through(segment: &str, record: &str, pieces_at: &str, accesses: String) -> String {
    let copy_in = copy(RECORD, INPUT_RECORD, (segment, record));
    let copy_out = copy(PIECES, (segment, pieces_at), INPUT_PIECES);
    [copy_in, pad(segment, pieces_at), accesses, copy_out].concat()
}

fn grids() -> [Grid; 2] {
    [Grid::new([128], [64]), Grid::new([11, 7], [5, 7])]
}

fn check_columns(output: &Buffer<u64>, records: &[&[u8]], context: &str) {
    let rows = Vec::from_iter(records.iter().map(|record| expected(record).0));
    for (index, column) in output.to_vec().chunks(records.len()).enumerate() {
        assert_same(column, &Vec::from_iter(rows.iter().map(|row| row[index])), format!("{context}, register {index}"));
    }
}

fn column_count() -> usize {
    ACCESSES.iter().map(|access| access.1).sum()
}

fn check_writable(definitions: &str, body: &str, configs: Vec<Config>) {
    for program in Module::new(&(definitions.to_owned() + &kernel("widths", &(start() + body)))).programs_for(configs) {
        let kernel = program.kernel("widths");
        for grid in grids() {
            let items = grid.items();
            let context = format!("{kernel} on {grid}");
            let records: Vec<u8> = random_values(1, RECORD * items);
            let input = Buffer::new(&[records.clone(), vec![0; PIECES * items]].concat());
            let output = Buffer::filled(column_count() * items, u64::MAX);
            kernel.run(grid, &[output.address(), input.address(), items as u64]);
            check_columns(&output, &Vec::from_iter(records.chunks(RECORD)), &context);
            let pieces = Vec::from_iter(records.chunks(RECORD).flat_map(|record| expected(record).1));
            assert_same(&input.to_vec()[records.len()..], &pieces, format!("{context}, stored pieces"));
        }
    }
}

#[test]
fn global() {
    check_writable("", &accesses("_global", "[$d6+", Some("[$d7+")), Config::all());
}

#[test]
fn flat_to_global() {
    check_writable("", &accesses("", "[$d6+", Some("[$d7+")), Config::pair(2));
}

/// Sets `$s6` and `$s7` to the addresses of a record and of its pieces in a segment.
fn places(segment: &str) -> String {
    let size = RECORD + PIECES;
    let index = if segment == "group" { "workitemflatid_u32 $s5" } else { "mov_b32 $s5, 0" };
    let count = if segment == "group" { 64 } else { 1 };
    format!(
        "align(16) {segment}_u8 %places[{}];
        {index}; mul_u32 $s5, $s5, {size}; lda_{segment}_u32 $s6, [%places][$s5]; add_u32 $s7, $s6, {RECORD};\n",
        size * count
    )
}

fn check_segment(segment: &str) {
    let suffix = format!("_{segment}");
    check_writable(
        "",
        &(places(segment) + &through(&suffix, "[$s6+", "[$s7+", accesses(&suffix, "[$s6+", Some("[$s7+")))),
        Config::all(),
    );
}

fn check_flat(segment: &str, turn: usize) {
    let flat = format!("stof_{segment}_u64_u32 $d10, $s6; stof_{segment}_u64_u32 $d11, $s7;\n");
    let body = through(&format!("_{segment}"), "[$s6+", "[$s7+", flat + &accesses("", "[$d10+", Some("[$d11+")));
    check_writable("", &(places(segment) + &body), Config::pair(turn));
}

#[test]
fn group() {
    check_segment("group");
}

#[test]
fn flat_to_group() {
    check_flat("group", 0);
}

#[test]
fn private() {
    check_segment("private");
}

#[test]
fn flat_to_private() {
    check_flat("private", 1);
}

#[test]
fn spill() {
    let variables = format!("align(16) spill_u8 %record[{RECORD}]; align(16) spill_u8 %pieces[{PIECES}];\n");
    let record = "[%record][";
    let pieces = "[%pieces][";
    check_writable(
        "",
        &(variables + &through("_spill", record, pieces, accesses("_spill", record, Some(pieces)))),
        Config::pair(0),
    );
}

#[test]
fn arg() {
    let record = "[%record][";
    let pieces = "[%pieces][";
    let result = format!("align(16) arg_u8 %pieces[{PIECES}]");
    let argument = format!("align(16) arg_u8 %record[{RECORD}]");
    let function = format!(
        "function &cut({result})({argument}, arg_u64 %column, arg_u64 %height)
        {{ ld_arg_u64 $d4, [%column]; ld_arg_u64 $d2, [%height]; {} {} ret; }};\n",
        pad("_arg", pieces),
        accesses("_arg", record, Some(pieces)),
    );
    let call = format!(
        "{{ {result}; {argument}; arg_u64 %column; arg_u64 %height;
        st_arg_u64 $d4, [%column]; st_arg_u64 $d2, [%height]; {}
        call &cut(%pieces)(%record, %column, %height); {} }}",
        copy(RECORD, INPUT_RECORD, ("_arg", record)),
        copy(PIECES, ("_arg", pieces), INPUT_PIECES),
    );
    check_writable(&function, &call, Config::pair(0));
}

/// Two records, in a readonly variable and among the arguments. Work-items take the last one, or take turns.
#[test]
fn readonly_and_kernarg() {
    let words: Vec<u64> = random_values(2, 2 * RECORD / 8);
    let records = Vec::from_iter(bytemuck::cast_slice::<u64, u8>(&words).chunks(RECORD));
    let list = Vec::from_iter(words.iter().map(u64::to_string)).join(", ");
    let mut text = format!("align(16) readonly_u64 &records[8] = u64[]({list});\n");
    let kernels = [
        ("readonly_same", "_readonly", "[&records][$d6+", false),
        ("readonly_in_turn", "_readonly", "[&records][$d6+", true),
        ("kernarg_same", "_kernarg", "[%records][$d6+", false),
        ("kernarg_in_turn", "_kernarg", "[%records][$d6+", true),
    ];
    for (name, segment, record, in_turn) in kernels {
        let index = if in_turn { "$d3" } else { "1" };
        let start = format!("mad_u64 $d4, $d3, 8, $d0; and_b64 $d6, {index}, 1; mul_u64 $d6, $d6, {RECORD};\n");
        let kernel = kernel(name, &(start + &accesses(segment, record, None)));
        text += &kernel.replacen("%n)", "%n, align(16) kernarg_u64 %records[8])", 1);
    }
    for program in Module::new(&text).programs_for(Config::pair(1)) {
        for ((name, .., in_turn), grid) in kernels.into_iter().flat_map(|kernel| grids().map(|grid| (kernel, grid))) {
            let kernel = program.kernel(name);
            let items = grid.items();
            let output = Buffer::filled(column_count() * items, u64::MAX);
            kernel.run(grid, &[&[output.address(), 0, items as u64, 0], &words[..]].concat());
            let records = Vec::from_iter((0..items).map(|id| records[if in_turn { id % 2 } else { 1 }]));
            check_columns(&output, &records, &format!("{kernel} on {grid}"));
        }
    }
}

/// Neighbouring work-items use neighbouring elements, forwards to store and backwards to load.
#[test]
fn contiguous_elements_of_group_memory() {
    let kinds = [("u8", "$s9"), ("s16", "$s9"), ("f32", "$s9"), ("u64", "$d9"), ("b128", "$q0")];
    let kernels = kinds.map(|(kind, register)| {
        let bytes = bytes_of(kind);
        let body = format!(
            "align(16) group_{kind} %elements[64];
            mad_u64 $d4, $d3, {bytes}, $d0; mad_u64 $d5, $d3, {bytes}, $d1;
            workitemid_u32 $s2, 0; currentworkgroupsize_u32 $s3, 0;
            mul_u32 $s4, $s2, {bytes}; sub_u32 $s5, $s3, $s2; mul_u32 $s5, $s5, {bytes};
            ld_global_{kind} {register}, [$d5]; st_group_{kind} {register}, [%elements][$s4];
            {BARRIER}
            ld_group_{kind} {register}, [%elements][$s5-{bytes}]; st_global_{kind} {register}, [$d4];"
        );
        kernel(&format!("reverse_{kind}"), &body)
    });
    for program in Module::new(&kernels.concat()).programs() {
        for (kind, group) in kinds.into_iter().flat_map(|(kind, _)| [(kind, 64), (kind, 37)]) {
            let kernel = program.kernel(&format!("reverse_{kind}"));
            let bytes = bytes_of(kind);
            let values: Vec<u8> = random_values(3, 150 * bytes);
            let input = Buffer::new(&values);
            let output = Buffer::filled(values.len(), 0_u8);
            kernel.run(Grid::new([150], [group]), &[output.address(), input.address(), 0]);
            let reversed = values.chunks(group as usize * bytes).flat_map(|group| group.rchunks(bytes).flatten());
            assert_same(&output.to_vec(), &Vec::from_iter(reversed.copied()), format!("{kernel} in groups of {group}"));
        }
    }
}
