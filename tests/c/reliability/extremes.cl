// Kernels at the edges of what is valid. extremes.c builds one section at a time, and checks the results.

#ifdef ALIGNMENTS
typedef struct __attribute__((aligned(4096))) { uint words[3]; } Page;
typedef struct __attribute__((aligned(1024))) { uint word; } Block;

global char before = 1;
global Page in_program = {{1, 2, 3}};

// `volatile` keeps the compiler from answering with what it assumes.
uint flat_misalignment(generic void *address, uint alignment) {
    volatile size_t bits = (size_t)address;
    return bits % alignment;
}

uint in_a_function(uint value) {
    char pad[3] = {value};
    Page own = {{value}};
    return own.words[value % 1] + flat_misalignment(&own, 4096) + flat_misalignment(pad, 1);
}

kernel void flat_addresses(global uint *out, local char *small, local Page *pages, char pad, Block given) {
    local char odd[5];
    local Page shared;
    char bytes[7];
    Page own[2];
    uint id = get_global_id(0), place = get_local_id(0);
    own[id % 2].words[id % 3] = id;
    if (place == 0) shared.words[1] = pages[1].words[2] = odd[4] = small[2] = 9;
    barrier(CLK_LOCAL_MEM_FENCE);
    uint misaligned = flat_misalignment(&own[1], 4096) | flat_misalignment(&shared, 4096);
    misaligned |= flat_misalignment(pages, 4096) | flat_misalignment(&in_program, 4096);
    misaligned |= flat_misalignment(&given, 1024) | flat_misalignment(bytes, 1);
    uint others = shared.words[1] + pages[1].words[2] + odd[4] + small[2] + given.word + in_program.words[2] + before;
    out[id] = misaligned ? ~misaligned : own[id % 2].words[id % 3] + in_a_function(id) + others;
}

kernel void segment_addresses(global uint *out) {
    local char odd[5];
    local Page shared;
    Page own[2];
    uint id = get_global_id(0);
    own[id % 2].words[id % 3] = id;
    volatile size_t addresses[] = {(size_t)&own[1], (size_t)&shared, (size_t)odd};
    out[id] = own[id % 2].words[id % 3] + (addresses[0] | addresses[1]) % 4096;
}
#endif

#ifdef MISALIGNED
// Byte `i` of each array is `id + i`.
#define FILL(bytes) for (uint i = 0; i < count; i++) bytes[i] = get_global_id(0) + i

kernel void at_a_constant(global uint *out, uint count) {
    uchar bytes[24] __attribute__((aligned(8)));
    FILL(bytes);
    out[get_global_id(0)] = *(uint *)(bytes + 3);
}

kernel void at_a_variable(global uint *out, uint count) {
    uchar bytes[24] __attribute__((aligned(8)));
    FILL(bytes);
    out[get_global_id(0)] = *(ulong *)(bytes + get_global_id(0) % 16) >> 32;
}

// The pointer is aligned only on the first turn.
kernel void in_a_loop(global uint *out, uint count) {
    uchar bytes[24] __attribute__((aligned(8)));
    FILL(bytes);
    uint sum = 0;
    for (uchar *at = bytes; at + 4 <= bytes + count; at += 6) sum += *(uint *)at;
    out[get_global_id(0)] = sum;
}

kernel void stored(global uint *out, uint count) {
    uchar bytes[24] __attribute__((aligned(8)));
    FILL(bytes);
    *(uint *)(bytes + 2) = 0x01010101 * get_global_id(0);
    uint sum = 0;
    for (uint i = 0; i < count; i++) sum += bytes[i];
    out[get_global_id(0)] = sum;
}

// Here the words of neighbours do not overlap, and none is aligned.
kernel void elsewhere(global uint *out, uint count) {
    local uchar shared[1 + 8 * 64] __attribute__((aligned(8)));
    uint id = get_global_id(0), place = get_local_id(0);
    local uint *pairs = (local uint *)(shared + 1);
    pairs[2 * place] = id, pairs[2 * place + 1] = count;
    barrier(CLK_LOCAL_MEM_FENCE);
    global uint *far = (global uint *)((global uchar *)(out + get_global_size(0)) + 3) + 2 * (id ^ 5);
    far[0] = pairs[2 * (place ^ 1)], far[1] = pairs[2 * place + 1];
    barrier(CLK_GLOBAL_MEM_FENCE);
    out[id] = far[0] + far[1];
}
#endif

#ifdef NARROW
// Each work-item applies every operation to a cell of its own, and adds to cells that it shares.
#define ATOMICS(name, Type)                                                                        \
    kernel void name(global uint *out, global Type *cells, global Type *common) {                  \
        local Type in_group[3];                                                                    \
        uint id = get_global_id(0);                                                                \
        Type x = id * 0x2f35;                                                                      \
        global Type *own = cells + 8 * id;                                                         \
        global uint *found = out + 12 * id;                                                        \
        found[0] = __sync_fetch_and_add(own, x);                                                   \
        found[1] = __sync_fetch_and_sub(own + 1, x);                                               \
        found[2] = __sync_fetch_and_and(own + 2, x);                                               \
        found[3] = __sync_fetch_and_or(own + 3, x);                                                \
        found[4] = __sync_fetch_and_xor(own + 4, x);                                               \
        found[5] = __sync_lock_test_and_set(own + 5, x);                                           \
        found[6] = __sync_val_compare_and_swap(own + 6, (Type)(found[5] + id % 2), x);             \
        found[7] = *(volatile global Type *)(own + 7);                                             \
        found[8] = __sync_fetch_and_add(common, 1);                                                \
        if (get_local_id(0) < 3) in_group[get_local_id(0)] = 0;                                    \
        barrier(CLK_LOCAL_MEM_FENCE);                                                              \
        __sync_fetch_and_add(in_group + 1, x);                                                     \
        barrier(CLK_LOCAL_MEM_FENCE);                                                              \
        found[9] = in_group[1], found[10] = in_group[0] | in_group[2];                             \
    }
ATOMICS(atomic_bytes, uchar)
ATOMICS(atomic_shorts, ushort)

// Each work-item waits for the next of its group, so they end in the opposite order to that in which they start.
kernel void waits(global uint *out, volatile global uchar *bytes, volatile global short *shorts) {
    uint id = get_global_id(0);
    if (get_local_id(0) + 1 < get_local_size(0)) {
        while (bytes[id + 1] == 0) {}
        while (shorts[id + 1] >= 0) {}
        out[id] = bytes[id + 1] - shorts[id + 1];
    }
    bytes[id] = 200;
    shorts[id] = -1 - id;
}

kernel void reads(global uint *out, volatile global uchar *bytes, volatile global short *shorts) {
    uint id = get_global_id(0);
    out[id] = bytes[id] + bytes[7] + bytes[id * id % 64] + (id % 3 ? shorts[id] : shorts[id / 2]);
}
#endif

#ifdef GROUPS
uint mirrored(local uint *shared, uint place, uint value) {
    shared[place] = value;
    barrier(CLK_LOCAL_MEM_FENCE);
    return shared[4095 - place];
}

kernel void mirrors(global uint *out) {
    local uint shared[4096];
    uint id = get_global_linear_id(), own[5];
    for (uint i = 0; i < 5; i++) own[(id + i) % 5] = id + i;
    uint place = get_local_linear_id();
    out[id] = mirrored(shared, place, place) + own[id % 5];
}
#endif

#ifdef LONG
// A few work-items write down all their answers for dimension LONG: one in every 2^29, and the last.
kernel void answers(global ulong *out, global uint *count, ulong offset, ulong last) {
    ulong id = get_global_id(LONG) - offset;
    if (id % (1 << 29) != 77 && id != last) return;
    global ulong *row = out + 10 * atomic_inc(count);
    row[0] = get_global_id(LONG);
    row[1] = get_global_offset(LONG);
    row[2] = get_global_size(LONG);
    row[3] = get_group_id(LONG);
    row[4] = get_num_groups(LONG);
    row[5] = get_local_id(LONG);
    row[6] = get_local_size(LONG);
    row[7] = get_enqueued_local_size(LONG);
    row[8] = get_global_linear_id();
    row[9] = get_work_dim();
}

// It cannot tell its work-groups.
kernel void stores_once(global ulong *out, ulong which, ulong index) {
    if (get_global_id(LONG) == which) out[index] = get_global_size(LONG) - get_global_id(LONG);
}
#endif
