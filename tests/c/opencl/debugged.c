// Usage: program FILE KERNEL OPTIONS
// Builds a file, and runs one of its kernels as a work-group of eight, on the numbers from 100 on.

#include "common.h"

int main(int count, char **words) {
    CHECK(count == 4);
    start();
    const char *source[] = {"#include \"", words[1], "\"\n"};
    cl_program program = MAKE(clCreateProgramWithSource, context, 3, source, NULL);
    cl_kernel kernel = MAKE(clCreateKernel, built(program, words[3]), words[2]);

    int numbers[] = {100, 101, 102, 103, 104, 105, 106, 107};
    size_t size = 8;
    cl_mem data = MAKE(clCreateBuffer, context, CL_MEM_COPY_HOST_PTR, sizeof numbers, numbers);
    SET(kernel, 0, cl_mem, data);
    OK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &size, &size, NO_EVENTS));
    OK(clFinish(queue));
}
