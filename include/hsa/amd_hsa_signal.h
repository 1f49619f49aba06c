// What a signal's handle points to, if an agent is one of AMD's GPUs.

#ifndef GANGWAY_AMD_HSA_SIGNAL_H
#define GANGWAY_AMD_HSA_SIGNAL_H

#include "hsa.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum {
    AMD_SIGNAL_KIND_INVALID = 0,
    AMD_SIGNAL_KIND_USER = 1,
    AMD_SIGNAL_KIND_DOORBELL = -1,
    AMD_SIGNAL_KIND_LEGACY_DOORBELL = -2,
} amd_signal_kind_t;

/// It is aligned to 64 bytes. A kernel may change the value with an atomic operation. It then stores the event's ID in the
/// mailbox and sends an interrupt, which wakes the waiters.
typedef struct amd_signal_s {
    int64_t kind; ///< AMD_SIGNAL_KIND_USER until it is destroyed, for a doorbell too
    volatile int64_t value;
    uint64_t event_mailbox_ptr;
    uint32_t event_id;
    uint32_t reserved1;
    uint64_t start_ts; ///< The timestamps of the last profiled packet or copy that it completed
    uint64_t end_ts;
    uint64_t reserved2;
    uint32_t reserved3[2];
} amd_signal_t;

#ifdef __cplusplus
}
#endif

#endif
