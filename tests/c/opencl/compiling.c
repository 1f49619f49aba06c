// When kernels are compiled. The first argument picks a case.
//
// The compiler is a script. It does not work while the file `closed` exists, and makes `waiting` meanwhile.

#include "common.h"
#include <sys/wait.h>

static const char *counters =
    "global int count = 100;"
    "int never_called(int x) { return x * x; }"
    "kernel void add_one(global int *x) { *x = count += 1; }"
    "kernel void add_two(global int *x) { *x = count += 2; }"
    "kernel void add_four(global int *x) { local int own[3]; own[*x] = 4; barrier(1); *x = count += own[0]; }";

static const char *long_sums =
    "#define TEN(x) x x x x x x x x x x\n"
    "kernel void first(global int *x) { *x = 1; }"
    "kernel void second(global int *x) { *x = 2; }"
    "kernel void sum(global int *x) { int sum = *x; TEN(TEN(TEN(sum += 1; sum += 2; sum += 3;))) *x = sum; }";

static void close_gate(void) { CHECK(!fclose(fopen("closed", "w"))); }
static void await_compiler(void) { AWAIT(!access("waiting", F_OK)); }
static void open_gate(void) { CHECK(!remove("closed")); }

static cl_program counting_program(void) { return built(from_source(counters), "-cl-std=CL3.0"); }

static int run(cl_kernel kernel) {
    int result = 0;
    OK(clSetKernelArgSVMPointer(kernel, 0, &result));
    OK(clEnqueueTask(queue, kernel, NO_EVENTS) | clFinish(queue));
    return result;
}

static void run_each(cl_program program, char **names) {
    for (; *names; names++) printf("%d\n", run(MAKE(clCreateKernel, program, *names)));
}

static void runs(char **names) { run_each(counting_program(), names); }

static void save_binary(cl_program program) {
    size_t size = INFO(size_t, clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES);
    unsigned char *bytes = malloc(size);
    OK(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof bytes, &bytes, NULL));
    FILE *file = fopen("binary", "wb");
    CHECK(fwrite(bytes, size, 1, file) && !fclose(file));
}

// These kernels are compiled by themselves first, so that the binary has several files in it.
static void saves_a_binary(char **names) {
    cl_program program = counting_program();
    run_each(program, names);
    save_binary(program);
}

static void saves_a_large_binary(char **unused) { save_binary(built(from_source(long_sums), NULL)); }

// The compiler could not work meanwhile.
static void asks_about_a_kernel(char **unused) {
    close_gate();
    cl_kernel kernel = MAKE(clCreateKernel, counting_program(), "add_four");
    CHECK(INFO(cl_ulong, clGetKernelWorkGroupInfo, kernel, device, CL_KERNEL_LOCAL_MEM_SIZE) == 12);
    CHECK(INFO(size_t, clGetKernelWorkGroupInfo, kernel, device, CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE) >= 4);
}

static void runs_the_binary(char **names) {
    const unsigned char *bytes = malloc(1 << 24);
    size_t size = fread((void *)bytes, 1, 1 << 24, fopen("binary", "rb"));
    run_each(built(MAKE(clCreateProgramWithBinary, context, 1, &device, &size, &bytes, NULL), NULL), names);
}

// No kernel is ever created.
static void prints_the_builds_log(char **source) {
    cl_program program = from_source(*source);
    EXPECT(CL_BUILD_PROGRAM_FAILURE, clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    puts(TEXT(clGetProgramBuildInfo, program, device, CL_PROGRAM_BUILD_LOG));
}

static cl_kernel kernel_in_the_background(cl_program program) {
    close_gate();
    cl_kernel kernel = MAKE(clCreateKernel, program, "add_one");
    await_compiler();
    return kernel;
}

static void exits(char **unused) { kernel_in_the_background(counting_program()); }

// The compiler's folder is the only one in `tmp`.
static void releases(char **unused) {
    cl_program program = counting_program();
    OK(clReleaseKernel(kernel_in_the_background(program)) | clReleaseProgram(program));
    AWAIT(!rmdir("tmp"));
}

// The other kernel's compiler is stopped, although nothing is released.
static void runs_another_for_long(char **unused) {
    const char *source = "kernel void busy(global uint *x) { x[get_global_id(0)] *= x[get_global_id(0)]; }";
    cl_kernel busy = MAKE(clCreateKernel, built(from_source(source), NULL), "busy");
    SET(busy, 0, cl_mem, MAKE(clCreateBuffer, context, 0, sizeof(int) << 22, NULL));
    INFO(cl_ulong, clGetKernelWorkGroupInfo, busy, device, CL_KERNEL_PRIVATE_MEM_SIZE);
    cl_kernel guessed = kernel_in_the_background(counting_program());
    while (rmdir("tmp")) {
        OK(clEnqueueNDRangeKernel(queue, busy, 1, NULL, &(size_t){1 << 22}, NULL, NO_EVENTS) | clFinish(queue));
    }
    open_gate();
    CHECK(run(guessed) == 101);
}

// The child lacks the thread that compiles the kernel.
static void forks(char **unused) {
    cl_kernel kernel = kernel_in_the_background(counting_program());
    pid_t child = fork();
    if (!child) {
        alarm(300);
        open_gate();
    }
    queue = new_queue(0);
    CHECK(run(kernel) == 101);
    int status = 0;
    CHECK(!child || (waitpid(child, &status, 0) == child && status == 0));
}

enum { SIDE = 512 };

// The first runs in work-groups of 2x8, and the second reads an image.
static const char *adders =
    "kernel void narrow(global int *sums) {"
    "    sums[get_global_id(1) * get_global_size(0) + get_global_id(0)] += 1 + get_local_id(0) / 2;"
    "}"
    "kernel void image(global int *sums, read_only image2d_t ones) {"
    "    int2 place = (int2)(get_global_id(0), get_global_id(1));"
    "    sums[place.y * get_global_size(0) + place.x] += read_imagei(ones, place).x;"
    "}"
    "kernel void unused(void) {}";

static int sums[SIDE * SIDE], launches;

// The kernel is compiled when this returns.
static cl_kernel adder(const char *name) {
    static char ones[SIDE * SIDE];
    cl_kernel kernel = MAKE(clCreateKernel, built(from_source(adders), NULL), name);
    OK(clSetKernelArgSVMPointer(kernel, 0, sums));
    if (!strcmp(name, "image")) {
        cl_image_format format = {CL_R, CL_SIGNED_INT8};
        memset(ones, 1, sizeof ones);
        SET(kernel, 1, cl_mem, MAKE(clCreateImage2D, context, CL_MEM_USE_HOST_PTR, &format, SIDE, SIDE, 0, ones));
    }
    INFO(cl_ulong, clGetKernelWorkGroupInfo, kernel, device, CL_KERNEL_PRIVATE_MEM_SIZE);
    return kernel;
}

static cl_event launch(cl_kernel kernel) {
    cl_event event;
    const size_t *group = INFO(cl_uint, clGetKernelInfo, kernel, CL_KERNEL_NUM_ARGS) == 1 ? (size_t[]){2, 8} : NULL;
    OK(clEnqueueNDRangeKernel(queue, kernel, 2, NULL, (size_t[]){SIDE, SIDE}, group, 0, NULL, &event));
    launches++;
    return event;
}

static void launch_and_check(cl_kernel kernel) {
    OK(clReleaseEvent(launch(kernel)) | clFinish(queue));
    for (int i = 0; i < SIDE * SIDE; i++) CHECK(sums[i] == launches);
}

// Standard error goes to the file `log`.
static int has_a_variant(void) {
    static char log[1 << 16];
    FILE *file = fopen("log", "r");
    CHECK(fread(log, 1, sizeof log - 1, file) && !fclose(file));
    return strstr(log, "has a variant") != NULL;
}

static void launches_while_a_variant_compiles(char **name) {
    cl_kernel kernel = adder(*name);
    close_gate();
    while (access("waiting", F_OK)) launch_and_check(kernel);
    launch_and_check(kernel);
    CHECK(!has_a_variant());
    open_gate();
    while (!has_a_variant()) launch_and_check(kernel);
    launch_and_check(kernel);
}

static void finds_a_variant_at_once(char **name) {
    launch_and_check(adder(*name));
    CHECK(has_a_variant());
}

// With GANGWAY_VARIANTS=1, for which the launch does wait.
static void profiles(char **name) {
    queue = new_queue(CL_QUEUE_PROFILING_ENABLE);
    cl_kernel kernel = adder(*name);
    close_gate();
    cl_event event = launch(kernel);
    await_compiler();
    cl_ulong while_compiling, host;
    OK(clGetDeviceAndHostTimer(device, &while_compiling, &host));
    open_gate();
    OK(clFinish(queue));
    CHECK(INFO(cl_ulong, clGetEventProfilingInfo, event, CL_PROFILING_COMMAND_START) > while_compiling);
}

int main(int count, char **words) {
    find_device();
    context = MAKE(clCreateContext, NULL, 1, &device, NULL, NULL);
    // Once there is a queue, a child could not use the driver.
    if (strcmp(words[1], "forks")) queue = new_queue(0);
#define CASE(name) if (!strcmp(words[1], #name)) return name(words + 2), 0
    CASE(runs);
    CASE(saves_a_binary);
    CASE(saves_a_large_binary);
    CASE(asks_about_a_kernel);
    CASE(runs_the_binary);
    CASE(prints_the_builds_log);
    CASE(exits);
    CASE(releases);
    CASE(runs_another_for_long);
    CASE(forks);
    CASE(launches_while_a_variant_compiles);
    CASE(finds_a_variant_at_once);
    CASE(profiles);
    return 2;
}
