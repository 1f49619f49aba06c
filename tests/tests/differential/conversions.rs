//! Conversions in a row, which GCC is apt to merge.

use gangway_tests::{Buffer, Config, Grid, Module, Program, assert_same, kernel};

const TYPES: [&str; 6] = ["u32", "s32", "u64", "s64", "f32", "f64"];
const ITEMS: usize = 64;

fn register(ty: &str, number: u32) -> String {
    format!("${}{number}", if ty.ends_with("64") { 'd' } else { 's' })
}

/// From register `number` to the next.
fn convert(from: &str, to: &str, number: u32) -> String {
    let opcode = match (from.starts_with('f'), to.starts_with('f')) {
        (true, false) => format!("cvt_zeroi_sat_{to}_{from}"),
        (false, false) if from[1..] == to[1..] => format!("mov_b{}", &to[1..]),
        _ => format!("cvt_{to}_{from}"),
    };
    format!("{opcode} {}, {};", register(to, number + 1), register(from, number))
}

#[test]
fn conversions_in_a_row_match_the_scalar_path() {
    let others = |ty| TYPES.into_iter().filter(move |&other| other != ty);
    let kernels = TYPES.map(|first| {
        let mut body = "workitemabsid_u64 $d6, 0; mad_u64 $d7, $d6, 8, $d1; mad_u64 $d8, $d6, 8, $d0;".to_owned();
        body += &format!("ld_global_s64 $d10, [$d7]; {}", convert("s64", first, 10));
        for (row, (second, third)) in others(first).flat_map(|ty| others(ty).map(move |it| (ty, it))).enumerate() {
            body += &(convert(first, second, 11) + &convert(second, third, 12));
            body += &format!("st_global_{third} {}, [$d8+{}];\n", register(third, 13), row * ITEMS * 8);
        }
        kernel(&format!("from_{first}"), &body)
    });
    let module = Module::new(&kernels.concat());
    let mut random = fastrand::Rng::with_seed(0);
    let input = Buffer::new(&Vec::from_iter((0..ITEMS).map(|shift| random.i64(..) >> shift)));
    let run = |program: &Program, first: &str| {
        let output = Buffer::filled(25 * ITEMS, 0_u64);
        let grid = Grid::new([ITEMS as u32], [32]);
        program.kernel(&format!("from_{first}")).run(grid, &[output.address(), input.address(), 0]);
        output.to_vec()
    };
    let scalar = module.finalize(Config::Scalar);
    for gangs in module.programs_for(Config::gangs()) {
        for first in TYPES {
            assert_same(&run(&gangs, first), &run(&scalar, first), format!("from {first}, {}", gangs.config()));
        }
    }
}
