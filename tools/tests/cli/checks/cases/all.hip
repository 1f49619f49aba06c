// AMD's machine code has no variables, so reports name an argument by its place, or else the memory.

#include "forms.h"
#include <hip/hip_runtime.h>

#define KERNEL extern "C" __global__ void
#define LOCAL_ID int(threadIdx.x)
#define GROUP int(blockIdx.x)
#define ID (64 * GROUP + LOCAL_ID)

#define STORE(flag, value, order) __hip_atomic_store(flag, value, order, __HIP_MEMORY_SCOPE_AGENT)
#define AWAIT(flag, order) while (!__hip_atomic_load(flag, order, __HIP_MEMORY_SCOPE_AGENT)) continue

// Reports: a data race ... at offset 20 of group memory
KERNEL missing_barrier(int *data, int *unset) {
    __shared__ int tile[64];
    tile[LOCAL_ID] = ID; // Here: work-item (5, 0, 0) stored
    MENDED(__syncthreads());
    if (ID == 40) data[0] = tile[5]; // Here: work-item (40, 0, 0) loaded
}

// Reports: a data race ... of group memory
KERNEL barrier_missing_between_turns(int *data, int *unset) {
    __shared__ int tile[64];
#pragma nounroll
    for (int turn = 0; turn < 3; turn++) {
        tile[LOCAL_ID] = turn; // Here: stored
        __syncthreads();
        data[ID] += tile[63 - LOCAL_ID]; // Here: loaded
        MENDED(__syncthreads());
    }
}

// Reports: a data race ... of group memory
KERNEL lockstep_in_group_memory(int *data, int *unset) {
    __shared__ volatile int tile[64];
    tile[LOCAL_ID] = 0;
    __syncthreads();
    tile[LOCAL_ID] = ID; // Here: stored
    data[ID] = tile[LOCAL_ID ^ EITHER(32, 31)]; // Here: loaded
}

// Reports: a data race ... of group memory
KERNEL exchange_with_a_wave_barrier(int *data, int *unset) {
    __shared__ int tile[64];
    tile[LOCAL_ID] = 0;
    __syncthreads();
    tile[LOCAL_ID] = ID; // Here: stored
    __builtin_amdgcn_wave_barrier();
    data[ID] = tile[LOCAL_ID ^ EITHER(32, 31)]; // Here: loaded
}

// Reports: a data race ... at offset 20 of argument
KERNEL lockstep_in_global_memory(int *data, int *unset) {
    data[ID] = ID; // Here: work-item (5, 0, 0) stored
    __builtin_amdgcn_wave_barrier();
    if (ID == EITHER(32, 31)) data[200] = data[5] + 1; // Here: work-item (32, 0, 0) loaded
}

// Reports: a data race ... at offset 8 of argument
KERNEL stores_in_one_wave(int *data, int *unset) {
    if (ID < 2) data[2] = EITHER(ID + 1, 7); // Here: work-item (0, 0, 0) stored; work-item (1, 0, 0) stored
}

// Reports: a data race ... at offset 8 of argument
KERNEL stores_in_two_groups(int *data, int *unset) {
    if (LOCAL_ID == 0) data[2] = EITHER(GROUP + 1, 7); // Here: work-item (0, 0, 0) stored; work-item (64, 0, 0) stored
}

// Checks: same-value-races
// Reports: a data race ... at offset 8 of argument
KERNEL equal_stores(int *data, int *unset) {
    if (EITHER(LOCAL_ID, ID) == 0) data[2] = 7; // Here: work-item (0, 0, 0) stored; work-item (64, 0, 0) stored
}

// Reports: a data race ... at offset 0 of argument
KERNEL plain_increments(int *data, int *unset) {
    EITHER(data[0] += 1, atomicAdd(data, 1)); // Here: stored
}

// Reports: a data race ... at offset 20 of argument
KERNEL barrier_between_groups(int *data, int *unset) {
    data[ID] = 1; // Here: work-item (5, 0, 0) stored
    __syncthreads();
    if (ID == 100) data[200] = data[EITHER(5, 65)]; // Here: work-item (100, 0, 0) loaded
}

// Reports: a data race ... at offset 8 of argument
KERNEL missing_release(int *data, int *unset) {
    if (ID == 0) {
        data[2] = 5; // Here: work-item (0, 0, 0) stored
        STORE(data + 100, 1, EITHER(__ATOMIC_RELAXED, __ATOMIC_RELEASE));
    } else if (ID == 64) {
        AWAIT(data + 100, __ATOMIC_ACQUIRE);
        data[3] = data[2]; // Here: work-item (64, 0, 0) loaded
    }
}

// The last group to finish reads the other's result.
// Reports: a data race
KERNEL missing_threadfence(int *data, int *unset) {
    if (LOCAL_ID != 0) return;
    data[1 + GROUP] = 5; // Here: stored
    MENDED(__threadfence());
    if (atomicAdd(data, 1) == 0) return;
    __threadfence();
    data[3] = data[2 - GROUP]; // Here: loaded
}

// Reports: a data race ... at offset 8 of argument
KERNEL load_before_the_end_of_a_chain(int *data, int *unset) {
    if (ID == 0) {
        data[2] = 5; // Here: work-item (0, 0, 0) stored
        STORE(data + 100, 1, __ATOMIC_RELEASE);
    }
    FAULTY(if (ID == 100) data[3] = data[2]); // Here: work-item (100, 0, 0) loaded
    if (ID == 64) {
        AWAIT(data + 100, __ATOMIC_ACQUIRE);
        STORE(data + 101, 1, __ATOMIC_RELEASE);
    }
    if (ID == 100) {
        AWAIT(data + 101, __ATOMIC_ACQUIRE);
        MENDED(data[3] = data[2]);
    }
}

// Reports: a data race ... at offset 8 of argument
KERNEL update_outside_a_lock(int *data, int *unset) {
    if (LOCAL_ID % 32 != 0) return;
    FAULTY(data[2] += 1); // Here: stored
    while (atomicCAS(data, 0, 1));
    __threadfence();
    data[EITHER(3, 2)] += 1;
    __threadfence();
    atomicExch(data, 0);
}

// Reports: an uninitialized value ... of private memory
KERNEL private_array(int *data, int *unset) {
    int table[64];
    for (int i = 0; i < data[200] + EITHER(3, 4); i++) table[i] = i;
    data[ID] = table[3 + data[201]] + 1; // Here: loaded it; stored it to
}

// Reports: an uninitialized value ... from offset 252 of group memory
KERNEL group_at_a_branch(int *data, int *unset) {
    __shared__ int tile[64];
    if (LOCAL_ID < EITHER(63, 64)) tile[LOCAL_ID] = ID;
    __syncthreads();
    if (tile[63] > 0) data[ID] = 1; // Here: loaded it; branched on it
}

// Reports: an uninitialized value ... from offset 0 of group memory
KERNEL group_through_an_atomic_counter(int *data, int *unset) {
    __shared__ int count;
    MENDED(if (LOCAL_ID == 0) count = 0);
    __syncthreads();
    atomicAdd(&count, 1);
    __syncthreads();
    data[ID] = count; // Here: stored it to
}

// Reports: an uninitialized value ... from offset 20 of argument
KERNEL global_in_an_address(int *data, int *unset) {
    MENDED(unset[ID] = 1);
    __syncthreads();
    if (ID == 5) data[unset[ID] & 63] = 1; // Here: loaded it; used it in an address
}

// Reports: an uninitialized value ... from offset 20 of argument
KERNEL global_that_is_copied_or_added_to(int *data, int *unset) {
    if (ID == 5) data[ID] = unset[ID] FAULTY(+ 1); // Here: loaded it; stored it to offset 20 of
}

struct Fields {
    unsigned low : 3, high : 7;
};

// Reports: an uninitialized value ... of group memory
KERNEL bit_field_in_group_memory(int *data, int *unset) {
    __shared__ Fields fields[64];
    fields[LOCAL_ID].low = ID;
    __syncthreads();
    if (fields[63 - LOCAL_ID].EITHER(high, low) == 5) data[ID] = 1; // Here: branched on it
}

// Reports: an uninitialized value ... from offset 128 of argument
KERNEL global_beside_stored_bytes(int *data, int *unset) {
    char *bytes = (char *)unset;
    bytes[ID] = ID;
    __syncthreads();
    if (ID == 5) data[0] = bytes[EITHER(128, 40)] * 3; // Here: stored it to offset 0 of
}

// The compiler loads the neighbour in any case.
// Reports: an uninitialized value ... from offset 256 of group memory
KERNEL operand_that_is_selected(int *data, int *unset) {
    __shared__ int tile[65];
    tile[LOCAL_ID] = ID;
    __syncthreads();
    int own = tile[LOCAL_ID], neighbour = tile[LOCAL_ID + 1]; // Here: loaded it
    data[ID] = LOCAL_ID < EITHER(64, 63) ? own + neighbour : own; // Here: stored it to
}

struct alignas(8) Padded {
    char tag;
    int value;
};

// Reports: an uninitialized value ... from offset 4 of group memory
KERNEL member_beside_padding(int *data, int *unset) {
    __shared__ Padded items[64];
    items[LOCAL_ID].tag = 1;
    MENDED(items[LOCAL_ID].value = 2);
    __syncthreads();
    ((Padded *)unset)[ID] = items[63 - LOCAL_ID];
    if (ID == 0 && items[0].value == 9) data[0] = 1; // Here: branched on it
}

// Reports: a shuffle from an inactive lane
KERNEL shuffle_from_an_inactive_lane(int *data, int *unset) {
    if (LOCAL_ID < 16) data[ID] = __shfl_xor(ID, EITHER(16, 1)); // Here: stored it to
}

// Reports: a queue has stopped ... outside the group segment of 256 bytes
KERNEL past_group_memory(int *data, int *unset) {
    __shared__ int tile[64];
    tile[LOCAL_ID FAULTY(+ 1)] = ID; // Here: stored 4 bytes at offset 256
    __syncthreads();
    data[ID] = tile[63 - LOCAL_ID];
}

// Reports: a queue has stopped ... past the end of a buffer of 1024 bytes (offset 1024 of argument
KERNEL past_a_buffer(int *data, int *unset) {
    data[ID + EITHER(129, 128)] = 1; // Here: work-item (127, 0, 0) ... stored 4 bytes
}

// Reports: a queue has stopped ... which is misaligned
KERNEL misaligned_atomic(int *data, int *unset) {
    atomicAdd((int *)((char *)data + EITHER(2, 4)), 1); // Here: made an atomic access to 4 bytes
}
