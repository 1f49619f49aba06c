// Accesses outside their own variable, member or argument, and misaligned ones.

#include "opencl.h"

typedef struct {
    int values[4];
    int count;
} List;

// `data[0]` is a 0 that no compiler knows.
// Reports: a queue has stopped ... outside its variable of 16 bytes [(offset 16 of first)]
kernel void past_a_private_array(global int *data) {
    int first[4] = {0}, second[4] = {0};
    first[data[0] + EITHER(4, 3)] = 1; // Here: stored 4 bytes
    data[1 + ID] = first[data[0]] + second[data[0]];
}

// Reports: a queue has stopped ... offset 16 [of table]
kernel void past_a_private_array_at_a_constant_index(global int *data) {
    int table[4] = {0}, index = EITHER(4, 3);
    data[ID] = table[index]; // Here: loaded 4 bytes
}

// Reports: a queue has stopped ... outside its variable of 256 bytes (offset 256 of tile)
kernel void past_a_local_array(global int *data) {
    local int before[64], tile[64], after[64];
    before[LOCAL_ID] = 0;
    tile[LOCAL_ID FAULTY(+ 1)] = 1; // Here: stored 4 bytes
    after[LOCAL_ID] = 0;
}

// Reports: a queue has stopped ... outside its variable of 256 bytes (offset -4 of tile)
kernel void before_a_local_array(global int *data) {
    local int before[64], tile[64], after[64];
    before[LOCAL_ID] = 0;
    tile[LOCAL_ID] = 0;
    after[LOCAL_ID] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    data[ID] = tile[LOCAL_ID FAULTY(- 1)]; // Here: loaded 4 bytes
}

constant int primes[4] = {2, 3, 5, 7}, squares[4] = {0, 1, 4, 9};

// Reports: a queue has stopped ... (offset 16 of primes)
kernel void past_a_constant_array(global int *data) {
    data[ID] = primes[ID % EITHER(5, 4)] + squares[ID % 4]; // Here: loaded 4 bytes
}

// Reports: a queue has stopped ... outside its argument of 256 bytes (offset 256 of scratch)
kernel void past_a_local_argument(local int *scratch, local int *more_scratch) {
    more_scratch[LOCAL_ID] = 0;
    scratch[LOCAL_ID FAULTY(+ 1)] = 1; // Here: stored 4 bytes
}

// Reports: a queue has stopped ... past the end of a buffer of 1024 bytes (offset 1024 of data)
kernel void past_a_buffer(global int *data) {
    data[ID + EITHER(129, 128)] = 1; // Here: work-item (127, 0, 0) ... stored 4 bytes
}

// Reports: an access outside an array member ... at offset 36 of data
kernel void past_a_member_in_global_memory(global int *data) {
    global List *lists = (global List *)data;
    if (ID >= EITHER(5, 4)) return;
    lists[1].values[ID] = 1; // Here: work-item (4, 0, 0) reached offset 16 of a member of 16 bytes
}

// Reports: an access outside an array member ... at offset 16 of [list]
kernel void past_a_member_in_private_memory(global int *data) {
    List list = {{1, 2, 3, 4}, 4};
    data[ID] = list.values[ID % EITHER(5, 4)]; // Here: reached offset 16 of a member of 16 bytes
}

// Reports: a misaligned access ... at offset 2 of data
kernel void misaligned_load(global int *data) {
    global int *word = (global int *)((global char *)data + EITHER(2, 4));
    data[128 + ID] = *word; // Here: loaded 4 bytes at an address that is no multiple of 4
}

// Reports: a misaligned access ... at offset 4 of scratch
kernel void misaligned_vector(local int *scratch) {
    if (ID != 0) return;
    EITHER(*(local int4 *)(scratch + 1) = 7, vstore4((int4)7, 0, scratch + 1)); // Here: no multiple of 16
}

typedef struct EITHER(, __attribute__((packed))) {
    int value;
} Record;

// Reports: a misaligned access ... at offset 1 of data
kernel void misaligned_structure(global int *data) {
    if (ID == 0) ((global Record *)((global char *)data + 1))->value = 7; // Here: stored 4 bytes ... no multiple of 4
}

// Reports: a queue has stopped ... which is misaligned (offset 2 of data)
kernel void misaligned_atomic(global int *data) {
    atomic_inc((global int *)((global char *)data + EITHER(2, 4))); // Here: made an atomic access to 4 bytes
}
