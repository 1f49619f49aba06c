// Programs with difficult habits. The argument picks one.

#include "../common.h"
#include "work.h"
#include <errno.h>
#include <fcntl.h>
#include <fenv.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>

static void *work(void *unused) {
    OK(hsa_work());
    OK(opencl_work());
    return NULL;
}

static pthread_t begin(void *(*body)(void *), size_t stack) {
    pthread_t thread;
    pthread_attr_t attributes;
    CHECK(!pthread_attr_init(&attributes) && !pthread_attr_setstacksize(&attributes, stack));
    CHECK(!pthread_create(&thread, &attributes, body, NULL));
    return thread;
}

// No SA_RESTART, so that system calls fail with EINTR.
static void handle(int number, void (*handler)(int)) {
    CHECK(!sigaction(number, &(struct sigaction){.sa_handler = handler}, NULL));
}

// Where the machine is what is difficult.
static void reports(void) {
    int first = hsa_work();
    printf("%#x %d\n", first, opencl_work());
}

static void ignores_sigchld(void) {
    handle(SIGCHLD, SIG_IGN);
    reports();
}

static atomic_int reaped, ticks;

static void reap(int unused) {
    int before = errno;
    while (waitpid(-1, NULL, WNOHANG) > 0) reaped++;
    errno = before;
}

static void reaps_every_child(void) {
    handle(SIGCHLD, reap);
    reports();
    CHECK(reaped > 0);
}

static void check_streams_are_closed(void) {
    for (int stream = 0; stream < 3; stream++) CHECK(fcntl(stream, F_GETFD) < 0);
}

static void closes_its_streams(void) {
    close(0), close(1), close(2);
    before_step = check_streams_are_closed;
    work(NULL);
}

static void check_floats(void) {
    CHECK(fegetround() == FE_UPWARD && fegetexcept() == FE_ALL_EXCEPT && !fetestexcept(FE_ALL_EXCEPT));
}

static void traps_and_rounds_up(void) {
    CHECK(!fesetround(FE_UPWARD) && feenableexcept(FE_ALL_EXCEPT) != -1);
    before_step = check_floats;
    work(NULL);
    check_floats();
}

static void tick(int unused) { ticks++; }

static void takes_timer_signals(void) {
    handle(SIGPROF, tick);
    timer_t timer;
    CHECK(!timer_create(CLOCK_MONOTONIC, &(struct sigevent){.sigev_signo = SIGPROF}, &timer));
    CHECK(!timer_settime(timer, 0, &(struct itimerspec){{0, 1000000}, {0, 1000000}}, NULL));
    while (ticks < 1000) work(NULL);
}

static void in_a_child(void (*body)(void)) {
    int status;
    pid_t child = fork();
    if (!child) alarm(100), body(), exit(0);
    CHECK(waitpid(child, &status, 0) == child);
    OK(status);
}

static atomic_bool is_over;

static void *keep_working(void *unused) {
    while (!is_over) work(NULL);
    return NULL;
}

static void allocate(void) {
    void *block;
    OK(hsa_memory_allocate(find_region(HSA_REGION_SEGMENT_GLOBAL), 64, &block) || hsa_memory_free(block));
}

static void *keep_allocating(void *unused) {
    while (!is_over) allocate();
    return NULL;
}

static void forks_in_a_crowd(void) {
    pthread_t others[8];
    start();
    for (int i = 0; i < 8; i++) others[i] = begin(keep_allocating, 1 << 20);
    for (int round = 0; round < 100; round++) in_a_child(allocate);
    is_over = 1;
    for (int i = 0; i < 8; i++) pthread_join(others[i], NULL);
}

static void nothing(void) {}
static void execute(void) { CHECK(execlp("true", "true", NULL) != -1); }
static void work_with_both(void) { work(NULL); }
static void leave(void) { hsa_leave_inherited(), opencl_leave_inherited(); }

static void forks(void) {
    opencl_start();
    in_a_child(work_with_both);
    hsa_begin_endless_kernel();
    opencl_begin_kernels();
    pthread_t other = begin(keep_working, 1 << 20);
    in_a_child(leave);
    for (int round = 0; round < 40; round++) in_a_child(nothing), in_a_child(execute), in_a_child(work_with_both);
    is_over = 1;
    pthread_join(other, NULL);
}

static void exits_early(void) {
    hsa_begin_endless_kernel();
    opencl_begin_kernels();
}

static void has_small_stacks(void) {
    // The loader's start is not ours.
    opencl_start();
    pthread_join(begin(work, PTHREAD_STACK_MIN), NULL);
}

static int dies_in_the_cache;

// Stands in for the C library's.
ssize_t write(int file, const void *bytes, size_t size) {
    char link[32], path[PATH_MAX / 8] = "";
    if (dies_in_the_cache && sprintf(link, "/proc/self/fd/%d", file) && readlink(link, path, sizeof path - 1) > 0 &&
        strstr(path, "gangway-partial-"))
        syscall(SYS_write, file, bytes, 5000), raise(SIGKILL);
    return syscall(SYS_write, file, bytes, size);
}

static void is_killed_while_it_writes(void) {
    dies_in_the_cache = 1;
    reports();
}

static void limits_its_files(void) {
    CHECK(!setrlimit(RLIMIT_FSIZE, &(struct rlimit){8192, 8192}));
    reports();
}

static pthread_t main_thread;

static void *outlive(void *unused) {
    pthread_join(main_thread, NULL);
    usleep(20000);
    work(NULL);
    exit(0);
}

static void ends_its_main_thread(void) {
    main_thread = pthread_self();
    begin(outlive, 1 << 20);
    pthread_exit(NULL);
}

int main(int count, char **words) {
#define HABIT(name) if (!strcmp(words[1], #name)) return name(), 0
    HABIT(reports);
    HABIT(ignores_sigchld);
    HABIT(reaps_every_child);
    HABIT(closes_its_streams);
    HABIT(traps_and_rounds_up);
    HABIT(takes_timer_signals);
    HABIT(forks);
    HABIT(forks_in_a_crowd);
    HABIT(is_killed_while_it_writes);
    HABIT(limits_its_files);
    HABIT(exits_early);
    HABIT(has_small_stacks);
    HABIT(ends_its_main_thread);
    return 2;
}
