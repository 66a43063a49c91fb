/* Reads a snapshot's graph straight into its final arrays.
 *
 * The totals give their sizes beforehand. The edges of the program come first, then those of the roots, then those of
 * the nodes, and each of these regions fills in order. Every node is discovered by an edge from a root or an earlier
 * node, so all are reachable without a further check. */
#include "formats/recording/snapshot_parts.h"

#define MAX_BYTES (UINT64_C(1) << 60)

typedef struct {
    uint32_t next;
    uint32_t end;
} edge_region;

typedef struct {
    hf_stored_snapshot *snapshot;
    hf_heap_graph *graph;
    edge_region current;
    edge_region other;
    bool in_root;
    bool with_waste;
    uint32_t discovered;
    uint32_t begun;
    uint64_t last_target;
    uint64_t next_field;
    uint32_t summed;
    uint64_t heap_blocks;
    uint64_t bytes[HF_SPACE_COUNT];
} graph_reader;

static void enter_region(graph_reader *reader, bool in_root)
{
    reader->next_field = 0;
    if (reader->in_root == in_root)
        return;
    edge_region left = reader->current;
    reader->current = reader->other;
    reader->other = left;
    reader->in_root = in_root;
}

static void read_node(graph_reader *reader, hf_cursor *cursor, uint64_t shape_number)
{
    hf_heap_graph *graph = reader->graph;
    if (HF_UNLIKELY(reader->begun == reader->discovered || shape_number >= graph->shapes.count)) {
        hf_cursor_fail(cursor, "a block has no shape, or nothing points to it");
        return;
    }
    enter_region(reader, false);
    hf_node_id node = reader->snapshot->totals.roots + ++reader->begun;
    graph->shape[node] = (uint32_t)shape_number;
    graph->first_edge[node] = reader->current.next;
}

/* Adds the nodes that have been read since the last time to the sums. */
static void sum_nodes(graph_reader *reader, hf_cursor *cursor)
{
    const hf_heap_graph *graph = reader->graph;
    const uint32_t *shapes = graph->shape + reader->snapshot->totals.roots + 1;
    uint64_t heap_blocks = 0;
    uint64_t heap_bytes = reader->bytes[HF_SPACE_HEAP];
    bool is_too_large = false;
    for (uint32_t index = reader->summed, end = reader->begun; index < end; index++) {
        const hf_shape *shape = &graph->shapes.items[shapes[index]];
        if (HF_UNLIKELY(shape->space != HF_SPACE_HEAP)) {
            reader->bytes[shape->space] += shape->bytes;
            is_too_large |= reader->bytes[shape->space] >= MAX_BYTES;
            continue;
        }
        heap_blocks++;
        heap_bytes += shape->bytes;
        is_too_large |= heap_bytes >= MAX_BYTES;
    }
    reader->summed = reader->begun;
    reader->heap_blocks += heap_blocks;
    reader->bytes[HF_SPACE_HEAP] = heap_bytes;
    if (is_too_large)
        hf_cursor_fail(cursor, "the blocks are larger than any memory");
}

static void add_edge(graph_reader *reader, hf_cursor *cursor, uint64_t skipped, uint64_t target)
{
    hf_heap_graph *graph = reader->graph;
    if (HF_UNLIKELY(reader->current.next == reader->current.end || target - 1 >= reader->discovered ||
                    graph->roots.count == 0)) {
        hf_cursor_fail(cursor, "a pointer lacks one of its ends");
        return;
    }
    uint64_t field = HF_MIN(reader->next_field + skipped, UINT32_MAX);
    reader->next_field = field + 1;
    if (graph->edge_field)
        graph->edge_field[reader->current.next] = (uint32_t)field;
    graph->edges[reader->current.next++] = reader->snapshot->totals.roots + (uint32_t)target;
}

static hf_error *read_text(graph_reader *reader, hf_cursor *body, hf_string_id *text_out)
{
    return hf_code_intern_name(&reader->snapshot->recording->source->profile.code, hf_cursor_string(body), text_out);
}

static hf_location_id read_location(const graph_reader *reader, hf_cursor *body)
{
    return hf_code_reader_location(&reader->snapshot->code, hf_cursor_varint(body));
}

/* The first release told its kinds apart by their types alone. */
static hf_outside_kind kind_of_type(const char *type)
{
    if (strcmp(type, "bigarray data") == 0)
        return HF_OUTSIDE_BIGARRAY;
    return strcmp(type, "mapped file") == 0 ? HF_OUTSIDE_MAPPED_FILE : HF_OUTSIDE_BUFFER;
}

static hf_outside_part read_outside_part(const graph_reader *reader, hf_cursor *body, const hf_shape *shape)
{
    const hf_code *code = &reader->snapshot->recording->source->profile.code;
    if (!hf_cursor_remaining(body))
        return (hf_outside_part){kind_of_type(hf_code_name(code, shape->type)), shape->bytes};

    uint64_t kind = hf_cursor_varint(body);
    hf_outside_part part = {kind < HF_OUTSIDE_KIND_COUNT ? (hf_outside_kind)kind : HF_OUTSIDE_BUFFER};
    part.used_bytes = hf_cursor_varint_below(body, kind == HF_OUTSIDE_PINNED ? UINT32_MAX : shape->bytes + 1);
    part.sampled_bytes = hf_cursor_varint_below(body, shape->bytes + 1);
    return part;
}

static hf_error *read_shape(graph_reader *reader, hf_cursor *body)
{
    hf_shape shape = {0};
    shape.bytes = hf_cursor_varint_below(body, MAX_BYTES);
    shape.space = (hf_space)hf_cursor_varint_below(body, HF_SPACE_COUNT);
    HF_TRY(read_text(reader, body, &shape.type));
    shape.location = read_location(reader, body);
    shape.tag = (uint32_t)hf_cursor_varint_below(body, UINT64_C(1) << 32);
    if (hf_cursor_remaining(body))
        HF_TRY(read_text(reader, body, &shape.cell));
    uint64_t form = hf_cursor_remaining(body) ? hf_cursor_varint(body) : HF_FORM_NONE;
    shape.form = form < HF_STORED_FORM_COUNT ? (hf_form)form : HF_FORM_PLAIN;
    if (shape.space == HF_SPACE_OUTSIDE)
        shape.outside = read_outside_part(reader, body, &shape);
    return hf_vector_push(&reader->graph->shapes, shape);
}

static hf_error *read_root(graph_reader *reader, hf_cursor *body)
{
    hf_heap_graph *graph = reader->graph;
    if (graph->roots.count == reader->snapshot->totals.roots) {
        hf_cursor_fail(body, "there are more roots than the totals say");
        return NULL;
    }

    /* A kind from a later version still holds its blocks. */
    uint64_t kind = hf_cursor_varint(body);
    hf_root root = {.kind = kind < HF_ROOT_KIND_COUNT ? (hf_root_kind)kind : HF_ROOT_RUNTIME};
    HF_TRY(read_text(reader, body, &root.name));
    root.slot = (int32_t)hf_cursor_varint_below(body, INT32_MAX) - 1;
    root.location = read_location(reader, body);
    HF_TRY(read_text(reader, body, &root.thread));
    HF_TRY(hf_vector_push(&graph->roots, root));

    enter_region(reader, true);
    graph->first_edge[graph->roots.count] = reader->current.next;
    return NULL;
}

static hf_error *read_weak_edge(graph_reader *reader, hf_cursor *body)
{
    hf_edge edge;
    edge.from = hf_stored_snapshot_node(reader->snapshot, body, reader->discovered);
    edge.to = hf_stored_snapshot_node(reader->snapshot, body, reader->discovered);
    return hf_vector_push(&reader->graph->weak_edges, edge);
}

static hf_error *read_waste(graph_reader *reader, hf_cursor *body)
{
    const hf_snapshot_totals *totals = &reader->snapshot->totals;
    uint64_t kind = hf_cursor_varint(body);
    uint64_t bytes = hf_cursor_varint_below(body, totals->heap_bytes + 1);
    if (reader->in_root || reader->begun == 0 || reader->begun > totals->nodes)
        hf_cursor_fail(body, "waste belongs to no node");
    if (body->problem || kind >= HF_STORED_WASTE_KIND_COUNT)
        return NULL;
    hf_waste waste = {totals->roots + reader->begun, (hf_waste_kind)kind, bytes};
    if (kind == HF_WASTE_DUPLICATE_STRING && hf_cursor_remaining(body))
        waste.original = waste.node - (uint32_t)hf_cursor_varint_below(body, reader->begun);
    return hf_vector_push(&reader->graph->waste, waste);
}

static hf_error *read_weak_slots(graph_reader *reader, hf_cursor *body)
{
    hf_weak_slots weak;
    weak.node = hf_stored_snapshot_node(reader->snapshot, body, reader->discovered);
    weak.slots = (uint32_t)hf_cursor_varint_below(body, UINT64_C(1) << 32);
    weak.used = (uint32_t)hf_cursor_varint_below(body, (uint64_t)weak.slots + 1);
    return hf_vector_push(&reader->graph->weak_slots, weak);
}

static hf_error *read_static_fields(graph_reader *reader, hf_cursor *body)
{
    hf_static_fields found = {reader->snapshot->totals.roots + reader->begun};
    found.fields = (uint32_t)hf_cursor_varint_below(body, UINT64_C(1) << 32);
    if (reader->in_root || reader->begun == 0)
        hf_cursor_fail(body, "static fields belong to no node");
    return body->problem ? NULL : hf_vector_push(&reader->graph->static_fields, found);
}

static void read_reshape(graph_reader *reader, hf_cursor *body)
{
    hf_heap_graph *graph = reader->graph;
    hf_node_id node = hf_stored_snapshot_node(reader->snapshot, body, reader->begun);
    uint32_t number = (uint32_t)hf_cursor_varint_below(body, graph->shapes.count);
    if (body->problem)
        return;
    const hf_shape *old = hf_node_shape(graph, node);
    const hf_shape *shape = &graph->shapes.items[number];
    uint64_t *bytes = &reader->bytes[HF_SPACE_OUTSIDE];
    *bytes += shape->bytes - old->bytes;
    if (old->space != HF_SPACE_OUTSIDE || shape->space != HF_SPACE_OUTSIDE || *bytes >= MAX_BYTES)
        hf_cursor_fail(body, "a block is given an impossible shape");
    graph->shape[node] = number;
}

static void read_note(const graph_reader *reader, hf_cursor *body)
{
    hf_source *source = reader->snapshot->recording->source;
    hf_slice text = hf_cursor_string(body);
    if (!body->problem) {
        hf_warn(source->warnings, "%s: in the snapshot \"%s\", %.*s", source->name,
                hf_code_name(&source->profile.code, reader->snapshot->totals.name), (int)text.length, text.text);
    }
}

static hf_error *read_sized(graph_reader *reader, hf_cursor *cursor, uint64_t kind)
{
    hf_cursor body = hf_cursor_part(cursor, hf_cursor_varint(cursor));
    if (kind == HF_SIZED_SHAPE)
        HF_TRY(read_shape(reader, &body));
    else if (kind == HF_SIZED_ROOT)
        HF_TRY(read_root(reader, &body));
    else if (kind == HF_SIZED_RESUME_ROOT)
        enter_region(reader, true);
    else if (kind == HF_SIZED_WEAK_EDGE)
        HF_TRY(read_weak_edge(reader, &body));
    else if (kind == HF_SIZED_NOTE)
        read_note(reader, &body);
    else if (kind == HF_SIZED_RESHAPE)
        read_reshape(reader, &body);
    else if (kind == HF_SIZED_WASTE && reader->with_waste)
        HF_TRY(read_waste(reader, &body));
    else if (kind == HF_SIZED_WEAK_SLOTS && reader->with_waste)
        HF_TRY(read_weak_slots(reader, &body));
    else if (kind == HF_SIZED_STATIC_FIELDS && reader->graph->edge_field)
        HF_TRY(read_static_fields(reader, &body));
    return hf_cursor_error(&body);
}

/* Reads short records of nodes and new edges, which are nearly all of a tree, until it meets another or one that is
 * wrong. No branch asks which of the two a record is: each is written as both, and a later one overwrites the mistake.
 */
static void read_plain_records(graph_reader *reader, hf_cursor *cursor)
{
    hf_heap_graph *graph = reader->graph;
    const uint32_t roots = reader->snapshot->totals.roots;
    uint32_t *const shapes = graph->shape;
    uint32_t *const first_edge = graph->first_edge;
    hf_node_id *const edges = graph->edges;
    uint32_t *const fields = graph->edge_field ? graph->edge_field : edges;
    const size_t shape_count = graph->shapes.count;

    size_t node = (size_t)roots + reader->begun + 1;
    size_t edge = reader->current.next;
    const size_t edge_to_target = (size_t)roots + reader->discovered + 1 - edge;
    uint64_t field = reader->next_field;
    size_t records = HF_MIN(hf_cursor_remaining(cursor) / 2, reader->current.end - edge);
    records = HF_MIN(records, (size_t)reader->snapshot->totals.nodes - reader->discovered);
    if (reader->in_root || field + (uint64_t)records * (1U << 14) > UINT32_MAX)
        return;

    const uint8_t *next = cursor->next;
    for (; records > 0; records--) {
        size_t record = next[0];
        size_t length = 1;
        if (record >= 0x80) {
            record += ((size_t)next[1] - 1) << 7;
            length = 2;
        }
        size_t argument = record >> HF_GRAPH_OPERATION_BITS;
        size_t is_edge = record & HF_GRAPH_NEW_EDGE;
        size_t if_node = is_edge - 1;
        if (HF_UNLIKELY(record & (1U << 14 | HF_GRAPH_OLD_EDGE) || (argument & if_node) >= shape_count ||
                        (node & if_node) >= edge + edge_to_target))
            break;
        next += length;
        shapes[node] = (uint32_t)argument;
        first_edge[node] = (uint32_t)edge;
        fields[edge] = (uint32_t)(field + argument);
        edges[edge] = (uint32_t)(edge + edge_to_target);
        field = (field + argument + 1) & ~if_node;
        node -= if_node;
        edge += is_edge;
    }
    cursor->next = next;
    reader->begun = (uint32_t)(node - roots - 1);
    reader->discovered += (uint32_t)edge - reader->current.next;
    reader->current.next = (uint32_t)edge;
    reader->next_field = field;
}

static hf_error *read_chunk(graph_reader *reader, hf_cursor cursor)
{
    while (hf_cursor_remaining(&cursor)) {
        uint64_t record = hf_cursor_varint(&cursor);
        uint64_t argument = record >> HF_GRAPH_OPERATION_BITS;
        unsigned operation = record % (1U << HF_GRAPH_OPERATION_BITS);
        if (operation == HF_GRAPH_NODE) {
            read_node(reader, &cursor, argument);
            read_plain_records(reader, &cursor);
        } else if (operation == HF_GRAPH_NEW_EDGE) {
            uint64_t target = (uint64_t)reader->discovered + 1;
            reader->discovered += target <= reader->snapshot->totals.nodes;
            add_edge(reader, &cursor, argument, target);
        } else if (operation == HF_GRAPH_OLD_EDGE) {
            reader->last_target += (uint64_t)hf_cursor_signed_varint(&cursor);
            add_edge(reader, &cursor, argument, reader->last_target);
        } else {
            HF_TRY(read_sized(reader, &cursor, argument));
        }
    }
    sum_nodes(reader, &cursor);
    return hf_cursor_error(&cursor);
}

static hf_error *allocate_graph(const hf_snapshot_totals *totals, bool with_fields, hf_shelf *shelf,
                                hf_heap_graph *graph)
{
    uint32_t edge_count = totals->roots + totals->root_edges + totals->node_edges;
    graph->node_count = 1 + totals->roots + totals->nodes;
    if (!hf_shelf_array_new(shelf, &graph->shape, graph->node_count) ||
        !hf_shelf_array_new(shelf, &graph->first_edge, (size_t)graph->node_count + 1) ||
        !hf_shelf_array_new(shelf, &graph->edges, edge_count) ||
        (with_fields && !hf_shelf_array_new(shelf, &graph->edge_field, edge_count)))
        return &hf_out_of_memory;

    graph->first_edge[graph->node_count] = edge_count;
    for (uint32_t root = 0; root < totals->roots; root++)
        graph->edges[root] = root + 1;
    return hf_vector_push(&graph->shapes, (hf_shape){.space = HF_SPACE_NONE});
}

static bool agrees_with_totals(const graph_reader *reader)
{
    const hf_snapshot_totals *totals = &reader->snapshot->totals;
    return reader->graph->roots.count == totals->roots && reader->begun == totals->nodes &&
           reader->current.next == reader->current.end && reader->other.next == reader->other.end &&
           reader->heap_blocks == totals->heap_blocks && reader->bytes[HF_SPACE_HEAP] == totals->heap_bytes;
}

static void sum_outside(hf_heap_graph *graph)
{
    for (hf_node_id node = 0; node < graph->node_count; node++) {
        const hf_shape *shape = hf_node_shape(graph, node);
        if (shape->space == HF_SPACE_OUTSIDE)
            hf_outside_total_add(&graph->outside[shape->outside.kind], shape);
    }
}

hf_error *hf_stored_snapshot_read_graph(hf_stored_snapshot *snapshot, unsigned parts, hf_heap_graph *graph)
{
    const hf_snapshot_totals *totals = &snapshot->totals;
    HF_TRY(allocate_graph(totals, parts & HF_GRAPH_FIELDS, snapshot->recording->source->shelf, graph));

    uint32_t first_node_edge = totals->roots + totals->root_edges;
    graph_reader reader = {
        .snapshot = snapshot,
        .graph = graph,
        .current = {totals->roots, first_node_edge},
        .other = {first_node_edge, first_node_edge + totals->node_edges},
        .in_root = true,
        .with_waste = parts & HF_GRAPH_WASTE,
    };
    for (size_t index = 0; index < snapshot->graph_chunks.count; index++) {
        const hf_chunk_entry *chunk = &snapshot->graph_chunks.items[index];
        hf_cursor payload;
        HF_TRY(hf_recording_load(snapshot->recording, chunk, &snapshot->storage, &payload));
        HF_TRY(read_chunk(&reader, payload));
    }
    if (!agrees_with_totals(&reader))
        return hf_error_create(HF_ERROR_DAMAGED, "its graph differs from its totals");
    sum_outside(graph);
    return NULL;
}
