//! The corners of OpenCL C, and clang's additions to it.

use crate::{Case, GROUP, check, check_source, kernels};
use gangway_tests::{Config, Module};

pub const DECLARATIONS: &str = r#"
    #define X4(...) __VA_ARGS__, __VA_ARGS__, __VA_ARGS__, __VA_ARGS__
    constant ushort large[3 * 16384] = {X4(X4(X4(X4(X4(X4(X4(9, 8, 70000 - 65536)))))))};
    typedef struct Node { constant struct Node *next; char tag; constant uint *value; } Node;
    constant uint values[] = {4, 50, 600};
    constant Node cycle[2] = {{cycle + 1, 'a', &values[2]}, {cycle, 'b', values + 1}};
    extern constant uchar later[];
    typedef struct { uint count; uint items[]; } Flexible;
    constant struct { float3 v[2]; struct { long l; uchar s[3]; } inner; double d; } nested =
        {{(float3)(1, 2, 3), (float3)(4.5f)}, {-2, "xy"}, 0.1};
    constant float specials[] = {INFINITY, NAN, -0.0f, 0x1p-149f, 16777216.0f, 1.1f};
    typedef struct { double d; float2 f; uchar c; } Mixed;
    typedef struct __attribute__((aligned(4096))) { uint word; } Page;

    inline uint plain(uint x) { return x + 1; }
    extern inline uint external(uint x) { return x + 20; }
    static inline uint internal(uint x) { return x + 300; }
    inline __attribute__((noinline)) uint apart(uint x) { return x + 4000; }
    __attribute__((used, cold)) static uint kept(uint x) { return x ^ 5; }
    __attribute__((weak)) uint feeble(uint x) { return x * 3; }
    uint nickname(uint) __attribute__((alias("feeble")));
    uint größe(uint x) { return x + 2; }
    void swap(Mixed *a, Mixed *b) { Mixed t = *a; *a = *b; *b = t; }
    void meet(cl_mem_fence_flags flags) { mem_fence(flags); barrier(flags); }
    kernel void callee(global uint *out, Mixed m) { *out = m.c; }
    constant uchar later[] = {6, 7};
"#;

pub const CASES: &[Case] = &[
    ("uint a[8] = {0}; a[w & 7] = 1; for (uint *p = a + i % 8; p >= a && r < 99; p--) r += 1 + 16 * *p;", |it| {
        it.i % 8 + 1 + 16 * u32::from(it.w % 8 <= it.i % 8)
    }),
    ("local uint t[16]; local uint *p = t + i % 16 - 1; r = p >= t;", |it| (it.i % 16 > 0).into()),
    ("r = large[49151 - 701 * i];", |it| [9, 8, 4464][(49151 - 701 * it.i as usize) % 3]),
    ("constant Node *n = cycle; for (uint k = 0; k < i; k++) n = n->next; r = *n->value + n->tag;", |it| {
        [600 + 97, 50 + 98][it.i as usize % 2]
    }),
    ("r = later[w & 1] + ((global const Flexible *)in)->items[1];", |it| (6 + it.w % 2).wrapping_add(u32::MAX)),
    ("r = nested.v[i & 1].z * 2 + nested.inner.l + nested.inner.s[i % 3] + (as_ulong(nested.d) >> 60);", |it| {
        [6, 9][it.i as usize % 2] - 2 + [120, 121, 0][it.i as usize % 3] + 3
    }),
    ("float x = specials[i % 6]; r = isnan(x) ? 7 : as_uint(x);", |it| {
        [0x7f80_0000, 7, 1 << 31, 1, 0x4b80_0000, 1.1f32.to_bits()][it.i as usize % 6]
    }),
    ("uint a[3][5] = {{1, 2, 3, 4, 5}, {i, 7}, {0}}; uint big[700] = {[699] = 8}; r = a[w % 3][i % 5] + big[636 + i];", |it| {
        [[1, 2, 3, 4, 5], [it.i, 7, 0, 0, 0], [0; 5]][it.w as usize % 3][it.i as usize % 5] + 8 * u32::from(it.i == 63)
    }),
    ("r = größe(nickname(kept(apart(internal(external(plain(i)))))));", |it| ((it.i + 4321) ^ 5) * 3 + 2),
    ("Mixed a = {w, (float2)(1, i), 3}, b = {2}; swap(&a, &b); r = (uint)b.d + (uint)b.f.y + a.c + (uint)a.d;", |it| {
        it.w.wrapping_add(it.i + 2)
    }),
    ("Page p[2]; p[w & 1].word = i; volatile size_t at = (size_t)&p[1]; r = p[w & 1].word + at % 4096;", |it| it.i),
    ("local uint t[16]; t[i % 16] = i; meet(CLK_LOCAL_MEM_FENCE | (in[1] & 2)); r = t[15 - i % 16];", |it| it.i ^ 15),
    ("callee(out + i, (Mixed){0, (float2)0, i}); r = out[i] + 1;", |it| it.i + 1),
    ("r = (w * 0x100000001B3ULL + (1LL << 70)) >> 40;", |it| ((u128::from(it.w) * 0x100_0000_01b3 + (1 << 70)) >> 40) as u32),
    ("switch (w % 3 * (1LL << 64)) { case 0: r = 5; break; case 1LL << 65: r = 6; }", |it| [5, 0, 6][it.w as usize % 3]),
    ("uint u; int s; r = __builtin_add_overflow(w, 9u << 28, &u) + 2 * __builtin_sub_overflow((int)w, 1 << 30, &s) + 4 * (u ^ s);", |it| {
        let (u, carries) = it.w.overflowing_add(9 << 28);
        let (s, overflows) = (it.w as i32).overflowing_sub(1 << 30);
        (u32::from(carries) + 2 * u32::from(overflows)).wrapping_add((u ^ s as u32) << 2)
    }),
    ("long p; uchar c; r = __builtin_mul_overflow((long)(int)w << 28, (ulong)i, &p) + 2 * __builtin_mul_overflow(i, 5, &c) + 4 * c;", |it| {
        let product = (i128::from(it.w as i32) << 28) * i128::from(it.i);
        u32::from(i64::try_from(product).is_err()) + 2 * u32::from(it.i * 5 > 255) + 4 * (it.i * 5 % 256)
    }),
    ("r = __builtin_bswap32(w) ^ __builtin_bitreverse16(w) ^ __builtin_rotateleft32(w, i) ^ __builtin_bswap64(w) >> 36;", |it| {
        it.w.swap_bytes() ^ u32::from((it.w as u16).reverse_bits()) ^ it.w.rotate_left(it.i) ^ it.w.swap_bytes() >> 4
    }),
    ("r = __builtin_clz(w | 1) + 64 * __builtin_ctzl(w | 1ul << 40) + 4096 * __builtin_popcount(w) + (__builtin_ffs(w & 6) << 20);", |it| {
        let first = [0, 2, 3, 2][(it.w as usize & 6) / 2];
        (it.w | 1).leading_zeros() + 64 * (u64::from(it.w) | 1 << 40).trailing_zeros() + 4096 * it.w.count_ones() + (first << 20)
    }),
    ("int4 v = (int4)(w, i, -7, 30); r = __builtin_reduce_max(v) ^ __builtin_reduce_xor(__builtin_elementwise_min(v, (int4)9));", |it| {
        let all = [it.w as i32, it.i as i32, -7, 30];
        all.iter().fold(*all.iter().max().unwrap(), |sum, &next| sum ^ next.min(9)) as u32
    }),
    ("r = __builtin_lrintf(i * 0.5f) + 100 * __builtin_lround(i * -0.5) + __builtin_llrint(1e6 * i) + (int)__builtin_nearbyintf(2.5f);", |it| {
        let rounded = (it.i as f32 * 0.5).round_ties_even() as u32;
        rounded + 1_000_000 * it.i - 100 * it.i.div_ceil(2) + 2
    }),
    ("int e; float whole, f = __builtin_frexpf(i + 1, &e); r = __builtin_ldexpf(f, e + 1) + 8 * __builtin_modff(i + 0.25f, &whole) + __builtin_scalbn(whole, 8);", |it| {
        2 * (it.i + 1) + 2 + 256 * it.i
    }),
    ("r = __builtin_roundf(__builtin_expf(__builtin_logf(i + 1)) + __builtin_hypot(3.0 * i, 4.0 * i) + __builtin_powif(i, 2) + __builtin_fmodf(i, 7) + __builtin_erff(9));", |it| {
        it.i + 1 + 5 * it.i + it.i * it.i + it.i % 7 + 1
    }),
    ("float x = as_float(w); r = __builtin_isnan(x) + 2 * !!__builtin_isinf(x) + 4 * __builtin_isnormal(x) + 8 * __builtin_fpclassify(0, 1, 2, 3, 4, x);", |it| {
        let x = f32::from_bits(it.w);
        let class = [x.is_nan(), x.is_infinite(), x.is_normal(), x.is_subnormal(), true].iter().position(|&it| it).unwrap();
        u32::from(x.is_nan()) + 2 * u32::from(x.is_infinite()) + 4 * u32::from(x.is_normal()) + 8 * class as u32
    }),
    ("_Float16 h = __builtin_bit_cast(_Float16, (ushort)(i << 10 | w & 1)); r = __builtin_isnan(h) + 2 * !!__builtin_isinf(h) + 4 * __builtin_isnormal(h);", |it| {
        match it.i % 32 {
            0 => 0,
            31 => 2 - it.w % 2,
            _ => 4,
        }
    }),
    ("uint x = w; __builtin_assume(i < 64); __builtin_prefetch(&x); __asm__ volatile(\"\" : \"+r\"(x) :: \"memory\");
      if (__builtin_expect(i > 64, 0)) __builtin_unreachable(); if (i == 99) __builtin_trap(); r = x + __builtin_constant_p(w);", |it| it.w),
    ("uchar b[12] = {1, 2, 3, 4, 5, 6, 7, 8}, c[12]; __builtin_memset(c, 9, 12); __builtin_memmove(b + i % 3, b + 1, i % 7);
      __builtin_memcpy(c, b, w % 9); __builtin_memset(c + 2, i, w & 1); r = c[i % 12] + 256 * (__builtin_memcmp(b, c, 4) < 0);", |it| {
        let mut b = [1_u8, 2, 3, 4, 5, 6, 7, 8, 0, 0, 0, 0];
        let mut c = [9; 12];
        b.copy_within(1..1 + it.i as usize % 7, it.i as usize % 3);
        c[..it.w as usize % 9].copy_from_slice(&b[..it.w as usize % 9]);
        c[2..2 + it.w as usize % 2].fill(it.i as u8);
        u32::from(c[it.i as usize % 12]) + 256 * u32::from(b[..4] < c[..4])
    }),
    ("out[i] = w; global uchar *b = (global uchar *)(out + i); __sync_fetch_and_nand(out + i, 0xff00); __sync_fetch_and_add(b, 3);
      __sync_synchronize(); r = __sync_val_compare_and_swap(b + 3, 255, 1); r += out[i];", |it| {
        (!(it.w & 0xff00) & 0x00ff_ff00 | 0x0100_0002) + 255
    }),
    ("int4 v = (int4)(i, 1, 2, 3); short4 s = __builtin_convertvector(__builtin_shufflevector(v, v, 3, 0, 1, 4), short4); s[w & 3] = -1;
      r = (s > (short4)2 ? s : (short4)100).y + any(s.xz < (short2)0);", |it| {
        (if it.w % 4 != 1 && it.i > 2 { it.i } else { 100 }) + u32::from(it.w % 2 == 0)
    }),
];

#[test]
fn kernels_give_what_the_language_says() {
    check_source(DECLARATIONS, "-w", CASES);
}

#[test]
fn a_programs_own_overloads_stand_beside_the_built_in_ones() {
    let overloads = "typedef struct { uint key; } Box;
        __attribute__((overloadable)) uint clamp(uint x, float y, float z) { return x + 1; }
        __attribute__((overloadable)) Box max(Box a, Box b) { return a; }
        __attribute__((overloadable)) static uint get_global_size(float x) { return 77; }
        float sinf(float x) { return 8; }\n";
    let cases: &[Case] = &[
        ("r = clamp(i, 1.0f, 2.0f) + 100 * clamp(i, 5u, 9u);", |it| it.i + 1 + 100 * it.i.clamp(5, 9)),
        ("r = max((Box){i}, (Box){99}).key + max(i, 30u);", |it| it.i + it.i.max(30)),
        ("r = get_global_size(0.0f) + get_global_size(0u) + sinf(i);", |_| 77 + 64 + 8),
    ];
    check_source(overloads, "", cases);
}

#[test]
fn the_atomics_of_c11_take_floats_and_any_memory() {
    let cases: &[Case] = &[
        ("local atomic_float most; atomic_init(&most, -1.0f); work_group_barrier(CLK_LOCAL_MEM_FENCE, memory_scope_device);
          float seen = atomic_load(&most); while (!atomic_compare_exchange_weak(&most, &seen, fmax(seen, (float)i))) {}
          work_group_barrier(CLK_LOCAL_MEM_FENCE); r = atomic_load_explicit(&most, memory_order_relaxed);", |it| it.i | (GROUP - 1)),
        ("local atomic_double cell[16]; local double expected[16]; uint l = i % 16; atomic_store(cell + l, -0.0); expected[l] = w & 1 ? 0.0 : -0.0;
          r = atomic_compare_exchange_strong(cell + l, expected + l, 4.0); r += 2 * signbit(expected[l]) + atomic_exchange(cell + l, 0.0);", |it| {
            if it.w & 1 == 1 { 2 } else { 1 + 2 + 4 }
        }),
        ("global atomic_int *own = (global atomic_int *)out + i; atomic_store(own, w); atomic_fetch_min(own, 5);
          atomic_fetch_max_explicit((global atomic_uint *)own, 3u, memory_order_acq_rel); r = atomic_fetch_xor(own, 1);", |it| {
            ((it.w as i32).min(5) as u32).max(3)
        }),
    ];
    check_source("", "-cl-std=CL3.0", cases);
}

#[test]
fn the_full_header_has_atomics_with_a_private_expected_value() {
    let case: Case = ("uint expected = i & 1; out[i] = 1; r = atomic_compare_exchange_strong_explicit((volatile global atomic_uint *)out + i,
      &expected, w, memory_order_relaxed, memory_order_relaxed); r += out[i];", |it| if it.i & 1 == 1 { it.w.wrapping_add(1) } else { 1 });
    check_source("__attribute__((overloadable)) void unused(void);", "-cl-std=CL3.0", &[case]);
}

#[test]
fn the_atomic_built_ins_of_gcc_reach_global_memory() {
    let case: Case = ("global int *p = (global int *)out + i; int e = 7; __sync_lock_release(p); __atomic_fetch_sub(p, i, __ATOMIC_RELAXED);
      __atomic_fetch_max(p, -9, __ATOMIC_SEQ_CST); __atomic_compare_exchange_n(p, &e, 5, 0, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE);
      __atomic_store_n((global uchar *)p, 2, __ATOMIC_RELEASE); r = e + __atomic_load_n(p, __ATOMIC_ACQUIRE);", |it| {
        let found = it.i.min(9).wrapping_neg();
        found.wrapping_add(found & !255 | 2)
    });
    check_source("", "-w", &[case]);
}

#[test]
fn a_loop_can_wait_on_a_volatile_vector_or_structure() {
    let types = "typedef struct { ushort low, high; } Pair;
        typedef struct __attribute__((packed)) { uint word; } Packed;\n";
    // The first work-item of each pair waits for the second one's result.
    #[rustfmt::skip]
    let cases: &[Case] = &[
        ("r = i + 256; if (i % 2 == 0) { uchar4 v; do v = *(volatile global uchar4 *)(out + i + 1); while (!v.y); r = v.x; }", |it| {
            if it.i % 2 == 0 { it.i + 1 } else { it.i + 256 }
        }),
        ("r = i << 16; if (i % 2 == 0) { Pair p; do p = *(volatile global Pair *)(out + i + 1); while (!p.high); r = p.high; }", |it| {
            if it.i % 2 == 0 { it.i + 1 } else { it.i << 16 }
        }),
        ("r = i * 0x1020304; if (i % 2 == 0) do r = ((volatile global Packed *)out)[i + 1].word; while (!r);", |it| {
            (it.i | 1) * 0x0102_0304
        }),
    ];
    let module = Module::from_opencl(&(types.to_owned() + &kernels(cases)), "");
    check(&module, Config::Scalar, cases, "the default clang");
}

#[test]
fn blocks_can_be_called() {
    check_source(
        "uint (^const flip)(uint) = ^(uint x) { return x ^ 3; };",
        "-cl-std=CL2.0",
        &[("uint (^add)(uint) = ^(uint x) { return x + i; }; r = add(flip(w));", |it| (it.w ^ 3).wrapping_add(it.i))],
    );
}

#[test]
fn a_relaxed_build_fuses_sums_of_products_with_their_signs() {
    let case: Case = ("float x = i, y = w & 255; r = (x * y - 3) + (70000 - x * x) + (x + y * y);", |it| {
        let y = it.w & 255;
        it.i * y + 70000 - 3 - it.i * it.i + it.i + y * y
    });
    check_source("", "-cl-fast-relaxed-math", &[case]);
}

#[test]
fn structures_that_are_copied_through_pointers_need_no_memory() {
    let source = DECLARATIONS.to_owned()
        + "kernel void k(global Mixed *out) { Mixed a = out[0], b = {1}; a.d += a.f.x; swap(&a, &b); b.c++; out[1] = b; }";
    for clang in gangway_tests::clangs() {
        let program = Module::from_opencl_with(&clang, &source, "-w").finalize(Config::best());
        assert_eq!(program.attribute("k", hsa_sys::HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_PRIVATE_SEGMENT_SIZE), 0);
    }
}
