// Moves values between the lanes of a gang. GCC folds constant indexes, and picks the cheapest instructions for them.

// In each lane, the word that `at` names among those of some registers.
INLINE vu32 pick_from_1(vu32 at, vu32 a) { return __builtin_shuffle(a, at); }
INLINE vu32 pick_from_2(vu32 at, vu32 a, vu32 b) { return __builtin_shuffle(a, b, at); }
#define PICK_BY_BIT(at, registers, low, high) ({ vs32 is_low = (at & registers * LANES) == 0; BLEND(is_low, low, high); })
#define pick_from_4(at, a, b, c, d) PICK_BY_BIT(at, 2, pick_from_2(at, a, b), pick_from_2(at, c, d))
#define pick_from_8(at, a, b, c, d, ...) PICK_BY_BIT(at, 4, pick_from_4(at, a, b, c, d), pick_from_4(at, __VA_ARGS__))
#define pick_from_16(at, a, b, c, d, e, f, g, h, ...) \
    PICK_BY_BIT(at, 8, pick_from_8(at, a, b, c, d, e, f, g, h), pick_from_8(at, __VA_ARGS__))

// The indexes of the two words of each 64-bit element that the low half of `at` names, or the high half.
INLINE vu32 word_pairs(vu32 at, u32 which) {
    return 2 * __builtin_shuffle(at, LANE_NUMBERS / 2 + which * LANES / 2) + LANE_NUMBERS % 2;
}

// One element of some registers.
#define ELEMENT_OF(Register, Element, count, index, ...) \
    ((union { Register registers[count]; Element elements[count * sizeof(Register) / sizeof(Element)]; }){{__VA_ARGS__}}).elements[index]
