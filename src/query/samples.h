/* What the questions about sampled stacks share. */
#ifndef HF_QUERY_SAMPLES_H
#define HF_QUERY_SAMPLES_H

#include "analysis/stacks/call_paths.h"
#include "analysis/stacks/selection.h"
#include "query/question.h"

/* --by: function, line, module or file. */
extern const hf_option hf_grouping_options[];

/* --from, --to and --points, as hf_time_range_parse reads them. */
extern const hf_option hf_chart_options[];

/* Those of hf_flame_compute. */
extern const hf_option hf_flame_options[];

/* Calls `use` with the samples of a file that the request's filters select, with `added` unless its value is NULL. */
typedef hf_error *hf_selection_user(hf_request *request, hf_selection *selection, void *result);
hf_error *hf_request_select(hf_request *request, hf_session_file *file, hf_setting added, hf_selection_user *use,
                            void *result) HF_MUST_USE;

/* Sums what they select in all of the request's files. */
hf_error *hf_request_weigh(hf_request *request, hf_stack_detail detail, hf_selection_sum *sum) HF_MUST_USE;

/* A call tree that is asked for as a flame graph, whose nodes have ids that a later request can give. */
typedef struct {
    hf_tree_query query;
    hf_call_tree tree;
    hf_call_paths *paths; /* the session's */
} hf_flame;

#define HF_FLAME_LIMIT                                                                                                 \
    {                                                                                                                  \
        "nodes", 2000, 20000                                                                                           \
    }

hf_error *hf_flame_compute(hf_request *request, const hf_stack_column *columns, size_t side_count,
                           hf_flame *flame) HF_MUST_USE;
void hf_flame_deinit(hf_flame *flame);

#endif
