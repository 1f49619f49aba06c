// Opens and closes both libraries again and again, with the runtime shut down and with it running.

#define _GNU_SOURCE
#include "../check.h"
#include <dirent.h>
#include <dlfcn.h>

#define CALL(name, ...) ((typeof(name) *)dlsym(library, #name))(__VA_ARGS__)

int clIcdGetPlatformIDsKHR(unsigned room, void **platforms, unsigned *count);

static hsa_status_t make_queue(hsa_agent_t agent, void *library) {
    hsa_queue_t *queue;
    return CALL(hsa_queue_create, agent, 8, HSA_QUEUE_TYPE_SINGLE, NULL, NULL, 0, 0, &queue);
}

static int mappings(void) {
    FILE *file = fopen("/proc/self/maps", "r");
    int lines = 0;
    for (int byte; (byte = getc(file)) != EOF;) lines += byte == '\n';
    return fclose(file), lines;
}

int main(int count, char **driver) {
    int settled = 0;
    alarm(300);
    CHECK(!dlsym(RTLD_DEFAULT, "hsa_init"));
    for (int round = 0; round < 200; round++) {
        void *library = dlopen(LIBRARY, RTLD_NOW), *platform;
        OK(CALL(hsa_init));
        OK(CALL(hsa_iterate_agents, make_queue, library));
        if (round % 2) OK(CALL(hsa_shut_down) | CALL(hsa_shut_down));
        CHECK(!dlclose(library) && (library = dlopen(driver[1], RTLD_NOW)));
        CHECK(!CALL(clIcdGetPlatformIDsKHR, 1, &platform, NULL) && !dlclose(library));
        if (round == 99) settled = mappings();
    }
    CHECK(mappings() <= settled + 4);
}
