// A library that says in which program it is, and ends any that is not the test's.

#define _GNU_SOURCE
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

__attribute__((constructor)) static void check_program(void) {
    fprintf(stderr, "preloaded into %s\n", program_invocation_short_name);
    if (strcmp(program_invocation_short_name, "program")) _exit(1);
}
