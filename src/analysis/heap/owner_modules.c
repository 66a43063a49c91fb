/* The small globals of one module become one row, if they are many and matter together. */
#include "analysis/heap/owner_builder.h"

enum {
    SMALL_ONE_IN = 40,
    NOTABLE_ONE_IN = 100,
    MANY = 4,
};

typedef struct {
    uint32_t count;
    hf_amount owned;
} module_sum;

typedef struct {
    hf_owner_builder *builder;
    size_t owner_count; /* without the modules */
    hf_strings names;
    hf_vector(module_sum) sums; /* by name */
    hf_string_id *name_of_owner;
    uint32_t *keys; /* by owner */
    hf_u32_vector least_keys;
} grouper;

/* 0 if the owner is no top-level value. GHC's modules have dots in their names, and OCaml's values may. */
static size_t module_length(const hf_owners *owners, const hf_owner *owner)
{
    hf_root_kind kind = owners->holders.list.items[owners->roots.items[owner->first_root].holder].kind;
    const char *end = NULL;
    if (kind == HF_ROOT_GLOBAL)
        end = strpbrk(owner->short_name, ".[");
    else if (kind == HF_ROOT_CAF)
        end = strrchr(owner->short_name, '.');
    return end ? (size_t)(end - owner->short_name) : 0;
}

static hf_error *sum_modules(grouper *state)
{
    const hf_owners *owners = state->builder->owners;
    for (hf_owner_id id = 1; id < state->owner_count; id++) {
        const hf_owner *owner = &owners->list.items[id];
        if (owner->form != HF_OWNER_WHOLE || hf_amount_is_empty(owner->owned) ||
            hf_amount_weight(owner->owned) >= state->builder->heap_weight / SMALL_ONE_IN)
            continue;
        hf_string_id *name = &state->name_of_owner[id];
        HF_TRY(hf_strings_intern(&state->names, owner->short_name, module_length(owners, owner), name));
        HF_TRY(hf_vector_extend(&state->sums, (size_t)*name + 1));
        state->sums.items[*name].count++;
        hf_amount_add(&state->sums.items[*name].owned, owner->owned);
    }
    return NULL;
}

/* All that the module's members reach, or all that no other owner does. */
static hf_error *measure(grouper *state, hf_string_id name, bool exclusively, hf_amount *amount)
{
    const hf_contest *contest = &state->builder->contest;
    for (hf_owner_id id = 1; id < state->owner_count; id++)
        state->keys[id] = (state->name_of_owner[id] == name) == exclusively;
    HF_TRY(hf_id_sets_least(&state->builder->owners->sets, state->keys, &state->least_keys));
    for (hf_set_id set = 1; set < contest->amount_of_set.count; set++) {
        if (state->least_keys.items[set] == exclusively)
            hf_amount_add(amount, contest->amount_of_set.items[set]);
    }
    return NULL;
}

static hf_error *add_module(grouper *state, hf_string_id name)
{
    hf_owner_builder *builder = state->builder;
    module_sum sum = state->sums.items[name];
    hf_owner module = {HF_OWNER_MODULE, .kind = "module", .owned = sum.owned, .member_count = sum.count};
    HF_TRY(measure(state, name, true, &module.exclusive));
    HF_TRY(measure(state, name, false, &module.reachable));
    module.reachable.blocks = 0;

    hf_owner_id added;
    hf_buffer_printf(&builder->text, "%s (small globals)", hf_strings_text(&state->names, name));
    HF_TRY(hf_owners_add(builder, module, &added));
    for (hf_owner_id id = 1; id < state->owner_count; id++) {
        if (state->name_of_owner[id] == name)
            builder->owners->list.items[id].module = added;
    }
    return NULL;
}

static hf_error *group(grouper *state)
{
    if (!state->name_of_owner || !state->keys)
        return &hf_out_of_memory;
    HF_TRY(sum_modules(state));
    for (hf_string_id name = 1; name < state->sums.count; name++) {
        const module_sum *sum = &state->sums.items[name];
        if (sum->count >= MANY && hf_amount_weight(sum->owned) > state->builder->heap_weight / NOTABLE_ONE_IN)
            HF_TRY(add_module(state, name));
    }
    return NULL;
}

hf_error *hf_owners_group_by_module(hf_owner_builder *builder)
{
    grouper state = {builder, builder->owners->list.count};
    state.name_of_owner = hf_array_new(hf_string_id, state.owner_count);
    state.keys = hf_array_new(uint32_t, state.owner_count);
    hf_error *error = group(&state);
    hf_strings_deinit(&state.names);
    hf_vector_deinit(&state.sums);
    hf_free(state.name_of_owner);
    hf_free(state.keys);
    hf_vector_deinit(&state.least_keys);
    return error;
}
