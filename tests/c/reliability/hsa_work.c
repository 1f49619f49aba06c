#include "../code.h"
#include "work.h"
#include <hsa/hsa_ext_image.h>

void (*before_step)(void);

static hsa_ext_module_t module;

__attribute__((constructor(101))) static void read_input(void) { module = read_module("kernels.brig"); }

static hsa_status_t allocate(size_t size, hsa_callback_data_t place, void **address) {
    *address = (void *)place.handle;
    return size <= 1 << 18 ? HSA_STATUS_SUCCESS : HSA_STATUS_ERROR;
}

static void note_error(hsa_status_t status, hsa_queue_t *queue, void *signal) {
    hsa_signal_store_screlease(*(hsa_signal_t *)signal, -(int)status);
}

int hsa_work(void) {
    hsa_status_t status;
    hsa_ext_program_t program = {0};
    hsa_code_object_t code = {0}, copy = {0};
    hsa_executable_t executable = {0};
    hsa_signal_t done = {0};
    hsa_ext_image_t image = {0};
    hsa_queue_t *queue = NULL;
    int *words = NULL;
    void *bytes = NULL;
    size_t size;
    if (before_step) before_step();
    if ((status = hsa_init())) return status;
    EXPECT(HSA_STATUS_INFO_BREAK, hsa_iterate_agents(take_agent, &agent));
    hsa_isa_t isa = INFO(hsa_isa_t, hsa_agent_get_info, agent, HSA_AGENT_INFO_ISA);
    hsa_region_t global = find_region(HSA_REGION_SEGMENT_GLOBAL);
    STEP(hsa_ext_program_create(HSA_MACHINE_MODEL_LARGE, HSA_PROFILE_FULL, 0, NULL, &program));
    STEP(hsa_ext_program_add_module(program, module));
    STEP(hsa_ext_program_finalize(program, isa, 0, (hsa_ext_control_directives_t){0}, NULL, 0, &code));
    STEP(hsa_memory_allocate(global, 1 << 18, &bytes));
    STEP(hsa_code_object_serialize(code, allocate, (hsa_callback_data_t){(uint64_t)bytes}, NULL, &bytes, &size));
    STEP(hsa_code_object_deserialize(bytes, size, NULL, &copy));
    STEP(hsa_executable_create(HSA_PROFILE_FULL, HSA_EXECUTABLE_STATE_UNFROZEN, NULL, &executable));
    STEP(hsa_executable_load_code_object(executable, agent, copy, NULL));
    STEP(hsa_executable_freeze(executable, NULL));
    STEP(hsa_memory_allocate(global, ITEMS * sizeof *words, (void **)&words));

    hsa_ext_image_descriptor_t shape = {HSA_EXT_IMAGE_GEOMETRY_1D, .width = 1,
        .format = {HSA_EXT_IMAGE_CHANNEL_TYPE_UNORM_INT8, HSA_EXT_IMAGE_CHANNEL_ORDER_RGBA}};
    STEP(hsa_ext_image_create(agent, &shape, words, HSA_ACCESS_PERMISSION_RW, &image));
    // Nearly a tenth, the smallest number, a signalling NaN and one.
    uint32_t colour[] = {0x3dc00000, 1, 0x7f800001, ONE};
    STEP(hsa_ext_image_clear(agent, image, colour, &(hsa_ext_image_region_t){.range = {1, 1, 1}}));
    CHECK(words[0] == (int)0xff000018);

    STEP(hsa_signal_create(1, 0, NULL, &done));
    STEP(hsa_queue_create(agent, 8, HSA_QUEUE_TYPE_SINGLE, note_error, &done, 0, 0, &queue));
    for (int i = 0; i < ITEMS; i++) words[i] = MINUS_ONE;
    hsa_kernel_dispatch_packet_t packet = dispatch(executable, "&third", ITEMS, 64, &words);
    packet.completion_signal = done;
    STEP((submit(queue, &packet), -hsa_signal_wait_scacquire(done, HSA_SIGNAL_CONDITION_LT, 1, UINT64_MAX, 0)));
    for (int i = 0; i < ITEMS; i++) CHECK(words[i] == MINUS_THIRD);
end:
    if (queue) OK(hsa_queue_destroy(queue));
    if (done.handle) OK(hsa_signal_destroy(done));
    if (image.handle) OK(hsa_ext_image_destroy(agent, image));
    if (executable.handle) OK(hsa_executable_destroy(executable));
    if (copy.handle) OK(hsa_code_object_destroy(copy));
    if (code.handle) OK(hsa_code_object_destroy(code));
    if (program.handle) OK(hsa_ext_program_destroy(program));
    OK(hsa_memory_free(words) | hsa_memory_free(bytes) | hsa_shut_down());
    return status;
}

static hsa_queue_t *busy;

void hsa_begin_endless_kernel(void) {
    static volatile int flag, *address = &flag;
    start();
    hsa_executable_t executable = load(finalize("kernels.brig"));
    OK(hsa_executable_freeze(executable, NULL));
    hsa_kernel_dispatch_packet_t packet = dispatch(executable, "&endless", 1, 1, &address);
    submit(busy = new_queue(8), &packet);
    while (!flag) usleep(100);
}

void hsa_leave_inherited(void) { OK(hsa_queue_inactivate(busy) | hsa_queue_destroy(busy) | hsa_shut_down()); }
