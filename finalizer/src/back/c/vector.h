// The vector forms of the operations that are made of what each target's header provides.

#define ALL splat_mask(1)

INLINE mask select_mask(mask m, mask yes, mask no) { return (m & yes) | (~m & no); }

INLINE vu32 bits_vf32(vf32 a) { return (vu32)a; }
INLINE vu64 bits_vf64(vf64 a) { return (vu64){(hu64)a.low, (hu64)a.high}; }
INLINE vf32 float_bits_vu32(vu32 a) { return (vf32)a; }
INLINE vf64 float_bits_vu64(vu64 a) { return (vf64){(hf64)a.low, (hf64)a.high}; }

INLINE vf32 abs_vf32(vf32 a) { return (vf32)((vu32)a & 0x7fffffff); }
INLINE hf64 abs_hf64(hf64 a) { return (hf64)((hu64)a & 0x7fffffffffffffff); }

// Conversions

INLINE vu64 sign_extend(vu32 a) { return (vu64){sign_extend_half(half(a, 0)), sign_extend_half(half(a, 1))}; }
INLINE vu64 zero_extend(vu32 a) { return (vu64){zero_extend_half(half(a, 0)), zero_extend_half(half(a, 1))}; }

#define CONVERT __builtin_convertvector
INLINE vf64 vf32_to_vf64(vf32 a) { return (vf64){hf32_to_hf64((hf32)half((vu32)a, 0)), hf32_to_hf64((hf32)half((vu32)a, 1))}; }
INLINE vf32 vf64_to_vf32(vf64 a) { return join(hf64_to_hf32(OPAQUE_FLOAT(a.low)), hf64_to_hf32(OPAQUE_FLOAT(a.high))); }
INLINE vf32 vs32_to_vf32(vu32 a) { return CONVERT((vs32)a, vf32); }
INLINE vf32 vu32_to_vf32(vu32 a) { return CONVERT(a, vf32); }
INLINE vf64 vs32_to_vf64(vu32 a) { return (vf64){hs32_to_hf64(half(a, 0)), hs32_to_hf64(half(a, 1))}; }
INLINE vf64 vu32_to_vf64(vu32 a) {
    vf64 lowered = vs32_to_vf64(a ^ 0x80000000);
    // Rounding down would make the exact sum zero a negative one.
    return (vf64){abs_hf64(lowered.low + 0x1p31), abs_hf64(lowered.high + 0x1p31)};
}
INLINE vf32 vs64_to_vf32(vu64 a) { return join(CONVERT((hs64)a.low, hf32), CONVERT((hs64)a.high, hf32)); }
INLINE vf32 vu64_to_vf32(vu64 a) { return join(CONVERT(a.low, hf32), CONVERT(a.high, hf32)); }
INLINE vf64 vs64_to_vf64(vu64 a) { return (vf64){CONVERT((hs64)a.low, hf64), CONVERT((hs64)a.high, hf64)}; }
INLINE vf64 vu64_to_vf64(vu64 a) { return (vf64){CONVERT(a.low, hf64), CONVERT(a.high, hf64)}; }
INLINE vu32 vf32_to_vs32(vf32 a) { return (vu32)CONVERT(a, vs32); }
INLINE vu32 vf64_to_vs32(vf64 a) { return (vu32)join((hf32)hf64_to_hs32(a.low), (hf32)hf64_to_hs32(a.high)); }
INLINE vu64 vf64_to_vs64(vf64 a) { return (vu64){(hu64)CONVERT(a.low, hs64), (hu64)CONVERT(a.high, hs64)}; }
INLINE vu64 vf32_to_vs64(vf32 a) { return vf64_to_vs64(vf32_to_vf64(a)); }

// High products

INLINE vu32 umulhigh_vu32(vu32 a, vu32 b) {
    hu64 even = unsigned_products((hu64)a, (hu64)b), odd = unsigned_products((hu64)a >> 32, (hu64)b >> 32);
    return (vu32)(even >> 32 | (odd & 0xffffffff00000000));
}
INLINE hu64 umulhigh_hu64(hu64 a, hu64 b) {
    hu64 first = unsigned_products(a >> 32, b) + (unsigned_products(a, b) >> 32);
    hu64 second = unsigned_products(a, b >> 32) + (first & 0xffffffff);
    return unsigned_products(a >> 32, b >> 32) + (first >> 32) + (second >> 32);
}
INLINE vu32 smulhigh_vu32(vu32 a, vu32 b) { return umulhigh_vu32(a, b) - ((vu32)((vs32)a >> 31) & b) - ((vu32)((vs32)b >> 31) & a); }
INLINE hu64 smulhigh_hu64(hu64 a, hu64 b) { return umulhigh_hu64(a, b) - ((hu64)((hs64)a >> 63) & b) - ((hu64)((hs64)b >> 63) & a); }

// Division. A quotient of 32-bit integers is exact in doubles once its fraction is cut off, in any rounding mode.

INLINE vu32 quotient(vf64 a, vf64 b) { return vf64_to_vs32((vf64){a.low / b.low, a.high / b.high}); }

// Divisors that leave the dividend's magnitude as it is are set aside, since their quotients may not fit.
INLINE vu32 udiv_vu32(vu32 a, vu32 b) {
    vu32 two = splat_vu32(2);
    return select_vu32(ult_vu32(b, two), a, quotient(vu32_to_vf64(a), vu32_to_vf64(umax_vu32(b, two))));
}
INLINE vu32 sdiv_vu32(vu32 a, vu32 b) {
    mask is_unit = ult_vu32(b + 1, splat_vu32(3));
    vu32 sign = (vu32)((vs32)b >> 31);
    return select_vu32(is_unit, (a ^ sign) - sign, quotient(vs32_to_vf64(a), vs32_to_vf64(select_vu32(is_unit, splat_vu32(1), b))));
}

// For one divisor. A reciprocal that is a little too large gives the same whole part as a division.
INLINE vu32 times_reciprocal(vf64 a, u32 divisor) {
    f64 reciprocal = (1 + 0x1p-49) / divisor;
    return vf64_to_vs32((vf64){a.low * reciprocal, a.high * reciprocal});
}
INLINE vu32 udiv_shared_vu32(vu32 a, u32 b) {
    if (b & (b - 1)) return times_reciprocal(vu32_to_vf64(a), b);
    return a >> (b ? __builtin_ctz(b) : 0);
}
INLINE vu32 sdiv_shared_vu32(vu32 a, u32 b) {
    u32 sign = (s32)b >> 31, size = b ? (b ^ sign) - sign : 1;
    vu32 rounded_to_zero = a + ((vu32)((vs32)a >> 31) & (size - 1));
    vu32 result = size & (size - 1) ? times_reciprocal(vs32_to_vf64(a), size) : (vu32)((vs32)rounded_to_zero >> __builtin_ctz(size));
    return (result ^ sign) - sign;
}

#define DIVIDE_BY_LANE(name) \
    INLINE vu64 name##_vu64(vu64 a, vu64 b) { \
        LANES_OF(vu64, u64) dividends = {a}, divisors = {b}; \
        return FROM_LANES(vu64, u64, ALL_LANES, name##_u64(dividends.lane[lane], divisors.lane[lane])); \
    }
DIVIDE_BY_LANE(udiv)
DIVIDE_BY_LANE(sdiv)

// The agent's mathematical functions, for the lanes that have a bit in `lanes`. The others keep what `result` has.

#define LIBRARY_BY_LANE(Register) \
    APART Register library_##Register(const Launch *launch, u32 function, u32 lanes, Register result, Register x, Register y) { \
        FOR_LANES(lanes) result[lane] = launch->services->library(function, x[lane], y[lane]); \
        return result; \
    }
LIBRARY_BY_LANE(vf32)
LIBRARY_BY_LANE(hf64)
INLINE vf64 library_vf64(const Launch *launch, u32 function, u32 lanes, vf64 result, vf64 x, vf64 y) {
    return (vf64){library_hf64(launch, function, lanes & ALL_LANES >> LANES / 2, result.low, x.low, y.low),
                  library_hf64(launch, function, lanes >> LANES / 2, result.high, x.high, y.high)};
}

#define RARE_LIBRARY(Vector) \
    INLINE Vector rare_library_##Vector(const Launch *launch, u32 function, u32 lanes, Vector result, Vector x, Vector y) { \
        return SELDOM(lanes) ? library_##Vector(launch, function, lanes, result, x, y) : result; \
    }
RARE_LIBRARY(vf32)
RARE_LIBRARY(vf64)
