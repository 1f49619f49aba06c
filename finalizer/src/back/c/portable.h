// Vectors of 128 bits, in nothing but GCC's generic extensions.

typedef vs32 mask;

VECTOR_MASKS
INLINE u32 mask_bits(mask a) {
    hu64 bits = (hu64)(a & (mask){1, 2, 4, 8});
    u64 pairs = bits[0] | bits[1];
    return pairs | pairs >> 32;
}
INLINE b1 any(mask a) { return (((hu64)a)[0] | ((hu64)a)[1]) != 0; }
INLINE mask first_lanes(u32 count) { return slt_vu32(LANE_NUMBERS, splat_vu32(count)); }

// Conversions of half the lanes

INLINE vf32 join(hf32 low, hf32 high) { return (vf32)(hu64){(u64)low, (u64)high}; }
INLINE hu64 sign_extend_half(hs32 a) { return (hu64)(hs64){a[0], a[1]}; }
INLINE hu64 zero_extend_half(hs32 a) { return (hu64){(u32)a[0], (u32)a[1]}; }
// In vectors, GCC 12 drops a conversion to f32 and back, with its rounding.
INLINE hf64 hf32_to_hf64(hf32 a) { return a = OPAQUE_FLOAT(a), (hf64){a[0], a[1]}; }
INLINE hf32 hf64_to_hf32(hf64 a) { return (hf32){a[0], a[1]}; }
INLINE hf64 hs32_to_hf64(hs32 a) { return (hf64){a[0], a[1]}; }
INLINE hs32 hf64_to_hs32(hf64 a) { return (hs32){a[0], a[1]}; }

INLINE mask wide_mask(mask m, int which) { return __builtin_shuffle(m, (mask){0, 0, 1, 1} + 2 * which); }

INLINE vu32 select_vu32(mask m, vu32 yes, vu32 no) { return BLEND(m, yes, no); }
INLINE vf32 select_vf32(mask m, vf32 yes, vf32 no) { return (vf32)select_vu32(m, (vu32)yes, (vu32)no); }
INLINE vu64 select_vu64(mask m, vu64 yes, vu64 no) {
    return (vu64){BLEND(wide_mask(m, 0), yes.low, no.low), BLEND(wide_mask(m, 1), yes.high, no.high)};
}
INLINE vf64 select_vf64(mask m, vf64 yes, vf64 no) {
    return (vf64){(hf64)BLEND(wide_mask(m, 0), (hu64)yes.low, (hu64)no.low),
                  (hf64)BLEND(wide_mask(m, 1), (hu64)yes.high, (hu64)no.high)};
}

// Integers

MIN_MAX_BY_COMPARING(vu32, vs32)
MIN_MAX_BY_COMPARING(hu64, hs64)
LEADING_ZEROS_BY_SMEARING(vu32, 32)
LEADING_ZEROS_BY_SMEARING(hu64, 64)

// The 64-bit products of the low halves.
INLINE hu64 unsigned_products(hu64 a, hu64 b) { return (a & 0xffffffff) * (b & 0xffffffff); }

// Floating point. These two are macros because without the instruction they need `launch`.

#define FUSED(F, fma, a, b, c) ({ F first = a, second = b, third = c; BY_ELEMENT(F, fma(first[i], second[i], third[i])); })
#define fma_vf32(a, b, c) FUSED(vf32, fma_f32, a, b, c)
#define fma_hf64(a, b, c) FUSED(hf64, fma_f64, a, b, c)

#define FLOAT_OPERATIONS_BY_ELEMENT(F, U, Element) \
    INLINE F sqrt_##F(F a) { return BY_ELEMENT(F, sqrt_##Element(a[i])); } \
    INLINE F round_##F(F a, u32 mode) { return BY_ELEMENT(F, round_##Element(a[i], mode)); } \
    INLINE F lesser_##F(F a, F b) { return (F)BLEND(a < b, (U)a, (U)b); } \
    INLINE F greater_##F(F a, F b) { return (F)BLEND(a > b, (U)a, (U)b); } \
    FLOAT_MIN_MAX(F, U, Element, lesser_##F, greater_##F, any((mask)((a != a) | (b != b))))
FLOAT_OPERATIONS_BY_ELEMENT(vf32, vu32, f32)
FLOAT_OPERATIONS_BY_ELEMENT(hf64, hu64, f64)

// Memory

#define BY_LANE(Stored, Vector, Element) \
    MASKED_LOAD_BY_LANE(Stored, Vector, Element) \
    MASKED_STORE_BY_LANE(Stored, Vector, Element) \
    GATHER_FAR_BY_LANE(Stored, Vector, Element) \
    GATHER_BY_LANE(INLINE, gather_##Stored, Stored, Vector, Element) \
    SCATTER_BY_LANE(Stored, Vector, Element)
#define NARROW(Stored) \
    typedef Stored packed_##Stored __attribute__((vector_size(LANES * sizeof(Stored)))); \
    INLINE vu32 load_##Stored(u64 first) { return __builtin_convertvector(AT(packed_##Stored, first), vu32); } \
    INLINE void store_##Stored(u64 first, vu32 a) { AT(packed_##Stored, first) = __builtin_convertvector(a, packed_##Stored); } \
    BY_LANE(Stored, vu32, u32)
EACH_NARROW(NARROW)
BY_LANE(u32, vu32, u32)
BY_LANE(u64, vu64, u64)
