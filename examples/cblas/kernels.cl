// The device's side. A matrix is an address, the index of its first element, and a step for each of its dimensions.

global int calls;

kernel void dot_product(int n, global const double *x, long x0, int incx, global const double *y, long y0, int incy,
                        global double *result) {
    double sum = 0;
    for (long i = 0; i < n; i++) sum += x[x0 + i * incx] * y[y0 + i * incy];
    *result = sum;
    atomic_inc(&calls);
}

kernel void axpy(int n, double alpha, global const double *x, long x0, int incx, global double *y, long y0, int incy) {
    for (long i = 0; i < n; i++) y[y0 + i * incy] += alpha * x[x0 + i * incx];
    atomic_inc(&calls);
}

kernel void largest(int n, global const double *x, int incx, global int *result) {
    long best = 0;
    for (long i = 1; i < n; i++) best = fabs(x[i * incx]) > fabs(x[best * incx]) ? i : best;
    *result = best;
    atomic_inc(&calls);
}

// C = alpha A B + beta C, with a work-item for each element of C.
kernel void multiply(int k, double alpha, double beta, global const double *a, long a0, int a_down, int a_across,
                     global const double *b, long b0, int b_down, int b_across, global double *c, long c0, int c_down,
                     int c_across) {
    long column = get_global_id(0), row = get_global_id(1);
    double sum = 0;
    for (long i = 0; i < k; i++) sum += a[a0 + row * a_down + i * a_across] * b[b0 + i * b_down + column * b_across];
    global double *own = c + c0 + row * c_down + column * c_across;
    *own = beta == 0 ? alpha * sum : alpha * sum + beta * *own;
    if (row == 0 && column == 0) atomic_inc(&calls);
}

kernel void count_calls(global int *result) { *result = calls; }
