// For as many seconds as the first argument says, as many threads as the second says run rounds.
// At each of ten stops, it prints what the process holds.

#include "../code.h"
#include "soak.h"
#include <stdatomic.h>
#include <time.h>

enum { STOPS = 10 };

static pthread_barrier_t stop;
static _Atomic double next_stop;
static atomic_ulong packets[2];

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec + time.tv_nsec / 1e9;
}

void hsa_round(unsigned *words) {
    OK(hsa_init());
    hsa_code_object_t code = finalize("kernels.brig");
    hsa_executable_t executable = load(code);
    OK(hsa_executable_freeze(executable, NULL));
    struct { _Alignas(16) unsigned *word; } *arguments;
    OK(hsa_memory_allocate(find_region(HSA_REGION_SEGMENT_GLOBAL), PACKETS * sizeof *arguments, (void **)&arguments));
    hsa_queue_t *queue = new_queue(1024);
    hsa_kernel_dispatch_packet_t packet = dispatch(executable, "&count", 1, 64, NULL);
    packet.completion_signal = new_signal(PACKETS);
    for (int i = 0; i < PACKETS; i++) {
        arguments[i].word = &words[i];
        packet.kernarg_address = &arguments[i], packet.grid_size_x = items_of(i);
        packet.header = HSA_PACKET_TYPE_KERNEL_DISPATCH | (i % 100 == 99 ? BARRIER_BIT : 0);
        submit(queue, &packet);
        if (i % 1024 == 1023) await(packet.completion_signal, PACKETS - 1 - i);
    }
    OK(hsa_queue_destroy(queue) | hsa_signal_destroy(packet.completion_signal) | hsa_memory_free(arguments));
    OK(hsa_executable_destroy(executable) | hsa_code_object_destroy(code) | hsa_shut_down());
}

static void *soak(void *api) {
    unsigned words[PACKETS];
    for (int i = 0; i < STOPS; i++) {
        pthread_barrier_wait(&stop);
        do {
            memset(words, 0, sizeof words);
            (api ? opencl_round : hsa_round)(words);
            for (int packet = 0; packet < PACKETS; packet++) CHECK(words[packet] == items_of(packet));
            packets[!!api] += PACKETS;
        } while (now() < next_stop);
        pthread_barrier_wait(&stop);
    }
    pthread_barrier_wait(&stop);
    return NULL;
}

int main(int count, char **words) {
    int seconds = atoi(words[1]), thread_count = atoi(words[2]), descriptors = 0, most_threads = 0;
    start();
    OK(hsa_code_object_destroy(finalize("kernels.brig")));
    opencl_prepare();
    alarm(2 * seconds + 300);
    pthread_t threads[thread_count];
    CHECK(!pthread_barrier_init(&stop, NULL, thread_count + 1));
    for (intptr_t i = 0; i < thread_count; i++) CHECK(!pthread_create(&threads[i], NULL, soak, (void *)(i % 2)));
    puts("seconds\tHSA packets\tOpenCL packets\tresident KiB\tthreads\tdescriptors");
    double begin = now();
    long settled_pages = 0;
    for (int i = 1; i <= STOPS; i++) {
        next_stop = begin + (double)seconds * i / STOPS;
        pthread_barrier_wait(&stop);
        pthread_barrier_wait(&stop);
        if (i == 1) {
            descriptors = count_entries("/proc/self/fd");
            // Beside ours: two runtimes' workers, monitors and watchers, and the driver's copiers and its sweeper.
            const char *units = getenv("GANGWAY_THREADS");
            most_threads = 1 + thread_count + 3 * (units ? atoi(units) : sysconf(_SC_NPROCESSORS_ONLN)) + 5;
        }
        SETTLE();
        for (int tries = 0; count_entries("/proc/self/task") > most_threads; tries++) {
            CHECK(tries < 1000);
            SETTLE();
        }
        long pages;
        FILE *file = fopen("/proc/self/statm", "r");
        CHECK(fscanf(file, "%*d %ld", &pages) == 1 && !fclose(file) && count_entries("/proc/self/fd") == descriptors);
        // The allocator's arenas take a few rounds to fill.
        if (i == STOPS / 2) settled_pages = pages;
        CHECK(i <= STOPS / 2 || pages < settled_pages * 3 / 2);
        printf("%.0f\t%lu\t%lu\t%ld\t%d\t%d\n", now() - begin, packets[0], packets[1], pages * getpagesize() / 1024,
               count_entries("/proc/self/task"), descriptors);
        fflush(stdout);
    }
    pthread_barrier_wait(&stop);
    for (int i = 0; i < thread_count; i++) pthread_join(threads[i], NULL);
    OK(hsa_shut_down());
}
