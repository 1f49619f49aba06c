//! OpenCL C that llvm-spirv gets wrong if it is left to itself.

use gangway_tests::{Buffer, Config, Grid, Module, assert_same};

/// Runs `k(global long *out, global const long *in)` with one work-item for each result.
fn run(module: &Module, input: &[i64], results: usize) -> Vec<i64> {
    let input = Buffer::new(input);
    let output = Buffer::filled(results, -1_i64);
    let program = module.finalize(Config::Scalar);
    program.kernel("k").run(Grid::new([results as u32], [1]), &[0, 0, 0, 0, output.address(), input.address()]);
    output.to_vec()
}

#[test]
fn overflow_is_reported_at_the_edge_of_each_type() {
    let types = [("char", 8), ("short", 16), ("int", 32), ("long", 64)];
    for ((name, bits), is_signed) in types.into_iter().flat_map(|it| [(it, true), (it, false)]) {
        let name = if is_signed { name.into() } else { format!("u{name}") };
        let source = format!(
            "kernel void k(global long *out, global const long *in) {{
                size_t i = get_global_id(0);
                {name} x = in[2 * i], y = in[2 * i + 1], sum, difference, product;
                out[i] = __builtin_add_overflow(x, y, &sum) | __builtin_sub_overflow(x, y, &difference) << 1
                       | __builtin_mul_overflow(x, y, &product) << 2;
                if (sum != ({name})((ulong)x + y) || difference != ({name})((ulong)x - y)) out[i] |= 8;
                if (product != ({name})((ulong)x * y)) out[i] |= 16;
            }}"
        );
        let least: i128 = if is_signed { -1 << (bits - 1) } else { 0 };
        let range = least..least + (1 << bits);
        let landmarks = [range.start, range.start / 2, 0, 1 << (bits / 2), range.end / 2, range.end];
        let values = landmarks.iter().flat_map(|landmark| landmark - 2..=landmark + 2);
        let values = Vec::from_iter(values.filter(|value| range.contains(value)));
        let pairs = Vec::from_iter(values.iter().flat_map(|&x| values.iter().map(move |&y| [x, y])));
        let flag = |exact: i128| i64::from(!range.contains(&exact));
        let flags = |&[x, y]: &[i128; 2]| flag(x + y) | flag(x - y) << 1 | flag(x.saturating_mul(y)) << 2;
        let input = Vec::from_iter(pairs.as_flattened().iter().map(|&value| value as i64));
        let found = run(&Module::from_opencl_through_spirv(&source, ""), &input, pairs.len());
        assert_same(&found, &Vec::from_iter(pairs.iter().map(flags)), name);
    }
}

#[test]
fn a_programs_own_overload_runs_from_any_module() {
    let declaration = "__attribute__((overloadable)) long hadd(long x, float y)";
    let definition = format!("{declaration} {{ return 1000 * x + y; }}");
    let kernel = "kernel void k(global long *out, global const long *in) { *out = hadd(*in, 5.f) + hadd(*in, 37L); }";
    let compile = |source: &str| Module::from_opencl_through_spirv(source, "");
    let together = compile(&format!("{definition} {kernel}"));
    let apart = compile(&format!("{declaration}; {kernel}")).with(compile(&definition));
    for module in [together, apart] {
        assert_eq!(run(&module, &[3], 1), [3025]);
    }
}

#[test]
fn a_pointer_in_an_initializer_keeps_its_offset() {
    let source = "constant long squares[] = {0, 1, 4, 9, 16};
        constant long *constant picks[] = {squares + 3, squares, &squares[4]};
        kernel void k(global long *out, global const long *in) { out[get_global_id(0)] = *picks[get_global_id(0)]; }";
    assert_eq!(run(&Module::from_opencl_through_spirv(source, ""), &[0], 3), [9, 0, 16]);
}

#[test]
fn a_number_of_any_class_is_told_from_the_others() {
    let source = "kernel void k(global long *out, global const double *in) {
        double x = in[get_global_id(0)];
        out[get_global_id(0)] = __builtin_isfinite(x) | __builtin_isnormal(x) << 1 | __builtin_isnan(x) << 2
                              | __builtin_isfinite((float)x) << 3 | __builtin_isnormal((float)x) << 4;
    }";
    let magnitudes = [0.0, 5e-324, f64::MIN_POSITIVE, 1e-40, 1.0, f64::MAX, f64::INFINITY, f64::NAN];
    let numbers = Vec::from_iter(magnitudes.into_iter().flat_map(|x| [x, -x]));
    let flags = |&x: &f64| {
        let tests = [x.is_finite(), x.is_normal(), x.is_nan(), (x as f32).is_finite(), (x as f32).is_normal()];
        tests.iter().rfold(0, |flags, &holds| flags << 1 | i64::from(holds))
    };
    let found = run(&Module::from_opencl_through_spirv(source, ""), bytemuck::cast_slice(&numbers), numbers.len());
    assert_eq!(found, Vec::from_iter(numbers.iter().map(flags)));
}
