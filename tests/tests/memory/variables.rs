//! Variables, their initializers, and dynamic group memory.

use gangway_tests::{BARRIER, Buffer, Case, Grid, Module, assert_same, check_cases, kernel};

#[test]
fn initializers_and_layout() {
    let variables = "global_u32 &scalar = 77;
        global_u32 &zeros[4];
        global_s16 &shorts[4] = s16[](1, -2, 3, -32768);
        global_u32 &words[4] = u32[](5, 6, 0, 0);
        const global_f64 &doubles[] = f64[](0.5, -8.25);
        readonly_u8 &bytes[4] = u8[](9, 200, 0, 255);
        global_u8 &odd = 1;
        align(256) global_u8 &aligned;
        group_u32 &module_group[256];
        private_u32 &module_private;\n";
    let cases = [
        Case {
            name: "scalar_and_zeros",
            body: "and_b64 $d6, $d3, 3; shl_u64 $d6, $d6, 2;
                ld_global_u32 $s2, [&scalar]; ld_global_u32 $s5, [&zeros][$d6]; add_u32 $s2, $s2, $s5;",
            expected: |_| 77,
        },
        Case {
            name: "signed_elements",
            body: "and_b64 $d6, $d3, 3; shl_u64 $d6, $d6, 1; ld_global_s16 $s2, [&shorts][$d6];",
            expected: |scene| [1, -2, 3, -32768_i32][scene.item.id as usize % 4].cast_unsigned(),
        },
        Case {
            name: "through_a_flat_address",
            body: "and_b64 $d6, $d3, 3; lda_global_u64 $d7, [&words]; mad_u64 $d6, $d6, 4, $d7; ld_u32 $s2, [$d6];",
            expected: |scene| [5, 6, 0, 0][scene.item.id as usize % 4],
        },
        Case {
            name: "constants",
            body: "and_b64 $d6, $d3, 1; shl_u64 $d6, $d6, 3; ld_global_const_f64 $d7, [&doubles][$d6];
                cvt_f32_f64 $s2, $d7;",
            expected: |scene| [0.5_f32, -8.25][scene.item.id as usize % 2].to_bits(),
        },
        Case {
            name: "readonly_elements",
            body: "and_b64 $d6, $d3, 3; lda_readonly_u64 $d7, [&bytes][$d6]; ld_readonly_u8 $s2, [$d7];",
            expected: |scene| [9, 200, 0, 255][scene.item.id as usize % 4],
        },
        Case {
            name: "inside_a_kernel",
            body: "global_u32 %first[2] = u32[](11, 12); readonly_u32 %second = 300;
                ld_global_u32 $s2, [%first][4]; ld_readonly_u32 $s5, [%second]; add_u32 $s2, $s2, $s5;",
            expected: |_| 312,
        },
        Case {
            name: "alignment",
            body: "group_u8 %a; align(64) group_u8 %b; private_u8 %c; align(32) private_u8 %d;
                st_group_u8 0, [%a]; st_private_u8 0, [%c];
                lda_global_u64 $d6, [&aligned]; cvt_u32_u64 $s2, $d6; and_b32 $s2, $s2, 255;
                lda_group_u32 $s5, [%b]; and_b32 $s5, $s5, 63; or_b32 $s2, $s2, $s5;
                lda_private_u32 $s5, [%d]; and_b32 $s5, $s5, 31; or_b32 $s2, $s2, $s5;",
            expected: |_| 0,
        },
        Case {
            name: "variables_do_not_overlap",
            body: "group_u32 %shared[256]; private_u32 %own; spill_u32 %spilled;
                shl_u32 $s5, $s4, 2;
                st_group_u32 $s0, [&module_group][$s5]; st_group_u32 1, [%shared][$s5];
                st_private_u32 $s3, [&module_private]; st_private_u32 2, [%own]; st_spill_u32 $s4, [%spilled];
                BARRIER;
                ld_group_u32 $s2, [&module_group];
                ld_group_u32 $s6, [%shared][$s5]; mad_u32 $s2, $s2, 7, $s6;
                ld_private_u32 $s6, [%own]; mad_u32 $s2, $s2, 7, $s6;
                ld_spill_u32 $s6, [%spilled]; mad_u32 $s2, $s2, 7, $s6;
                ld_private_u32 $s6, [&module_private]; xor_b32 $s2, $s2, $s6;",
            expected: |scene| (((scene.of_rank(0).item.id * 7 + 1) * 7 + 2) * 7 + scene.item.rank()) ^ scene.word(),
        },
    ];
    check_cases(variables, &cases);
}

#[test]
fn each_executable_keeps_its_own_variables() {
    let text = "prog global_u32 &total = 100;\n".to_owned()
        + &kernel("count", "atomicnoret_add_global_rlx_agent_u32 [&total], 1;")
        + &kernel("read", "ld_global_u32 $s2, [$d1]; st_global_u32 $s2, [$d4];");
    let module = Module::new(&text);
    for (first, second) in module.programs().zip(module.programs()) {
        for _ in 0..3 {
            first.kernel("count").run(Grid::new([50], [16]), &[0; 3]);
        }
        for (program, total) in [(first, 250), (second, 100)] {
            let output = Buffer::filled(1, 0_u32);
            program.kernel("read").run(Grid::new([1], [1]), &[output.address(), program.variable_address("total"), 0]);
            assert_eq!(output.to_vec(), [total], "{}", program.config());
        }
    }
}

#[test]
fn arguments_of_mixed_sizes() {
    let text = "prog kernel &mixed(kernarg_u8 %a, kernarg_s16 %b, kernarg_u8 %c, kernarg_u64 %out, kernarg_f32 %d)
        {
            ld_kernarg_u8 $s0, [%a]; ld_kernarg_s16 $s1, [%b]; ld_kernarg_u8 $s2, [%c]; ld_kernarg_f32 $s3, [%d];
            ld_kernarg_u64 $d0, [%out]; st_v4_global_u32 ($s0, $s1, $s2, $s3), [$d0];
            ret;
        };";
    for program in Module::new(text).programs() {
        let kernel = program.kernel("mixed");
        let output = Buffer::filled(4, 0_u32);
        kernel.run(Grid::new([1], [1]), &[0xeeee_ee33_8002_eef1, output.address(), 2.5_f32.to_bits().into()]);
        assert_same(&output.to_vec(), &[0xf1, 0xffff_8002, 0x33, 2.5_f32.to_bits()], kernel);
    }
}

/// The dynamic part starts at `n`, after the kernel's own variables. Work-items swap their IDs through its far end.
#[test]
fn dynamic_group_memory() {
    const BYTES: u32 = 24_000;
    let body = format!(
        "group_u32 %fixed[100];
        workitemid_u32 $s2, 0; currentworkgroupsize_u32 $s3, 0;
        shl_u32 $s4, $s2, 2; st_group_u32 1000, [%fixed][$s4];
        sub_u32 $s5, $s1, $s4; st_group_u32 $s0, [$s5+{last}];
        {BARRIER}
        sub_u32 $s5, $s2, $s3; mad_u32 $s5, $s5, 4, $s1; ld_group_u32 $s6, [$s5+{BYTES}];
        ld_group_u32 $s7, [%fixed][$s4]; add_u32 $s6, $s6, $s7; st_global_u32 $s6, [$d4];",
        last = BYTES - 4
    );
    for program in Module::new(&kernel("dynamic", &body)).programs() {
        let kernel = program.kernel("dynamic");
        for grid in [Grid::new([4096], [64]), Grid::new([250], [100])] {
            let output = Buffer::filled(grid.items(), 0_u32);
            kernel.run(grid.with_dynamic_group_bytes(BYTES), &[output.address(), 0, kernel.group_bytes().into()]);
            let expected =
                Vec::from_iter(grid.groups().iter().flat_map(|group| group.iter().rev()).map(|item| item.id + 1000));
            assert_same(&output.to_vec(), &expected, format!("{kernel} on {grid}"));
        }
    }
}
