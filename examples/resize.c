// Resizes a PNG with a bilinear filter, through OpenCL's images: resize IN.png WIDTH HEIGHT OUT.png

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <err.h>
#include <png.h>
#include <stdlib.h>

static const char *SOURCE =
    "kernel void resize(read_only image2d_t in, write_only image2d_t out) {"
    "    const sampler_t smooth = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;"
    "    int2 at = (int2)(get_global_id(0), get_global_id(1));"
    "    float2 centre = (convert_float2(at) + 0.5f) / convert_float2(get_image_dim(out));"
    "    write_imagef(out, at, read_imagef(in, smooth, centre));"
    "}";

static cl_int status;

static void check(const char *step) {
    if (status) errx(1, "%s failed with OpenCL's status %d", step, status);
}

// A PNG's colours are sRGB, so with this format the filter mixes light and not codes.
static cl_mem new_image(cl_context context, const png_image *png) {
    cl_image_desc shape = {CL_MEM_OBJECT_IMAGE2D, png->width, png->height};
    cl_mem image = clCreateImage(context, 0, &(cl_image_format){CL_sRGBA, CL_UNORM_INT8}, &shape, NULL, &status);
    if (status) errx(1, "there can be no image of %u by %u pixels (OpenCL's status %d)", png->width, png->height, status);
    return image;
}

static void *map(cl_command_queue queue, cl_mem image, cl_map_flags flags, const png_image *png, size_t *pitch) {
    size_t origin[3] = {0}, region[3] = {png->width, png->height, 1};
    void *pixels = clEnqueueMapImage(queue, image, CL_TRUE, flags, origin, region, pitch, NULL, 0, NULL, NULL, &status);
    check("mapping an image");
    return pixels;
}

int main(int count, char **words) {
    if (count != 5) errx(2, "usage: resize IN.png WIDTH HEIGHT OUT.png");
    png_image in = {.version = PNG_IMAGE_VERSION};
    png_image out = {.version = PNG_IMAGE_VERSION, .width = atoi(words[2]), .height = atoi(words[3])};
    if (!png_image_begin_read_from_file(&in, words[1])) errx(1, "%s: %s", words[1], in.message);
    in.format = out.format = PNG_FORMAT_RGBA;

    cl_platform_id platform;
    cl_device_id device;
    status = clGetPlatformIDs(1, &platform, NULL) ?: clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
    check("finding a device");
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
    check("making a context");
    cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, NULL, &status);
    check("making a queue");
    cl_program program = clCreateProgramWithSource(context, 1, &SOURCE, NULL, &status);
    status = status ?: clBuildProgram(program, 0, NULL, NULL, NULL, NULL);
    check("building the program");
    cl_kernel kernel = clCreateKernel(program, "resize", &status);
    check("making the kernel");

    cl_mem images[] = {new_image(context, &in), new_image(context, &out)};
    size_t pitch, range[] = {out.width, out.height};
    void *pixels = map(queue, images[0], CL_MAP_WRITE, &in, &pitch);
    if (!png_image_finish_read(&in, NULL, pixels, pitch, NULL)) errx(1, "%s: %s", words[1], in.message);
    status = clEnqueueUnmapMemObject(queue, images[0], pixels, 0, NULL, NULL);
    for (int i = 0; i < 2; i++) status = status ?: clSetKernelArg(kernel, i, sizeof images[i], &images[i]);
    status = status ?: clEnqueueNDRangeKernel(queue, kernel, 2, NULL, range, NULL, 0, NULL, NULL);
    check("running the kernel");
    pixels = map(queue, images[1], CL_MAP_READ, &out, &pitch);
    if (!png_image_write_to_file(&out, words[4], 0, pixels, pitch, NULL)) errx(1, "%s: %s", words[4], out.message);
    printf("%s: %u by %u pixels\n", words[4], out.width, out.height);
}
