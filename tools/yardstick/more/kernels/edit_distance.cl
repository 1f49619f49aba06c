kernel void edit_distance(global int *out, global const uchar *words, global const int *lengths, global const uchar *query, int m) {
    int row[33];
    int w = get_global_id(0), n = lengths[w];
    for (int j = 0; j <= m; j++) row[j] = j;
    for (int i = 0; i < n; i++) {
        int letter = words[w * 32 + i], diagonal = row[0], left = i + 1;
        row[0] = left;
        for (int j = 0; j < m; j++) {
            int above = row[j + 1];
            left = min(min(above, left) + 1, diagonal + (letter != query[j]));
            row[j + 1] = left;
            diagonal = above;
        }
    }
    out[w] = row[m];
}
