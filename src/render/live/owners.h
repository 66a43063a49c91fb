/* The largest owners of a snapshot, with their change since an earlier one, in words that outlive both. */
#ifndef HF_RENDER_LIVE_OWNERS_H
#define HF_RENDER_LIVE_OWNERS_H

#include "analysis/heap/diff.h"

enum {
    HF_MAX_WATCHED_OWNERS = 30
};

/* Sizes count what is held outside the heap too. */
typedef struct {
    const char *name;
    const char *kind;
    const char *location; /* may be NULL */
    const char *label;
    const char *what;
    uint64_t bytes;
    double change; /* not a number if it is unknown */
} hf_watched_owner;

/* A zeroed one is of no snapshot. */
typedef struct {
    const char *snapshot;
    uint64_t pid;
    uint64_t time;         /* this and the next are of the wall clock */
    uint64_t earlier_time; /* 0 if there is nothing to compare with */
    uint64_t bytes;
    double change;
    size_t all_count;
    hf_vector(hf_watched_owner) rows; /* the largest first */
    hf_arena texts;
} hf_watched_owners;

/* Of the last of one or two snapshots. */
hf_error *hf_watched_owners_compute(const hf_snapshot_ref *snapshots, size_t count,
                                    hf_watched_owners *owners) HF_MUST_USE;

/* Leaves it zeroed. */
void hf_watched_owners_deinit(hf_watched_owners *owners);

#endif
