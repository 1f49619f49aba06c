// Values that nobody has set.

#include "opencl.h"

typedef struct {
    char tag;
    int value;
} Padded;

typedef struct {
    int used, spare;
} Pair;

// Reports: an uninitialized value ... from offset 0 of [limit]
kernel void private_at_a_branch(global int *data) {
    int limit MENDED(= 3); // Here: [declared it]
    if (ID < limit) data[ID] = 1; // Here: branched on it
}

// Reports: an uninitialized value ... from offset 0 of [index]
kernel void private_in_an_address(global int *data) {
    int index MENDED(= 3); // Here: [declared it]
    data[128 + ID] = data[index & 63]; // Here: used it in an address
}

// An optimizer may assume that the variable is 1.
// Reports: an uninitialized value ... from offset 0 of [result]
kernel void private_that_one_path_sets(global int *data) {
    int result; // Here: [declared it]
    if (ID != EITHER(70, 200)) result = 1;
    data[ID] = result; // Here: work-item (70, 0, 0) stored it to offset 280 of data
}

// Reports: an uninitialized value ... from offset 0 of [sum]
kernel void private_sum_of_floats(global int *data) {
    float sum MENDED(= 0); // Here: [declared it]
    for (int i = 0; i < 4; i++) sum += sqrt((float)i);
    data[ID] = sum; // Here: stored it to
}

// Reports: an uninitialized value ... from offset 12 of [table]
kernel void private_array(global int *data) {
    int table[8];
    for (int i = 0; i < EITHER(3, 4); i++) table[i] = i;
    data[ID] = table[3 + data[ID]]; // Here: loaded it; stored it to
}

// Not in SPIR-V: it declares all of a function's variables at the start.
// Reports: an uninitialized value ... from offset 0 of found
kernel void private_declared_in_a_loop(global int *data) {
    for (int turn = 0; turn < 2; turn++) {
        int found; // Here: declared it
        if (turn < EITHER(1, 2)) found = 1;
        data[ID] += found; // Here: stored it to
    }
}

__attribute__((noinline)) int twice(int number) { return 2 * number; }

// Reports: an uninitialized value ... from offset 0 of [number]
kernel void private_through_a_call(global int *data) {
    int number MENDED(= 3); // Here: [declared it]
    data[ID] = twice(number); // Here: stored it to
}

void halve_if_even(int number, int *result) {
    if (number % 2 == 0) *result = number / 2;
}

// Reports: an uninitialized value ... from offset 0 of [result]
kernel void private_that_a_callee_leaves(global int *data) {
    int result; // Here: [declared it]
    halve_if_even(ID MENDED(* 2), &result);
    data[ID] = result; // Here: stored it to
}

// Reports: an uninitialized value ... from offset 4 of [pair]
kernel void member_of_a_copy(global int *data) {
    Pair pair;
    pair.used = 1;
    Pair copy = pair;
    data[ID] = copy.EITHER(spare, used); // Here: stored it to
}

// Reports: an uninitialized value ... from offset 4 of [item]
kernel void member_beside_padding(global int *data) {
    Padded item;
    item.tag = 1;
    MENDED(item.value = 2);
    ((global Padded *)data)[ID] = item;
    if (item.value == 9) data[2 * ID] = 0; // Here: branched on it
}

// OpenCL C has no bit fields, so programs mask.
// Reports: an uninitialized value ... from offset 0 of [bits]
kernel void bits_beside_those_that_are_set(global int *data) {
    uint bits; // Here: [declared it]
    bits = bits & ~0xf0u | (ID & 15) << 4;
    data[ID] = bits >> EITHER(5, 4) & 15; // Here: stored it to
}

// Reports: an uninitialized value ... from offset 8 of [vector]
kernel void lane_of_a_vector(global int *data) {
    int4 vector;
    vector.xy = (int2)(ID, 1);
    int4 doubled = vector * 2;
    data[ID] = doubled.x + doubled.EITHER(z, y); // Here: stored it to
}

// Reports: an uninitialized value ... from offset 8 of [vector]
kernel void vector_of_three(global int *data) {
    int3 vector;
    vector.xy = (int2)(ID, 1);
    MENDED(vector.z = 2);
    if (ID < 64) ((global int3 *)data)[ID] = vector; // Here: stored it to
}

// Reports: an uninitialized value ... from offset 0 of [other]
kernel void operand_that_is_selected(global int *data) {
    int other; // Here: [declared it]
    data[ID] = select(ID, other, data[ID] == EITHER(0, 1)); // Here: stored it to
}

// Reports: an uninitialized value ... from offset 0 of [first]
kernel void private_that_is_broadcast(global int *data) {
    int first; // Here: [declared it]
    if (LOCAL_ID == 0) first = 5;
    data[ID] = work_group_broadcast(first, EITHER(1, 0)); // Here: stored it to
}

// Reports: an uninitialized value ... from offset 252 of tile
kernel void group_at_a_branch(global int *data) {
    local int tile[64];
    if (LOCAL_ID < EITHER(63, 64)) tile[LOCAL_ID] = ID;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (tile[63] > 0) data[ID] = 1; // Here: loaded it; branched on it
}

// Reports: an uninitialized value ... from offset 8 of scratch
kernel void group_in_an_address(global int *data, local int *scratch) {
    if (LOCAL_ID == 0) scratch[EITHER(1, 2)] = 3;
    barrier(CLK_LOCAL_MEM_FENCE);
    int index = scratch[2]; // Here: loaded it
    data[128 + ID] = data[index & 63]; // Here: used it in an address
}

// Reports: an uninitialized value ... from offset 0 of first
kernel void group_that_only_an_earlier_group_set(global int *data) {
    local int first;
    if (EITHER(ID, LOCAL_ID) == 0) first = 3;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (LOCAL_ID == 1) data[ID] = first; // Here: work-item (65, 0, 0) stored it to offset 260 of data
}

// Reports: an uninitialized value ... from offset 0 of count
kernel void group_through_an_atomic_counter(global int *data) {
    local int count;
    MENDED(if (LOCAL_ID == 0) count = 0);
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_inc(&count); // Here: loaded it
    barrier(CLK_LOCAL_MEM_FENCE);
    data[ID] = count; // Here: stored it to
}

// Reports: an uninitialized value ... from offset 20 of unset
kernel void global_at_a_branch(global int *data, global int *unset) {
    if (ID != 5) return;
    MENDED(unset[ID] = 1);
    if (unset[ID] > 0) data[0] = 1; // Here: work-item (5, 0, 0) loaded it; work-item (5, 0, 0) branched on it
}

// Reports: an uninitialized value ... from offset 20 of unset
kernel void global_in_an_address(global int *data, global int *unset) {
    if (ID != 5) return;
    MENDED(unset[ID] = 1);
    data[unset[ID] & 63] = 1; // Here: loaded it; used it in an address
}

// Reports: an uninitialized value ... from offset 20 of unset
kernel void global_that_is_added_to(global int *unset) {
    if (ID == 5) unset[ID] EITHER(+=, =) 1; // Here: loaded it; stored it to offset 20 of unset
}

// Reports: an uninitialized value ... from offset 12 of data
kernel void global_in_a_copied_structure(global int *data, global int *unset) {
    if (ID != 0) return;
    unset[0] = 1;
    ((global Pair *)data)[1] = *(global Pair *)unset;
    if (data[EITHER(3, 2)]) data[0] = 1; // Here: loaded it; branched on it
}

// Reports: an uninitialized value ... from offset 4 of unset
kernel void global_beside_an_element_of_a_vector(global int *data, global int *unset) {
    global int4 *vectors = (global int4 *)unset;
    if (ID != 0) return;
    vectors[ID].x = 1;
    data[0] = vectors[ID].EITHER(y, x) + 1; // Here: loaded it; stored it to offset 0 of data
}

// Reports: an uninitialized value ... from offset 5 of unset
kernel void global_beside_stored_bytes(global int *data, global int *unset) {
    global uchar *bytes = (global uchar *)unset;
    if (ID < 4) bytes[ID] = 0xa7;
    barrier(CLK_GLOBAL_MEM_FENCE);
    if (ID == 0) data[0] = bytes[EITHER(5, 0)] + unset[0]; // Here: loaded it; stored it to offset 0 of data
}

// Reports: an uninitialized value ... from offset 64 of unset
kernel void global_right_behind_stored_bytes(global int *data, global int *unset) {
    global uchar *bytes = (global uchar *)unset;
    if (ID < 64) bytes[ID] = 1;
    barrier(CLK_GLOBAL_MEM_FENCE);
    if (ID == 0) data[0] = bytes[EITHER(64, 63)] + 1; // Here: loaded it; stored it to offset 0 of data
}

// Reports: an uninitialized value ... from offset 0 of unset
kernel void global_through_an_atomic_counter(global int *data, global int *unset) {
    if (ID != 0) return;
    MENDED(atomic_xchg(unset, 0));
    data[atomic_inc(unset) & 63] = 1; // Here: loaded it; stored it to offset 0 of unset
}
