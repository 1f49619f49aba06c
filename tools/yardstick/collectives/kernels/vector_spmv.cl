// A sparse matrix in CSR form times a vector, with a sub-group for each row.
kernel void vector_spmv(global float *out, global const int *starts, global const int *columns, global const float *values,
                        global const float *x, uint rows_per_group) {
    uint end = (get_group_id(0) + 1) * rows_per_group;
    for (uint row = end - rows_per_group + get_sub_group_id(); row < end; row += get_num_sub_groups()) {
        float sum = 0;
        for (int e = starts[row] + get_sub_group_local_id(); e < starts[row + 1]; e += get_sub_group_size())
            sum = fma(values[e], x[columns[e]], sum);
        sum = sub_group_reduce_add(sum);
        if (get_sub_group_local_id() == 0) out[row] = sum;
    }
}
