// hsa_init and hsa_shut_down: their count, what they leave behind, and the odd places that they are called from.

#include "common.h"
#include <signal.h>
#include <sys/wait.h>

static void references_are_counted(void) {
    uint16_t version;
    FAILS(NOT_INITIALIZED, hsa_shut_down());
    OK(hsa_init());
    OK(hsa_init());
    OK(hsa_shut_down());
    OK(hsa_system_get_info(HSA_SYSTEM_INFO_VERSION_MAJOR, &version));
    OK(hsa_shut_down());
    FAILS(NOT_INITIALIZED, hsa_system_get_info(HSA_SYSTEM_INFO_VERSION_MAJOR, &version));
    FAILS(NOT_INITIALIZED, hsa_agent_get_info(agent, HSA_AGENT_INFO_VERSION_MAJOR, &version));
    const char *text = "";
    FAILS(NOT_INITIALIZED, hsa_status_string(HSA_STATUS_ERROR_OUT_OF_RESOURCES, &text));
    CHECK(strstr(text, "OUT_OF_RESOURCES"));
}

static void the_last_shut_down_frees_what_is_left(void) {
    int descriptors = count_entries("/proc/self/fd");
    for (int round = 0; round < 50; round++) {
        start();
        hsa_signal_t signal = new_signal(1);
        hsa_queue_t *queue = new_queue(8);
        submit(queue, &(hsa_barrier_and_packet_t){.header = HSA_PACKET_TYPE_BARRIER_AND, .dep_signal = {signal}});
        OK(hsa_shut_down());
        await_thread_count(1);
        start();
        FAILS(INVALID_SIGNAL, hsa_signal_destroy(signal));
        FAILS(INVALID_QUEUE, hsa_queue_destroy(queue));
        OK(hsa_shut_down());
    }
    CHECK(count_entries("/proc/self/fd") == descriptors);
}

static void use_a_queue(void) {
    hsa_signal_t done = new_signal(1);
    hsa_queue_t *queue = new_queue(8);
    submit(queue, &(hsa_barrier_and_packet_t){.header = HSA_PACKET_TYPE_BARRIER_AND, .completion_signal = done});
    await(done, 0);
}

static void *come_and_go(void *unused) {
    for (int round = 0; round < 50; round++) {
        OK(hsa_init());
        use_a_queue();
        OK(hsa_shut_down());
    }
    return NULL;
}

static void threads_come_and_go(void) {
    pthread_t threads[4];
    for (int i = 0; i < 4; i++) CHECK(pthread_create(&threads[i], NULL, come_and_go, NULL) == 0);
    for (int i = 0; i < 4; i++) pthread_join(threads[i], NULL);
    FAILS(NOT_INITIALIZED, hsa_shut_down());
    await_thread_count(1);
}

// If one of the runtime's threads took this signal, it would end the process.
static void the_runtime_takes_no_signals(void) {
    start();
    use_a_queue();
    sigset_t set, before;
    sigemptyset(&set);
    sigaddset(&set, SIGUSR1);
    pthread_sigmask(SIG_BLOCK, &set, &before);
    CHECK(!sigismember(&before, SIGUSR1));
    kill(getpid(), SIGUSR1);
    SETTLE();
    CHECK(sigwaitinfo(&set, NULL) == SIGUSR1);
    OK(hsa_shut_down());
}

static void a_forked_child_can_shut_down(void) {
    start();
    use_a_queue();
    pid_t child = fork();
    if (child == 0) exit(hsa_shut_down() != HSA_STATUS_SUCCESS);
    int status;
    CHECK(waitpid(child, &status, 0) == child && status == 0);
    use_a_queue();
    OK(hsa_shut_down());
}

static void at_exit(void) {
    OK(hsa_shut_down());
    start();
    use_a_queue();
    OK(hsa_shut_down());
    await_thread_count(1);
}

int main(void) {
    CHECK(count_entries("/proc/self/task") == 1);
    references_are_counted();
    the_last_shut_down_frees_what_is_left();
    threads_come_and_go();
    the_runtime_takes_no_signals();
    a_forked_child_can_shut_down();

    setenv("GANGWAY_THREADS", "many", 1);
    EXPECT(HSA_STATUS_ERROR, hsa_init());
    unsetenv("GANGWAY_THREADS");

    start();
    use_a_queue();
    atexit(at_exit);
}
