//! Fine-grain barriers.

use gangway_tests::{BARRIER, Case, Config, Module, Scene, call, check_scalar_cases, function};

/// The group's first work-item runs `instruction` on each fbarrier, while the others are outside them.
fn once(instruction: &str, fbarriers: &[&str]) -> String {
    let all: String = fbarriers.iter().map(|name| format!("{instruction} {name}; ")).collect();
    format!("BARRIER; cmp_ne_b1_u32 $c0, $s4, 0; cbr_b1 $c0, @{instruction}; {all} @{instruction}: BARRIER;\n")
}

fn with_fbarriers(fbarriers: &[&str], body: &str) -> String {
    once("initfbar", fbarriers) + body + &once("releasefbar", fbarriers)
}

/// `&meet(fbarrier, counter, amount)` adds to a group counter, and gives its value once all members have.
fn meet() -> String {
    let body = "atomicnoret_add_group_screl_wg_u32 [$s1], $s2; waitfbar $s0;
        atomic_ld_group_scacq_wg_b32 $s3, [$s1]; waitfbar $s0; mov_b32 $s0, $s3;";
    function("meet", 3, body)
}

#[test]
fn fbarriers() {
    let cases = [
        Case {
            name: "the_first_produces_and_the_others_consume",
            body: &with_fbarriers(
                &["%full", "%empty"],
                "fbarrier %full; fbarrier %empty; group_u32 %slot;
                joinfbar %full; joinfbar %empty; BARRIER; mov_b32 $s5, 0;
                @top: cmp_ne_b1_u32 $c0, $s4, 0; cbr_b1 $c0, @consume;
                add_u32 $s6, $s3, $s5; st_group_u32 $s6, [%slot]; memfence_screl_wg; arrivefbar %full; waitfbar %empty;
                br @next;
                @consume: waitfbar %full; memfence_scacq_wg; ld_group_u32 $s6, [%slot]; memfence_screl_wg;
                arrivefbar %empty;
                @next: mad_u32 $s2, $s2, 3, $s6; add_u32 $s5, $s5, 1; cmp_le_b1_u32 $c0, $s5, $s1; cbr_b1 $c0, @top;
                BARRIER; leavefbar %full; leavefbar %empty;",
            ),
            expected: |scene| {
                let first = scene.of_rank(0).word();
                (0..=scene.n).fold(0, |hash, turn| hash.wrapping_mul(3).wrapping_add(first).wrapping_add(turn))
            },
        },
        Case {
            name: "two_teams_by_address_whose_members_leave_in_turn",
            body: &with_fbarriers(
                &["%even", "&odd"],
                &format!(
                    "fbarrier %even; group_u32 %counters[2];
                    ldf_u32 $s5, %even; ldf_u32 $s6, &odd; and_b32 $s7, $s4, 1; cmp_eq_b1_u32 $c0, $s7, 0;
                    cmov_b32 $s5, $c0, $s5, $s6; shl_u32 $s7, $s7, 2; lda_group_u32 $s7, [%counters][$s7];
                    atomicnoret_st_group_rlx_wg_b32 [$s7], 0; joinfbar $s5; BARRIER; and_b32 $s8, $s3, 3;
                    @top: {} sub_u32 $s8, $s8, 1; cmp_ge_b1_s32 $c0, $s8, 0; cbr_b1 $c0, @top;
                    leavefbar $s5;",
                    call("$s2", "meet", &["$s5", "$s7", "1"])
                ),
            ),
            expected: |scene| {
                let team = scene.members().filter(|other| other.item.rank() % 2 == scene.item.rank() % 2);
                team.map(|other| (other.word() % 4).min(scene.word() % 4) + 1).sum()
            },
        },
    ];
    check_scalar_cases(&format!("fbarrier &odd; {}", meet()), &cases);
}

#[test]
fn modules_share_an_fbarrier_of_program_linkage_and_no_other() {
    let other = format!(
        "prog fbarrier &shared; fbarrier &own; {} prog {}",
        meet(),
        function(
            "count",
            1,
            &format!(
                "currentworkitemflatid_u32 $s4; {} ldf_u32 $s5, &shared; {}",
                with_fbarriers(&["&own"], "").replace("BARRIER;", BARRIER),
                call("$s0", "meet", &["$s5", "$s0", "1"])
            )
        )
    );
    let case = Case {
        name: "across",
        body: &with_fbarriers(
            &["&shared", "&own"],
            &format!(
                "group_u32 %counter; atomicnoret_st_group_rlx_wg_b32 [%counter], 0; lda_group_u32 $s5, [%counter];
                joinfbar &shared; joinfbar &own; {}
                atomicnoret_add_group_screl_wg_u32 [%counter], 1; waitfbar &own;
                atomic_ld_group_scacq_wg_b32 $s5, [%counter]; add_u32 $s2, $s2, $s5;
                leavefbar &shared; leavefbar &own;",
                call("$s2", "count", &["$s5"])
            ),
        ),
        expected: |scene: &Scene| 3 * scene.group.len() as u32,
    };
    let declarations =
        "decl prog fbarrier &shared; fbarrier &own; decl prog function &count(arg_u32 %result)(arg_u32 %counter);";
    let program = Module::new(&(declarations.to_owned() + &case.text())).linked_with(&other).finalize(Config::best());
    case.check(&program.kernel_on_any_path("across"));
}
