// What comes before every OpenCL C source.
#pragma clang system_header

#if __clang_major__ < 14
#error "this clang is too old for Gangway"
#endif

#include <opencl-c-base.h>

// That header claims these for OpenCL C 2.0, whatever the device has.
#undef __opencl_c_device_enqueue
#undef __opencl_c_pipes
#undef __opencl_c_work_group_collective_functions

// The header's is no constant expression, so it could not initialize a table.
#undef NAN
#define NAN __builtin_nanf("0x3fffff")
