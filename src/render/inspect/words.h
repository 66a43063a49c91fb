/* What the text and the JSON of `inspect` both say. Each appends raw names, or nothing if that is unknown. */
#ifndef HF_RENDER_INSPECT_WORDS_H
#define HF_RENDER_INSPECT_WORDS_H

#include "analysis/inspect/inspection.h"

/* In the language's syntax, if the recording has contents. */
void hf_append_value(const hf_heap *heap, hf_datum datum, size_t width, hf_buffer *text);

/* A block's description, or else its type. Returns whether any of it is inferred. */
bool hf_append_description(const hf_heap *heap, hf_datum datum, hf_buffer *text);

/* The name of a field or a variable, or a binding's key. */
void hf_append_key(const hf_heap *heap, const hf_value_part *part, size_t width, hf_buffer *text);

/* Where a sampled block was allocated. */
void hf_append_site(const hf_heap *heap, hf_node_id node, hf_buffer *text);

/* "Server.loop (stack, server.ml:88)". */
void hf_append_root_node(const hf_heap *heap, hf_node_id root, hf_buffer *text);

/* A root as above, or a block's type. */
void hf_append_referrer(const hf_heap *heap, hf_node_id node, hf_buffer *text);

/* The field or the variable by which it refers. */
void hf_append_referring_field(const hf_heap *heap, hf_referrer referrer, hf_buffer *text);

#endif
