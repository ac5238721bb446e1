/* Decimal numbers, several times quicker than printf. Each function gives the end of what it wrote. */
#ifndef CLUTCH_BASE_DIGITS_H
#define CLUTCH_BASE_DIGITS_H

#include <stdint.h>

enum { DIGITS_ROOM = 21 }; /* the longest number, and a point */

char *put_long_unsigned(char *at, uint64_t number);

static inline char *put_unsigned(char *at, uint64_t number)
{
    if (number >= 10)
        return put_long_unsigned(at, number);
    *at = (char)('0' + number);
    return at + 1;
}

char *put_thousandths(char *at, uint64_t thousandths);
char *put_millionths(char *at, uint64_t millionths);

#endif
