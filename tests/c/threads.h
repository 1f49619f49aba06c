// The library's threads, as Linux lists them. It needs _GNU_SOURCE.

#include <dirent.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Counts the threads of this name, and adds the cores that any of them may run on to the set.
static inline int find_threads(const char *name, cpu_set_t *cores) {
    int count = 0;
    DIR *tasks = opendir("/proc/self/task");
    for (struct dirent *entry; (entry = readdir(tasks));) {
        char path[300], found[32] = "";
        cpu_set_t own;
        snprintf(path, sizeof path, "/proc/self/task/%s/comm", entry->d_name);
        FILE *file = fopen(path, "r");
        if (!file) continue;
        int is_named = fscanf(file, "%31s", found) == 1 && !strcmp(found, name);
        fclose(file);
        if (!is_named || sched_getaffinity(atoi(entry->d_name), sizeof own, &own)) continue;
        CPU_OR(cores, cores, &own);
        count++;
    }
    closedir(tasks);
    return count;
}
