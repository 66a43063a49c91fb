/* Random graphs go through the snapshot's writer and reader, whole and damaged. */
#include "unit.h"

#include "formats/format.h"
#include "recording/event_writer.h"
#include "recording/snapshot_writer.h"

enum {
    START_TIME = 1000,
    SHAPE_COUNT = 40,
};

typedef struct {
    bool from_root;
    uint32_t from; /* a root's index, or a node's number */
    uint32_t to;
    uint32_t field;
} expected_edge;

typedef struct {
    hf_buffer file;
    hf_vector(expected_edge) edges; /* in the order written */
    hf_u64_vector bytes;            /* by node, from 0 */
    uint32_t roots;
    uint64_t random;
} recording;

static bool append(void *context, const uint8_t *chunk, uint32_t length)
{
    hf_buffer_append(context, chunk, length);
    return !((hf_buffer *)context)->failed;
}

static size_t resolve(void *context, uintptr_t key, hf_source_frame *frames)
{
    (void)context;
    frames[0] = (hf_source_frame){"Main.run", "main.ml", (uint32_t)key, 0, 0};
    return 1;
}

static const hf_code_resolver resolver = {resolve, NULL};

static hf_chunk_output output_to(recording *made)
{
    return (hf_chunk_output){append, &made->file, 7};
}

static hf_snapshot_description described(const char *name, uint64_t time)
{
    return (hf_snapshot_description){START_TIME + time, hf_slice_of(name), 64, 0.5};
}

/* A process with the allocations 1 to 3, each from the line of its number. */
static recording begin_recording(uint64_t seed)
{
    recording made = {.random = seed};
    hf_event_writer events;
    hf_process_description process = {.pid = 1, .first_id = 1, .sample_rate = 0.5, .word_size = 64};
    hf_event_writer_init(&events, output_to(&made), resolver, START_TIME, &process);
    for (uintptr_t line = 1; line <= 3; line++)
        hf_event_writer_allocation(&events, START_TIME, &(hf_sampled_block){2, line, 0, 0, &line, 1});
    hf_event_writer_end(&events, START_TIME);
    hf_event_writer_deinit(&events);
    return made;
}

static void end_recording(recording *made)
{
    hf_buffer_deinit(&made->file);
    hf_vector_deinit(&made->edges);
    hf_vector_deinit(&made->bytes);
}

static void write_edges(recording *made, hf_snapshot_writer *writer, expected_edge edge, uint32_t node_count)
{
    for (uint64_t left = 1 + unit_random(&made->random) % 3; left > 0; left--) {
        edge.field = (uint32_t)(writer->next_field + unit_random(&made->random) % 100);
        bool must_discover = writer->discovered <= made->bytes.count;
        if (writer->discovered < node_count && (must_discover || unit_random(&made->random) % 2)) {
            edge.to = hf_snapshot_writer_new_edge(writer, edge.field);
        } else {
            edge.to = (uint32_t)(1 + unit_random(&made->random) % writer->discovered);
            hf_snapshot_writer_old_edge(writer, edge.field, edge.to);
        }
        assert_ok(hf_vector_push(&made->edges, edge));
    }
}

static void write_graph(recording *made, hf_snapshot_writer *writer, uint32_t node_count)
{
    while (made->bytes.count < node_count) {
        uint64_t choice = unit_random(&made->random) % 50;
        if (made->roots == 0 || choice == 0) {
            hf_snapshot_root root = {HF_ROOT_STACK, "Main.run", (int32_t)made->roots++ - 1,
                                     hf_snapshot_writer_location(writer, 12), "thread 1"};
            hf_snapshot_writer_root(writer, &root);
            write_edges(made, writer, (expected_edge){true, made->roots - 1}, node_count);
        } else if (choice == 1) {
            hf_snapshot_writer_resume_root(writer);
            write_edges(made, writer, (expected_edge){true, made->roots - 1}, node_count);
        } else {
            hf_snapshot_shape shape = {8 * (1 + unit_random(&made->random) % SHAPE_COUNT), HF_SPACE_HEAP, "cell"};
            hf_snapshot_writer_node(writer, hf_snapshot_writer_shape(writer, &shape));
            assert_ok(hf_vector_push(&made->bytes, shape.bytes));
            write_edges(made, writer, (expected_edge){false, (uint32_t)made->bytes.count}, node_count);
        }
    }
}

static void write_extras(hf_snapshot_writer *writer)
{
    uint32_t locations[] = {hf_snapshot_writer_location(writer, 20), hf_snapshot_writer_location(writer, 21)};
    hf_snapshot_writer_weak_edge(writer, 2, 1);
    hf_snapshot_writer_allocation_sample(writer, 3, 2);
    hf_snapshot_writer_allocation_sample(writer, 2, 99);
    hf_snapshot_writer_stack_sample(writer, 1, hf_snapshot_writer_stack(writer, locations, 2), 5);
}

static void add_snapshot(recording *made, hf_snapshot_description description, uint32_t node_count)
{
    hf_snapshot_writer writer;
    made->edges.count = made->bytes.count = made->roots = 0;
    assert_ok(hf_snapshot_writer_init(&writer, output_to(made), resolver, description));
    write_graph(made, &writer, node_count);
    write_extras(&writer);
    assert_ok(hf_snapshot_writer_finish(&writer, &(hf_memory_sizes){.resident = 11, .recorder = 18}));
    hf_snapshot_writer_deinit(&writer);
}

typedef struct {
    hf_warnings warnings;
    hf_source *source;
    hf_heap_graph graph;
} reading;

/* Loads the first snapshot, if there is one. */
static hf_error *read_file(const hf_buffer *file, reading *read)
{
    hf_input *input;
    *read = (reading){0};
    HF_TRY(hf_input_over(file->bytes, file->length, &input));
    HF_TRY(hf_source_open_input("test", input, &read->warnings, &read->source));
    if (read->source->profile.snapshots.count == 0)
        return NULL;
    return read->source->load_snapshot(read->source, 0, HF_GRAPH_SAMPLES | HF_GRAPH_FIELDS, &read->graph);
}

static void end_reading(reading *read)
{
    hf_heap_graph_deinit(&read->graph);
    hf_source_close(read->source);
    hf_warnings_deinit(&read->warnings);
}

static void assert_same_graph(const recording *made, const hf_heap_graph *graph)
{
    assert_int_equal(graph->roots.count, made->roots);
    assert_int_equal(graph->node_count, 1 + made->roots + made->bytes.count);
    assert_int_equal(graph->first_edge[graph->node_count], made->roots + made->edges.count);
    for (size_t index = 0; index < made->bytes.count; index++)
        assert_int_equal(hf_node_shape(graph, (hf_node_id)(made->roots + 1 + index))->bytes, made->bytes.items[index]);

    uint32_t *seen = hf_array_new(uint32_t, graph->node_count);
    for (const expected_edge *edge = made->edges.items; edge < made->edges.items + made->edges.count; edge++) {
        hf_node_id from = edge->from_root ? edge->from + 1 : made->roots + edge->from;
        uint32_t position = graph->first_edge[from] + seen[from]++;
        assert_true(position < graph->first_edge[from + 1]);
        assert_int_equal(graph->edges[position], made->roots + edge->to);
        assert_int_equal(graph->edge_field[position], edge->field);
    }
    hf_free(seen);
}

static void graphs_come_back_as_written(void **state)
{
    (void)state;
    const uint32_t sizes[] = {3, 50, 1000, 200000};
    for (size_t index = 0; index < HF_COUNT(sizes); index++) {
        recording made = begin_recording(index + 1);
        add_snapshot(&made, described("one", 1), sizes[index]);
        reading read;
        assert_ok(read_file(&made.file, &read));
        assert_int_equal(hf_warnings_count(&read.warnings), 0);
        assert_int_equal(read.source->profile.snapshots.items[0].total_blocks, sizes[index]);
        assert_same_graph(&made, &read.graph);
        end_reading(&read);
        end_recording(&made);
    }
}

static uint32_t line_of(const hf_code *code, hf_location_id location)
{
    hf_frames frames = hf_code_frames(code, location);
    return frames.count ? frames.items[0].line : 0;
}

static uint32_t innermost_line(const reading *read, hf_node_sample sample)
{
    const hf_location_id *stack = (const void *)hf_strings_text(&read->graph.stacks, sample.stack);
    size_t depth = hf_strings_length(&read->graph.stacks, sample.stack) / sizeof *stack;
    return line_of(&read->source->profile.code, stack[depth - 1]);
}

static void roots_samples_and_sizes_come_back(void **state)
{
    (void)state;
    recording made = begin_recording(1);
    add_snapshot(&made, described("one", 1), 10);
    reading read;
    assert_ok(read_file(&made.file, &read));
    const hf_heap_graph *graph = &read.graph;
    const hf_code *code = &read.source->profile.code;

    const hf_root *root = hf_node_root(graph, 1);
    assert_int_equal(root->kind, HF_ROOT_STACK);
    assert_int_equal(root->slot, -1);
    assert_string_equal(hf_code_name(code, root->name), "Main.run");
    assert_string_equal(hf_code_name(code, root->thread), "thread 1");
    assert_int_equal(line_of(code, root->location), 12);
    assert_int_equal(graph->weak_edges.count, 1);
    assert_int_equal(graph->weak_edges.items[0].from, made.roots + 2);
    assert_int_equal(graph->memory.resident, 11);
    assert_int_equal(graph->memory.recorder, 18);

    assert_int_equal(graph->samples.count, 2);
    assert_int_equal(graph->samples.items[0].node, made.roots + 1);
    assert_int_equal(graph->samples.items[0].samples, 5);
    assert_int_equal(innermost_line(&read, graph->samples.items[0]), 21);
    assert_int_equal(graph->samples.items[1].node, made.roots + 3);
    assert_int_equal(graph->samples.items[1].samples, 2);
    assert_int_equal(innermost_line(&read, graph->samples.items[1]), 2);
    end_reading(&read);
    end_recording(&made);
}

static void only_whole_snapshots_count_in_time_order(void **state)
{
    (void)state;
    recording made = begin_recording(1);
    add_snapshot(&made, described("late", 9), 10);
    add_snapshot(&made, described("early", 2), 10);
    hf_snapshot_abandon(output_to(&made), described("given up", 3), "out of patience");
    hf_snapshot_writer killed;
    assert_ok(hf_snapshot_writer_init(&killed, output_to(&made), resolver, described("killed", 4)));
    hf_snapshot_writer_deinit(&killed);

    reading read;
    assert_ok(read_file(&made.file, &read));
    const hf_profile *profile = &read.source->profile;
    assert_int_equal(profile->snapshots.count, 2);
    assert_string_equal(hf_code_name(&profile->code, profile->snapshots.items[0].name), "early");
    assert_int_equal(hf_warnings_count(&read.warnings), 2);
    assert_non_null(strstr(hf_warnings_text(&read.warnings, 0), "\"given up\""));
    assert_non_null(strstr(hf_warnings_text(&read.warnings, 0), "out of patience"));
    assert_non_null(strstr(hf_warnings_text(&read.warnings, 1), "\"killed\""));
    end_reading(&read);
    end_recording(&made);
}

/* What analyses rely on: edges in range, none to a root, and every node reached from an earlier one. */
static void assert_sound(const hf_heap_graph *graph)
{
    bool *reached = hf_array_new(bool, graph->node_count);
    for (hf_node_id node = 0; node < graph->node_count; node++) {
        assert_true(node == HF_PROGRAM_NODE || reached[node]);
        assert_true(graph->shape[node] < graph->shapes.count && graph->first_edge[node] <= graph->first_edge[node + 1]);
        for (uint32_t edge = graph->first_edge[node]; edge < graph->first_edge[node + 1]; edge++) {
            assert_in_range(graph->edges[edge], node ? graph->roots.count + 1 : 1, graph->node_count - 1);
            reached[graph->edges[edge]] = true;
        }
    }
    for (size_t index = 0; index < graph->samples.count; index++)
        assert_in_range(graph->samples.items[index].node, graph->roots.count + 1, graph->node_count - 1);
    hf_free(reached);
}

static size_t refusals_after_changes(hf_buffer *file, uint8_t *chunk, hf_chunk_header header)
{
    static const uint8_t flips[] = {1, 2, 4, 0x40, 0x80};
    size_t refusals = 0;
    for (size_t change = 0; change < header.length * HF_COUNT(flips); change++) {
        uint8_t *byte = chunk + HF_CHUNK_HEADER_BYTES + change / HF_COUNT(flips);
        *byte ^= flips[change % HF_COUNT(flips)];
        hf_chunk_seal(chunk, header);
        reading read;
        hf_error *error = read_file(file, &read);
        if (error)
            assert_error(error, HF_ERROR_DAMAGED, "the snapshot \"");
        else
            assert_sound(&read.graph);
        refusals += error != NULL;
        end_reading(&read);
        *byte ^= flips[change % HF_COUNT(flips)];
    }
    hf_chunk_seal(chunk, header);
    return refusals;
}

static void any_changed_byte_is_refused_or_harmless(void **state)
{
    (void)state;
    recording made = begin_recording(5);
    size_t offset = made.file.length;
    add_snapshot(&made, described("one", 1), 60);
    size_t refusals = 0;
    for (hf_chunk_header header; offset < made.file.length; offset += HF_CHUNK_HEADER_BYTES + header.length) {
        assert_true(hf_chunk_header_parse(made.file.bytes + offset, &header));
        refusals += refusals_after_changes(&made.file, made.file.bytes + offset, header);
    }
    assert_true(refusals > 100);
    end_recording(&made);
}

/* A block with an estimate under it, and a pinned block that gets its size last. */
static void add_outside_snapshot(recording *made)
{
    const hf_snapshot_shape shapes[] = {
        {16, HF_SPACE_HEAP, "owner"},
        {500, HF_SPACE_OUTSIDE, "declared", .outside = {HF_OUTSIDE_DECLARED, 500, 100}},
        {0, HF_SPACE_OUTSIDE, "pinned", .outside = {HF_OUTSIDE_PINNED, 4096}},
        {4000, HF_SPACE_OUTSIDE, "pinned", .outside = {HF_OUTSIDE_PINNED, 96}},
    };
    hf_snapshot_writer writer;
    assert_ok(hf_snapshot_writer_init(&writer, output_to(made), resolver, described("outside", 1)));
    hf_snapshot_writer_root(&writer, &(hf_snapshot_root){HF_ROOT_GLOBAL, "Main", -1});
    hf_snapshot_writer_new_edge(&writer, 0);
    hf_snapshot_writer_node(&writer, hf_snapshot_writer_shape(&writer, &shapes[0]));
    hf_snapshot_writer_new_edge(&writer, 0);
    hf_snapshot_writer_new_edge(&writer, 1);
    hf_snapshot_writer_node(&writer, hf_snapshot_writer_shape(&writer, &shapes[1]));
    uint32_t first_shape = hf_snapshot_writer_shape(&writer, &shapes[2]);
    hf_snapshot_writer_node(&writer, first_shape);
    hf_snapshot_writer_reshape(&writer, 3, first_shape, hf_snapshot_writer_shape(&writer, &shapes[3]));
    hf_snapshot_writer_c_sample(&writer, 2, 1);
    assert_int_equal(hf_snapshot_writer_live_bytes(&writer), 16 + 500 + 4000);
    assert_ok(hf_snapshot_writer_finish(&writer, &(hf_memory_sizes){0}));
    hf_snapshot_writer_deinit(&writer);
}

static void memory_outside_is_summed_by_kind(void **state)
{
    (void)state;
    recording made = begin_recording(1);
    size_t offset = made.file.length;
    add_outside_snapshot(&made);
    reading read;
    assert_ok(read_file(&made.file, &read));
    const hf_outside_total *declared = &read.graph.outside[HF_OUTSIDE_DECLARED];
    const hf_outside_total *pinned = &read.graph.outside[HF_OUTSIDE_PINNED];
    assert_true(declared->is_estimate && declared->bytes == 500 && declared->variance == 500 * 400);
    assert_true(!pinned->is_estimate && pinned->bytes == 4000 && pinned->held_bytes == 4096 &&
                pinned->used_bytes == 96);
    assert_int_equal(read.graph.samples.count, 0); /* the id is not that of OCaml's allocation 1 */
    end_reading(&read);

    size_t refusals = 0;
    for (hf_chunk_header header; offset < made.file.length; offset += HF_CHUNK_HEADER_BYTES + header.length) {
        assert_true(hf_chunk_header_parse(made.file.bytes + offset, &header));
        refusals += refusals_after_changes(&made.file, made.file.bytes + offset, header);
    }
    assert_true(refusals > 100);
    end_recording(&made);
}

static void a_cut_snapshot_is_left_out(void **state)
{
    (void)state;
    recording made = begin_recording(5);
    size_t start = made.file.length;
    add_snapshot(&made, described("one", 1), 20);
    while (--made.file.length > start) {
        reading read;
        assert_ok(read_file(&made.file, &read));
        assert_int_equal(read.source->profile.snapshots.count, 0);
        assert_true(hf_warnings_count(&read.warnings) > 0);
        end_reading(&read);
    }
    end_recording(&made);
}

static hf_error *attempt_reading(void *file)
{
    reading read;
    hf_error *error = read_file(file, &read);
    end_reading(&read);
    return error;
}

static void reading_survives_exhausted_memory(void **state)
{
    (void)state;
    recording made = begin_recording(3);
    add_snapshot(&made, described("one", 1), 100);
    unit_fail_each_allocation(attempt_reading, &made.file);
    end_recording(&made);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(graphs_come_back_as_written),
        cmocka_unit_test(roots_samples_and_sizes_come_back),
        cmocka_unit_test(only_whole_snapshots_count_in_time_order),
        cmocka_unit_test(any_changed_byte_is_refused_or_harmless),
        cmocka_unit_test(memory_outside_is_summed_by_kind),
        cmocka_unit_test(a_cut_snapshot_is_left_out),
        cmocka_unit_test(reading_survives_exhausted_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
