//! Random expressions, which have no effects and are defined for all values.
//!
//! They grow from patterns, in which `$u` stands for any expression of the type `u32`, `$w` for a `u64`, `$f` for a
//! `float`, `$d` for a `double`, `$c` for a condition, and `$s` for a `u32` that all threads of a block agree on.

use fastrand::Rng;

struct Grammar {
    letter: char,
    leaves: &'static [&'static str],
    patterns: &'static [&'static str],
}

/// LLVM divides in floats where it knows that the operands start with many equal bits, and is wrong about that for
/// sign-extended unsigned numbers and for 64 bits. So those dividends are mixed with a number of which it knows nothing.
#[rustfmt::skip]
const GRAMMARS: [Grammar; 6] = [
    Grammar {
        letter: 'u',
        leaves: &["u0", "u1", "u2", "u3", "u0", "u1", "u2", "u3", "t.local", "t.id()", "turn", "$s"],
        patterns: &[
            "($u + $u)", "($u - $u)", "($u * $u)", "($u ^ $u)", "($u & $u)", "($u | ~$u)", "($u * $u + $u)",
            "($u << $u % 32)", "($u >> $u % 32)", "u32(int($u) >> $u % 32)", "($u >> 5 & 0x3ff)", "($u << 3 | $u >> 29)",
            "quotient($u ^ t.argument, $u)", "rest($u ^ t.argument, $u)", "quotient($u & 0xffff, $u & 0xfff)",
            "u32(quotient<int>($u, $u))", "u32(rest<int>($u, $u))", "($u / 7)",
            "least($u, $u)", "u32(greatest<int>($u, $u))", "u32(least(greatest<int>($u, -99), 300))",
            "u32(int8_t($u) * int16_t($u))", "u32(uint16_t($u + $u))", "u32(uint8_t($u) + uint8_t($u >> 8))",
            "u32(quotient<int16_t>($u, $u))", "(($u & 0xffffff) * ($u >> 8))", "u32(u64($u) * $u >> 32)",
            "u32(__builtin_popcount($u))", "u32(__builtin_clz($u | 1))", "u32(__builtin_ctzll($w | 1ull << 63))",
            "__builtin_bswap32($u)", "__builtin_bitreverse32($u)", "__builtin_rotateleft32($u, $u)",
            "u32($w)", "u32($w >> 32)", "u32(whole<int>($f, 2e9f))", "u32(whole<int>($d, 2e9))",
            "($c ? $u : $u)", "($u + $c)", "($u - $c)", "array[$u % 8]", "t.read($u)", "t.read(t.id() + $s)",
            "u32(((const int8_t *)t.input)[$u % 4096])",
        ],
    },
    Grammar {
        letter: 's',
        leaves: &["t.argument", "t.block", "t.size", "1u", "3u", "64u", "255u", "0x80000000u", "0xfffffff0u", "0x9e3779b9u"],
        patterns: &[
            "($s + $s)", "($s * $s)", "($s ^ $s >> 7)", "quotient($s >> 1, $s)", "least($s, $s)", "t.read($s)",
            "($s < $s ? $s : $s)", "u32((u64($s) * $s + $s) >> 20)",
        ],
    },
    Grammar {
        letter: 'w',
        leaves: &["w0", "w1", "w0", "w1", "u64($u)", "u64(int($u))", "u64(0xffffffff)", "u64(-5)", "u64(0x123456789abcdef)"],
        patterns: &[
            "($w + $w)", "($w - $w)", "($w * $w)", "($w ^ $w)", "($w & ~$w)", "($w << $u % 64)", "($w >> $u % 64)",
            "u64(int64_t($w) >> $u % 64)", "(u64($u) << 32 | $u)", "(u64($u) * $u + $w)", "u64(int64_t(int($u)) * int($u))",
            "quotient($w ^ second, $w)", "u64(rest<int64_t>($w ^ second, $w))", "least($w, $w)", "u64(greatest<int64_t>($w, $w))",
            "($c ? $w : $w)", "($w + $c)", "($w + $s)", "u64(whole<int64_t>($d, 9e18))", "u64(whole<int64_t>($f, 9e18f))",
            "u64((unsigned __int128)$w * $w >> 64)",
        ],
    },
    Grammar {
        letter: 'f',
        leaves: &["f0", "f1", "f0", "f1", "float($u % 256)", "0.5f", "(-4.0f)", "1e-39f", "3.7f"],
        patterns: &[
            "($f + $f)", "($f - $f)", "($f * $f)", "($f / $f)", "__builtin_fmaf($f, $f, -$f)", "__builtin_fabsf($f)",
            "__builtin_floorf($f)", "__builtin_rintf($f)", "least($f, $f)", "($c ? $f : -$f)",
            "float(int($u))", "float($u)", "float($w)", "float($d)",
        ],
    },
    Grammar {
        letter: 'd',
        leaves: &["d0", "d0", "double($f)", "2.0", "-0.1"],
        patterns: &[
            "($d + $d)", "($d - $d)", "($d * $d)", "($d / $d)", "__builtin_fma($d, $d, $d)", "__builtin_trunc($d)",
            "greatest($d, $d)", "($c ? $d : __builtin_fabs($d))", "double(int($u))", "double(int64_t($w))",
        ],
    },
    Grammar {
        letter: 'c',
        leaves: &["flag", "($u % 2 == 0)", "($u % 4 != 1)", "($u < $u)", "(t.local < 40)", "($s % 2 == 0)"],
        patterns: &[
            "($c && $c)", "($c || $c)", "($c != $c)", "!$c", "($u % 3 == 0)", "(int($u) <= int($u))", "($s < $s)",
            "($w < $w)", "(int64_t($w) >= int64_t($w))", "($f < $f)", "!($f >= $f)", "($d > $d)",
        ],
    },
];

/// Replaces each `$` and its letter by an expression that nests at most so deep.
pub fn expand(random: &mut Rng, pattern: &str, depth: u32) -> String {
    let mut pieces = pattern.split('$');
    let mut text = String::from(pieces.next().unwrap());
    for piece in pieces {
        let grammar = GRAMMARS.iter().find(|grammar| piece.starts_with(grammar.letter)).unwrap();
        let choices = if depth == 0 || random.u8(..4) == 0 { grammar.leaves } else { grammar.patterns };
        let choice = choices[random.usize(..choices.len())];
        text += &expand(random, choice, depth.saturating_sub(1));
        text += &piece[1..];
    }
    text
}
