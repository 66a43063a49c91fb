/* Writes one snapshot of a heap, in any language, while the heap is walked breadth first.
 *
 * Edges belong to the root or node that was begun last. A node is discovered by a new edge, which gives it the next
 * number, from 1, and nodes are begun in the order of their numbers. So a tree's edges need no targets, and the writer
 * keeps nothing by node. Roots may come between any two nodes.
 *
 * Failure sticks: once `failed` is set nothing more is written, and hf_snapshot_writer_finish says why.
 *
 * The recorders compile this file too: it links with nothing but base/, chunk.c and code_writer.c. */
#ifndef HF_RECORDING_SNAPSHOT_WRITER_H
#define HF_RECORDING_SNAPSHOT_WRITER_H

#include "model/heap_graph.h"
#include "recording/code_writer.h"
#include "recording/snapshot_records.h"

enum {
    HF_SNAPSHOT_CHUNK_BYTES = 256 << 10
};

typedef struct {
    uint64_t time; /* names the snapshot in the file, so no two of one process may have the same */
    hf_slice name; /* must outlive the writer */
    unsigned word_size;
    double sample_rate;
    bool has_contents; /* the walker also writes those, with contents_writer.h */
} hf_snapshot_description;

/* As hf_shape and hf_root. A location comes from hf_snapshot_writer_location, or is 0. A text may be NULL. */
typedef struct {
    uint64_t bytes;
    hf_space space;
    const char *type;
    uint32_t location;
    uint32_t tag;
    const char *cell;
    hf_form form;
    hf_outside_part outside;
} hf_snapshot_shape;

typedef struct {
    hf_root_kind kind;
    const char *name;
    int32_t slot;
    uint32_t location;
    const char *thread;
} hf_snapshot_root;

typedef struct {
    uint64_t bytes;
    hf_space space;
    uint64_t nodes;
} hf_shape_tally;

typedef struct {
    hf_buffer graph;
    uint64_t next_field;
    uint64_t discovered;
    uint64_t edges;
    uint32_t last_target;
    bool failed;
    hf_vector(hf_shape_tally) tallies; /* by shape */

    hf_chunk_output output;
    hf_snapshot_description description;
    hf_code_writer code;
    hf_strings shapes; /* each is the body of its record */
    hf_buffer body;
    hf_buffer samples;
    uint32_t graph_chunks;
    uint32_t sample_chunks;
    uint32_t stacks;
    uint64_t roots;
    uint64_t root_edges;
    uint64_t edges_before_root; /* `edges` when a root was last begun */
    bool in_root;
    uint64_t last_allocation;
} hf_snapshot_writer;

hf_error *hf_snapshot_writer_init(hf_snapshot_writer *writer, hf_chunk_output output, hf_code_resolver resolver,
                                  hf_snapshot_description description) HF_MUST_USE;
void hf_snapshot_writer_deinit(hf_snapshot_writer *writer);

/* The number of the resolver's key. */
uint32_t hf_snapshot_writer_location(hf_snapshot_writer *writer, uintptr_t key);

/* Equal shapes get the same number, which is 0 only after a failure. It is slow enough to be worth a cache. */
uint32_t hf_snapshot_writer_shape(hf_snapshot_writer *writer, const hf_snapshot_shape *shape);

void hf_snapshot_writer_root(hf_snapshot_writer *writer, const hf_snapshot_root *root);

/* Goes on with the edges of the latest root. */
void hf_snapshot_writer_resume_root(hf_snapshot_writer *writer);

/* These two serve the inline functions below. */
void hf_snapshot_writer_flush(hf_snapshot_writer *writer);
void hf_snapshot_writer_leave_root(hf_snapshot_writer *writer);

static inline void hf_snapshot_writer_varint(hf_snapshot_writer *writer, uint64_t value)
{
    uint8_t *start = writer->graph.bytes;
    writer->graph.length = (size_t)(hf_store_varint(start + writer->graph.length, value) - start);
}

static inline void hf_snapshot_writer_record(hf_snapshot_writer *writer, unsigned operation, uint64_t argument)
{
    if (HF_UNLIKELY(writer->graph.length >= HF_SNAPSHOT_CHUNK_BYTES))
        hf_snapshot_writer_flush(writer);
    hf_snapshot_writer_varint(writer, argument << HF_GRAPH_OPERATION_BITS | operation);
}

static inline void hf_snapshot_writer_node(hf_snapshot_writer *writer, uint32_t shape)
{
    if (HF_UNLIKELY(writer->in_root))
        hf_snapshot_writer_leave_root(writer);
    writer->tallies.items[shape].nodes++;
    writer->next_field = 0;
    hf_snapshot_writer_record(writer, HF_GRAPH_NODE, shape);
}

/* The fields of one node's edges must rise. Where they mean nothing, pass `next_field`. Returns the target's number. */
static inline uint32_t hf_snapshot_writer_new_edge(hf_snapshot_writer *writer, uint64_t field)
{
    hf_snapshot_writer_record(writer, HF_GRAPH_NEW_EDGE, field - writer->next_field);
    writer->next_field = field + 1;
    writer->edges++;
    return (uint32_t)++writer->discovered;
}

static inline void hf_snapshot_writer_old_edge(hf_snapshot_writer *writer, uint64_t field, uint32_t target)
{
    hf_snapshot_writer_record(writer, HF_GRAPH_OLD_EDGE, field - writer->next_field);
    hf_snapshot_writer_varint(writer, hf_zigzag((int64_t)target - writer->last_target));
    writer->last_target = target;
    writer->next_field = field + 1;
    writer->edges++;
}

/* Here and below, the nodes must have been discovered. */
void hf_snapshot_writer_weak_edge(hf_snapshot_writer *writer, uint32_t from, uint32_t to);

/* The node is the allocation with this id among the process's events. */
void hf_snapshot_writer_allocation_sample(hf_snapshot_writer *writer, uint32_t node, uint64_t id);

/* The same among its native events. */
void hf_snapshot_writer_c_sample(hf_snapshot_writer *writer, uint32_t node, uint64_t id);

/* For a runtime that knows the stacks itself. Locations are outermost first; past HF_MAX_STACK_DEPTH the outer ones are
 * dropped. Returns the stack's number. */
uint32_t hf_snapshot_writer_stack(hf_snapshot_writer *writer, const uint32_t *locations, size_t depth);
void hf_snapshot_writer_stack_sample(hf_snapshot_writer *writer, uint32_t node, uint32_t stack, uint32_t samples);

/* Of the node that was begun last. */
void hf_snapshot_writer_waste(hf_snapshot_writer *writer, hf_waste_kind kind, uint64_t bytes);
void hf_snapshot_writer_duplicate(hf_snapshot_writer *writer, uint64_t bytes, uint32_t nodes_since_original);
void hf_snapshot_writer_static_fields(hf_snapshot_writer *writer, uint32_t fields);

/* Of any node that has been discovered. */
void hf_snapshot_writer_weak_slots(hf_snapshot_writer *writer, hf_weak_slots weak);

/* Gives another shape to a node outside the heap that has been begun, once it is known how much of it is used. */
void hf_snapshot_writer_reshape(hf_snapshot_writer *writer, uint32_t node, uint32_t old_shape, uint32_t new_shape);

/* A warning that readers show when they load the snapshot. */
void hf_snapshot_writer_note(hf_snapshot_writer *writer, const char *text);

/* The bytes of the nodes begun so far, in the heap and outside it. */
uint64_t hf_snapshot_writer_live_bytes(const hf_snapshot_writer *writer);

/* Makes the snapshot whole. Every discovered node must have been begun. */
hf_error *hf_snapshot_writer_finish(hf_snapshot_writer *writer, const hf_memory_sizes *memory) HF_MUST_USE;

/* Records why a snapshot, begun or not, will never be whole. It allocates nothing. */
void hf_snapshot_abandon(hf_chunk_output output, hf_snapshot_description description, const char *reason);

#endif
