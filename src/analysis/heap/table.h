/* A snapshot's memory by root, site, type or mutable cell. The rows partition the total. */
#ifndef HF_ANALYSIS_HEAP_TABLE_H
#define HF_ANALYSIS_HEAP_TABLE_H

#include "analysis/heap/cells.h"
#include "analysis/select/filter.h"

typedef enum {
    HF_HEAP_BY_ROOT,
    HF_HEAP_BY_SITE,
    HF_HEAP_BY_TYPE,
    HF_HEAP_BY_REF,
} hf_heap_grouping;

/* By hf_heap_grouping, then NULL. */
extern const char *const hf_heap_grouping_names[];

enum {
    HF_HEAP_DEFAULT_LIMIT = 15
};

typedef struct {
    hf_heap_grouping by;
    size_t limit; /* for the report: a table has all its rows */
    bool has_limit;
    unsigned depth;    /* of sites; 0 leaves it to the heap */
    const char *cells; /* see hf_cells_compute; borrowed from the settings */
    hf_range size;
    hf_frame_filter frames; /* serves one source */
} hf_heap_query;

/* Reads `by`, `limit`, `depth`, `cells`, `size`, `focus`, `ignore` and `hide`. The caller frees the query also after a
 * failure. */
hf_error *hf_heap_query_parse(const hf_settings *settings, hf_heap_query *query_out) HF_MUST_USE;
void hf_heap_query_deinit(hf_heap_query *query);

/* Whether it may leave some blocks out. */
bool hf_heap_query_filters(const hf_heap_query *query);

/* The site with the most samples. */
typedef struct {
    const hf_heap_site *site; /* NULL if there are none */
    uint64_t samples;
    uint64_t all_samples;
} hf_main_site;

typedef struct {
    const char *name;
    uint32_t id; /* its holder, its site, its type's name, or its set of cells */
    hf_amount amount;
    hf_sample_sum samples;
    double error; /* of its bytes, at 95% confidence */
    hf_main_site of_blocks;
    hf_main_site of_outside;
} hf_heap_row;

static inline hf_main_site hf_row_main_site(const hf_heap_row *row, bool outside)
{
    return outside ? row->of_outside : row->of_blocks;
}

static inline bool hf_is_majority(hf_main_site main_site)
{
    return main_site.samples > main_site.all_samples / 2;
}

typedef struct {
    hf_heap *heap;
    hf_heap_grouping by;
    bool exact;
    bool filtered; /* otherwise `total` is the heap's */
    hf_amount total;
    hf_vector(hf_heap_row) rows; /* by bytes, largest first; none is empty */
    hf_heap_sites sites;
    hf_cells cells; /* by ref only */
    hf_arena texts;
} hf_heap_table;

/* Fills in a zeroed table, which the caller frees also after a failure, and before the heap. */
hf_error *hf_heap_table_compute(hf_heap *heap, hf_heap_query *query, hf_heap_table *table) HF_MUST_USE;
void hf_heap_table_deinit(hf_heap_table *table);

/* Orders the rows by their bytes outside the heap, or again by those in it. */
void hf_heap_table_sort(hf_heap_table *table, bool by_outside);

/* Appends a name for the row that a rebuild does not change. Returns the kind of its root, or NULL if it has none. */
const char *hf_heap_row_append_stable_name(const hf_heap_table *table, const hf_heap_row *row, hf_buffer *name);

#endif
