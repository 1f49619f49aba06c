// Kernels for gfx1030, which reach what a runtime has to lay out for them. They need none of AMD's libraries.

typedef unsigned int uint;
typedef unsigned long ulong;

#define ID (__builtin_amdgcn_workgroup_id_x() * 64 + __builtin_amdgcn_workitem_id_x())

global int counts[4] = {1, 2, 3, 4};
global int *global last_count = &counts[3];
global long zeros[1000];
constant int primes[4] = {2, 3, 5, 7};
extern global int outside;

kernel void use_variables(global int *out, int factor) {
    out[ID] = factor * primes[ID % 4] + *last_count + outside;
}

// Copies words of the packet and of the queue.
kernel void look_around(global uint *out) {
    out[ID] = ((constant uint *)__builtin_amdgcn_dispatch_ptr())[ID % 16];
#if VERSION == 4
    constant uint *queue = (constant uint *)__builtin_amdgcn_queue_ptr();
#else
    constant uint *queue = ((constant uint *constant *)__builtin_amdgcn_implicitarg_ptr())[25];
#endif
    out[64 + ID] = queue[ID];
}

typedef struct {
    long kind, value;
    global ulong *mailbox;
    uint event_id;
} signal_t;

// Adds to one signal as AMD's device library does, and then waits for the host to answer through another.
kernel void call_host(global signal_t *call, volatile global signal_t *answer) {
    __atomic_fetch_add(&call->value, 1, __ATOMIC_SEQ_CST);
    if (call->mailbox) {
        *call->mailbox = call->event_id;
        __builtin_amdgcn_s_sendmsg(1, __builtin_amdgcn_readfirstlane(call->event_id) & 0xff);
    }
    while (__atomic_load_n(&answer->value, __ATOMIC_SEQ_CST) == 0) __builtin_amdgcn_s_sleep(1);
}

kernel void give_up(void) {
    __builtin_trap();
}

#ifndef WITHOUT_IMAGES
kernel void sample_an_image(void) {
    __asm__ volatile("image_sample v[0:3], v[0:1], s[0:7], s[8:11] dmask:0xf dim:SQ_RSRC_IMG_2D" ::: "v0", "v1", "v2", "v3");
}
#endif
