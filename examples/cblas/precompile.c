// Builds OpenCL C for the accelerator and writes the program's binary, so that the library needs no compiler.

#include "device.h"

int main(int count, char **paths) {
    static char source[1 << 16], log[1 << 16];
    FILE *file = count == 3 ? fopen(paths[1], "r") : NULL;
    if (!file || !fread(source, 1, sizeof source - 1, file) || !feof(file)) {
        fprintf(stderr, "usage: precompile SOURCE BINARY, with a source of under 64 KiB\n");
        return 2;
    }
    cl_device_id device;
    cl_int status;
    cl_context context = open_accelerator(&device);
    cl_program program = clCreateProgramWithSource(context, 1, &(const char *){source}, NULL, &status);
    check(status, "clCreateProgramWithSource");
    status = clBuildProgram(program, 1, &device, "-cl-std=CL3.0", NULL, NULL);
    clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL);
    fputs(log, stderr);
    check(status, "clBuildProgram");

    size_t size;
    TRY(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL));
    unsigned char *binary = malloc(size);
    if (binary) TRY(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL));
    if (!binary || !(file = fopen(paths[2], "wb")) || !fwrite(binary, size, 1, file) || fclose(file)) {
        perror(paths[2]);
        return 1;
    }
}
