//! Runs generated kernels on both paths, and compares their output.

use crate::generator::{Generated, MAX_GROUP, MAX_ITEMS, generate};
use crate::input::Input;
use gangway_tests::{Buffer, Config, Grid, Module, Program, Tally, module_text, note, scratch_folder};
use hsa_sys::HSA_EXECUTABLE_SYMBOL_INFO_INDIRECT_FUNCTION_OBJECT as HANDLE;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Mutex;
use std::{fs, panic, thread};

/// In a short run, so that every target and core gets some, and in a long one.
const KERNELS_PER_MODULE: [usize; 2] = [4, 25];

pub fn setting(name: &str) -> Option<u64> {
    std::env::var(name).ok().map(|value| value.parse().unwrap_or_else(|_| panic!("{name} must be a number")))
}

fn source_file(kernel: &Generated) -> PathBuf {
    scratch_folder("differential").join(format!("{}.hsail", kernel.name))
}

fn text_of(kernels: &[Generated]) -> String {
    ["extension \"IMAGE\";\n"].into_iter().chain(kernels.iter().map(|kernel| kernel.text.as_str())).collect()
}

fn compare(
    kernel: &Generated,
    scalar: &Program,
    gangs: &[Program],
    grids: &[Grid],
    input: &Input,
) -> Result<(), String> {
    let mut random = fastrand::Rng::with_seed(kernel.seed);
    let tally = Tally::default();
    for &grid in grids {
        assert!(grid.items() <= MAX_ITEMS as usize && grid.group.iter().product::<u32>() <= MAX_GROUP as u32);
        let a = random.u64(0..40);
        let b = random.u32(..).into();
        let run = |program: &Program| {
            let output = Buffer::filled(kernel.output_bytes / 4, 0_u32);
            let name = &kernel.name;
            let entry = if kernel.may_be_scalar { program.kernel_on_any_path(name) } else { program.kernel(name) };
            let callee = kernel.indirect_function.as_ref().map_or(0, |name| program.attribute(name, HANDLE));
            entry.run(grid, &[output.address(), input.address(), a, b, tally.signal(), tally.queue(), callee]);
            [&output.to_vec(), bytemuck::cast_slice(&tally.take())].concat()
        };
        let expected = run(scalar);
        if expected.iter().all(|&word| word == 0) && grid.items() > 1 {
            return Err(format!("the scalar path wrote nothing on {grid}"));
        }
        for program in gangs {
            let actual = run(program);
            if let Some(word) = (0..expected.len()).find(|&word| actual[word] != expected[word]) {
                let config = program.config();
                let offset = 4 * word;
                let actual = actual[word];
                let expected = expected[word];
                return Err(format!(
                    "{config} on {grid} with a = {a}, b = {b}: out+{offset} is {actual:#x}, not {expected:#x}"
                ));
            }
        }
    }
    Ok(())
}

/// The outcome of `step`, with a panic as one more way to fail.
fn attempt<T>(step: impl FnOnce() -> Result<T, String>) -> Result<T, String> {
    panic::catch_unwind(panic::AssertUnwindSafe(step))
        .unwrap_or_else(|payload| Err(payload.downcast_ref::<String>().map_or("a panic", |text| text).to_owned()))
}

/// Checks kernels as one module, and returns a line for each that fails.
fn check(kernels: &[Generated], configs: &[Config], grids: &[Grid], input: &Input) -> Vec<String> {
    for kernel in kernels {
        fs::write(source_file(kernel), module_text(&text_of(std::slice::from_ref(kernel)))).unwrap();
    }
    let programs = attempt(|| {
        let module = Module::new(&text_of(kernels));
        Ok((module.finalize(Config::Scalar), configs.iter().map(|&config| module.finalize(config)).collect::<Vec<_>>()))
    });
    if programs.is_err() && kernels.len() > 1 {
        return kernels.chunks(1).flat_map(|kernel| check(kernel, configs, grids, input)).collect();
    }
    let mut failures = Vec::new();
    for kernel in kernels {
        let outcome = attempt(|| {
            let (scalar, gangs) = programs.as_ref().map_err(String::clone)?;
            compare(kernel, scalar, gangs, grids, input)
        });
        match outcome {
            Ok(()) => fs::remove_file(source_file(kernel)).unwrap(),
            Err(why) => failures.push(format!("seed {}: {why} ({})", kernel.seed, source_file(kernel).display())),
        }
    }
    failures
}

/// Checks the kernels of the `usual` seeds, or of those that the settings name. `plan` gives a module's target and grids.
pub fn sweep(usual: Range<u64>, plan: impl Fn(usize) -> (Config, Vec<Grid>) + Sync) {
    let seed = setting("GANGWAY_TEST_SEED");
    let first = seed.unwrap_or(usual.start);
    let count = setting("GANGWAY_TEST_COUNT").unwrap_or(usual.count() as u64);
    assert!(count > 0, "GANGWAY_TEST_COUNT must be at least 1");
    let kernels: Vec<Generated> = (first..first + count).map(generate).collect();
    let size = KERNELS_PER_MODULE[usize::from(count >= 500)];
    let input = Input::new();
    let modules = Mutex::new(kernels.chunks(size).enumerate());
    let next_module = || modules.lock().unwrap().next();
    let failures = Mutex::new(Vec::new());
    thread::scope(|scope| {
        for _ in 0..thread::available_parallelism().map_or(1, usize::from) {
            scope.spawn(|| {
                while let Some((index, kernels)) = next_module() {
                    let (config, grids) = plan(index);
                    let configs = if seed.is_some() { Config::gangs() } else { vec![config] };
                    for failure in check(kernels, &configs, &grids, &input) {
                        note(&failure);
                        failures.lock().unwrap().push(failure);
                    }
                }
            });
        }
    });
    let failures = failures.into_inner().unwrap();
    assert!(
        failures.is_empty(),
        "{} of {count} kernels failed; GANGWAY_TEST_SEED=N GANGWAY_TEST_COUNT=1 runs one again\n{}",
        failures.len(),
        failures.join("\n")
    );
}
