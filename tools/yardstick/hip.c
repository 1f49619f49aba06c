// The back end for HIP. Buffers are host memory that is registered with the device.
#define __HIP_PLATFORM_AMD__
#include "yardstick.h"
#include <hip/hip_runtime_api.h>

#define TRY(call) do { hipError_t result = (call); if (result) fail(#call, result); } while (0)

static hipFunction_t kernel;
static Launch prepared;
static void *arguments[8];
static uint32_t blocks[3];

void backend_open(void) { TRY(hipDeviceSynchronize()); }

void backend_load(const char *directory, const char *name, const Launch *launch) {
    size_t size;
    hipModule_t module;
    TRY(hipModuleLoadData(&module, read_kernel(directory, "kernels", "co", &size)));
    TRY(hipModuleGetFunction(&kernel, module, name));
    prepared = *launch;
    for (int i = 0; i < launch->arg_count; i++) {
        Arg *arg = &prepared.args[i];
        arguments[i] = arg->data ? (void *)&arg->data : &arg->word;
        if (!arg->data) continue;
        TRY(hipHostRegister(arg->data, arg->size, hipHostRegisterMapped));
        TRY(hipHostGetDevicePointer(&arg->data, arg->data, 0));
    }
    for (int i = 0; i < 3; i++) blocks[i] = (launch->grid[i] + launch->group[i] - 1) / launch->group[i];
}

void backend_run(int count) {
    const uint32_t *group = prepared.group;
    while (count--)
        TRY(hipModuleLaunchKernel(kernel, blocks[0], blocks[1], blocks[2], group[0], group[1], group[2], 0, NULL, arguments, NULL));
    TRY(hipDeviceSynchronize());
}

void backend_close(void) {}
