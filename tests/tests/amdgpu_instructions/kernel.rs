//! Makes kernels of cases, runs them on the agent, and compares what they store with the model.
//!
//! Each wave has a record in memory: bytes for cases to use, the scalar inputs, and then rows with a word for each lane.
//! The first rows are the vector inputs, and the others get the cases' results.

use crate::c_support::{Program, project, run};
use crate::float::Mode;
use crate::inputs::{self, PAIRS, REGISTERS};
use crate::model::{self, GLOBAL_ADDRESS, LANES, MEMORY_BYTES, PRIVATE_BYTES, Wave};
use crate::syntax::{Line, Place, statements};
use gangway_tests::{random_values, scratch_folder};
use std::path::Path;
use std::process::{Command, Output};

/// The time that gcc takes grows faster than a kernel's length.
const CASES_PER_KERNEL: usize = 60;
/// A kernel that calls functions has no input in this scalar register.
const STACK_POINTER: usize = 32;
const SCALAR_INPUTS: usize = MEMORY_BYTES / 4;
const FIRST_ROW: usize = SCALAR_INPUTS + 32;

/// Leaves the masks that the inputs choose in `s8` and `s7`, and in `v1` the offset of 16 bytes for each lane.
const START: &str =
    "v_cmp_ne_u32 s8, 0, v22; v_cmp_ne_u32 s7, 0, v23; v_lshlrev_b32 v1, 4, v0; v_lshlrev_b32 v63, 2, v0";

/// Starts with the lane's number in `v0`, the record's address in `s[4:5]`, the [`inputs`], and what [`START`] leaves.
/// It may change the vector registers from 2 to 9, and those of both kinds from 40 on.
#[derive(Clone, Default)]
pub struct Case {
    pub code: String,
    /// The results are in so many vector registers from `v2` on.
    pub results: usize,
    /// What the model runs, if that is not the code.
    pub equivalent: Option<String>,
    pub functions: String,
}

pub struct Suite {
    pub name: String,
    pub mode: Mode,
    /// How many work-items a wave has. The last wave has fewer.
    pub lanes: usize,
    pub items: usize,
    pub cases_per_kernel: usize,
    /// Whether to keep the finalizer from taking work-items apart.
    pub has_whole_waves: bool,
    pub setting: Option<(&'static str, &'static str)>,
}

pub struct Runner(Program);

pub fn assembler() -> Command {
    let mut command = Command::new("llvm-mc-19");
    command.args(["-triple=amdgcn-amd-amdhsa", "-mcpu=gfx1030"]);
    command
}

impl Case {
    pub fn new(code: impl Into<String>, results: usize) -> Case {
        Case { code: code.into(), results, ..Case::default() }
    }
}

impl Runner {
    pub fn new() -> Runner {
        Runner(Program::build("tests/c/amdgpu/apply.c", &["-I", project("include").to_str().unwrap()]))
    }

    /// Assembles the source with these flags, and lets its kernel change the data.
    pub fn apply(&self, suite: &Suite, source: &Path, flags: &[&str], data: &mut [u32]) -> Output {
        let [object, code, file] = ["cases.o", "cases.hsaco", "data"].map(|name| self.0.0.path().join(name));
        run(assembler().args(flags).arg("-filetype=obj").arg(source).arg("-o").arg(&object));
        run(Command::new("ld.lld-19").arg("-shared").arg(object).arg("-o").arg(&code));
        std::fs::write(&file, bytemuck::cast_slice(data)).unwrap();
        let mut command = self.0.command();
        command.args([&code, &file]).args([suite.items, suite.lanes].map(|number| number.to_string()));
        let output = command.envs(suite.setting).output().unwrap();
        bytemuck::cast_slice_mut(data).copy_from_slice(&std::fs::read(file).unwrap());
        output
    }
}

impl Suite {
    pub fn new(name: &str) -> Suite {
        let items = 2 * PAIRS - 13;
        Suite {
            name: name.into(),
            mode: Mode::USUAL,
            lanes: LANES,
            items,
            cases_per_kernel: CASES_PER_KERNEL,
            has_whole_waves: false,
            setting: None,
        }
    }

    pub fn check(&self, cases: &[Case]) {
        assert!(!cases.is_empty());
        let runner = Runner::new();
        let samples = inputs::samples(self.items);
        let mut failures = Vec::new();
        for (number, cases) in cases.chunks(self.cases_per_kernel).enumerate() {
            let mut cases = cases.to_vec();
            if self.has_whole_waves {
                cases.push(Case::new("ds_bpermute_b32 v2, v10, v11", 1));
            }
            let source = scratch_folder("amdgpu_instructions").join(format!("{}-{number}.s", self.name));
            std::fs::write(&source, self.source(&cases)).unwrap();
            let found = self.failures(&runner, &source, &cases, &samples);
            if found.is_empty() {
                std::fs::remove_file(source).unwrap();
            } else {
                failures.push(format!("in {}:\n{}", source.display(), found.join("\n")));
            }
        }
        assert!(failures.is_empty(), "{}", failures.join("\n"));
    }

    /// Where a row starts in its record, in words.
    fn row(&self, number: usize) -> usize {
        FIRST_ROW + number * self.lanes
    }

    pub fn record_words(&self, cases: &[Case]) -> usize {
        self.row(REGISTERS.len() + cases.iter().map(|case| case.results).sum::<usize>()).next_multiple_of(4)
    }

    pub fn source(&self, cases: &[Case]) -> String {
        let mut rows = (0..).map(|number| format!("v_add_nc_u32 v62, {}, v63", 4 * self.row(number)));
        let mut code = vec!["v_lshlrev_b32 v63, 2, v0".to_owned()];
        for (index, register) in REGISTERS.enumerate() {
            code.push(format!("{}; global_load_dword v{register}, v62, s[4:5]", rows.next().unwrap()));
            if register != STACK_POINTER || cases.iter().all(|case| case.functions.is_empty()) {
                code.push(format!("s_load_dword s{register}, s[4:5], {}", 4 * (SCALAR_INPUTS + index)));
            }
        }
        code.push(START.into());
        for case in cases {
            code.push(case.code.clone());
            for register in 2..2 + case.results {
                code.push(format!("{}; global_store_dword v62, v{register}, s[4:5]", rows.next().unwrap()));
            }
        }
        let lines = |texts: Vec<&str>| Vec::from_iter(texts.into_iter().flat_map(statements)).join("\n");
        include_str!("kernel.s")
            .replace("{record_bytes}", &(4 * self.record_words(cases)).to_string())
            .replace("{group_bytes}", &MEMORY_BYTES.to_string())
            .replace("{private_bytes}", &PRIVATE_BYTES.to_string())
            .replace("{mode}", &self.mode_directives())
            .replace("{code}", &lines(code.iter().map(String::as_str).collect()))
            .replace("{functions}", &lines(cases.iter().map(|case| &*case.functions).collect()))
    }

    fn mode_directives(&self) -> String {
        let fields = [
            ("float_round_mode_32", 0, 3),
            ("float_round_mode_16_64", 2, 3),
            ("float_denorm_mode_32", 4, 3),
            ("float_denorm_mode_16_64", 6, 3),
            ("dx10_clamp", 8, 1),
            ("ieee_mode", 9, 1),
        ];
        fields.map(|(name, first, mask)| format!(".amdhsa_{name} {}\n", self.mode.0 >> first & mask)).concat()
    }

    /// A wave's record and its model. The scalar inputs are those of one of its lanes.
    fn start(&self, number: usize, samples: &[Vec<u32>], cases: &[Case]) -> (Vec<u32>, Wave) {
        let mut record = random_values(number as u64, SCALAR_INPUTS);
        let mut wave = Wave::new(samples.len(), self.mode, bytemuck::cast_slice(&record));
        wave.set_registers(Place::Scalar(4), 0, 2, GLOBAL_ADDRESS.into());
        record.resize(self.record_words(cases), 0);
        for (index, register) in REGISTERS.enumerate() {
            wave.scalars[register] = samples[number * 7 % samples.len()][index];
            record[SCALAR_INPUTS + index] = wave.scalars[register];
            for (lane, sample) in samples.iter().enumerate() {
                wave.vectors[register][lane] = sample[index];
                record[self.row(index) + lane] = sample[index];
            }
        }
        wave.run(&model::parse(START));
        (record, wave)
    }

    /// The first difference for each case that has one.
    fn failures(&self, runner: &Runner, source: &Path, cases: &[Case], samples: &[Vec<u32>]) -> Vec<String> {
        let starts = samples.chunks(self.lanes).enumerate().map(|(number, samples)| self.start(number, samples, cases));
        let (records, mut waves): (Vec<_>, Vec<_>) = starts.unzip();
        let mut data = records.concat();
        let output = runner.apply(self, source, &[], &mut data);
        if !output.status.success() || !output.stderr.is_empty() {
            return vec![format!("{}: {}", output.status, String::from_utf8_lossy(&output.stderr))];
        }
        let records = Vec::from_iter(data.chunks(self.record_words(cases)));
        let mut failures = Vec::new();
        let mut row = REGISTERS.len();
        for case in cases {
            let lines = model::parse(case.equivalent.as_ref().unwrap_or(&case.code));
            let mut first = None;
            for (number, (wave, record)) in waves.iter_mut().zip(&records).enumerate() {
                wave.leeways.clear();
                wave.run(&lines);
                let actual = |register: usize, lane: usize| record[self.row(row + register - 2) + lane];
                if first.is_none() {
                    first = difference(wave, case, &lines, actual).map(|what| format!("in wave {number}, {what}"));
                }
            }
            failures.extend(first.map(|what| format!("  {}\n    {what}", case.code)));
            row += case.results;
        }
        let is_damaged = |(wave, record): (&Wave, &&[u32])| !bytemuck::cast_slice(record).starts_with(&wave.global);
        failures.extend(waves.iter().zip(&records).position(is_damaged).map(|wave| format!("  wave {wave}'s memory")));
        failures
    }
}

/// Takes the agent's bits into the model where they are allowed, and describes the first that still differ.
fn difference(wave: &mut Wave, case: &Case, lines: &[Line], actual: impl Fn(usize, usize) -> u32) -> Option<String> {
    for leeway in wave.leeways.clone() {
        let model::Leeway { register, lane, first, bits, allowed } = leeway;
        let count = bits.div_ceil(32) as usize;
        if register + count > 2 + case.results {
            continue;
        }
        let words: u128 = (0..count).map(|index| u128::from(actual(register + index, lane)) << (32 * index)).sum();
        let mask = ((1 << bits) - 1) << first;
        let value = ((words & mask) >> first) as u64;
        if let Some((_, interval)) = allowed.filter(|(format, it)| !it.contains(format.value(value, false))) {
            return Some(format!("lane {lane} has {value:#x}, outside {interval:?}; {}", operands(wave, lines, lane)));
        }
        let place = Place::Vector(register);
        wave.set_registers(place, lane, count, wave.registers(place, lane, count) & !mask | words & mask);
    }
    let mut places = (2..2 + case.results).flat_map(|register| (0..wave.size).map(move |lane| (register, lane)));
    let (register, lane) = places.find(|&(register, lane)| actual(register, lane) != wave.vectors[register][lane])?;
    let [found, expected] = [actual(register, lane), wave.vectors[register][lane]];
    Some(format!("lane {lane} has v{register} = {found:#x}, not {expected:#x}; {}", operands(wave, lines, lane)))
}

/// The inputs that the lines name.
fn operands(wave: &Wave, lines: &[Line], lane: usize) -> String {
    let mut words = vec![format!("s8 = {:#x}, mode {:#x}", wave.scalars[8], wave.mode.0)];
    for place in lines.iter().flat_map(|line| &line.operands).map(|operand| operand.place) {
        let (file, number) = match place {
            Place::Scalar(number) => ('s', number),
            Place::Vector(number) => ('v', number),
            _ => continue,
        };
        if REGISTERS.contains(&number) {
            let count = if inputs::is_wide(number) { 2 } else { 1 };
            words.push(format!("{file}{number} = {:#x}", wave.registers(place, lane, count)));
        }
    }
    words.join(", ")
}
