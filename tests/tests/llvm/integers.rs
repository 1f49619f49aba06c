//! Every operation on integers of odd and of large widths, against Rust's 128-bit arithmetic.

use crate::optimized::PRELUDE;
use gangway_tests::{Buffer, Config, Grid, Module, assert_same};

/// Two operands of so many bits.
#[derive(Clone, Copy)]
struct Pair {
    bits: u32,
    x: u128,
    y: u128,
}

impl Pair {
    fn ones(self) -> u128 {
        u128::MAX >> (128 - self.bits)
    }

    fn signed(self) -> (i128, i128) {
        let unused = 128 - self.bits;
        ((self.x << unused) as i128 >> unused, (self.y << unused) as i128 >> unused)
    }

    fn count(self) -> u32 {
        (self.y % u128::from(self.bits)) as u32
    }

    fn clamp(self, number: i128) -> i128 {
        let largest = (self.ones() >> 1) as i128;
        number.clamp(!largest, largest)
    }

    fn fits(self, number: Option<i128>) -> bool {
        number.is_some_and(|number| self.clamp(number) == number)
    }
}

/// Instructions that set `%r` from `%x`, `%y` and the shift count `%n`, where `T` is their type. `%y` is not 0 or -1.
type Operation = (&'static str, fn(Pair) -> u128);

const OPERATIONS: &[Operation] = &[
    ("%r = add T %x, %y", |it| it.x.wrapping_add(it.y)),
    ("%r = sub T %x, %y", |it| it.x.wrapping_sub(it.y)),
    ("%r = mul T %x, %y", |it| it.x.wrapping_mul(it.y)),
    ("%r = mul T %x, -3", |it| it.x.wrapping_mul(3).wrapping_neg()),
    ("%r = udiv T %x, %y", |it| it.x / it.y),
    ("%r = urem T %x, %y", |it| it.x % it.y),
    ("%r = sdiv T %x, %y", |it| (it.signed().0 / it.signed().1) as u128),
    ("%r = srem T %x, %y", |it| (it.signed().0 % it.signed().1) as u128),
    ("%r = shl T %x, %n", |it| it.x << it.count()),
    ("%r = lshr T %x, %n", |it| it.x >> it.count()),
    ("%r = ashr T %x, %n", |it| (it.signed().0 >> it.count()) as u128),
    ("%c = icmp slt T %x, %y\n%r = sext i1 %c to T", |it| if it.signed().0 < it.signed().1 { u128::MAX } else { 0 }),
    ("%c = icmp uge T %x, %y\n%r = zext i1 %c to T", |it| (it.x >= it.y).into()),
    ("%r = call T @llvm.ctlz.T(T %x, i1 false)", |it| (it.x.leading_zeros() + it.bits - 128).into()),
    ("%r = call T @llvm.cttz.T(T %x, i1 false)", |it| it.x.trailing_zeros().min(it.bits).into()),
    ("%r = call T @llvm.bitreverse.T(T %x)", |it| it.x.reverse_bits() >> (128 - it.bits)),
    ("%r = call T @llvm.abs.T(T %x, i1 false)", |it| it.signed().0.unsigned_abs()),
    ("%r = call T @llvm.smax.T(T %x, T %y)", |it| it.signed().0.max(it.signed().1) as u128),
    ("%r = call T @llvm.fshl.T(T %x, T %y, T %y)", |it| it.x << it.count() | it.y.unbounded_shr(it.bits - it.count())),
    ("%r = call T @llvm.fshr.T(T %x, T %y, T %y)", |it| it.y >> it.count() | it.x.unbounded_shl(it.bits - it.count())),
    ("%r = call T @llvm.uadd.sat.T(T %x, T %y)", |it| it.x.saturating_add(it.y).min(it.ones())),
    ("%r = call T @llvm.usub.sat.T(T %x, T %y)", |it| it.x.saturating_sub(it.y)),
    ("%r = call T @llvm.ssub.sat.T(T %x, T %y)", |it| it.clamp(it.signed().0.saturating_sub(it.signed().1)) as u128),
    (
        "%p = call {T, i1} @llvm.smul.with.overflow.T(T %x, T %y)\n%c = extractvalue {T, i1} %p, 1\n%r = zext i1 %c to T",
        |it| (!it.fits(it.signed().0.checked_mul(it.signed().1))).into(),
    ),
    (
        "%p = call {T, i1} @llvm.umul.with.overflow.T(T %x, T %y)\n%c = extractvalue {T, i1} %p, 1\n%r = zext i1 %c to T",
        |it| it.x.checked_mul(it.y).is_none_or(|product| product > it.ones()).into(),
    ),
    ("%h = ashr T %x, 1\n%f = sitofp T %h to float\n%r = fptosi float %f to T", |it| {
        (it.signed().0 >> 1) as f32 as i128 as u128
    }),
    ("%f = uitofp T %x to double\n%h = fmul double %f, 0.25\n%r = fptoui double %h to T", |it| {
        (it.x as f64 * 0.25) as u128
    }),
];

/// A kernel that writes the results of all operations for each pair.
fn kernel(bits: u32) -> String {
    let mut text = format!(
        "define spir_kernel void @k{bits}(ptr addrspace(1) %out, ptr addrspace(1) %in) {{
        %id = call i64 @_Z13get_global_idj(i32 0)
        %x.at = getelementptr [2 x i128], ptr addrspace(1) %in, i64 %id, i64 0
        %y.at = getelementptr [2 x i128], ptr addrspace(1) %in, i64 %id, i64 1
        %x = load T, ptr addrspace(1) %x.at
        %y = load T, ptr addrspace(1) %y.at
        %n = urem T %y, {bits}\n"
    );
    let count = OPERATIONS.len();
    for (number, (operation, _)) in OPERATIONS.iter().enumerate() {
        let place = format!("%o = getelementptr [{count} x i128], ptr addrspace(1) %out, i64 %id, i64 {number}");
        let lines = format!("{operation}\n{place}\nstore T %r, ptr addrspace(1) %o\n");
        let own_names = ["%r", "%c", "%p", "%f", "%h", "%o ", "%o\n"];
        text += &own_names.iter().fold(lines, |lines, name| lines.replace(name, &format!("%at{number}{}", &name[1..])));
    }
    (text + "ret void\n}\n").replace('T', &format!("i{bits}"))
}

fn pairs(bits: u32) -> Vec<Pair> {
    let mut random = fastrand::Rng::with_seed(bits.into());
    let ones = u128::MAX >> (128 - bits);
    let mut number = || {
        let magnitude =
            [random.u128(..), u128::MAX, 1 << 127][random.usize(..6).saturating_sub(3)] >> random.u32(..128);
        (if random.bool() { !magnitude } else { magnitude }) & ones
    };
    let all = std::iter::repeat_with(|| Pair { bits, x: number(), y: number() });
    all.filter(|pair| pair.y != 0 && pair.y != ones).take(320).collect()
}

#[test]
fn integers_of_any_width_compute_exactly() {
    for (bits, config) in [7, 24, 33, 64, 65, 128].into_iter().zip(Config::all().into_iter().cycle()) {
        let program = Module::from_llvm(&(PRELUDE.to_owned() + &kernel(bits))).finalize(config);
        let pairs = pairs(bits);
        let input = Buffer::new(&Vec::from_iter(pairs.iter().flat_map(|pair| [pair.x, pair.y])));
        let output = Buffer::filled(pairs.len() * OPERATIONS.len(), 0_u128);
        let arguments = [0, 0, 0, 0, output.address(), input.address()];
        program.kernel(&format!("k{bits}")).run(Grid::new([pairs.len() as u32], [64]), &arguments);
        let results = output.to_vec();
        for (number, (operation, expected)) in OPERATIONS.iter().enumerate() {
            let found = Vec::from_iter(results.iter().skip(number).step_by(OPERATIONS.len()).copied());
            let wanted = Vec::from_iter(pairs.iter().map(|&pair| expected(pair) & pair.ones()));
            assert_same(&found, &wanted, format!("{operation} on i{bits} for {config}"));
        }
    }
}
