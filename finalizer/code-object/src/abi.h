// How an agent calls a kernel. abi.rs says the same in Rust, and documents each field.

typedef __UINT8_TYPE__ u8;
typedef __UINT16_TYPE__ u16;
typedef __UINT32_TYPE__ u32;
typedef unsigned long long u64;

enum { STATUS_DONE = 0, STATUS_OUT_OF_MEMORY = 1 };

typedef struct {
    u8 *(*reserve)(void *worker, u64 size);
    u32 (*run_items)(void *worker, void (*item)(void *group, u32 index), void *group, u32 count);
    void (*barrier)(void *worker);
    void (*pause)(void *worker);
    float (*fmaf)(float, float, float);
    double (*fma)(double, double, double);
} Services;

typedef struct {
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
} Launch;
