// Preloaded into rocminfo, which gives up before it calls hsa_init unless it can open the GPU driver's device.
// Version 6 also reads the state of the driver's module.

#define _GNU_SOURCE
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

int open(const char *path, int flags, ...) {
    va_list rest;
    va_start(rest, flags);
    mode_t mode = flags & O_CREAT || (flags & O_TMPFILE) == O_TMPFILE ? va_arg(rest, mode_t) : 0;
    va_end(rest);
    return openat(AT_FDCWD, strcmp(path, "/dev/kfd") == 0 ? "/dev/null" : path, flags, mode);
}

// On Debian 13, C++'s file streams open their files with this.
FILE *fopen(const char *path, const char *mode) {
    if (strcmp(path, "/sys/module/amdgpu/initstate") != 0) return fopen64(path, mode);
    FILE *state = tmpfile();
    fputs("live\n", state);
    rewind(state);
    return state;
}
