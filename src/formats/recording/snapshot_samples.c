/* Gives a snapshot's nodes their allocation stacks: those stored with it, and those of the events that it names. */
#include "formats/recording/allocation_reader.h"
#include "formats/recording/snapshot_parts.h"
#include "recording/code_writer.h"

typedef struct {
    uint64_t id;
    hf_node_id node;
} named_allocation;

typedef hf_vector(named_allocation) allocation_list;

typedef struct {
    hf_stored_snapshot *snapshot;
    hf_heap_graph *graph;
    hf_u32_vector stacks; /* the graph's number for each that the snapshot defines */
    hf_u32_vector locations;
    allocation_list wanted;
    allocation_list wanted_of_c;
    uint64_t last_id;
    size_t next_wanted;
} sample_reader;

static hf_error *intern_stack(hf_heap_graph *graph, const hf_location_id *locations, size_t depth, uint32_t *stack_out)
{
    return hf_strings_intern(&graph->stacks, locations, depth * sizeof *locations, stack_out);
}

static hf_error *read_stack(sample_reader *reader, hf_cursor *cursor)
{
    size_t depth = (size_t)hf_cursor_varint_below(cursor, HF_MAX_STACK_DEPTH + 1);
    HF_TRY(hf_vector_extend(&reader->locations, depth));
    for (size_t index = 0; index < depth; index++)
        reader->locations.items[index] = hf_code_reader_location(&reader->snapshot->code, hf_cursor_varint(cursor));

    uint32_t stack;
    HF_TRY(intern_stack(reader->graph, reader->locations.items, depth, &stack));
    return hf_vector_push(&reader->stacks, stack);
}

static hf_error *read_stack_sample(sample_reader *reader, hf_cursor *cursor)
{
    hf_node_id node = hf_stored_snapshot_node(reader->snapshot, cursor, reader->snapshot->totals.nodes);
    size_t stack = (size_t)hf_cursor_varint_below(cursor, reader->stacks.count);
    uint32_t samples = (uint32_t)hf_cursor_varint_below(cursor, UINT64_C(1) << 32);
    if (cursor->problem || stack >= reader->stacks.count)
        return NULL;
    return hf_vector_push(&reader->graph->samples, (hf_node_sample){node, reader->stacks.items[stack], samples});
}

static hf_error *read_allocation_sample(sample_reader *reader, hf_cursor *cursor)
{
    hf_node_id node = hf_stored_snapshot_node(reader->snapshot, cursor, reader->snapshot->totals.nodes);
    reader->last_id += (uint64_t)hf_cursor_signed_varint(cursor);
    return hf_vector_push(&reader->wanted, (named_allocation){reader->last_id, node});
}

static hf_error *read_c_sample(sample_reader *reader, hf_cursor *cursor)
{
    hf_cursor body = hf_cursor_part(cursor, hf_cursor_varint(cursor));
    hf_node_id node = hf_stored_snapshot_node(reader->snapshot, &body, reader->snapshot->totals.nodes);
    uint64_t id = hf_cursor_varint(&body);
    HF_TRY(hf_cursor_error(&body));
    return hf_vector_push(&reader->wanted_of_c, (named_allocation){id, node});
}

static hf_error *read_chunk(sample_reader *reader, hf_cursor cursor)
{
    while (hf_cursor_remaining(&cursor)) {
        uint8_t kind = hf_cursor_u8(&cursor);
        if (kind == HF_SAMPLE_BY_ALLOCATION)
            HF_TRY(read_allocation_sample(reader, &cursor));
        else if (kind == HF_SAMPLE_BY_STACK)
            HF_TRY(read_stack_sample(reader, &cursor));
        else if (kind == HF_SAMPLE_DEFINE_STACK)
            HF_TRY(read_stack(reader, &cursor));
        else if (kind == HF_SAMPLE_BY_C_ALLOCATION)
            HF_TRY(read_c_sample(reader, &cursor));
        else
            hf_cursor_string(&cursor);
    }
    return hf_cursor_error(&cursor);
}

static int compare_ids(const void *first, const void *second)
{
    return HF_COMPARE(((const named_allocation *)first)->id, ((const named_allocation *)second)->id);
}

static int compare_nodes(const void *first, const void *second)
{
    const hf_node_sample *a = first;
    const hf_node_sample *b = second;
    return a->node != b->node ? HF_COMPARE(a->node, b->node) : HF_COMPARE(a->stack, b->stack);
}

/* A merge: a process's events come with rising ids, and then those of its fork ancestor, which are lower. */
static hf_error *join_allocation(void *context, const hf_allocation *allocation)
{
    sample_reader *reader = context;
    while (reader->next_wanted > 0 && reader->wanted.items[reader->next_wanted - 1].id > allocation->id)
        reader->next_wanted--;
    while (reader->next_wanted < reader->wanted.count && reader->wanted.items[reader->next_wanted].id < allocation->id)
        reader->next_wanted++;
    if (reader->next_wanted == reader->wanted.count || reader->wanted.items[reader->next_wanted].id != allocation->id)
        return NULL;

    hf_node_sample sample = {
        .node = reader->wanted.items[reader->next_wanted++].node,
        .samples = (uint32_t)HF_MIN(allocation->samples, UINT32_MAX),
    };
    HF_TRY(intern_stack(reader->graph, allocation->stack.locations, allocation->stack.depth, &sample.stack));
    return hf_vector_push(&reader->graph->samples, sample);
}

/* C's allocations have a rate of their own, so their counts are brought to the snapshot's. */
static hf_error *join_c_allocations(sample_reader *reader)
{
    hf_heap_graph *graph = reader->graph;
    size_t first = graph->samples.count;
    allocation_list joined = reader->wanted;
    reader->wanted = reader->wanted_of_c;
    reader->wanted_of_c = joined;
    reader->next_wanted = 0;
    hf_vector_sort(&reader->wanted, compare_ids);
    HF_TRY(hf_recording_visit_native(reader->snapshot->recording, reader->snapshot->process, join_allocation, reader));
    for (size_t index = first; graph->sample_rate > 0 && index < graph->samples.count; index++) {
        hf_node_sample *sample = &graph->samples.items[index];
        double samples = (double)hf_node_shape(graph, sample->node)->bytes * 8 / graph->word_size * graph->sample_rate;
        sample->samples = (uint32_t)HF_MIN(HF_MAX(samples, 1), UINT32_MAX);
    }
    return NULL;
}

static void keep_one_sample_a_node(hf_heap_graph *graph)
{
    hf_vector_sort(&graph->samples, compare_nodes);
    size_t kept = 0;
    for (size_t index = 0; index < graph->samples.count; index++) {
        if (kept == 0 || graph->samples.items[kept - 1].node != graph->samples.items[index].node)
            graph->samples.items[kept++] = graph->samples.items[index];
    }
    graph->samples.count = kept;
}

static hf_error *read_samples(sample_reader *reader)
{
    hf_stored_snapshot *snapshot = reader->snapshot;
    for (size_t index = 0; index < snapshot->sample_chunks.count; index++) {
        const hf_chunk_entry *chunk = &snapshot->sample_chunks.items[index];
        hf_cursor payload;
        HF_TRY(hf_recording_load(snapshot->recording, chunk, &snapshot->storage, &payload));
        HF_TRY(read_chunk(reader, payload));
    }
    hf_vector_sort(&reader->wanted, compare_ids);
    if (reader->wanted.count > 0)
        HF_TRY(hf_recording_visit_allocations(snapshot->recording, snapshot->process, join_allocation, reader));
    return reader->wanted_of_c.count > 0 ? join_c_allocations(reader) : NULL;
}

hf_error *hf_stored_snapshot_read_samples(hf_stored_snapshot *snapshot, hf_heap_graph *graph)
{
    sample_reader reader = {.snapshot = snapshot, .graph = graph};
    hf_error *error = read_samples(&reader);
    hf_vector_deinit(&reader.stacks);
    hf_vector_deinit(&reader.locations);
    hf_vector_deinit(&reader.wanted);
    hf_vector_deinit(&reader.wanted_of_c);
    keep_one_sample_a_node(graph);
    return error;
}
