// Times the two variants of each kernel in turns, and prints the least CPU time of a call of each.
// `kernels.h` has a `KERNEL(name)` for each.

#include <stdint.h>
#include <stdio.h>
#include <time.h>

enum { COUNT = 4096, CALLS = 100, TURNS = 200 };

typedef uint64_t Kernel(const void *data, int32_t count);

static _Alignas(64) uint32_t data[2 * COUNT];

static double nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * 1e9 + now.tv_nsec;
}

static int measure(const char *name, Kernel *without, Kernel *with) {
    Kernel *variants[2] = {without, with};
    double least[2] = {1e18, 1e18};
    for (int turn = 0; turn < 2 * TURNS; turn++) {
        double start = nanoseconds();
        for (int call = 0; call < CALLS; call++)
            variants[turn % 2](data, COUNT);
        double each = (nanoseconds() - start) / CALLS;
        if (each < least[turn % 2])
            least[turn % 2] = each;
    }
    printf("%s %f %f\n", name, least[0], least[1]);
    if (without(data, COUNT) == with(data, COUNT))
        return 0;
    fprintf(stderr, "the variants of %s disagree\n", name);
    return 1;
}

int main(void) {
    uint32_t state = 1;
    for (int index = 0; index < 2 * COUNT; index++) {
        state = state * 1664525 + 1013904223;
        data[index] = state ^ state >> 15;
    }
    int disagreements = 0;
#define KERNEL(name)                                                                                \
    extern Kernel without_##name, with_##name;                                                      \
    disagreements += measure(#name, without_##name, with_##name);
#include "kernels.h"
    return disagreements != 0;
}
