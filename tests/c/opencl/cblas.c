// The example's routines against the reference BLAS. The operands are small integers, so the results are exact.

#include "../../../examples/cblas/offload.h"
#include "common.h"
#include <dlfcn.h>

enum { SIZE = 4096 };

static double a[SIZE], b[SIZE], ours[SIZE], theirs[SIZE];
static void *libraries[2];

// Calls a routine of one library and then of the other, where `out` is each one's own array.
#define BOTH(routine, result, ...)                                                                                     \
    for (int which = 0; which < 2; which++) {                                                                          \
        double *out = which ? theirs : ours;                                                                           \
        result((__typeof__(routine) *)dlsym(libraries[which], #routine))(__VA_ARGS__);                                 \
    }                                                                                                                  \
    for (int i = 0; i < SIZE; i++) CHECK(ours[i] == theirs[i])

static int between(int least, int most) { return least + rand() % (most - least + 1); }

static int step(void) { return between(1, 3) * (rand() % 2 ? 1 : -1); }

int main(void) {
    find_device();
    CHECK((libraries[0] = dlopen("./libcblas_offload.so", RTLD_NOW)));
    CHECK((libraries[1] = dlopen("libblas.so.3", RTLD_NOW)));
    for (int turn = 0; turn < 200; turn++) {
        for (int i = 0; i < SIZE; i++) {
            a[i] = between(-99, 99), b[i] = between(-9, 9), ours[i] = theirs[i] = between(-9, 9);
        }
        int m = between(1, 50), n = between(1, 50), k = between(0, 50), incx = step(), incy = step();
        int ld = between(50, 60), order = between(CblasRowMajor, CblasColMajor);
        int trans_a = between(CblasNoTrans, CblasConjTrans), trans_b = between(CblasNoTrans, CblasTrans);
        double alpha = between(1, 3), beta = between(-1, 2);
        BOTH(cblas_daxpy, (void), n, alpha, a, incx, out, incy);
        BOTH(cblas_ddot, *out =, n, a, incx, b, incy);
        BOTH(cblas_idamax, *out =, n, a, abs(incx));
        BOTH(cblas_dgemv, (void), order, trans_a, m, n, alpha - 1, a, ld, b, incx, beta, out, incy);
        BOTH(cblas_dgemm, (void), order, trans_a, trans_b, m, n, k, alpha - 2, a, ld, b, ld + 1, beta, out, ld + 2);
    }
}
