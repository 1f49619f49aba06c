// The image extension's calls, and the instructions that only ask. tests/tests/images checks the texels.

#include "code.h"
#include <hsa/hsa_ext_image.h>

#define RW HSA_ACCESS_PERMISSION_RW
#define LINEAR HSA_EXT_IMAGE_DATA_LAYOUT_LINEAR
#define FORMAT(order, type) (hsa_ext_image_format_t){HSA_EXT_IMAGE_CHANNEL_TYPE_##type, HSA_EXT_IMAGE_CHANNEL_ORDER_##order}
#define SHAPE(geometry, ...) (&(hsa_ext_image_descriptor_t){HSA_EXT_IMAGE_GEOMETRY_##geometry, __VA_ARGS__})
#define REGION(x, y, z, ...) (&(hsa_ext_image_region_t){{x, y, z}, {__VA_ARGS__}})
#define UNSUPPORTED(what, call) EXPECT(HSA_EXT_STATUS_ERROR_##what##_UNSUPPORTED, call)

typedef struct { uint32_t size[2]; } Plane;
typedef struct { uint32_t size[3]; } Volume;

static void tables_and_limits(void) {
    hsa_ext_images_1_pfn_t table = {0};
    OK(hsa_system_get_extension_table(HSA_EXTENSION_IMAGES, 1, 0, &table));
    CHECK(table.hsa_ext_sampler_destroy == hsa_ext_sampler_destroy && !table.hsa_ext_image_get_capability_with_layout);
    OK(hsa_system_get_major_extension_table(HSA_EXTENSION_IMAGES, 1, sizeof table, &table));
    CHECK(table.hsa_ext_image_create_with_layout == hsa_ext_image_create_with_layout);
#define LIMIT(type, name) INFO(type, hsa_agent_get_info, agent, (hsa_agent_info_t)HSA_EXT_AGENT_INFO_##name)
    CHECK(LIMIT(uint32_t, IMAGE_1DB_MAX_ELEMENTS) == 1 << 27 && LIMIT(uint32_t, IMAGE_ARRAY_MAX_LAYERS) == 2048);
    CHECK(LIMIT(Plane, IMAGE_2DADEPTH_MAX_ELEMENTS).size[1] == 32768 && LIMIT(Volume, IMAGE_3D_MAX_ELEMENTS).size[2] == 2048);

    int supported[8] = {0};
    for (uint32_t number = 0, mask; number < 8 * 21 * 17; number++) {
        hsa_ext_image_format_t format = {number / 8 % 17, number / 8 / 17};
        OK(hsa_ext_image_get_capability(agent, number % 8, &format, &mask));
        CHECK(mask == 0 || mask == 31);
        supported[number % 8] += mask != 0;
    }
    CHECK(!memcmp(supported, (int[]){118, 118, 118, 118, 118, 118, 5, 5}, sizeof supported));
}

static void bad_descriptors_are_refused(void) {
    hsa_ext_image_data_info_t info;
    hsa_ext_image_t image;
    hsa_ext_image_descriptor_t *cube = SHAPE(3D, 4, 3, 2, 0, FORMAT(RG, FLOAT));
    UNSUPPORTED(IMAGE_FORMAT, hsa_ext_image_data_get_info(agent, SHAPE(2D, 4, 4, 0, 0, FORMAT(DEPTH, FLOAT)), RW, &info));
    UNSUPPORTED(IMAGE_SIZE, hsa_ext_image_data_get_info(agent, SHAPE(2D, 4, 0, 0, 0, cube->format), RW, &info));
    UNSUPPORTED(IMAGE_SIZE, hsa_ext_image_data_get_info(agent, SHAPE(1D, 32769, 0, 0, 0, cube->format), RW, &info));
    UNSUPPORTED(IMAGE_SIZE, hsa_ext_image_data_get_info(agent, SHAPE(1DA, 1, 0, 0, 1l << 32 | 1, cube->format), RW, &info));
    UNSUPPORTED(IMAGE_SIZE, hsa_ext_image_data_get_info_with_layout(agent, cube, RW, LINEAR, 1ul << 63, 0, &info));
    UNSUPPORTED(IMAGE_PITCH, hsa_ext_image_data_get_info_with_layout(agent, cube, RW, LINEAR, 24, 0, &info));
    UNSUPPORTED(IMAGE_PITCH, hsa_ext_image_data_get_info_with_layout(agent, cube, RW, LINEAR, 36, 0, &info));
    UNSUPPORTED(IMAGE_PITCH, hsa_ext_image_data_get_info_with_layout(agent, cube, RW, LINEAR, 40, 128, &info));
    FAILS(INVALID_ARGUMENT, hsa_ext_image_data_get_info_with_layout(agent, cube, RW, 0, 0, 0, &info));
    FAILS(INVALID_ARGUMENT, hsa_ext_image_data_get_info(agent, cube, 4, &info));
    FAILS(INVALID_ARGUMENT, hsa_ext_image_create(agent, cube, NULL, RW, &image));
    FAILS(INVALID_ARGUMENT, hsa_ext_image_create(agent, cube, (char *)malloc(256) + 4, RW, &image));
    hsa_ext_sampler_t sampler;
    hsa_ext_sampler_descriptor_t modes = {.address_mode = HSA_EXT_SAMPLER_ADDRESSING_MODE_REPEAT};
    UNSUPPORTED(SAMPLER_DESCRIPTOR, hsa_ext_sampler_create(agent, &modes, &sampler));
    modes.coordinate_mode = HSA_EXT_SAMPLER_COORDINATE_MODE_NORMALIZED;
    OK(hsa_ext_sampler_create(agent, &modes, &sampler));
    OK(hsa_ext_sampler_destroy(agent, sampler));
    FAILS(INVALID_ARGUMENT, hsa_ext_sampler_destroy(agent, sampler));
}

static hsa_ext_image_t create(const hsa_ext_image_descriptor_t *shape) {
    hsa_ext_image_data_info_t info;
    hsa_ext_image_t image;
    OK(hsa_ext_image_data_get_info(agent, shape, RW, &info));
    OK(hsa_ext_image_create(agent, shape, calloc(info.size, 1), RW, &image));
    return image;
}

static void transfers_move_their_regions(void) {
    hsa_ext_image_t cube = create(SHAPE(3D, 3, 2, 2, 0, FORMAT(R, UNSIGNED_INT8)));
    hsa_ext_image_t lines = create(SHAPE(1DA, 3, 0, 0, 2, FORMAT(R, UNSIGNED_INT8)));
    char out[16] = {0};
    OK(hsa_ext_image_clear(agent, cube, (uint32_t[]){'.', 0, 0, 0}, REGION(0, 0, 0, 3, 2, 2)));
    OK(hsa_ext_image_import(agent, "ab-cd--ef-gh", 3, 7, cube, REGION(1, 0, 0, 2, 2, 2)));
    OK(hsa_ext_image_export(agent, cube, out, 1, 0, REGION(0, 0, 0, 3, 2, 2)));
    CHECK(!strcmp(out, ".ab.cd.ef.gh"));
    OK(hsa_ext_image_copy(agent, cube, &(hsa_dim3_t){0, 0, 1}, lines, &(hsa_dim3_t){0}, &(hsa_dim3_t){3, 2, 1}));
    OK(hsa_ext_image_export(agent, lines, out, 0, 5, REGION(1, 0, 0, 2, 2, 0)));
    CHECK(!strcmp(out, "efb.cghef.gh"));

    FAILS(INVALID_ARGUMENT, hsa_ext_image_import(agent, out, 0, 0, cube, REGION(1, 0, 0, UINT32_MAX, 1, 1)));
    FAILS(INVALID_ARGUMENT, hsa_ext_image_export(agent, cube, out, SIZE_MAX, 0, REGION(0, 0, 0, 1, 2, 1)));
    hsa_dim3_t start = {0}, one = {1, 1, 1};
    hsa_ext_image_t curved = create(SHAPE(1D, 1, 0, 0, 0, FORMAT(SRGBA, UNORM_INT8)));
    OK(hsa_ext_image_copy(agent, curved, &start, create(SHAPE(1D, 1, 0, 0, 0, FORMAT(RGBA, UNORM_INT8))), &start, &one));
    FAILS(INVALID_ARGUMENT, hsa_ext_image_copy(agent, curved, &start, lines, &start, &one));
    OK(hsa_ext_image_destroy(agent, cube));
    create(SHAPE(3D, 3, 2, 2, 0, FORMAT(R, UNSIGNED_INT8)));
    FAILS(INVALID_ARGUMENT, hsa_ext_image_destroy(agent, cube));
}

static void variables_start_as_images_and_samplers(void) {
    hsa_executable_t executable = load(finalize("images.brig"));
    OK(hsa_executable_freeze(executable, NULL));
    int out[13];
    struct { int *out; hsa_ext_image_t given; } arguments = {out, create(SHAPE(3D, 2, 3, 6, 0, FORMAT(RGBA, SIGNED_INT32)))};
    OK(hsa_ext_image_clear(agent, arguments.given, (int[]){-7, 100000, 3, 4}, REGION(1, 2, 1, 1, 1, 1)));
    run(new_queue(8), dispatch(executable, "&ask", 1, 1, &arguments));
    CHECK(!memcmp(out, (int[]){-7, 32767, 0, 1, 5, 4, 3, 6, 9, 10, 4, 1, 1}, sizeof out));
}

int main(void) {
    start();
    tables_and_limits();
    bad_descriptors_are_refused();
    transfers_move_their_regions();
    variables_start_as_images_and_samplers();
    OK(hsa_shut_down());
}
