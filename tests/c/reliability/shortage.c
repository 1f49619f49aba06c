// Runs out of memory, threads or descriptors at each step of both jobs in turn, each time in a new process. A job has to
// succeed or say that it is out of resources, and to succeed once the shortage is over.

#define _GNU_SOURCE
#include "../check.h"
#include "work.h"
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>

enum { CL_ALLOCATION_FAILURE = -4, CL_OUT_OF_HOST_MEMORY = -6 };
enum { SUCCEEDED = 10, REFUSED, PAST_THE_END };

// How much of the resource stays, and at which step the rest goes.
static int spare, steps_left;

static struct { void *start; size_t size; } maps[256];
static int map_count;
static void **blocks;

// The compiler inherits the limit, but has its own address space.
static void take_memory(void) {
    size_t kept_size = ((size_t)spare << 20) + 4096;
    void *kept = mmap(NULL, kept_size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(!setrlimit(RLIMIT_AS, &(struct rlimit){(rlim_t)4 << 30, RLIM_INFINITY}));
    for (size_t size = (size_t)4 << 30; size >= 4096; size /= 2) {
        void *start = mmap(NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (start != MAP_FAILED) maps[map_count].start = start, maps[map_count++].size = size;
    }
    for (size_t size = 1 << 16; size >= sizeof blocks; size = size > 1024 ? size / 2 : size - 8)
        for (void **block; (block = malloc(size)); blocks = block) *block = blocks;
    munmap(kept, kept_size);
}

static void give_memory(void) {
    while (map_count--) munmap(maps[map_count].start, maps[map_count].size);
}

static int descriptors[64], descriptor_count;

static void take_descriptors(void) {
    struct rlimit limit;
    CHECK(!getrlimit(RLIMIT_NOFILE, &limit) && !setrlimit(RLIMIT_NOFILE, &(struct rlimit){64, limit.rlim_max}));
    for (int copy; (copy = fcntl(2, F_DUPFD_CLOEXEC, 0)) >= 0;) descriptors[descriptor_count++] = copy;
    for (int i = 0; i < spare; i++) close(descriptors[--descriptor_count]);
}

static void give_descriptors(void) {
    while (descriptor_count--) close(descriptors[descriptor_count]);
}

// The system's limit on threads and processes does not bind root, so these two stand in for it.
static _Atomic int threads_left = 1 << 30;

int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*body)(void *), void *data) {
    typeof(pthread_create) *real = dlsym(RTLD_NEXT, "pthread_create");
    return threads_left-- > 0 ? real(thread, attributes, body, data) : EAGAIN;
}

int posix_spawn(pid_t *id, const char *path, const posix_spawn_file_actions_t *actions,
                const posix_spawnattr_t *attributes, char *const words[], char *const settings[]) {
    typeof(posix_spawn) *real = dlsym(RTLD_NEXT, "posix_spawn");
    return threads_left > 0 ? real(id, path, actions, attributes, words, settings) : EAGAIN;
}

static void take_threads(void) { threads_left = spare; }
static void give_threads(void) { threads_left = 1 << 30; }

static void (*take)(void), (*give)(void);

static void count_down(void) {
    if (steps_left-- == 0) take();
}

// Without `is_cached`, the job needs the compilers.
static int attempt(int (*job)(void), int step, int is_cached) {
    int status;
    pid_t child = fork();
    if (!child) {
        char *cache = strdup(getenv("GANGWAY_CACHE_DIR"));
        alarm(100);
        if (!is_cached) setenv("GANGWAY_CACHE_DIR", "/dev/null/cache", 1);
        steps_left = step, before_step = count_down;
        int outcome = job();
        if (steps_left >= 0) _exit(PAST_THE_END);
        give();
        setenv("GANGWAY_CACHE_DIR", cache, 1);
        int is_short = job == hsa_work ? outcome == HSA_STATUS_ERROR_OUT_OF_RESOURCES
                                       : outcome <= CL_ALLOCATION_FAILURE && outcome >= CL_OUT_OF_HOST_MEMORY;
        if (!is_short) OK(outcome);
        OK(job());
        _exit(outcome ? REFUSED : SUCCEEDED);
    }
    CHECK(waitpid(child, &status, 0) == child);
    if (!WIFEXITED(status) || WEXITSTATUS(status) < SUCCEEDED) {
        fprintf(stderr, "%s, step %d, %d to spare, cached: %d\n", job == hsa_work ? "HSA" : "OpenCL", step, spare, is_cached);
        OK(status);
    }
    return WEXITSTATUS(status);
}

// The arguments are the resource, and each amount of it that may stay.
int main(int count, char **words) {
#define RESOURCE(name) if (!strcmp(words[1], #name)) take = take_##name, give = give_##name
    RESOURCE(memory);
    RESOURCE(descriptors);
    RESOURCE(threads);
    opencl_start();
    for (int api = 0; api < 2; api++) {
        int (*job)(void) = api ? opencl_work : hsa_work, refusals = 0;
        CHECK(attempt(job, 1000, 1) == PAST_THE_END);
        for (int amount = 2; amount < count; amount++) {
            spare = atoi(words[amount]);
            for (int step = 0, outcome; (outcome = attempt(job, step, 1)) != PAST_THE_END; step++)
                refusals += outcome == REFUSED;
            attempt(job, 3, 0);
        }
        CHECK(refusals > 0);
    }
}
