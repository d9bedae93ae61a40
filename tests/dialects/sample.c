// No headers, so that any clang can compile it for any target.
typedef float lanes __attribute__((vector_size(16)));
struct record { unsigned kind : 3; long double weight; char name[20]; union { int i; float f; } as; };

int printf(const char *, ...);
_Thread_local int depth;
static _Atomic long visits;
struct record records[2] = {{1, 2.5L, "first\t\"\xff", {.f = 0.1f}}};
int *inside = &records[1].as.i;

static struct record heavier(struct record a, struct record b) { return a.weight > b.weight ? a : b; }

int sum(int count, ...) {
    __builtin_va_list rest;
    __builtin_va_start(rest, count);
    int total = 0, copies[count];
    for (int i = 0; i < count; i++) total += copies[i] = __builtin_va_arg(rest, int);
    __builtin_va_end(rest);
    return total;
}

int interpret(const unsigned char *code) {
    static void *steps[] = {&&increment, &&stop};
    int value = 0;
    goto *steps[*code++];
increment:
    value++, visits++;
    goto *steps[*code++];
stop:
    __asm__ volatile("" : "+r"(value) : "m"(depth) : "memory");
    __asm__ goto("" : : "r"(value) : : increment);
    return value;
}

lanes mix(lanes a, lanes b, unsigned __int128 wide, _Complex double z) {
    switch ((int)(wide >> 70)) {
    case 0: return a * b + (float)__real__(z * z);
    case 7: return __builtin_shufflevector(a, b, 0, 5, 2, 7);
    default: printf("%s\n", heavier(records[0], records[1]).name); return -a;
    }
}
