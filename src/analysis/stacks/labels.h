/* The names under which frames are grouped. Frames without a name and hidden ones have no label. */
#ifndef HF_ANALYSIS_STACKS_LABELS_H
#define HF_ANALYSIS_STACKS_LABELS_H

#include "analysis/select/frame_filter.h"

typedef enum {
    HF_BY_FUNCTION,
    HF_BY_LINE, /* "FILE:LINE" */
    HF_BY_MODULE,
    HF_BY_FILE,
} hf_grouping;

/* By hf_grouping, then NULL. */
extern const char *const hf_grouping_names[];

/* Label 0 is HF_NAME_NONE. */
typedef uint32_t hf_label;

typedef struct {
    hf_strings names;
    uint32_t *first;      /* location N's labels are those from first[N] up to first[N + 1], outermost first */
    hf_u32_vector labels; /* hf_label */
    hf_vector(const hf_frame *) frames; /* beside `labels` */
} hf_labels;

/* Labels every location that `code` has now. */
hf_error *hf_labels_compute(const hf_code *code, hf_frame_filter *frames, hf_grouping grouping,
                            hf_labels *labels) HF_MUST_USE;
void hf_labels_deinit(hf_labels *labels);

static inline size_t hf_labels_count(const hf_labels *labels)
{
    return hf_strings_count(&labels->names);
}

static inline const char *hf_label_name(const hf_labels *labels, hf_label label)
{
    return label ? hf_strings_text(&labels->names, label) : HF_NAME_NONE;
}

/* No label has this value. */
#define HF_NO_LABEL UINT32_MAX

/* The label of exactly that name, or HF_NO_LABEL. */
hf_label hf_labels_find(const hf_labels *labels, const char *name);

/* For a name that the user gave: failing that, the first label that the source spells so. */
hf_label hf_labels_find_given(const hf_labels *labels, const char *name);

/* 0 if the location has no label. */
static inline hf_label hf_labels_innermost(const hf_labels *labels, hf_location_id location)
{
    uint32_t end = labels->first[location + 1];
    return end > labels->first[location] ? labels->labels.items[end - 1] : 0;
}

/* Where in the source a row or a node is. The texts are the profile's, and "" where unknown. */
typedef struct {
    const char *function;
    const char *file;
    uint32_t line;
} hf_place;

/* `frame` may be NULL. */
hf_place hf_place_of(const hf_code *code, const hf_frame *frame);

#endif
