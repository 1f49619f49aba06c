// Start-up, handles, counts of references, and the features that the device lacks.

#include "common.h"
#include <dirent.h>

static int threads(void) {
    int count = 0;
    DIR *tasks = opendir("/proc/self/task");
    for (struct dirent *entry; (entry = readdir(tasks));) count += entry->d_name[0] != '.';
    closedir(tasks);
    return count;
}

static void *make_context(void *unused) {
    cl_context_properties properties[] = {CL_CONTEXT_PLATFORM, (cl_context_properties)platform, 0};
    for (int i = 0; i < 500; i++) {
        OK(clReleaseContext(MAKE(clCreateContextFromType, properties, CL_DEVICE_TYPE_DEFAULT, NULL, NULL)));
    }
    return unused;
}

static void start_from_several_threads(void) {
    pthread_t all[4];
    OK(clGetPlatformIDs(1, &platform, NULL));
    CHECK(threads() == 1);
    for (int i = 0; i < 4; i++) CHECK(!pthread_create(&all[i], NULL, make_context, NULL));
    for (int i = 0; i < 4; i++) CHECK(!pthread_join(all[i], NULL));
}

static void device_has_one_type(cl_device_type expected) {
    CHECK(INFO(cl_device_type, clGetDeviceInfo, device, CL_DEVICE_TYPE) == expected);
    for (cl_device_type type = CL_DEVICE_TYPE_CPU; type <= CL_DEVICE_TYPE_CUSTOM; type *= 2) {
        cl_uint count;
        EXPECT(type == expected ? CL_SUCCESS : CL_DEVICE_NOT_FOUND, clGetDeviceIDs(platform, type, 0, NULL, &count));
        CHECK(count == (type == expected));
    }
    CHECK(!strncmp(TEXT(clGetDeviceInfo, device, CL_DEVICE_VERSION), "OpenCL 3.0 ", 11));
    EXPECT(CL_INVALID_VALUE, clGetDeviceInfo(device, CL_DEVICE_TYPE, 4, &expected, NULL));
}

static char ends[8];

static void buffer_ended(cl_mem buffer, void *mark) { strcat(ends, mark); }

static void context_ended(cl_context context, void *mark) { strcat(ends, mark); }

static void objects_live_while_they_are_used(void) {
    cl_context own = MAKE(clCreateContext, NULL, 1, &device, NULL, NULL);
    cl_command_queue own_queue = MAKE(clCreateCommandQueueWithProperties, own, device, NULL);
    cl_mem parent = MAKE(clCreateBuffer, own, 0, 256, NULL);
    cl_mem part = MAKE(clCreateSubBuffer, parent, 0, CL_BUFFER_CREATE_TYPE_REGION, &(cl_buffer_region){128, 4});
    cl_event gate = MAKE(clCreateUserEvent, own);
    OK(clSetContextDestructorCallback(own, context_ended, "d"));
    OK(clSetMemObjectDestructorCallback(parent, buffer_ended, "c"));
    OK(clSetMemObjectDestructorCallback(parent, buffer_ended, "b"));
    OK(clSetMemObjectDestructorCallback(part, buffer_ended, "a"));
    int word = 0;
    OK(clEnqueueFillBuffer(own_queue, part, &(int){7}, 4, 0, 4, 1, &gate, NULL));
    OK(clEnqueueReadBuffer(own_queue, part, CL_FALSE, 0, 4, &word, NO_EVENTS));
    EXPECT(CL_INVALID_CONTEXT, clEnqueueReadBuffer(queue, part, CL_TRUE, 0, 4, &word, NO_EVENTS));
    EXPECT(CL_INVALID_CONTEXT, clEnqueueMarkerWithWaitList(queue, 1, &gate, NULL));
    OK(clReleaseMemObject(parent));
    CHECK(INFO(cl_mem, clGetMemObjectInfo, part, CL_MEM_ASSOCIATED_MEMOBJECT) == parent);
    CHECK(INFO(size_t, clGetMemObjectInfo, parent, CL_MEM_SIZE) == 256);
    EXPECT(CL_INVALID_MEM_OBJECT, clReleaseMemObject(parent));
    OK(clReleaseMemObject(part));
    OK(clReleaseCommandQueue(own_queue));
    OK(clReleaseContext(own));
    CHECK(!strcmp(ends, ""));
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    CHECK(word == 7 && !strcmp(ends, "abc"));
    OK(clReleaseEvent(gate));
    CHECK(!strcmp(ends, "abcd"));
}

static void bad_handles_are_refused(void) {
    cl_mem buffer = MAKE(clCreateBuffer, context, 0, 4, NULL), many[1000];
    OK(clRetainMemObject(buffer));
    CHECK(INFO(cl_uint, clGetMemObjectInfo, buffer, CL_MEM_REFERENCE_COUNT) == 2);
    EXPECT(CL_INVALID_EVENT, clRetainEvent((cl_event)buffer));
    EXPECT(CL_INVALID_COMMAND_QUEUE, clFinish((cl_command_queue)context));
    EXPECT(CL_INVALID_EVENT_WAIT_LIST, clEnqueueMarkerWithWaitList(queue, 1, &(cl_event){(cl_event)8}, NULL));
    EXPECT(CL_INVALID_MEM_OBJECT, clEnqueueCopyBuffer(queue, buffer, (cl_mem)((char *)buffer + 8), 0, 0, 4, NO_EVENTS));
    OK(clReleaseMemObject(buffer));
    OK(clReleaseMemObject(buffer));
    for (int i = 0; i < 1000; i++) {
        if (i < 100) EXPECT(CL_INVALID_MEM_OBJECT, clRetainMemObject(buffer));
        many[i] = MAKE(clCreateBuffer, context, 0, i + 1, NULL);
    }
    for (int i = 0; i < 1000; i++) {
        CHECK(INFO(size_t, clGetMemObjectInfo, many[i], CL_MEM_SIZE) == i + 1);
        OK(clReleaseMemObject(many[i]));
    }
}

static void absent_features_say_so(void) {
    cl_queue_properties bits = CL_QUEUE_ON_DEVICE | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
    cl_queue_properties on_device[] = {CL_QUEUE_PROPERTIES, bits, 0};
    REFUSED(CL_INVALID_OPERATION, clCreatePipe, context, 0, 4, 4, NULL);
    REFUSED(CL_INVALID_QUEUE_PROPERTIES, clCreateCommandQueueWithProperties, context, device, on_device);
}

// The argument is the device's type.
int main(int count, char **arguments) {
    start_from_several_threads();
    start();
    device_has_one_type(atoi(arguments[1]));
    objects_live_while_they_are_used();
    bad_handles_are_refused();
    absent_features_say_so();
}
