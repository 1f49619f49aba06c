// Stands in for a program of the runtime suite, with the symbols and the summary of the Check framework.

#include "common.h"

const char passes_ttest, fails_ttest, crashes_ttest, hangs_ttest, unlisted_ttest;

int main(void) {
    const char *name = getenv("CK_RUN_CASE");
    start();
    if (strcmp(name, "crashes") == 0) abort();
    if (strcmp(name, "hangs") == 0) pause();
    int failures = strcmp(name, "fails") == 0;
    printf("0%%: Checks: %d, Failures: %d, Errors: 0\n", strcmp(name, "missing") != 0, failures);
    return failures;
}
