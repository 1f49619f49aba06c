// Programs, code objects, executables, their variables and their symbols.

#include "code.h"

static hsa_status_t take_module(hsa_ext_program_t program, hsa_ext_module_t module, void *found) {
    *(hsa_ext_module_t *)found = module;
    return HSA_STATUS_INFO_BREAK;
}

static void programs(void) {
    hsa_ext_module_t module = read_module("variables.brig"), found = NULL;
    hsa_ext_program_t program = new_program();
    OK(hsa_ext_program_add_module(program, module));
    EXPECT(HSA_EXT_STATUS_ERROR_MODULE_ALREADY_INCLUDED, hsa_ext_program_add_module(program, module));
    EXPECT(HSA_EXT_STATUS_ERROR_INVALID_MODULE, hsa_ext_program_add_module(program, NULL));
    EXPECT(HSA_STATUS_INFO_BREAK, hsa_ext_program_iterate_modules(program, take_module, &found));
    CHECK(found == module);

    // The bits are those of maxflatworkgroupsize (5), requireddim (6) and requiredgridsize (7) or work-group size (8).
    hsa_ext_control_directives_t impossible[] = {
        {.control_directives_mask = 1 << 6, .required_dim = 4},
        {.control_directives_mask = 1 << 6 | 1 << 7, .required_dim = 1, .required_grid_size = {8, 2, 1}},
        {.control_directives_mask = 1 << 5 | 1 << 8, .max_flat_workgroup_size = 7,
         .required_workgroup_size = {2, 2, 2}},
    };
    hsa_isa_t isa = INFO(hsa_isa_t, hsa_agent_get_info, agent, HSA_AGENT_INFO_ISA);
    hsa_code_object_t code;
    for (int i = 0; i < 3; i++)
        EXPECT(HSA_EXT_STATUS_ERROR_DIRECTIVE_MISMATCH,
               hsa_ext_program_finalize(program, isa, 0, impossible[i], NULL, HSA_CODE_OBJECT_TYPE_PROGRAM, &code));
    OK(hsa_ext_program_destroy(program));
    EXPECT(HSA_EXT_STATUS_ERROR_INVALID_PROGRAM, hsa_ext_program_add_module(program, module));
    free(module);
}

static hsa_status_t allocate(size_t size, hsa_callback_data_t data, void **address) {
    *address = malloc(size);
    return HSA_STATUS_SUCCESS;
}

static hsa_code_object_t store_and_restore(hsa_code_object_t code) {
    void *bytes;
    size_t size;
    OK(hsa_code_object_serialize(code, allocate, (hsa_callback_data_t){0}, NULL, &bytes, &size));
    OK(hsa_code_object_destroy(code));
    FAILS(INVALID_CODE_OBJECT, hsa_code_object_destroy(code));
    FAILS(INVALID_CODE_OBJECT, hsa_code_object_deserialize(bytes, size / 2, NULL, &code));
    ((char *)bytes)[size / 2] ^= 1;
    FAILS(INVALID_CODE_OBJECT, hsa_code_object_deserialize(bytes, size, NULL, &code));
    ((char *)bytes)[size / 2] ^= 1;
    OK(hsa_code_object_deserialize(bytes, size, NULL, &code));
    free(bytes);
    CHECK(INFO(hsa_profile_t, hsa_code_object_get_info, code, HSA_CODE_OBJECT_INFO_PROFILE) == HSA_PROFILE_FULL);
    return code;
}

static hsa_status_t find_again(hsa_executable_t executable, hsa_executable_symbol_t symbol, void *count) {
    char name[64] = "";
    OK(hsa_executable_symbol_get_info(symbol, HSA_EXECUTABLE_SYMBOL_INFO_NAME, name));
    CHECK(strlen(name) == SYMBOL(uint32_t, symbol, NAME_LENGTH) && find(executable, name).handle == symbol.handle);
    ++*(int *)count;
    return HSA_STATUS_SUCCESS;
}

static void symbols(hsa_executable_t executable) {
    int count = 0;
    OK(hsa_executable_iterate_symbols(executable, find_again, &count));
    CHECK(count == 4);

    hsa_executable_symbol_t kernel, table = find(executable, "&table"), total;
    OK(hsa_executable_get_symbol(executable, "&variables", "&accumulate", agent, 0, &kernel));
    CHECK(find(executable, "&variables::&accumulate").handle == kernel.handle);
    CHECK(SYMBOL(hsa_symbol_kind_t, kernel, TYPE) == HSA_SYMBOL_KIND_KERNEL);
    CHECK(SYMBOL(hsa_symbol_linkage_t, kernel, LINKAGE) == HSA_SYMBOL_LINKAGE_MODULE);
    CHECK(SYMBOL(uint32_t, kernel, KERNEL_KERNARG_SEGMENT_SIZE) == 16);
    CHECK(SYMBOL(hsa_agent_t, kernel, AGENT).handle == agent.handle);

    CHECK(SYMBOL(hsa_variable_segment_t, table, VARIABLE_SEGMENT) == HSA_VARIABLE_SEGMENT_READONLY);
    CHECK(SYMBOL(uint32_t, table, VARIABLE_SIZE) == 12 && SYMBOL(uint32_t *, table, VARIABLE_ADDRESS)[2] == 30);
    OK(hsa_executable_get_symbol_by_name(executable, "&total", NULL, &total));
    CHECK(SYMBOL(hsa_variable_allocation_t, total, VARIABLE_ALLOCATION) == HSA_VARIABLE_ALLOCATION_PROGRAM);
    CHECK(SYMBOL(uint64_t, total, VARIABLE_ADDRESS) % 256 == 0);
    FAILS(INVALID_SYMBOL_NAME, hsa_executable_get_symbol_by_name(executable, "&missing", &agent, &total));
}

#define CODE_SYMBOL(type, symbol, name) INFO(type, hsa_code_symbol_get_info, symbol, HSA_CODE_SYMBOL_INFO_##name)

static hsa_status_t find_in_code(hsa_code_object_t code, hsa_code_symbol_t symbol, void *definitions) {
    char name[64] = "", module[64] = "";
    hsa_code_symbol_t found;
    OK(hsa_code_symbol_get_info(symbol, HSA_CODE_SYMBOL_INFO_NAME, name));
    OK(hsa_code_symbol_get_info(symbol, HSA_CODE_SYMBOL_INFO_MODULE_NAME, module));
    OK(hsa_code_object_get_symbol_from_name(code, *module ? module : NULL, name, &found));
    CHECK(found.handle == symbol.handle);
    *(int *)definitions += CODE_SYMBOL(bool, symbol, IS_DEFINITION);
    return HSA_STATUS_SUCCESS;
}

static void code_symbols(void) {
    hsa_code_object_t code = finalize("variables.brig");
    hsa_code_symbol_t kernel, total, outside;
    int definitions = 0;
    OK(hsa_code_object_iterate_symbols(code, find_in_code, &definitions));
    OK(hsa_code_object_get_symbol(code, "&variables::&accumulate", &kernel));
    OK(hsa_code_object_get_symbol(code, "&total", &total));
    OK(hsa_code_object_get_symbol(code, "&outside", &outside));
    CHECK(definitions == 3 && !CODE_SYMBOL(bool, outside, IS_DEFINITION));
    CHECK(CODE_SYMBOL(hsa_symbol_kind_t, kernel, TYPE) == HSA_SYMBOL_KIND_KERNEL);
    CHECK(CODE_SYMBOL(uint32_t, kernel, KERNEL_KERNARG_SEGMENT_SIZE) == 16);
    CHECK(CODE_SYMBOL(uint32_t, total, VARIABLE_ALIGNMENT) == 256 && CODE_SYMBOL(uint32_t, total, VARIABLE_SIZE) == 4);

    uint64_t value;
    FAILS(INVALID_ARGUMENT, hsa_code_symbol_get_info(kernel, (int)HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT, &value));
    FAILS(INVALID_SYMBOL_NAME, hsa_code_object_get_symbol_from_name(code, "&other", "&accumulate", &outside));
    FAILS(INVALID_ARGUMENT, hsa_code_object_get_symbol(code, NULL, &outside));
    OK(hsa_code_object_destroy(code));
    FAILS(INVALID_CODE_OBJECT, hsa_code_object_get_symbol(code, "&total", &total));
    FAILS(INVALID_CODE_SYMBOL, hsa_code_symbol_get_info(total, HSA_CODE_SYMBOL_INFO_TYPE, &value));
}

static uint32_t accumulate(hsa_executable_t executable, uint32_t extra) {
    run(new_queue(8), dispatch(executable, "&accumulate", 1, 1, &extra));
    return *SYMBOL(uint32_t *, find(executable, "&total"), VARIABLE_ADDRESS);
}

static void each_executable_has_its_own_variables(void) {
    hsa_code_object_t code = store_and_restore(finalize("variables.brig")), definition = finalize("outside.brig");
    hsa_executable_t by_host = load(code), by_code = load(code);
    OK(hsa_code_object_destroy(code));

    uint32_t outside = 300, invalid;
    OK(hsa_executable_validate(by_host, &invalid));
    CHECK(invalid && SYMBOL(uint64_t, find(by_host, "&accumulate"), KERNEL_OBJECT) == 0);
    FAILS(VARIABLE_UNDEFINED, hsa_executable_freeze(by_host, NULL));
    OK(hsa_executable_global_variable_define(by_host, "&outside", &outside));
    FAILS(VARIABLE_ALREADY_DEFINED, hsa_executable_global_variable_define(by_host, "&total", &outside));
    FAILS(VARIABLE_ALREADY_DEFINED, hsa_executable_load_code_object(by_host, agent, definition, NULL));
    OK(hsa_executable_freeze(by_host, NULL));
    FAILS(FROZEN_EXECUTABLE, hsa_executable_freeze(by_host, NULL));
    CHECK(INFO(hsa_executable_state_t, hsa_executable_get_info, by_host, HSA_EXECUTABLE_INFO_STATE));

    OK(hsa_executable_load_code_object(by_code, agent, definition, NULL));
    OK(hsa_executable_freeze(by_code, NULL));

    CHECK(accumulate(by_host, 1) == 321 && accumulate(by_code, 2) == 5022 && accumulate(by_host, 3) == 644);
    symbols(by_host);
    symbols(by_code);

    hsa_executable_symbol_t stale = find(by_host, "&total");
    OK(hsa_executable_destroy(by_host));
    FAILS(INVALID_EXECUTABLE, hsa_executable_destroy(by_host));
    FAILS(INVALID_EXECUTABLE, hsa_executable_destroy((hsa_executable_t){definition.handle}));
    FAILS(INVALID_EXECUTABLE_SYMBOL, hsa_executable_symbol_get_info(stale, HSA_EXECUTABLE_SYMBOL_INFO_TYPE, &invalid));
    CHECK(accumulate(by_code, 0) == 10042);

    hsa_executable_t base;
    OK(hsa_executable_create(HSA_PROFILE_BASE, HSA_EXECUTABLE_STATE_UNFROZEN, NULL, &base));
    FAILS(INCOMPATIBLE_ARGUMENTS, hsa_executable_load_code_object(base, agent, definition, NULL));
}

static hsa_code_object_t finalize_rounding(const char *path, hsa_default_float_rounding_mode_t rounding) {
    hsa_ext_module_t module = read_module(path);
    hsa_ext_program_t program;
    hsa_code_object_t code;
    OK(hsa_ext_program_create(HSA_MACHINE_MODEL_LARGE, HSA_PROFILE_FULL, rounding, NULL, &program));
    OK(hsa_ext_program_add_module(program, module));
    OK(hsa_ext_program_finalize(program, INFO(hsa_isa_t, hsa_agent_get_info, agent, HSA_AGENT_INFO_ISA), 0,
                                (hsa_ext_control_directives_t){0}, NULL, HSA_CODE_OBJECT_TYPE_PROGRAM, &code));
    free(module);
    return code;
}

static void code_objects_have_to_round_alike(void) {
    hsa_code_object_t near = finalize_rounding("outside.brig", HSA_DEFAULT_FLOAT_ROUNDING_MODE_NEAR);
    hsa_code_object_t zero = finalize_rounding("variables.brig", HSA_DEFAULT_FLOAT_ROUNDING_MODE_ZERO);
    hsa_executable_t executable = load(near);
    CHECK(INFO(uint32_t, hsa_executable_validate, executable) == 0);
    OK(hsa_executable_load_code_object(executable, agent, zero, NULL));
    CHECK(INFO(uint32_t, hsa_executable_validate, executable) != 0);
    OK(hsa_executable_create_alt(HSA_PROFILE_FULL, HSA_DEFAULT_FLOAT_ROUNDING_MODE_NEAR, NULL, &executable));
    FAILS(INCOMPATIBLE_ARGUMENTS, hsa_executable_load_code_object(executable, agent, zero, NULL));
}

// The dynamic loader knows a library by its path, and each load here gets the same descriptor.
static void different_code_objects_stay_apart(void) {
    hsa_code_object_t first = finalize("variables.brig"), second = finalize("dispatch.brig");
    load(first);
    hsa_executable_t executable = load(second);
    OK(hsa_executable_freeze(executable, NULL));
    uint32_t word = 41, *words = &word;
    run(new_queue(8), dispatch(executable, "&count", 1, 1, &words));
    CHECK(word == 42);
}

int main(void) {
    int descriptors = count_entries("/proc/self/fd");
    start();
    programs();
    code_symbols();
    each_executable_has_its_own_variables();
    code_objects_have_to_round_alike();
    different_code_objects_stay_apart();
    OK(hsa_shut_down());
    CHECK(count_entries("/proc/self/fd") == descriptors);
}
