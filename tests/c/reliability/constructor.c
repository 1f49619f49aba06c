// As a library, it runs both jobs in its constructor, while the loader holds its lock. As a program, it opens that.

#include "../check.h"
#include "work.h"
#include <dlfcn.h>

#ifdef AS_LIBRARY
__attribute__((constructor)) static void work(void) {
    OK(hsa_work());
    OK(opencl_work());
}
#else
int main(int count, char **library) {
    alarm(100);
    CHECK(dlopen(library[1], RTLD_NOW));
}
#endif
