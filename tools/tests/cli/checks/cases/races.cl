// Races that a barrier, an atomic or another index mends.

#include "opencl.h"

// Reports: a data race ... at offset 20 of tile
kernel void missing_barrier(global int *data) {
    local int tile[64];
    if (ID == 3) tile[5] = 1; // Here: work-item (3, 0, 0) stored
    MENDED(barrier(CLK_LOCAL_MEM_FENCE));
    if (ID == 40) data[0] = tile[5]; // Here: work-item (40, 0, 0) loaded
}

// Reports: a data race ... at offset 12 of scratch
kernel void store_after_a_load_in_a_local_argument(global int *data, local int *scratch) {
    scratch[LOCAL_ID] = ID;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (ID == 40) data[0] = scratch[3]; // Here: work-item (40, 0, 0) loaded
    MENDED(barrier(CLK_LOCAL_MEM_FENCE));
    scratch[LOCAL_ID] = -1; // Here: work-item (3, 0, 0) stored
}

// Reports: a data race ... of tile
kernel void barrier_missing_between_turns(global int *data) {
    local int tile[64];
    for (int turn = 0; turn < 3; turn++) {
        tile[LOCAL_ID] = turn; // Here: stored
        barrier(CLK_LOCAL_MEM_FENCE);
        data[ID] += tile[63 - LOCAL_ID]; // Here: loaded
        MENDED(barrier(CLK_LOCAL_MEM_FENCE));
    }
}

// Reports: a data race ... at offset 20 of tile
kernel void barrier_without_the_local_flag(global int *data) {
    local int tile[64];
    tile[LOCAL_ID] = ID; // Here: work-item (5, 0, 0) stored
    barrier(EITHER(CLK_GLOBAL_MEM_FENCE, CLK_LOCAL_MEM_FENCE));
    if (ID == 40) data[0] = tile[5]; // Here: work-item (40, 0, 0) loaded
}

// Reports: a data race ... at offset 20 of data
kernel void barrier_without_the_global_flag(global int *data) {
    if (ID == 40) data[200] = data[5]; // Here: work-item (40, 0, 0) loaded
    barrier(CLK_LOCAL_MEM_FENCE MENDED(| CLK_GLOBAL_MEM_FENCE));
    data[ID] = 1; // Here: work-item (5, 0, 0) stored
}

// Reports: a data race ... at offset 20 of data
kernel void barrier_between_groups(global int *data) {
    data[ID] = 1; // Here: work-item (5, 0, 0) stored
    barrier(CLK_GLOBAL_MEM_FENCE);
    if (ID == 70) data[200] = data[EITHER(5, 65)]; // Here: work-item (70, 0, 0) loaded
}

// Reports: a data race ... at offset 0 of tile
kernel SUB_GROUPS_OF(8) void barrier_of_another_sub_group(global int *data) {
    local int tile[64];
    tile[LOCAL_ID] = ID; // Here: work-item (0, 0, 0) stored
    sub_group_barrier(CLK_LOCAL_MEM_FENCE);
    if (ID == EITHER(8, 7)) data[0] = tile[0]; // Here: work-item (8, 0, 0) loaded
}

// Reports: a data race ... at offset 8 of data
kernel void stores_in_one_group(global int *data) {
    if (GROUP == 0) data[2] = EITHER(ID, 7); // Here: work-item (0, 0, 0) stored; work-item (1, 0, 0) stored
}

// Reports: a data race ... at offset 8 of data
kernel void stores_in_two_groups(global int *data) {
    if (LOCAL_ID == 0) data[2] = EITHER(GROUP + 1, 7); // Here: work-item (0, 0, 0) stored; work-item (64, 0, 0) stored
}

// Checks: same-value-races
// Reports: a data race ... at offset 8 of data
kernel void equal_stores(global int *data) {
    if (ID < EITHER(2, 1)) data[2] = 7; // Here: work-item (0, 0, 0) stored; work-item (1, 0, 0) stored
}

// Reports: a data race ... at offset 5 of data
kernel void stores_to_one_byte(global int *data) {
    global char *bytes = (global char *)data;
    if (ID < 2) bytes[EITHER(5, 5 + ID)] = ID + 1; // Here: work-item (0, 0, 0) stored; work-item (1, 0, 0) stored
}

// Reports: a data race ... at offset 4 of data
kernel void stores_to_one_element_of_a_vector(global int *data) {
    global int4 *vector = (global int4 *)data;
    if (ID == 0) vector->y = 1; // Here: work-item (0, 0, 0) stored
    if (ID == 1) vector->EITHER(y, z) = 2; // Here: work-item (1, 0, 0) stored
}

// Reports: a data race ... at offset 0 of data
kernel void plain_increments(global int *data) {
    EITHER(data[0] += 1, atomic_inc(data)); // Here: stored; loaded
}

global int total;

// Reports: a data race ... at offset 0 of total
kernel void increments_of_a_program_variable(global int *data) {
    EITHER(total += 1, atomic_inc(&total)); // Here: stored; loaded
}

// Reports: a data race ... at offset 0 of count
kernel void atomic_after_a_plain_store(global int *data) {
    local int count;
    if (ID == 0) count = 0; // Here: work-item (0, 0, 0) stored
    MENDED(barrier(CLK_LOCAL_MEM_FENCE));
    if (ID == 9) atomic_dec(&count); // Here: work-item (9, 0, 0) wrote atomically
}

// Reports: a data race ... at offset 4 of data
kernel void plain_load_after_atomics(global int *data) {
    atomic_inc(data + GROUP); // Here: wrote atomically
    MENDED(barrier(CLK_GLOBAL_MEM_FENCE));
    if (ID == 127) data[2] = data[1]; // Here: work-item (127, 0, 0) loaded
}

// An exchange that fails only reads.
// Reports: a data race ... at offset 0 of data
kernel void exchange_beside_a_plain_load(global int *data) {
    if (ID == 0) data[1] = data[0]; // Here: work-item (0, 0, 0) loaded
    if (ID == 9) atomic_cmpxchg(data, EITHER(0, 9), 1); // Here: work-item (9, 0, 0) wrote atomically
}

// Reports: a data race ... at offset 0 of tile
kernel void load_before_a_copy_is_waited_for(global int *data) {
    local int tile[64];
    event_t copy = async_work_group_copy(tile, data, 64, 0); // Here: an asynchronous copy of the group of ... stored
    MENDED(wait_group_events(1, &copy));
    data[128 + ID] = tile[0]; // Here: loaded
    FAULTY(wait_group_events(1, &copy));
}

// Reports: a data race ... at offset 20 of tile
kernel void copy_of_what_is_still_stored(global int *data) {
    local int tile[64];
    tile[LOCAL_ID] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (ID == 9) tile[5] = 1; // Here: work-item (9, 0, 0) stored
    MENDED(barrier(CLK_LOCAL_MEM_FENCE));
    event_t copy = async_work_group_copy(data + 64 * GROUP, tile, 64, 0); // Here: an asynchronous copy ... loaded
    wait_group_events(1, &copy);
}
