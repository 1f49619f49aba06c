// Ends in the way that the argument names, while another thread waits for a compiler. That makes the file "started".

#include "../common.h"
#include "work.h"
#include <pthread.h>
#include <signal.h>

static void *work(void *unused) {
    OK(hsa_work());
    OK(opencl_work());
    return NULL;
}

int main(int count, char **words) {
    const char *way = words[1];
    pthread_t thread;
    CHECK(!pthread_create(&thread, NULL, work, NULL));
    while (access("started", F_OK)) usleep(1000);
    // What stays behind lives until standard input ends.
    if (!strcmp(way, "leaves_a_child") && !fork()) _exit(getchar() != EOF);
    if (!strcmp(way, "executes")) execlp("cat", "cat", NULL);
    if (!strcmp(way, "exits")) exit(0);
    if (!strcmp(way, "exits_at_once")) _exit(0);
    raise(SIGKILL);
}
