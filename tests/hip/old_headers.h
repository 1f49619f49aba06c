// Lets Debian's HIP headers work with a newer device library, for a release of ROCm that comes without headers of its own.

#include <hip/hip_runtime.h>

// They call this function, which that library no longer has.
extern "C" __device__ void __atomic_work_item_fence(__cl_mem_fence_flags, __memory_order, __memory_scope) {
    __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "");
}
