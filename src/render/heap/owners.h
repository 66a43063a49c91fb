/* What the answers say about an owner, in words and in JSON. */
#ifndef HF_RENDER_HEAP_OWNERS_H
#define HF_RENDER_HEAP_OWNERS_H

#include "analysis/heap/table.h"
#include "render/json.h"
#include "render/table.h"

/* "Login.table  login.ml:12", or "Server.loop (stack)  server.ml:88". */
void hf_append_owner(const hf_owner *owner, hf_buffer *text);
void hf_table_owner(hf_table *table, hf_style style, const hf_owner *owner);

/* What it is, in words. Returns whether any of them is inferred. */
bool hf_append_what(const hf_heap *heap, hf_owner_id owner, hf_buffer *text);

/* That, with its mark if it is inferred, and who else holds a notable part of it. */
void hf_append_what_is_held(const hf_heap *heap, hf_owner_id owner, hf_buffer *words);
void hf_table_what(hf_table *table, const hf_heap *heap, hf_owner_id owner);

/* The heading of such cells for these rows, which explains their mark if any has it. */
const char *hf_what_heading(const hf_heap *heap, const hf_heap_row *rows, size_t count);

/* Lines that say how much it holds alone and reaches, and who else holds its blocks. */
void hf_append_sharing(const hf_owners *owners, hf_owner_id owner, hf_text *text);

/* A sentence for each large row of ephemerons' data, as hf_heap_describe gives them. */
hf_error *hf_describe_ephemerons(const hf_heap_table *table, hf_buffer *sentences) HF_MUST_USE;

/* Adds the keys that a row has for being an owner's. */
json_t *hf_json_set_ownership(json_t *object, const hf_heap *heap, hf_owner_id owner);

/* Those keys, with its amount and selector. */
json_t *hf_owner_json(const hf_heap *heap, hf_owner_id owner);

#endif
