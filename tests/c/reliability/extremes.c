// Runs one section of extremes.cl, given the file and the section's name.

#include "../opencl/common.h"
#include <stdint.h>

enum { ITEMS = 192, GROUP = 64 };

static char source[1 << 15];
static cl_program program;
static cl_uint out[1 << 14];

static void build(const char *macro) {
    char options[100];
    snprintf(options, sizeof options, "-cl-std=CL3.0 -D%s", macro);
    program = built(from_source(source), options);
}

// Its first argument is `out`, all zeros.
static cl_kernel new_kernel(const char *name) {
    cl_kernel kernel = MAKE(clCreateKernel, program, name);
    memset(out, 0, sizeof out);
    SET(kernel, 0, cl_mem, wrap(out, sizeof out));
    return kernel;
}

static void run(cl_kernel kernel) {
    OK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){ITEMS}, &(size_t){GROUP}, NO_EVENTS));
    OK(clFinish(queue));
}

static void alignments(void) {
    build("ALIGNMENTS");
    cl_uint block[256] = {500};
    cl_kernel kernel = new_kernel("flat_addresses");
    OK(clSetKernelArg(kernel, 1, 3, NULL));
    OK(clSetKernelArg(kernel, 2, 2 * 4096, NULL));
    SET(kernel, 3, cl_char, 1);
    OK(clSetKernelArg(kernel, 4, sizeof block, block));
    run(kernel);
    for (int id = 0; id < ITEMS; id++) EXPECT(2 * id + 4 * 9 + 500 + 3 + 1, out[id]);

    run(new_kernel("segment_addresses"));
    for (int id = 0; id < ITEMS; id++) EXPECT(id, out[id]);
}

static void run_on_bytes(const char *name) {
    cl_kernel kernel = new_kernel(name);
    SET(kernel, 1, cl_uint, 24);
    run(kernel);
}

// Four bytes that count up.
static cl_uint word_from(int first) {
    cl_uint word = 0;
    for (int i = 0; i < 4; i++) word |= (cl_uint)(cl_uchar)(first + i) << 8 * i;
    return word;
}

static void misaligned(void) {
    build("MISALIGNED");
    run_on_bytes("at_a_constant");
    for (int id = 0; id < ITEMS; id++) CHECK(out[id] == word_from(id + 3));
    run_on_bytes("at_a_variable");
    for (int id = 0; id < ITEMS; id++) CHECK(out[id] == word_from(id + id % 16 + 4));
    run_on_bytes("in_a_loop");
    for (int id = 0; id < ITEMS; id++)
        CHECK(out[id] == word_from(id) + word_from(id + 6) + word_from(id + 12) + word_from(id + 18));
    run_on_bytes("stored");
    for (int id = 0; id < ITEMS; id++) EXPECT(24 * id + 23 * 24 / 2 - (2 + 3 + 4 + 5), out[id]);
    run_on_bytes("elsewhere");
    for (int id = 0; id < ITEMS; id++) EXPECT((id ^ 1) + 24, out[id]);
}

// Cells of one or two bytes.
typedef struct {
    int size;
    _Alignas(4) cl_uchar bytes[2 * 8 * ITEMS];
} Cells;

static cl_uint cut(const Cells *cells, cl_uint value) { return value & ((1 << 8 * cells->size) - 1); }
static cl_int as_signed(const Cells *cells, cl_uint value) { return cells->size == 1 ? (cl_char)value : (cl_short)value; }
static void set(Cells *cells, int index, cl_uint value) { memcpy(cells->bytes + index * cells->size, &value, cells->size); }

static cl_uint get(const Cells *cells, int index) {
    cl_uint value = 0;
    memcpy(&value, cells->bytes + index * cells->size, cells->size);
    return value;
}

// What a work-item's own cells hold at first, and the operand of its atomics.
static cl_uint first_value(const Cells *cells, int id) { return cut(cells, id * 0x7b1d + 0x99); }
static cl_uint operand(const Cells *cells, int id) { return cut(cells, id * 0x2f35); }

static void run_on_cells(const char *name, Cells *own, Cells *common) {
    for (int i = 0; i < 8 * ITEMS; i++) set(own, i, first_value(own, i / 8));
    cl_kernel kernel = new_kernel(name);
    SET(kernel, 1, cl_mem, wrap(own->bytes, sizeof own->bytes));
    SET(kernel, 2, cl_mem, wrap(common->bytes, sizeof common->bytes));
    run(kernel);
}

static void check_atomics(const char *name, int size) {
    Cells own = {size}, common = {size};
    set(&common, 0, -100);
    run_on_cells(name, &own, &common);
    char is_drawn[ITEMS] = {0};
    for (int id = 0; id < ITEMS; id++) {
        cl_uint a = first_value(&own, id), x = operand(&own, id), *found = out + 12 * id;
        cl_uint expected[] = {a + x, a - x, a & x, a | x, a ^ x, x, id % 2 ? a : x, a};
        for (int i = 0; i < 8; i++) CHECK(found[i] == a && get(&own, 8 * id + i) == cut(&own, expected[i]));
        cl_uint ticket = cut(&own, found[8] + 100);
        CHECK(found[8] == cut(&own, found[8]) && ticket < ITEMS && !is_drawn[ticket]++);
        cl_uint group_sum = 0;
        for (int other = 0; other < GROUP; other++) group_sum += operand(&own, id - id % GROUP + other);
        CHECK(found[9] == cut(&own, group_sum) && found[10] == 0);
    }
    CHECK(get(&common, 0) == ITEMS - 100 && get(&common, 1) == 0);
}

// The unsigned minimum and maximum, and then the signed ones.
static cl_uint extremum(const Cells *cells, int which, cl_uint a, cl_uint b) {
    int is_less = which < 2 ? a < b : as_signed(cells, a) < as_signed(cells, b);
    return is_less == (which % 2 == 0) ? a : b;
}

// OpenCL C cannot say these, so the Rust side assembles extrema.spvasm for each size.
static void check_extrema(const char *path, int size) {
    static char module[1 << 12];
    FILE *file = fopen(path, "r");
    CHECK(file);
    program = built(MAKE(clCreateProgramWithIL, context, module, fread(module, 1, sizeof module, file)), NULL);
    Cells own = {size}, common = {size};
    for (int which = 0; which < 4; which++) set(&common, which, 100);
    run_on_cells("extrema", &own, &common);
    for (int which = 0; which < 4; which++) {
        cl_uint of_all = 100;
        for (int id = 0; id < ITEMS; id++) {
            cl_uint a = first_value(&own, id), x = operand(&own, id);
            CHECK(get(&own, 8 * id + which) == extremum(&own, which, a, x));
            of_all = extremum(&own, which, of_all, x);
        }
        CHECK(get(&common, which) == of_all);
    }
    for (int id = 0; id < ITEMS; id++) {
        CHECK(out[id] == first_value(&own, id));
        CHECK(get(&own, 8 * id + 4) == operand(&own, id) && get(&own, 8 * id + 5) == first_value(&own, id));
    }
}

static void run_on_flags(const char *name, cl_uchar *bytes, cl_short *shorts) {
    cl_kernel kernel = new_kernel(name);
    SET(kernel, 1, cl_mem, wrap(bytes, ITEMS));
    SET(kernel, 2, cl_mem, wrap(shorts, 2 * ITEMS));
    run(kernel);
}

static void narrow(void) {
    build("NARROW");
    check_atomics("atomic_bytes", 1);
    check_atomics("atomic_shorts", 2);

    static cl_uchar bytes[ITEMS];
    static cl_short shorts[ITEMS];
    run_on_flags("waits", bytes, shorts);
    for (int id = 0; id < ITEMS; id++) EXPECT(id % GROUP == GROUP - 1 ? 0 : 200 + id + 2, out[id]);
    for (int id = 0; id < ITEMS; id++) bytes[id] = 255 - id;
    run_on_flags("reads", bytes, shorts);
    for (int id = 0; id < ITEMS; id++)
        EXPECT(bytes[id] + bytes[7] + bytes[id * id % 64] + shorts[id % 3 ? id : id / 2], out[id]);

    check_extrema("extrema8.spv", 1);
    check_extrema("extrema16.spv", 2);
}

static void groups(void) {
    build("GROUPS");
    CHECK(INFO(size_t, clGetDeviceInfo, device, CL_DEVICE_MAX_WORK_GROUP_SIZE) == 4096);
    size_t shapes[][3] = {{4096, 1, 1}, {64, 64, 1}, {1, 4096, 1}, {16, 16, 16}, {1, 1, 4096}};
    for (int shape = 0; shape < 5; shape++) {
        size_t *local = shapes[shape];
        size_t global[] = {local[0], local[1], 3 * local[2]};
        cl_kernel kernel = new_kernel("mirrors");
        CHECK(INFO(size_t, clGetKernelWorkGroupInfo, kernel, device, CL_KERNEL_WORK_GROUP_SIZE) == 4096);
        OK(clEnqueueNDRangeKernel(queue, kernel, 3, NULL, global, local, NO_EVENTS));
        OK(clFinish(queue));
        for (int id = 0; id < 3 * 4096; id++) EXPECT(4095 - id % 4096 + id, out[id]);
    }
}

// The range has one work-item in the dimensions before `axis`. With a `group` of 0, the driver chooses.
static void check_answers(int axis, size_t size, size_t group) {
    size_t offset[3] = {0}, global[] = {1, 1, 1}, local[] = {1, 1, 1};
    offset[axis] = (3ul << 32) - 5;
    global[axis] = size;
    local[axis] = group;
    cl_uint count = 0;
    cl_kernel kernel = new_kernel("answers");
    SET(kernel, 1, cl_mem, wrap(&count, sizeof count));
    SET(kernel, 2, cl_ulong, offset[axis]);
    SET(kernel, 3, cl_ulong, size - 1);
    OK(clEnqueueNDRangeKernel(queue, kernel, axis + 1, offset, global, group ? local : NULL, NO_EVENTS));
    OK(clFinish(queue));

    EXPECT(10, count);
    cl_ulong rows[10][10];
    memcpy(rows, out, sizeof rows);
    if (!group) group = rows[0][7];
    int seen = 0;
    for (int i = 0; i < 10; i++) {
        cl_ulong id = rows[i][0] - offset[axis];
        CHECK(id == size - 1 || (id % (1 << 29) == 77 && id < size));
        seen |= 1 << (id == size - 1 ? 9 : id >> 29);
        cl_ulong extent = id / group < size / group ? group : size % group;
        cl_ulong groups = (size + group - 1) / group;
        cl_ulong expected[] = {offset[axis], size, id / group, groups, id % group, extent, group, id, axis + 1};
        CHECK(!memcmp(rows[i] + 1, expected, sizeof expected));
    }
    EXPECT(0x3ff, seen);
}

static cl_event store_once(cl_command_queue commands, cl_mem buffer, size_t which, size_t index) {
    cl_event event;
    cl_kernel kernel = MAKE(clCreateKernel, program, "stores_once");
    SET(kernel, 0, cl_mem, buffer);
    SET(kernel, 1, cl_ulong, which);
    SET(kernel, 2, cl_ulong, index);
    OK(clEnqueueNDRangeKernel(commands, kernel, 1, NULL, &(size_t){(1ul << 32) + 9}, NULL, 0, NULL, &event));
    return event;
}

static void long_ranges(void) {
    build("LONG=0");
    check_answers(0, (1ul << 32) + 4321, 4000);
    check_answers(0, (1ul << 32) + 4096, 0);

    cl_ulong left = 0;
    cl_event event = store_once(new_queue(CL_QUEUE_PROFILING_ENABLE), wrap(&left, sizeof left), (1ul << 32) + 2, 0);
    OK(clWaitForEvents(1, &event));
    EXPECT(7, left);
    cl_ulong submitted = INFO(cl_ulong, clGetEventProfilingInfo, event, CL_PROFILING_COMMAND_SUBMIT);
    cl_ulong started = INFO(cl_ulong, clGetEventProfilingInfo, event, CL_PROFILING_COMMAND_START);
    cl_ulong ended = INFO(cl_ulong, clGetEventProfilingInfo, event, CL_PROFILING_COMMAND_END);
    CHECK(submitted <= started && started < ended);

    build("LONG=1");
    check_answers(1, (1ul << 32) + 4321, 1000);
}

// For a checked run. The fault is past the first slice.
static void long_fault(void) {
    build("LONG=0");
    cl_event event = store_once(queue, MAKE(clCreateBuffer, context, 0, 8, NULL), 17000000, 1);
    EXPECT(CL_OUT_OF_RESOURCES, clFinish(queue));
    EXPECT(CL_OUT_OF_RESOURCES, STATUS(event));
}

int main(int count, char **words) {
    FILE *file = fopen(words[1], "r");
    CHECK(file && fread(source, 1, sizeof source, file) < sizeof source);
    start();
    struct {
        const char *name;
        void (*check)(void);
    } sections[] = {{"alignments", alignments}, {"misaligned", misaligned},   {"narrow", narrow},
                    {"groups", groups},         {"long_ranges", long_ranges}, {"long_fault", long_fault}};
    for (size_t i = 0; i < sizeof sections / sizeof *sections; i++) {
        if (!strcmp(words[2], sections[i].name)) {
            sections[i].check();
            return 0;
        }
    }
    CHECK(!"the section exists");
}
