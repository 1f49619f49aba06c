// A test stops at each line that ends with a word in a comment.

typedef struct { char tag; double weight; short pair[2]; } Part;
typedef struct Link { global struct Link *next; union { int whole; uchar low; } value; } Link;
typedef struct { int words[256]; } Page;
typedef struct { Page pages[2]; } Book;

constant int primes[] = {2, 3, 5};

kernel void types(global int *data) {
    size_t i = get_global_id(0);
    char tiny = -3;
    uchar byte = 200;
    short small = -300;
    ushort word = 60000;
    int negative = -i;
    uint large = 4000000000u;
    long wide = -5000000000;
    ulong widest = -1;
    float quarters = 0.25f * i;
    double precise = 1e100;
    bool is_odd = i & 1;
    float4 vector = (float4)(1, 2, 3, 4);
    vector.y = 7;
    Part part = {'a', 1.5, {8, 9}};
    Link link = {0, {258}};
    int grid[2][3] = {{1, 2, 3}, {4, 5, 6}};
    Page page;
    Book book;
    page.words[255] = book.pages[1].words[2] = 11;
    data[i] = primes[i % 3]; // types
}

void add(int *total, int amount) {
    int before = *total;
    *total = before + amount; // add
}

kernel void writes(global int *data) {
    local int tile[8];
    local int shared;
    int i = get_local_id(0);
    int sum = 1;
    int *alias = &sum;
    local int *own = tile + i;
    *own = 10 * i;
    if (i == 7) shared = 70;
    barrier(CLK_LOCAL_MEM_FENCE);
    *alias = 2; // barrier
    add(&sum, i); // pointer
    data[i] = sum; // call
}

kernel void scopes(global int *data) {
    int sum = 0;
    for (int n = 0; n < 3; n++) {
        sum += n; // loop
    }
    float n = 0.5f;
    if (sum > 0) {
        long n = -7;
        sum += n; // inner
    }
    data[0] = sum + n; // outer
}

int twice(int x) {
    int item = 2 * x, stack = 31, private_memory = 32;
    return item; // twice
}

kernel void names(global int *group) {
    int x = 21, y = 22, launch = 23, v1 = 24, u32 = 25, reg = 26, values = 27, id_z = 28, ALL = 29, a$b = 30;
    group[0] = twice(x); // names
}
