//! What clang's optimizer makes, and forms of LLVM IR that are rare even there.

use crate::language::{CASES, DECLARATIONS};
use crate::{Case, check, clangs_with_configs, kernels};
use gangway_tests::{Config, Module, scratch_folder};
use std::path::Path;
use std::process::Command;

/// These become intrinsics, odd integers and vectors of conditions.
const IDIOMS: &[Case] = &[
    ("for (uint k = 0; k < w % 1000; k++) r += k * k;", |it| (0..it.w % 1000).map(|k| k * k).sum()),
    ("uint s = w + (i << 27); r = (s < w ? ~0u : s) ^ (w > i ? w - i : 0) ^ ((int)w < 0 ? -w : w);", |it| {
        it.w.saturating_add(it.i << 27) ^ it.w.saturating_sub(it.i) ^ (it.w as i32).unsigned_abs()
    }),
    ("r = (w << 7 | i >> 25) + ((int)w > (int)i) - ((int)w < (int)i) + w / (i + 1) + w % (i + 1);", |it| {
        let order = (it.w as i32).cmp(&(it.i as i32)) as i32 as u32;
        (it.w << 7).wrapping_add(order).wrapping_add(it.w / (it.i + 1) + it.w % (it.i + 1))
    }),
    (
        "int4 m = as_char4(w).x > 0 ? (int4)(i) > (int4)(9, 20, 30, 40) : (int4)-1; r = (m.x & m.y & m.z & m.w) + 2;",
        |it| {
            if it.w as i8 <= 0 || it.i > 40 { 1 } else { 2 }
        },
    ),
    (
        "struct { uchar a, b, c; } s = {w, w >> 8, i}, t[2]; t[w & 1] = s; t[~w & 1] = s; r = t[i & 1].b + t[0].c;",
        |it| (it.w >> 8 & 255) + it.i,
    ),
    (
        "switch (w & 7) { case 0: r = 3; break; case 1: r = 17; break; case 2: case 5: r = 4; break; case 6: r = 90; }",
        |it| [3, 17, 4, 0, 0, 4, 90, 0][it.w as usize % 8],
    ),
];

fn optimize(clang: &Path, module: &Module) -> Module {
    let folder = tempfile::tempdir_in(scratch_folder("optimizer")).unwrap();
    let input = folder.path().join("module.ll");
    // The optimizer would drop the inline functions that it does not inline.
    let text = std::str::from_utf8(module.brig()).unwrap().replace("define available_externally ", "define ");
    std::fs::write(&input, text).unwrap();
    let flags = ["-target", "spir64", "-O3", "-S", "-emit-llvm", "-o", "-"];
    let output = Command::new(clang).args(flags).arg(input).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let text = String::from_utf8(output.stdout).unwrap();
    assert!(text.contains(" = phi "), "{} has not optimized", clang.display());
    Module::from_llvm(&text)
}

#[test]
fn optimized_kernels_give_the_same() {
    let cases = [CASES, IDIOMS].concat();
    let source = DECLARATIONS.to_owned() + &kernels(&cases);
    for (clang, config) in clangs_with_configs() {
        let module = optimize(&clang, &Module::from_opencl_with(&clang, &source, "-w"));
        check(&module, config, &cases, &format!("{} -O3", clang.display()));
    }
}

/// Each sets `%r` from `%w` and `%i`.
const FORMS: &[Case] = &[
    (
        "%f = freeze i32 poison
      %z = and i32 %f, 0
      %v = insertelement <2 x i32> <i32 undef, i32 poison>, i32 %w, i32 1
      %s = shufflevector <2 x i32> %v, <2 x i32> poison, <3 x i32> <i32 1, i32 poison, i32 1>
      %e = extractelement <3 x i32> %s, i64 2
      %r = or disjoint i32 %e, %z",
        |it| it.w,
    ),
    (
        "%b = bitcast i32 %w to <32 x i1>
      %n = xor <32 x i1> %b, splat (i1 true)
      %p = alloca <32 x i1>
      store <32 x i1> %n, ptr %p
      %t = load i24, ptr %p
      %o = bitcast i24 %t to <8 x i3>
      %e = extractelement <8 x i3> %o, i32 5
      %r = sext i3 %e to i32",
        |it| ((!it.w << 14) as i32 >> 29) as u32,
    ),
    (
        "%a = trunc i32 %w to i1
      %b = trunc i32 %i to i1
      %c = add i1 %a, %b
      %d = icmp slt i1 %a, %b
      %x = uitofp i1 %c to float
      %y = sitofp i1 %d to float
      %s = fsub float %x, %y
      %r = fptoui float %s to i32",
        |it| (it.w ^ it.i) % 2 + (it.w & !it.i & 1),
    ),
    (
        "%n = trunc i32 %w to i17
      %a = insertvalue { i8, [2 x i17], i1 } { i8 1, [2 x i17] [i17 -1, i17 0], i1 true }, i17 %n, 1, 1
      %p = alloca { i8, [2 x i17], i1 }
      store { i8, [2 x i17], i1 } %a, ptr %p
      %q = getelementptr { i8, [2 x i17], i1 }, ptr %p, i64 0, i32 1, i32 %i.odd
      %e = load i17, ptr %q
      %r = zext i17 %e to i32",
        |it| if it.i % 2 == 1 { it.w & 0x1_ffff } else { 0x1_ffff },
    ),
    (
        "%v = getelementptr i16, ptr addrspace(2) @table, <2 x i32> <i32 2, i32 0>
      %p = extractelement <2 x ptr addrspace(2)> %v, i32 %i.odd
      %h = load half, ptr addrspace(2) %p
      %s = fmul half %h, 0xH4400
      %r = fptosi half %s to i32",
        |it| [6, -3_i32 as u32][it.i as usize % 2],
    ),
    (
        "%x = bitcast i32 %w to float
      %a = call float @llvm.maximum.f32(float %x, float -0.000000e+00)
      %c = call i1 @llvm.is.fpclass.f32(float %a, /* (nan pzero) */ i32 67)
      %s = call i8 @llvm.fptosi.sat.i8.f32(float %a)
      %z = zext i8 %s to i32
      %r = select i1 %c, i32 999, i32 %z",
        |it| {
            let x = f32::from_bits(it.w);
            if x.is_nan() || it.w == 0 { 999 } else { x.max(0.0) as i8 as u32 }
        },
    ),
    (
        "%p = getelementptr i32, ptr addrspace(2) @floats, i32 %i.odd
      %v = load <3 x i32>, ptr addrspace(2) %p, align 4
      %r = call i32 @llvm.vector.reduce.xor.v3i32(<3 x i32> %v)",
        |it| [0x7f80_0005, 0x4b80_0000][it.i as usize % 2] ^ 0xffc0_0007 ^ 0x7fa0_0000,
    ),
    (
        "br label %\"first turn\"
      \"first turn\":
      %a = phi i32 [ %w, %entry ], [ %b, %\"first turn\" ]
      %b = phi i32 [ %i, %entry ], [ %a, %\"first turn\" ]
      %n = phi i32 [ 0, %entry ], [ %m, %\"first turn\" ]
      %m = add nuw nsw i32 %n, 1
      %c = icmp samesign ugt i32 %m, %i
      br i1 %c, label %done, label %\"first turn\"
      done:
      %r = sub i32 %a, %b",
        |it| if it.i % 2 == 0 { it.w.wrapping_sub(it.i) } else { it.i.wrapping_sub(it.w) },
    ),
];

pub const PRELUDE: &str = "target triple = \"spir64\"\ndeclare i64 @_Z13get_global_idj(i32)\n";

#[test]
fn rare_forms_mean_what_the_reference_says() {
    let mut text = PRELUDE.to_owned()
        + "@table = addrspace(2) constant [3 x half] [half -7.500000e-01, half +inf, half f0x3E00]
           @floats = addrspace(2) constant <4 x float> <float +snan(0x5), float -nan(0x7), float 0x7FF4000000000000, float f0x4B800000>\n";
    for (number, (body, _)) in FORMS.iter().enumerate() {
        text += &format!(
            "define spir_kernel void @k{number}(ptr addrspace(1) %out, ptr addrspace(1) %in) {{
            entry:
                %id = call i64 @_Z13get_global_idj(i32 0)
                %i = trunc i64 %id to i32
                %i.odd = and i32 %i, 1
                %from = getelementptr i32, ptr addrspace(1) %in, i64 %id
                %w = load i32, ptr addrspace(1) %from
                {body}
                %to = getelementptr i32, ptr addrspace(1) %out, i64 %id
                store i32 %r, ptr addrspace(1) %to
                ret void\n}}\n"
        );
    }
    for config in Config::pair(0) {
        check(&Module::from_llvm(&text), config, FORMS, "text");
    }
}
