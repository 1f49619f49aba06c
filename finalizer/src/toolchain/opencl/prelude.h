// What comes before every OpenCL C source.
#pragma clang system_header

#if __clang_major__ < 14
#error "this clang is too old for Gangway"
#endif

#include <opencl-c-base.h>

// That header claims these for OpenCL C 2.0, whatever the device has.
#undef __opencl_c_device_enqueue
#undef __opencl_c_pipes

// Clang 14 declares no rotations.
#if __clang_major__ == 14
#define DECLARE_ROTATIONS(Type) \
    Type __attribute__((overloadable, convergent)) sub_group_rotate(Type, int); \
    Type __attribute__((overloadable, convergent)) sub_group_clustered_rotate(Type, int, uint);
DECLARE_ROTATIONS(char) DECLARE_ROTATIONS(uchar) DECLARE_ROTATIONS(short) DECLARE_ROTATIONS(ushort)
DECLARE_ROTATIONS(int) DECLARE_ROTATIONS(uint) DECLARE_ROTATIONS(long) DECLARE_ROTATIONS(ulong)
DECLARE_ROTATIONS(float)
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
DECLARE_ROTATIONS(half) DECLARE_ROTATIONS(double)
#pragma OPENCL EXTENSION all : disable
#undef DECLARE_ROTATIONS
#endif

// The header's is no constant expression, so it could not initialize a table.
#undef NAN
#define NAN __builtin_nanf("0x3fffff")
