/* What the routes that give a flame graph have in common. */
#ifndef HF_QUERY_FLAMES_H
#define HF_QUERY_FLAMES_H

#include "analysis/stacks/weighted_stacks.h"
#include "query/question.h"

#define HF_FLAME_PARAMETERS "direction function node search"

enum {
    HF_FLAME_DEFAULT_NODES = 2000,
    HF_FLAME_MAX_NODES = 20000
};

/* The flame of one set of stacks, or of an old and a new one. */
hf_error *hf_answer_flame(const hf_request *request, const hf_weighted_stacks *sides, size_t side_count,
                          json_t **object_out) HF_MUST_USE;

#endif
