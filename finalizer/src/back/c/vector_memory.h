// Addresses, and the accesses that are the same on every target.

// Whether no lane of `first + lane * stride` wraps around. `bias` is 2^31 for a signed index and 0 for an unsigned one.
INLINE b1 stays_linear(u32 first, s64 stride, u32 bias) { return (u64)((first ^ bias) + stride * (LANES - 1)) <= 0xffffffff; }

// Whether the active lanes are the first lane plus `lane * stride`.
INLINE b1 is_ramp_vu32(vu32 a, u32 stride, mask active) { return !any(active & ~eq_vu32(a, ramp_vu32(a[0], stride))); }
INLINE b1 is_ramp_vu64(vu64 a, u64 stride, mask active) { return !any(active & ~eq_vu64(a, ramp_vu64(a.low[0], stride))); }

// Words that are all within two registers from the first lane's are two loads and a shuffle. That reads words which
// nobody asked for, so it needs an active lane, and memory that has room after it or the same page.
#define NEAR_BYTES (8 * LANES)
INLINE vu32 words_from_first(vu32 at, int scale) { return (at - at[0]) * scale >> 2; }
INLINE b1 is_near(vu32 at, int scale, mask active) {
    return any(active) && !any(active & ~eq_vu32((at - at[0]) & ~((NEAR_BYTES - 4) / scale), splat_vu32(0)));
}
INLINE b1 is_in_one_page(u64 first) { return first % 4096 <= 4096 - NEAR_BYTES; }
INLINE vu32 load_near(u64 first, vu32 words) { return __builtin_shuffle(load_u32(first), load_u32(first + 4 * LANES), words); }

// Word `field` of structures of `words` words, one for each of the `span` lanes in a row.
INLINE vu32 load_field(u64 first, u32 words, u32 field, u32 span) {
    vu32 at = LANE_NUMBERS % span * words + field, low = load_near(first, at);
    if (span * words <= 2 * LANES) return low;
    return select_vu32(row_lanes(0, LANES / 2), low, load_near(first + NEAR_BYTES, at));
}

#if LANES == 16
#define PREVIOUS(lane) ((lane) - 1)
INLINE b1 rises_nearby(vu32 at, int scale) {
    vu32 ahead = at - at[0];
    return is_near(at, scale, ALL) && ult_vu32(__builtin_shuffle(ahead, (vu32)EACH_LANE(PREVIOUS)), ahead) == (ALL_LANES ^ 1);
}

// Rising words are the lanes spread out over the bits of a mask.
INLINE void store_near(u64 first, vu32 words, vu32 a, mask active) {
    vu32 bits = 1 << words;
    bits |= __builtin_shuffle(bits, LANE_NUMBERS ^ 8), bits |= __builtin_shuffle(bits, LANE_NUMBERS ^ 4);
    bits |= __builtin_shuffle(bits, LANE_NUMBERS ^ 2), bits |= __builtin_shuffle(bits, LANE_NUMBERS ^ 1);
    u32 all = bits[0], stored = __builtin_ia32_pdep_si(active, all);
    vu32 rest = __builtin_shuffle(a, LANE_NUMBERS + (u32)__builtin_popcount(all & 0xffff));
    store_masked_u32(first, (vu32)__builtin_ia32_expandsi512_mask((vs32)a, (vs32)a, all), stored);
    store_masked_u32(first + 64, (vu32)__builtin_ia32_expandsi512_mask((vs32)rest, (vs32)rest, all >> 16), stored >> 16);
}
#endif

// Where all lanes are active and evenly spaced, plain accesses beat a gather or a scatter.
INLINE s64 spacing(vu32 at) { return (s32)(at[1] - at[0]); }
#define SPACED_WORD(lane) AT(u32, first + (lane) * stride)
#define SPACED_DOUBLE(lane) AT(u64, first + (lane) * stride)
INLINE vu32 load_spaced_u32(u64 first, s64 stride) { return (vu32)EACH_LANE(SPACED_WORD); }
INLINE hu64 load_spaced_half(u64 first, s64 stride) { return (hu64)EACH_HALF_LANE(SPACED_DOUBLE); }
INLINE vu64 load_spaced_u64(u64 first, s64 stride) {
    return (vu64){load_spaced_half(first, stride), load_spaced_half(first + LANES / 2 * stride, stride)};
}
#define STORE_SPACED(Element, Vector) \
    INLINE void store_spaced_##Element(u64 first, s64 stride, Vector values) { \
        LANES_OF(Vector, Element) in = {values}; \
        _Pragma("GCC unroll 16") for (u32 lane = 0; lane < LANES; lane++) AT(Element, first + lane * stride) = in.lane[lane]; \
    }
STORE_SPACED(u32, vu32)
STORE_SPACED(u64, vu64)

INLINE vu64 add_scaled(vu64 base, vu64 index, u64 scale) { return (vu64){base.low + index.low * scale, base.high + index.high * scale}; }

#define WRAPPED_ADDRESS (base + ((u64)((first + lane * stride) ^ bias) - bias) * scale)

#define ACCESSES(Stored, Vector, Element) \
    GATHER_BY_LANE(APART, gather_apart_##Stored, Stored, Vector, Element) \
    SCATTER_INDEXED_BY_LANE(APART, scatter_apart_##Stored, Stored, Vector, Element) \
    RARE Vector gather_wrapped_##Stored(u64 base, u32 first, u32 stride, u32 bias, u64 scale, mask active) { \
        return FROM_LANES(Vector, Element, mask_bits(active), AT(Stored, WRAPPED_ADDRESS)); \
    } \
    RARE void scatter_wrapped_##Stored(u64 base, u32 first, u32 stride, u32 bias, u64 scale, Vector values, mask active) { \
        LANES_OF(Vector, Element) in = {values}; \
        FOR_LANES(mask_bits(active)) AT(Stored, WRAPPED_ADDRESS) = in.lane[lane]; \
    } \
    /* Of the lanes that store to one address, the last wins. */ \
    INLINE void store_last_##Stored(u64 address, Vector values, mask active) { \
        LANES_OF(Vector, Element) in = {values}; \
        if (any(active)) AT(Stored, address) = in.lane[31 - __builtin_clz(mask_bits(active))]; \
    }
ACCESSES(u8, vu32, u32)
ACCESSES(s8, vu32, u32)
ACCESSES(u16, vu32, u32)
ACCESSES(s16, vu32, u32)
ACCESSES(u32, vu32, u32)
ACCESSES(u64, vu64, u64)
