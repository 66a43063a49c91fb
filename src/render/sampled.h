/* The reports on sampled stacks, as text and as JSON. */
#ifndef HF_RENDER_SAMPLED_H
#define HF_RENDER_SAMPLED_H

#include "analysis/series/lifetimes.h"
#include "analysis/stacks/sampled_diff.h"
#include "render/json.h"
#include "render/text.h"

/* One line that says what was counted, such as "Live at the peak (8.30 s): 412 MB ± 11 MB". */
void hf_selection_text(const hf_selection *selection, uint64_t samples, hf_text *text);
void hf_selection_sum_text(const hf_selection_sum *sum, hf_text *text);

/* Adds `files` to a report on many, as hf_json_set does. */
json_t *hf_json_set_files(json_t *object, const hf_selection_sum *sum);

/* A table's or a tree's text starts with a blank line, and is empty if there are no samples. A tree has one side. */
void hf_flat_table_text(const hf_flat_table *table, hf_text *text);
json_t *hf_flat_table_json(const hf_flat_table *table);

void hf_call_tree_text(const hf_call_tree *tree, hf_text *text);
json_t *hf_call_tree_json(const hf_call_tree *tree);

void hf_sampled_diff_text(const hf_sampled_diff *diff, hf_text *text);
json_t *hf_sampled_diff_json(const hf_sampled_diff *diff);

void hf_lifetimes_text(const hf_lifetimes *lifetimes, hf_text *text);
json_t *hf_lifetimes_json(const hf_lifetimes *lifetimes);

#endif
