// Addresses, and the accesses that are the same on every target.

// Whether no lane of `first + lane * stride` wraps around. `bias` is 2^31 for a signed index and 0 for an unsigned one.
INLINE b1 stays_linear(u32 first, s64 stride, u32 bias) { return (u64)((first ^ bias) + stride * (LANES - 1)) <= 0xffffffff; }

// Whether the active lanes are the first lane plus `lane * stride`.
INLINE b1 is_ramp_vu32(vu32 a, u32 stride, mask active) { return !any(active & ~eq_vu32(a, ramp_vu32(a[0], stride))); }
INLINE b1 is_ramp_vu64(vu64 a, u64 stride, mask active) { return !any(active & ~eq_vu64(a, ramp_vu64(a.low[0], stride))); }

// Words that are all within a window of one or two vectors from the first lane's are loads and a shuffle. That reads
// words which nobody asked for, so it needs an active lane, and memory that has room after it or the same page.
#define VECTOR_BYTES (4 * LANES)
INLINE vu32 words_from_first(vu32 at, int scale) { return (at - at[0]) * scale >> 2; }
INLINE b1 is_in_window(vu32 at, int scale, int vectors, mask active) {
    return any(active) && !any(active & ~eq_vu32((at - at[0]) & ~((vectors * VECTOR_BYTES - 4) / scale), splat_vu32(0)));
}
INLINE b1 is_in_one_page(u64 first, int vectors) { return first % 4096 <= 4096 - vectors * VECTOR_BYTES; }
INLINE vu32 load_window_u32(u64 first, vu32 words, mask active) { return __builtin_shuffle(load_u32(first), words); }
INLINE vu32 load_double_window_u32(u64 first, vu32 words, mask active) {
    return __builtin_shuffle(load_u32(first), load_u32(first + VECTOR_BYTES), words);
}

// Word `field` of structures of `words` words, one for each of the `span` lanes in a row.
INLINE vu32 load_field(u64 first, u32 words, u32 field, u32 span) {
    vu32 at = LANE_NUMBERS % span * words + field, low = load_double_window_u32(first, at, ALL);
    if (span * words <= 2 * LANES) return low;
    return select_vu32(row_lanes(0, LANES / 2), low, load_double_window_u32(first + 2 * VECTOR_BYTES, at, ALL));
}

#if LANES == 16
#define PREVIOUS(lane) ((lane) - 1)
INLINE b1 rises_nearby(vu32 at, int scale) {
    vu32 ahead = at - at[0];
    return is_in_window(at, scale, 2, ALL) && ult_vu32(__builtin_shuffle(ahead, (vu32)EACH_LANE(PREVIOUS)), ahead) == (ALL_LANES ^ 1);
}

// Rising words are the lanes spread out over the bits of a mask.
INLINE void store_double_window_u32(u64 first, vu32 words, vu32 a, mask active) {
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
#define SPACED(lane) AT(Stored, first + (lane) * stride)
#define LOAD_SPACED(Type) \
    INLINE vu32 load_spaced_##Type(u64 first, u64 stride, mask active) { \
        typedef Type Stored; \
        return (vu32)EACH_LANE(SPACED); \
    }
EACH_NARROW(LOAD_SPACED)
LOAD_SPACED(u32)
INLINE hu64 load_spaced_half(u64 first, u64 stride) {
    typedef u64 Stored;
    return (hu64)EACH_HALF_LANE(SPACED);
}
INLINE vu64 load_spaced_u64(u64 first, u64 stride, mask active) {
    return (vu64){load_spaced_half(first, stride), load_spaced_half(first + LANES / 2 * stride, stride)};
}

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
    INLINE Vector load_single_##Stored(u64 address, mask active) { return splat_##Vector(any(active) ? AT(Stored, address) : 0); } \
    /* Of the lanes that store to one address, the last wins. */ \
    INLINE void store_single_##Stored(u64 address, Vector values, mask active) { \
        LANES_OF(Vector, Element) in = {values}; \
        if (any(active)) AT(Stored, address) = in.lane[31 - __builtin_clz(mask_bits(active))]; \
    } \
    INLINE Vector load_whole_##Stored(u64 first, mask active) { return load_##Stored(first); } \
    INLINE void store_whole_##Stored(u64 first, Vector values, mask active) { store_##Stored(first, values); } \
    /* These three reach inactive lanes too, which are near enough to an active one. */ \
    INLINE Vector load_blended_##Stored(u64 first, mask active) { return any(active) ? load_##Stored(first) : splat_##Vector(0); } \
    INLINE void store_blended_##Stored(u64 first, Vector values, mask active) { \
        if (any(active)) store_##Stored(first, select_##Vector(active, values, load_##Stored(first))); \
    } \
    INLINE Vector load_spaced_unmasked_##Stored(u64 first, u64 stride, mask active) { \
        return any(active) ? load_spaced_##Stored(first, stride, active) : splat_##Vector(0); \
    } \
    INLINE void store_spaced_##Stored(u64 first, u64 stride, Vector values, mask active) { \
        LANES_OF(Vector, Element) in = {values}; \
        _Pragma("GCC unroll 16") for (u32 lane = 0; lane < LANES; lane++) AT(Stored, first + lane * stride) = in.lane[lane]; \
    } \
    APART Vector load_spaced_apart_##Stored(u64 first, u64 stride, mask active) { \
        return FROM_LANES(Vector, Element, mask_bits(active), AT(Stored, first + lane * stride)); \
    } \
    APART void store_spaced_apart_##Stored(u64 first, u64 stride, Vector values, mask active) { \
        LANES_OF(Vector, Element) in = {values}; \
        FOR_LANES(mask_bits(active)) AT(Stored, first + lane * stride) = in.lane[lane]; \
    } \
    /* For any distance, which is often that of neighbours. */ \
    INLINE Vector load_evenly_##Stored(u64 first, u64 stride, mask active) { \
        if (SELDOM(mask_bits(active) != ALL_LANES)) return load_spaced_apart_##Stored(first, stride, active); \
        return stride == sizeof(Stored) ? load_##Stored(first) : load_spaced_##Stored(first, stride, active); \
    } \
    INLINE void store_evenly_##Stored(u64 first, u64 stride, Vector values, mask active) { \
        if (SELDOM(mask_bits(active) != ALL_LANES)) store_spaced_apart_##Stored(first, stride, values, active); \
        else if (stride == sizeof(Stored)) store_##Stored(first, values); \
        else store_spaced_##Stored(first, stride, values, active); \
    }
#define NARROW_ACCESSES(Stored) ACCESSES(Stored, vu32, u32)
EACH_NARROW(NARROW_ACCESSES)
ACCESSES(u32, vu32, u32)
ACCESSES(u64, vu64, u64)
