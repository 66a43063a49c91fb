/* The shape of every table that is cut to fit: its first rows, the sum of the others, and the sum of all. */
#ifndef HF_ANALYSIS_SELECT_RANKING_H
#define HF_ANALYSIS_SELECT_RANKING_H

#include "base/vector.h"

/* A zeroed ranking is empty, and freeing `rows` frees it. */
#define hf_ranking(row_type)                                                                                           \
    struct {                                                                                                           \
        hf_vector(row_type) rows;                                                                                      \
        size_t rest_rows;                                                                                              \
        row_type rest;                                                                                                 \
        row_type total;                                                                                                \
    }

typedef struct {
    int (*compare)(const void *first, const void *second); /* as for qsort; the first rows are kept */
    void (*add)(void *sum, const void *row);
} hf_ranking_rules;

/* Sorts the rows, adds each to `total`, and moves those beyond `limit` into `rest`. */
#define hf_ranking_cut(ranking, rules, limit)                                                                          \
    ((ranking)->rest_rows += hf_rank((ranking)->rows.items, &(ranking)->rows.count, sizeof(ranking)->rest, (rules),    \
                                     (limit), &(ranking)->rest, &(ranking)->total))

/* Counts a row that is not to be shown, whatever its rank. */
#define hf_ranking_leave_out(ranking, rules, row)                                                                      \
    ((rules)->add(&(ranking)->rest, (row)), (rules)->add(&(ranking)->total, (row)), (void)(ranking)->rest_rows++)

/* Returns how many rows it cut off. */
size_t hf_rank(void *rows, size_t *count, size_t row_size, const hf_ranking_rules *rules, size_t limit, void *rest,
               void *total);

#endif
