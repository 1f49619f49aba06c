// The packets for long grids that the agent refuses. The OpenCL driver's tests send those that it takes.

#include "code.h"
#include <hsa/hsa_ven_gangway.h>

int main(void) {
    start();
    hsa_executable_t executable = load(finalize("dispatch.brig"));
    OK(hsa_executable_freeze(executable, NULL));
    uint32_t word = 0, *words = &word;
    hsa_kernel_dispatch_packet_t good = dispatch(executable, "&count", 1, 1, &words);

    hsa_ven_gangway_long_dispatch_packet_t longer;
    _Static_assert(sizeof longer == sizeof good, "it is a packet");
    memcpy(&longer, &good, sizeof longer);
    longer.header = HSA_PACKET_TYPE_VENDOR_SPECIFIC | 1 << HSA_PACKET_HEADER_BARRIER;
    longer.long_size = 1ul << 32;
    FAILS(INVALID_PACKET_FORMAT, queue_error(&longer));
    longer.format = HSA_VEN_GANGWAY_PACKET_LONG_DISPATCH;
    // HSAIL's IDs have 32 bits.
    FAILS(INCOMPATIBLE_ARGUMENTS, queue_error(&longer));
    longer.long_dimension = 1;
    FAILS(INVALID_PACKET_FORMAT, queue_error(&longer));
    CHECK(word == 0);
    OK(hsa_shut_down());
}
