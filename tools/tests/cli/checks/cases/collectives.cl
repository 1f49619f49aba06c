// What all work-items of a group or a sub-group have to do alike.

#include "opencl.h"

// Reports: a divergent collective call ... which all work-items of a group have to make alike
kernel void copies_of_different_lengths(global int *data, local int *scratch) {
    int length = EITHER(ID == 9 ? 32 : 64, 64);
    event_t copy = async_work_group_copy(scratch, data, length, 0); // Here: (9, 0, 0) called it with other arguments
    wait_group_events(1, &copy);
}

// Reports: a divergent collective call
kernel void copies_from_different_places(global int *data, local int *scratch) {
    global int *from = data + EITHER(LOCAL_ID, GROUP);
    event_t copy = async_work_group_copy(scratch, from, 64, 0); // Here: called it with other arguments
    wait_group_events(1, &copy);
}

// Reports: a divergent collective call
kernel void copies_with_different_strides(global int *data, local int *scratch) {
    int stride = 1 + EITHER(LOCAL_ID % 2, GROUP);
    event_t copy = async_work_group_strided_copy(scratch, data, 64, stride, 0); // Here: called it with other arguments
    wait_group_events(1, &copy);
}

// Reports: a divergent collective call
kernel void copies_in_two_branches(global int *data, local int *scratch) {
    event_t copy;
    if (EITHER(ID, GROUP) == 0) {
        copy = async_work_group_copy(scratch, data, 64, 0); // Here: work-item (0, 0, 0) called it
    } else {
        copy = async_work_group_copy(scratch, data, 64, 0); // Here: work-item (1, 0, 0) called another
    }
    wait_group_events(1, &copy);
}

// Reports: an asynchronous copy ... which no wait_group_events waits for
kernel void copy_that_is_never_waited_for(global int *data, local int *scratch) {
    event_t copy = async_work_group_copy(scratch, data, 64, 0); // Here: started it
    MENDED(wait_group_events(1, &copy));
}

// Reports: an asynchronous copy ... which no wait_group_events waits for
kernel void second_copy_with_an_event_of_its_own(global int *data, local int *scratch) {
    event_t first = async_work_group_copy(scratch, data, 32, 0);
    async_work_group_copy(scratch + 32, data, 32, EITHER(0, first)); // Here: started it
    wait_group_events(1, &first);
}

// Reports: a wait for an invalid event ... which no asynchronous copy has given
kernel void invalid_event(global int *data, local int *scratch) {
    event_t copy = 0;
    MENDED(copy = async_work_group_copy(scratch, data, 64, 0));
    wait_group_events(1, &copy); // Here: waited
}

// Reports: a queue has stopped ... a barrier that only 32 of its group's 64 work-items reached
kernel void barrier_for_half_a_group(global int *data) {
    if (ID < EITHER(32, 64)) barrier(CLK_LOCAL_MEM_FENCE); // Here: waits at a barrier
}

// Reports: a queue has stopped ... only 32 of its group's 64 work-items reached
kernel void reduction_for_half_a_group(global int *data) {
    if (ID < EITHER(32, 64)) data[ID] = work_group_reduce_add(ID); // Here: waits at
}

// Reports: a divergent collective call
kernel void broadcast_from_different_work_items(global int *data) {
    data[ID] = work_group_broadcast(ID, EITHER(LOCAL_ID % 2, GROUP)); // Here: called it with other arguments
}

// Reports: a divergent collective call ... which only the lanes 0xf of a sub-group make
kernel SUB_GROUPS_OF(8) void reduction_for_half_a_sub_group(global int *data) {
    if (LANE < 4) data[ID] = EITHER(sub_group_reduce_add, sub_group_non_uniform_reduce_add)(ID); // Here: called it
}

// Reports: a divergent collective call ... which only the lanes 0xf of a sub-group make
kernel SUB_GROUPS_OF(8) void barrier_for_half_a_sub_group(global int *data) {
    if (ID < EITHER(4, 8)) sub_group_barrier(CLK_LOCAL_MEM_FENCE); // Here: called it
}

// Reports: a divergent collective call ... names both lane 0 and lane 1
kernel SUB_GROUPS_OF(8) void broadcast_from_different_lanes(global int *data) {
    data[ID] = EITHER(sub_group_broadcast, sub_group_shuffle)(ID, LANE % 2); // Here: called it
}

// Reports: a shuffle from an inactive lane
kernel SUB_GROUPS_OF(8) void shuffle_from_an_inactive_lane(global int *data) {
    if (LANE >= 4) return;
    int other = sub_group_shuffle_xor(ID, EITHER(4, 1)); // Here: shuffled
    data[ID] = other; // Here: stored it to
}

// Reports: a shuffle from an inactive lane
kernel SUB_GROUPS_OF(8) void shuffle_whose_result_one_lane_has_to_drop(global int *data) {
    if (LANE >= 4) return;
    int next = sub_group_shuffle_down(ID, 1); // Here: shuffled
    if (LANE < EITHER(4, 3) && next > 0) data[ID] = 1; // Here: branched on it
}
