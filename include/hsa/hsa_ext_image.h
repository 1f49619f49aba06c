// The HSA image extension. Gangway has no images: it exports these functions, and each returns an error.

#ifndef GANGWAY_HSA_EXT_IMAGE_H
#define GANGWAY_HSA_EXT_IMAGE_H

#include "hsa.h"

#ifdef __cplusplus
extern "C" {
#endif

/// More values of hsa_status_t.
enum {
    HSA_EXT_STATUS_ERROR_IMAGE_FORMAT_UNSUPPORTED = 0x3000,
    HSA_EXT_STATUS_ERROR_IMAGE_SIZE_UNSUPPORTED = 0x3001,
    HSA_EXT_STATUS_ERROR_IMAGE_PITCH_UNSUPPORTED = 0x3002,
    HSA_EXT_STATUS_ERROR_SAMPLER_DESCRIPTOR_UNSUPPORTED = 0x3003,
};

typedef struct hsa_ext_image_s {
    uint64_t handle;
} hsa_ext_image_t;

typedef enum {
    HSA_EXT_IMAGE_GEOMETRY_1D = 0,
    HSA_EXT_IMAGE_GEOMETRY_2D = 1,
    HSA_EXT_IMAGE_GEOMETRY_3D = 2,
    HSA_EXT_IMAGE_GEOMETRY_1DA = 3,
    HSA_EXT_IMAGE_GEOMETRY_2DA = 4,
    HSA_EXT_IMAGE_GEOMETRY_1DB = 5,
    HSA_EXT_IMAGE_GEOMETRY_2DDEPTH = 6,
    HSA_EXT_IMAGE_GEOMETRY_2DADEPTH = 7,
} hsa_ext_image_geometry_t;

typedef enum {
    HSA_EXT_IMAGE_DATA_LAYOUT_OPAQUE = 0,
    HSA_EXT_IMAGE_DATA_LAYOUT_LINEAR = 1,
} hsa_ext_image_data_layout_t;

typedef uint32_t hsa_ext_image_channel_type32_t;
typedef uint32_t hsa_ext_image_channel_order32_t;

typedef struct hsa_ext_image_format_s {
    hsa_ext_image_channel_type32_t channel_type;
    hsa_ext_image_channel_order32_t channel_order;
} hsa_ext_image_format_t;

typedef struct hsa_ext_image_descriptor_s {
    hsa_ext_image_geometry_t geometry;
    size_t width;
    size_t height;
    size_t depth;
    size_t array_size;
    hsa_ext_image_format_t format;
} hsa_ext_image_descriptor_t;

typedef struct hsa_ext_image_data_info_s {
    size_t size;
    size_t alignment;
} hsa_ext_image_data_info_t;

typedef struct hsa_ext_image_region_s {
    hsa_dim3_t offset;
    hsa_dim3_t range;
} hsa_ext_image_region_t;

hsa_status_t hsa_ext_image_get_capability(hsa_agent_t agent, hsa_ext_image_geometry_t geometry,
                                          const hsa_ext_image_format_t *format, uint32_t *capabilities);
hsa_status_t hsa_ext_image_get_capability_with_layout(hsa_agent_t agent, hsa_ext_image_geometry_t geometry,
                                                      const hsa_ext_image_format_t *format,
                                                      hsa_ext_image_data_layout_t layout, uint32_t *capabilities);
hsa_status_t hsa_ext_image_data_get_info(hsa_agent_t agent, const hsa_ext_image_descriptor_t *descriptor,
                                         hsa_access_permission_t access, hsa_ext_image_data_info_t *info);
hsa_status_t hsa_ext_image_data_get_info_with_layout(hsa_agent_t agent, const hsa_ext_image_descriptor_t *descriptor,
                                                     hsa_access_permission_t access, hsa_ext_image_data_layout_t layout,
                                                     size_t row_pitch, size_t slice_pitch,
                                                     hsa_ext_image_data_info_t *info);
hsa_status_t hsa_ext_image_create(hsa_agent_t agent, const hsa_ext_image_descriptor_t *descriptor, const void *data,
                                  hsa_access_permission_t access, hsa_ext_image_t *image);
hsa_status_t hsa_ext_image_create_with_layout(hsa_agent_t agent, const hsa_ext_image_descriptor_t *descriptor,
                                              const void *data, hsa_access_permission_t access,
                                              hsa_ext_image_data_layout_t layout, size_t row_pitch, size_t slice_pitch,
                                              hsa_ext_image_t *image);
hsa_status_t hsa_ext_image_destroy(hsa_agent_t agent, hsa_ext_image_t image);
hsa_status_t hsa_ext_image_copy(hsa_agent_t agent, hsa_ext_image_t from, const hsa_dim3_t *from_offset,
                                hsa_ext_image_t to, const hsa_dim3_t *to_offset, const hsa_dim3_t *range);
hsa_status_t hsa_ext_image_import(hsa_agent_t agent, const void *from, size_t row_pitch, size_t slice_pitch,
                                  hsa_ext_image_t to, const hsa_ext_image_region_t *region);
hsa_status_t hsa_ext_image_export(hsa_agent_t agent, hsa_ext_image_t from, void *to, size_t row_pitch,
                                  size_t slice_pitch, const hsa_ext_image_region_t *region);
hsa_status_t hsa_ext_image_clear(hsa_agent_t agent, hsa_ext_image_t image, const void *value,
                                 const hsa_ext_image_region_t *region);

typedef struct hsa_ext_sampler_s {
    uint64_t handle;
} hsa_ext_sampler_t;

typedef uint32_t hsa_ext_sampler_coordinate_mode32_t;
typedef uint32_t hsa_ext_sampler_filter_mode32_t;
typedef uint32_t hsa_ext_sampler_addressing_mode32_t;

typedef struct hsa_ext_sampler_descriptor_s {
    hsa_ext_sampler_coordinate_mode32_t coordinate_mode;
    hsa_ext_sampler_filter_mode32_t filter_mode;
    hsa_ext_sampler_addressing_mode32_t address_mode;
} hsa_ext_sampler_descriptor_t;

hsa_status_t hsa_ext_sampler_create(hsa_agent_t agent, const hsa_ext_sampler_descriptor_t *descriptor,
                                    hsa_ext_sampler_t *sampler);
hsa_status_t hsa_ext_sampler_destroy(hsa_agent_t agent, hsa_ext_sampler_t sampler);

#ifdef __cplusplus
}
#endif

#endif
