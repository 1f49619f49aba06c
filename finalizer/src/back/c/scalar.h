// What kernels need on both paths: types, the scalar forms of the operations, the rounding mode and exception flags.

typedef __INT8_TYPE__ s8;
typedef __INT16_TYPE__ s16;
typedef __INT32_TYPE__ s32;
typedef long long s64;
typedef float f32;
typedef double f64;
typedef int b1;

#define INLINE static inline __attribute__((always_inline, artificial))
#define ROUTINE static __attribute__((noinline, noclone, unused))
#define EXPORT __attribute__((visibility("default")))
#define END_BLOCK ({ __label__ next; __asm__ goto("" : : : : next); next:; })
#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
// So unlikely that a call behind it has no say in which values stay in registers.
#define SELDOM(condition) __builtin_expect_with_probability(!!(condition), 0, 0.9999)

#define BITCAST(To, From, value) ((union { From from; To to; }){value}).to
// The value at an address, which need not be aligned.
#define AT(Type, address) (((struct __attribute__((packed, may_alias)) { Type value; } *)(address))->value)

// Hides from GCC where a value came from. Version 12 turns `x + fetch_add(place, x)` into an add-and-fetch, and may
// then overwrite x with the old value before it adds.
#define OPAQUE(value) ({ __auto_type hidden = (value); __asm__("" : "+r"(hidden)); hidden; })

#define EAGER(value) ({ __auto_type computed = (value); __asm__ volatile("" : "+r"(computed)); computed; })
#define BY_BRANCH(condition, yes, no) ((condition) ? EAGER(yes) : (no))

// No access moves across this, and GCC has to load again what it has loaded before.
#define FORGET_MEMORY __asm__ volatile("" : : : "memory")

// These give the old value, of which `new` is an expression. A relaxed update that changes nothing is a load.
#define UPDATE(Type, address, new) ({ Type *place = (Type *)(address), old = *place; *place = new; old; })
#define UPDATE_ATOMICALLY(Type, address, new, order) ({ \
    Type *place = (Type *)(address), old = __atomic_load_n(place, __ATOMIC_RELAXED); \
    while ((order != __ATOMIC_RELAXED || (new) != old) && !__atomic_compare_exchange_n(place, &old, new, 1, order, __ATOMIC_RELAXED)) {} \
    old; \
})

// Integers

#define NOT_1(x) ((x) ^ 1)
#define NOT_32(x) (~(x))
#define NOT_64(x) (~(x))

// Reverses each run of 2 * `width` bits by halves. `low` has ones in the low halves.
#define SWAP_BITS(x, width, low) (((x) >> (width) & (low)) | ((x) & (low)) << (width))

#define INTEGER_OPERATIONS(U, S, BITS, UnsignedWide, SignedWide) \
    INLINE U umulhigh_##U(U a, U b) { return (UnsignedWide)a * b >> BITS; } \
    INLINE U smulhigh_##U(U a, U b) { return (SignedWide)(S)a * (S)b >> BITS; } \
    INLINE U udiv_##U(U a, U b) { return a / (b ? b : 1); } \
    INLINE U sdiv_##U(U a, U b) { return UNLIKELY(b + 1 <= 1) ? (b ? -a : a) : (U)((S)a / (S)b); } \
    INLINE U umin_##U(U a, U b) { return a < b ? a : b; } \
    INLINE U umax_##U(U a, U b) { return a > b ? a : b; } \
    INLINE U smin_##U(U a, U b) { return (S)a < (S)b ? a : b; } \
    INLINE U smax_##U(U a, U b) { return (S)a > (S)b ? a : b; } \
    INLINE U count_ones_##U(U a) { return __builtin_popcountll(a); } \
    INLINE U leading_zeros_##U(U a) { return a ? __builtin_clzll(a) - (64 - BITS) : BITS; } \
    INLINE U reverse_bits_##U(U a) { \
        a = SWAP_BITS(a, 1, (U)-1 / 3), a = SWAP_BITS(a, 2, (U)-1 / 5), a = SWAP_BITS(a, 4, (U)-1 / 17); \
        return __builtin_bswap##BITS(a); \
    }
INTEGER_OPERATIONS(u32, s32, 32, u64, s64)
INTEGER_OPERATIONS(u64, s64, 64, unsigned __int128, __int128)

INLINE b1 is_power_of_two(u32 a) { return (s32)a > 0 && !(a & (a - 1)); }
INLINE u32 udiv_shared_u32(u32 a, u32 b) { return is_power_of_two(b) ? a >> __builtin_ctz(b) : udiv_u32(a, b); }
INLINE u32 sdiv_shared_u32(u32 a, u32 b) { return is_power_of_two(b) && (s32)a >= 0 ? a >> __builtin_ctz(b) : sdiv_u32(a, b); }

// Floating point

// As x86 numbers them.
enum { ROUND_NEAREST, ROUND_DOWN, ROUND_UP, ROUND_ZERO };

#define PIN(variable) __asm__ volatile("" : "+m"(variable) : : "memory")

// GCC drops a conversion to f64 and back, though that must make a signalling NaN quiet. And it folds constants as if
// subnormal numbers were never flushed.
#define OPAQUE_FLOAT(value) ({ __auto_type hidden = (value); __asm__("" : IN_FLOAT_REGISTER(hidden)); hidden; })

#if defined __x86_64__
#define IN_FLOAT_REGISTER "+v"

INLINE void restore_rounding(u64 before) {
    u32 control = before;
    __asm__ volatile("ldmxcsr %0" : : "m"(control) : "memory");
}

INLINE u64 set_rounding(u32 mode) {
    u32 before;
    __asm__ volatile("stmxcsr %0" : "=m"(before) : : "memory");
    restore_rounding((before & ~0x6000u) | mode << 13);
    return before;
}

// Makes subnormal operands and results zero.
INLINE void start_flushing(void) {
    u32 control;
    __asm__ volatile("stmxcsr %0" : "=m"(control) : : "memory");
    restore_rounding(control | 0x8040);
}

// Operands are still flushed.
INLINE void keep_tiny_results(void) {
    u32 control;
    __asm__ volatile("stmxcsr %0" : "=m"(control) : : "memory");
    restore_rounding(control & ~0x8000u);
}

// Clears the exception flags, and gives what they were, as HSAIL numbers them.
INLINE u32 take_exceptions(void) {
    u32 control;
    __asm__ volatile("stmxcsr %0" : "=m"(control) : : "memory");
    restore_rounding(control & ~0x3fu);
    return (control & 1) | (control >> 1 & 30);
}
#elif defined __aarch64__
#define IN_FLOAT_REGISTER "+w"

INLINE void restore_rounding(u64 before) { __asm__ volatile("msr fpcr, %0" : : "r"(before) : "memory"); }

INLINE u64 set_rounding(u32 mode) {
    u64 before;
    __asm__ volatile("mrs %0, fpcr" : "=r"(before) : : "memory");
    restore_rounding((before & ~0xc00000ull) | (mode >> 1 | (mode & 1) << 1) << 22);
    return before;
}

// Nothing is flushed here.
INLINE void keep_tiny_results(void) {}

INLINE u32 take_exceptions(void) {
    u64 status;
    __asm__ volatile("mrs %0, fpsr\nmsr fpsr, xzr" : "=r"(status) : : "memory");
    return status & 31;
}
#endif

#ifdef __FP_FAST_FMA
#define fma_f32 __builtin_fmaf
#define fma_f64 __builtin_fma
#else
#define fma_f32 launch->services->fmaf
#define fma_f64 launch->services->fma
#endif

// `DIGITS` is the number of bits after the point. Nothing here depends on the rounding mode.
#define FLOAT_OPERATIONS(F, U, S, DIGITS, suffix) \
    INLINE F sqrt_##F(F a) { return __builtin_sqrt##suffix(a); } \
    INLINE F abs_##F(F a) { return __builtin_fabs##suffix(a); } \
    INLINE b1 is_quiet_##F(F a) { return a != a && BITCAST(U, F, a) >> (DIGITS - 1) & 1; } \
    /* What min and max give when an operand is NaN. */ \
    INLINE F unordered_##F(F a, F b) { return is_quiet_##F(a) && b == b ? b : is_quiet_##F(b) && a == a ? a : a + b; } \
    INLINE F min_##F(F a, F b) { \
        if (UNLIKELY(__builtin_isunordered(a, b))) return unordered_##F(a, b); \
        return BITCAST(F, U, BITCAST(U, F, a < b ? a : b) | BITCAST(U, F, b < a ? b : a)); \
    } \
    INLINE F max_##F(F a, F b) { \
        if (UNLIKELY(__builtin_isunordered(a, b))) return unordered_##F(a, b); \
        return BITCAST(F, U, BITCAST(U, F, a > b ? a : b) & BITCAST(U, F, b > a ? b : a)); \
    } \
    INLINE F round_##F(F a, u32 mode) { \
        if (!(abs_##F(a) < (F)(1ull << DIGITS))) return a != a ? a + a : a; \
        S whole = (S)a; \
        F rest = abs_##F(a - (F)whole); \
        b1 away = mode == ROUND_NEAREST ? rest > 0.5f || (rest == 0.5f && whole & 1) \
                                        : rest > 0 && mode == (a < 0 ? ROUND_DOWN : ROUND_UP); \
        return __builtin_copysign##suffix((F)(whole + (away ? a < 0 ? -1 : 1 : 0)), a); \
    }
FLOAT_OPERATIONS(f32, u32, s32, 23, f)
FLOAT_OPERATIONS(f64, u64, s64, 52, )

#ifdef __F16C__
typedef short eight_halves __attribute__((vector_size(16)));
typedef f32 four_floats __attribute__((vector_size(16)));
INLINE f32 from_half_u32(u32 a) { return __builtin_ia32_vcvtph2ps((eight_halves){a})[0]; }
#define to_half_f32(a, mode) ((u32)(u16)__builtin_ia32_vcvtps2ph((four_floats){a}, mode)[0])
INLINE f32 nearest_half_f32(f32 a) { return __builtin_ia32_vcvtph2ps(__builtin_ia32_vcvtps2ph((four_floats){a}, ROUND_NEAREST))[0]; }
#endif

#ifdef __AVX512F__
#define EXPONENT_OPERATIONS(F, suffix) \
    INLINE F scale_##F(F a, F b) { __asm__("vscalef" suffix " %1, %0, %0" : "+v"(a) : "v"(b)); return a; } \
    INLINE F exponent_##F(F a) { __asm__("vgetexp" suffix " %0, %0, %0" : "+v"(a)); return a; } \
    INLINE F significand_##F(F a) { __asm__("vgetmant" suffix " $15, %0, %0, %0" : "+v"(a)); return a; }
EXPONENT_OPERATIONS(f32, "ss")
EXPONENT_OPERATIONS(f64, "sd")
#endif
