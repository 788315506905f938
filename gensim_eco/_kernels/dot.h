/* The exact dot product of two rows of int8. */
#ifndef ECO_DOT_H
#define ECO_DOT_H

#include "rows.h"

ECO_CLONES static int32_t eco_dot_int8(const int8_t *a, const int8_t *b, size_t size) {
    int32_t sum = 0;
    for (size_t i = 0; i < size; i++) sum += (int16_t)a[i] * (int16_t)b[i];
    return sum;
}

#endif
