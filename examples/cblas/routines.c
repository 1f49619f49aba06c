// The routines: each describes its operands and offloads one kernel.

#include "device.h"
#include "offload.h"

// Element (i, j) is address[first + i * down + j * across], and all are among the first `span`.
typedef struct {
    const double *address;
    long first, span;
    int down, across;
} Matrix;

// A column. With a negative step it starts at its last element.
static Matrix vector(const double *x, int n, int step) {
    long reach = (n - 1l) * labs(step);
    return (Matrix){x, step < 0 ? reach : 0, reach + 1, step, 0};
}

// `rows` and `columns` are those after the transposition.
static Matrix matrix(enum CBLAS_ORDER order, enum CBLAS_TRANSPOSE trans, const double *a, int rows, int columns,
                     int ld) {
    int by_rows = (order == CblasRowMajor) == (trans == CblasNoTrans);
    int down = by_rows ? ld : 1, across = by_rows ? 1 : ld;
    return (Matrix){a, 0, rows && columns ? (rows - 1l) * down + (columns - 1l) * across + 1 : 0, down, across};
}

#define COLUMN(access, x) access(x.address, x.span), VALUE(x.first), VALUE(x.down)
#define MATRIX(access, a) COLUMN(access, a), VALUE(a.across)

static void multiply(int m, int n, int k, double alpha, Matrix a, Matrix b, double beta, Matrix c) {
    // With no alpha, A and B must not be read.
    int depth = alpha == 0 ? 0 : k;
    size_t grid[] = {n, m};
    OFFLOAD("multiply", grid, VALUE(depth), VALUE(alpha), VALUE(beta), MATRIX(INPUT, a), MATRIX(INPUT, b),
            MATRIX(OUTPUT, c));
}

void cblas_daxpy(int n, double alpha, const double *x, int incx, double *y, int incy) {
    if (n <= 0 || alpha == 0) return;
    Matrix from = vector(x, n, incx), to = vector(y, n, incy);
    OFFLOAD("axpy", NULL, VALUE(n), VALUE(alpha), COLUMN(INPUT, from), COLUMN(OUTPUT, to));
}

double cblas_ddot(int n, const double *x, int incx, const double *y, int incy) {
    if (n <= 0) return 0;
    Matrix left = vector(x, n, incx), right = vector(y, n, incy);
    double result = 0;
    OFFLOAD("dot_product", NULL, VALUE(n), COLUMN(INPUT, left), COLUMN(INPUT, right), OUTPUT(&result, 1));
    return result;
}

size_t cblas_idamax(int n, const double *x, int incx) {
    if (n <= 0 || incx <= 0) return 0;
    int result = 0;
    OFFLOAD("largest", NULL, VALUE(n), INPUT(x, vector(x, n, incx).span), VALUE(incx), OUTPUT(&result, 1));
    return result;
}

void cblas_dgemv(enum CBLAS_ORDER order, enum CBLAS_TRANSPOSE trans, int m, int n, double alpha, const double *a,
                 int lda, const double *x, int incx, double beta, double *y, int incy) {
    if (m <= 0 || n <= 0) return;
    int rows = trans == CblasNoTrans ? m : n, columns = trans == CblasNoTrans ? n : m;
    Matrix left = matrix(order, trans, a, rows, columns, lda);
    multiply(rows, 1, columns, alpha, left, vector(x, columns, incx), beta, vector(y, rows, incy));
}

void cblas_dgemm(enum CBLAS_ORDER order, enum CBLAS_TRANSPOSE trans_a, enum CBLAS_TRANSPOSE trans_b, int m, int n,
                 int k, double alpha, const double *a, int lda, const double *b, int ldb, double beta, double *c,
                 int ldc) {
    if (m <= 0 || n <= 0 || k < 0) return;
    Matrix left = matrix(order, trans_a, a, m, k, lda), right = matrix(order, trans_b, b, k, n, ldb);
    multiply(m, n, k, alpha, left, right, beta, matrix(order, CblasNoTrans, c, m, n, ldc));
}
