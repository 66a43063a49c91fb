/* The builder keeps each stack's children in a list, newest first. Most stacks have one or two, and the wanted one is
 * usually recent, so a short walk beats a hash table of millions of entries. Only children that have moved beyond
 * that walk are also put in a table. */
#include "analysis/stacks/stack_tree.h"

#include "analysis/stacks/sites.h"

enum {
    SIBLINGS_WALKED = 12
};

struct hf_stack_link {
    hf_location_id location;
    hf_stack_id parent;
    hf_stack_id newest_child;
    hf_stack_id older_sibling;
};

void hf_stacks_deinit(hf_stacks *stacks)
{
    hf_free(stacks->nodes);
    *stacks = (hf_stacks){0};
}

hf_error *hf_stacks_match(const hf_stacks *stacks, const hf_code *code, hf_frame_filter *frames,
                          hf_matches **matches_out)
{
    hf_sites sites = {0};
    hf_matches *matches = hf_array_new(hf_matches, stacks->count);
    hf_error *error = matches ? hf_sites_update(&sites, code, frames) : &hf_out_of_memory;
    for (hf_stack_id id = 1; !error && id < stacks->count; id++)
        matches[id] = matches[stacks->nodes[id].parent] | sites.items[stacks->nodes[id].location].matches;
    hf_vector_deinit(&sites);
    if (error)
        hf_free(matches);
    else
        *matches_out = matches;
    return error;
}

void hf_stack_builder_deinit(hf_stack_builder *builder)
{
    hf_vector_deinit(&builder->links);
    hf_map_deinit(&builder->older_children);
    hf_vector_deinit(&builder->previous);
}

/* 0 if there is none; then `*last_walked` is the child that a new one would push beyond the walk, or 0. */
static inline hf_stack_id find_child(const hf_stack_builder *builder, hf_stack_id parent, hf_location_id location,
                                     hf_stack_id *last_walked)
{
    const struct hf_stack_link *links = builder->links.items;
    hf_stack_id child = links[parent].newest_child;
    for (unsigned walked = 1; child && links[child].location != location; walked++) {
        if (walked == SIBLINGS_WALKED) {
            const uint64_t *older = hf_map_find(&builder->older_children, hf_pair(parent, location));
            *last_walked = older ? 0 : child;
            return older ? (hf_stack_id)*older : 0;
        }
        child = links[child].older_sibling;
    }
    return child;
}

/* Adds the prefixes of `stack` that are longer than `depth`, none of which exists yet. */
static inline hf_error *add_branch(hf_stack_builder *builder, const hf_stack *stack, uint32_t depth,
                                   hf_stack_id *prefixes)
{
    size_t count = builder->links.count + (stack->depth - depth);
    if (count >= UINT32_MAX)
        return hf_error_create(HF_ERROR_LIMIT, "more than 4 billion different stacks");
    HF_TRY(hf_vector_reserve(&builder->links, count));

    struct hf_stack_link *links = builder->links.items;
    hf_stack_id parent = prefixes[depth];
    for (hf_stack_id id = (hf_stack_id)builder->links.count; id < count; parent = id++) {
        links[id] = (struct hf_stack_link){stack->locations[depth], parent, 0, links[parent].newest_child};
        links[parent].newest_child = id;
        prefixes[++depth] = id;
    }
    builder->links.count = count;
    return NULL;
}

/* Fills in the numbers of the prefixes that are longer than `depth`. */
static HF_ALWAYS_INLINE hf_error *descend(hf_stack_builder *builder, const hf_stack *stack, uint32_t depth,
                                          hf_stack_id *prefixes)
{
    HF_TRY(hf_vector_extend(&builder->links, 1));
    hf_stack_id pushed_out = 0;
    for (hf_stack_id child; depth < stack->depth; prefixes[++depth] = child) {
        child = find_child(builder, prefixes[depth], stack->locations[depth], &pushed_out);
        if (!child)
            break;
    }
    if (pushed_out) {
        uint64_t key = hf_pair(prefixes[depth], builder->links.items[pushed_out].location);
        HF_TRY(hf_map_put(&builder->older_children, key, pushed_out));
    }
    return depth < stack->depth ? add_branch(builder, stack, depth, prefixes) : NULL;
}

hf_error *hf_stack_builder_add(hf_stack_builder *builder, const hf_stack *stack, hf_stack_id *id_out)
{
    uint32_t depth = builder->previous.count ? HF_MIN(stack->shared, (uint32_t)builder->previous.count - 1) : 0;
    HF_TRY(hf_vector_extend(&builder->previous, (size_t)stack->depth + 1));
    HF_TRY(descend(builder, stack, depth, builder->previous.items));
    *id_out = builder->previous.items[stack->depth];
    return NULL;
}

hf_error *hf_stack_builder_push(hf_stack_builder *builder, hf_stack_id *id, hf_location_id location)
{
    hf_stack_id prefixes[2] = {*id};
    HF_TRY(descend(builder, &(hf_stack){&location, 1}, 0, prefixes));
    *id = prefixes[1];
    return NULL;
}

hf_location_id hf_stack_builder_pop(const hf_stack_builder *builder, hf_stack_id *id)
{
    const struct hf_stack_link *link = &builder->links.items[*id];
    *id = link->parent;
    return link->location;
}

hf_error *hf_stack_builder_unwind(const hf_stack_builder *builder, hf_stack_id id, hf_u32_vector *locations)
{
    for (locations->count = 0; id;)
        HF_TRY(hf_vector_push(locations, hf_stack_builder_pop(builder, &id)));
    return NULL;
}

/* A parent is always older than its children. `numbers` holds the count of each stack's extensions until the stack is
 * placed, and a placed link's lists are reused for its depth and for the next free number under it. */
static void place_in_preorder(struct hf_stack_link *links, hf_stack_id *numbers, hf_stacks *stacks)
{
    for (hf_stack_id id = stacks->count - 1; id > 0; id--)
        numbers[links[id].parent] += numbers[id] + 1;

    numbers[0] = 0;
    stacks->nodes[0] = (hf_stack_node){.end = stacks->count};
    links[0] = (struct hf_stack_link){.newest_child = 1};
    for (hf_stack_id id = 1; id < stacks->count; id++) {
        struct hf_stack_link *link = &links[id];
        hf_stack_id number = links[link->parent].newest_child;
        hf_stack_id end = number + numbers[id] + 1;
        uint32_t depth = links[link->parent].older_sibling + 1;
        stacks->nodes[number] = (hf_stack_node){link->location, numbers[link->parent], end, depth};
        stacks->max_depth = HF_MAX(stacks->max_depth, depth);
        numbers[id] = number;
        links[link->parent].newest_child = end;
        link->newest_child = number + 1;
        link->older_sibling = depth;
    }
}

hf_error *hf_stack_builder_seal(hf_stack_builder *builder, hf_stacks *stacks, hf_stack_id **renumbered_out)
{
    HF_TRY(hf_vector_extend(&builder->links, 1));
    stacks->count = (uint32_t)builder->links.count;
    stacks->nodes = hf_array_new(hf_stack_node, stacks->count);
    hf_stack_id *numbers = stacks->nodes ? hf_array_new(hf_stack_id, stacks->count) : NULL;
    if (!numbers) {
        hf_stacks_deinit(stacks);
        return &hf_out_of_memory;
    }

    place_in_preorder(builder->links.items, numbers, stacks);
    hf_stack_builder_deinit(builder);
    *renumbered_out = numbers;
    return NULL;
}

hf_error *hf_stack_builder_seal_copy(const hf_stack_builder *builder, hf_stacks *stacks, hf_stack_id **renumbered_out)
{
    hf_stack_builder copy = {0};
    HF_TRY(hf_vector_reserve(&copy.links, builder->links.count));
    for (; copy.links.count < builder->links.count; copy.links.count++)
        copy.links.items[copy.links.count] = builder->links.items[copy.links.count];
    hf_error *error = hf_stack_builder_seal(&copy, stacks, renumbered_out);
    hf_stack_builder_deinit(&copy);
    return error;
}
