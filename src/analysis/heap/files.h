/* The files behind an answer about snapshots, and how their rows meet.
 *
 * An answer about one file borrows from its heap. A sum loads one heap at a time, so it copies its texts, and matches
 * rows by names that a rebuild does not change. */
#ifndef HF_ANALYSIS_HEAP_FILES_H
#define HF_ANALYSIS_HEAP_FILES_H

#include "analysis/heap/heap.h"

typedef struct {
    bool is_sum;
    size_t count;
    const char *name; /* of the latest file */
    hf_heap *heap;    /* its snapshot, which a sum must not use once it has been added */

    hf_buffer key; /* of the row that is being looked for */
    hf_strings keys;
    hf_strings texts;
    bool failed; /* memory ran out */
} hf_heap_files;

void hf_heap_files_deinit(hf_heap_files *files);

static inline hf_error *hf_heap_files_error(const hf_heap_files *files)
{
    return files->failed || files->key.failed ? &hf_out_of_memory : NULL;
}

/* The same text, lasting as long as the answer. NULL stays NULL. */
const char *hf_heap_files_keep(hf_heap_files *files, const char *text);

/* The same for the contents of `key`, which it empties. */
const char *hf_heap_files_keep_key(hf_heap_files *files);

/* The index of the row with the `key`, which it empties. Rows are numbered as they first occur, so a new one has the
 * index `row_count`; for one file, every row is new. */
hf_error *hf_heap_files_find_row(hf_heap_files *files, size_t row_count, size_t *index_out) HF_MUST_USE;

typedef struct {
    const char *name;
    const char *kind;
    const char *detail;
} hf_root_label;

static inline hf_root_label hf_owner_label(const hf_owner *owner)
{
    return (hf_root_label){owner->name, owner->kind, owner->location ? owner->location : ""};
}

/* A holder of the latest heap. In a sum it has its lasting name, and no detail. */
hf_root_label hf_heap_files_root(hf_heap_files *files, hf_holder_id holder);

/* The same for one of its owners. */
hf_root_label hf_heap_files_owner(hf_heap_files *files, hf_owner_id owner);

/* Which files a row's memory is in. */
typedef struct {
    size_t file_count;
    uint64_t most; /* in any one file */
    const char *most_in;
    size_t latest_file;
    uint64_t in_latest;
} hf_spread;

void hf_spread_add(hf_spread *spread, const hf_heap_files *files, uint64_t bytes);

#endif
