/* What the steps of hf_owners_compute share. */
#ifndef HF_ANALYSIS_HEAP_OWNER_BUILDER_H
#define HF_ANALYSIS_HEAP_OWNER_BUILDER_H

#include "analysis/heap/contest.h"
#include "analysis/heap/owners.h"

enum {
    HF_MAX_FIELD_PARTS = 32,
    HF_MAX_EPHEMERON_PARTS = 256,
};

typedef struct {
    const hf_heap_graph *graph;
    const hf_code *code;
    const hf_owner_rules *rules;
    hf_warnings *warnings;
    hf_owners *owners;

    const hf_owner_plan *followed; /* NULL unless the rules have a plan that is filled in */
    hf_contest contest;            /* between the whole owners */
    uint64_t heap_weight;
    hf_strings short_names;
    hf_buffer text;
} hf_owner_builder;

/* Adds an owner that is named by `text`, which it empties. A name that is taken gains the owner's kind, or a number. */
hf_error *hf_owners_add(hf_owner_builder *builder, hf_owner owner, hf_owner_id *id_out) HF_MUST_USE;

/* Adds the whole owners, and enters them in the contest. */
hf_error *hf_owners_add_roots(hf_owner_builder *builder) HF_MUST_USE;

/* Runs a contest between the parts of an owner, and hands its nodes to them. */
hf_error *hf_owners_divide(hf_owner_builder *builder, hf_owner_id whole, hf_contest *parts) HF_MUST_USE;

hf_error *hf_owners_group_by_module(hf_owner_builder *builder) HF_MUST_USE;
hf_error *hf_owners_split_by_fields(hf_owner_builder *builder) HF_MUST_USE;
hf_error *hf_owners_split_ephemerons(hf_owner_builder *builder) HF_MUST_USE;

static inline bool hf_is_closure_node(const hf_heap_graph *graph, const hf_code *code, hf_node_id node)
{
    return strncmp(hf_code_name(code, hf_node_shape(graph, node)->type), "closure", strlen("closure")) == 0;
}

#endif
