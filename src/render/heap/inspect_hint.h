/* How a report that names blocks says what to run next. */
#ifndef HF_RENDER_HEAP_INSPECT_HINT_H
#define HF_RENDER_HEAP_INSPECT_HINT_H

#include "model/heap_graph.h"
#include "model/source.h"
#include "render/text.h"

/* An empty line, and the command that inspects a node of the source's snapshot `index`. */
void hf_append_inspect_hint(const hf_source *source, size_t index, hf_node_id node, hf_text *text);

#endif
