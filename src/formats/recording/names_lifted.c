/* The roots that share a name are some of the values that the table lists under it, in the same order. They are paired
 * once from the front and once from the back, each root with the nearest value whose type allows its block. Every
 * possible pairing lies between those two, so where they agree there is no other. */
#include "formats/recording/names_lifted.h"

typedef struct {
    hf_string_id name;
    int32_t place;
    uint32_t root;
    uint32_t earliest; /* of the group's values */
} lifted_root;

bool hf_is_lifted_root(const hf_code *code, const hf_root *root)
{
    return root->kind == HF_ROOT_GLOBAL && strchr(hf_code_name(code, root->name), '.');
}

static int compare_roots(const void *left_item, const void *right_item)
{
    const lifted_root *left = left_item;
    const lifted_root *right = right_item;
    return left->name != right->name ? HF_COMPARE(left->name, right->name) : HF_COMPARE(left->place, right->place);
}

/* The executable may know which top-level binding computed the root, and a value's name starts with that binding's. */
static bool is_from_same_binding(const hf_typing *typing, const lifted_root *root, const hf_unit_slot *value)
{
    hf_frames frames = hf_code_frames(typing->code, typing->graph->roots.items[root->root].location);
    const char *path = frames.count ? strchr(hf_code_name(typing->code, frames.items[0].function), '.') : NULL;
    if (!path || strchr(path, '('))
        return true;
    size_t length = strlen(path + 1);
    return hf_slice_starts_with(value->name, path + 1) &&
           (value->name.length == length || strchr(". ", value->name.text[length]));
}

static bool can_be(const hf_typing *typing, const lifted_root *root, const hf_unit_slot *value)
{
    return is_from_same_binding(typing, root, value) &&
           hf_type_admits(typing, hf_block_of_root(typing->graph, root->root), value->type);
}

static void match_group(const hf_typing *typing, lifted_root *roots, size_t count, const hf_unit_slot **slot_of_root)
{
    const hf_named_unit *group =
        hf_names_table_unit(typing->table, hf_slice_of(hf_code_name(typing->code, roots->name)));
    if (!group || group->slots.count == 0)
        return;
    const hf_unit_slot *values = &typing->table->slots.items[group->slots.first];

    uint32_t next = 0;
    for (size_t index = 0; index < count; index++) {
        while (next < group->slots.count && !can_be(typing, &roots[index], &values[next]))
            next++;
        if (next == group->slots.count)
            return;
        roots[index].earliest = next++;
    }

    uint32_t latest = group->slots.count;
    for (size_t index = count; index-- > 0;) {
        do
            latest--;
        while (!can_be(typing, &roots[index], &values[latest]));
        if (latest == roots[index].earliest)
            slot_of_root[roots[index].root] = &values[latest];
    }
}

hf_error *hf_match_lifted_roots(const hf_typing *typing, const hf_unit_slot **slot_of_root)
{
    hf_vector(lifted_root) lifted = {0};
    hf_error *error = NULL;
    for (uint32_t index = 0; !error && index < typing->graph->roots.count; index++) {
        const hf_root *root = &typing->graph->roots.items[index];
        if (hf_is_lifted_root(typing->code, root) && hf_block_of_root(typing->graph, index) != 0)
            error = hf_vector_push(&lifted, (lifted_root){root->name, root->slot, index});
    }
    hf_vector_sort(&lifted, compare_roots);

    for (size_t first = 0, end = 0; !error && first < lifted.count; first = end) {
        while (end < lifted.count && lifted.items[end].name == lifted.items[first].name)
            end++;
        match_group(typing, lifted.items + first, end - first, slot_of_root);
    }
    hf_vector_deinit(&lifted);
    return error;
}
