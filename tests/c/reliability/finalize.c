// Finalizes the BRIG or SPIR-V in a file, and leaves it to the library to say if that fails.

#include "../code.h"
#include <hsa/hsa_ven_gangway.h>

int main(int count, char **paths) {
    FILE *file = fopen(paths[1], "rb");
    char *bytes = malloc(1 << 26);
    size_t size = fread(bytes, 1, 1 << 26, file);
    CHECK(feof(file));
    start();
    hsa_ext_program_t program = new_program();
    hsa_ven_gangway_sink_t no_log = {0};
    hsa_code_object_t code;
    hsa_status_t status = *bytes == 'H' ? hsa_ext_program_add_module(program, (void *)bytes)
                                        : hsa_ven_gangway_program_add_compiled(program, bytes, size, no_log);
    if (!status) status = hsa_ven_gangway_program_finalize(program, NULL, no_log, &code);
    CHECK(status != HSA_STATUS_ERROR && status != HSA_STATUS_ERROR_OUT_OF_RESOURCES);
    OK(hsa_shut_down());
}
