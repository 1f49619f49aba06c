//! Turns rows into kernels, runs them and checks the results.
//!
//! A kernel holds many uses of instructions with the same source types, and has a table of cases. A varying source
//! comes from the case that the work-item's ID picks, and a uniform one from the case that its group's ID picks.
//!
//! The compiler's time is what these tests cost. So a use whose code is much the same on each vector target goes to
//! only one of them, and the targets take turns.

use crate::operands::Type;
use crate::row::{Expected, Row, Sources};
use gangway_tests::{Buffer, Config, Grid, Module, Program, kernel};
use hsa_sys::{HSA_DEFAULT_FLOAT_ROUNDING_MODE_DEFAULT, hsa_default_float_rounding_mode_t};
use std::collections::BTreeMap;
use std::fmt::Write;

const GROUP: usize = 16;
const MAX_CASES: usize = 1021;
const USES_PER_KERNEL: usize = 48;
const UNWRITTEN: u64 = 0x5a5a_5a5a_5a5a_5a5a;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Form {
    Varying,
    Uniform,
    Immediate(u64),
}

/// Where a use runs.
#[derive(Clone, Copy, PartialEq)]
enum Reach {
    Everywhere,
    ScalarAndOneTarget,
    /// One target, or the scalar path.
    OneConfig,
}

struct Use<'a> {
    row: &'a Row,
    forms: Vec<Form>,
    reach: Reach,
}

/// How hard rows are tried.
#[derive(Clone, Copy, PartialEq)]
enum Depth {
    /// With many mixtures of forms.
    Full,
    /// With varying sources, and once more with uniform or constant ones, and with a constant NaN.
    InTurns,
    /// As `InTurns`, with the DETECT policy, which takes the scalar path in any configuration.
    Detecting,
}

/// One kernel.
struct Batch<'a> {
    name: String,
    detects: bool,
    types: &'a [Type],
    cases: &'a [Sources],
    uses: &'a [&'a Use<'a>],
}

/// Every combination of the types' values, or a sample if there are too many.
fn cases(types: &[Type]) -> Vec<Sources> {
    let mut cases = vec![[0; 4]];
    for (index, values) in types.iter().map(|kind| kind.values()).enumerate() {
        let with = |mut case: Sources, value| {
            case[index] = value;
            case
        };
        cases = cases.iter().flat_map(|&case| values.iter().map(move |&value| with(case, value))).collect();
    }
    fastrand::Rng::with_seed(1).shuffle(&mut cases);
    cases.truncate(MAX_CASES);
    // Short tables repeat in another order, so that each varying value meets each uniform one.
    if cases.len() < GROUP {
        cases = cases.repeat(GROUP);
        fastrand::Rng::with_seed(2).shuffle(&mut cases);
    }
    cases
}

fn uses<'a>(row: &'a Row, cases: &[Sources], depth: Depth, random: &mut fastrand::Rng) -> Vec<Use<'a>> {
    let count = row.sources.len();
    let defined: Vec<_> = cases.iter().filter(|&&case| !matches!((row.reference)(case), Expected::Undefined)).collect();
    assert!(!defined.is_empty(), "no case defines the result of {}", row.text);
    let is_heads = random.bool();
    let mut constants = || defined[random.usize(..defined.len())].map(Form::Immediate)[..count].to_vec();
    let varying_at = |index: usize, mut forms: Vec<Form>| {
        forms[index] = Form::Varying;
        forms
    };
    let varying = vec![Form::Varying; count];
    let uniform = vec![Form::Uniform; count];
    let used = |reach, forms| Use { row, forms, reach };
    if depth != Depth::Full {
        let other = if is_heads && depth == Depth::InTurns { uniform } else { constants() };
        let mut uses = vec![used(Reach::ScalarAndOneTarget, varying), used(Reach::OneConfig, other)];
        if let Some(nan) = row.sources[count - 1].signaling_nan().filter(|_| depth == Depth::InTurns) {
            uses.push(used(Reach::OneConfig, [&constants()[1..], &[Form::Immediate(nan)]].concat()));
        }
        return uses;
    }
    let mut uses = vec![
        used(Reach::Everywhere, varying.clone()),
        used(Reach::OneConfig, uniform.clone()),
        used(Reach::OneConfig, constants()),
        used(Reach::OneConfig, constants()),
    ];
    if count > 1 {
        uses.push(used(Reach::Everywhere, varying_at(0, uniform)));
        uses.push(used(Reach::ScalarAndOneTarget, varying_at(0, constants())));
        uses.push(used(Reach::ScalarAndOneTarget, varying_at(count - 1, constants())));
    }
    if row.every_immediate {
        for value in row.sources[count - 1].values() {
            uses.push(used(Reach::ScalarAndOneTarget, [&varying[1..], &[Form::Immediate(value)]].concat()));
        }
    }
    uses
}

impl Use<'_> {
    fn is_varying(&self) -> bool {
        self.forms.contains(&Form::Varying)
    }

    fn text(&self) -> String {
        let mut text = self.row.text.replace("{result}", &self.row.result.register(8));
        for (index, (form, kind)) in self.forms.iter().zip(&self.row.sources).enumerate() {
            let operand = match *form {
                Form::Varying => kind.register(10 + index),
                Form::Uniform => kind.register(20 + index),
                Form::Immediate(bits) => kind.immediate(bits),
            };
            text = text.replace(&format!("{{{index}}}"), &operand);
        }
        text
    }
}

impl Batch<'_> {
    /// One group for each case.
    fn items(&self) -> usize {
        GROUP * self.cases.len()
    }

    /// The input has a column of `items` values for each source, and the output such a column for each use. Results
    /// that do not vary are stored once for the group.
    fn text(&self) -> String {
        let column = 8 * self.items();
        let mut body = "workgroupid_u32 $s2, 0;\ncvt_u64_u32 $d6, $s2;\n".to_owned();
        body += "mad_u64 $d30, $d3, 8, $d1;\nmad_u64 $d31, $d6, 8, $d1;\n";
        body += "mad_u64 $d32, $d3, 8, $d0;\nmad_u64 $d33, $d6, 8, $d0;\n";
        for (index, &kind) in self.types.iter().enumerate() {
            for (register, address) in [(10 + index, "$d30"), (20 + index, "$d31")] {
                let (loaded, bits) = if kind.is_wide() { ('d', 64) } else { ('s', 32) };
                writeln!(body, "ld_global_u{bits} ${loaded}{register}, [{address}+{}];", index * column).unwrap();
                if kind == Type::B1 {
                    writeln!(body, "cmp_ne_b1_u32 $c{register}, $s{register}, 0;").unwrap();
                }
            }
        }
        for (index, instruction) in self.uses.iter().enumerate() {
            writeln!(body, "{};", instruction.text()).unwrap();
            let result = instruction.row.result;
            if result == Type::B1 {
                body += "cmov_b32 $s8, $c8, 1, 0;\n";
            }
            let (store, address) = match (result.is_wide(), instruction.is_varying()) {
                (true, true) => ("u64 $d8", "$d32"),
                (false, true) => ("u32 $s8", "$d4"),
                (true, false) => ("u64 $d8", "$d33"),
                (false, false) => ("u32 $s8", "$d33"),
            };
            writeln!(body, "st_global_{store}, [{address}+{}];", index * column).unwrap();
        }
        let start = if self.detects { "{ enabledetectexceptions 31;" } else { "{" };
        kernel(&self.name, &body).replacen('{', start, 1)
    }

    /// Returns a line for each use that is wrong.
    fn run(&self, program: &Program) -> Vec<String> {
        let items = self.items();
        let cases = self.cases;
        let columns =
            (0..self.types.len()).flat_map(|source| (0..items).map(move |id| cases[id % cases.len()][source]));
        let input = Buffer::new(&Vec::from_iter(columns));
        let output = Buffer::filled(items * self.uses.len(), UNWRITTEN);
        let grid = Grid::new([items as u32], [GROUP as u32]);
        program.kernel(&self.name).run(grid, &[output.address(), input.address(), 0]);
        let output = output.to_vec();
        let wrong = self.uses.iter().zip(output.chunks(items)).filter_map(|(used, column)| self.check(used, column));
        wrong.map(|line| format!("{}: {line}", program.config())).collect()
    }

    fn check(&self, instruction: &Use, column: &[u64]) -> Option<String> {
        let row = instruction.row;
        let varying = instruction.is_varying();
        (0..column.len()).step_by(if varying { 1 } else { GROUP }).find_map(|id| {
            let mut sources = [0; 4];
            for (index, form) in instruction.forms.iter().enumerate() {
                sources[index] = match *form {
                    Form::Varying => self.cases[id % self.cases.len()][index],
                    Form::Uniform => self.cases[id / GROUP][index],
                    Form::Immediate(bits) => bits,
                };
            }
            let actual = match (varying, row.result.is_wide()) {
                (true, true) => column[id],
                (true, false) => bytemuck::cast_slice::<u64, u32>(column)[id].into(),
                (false, true) => column[id / GROUP],
                (false, false) => column[id / GROUP] & 0xffff_ffff,
            };
            let expected = (row.reference)(sources);
            let forms = &instruction.forms;
            (!expected.allows(actual, row.result)).then(|| {
                format!(
                    "{} of {:x?} as {forms:x?} gives {actual:x}, not {expected:x?}",
                    row.text,
                    &sources[..forms.len()]
                )
            })
        })
    }
}

pub fn check(rows: &[Row]) {
    check_with_rounding(rows, HSA_DEFAULT_FLOAT_ROUNDING_MODE_DEFAULT);
}

pub fn check_with_rounding(rows: &[Row], rounding: hsa_default_float_rounding_mode_t) {
    run(rows, Depth::Full, rounding);
}

/// For long tables whose rows share most of their code.
pub fn check_in_turns(rows: &[Row]) {
    run(rows, Depth::InTurns, HSA_DEFAULT_FLOAT_ROUNDING_MODE_DEFAULT);
}

/// Checks rows that read the exception flags.
pub fn check_detecting(rows: &[Row]) {
    run(rows, Depth::Detecting, HSA_DEFAULT_FLOAT_ROUNDING_MODE_DEFAULT);
}

fn run(rows: &[Row], depth: Depth, rounding: hsa_default_float_rounding_mode_t) {
    let mut random = fastrand::Rng::with_seed(0);
    let mut by_types: BTreeMap<&[Type], (Vec<Sources>, Vec<Use>)> = BTreeMap::new();
    for row in rows {
        let (cases, all_uses) = by_types.entry(&row.sources).or_insert_with(|| (cases(&row.sources), Vec::new()));
        all_uses.extend(uses(row, cases, depth, &mut random));
    }
    let detects = depth == Depth::Detecting;
    let configs = if detects { vec![Config::Scalar] } else { Config::all() };
    let mut failures = Vec::new();
    for (index, &config) in configs.iter().enumerate() {
        // Each configuration draws the same lots.
        let mut lots = random.clone();
        let mut runs_here = |instruction: &&Use| match instruction.reach {
            Reach::Everywhere => true,
            Reach::ScalarAndOneTarget => [0, lots.usize(1..configs.len().max(2))].contains(&index),
            Reach::OneConfig => lots.usize(..configs.len()) == index,
        };
        let shares =
            Vec::from_iter(by_types.values().map(|(_, uses)| Vec::from_iter(uses.iter().filter(&mut runs_here))));
        let mut batches = Vec::new();
        for ((types, (cases, _)), share) in by_types.iter().zip(&shares) {
            for uses in share.chunks(USES_PER_KERNEL) {
                batches.push(Batch { name: format!("batch_{}", batches.len()), detects, types, cases, uses });
            }
        }
        if !batches.is_empty() {
            let module = Module::new(&batches.iter().map(Batch::text).collect::<String>()).with_rounding(rounding);
            let program = module.finalize(config);
            failures.extend(batches.iter().flat_map(|batch| batch.run(&program)));
        }
    }
    assert!(failures.is_empty(), "{} uses are wrong (numbers are hex):\n{}", failures.len(), failures.join("\n"));
}
