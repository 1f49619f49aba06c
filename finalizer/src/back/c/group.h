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

// The same for a work-group whose size is a constant.
#define FOR_FIXED_GANGS(width, rows, size_x, size_y, size_z, waits) \
    for (u64 z = 0, gang = 0, counts = waits; z < size_z; z++) \
        for (u64 y = 0; y < size_y; y += rows) \
            for (u64 x = 0; x < size_x; x += width, gang += counts)

// The same for a work-group that is taken for one row, of which `right` is the length.
#define FOR_FLAT_GANGS(width, waits) \
    const u64 y = 0, z = 0, counts = waits; \
    for (u64 x = 0, gang = 0; x < right; x += width, gang += counts)

INLINE u32 group_items(const Group *group) { return group->extent[0] * group->extent[1] * group->extent[2]; }

// Narrows a body's rectangle to the gangs that reach into the bounds.
#define CLIP_TO_GANGS(first_x, end_x, first_y, end_y, width, rows, general) \
    if (first_x >= end_x || first_y >= end_y) return STATUS_DONE; \
    left = umax_u32(left, first_x & -width), right = umin_u32(right, (end_x + width - 1) & -width); \
    top = umax_u32(top, first_y & -rows), bottom = umin_u32(bottom, (end_y + rows - 1) & -rows); \
    if (left >= right || top >= bottom) return STATUS_DONE

// Narrows it to the whole gangs in the inner bounds, after the general body has run the rim up to the outer ones.
#define CLIP_TO_INSIDE(first_x, end_x, first_y, end_y, inner_x, inner_end_x, inner_y, inner_end_y, width, rows, general) \
    left = umax_u32(left, first_x), right = umin_u32(right, end_x); \
    top = umax_u32(top, first_y), bottom = umin_u32(bottom, end_y); \
    if (left >= right || top >= bottom) return STATUS_DONE; \
    const u32 inner_left = (umax_u32(left, inner_x) + width - 1) & -width, inner_right = umin_u32(right, inner_end_x) & -width; \
    const u32 inner_top = umax_u32(top, inner_y), last_row = umin_u32(bottom, inner_end_y); \
    if (inner_left >= inner_right || inner_top + rows > last_row) return general(launch, group, left, right, top, bottom); \
    const u32 inner_bottom = last_row - (last_row - inner_top) % rows; \
    if (top < inner_top) general(launch, group, left, right, top, inner_top); \
    if (left < inner_left) general(launch, group, left, inner_left, inner_top, inner_bottom); \
    if (inner_right < right) general(launch, group, inner_right, right, inner_top, inner_bottom); \
    if (inner_bottom < bottom) general(launch, group, left, right, inner_bottom, bottom); \
    left = inner_left, right = inner_right, top = inner_top, bottom = inner_bottom

// Leaves out the gangs after this one in its row.
#define END_ROW(width) ({ \
    u64 rest = (right - 1 - x) / width; \
    x += rest * width, gang += rest * counts; \
})

// Whether lanes wait in a region. If so they are about to run, after the thread has had a chance to let another run.
#define TAKE_TURN(region) \
    (waiting >> region & 1 && LIKELY(!*cancel) && (waiting ^= 1ull << region, launch->services->pause(group->worker), 1))

// On the scalar path, work-items that wait for each other are coroutines.
INLINE u32 run_items(const Group *group, u32 padding, void (*start)(void *group, u32 index)) {
    return group->launch->services->run_items(group->worker, start, (void *)group, (group_items(group) + padding - 1) & -padding);
}

// So are sub-groups that have to keep their lanes together while they spin.
INLINE u32 run_gangs(const Group *group, u32 width, void (*start)(void *group, u32 gang)) {
    return group->launch->services->run_items(group->worker, start, (void *)group, (group_items(group) + width - 1) / width);
}

// Gives such a gang the names that it has in a loop.
#define PLACE_GANG(row_length, width) \
    const u32 right = row_length, row = gang * width / right; \
    const u64 x = gang * width % right, y = row % group->extent[1], z = row / group->extent[1]

// Gives a work-item's coroutine the names that a kernel's body has.
#define OPEN_ITEM(pointer, index, private_size) \
    const Group *const group = pointer; \
    const Launch *const launch = group->launch; \
    const u32 row = index / group->extent[0]; \
    const u64 x = index % group->extent[0], y = row % group->extent[1], z = row / group->extent[1]; \
    const u64 private_memory = group->private_memory + (u64)index * private_size

#define SITE(...) ({ static const Site site = {__VA_ARGS__}; &site; })
#define PROBE(...) launch->services->probe(group, __VA_ARGS__)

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
