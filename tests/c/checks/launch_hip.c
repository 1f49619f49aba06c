// Usage: launch_hip CODE_OBJECT KERNEL
// Runs the kernel in two blocks of 64, on a buffer of zeros and on one that nobody has written.

#define __HIP_PLATFORM_AMD__
#include <hip/hip_runtime_api.h>
#include <stdio.h>

#define OK(call)                                                                                                       \
    if ((call) != hipSuccess) return fputs(#call " has failed\n", stderr), 1

int main(int count, char **words) {
    enum { SIZE = 256 * sizeof(int) };
    hipModule_t module;
    hipFunction_t kernel;
    void *data, *unset;
    OK(hipModuleLoad(&module, words[1]));
    OK(hipModuleGetFunction(&kernel, module, words[2]));
    OK(hipMalloc(&data, SIZE));
    OK(hipMalloc(&unset, SIZE));
    OK(hipMemset(data, 0, SIZE));
    OK(hipModuleLaunchKernel(kernel, 2, 1, 1, 64, 1, 1, 0, NULL, (void *[]){&data, &unset}, NULL));
    OK(hipDeviceSynchronize());
}
