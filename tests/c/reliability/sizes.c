// Prints the sizes of memory that both APIs report, and checks that no more can be allocated.

#include "../common.h"
#include "work.h"

void (*before_step)(void);

int main(void) {
    start();
    hsa_region_t global = find_region(HSA_REGION_SEGMENT_GLOBAL);
    size_t size = INFO(size_t, hsa_region_get_info, global, HSA_REGION_INFO_SIZE);
    size_t largest = INFO(size_t, hsa_region_get_info, global, HSA_REGION_INFO_ALLOC_MAX_SIZE);
    void *block;
    EXPECT(HSA_STATUS_ERROR_INVALID_ALLOCATION, hsa_memory_allocate(global, largest + 1, &block));
    printf("%zu %zu ", size >> 20, largest >> 20);
    opencl_print_sizes();
}
