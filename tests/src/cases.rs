//! Small kernels that give one word for each work-item, checked against a function in Rust.

use crate::{Buffer, Config, Grid, Kernel, Module, WorkItem, assert_same, kernel};
use bytemuck::Pod;
use gangway_code_object::Path;

/// What an output word holds until a kernel writes it.
pub const UNWRITTEN: u32 = 0x5a5a_5a5a;

/// A barrier that also orders the group's loads and stores.
pub const BARRIER: &str = "memfence_screl_wg; barrier; memfence_scacq_wg;";

/// The same random bits for the same seed.
pub fn random_values<T: Pod>(seed: u64, count: usize) -> Vec<T> {
    let mut values = vec![T::zeroed(); count];
    fastrand::Rng::with_seed(seed).fill(bytemuck::cast_slice_mut(&mut values));
    values
}

pub struct Case<'a> {
    pub name: &'static str,
    /// Starts as a [`kernel`]'s body does, and with the work-item's rank in `$s4`, its word of the input in `$s3` and
    /// zero in `$s2`. Unless it returns early, `$s2` is its result. `BARRIER` stands for [`BARRIER`].
    pub body: &'a str,
    pub expected: fn(&Scene) -> u32,
}

/// What a work-item's result may depend on.
#[derive(Clone, Copy)]
pub struct Scene<'a> {
    pub item: WorkItem,
    /// The work-items of its group, by rank.
    pub group: &'a [WorkItem],
    pub input: &'a [u32],
    pub n: u32,
}

impl<'a> Scene<'a> {
    /// The work-item's word of the input.
    pub fn word(&self) -> u32 {
        self.input[self.item.id as usize]
    }

    /// The scene of another work-item of the group. Ranks wrap around.
    pub fn of_rank(&self, rank: u32) -> Scene<'a> {
        Scene { item: self.group[rank as usize % self.group.len()], ..*self }
    }

    pub fn members(&self) -> impl DoubleEndedIterator<Item = Scene<'a>> {
        self.group.iter().map(|&item| Scene { item, ..*self })
    }
}

impl Case<'_> {
    pub fn text(&self) -> String {
        let body = self.body.replace("BARRIER;", BARRIER);
        let start = "mov_b32 $s2, 0; ld_global_u32 $s3, [$d5];";
        // Asking for the rank when it is not needed would keep the agent from cutting the grid as it likes.
        let rank = if body.contains("$s4") { "currentworkitemflatid_u32 $s4;" } else { "" };
        kernel(self.name, &format!("{start} {rank}\n{body}\nst_global_u32 $s2, [$d4];"))
    }

    /// Runs the case's kernel on assorted grids, with `n` at 0, 2 and 5.
    pub fn check(&self, kernel: &Kernel) {
        for (grid, n) in Grid::assorted().into_iter().flat_map(|grid| [0, 2, 5].map(|n| (grid, n))) {
            let input = &random_values(n.into(), grid.items());
            let words = Buffer::new(input);
            let output = Buffer::filled(grid.items(), UNWRITTEN);
            kernel.run(grid, &[output.address(), words.address(), n.into()]);
            let mut expected = vec![0; grid.items()];
            for group in &grid.groups() {
                for &item in group {
                    expected[item.id as usize] = (self.expected)(&Scene { item, group, input, n });
                }
            }
            assert_same(&output.to_vec(), &expected, format!("{kernel} on {grid} with n = {n}"));
        }
    }
}

fn assemble(definitions: &str, cases: &[Case]) -> Module {
    Module::new(&(definitions.to_owned() + &cases.iter().map(Case::text).collect::<String>()))
}

/// Checks each case in every configuration. `definitions` are the variables and functions that the cases use.
pub fn check_cases(definitions: &str, cases: &[Case]) {
    for program in assemble(definitions, cases).programs() {
        cases.iter().for_each(|case| case.check(&program.kernel(case.name)));
    }
}

/// Checks cases that take the scalar path in every configuration, so that one is enough.
pub fn check_scalar_cases(definitions: &str, cases: &[Case]) {
    let program = assemble(definitions, cases).finalize(Config::best());
    for case in cases {
        let kernel = program.kernel_on_any_path(case.name);
        assert_ne!(*kernel.path(), Path::Gangs, "{kernel} runs in gangs, and so needs every configuration");
        case.check(&kernel);
    }
}
