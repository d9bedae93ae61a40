// Byte and halfword reductions, as people write them.

#include <stdint.h>

#define REDUCTION(name, element, accumulator, start, update, result)                                \
    uint64_t kernel_##name(const void *data, int32_t count) {                                       \
        const element *x = data;                                                                    \
        accumulator sum = start;                                                                    \
        for (int32_t i = 0; i < count; i++) {                                                       \
            update;                                                                                 \
        }                                                                                           \
        return result;                                                                              \
    }

REDUCTION(byte_sum, uint8_t, uint8_t, 0, sum += x[i], sum)
REDUCTION(byte_sum_cut_at_the_end, uint8_t, uint32_t, 0, sum += x[i], (uint8_t)sum)
REDUCTION(byte_sum_masked, uint8_t, uint32_t, 0, sum = (sum + x[i]) & 255, sum)
REDUCTION(byte_sum_conditional, uint8_t, uint32_t, 0, if (x[i] > 40) sum += x[i], (uint8_t)sum)
REDUCTION(byte_xor, uint8_t, uint32_t, 0, sum ^= x[i], sum)
REDUCTION(byte_maximum, uint8_t, int32_t, 0, sum = __builtin_elementwise_max(sum, (int32_t)x[i]), sum)
REDUCTION(halfword_sum_cut_at_the_end, uint16_t, uint32_t, 0, sum += x[i], (uint16_t)sum)
REDUCTION(halfword_sum_masked, uint16_t, uint32_t, 0, sum = (sum + x[i]) & 65535, sum)
REDUCTION(halfword_product, uint16_t, uint32_t, 1, sum *= x[i] | 1, (uint16_t)sum)
REDUCTION(halfword_minimum, int16_t, int32_t, 32767, sum = __builtin_elementwise_min(sum, (int32_t)x[i]), sum)
