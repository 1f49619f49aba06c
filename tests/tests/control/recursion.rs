//! Functions that call themselves.

use gangway_tests::{BARRIER, Buffer, Case, Config, Grid, Module, call, check_scalar_cases, function, kernel};
use hsa_sys::*;

/// `&fibonacci(n)`
pub fn fibonacci_text() -> String {
    let [first, second] = [call("$s2", "fibonacci", &["$s1"]), call("$s0", "fibonacci", &["$s1"])];
    let body = format!(
        "cmp_lt_b1_u32 $c0, $s0, 2; cbr_b1 $c0, @end;
        sub_u32 $s1, $s0, 1; {first} sub_u32 $s1, $s0, 2; {second} add_u32 $s0, $s0, $s2; @end:"
    );
    function("fibonacci", 1, &body)
}

pub fn fibonacci(n: u32) -> u32 {
    (0..n).fold((0, 1), |(a, b), _| (b, a + b)).0
}

/// A function of a depth and a value. Unless the depth is 0, it runs `before`, calls `next` with one level less and
/// `$s1` for the result in `$s1`, and runs `after`. It gives `$s1`.
fn descent(name: &str, before: &str, next: &str, after: &str) -> String {
    let call = call("$s1", next, &["$s9", "$s1"]);
    let body = format!(
        "cmp_eq_b1_u32 $c0, $s0, 0; cbr_b1 $c0, @end; {before} sub_u32 $s9, $s0, 1; {call} {after} @end: mov_b32 $s0, $s1;"
    );
    function(name, 2, &body)
}

#[test]
fn recursion() {
    let definitions = [
        "private_u32 &visits; group_u32 &total; group_u32 &slots[256];
        decl function &pong(arg_u32 %result)(arg_u32 %depth, arg_u32 %value);"
            .into(),
        fibonacci_text(),
        descent("ping", "mul_u32 $s1, $s1, 3;", "pong", ""),
        descent("pong", "", "ping", "xor_b32 $s1, $s1, $s0;"),
        descent(
            "keep",
            "align(64) private_u32 %own[8]; and_b32 $s2, $s1, 28; st_private_u32 $s0, [%own][$s2];",
            "keep",
            "ld_private_u32 $s3, [%own][$s2]; mad_u32 $s1, $s1, 5, $s3;
            lda_private_u32 $s3, [%own]; stof_private_u64_u32 $d0, $s3; and_b64 $d0, $d0, 63; cvt_u32_u64 $s3, $d0;
            add_u32 $s1, $s1, $s3;",
        ),
        descent(
            "pass_down",
            "private_u32 %own; ld_private_u32 $s2, [$s1]; add_u32 $s2, $s2, $s0; st_private_u32 $s2, [%own];
            mov_b32 $s3, $s1; lda_private_u32 $s1, [%own];",
            "pass_down",
            "ld_private_u32 $s2, [%own]; st_private_u32 $s2, [$s3];",
        ),
        descent(
            "visit",
            "ld_private_u32 $s2, [&visits]; add_u32 $s2, $s2, 1; st_private_u32 $s2, [&visits];",
            "visit",
            "atomicnoret_add_group_rlx_wg_u32 [&total], 1;",
        ),
        descent(
            "mirror",
            &format!(
                "currentworkitemflatid_u32 $s2; shl_u32 $s2, $s2, 2; st_group_u32 $s1, [&slots][$s2];
                {BARRIER} ld_group_u32 $s3, [&slots]; {BARRIER} add_u32 $s1, $s1, 1;"
            ),
            "mirror",
            &format!("{BARRIER} xor_b32 $s1, $s1, $s3;"),
        ),
    ];
    let descend = |name| format!("and_b32 $s5, $s3, 15; {}", call("$s2", name, &["$s5", "$s0"]));
    let cases = [
        Case {
            name: "direct",
            body: &format!("rem_u32 $s5, $s3, 12; {}", call("$s2", "fibonacci", &["$s5"])),
            expected: |scene| fibonacci(scene.word() % 12),
        },
        Case {
            name: "mutual",
            body: &descend("ping"),
            expected: |scene| {
                let depth = scene.word() % 16;
                (1..depth).rev().step_by(2).fold(scene.item.id * 3_u32.pow(depth.div_ceil(2)), |x, level| x ^ level)
            },
        },
        Case {
            name: "each_level_has_its_own_aligned_array",
            body: &descend("keep"),
            expected: |scene| {
                (1..=scene.word() % 16).fold(scene.item.id, |x, level| x.wrapping_mul(5).wrapping_add(level))
            },
        },
        Case {
            name: "through_the_callers_variable",
            body: &format!(
                "private_u32 %sum; st_private_u32 $s0, [%sum]; lda_private_u32 $s6, [%sum]; and_b32 $s5, $s3, 15;
                {} ld_private_u32 $s2, [%sum];",
                call("$s2", "pass_down", &["$s5", "$s6"])
            ),
            expected: |scene| scene.item.id + (1..=scene.word() % 16).sum::<u32>(),
        },
        Case {
            name: "variables_of_the_module",
            body: &format!(
                "st_private_u32 $s0, [&visits]; atomicnoret_st_group_rlx_wg_b32 [&total], 0; BARRIER; {} BARRIER;
                ld_private_u32 $s5, [&visits]; ld_group_u32 $s6, [&total]; mad_u32 $s2, $s6, 4096, $s5;",
                descend("visit")
            ),
            expected: |scene| {
                4096 * scene.members().map(|other| other.word() % 16).sum::<u32>() + scene.item.id + scene.word() % 16
            },
        },
        Case {
            name: "barriers_on_the_way_down_and_up",
            body: &call("$s2", "mirror", &["$s1", "$s0"]),
            expected: |scene| {
                (0..scene.n).fold(scene.item.id + scene.n, |x, level| x ^ (scene.of_rank(0).item.id + level))
            },
        },
    ];
    check_scalar_cases(&definitions.concat(), &cases);
}

#[test]
fn without_end_it_is_a_queue_error() {
    let recurse = |name| format!("{{ call &{name}()(); }}");
    let each = |text: &str| {
        (10..200)
            .map(|at| text.replace("OFFSET", &(4 * at).to_string()).replace('N', &at.to_string()))
            .collect::<String>()
    };
    let definitions = [
        "global_u32 &words[200];".into(),
        // It takes no private memory, so only the processor's stack runs out.
        format!("function &bare()() {{ {} ret; }};", recurse("bare")),
        format!("function &waiting()() {{ barrier; {} ret; }};", recurse("waiting")),
        descent("count", "", "count", "add_u32 $s1, $s1, 1;"),
        descent("heavy", "private_u8 %own[100000]; and_b32 $s2, $s0, 255; st_private_u8 1, [%own][$s2];", "heavy", ""),
        descent("wide", &each("ld_global_u32 $sN, [&words][OFFSET];"), "wide", &each("xor_b32 $s1, $s1, $sN;")),
        kernel("run_wide", &call("$s2", "wide", &["$s1", "0"])),
        kernel("run_bare", &recurse("bare")),
        kernel("run_waiting", &recurse("waiting")),
        kernel("run_heavy", &call("$s2", "heavy", &["$s1", "0"])),
        kernel("run_count", &(call("$s2", "count", &["$s1", "$s0"]) + "st_global_u32 $s2, [$d4];")),
    ];
    let program = Module::new(&definitions.concat()).finalize(Config::best());
    let output = Buffer::filled(8, 0_u32);
    let grid = Grid::new([8], [4]);
    for name in ["run_bare", "run_waiting", "run_heavy", "run_wide", "run_count"] {
        let outcome = program.kernel_on_any_path(name).try_run(grid, &[output.address(), 0, u32::MAX.into()]);
        assert_eq!(outcome, Err(HSA_STATUS_ERROR_OUT_OF_RESOURCES), "{name}");
    }
    assert_eq!(program.attribute("run_count", HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_DYNAMIC_CALLSTACK), 1);
    // Other queues go on, and a packet that asks for more stack gets deeper.
    let count = program.kernel_on_any_path("run_count");
    assert_eq!(count.try_run(grid, &[output.address(), 0, 150_000]), Err(HSA_STATUS_ERROR_OUT_OF_RESOURCES));
    for (depth, bytes) in [(10_000, 0), (150_000, 7 << 20)] {
        count.run(grid.with_dynamic_private_bytes(bytes), &[output.address(), 0, depth.into()]);
        assert_eq!(output.to_vec(), Vec::from_iter(depth..depth + 8));
    }
}

/// All work-items of the group are at their deepest at once, so they share a budget.
#[test]
fn the_largest_group_with_a_barrier_at_each_level() {
    let body = call("$s2", "count", &["$s1", "$s0"]) + "st_global_u32 $s2, [$d4];";
    let text = descent("count", "barrier;", "count", "add_u32 $s1, $s1, 1;") + &kernel("deep", &body);
    let program = Module::new(&text).finalize(Config::best());
    let output = Buffer::filled(1024, 0_u32);
    let kernel = program.kernel_on_any_path("deep");
    let grid = Grid::new([1024], [1024]);
    kernel.run(grid, &[output.address(), 0, 1000]);
    assert_eq!(output.to_vec(), Vec::from_iter(1000..2024));
    assert_eq!(kernel.try_run(grid, &[output.address(), 0, 10_000]), Err(HSA_STATUS_ERROR_OUT_OF_RESOURCES));
    kernel.run(Grid::new([64], [64]), &[output.address(), 0, 10_000]);
    assert_eq!(output.to_vec()[..64], Vec::from_iter(10_000..10_064));
}

#[test]
fn destroying_the_queue_stops_a_recursion_that_has_no_loop() {
    let body = format!("atomicnoret_st_global_screl_system_b32 [$d0], 1; {}", call("$s2", "fibonacci", &["$s1"]));
    let text = fibonacci_text() + &kernel("slow", &(body + "st_global_u32 $s2, [$d0];"));
    let program = Module::new(&text).finalize(Config::best());
    let flag = Buffer::filled(1, 0_u32);
    program.kernel_on_any_path("slow").cancel(Grid::new([8], [2]), &[flag.address(), 0, 90], || flag.to_vec() == [1]);
    assert_eq!(flag.to_vec(), [1], "a work-item went on after its call was cut short");
}
