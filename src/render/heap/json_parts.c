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

json_t *hf_heap_json_holder(json_t *object, const hf_holders *holders, hf_holder_id holder)
{
    hf_buffer name = {0};
    hf_holder_append_name(holders, holder, &name);
    const char *text = hf_buffer_text(&name);
    object = hf_json_set(object, "name", name.failed ? NULL : hf_json_name(text));
    hf_buffer_deinit(&name);
    object = hf_json_set(object, "kind", json_string(hf_holder_kind_name(holders, holder)));
    return hf_json_set(object, "detail", hf_json_name(holders->list.items[holder].detail));
}

json_t *hf_heap_json_sharers(const hf_holders *holders, hf_holder_id holder, uint32_t first)
{
    const hf_holder *set = &holders->list.items[holder];
    json_t *sharers = json_array();
    for (uint32_t index = first; index < set->sharer_count; index++)
        sharers = hf_json_append(sharers, hf_heap_json_holder(json_object(), holders, set->sharers[index]));
    return sharers;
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

static json_t *labels_json(const hf_code *code, const hf_field_names *labels)
{
    json_t *list = json_array();
    for (size_t index = 0; index < HF_MAX_FIELD_NAMES && labels->names[index] != 0; index++)
        list = hf_json_append(list, hf_json_name(hf_code_name(code, labels->names[index])));
    return labels->has_more ? hf_json_append(list, json_string("...")) : list;
}

json_t *hf_heap_json_members(json_t *object, const hf_code *code, const hf_group *group)
{
    object = hf_json_set(object, "count", json_integer(group->count));
    object = hf_json_set(object, "linked", json_boolean(hf_group_is_linked(group)));
    object = hf_json_set(object, "indirect", json_boolean(group->indirect));
    object = hf_json_set(object, "fields", fields_json(group->fields));
    if (group->labels.names[0] != 0)
        object = hf_json_set(object, "field_names", labels_json(code, &group->labels));
    if (group->link_labels.names[0] != 0)
        object = hf_json_set(object, "link_field_names", labels_json(code, &group->link_labels));
    return hf_json_set(object, "link_fields", fields_json(group->link_fields));
}
