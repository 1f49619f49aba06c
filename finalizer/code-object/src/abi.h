// How an agent calls a kernel. abi.rs says the same in Rust, and documents each field.

typedef __UINT8_TYPE__ u8;
typedef __UINT16_TYPE__ u16;
typedef __UINT32_TYPE__ u32;
typedef unsigned long long u64;

enum { STATUS_DONE = 0, STATUS_OUT_OF_MEMORY = 1 };

typedef struct Launch Launch;
typedef struct Group Group;
typedef struct Plan Plan;

typedef struct {
    u8 probe, space, subject, size;
    u16 marks, alignment;
    u32 extent, line, code_offset;
    const char *file, *source, *name;
} Site;

typedef struct {
    u32 (*run_groups)(const Launch *launch, void *worker, const Plan *plan, u64 first, u64 count);
    u32 (*run_items)(void *worker, void (*item)(void *group, u32 index), void *group, u32 count);
    void (*barrier)(void *worker);
    void (*pause)(void *worker);
    float (*fmaf)(float, float, float);
    double (*fma)(double, double, double);
    u64 (*request)(const Group *group, u32 request, u64 target, u64 a, u64 b);
    double (*library)(u32 function, double x, double y);
    u64 (*probe)(const Group *group, const Site *site, u64, u64, u64, u64, u64);
} Services;

typedef struct {
    u64 first_item[3];
    u64 first_group[3];
    u64 other_items[3];
    u64 other_groups[3];
} Slice;

struct Launch {
    const Services *services;
    const u64 *variables;
    const u8 *kernarg;
    const volatile u32 *cancel;
    u64 packet_id;
    u64 completion_signal;
    u32 grid_size[3];
    u32 group_size[3];
    u32 group_count[3];
    u32 dimensions;
    u32 group_segment_size;
    u32 private_segment_size;
    u32 native_stack_size;
    u32 kernarg_segment_size;
    const Slice *slice;
    u32 packs_groups;
    u64 packet;
    u64 queue;
};

struct Group {
    const Launch *launch;
    void *worker;
    u64 group_memory;
    u64 private_memory;
    u64 state;
    u32 id[3];
    u32 origin[3];
    u32 extent[3];
    const volatile u64 *answer;
};

typedef struct {
    u32 (*run)(const Launch *launch, const Group *group, u32 left, u32 right, u32 top, u32 bottom);
    u32 (*guard)(const Launch *launch, const Group *group);
    u32 width;
    u32 rows;
    u32 is_masked;
    u32 state_size;
} Body;

struct Plan {
    const Body *bodies;
    u32 body_count;
    u32 private_size;
    u32 waits;
    const Body *scalar_alternative;
};

typedef struct {
    const Group *group;
    u64 private_memory;
    u64 stack_limit;
    u32 local_id[3];
    u32 detected;
} Item;

typedef u32 Function(Item *item, const u64 *variables, u32 stack, const u32 *arguments);

typedef struct {
    Function *function;
    const u64 *variables;
} Descriptor;
