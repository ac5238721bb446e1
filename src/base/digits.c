#include "base/digits.h"

static inline char *put_three(char *at, uint32_t number)
{
    uint32_t hundreds = number / 100, tens = number / 10;
    at[0] = (char)('0' + hundreds);
    at[1] = (char)('0' + tens - hundreds * 10);
    at[2] = (char)('0' + number - tens * 10);
    return at + 3;
}

char *put_long_unsigned(char *at, uint64_t number)
{
    char *end = at + 1;
    for (uint64_t limit = 10; number >= limit && end - at < DIGITS_ROOM - 1; limit *= 10)
        end++;
    for (char *digit = end; digit > at; number /= 10)
        *--digit = (char)('0' + number % 10);
    return end;
}

char *put_thousandths(char *at, uint64_t thousandths)
{
    at = put_unsigned(at, thousandths / 1000);
    *at = '.';
    return put_three(at + 1, (uint32_t)(thousandths % 1000));
}

char *put_millionths(char *at, uint64_t millionths)
{
    return put_three(put_thousandths(at, millionths / 1000), (uint32_t)(millionths % 1000));
}
