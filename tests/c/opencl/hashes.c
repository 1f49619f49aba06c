// Runs each generated kernel of a file on some grids, on any platform, and prints a hash of each output. The build
// options follow the file's name.

#include "common.h"

static const size_t GRIDS[][2][2] = {
    {{256, 1}, {64, 1}}, {{111, 1}, {37, 1}}, {{24, 16}, {8, 8}}, {{32, 32}, {16, 16}}, {{3, 40}, {1, 20}},
    {{43, 3}, {1, 1}},
};

// The output is followed by the second output buffer, and by the texels of the image that kernels write.
enum { SIDE = 32, WORDS = 8 + 8 * 1024 };
static cl_uint in[1024], out[2 * WORDS + SIDE * SIDE];

static cl_mem new_image(cl_mem_flags flags, void *texels) {
    cl_image_format format = {CL_RGBA, CL_UNSIGNED_INT8};
    cl_image_desc shape = {CL_MEM_OBJECT_IMAGE2D, SIDE, SIDE};
    return MAKE(clCreateImage, context, flags | CL_MEM_COPY_HOST_PTR, &format, &shape, texels);
}

int main(int count, char **paths) {
    static char source[1 << 20];
    FILE *file = fopen(paths[1], "r");
    CHECK(file && fread(source, 1, sizeof source - 1, file) && feof(file));
    alarm(300);
    OK(clGetPlatformIDs(1, &platform, NULL) | clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
    context = MAKE(clCreateContext, NULL, 1, &device, NULL, NULL);
    queue = new_queue(0);
    cl_kernel kernels[64];
    cl_uint found;
    cl_program program = built(from_source(source), count > 2 ? paths[2] : "");
    OK(clCreateKernelsInProgram(program, 64, kernels, &found));
    for (int i = 0; i < 1024; i++) in[i] = (cl_uint)random() * 3 >> (i % 3 ? 0 : 24);
    cl_mem input = wrap(in, sizeof in), output = MAKE(clCreateBuffer, context, 0, 4 * WORDS, NULL);
    // The last buffer argument is another buffer, the output itself, or a sub-buffer that covers the output.
    cl_mem other = MAKE(clCreateBuffer, context, 0, 4 * WORDS, NULL);
    cl_mem part = MAKE(clCreateSubBuffer, output, 0, CL_BUFFER_CREATE_TYPE_REGION, &(cl_buffer_region){0, 4 * WORDS});
    cl_mem picture = new_image(CL_MEM_READ_ONLY, in), canvas = new_image(CL_MEM_WRITE_ONLY, in);
    const size_t origin[3] = {0}, region[3] = {SIDE, SIDE, 1};
    for (cl_kernel *kernel = kernels; kernel < kernels + found; kernel++) {
        for (size_t turn = 0; turn < 2 * sizeof GRIDS / sizeof *GRIDS; turn++) {
            size_t grid = turn / 2;
            SET(*kernel, 0, cl_mem, output);
            SET(*kernel, 1, cl_mem, input);
            SET(*kernel, 2, cl_uint, 3 * grid + 1);
            SET(*kernel, 3, cl_uint, in[grid]);
            SET(*kernel, 4, cl_mem, turn % 2 ? other : grid % 2 ? output : part);
            cl_uint arguments;
            OK(clGetKernelInfo(*kernel, CL_KERNEL_NUM_ARGS, sizeof arguments, &arguments, NULL));
            if (arguments > 5) {
                SET(*kernel, 5, cl_mem, picture);
                SET(*kernel, 6, cl_mem, canvas);
            }
            OK(clEnqueueFillBuffer(queue, output, "", 1, 0, 4 * WORDS, NO_EVENTS));
            OK(clEnqueueFillBuffer(queue, other, "a", 1, 0, 4 * WORDS, NO_EVENTS));
            OK(clEnqueueWriteImage(queue, canvas, CL_TRUE, origin, region, 0, 0, in, NO_EVENTS));
            OK(clEnqueueNDRangeKernel(queue, *kernel, 2, NULL, GRIDS[grid][0], GRIDS[grid][1], NO_EVENTS));
            OK(clEnqueueReadBuffer(queue, output, CL_TRUE, 0, 4 * WORDS, out, NO_EVENTS));
            OK(clEnqueueReadBuffer(queue, other, CL_TRUE, 0, 4 * WORDS, out + WORDS, NO_EVENTS));
            OK(clEnqueueReadImage(queue, canvas, CL_TRUE, origin, region, 0, 0, out + 2 * WORDS, NO_EVENTS));
            unsigned long hash = 0;
            for (size_t i = 0; i < sizeof out / sizeof *out; i++) hash = (hash ^ out[i]) * 0x100000001b3;
            printf("%s in launch %zu: %lx\n", TEXT(clGetKernelInfo, *kernel, CL_KERNEL_FUNCTION_NAME), turn, hash);
        }
    }
}
