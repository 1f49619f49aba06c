#include "forms.h"

#define ID ((int)get_global_id(0))
#define LOCAL_ID ((int)get_local_id(0))
#define GROUP ((int)get_group_id(0))
#define LANE ((int)get_sub_group_local_id())
#define SUB_GROUPS_OF(size) __attribute__((intel_reqd_sub_group_size(size)))
