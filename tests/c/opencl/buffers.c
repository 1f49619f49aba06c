// Buffers, shared virtual memory, and the commands that move their bytes.

#include "common.h"
#include <stdint.h>

static unsigned char *noise(size_t size) {
    unsigned char *bytes = malloc(size);
    for (size_t i = 0, state = rand(); i < size; i++) bytes[i] = (state = state * 6364136223846793005u + 1) >> 56;
    return bytes;
}

static void check_contents(cl_mem buffer, const void *expected, size_t size) {
    void *found = malloc(size);
    OK(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, size, found, NO_EVENTS));
    CHECK(!memcmp(found, expected, size));
    free(found);
}

// The larger sizes go to other threads, and are cut up between them.
static void ranges(size_t size) {
    unsigned char *model = noise(size), *source = noise(size);
    cl_mem buffer = MAKE(clCreateBuffer, context, CL_MEM_COPY_HOST_PTR, size, model), other = wrap(source, size);
    check_contents(buffer, model, size);
    for (size_t width = 1; width <= 128; width *= 2) {
        size_t length = (size - 2 * width) / width * width;
        OK(clEnqueueFillBuffer(queue, buffer, source, width, width, length, NO_EVENTS));
        for (size_t i = 0; i < length; i++) model[width + i] = source[i & (width - 1)];
        check_contents(buffer, model, size);
    }
    OK(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 3, size - 7, source, NO_EVENTS));
    OK(clEnqueueCopyBuffer(queue, other, buffer, 9, 1, size / 2, NO_EVENTS));
    OK(clEnqueueCopyBuffer(queue, buffer, buffer, 0, size / 3, size / 3, NO_EVENTS));
    memcpy(model + 3, source, size - 7);
    memcpy(model + 1, source + 9, size / 2);
    memcpy(model + size / 3, model, size / 3);
    check_contents(buffer, model, size);
    EXPECT(CL_MEM_COPY_OVERLAP, clEnqueueCopyBuffer(queue, buffer, buffer, 0, 9, 10, NO_EVENTS));
    EXPECT(CL_INVALID_VALUE, clEnqueueReadBuffer(queue, buffer, CL_TRUE, 1, size, model, NO_EVENTS));
    EXPECT(CL_INVALID_VALUE, clEnqueueWriteBuffer(queue, buffer, CL_TRUE, SIZE_MAX, 2, model, NO_EVENTS));
    EXPECT(CL_INVALID_VALUE, clEnqueueFillBuffer(queue, buffer, source, 3, 0, 3, NO_EVENTS));
    OK(clReleaseMemObject(buffer) | clReleaseMemObject(other));
    free(model), free(source);
}

enum { ROW = 7, SLICE = 6 * ROW, BOX = 8 * SLICE };

static size_t at(const size_t *origin, size_t x, size_t y, size_t z) {
    return origin[0] + x + (origin[1] + y) * ROW + (origin[2] + z) * SLICE;
}

#define EACH(region)                                                                                                   \
    for (size_t z = 0; z < region[2]; z++)                                                                             \
        for (size_t y = 0; y < region[1]; y++)                                                                         \
            for (size_t x = 0; x < region[0]; x++)

static void rectangles(void) {
    unsigned char *model = noise(BOX), packed[BOX], back[BOX];
    cl_mem buffer = MAKE(clCreateBuffer, context, CL_MEM_COPY_HOST_PTR, BOX, model);
    int overlaps = 0;
    for (int turn = 0; turn < 2000; turn++) {
        size_t region[] = {1 + rand() % ROW, 1 + rand() % 6, 1 + rand() % 3}, zero[3] = {0}, size = 0;
        size_t from[] = {rand() % ROW, rand() % 6, rand() % 4}, to[] = {rand() % ROW, rand() % 6, rand() % 4};
        char is_source[BOX] = {0}, overlap = 0;
        EACH(region) is_source[at(from, x, y, z)] = 1, packed[size++] = rand();
        EACH(region) overlap |= is_source[at(to, x, y, z)];
        OK(clEnqueueWriteBufferRect(queue, buffer, CL_FALSE, from, zero, region, ROW, SLICE, 0, 0, packed, NO_EVENTS));
        EXPECT(overlap ? CL_MEM_COPY_OVERLAP : CL_SUCCESS,
               clEnqueueCopyBufferRect(queue, buffer, buffer, from, to, region, ROW, SLICE, ROW, SLICE, NO_EVENTS));
        OK(clEnqueueReadBufferRect(queue, buffer, CL_TRUE, from, zero, region, ROW, SLICE, 0, 0, back, NO_EVENTS));
        CHECK(!memcmp(back, packed, size));
        size = 0;
        EACH(region) model[at(from, x, y, z)] = packed[size++];
        if (!overlap) EACH(region) model[at(to, x, y, z)] = model[at(from, x, y, z)];
        check_contents(buffer, model, BOX);
        overlaps += overlap;
    }
    CHECK(overlaps > 200 && overlaps < 1800);
    size_t far[] = {0, 0, SIZE_MAX / 2}, last[] = {0, 0, 8}, one[] = {1, 1, 1};
    EXPECT(CL_INVALID_VALUE,
           clEnqueueReadBufferRect(queue, buffer, 1, far, one, one, ROW, SLICE, 0, 0, back, NO_EVENTS));
    EXPECT(CL_INVALID_VALUE,
           clEnqueueReadBufferRect(queue, buffer, 1, last, one, one, ROW, SLICE, 0, 0, back, NO_EVENTS));
}

static void maps_and_parts(void) {
    char host[300] = {0};
    cl_mem whole = MAKE(clCreateBuffer, context, CL_MEM_USE_HOST_PTR | CL_MEM_READ_ONLY, 299, host + 1);
    cl_buffer_region region = {128, 100};
    cl_mem part = MAKE(clCreateSubBuffer, whole, CL_MEM_HOST_READ_ONLY, CL_BUFFER_CREATE_TYPE_REGION, &region);
    cl_mem_flags inherited = CL_MEM_USE_HOST_PTR | CL_MEM_READ_ONLY | CL_MEM_HOST_READ_ONLY;
    CHECK(INFO(cl_mem_flags, clGetMemObjectInfo, part, CL_MEM_FLAGS) == inherited);
    char *mapped = MAKE(clEnqueueMapBuffer, queue, part, CL_TRUE, CL_MAP_READ, 5, 10, NO_EVENTS);
    CHECK(mapped == host + 1 + 128 + 5 && INFO(cl_uint, clGetMemObjectInfo, part, CL_MEM_MAP_COUNT) == 1);
    OK(clEnqueueUnmapMemObject(queue, part, mapped, NO_EVENTS));
    EXPECT(CL_INVALID_VALUE, clEnqueueUnmapMemObject(queue, part, mapped, NO_EVENTS));
    REFUSED(CL_INVALID_OPERATION, clEnqueueMapBuffer, queue, part, CL_TRUE, CL_MAP_WRITE, 0, 1, NO_EVENTS);
    EXPECT(CL_MEM_COPY_OVERLAP, clEnqueueCopyBuffer(queue, whole, part, 130, 0, 4, NO_EVENTS));
    REFUSED(CL_INVALID_VALUE, clCreateSubBuffer, whole, CL_MEM_READ_WRITE, CL_BUFFER_CREATE_TYPE_REGION, &region);
    REFUSED(CL_INVALID_MEM_OBJECT, clCreateSubBuffer, part, 0, CL_BUFFER_CREATE_TYPE_REGION, &region);
    region.origin = 4;
    REFUSED(CL_MISALIGNED_SUB_BUFFER_OFFSET, clCreateSubBuffer, whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &region);
    REFUSED(CL_INVALID_BUFFER_SIZE, clCreateBuffer, context, 0, SIZE_MAX, NULL);
    REFUSED(CL_INVALID_HOST_PTR, clCreateBuffer, context, 0, 4, host);
}

static void free_it(cl_command_queue from, cl_uint count, void **addresses, void *done) {
    CHECK(from == queue && count == 1);
    clSVMFree(context, addresses[0]);
    *(int *)done = 1;
}

static void shared_virtual_memory(void) {
    int *shared = clSVMAlloc(context, CL_MEM_SVM_FINE_GRAIN_BUFFER, 64, 4096), copy[16], done = 0;
    CHECK(shared && (uintptr_t)shared % 4096 == 0);
    CHECK(!clSVMAlloc(context, CL_MEM_SVM_ATOMICS, 64, 0) && !clSVMAlloc(context, 0, 64, 3));
    OK(clEnqueueSVMMemFill(queue, shared, &(int){0x01020304}, 4, 64, NO_EVENTS));
    OK(clEnqueueSVMMemcpy(queue, CL_TRUE, copy, shared, 64, NO_EVENTS));
    CHECK(copy[0] == 0x01020304 && copy[15] == 0x01020304);
    cl_mem buffer = wrap(shared, 64);
    CHECK(INFO(cl_bool, clGetMemObjectInfo, buffer, CL_MEM_USES_SVM_POINTER));
    OK(clReleaseMemObject(buffer));
    REFUSED(CL_INVALID_BUFFER_SIZE, clCreateBuffer, context, CL_MEM_USE_HOST_PTR, 65, shared);
    OK(clEnqueueSVMFree(queue, 1, (void **)&shared, free_it, &done, NO_EVENTS));
    OK(clFinish(queue));
    CHECK(done);
}

int main(void) {
    start();
    ranges(1000);
    ranges(300000);
    ranges(5000011);
    rectangles();
    maps_and_parts();
    shared_virtual_memory();
}
