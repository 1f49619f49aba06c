// A work-group's reduction, in the order that `Collection::Combine` gives.

#define UNROLLED _Pragma("GCC unroll 16")
#define LANE_NUMBERS_32 LANE_NUMBERS
#define LANE_NUMBERS_64 ((hu64)EACH_HALF_LANE(ITSELF))

// An expression of `a` and `b`, for these two values.
#define COMBINE(expression, first, second) ({ \
    __auto_type a = first; \
    __auto_type b = second; \
    expression; \
})

// The last two arguments are such expressions.
#define REDUCE_VALUES(Register, Element, BITS, first, count, identity, of_registers, of_elements) ({ \
    enum { ELEMENTS = sizeof(Register) / sizeof(Element), REGISTERS = PARTIALS / ELEMENTS }; \
    u64 at = first; \
    const u64 end = at + count * sizeof(Element); \
    Element total = identity; \
    /* With a path round the loop to the halves, GCC would pass the partial results through the stack. */ \
    if (at + PARTIALS * sizeof(Element) <= end) { \
        Register partials[REGISTERS]; \
        UNROLLED for (int i = 0; i < REGISTERS; i++) partials[i] = (Register){0} + identity; \
        /* The whole runs. */ \
        do { \
            UNROLLED for (int i = 0; i < REGISTERS; i++) \
                partials[i] = COMBINE(of_registers, partials[i], AT(Register, at + i * sizeof(Register))); \
            at += sizeof partials; \
        } while (at + sizeof partials <= end); \
        /* The halves of the partial results: first whole registers, and then within the last. */ \
        UNROLLED for (int step = REGISTERS / 2; step > 0; step /= 2) \
            UNROLLED for (int i = 0; i < step; i++) \
                partials[i] = COMBINE(of_registers, partials[i], partials[i + step]); \
        Register last = partials[0]; \
        UNROLLED for (int step = ELEMENTS / 2; step > 0; step /= 2) \
            last = COMBINE(of_registers, last, __builtin_shuffle(last, LANE_NUMBERS_##BITS ^ step)); \
        total = last[0]; \
    } \
    /* The remaining values. */ \
    for (; at < end; at += sizeof(Element)) total = COMBINE(of_elements, total, AT(Element, at)); \
    total; \
})
