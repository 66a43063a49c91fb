#include "render/shares.h"

#include <stdio.h>

#include "base/vector.h"

enum {
    WHOLE = 1000
};

typedef struct {
    double fraction;
    size_t index;
} leftover;

static int compare_leftovers(const void *first_item, const void *second_item)
{
    const leftover *first = first_item;
    const leftover *second = second_item;
    int order = HF_COMPARE(second->fraction, first->fraction);
    return order ? order : HF_COMPARE(first->index, second->index);
}

/* All are rounded down, and the missing tenths go to those that lost most. */
hf_error *hf_shares_round(const uint64_t *values, size_t count, unsigned *tenths)
{
    leftover *leftovers = hf_array_new(leftover, count);
    if (!leftovers)
        return &hf_out_of_memory;

    double sum = 0;
    for (size_t index = 0; index < count; index++)
        sum += (double)values[index];

    unsigned given = 0;
    for (size_t index = 0; index < count; index++) {
        double share = sum > 0 ? (double)values[index] * WHOLE / sum : 0;
        tenths[index] = (unsigned)share;
        given += tenths[index];
        leftovers[index] = (leftover){share - tenths[index], index};
    }
    hf_sort(leftovers, count, sizeof *leftovers, compare_leftovers);
    for (size_t index = 0; sum > 0 && given < WHOLE && index < count; index++, given++)
        tenths[leftovers[index].index]++;
    hf_free(leftovers);
    return NULL;
}

hf_short_text hf_format_tenths(unsigned tenths)
{
    hf_short_text result;
    (void)snprintf(result.text, sizeof result.text, "%u.%u%%", tenths / 10, tenths % 10);
    return result;
}

double hf_percent(uint64_t part, uint64_t whole)
{
    return whole ? 100 * (double)part / (double)whole : 0;
}
