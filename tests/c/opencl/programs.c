// Building, linking, IL and binaries. Every kernel here is `answer`, which writes one long.

#include "common.h"

#define BUILD_INFO(type, program, name) INFO(type, clGetProgramBuildInfo, program, device, CL_PROGRAM_##name)
#define LOG(program) TEXT(clGetProgramBuildInfo, program, device, CL_PROGRAM_BUILD_LOG)

typedef struct {
    size_t size;
    unsigned char *bytes;
} Bytes;

static Bytes read_file(const char *path) {
    FILE *file = fopen(path, "rb");
    Bytes contents = {0, malloc(1 << 20)};
    CHECK(file && (contents.size = fread(contents.bytes, 1, 1 << 20, file)) && !fclose(file));
    return contents;
}

static Bytes binary_of(cl_program program) {
    size_t size = INFO(size_t, clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES);
    Bytes binary = {size, malloc(size)};
    OK(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary.bytes, &binary.bytes, NULL));
    return binary;
}

static cl_program from_binary(Bytes binary) {
    return MAKE(clCreateProgramWithBinary, context, 1, &device, &binary.size, (void *)&binary.bytes, NULL);
}

static cl_long answer(cl_program program) {
    cl_long result = 0;
    cl_kernel kernel;
    OK(clCreateKernelsInProgram(program, 1, &kernel, NULL));
    EXPECT(CL_INVALID_OPERATION, clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    OK(clSetKernelArgSVMPointer(kernel, 0, &result));
    OK(clEnqueueTask(queue, kernel, NO_EVENTS) | clReleaseKernel(kernel) | clFinish(queue));
    return result;
}

static void note_status(cl_program program, void *place) { *(int *)place = BUILD_INFO(cl_int, program, BUILD_STATUS); }

static void source_and_its_binary(const char *save_as) {
    cl_program program = from_source("kernel void answer(global long *x) { *x = VALUE; }");
    int heard = 9;
    EXPECT(CL_BUILD_PROGRAM_FAILURE, clBuildProgram(program, 1, &device, NULL, note_status, &heard));
    CHECK(heard == CL_BUILD_ERROR && strstr(LOG(program), "undeclared identifier 'VALUE'"));
    REFUSED(CL_INVALID_PROGRAM_EXECUTABLE, clCreateKernel, program, "answer");
    EXPECT(CL_INVALID_BUILD_OPTIONS, clBuildProgram(program, 0, NULL, "-no-such-option", NULL, NULL));
    CHECK(answer(built(program, "-D VALUE=11 -cl-fast-relaxed-math")) == 11);
    CHECK(!strcmp(TEXT(clGetProgramInfo, program, CL_PROGRAM_KERNEL_NAMES), "answer"));
    REFUSED(CL_INVALID_KERNEL_NAME, clCreateKernel, program, "question");

    Bytes binary = binary_of(program);
    FILE *file = fopen(save_as, "wb");
    CHECK(file && fwrite(binary.bytes, binary.size, 1, file) && !fclose(file));
    // The magic number, the version and the body.
    for (size_t places[] = {0, 8, binary.size / 2}, i = 0; i < 3; i++) {
        cl_int own = 0;
        binary.bytes[places[i]] ^= 2;
        REFUSED(CL_INVALID_BINARY, clCreateProgramWithBinary, context, 1, &device, &binary.size, (void *)&binary.bytes,
                &own);
        CHECK(own == CL_INVALID_BINARY);
        binary.bytes[places[i]] ^= 2;
    }
}

static cl_program compiled(const char *source) {
    cl_program program = from_source(source);
    OK(clCompileProgram(program, 0, NULL, NULL, 0, NULL, NULL, NULL, NULL));
    return program;
}

static cl_program linked(cl_program first, cl_program second) {
    return MAKE(clLinkProgram, context, 0, NULL, NULL, 2, (cl_program[]){first, second}, NULL, NULL);
}

static void options_keep_their_values(void) {
    cl_program program = from_source("kernel void answer(global long *x) { *x = LETTER + sizeof TEXT; }");
    built(program, "-DLETTER='\\n' -D TEXT=\"\\\"a -cl-kernel-arg-info #\\\"\" -profiling -s answer.cl");
    cl_kernel kernel = MAKE(clCreateKernel, program, "answer");
    EXPECT(CL_KERNEL_ARG_INFO_NOT_AVAILABLE, clGetKernelArgInfo(kernel, 0, CL_KERNEL_ARG_NAME, 0, NULL, NULL));
    OK(clReleaseKernel(kernel));
    CHECK(answer(program) == '\n' + sizeof "a -cl-kernel-arg-info #");
}

// Two modules define `own`, and each calls its own.
static void inline_functions_link(void) {
    cl_program user = compiled("inline long own(void) { return 1; } long ten(void), hundred(void);"
                               "kernel void answer(global long *x) { *x = own() + ten() + hundred(); }");
    const char *others[] = {
        "inline long own(void) { return 10; } inline long ten(void) { return own(); }"
        "long hundred(void) { return 100; }",
        "inline long own(void) { return 10; } inline long ten(void) { return own(); }"
        "extern inline long hundred(void) { return 100; }",
    };
    for (int i = 0; i < 2; i++) CHECK(answer(linked(user, compiled(others[i]))) == 111);
}

// Each path is that of a library with `twice`, and the last is null.
static void objects_and_libraries(char **stored) {
    cl_program header = from_source("long twice(long x);"), user = from_source(
        "#include \"lib/twice.h\"\nkernel void answer(global long *x) { *x = twice(21); }");
    cl_program twice = compiled("long twice(long x) { return 2 * x; }");
    OK(clCompileProgram(user, 0, NULL, NULL, 1, &header, (const char *[]){"lib/twice.h"}, NULL, NULL));
    CHECK(BUILD_INFO(cl_uint, user, BINARY_TYPE) == CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT);
    Bytes fresh = binary_of(MAKE(clLinkProgram, context, 0, NULL, "-create-library", 1, &twice, NULL, NULL));
    CHECK(answer(linked(user, from_binary(fresh))) == 42);
    for (; *stored; stored++) {
        cl_program library = from_binary(read_file(*stored));
        CHECK(BUILD_INFO(cl_uint, library, BINARY_TYPE) == CL_PROGRAM_BINARY_TYPE_LIBRARY);
        CHECK(answer(linked(user, library)) == 42);
        // A library may hold modules of both kinds.
        cl_program both = MAKE(clLinkProgram, context, 0, NULL, "-create-library", 2, (cl_program[]){user, library},
                               NULL, NULL);
        CHECK(answer(built(from_binary(binary_of(both)), NULL)) == 42);
    }
    cl_int status;
    cl_program incomplete = clLinkProgram(context, 0, NULL, NULL, 1, &user, NULL, NULL, &status);
    CHECK(status == CL_LINK_PROGRAM_FAILURE && strstr(LOG(incomplete), "twice"));
    REFUSED(CL_INVALID_LINKER_OPTIONS, clLinkProgram, context, 0, NULL, "-DX", 1, &user, NULL, NULL);
    REFUSED(CL_INVALID_OPERATION, clLinkProgram, context, 0, NULL, NULL, 1, &header, NULL, NULL);
}

static void il_is_specialized(const char *path) {
    Bytes il = read_file(path);
    REFUSED(CL_INVALID_VALUE, clCreateProgramWithIL, context, il.bytes, 24);
    cl_program program = MAKE(clCreateProgramWithIL, context, il.bytes, il.size);
    CHECK(answer(built(program, NULL)) == 5);
    EXPECT(CL_INVALID_SPEC_ID, clSetProgramSpecializationConstant(program, 3, 1, "\1"));
    EXPECT(CL_INVALID_VALUE, clSetProgramSpecializationConstant(program, 2, 4, &(int){1}));
    OK(clSetProgramSpecializationConstant(program, 1, 1, "\1"));
    OK(clSetProgramSpecializationConstant(program, 2, 8, &(cl_long){0x100000002}));
    CHECK(answer(built(program, NULL)) == 0x100000002);
}

// With one argument, it runs the binary that an earlier run saved there.
int main(int count, char **paths) {
    start();
    if (count == 2) {
        CHECK(answer(built(from_binary(read_file(paths[1])), NULL)) == 11);
        cl_program program = from_source("kernel void never_seen_before(void) {}");
        EXPECT(CL_BUILD_PROGRAM_FAILURE, clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
        puts(LOG(program));
        return 0;
    }
    source_and_its_binary(paths[1]);
    il_is_specialized(paths[2]);
    objects_and_libraries(paths + 3);
    options_keep_their_values();
    inline_functions_link();
}
