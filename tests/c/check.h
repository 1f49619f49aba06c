// The checks of the C tests. One that fails ends the process.

#include <hsa/hsa.h>
#include <stdio.h>
#include <unistd.h>

#define CHECK(condition) ((condition) ? (void)0 : fail(__FILE__, __LINE__, #condition, 0))
#define EXPECT(status, call)                                                                                           \
    do {                                                                                                               \
        unsigned got = (call);                                                                                         \
        if (got != (unsigned)(status)) fail(__FILE__, __LINE__, #call " is " #status, got);                            \
    } while (0)
#define OK(call) EXPECT(HSA_STATUS_SUCCESS, call)
#define FAILS(error, call) EXPECT(HSA_STATUS_ERROR_##error, call)

static inline _Noreturn void fail(const char *file, int line, const char *what, unsigned status) {
    fprintf(stderr, "%s:%d: not true: %s (%#x)\n", file, line, what, status);
    _exit(1);
}
