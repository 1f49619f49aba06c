// Gangway's own extension: from OpenCL C to a dispatch, with nothing but the HSA API.

#include "code.h"
#include <hsa/hsa_ven_gangway.h>
#include <math.h>
#include <stddef.h>

typedef struct {
    char bytes[1 << 16];
    size_t size;
} Text;

static Text module, messages;
static const hsa_ven_gangway_sink_t nowhere;

static void append(const void *bytes, size_t size, void *data) {
    Text *text = data;
    CHECK(text->size + size < sizeof text->bytes);
    memcpy(text->bytes + text->size, bytes, size);
    text->bytes[text->size += size] = 0;
}

static hsa_ven_gangway_sink_t into(Text *text) {
    text->bytes[text->size = 0] = 0;
    return (hsa_ven_gangway_sink_t){append, text};
}

static hsa_status_t compile(const char *source, const char *options) {
    static const char scale[] = "#define SCALE 3 and not this";
    hsa_ven_gangway_header_t header = {"parts/scale.h", scale, strlen("#define SCALE 3")};
    return hsa_ven_gangway_compile_source(source, strlen(source), options, &header, 1, into(&module), into(&messages));
}

static void add(hsa_ext_program_t program, const char *source, const char *options) {
    OK(compile(source, options));
    OK(hsa_ven_gangway_program_add_compiled(program, module.bytes, module.size, into(&messages)));
    CHECK(messages.size == 0);
}

static void add_as_spirv(hsa_ext_program_t program, const char *source) {
    OK(hsa_ven_gangway_compile_opencl(source, strlen(source), NULL, NULL, 0, into(&module), into(&messages)));
    OK(hsa_ven_gangway_program_add_spirv(program, module.bytes, module.size, into(&messages)));
}

static hsa_executable_t build(hsa_ext_program_t program) {
    hsa_code_object_t code;
    OK(hsa_ven_gangway_program_finalize(program, NULL, nowhere, &code));
    OK(hsa_ext_program_destroy(program));
    hsa_executable_t executable = load(code);
    OK(hsa_code_object_destroy(code));
    OK(hsa_executable_freeze(executable, NULL));
    return executable;
}

static void failures_go_to_the_log(void) {
    FAILS(INVALID_ARGUMENT, compile("", "-fplugin=x"));
    CHECK(strstr(messages.bytes, "-fplugin=x") && module.size == 0);
    EXPECT(HSA_EXT_STATUS_ERROR_FINALIZATION_FAILED, compile("\nkernel void k() { oops; }", NULL));
    CHECK(strstr(messages.bytes, "<source>:2:19: error: use of undeclared identifier 'oops'") && module.size == 0);
    OK(compile("#warning careful\nkernel void k() {}", NULL));
    CHECK(strstr(messages.bytes, "careful") && module.size > 20);

    hsa_ext_program_t program = new_program();
    hsa_code_object_t code;
    EXPECT(HSA_EXT_STATUS_ERROR_INVALID_MODULE,
           hsa_ven_gangway_program_add_spirv(program, module.bytes, module.size, into(&messages)));
    EXPECT(HSA_EXT_STATUS_ERROR_INVALID_MODULE,
           hsa_ven_gangway_program_add_compiled(program, "HSA BRIG", 8, into(&messages)));
    add_as_spirv(program, "kernel void other() {}");
    EXPECT(HSA_EXT_STATUS_ERROR_INVALID_MODULE,
           hsa_ven_gangway_program_add_compiled(program, module.bytes, 22, into(&messages)));
    CHECK(strstr(messages.bytes, "invalid module"));
    add(program, "void absent(void); kernel void k() { absent(); }", NULL);
    CHECK(hsa_ven_gangway_program_finalize(program, NULL, into(&messages), &code) != HSA_STATUS_SUCCESS);
    CHECK(strstr(messages.bytes, "absent"));

    // Without a log, each of these prints a line.
    EXPECT(HSA_EXT_STATUS_ERROR_INVALID_MODULE, hsa_ven_gangway_program_add_spirv(program, "HSA BRIG", 8, nowhere));
    EXPECT(HSA_EXT_STATUS_ERROR_FINALIZATION_FAILED,
           hsa_ven_gangway_compile_opencl("#error no", 9, NULL, NULL, 0, into(&module), nowhere));
    FAILS(INVALID_ARGUMENT, hsa_ven_gangway_compile_opencl("", 0, NULL, NULL, 0, nowhere, nowhere));
    OK(hsa_ext_program_destroy(program));
    EXPECT(HSA_EXT_STATUS_ERROR_INVALID_PROGRAM, hsa_ven_gangway_program_finalize(program, NULL, nowhere, &code));
}

static hsa_ven_gangway_argument_t argument(hsa_executable_symbol_t kernel, uint32_t index, const char *name,
                                           const char *type, hsa_ven_gangway_argument_kind_t kind, uint32_t size) {
    hsa_ven_gangway_argument_t found;
    OK(hsa_ven_gangway_kernel_get_argument(kernel, index, sizeof found, &found));
    CHECK(!strcmp(found.name, name) && !strcmp(found.type_name, type) && found.kind == kind && found.size == size);
    return found;
}

static void a_kernel_tells_its_layout(hsa_queue_t *queue) {
    hsa_ext_program_t program = new_program();
    add_as_spirv(program, "int times(int x, int y) { return x * y; }");
    add(program, "#include \"parts/scale.h\"\n int times(int, int); int scaled(int x) { return times(x, SCALE); }", NULL);
    add(program,
        "int scaled(int); constant int numbers[] = {100, 200}; constant int *constant second = &numbers[1];\n"
        "__attribute__((reqd_work_group_size(4, 1, 1)))\n"
        "kernel void turn(volatile global int *restrict out, constant int *in, local int *spare, int2 more) {\n"
        "    spare[get_local_id(0)] = scaled(get_global_id(0)) + *in + *second + more.y + EXTRA;\n"
        "    barrier(CLK_LOCAL_MEM_FENCE);\n"
        "    out[get_global_id(0) - get_global_offset(0)] = spare[3 - get_local_id(0)];\n"
        "}",
        "-D EXTRA=\"(1000 + 1000)\"");
    hsa_executable_t executable = build(program);
    hsa_executable_symbol_t kernel = find(executable, "&turn");

    hsa_ven_gangway_kernel_t info = {.has_global_offset = 7};
    OK(hsa_ven_gangway_kernel_get_info(kernel, offsetof(hsa_ven_gangway_kernel_t, has_global_offset), &info));
    CHECK(info.argument_count == 4 && info.has_global_offset == 7);
    OK(hsa_ven_gangway_kernel_get_info(kernel, sizeof info, &info));
    CHECK(info.has_global_offset == 1 && info.required_workgroup_size[0] == 4 && !info.ignores_workgroups);
    CHECK(info.preferred_workgroup_multiple[0] > 0 && strstr(info.attributes, "reqd_work_group_size(4,1,1)"));
    CHECK(info.sub_group_size >= 8 && !info.required_sub_group_size && !info.is_constructor);

    hsa_ven_gangway_argument_t out = argument(kernel, 0, "out", "int*", HSA_VEN_GANGWAY_ARGUMENT_GLOBAL, 8);
    hsa_ven_gangway_argument_t in = argument(kernel, 1, "in", "int*", HSA_VEN_GANGWAY_ARGUMENT_CONSTANT, 8);
    hsa_ven_gangway_argument_t spare = argument(kernel, 2, "spare", "int*", HSA_VEN_GANGWAY_ARGUMENT_LOCAL, 4);
    hsa_ven_gangway_argument_t more = argument(kernel, 3, "more", "int2", HSA_VEN_GANGWAY_ARGUMENT_VALUE, 8);
    CHECK(out.qualifiers == (HSA_VEN_GANGWAY_QUALIFIER_VOLATILE | HSA_VEN_GANGWAY_QUALIFIER_RESTRICT));
    CHECK(in.qualifiers == HSA_VEN_GANGWAY_QUALIFIER_CONST && more.qualifiers == 0 && !strcmp(out.name, "out"));
    FAILS(INVALID_INDEX, hsa_ven_gangway_kernel_get_argument(kernel, 4, sizeof out, &out));
    FAILS(INVALID_ARGUMENT, hsa_ven_gangway_kernel_get_info(kernel, sizeof info, NULL));

    _Alignas(128) uint64_t segment[32] = {10};
    int results[8], one = 1;
    hsa_kernel_dispatch_packet_t packet = dispatch(executable, "&turn", 8, 4, segment);
    uint32_t offset = (packet.group_segment_size + 3) & ~3;
    packet.group_segment_size = offset + 4 * sizeof(int);
    memcpy((char *)segment + out.offset, &(int *){results}, out.size);
    memcpy((char *)segment + in.offset, &(int *){&one}, in.size);
    memcpy((char *)segment + spare.offset, &offset, spare.size);
    memcpy((char *)segment + more.offset, (int[]){5, 30000}, more.size);
    run(queue, packet);
    for (int i = 0; i < 8; i++) CHECK(results[i] == 3 * (10 + (i ^ 3)) + 32201);
    OK(hsa_executable_destroy(executable));
    FAILS(INVALID_EXECUTABLE_SYMBOL, hsa_ven_gangway_kernel_get_info(kernel, sizeof info, &info));
}

static void deferred_kernels_are_compiled_by_a_call_or_a_dispatch(hsa_queue_t *queue) {
    hsa_ext_program_t program = new_program();
    hsa_code_object_t code;
    add(program,
        "kernel void called(global int *x) { local int all[4]; all[x[0]] = 1; x[1] = all[x[2]]; }\n"
        "kernel void dispatched(global int *x) { *x = 7; }",
        NULL);
    OK(hsa_ven_gangway_program_finalize(program, "-fdefer-kernels", nowhere, &code));
    hsa_executable_t executable = load(code);
    hsa_executable_symbol_t called = find(executable, "&called");
    FAILS(INVALID_EXECUTABLE_SYMBOL, hsa_ven_gangway_kernel_compile(called, into(&messages)));
    OK(hsa_executable_freeze(executable, NULL));
    OK(hsa_ven_gangway_kernel_prefetch(called) | hsa_ven_gangway_kernel_compile(called, nowhere));
    CHECK(dispatch(executable, "&called", 1, 1, NULL).group_segment_size == 16);

    int result = 0;
    _Alignas(16) uint64_t segment[32] = {0};
    hsa_executable_symbol_t dispatched = find(executable, "&dispatched");
    segment[argument(dispatched, 0, "x", "int*", HSA_VEN_GANGWAY_ARGUMENT_GLOBAL, 8).offset / 8] = (uintptr_t)&result;
    run(queue, dispatch(executable, "&dispatched", 1, 1, segment));
    CHECK(result == 7);
}

// The driver checks what this prints.
static void kernels_print_and_use_libm(hsa_queue_t *queue) {
    hsa_ext_program_t program = new_program();
    add(program,
        "kernel void once(global double *x) {\n"
        "    x[0] = erfc(x[0]), x[1] = tgamma(x[1]), x[2] = fmod(x[2], 4.0), x[3] = remainder(x[3], 4.0);\n"
        "    x[4] = printf(\"%s %v2hhd %.1v3hlf|\", \"kernel\", (char2)(-1, 2), (float3)(1, 2, 3));\n"
        "    x[5] = printf(\"lost %y\", 1);\n"
        "}\n"
        "kernel void many() { printf(\"%d %s %d\\n\", (int)get_global_id(0), \"is\", (int)get_global_id(0)); }",
        "-w");
    hsa_executable_t executable = build(program);
    double x[] = {0.5, 5, 7, 7, 9, 9};
    _Alignas(16) uint64_t segment[16] = {0};
    segment[argument(find(executable, "&once"), 0, "x", "double*", HSA_VEN_GANGWAY_ARGUMENT_GLOBAL, 8).offset / 8] =
        (uintptr_t)x;
    printf("before|");
    run(queue, dispatch(executable, "&once", 1, 1, segment));
    CHECK(write(STDOUT_FILENO, "after\n", 6) == 6);
    CHECK(fabs(x[0] - 0.4795001221869535) < 1e-15 && x[1] == 24 && x[2] == 3 && x[3] == -1 && x[4] == 0 && x[5] == -1);
    run(queue, dispatch(executable, "&many", 5000, 50, segment));
}

static uint64_t reaches_offset(const char *options) {
    hsa_ext_program_t program = new_program();
    add(program, "kernel void k(global int *out, long wide, int narrow) { *out = wide + narrow; }", NULL);
    hsa_code_object_t code;
    OK(hsa_ven_gangway_program_finalize(program, options, nowhere, &code));
    hsa_executable_t executable = load(code);
    OK(hsa_executable_freeze(executable, NULL));
    hsa_ven_gangway_kernel_t info;
    OK(hsa_ven_gangway_kernel_get_info(find(executable, "&k"), sizeof info, &info));
    OK(hsa_executable_destroy(executable));
    OK(hsa_code_object_destroy(code));
    OK(hsa_ext_program_destroy(program));
    return info.reaches_offset;
}

static void only_a_checked_kernel_takes_a_table_of_reaches(void) {
    CHECK(reaches_offset("-fdefer-kernels") == 0);
    CHECK(reaches_offset("-fdefer-kernels -fcheck") == 64);
    CHECK(reaches_offset("-fcheck") == 64);
}

int main(void) {
    FAILS(NOT_INITIALIZED, compile("", NULL));
    start();
    hsa_queue_t *queue = new_queue(8);
    failures_go_to_the_log();
    a_kernel_tells_its_layout(queue);
    deferred_kernels_are_compiled_by_a_call_or_a_dispatch(queue);
    only_a_checked_kernel_takes_a_table_of_reaches();
    kernels_print_and_use_libm(queue);
    OK(hsa_shut_down());
}
