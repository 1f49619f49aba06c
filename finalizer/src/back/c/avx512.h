// AVX-512. These call GCC's builtins directly, because immintrin.h takes ten times as long to read as a kernel to compile.

typedef u16 mask;

#define CURRENT_ROUNDING 4

INLINE u32 mask_bits(mask a) { return a; }
INLINE b1 any(mask a) { return a != 0; }
INLINE mask splat_mask(b1 a) { return -a; }
INLINE mask row_lanes(u32 row, u32 span) { return ((1 << span) - 1) << row * span; }
INLINE mask first_lanes(u32 count) { return __builtin_ia32_bzhi_si(-1, umin_u32(count, LANES)); }

#define COMPARE(name, relation, builtin32, builtin64, V32, V64, H32, H64, ...) \
    INLINE mask name##_##V32(V32 a, V32 b) { return builtin32((H32)a, (H32)b, relation, -1 __VA_ARGS__); } \
    INLINE mask name##_##V64(V64 a, V64 b) { \
        return __builtin_ia32_kunpckhi(builtin64((H64)a.high, (H64)b.high, relation, -1 __VA_ARGS__), \
                                       builtin64((H64)a.low, (H64)b.low, relation, -1 __VA_ARGS__)); \
    }
COMPARE(eq, 0, __builtin_ia32_cmpd512_mask, __builtin_ia32_cmpq512_mask, vu32, vu64, vs32, hs64)
COMPARE(slt, 1, __builtin_ia32_cmpd512_mask, __builtin_ia32_cmpq512_mask, vu32, vu64, vs32, hs64)
COMPARE(ult, 1, __builtin_ia32_ucmpd512_mask, __builtin_ia32_ucmpq512_mask, vu32, vu64, vs32, hs64)
COMPARE(eq, 0, __builtin_ia32_cmpps512_mask, __builtin_ia32_cmppd512_mask, vf32, vf64, vf32, hf64, , CURRENT_ROUNDING)
COMPARE(lt, 17, __builtin_ia32_cmpps512_mask, __builtin_ia32_cmppd512_mask, vf32, vf64, vf32, hf64, , CURRENT_ROUNDING)
COMPARE(le, 18, __builtin_ia32_cmpps512_mask, __builtin_ia32_cmppd512_mask, vf32, vf64, vf32, hf64, , CURRENT_ROUNDING)

INLINE u8 high_mask(mask a) { return __builtin_ia32_kshiftrihi(a, 8); }

INLINE vu32 select_vu32(mask m, vu32 yes, vu32 no) { return (vu32)__builtin_ia32_blendmd_512_mask((vs32)no, (vs32)yes, m); }
INLINE vf32 select_vf32(mask m, vf32 yes, vf32 no) { return __builtin_ia32_blendmps_512_mask(no, yes, m); }
INLINE vu64 select_vu64(mask m, vu64 yes, vu64 no) {
    return (vu64){(hu64)__builtin_ia32_blendmq_512_mask((hs64)no.low, (hs64)yes.low, m),
                  (hu64)__builtin_ia32_blendmq_512_mask((hs64)no.high, (hs64)yes.high, high_mask(m))};
}
INLINE vf64 select_vf64(mask m, vf64 yes, vf64 no) {
    return (vf64){__builtin_ia32_blendmpd_512_mask(no.low, yes.low, m),
                  __builtin_ia32_blendmpd_512_mask(no.high, yes.high, high_mask(m))};
}

// Integers

#define BINARY(name, U, S, builtin) INLINE U name##_##U(U a, U b) { return (U)builtin((S)a, (S)b, (S){0}, -1); }
BINARY(umin, vu32, vs32, __builtin_ia32_pminud512_mask)
BINARY(umax, vu32, vs32, __builtin_ia32_pmaxud512_mask)
BINARY(smin, vu32, vs32, __builtin_ia32_pminsd512_mask)
BINARY(smax, vu32, vs32, __builtin_ia32_pmaxsd512_mask)
BINARY(umin, hu64, hs64, __builtin_ia32_pminuq512_mask)
BINARY(umax, hu64, hs64, __builtin_ia32_pmaxuq512_mask)
BINARY(smin, hu64, hs64, __builtin_ia32_pminsq512_mask)
BINARY(smax, hu64, hs64, __builtin_ia32_pmaxsq512_mask)

// The 64-bit products of the low halves.
INLINE hu64 unsigned_products(hu64 a, hu64 b) { return (hu64)__builtin_ia32_pmuludq512_mask((vs32)a, (vs32)b, (hs64){0}, -1); }

INLINE vu32 leading_zeros_vu32(vu32 a) { return (vu32)__builtin_ia32_vplzcntd_512_mask((vs32)a, (vs32){0}, -1); }
INLINE hu64 leading_zeros_hu64(hu64 a) { return (hu64)__builtin_ia32_vplzcntq_512_mask((hs64)a, (hs64){0}, -1); }

// Floating point

#define WIDEN_HALVES(halves) __builtin_ia32_vcvtph2ps512_mask(halves, (vf32){0}, -1, CURRENT_ROUNDING)
#define NARROW_FLOATS(a, mode) __builtin_ia32_vcvtps2ph512_mask(a, mode, (short16){0}, -1)
INLINE vf32 from_half_vu32(vu32 a) { return WIDEN_HALVES(__builtin_ia32_pmovdw512_mask((vs32)a, (short16){0}, -1)); }
#define to_half_vf32(a, mode) ((vu32)__builtin_ia32_pmovzxwd512_mask(NARROW_FLOATS(a, mode), (vs32){0}, -1))
INLINE vf32 nearest_half_vf32(vf32 a) { return WIDEN_HALVES(NARROW_FLOATS(a, ROUND_NEAREST)); }

INLINE vf32 fma_vf32(vf32 a, vf32 b, vf32 c) { return __builtin_ia32_vfmaddps512_mask(a, b, c, -1, CURRENT_ROUNDING); }
INLINE hf64 fma_hf64(hf64 a, hf64 b, hf64 c) { return __builtin_ia32_vfmaddpd512_mask(a, b, c, -1, CURRENT_ROUNDING); }
INLINE vf32 sqrt_vf32(vf32 a) { return __builtin_ia32_sqrtps512_mask(a, a, -1, CURRENT_ROUNDING); }
INLINE hf64 sqrt_hf64(hf64 a) { return __builtin_ia32_sqrtpd512_mask(a, a, -1, CURRENT_ROUNDING); }
INLINE vf32 min_vf32(vf32 a, vf32 b) { return __builtin_ia32_rangeps512_mask(a, b, 4, a, -1, CURRENT_ROUNDING); }
INLINE vf32 max_vf32(vf32 a, vf32 b) { return __builtin_ia32_rangeps512_mask(a, b, 5, a, -1, CURRENT_ROUNDING); }
INLINE hf64 min_hf64(hf64 a, hf64 b) { return __builtin_ia32_rangepd512_mask(a, b, 4, a, -1, CURRENT_ROUNDING); }
INLINE hf64 max_hf64(hf64 a, hf64 b) { return __builtin_ia32_rangepd512_mask(a, b, 5, a, -1, CURRENT_ROUNDING); }
#define round_vf32(a, mode) __builtin_ia32_rndscaleps_mask(a, 8 | mode, (vf32){0}, -1, CURRENT_ROUNDING)
#define round_hf64(a, mode) __builtin_ia32_rndscalepd_mask(a, 8 | mode, (hf64){0}, -1, CURRENT_ROUNDING)
#define lesser_vf32(a, b) __builtin_ia32_minps512_mask(a, b, (vf32){0}, -1, CURRENT_ROUNDING)
#define lesser_hf64(a, b) __builtin_ia32_minpd512_mask(a, b, (hf64){0}, -1, CURRENT_ROUNDING)
#define greater_vf32(a, b) __builtin_ia32_maxps512_mask(a, b, (vf32){0}, -1, CURRENT_ROUNDING)
#define greater_hf64(a, b) __builtin_ia32_maxpd512_mask(a, b, (hf64){0}, -1, CURRENT_ROUNDING)
#define scale_vf32(a, b) __builtin_ia32_scalefps512_mask(a, b, (vf32){0}, -1, CURRENT_ROUNDING)
#define scale_hf64(a, b) __builtin_ia32_scalefpd512_mask(a, b, (hf64){0}, -1, CURRENT_ROUNDING)
#define exponent_vf32(a) __builtin_ia32_getexpps512_mask(a, (vf32){0}, -1, CURRENT_ROUNDING)
#define exponent_hf64(a) __builtin_ia32_getexppd512_mask(a, (hf64){0}, -1, CURRENT_ROUNDING)
#define significand_vf32(a) __builtin_ia32_getmantps512_mask(a, 15, (vf32){0}, -1, CURRENT_ROUNDING)
#define significand_hf64(a) __builtin_ia32_getmantpd512_mask(a, 15, (hf64){0}, -1, CURRENT_ROUNDING)

// Conversions of half the lanes

INLINE vf32 join(hf32 low, hf32 high) {
    return __builtin_ia32_insertf32x8_mask(__builtin_ia32_ps512_256ps(low), high, 1, (vf32){0}, -1);
}
INLINE hu64 sign_extend_half(hs32 a) { return (hu64)__builtin_ia32_pmovsxdq512_mask(a, (hs64){0}, -1); }
INLINE hu64 zero_extend_half(hs32 a) { return (hu64)__builtin_ia32_pmovzxdq512_mask(a, (hs64){0}, -1); }
INLINE hf64 hf32_to_hf64(hf32 a) { return __builtin_ia32_cvtps2pd512_mask(a, (hf64){0}, -1, CURRENT_ROUNDING); }
INLINE hf32 hf64_to_hf32(hf64 a) { return __builtin_ia32_cvtpd2ps512_mask(a, (hf32){0}, -1, CURRENT_ROUNDING); }
INLINE hf64 hs32_to_hf64(hs32 a) { return __builtin_ia32_cvtdq2pd512_mask(a, (hf64){0}, -1); }
INLINE hs32 hf64_to_hs32(hf64 a) { return __builtin_ia32_cvttpd2dq512_mask(a, (hs32){0}, -1, CURRENT_ROUNDING); }

// Memory

INLINE vu32 load_masked_u32(u64 first, mask m) { return (vu32)__builtin_ia32_loaddqusi512_mask((void *)first, (vs32){0}, m); }
INLINE void store_masked_u32(u64 first, vu32 a, mask m) { __builtin_ia32_storedqusi512_mask((void *)first, (vs32)a, m); }
INLINE vu64 load_masked_u64(u64 first, mask m) {
    return (vu64){(hu64)__builtin_ia32_loaddqudi512_mask((void *)first, (hs64){0}, m),
                  (hu64)__builtin_ia32_loaddqudi512_mask((void *)(first + 64), (hs64){0}, high_mask(m))};
}
INLINE void store_masked_u64(u64 first, vu64 a, mask m) {
    __builtin_ia32_storedqudi512_mask((void *)first, (hs64)a.low, m);
    __builtin_ia32_storedqudi512_mask((void *)(first + 64), (hs64)a.high, high_mask(m));
}

#define NARROW(Stored, Packed, extend, load, narrow) \
    INLINE vu32 load_##Stored(u64 first) { return (vu32)extend(AT(Packed, first), (vs32){0}, -1); } \
    INLINE vu32 load_masked_##Stored(u64 first, mask m) { return (vu32)extend(load((void *)first, (Packed){0}, m), (vs32){0}, -1); } \
    INLINE void store_masked_##Stored(u64 first, vu32 a, mask m) { narrow((void *)first, (vs32)a, m); } \
    INLINE void store_##Stored(u64 first, vu32 a) { store_masked_##Stored(first, a, -1); } \
    SCATTER_BY_LANE(Stored, vu32, u32)
#if HAS_NARROW
NARROW(u8, char16, __builtin_ia32_pmovzxbd512_mask, __builtin_ia32_loaddquqi128_mask, __builtin_ia32_pmovdb512mem_mask)
NARROW(s8, char16, __builtin_ia32_pmovsxbd512_mask, __builtin_ia32_loaddquqi128_mask, __builtin_ia32_pmovdb512mem_mask)
NARROW(u16, short16, __builtin_ia32_pmovzxwd512_mask, __builtin_ia32_loaddquhi256_mask, __builtin_ia32_pmovdw512mem_mask)
NARROW(s16, short16, __builtin_ia32_pmovsxwd512_mask, __builtin_ia32_loaddquhi256_mask, __builtin_ia32_pmovdw512mem_mask)
#endif

INLINE vu32 gather_u32(u64 base, vu32 at, int scale, mask m) {
    return (vu32)__builtin_ia32_gathersiv16si((vs32){0}, (void *)base, (vs32)at, m, scale);
}
INLINE vu64 gather_u64(u64 base, vu32 at, int scale, mask m) {
    return (vu64){(hu64)__builtin_ia32_gathersiv8di((hs64){0}, (void *)base, half(at, 0), m, scale),
                  (hu64)__builtin_ia32_gathersiv8di((hs64){0}, (void *)base, half(at, 1), high_mask(m), scale)};
}
INLINE vu32 gather_far_u32(vu64 at, mask m) {
    return (vu32)join(__builtin_ia32_gatherdiv16sf((hf32){0}, 0, (hs64)at.low, m, 1),
                      __builtin_ia32_gatherdiv16sf((hf32){0}, 0, (hs64)at.high, high_mask(m), 1));
}
INLINE vu64 gather_far_u64(vu64 at, mask m) {
    return (vu64){(hu64)__builtin_ia32_gatherdiv8di((hs64){0}, 0, (hs64)at.low, m, 1),
                  (hu64)__builtin_ia32_gatherdiv8di((hs64){0}, 0, (hs64)at.high, high_mask(m), 1)};
}

INLINE void scatter_u32(u64 base, vu32 at, int scale, vu32 a, mask m) {
    __builtin_ia32_scattersiv16si((void *)base, m, (vs32)at, (vs32)a, scale);
}
INLINE void scatter_u64(u64 base, vu32 at, int scale, vu64 a, mask m) {
    __builtin_ia32_scattersiv8di((void *)base, m, half(at, 0), (hs64)a.low, scale);
    __builtin_ia32_scattersiv8di((void *)base, high_mask(m), half(at, 1), (hs64)a.high, scale);
}
INLINE void scatter_far_u32(vu64 at, vu32 a, mask m) {
    __builtin_ia32_scatterdiv16si(0, m, (hs64)at.low, half(a, 0), 1);
    __builtin_ia32_scatterdiv16si(0, high_mask(m), (hs64)at.high, half(a, 1), 1);
}
INLINE void scatter_far_u64(vu64 at, vu64 a, mask m) {
    __builtin_ia32_scatterdiv8di(0, m, (hs64)at.low, (hs64)a.low, 1);
    __builtin_ia32_scatterdiv8di(0, high_mask(m), (hs64)at.high, (hs64)a.high, 1);
}
EACH_NARROW(GATHER_IN_WORDS)

// Fields of structures. A mask with its bits `apart` picks their elements out of plain loads and stores.

INLINE u64 spread(mask m, int apart) {
    u64 all = apart == 2 ? 0x55555555 : apart == 3 ? 0x249249249249 : 0x1111111111111111;
    return __builtin_constant_p(m) && m == ALL_LANES ? all : __builtin_ia32_pdep_di(m, all);
}

INLINE vu32 load_strided_u32(u64 first, int stride, mask m) {
    const int words = stride / 4;
    u64 picked = spread(m, words);
    vu32 at = LANE_NUMBERS * words;
    vu32 low = __builtin_shuffle(load_masked_u32(first, picked), load_masked_u32(first + 64, picked >> 16), at);
    if (words == 2) return low;
    vu32 third = load_masked_u32(first + 128, picked >> 32), fourth = words == 4 ? load_masked_u32(first + 192, picked >> 48) : third;
    return select_vu32(words == 3 ? 0xf800 : 0xff00, __builtin_shuffle(third, fourth, at), low);
}

INLINE void store_strided_u32(u64 first, int stride, vu32 a, mask m) {
    const int words = stride / 4;
    u64 picked = spread(m, words);
#pragma GCC unroll 4
    for (int part = 0; part < words; part++)
        store_masked_u32(first + 64 * part, __builtin_shuffle(a, (LANE_NUMBERS + 16 * part) / words), picked >> 16 * part);
}

// Narrow ones are at most four bytes apart, so all of them are within one register's worth.
#define NARROW_STRIDED(Stored) \
    INLINE vu32 load_strided_##Stored(u64 first, int stride, mask m) { \
        u64 picked = spread(m, stride) * (2 * sizeof(Stored) - 1); \
        vu32 at = LANE_NUMBERS * stride, bytes = (vu32)__builtin_ia32_loaddquqi512_mask((void *)first, (vchar){0}, picked); \
        return NARROW_AT(Stored, __builtin_shuffle(bytes, at / 4), at); \
    } \
    INLINE void store_strided_##Stored(u64 first, int stride, vu32 a, mask m) { \
        /* Each run of four lanes closes up to `stride` words, and then the runs close up. */ \
        vu32 run = stride == 2 ? (vu32){0x00040000, 0x000c0008} : (vu32){0x04000000, 0x00080000, 0x00000c00}; \
        vu32 picks = __builtin_shuffle(run, LANE_NUMBERS % 4); \
        vu32 runs = stride == 4 ? a : (vu32)__builtin_ia32_pshufb512_mask((vchar)a, (vchar)picks, (vchar){0}, -1); \
        vu32 packed = __builtin_shuffle(runs, LANE_NUMBERS / stride * 4 + LANE_NUMBERS % stride); \
        __builtin_ia32_storedquqi512_mask((void *)first, (vchar)packed, spread(m, stride) * (2 * sizeof(Stored) - 1)); \
    }
EACH_NARROW(NARROW_STRIDED)
