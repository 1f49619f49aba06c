// Vectors of LANES work-items, at exactly the register's width: GCC makes very slow code of wider ones.

#define REGISTER(Element, name) typedef Element name __attribute__((vector_size(4 * LANES)))
REGISTER(u32, vu32);
REGISTER(s32, vs32);
REGISTER(f32, vf32);

// A 64-bit value is two registers, each with half the lanes.
REGISTER(u64, hu64);
REGISTER(s64, hs64);
REGISTER(f64, hf64);
typedef struct { hu64 low, high; } vu64;
typedef struct { hf64 low, high; } vf64;

// Half the lanes of a 32-bit value, on their way to or from 64 bits.
typedef u32 hu32 __attribute__((vector_size(2 * LANES)));
typedef s32 hs32 __attribute__((vector_size(2 * LANES)));
typedef f32 hf32 __attribute__((vector_size(2 * LANES)));
// If a vector was built lane by lane and a part of it is read as another type, GCC 12 may move that before the lanes.
INLINE hs32 half(vu32 a, int which) { return (hs32)((union { vu32 whole; hu32 halves[2]; }){a}).halves[which]; }

// Types that GCC's builtins want.
REGISTER(char, vchar);
typedef char char16 __attribute__((vector_size(16)));
typedef short short8 __attribute__((vector_size(16)));
typedef short short16 __attribute__((vector_size(32)));
typedef s32 int4 __attribute__((vector_size(16)));
typedef s32 int8 __attribute__((vector_size(32)));
typedef s64 long2 __attribute__((vector_size(16)));

#if LANES == 16
#define EACH_LANE(f) {f(0), f(1), f(2), f(3), f(4), f(5), f(6), f(7), f(8), f(9), f(10), f(11), f(12), f(13), f(14), f(15)}
#define EACH_HALF_LANE(f) {f(0), f(1), f(2), f(3), f(4), f(5), f(6), f(7)}
#elif LANES == 8
#define EACH_LANE(f) {f(0), f(1), f(2), f(3), f(4), f(5), f(6), f(7)}
#define EACH_HALF_LANE(f) {f(0), f(1), f(2), f(3)}
#else
#define EACH_LANE(f) {f(0), f(1), f(2), f(3)}
#define EACH_HALF_LANE(f) {f(0), f(1)}
#endif

#define ITSELF(lane) (lane)
#define LANE_NUMBERS ((vu32)EACH_LANE(ITSELF))

INLINE vu32 splat_vu32(u32 a) { return a + (vu32){0}; }
INLINE vf32 splat_vf32(f32 a) {
#define SAME(lane) a
    return (vf32)EACH_LANE(SAME);
}
INLINE vu64 splat_vu64(u64 a) { return (vu64){a + (hu64){0}, a + (hu64){0}}; }
INLINE vf64 splat_vf64(f64 a) { return (vf64){EACH_HALF_LANE(SAME), EACH_HALF_LANE(SAME)}; }

INLINE vu32 ramp_vu32(u32 first, u32 stride) { return first + LANE_NUMBERS * stride; }
INLINE vu64 ramp_vu64(u64 first, u64 stride) {
    hu64 steps = (hu64)EACH_HALF_LANE(ITSELF);
    return (vu64){first + steps * stride, first + (steps + LANES / 2) * stride};
}

// The same in each row of a folded gang, which has `span` lanes.
INLINE vu32 ramp_rows_vu32(vu32 firsts, u32 stride, u32 span) { return firsts + LANE_NUMBERS % span * stride; }
INLINE vu64 ramp_rows_vu64(vu64 firsts, u64 stride, u32 span) {
    hu64 steps = (hu64)EACH_HALF_LANE(ITSELF);
    return (vu64){firsts.low + steps % span * stride, firsts.high + steps % span * stride};
}

// Lane by lane. `bits` has a bit for each lane that takes part, and an expression's `lane` is the lane's number.
#define ALL_LANES ((1u << LANES) - 1)
#define LANES_OF(Vector, Element) union { Vector vector; Element lane[LANES]; }
#define FOR_LANES(bits) for (u32 rest = (bits), lane; rest && (lane = __builtin_ctz(rest), 1); rest &= rest - 1)
#define FROM_LANES(Vector, Element, bits, expression) ({ \
    LANES_OF(Vector, Element) out = {0}; \
    FOR_LANES(bits) out.lane[lane] = (expression); \
    out.vector; \
})

// For an expression so cheap that the loop would cost more. Unrolling takes GCC long.
#define FROM_LANES_UNROLLED(Vector, Element, bits, expression) ({ \
    LANES_OF(Vector, Element) all; \
    if (LIKELY((bits) == ALL_LANES)) { \
        _Pragma("GCC unroll 16") for (u32 lane = 0; lane < LANES; lane++) all.lane[lane] = (expression); \
    } else { \
        all.vector = FROM_LANES(Vector, Element, bits, expression); \
    } \
    all.vector; \
})

// The lanes' updates of one address, in order and as one atomic. `next` is the value after a lane has found `running`.
#define UPDATE_BY_ALL_LANES(Vector, Element, address, bits, next) ({ \
    LANES_OF(Vector, Element) found = {0}; \
    Element *place = (Element *)(address), old = (bits) ? __atomic_load_n(place, __ATOMIC_RELAXED) : 0, running; \
    do { \
        running = old; \
        FOR_LANES(bits) found.lane[lane] = running, running = (next); \
    } while ((bits) && !__atomic_compare_exchange_n(place, &old, running, 1, __ATOMIC_SEQ_CST, __ATOMIC_RELAXED)); \
    found.vector; \
})

#define RARE static __attribute__((noinline, cold, unused))
#define APART static __attribute__((noinline, unused))

// A target's header defines a helper itself, or takes one of these.

#define GATHER_FAR_BY_LANE(Stored, Vector, Element) \
    INLINE Vector gather_far_##Stored(vu64 addresses, mask active) { \
        LANES_OF(vu64, u64) at = {addresses}; \
        return FROM_LANES(Vector, Element, mask_bits(active), AT(Stored, at.lane[lane])); \
    }

#define GATHER_BY_LANE(how, name, Stored, Vector, Element) \
    how Vector name(u64 base, vu32 indexes, int scale, mask active) { \
        LANES_OF(vu32, s32) at = {indexes}; \
        return FROM_LANES(Vector, Element, mask_bits(active), AT(Stored, base + (s64)at.lane[lane] * scale)); \
    }

// The narrow values that are `offsets` bytes, modulo 4, into `words`.
#define NARROW_AT(Stored, words, offsets) ({ \
    const int unused = 32 - 8 * sizeof(Stored); \
    vu32 high = (words) << ((unused - 8 * (offsets & 3)) & 31); \
    (Stored)-1 < 0 ? (vu32)((vs32)high >> unused) : high >> unused; \
})

// No processor gathers bytes. The aligned word around one is on the same page, so it is as safe to read.
#define GATHER_IN_WORDS(Stored) \
    GATHER_FAR_BY_LANE(Stored, vu32, u32) \
    APART vu32 gather_apart_##Stored(u64 base, vu32 indexes, int scale, mask active); \
    INLINE vu32 gather_##Stored(u64 base, vu32 indexes, int scale, mask active) { \
        vu32 offsets = indexes * scale + (u32)(base & 3); \
        vu32 trouble = (indexes + (1 << 27)) >> 28 | (offsets & (u32)(sizeof(Stored) - 1)); \
        if (UNLIKELY(any(active & ~eq_vu32(trouble, splat_vu32(0))))) return gather_apart_##Stored(base, indexes, scale, active); \
        return NARROW_AT(Stored, gather_u32(base & -4, offsets & -4, 1, active), offsets); \
    }

#if HAS_NARROW
#define EACH_NARROW(define) define(u8) define(s8) define(u16) define(s16)
#else
#define EACH_NARROW(define)
#endif

// In order, so that of several lanes with one address the last wins.
#define SCATTER_INDEXED_BY_LANE(how, name, Stored, Vector, Element) \
    how void name(u64 base, vu32 indexes, int scale, Vector values, mask active) { \
        LANES_OF(vu32, s32) at = {indexes}; \
        LANES_OF(Vector, Element) in = {values}; \
        FOR_LANES(mask_bits(active)) AT(Stored, base + (s64)at.lane[lane] * scale) = in.lane[lane]; \
    }

#define SCATTER_BY_LANE(Stored, Vector, Element) \
    SCATTER_INDEXED_BY_LANE(INLINE, scatter_##Stored, Stored, Vector, Element) \
    INLINE void scatter_far_##Stored(vu64 addresses, Vector values, mask active) { \
        LANES_OF(vu64, u64) at = {addresses}; \
        LANES_OF(Vector, Element) in = {values}; \
        FOR_LANES(mask_bits(active)) AT(Stored, at.lane[lane]) = in.lane[lane]; \
    }

#define MASKED_LOAD_BY_LANE(Stored, Vector, Element) \
    INLINE Vector load_masked_##Stored(u64 first, mask active) { \
        if (LIKELY(mask_bits(active) == ALL_LANES)) return load_##Stored(first); \
        return FROM_LANES(Vector, Element, mask_bits(active), AT(Stored, first + lane * sizeof(Stored))); \
    }

#define MASKED_STORE_BY_LANE(Stored, Vector, Element) \
    INLINE void store_masked_##Stored(u64 first, Vector values, mask active) { \
        if (LIKELY(mask_bits(active) == ALL_LANES)) return store_##Stored(first, values); \
        LANES_OF(Vector, Element) in = {values}; \
        FOR_LANES(mask_bits(active)) AT(Stored, first + lane * sizeof(Stored)) = in.lane[lane]; \
    }

// An operation on each element of a register.
#define BY_ELEMENT(Register, expression) ({ \
    Register out; \
    for (u32 i = 0; i < sizeof out / sizeof out[0]; i++) out[i] = (expression); \
    out; \
})

// Masks that are vectors, with all ones in each active lane. `narrow` and `widen` go between 32 and 64 bits.
#define VECTOR_MASKS \
    INLINE mask row_lanes(u32 row, u32 span) { return LANE_NUMBERS / span == row; } \
    INLINE mask splat_mask(b1 a) { return (mask)splat_vu32(-a); } \
    INLINE mask eq_vu32(vu32 a, vu32 b) { return a == b; } \
    INLINE mask ult_vu32(vu32 a, vu32 b) { return a < b; } \
    INLINE mask slt_vu32(vu32 a, vu32 b) { return (vs32)a < (vs32)b; } \
    INLINE mask eq_vf32(vf32 a, vf32 b) { return a == b; } \
    INLINE mask lt_vf32(vf32 a, vf32 b) { return a < b; } \
    INLINE mask le_vf32(vf32 a, vf32 b) { return a <= b; } \
    INLINE mask narrow(hs64 low, hs64 high) { return (mask)truncate((vu64){(hu64)low, (hu64)high}); } \
    INLINE mask eq_vu64(vu64 a, vu64 b) { return narrow(a.low == b.low, a.high == b.high); } \
    INLINE mask ult_vu64(vu64 a, vu64 b) { return narrow(a.low < b.low, a.high < b.high); } \
    INLINE mask slt_vu64(vu64 a, vu64 b) { return narrow((hs64)a.low < (hs64)b.low, (hs64)a.high < (hs64)b.high); } \
    INLINE mask eq_vf64(vf64 a, vf64 b) { return narrow(a.low == b.low, a.high == b.high); } \
    INLINE mask lt_vf64(vf64 a, vf64 b) { return narrow(a.low < b.low, a.high < b.high); } \
    INLINE mask le_vf64(vf64 a, vf64 b) { return narrow(a.low <= b.low, a.high <= b.high); }

#define EVEN(lane) (2 * (lane))
INLINE vu32 truncate(vu64 a) { return __builtin_shuffle((vu32)a.low, (vu32)a.high, (vu32)EACH_LANE(EVEN)); }

#define BLEND(condition, yes, no) (((yes) & (__typeof__(yes))(condition)) | ((no) & ~(__typeof__(yes))(condition)))

#define MIN_MAX_BY_COMPARING(U, S) \
    INLINE U umin_##U(U a, U b) { return BLEND(a < b, a, b); } \
    INLINE U umax_##U(U a, U b) { return BLEND(a < b, b, a); } \
    INLINE U smin_##U(U a, U b) { return BLEND((S)a < (S)b, a, b); } \
    INLINE U smax_##U(U a, U b) { return BLEND((S)a < (S)b, b, a); }

// `lesser` and `greater` give their second operand for equal ones, so the two orders together settle zeros.
#define FLOAT_MIN_MAX(F, U, Element, lesser, greater, has_nan) \
    INLINE F min_##F(F a, F b) { \
        if (UNLIKELY(has_nan)) return BY_ELEMENT(F, min_##Element(a[i], b[i])); \
        return (F)((U)lesser(a, b) | (U)lesser(b, a)); \
    } \
    INLINE F max_##F(F a, F b) { \
        if (UNLIKELY(has_nan)) return BY_ELEMENT(F, max_##Element(a[i], b[i])); \
        return (F)((U)greater(a, b) & (U)greater(b, a)); \
    }

// Counts the zeros that are left once the top bit has been copied to all below it.
#define LEADING_ZEROS_BY_SMEARING(U, BITS) \
    INLINE U leading_zeros_##U(U a) { \
        a |= a >> 1, a |= a >> 2, a |= a >> 4, a |= a >> 8, a |= a >> 16, a |= a >> BITS / 2; \
        return count_ones_##U(~a); \
    }

#define BIT_OPERATIONS(U, Element, BITS) \
    INLINE U count_ones_##U(U a) { \
        a -= a >> 1 & (Element)-1 / 3; \
        a = (a & (Element)-1 / 5) + (a >> 2 & (Element)-1 / 5); \
        return ((a + (a >> 4)) & (Element)-1 / 17) * ((Element)-1 / 255) >> (BITS - 8); \
    } \
    INLINE U reverse_bits_##U(U a) { \
        a = SWAP_BITS(a, 1, (Element)-1 / 3), a = SWAP_BITS(a, 2, (Element)-1 / 5), a = SWAP_BITS(a, 4, (Element)-1 / 17); \
        a = SWAP_BITS(a, 8, (Element)-1 / 257), a = SWAP_BITS(a, 16, (Element)-1 / 65537); \
        return BITS == 32 ? a : a >> BITS / 2 | a << BITS / 2; \
    }
BIT_OPERATIONS(vu32, u32, 32)
BIT_OPERATIONS(hu64, u64, 64)

INLINE vu32 load_u32(u64 first) { return AT(vu32, first); }
INLINE vu64 load_u64(u64 first) { return (vu64){AT(hu64, first), AT(hu64, first + sizeof(hu64))}; }
INLINE void store_u32(u64 first, vu32 a) { AT(vu32, first) = a; }
INLINE void store_u64(u64 first, vu64 a) { AT(hu64, first) = a.low, AT(hu64, first + sizeof(hu64)) = a.high; }
