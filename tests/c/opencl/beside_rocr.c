// A process that has loaded ROCr for all to see still gets our runtime behind the driver, and ROCr when it asks.

#define _GNU_SOURCE
#include "common.h"
#include <dlfcn.h>

static void check_rocr(int flags) {
    void *rocr = dlopen("libhsa-runtime64.so.1", RTLD_NOW | flags);
    CHECK(rocr && dlsym(rocr, "hsa_init") && !dlsym(rocr, "hsa_ven_gangway_compile_opencl"));
}

int main(int count, char **arguments) {
    if (count > 1) check_rocr(RTLD_GLOBAL);
    start();
    OK(clReleaseMemObject(MAKE(clCreateBuffer, context, 0, 4, NULL)));
    check_rocr(RTLD_LOCAL);
}
