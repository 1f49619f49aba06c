//! What stops a queue: `debugtrap`, the BREAK policy, and a dispatch that breaks a control directive.

use gangway_tests::{
    BARRIER, Buffer, Case, Config, Grid, Module, UNWRITTEN, call, check_scalar_cases, function, kernel,
};
use hsa_sys::*;

#[test]
fn debugtrap_stops_the_queue_only_if_a_work_item_reaches_it() {
    let trap = "cmp_ne_b1_u32 $c0, $s0, $s1; cbr_b1 $c0, @go_on; debugtrap_u32 $s0; @go_on:";
    let store = "st_global_u32 $s0, [$d4];";
    let kernels = [
        kernel("plain", &format!("{trap} {store}")),
        kernel("between_barriers", &format!("{BARRIER} {} {BARRIER} {store}", call("$s2", "check", &["$s0", "$s1"]))),
    ];
    for program in Module::new(&(function("check", 2, trap) + &kernels.concat())).programs() {
        for kernel in ["plain", "between_barriers"].map(|name| program.kernel(name)) {
            // The IDs from 70 on are those of lanes past the grid's edge.
            for culprit in [0, 37, 69, 70, 71] {
                let output = Buffer::filled(70, UNWRITTEN);
                let outcome = kernel.try_run(Grid::new([70], [64]), &[output.address(), 0, culprit as u64]);
                if culprit < 70 {
                    assert_eq!(outcome, Err(HSA_STATUS_ERROR_EXCEPTION), "{kernel} at {culprit}");
                    assert_eq!(output.to_vec()[culprit], UNWRITTEN, "{kernel} went on at {culprit}");
                } else {
                    assert_eq!((outcome, output.to_vec()), (Ok(()), Vec::from_iter(0..70)), "{kernel}");
                }
            }
        }
    }
}

#[test]
fn a_trap_ends_work_items_that_wait_for_the_culprit() {
    let body = "cmp_eq_b1_u32 $c0, $s0, $s1; cbr_b1 $c0, @trap;
        @spin: atomic_ld_global_scacq_agent_b32 $s2, [$d0]; cmp_eq_b1_u32 $c0, $s2, 0; cbr_b1 $c0, @spin; ret;
        @trap: debugtrap_u32 0; atomicnoret_st_global_screl_agent_b32 [$d0], 1;";
    let program = Module::new(&kernel("spin", body)).finalize(Config::best());
    let flag = Buffer::filled(1, 0_u32);
    let outcome = program.kernel_on_any_path("spin").try_run(Grid::new([64], [16]), &[flag.address(), 0, 9]);
    assert_eq!((outcome, flag.to_vec()), (Err(HSA_STATUS_ERROR_EXCEPTION), vec![0]));
}

/// A dividend and a divisor, and the exceptions that they raise.
const QUOTIENTS: [([f32; 2], u32); 6] = [
    ([6.0, 3.0], 0),
    ([0.0, 0.0], 1),
    ([1.0, 0.0], 2),
    ([1e30, 1e-30], 4 | 16),
    ([1e-30, 1e30], 8 | 16),
    ([1.0, 3.0], 16),
];

#[test]
fn break_stops_the_queue_on_the_exceptions_that_it_names() {
    let divide = function("divide", 2, "div_f32 $s0, $s0, $s1;");
    let text = |mask: u32| {
        let call = call("$s2", "divide", &["$s2", "$s3"]);
        let body =
            format!("mad_u64 $d5, $d3, 8, $d1; ld_v2_global_f32 ($s2, $s3), [$d5]; {call} st_global_f32 $s2, [$d4];");
        with_directives(&format!("enablebreakexceptions {mask};"), &kernel(&format!("mask_{mask}"), &body))
    };
    let masks = [1, 2, 4, 8, 16, 15];
    let program = Module::new(&(divide + &masks.map(text).concat())).finalize(Config::best());
    for (mask, (operands, raised)) in masks.into_iter().flat_map(|mask| QUOTIENTS.map(|quotient| (mask, quotient))) {
        let input = Buffer::filled(50, [1.0_f32; 2]);
        let output = Buffer::filled(50, UNWRITTEN);
        input.write(41, &[operands]);
        let kernel = program.kernel_on_any_path(&format!("mask_{mask}"));
        let outcome = kernel.try_run(Grid::new([50], [32]), &[output.address(), input.address(), 0]);
        let expected = if mask & raised == 0 { (Ok(()), true) } else { (Err(HSA_STATUS_ERROR_EXCEPTION), false) };
        assert_eq!((outcome, output.to_vec()[41] != UNWRITTEN), expected, "{kernel} on {operands:?}");
    }
}

#[test]
fn policies_given_to_the_finalizer_add_to_the_kernels_own() {
    let divide = function("divide", 2, "div_f32 $s0, $s0, $s1;");
    let call = call("$s2", "divide", &["$s2", "$s3"]);
    let body = format!("ld_v2_global_f32 ($s2, $s3), [$d1]; {call} getdetectexcept_u32 $s2; st_global_u32 $s2, [$d4];");
    let own = with_directives("enablebreakexceptions 2; enabledetectexceptions 8;", &kernel("own", &body));
    let module = Module::new(&(divide + &kernel("plain", &body) + &own));
    let program = module.with_policies(1 | 2, 4 | 8).finalize(Config::best());
    for (name, (operands, raised)) in ["plain", "own"].into_iter().flat_map(|name| QUOTIENTS.map(|it| (name, it))) {
        let input = Buffer::new(&operands);
        let output = Buffer::filled(1, UNWRITTEN);
        let kernel = program.kernel_on_any_path(name);
        let outcome = kernel.try_run(Grid::new([1], [1]), &[output.address(), input.address(), 0]);
        let expected = if raised & 3 == 0 { Ok(raised & 12) } else { Err(HSA_STATUS_ERROR_EXCEPTION) };
        assert_eq!(outcome.map(|()| output.to_vec()[0]), expected, "{kernel} on {operands:?}");
    }
}

/// Puts control directives at the start of a kernel or function.
fn with_directives(directives: &str, code: &str) -> String {
    code.replacen('{', &format!("{{ {directives}"), 1)
}

#[test]
fn each_work_item_has_its_own_flags_across_calls_and_barriers() {
    let invert = function("invert", 1, "cvt_f32_u32 $s0, $s0; div_f32 $s0, 1.0f, $s0;");
    let case = Case {
        name: "flags",
        body: &format!(
            "and_b32 $s5, $s3, 3; getdetectexcept_u32 $s6; {} BARRIER; getdetectexcept_u32 $s7;
            setdetectexcept_u32 0xffffffe5; cleardetectexcept_u32 0xffffffe3; getdetectexcept_u32 $s8;
            mad_u32 $s2, $s6, 256, $s7; mad_u32 $s2, $s2, 256, $s8;",
            call("$s5", "invert", &["$s5"])
        ),
        expected: |scene| {
            let raised = [2, 0, 0, 16][scene.word() as usize % 4];
            256 * raised + (raised & 16 | 4)
        },
    };
    let module = Module::new(&(invert + &with_directives("enabledetectexceptions 31;", &case.text())));
    case.check(&module.finalize(Config::best()).kernel_on_any_path("flags"));

    let body = "getdetectexcept_u32 $s5; setdetectexcept_u32 9; getdetectexcept_u32 $s2; mad_u32 $s2, $s5, 32, $s2;";
    check_scalar_cases("", &[Case { name: "without_a_policy", body, expected: |_| 9 }]);
}

#[test]
fn the_directives_of_called_functions_hold_at_dispatch() {
    let grid = Grid::new([64], [16]);
    let trials = [
        ("requireddim 1;", Grid::new([64, 1], [16, 1])),
        ("requiredgridsize 64, 1, 1;", Grid::new([32], [16])),
        ("requiredworkgroupsize 16, 1, 1;", Grid::new([64], [8])),
        ("maxflatgridsize 64;", Grid::new([65], [16])),
        ("maxflatworkgroupsize 16;", Grid::new([64], [17])),
        ("requirenopartialworkgroups;", Grid::new([63], [16])),
        ("maxdynamicgroupsize 32;", grid.with_dynamic_group_bytes(33)),
    ];
    let text = |(index, (directive, _)): (usize, &(&str, Grid))| {
        let name = format!("promise_{index}");
        with_directives(directive, &function(&name, 0, ""))
            + &kernel(&format!("caller_{index}"), &call("$s2", &name, &[]))
    };
    let program = Module::new(&trials.iter().enumerate().map(text).collect::<String>()).finalize(Config::Scalar);
    for (index, (directive, breach)) in trials.into_iter().enumerate() {
        let kernel = program.kernel(&format!("caller_{index}"));
        kernel.run(grid.with_dynamic_group_bytes(32), &[0; 3]);
        assert_eq!(kernel.try_run(breach, &[0; 3]), Err(HSA_STATUS_ERROR_INCOMPATIBLE_ARGUMENTS), "{directive}");
    }
}
