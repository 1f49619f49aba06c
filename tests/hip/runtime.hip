// What a program asks of HIP's runtime: copies, kinds of memory, streams, events and graphs.

#include "check.h"
#include <numeric>

constexpr int COUNT = 100000;
constexpr size_t BYTES = COUNT * sizeof(int);

// The order of steps shows in the result.
BOTH int step(int value, int number) { return value * 3 + number; }

__global__ void apply_step(int *values, int number) {
    int index = blockIdx.x * blockDim.x + threadIdx.x;
    if (index < COUNT) values[index] = step(values[index], number);
}

void launch(int *values, int number, hipStream_t stream = nullptr) {
    apply_step<<<(COUNT + 255) / 256, 256, 0, stream>>>(values, number);
    OK(hipGetLastError());
}

// The indexes, after these steps on the host.
std::vector<int> after(std::initializer_list<int> numbers) {
    std::vector<int> values(COUNT);
    std::iota(values.begin(), values.end(), 0);
    for (int number : numbers) {
        for (int &value : values) value = step(value, number);
    }
    return values;
}

void device() {
    hipDeviceProp_t properties;
    OK(hipGetDeviceProperties(&properties, 0));
    CHECK(strcmp(properties.gcnArchName, "gfx1030") == 0 && strstr(properties.name, "Gangway"));
    CHECK(properties.warpSize == 32 && properties.multiProcessorCount >= 1 && properties.managedMemory);
    CHECK(properties.maxThreadsPerBlock == 1024 && properties.sharedMemPerBlock == 65536);
    size_t free_before, free_after, total;
    OK(hipMemGetInfo(&free_before, &total));
    Buffer<char> buffer(8 << 20);
    OK(hipMemGetInfo(&free_after, &total));
    CHECK(free_after + buffer.count <= free_before && free_before <= total);
}

void copies_and_fills() {
    Buffer<int> source(after({}));
    Buffer<int> target(COUNT);
    OK(hipMemcpy(target.data, source.data, BYTES, hipMemcpyDeviceToDevice));
    OK(hipMemset(target.data + 3, 0x5a, 1001));
    OK(hipMemcpy2D(target.data + 1000, 400, source.data, 80, 60, 7, hipMemcpyDeviceToDevice));
    std::vector<int> host = after({});
    memset(&host[3], 0x5a, 1001);
    for (int row = 0; row < 7; row++) std::iota(&host[1000 + 100 * row], &host[1015 + 100 * row], 20 * row);
    expect("copies and fills", target.read(), host);
}

void pinned_memory() {
    int *pinned, *mapped;
    OK(hipHostMalloc(&pinned, BYTES));
    std::iota(pinned, pinned + COUNT, 0);
    launch(pinned, 1);
    OK(hipDeviceSynchronize());
    expect("pinned memory", std::vector<int>(pinned, pinned + COUNT), after({1}));
    OK(hipHostFree(pinned));

    static std::vector<int> own = after({});
    OK(hipHostRegister(own.data(), BYTES, hipHostRegisterMapped));
    OK(hipHostGetDevicePointer((void **)&mapped, own.data(), 0));
    launch(mapped, 2);
    OK(hipDeviceSynchronize());
    // HIP 5.2 aborts here if the device's address is the host's, since it forgets each of the two.
    int version;
    OK(hipRuntimeGetVersion(&version));
    if (version >= 60000000) OK(hipHostUnregister(own.data()));
    expect("registered memory", own, after({2}));
}

__managed__ int managed_counter = 5;

__global__ void count_threads() { atomicAdd(&managed_counter, 1); }

void managed_memory() {
    int *managed;
    OK(hipMallocManaged(&managed, BYTES));
    std::iota(managed, managed + COUNT, 0);
    OK(hipMemAdvise(managed, BYTES, hipMemAdviseSetReadMostly, 0));
    OK(hipMemPrefetchAsync(managed, BYTES, 0));
    launch(managed, 3);
    count_threads<<<2, 50>>>();
    OK(hipDeviceSynchronize());
    expect("managed memory", std::vector<int>(managed, managed + COUNT), after({3}));
    expect<int>("a managed variable", {managed_counter}, {105});
    int is_read_mostly = 0;
    OK(hipMemRangeGetAttribute(&is_read_mostly, sizeof(int), hipMemRangeAttributeReadMostly, managed, BYTES));
    CHECK(is_read_mostly == 1);
    OK(hipFree(managed));
}

void note_first_value(hipStream_t, hipError_t, void *values) {
    ((int *)values)[COUNT] = ((int *)values)[0];
}

// Two streams take turns, which only their events keep in order.
void streams_and_events() {
    hipStream_t streams[2];
    hipEvent_t start, handover, end;
    OK(hipStreamCreateWithFlags(&streams[0], hipStreamNonBlocking));
    OK(hipStreamCreateWithPriority(&streams[1], hipStreamNonBlocking, -1));
    for (hipEvent_t *event : {&start, &handover, &end}) OK(hipEventCreate(event));
    int *pinned;
    OK(hipHostMalloc(&pinned, BYTES + sizeof(int)));
    std::iota(pinned, pinned + COUNT, 0);
    Buffer<int> values(COUNT);

    OK(hipEventRecord(start, streams[0]));
    OK(hipMemcpyAsync(values.data, pinned, BYTES, hipMemcpyHostToDevice, streams[0]));
    for (int number = 0; number < 6; number++) {
        launch(values.data, number, streams[number % 2]);
        OK(hipEventRecord(handover, streams[number % 2]));
        OK(hipStreamWaitEvent(streams[1 - number % 2], handover, 0));
    }
    OK(hipMemcpyAsync(pinned, values.data, BYTES, hipMemcpyDeviceToHost, streams[0]));
    OK(hipStreamAddCallback(streams[0], note_first_value, pinned, 0));
    OK(hipEventRecord(end, streams[0]));
    OK(hipEventSynchronize(end));

    std::vector<int> host = after({0, 1, 2, 3, 4, 5});
    host.push_back(host[0]);
    expect("streams", std::vector<int>(pinned, pinned + COUNT + 1), host);
    float milliseconds;
    OK(hipEventElapsedTime(&milliseconds, start, end));
    CHECK(milliseconds > 0 && milliseconds < 100000);
    for (hipEvent_t event : {start, handover, end}) OK(hipEventDestroy(event));
    for (hipStream_t stream : streams) OK(hipStreamDestroy(stream));
    OK(hipHostFree(pinned));
}

void graphs() {
    hipStream_t stream;
    hipGraph_t graph;
    hipGraphExec_t executable;
    Buffer<int> values(after({}));
    Buffer<int> copy(COUNT);
    OK(hipStreamCreate(&stream));
    OK(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
    launch(values.data, 1, stream);
    launch(values.data, 2, stream);
    OK(hipMemcpyAsync(copy.data, values.data, BYTES, hipMemcpyDeviceToDevice, stream));
    OK(hipStreamEndCapture(stream, &graph));
    OK(hipGraphInstantiate(&executable, graph, nullptr, nullptr, 0));
    for (int round = 0; round < 3; round++) OK(hipGraphLaunch(executable, stream));
    OK(hipStreamSynchronize(stream));
    expect("graphs", copy.read(), after({1, 2, 1, 2, 1, 2}));
    OK(hipGraphExecDestroy(executable));
    OK(hipGraphDestroy(graph));
    OK(hipStreamDestroy(stream));
}

int main() {
    device();
    copies_and_fills();
    pinned_memory();
    managed_memory();
    streams_and_events();
    graphs();
    return failures != 0;
}
