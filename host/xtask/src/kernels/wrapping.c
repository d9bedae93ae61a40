// Loops of a language whose integers wrap: these are compiled with `-fwrapv`.

#include <stdint.h>

#define KERNEL(name, loop, term)                                                                    \
    uint64_t kernel_##name(const void *data, int32_t count) {                                       \
        const int32_t *x = data;                                                                    \
        int32_t sum = 0;                                                                            \
        loop sum += term;                                                                           \
        return sum;                                                                                 \
    }

KERNEL(counted, for (int32_t i = 0; i < count; i++), x[i])
KERNEL(inclusive, for (int32_t i = 0; i <= (count - 1 & 0xffff); i++), x[i])
KERNEL(downwards, for (int32_t i = count - 1; i >= 0; i--), x[i])
KERNEL(strided, for (int32_t i = 0; i < (count & 0xffff); i += 3), x[i])
KERNEL(second_index, for (int32_t i = 0, j = count & 7; i < (count >> 1 & 0xffff); i++, j += 2), x[j])
KERNEL(halved_index, for (int32_t i = 0, j = 0; i < (count & 0xffff); i++, j += 3), x[j / 4])
KERNEL(short_index, for (int16_t i = 0; i < (count & 0x3fff); i += 2), x[i])
