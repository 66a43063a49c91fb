/* Reads a snapshot's contents beside a graph that is loaded. Every record is checked here, so that looking a value up
 * cannot fail. */
#include "formats/recording/snapshot_parts.h"

typedef struct {
    hf_code *code;
    const hf_heap_graph *graph;
    hf_heap_contents *contents;
    uint64_t last_node;         /* as the file numbers them */
    uint64_t constants_needed;  /* by the fields so far */
    bool constant_lacks_record; /* the latest */
    bool has_ended;
} contents_reader;

static void check_fields(contents_reader *reader, hf_cursor *body, uint64_t words)
{
    for (uint64_t next_field = 0; hf_cursor_remaining(body);) {
        uint64_t head = hf_cursor_varint_below(body, UINT32_MAX);
        uint64_t number = head & 1 ? hf_cursor_varint_below(body, UINT32_MAX) : hf_cursor_varint(body);
        next_field += (head >> 1) + 1;
        if (next_field > words)
            hf_cursor_fail(body, "a value lies outside its block");
        if (head & 1)
            reader->constants_needed = HF_MAX(reader->constants_needed, number + 1);
    }
}

static bool suits_kind(const contents_reader *reader, hf_contents_kind kind, uint64_t length, uint64_t kept)
{
    if (kind == HF_CONTENTS_DATA)
        return kept <= length;
    unsigned bits = kind == HF_CONTENTS_INT32 ? 32 : kind == HF_CONTENTS_INT64 ? 64 : reader->graph->word_size;
    return kept == length && length == bits / 8;
}

static void check_data(const contents_reader *reader, hf_cursor *body, hf_contents_kind kind, uint64_t words)
{
    uint64_t length = hf_cursor_varint(body);
    if (length > words * (reader->graph->word_size / 8) || !suits_kind(reader, kind, length, hf_cursor_remaining(body)))
        hf_cursor_fail(body, "a value does not fit its block");
}

static hf_error *add_record(contents_reader *reader, hf_cursor *body, hf_contents_kind kind, uint64_t words,
                            hf_contents_records *records, uint32_t number)
{
    hf_contents_record record = {kind, body->next, hf_cursor_remaining(body)};
    if (record.length > HF_CONTENTS_MAX_BODY_BYTES)
        hf_cursor_fail(body, "a record is too long");
    if (kind == HF_CONTENTS_FIELDS)
        check_fields(reader, body, words);
    else
        check_data(reader, body, kind, words);
    return body->problem ? NULL : hf_contents_records_add(records, number, record);
}

static hf_error *read_of_node(contents_reader *reader, hf_cursor *body, hf_contents_kind kind)
{
    const hf_heap_graph *graph = reader->graph;
    hf_node_id node = (hf_node_id)(graph->roots.count + reader->last_node);
    uint64_t words = hf_shape_words(graph, hf_node_shape(graph, node));
    return add_record(reader, body, kind, words, &reader->contents->of_nodes, node);
}

static hf_error *read_of_constant(contents_reader *reader, hf_cursor *body, hf_contents_kind kind)
{
    hf_heap_contents *contents = reader->contents;
    if (!reader->constant_lacks_record) {
        hf_cursor_fail(body, "a value belongs to no block");
        return NULL;
    }
    reader->constant_lacks_record = false;
    uint32_t number = (uint32_t)contents->constants.count - 1;
    return add_record(reader, body, kind, contents->constants.items[number].words, &contents->of_constants, number);
}

static hf_error *read_constant(contents_reader *reader, hf_cursor *body)
{
    hf_constant constant = {0};
    constant.tag = (uint32_t)hf_cursor_varint_below(body, UINT64_C(1) << 32);
    constant.words = hf_cursor_varint_below(body, UINT32_MAX);
    HF_TRY(hf_code_intern_name(reader->code, hf_cursor_string(body), &constant.type));
    if (reader->contents->constants.count == UINT32_MAX)
        hf_cursor_fail(body, "there are too many constants");
    reader->constant_lacks_record = true;
    return hf_vector_push(&reader->contents->constants, constant);
}

static void read_end(contents_reader *reader, hf_cursor *body)
{
    uint64_t count = hf_cursor_varint(body);
    if (count != reader->contents->constants.count || count < reader->constants_needed)
        hf_cursor_fail(body, "a constant is missing");
    reader->has_ended = true;
}

static hf_error *read_record(contents_reader *reader, hf_cursor *cursor)
{
    uint64_t head = hf_cursor_varint(cursor);
    hf_cursor body = hf_cursor_part(cursor, hf_cursor_varint(cursor));
    uint64_t step = head >> HF_CONTENTS_KIND_BITS;
    unsigned kind = head % (1U << HF_CONTENTS_KIND_BITS);
    reader->last_node += step;
    if (reader->graph->roots.count + reader->last_node >= reader->graph->node_count)
        hf_cursor_fail(&body, "a block that does not exist is named");
    else if (reader->has_ended)
        hf_cursor_fail(&body, "a record follows the last");
    else if (kind < HF_CONTENTS_KIND_COUNT)
        HF_TRY((step > 0 ? read_of_node : read_of_constant)(reader, &body, (hf_contents_kind)kind));
    else if (kind == HF_CONTENTS_CONSTANT)
        HF_TRY(read_constant(reader, &body));
    else if (kind == HF_CONTENTS_END)
        read_end(reader, &body);
    return hf_cursor_error(&body);
}

static hf_error *name_integers(const contents_reader *reader)
{
    hf_string_id *types = reader->contents->types;
    HF_TRY(hf_code_intern_name(reader->code, hf_slice_of("int32"), &types[HF_CONTENTS_INT32]));
    HF_TRY(hf_code_intern_name(reader->code, hf_slice_of("int64"), &types[HF_CONTENTS_INT64]));
    return hf_code_intern_name(reader->code, hf_slice_of("nativeint"), &types[HF_CONTENTS_NATIVEINT]);
}

hf_error *hf_stored_snapshot_read_contents(hf_stored_snapshot *snapshot, hf_chunk_run chunks, hf_heap_graph *graph)
{
    contents_reader reader = {&snapshot->recording->source->profile.code, graph, &graph->contents};
    for (size_t index = 0; index < chunks.count && chunks.items[index].sequence == index; index++) {
        hf_cursor payload;
        HF_TRY(hf_recording_load(snapshot->recording, &chunks.items[index], &snapshot->storage, &payload));
        while (hf_cursor_remaining(&payload))
            HF_TRY(read_record(&reader, &payload));
        HF_TRY(hf_cursor_error(&payload));
    }
    if (!reader.has_ended)
        return hf_error_create(HF_ERROR_DAMAGED, "some of their chunks are missing or repeated");
    return name_integers(&reader);
}
