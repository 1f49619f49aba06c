// Races that an atomic's order or scope mends. A work-item only waits for one in an earlier group, or in its own.

#include "opencl.h"

#define RELAXED memory_order_relaxed
#define ACQUIRE memory_order_acquire
#define RELEASE memory_order_release
#define DEVICE memory_scope_device
#define WORK_GROUP memory_scope_work_group

#define RAISE(flag, order, scope) atomic_store_explicit(flag, 1, order, scope)
#define AWAIT(flag, order, scope) while (!atomic_load_explicit(flag, order, scope))
#define FENCE(order, scope) atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, order, scope)

// Reports: a data race ... at offset 8 of data
kernel void missing_release(global int *data, global atomic_int *flags) {
    if (ID == 0) {
        data[2] = 5; // Here: work-item (0, 0, 0) stored
        RAISE(flags, EITHER(RELAXED, RELEASE), DEVICE);
    } else if (ID == 64) {
        AWAIT(flags, ACQUIRE, DEVICE);
        data[3] = data[2]; // Here: work-item (64, 0, 0) loaded
    }
}

// Reports: a data race ... at offset 8 of data
kernel void missing_acquire(global int *data, global atomic_int *flags) {
    if (ID == 0) {
        data[2] = 5; // Here: work-item (0, 0, 0) stored
        atomic_store(flags, 1);
    } else if (ID == 64) {
        AWAIT(flags, EITHER(RELAXED, memory_order_seq_cst), DEVICE);
        data[3] = data[2]; // Here: work-item (64, 0, 0) loaded
    }
}

// Reports: a data race ... at offset 0 of message
kernel void missing_acquire_in_a_group(global int *data) {
    local int message;
    local atomic_int flag;
    if (LOCAL_ID == 0) atomic_init(&flag, 0);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (ID == 40) {
        message = 5; // Here: work-item (40, 0, 0) stored
        RAISE(&flag, RELEASE, WORK_GROUP);
    } else if (ID == 0) {
        AWAIT(&flag, EITHER(RELAXED, ACQUIRE), WORK_GROUP);
        data[0] = message; // Here: work-item (0, 0, 0) loaded
    }
}

// Reports: a data race ... at offset 8 of data
kernel void store_after_the_release(global int *data, global atomic_int *flags) {
    if (ID == 0) {
        FAULTY(RAISE(flags, RELEASE, DEVICE));
        data[2] = 5; // Here: work-item (0, 0, 0) stored
        MENDED(RAISE(flags, RELEASE, DEVICE));
    } else if (ID == 64) {
        AWAIT(flags, ACQUIRE, DEVICE);
        data[3] = data[2]; // Here: work-item (64, 0, 0) loaded
    }
}

// Reports: a data race ... at offset 8 of data
kernel void acquire_of_another_flag(global int *data, global atomic_int *flags) {
    if (ID == 0) {
        RAISE(flags + 1, RELEASE, DEVICE);
        data[2] = 5; // Here: work-item (0, 0, 0) stored
        RAISE(flags, RELEASE, DEVICE);
    } else if (ID == 64) {
        AWAIT(flags + EITHER(1, 0), ACQUIRE, DEVICE);
        data[3] = data[2]; // Here: work-item (64, 0, 0) loaded
    }
}

// Reports: a data race ... at offset 8 of data
kernel void acquire_by_another_work_item(global int *data, global atomic_int *flags) {
    if (ID == 5) {
        data[2] = 5; // Here: work-item (5, 0, 0) stored
        RAISE(flags, RELEASE, DEVICE);
    }
    if (ID == EITHER(6, 40)) AWAIT(flags, ACQUIRE, DEVICE);
    if (ID == 40) data[3] = data[2]; // Here: work-item (40, 0, 0) loaded
}

// Reports: a data race ... at offset 8 of data
kernel void acquire_before_the_release(global int *data, global atomic_int *flags) {
    atomic_fetch_add(flags, 1);
    barrier(CLK_GLOBAL_MEM_FENCE);
    if (ID == 5) data[2] = 5; // Here: work-item (5, 0, 0) stored
    MENDED(barrier(CLK_GLOBAL_MEM_FENCE));
    if (ID == 40) data[3] = data[2]; // Here: work-item (40, 0, 0) loaded
    atomic_fetch_add(flags, 1);
}

// Reports: a data race ... at offset 8 of data
kernel void missing_release_fence(global int *data, global atomic_int *flags) {
    if (ID == 0) {
        data[2] = 5; // Here: work-item (0, 0, 0) stored
        MENDED(FENCE(RELEASE, DEVICE));
        RAISE(flags, RELAXED, DEVICE);
    } else if (ID == 64) {
        AWAIT(flags, RELAXED, DEVICE);
        FENCE(ACQUIRE, DEVICE);
        data[3] = data[2]; // Here: work-item (64, 0, 0) loaded
    }
}

// Reports: a data race ... at offset 8 of data
kernel void acquire_fence_before_the_wait(global int *data, global atomic_int *flags) {
    if (ID == 0) {
        data[2] = 5; // Here: work-item (0, 0, 0) stored
        RAISE(flags, RELEASE, DEVICE);
    } else if (ID == 64) {
        FAULTY(FENCE(ACQUIRE, DEVICE));
        AWAIT(flags, RELAXED, DEVICE);
        MENDED(FENCE(ACQUIRE, DEVICE));
        data[3] = data[2]; // Here: work-item (64, 0, 0) loaded
    }
}

// Reports: a data race ... at offset 8 of data
kernel void fence_for_the_other_memory(global int *data, global atomic_int *flags) {
    if (ID == 0) {
        data[2] = 5; // Here: work-item (0, 0, 0) stored
        atomic_work_item_fence(EITHER(CLK_LOCAL_MEM_FENCE, CLK_GLOBAL_MEM_FENCE), RELEASE, DEVICE);
        RAISE(flags, RELAXED, DEVICE);
    } else if (ID == 64) {
        AWAIT(flags, ACQUIRE, DEVICE);
        data[3] = data[2]; // Here: work-item (64, 0, 0) loaded
    }
}

// The last group to finish reads the other's result, as programs did before OpenCL had a memory model.
// Reports: a data race ... of data
kernel void missing_mem_fence(global int *data) {
    if (LOCAL_ID != 0) return;
    data[1 + GROUP] = 5; // Here: stored
    MENDED(mem_fence(CLK_GLOBAL_MEM_FENCE));
    if (atomic_inc(data) == 1) data[3] = data[2 - GROUP]; // Here: loaded
}

// Reports: a data race ... at offset 8 of data
kernel void chain_over_two_flags(global int *data, global atomic_int *flags) {
    if (ID == 0) {
        data[2] = 5; // Here: work-item (0, 0, 0) stored
        RAISE(flags, RELEASE, DEVICE);
    } else if (ID == 64) {
        AWAIT(flags, ACQUIRE, DEVICE);
        RAISE(flags + 1, EITHER(RELAXED, RELEASE), DEVICE);
    } else if (ID == 100) {
        AWAIT(flags + 1, ACQUIRE, DEVICE);
        data[3] = data[2]; // Here: work-item (100, 0, 0) loaded
    }
}

// One work-item of each group speaks for all.
// Reports: a data race ... at offset 8 of data
kernel void chain_over_barriers(global int *data, global atomic_int *flags) {
    if (ID == 9) data[2] = 5; // Here: work-item (9, 0, 0) stored
    barrier(CLK_GLOBAL_MEM_FENCE);
    if (ID == 0) RAISE(flags, RELEASE, DEVICE);
    if (ID == 64) AWAIT(flags, ACQUIRE, DEVICE);
    barrier(EITHER(CLK_LOCAL_MEM_FENCE, CLK_GLOBAL_MEM_FENCE));
    if (ID == 100) data[3] = data[2]; // Here: work-item (100, 0, 0) loaded
}

// Reports: a data race ... at offset 8 of data
kernel void lock_without_a_release(global int *data, global atomic_int *flags) {
    if (LOCAL_ID % 32 != 0) return;
    while (atomic_exchange_explicit(flags, 1, ACQUIRE, DEVICE));
    data[2] += 1; // Here: stored; loaded
    atomic_store_explicit(flags, 0, EITHER(RELAXED, RELEASE), DEVICE);
}

// Reports: a data race ... at offset 8 of data
kernel void lock_without_an_acquire(global int *data, global atomic_int *flags) {
    if (LOCAL_ID % 32 != 0) return;
    int old = 0;
    while (!atomic_compare_exchange_weak_explicit(flags, &old, 1, EITHER(RELAXED, ACQUIRE), RELAXED)) old = 0;
    data[2] += 1; // Here: stored; loaded
    atomic_store_explicit(flags, 0, RELEASE, DEVICE);
}

// Not in SPIR-V: translators give OpenCL 1's `mem_fence` this very scope.
// Reports: a data race ... at offset 8 of data
kernel void fence_of_a_work_group_between_groups(global int *data, global atomic_int *flags) {
    if (ID == 0) {
        data[2] = 5; // Here: work-item (0, 0, 0) stored
        FENCE(RELEASE, EITHER(WORK_GROUP, DEVICE));
        RAISE(flags, RELAXED, DEVICE);
    } else if (ID == 64) {
        AWAIT(flags, ACQUIRE, DEVICE);
        data[3] = data[2]; // Here: work-item (64, 0, 0) loaded
    }
}

// Not in SPIR-V: translators give OpenCL 1's atomics this very order and scope.
// Reports: a data race ... at offset 0 of flags
kernel void atomics_of_a_work_group_between_groups(global atomic_int *flags) {
    atomic_fetch_add_explicit(flags MENDED(+ GROUP), 1, RELAXED, WORK_GROUP); // Here: wrote atomically
}
