// The way of version 1.1: program and agent code objects, through writers and readers. ROCr's headers lack the writers.

#include "code.h"
#include <fcntl.h>

#define FAILS_EXT(error, call) EXPECT(HSA_EXT_STATUS_ERROR_##error, call)

static hsa_ext_finalizer_1_pfn_t table;
static hsa_ext_program_t program;
static hsa_isa_t isa;

static void tables(void) {
    uint16_t minor;
    bool supported;
    OK(hsa_system_major_extension_supported(HSA_EXTENSION_FINALIZER, 1, &minor, &supported));
    CHECK(supported && minor == 1);
    OK(hsa_system_get_extension_table(HSA_EXTENSION_FINALIZER, 1, 0, &table));
    CHECK(table.hsa_ext_program_finalize && !table.hsa_ext_code_object_writer_create_from_file);
    OK(hsa_system_get_major_extension_table(HSA_EXTENSION_FINALIZER, 1, sizeof table, &table));
    CHECK(INFO(hsa_ext_finalizer_1_pfn_t, hsa_system_get_extension_table, HSA_EXTENSION_FINALIZER, 1, 1)
              .hsa_ext_agent_code_object_finalize == table.hsa_ext_agent_code_object_finalize);
}

static hsa_status_t take_isa(hsa_isa_t found, void *unused) {
    CHECK(isa.handle == 0);
    isa = found;
    return HSA_STATUS_SUCCESS;
}

static void instruction_sets(void) {
    char name[64];
    hsa_isa_t named;
    OK(hsa_ext_finalizer_iterate_isa(take_isa, NULL));
    OK(hsa_ext_isa_get_info(isa, HSA_ISA_INFO_NAME, name));
    OK(hsa_ext_isa_from_name(name, &named));
    CHECK(named.handle == isa.handle);
    CHECK(INFO(hsa_isa_t, hsa_agent_get_info, agent, HSA_AGENT_INFO_ISA).handle == isa.handle);
}

typedef struct {
    void *bytes;
    size_t size;
} Buffer;

static hsa_status_t allocate(size_t size, size_t alignment, void **address, void *buffer) {
    if (!buffer) return HSA_STATUS_ERROR_INVALID_ALLOCATION;
    CHECK(posix_memalign(address, alignment, size) == 0);
    *(Buffer *)buffer = (Buffer){*address, size};
    return HSA_STATUS_SUCCESS;
}

static hsa_code_object_reader_t program_part_through_memory(void) {
    static Buffer buffer;
    hsa_ext_code_object_writer_t writer;
    hsa_code_object_reader_t reader;
    OK(table.hsa_ext_code_object_writer_create_from_memory(allocate, &buffer, &writer));
    OK(table.hsa_ext_program_code_object_finalize(program, NULL, writer));
    OK(table.hsa_ext_code_object_writer_destroy(writer));
    OK(hsa_code_object_reader_create_from_memory(buffer.bytes, buffer.size, &reader));
    return reader;
}

static hsa_code_object_reader_t agent_part_through_a_file(void) {
    hsa_ext_code_object_writer_t writer;
    hsa_code_object_reader_t reader;
    int file = open("agent.code", O_RDWR | O_CREAT, 0600);
    CHECK(write(file, "old", 3) == 3);
    OK(table.hsa_ext_code_object_writer_create_from_file(file, &writer));
    CHECK(lseek(file, 0, SEEK_END) == 0);
    // The second takes the place of the first.
    OK(table.hsa_ext_program_code_object_finalize(program, NULL, writer));
    OK(table.hsa_ext_agent_code_object_finalize(program, isa, "-unknown", writer));
    OK(table.hsa_ext_code_object_writer_destroy(writer));
    CHECK(lseek(file, 0, SEEK_END) > 0);
    OK(hsa_code_object_reader_create_from_file(file, &reader));
    return reader;
}

static hsa_executable_t new_executable(hsa_default_float_rounding_mode_t rounding) {
    static uint32_t lent = 60000;
    static float divisor = 3;
    hsa_executable_t executable;
    OK(hsa_executable_create_alt(HSA_PROFILE_FULL, rounding, NULL, &executable));
    OK(hsa_executable_agent_global_variable_define(executable, agent, "&lent", &lent));
    OK(hsa_executable_readonly_variable_define(executable, agent, "&divisor", &divisor));
    return executable;
}

static hsa_status_t count(hsa_executable_t executable, hsa_executable_symbol_t symbol, void *total) {
    ++*(int *)total;
    CHECK(SYMBOL(bool, symbol, IS_DEFINITION));
    CHECK(SYMBOL(hsa_variable_allocation_t, symbol, VARIABLE_ALLOCATION) == HSA_VARIABLE_ALLOCATION_PROGRAM);
    return HSA_STATUS_SUCCESS;
}

static hsa_status_t count_own(hsa_executable_t executable, hsa_agent_t owner, hsa_executable_symbol_t symbol,
                              void *total) {
    ++*(int *)total;
    CHECK(owner.handle == agent.handle && SYMBOL(hsa_agent_t, symbol, AGENT).handle == agent.handle);
    return HSA_STATUS_SUCCESS;
}

static void check_results(hsa_executable_t executable, float third) {
    struct { uint32_t sum; float third; } results, *arguments = &results;
    run(new_queue(8), dispatch(executable, "&sum", 1, 1, &arguments));
    CHECK(results.sum == 65231 && results.third == third);
    *SYMBOL(uint32_t *, find(executable, "&parts::&hidden"), VARIABLE_ADDRESS) = 400;
    run(new_queue(8), dispatch(executable, "&sum", 1, 1, &arguments));
    CHECK(results.sum == 65432);

    int shared = 0, own = 0;
    OK(hsa_executable_iterate_program_symbols(executable, count, &shared));
    OK(hsa_executable_iterate_agent_symbols(executable, agent, count_own, &own));
    CHECK(shared == 2 && own == 4);
}

static void the_parts_link_in_either_order(hsa_code_object_reader_t shared, hsa_code_object_reader_t own) {
    hsa_executable_t near = new_executable(HSA_DEFAULT_FLOAT_ROUNDING_MODE_NEAR);
    hsa_loaded_code_object_t first = {0}, second = {0};
    uint32_t invalid;
    FAILS(INCOMPATIBLE_ARGUMENTS, hsa_executable_load_program_code_object(near, own, NULL, NULL));
    FAILS(INCOMPATIBLE_ARGUMENTS, hsa_executable_load_agent_code_object(near, agent, shared, NULL, NULL));
    OK(hsa_executable_load_agent_code_object(near, agent, own, NULL, &first));
    FAILS(VARIABLE_UNDEFINED, hsa_executable_freeze(near, NULL));
    OK(hsa_executable_load_program_code_object(near, shared, NULL, &second));
    FAILS(VARIABLE_ALREADY_DEFINED, hsa_executable_load_program_code_object(near, shared, NULL, NULL));
    OK(hsa_executable_freeze(near, NULL));
    OK(hsa_executable_validate_alt(near, NULL, &invalid));
    CHECK(!invalid && first.handle && second.handle && first.handle != second.handle);
    FAILS(FROZEN_EXECUTABLE, hsa_executable_load_agent_code_object(near, agent, own, NULL, NULL));
    check_results(near, 0x1.555556p-2f);

    // The code leaves its rounding to the executable.
    hsa_executable_t zero = new_executable(HSA_DEFAULT_FLOAT_ROUNDING_MODE_ZERO);
    OK(hsa_executable_load_program_code_object(zero, shared, NULL, NULL));
    OK(hsa_executable_load_agent_code_object(zero, agent, own, NULL, NULL));
    OK(hsa_executable_freeze(zero, NULL));
    // Valgrind's arithmetic always rounds to the nearest.
    check_results(zero, getenv("GANGWAY_TEST_VALGRIND") ? 0x1.555556p-2f : 0x1.555554p-2f);
}

static void bad_readers(void) {
    hsa_executable_t executable = new_executable(HSA_DEFAULT_FLOAT_ROUNDING_MODE_NEAR);
    hsa_code_object_reader_t reader;
    FAILS(INVALID_FILE, hsa_code_object_reader_create_from_file(-1, &reader));
    FAILS(INVALID_FILE, hsa_code_object_reader_create_from_file(open(".", O_RDONLY), &reader));
    FAILS(INVALID_FILE, hsa_code_object_reader_create_from_file(open("agent.code", O_WRONLY), &reader));
    FAILS(INVALID_ARGUMENT, hsa_code_object_reader_create_from_file(open("agent.code", O_RDONLY), NULL));
    FAILS(INVALID_ARGUMENT, hsa_code_object_reader_create_from_memory(NULL, 4, &reader));
    FAILS(INVALID_ARGUMENT, hsa_code_object_reader_create_from_memory("text", 0, &reader));
    OK(hsa_code_object_reader_create_from_memory("text", 4, &reader));
    FAILS(INVALID_CODE_OBJECT, hsa_executable_load_agent_code_object(executable, agent, reader, NULL, NULL));
    FAILS(INVALID_AGENT, hsa_executable_load_agent_code_object(executable, (hsa_agent_t){0}, reader, NULL, NULL));
    OK(hsa_code_object_reader_destroy(reader));
    FAILS(INVALID_CODE_OBJECT_READER, hsa_code_object_reader_destroy(reader));
    FAILS(INVALID_CODE_OBJECT_READER, hsa_executable_load_program_code_object(executable, reader, NULL, NULL));
}

static void bad_writers(void) {
    hsa_ext_code_object_writer_t writer;
    FAILS(INVALID_FILE, hsa_ext_code_object_writer_create_from_file(open("agent.code", O_RDONLY), &writer));
    FAILS(INVALID_ARGUMENT, hsa_ext_code_object_writer_create_from_memory(NULL, NULL, &writer));
    OK(hsa_ext_code_object_writer_create_from_memory(allocate, NULL, &writer));
    FAILS(INVALID_ALLOCATION, hsa_ext_program_code_object_finalize(program, NULL, writer));
    FAILS(INVALID_ISA, hsa_ext_agent_code_object_finalize(program, (hsa_isa_t){0}, NULL, writer));
    FAILS_EXT(INVALID_PROGRAM, hsa_ext_program_code_object_finalize((hsa_ext_program_t){0}, NULL, writer));
    OK(hsa_ext_code_object_writer_destroy(writer));
    FAILS_EXT(INVALID_CODE_OBJECT_WRITER, hsa_ext_agent_code_object_finalize(program, isa, NULL, writer));
}

int main(void) {
    start();
    tables();
    instruction_sets();
    program = new_program();
    OK(hsa_ext_program_add_module(program, read_module("parts.brig")));
    OK(hsa_ext_program_add_module(program, read_module("outside.brig")));
    the_parts_link_in_either_order(program_part_through_memory(), agent_part_through_a_file());
    bad_readers();
    bad_writers();
    OK(hsa_shut_down());
}
