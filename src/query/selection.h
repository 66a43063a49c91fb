/* The samples of a viewed file that a query selects.
 *
 * One change in the page asks several routes about the same selection, and a zoom asks again. So what is worked out
 * from it is kept, under the text of the settings that it depends on. */
#ifndef HF_QUERY_SELECTION_H
#define HF_QUERY_SELECTION_H

#include "query/parts.h"
#include "query/question.h"

typedef struct {
    hf_session_file *file;
    hf_settings settings; /* those of the filter */
    hf_samples *samples;
    const hf_store *store;
    hf_filter filter;
    hf_bounds bounds;
} hf_selection;

/* Applies the filters of `settings`, and `added` unless its value is NULL. The caller frees the zeroed selection also
 * after a failure. */
hf_error *hf_selection_open(hf_session_file *file, const hf_settings *settings, hf_setting added,
                            hf_selection *selection) HF_MUST_USE;
void hf_selection_close(hf_selection *selection);

typedef hf_error *hf_selection_answer(const hf_request *request, hf_selection *selection, json_t **object_out);

/* Answers about the request's selection; with `cpu`, it is of CPU samples whatever the request says. */
hf_error *hf_answer_selection(hf_selection_answer *answer, const hf_request *request, bool cpu,
                              json_t **object_out) HF_MUST_USE;

/* The results below last until the selection is closed, or the same is asked of another one of that file. */

hf_error *hf_selection_stacks(hf_selection *selection, const hf_weighted_stacks **weighted_out) HF_MUST_USE;

/* Indices into the selection's store, in order. */
hf_error *hf_selection_blocks(hf_selection *selection, const hf_u32_vector **blocks_out) HF_MUST_USE;

#endif
