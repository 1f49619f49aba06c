# A CBLAS library that offloads to an OpenCL accelerator. docs/opencl.md shows how to build and use it.

VPATH := $(dir $(lastword $(MAKEFILE_LIST)))
CFLAGS := -O2 -Wall -Werror

libcblas_offload.so: routines.c device.c device.h offload.h kernels.bin
	$(CC) $(CFLAGS) -shared -fPIC -pthread $(filter %.c,$^) -lOpenCL -o $@

# The library is for machines without a compiler too, so every kernel has to be optimized now.
kernels.bin: kernels.cl precompile
	GANGWAY_FULL_BINARIES=1 ./precompile $< $@

precompile: precompile.c device.h
	$(CC) $(CFLAGS) $< -lOpenCL -o $@
