// Records: up to 16 neighbouring bytes in each lane, as four words or two 64-bit elements.
//
// Four registers hold the records of all lanes, one in each 128-bit block. Shuffles within the blocks turn those into a
// vector for each element, and back.

typedef struct { vu32 element[4]; } record_u32;
typedef struct { vu64 element[2]; } record_u64;
typedef struct { vu32 row[4]; } blocks;
typedef u32 block __attribute__((vector_size(16)));

// The lane whose record is in a block of a row.
#define LANE_OF_u32(row, number) (4 * (number) + (row))
#define LANE_OF_u64(row, number) ((row) / 2 * (LANES / 2) + 2 * (number) + (row) % 2)

#define LOW_WORDS(lane) ((lane) / 4 * 4 + (lane) % 4 / 2 + (lane) % 2 * LANES)
#define LOW_PAIRS(lane) ((lane) / 4 * 4 + (lane) % 2 + (lane) % 4 / 2 * LANES)
#define INTERLEAVE(a, b, picks, from) __builtin_shuffle(a, b, (vu32)EACH_LANE(picks) + from)

INLINE blocks exchange_pairs(blocks in) {
    return (blocks){{INTERLEAVE(in.row[0], in.row[1], LOW_PAIRS, 0), INTERLEAVE(in.row[0], in.row[1], LOW_PAIRS, 2),
                     INTERLEAVE(in.row[2], in.row[3], LOW_PAIRS, 0), INTERLEAVE(in.row[2], in.row[3], LOW_PAIRS, 2)}};
}
INLINE blocks transpose(blocks in) {
    return exchange_pairs((blocks){{INTERLEAVE(in.row[0], in.row[1], LOW_WORDS, 0), INTERLEAVE(in.row[2], in.row[3], LOW_WORDS, 0),
                                    INTERLEAVE(in.row[0], in.row[1], LOW_WORDS, 2), INTERLEAVE(in.row[2], in.row[3], LOW_WORDS, 2)}});
}

INLINE record_u32 from_blocks_u32(blocks in) {
    blocks out = transpose(in);
    return (record_u32){{out.row[0], out.row[1], out.row[2], out.row[3]}};
}
INLINE blocks to_blocks_u32(record_u32 in) {
    return transpose((blocks){{in.element[0], in.element[1], in.element[2], in.element[3]}});
}
INLINE record_u64 from_blocks_u64(blocks in) {
    blocks out = exchange_pairs(in);
    return (record_u64){{{(hu64)out.row[0], (hu64)out.row[2]}, {(hu64)out.row[1], (hu64)out.row[3]}}};
}
INLINE blocks to_blocks_u64(record_u64 in) {
    return exchange_pairs((blocks){{(vu32)in.element[0].low, (vu32)in.element[1].low, (vu32)in.element[0].high, (vu32)in.element[1].high}});
}

// A record has 12 bytes or 16.
INLINE block load_block(u64 address, int bytes) {
    if (bytes == 16) return AT(block, address);
    return (block)__builtin_ia32_maskloadd((void *)address, (int4){-1, -1, -1, 0});
}
INLINE void store_block(u64 address, block value, int bytes) {
    if (bytes == 16) {
        AT(block, address) = value;
    } else {
        AT(u64, address) = ((long2)value)[0];
        AT(u32, address + 8) = value[2];
    }
}

INLINE int8 join_blocks(block low, block high) {
    return __builtin_ia32_vinsertf128_si256(__builtin_ia32_si256_si((int4)low), (int4)high, 1);
}

// `each` takes a row and the number of a block.
#if LANES == 16
#define JOIN_ROW(each, row) \
    (vu32)join((hf32)join_blocks(each(row, 0), each(row, 1)), (hf32)join_blocks(each(row, 2), each(row, 3)))
#define BLOCK_OF(vector, number) (block)__builtin_ia32_vextractf128_si256(half(vector, (number) / 2), (number) % 2)
#define FOR_BLOCKS(each, row) each(row, 0), each(row, 1), each(row, 2), each(row, 3)
#else
#define JOIN_ROW(each, row) (vu32)join_blocks(each(row, 0), each(row, 1))
#define BLOCK_OF(vector, number) (block)__builtin_ia32_vextractf128_si256((int8)(vector), number)
#define FOR_BLOCKS(each, row) each(row, 0), each(row, 1)
#endif

// These expect `ADDRESS(lane)`, `bytes`, and for a store the `out` blocks.
#define LOAD_u32(row, number) load_block(ADDRESS(LANE_OF_u32(row, number)), bytes)
#define LOAD_u64(row, number) load_block(ADDRESS(LANE_OF_u64(row, number)), bytes)
#define STORE_u32(at, number) store_block(ADDRESS(LANE_OF_u32(at, number)), BLOCK_OF(out.row[at], number), bytes)
#define STORE_u64(at, number) store_block(ADDRESS(LANE_OF_u64(at, number)), BLOCK_OF(out.row[at], number), bytes)
#define LOAD_ALL(each) (blocks){{JOIN_ROW(each, 0), JOIN_ROW(each, 1), JOIN_ROW(each, 2), JOIN_ROW(each, 3)}}
#define STORE_ALL(each) (FOR_BLOCKS(each, 0), FOR_BLOCKS(each, 1), FOR_BLOCKS(each, 2), FOR_BLOCKS(each, 3))

// Inactive lanes load from a spare block and store to it, so that no lane needs a branch. Reading the addresses back
// from memory is faster than taking them out of their registers.
#define ADDRESS(number) at.lane[number]
#define OPEN_ADDRESSES \
    block spare; \
    LANES_OF(vu64, u64) at = {select_vu64(active, addresses, splat_vu64((u64)&spare))}; \
    __asm__("" : "+m"(at), "=m"(spare))
#define RECORDS_ANYWHERE(how, name, Element) \
    how record_##Element load_##name##_##Element(vu64 addresses, int bytes, mask active) { \
        OPEN_ADDRESSES; \
        return from_blocks_##Element(LOAD_ALL(LOAD_##Element)); \
    } \
    how void store_##name##_##Element(vu64 addresses, int bytes, record_##Element value, mask active) { \
        OPEN_ADDRESSES; \
        blocks out = to_blocks_##Element(value); \
        STORE_ALL(STORE_##Element); \
        __asm__ volatile("" : : "m"(spare)); \
    }
RECORDS_ANYWHERE(INLINE, record, u32)
RECORDS_ANYWHERE(INLINE, record, u64)
RECORDS_ANYWHERE(APART, record_apart, u32)
RECORDS_ANYWHERE(APART, record_apart, u64)
#undef ADDRESS

#define ADDRESS(lane) (first + (lane) * stride)
#define SPACED_RECORDS(Element) \
    INLINE record_##Element load_record_spaced_##Element(u64 first, u64 stride, int bytes, mask active) { \
        if (SELDOM(mask_bits(active) != ALL_LANES)) return load_record_apart_##Element(ramp_vu64(first, stride), bytes, active); \
        return from_blocks_##Element(LOAD_ALL(LOAD_##Element)); \
    } \
    INLINE void store_record_spaced_##Element(u64 first, u64 stride, int bytes, record_##Element value, mask active) { \
        if (SELDOM(mask_bits(active) != ALL_LANES)) return store_record_apart_##Element(ramp_vu64(first, stride), bytes, value, active); \
        blocks out = to_blocks_##Element(value); \
        STORE_ALL(STORE_##Element); \
    }
SPACED_RECORDS(u32)
SPACED_RECORDS(u64)
#undef ADDRESS
