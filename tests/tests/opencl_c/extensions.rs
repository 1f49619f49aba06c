//! Halves, bit fields, integer dot products and atomics on floats.

use crate::{WITH_HALVES, elementwise, programs, run_elementwise, triples};
use gangway_tests::half::{rounded, value};
use gangway_tests::{Buffer, Config, Grid, Module, assert_same, random_values};

/// With the units in the last place by which it may be off.
type HalfRow = (&'static str, u64, fn(f64, f64, f64) -> f64);

const HALF_ROWS: &[HalfRow] = &[
    ("x + y", 0, |x, y, _| x + y),
    ("x / y", 0, |x, y, _| x / y),
    ("(t = x * y, t - z)", 0, |x, y, z| value(rounded(x * y, "near"), false) - z),
    ("fma(x, y, z)", 0, |x, y, z| x.mul_add(y, z)),
    ("sqrt(x)", 0, |x, _, _| x.sqrt()),
    ("exp(x)", 1, |x, _, _| x.exp()),
    ("(sincos(x, &t), t)", 1, |x, _, _| x.cos()),
    ("copysign(x, y < z ? -1.0h : 1.0h)", 0, |x, y, z| x.copysign(if y < z { -1.0 } else { 1.0 })),
    (
        "fabs(fract(x, &t))",
        0,
        |x, _, _| if x.is_infinite() { 0.0 } else { (x - x.floor()).clamp(0.0, 2047.0 / 2048.0) },
    ),
    ("nextafter(fabs(x), -1.0h)", 0, |x, _, _| match rounded(x.abs(), "near") {
        0 => value(0x8001, false),
        0x7e00 => f64::NAN,
        bits => value(bits - 1, false),
    }),
    ("isnormal((half2)(x, y)).y", 0, |_, y, _| if y.is_finite() && y.abs() >= 2f64.powi(-14) { -1.0 } else { 0.0 }),
    ("convert_half_rtp((float)x * y)", 0, |x, y, _| value(rounded(x * y, "up"), false)),
    ("convert_short_sat_rte(x) / 32", 0, |x, _, _| f64::from(x.round_ties_even() as i16 / 32)),
];

#[test]
fn halves_are_rounded_once_in_each_operation() {
    let edges = [0, 0x8000, 1, 0x83ff, 0x400, 0x3c00, 0x3c01, 0xbbff, 0x3e00, 0x1000, 0x7bff, 0xfc00, 0x7e00];
    let input = triples(&[&edges[..], &random_values::<u16>(9, 12)].concat());
    let kernel = |(number, (text, ..)): (usize, &HalfRow)| {
        WITH_HALVES.to_owned() + &elementwise(number, "half", "half", &format!("({{ half t; {text}; }})"))
    };
    for program in programs(&[HALF_ROWS.iter().enumerate().map(kernel).collect()], Config::all()) {
        for (number, &(text, allowed, reference)) in HALF_ROWS.iter().enumerate() {
            for (found, operands) in run_elementwise::<u16, u16>(&program, number, &input).into_iter().zip(&input) {
                let [x, y, z] = operands.map(|bits| value(bits.into(), false));
                let wanted = rounded(reference(x, y, z), "near");
                let found = rounded(value(found.into(), false), "near");
                let config = program.config();
                assert!(
                    found.abs_diff(wanted) <= allowed,
                    "{text} of {operands:x?}, {config}: {found:x}, not {wanted:x}"
                );
            }
        }
    }
}

type WordRow = (&'static str, fn(u32, u32, u32) -> u32);

fn dot(x: u32, y: u32, [first, second]: [fn(u8) -> i64; 2]) -> i64 {
    x.to_le_bytes().into_iter().zip(y.to_le_bytes()).map(|(x, y)| first(x) * second(y)).sum()
}

fn signed(byte: u8) -> i64 {
    (byte as i8).into()
}

fn low_bits(count: u32) -> u32 {
    ((1u64 << count) - 1) as u32
}

#[rustfmt::skip]
const WORD_ROWS: &[WordRow] = &[
    ("bitfield_insert(x, y, 0, z % 33)", |x, y, z| x & !low_bits(z % 33) | y & low_bits(z % 33)),
    ("bitfield_insert((uchar)x, (uchar)y, z % 4, 5)", |x, y, z| (x & !(31 << (z % 4)) | (y & 31) << (z % 4)) & 0xff),
    ("bitfield_extract_unsigned(x, y % 16, z % 17)", |x, y, z| x >> (y % 16) & low_bits(z % 17)),
    ("bitfield_extract_signed((ulong)x << 32, 32, z % 33)", |x, _, z| ((u64::from(x) << 32 << (32 - z % 33)) as i64 >> 32 >> (32 - z % 33)) as u32),
    ("bit_reverse((ushort)x)", |x, _, _| (x as u16).reverse_bits().into()),
    ("dot(as_uchar4(x), as_char4(y))", |x, y, _| dot(x, y, [i64::from, signed]) as u32),
    ("dot_acc_sat(as_char4(x), as_char4(y), (int)z)", |x, y, z| (z as i32).saturating_add(dot(x, y, [signed; 2]) as i32) as u32),
    ("dot_4x8packed_su_int(x, y)", |x, y, _| dot(x, y, [signed, i64::from]) as u32),
    ("dot_acc_sat_4x8packed_uu_uint(x, y, z)", |x, y, z| z.saturating_add(dot(x, y, [i64::from; 2]) as u32)),
];

#[test]
fn bit_fields_and_dot_products() {
    let input = triples(&[0, 1, 32, 33, 0x7f7f_7f7f, 0x7fff_fff0, 0x8080_8080, 0x8000_0009, 0x1234_abcd, u32::MAX]);
    let kernels = WORD_ROWS.iter().enumerate().map(|(number, (text, _))| elementwise(number, "uint", "uint", text));
    for program in programs(&[kernels.collect()], Config::pair(0)) {
        for (number, (text, reference)) in WORD_ROWS.iter().enumerate() {
            let wanted = Vec::from_iter(input.iter().map(|&[x, y, z]| reference(x, y, z)));
            let found = run_elementwise::<u32, u32>(&program, number, &input);
            assert_same(&found, &wanted, format!("{text}, {}", program.config()));
        }
    }
}

/// The old values of one counter are all different, whether the lanes share it or not.
#[test]
fn atomics_on_floats_lose_no_update() {
    let source = "kernel void k(global float *out, global double *wide, global half *narrow) {
        local atomic_float least;
        uint i = get_global_id(0);
        if (get_local_id(0) == 0) atomic_init(&least, INFINITY);
        barrier(CLK_LOCAL_MEM_FENCE);
        out[8 + (uint)atomic_fetch_add((global atomic_float *)out, 1.0f)] += 1;
        atomic_fetch_sub((global atomic_double *)wide + i % 3, 0.5);
        if (i % 4 == 0) atomic_fetch_add((global atomic_half *)narrow + 1, 1.0h);
        atomic_fetch_min(&least, -(float)i);
        barrier(CLK_LOCAL_MEM_FENCE);
        atomic_fetch_max((global atomic_float *)out + 1, -atomic_load(&least));
    }";
    for program in Module::from_opencl(&format!("{WITH_HALVES}{source}"), "-cl-std=CL3.0").programs() {
        let floats = Buffer::filled(8 + 3000, 0f32);
        let doubles = Buffer::filled(3, 0f64);
        let halves = Buffer::filled(2, 0u16);
        let arguments = [0, 0, 0, 0, floats.address(), doubles.address(), halves.address()];
        program.kernel("k").run(Grid::new([3000], [100]), &arguments);
        let floats = floats.to_vec();
        assert_eq!(floats[..2], [3000.0, 2999.0], "{}", program.config());
        assert!(floats[8..].iter().all(|&count| count == 1.0), "{}", program.config());
        assert_eq!(doubles.to_vec(), [-500.0; 3]);
        assert_eq!(halves.to_vec(), [0, rounded(750.0, "near") as u16]);
    }
}
