#include "analysis/stacks/call_paths.h"

#include <inttypes.h>

enum {
    PATH_BITS = 49, /* which are 15 decimal digits, and exact in JavaScript */
    MOST_SEARCHED_NODES = 500000,
};

void hf_call_paths_deinit(hf_call_paths *paths)
{
    hf_strings_deinit(&paths->links);
    hf_map_deinit(&paths->link_by_path);
    hf_buffer_deinit(&paths->scratch);
}

/* FNV-1a, as the hashes of the containers are seeded anew in each process. */
static uint64_t extend(uint64_t parent, const char *name)
{
    uint64_t hash = UINT64_C(0xcbf29ce484222325) ^ parent;
    for (const char *next = name; *next; next++)
        hash = (hash ^ (uint8_t)*next) * UINT64_C(0x100000001b3);
    return HF_MAX((hash * UINT64_C(0x9e3779b97f4a7c15)) >> (64 - PATH_BITS), 1);
}

hf_error *hf_call_paths_number(const hf_call_tree *tree, hf_u64_vector *numbers)
{
    HF_TRY(hf_vector_extend(numbers, tree->nodes.count));
    for (size_t node = 1; node < tree->nodes.count; node++)
        numbers->items[node] = extend(numbers->items[tree->nodes.items[node].parent], tree->nodes.items[node].name);
    return NULL;
}

hf_error *hf_call_paths_add(hf_call_paths *paths, const hf_call_tree *tree, const uint64_t *numbers, size_t node)
{
    if (node == 0 || hf_map_find(&paths->link_by_path, numbers[node]))
        return NULL;
    paths->scratch.length = 0;
    paths->scratch.failed = false;
    hf_buffer_u64(&paths->scratch, numbers[tree->nodes.items[node].parent]);
    hf_buffer_append_text(&paths->scratch, tree->nodes.items[node].name);
    HF_TRY(hf_buffer_error(&paths->scratch));

    hf_string_id link;
    HF_TRY(hf_strings_intern(&paths->links, paths->scratch.bytes, paths->scratch.length, &link));
    return hf_map_put(&paths->link_by_path, numbers[node], link);
}

static hf_error *add_with_ancestors(hf_call_paths *paths, const hf_call_tree *tree, hf_u64_vector *numbers,
                                    uint64_t path)
{
    HF_TRY(hf_call_paths_number(tree, numbers));
    size_t node = numbers->count ? numbers->count - 1 : 0;
    while (node > 0 && numbers->items[node] != path)
        node--;
    for (; node > 0; node = tree->nodes.items[node].parent)
        HF_TRY(hf_call_paths_add(paths, tree, numbers->items, node));
    return NULL;
}

hf_error *hf_call_paths_recover(hf_call_paths *paths, const hf_stack_column *columns, size_t side_count,
                                hf_tree_query query, uint64_t path)
{
    if (path == 0 || hf_map_find(&paths->link_by_path, path))
        return NULL;

    hf_tree_query whole = {
        .callers = query.callers, .root = query.root, .limit = MOST_SEARCHED_NODES, .depth = SIZE_MAX};
    hf_call_tree tree = {0};
    hf_u64_vector numbers = {0};
    hf_error *error = hf_call_tree_compute(columns, side_count, &whole, &tree);
    if (!error)
        error = add_with_ancestors(paths, &tree, &numbers, path);
    hf_vector_deinit(&numbers);
    hf_call_tree_deinit(&tree);
    return error;
}

hf_error *hf_call_paths_spell(const hf_call_paths *paths, uint64_t path, hf_tree_path *names)
{
    for (uint64_t next = path; next;) {
        const uint64_t *link = hf_map_find(&paths->link_by_path, next);
        if (!link || names->count > paths->link_by_path.count)
            return hf_error_create(HF_ERROR_ABSENT,
                                   "there is no node %" PRIu64 "; a node's number comes from an earlier answer", path);
        const char *text = hf_strings_text(&paths->links, (hf_string_id)*link);
        HF_TRY(hf_vector_push(names, text + sizeof next));
        next = hf_load_u64((const uint8_t *)text);
    }
    for (size_t inner = 0; inner < names->count / 2; inner++) {
        const char *outer = names->items[names->count - 1 - inner];
        names->items[names->count - 1 - inner] = names->items[inner];
        names->items[inner] = outer;
    }
    return NULL;
}
