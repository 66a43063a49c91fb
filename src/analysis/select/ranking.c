#include "analysis/select/ranking.h"

size_t hf_rank(void *rows, size_t *count, size_t row_size, const hf_ranking_rules *rules, size_t limit, void *rest,
               void *total)
{
    hf_sort(rows, *count, row_size, rules->compare);
    for (size_t index = 0; index < *count; index++) {
        const void *row = (const char *)rows + index * row_size;
        rules->add(total, row);
        if (index >= limit)
            rules->add(rest, row);
    }
    size_t cut = *count - HF_MIN(*count, limit);
    *count -= cut;
    return cut;
}
