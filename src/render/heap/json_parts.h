/* Pieces of JSON that several heap answers share. Like hf_json_set, those that add keys take over the object. */
#ifndef HF_RENDER_HEAP_JSON_PARTS_H
#define HF_RENDER_HEAP_JSON_PARTS_H

#include "analysis/heap/heap.h"
#include "render/json.h"

/* Past what JSON's integers hold here, the greatest of them. */
json_t *hf_heap_json_count(uint64_t count);

/* Adds `bytes`, `blocks` and `outside_bytes`, each with a prefix such as "total_". */
json_t *hf_heap_json_amount(json_t *object, const char *prefix, hf_amount amount);

/* What a list leaves out: `count` and an amount. */
json_t *hf_heap_json_rest(size_t count, hf_amount amount);

json_t *hf_heap_json_snapshot(const hf_source *source, size_t index);

/* Adds `name`, `kind` and `detail`. */
json_t *hf_heap_json_holder(json_t *object, const hf_holders *holders, hf_holder_id holder);

/* The root holders that reach a holder's blocks, from the `first` of them on. */
json_t *hf_heap_json_sharers(const hf_holders *holders, hf_holder_id holder, uint32_t first);

/* Adds `function`, `caller`, `file` and `line`. */
json_t *hf_heap_json_site(json_t *object, const hf_code *code, const hf_heap_site *site);

/* Adds `count`, `linked`, `indirect`, `fields` and `link_fields`. */
json_t *hf_heap_json_members(json_t *object, const hf_code *code, const hf_group *group);

/* Hands a finished object to an answer's caller. */
static inline hf_error *hf_heap_json_give(json_t *object, json_t **object_out)
{
    *object_out = object;
    return object ? NULL : &hf_out_of_memory;
}

#endif
