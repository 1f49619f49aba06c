// The kernels that rocSPARSE ships, compared with loops on the host.

#include "check.h"
#include <rocsparse/rocsparse.h>

#define SPARSE_OK(call) CHECK((call) == rocsparse_status_success)

constexpr int SIZE = 700;
constexpr double TOLERANCE = 1e-12;
constexpr double ONE = 1;
constexpr double ZERO = 0;
constexpr rocsparse_operation AS_IT_IS = rocsparse_operation_none;

// A square matrix in compressed rows.
struct Matrix {
    std::vector<int> starts = {0};
    std::vector<int> columns;
    std::vector<double> values;

    template <class Element> explicit Matrix(Element element) {
        for (int row = 0; row < SIZE; row++) {
            for (int column = 0; column < SIZE; column++) {
                double value = element(row, column);
                if (value == 0) continue;
                columns.push_back(column);
                values.push_back(value);
            }
            starts.push_back(columns.size());
        }
    }

    // The vectors lie one after the other.
    std::vector<double> times(const std::vector<double> &vectors) const {
        std::vector<double> products(vectors.size());
        for (size_t first = 0; first < vectors.size(); first += SIZE) {
            for (int row = 0; row < SIZE; row++) {
                for (int index = starts[row]; index < starts[row + 1]; index++) {
                    products[first + row] += values[index] * vectors[first + columns[index]];
                }
            }
        }
        return products;
    }
};

// A lower triangle with a heavy diagonal. Most rows are short, and a few are full.
double triangle(int row, int column) {
    if (column == row) return SIZE;
    uint32_t bits = scramble(row * SIZE + column);
    bool present = column < row && (bits % 32 == 0 || row % 100 == 99);
    return present ? 1 + (bits >> 8) % 100 / 7.0 : 0;
}

std::vector<double> some_vectors(int count) {
    std::vector<double> elements;
    for (int index = 0; index < count * SIZE; index++) elements.push_back(scramble(index) % 1000 / 999.0);
    return elements;
}

struct Checks {
    Matrix host{triangle};
    int count = host.values.size();
    Buffer<int> starts{host.starts};
    Buffer<int> columns{host.columns};
    Buffer<double> values{host.values};
    rocsparse_handle handle;
    rocsparse_mat_descr kind;
    rocsparse_mat_info analysis;

    Checks() {
        SPARSE_OK(rocsparse_create_handle(&handle));
        SPARSE_OK(rocsparse_create_mat_descr(&kind));
        SPARSE_OK(rocsparse_set_mat_fill_mode(kind, rocsparse_fill_mode_lower));
        SPARSE_OK(rocsparse_create_mat_info(&analysis));
    }

    ~Checks() {
        SPARSE_OK(rocsparse_destroy_mat_info(analysis));
        SPARSE_OK(rocsparse_destroy_mat_descr(kind));
        SPARSE_OK(rocsparse_destroy_handle(handle));
    }

    void multiply_vector(const char *name) {
        Buffer<double> vector(some_vectors(1));
        Buffer<double> product(SIZE);
        SPARSE_OK(rocsparse_dcsrmv(handle, AS_IT_IS, SIZE, SIZE, count, &ONE, kind, values.data, starts.data,
                                   columns.data, analysis, vector.data, &ZERO, product.data));
        expect(name, product.read(), host.times(some_vectors(1)), TOLERANCE);
    }

    // After an analysis, the library takes another kernel, which adapts to the rows' lengths.
    void multiply_vectors() {
        multiply_vector("matrix times vector");
        SPARSE_OK(rocsparse_dcsrmv_analysis(handle, AS_IT_IS, SIZE, SIZE, count, kind, values.data, starts.data,
                                            columns.data, analysis));
        multiply_vector("analyzed matrix times vector");
    }

    void multiply_matrix() {
        constexpr int WIDTH = 5;
        Buffer<double> dense(some_vectors(WIDTH));
        Buffer<double> product(WIDTH * SIZE);
        SPARSE_OK(rocsparse_dcsrmm(handle, AS_IT_IS, AS_IT_IS, SIZE, WIDTH, SIZE, count, &ONE, kind, values.data,
                                   starts.data, columns.data, dense.data, SIZE, &ZERO, product.data, SIZE));
        expect("matrix times dense matrix", product.read(), host.times(some_vectors(WIDTH)), TOLERANCE);
    }

    // A matrix's compressed columns are the compressed rows of its transpose.
    void compress_columns() {
        size_t bytes;
        SPARSE_OK(rocsparse_csr2csc_buffer_size(handle, SIZE, SIZE, count, starts.data, columns.data,
                                                rocsparse_action_numeric, &bytes));
        Buffer<char> scratch(bytes);
        Buffer<int> new_starts(SIZE + 1);
        Buffer<int> rows(count);
        Buffer<double> new_values(count);
        SPARSE_OK(rocsparse_dcsr2csc(handle, SIZE, SIZE, count, values.data, starts.data, columns.data,
                                     new_values.data, rows.data, new_starts.data, rocsparse_action_numeric,
                                     rocsparse_index_base_zero, scratch.data));
        Matrix transpose([](int row, int column) { return triangle(column, row); });
        expect("compressed columns, starts", new_starts.read(), transpose.starts);
        expect("compressed columns, rows", rows.read(), transpose.columns);
        expect("compressed columns, values", new_values.read(), transpose.values);
    }

    // Each row has a wave, which waits for the waves of the rows that it needs.
    void solve() {
        size_t bytes;
        SPARSE_OK(rocsparse_dcsrsv_buffer_size(handle, AS_IT_IS, SIZE, count, kind, values.data, starts.data,
                                               columns.data, analysis, &bytes));
        Buffer<char> scratch(bytes);
        SPARSE_OK(rocsparse_dcsrsv_analysis(handle, AS_IT_IS, SIZE, count, kind, values.data, starts.data,
                                            columns.data, analysis, rocsparse_analysis_policy_force,
                                            rocsparse_solve_policy_auto, scratch.data));
        Buffer<double> product(host.times(some_vectors(1)));
        Buffer<double> solution(SIZE);
        SPARSE_OK(rocsparse_dcsrsv_solve(handle, AS_IT_IS, SIZE, count, &ONE, kind, values.data, starts.data,
                                         columns.data, analysis, product.data, solution.data,
                                         rocsparse_solve_policy_auto, scratch.data));
        expect("triangular solve", solution.read(), some_vectors(1), TOLERANCE);
    }
};

int main() {
    Checks checks;
    checks.multiply_vectors();
    checks.multiply_matrix();
    checks.compress_columns();
    checks.solve();
    return failures != 0;
}
