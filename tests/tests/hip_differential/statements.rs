//! Random kernels, in the terms of `tests/hip/generated.h`.

use super::expressions::expand;
use fastrand::Rng;

const FUNCTIONS: usize = 2;
const MAX_NESTING: usize = 4;

/// The variables that expressions use, in a kernel and in a function alike.
const VARIABLES: &str = "u32 u0 = first, u1 = t.read(t.id()), u2 = t.read(first) % 64, u3 = t.local, turn = 0;
    u64 w0 = second, w1 = u64(u1) * u1;
    float f0 = third, f1 = u2 * 0.25f;
    double d0 = int(u1) / 1024.0;
    bool flag = u1 & 4;";
const RESULTS: &str =
    "t.write(0, u0), t.write(1, u1), t.write(2, u2), t.write(3, u3), t.write(4, array[u1 % 8] + flag);
    t.write_wide(5, w0), t.write_wide(7, w1), t.write_wide(9, bits_of(f0)), t.write_wide(11, bits_of(f1));
    t.write_wide(13, bits_of(d0));";

#[rustfmt::skip]
const SIMPLE: [&str; 16] = [
    "u0 += $u;", "u1 ^= $u;", "u2 = $u;", "u3 = u3 * 5 + $u;", "u0 = $u;", "u2 += $s;", "w0 += $w;", "w1 = $w;",
    "f0 = $f;", "f1 += $f;", "d0 = $d;", "flag = $c;", "array[$u % 8] = u1 + turn;", "array[turn % 8] += $u;",
    "t.write(16 + $u % 8, $u);", "t.tally($u, $u);",
];

/// What a statement may do where it stands.
#[derive(Clone, Copy)]
struct Scope {
    /// The statement that ends the thread or the function, unless others wait for it.
    exit: Option<&'static str>,
    is_in_loop: bool,
    /// How many functions may be called.
    callees: usize,
}

struct Writer {
    random: Rng,
    text: String,
    nesting: usize,
    /// How many more statements may have others inside them.
    budget: usize,
}

/// The seed's remainder decides whether its threads meet at barriers, exchange values in waves, do both or do neither.
pub fn kernel(seed: u64) -> String {
    let has_barriers = seed % 4 >= 2;
    let has_exchanges = seed % 2 == 1;
    let mut writer = Writer { random: Rng::with_seed(seed), text: String::new(), nesting: 0, budget: 0 };
    for number in 0..FUNCTIONS {
        writer.function(number);
    }
    writer.budget = 9;
    writer.open("static BOTH void run(Thread t)");
    writer.line("u32 first = scramble(t.id()), array[8] = {first, 1, t.local, t.argument}, lanes = t.wave();");
    writer.line("u64 second = u64(t.read(t.local + 7)) << 29 ^ first;");
    writer.line("float third = int(first) * 1e-8f;");
    writer.line(VARIABLES);
    let exit = (!has_barriers && !has_exchanges).then_some("return t.write(15, u0 + u1 + turn);");
    let scope = Scope { exit, is_in_loop: false, callees: FUNCTIONS };
    for _ in 0..3 {
        writer.block(scope);
        if has_barriers {
            writer.barriers(scope);
        }
        if has_exchanges {
            writer.exchanges(scope);
        }
        if has_exchanges && !has_barriers && writer.random.u8(..4) == 0 {
            writer.line("flag = $c && $c;");
            writer.line("lanes = t.ballot(lanes, !flag);");
            writer.line("if (flag) return t.write(15, u0 + u1);");
        }
    }
    writer.line(RESULTS);
    writer.close("}");
    format!("struct Kernel{seed} {{\n{}}};\n\n", writer.text)
}

impl Writer {
    fn line(&mut self, pattern: &str) {
        let depth = self.random.u32(1..3);
        let text = expand(&mut self.random, pattern, depth);
        self.text += &format!("{}{text}\n", "    ".repeat(self.nesting));
    }

    fn open(&mut self, pattern: &str) {
        self.line(format!("{pattern} {{").trim_start());
        self.nesting += 1;
    }

    fn close(&mut self, text: &str) {
        self.nesting -= 1;
        self.line(text);
    }

    fn otherwise(&mut self) {
        self.nesting -= 1;
        self.open("} else");
    }

    fn one_of(&mut self, choices: &[&'static str]) -> &'static str {
        choices[self.random.usize(..choices.len())]
    }

    /// Takes from the budget, if it says yes.
    fn may_nest(&mut self) -> bool {
        let may = self.budget > 0 && self.nesting <= MAX_NESTING && self.random.bool();
        self.budget -= usize::from(may);
        may
    }

    /// It changes its caller's array.
    fn function(&mut self, number: usize) {
        self.budget = 2;
        let parameters = "Thread t, u32 first, u64 second, float third, u32 *array";
        self.open(&format!("static BOTH __attribute__((noinline)) u64 function{number}({parameters})"));
        self.line(VARIABLES);
        self.block(Scope { exit: Some("return w0 + u0;"), is_in_loop: false, callees: number });
        self.line("return (w0 ^ w1) + u0 + u1 + u2 + u3 + bits_of(f0 + f1 + d0);");
        self.close("}");
    }

    fn block(&mut self, scope: Scope) {
        for _ in 0..self.random.usize(1..4) {
            if self.may_nest() { self.compound(scope) } else { self.simple(scope) }
        }
    }

    fn simple(&mut self, scope: Scope) {
        match (self.random.u8(..16), scope.exit) {
            (0..3, _) if scope.is_in_loop => self.line("if ($c) break;"),
            (3..5, _) if scope.is_in_loop => self.line("if ($c) continue;"),
            (5 | 6, Some(exit)) if self.nesting > 1 => self.line(&format!("if ($c) {exit}")),
            (7, _) if scope.callees > 0 => {
                let number = self.random.usize(..scope.callees);
                self.line(&format!("w1 = function{number}(t, $u, $w, $f, array);"));
            }
            _ => {}
        }
        let statement = self.one_of(&SIMPLE);
        self.line(statement);
    }

    fn compound(&mut self, scope: Scope) {
        match self.random.u8(..8) {
            0..4 => {
                self.open("if ($c)");
                self.block(scope);
                if self.random.bool() {
                    self.otherwise();
                    self.block(scope);
                }
            }
            4..7 => {
                let count = self.one_of(&["$u % 6", "$u % 6", "$s % 5", "3"]);
                self.open(&format!("for (u32 count = {count}, step = 0; step < count; step++)"));
                self.line("turn = step;");
                self.block(Scope { is_in_loop: true, ..scope });
            }
            _ => {
                let selector = self.one_of(&["switch ($u % 7)", "switch ($s % 7)"]);
                self.open(selector);
                for label in ["case 0:", "case 2: case 3:", "case 5:", "default:"] {
                    self.line(label);
                    self.simple(scope);
                    let end = self.one_of(&["break;", "break;", "[[fallthrough]];"]);
                    self.line(if label == "default:" { "break;" } else { end });
                }
            }
        }
        self.close("}");
    }

    /// All threads of the block get here.
    fn barriers(&mut self, scope: Scope) {
        let head = self.one_of(&["", "if ($s % 4 != 0)", "for (u32 round = $s % 4; round > 0; round--)"]);
        self.open(head);
        self.line("t.shared[t.local] = $u;");
        self.line("t.barrier();");
        self.block(scope);
        let reader =
            self.one_of(&["u0 += t.shared[$u / 2 % t.size];", "if ($c) u1 ^= t.shared[t.size - 1 - t.local];"]);
        self.line(reader);
        self.line("t.barrier();");
        self.close("}");
    }

    /// The threads of `lanes` get here, and each narrower scope has a variable of that name.
    fn exchanges(&mut self, scope: Scope) {
        let exchange = self.one_of(&[
            "u0 += t.shuffle(lanes, $u, $u);",
            "u1 ^= t.shuffle(lanes, u0, t.local ^ 1);",
            "u2 = t.shuffle(lanes, $u, __builtin_ctz(lanes));",
            "u3 += t.ballot(lanes, $c);",
            "u2 += __builtin_popcount(t.ballot(lanes, $c));",
            "flag = t.ballot(lanes, $c) == lanes;",
        ]);
        self.line(exchange);
        if !self.may_nest() {
            return self.simple(scope);
        }
        if self.random.bool() {
            self.open("for (u32 left = $u % 5, staying = lanes;; left--)");
            self.line("u32 lanes = staying = t.ballot(staying, left > 0);");
            self.line("if (left == 0) break;");
            self.exchanges(scope);
            return self.close("}");
        }
        self.open("");
        self.line("bool is_taken = $c;");
        self.line("u32 all = lanes, taking = t.ballot(lanes, is_taken);");
        self.open("if (is_taken)");
        self.line("u32 lanes = taking;");
        self.exchanges(scope);
        self.otherwise();
        self.line("u32 lanes = all & ~taking;");
        self.block(scope);
        self.exchanges(scope);
        self.close("}");
        self.close("}");
    }
}
