/* Pieces of JSON that several heap answers share. Like hf_json_set, those that add keys take over the object. */
#ifndef HF_RENDER_HEAP_JSON_PARTS_H
#define HF_RENDER_HEAP_JSON_PARTS_H

#include "analysis/heap/paths.h"
#include "render/figures.h"

/* Past what JSON's integers hold here, the greatest of them. */
json_t *hf_heap_json_count(uint64_t count);

/* Adds `bytes`, `blocks` and `outside_bytes`, each with a prefix such as "total_". */
json_t *hf_heap_json_amount(json_t *object, const char *prefix, hf_amount amount);

/* What a list leaves out: `count` and an amount. */
json_t *hf_heap_json_rest(size_t count, hf_amount amount);

json_t *hf_heap_json_snapshot(const hf_source *source, size_t index);

/* A new object with the `snapshot` of one file, or the number of `files` in a sum. */
json_t *hf_heap_json_files(const hf_heap_files *files);

/* Adds `files`, `most_bytes` and `most_in`. */
json_t *hf_heap_json_spread(json_t *object, const hf_spread *spread);

/* Both add `name`, `kind` and `detail`. */
json_t *hf_heap_json_root(json_t *object, hf_root_label root);
json_t *hf_heap_json_holder(json_t *object, const hf_holders *holders, hf_holder_id holder);

/* Adds `function`, `caller`, `file` and `line`. */
json_t *hf_heap_json_site(json_t *object, const hf_code *code, const hf_heap_site *site);

/* Adds `count`, `linked`, `indirect`, `fields` and `link_fields`. */
json_t *hf_heap_json_members(json_t *object, const hf_step *step);

#endif
