//! Modules of different compilers in one program.

use crate::{Case, check, kernels};
use gangway_tests::{Config, Module, clangs};

const SHARED: &str = "typedef struct { char c; float2 f; local uint *p; } Record;
    inline uint twice(uint x) { return 2 * x; }\n";

const LIBRARY: &str = "constant uint steps[] = {10, 20};
    Record fill(Record r, bool more, uchar3 v) { r.c += more + v.z; *r.p = twice(r.f.y); return r; }
    uint fallback(uint x) { return x + 1; }
    event_t fetch(local uint *to, global const uint *from, event_t e) { return async_work_group_copy(to, from, 64, e); }
    __attribute__((overloadable)) uint abs_diff(uint x, float y) { return 1000; }
    kernel void store(global uint *out, uint value) { *out = value; }";

const USER: &str = "extern constant uint steps[];
    Record fill(Record, bool, uchar3);
    event_t fetch(local uint *, global const uint *, event_t);
    __attribute__((weak)) uint fallback(uint x) { return 0; }
    __attribute__((overloadable)) uint abs_diff(uint, float);
    kernel void store(global uint *, uint);\n";

const CASES: &[Case] = &[
    (
        "local uint t[16]; Record a = {1, (float2)(0, i), t + i % 16}, b = fill(a, w & 1, (uchar3)5); r = a.c + b.c + t[i % 16];",
        |it| 7 + it.w % 2 + 2 * it.i,
    ),
    ("r = steps[w & 1] + fallback(twice(i)) + abs_diff(i, 1.0f) + abs_diff(i, 70u);", |it| {
        10 * (1 + it.w % 2) + 2 * it.i + 1 + 1000 + 70 - it.i
    }),
    ("local uint all[64]; event_t e = fetch(all, in, 0); wait_group_events(1, &e); r = all[i];", |it| it.w),
    ("store(out + i, w); r = out[i] ^ 1;", |it| it.w ^ 1),
];

#[test]
fn the_oldest_and_the_newest_clang_and_spirv_link_with_each_other() {
    let mut clangs = clangs();
    clangs.sort();
    let library = SHARED.to_owned() + LIBRARY;
    let user = [SHARED, USER, &kernels(CASES)].concat();
    let [old, new] = [&clangs[0], &clangs[clangs.len() - 1]];
    for (clang, other, origin) in [
        (old, Module::from_opencl_with(new, &library, ""), "a newer library"),
        (new, Module::from_opencl_with(old, &library, ""), "an older library"),
        (new, Module::from_opencl_through_spirv(&library, ""), "a library of SPIR-V"),
    ] {
        check(&Module::from_opencl_with(clang, &user, "").with(other), Config::best(), CASES, origin);
    }
}
