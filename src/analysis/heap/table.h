/* A snapshot's memory by root, site, type, mutable cell or owner. The rows partition the total. */
#ifndef HF_ANALYSIS_HEAP_TABLE_H
#define HF_ANALYSIS_HEAP_TABLE_H

#include "analysis/heap/cells.h"
#include "analysis/heap/files.h"
#include "analysis/heap/node_set.h"
#include "analysis/select/filter.h"

typedef enum {
    HF_HEAP_BY_ROOT,
    HF_HEAP_BY_SITE,
    HF_HEAP_BY_TYPE,
    HF_HEAP_BY_REF,
    HF_HEAP_BY_OWNER,
} hf_heap_grouping;

/* By hf_heap_grouping, then NULL. */
extern const char *const hf_heap_grouping_names[];

enum {
    HF_HEAP_DEFAULT_LIMIT = 15
};

typedef struct {
    hf_heap_grouping by;
    unsigned depth;    /* of sites; 0 leaves it to the heap */
    const char *cells; /* see hf_cells_compute; borrowed from the settings */
    bool renames;      /* one of those two, or --hide, may give rows other names */
    hf_range size;
    hf_frame_filter frames;    /* serves one source */
    const hf_node_set *within; /* if not NULL, only its members count, and what they hold */
    const char *under;         /* if not NULL, only these owners' nodes count; borrowed from the settings */
    bool under_may_be_absent;
    bool names_rows; /* by selectors, unless the options above make the rows other than the plain ones */
} hf_heap_query;

#define HF_PLAIN_HEAP_QUERY(grouping) ((hf_heap_query){.by = (grouping), .size = {0, UINT64_MAX}, .names_rows = true})

/* Reads `by`, `tree`, `under`, `depth`, `cells`, `size`, `focus`, `ignore` and `hide`. */
hf_error *hf_heap_query_parse(const hf_settings *settings, hf_heap_query *query_out) HF_MUST_USE;
void hf_heap_query_deinit(hf_heap_query *query);

/* Whether the settings ask for something that depends on the owners, which need HF_GRAPH_FIELDS. */
bool hf_heap_query_needs_owners(const hf_settings *settings);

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
    const char *kind;     /* of its root, by root or by owner; otherwise NULL */
    const char *selector; /* KIND:NAME, with #2 and so on if that is another row's; may be NULL */
    uint32_t id;          /* its holder, its site, its type's name, its set of cells, or its owner */
    hf_amount amount;
    hf_sample_sum samples;
    double error; /* of its bytes, at 95% confidence */
    hf_main_site of_blocks;
    hf_main_site of_outside;
    hf_spread spread; /* in a sum */
} hf_heap_row;

/* For sorting rows: by their bytes in the heap, and by name alone. */
int hf_heap_row_compare(const void *left_item, const void *right_item);
int hf_heap_row_compare_names(const hf_heap_row *left, const hf_heap_row *right);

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
    bool *under;    /* by owner, whether its nodes count; NULL if all do */
    hf_arena texts;
    hf_strings selectors;
} hf_heap_table;

/* The table borrows from the heap. */
hf_error *hf_heap_table_compute(hf_heap *heap, hf_heap_query *query, hf_heap_table *table) HF_MUST_USE;
void hf_heap_table_deinit(hf_heap_table *table);

/* Whether the text has the form of a row's selector, and in which table. */
bool hf_selector_grouping(const char *selector, hf_heap_grouping *by_out);

/* Makes an empty set the blocks that a row of an unfiltered table counts; for a root's row, the root that holds them.
 */
void hf_heap_row_select(const hf_heap_table *table, const hf_heap_row *row, hf_node_set *set);

typedef struct {
    size_t index;
    const char *name; /* which a rebuild does not change */
    const char *kind; /* of its root, unless by site or by type; otherwise NULL */
} hf_stable_row;

/* Finds a row among those of other snapshots, as hf_heap_files_find_row does in a sum. */
hf_error *hf_heap_row_match(const hf_heap_table *table, const hf_heap_row *row, hf_heap_files *files,
                            hf_stable_row *stable_out) HF_MUST_USE;

#endif
