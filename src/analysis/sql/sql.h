/* One read-only SQL statement about a snapshot. One thread at a time in the whole process, as SQLite's memory is
 * counted in one place.
 *
 * Each statement gets an empty SQLite database in memory. Its tables are virtual (table.h), and read the graph's arrays
 * where they lie. What they need beyond those, such as the dominators, is computed when a cell first asks (scope.h).
 * guards.h keeps the statement from doing anything but read them. */
#ifndef HF_ANALYSIS_SQL_SQL_H
#define HF_ANALYSIS_SQL_SQL_H

#include "analysis/heap/heap.h"

#define HF_SQL_GRAPH_PARTS (HF_GRAPH_SAMPLES | HF_GRAPH_FIELDS | HF_GRAPH_CONTENTS)

enum {
    HF_SQL_MAX_COLUMNS = 100
};

typedef struct {
    size_t rows;
    uint64_t time_ns;     /* 0 for any; the analyses that the heap keeps do not count */
    uint64_t bytes;       /* of SQLite's memory and the result's */
    uint32_t value_bytes; /* of one text, which bounds the time of a function that cannot be interrupted; 0 for any */
} hf_sql_bounds;

typedef enum {
    HF_SQL_NULL,
    HF_SQL_INTEGER,
    HF_SQL_REAL,
    HF_SQL_TEXT,
} hf_sql_type;

/* In a result, a blob is the text x'00ff', an infinity the text Inf or -Inf, and a NUL within a text is \x00. */
typedef struct {
    hf_sql_type type;
    union {
        int64_t integer;
        double real;
        const char *text;
    };
} hf_sql_cell;

typedef struct {
    const char *name;
    bool has_ids; /* its integers are nodes */
} hf_sql_heading;

typedef struct {
    const hf_heap *heap;
    hf_vector(hf_sql_heading) columns;
    hf_vector(hf_sql_cell) cells; /* row after row */
    size_t row_count;
    bool has_more_rows;
    hf_arena texts;
} hf_sql_result;

/* The heap must have HF_SQL_GRAPH_PARTS. A wrong or forbidden statement is an HF_ERROR_USAGE. One that passes a bound
 * is an HF_ERROR_LIMIT, except that of the rows. */
hf_error *hf_sql_run(hf_heap *heap, const char *sql, hf_sql_bounds bounds, hf_sql_result *result) HF_MUST_USE;
void hf_sql_result_deinit(hf_sql_result *result);

static inline const hf_sql_cell *hf_sql_result_row(const hf_sql_result *result, size_t row)
{
    return &result->cells.items[row * result->columns.count];
}

#endif
