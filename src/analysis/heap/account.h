/* Where a process's resident memory was when a snapshot was taken. */
#ifndef HF_ANALYSIS_HEAP_ACCOUNT_H
#define HF_ANALYSIS_HEAP_ACCOUNT_H

#include "analysis/heap/heap.h"

/* What a loaded snapshot says of its process. It outlives the heap. */
typedef struct {
    uint32_t process;
    uint64_t time;
    hf_amount total;
    hf_memory_sizes memory;
    hf_outside_total outside[HF_OUTSIDE_KIND_COUNT];
} hf_snapshot_sizes;

hf_snapshot_sizes hf_snapshot_sizes_of(const hf_heap *heap);

typedef struct {
    const char *key;
    const char *name;
    int64_t bytes; /* negative for memory that other rows count but that is not resident */
} hf_account_row;

enum {
    HF_ACCOUNT_MAX_ROWS = 9
};

/* The rows add up to `resident_bytes`, unless that is unknown, and so 0. Empty rows are left out. */
typedef struct {
    uint64_t resident_bytes;
    hf_account_row rows[HF_ACCOUNT_MAX_ROWS];
    size_t row_count;
} hf_account;

hf_account hf_account_of(const hf_memory_sizes *memory, hf_amount live);

#endif
