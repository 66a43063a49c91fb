/* What the files that read a snapshot share. */
#ifndef HF_FORMATS_RECORDING_SNAPSHOT_PARTS_H
#define HF_FORMATS_RECORDING_SNAPSHOT_PARTS_H

#include "formats/recording/code_reader.h"
#include "recording/snapshot_records.h"

/* The last chunk. */
typedef struct {
    hf_string_id name;
    double sample_rate;
    unsigned word_size;
    uint64_t code_chunks;
    uint64_t graph_chunks;
    uint64_t sample_chunks;
    uint32_t roots;
    uint32_t nodes; /* apart from the roots */
    uint32_t root_edges;
    uint32_t node_edges;
    uint64_t heap_blocks;
    uint64_t heap_bytes;
    hf_memory_sizes memory;
} hf_snapshot_totals;

/* Those of one type, in sequence. */
typedef struct {
    const hf_chunk_entry *items;
    size_t count;
} hf_chunk_run;

typedef struct {
    hf_recording *recording;
    uint32_t process;
    hf_snapshot_totals totals;
    hf_chunk_run code_chunks;
    hf_chunk_run graph_chunks;
    hf_chunk_run sample_chunks;
    hf_code_reader code;
    hf_buffer storage;
} hf_stored_snapshot;

hf_error *hf_stored_snapshot_read_graph(hf_stored_snapshot *snapshot, unsigned parts, hf_heap_graph *graph) HF_MUST_USE;
hf_error *hf_stored_snapshot_read_samples(hf_stored_snapshot *snapshot, hf_heap_graph *graph) HF_MUST_USE;

/* The graph must be loaded. After an error its contents are only fit to be freed. */
hf_error *hf_stored_snapshot_read_contents(hf_stored_snapshot *snapshot, hf_chunk_run chunks,
                                           hf_heap_graph *graph) HF_MUST_USE;

/* Reads a node's number, which may be at most `discovered`, and gives its place in the graph. */
static inline hf_node_id hf_stored_snapshot_node(const hf_stored_snapshot *snapshot, hf_cursor *cursor,
                                                 uint32_t discovered)
{
    uint64_t number = hf_cursor_varint(cursor);
    if (number == 0 || number > discovered)
        hf_cursor_fail(cursor, "a block that does not exist is named");
    return snapshot->totals.roots + (uint32_t)number;
}

#endif
