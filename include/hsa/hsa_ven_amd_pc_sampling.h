// AMD's sampling of program counters. It is exported so that programs load, and each function returns an error.

#ifndef GANGWAY_HSA_VEN_AMD_PC_SAMPLING_H
#define GANGWAY_HSA_VEN_AMD_PC_SAMPLING_H

#include "hsa.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct hsa_ven_amd_pcs_s {
    uint64_t handle;
} hsa_ven_amd_pcs_t;

typedef enum {
    HSA_VEN_AMD_PCS_METHOD_HOSTTRAP_V1 = 0,
    HSA_VEN_AMD_PCS_METHOD_STOCHASTIC_V1 = 1,
} hsa_ven_amd_pcs_method_kind_t;

typedef enum {
    HSA_VEN_AMD_PCS_INTERVAL_UNITS_MICRO_SECONDS = 0,
    HSA_VEN_AMD_PCS_INTERVAL_UNITS_CLOCK_CYCLES = 1,
    HSA_VEN_AMD_PCS_INTERVAL_UNITS_INSTRUCTIONS = 2,
} hsa_ven_amd_pcs_units_t;

typedef struct hsa_ven_amd_pcs_configuration_s {
    hsa_ven_amd_pcs_method_kind_t method;
    hsa_ven_amd_pcs_units_t units;
    size_t min_interval;
    size_t max_interval;
    uint64_t flags;
} hsa_ven_amd_pcs_configuration_t;

typedef hsa_status_t (*hsa_ven_amd_pcs_iterate_configuration_callback_t)(
    const hsa_ven_amd_pcs_configuration_t *configuration, void *data);
typedef hsa_status_t (*hsa_ven_amd_pcs_data_copy_callback_t)(void *data, size_t size, void *destination);
typedef void (*hsa_ven_amd_pcs_data_ready_callback_t)(void *data, size_t size, size_t lost_count,
                                                      hsa_ven_amd_pcs_data_copy_callback_t copy, void *copy_data);

hsa_status_t hsa_ven_amd_pcs_iterate_configuration(hsa_agent_t agent,
                                                   hsa_ven_amd_pcs_iterate_configuration_callback_t callback,
                                                   void *data);
hsa_status_t hsa_ven_amd_pcs_create(hsa_agent_t agent, hsa_ven_amd_pcs_method_kind_t method,
                                    hsa_ven_amd_pcs_units_t units, size_t interval, size_t latency, size_t buffer_size,
                                    hsa_ven_amd_pcs_data_ready_callback_t callback, void *data,
                                    hsa_ven_amd_pcs_t *sampling);
hsa_status_t hsa_ven_amd_pcs_create_from_id(uint32_t id, hsa_agent_t agent, hsa_ven_amd_pcs_method_kind_t method,
                                            hsa_ven_amd_pcs_units_t units, size_t interval, size_t latency,
                                            size_t buffer_size, hsa_ven_amd_pcs_data_ready_callback_t callback,
                                            void *data, hsa_ven_amd_pcs_t *sampling);
hsa_status_t hsa_ven_amd_pcs_destroy(hsa_ven_amd_pcs_t sampling);
hsa_status_t hsa_ven_amd_pcs_start(hsa_ven_amd_pcs_t sampling);
hsa_status_t hsa_ven_amd_pcs_stop(hsa_ven_amd_pcs_t sampling);
hsa_status_t hsa_ven_amd_pcs_flush(hsa_ven_amd_pcs_t sampling);

#ifdef __cplusplus
}
#endif

#endif
