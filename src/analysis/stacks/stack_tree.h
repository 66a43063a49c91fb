/* Interned stacks, as a prefix tree of locations. Stack 0 is the empty one.
 *
 * They are gathered in a builder and then sealed, which renumbers them in preorder: the stacks that extend stack N are
 * those from N up to its `end`. Analyses are then linear scans that jump over whole subtrees. */
#ifndef HF_ANALYSIS_STACKS_STACK_TREE_H
#define HF_ANALYSIS_STACKS_STACK_TREE_H

#include "analysis/select/frame_filter.h"
#include "model/events.h"

typedef uint32_t hf_stack_id;

typedef struct {
    hf_location_id location; /* the innermost */
    hf_stack_id parent;
    hf_stack_id end;
    uint32_t depth;
} hf_stack_node;

typedef struct {
    hf_stack_node *nodes;
    uint32_t count;
    uint32_t max_depth;
} hf_stacks;

void hf_stacks_deinit(hf_stacks *stacks);

/* For each stack, the union of its frames' matches. The caller frees the array. */
hf_error *hf_stacks_match(const hf_stacks *stacks, const hf_code *code, hf_frame_filter *frames,
                          hf_matches **matches_out) HF_MUST_USE;

/* A zeroed builder is empty. */
typedef struct {
    hf_vector(struct hf_stack_link) links;
    hf_map older_children;
    hf_u32_vector previous; /* the prefixes of the stack that was added last, by depth */
} hf_stack_builder;

void hf_stack_builder_deinit(hf_stack_builder *builder);

/* `stack->shared` must refer to the stack that was added last, or be 0. */
hf_error *hf_stack_builder_add(hf_stack_builder *builder, const hf_stack *stack, hf_stack_id *id_out) HF_MUST_USE;

/* Moves `*id` to its extension by one location. The next stack that is added may still share with the last. */
hf_error *hf_stack_builder_push(hf_stack_builder *builder, hf_stack_id *id, hf_location_id location) HF_MUST_USE;

/* One more than the greatest number in use. */
static inline size_t hf_stack_builder_count(const hf_stack_builder *builder)
{
    return HF_MAX(builder->links.count, (size_t)1);
}

/* The innermost location of a stack that is not empty. Moves `*id` to the stack's parent, whose number is smaller. */
hf_location_id hf_stack_builder_pop(const hf_stack_builder *builder, hf_stack_id *id);

/* Replaces the contents of `locations` by those of a stack, innermost first. */
hf_error *hf_stack_builder_unwind(const hf_stack_builder *builder, hf_stack_id id,
                                  hf_u32_vector *locations) HF_MUST_USE;

/* Empties the builder into zeroed `stacks`, and gives the sealed number for each of the builder's. The caller frees
 * that array. */
hf_error *hf_stack_builder_seal(hf_stack_builder *builder, hf_stacks *stacks, hf_stack_id **renumbered_out) HF_MUST_USE;

/* The same, but the builder stays as it is. */
hf_error *hf_stack_builder_seal_copy(const hf_stack_builder *builder, hf_stacks *stacks,
                                     hf_stack_id **renumbered_out) HF_MUST_USE;

#endif
