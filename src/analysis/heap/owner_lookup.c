/* From a name or a pattern to owners. */
#include "analysis/heap/owners.h"
#include "base/suggest.h"

hf_error *hf_owner_root_matches(const hf_owners *owners, hf_owner_root root, hf_pattern *pattern, bool *matched_out)
{
    HF_TRY(hf_pattern_match(pattern, root.name, matched_out));
    const char *holder = owners->holders.list.items[root.holder].slot_name;
    return *matched_out || holder == root.name ? NULL : hf_pattern_match(pattern, holder, matched_out);
}

static bool has_own_name(const hf_owners *owners, const hf_owner *owner, const char *name)
{
    (void)owners;
    return strcmp(owner->name, name) == 0 || strcmp(owner->short_name, name) == 0;
}

static bool has_root_named(const hf_owners *owners, const hf_owner *owner, const char *name)
{
    for (uint32_t root = owner->first_root; owner->whole == 0 && root != 0; root = owners->roots.items[root].next) {
        const hf_holder *holder = &owners->holders.list.items[owners->roots.items[root].holder];
        if (strcmp(owners->roots.items[root].name, name) == 0 ||
            (holder->kind == HF_ROOT_GLOBAL && strcmp(holder->slot_name, name) == 0))
            return true;
    }
    return false;
}

static bool choose_named(const hf_owners *owners, bool (*has_name)(const hf_owners *, const hf_owner *, const char *),
                         const char *name, bool *chosen)
{
    for (hf_owner_id id = 1; id < owners->list.count; id++) {
        chosen[id] = has_name(owners, &owners->list.items[id], name);
        if (chosen[id])
            return true;
    }
    return false;
}

static hf_error *choose_matching(const hf_owners *owners, const char *expression, bool *chosen)
{
    hf_pattern *pattern;
    HF_TRY(hf_pattern_create(expression, &pattern));
    hf_error *error = NULL;
    for (hf_owner_id id = 1; !error && id < owners->list.count; id++) {
        const hf_owner *owner = &owners->list.items[id];
        error = hf_pattern_match(pattern, owner->name, &chosen[id]);
        uint32_t root = owner->whole == 0 ? owner->first_root : 0;
        for (; !error && !chosen[id] && root != 0; root = owners->roots.items[root].next)
            error = hf_owner_root_matches(owners, owners->roots.items[root], pattern, &chosen[id]);
    }
    hf_pattern_destroy(pattern);
    return error;
}

static const char *without_prefix(const char *text)
{
    return strncmp(text, HF_OWNER_PREFIX, strlen(HF_OWNER_PREFIX)) == 0 ? text + strlen(HF_OWNER_PREFIX) : text;
}

static hf_error *choose(const hf_owners *owners, const char *text, hf_owner_lookup lookup, bool *chosen)
{
    const char *name = without_prefix(text);
    if (name != text)
        lookup = HF_BY_NAME;
    if (lookup != HF_BY_PATTERN &&
        (choose_named(owners, has_own_name, name, chosen) || choose_named(owners, has_root_named, name, chosen)))
        return NULL;
    return lookup == HF_BY_NAME ? NULL : choose_matching(owners, text, chosen);
}

hf_error *hf_owners_find(const hf_owners *owners, const char *text, hf_owner_lookup lookup, bool **chosen_out)
{
    bool *chosen = hf_array_new(bool, owners->list.count);
    hf_error *error = chosen ? choose(owners, text, lookup, chosen) : &hf_out_of_memory;
    bool found = false;
    for (hf_owner_id id = 1; !error && id < owners->list.count; id++) {
        chosen[id] |= chosen[owners->list.items[id].whole] || chosen[owners->list.items[id].module];
        found |= chosen[id];
    }
    *chosen_out = found ? chosen : NULL;
    if (!found)
        hf_free(chosen);
    return error;
}

hf_error *hf_owners_require(const hf_owners *owners, const char *file, const char *text, hf_owner_lookup lookup,
                            bool **chosen_out)
{
    HF_TRY(hf_owners_find(owners, text, lookup, chosen_out));
    if (*chosen_out)
        return NULL;
    hf_suggestion suggestion = hf_suggestion_start(without_prefix(text));
    for (hf_owner_id id = 1; id < owners->list.count; id++)
        hf_suggestion_consider(&suggestion, owners->list.items[id].short_name);
    if (suggestion.best)
        return hf_error_create(HF_ERROR_ABSENT, "%s: no owner matches \"%s\"; did you mean \"%s\"?", file, text,
                               suggestion.best);
    return hf_error_create(HF_ERROR_ABSENT, "%s: no owner matches \"%s\"; `holdfast heap --by owner` lists them", file,
                           text);
}
