// A work-group's reduction, in the order that `Collection::Combine` gives. The last two arguments combine `a` and `b`.

#define UNROLLED _Pragma("GCC unroll 16")
#define LANE_NUMBERS_32 LANE_NUMBERS
#define LANE_NUMBERS_64 ((hu64)EACH_HALF_LANE(ITSELF))

#define REDUCE_VALUES(Register, Element, BITS, first, count, identity, of_registers, of_elements) ({ \
    enum { ELEMENTS = sizeof(Register) / sizeof(Element), REGISTERS = PARTIALS / ELEMENTS }; \
    const u64 start = first, end = start + count * sizeof(Element); \
    u64 at = start; \
    Register partials[REGISTERS], a, b; \
    UNROLLED for (int i = 0; i < REGISTERS; i++) partials[i] = (Register){0} + identity; \
    for (; at + sizeof partials <= end; at += sizeof partials) \
        UNROLLED for (int i = 0; i < REGISTERS; i++) a = partials[i], b = AT(Register, at + i * sizeof a), partials[i] = of_registers; \
    UNROLLED for (int step = REGISTERS / 2; step > 0; step /= 2) \
        UNROLLED for (int i = 0; i < step; i++) a = partials[i], b = partials[i + step], partials[i] = of_registers; \
    a = partials[0]; \
    UNROLLED for (int step = ELEMENTS / 2; step > 0; step /= 2) b = __builtin_shuffle(a, LANE_NUMBERS_##BITS ^ step), a = of_registers; \
    Element total = a[0]; \
    for (; at < end; at += sizeof total) total = ({ Element a = total, b = AT(Element, at); of_elements; }); \
    total; \
})
