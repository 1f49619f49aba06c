// The loop over work-groups, and over the gangs or work-items of each.

typedef struct {
    u32 id[3];
    // The absolute ID of the first work-item, and the size, which is smaller at the grid's edge.
    u32 origin[3];
    u32 extent[3];
    u64 group_memory;
    u64 private_memory;
    // What each gang keeps across barriers.
    void *state;
    const Launch *launch;
    void *worker;
} Group;

INLINE void place_group(Group *group, const Launch *launch, int dimension, u32 id) {
    u32 size = launch->group_size[dimension];
    group->id[dimension] = id;
    group->origin[dimension] = id * size;
    group->extent[dimension] = umin_u32(size, launch->grid_size[dimension] - id * size);
}

// Makes `group` the work-group with flattened ID `first`, with memory that later ones reuse.
INLINE u32 open_group(Group *group, const Launch *launch, void *worker, u64 first, u64 private_size, u64 state_size) {
    u64 row = first / launch->group_count[0];
    place_group(group, launch, 0, first % launch->group_count[0]);
    place_group(group, launch, 1, row % launch->group_count[1]);
    place_group(group, launch, 2, row / launch->group_count[1]);
    u64 private_start = (launch->group_segment_size + 255ull) & -256, state_start = (private_start + private_size + 255) & -256;
    u64 memory = state_start + state_size ? (u64)launch->services->reserve(worker, state_start + state_size) : 256;
    group->group_memory = memory;
    group->private_memory = memory + private_start;
    group->state = (void *)(memory + state_start);
    group->launch = launch;
    group->worker = worker;
    return memory ? STATUS_DONE : STATUS_OUT_OF_MEMORY;
}

INLINE void next_group(Group *group, const Launch *launch) {
    u32 x = group->id[0] + 1, y = group->id[1] + 1;
    place_group(group, launch, 0, x < launch->group_count[0] ? x : 0);
    if (x < launch->group_count[0]) return;
    place_group(group, launch, 1, y < launch->group_count[1] ? y : 0);
    if (y >= launch->group_count[1]) place_group(group, launch, 2, group->id[2] + 1);
}

// A group that spans the grid. A guard that holds for it holds for every other.
INLINE Group whole_grid(const Launch *launch) {
    return (Group){.extent = {launch->grid_size[0], launch->grid_size[1], launch->grid_size[2]}};
}

// How many gangs of one row and `width` work-items a whole work-group has.
INLINE u64 gang_count(const Launch *launch, u32 width) {
    return (u64)((launch->group_size[0] + width - 1) / width) * launch->group_size[1] * launch->group_size[2];
}

// Declares x, y and z, the local ID of each gang's first work-item. No range is empty.
#define FOR_GANGS(left, right, width, top, bottom, rows) \
    for (u32 z = 0, depth = group->extent[2], more_z = 1; more_z; more_z = ++z < depth) \
        for (u32 y = top, more_y = 1; more_y; more_y = (y += rows) < bottom) \
            for (u32 x = left, more_x = 1; more_x; more_x = (x += width) < right)

// With barriers, one body has to run the whole work-group.
#define RUN_WHOLE(general, fast, width, rows, guard) ({ \
    u32 right = group->extent[0], bottom = group->extent[1]; \
    if (right % width == 0 && bottom % rows == 0 && (guard)) fast(launch, group, 0, right, 0, bottom); \
    else general(launch, group, 0, right, 0, bottom); \
})

// Without, the fast body takes the whole gangs and the general one the edges.
#define RUN_IN_PARTS(general, fast, width, rows, guard) ({ \
    u32 right = group->extent[0], bottom = group->extent[1]; \
    u32 inner_right = right - right % width, inner_bottom = bottom - bottom % rows; \
    if (inner_right && inner_bottom && (guard)) fast(launch, group, 0, inner_right, 0, inner_bottom); \
    else inner_bottom = 0; \
    if (inner_bottom && inner_right < right) general(launch, group, inner_right, right, 0, inner_bottom); \
    if (inner_bottom < bottom) general(launch, group, 0, right, inner_bottom, bottom); \
})

// On the scalar path, work-items that wait for each other are coroutines.
INLINE u32 run_items(Group *group, void (*start)(void *group, u32 index)) {
    u32 count = group->extent[0] * group->extent[1] * group->extent[2];
    return group->launch->services->run_items(group->worker, start, group, count);
}

#define START_ITEM(item, pointer, index, private_size) ({ \
    const Group *own = pointer; \
    u32 row = index / own->extent[0]; \
    item(own->launch, own, index % own->extent[0], row % own->extent[1], row / own->extent[1], \
         own->private_memory + (u64)index * private_size); \
})
