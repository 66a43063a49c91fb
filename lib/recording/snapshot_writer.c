#include "recording/snapshot_writer.h"

enum {
    /* A chunk is written once it is full, so its buffer has room for the longest record beyond that. */
    LONGEST_RECORD_BYTES = 3 * HF_MAX_NAME_BYTES,
    MAX_SHORT_TEXT_BYTES = 500,
};

static void append_text(hf_buffer *buffer, const char *text)
{
    hf_buffer_string(buffer, text, text ? HF_MIN(strlen(text), (size_t)HF_MAX_NAME_BYTES) : 0);
}

static void append_name(const hf_snapshot_writer *writer, hf_buffer *buffer)
{
    hf_slice name = writer->description.name;
    hf_buffer_string(buffer, name.text, HF_MIN(name.length, (size_t)HF_MAX_NAME_BYTES));
}

static void write_chunk(hf_snapshot_writer *writer, hf_buffer *chunk, uint16_t type, uint32_t sequence)
{
    writer->failed =
        writer->failed || !hf_chunk_finish(chunk, &writer->output, type, writer->description.time, sequence);
    hf_chunk_begin(chunk);
}

static void note_error(hf_snapshot_writer *writer, hf_error *error)
{
    writer->failed |= error != NULL;
    hf_error_destroy(error);
}

static bool is_too_large(const hf_snapshot_writer *writer)
{
    return writer->edges + writer->roots > HF_SNAPSHOT_MAX_COUNT;
}

static hf_error *failure(const hf_snapshot_writer *writer)
{
    if (is_too_large(writer))
        return hf_error_create(HF_ERROR_LIMIT, "the heap has more than 4 billion pointers");
    return writer->failed ? hf_error_create(HF_ERROR_SYSTEM, "memory ran out, or the file could not be written") : NULL;
}

hf_error *hf_snapshot_writer_init(hf_snapshot_writer *writer, hf_chunk_output output, hf_code_resolver resolver,
                                  hf_snapshot_description description)
{
    *writer = (hf_snapshot_writer){.output = output, .description = description, .code = {.resolver = resolver}};
    HF_TRY(hf_vector_extend(&writer->tallies, 1));
    if (!hf_buffer_room(&writer->graph, HF_SNAPSHOT_CHUNK_BYTES + LONGEST_RECORD_BYTES))
        return &hf_out_of_memory;

    hf_chunk_begin(&writer->samples);
    hf_chunk_begin(&writer->graph);
    append_name(writer, &writer->graph);
    write_chunk(writer, &writer->graph, HF_CHUNK_SNAPSHOT_BEGIN, 0);
    return failure(writer);
}

void hf_snapshot_writer_deinit(hf_snapshot_writer *writer)
{
    hf_buffer_deinit(&writer->graph);
    hf_buffer_deinit(&writer->body);
    hf_buffer_deinit(&writer->samples);
    hf_vector_deinit(&writer->tallies);
    hf_code_writer_deinit(&writer->code);
    hf_strings_deinit(&writer->shapes);
}

static void flush_code(hf_snapshot_writer *writer)
{
    writer->failed = writer->failed || !hf_code_writer_flush(&writer->code, &writer->output, HF_CHUNK_SNAPSHOT_CODE,
                                                             writer->description.time);
}

void hf_snapshot_writer_flush(hf_snapshot_writer *writer)
{
    writer->failed |= is_too_large(writer);
    write_chunk(writer, &writer->graph, HF_CHUNK_SNAPSHOT_GRAPH, writer->graph_chunks++);
}

uint32_t hf_snapshot_writer_location(hf_snapshot_writer *writer, uintptr_t key)
{
    uint32_t number = hf_code_writer_number(&writer->code, key);
    writer->failed |= number == 0;
    if (writer->code.chunk.length >= HF_SNAPSHOT_CHUNK_BYTES)
        flush_code(writer);
    return number;
}

/* Writes `body` as a record, and empties it. */
static void write_sized(hf_snapshot_writer *writer, unsigned kind)
{
    writer->failed |= writer->body.failed;
    hf_snapshot_writer_record(writer, HF_GRAPH_SIZED, kind);
    hf_snapshot_writer_varint(writer, writer->body.length);
    hf_buffer_append(&writer->graph, writer->body.bytes, writer->body.length);
    writer->body.length = 0;
}

uint32_t hf_snapshot_writer_shape(hf_snapshot_writer *writer, const hf_snapshot_shape *shape)
{
    hf_buffer *body = &writer->body;
    hf_buffer_varint(body, shape->bytes);
    hf_buffer_varint(body, shape->space);
    append_text(body, shape->type);
    hf_buffer_varint(body, shape->location);
    hf_buffer_varint(body, shape->tag);
    bool has_kind = shape->outside.kind != HF_OUTSIDE_BUFFER;
    if (shape->cell || shape->form || has_kind)
        append_text(body, shape->cell);
    if (shape->form || has_kind)
        hf_buffer_varint(body, shape->form);
    if (has_kind) {
        hf_buffer_varint(body, shape->outside.kind);
        hf_buffer_varint(body, shape->outside.used_bytes);
        hf_buffer_varint(body, shape->outside.sampled_bytes);
    }

    hf_string_id number = 0;
    note_error(writer, hf_buffer_error(body));
    note_error(writer, hf_strings_intern(&writer->shapes, body->bytes, body->length, &number));
    if (number == writer->tallies.count) {
        note_error(writer, hf_vector_push(&writer->tallies, (hf_shape_tally){shape->bytes, shape->space, 0}));
        write_sized(writer, HF_SIZED_SHAPE);
    }
    body->length = 0;
    return writer->failed ? 0 : number;
}

void hf_snapshot_writer_leave_root(hf_snapshot_writer *writer)
{
    if (writer->in_root)
        writer->root_edges += writer->edges - writer->edges_before_root;
    writer->in_root = false;
}

static void enter_root(hf_snapshot_writer *writer, unsigned kind)
{
    hf_snapshot_writer_leave_root(writer);
    write_sized(writer, kind);
    writer->in_root = true;
    writer->edges_before_root = writer->edges;
    writer->next_field = 0;
}

void hf_snapshot_writer_root(hf_snapshot_writer *writer, const hf_snapshot_root *root)
{
    hf_buffer_varint(&writer->body, root->kind);
    append_text(&writer->body, root->name);
    hf_buffer_varint(&writer->body, (uint64_t)((int64_t)root->slot + 1));
    hf_buffer_varint(&writer->body, root->location);
    append_text(&writer->body, root->thread);
    writer->roots++;
    enter_root(writer, HF_SIZED_ROOT);
}

void hf_snapshot_writer_resume_root(hf_snapshot_writer *writer)
{
    enter_root(writer, HF_SIZED_RESUME_ROOT);
}

void hf_snapshot_writer_weak_edge(hf_snapshot_writer *writer, uint32_t from, uint32_t to)
{
    hf_buffer_varint(&writer->body, from);
    hf_buffer_varint(&writer->body, to);
    write_sized(writer, HF_SIZED_WEAK_EDGE);
}

void hf_snapshot_writer_waste(hf_snapshot_writer *writer, hf_waste_kind kind, uint64_t bytes)
{
    hf_buffer_varint(&writer->body, kind);
    hf_buffer_varint(&writer->body, bytes);
    write_sized(writer, HF_SIZED_WASTE);
}

void hf_snapshot_writer_duplicate(hf_snapshot_writer *writer, uint64_t bytes, uint32_t nodes_since_original)
{
    hf_buffer_varint(&writer->body, HF_WASTE_DUPLICATE_STRING);
    hf_buffer_varint(&writer->body, bytes);
    hf_buffer_varint(&writer->body, nodes_since_original);
    write_sized(writer, HF_SIZED_WASTE);
}

void hf_snapshot_writer_weak_slots(hf_snapshot_writer *writer, hf_weak_slots weak)
{
    hf_buffer_varint(&writer->body, weak.node);
    hf_buffer_varint(&writer->body, weak.slots);
    hf_buffer_varint(&writer->body, weak.used);
    write_sized(writer, HF_SIZED_WEAK_SLOTS);
}

void hf_snapshot_writer_reshape(hf_snapshot_writer *writer, uint32_t node, uint32_t old_shape, uint32_t new_shape)
{
    writer->tallies.items[old_shape].nodes--;
    writer->tallies.items[new_shape].nodes++;
    hf_buffer_varint(&writer->body, node);
    hf_buffer_varint(&writer->body, new_shape);
    write_sized(writer, HF_SIZED_RESHAPE);
}

void hf_snapshot_writer_static_fields(hf_snapshot_writer *writer, uint32_t fields)
{
    hf_snapshot_writer_record(writer, HF_GRAPH_SIZED, HF_SIZED_STATIC_FIELDS);
    uint8_t *length = writer->graph.bytes + writer->graph.length++;
    hf_snapshot_writer_varint(writer, fields);
    *length = (uint8_t)(writer->graph.bytes + writer->graph.length - length - 1);
}

void hf_snapshot_writer_note(hf_snapshot_writer *writer, const char *text)
{
    append_text(&writer->body, text);
    write_sized(writer, HF_SIZED_NOTE);
}

static hf_buffer *begin_sample_record(hf_snapshot_writer *writer, uint8_t kind)
{
    if (writer->samples.length >= HF_SNAPSHOT_CHUNK_BYTES)
        write_chunk(writer, &writer->samples, HF_CHUNK_SNAPSHOT_SAMPLES, writer->sample_chunks++);
    hf_buffer_u8(&writer->samples, kind);
    return &writer->samples;
}

void hf_snapshot_writer_allocation_sample(hf_snapshot_writer *writer, uint32_t node, uint64_t id)
{
    hf_buffer *record = begin_sample_record(writer, HF_SAMPLE_BY_ALLOCATION);
    hf_buffer_varint(record, node);
    hf_buffer_signed_varint(record, (int64_t)(id - writer->last_allocation));
    writer->last_allocation = id;
}

void hf_snapshot_writer_c_sample(hf_snapshot_writer *writer, uint32_t node, uint64_t id)
{
    uint8_t body[2 * HF_VARINT_MAX_BYTES];
    const uint8_t *end = hf_store_varint(hf_store_varint(body, node), id);
    hf_buffer_string(begin_sample_record(writer, HF_SAMPLE_BY_C_ALLOCATION), (const char *)body, (size_t)(end - body));
}

uint32_t hf_snapshot_writer_stack(hf_snapshot_writer *writer, const uint32_t *locations, size_t depth)
{
    size_t kept = HF_MIN(depth, (size_t)HF_MAX_STACK_DEPTH);
    hf_buffer *record = begin_sample_record(writer, HF_SAMPLE_DEFINE_STACK);
    hf_buffer_varint(record, kept);
    for (size_t index = depth - kept; index < depth; index++)
        hf_buffer_varint(record, locations[index]);
    return writer->stacks++;
}

void hf_snapshot_writer_stack_sample(hf_snapshot_writer *writer, uint32_t node, uint32_t stack, uint32_t samples)
{
    hf_buffer *record = begin_sample_record(writer, HF_SAMPLE_BY_STACK);
    hf_buffer_varint(record, node);
    hf_buffer_varint(record, stack);
    hf_buffer_varint(record, samples);
}

static hf_shape_tally total_in(const hf_snapshot_writer *writer, hf_space space)
{
    hf_shape_tally total = {.space = space};
    for (size_t shape = 0; shape < writer->tallies.count; shape++) {
        const hf_shape_tally *tally = &writer->tallies.items[shape];
        total.nodes += tally->space == space ? tally->nodes : 0;
        total.bytes += tally->space == space ? tally->nodes * tally->bytes : 0;
    }
    return total;
}

uint64_t hf_snapshot_writer_live_bytes(const hf_snapshot_writer *writer)
{
    return total_in(writer, HF_SPACE_HEAP).bytes + total_in(writer, HF_SPACE_OUTSIDE).bytes;
}

static void write_end(hf_snapshot_writer *writer, const hf_memory_sizes *memory)
{
    const uint64_t numbers[] = {
        writer->description.word_size,
        writer->code.sequence,
        writer->graph_chunks,
        writer->sample_chunks,
        writer->roots,
        writer->discovered,
        writer->root_edges,
        writer->edges - writer->root_edges,
        total_in(writer, HF_SPACE_HEAP).nodes,
        total_in(writer, HF_SPACE_HEAP).bytes,
        memory->resident,
        memory->major_heap,
        memory->major_free,
        memory->minor_heaps,
        memory->live_in_minor_heaps,
        memory->stacks,
        memory->mapped_files,
        memory->recorder,
    };
    append_name(writer, &writer->graph);
    hf_buffer_f64(&writer->graph, writer->description.sample_rate);
    for (size_t index = 0; index < HF_COUNT(numbers); index++)
        hf_buffer_varint(&writer->graph, numbers[index]);
    write_chunk(writer, &writer->graph, HF_CHUNK_SNAPSHOT_END, 0);
}

hf_error *hf_snapshot_writer_finish(hf_snapshot_writer *writer, const hf_memory_sizes *memory)
{
    hf_snapshot_writer_leave_root(writer);
    flush_code(writer);
    hf_snapshot_writer_flush(writer);
    if (writer->samples.failed || writer->samples.length > HF_CHUNK_HEADER_BYTES)
        write_chunk(writer, &writer->samples, HF_CHUNK_SNAPSHOT_SAMPLES, writer->sample_chunks++);
    write_end(writer, memory);
    return failure(writer);
}

static uint8_t *store_short_text(uint8_t *bytes, hf_slice text)
{
    size_t length = HF_MIN(text.length, (size_t)MAX_SHORT_TEXT_BYTES);
    bytes = hf_store_varint(bytes, length);
    for (size_t index = 0; index < length; index++)
        *bytes++ = (uint8_t)text.text[index];
    return bytes;
}

void hf_snapshot_abandon(hf_chunk_output output, hf_snapshot_description description, const char *reason)
{
    uint8_t bytes[HF_CHUNK_HEADER_BYTES + 2 * (HF_VARINT_MAX_BYTES + MAX_SHORT_TEXT_BYTES)];
    uint8_t *end = store_short_text(bytes + HF_CHUNK_HEADER_BYTES, description.name);
    end = store_short_text(end, hf_slice_of(reason));
    hf_buffer chunk = {bytes, (size_t)(end - bytes), sizeof bytes, false};
    hf_chunk_finish(&chunk, &output, HF_CHUNK_SNAPSHOT_ABANDONED, description.time, 0);
}
