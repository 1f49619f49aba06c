// Images and samplers: their objects, their commands, and kernels that take them.

#include "common.h"

#define AT(...) ((size_t[3]){__VA_ARGS__})
#define SHAPE(type, ...) (&(cl_image_desc){CL_MEM_OBJECT_##type, __VA_ARGS__})

static const cl_image_format BYTES = {CL_R, CL_UNSIGNED_INT8}, FLOATS = {CL_R, CL_FLOAT}, DEPTHS = {CL_DEPTH, CL_FLOAT};

static const char SOURCE[] =
    "float depth(read_only image2d_depth_t in, sampler_t sampler, float x) {"
    "    return read_imagef(in, sampler, (float2)(x, 0));"
    "}"
    "kernel void mirror(global float *out, read_only image2d_depth_t in, sampler_t sampler) {"
    "    out[get_global_id(0)] = depth(in, sampler, (get_global_id(0) - 2.0f) / 4);"
    "}"
    "kernel void grow(read_write image3d_t cube) {"
    "    int4 at = (int4)(get_global_id(0), 1, 1, 0);"
    "    uint asked = get_image_depth(cube) + (get_image_channel_order(cube) == CLK_R)"
    "        + (get_image_channel_data_type(cube) == CLK_UNSIGNED_INT8);"
    "    write_imageui(cube, at, read_imageui(cube, at) + asked);"
    "}";

static void bad_images_are_refused(void) {
    cl_mem buffer = MAKE(clCreateBuffer, context, CL_MEM_READ_ONLY, 16, NULL);
    cl_image_format unpaired = {CL_RGBA, CL_UNORM_SHORT_565};
    char host[64];
    REFUSED(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, clCreateImage, context, 0, &unpaired, SHAPE(IMAGE1D, 1), NULL);
    REFUSED(CL_IMAGE_FORMAT_NOT_SUPPORTED, clCreateImage, context, 0, &DEPTHS, SHAPE(IMAGE1D, 1), NULL);
    REFUSED(CL_INVALID_IMAGE_SIZE, clCreateImage, context, 0, &BYTES, SHAPE(IMAGE3D, 1, 1, 2049), NULL);
    REFUSED(CL_INVALID_IMAGE_SIZE, clCreateImage, context, 0, &FLOATS, SHAPE(IMAGE2D_ARRAY, 32768, 32768, 0, 2048), NULL);
    REFUSED(CL_INVALID_IMAGE_DESCRIPTOR, clCreateImage, context, CL_MEM_USE_HOST_PTR, &BYTES,
            SHAPE(IMAGE2D, 2, 2, .image_row_pitch = 1ul << 63), host);
    REFUSED(CL_INVALID_IMAGE_SIZE, clCreateImage2D, context, 0, &BYTES, 0, 1, 0, NULL);
    REFUSED(CL_INVALID_IMAGE_SIZE, clCreateImage, context, 0, &FLOATS, SHAPE(IMAGE1D_BUFFER, 5, .buffer = buffer), NULL);
    REFUSED(CL_INVALID_VALUE, clCreateImage, context, CL_MEM_READ_WRITE, &FLOATS, SHAPE(IMAGE1D_BUFFER, 4, .buffer = buffer), NULL);
    cl_mem view = MAKE(clCreateImage, context, 0, &FLOATS, SHAPE(IMAGE2D, 2, 2, .buffer = buffer), NULL);
    CHECK(INFO(cl_mem, clGetImageInfo, view, CL_IMAGE_BUFFER) == buffer);
    EXPECT(CL_INVALID_MEM_OBJECT, clEnqueueReadBuffer(queue, view, 1, 0, 4, host, NO_EVENTS));
    EXPECT(CL_INVALID_MEM_OBJECT, clEnqueueReadImage(queue, buffer, 1, AT(0), AT(1, 1, 1), 0, 0, host, NO_EVENTS));
    EXPECT(CL_INVALID_VALUE, clEnqueueReadImage(queue, view, 1, AT(1), AT(SIZE_MAX, 1, 1), 0, 0, host, NO_EVENTS));
    EXPECT(CL_INVALID_VALUE, clEnqueueReadImage(queue, view, 1, AT(0), AT(2, 2, 1), 7, 0, host, NO_EVENTS));
    EXPECT(CL_MEM_COPY_OVERLAP, clEnqueueCopyImage(queue, view, view, AT(0), AT(0), AT(1, 1, 1), NO_EVENTS));
}

static void commands_move_their_regions(cl_program program) {
    char text[16] = "abc-def-ghi-jkl", out[16] = {0};
    cl_mem cube = MAKE(clCreateImage3D, context, CL_MEM_COPY_HOST_PTR, &BYTES, 3, 2, 2, 4, 8, text);
    cl_mem lines = MAKE(clCreateImage, context, CL_MEM_USE_HOST_PTR, &BYTES, SHAPE(IMAGE1D_ARRAY, 3, 0, 0, 2, 4, 8), text);
    cl_kernel kernel = MAKE(clCreateKernel, program, "grow");
    SET(kernel, 0, cl_mem, cube);
    CHECK(INFO(cl_uint, clGetKernelArgInfo, kernel, 0, CL_KERNEL_ARG_ACCESS_QUALIFIER) == CL_KERNEL_ARG_ACCESS_READ_WRITE);
    OK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, AT(40), NULL, NO_EVENTS));
    OK(clEnqueueFillImage(queue, cube, (cl_uint[4]){'.'}, AT(0, 0, 0), AT(1, 2, 1), NO_EVENTS));
    OK(clEnqueueWriteImage(queue, cube, 0, AT(2, 0, 0), AT(1, 1, 2), 0, 3, "X--Y", NO_EVENTS));
    OK(clEnqueueCopyImageToBuffer(queue, cube, wrap(out, 16), AT(0), AT(3, 2, 2), 0, NO_EVENTS));
    OK(clEnqueueCopyImage(queue, cube, lines, AT(1, 0, 1), AT(0), AT(2, 2, 1), NO_EVENTS));
    size_t row, slice;
    char *mapped = MAKE(clEnqueueMapImage, queue, lines, 1, CL_MAP_READ, AT(1, 1), AT(1, 1, 1), &row, &slice, NO_EVENTS);
    CHECK(!strcmp(out, ".bX.efghYnop") && !strcmp(text, "hYc-def-opi-jkl") && mapped == text + 9 && slice == 8);
    OK(clEnqueueUnmapMemObject(queue, lines, mapped, NO_EVENTS));
}

static void a_sampler_is_an_argument(cl_program program) {
    float depths[4] = {1, 2, 3, 4}, out[9];
    cl_mem image = MAKE(clCreateImage, context, CL_MEM_USE_HOST_PTR, &DEPTHS, SHAPE(IMAGE2D, 4, 1), depths);
    cl_sampler_properties modes[] = {CL_SAMPLER_ADDRESSING_MODE, CL_ADDRESS_MIRRORED_REPEAT, 0};
    cl_sampler sampler = MAKE(clCreateSamplerWithProperties, context, modes);
    CHECK(INFO(cl_filter_mode, clGetSamplerInfo, sampler, CL_SAMPLER_FILTER_MODE) == CL_FILTER_NEAREST);
    cl_kernel kernel = MAKE(clCreateKernel, program, "mirror");
    cl_mem unreadable = MAKE(clCreateImage, context, CL_MEM_WRITE_ONLY, &DEPTHS, SHAPE(IMAGE2D, 4, 1), NULL);
    EXPECT(CL_INVALID_ARG_VALUE, clSetKernelArg(kernel, 1, sizeof image, &unreadable));
    EXPECT(CL_INVALID_MEM_OBJECT, clSetKernelArg(kernel, 0, sizeof image, &image));
    EXPECT(CL_INVALID_SAMPLER, clSetKernelArg(kernel, 2, sizeof image, &image));
    EXPECT(CL_INVALID_SAMPLER, clSetKernelArg(kernel, 2, sizeof image, NULL));
    SET(kernel, 0, cl_mem, wrap(out, sizeof out));
    SET(kernel, 1, cl_mem, image);
    SET(kernel, 2, cl_sampler, sampler);
    OK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, AT(9), NULL, NO_EVENTS));
    OK(clReleaseSampler(sampler) | clReleaseMemObject(image) | clFinish(queue));
    CHECK(!memcmp(out, (float[]){3, 2, 1, 2, 3, 4, 4, 4, 3}, sizeof out));
}

int main(void) {
    start();
    cl_program program = built(from_source(SOURCE), "-cl-std=CL3.0 -cl-kernel-arg-info");
    CHECK(!strcmp(TEXT(clGetProgramInfo, program, CL_PROGRAM_KERNEL_NAMES), "mirror;grow"));
    bad_images_are_refused();
    commands_move_their_regions(program);
    a_sampler_is_an_argument(program);
}
