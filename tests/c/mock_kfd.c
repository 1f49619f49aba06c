// Preloaded into rocminfo, which gives up before it calls hsa_init unless it can open the GPU driver's device.

#define _GNU_SOURCE
#include <fcntl.h>
#include <stdarg.h>
#include <string.h>

int open(const char *path, int flags, ...) {
    va_list rest;
    va_start(rest, flags);
    mode_t mode = flags & O_CREAT || (flags & O_TMPFILE) == O_TMPFILE ? va_arg(rest, mode_t) : 0;
    va_end(rest);
    return openat(AT_FDCWD, strcmp(path, "/dev/kfd") == 0 ? "/dev/null" : path, flags, mode);
}
