/* Heap graphs made by a test, behind a source. Roots must be added before blocks. */
#ifndef HF_TESTS_MADE_HEAP_H
#define HF_TESTS_MADE_HEAP_H

#include "analysis/heap/heap.h"
#include "query/question.h"

/* A zeroed one has only the program's node. */
typedef struct {
    hf_source source;
    hf_warnings warnings;
    hf_vector(hf_shape) shapes; /* node N has shape N - 1 */
    hf_vector(hf_root) roots;
    hf_vector(hf_edge) edges; /* a node's Nth edge is in its field N */
    hf_vector(hf_edge) weak_edges;
    hf_vector(hf_string_id) labels;
    hf_vector(hf_node_sample) samples;
    hf_strings stacks;
    double sample_rate;
    hf_memory_sizes memory;
} made_heap;

void made_heap_deinit(made_heap *made);

hf_node_id made_root(made_heap *made, hf_root_kind kind, const char *name);
hf_node_id made_node(made_heap *made, hf_space space, const char *type, uint64_t bytes);

/* A new mutable cell of 16 bytes, with an edge from `parent`. */
hf_node_id made_cell(made_heap *made, hf_node_id parent, const char *kind, const char *type);
void made_edge(made_heap *made, hf_node_id from, hf_node_id to);

/* Names a node's fields, which `names` separates by spaces. */
void made_labels(made_heap *made, hf_node_id node, const char *names);

/* A new block with an edge from `parent`. */
hf_node_id made_child(made_heap *made, hf_node_id parent, const char *type, uint64_t bytes);

/* In the order of the nodes. `functions` are outermost first, and separated by spaces; all stand at `line`. */
void made_sample(made_heap *made, hf_node_id node, const char *functions, uint32_t line, uint32_t samples);

/* A graph of `count` nodes with up to `extra_edges` edges beside those of a random tree, and samples. */
void made_at_random(made_heap *made, uint64_t *seed, uint32_t count, uint32_t extra_edges);

/* A source whose one snapshot is the graph. */
hf_source *made_source(made_heap *made);
hf_heap *made_open(made_heap *made);

/* Asks a route's question of the source, with settings such as "by=site limit=all". */
hf_error *made_reply(hf_source *source, const char *route, const char *settings, hf_reply *reply);
json_t *made_ask(hf_source *source, const char *route, const char *settings);

/* The value at a path such as "rows.0.name". The test fails if there is none. */
json_t *json_at(json_t *value, const char *path);
#define assert_json_text(value, path, text) assert_string_equal(json_string_value(json_at(value, path)), text)
#define assert_json_count(value, path, count) assert_int_equal(json_integer_value(json_at(value, path)), count)

#endif
