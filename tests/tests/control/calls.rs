//! Calls of functions.

use gangway_tests::{BARRIER, Case, Scene, call, check_cases, check_scalar_cases, function};

const FUNCTIONS: &str = "decl function &gcd(arg_u32 %result)(arg_u32 %a, arg_u32 %b);
    function &lcm(arg_u64 %result)(arg_u32 %a, arg_u32 %b)
    {
        ld_arg_u32 $s0, [%a]; ld_arg_u32 $s1, [%b];
        {
            arg_u32 %r; arg_u32 %x; arg_u32 %y;
            st_arg_u32 $s0, [%x]; st_arg_u32 $s1, [%y]; call &gcd(%r)(%x, %y); ld_arg_u32 $s2, [%r];
        }
        div_u32 $s0, $s0, $s2; cvt_u64_u32 $d0, $s0; cvt_u64_u32 $d1, $s1; mul_u64 $d0, $d0, $d1;
        st_arg_u64 $d0, [%result];
        ret;
    };
    function &gcd(arg_u32 %result)(arg_u32 %a, arg_u32 %b)
    {
        ld_arg_u32 $s0, [%a]; ld_arg_u32 $s1, [%b];
        @top: cmp_ne_b1_u32 $c0, $s1, 0; cbr_b1 $c0, @step;
        st_arg_u32 $s0, [%result];
        ret;
        @step: rem_u32 $s2, $s0, $s1; mov_b32 $s0, $s1; mov_b32 $s1, $s2; br @top;
    };
    function &bump()(arg_u64 %address)
    {
        ld_arg_u64 $d0, [%address]; ld_u32 $s0, [$d0]; add_u32 $s0, $s0, 1; st_u32 $s0, [$d0];
        ret;
    };
    function &byte(arg_u32 %result)(arg_u32 %word, arg_u8 %index)
    {
        private_u32 %copy;
        ld_arg_u32 $s0, [%word]; ld_arg_u8 $s1, [%index];
        st_private_u32 $s0, [%copy]; ld_private_u8 $s0, [%copy][$s1]; st_arg_u32 $s0, [%result];
        ret;
    };\n";

fn gcd(a: u32, b: u32) -> u32 {
    if b == 0 { a } else { gcd(b, a % b) }
}

#[test]
fn calls() {
    let cases = [
        Case {
            name: "a_loop_and_a_return_inside",
            body: "{
                    arg_u32 %r; arg_u32 %x; arg_u32 %y;
                    st_arg_u32 $s3, [%x]; st_arg_u32 $s0, [%y]; call &gcd(%r)(%x, %y); ld_arg_u32 $s2, [%r];
                }
                add_u32 $s2, $s2, $s1;",
            expected: |scene| gcd(scene.word(), scene.item.id).wrapping_add(scene.n),
        },
        Case {
            name: "nested_and_under_a_condition",
            body: "cmp_eq_b1_u32 $c0, $s0, 0; cbr_b1 $c0, @end;
                {
                    arg_u64 %r; arg_u32 %x; arg_u32 %y;
                    st_arg_u32 $s3, [%x]; st_arg_u32 $s0, [%y]; call &lcm(%r)(%x, %y); ld_arg_u64 $d6, [%r];
                }
                shr_u64 $d6, $d6, 8; cvt_u32_u64 $s2, $d6;
                @end:",
            expected: |scene| match (scene.word(), scene.item.id) {
                (_, 0) => 0,
                (a, b) => ((u64::from(a / gcd(a, b)) * u64::from(b)) >> 8) as u32,
            },
        },
        Case {
            name: "writing_the_callers_private_memory",
            body: "private_u32 %count;
                st_private_u32 $s0, [%count]; lda_private_u32 $s5, [%count]; stof_private_u64_u32 $d6, $s5;
                and_b32 $s6, $s3, 3;
                @top: { arg_u64 %p; st_arg_u64 $d6, [%p]; call &bump()(%p); }
                sub_u32 $s6, $s6, 1; cmp_ge_b1_s32 $c0, $s6, 0; cbr_b1 $c0, @top;
                ld_private_u32 $s2, [%count];",
            expected: |scene| scene.item.id + scene.word() % 4 + 1,
        },
        Case {
            name: "the_callee_has_private_memory_of_its_own",
            body: "private_u32 %kept[4];
                and_b32 $s6, $s3, 12; st_private_u32 $s0, [%kept][$s6]; and_b32 $s5, $s0, 3;
                {
                    arg_u32 %r; arg_u32 %w; arg_u8 %i;
                    st_arg_u32 $s3, [%w]; st_arg_u8 $s5, [%i]; call &byte(%r)(%w, %i); ld_arg_u32 $s2, [%r];
                }
                {
                    arg_u32 %r; arg_u32 %w; arg_u8 %i;
                    st_arg_u32 0x04030201, [%w]; st_arg_u8 $s5, [%i]; call &byte(%r)(%w, %i); ld_arg_u32 $s7, [%r];
                }
                ld_private_u32 $s8, [%kept][$s6]; mad_u32 $s2, $s2, $s7, $s8;",
            expected: |scene| {
                let index = scene.item.id % 4;
                u32::from(scene.word().to_le_bytes()[index as usize]) * (index + 1) + scene.item.id
            },
        },
    ];
    check_cases(FUNCTIONS, &cases);
}

#[test]
fn a_switch_call_picks_a_function_for_each_work_item() {
    let function = |(name, operation)| {
        format!(
            "function &{name}(arg_u32 %result)(arg_u32 %x)
            {{ ld_arg_u32 $s0, [%x]; {operation}_u32 $s0, $s0, 3; st_arg_u32 $s0, [%result]; ret; }};"
        )
    };
    let case = Case {
        name: "past_the_list_is_the_last",
        body: "and_b32 $s5, $s3, 3;
            {
                arg_u32 %r; arg_u32 %x;
                st_arg_u32 $s0, [%x]; scall_u32 $s5 (%r)(%x) [&plus, &times, &over]; ld_arg_u32 $s2, [%r];
            }",
        expected: |scene| [scene.item.id + 3, scene.item.id * 3, scene.item.id / 3][(scene.word() as usize % 4).min(2)],
    };
    check_cases(&[("plus", "add"), ("times", "mul"), ("over", "div")].map(function).concat(), &[case]);
}

#[test]
fn a_variadic_function_takes_lists_of_any_length() {
    let hash = "function &hash(arg_u32 %result)(arg_u32 %count, align(8) arg_u8 %rest[])
        {
            ld_arg_u32 $s0, [%count]; mov_b32 $s1, 0; mov_b32 $s2, 0;
            @top: cmp_eq_b1_u32 $c0, $s0, 0; cbr_b1 $c0, @end;
            ld_arg_u32 $s3, [%rest][$s2]; mad_u32 $s1, $s1, 7, $s3; add_u32 $s2, $s2, 4; sub_u32 $s0, $s0, 1; br @top;
            @end: st_arg_u32 $s1, [%result];
            ret;
        };";
    let case = Case {
        name: "one_and_up_to_four",
        body: "{
                arg_u32 %r; arg_u32 %count; align(8) arg_u8 %list[4];
                st_arg_u32 1, [%count]; st_arg_u32 $s0, [%list]; call &hash(%r)(%count, %list); ld_arg_u32 $s2, [%r];
            }
            rem_u32 $s5, $s3, 5;
            {
                arg_u32 %r; arg_u32 %count; align(8) arg_u8 %list[16];
                st_arg_u32 $s5, [%count]; st_arg_u64 $d2, [%list]; st_arg_u32 $s2, [%list][8]; st_arg_u32 9, [%list][12];
                call &hash(%r)(%count, %list); ld_arg_u32 $s2, [%r];
            }",
        expected: |scene| {
            [scene.n, 0, scene.item.id, 9][..scene.word() as usize % 5].iter().fold(0, |hash, word| hash * 7 + word)
        },
    };
    check_cases(hash, &[case]);
}

/// `&level_N(x, turns)` has two calls of the level below, and makes the second only if it has turns left. Inlined,
/// the top one would hold 2^`height` copies of `leaf`.
fn call_tree(height: u32, leaf: &str) -> String {
    let level = |level: u32| {
        let below = format!("level_{}", level - 1);
        let first = call("$s0", &below, &["$s0", "0"]);
        let second = call("$s0", &below, &["$s0", "$s1"]);
        let body = format!("{first} cmp_eq_b1_u32 $c0, $s1, 0; cbr_b1 $c0, @end; sub_u32 $s1, $s1, 1; {second} @end:");
        function(&format!("level_{level}"), 2, &body)
    };
    function("level_0", 2, leaf) + &(1..=height).map(level).collect::<String>()
}

#[test]
fn an_exponential_call_tree_stays_in_gangs_under_divergence() {
    let leaf = "private_u32 %own[2]; workitemflatabsid_u32 $s2; and_b32 $s3, $s0, 4;
        st_private_u32 $s2, [%own][$s3]; ld_private_u32 $s2, [%own][$s3]; mad_u32 $s0, $s0, 3, $s2;";
    let top = call("$s2", "level_40", &["$s3", "$s5"]);
    let case = Case {
        name: "tree",
        body: &format!("and_b32 $s5, $s3, 3; cmp_lt_b1_s32 $c0, $s3, 0; cbr_b1 $c0, @end; {top} @end:"),
        expected: |scene| match scene.word().cast_signed() {
            ..0 => 0,
            _ => (0..=scene.word() % 4).fold(scene.word(), |x, _| x.wrapping_mul(3).wrapping_add(scene.item.id)),
        },
    };
    check_cases(&call_tree(40, leaf), &[case]);
}

#[test]
fn a_function_that_is_not_inlined_shares_memory_with_its_gang() {
    // The argument is the private address of a counter.
    let leaf = "private_u32 %own; lda_private_u32 $s3, [%own]; ld_private_u32 $s2, [$s0]; st_private_u32 $s2, [$s3];
        ld_private_u32 $s2, [&step]; ld_private_u32 $s3, [$s3]; add_u32 $s2, $s2, $s3; st_private_u32 $s2, [$s0];
        workitemid_u32 $s2, 1; atomicnoret_add_group_rlx_wg_u32 [&total], $s2;";
    let case = Case {
        name: "tree",
        body: &format!(
            "private_u32 %counter; st_private_u32 $s3, [%counter]; st_private_u32 $s0, [&step];
            atomicnoret_st_group_rlx_wg_b32 [&total], 0; lda_private_u32 $s6, [%counter]; BARRIER;
            and_b32 $s5, $s3, 3; {} BARRIER;
            ld_private_u32 $s2, [%counter]; ld_group_u32 $s5, [&total]; xor_b32 $s2, $s2, $s5;",
            call("$s2", "level_16", &["$s6", "$s5"])
        ),
        expected: |scene| {
            let total: u32 = scene.members().map(|other| (other.word() % 4 + 1) * other.item.local[1]).sum();
            scene.word().wrapping_add((scene.word() % 4 + 1) * scene.item.id) ^ total
        },
    };
    let definitions = |leaf: &str| format!("private_u32 &step; group_u32 &total; {}", call_tree(16, leaf));
    let cases = [case];
    check_cases(&definitions(leaf), &cases);
    check_scalar_cases(
        &definitions(&leaf.replace("lda_private_u32 $s3, [%own]", "alloca_align(4)_u32 $s3, 4")),
        &cases,
    );
}

#[test]
fn a_barrier_in_a_function_too_large_to_inline() {
    let leaf = format!(
        "currentworkitemflatid_u32 $s2; shl_u32 $s2, $s2, 2; st_group_u32 $s0, [&slots][$s2];
        {BARRIER} ld_group_u32 $s2, [&slots]; {BARRIER} add_u32 $s0, $s0, $s2;"
    );
    let expected = |scene: &Scene| scene.word().wrapping_add(scene.of_rank(0).word().wrapping_mul((2 << scene.n) - 1));
    let case = Case { name: "tree", body: &call("$s2", "level_16", &["$s3", "$s1"]), expected };
    check_scalar_cases(&format!("group_u32 &slots[256]; {}", call_tree(16, &leaf)), &[case]);
}
