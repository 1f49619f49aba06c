// The loops over the gangs or the work-items of a work-group, and what a work-item takes to its functions.

// Both loops declare x, y and z, the local ID of each gang's first work-item. No range is empty. Gangs that do not
// wait for each other share one's memory, so all of them are number 0.
#define FOR_GANGS(width, rows) \
    for (u64 z = 0, y = top, depth = group->extent[2], gang = 0, counts = 0, more = 1; more; \
         more = (y += rows) < bottom || (y = top, ++z < depth)) \
        for (u64 x = left, more_x = 1; more_x; more_x = (x += width) < right)

// This one also counts the gangs. Between barriers a row is seldom more than a few gangs, too few to pay for what GCC
// would set up before an inner loop, so it sees only one loop.
#define FOR_WAITING_GANGS(width, rows) \
    for (u64 z = 0, y = 0, x = 0, depth = group->extent[2], gang = 0, counts = 1, more = 1; more; \
         more = (x += width) < right || (x = 0, (y += rows) < bottom) || (y = 0, ++z < depth), x = OPAQUE(x), gang++)

// Leaves out the gangs after this one in its row.
#define END_ROW(width) ({ \
    u64 rest = (right - 1 - x) / width; \
    x += rest * width, gang += rest * counts; \
})

// On the scalar path, work-items that wait for each other are coroutines.
INLINE u32 run_items(const Group *group, void (*start)(void *group, u32 index)) {
    u32 count = group->extent[0] * group->extent[1] * group->extent[2];
    return group->launch->services->run_items(group->worker, start, (void *)group, count);
}

// Gives one of those the names that a kernel's body has.
#define OPEN_ITEM(pointer, index, private_size) \
    const Group *const group = pointer; \
    const Launch *const launch = group->launch; \
    const u32 row = index / group->extent[0]; \
    const u64 x = index % group->extent[0], y = row % group->extent[1], z = row / group->extent[1]; \
    const u64 private_memory = group->private_memory + (u64)index * private_size

#define NATIVE_STACK ((u64)__builtin_frame_address(0))

#define NEW_ITEM(x, y, z, private_memory) \
    (&(Item){group, private_memory, NATIVE_STACK - launch->native_stack_size, {x, y, z}})

// The same for a function.
#define OPEN_FUNCTION \
    const Group *const group = item->group; \
    const Launch *const launch = group->launch; \
    const volatile u32 *const cancel = launch->cancel; \
    const u64 x = item->local_id[0], y = item->local_id[1], z = item->local_id[2], private_memory = item->private_memory

// The name of a part of a long function, whose own name is a macro.
#define PART(function, suffix) PASTE(function, suffix)
#define PASTE(first, second) first##second
