/* The way from a block's owner to it, as the source would write it: `Srv.sessions["crawler-bot"][17].user`. */
#ifndef HF_ANALYSIS_INSPECT_STEPS_H
#define HF_ANALYSIS_INSPECT_STEPS_H

#include "analysis/inspect/datum.h"

/* A container's cells are no steps, and a run through the same field of like blocks is one. */
typedef struct {
    hf_node_id node; /* at which it arrives */
    const char *via; /* ".user", "[17]" or ".next"; for the first step, the owner's name */
    uint32_t repeats;
} hf_access_step;

typedef struct {
    hf_vector(hf_access_step) steps;
    size_t left_out; /* in the middle of a long path, before step HF_ACCESS_STEPS_AT_AN_END */
    hf_arena texts;
} hf_access_path;

enum {
    HF_ACCESS_STEPS_AT_AN_END = 20
};

/* `node` is no root. It takes time for each block on the way. */
hf_error *hf_access_path_compute(hf_heap *heap, hf_node_id node, hf_access_path *path) HF_MUST_USE;
void hf_access_path_deinit(hf_access_path *path);

/* Raw names; a failure sticks in `text`. */
void hf_access_path_append(const hf_access_path *path, hf_buffer *text);

/* How one of a block's fields is written after it: ".user", ".(3)" or ".0". */
void hf_append_field_access(const hf_heap *heap, hf_node_id block, uint32_t field, hf_buffer *text);

#endif
