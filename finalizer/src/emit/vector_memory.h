// Addresses, and the accesses that are the same on every target.

// Whether no lane of `first + lane * stride` wraps around. `bias` is 2^31 for a signed index and 0 for an unsigned one.
INLINE b1 stays_linear(u32 first, s64 stride, u32 bias) { return (u64)((first ^ bias) + stride * (LANES - 1)) <= 0xffffffff; }

// Whether the active lanes are the first lane plus `lane * stride`.
INLINE b1 is_ramp_vu32(vu32 a, u32 stride, mask active) { return !any(active & ~eq_vu32(a, ramp_vu32(a[0], stride))); }
INLINE b1 is_ramp_vu64(vu64 a, u64 stride, mask active) { return !any(active & ~eq_vu64(a, ramp_vu64(a.low[0], stride))); }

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
