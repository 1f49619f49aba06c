// The loops over the gangs or the work-items of a work-group.

// Declares x, y and z, the local ID of each gang's first work-item. No range is empty.
#define FOR_GANGS(left, right, width, top, bottom, rows) \
    for (u32 z = 0, depth = group->extent[2], row = 0, more_z = 1; more_z; more_z = ++z < depth) \
        for (u32 y = top, more_y = 1; more_y; row++, more_y = (y += rows) < bottom) \
            for (u32 x = left, column = 0, more_x = 1; more_x; column++, more_x = (x += width) < right)

// Inside FOR_GANGS over a whole work-group.
#define GANG_NUMBER(width) ((u64)row * ((right + width - 1) / width) + column)

// On the scalar path, work-items that wait for each other are coroutines.
INLINE u32 run_items(const Group *group, void (*start)(void *group, u32 index)) {
    u32 count = group->extent[0] * group->extent[1] * group->extent[2];
    return group->launch->services->run_items(group->worker, start, (void *)group, count);
}

#define START_ITEM(item, pointer, index, private_size) ({ \
    const Group *own = pointer; \
    u32 row = index / own->extent[0]; \
    item(own->launch, own, index % own->extent[0], row % own->extent[1], row / own->extent[1], \
         own->private_memory + (u64)index * private_size); \
})
