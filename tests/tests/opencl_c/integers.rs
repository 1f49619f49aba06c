//! Integer operators, built-in functions and conversions at every width, on edge values.

use crate::{elementwise, programs, run_elementwise, triples};
use gangway_tests::{Config, assert_same};

#[derive(Clone, Copy)]
struct Int {
    bits: u32,
    least: i128,
    most: i128,
}

impl Int {
    fn unsigned(self, value: i128) -> i128 {
        value & ((1 << self.bits) - 1)
    }

    fn wrap(self, value: i128) -> i128 {
        self.unsigned(value - self.least) + self.least
    }

    fn high(self, x: i128, y: i128) -> i128 {
        if self.least == 0 { ((x as u128 * y as u128) >> self.bits) as i128 } else { (x * y) >> self.bits }
    }
}

type Row = (&'static str, fn(Int, i128, i128, i128) -> i128);

/// `T` is the type. Only its bits of a result count.
const ROWS: &[Row] = &[
    ("x + y * z", |_, x, y, z| x.wrapping_add(y.wrapping_mul(z))),
    ("y > 0 ? x / y + x % y : ~x", |_, x, y, _| if y > 0 { x / y + x % y } else { !x }),
    ("((T2)x >> (T2)y).y ^ ((T2)x << (T2)z).x", |t, x, y, z| x >> (y as u32 % t.bits) ^ x << (z as u32 % t.bits)),
    ("((T2)x < (T2)y).x + 2 * (x >= z)", |_, x, y, z| -i128::from(x < y) + 2 * i128::from(x >= z)),
    ("abs(x) + abs_diff(y, z)", |_, x, y, z| x.abs() + (y - z).abs()),
    ("add_sat(x, y) ^ sub_sat(x, z)", |t, x, y, z| (x + y).clamp(t.least, t.most) ^ (x - z).clamp(t.least, t.most)),
    ("hadd(x, y) + rhadd(x, z)", |_, x, y, z| ((x + y) >> 1) + ((x + z + 1) >> 1)),
    ("clamp(x, min(y, z), max(y, z))", |_, x, y, z| x.clamp(y.min(z), y.max(z))),
    ("clz(x) + ctz(y) * 2 + popcount(z) * 3", |t, x, y, z| {
        let [x, y, z] = [x, y, z].map(|value| t.unsigned(value));
        (x.leading_zeros() - (128 - t.bits) + y.trailing_zeros().min(t.bits) * 2 + z.count_ones() * 3).into()
    }),
    ("mad_hi(x, y, z) ^ mul_hi(x, z)", |t, x, y, z| (t.high(x, y) + z) ^ t.high(x, z)),
    ("mad_sat(x, y, z)", |t, x, y, z| x.saturating_mul(y).saturating_add(z).clamp(t.least, t.most)),
    ("rotate(x, y)", |t, x, y, _| t.unsigned(x) << (y as u32 % t.bits) | t.unsigned(x) >> (t.bits - y as u32 % t.bits)),
    ("bitselect(x, y, z) + select(x, y, z)", |_, x, y, z| (x & !z | y & z) + if z != 0 { y } else { x }),
    ("select((T2)x, (T2)y, (T2)z).y", |t, x, y, z| if t.unsigned(z) >> (t.bits - 1) != 0 { y } else { x }),
    ("shuffle((T4)(x, y, z, 9), convert_uU4((T4)(0, z, 0, 0))).y", |_, x, y, z| [x, y, z, 9][z as usize % 4]),
    ("convert_char_sat(x) + convert_ushort_sat(y)", |_, x, y, _| x.clamp(-128, 127) + y.clamp(0, 0xffff)),
    ("(convert_int_sat(x) ^ convert_long_sat(y)) + convert_ulong_sat(z)", |_, x, y, z| {
        (x.clamp(i32::MIN.into(), i32::MAX.into()) ^ y.min(i64::MAX.into())) + z.max(0)
    }),
    ("convert_T_sat(x * 1.5f)", |t, x, _, _| ((x as f32 * 1.5) as i128).clamp(t.least, t.most)),
    (
        "as_uchar16((T16)(x, y, (T2)z, (T4)0, (T8)0).PART).s1",
        |t, x, y, _| if t.bits == 8 { t.unsigned(y) } else { x >> 8 & 255 },
    ),
];

fn check(name: &str, bits: u32, turn: usize) {
    let least = if name.starts_with('u') { 0 } else { -1 << (bits - 1) };
    let int = Int { bits, least, most: least + (1 << bits) - 1 };
    let edges = [0, 1, 2, 7, -1, -3, 100, 0x1234_5678_9abc_def1, int.least, int.least + 1, int.most, int.most / 2 + 1];
    let input = triples(&edges.map(|edge| int.wrap(edge)));
    let part = ["s0123456789abcdef", "lo", "lo.lo", "lo.lo.lo"][(bits / 8).ilog2() as usize];
    let kernels = ROWS.iter().enumerate().map(|(number, (text, _))| {
        let text = text.replace("PART", part).replace('T', name).replace('U', name.trim_start_matches('u'));
        elementwise(
            number,
            "ulong",
            "ulong",
            &format!("({{ {name} a = x, b = y, c = z; {name} x = a, y = b, z = c; ({name})({text}); }})"),
        )
    });
    let words = Vec::from_iter(input.iter().map(|triple| triple.map(|value| value as u64)));
    for program in programs(&[kernels.collect()], Config::pair(turn)) {
        for (number, (text, reference)) in ROWS.iter().enumerate() {
            let expected =
                Vec::from_iter(input.iter().map(|&[x, y, z]| int.wrap(int.unsigned(reference(int, x, y, z))) as u64));
            let found: Vec<u64> = run_elementwise(&program, number, &words);
            assert_same(&found, &expected, format!("{text} on {name}, {}", program.config()));
        }
    }
}

#[test]
fn signed() {
    ["char", "short", "int", "long"].into_iter().enumerate().for_each(|(turn, name)| check(name, 8 << turn, turn));
}

#[test]
fn unsigned() {
    ["uchar", "ushort", "uint", "ulong"]
        .into_iter()
        .enumerate()
        .for_each(|(turn, name)| check(name, 8 << turn, turn + 1));
}
