/* Random values go through the writer and the reader of contents, whole and damaged. */
#include "unit.h"

#include "formats/format.h"
#include "model/values.h"
#include "recording/contents_writer.h"
#include "recording/event_writer.h"

enum {
    TIME = 1000,
    ROOTS = 1,
    CONSTANTS = 20,
    WIDE_WORDS = HF_KEPT_FIELDS + 3,
};

/* Node N points to the next from its field 0. All else about a block follows from its number, which for a constant is
 * its address. */
typedef enum {
    NOTHING,
    FIELDS,
    STRING,
    FLOATS,
    INT32,
    FORM_COUNT,
} form;

static uint64_t random_of(uint64_t block, uint64_t part)
{
    uint64_t state = block << 20 | part;
    return unit_random(&state);
}

static form form_of(uint64_t block)
{
    return (form)(random_of(block, 1000) % FORM_COUNT);
}

static uint64_t words_of(uint64_t block)
{
    return block % 50 == 49 ? WIDE_WORDS : 2 + random_of(block, 1001) % 12;
}

/* A constant is given by its address. */
static hf_value field_of(uint64_t block, uint64_t field)
{
    uint64_t number = random_of(block, field);
    if (form_of(block) != FIELDS || field == 0 || field >= HF_MIN(words_of(block), HF_KEPT_FIELDS) || number % 3 == 0)
        return (hf_value){HF_VALUE_UNKNOWN};
    if (number % 3 == 1)
        return (hf_value){HF_VALUE_STATIC, (int64_t)(1 + number / 3 % CONSTANTS)};
    return (hf_value){HF_VALUE_IMMEDIATE, hf_unzigzag(number >> number % 64)};
}

typedef struct {
    uint64_t words[WIDE_WORDS];
    uint64_t length;
    size_t kept;
} data;

static data data_of(uint64_t block)
{
    data made = {.length = 4, .kept = 4};
    for (size_t index = 0; index < words_of(block); index++)
        made.words[index] = random_of(block, index);
    if (form_of(block) == STRING) {
        made.length = random_of(block, 1002) % (8 * words_of(block));
        made.kept = HF_MIN(made.length, HF_KEPT_STRING_BYTES);
    } else if (form_of(block) == FLOATS) {
        made.length = 8 * words_of(block);
        made.kept = HF_MIN(made.length, 8 * (size_t)HF_KEPT_FIELDS);
    }
    return made;
}

static void write_fields(hf_contents_writer *writer, uint32_t node, uint64_t block)
{
    hf_open_record record = hf_contents_writer_begin(writer, HF_CONTENTS_FIELDS, node);
    for (size_t field = 0; field < words_of(block); field++) {
        hf_value value = field_of(block, field);
        if (value.kind == HF_VALUE_IMMEDIATE)
            hf_open_record_immediate(&record, field, value.number);
        if (value.kind != HF_VALUE_STATIC)
            continue;
        uint32_t number = hf_contents_writer_find_constant(writer, (uintptr_t)value.number);
        hf_open_record_constant(&record, field,
                                number ? number : hf_contents_writer_add_constant(writer, (uintptr_t)value.number));
    }
    hf_contents_writer_end(writer, record);
}

static void write_block(hf_contents_writer *writer, uint32_t node, uint64_t block)
{
    data own = data_of(block);
    if (form_of(block) == STRING)
        hf_contents_writer_string(writer, node, own.words, own.length);
    else if (form_of(block) == FLOATS)
        hf_contents_writer_numbers(writer, HF_CONTENTS_DATA, node, own.words, own.length / 8, 8);
    else if (form_of(block) == INT32)
        hf_contents_writer_numbers(writer, HF_CONTENTS_INT32, node, own.words, 1, 4);
    else
        write_fields(writer, node, block);
}

static bool append(void *file, const uint8_t *chunk, uint32_t length)
{
    hf_buffer_append(file, chunk, length);
    return !hf_buffer_error(file);
}

static void write_graph(hf_chunk_output output, uint32_t node_count)
{
    hf_event_writer events;
    hf_event_writer_init(&events, output, (hf_code_resolver){0}, TIME, &(hf_process_description){.word_size = 64});
    hf_event_writer_end(&events, TIME);
    hf_event_writer_deinit(&events);

    hf_snapshot_writer writer;
    hf_snapshot_description description = {TIME, hf_slice_of("held"), 64};
    assert_ok(hf_snapshot_writer_init(&writer, output, (hf_code_resolver){0}, description));
    hf_snapshot_writer_root(&writer, &(hf_snapshot_root){HF_ROOT_GLOBAL, "Main", -1});
    for (uint32_t node = 1; node <= node_count; node++) {
        hf_snapshot_writer_new_edge(&writer, 0);
        hf_snapshot_shape shape = {8 * (words_of(node) + 1), HF_SPACE_HEAP, "cell"};
        hf_snapshot_writer_node(&writer, hf_snapshot_writer_shape(&writer, &shape));
    }
    assert_ok(hf_snapshot_writer_finish(&writer, &(hf_memory_sizes){0}));
    hf_snapshot_writer_deinit(&writer);
}

typedef struct {
    hf_buffer file;
    size_t contents_start; /* they come last */
} recording;

/* A constant's tag is its address. */
static recording make_recording(uint32_t node_count)
{
    recording made = {0};
    hf_chunk_output output = {append, &made.file, 7};
    write_graph(output, node_count);
    made.contents_start = made.file.length;

    hf_contents_writer writer;
    assert_ok(hf_contents_writer_init(&writer, output, TIME));
    for (uint32_t node = 1; node <= node_count; node++)
        write_block(&writer, node, node);
    for (uintptr_t address; (address = hf_contents_writer_next_constant(&writer));) {
        hf_contents_writer_begin_constant(&writer, (uint32_t)address, words_of(address), NULL);
        write_block(&writer, HF_LATEST_CONSTANT, address);
    }
    assert_ok(hf_contents_writer_finish(&writer));
    hf_contents_writer_deinit(&writer);
    return made;
}

typedef struct {
    hf_warnings warnings;
    hf_source *source;
    hf_heap_graph graph;
} reading;

static hf_error *read_file(const hf_buffer *file, unsigned parts, reading *read)
{
    hf_input *input;
    *read = (reading){0};
    HF_TRY(hf_input_over(file->bytes, file->length, &input));
    HF_TRY(hf_source_open_input("test", input, &read->warnings, &read->source));
    return read->source->load_snapshot(read->source, 0, HF_GRAPH_FIELDS | parts, &read->graph);
}

static void end_reading(reading *read)
{
    hf_heap_graph_deinit(&read->graph);
    hf_source_close(read->source);
    hf_warnings_deinit(&read->warnings);
}

static void assert_same_block(const reading *read, hf_value value, uint64_t block)
{
    hf_preview preview = hf_value_preview(&read->graph, value);
    assert_int_equal(preview.words, words_of(block));
    assert_int_equal(preview.has_data, form_of(block) > FIELDS);
    assert_string_equal(hf_code_name(&read->source->profile.code, preview.custom),
                        form_of(block) == INT32 ? "int32" : "");
    if (preview.has_data) {
        data expected = data_of(block);
        assert_int_equal(preview.data_length, expected.length);
        assert_int_equal(preview.data.length, expected.kept);
        assert_memory_equal(preview.data.text, expected.words, expected.kept);
    }
    for (uint64_t field = 1; field <= preview.words; field++) {
        hf_value found = hf_value_field(&read->graph, value, field);
        assert_int_equal(found.kind, field_of(block, field).kind);
        assert_int_equal(found.kind == HF_VALUE_STATIC ? hf_value_preview(&read->graph, found).tag : found.number,
                         field_of(block, field).number);
    }
}

static void assert_same_values(const reading *read)
{
    const hf_heap_graph *graph = &read->graph;
    assert_true(graph->has_contents);
    for (hf_node_id node = ROOTS + 1; node < graph->node_count; node++) {
        assert_same_block(read, hf_value_of_node(node), node - ROOTS);
        assert_int_equal(hf_value_field(graph, hf_value_of_node(node), 0).number, (node + 1) % graph->node_count);
    }
    assert_int_equal(graph->contents.constants.count, CONSTANTS);
    for (int64_t number = 0; number < CONSTANTS; number++) {
        hf_value constant = {HF_VALUE_STATIC, number};
        assert_same_block(read, constant, hf_value_preview(graph, constant).tag);
    }
}

static void values_come_back_as_written(void **state)
{
    (void)state;
    recording made = make_recording(20000);
    assert_true(made.file.length - made.contents_start > 2 * (size_t)HF_SNAPSHOT_CHUNK_BYTES);
    reading read;
    assert_ok(read_file(&made.file, HF_GRAPH_CONTENTS, &read));
    assert_same_values(&read);
    end_reading(&read);

    assert_ok(read_file(&made.file, 0, &read));
    assert_false(read.graph.has_contents);
    assert_int_equal(read.graph.contents.of_nodes.bytes.length, 0);
    assert_ok(read.source->load_contents(read.source, 0, &read.graph));
    assert_same_values(&read);
    end_reading(&read);
    hf_buffer_deinit(&made.file);
}

static void assert_left_out(const reading *read)
{
    assert_false(read->graph.has_contents);
    assert_int_equal(read->graph.contents.of_nodes.bytes.length, 0);
    assert_non_null(strstr(hf_warnings_text(&read->warnings, hf_warnings_count(&read->warnings) - 1),
                           "test: left out the contents of the snapshot \"held\": "));
}

static void contents_that_lack_a_chunk_are_left_out(void **state)
{
    (void)state;
    recording made = make_recording(20000);
    hf_chunk_header header;
    for (size_t start = made.contents_start, end; start < made.file.length; start = end) {
        assert_true(hf_chunk_header_parse(made.file.bytes + start, &header));
        end = start + HF_CHUNK_HEADER_BYTES + header.length;
        hf_buffer holed = {0};
        hf_buffer_append(&holed, made.file.bytes, start);
        hf_buffer_append(&holed, made.file.bytes + end, made.file.length - end);

        reading read;
        assert_ok(read_file(&holed, HF_GRAPH_CONTENTS, &read));
        assert_left_out(&read);
        end_reading(&read);
        hf_buffer_deinit(&holed);
    }
    hf_buffer_deinit(&made.file);
}

static void assert_fits(const hf_heap_graph *graph, hf_value block)
{
    hf_preview preview = hf_value_preview(graph, block);
    assert_true(preview.data.length <= preview.data_length && preview.data_length <= 8 * preview.words);
    for (uint64_t field = 0; field <= HF_MIN(preview.words, HF_KEPT_FIELDS); field++) {
        hf_value value = hf_value_field(graph, block, field);
        assert_true(value.kind == HF_VALUE_UNKNOWN || field < preview.words);
        assert_true(value.kind != HF_VALUE_STATIC || (uint64_t)value.number < graph->contents.constants.count);
    }
}

/* With a true checksum, a change can only give other values that fit their blocks. */
static void any_changed_byte_is_left_out_or_harmless(void **state)
{
    (void)state;
    recording made = make_recording(30);
    uint8_t *chunk = made.file.bytes + made.contents_start;
    hf_chunk_header header;
    assert_true(hf_chunk_header_parse(chunk, &header));
    uint64_t random = 1;
    size_t refusals = 0;
    for (size_t attempt = 0; attempt < 3 * (size_t)header.length; attempt++) {
        uint8_t *byte = chunk + HF_CHUNK_HEADER_BYTES + attempt / 3;
        uint8_t original = *byte;
        hf_chunk_seal(chunk, header);
        *byte ^= (uint8_t)(1 + unit_random(&random) % 255);
        if (attempt % 3 > 0)
            hf_chunk_seal(chunk, header);

        reading read;
        assert_ok(read_file(&made.file, HF_GRAPH_CONTENTS, &read));
        if (attempt % 3 == 0 || !read.graph.has_contents)
            assert_left_out(&read);
        refusals += attempt % 3 > 0 && !read.graph.has_contents;
        for (hf_node_id node = ROOTS + 1; node < read.graph.node_count; node++)
            assert_fits(&read.graph, hf_value_of_node(node));
        for (size_t number = 0; number < read.graph.contents.constants.count; number++)
            assert_fits(&read.graph, (hf_value){HF_VALUE_STATIC, (int64_t)number});
        end_reading(&read);
        *byte = original;
    }
    assert_true(refusals > 100);
    hf_buffer_deinit(&made.file);
}

static hf_error *attempt_reading(void *file)
{
    reading read;
    hf_error *error = read_file(file, HF_GRAPH_CONTENTS, &read);
    assert_true(error || read.graph.has_contents);
    end_reading(&read);
    return error;
}

static void reading_survives_exhausted_memory(void **state)
{
    (void)state;
    recording made = make_recording(100);
    unit_fail_each_allocation(attempt_reading, &made.file);
    hf_buffer_deinit(&made.file);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_come_back_as_written),
        cmocka_unit_test(contents_that_lack_a_chunk_are_left_out),
        cmocka_unit_test(any_changed_byte_is_left_out_or_harmless),
        cmocka_unit_test(reading_survives_exhausted_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
