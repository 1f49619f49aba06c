//! What the passes make of small kernels, and that the C of the benchmark's kernels is free of warnings.

use gangway_code_object::{DefaultRounding, Path as KernelPath, Profile, Target};
use gangway_finalizer::{Cache, Module, Options, Program, Result, Translation};
use std::path::{Path, PathBuf};
use std::process::Command;

fn run(command: &mut Command) {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
}

fn translate(hsail: &Path, options: &str) -> Result<Translation> {
    let text = std::fs::read_to_string(hsail).unwrap();
    let brig = gangway_assembler::assemble_with_lines(&text, hsail.as_os_str().as_encoded_bytes()).unwrap();
    let mut program = Program::new(Profile::Full, DefaultRounding::Default);
    program.add_module(Module::parse(brig)?)?;
    program.translate(&Options::new(options).unwrap())
}

/// A kernel with the argument `%out`.
fn translate_body(body: &str) -> Result<Translation> {
    let source = tempfile::NamedTempFile::with_suffix(".hsail").unwrap();
    let text = format!("module &m:1:0:$full:$large:$default; prog kernel &k(kernarg_u64 %out) {{ {body} ret; }};");
    std::fs::write(&source, text).unwrap();
    translate(source.path(), "-fvectorize")
}

fn benchmark(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("../tools/yardstick/kernels/{name}.hsail"))
}

/// The IR of the body that runs whole gangs.
fn best_body(name: &str) -> String {
    let ir = translate(&benchmark(name), "-fvectorize -mcpu=avx512").unwrap().ir;
    ir.split("body 1").next().unwrap().to_owned()
}

#[test]
fn a_bound_on_the_id_leaves_only_contiguous_accesses() {
    insta::assert_snapshot!(best_body("saxpy"));
}

#[test]
fn a_uniform_loop_stays_a_loop_with_64_bit_counters() {
    insta::assert_snapshot!(best_body("sgemm"));
}

#[test]
fn a_divergent_loop_masks_only_what_leaves_it() {
    insta::assert_snapshot!(best_body("mandelbrot"));
}

#[test]
fn barriers_cut_regions_and_a_bound_on_the_id_ends_the_row() {
    insta::assert_snapshot!(best_body("reduce"));
}

#[test]
fn the_benchmark_runs_in_gangs_and_its_c_has_no_warnings() {
    let mut sources = Vec::new();
    for file in std::fs::read_dir(benchmark("empty").parent().unwrap()).unwrap() {
        sources.extend(Some(file.unwrap().path()).filter(|path| path.extension().unwrap() == "hsail"));
    }
    assert!(sources.len() > 8);
    let targets = Target::ALL.into_iter().filter(|&target| cfg!(target_arch = "x86_64") || target == Target::Portable);
    for (target, source) in targets.flat_map(|target| sources.iter().map(move |source| (target, source))) {
        let translation = translate(source, &format!("-fvectorize -mcpu={}", target.name())).unwrap();
        assert_eq!(translation.metadata.kernels[0].path, KernelPath::Gangs, "{}", source.display());
        let c = tempfile::NamedTempFile::with_suffix(".c").unwrap();
        std::fs::write(&c, translation.c).unwrap();
        // The emitter declares what a body might need, and labels every block.
        let flags = [
            "-fsyntax-only",
            "-Wall",
            "-Werror",
            "-Wno-unused-variable",
            "-Wno-unused-but-set-variable",
            "-Wno-unused-label",
        ];
        run(Command::new("gcc")
            .args(flags)
            .args(target.features().iter().map(|name| format!("-m{name}")))
            .arg(c.path()));
    }
}

#[test]
fn an_absolute_id_that_is_spelled_out_hides_the_groups() {
    let ignores_groups = |size: &str| {
        let body = format!(
            "workgroupid_u32 $s0, 0; {size}_u32 $s1, 0; workitemid_u32 $s2, 0; mad_u32 $s0, $s0, $s1, $s2;
            ld_kernarg_u64 $d0, [%out]; st_global_u32 $s0, [$d0];"
        );
        translate_body(&body).unwrap().metadata.kernels[0].tile.is_some()
    };
    assert!(ignores_groups("workgroupsize"));
    // A partial group makes this another number.
    assert!(!ignores_groups("currentworkgroupsize"));
}

#[test]
fn an_id_with_a_global_offset_needs_no_check_for_wrapping() {
    let body = "workitemabsid_u64 $d0, 0; ld_kernarg_u64 $d1, [%out]; add_u64 $d0, $d0, $d1; cvt_u32_u64 $s0, $d0;
        cvt_s64_s32 $d0, $s0; mad_u64 $d0, $d0, 4, $d1; st_global_u32 0, [$d0];";
    let ir = translate_body(body).unwrap().ir;
    let (fast, general) = ir.split_once("body 1").unwrap();
    assert!(!fast.contains("sext") && general.contains("sext"), "{ir}");
}

#[test]
fn loops_nest_up_to_a_limit() {
    let nest = |depth: u32| {
        let heads = (0..depth).map(|level| format!("@l{level}: add_u32 $s0, $s0, 3;"));
        let tails = (0..depth)
            .rev()
            .map(|level| format!("mul_u32 $s0, $s0, 5; cmp_lt_b1_u32 $c0, $s0, 9; cbr_b1 $c0, @l{level};"));
        translate_body(&format!("workitemabsid_u32 $s0, 0; {}", heads.chain(tails).collect::<String>()))
    };
    assert_eq!(nest(128).unwrap().metadata.kernels[0].path, KernelPath::Gangs);
    assert!(nest(129).is_err_and(|error| error.to_string().contains("&k: its loops nest deeper")));
}

#[test]
fn a_module_cannot_round_otherwise_than_its_program() {
    let with = |rounding: &str| {
        let source = tempfile::NamedTempFile::with_suffix(".hsail").unwrap();
        std::fs::write(&source, format!("module &m:1:0:$full:$large:${rounding};")).unwrap();
        translate(source.path(), "").err()
    };
    assert_eq!(with("near"), None);
    assert!(matches!(with("zero"), Some(gangway_finalizer::Error::IncompatibleModule(_))));
}

#[test]
fn remarks_name_the_lines_that_stay_slow() {
    let body =
        "ld_kernarg_u64 $d0, [%out]; workitemabsid_u64 $d1, 0; mad_u64 $d2, $d1, 8, $d0; ld_global_u64 $d3, [$d2];
        ld_global_u32 $s0, [$d3];
        @again: shr_u32 $s0, $s0, 1;
        cmp_gt_b1_u32 $c0, $s0, 9; cbr_b1 $c0, @again;
        mad_u64 $d2, $d1, 400, $d0; st_global_u32 $s0, [$d2];
        atomicnoret_add_global_rlx_agent_u32 [$d3], 1;";
    let remarks = &translate_body(body).unwrap().reports[0].remarks;
    let found: Vec<_> = remarks.iter().map(|remark| (remark.place.line.unwrap(), remark.what.name())).collect();
    assert_eq!(found, [(2, "gather"), (4, "divergent loop"), (5, "scatter"), (6, "lane by lane")]);
    assert!(remarks[0].detail.contains("loaded") && remarks[2].detail.contains("400 bytes apart"), "{remarks:?}");
    assert_eq!(translate(&benchmark("saxpy"), "-fvectorize").unwrap().reports[0].remarks, []);
}

#[test]
fn long_straight_code_reaches_gcc_in_short_blocks() {
    let steps = "mul_u32 $s0, $s0, $s0; xor_b32 $s0, $s0, 5;".repeat(500);
    let body = format!("workitemabsid_u32 $s0, 0; {steps} ld_kernarg_u64 $d0, [%out]; st_global_u32 $s0, [$d0];");
    let c = translate_body(&body).unwrap().c;
    let runs = Vec::from_iter(c.split("END_BLOCK;").skip(1).map(|run| run.matches(" * v").count()));
    assert!(runs.len() >= 3 && runs.iter().all(|count| (1..=300).contains(count)), "{runs:?}");
}

#[test]
fn the_cache_drops_what_was_used_longest_ago_and_clears_only_its_own() {
    let folder = tempfile::tempdir().unwrap();
    let cache = Cache::at(folder.path());
    let other = folder.path().join("other.so");
    std::fs::write(&other, "").unwrap();
    let finalize = |number: u32, cache_limit| {
        let modules = translate_body(&format!("ld_kernarg_u64 $d0, [%out]; st_global_u32 {number}, [$d0];"));
        let mut program = Program::new(Profile::Full, DefaultRounding::Default);
        program.add_module(Module::parse(modules.unwrap().metadata.modules[0].to_vec()).unwrap()).unwrap();
        let options =
            Options { cache: Some(folder.path().into()), cache_limit, ..Options::new("-fno-vectorize").unwrap() };
        program.finalize(&options).unwrap();
        let files = folder.path().read_dir().unwrap().map(|file| file.unwrap().path());
        files
            .filter(|file| file.extension() == Some("so".as_ref()) && *file != other)
            .collect::<std::collections::BTreeSet<_>>()
    };
    let first = finalize(0, u64::MAX);
    let limit = cache.usage().unwrap().bytes * 7 / 2;
    for number in 1..6 {
        assert!(finalize(number, limit).is_superset(&first) && cache.usage().unwrap().bytes <= limit);
        finalize(0, limit);
    }
    let held = cache.usage().unwrap();
    assert!(held.files >= 2 && cache.clear().unwrap() == held);
    assert_eq!(folder.path().read_dir().unwrap().map(|file| file.unwrap().path()).collect::<Vec<_>>(), [other]);
}
