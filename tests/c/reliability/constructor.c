// As a library, it runs the jobs in its constructor, while the loader holds its lock. As a program, it opens that.

#define _GNU_SOURCE
#include "../check.h"
#include "work.h"
#include <dlfcn.h>
#include <string.h>

#ifdef AS_LIBRARY
__attribute__((constructor)) static void work(void) {
    OK(hsa_work());
    OK(opencl_work());
    opencl_use_every_thread();
}
#else
// A search of all libraries is one that is made on first use, by whichever thread comes first. That only hangs if the
// thread is Gangway's, so it is refused on all.
void *dlsym(void *library, const char *name) {
    Dl_info caller;
    CHECK(dladdr(__builtin_return_address(0), &caller));
    if (strstr(caller.dli_fname, "libhsa") || strstr(caller.dli_fname, "libgangway")) CHECK(library != RTLD_DEFAULT);
    void *(*original)(void *, const char *) = dlvsym(RTLD_NEXT, "dlsym", "GLIBC_2.34");
    CHECK(original);
    return original(library, name);
}

int main(int count, char **library) {
    alarm(100);
    CHECK(dlopen(library[1], RTLD_NOW));
}
#endif
