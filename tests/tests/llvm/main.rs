//! The front end for LLVM IR: what each clang makes of OpenCL C, optimized or not, against results computed in Rust.

mod damaged;
mod extensions;
mod integers;
mod language;
mod library;
mod linking;
mod optimized;

use gangway_tests::{Buffer, Config, Grid, Module, assert_same, clangs, random_values};
use std::path::PathBuf;

const GROUP: u32 = 16;
const ITEMS: u32 = 64;

/// A work-item's input word and its global ID.
#[derive(Clone, Copy)]
struct Item {
    w: u32,
    i: u32,
}

/// Statements that set `r` from `w` and `i`, and the right result.
type Case = (&'static str, fn(Item) -> u32);

/// Each clang, with a path of its own as far as there are paths.
fn clangs_with_configs() -> impl Iterator<Item = (PathBuf, Config)> {
    clangs().into_iter().zip(Config::all().into_iter().rev().cycle())
}

/// A kernel `k{number}` for each case.
fn kernels(cases: &[Case]) -> String {
    let kernel = |(number, (body, _)): (usize, &Case)| {
        format!(
            "kernel void k{number}(global uint *out, global const uint *in) {{
                uint i = get_global_id(0), w = in[i], r = 0;
                {body}
                out[i] = r;
            }}\n"
        )
    };
    cases.iter().enumerate().map(kernel).collect()
}

fn check(module: &Module, config: Config, cases: &[Case], origin: &str) {
    let program = module.finalize(config);
    let mut input: Vec<u32> = random_values(7, ITEMS as usize);
    input[..5].copy_from_slice(&[0, 1, u32::MAX, 1 << 31, u32::MAX >> 1]);
    for (number, (body, expected)) in cases.iter().enumerate() {
        let words = Buffer::new(&input);
        let output = Buffer::filled(input.len(), 0_u32);
        let arguments = [0, 0, 0, 0, output.address(), words.address()];
        program.kernel(&format!("k{number}")).run(Grid::new([ITEMS], [GROUP]), &arguments);
        let wanted = Vec::from_iter(input.iter().zip(0..).map(|(&w, i)| expected(Item { w, i })));
        assert_same(&output.to_vec(), &wanted, format!("{body} from {origin} for {config}"));
    }
}

/// Checks cases with every clang.
fn check_source(definitions: &str, options: &str, cases: &[Case]) {
    let source = definitions.to_owned() + &kernels(cases);
    for (clang, config) in clangs_with_configs() {
        check(&Module::from_opencl_with(&clang, &source, options), config, cases, &clang.display().to_string());
    }
}
