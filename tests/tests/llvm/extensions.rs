//! Each clang declares the functions of the device's extensions, and compiles C++ for OpenCL.

use crate::{Case, check_source};

/// Sub-groups have 8 lanes or 16, and work-groups 16 work-items.
const IN_ANY_VERSION: &[Case] = &[
    ("r = sub_group_clustered_rotate(i, 1, 2) + 100 * (sub_group_rotate(i, 8) % 8);", |it| {
        (it.i ^ 1) + 100 * (it.i % 8)
    }),
    ("r = intel_sub_group_shuffle_xor((uint2)i, 2).y + sub_group_all(1);", |it| (it.i ^ 2) + 1),
    ("r = intel_sub_group_block_read(in + i - get_sub_group_local_id());", |it| it.w),
    ("r = dot_4x8packed_uu_uint(w, 0x0100);", |it| it.w >> 8 & 0xff),
    ("r = bit_reverse(w);", |it| it.w.reverse_bits()),
    ("half2 h = (half2)(i, 0.5h); r = dot(h, h.yx);", |it| it.i),
];

const FROM_VERSION_2: &[Case] = &[
    ("r = work_group_scan_exclusive_add(1);", |it| it.i % 16),
    (
        "local atomic_float sum[16]; atomic_init(sum + i % 16, 2.0f); atomic_fetch_add(sum + i % 16, i); r = atomic_load(sum + i % 16);",
        |it| it.i + 2,
    ),
];

const CXX_DEFINITIONS: &str = "
    namespace shapes {
    template <class T, int N> struct Row {
        T items[N];
        Row(T first) { for (int k = 0; k < N; k++) items[k] = first + k; }
        T &operator[](int k) { return items[k % N]; }
    };
    inline constexpr uint SCALE = 3;
    }
    struct Counter { uint &total; ~Counter() { total += 1000; } };
    inline uint min(Counter &, uint) { return 7; }";

const CXX_CASES: &[Case] = &[
    ("shapes::Row<uint, 5> row(w); r = row[i] * shapes::SCALE;", |it| it.w.wrapping_add(it.i % 5).wrapping_mul(3)),
    ("{ Counter counter{r}; r = min(counter, 1) + min(i, 2u); }", |it| 1007 + it.i.min(2)),
    ("auto add = [&](auto x) { r += x; }; add(i); add(2.5f);", |it| it.i + 2),
];

const WITH_HALVES: &str = "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n";

#[test]
fn extensions_are_declared_in_each_version() {
    check_source(WITH_HALVES, "", IN_ANY_VERSION);
    for version in ["-cl-std=CL2.0", "-cl-std=CL3.0"] {
        check_source(WITH_HALVES, version, &[IN_ANY_VERSION, FROM_VERSION_2].concat());
    }
}

#[test]
fn cxx_has_templates_references_and_lambdas() {
    for version in ["-cl-std=CLC++", "-cl-std=CLC++2021"] {
        check_source(CXX_DEFINITIONS, version, &[CXX_CASES, FROM_VERSION_2].concat());
    }
}
