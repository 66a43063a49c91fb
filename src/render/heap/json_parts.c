#include "render/heap/json_parts.h"

#include <stdio.h>

json_t *hf_heap_json_count(uint64_t count)
{
    return json_integer((json_int_t)HF_MIN(count, (uint64_t)INT64_MAX));
}

static json_t *set_prefixed(json_t *object, const char *prefix, const char *name, uint64_t count)
{
    char key[32];
    (void)snprintf(key, sizeof key, "%s%s", prefix, name);
    return hf_json_set(object, key, hf_heap_json_count(count));
}

json_t *hf_heap_json_amount(json_t *object, const char *prefix, hf_amount amount)
{
    object = set_prefixed(object, prefix, "bytes", amount.bytes);
    object = set_prefixed(object, prefix, "blocks", amount.blocks);
    return set_prefixed(object, prefix, "outside_bytes", amount.outside_bytes);
}

json_t *hf_heap_json_rest(size_t count, hf_amount amount)
{
    return hf_heap_json_amount(json_pack("{s:o}", "count", hf_heap_json_count(count)), "", amount);
}

json_t *hf_heap_json_snapshot(const hf_source *source, size_t index)
{
    const hf_snapshot_entry *entry = &source->profile.snapshots.items[index];
    return json_pack("{s:o,s:o,s:o}", "index", hf_heap_json_count(index), "name",
                     hf_json_name(hf_code_name(&source->profile.code, entry->name)), "time_us",
                     hf_heap_json_count(entry->time / 1000));
}

json_t *hf_heap_json_files(const hf_heap_files *files)
{
    if (files->is_sum)
        return json_pack("{s:o}", "files", hf_heap_json_count(files->count));
    return json_pack("{s:o}", "snapshot", hf_heap_json_snapshot(files->heap->source, files->heap->snapshot));
}

json_t *hf_heap_json_spread(json_t *object, const hf_spread *spread)
{
    object = hf_json_set(object, "files", hf_heap_json_count(spread->file_count));
    object = hf_json_set(object, "most_bytes", hf_heap_json_count(spread->most));
    return hf_json_set(object, "most_in", hf_json_name(spread->most_in));
}

json_t *hf_heap_json_root(json_t *object, hf_root_label root)
{
    object = hf_json_set(object, "name", hf_json_name(root.name));
    object = hf_json_set(object, "kind", json_string(root.kind));
    return hf_json_set(object, "detail", hf_json_name(root.detail));
}

json_t *hf_heap_json_holder(json_t *object, const hf_holders *holders, hf_holder_id holder)
{
    hf_buffer name = {0};
    hf_holder_append_name(holders, holder, &name);
    hf_root_label root = {hf_buffer_text(&name), hf_holder_kind_name(holders, holder),
                          holders->list.items[holder].detail};
    object = name.failed ? hf_json_set(object, "name", NULL) : hf_heap_json_root(object, root);
    hf_buffer_deinit(&name);
    return object;
}

json_t *hf_heap_json_site(json_t *object, const hf_code *code, const hf_heap_site *site)
{
    hf_frame position = hf_heap_site_position(site);
    object = hf_json_set(object, "function", hf_json_name(hf_code_name(code, site->innermost.function)));
    object = hf_json_set(object, "caller", hf_json_name(hf_code_name(code, site->caller.function)));
    object = hf_json_set(object, "file", hf_json_name(hf_code_name(code, position.file)));
    return hf_json_set(object, "line", json_integer(position.line));
}

static json_t *fields_json(uint32_t fields)
{
    json_t *list = json_array();
    for (unsigned field = 0; field < HF_MAX_NAMED_FIELDS; field++) {
        if (fields >> field & 1)
            list = hf_json_append(list, json_integer(field));
    }
    return list;
}

static json_t *names_json(const hf_fields *fields)
{
    json_t *list = json_array();
    for (size_t index = 0; index < HF_MAX_FIELD_NAMES && fields->names[index]; index++)
        list = hf_json_append(list, hf_json_name(fields->names[index]));
    return fields->has_more_names ? hf_json_append(list, json_string("...")) : list;
}

json_t *hf_heap_json_members(json_t *object, const hf_step *step)
{
    object = hf_json_set(object, "count", hf_heap_json_count(step->count));
    object = hf_json_set(object, "linked", json_boolean(step->linked));
    object = hf_json_set(object, "indirect", json_boolean(step->indirect));
    object = hf_json_set(object, "fields", fields_json(step->fields.numbers));
    if (step->leads_back)
        object = hf_json_set(object, "leads_back", json_true());
    if (step->file) {
        object = hf_json_set(object, "file", hf_json_name(step->file));
        object = hf_json_set(object, "line", json_integer(step->line));
    }
    if (step->fields.names[0])
        object = hf_json_set(object, "field_names", names_json(&step->fields));
    if (step->links.names[0])
        object = hf_json_set(object, "link_field_names", names_json(&step->links));
    return hf_json_set(object, "link_fields", fields_json(step->links.numbers));
}
