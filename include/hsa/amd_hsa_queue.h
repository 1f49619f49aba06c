// What a pointer to a queue also points to.

#ifndef GANGWAY_AMD_HSA_QUEUE_H
#define GANGWAY_AMD_HSA_QUEUE_H

#include "hsa.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum {
    AMD_QUEUE_PROPERTIES_IS_PTR64 = 2,
} amd_queue_properties_t;

/// It is aligned to 64 bytes. The fields that have no comment are 0.
typedef struct amd_queue_s {
    hsa_queue_t hsa_queue; ///< What every agent's queue has
    uint32_t reserved1[4];
    volatile uint64_t write_dispatch_id; ///< The write index
    uint32_t group_segment_aperture_base_hi; ///< The upper half of a flat address in the group segment
    uint32_t private_segment_aperture_base_hi; ///< The same for the private segment
    uint32_t max_cu_id;
    uint32_t max_wave_id;
    volatile uint64_t max_legacy_doorbell_dispatch_id_plus_1;
    volatile uint32_t legacy_doorbell_lock;
    uint32_t reserved2[9];
    volatile uint64_t read_dispatch_id; ///< The read index
    uint32_t read_dispatch_id_field_base_byte_offset; ///< The offset of that field
    uint32_t compute_tmpring_size;
    uint32_t scratch_resource_descriptor[4];
    uint64_t scratch_backing_memory_location;
    uint32_t reserved3[3];
    uint32_t queue_properties; ///< amd_queue_properties_t
    uint32_t reserved4[18];
} amd_queue_t;

#ifdef __cplusplus
}
#endif

#endif
