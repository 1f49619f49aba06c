// Usage: buffers KERNELS CASE faulty|mended
// Faults that need a host to set them up. The kernels are a file of OpenCL C or SPIR-V.

#include "../opencl/common.h"

enum { COUNT = 64, SIZE = COUNT * sizeof(int) };

static int is_faulty;
static cl_program program;
static int zeros[4 * COUNT];

static cl_mem filled(cl_mem_flags flags, size_t size) {
    return MAKE(clCreateBuffer, context, flags | CL_MEM_COPY_HOST_PTR, size, zeros);
}

static cl_mem part_of(cl_mem whole, cl_mem_flags flags) {
    cl_buffer_region region = {SIZE, SIZE};
    return MAKE(clCreateSubBuffer, whole, flags, CL_BUFFER_CREATE_TYPE_REGION, &region);
}

// Runs one work-item, which reaches `buffer[index]`. A fault that stops it is for the checks to tell.
static void run(const char *name, cl_mem buffer, int index) {
    cl_kernel kernel = MAKE(clCreateKernel, program, name);
    SET(kernel, 0, cl_mem, buffer);
    SET(kernel, 1, int, index);
    SET(kernel, 2, cl_mem, filled(0, SIZE));
    OK(clEnqueueTask(queue, kernel, NO_EVENTS));
    clFinish(queue);
}

// Maps the elements from 8 to 15.
static void *map(cl_mem buffer, cl_map_flags flags) {
    return MAKE(clEnqueueMapBuffer, queue, buffer, CL_TRUE, flags, 8 * sizeof(int), 8 * sizeof(int), NO_EVENTS);
}

static void past_a_sub_buffer(void) { run("store", part_of(filled(0, 4 * SIZE), 0), is_faulty ? COUNT : COUNT - 1); }

static void before_a_sub_buffer(void) { run("load", part_of(filled(0, 4 * SIZE), 0), is_faulty ? -1 : 0); }

static void past_the_hosts_memory(void) { run("store", wrap(zeros, SIZE), is_faulty ? COUNT : COUNT - 1); }

static void read_only(void) { run(is_faulty ? "store" : "load", filled(CL_MEM_READ_ONLY, SIZE), 2); }

static void read_only_sub_buffer(void) {
    run("store", part_of(filled(0, 4 * SIZE), is_faulty ? CL_MEM_READ_ONLY : CL_MEM_READ_WRITE), 2);
}

static void read_only_atomic(void) { run("count", filled(is_faulty ? CL_MEM_READ_ONLY : 0, SIZE), 2); }

static void write_only(void) { run(is_faulty ? "load" : "store", filled(CL_MEM_WRITE_ONLY, SIZE), 2); }

static void write_only_vector(void) {
    run(is_faulty ? "add_to_element" : "store_element", filled(CL_MEM_WRITE_ONLY, SIZE), 2);
}

static void still_mapped(void) {
    cl_mem buffer = filled(0, SIZE);
    void *mapped = map(buffer, CL_MAP_WRITE);
    if (!is_faulty) OK(clEnqueueUnmapMemObject(queue, buffer, mapped, NO_EVENTS));
    run("load", buffer, 8);
}

static void mapped_for_reading(void) {
    cl_mem buffer = filled(0, SIZE);
    map(buffer, CL_MAP_READ);
    run(is_faulty ? "store" : "load", buffer, 8);
}

static void mapped_in_part(void) {
    cl_mem buffer = filled(0, SIZE);
    map(buffer, CL_MAP_WRITE);
    run("store", buffer, is_faulty ? 15 : 16);
}

static void written_in_part(void) {
    cl_mem buffer = MAKE(clCreateBuffer, context, 0, SIZE, NULL);
    OK(clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, 8 * sizeof(int), zeros, NO_EVENTS));
    run("load", buffer, is_faulty ? 8 : 7);
}

// The last byte is the first of those that mark memory as uninitialized, so writing it changes nothing.
static void ending_as_the_pattern_starts(void) {
    unsigned char bytes[] = {1, 2, 3, 4, 0xa7};
    cl_mem buffer = MAKE(clCreateBuffer, context, 0, SIZE, NULL);
    // What an earlier kernel has shown of the data's end must not count.
    run("store_byte", buffer, 3);
    OK(clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, sizeof bytes, bytes, NO_EVENTS));
    run("load_byte", buffer, is_faulty ? 6 : 4);
}

static void copied_from_an_unwritten_buffer(void) {
    cl_mem from = MAKE(clCreateBuffer, context, 0, SIZE, NULL);
    cl_mem to = filled(0, SIZE);
    if (!is_faulty) OK(clEnqueueFillBuffer(queue, from, zeros, sizeof(int), 0, SIZE, NO_EVENTS));
    OK(clEnqueueCopyBuffer(queue, from, to, 0, 0, SIZE, NO_EVENTS));
    run("load", to, 2);
}

static void written_by_an_earlier_kernel(void) {
    cl_mem buffer = MAKE(clCreateBuffer, context, 0, SIZE, NULL);
    run("store", buffer, 2);
    run("load", buffer, is_faulty ? 3 : 2);
}

#define CASE(name) {#name, name}

static const struct {
    const char *name;
    void (*run)(void);
} cases[] = {
    CASE(past_a_sub_buffer),
    CASE(before_a_sub_buffer),
    CASE(past_the_hosts_memory),
    CASE(read_only),
    CASE(read_only_sub_buffer),
    CASE(read_only_atomic),
    CASE(write_only),
    CASE(write_only_vector),
    CASE(still_mapped),
    CASE(mapped_for_reading),
    CASE(mapped_in_part),
    CASE(written_in_part),
    CASE(ending_as_the_pattern_starts),
    CASE(copied_from_an_unwritten_buffer),
    CASE(written_by_an_earlier_kernel),
};

static cl_program from_file(const char *path) {
    static char text[1 << 16];
    FILE *file = fopen(path, "rb");
    CHECK(file);
    size_t size = fread(text, 1, sizeof text - 1, file);
    CHECK(feof(file) && !fclose(file));
    return strstr(path, ".spv") ? MAKE(clCreateProgramWithIL, context, text, size) : from_source(text);
}

int main(int count, char **words) {
    CHECK(count == 4);
    start();
    program = built(from_file(words[1]), NULL);
    is_faulty = !strcmp(words[3], "faulty");
    size_t index = 0;
    while (strcmp(cases[index].name, words[2])) CHECK(++index < sizeof cases / sizeof *cases);
    cases[index].run();
}
