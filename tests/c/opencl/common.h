// What the OpenCL tests share. A check that fails ends the process.

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#define CL_USE_DEPRECATED_OPENCL_2_0_APIS
#include <CL/cl.h>
#include <CL/cl_ext.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define CHECK(condition) ((condition) ? (void)0 : fail(__FILE__, __LINE__, #condition, 0))
#define EXPECT(expected, call)                                                                                         \
    do {                                                                                                               \
        cl_int got = (call);                                                                                           \
        if (got != (expected)) fail(__FILE__, __LINE__, #call " is " #expected, got);                                  \
    } while (0)
#define OK(call) EXPECT(CL_SUCCESS, call)

// These two add `errcode_ret` to a call.
#define MAKE(function, ...)                                                                                            \
    ({                                                                                                                 \
        cl_int status = 1;                                                                                             \
        __auto_type made = function(__VA_ARGS__, &status);                                                             \
        if (status || !made) fail(__FILE__, __LINE__, #function " succeeds", status);                                  \
        made;                                                                                                          \
    })
#define REFUSED(expected, function, ...)                                                                               \
    do {                                                                                                               \
        cl_int status = 1;                                                                                             \
        CHECK(!function(__VA_ARGS__, &status));                                                                        \
        EXPECT(expected, status);                                                                                      \
    } while (0)

// The answer to a query, which has to have the size of this type.
#define INFO(type, function, ...)                                                                                      \
    ({                                                                                                                 \
        type answer;                                                                                                   \
        size_t answer_size;                                                                                            \
        OK(function(__VA_ARGS__, sizeof answer, &answer, &answer_size));                                               \
        CHECK(answer_size == sizeof answer);                                                                           \
        answer;                                                                                                        \
    })
#define TEXT(function, ...)                                                                                            \
    ({                                                                                                                 \
        static char text[8192];                                                                                        \
        OK(function(__VA_ARGS__, sizeof text, text, NULL));                                                            \
        text;                                                                                                          \
    })
// A function of an extension.
#define FUNCTION(name)                                                                                                 \
    ({                                                                                                                 \
        __typeof__(name) *function = clGetExtensionFunctionAddressForPlatform(platform, #name);                        \
        CHECK(function);                                                                                               \
        function;                                                                                                      \
    })
#define STATUS(event) INFO(cl_int, clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS)
#define SET(kernel, index, type, value) OK(clSetKernelArg(kernel, index, sizeof(type), &(type){value}))

// For what has to happen with no further call of the API. The alarm ends a test that waits in vain.
#define AWAIT(condition)                                                                                               \
    while (!(condition)) usleep(100)

#define NO_EVENTS 0, NULL, NULL

static inline _Noreturn void fail(const char *file, int line, const char *what, int status) {
    fprintf(stderr, "%s:%d: not true: %s (%d)\n", file, line, what, status);
    _exit(1);
}

static cl_platform_id platform;
static cl_device_id device;
static cl_context context;
static cl_command_queue queue;

static inline void find_device(void) {
    alarm(300);
    OK(clGetPlatformIDs(1, &platform, NULL));
    CHECK(!strcmp(TEXT(clGetPlatformInfo, platform, CL_PLATFORM_NAME), "Gangway"));
    OK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
}

static inline int has_extension(const char *name) {
    char *all = TEXT(clGetDeviceInfo, device, CL_DEVICE_EXTENSIONS);
    for (char *word; (word = strsep(&all, " "));) {
        if (!strcmp(word, name)) return 1;
    }
    return 0;
}

static inline cl_command_queue new_queue(cl_command_queue_properties properties) {
    return MAKE(clCreateCommandQueue, context, device, properties);
}

static inline void start(void) {
    find_device();
    context = MAKE(clCreateContext, NULL, 1, &device, NULL, NULL);
    queue = new_queue(0);
}

static inline cl_program from_source(const char *source) {
    return MAKE(clCreateProgramWithSource, context, 1, &source, NULL);
}

static inline cl_program built(cl_program program, const char *options) {
    cl_int status = clBuildProgram(program, 0, NULL, options, NULL, NULL);
    if (status) fail(__FILE__, __LINE__, TEXT(clGetProgramBuildInfo, program, device, CL_PROGRAM_BUILD_LOG), status);
    return program;
}

static inline cl_mem wrap(void *memory, size_t size) {
    return MAKE(clCreateBuffer, context, CL_MEM_USE_HOST_PTR, size, memory);
}
