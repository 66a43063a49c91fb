/* The samples of a source that some settings choose (filter.h), and the stack tables that they give. */
#ifndef HF_ANALYSIS_STACKS_SELECTION_H
#define HF_ANALYSIS_STACKS_SELECTION_H

#include "analysis/stacks/call_tree.h"
#include "analysis/stacks/flat_table.h"
#include "analysis/stacks/sample_stream.h"
#include "analysis/stacks/samples.h"
#include "analysis/stacks/weigh.h"

/* It must not be moved. */
typedef struct {
    hf_samples *samples;
    hf_source *source;
    hf_settings settings; /* those of the filter */
    hf_filter filter;
    hf_bounds bounds;
    hf_scale scale;
    hf_stack_table table;
} hf_selection;

/* Applies the filters among `settings`, and `added` unless its value is NULL. `settings` may be NULL. */
hf_error *hf_selection_open(hf_samples *samples, const hf_settings *settings, hf_setting added,
                            hf_selection *selection) HF_MUST_USE;
void hf_selection_close(hf_selection *selection);

static inline hf_error *hf_selection_read(hf_selection *selection, const hf_sample_sink *sink)
{
    return hf_sample_stream_read(selection->source, &selection->bounds, &selection->filter.frames, sink);
}

/* For uses that need single blocks, which a census or a total lacks. `what` names the use. */
hf_error *hf_selection_need_blocks(const hf_selection *selection, const char *what) HF_MUST_USE;

/* What the next three give lasts until the selection is closed, or any selection of its samples is asked again. */

/* The store, and indices into it in order. */
hf_error *hf_selection_indices(hf_selection *selection, const hf_store **store_out,
                               const hf_u32_vector **indices_out) HF_MUST_USE;

/* A sealed table of one column. */
hf_error *hf_selection_weigh(hf_selection *selection, hf_stack_detail detail,
                             const hf_stack_table **table_out) HF_MUST_USE;

/* The columns of a comparison. */
enum {
    HF_OLD,
    HF_NEW,
    HF_COMMON, /* the samples that are on both sides; it has no `before` if the sides have different sources */
};

/* Gives the first `count` of those. Sides of one source, which must differ only in their moments, are columns of one
 * table, from one reading. Those of two sources keep their own tables, as adding them up would copy every stack. */
hf_error *hf_selection_weigh_sides(hf_selection sides[HF_MAX_SIDES], hf_stack_detail detail, size_t count,
                                   hf_stack_column *columns_out) HF_MUST_USE;

static inline hf_stack_detail hf_flat_query_detail(const hf_flat_query *query)
{
    return query->inclusive || query->sort_by_inclusive ? HF_WHOLE_STACKS : HF_SITES_ONLY;
}

/* Weighing followed by hf_flat_table_compute or hf_call_tree_compute. */
hf_error *hf_selection_table(hf_selection *selection, const hf_flat_query *query, hf_flat_table *table) HF_MUST_USE;
hf_error *hf_selection_tree(hf_selection *selection, const hf_tree_query *query, hf_call_tree *tree) HF_MUST_USE;

/* The sum of what the same settings select in each of some files, so a moment is each file's own. Zeroed but for
 * `is_of_many`, it is empty. */
typedef struct {
    bool is_of_many;        /* otherwise nothing is copied, and the file stays open */
    hf_stack_column column; /* once it is finished */
    hf_selection selection; /* of the only file */

    hf_stack_table table;
    hf_frame_filter frames;
    hf_moment_kind moment;
    const char *at; /* as the user spelt it */
    bool narrows;
    bool is_native;
} hf_selection_sum;

hf_error *hf_selection_sum_add(hf_selection_sum *sum, hf_samples *samples, const hf_settings *settings,
                               hf_stack_detail detail) HF_MUST_USE;
hf_error *hf_selection_sum_finish(hf_selection_sum *sum, const hf_settings *settings,
                                  hf_warnings *warnings) HF_MUST_USE;
void hf_selection_sum_deinit(hf_selection_sum *sum);

/* For messages. */
static inline const char *hf_selection_sum_name(const hf_selection_sum *sum)
{
    return sum->is_of_many ? "these files" : sum->selection.source->name;
}

#endif
