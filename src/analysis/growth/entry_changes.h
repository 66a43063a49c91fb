/* Which entries of a container are new or grew from one snapshot to another.
 *
 * A block has no identity across snapshots. So entries are matched by what they show, and a change says no more than
 * follows from that. */
#ifndef HF_ANALYSIS_GROWTH_ENTRY_CHANGES_H
#define HF_ANALYSIS_GROWTH_ENTRY_CHANGES_H

#include "analysis/inspect/entries.h"

typedef enum {
    HF_MATCH_BY_KEY,   /* a Hashtbl, a Map or a Set, with contents */
    HF_MATCH_BY_VALUE, /* any other container, with contents */
    HF_MATCH_BY_INDEX, /* an array */
    HF_MATCH_NOTHING,
} hf_entry_match;

typedef enum {
    HF_ENTRY_NEW,       /* its key or its slot was not in use, or the container was empty */
    HF_ENTRY_GREW,      /* under the same key or in the same slot */
    HF_ENTRY_UNMATCHED, /* new or changed: no old element was equal to it */
    HF_ENTRY_ALIKE,     /* entries that cannot be told apart became more or larger */
    HF_ENTRY_LARGER,    /* new or grown: no old entry was as large */
    HF_ENTRY_CHANGE_COUNT,
} hf_entry_change_kind;

/* Entries that match each other: the bindings of one key, or those that are alike. */
typedef struct {
    uint64_t count;
    uint64_t bytes; /* that the largest retains, and that each other one holds alone */
} hf_entry_group;

typedef struct {
    hf_entry_change_kind kind;
    hf_entry_group before; /* empty unless it grew or is alike */
    hf_entry_group after;
    hf_value_part part; /* the largest of the new ones */
} hf_entry_change;

typedef struct {
    hf_node_id node; /* 0 for an empty container */
    uint64_t count;
    uint64_t bytes; /* that it retains */
    bool has_largest;
    hf_value_part largest;
    uint64_t largest_bytes;
} hf_container_side;

typedef struct {
    bool has_before; /* false if the old snapshot has nothing to compare it with */
    hf_container_side before;
    hf_container_side after;
    hf_entry_match match;
    uint64_t counts[HF_ENTRY_CHANGE_COUNT]; /* of keys, slots or entries; for those alike, of all that are */
    uint64_t gone;                          /* keys or slots that are no longer in use */
    hf_vector(hf_entry_change) changes;     /* those that added the most */
} hf_entry_changes;

/* The caller sets `has_before` and both nodes, which have the same kind of parts. The result borrows from the heaps. */
hf_error *hf_entry_changes_compute(hf_heap *old_heap, hf_heap *new_heap, size_t limit,
                                   hf_entry_changes *result) HF_MUST_USE;
void hf_entry_changes_deinit(hf_entry_changes *result);

#endif
