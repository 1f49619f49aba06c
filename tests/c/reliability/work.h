// One job for each API, from source to a checked result. Each gives the first status that is no success, and tidies up.

#include <stdint.h>

int hsa_work(void);
int opencl_work(void);

// Called before each of their steps.
extern void (*before_step)(void);

#define STEP(call)                                                                                                     \
    do {                                                                                                               \
        if (before_step) before_step();                                                                                \
        if ((status = (call))) goto end;                                                                               \
    } while (0)

// Both divide this many ones by three, to nearest. The bits are compared, so that the jobs do no arithmetic themselves.
enum { ITEMS = 1 << 18, ONE = 0x3f800000, MINUS_ONE = (int)0xbf800000, MINUS_THIRD = (int)0xbeaaaaab };

// Starts the driver, which the loader would not try again.
void opencl_start(void);
// Gives each kind of the driver's threads something to do, and waits for it. It prints "printed 7".
void opencl_use_every_thread(void);
// The global memory and the largest allocation, in MiB.
void opencl_print_sizes(void);
// These leave a kernel in flight.
void hsa_begin_endless_kernel(void);
void opencl_begin_kernels(void);
// For a child that is forked after one of those.
void hsa_leave_inherited(void);
void opencl_leave_inherited(void);
