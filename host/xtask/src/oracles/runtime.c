// What the programs that the oracles compile are linked with.

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

static unsigned long long checks_run;

// Called before each operation that has gained a flag.
void oracle_check(int wraps, int line) {
    checks_run++;
    if (wraps) {
        fprintf(stderr, "oracle: wrapped at line %d\n", line);
        _exit(97);
    }
}

__attribute__((destructor)) static void report_checks(void) {
    fprintf(stderr, "oracle: checks run %llu\n", checks_run);
}

// A miscompiled program may never end.
__attribute__((constructor)) static void limit_time(void) {
    setrlimit(RLIMIT_CPU, &(struct rlimit){120, 120});
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
}

#ifdef BATCH
extern int (*const oracle_programs[])(void);
uint32_t crc32_context;

// Out of the optimiser's sight, which would spend most of its time on inlining it.
void oracle_hash(uint64_t value) {
    uint64_t mixed = (value ^ value >> 32 ^ crc32_context) * 0x9e3779b97f4a7c15u + value;
    crc32_context = mixed >> 32 ^ mixed;
}

// Runs each program in a process of its own, and prints one line for it. The arguments are the
// milliseconds of CPU time that each may take, and a `y` or `n` for each: whether to run it.
int main(int count, char **arguments) {
    if (count != 3)
        return 2;
    long limit = atol(arguments[1]);
    for (int index = 0; oracle_programs[index]; index++) {
        int status = 1;
        fflush(stdout);
        if (arguments[2][index] == 'y') {
            pid_t child = fork();
            if (child == 0) {
                struct itimerval timer = {.it_value = {limit / 1000, limit % 1000 * 1000}};
                setitimer(ITIMER_PROF, &timer, NULL);
                exit(oracle_programs[index]());
            }
            if (child < 0 || waitpid(child, &status, 0) < 0)
                return 1;
        }
        if (status != 0)
            printf("no result (status %d)\n", status);
    }
    return 0;
}
#endif
