//! OpenCL C through both front ends, on both paths, against results computed in Rust.

mod extensions;
mod floats;
mod integers;
mod language;
mod sub_groups;
mod work_groups;

use bytemuck::Pod;
use gangway_tests::{Buffer, Config, Grid, Module, Program};

const WITH_HALVES: &str = "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n";

/// The kernel `k{number}`, which gives `expression` of the `x`, `y` and `z` of each work-item.
fn elementwise(number: usize, from: &str, to: &str, expression: &str) -> String {
    format!(
        "kernel void k{number}(global {to} *out, global const {from} *in) {{
            size_t i = get_global_id(0);
            {from} x = in[3 * i], y = in[3 * i + 1], z = in[3 * i + 2];
            out[i] = {expression};
        }}\n"
    )
}

/// Links some sources. As LLVM IR they are finalized for each of the configurations, and as SPIR-V for the last.
fn programs(sources: &[String], configs: Vec<Config>) -> Vec<Program> {
    let link = |compile: fn(&str, &str) -> Module| {
        sources.iter().map(|source| compile(source, "-cl-std=CL3.0 -w")).reduce(Module::with).unwrap()
    };
    let from_spirv = link(Module::from_opencl_through_spirv).finalize(*configs.last().unwrap());
    link(Module::from_opencl).programs_for(configs).chain([from_spirv]).collect()
}

fn run_elementwise<T: Pod, U: Pod>(program: &Program, number: usize, input: &[[T; 3]]) -> Vec<U> {
    let words = Buffer::new(input.as_flattened());
    let output = Buffer::filled(input.len(), U::zeroed());
    let grid = Grid::new([input.len() as u32], [64]);
    program.kernel(&format!("k{number}")).run(grid, &[0, 0, 0, 0, output.address(), words.address()]);
    output.to_vec()
}

fn triples<T: Copy>(values: &[T]) -> Vec<[T; 3]> {
    values.iter().flat_map(|&x| values.iter().flat_map(move |&y| values.iter().map(move |&z| [x, y, z]))).collect()
}
