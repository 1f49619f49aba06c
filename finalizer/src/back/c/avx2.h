// AVX2 with FMA. These call GCC's builtins directly, as those for AVX-512 do.

typedef vs32 mask;

VECTOR_MASKS
INLINE u32 mask_bits(mask a) { return __builtin_ia32_movmskps256((vf32)a); }
INLINE b1 any(mask a) { return mask_bits(a) != 0; }
INLINE mask first_lanes(u32 count) { return slt_vu32(LANE_NUMBERS, splat_vu32(count)); }

// Conversions of half the lanes

INLINE vf32 join(hf32 low, hf32 high) { return __builtin_ia32_vinsertf128_ps256(__builtin_ia32_ps256_ps(low), high, 1); }
INLINE hu64 sign_extend_half(hs32 a) { return (hu64)__builtin_ia32_pmovsxdq256(a); }
INLINE hu64 zero_extend_half(hs32 a) { return (hu64)__builtin_ia32_pmovzxdq256(a); }
INLINE hf64 hf32_to_hf64(hf32 a) { return __builtin_ia32_cvtps2pd256(a); }
INLINE hf32 hf64_to_hf32(hf64 a) { return __builtin_ia32_cvtpd2ps256(a); }
INLINE hf64 hs32_to_hf64(hs32 a) { return __builtin_ia32_cvtdq2pd256(a); }
INLINE hs32 hf64_to_hs32(hf64 a) { return __builtin_ia32_cvttpd2dq256(a); }

INLINE hs64 wide_mask(mask m, int which) { return (hs64)sign_extend_half(half((vu32)m, which)); }

INLINE vf32 select_vf32(mask m, vf32 yes, vf32 no) { return __builtin_ia32_blendvps256(no, yes, (vf32)m); }
INLINE vu32 select_vu32(mask m, vu32 yes, vu32 no) { return (vu32)select_vf32(m, (vf32)yes, (vf32)no); }
INLINE vf64 select_vf64(mask m, vf64 yes, vf64 no) {
    return (vf64){__builtin_ia32_blendvpd256(no.low, yes.low, (hf64)wide_mask(m, 0)),
                  __builtin_ia32_blendvpd256(no.high, yes.high, (hf64)wide_mask(m, 1))};
}
INLINE vu64 select_vu64(mask m, vu64 yes, vu64 no) {
    vf64 chosen = select_vf64(m, (vf64){(hf64)yes.low, (hf64)yes.high}, (vf64){(hf64)no.low, (hf64)no.high});
    return (vu64){(hu64)chosen.low, (hu64)chosen.high};
}

// Integers

INLINE vu32 umin_vu32(vu32 a, vu32 b) { return (vu32)__builtin_ia32_pminud256((vs32)a, (vs32)b); }
INLINE vu32 umax_vu32(vu32 a, vu32 b) { return (vu32)__builtin_ia32_pmaxud256((vs32)a, (vs32)b); }
INLINE vu32 smin_vu32(vu32 a, vu32 b) { return (vu32)__builtin_ia32_pminsd256((vs32)a, (vs32)b); }
INLINE vu32 smax_vu32(vu32 a, vu32 b) { return (vu32)__builtin_ia32_pmaxsd256((vs32)a, (vs32)b); }
MIN_MAX_BY_COMPARING(hu64, hs64)
LEADING_ZEROS_BY_SMEARING(vu32, 32)
LEADING_ZEROS_BY_SMEARING(hu64, 64)

// The 64-bit products of the low halves.
INLINE hu64 unsigned_products(hu64 a, hu64 b) { return (hu64)__builtin_ia32_pmuludq256((vs32)a, (vs32)b); }

// Floating point

#define fma_vf32 __builtin_ia32_vfmaddps256
#define fma_hf64 __builtin_ia32_vfmaddpd256
#define sqrt_vf32 __builtin_ia32_sqrtps256
#define sqrt_hf64 __builtin_ia32_sqrtpd256
#define round_vf32(a, mode) __builtin_ia32_roundps256(a, 8 | mode)
#define round_hf64(a, mode) __builtin_ia32_roundpd256(a, 8 | mode)
#define lesser_vf32 __builtin_ia32_minps256
#define lesser_hf64 __builtin_ia32_minpd256
#define greater_vf32 __builtin_ia32_maxps256
#define greater_hf64 __builtin_ia32_maxpd256
#define select_if_negative(sign, yes, no) __builtin_ia32_blendvpd256(no, yes, sign)
INLINE vf32 from_half_vu32(vu32 a) { return __builtin_ia32_vcvtph2ps256(__builtin_ia32_packusdw128(half(a, 0), half(a, 1))); }
#define to_half_vf32(a, mode) ((vu32)__builtin_ia32_pmovzxwd256(__builtin_ia32_vcvtps2ph256(a, mode)))
INLINE vf32 nearest_half_vf32(vf32 a) { return __builtin_ia32_vcvtph2ps256(__builtin_ia32_vcvtps2ph256(a, ROUND_NEAREST)); }
#define UNORDERED 3
FLOAT_MIN_MAX(vf32, vu32, f32, __builtin_ia32_minps256, __builtin_ia32_maxps256, any((mask)__builtin_ia32_cmpps256(a, b, UNORDERED)))
FLOAT_MIN_MAX(hf64, hu64, f64, __builtin_ia32_minpd256, __builtin_ia32_maxpd256, any((mask)__builtin_ia32_cmppd256(a, b, UNORDERED)))

// Memory. A masked store is many times slower than a plain one on some processors, so a full mask is worth a test.

INLINE vu32 load_masked_u32(u64 first, mask m) { return (vu32)__builtin_ia32_maskloadd256((void *)first, m); }
INLINE vu64 load_masked_u64(u64 first, mask m) {
    return (vu64){(hu64)__builtin_ia32_maskloadq256((void *)first, wide_mask(m, 0)),
                  (hu64)__builtin_ia32_maskloadq256((void *)(first + 32), wide_mask(m, 1))};
}
INLINE void store_masked_u32(u64 first, vu32 a, mask m) {
    if (mask_bits(m) == ALL_LANES) store_u32(first, a);
    else __builtin_ia32_maskstored256((void *)first, m, (vs32)a);
}
INLINE void store_masked_u64(u64 first, vu64 a, mask m) {
    if (mask_bits(m) == ALL_LANES) return store_u64(first, a);
    __builtin_ia32_maskstoreq256((void *)first, wide_mask(m, 0), (hs64)a.low);
    __builtin_ia32_maskstoreq256((void *)(first + 32), wide_mask(m, 1), (hs64)a.high);
}

// The low `size` bytes of each lane, packed at the start of the register.
INLINE long2 pack(vu32 a, int size) {
    u64 picks = size == 1 ? 0x0c080400 : 0x0d0c090805040100;
    vchar bytes = (vchar)(hu64){picks, 0, picks, 0};
    vs32 words = size == 1 ? (vs32){0, 4} : (vs32){0, 1, 4, 5};
    return (long2)half((vu32)__builtin_ia32_permvarsi256((vs32)__builtin_ia32_pshufb256((vchar)a, bytes), words), 0);
}

#define NARROW(Stored, extend, packed, store) \
    INLINE vu32 load_##Stored(u64 first) { return (vu32)extend(packed); } \
    INLINE void store_##Stored(u64 first, vu32 a) { store; } \
    MASKED_LOAD_BY_LANE(Stored, vu32, u32) \
    MASKED_STORE_BY_LANE(Stored, vu32, u32) \
    SCATTER_BY_LANE(Stored, vu32, u32)
#if HAS_NARROW
NARROW(u8, __builtin_ia32_pmovzxbd256, (char16)(long2){AT(s64, first)}, AT(s64, first) = pack(a, 1)[0])
NARROW(s8, __builtin_ia32_pmovsxbd256, (char16)(long2){AT(s64, first)}, AT(s64, first) = pack(a, 1)[0])
NARROW(u16, __builtin_ia32_pmovzxwd256, AT(short8, first), AT(long2, first) = pack(a, 2))
NARROW(s16, __builtin_ia32_pmovsxwd256, AT(short8, first), AT(long2, first) = pack(a, 2))
#endif

INLINE vu32 gather_u32(u64 base, vu32 at, int scale, mask m) {
    return (vu32)__builtin_ia32_gathersiv8si((vs32){0}, (void *)base, (vs32)at, m, scale);
}
INLINE vu64 gather_u64(u64 base, vu32 at, int scale, mask m) {
    return (vu64){(hu64)__builtin_ia32_gathersiv4di((hs64){0}, (void *)base, half(at, 0), wide_mask(m, 0), scale),
                  (hu64)__builtin_ia32_gathersiv4di((hs64){0}, (void *)base, half(at, 1), wide_mask(m, 1), scale)};
}
INLINE vu32 gather_far_u32(vu64 at, mask m) {
    return (vu32)join((hf32)__builtin_ia32_gatherdiv4si256((hs32){0}, 0, (hs64)at.low, half((vu32)m, 0), 1),
                      (hf32)__builtin_ia32_gatherdiv4si256((hs32){0}, 0, (hs64)at.high, half((vu32)m, 1), 1));
}
INLINE vu64 gather_far_u64(vu64 at, mask m) {
    return (vu64){(hu64)__builtin_ia32_gatherdiv4di((hs64){0}, 0, (hs64)at.low, wide_mask(m, 0), 1),
                  (hu64)__builtin_ia32_gatherdiv4di((hs64){0}, 0, (hs64)at.high, wide_mask(m, 1), 1)};
}
SCATTER_BY_LANE(u32, vu32, u32)
SCATTER_BY_LANE(u64, vu64, u64)
EACH_NARROW(GATHER_IN_WORDS)
