#include "made_heap.h"

#include <stdio.h>
#include <stdlib.h>

#include "query/route.h"
#include "unit.h"

void made_heap_deinit(made_heap *made)
{
    hf_profile_deinit(&made->source.profile);
    hf_warnings_deinit(&made->warnings);
    hf_vector_deinit(&made->shapes);
    hf_vector_deinit(&made->roots);
    hf_vector_deinit(&made->edges);
    hf_vector_deinit(&made->weak_edges);
    hf_vector_deinit(&made->labels);
    hf_vector_deinit(&made->samples);
    hf_strings_deinit(&made->stacks);
}

static hf_string_id intern(made_heap *made, hf_slice name)
{
    hf_string_id id;
    assert_ok(hf_code_intern_name(&made->source.profile.code, name, &id));
    return id;
}

hf_node_id made_node(made_heap *made, hf_space space, const char *type, uint64_t bytes)
{
    hf_shape shape = {.bytes = bytes, .space = space, .type = intern(made, hf_slice_of(type))};
    assert_ok(hf_vector_push(&made->shapes, shape));
    return (hf_node_id)made->shapes.count;
}

void made_edge(made_heap *made, hf_node_id from, hf_node_id to)
{
    assert_ok(hf_vector_push(&made->edges, (hf_edge){from, to}));
}

void made_labels(made_heap *made, hf_node_id node, const char *names)
{
    hf_shape *shape = &made->shapes.items[node - 1];
    shape->first_label = (uint32_t)made->labels.count;
    for (; *names; names += strspn(names, " ")) {
        hf_string_id label = intern(made, (hf_slice){names, strcspn(names, " ")});
        assert_ok(hf_vector_push(&made->labels, label));
        shape->label_count++;
        names += strcspn(names, " ");
    }
}

hf_node_id made_root(made_heap *made, hf_root_kind kind, const char *name)
{
    hf_root root = {.kind = kind, .name = intern(made, hf_slice_of(name)), .slot = -1};
    assert_ok(hf_vector_push(&made->roots, root));
    hf_node_id node = made_node(made, HF_SPACE_NONE, "", 0);
    assert_int_equal(node, made->roots.count);
    made_edge(made, HF_PROGRAM_NODE, node);
    return node;
}

hf_node_id made_child(made_heap *made, hf_node_id parent, const char *type, uint64_t bytes)
{
    hf_node_id node = made_node(made, HF_SPACE_HEAP, type, bytes);
    made_edge(made, parent, node);
    return node;
}

hf_node_id made_cell(made_heap *made, hf_node_id parent, const char *kind, const char *type)
{
    hf_node_id node = made_child(made, parent, type, 16);
    made->shapes.items[node - 1].cell = intern(made, hf_slice_of(kind));
    return node;
}

void made_sample(made_heap *made, hf_node_id node, const char *functions, uint32_t line, uint32_t samples)
{
    hf_location_id locations[8];
    size_t depth = 0;
    for (const char *name = functions; *name; name += strspn(name, " ")) {
        size_t length = strcspn(name, " ");
        hf_frame frame = {intern(made, (hf_slice){name, length}), intern(made, hf_slice_of("src/made.ml")), line};
        assert_in_range(depth, 0, HF_COUNT(locations) - 1);
        assert_ok(hf_code_intern_location(&made->source.profile.code, &frame, 1, &locations[depth++]));
        name += length;
    }
    hf_node_sample sample = {.node = node, .samples = samples};
    assert_ok(hf_strings_intern(&made->stacks, locations, depth * sizeof *locations, &sample.stack));
    assert_ok(hf_vector_push(&made->samples, sample));
}

void made_at_random(made_heap *made, uint64_t *seed, uint32_t count, uint32_t extra_edges)
{
    static const char *const names[] = {"a", "b", "c", "d", "e", "f", "g", "h"};
    static const char *const stacks[] = {"main f", "main g", "main f Stdlib__List.map", "h", ""};
    uint32_t root_count = 1 + (uint32_t)(unit_random(seed) % 10);
    for (uint32_t root = 0; root < root_count; root++)
        made_root(made, HF_ROOT_GLOBAL, names[unit_random(seed) % HF_COUNT(names)]);

    /* A short reach makes the tree deep. */
    uint64_t reach = unit_random(seed) % 2 ? 3 : count;
    for (hf_node_id node = root_count + 1; node <= root_count + count; node++) {
        hf_space space = unit_random(seed) % 4 ? HF_SPACE_HEAP : (hf_space)(unit_random(seed) % HF_SPACE_COUNT);
        made_node(made, space, names[unit_random(seed) % 3], 16 + 8 * (unit_random(seed) % 9));
        if (unit_random(seed) % 8 == 0)
            made->shapes.items[node - 1].cell = made->shapes.items[node - 1].type;
        made_edge(made, node - 1 - (hf_node_id)(unit_random(seed) % HF_MIN(reach, node - 1)), node);
        if (unit_random(seed) % 3 == 0)
            made_sample(made, node, stacks[unit_random(seed) % HF_COUNT(stacks)], 1, 1 + unit_random(seed) % 3);
    }
    for (uint32_t edge = 0; count > 0 && edge < extra_edges; edge++) {
        hf_node_id from = 1 + (hf_node_id)(unit_random(seed) % ((uint64_t)root_count + count));
        made_edge(made, from, root_count + 1 + (hf_node_id)(unit_random(seed) % count));
    }
    made->sample_rate = unit_random(seed) % 2 ? 1 : 0.1;
}

static void fill_edges(const made_heap *made, hf_heap_graph *graph)
{
    for (size_t index = 0; index < made->edges.count; index++)
        graph->first_edge[made->edges.items[index].from]++;
    for (hf_node_id node = 1; node <= graph->node_count; node++)
        graph->first_edge[node] += graph->first_edge[node - 1];
    for (size_t index = made->edges.count; index-- > 0;)
        graph->edges[--graph->first_edge[made->edges.items[index].from]] = made->edges.items[index].to;
    for (hf_node_id node = 0; node < graph->node_count; node++) {
        for (uint32_t edge = graph->first_edge[node]; edge < graph->first_edge[node + 1]; edge++)
            graph->edge_field[edge] = edge - graph->first_edge[node];
    }
}

static hf_error *load_snapshot(hf_source *source, size_t index, unsigned parts, hf_heap_graph *graph)
{
    (void)index;
    (void)parts;
    const made_heap *made = source->state;
    graph->node_count = (uint32_t)made->shapes.count + 1;
    graph->shape = hf_array_new(uint32_t, graph->node_count);
    graph->first_edge = hf_array_new(uint32_t, graph->node_count + 1);
    graph->edges = hf_array_new(hf_node_id, made->edges.count);
    graph->edge_field = hf_array_new(uint32_t, made->edges.count);
    if (!graph->shape || !graph->first_edge || !graph->edges || !graph->edge_field)
        return &hf_out_of_memory;
    fill_edges(made, graph);

    HF_TRY(hf_vector_push(&graph->shapes, (hf_shape){0}));
    for (hf_node_id node = 1; node < graph->node_count; node++) {
        graph->shape[node] = node;
        HF_TRY(hf_vector_push(&graph->shapes, made->shapes.items[node - 1]));
    }
    for (size_t root = 0; root < made->roots.count; root++)
        HF_TRY(hf_vector_push(&graph->roots, made->roots.items[root]));
    for (size_t edge = 0; edge < made->weak_edges.count; edge++)
        HF_TRY(hf_vector_push(&graph->weak_edges, made->weak_edges.items[edge]));
    for (size_t label = 0; label < made->labels.count; label++)
        HF_TRY(hf_vector_push(&graph->labels, made->labels.items[label]));
    for (size_t sample = 0; sample < made->samples.count; sample++)
        HF_TRY(hf_vector_push(&graph->samples, made->samples.items[sample]));
    for (hf_string_id stack = 1, copy; stack < hf_strings_count(&made->stacks); stack++)
        HF_TRY(hf_strings_intern(&graph->stacks, hf_strings_text(&made->stacks, stack),
                                 hf_strings_length(&made->stacks, stack), &copy));
    graph->sample_rate = made->sample_rate;
    graph->word_size = 64;
    graph->memory = made->memory;
    return NULL;
}

hf_source *made_source(made_heap *made)
{
    hf_source *source = &made->source;
    source->name = "made.holdfast";
    source->profile.format = "made";
    source->warnings = &made->warnings;
    source->load_snapshot = load_snapshot;
    source->state = made;
    hf_snapshot_entry entry = {.name = intern(made, hf_slice_of("made"))};
    if (source->profile.snapshots.count == 0)
        assert_ok(hf_vector_push(&source->profile.snapshots, entry));
    return source;
}

hf_heap *made_open(made_heap *made)
{
    hf_heap *heap;
    assert_ok(hf_heap_open(made_source(made), 0, HF_GRAPH_SAMPLES | HF_GRAPH_FIELDS, &heap));
    return heap;
}

static hf_error *ask(hf_request *request, hf_source *source, hf_settings *settings, char *words, hf_reply *reply)
{
    for (char *name = strtok(words, "="); name; name = strtok(NULL, "="))
        HF_TRY(hf_vector_push(settings, (hf_setting){name, strtok(NULL, " ")}));
    HF_TRY(hf_settings_count(settings, "limit", &request->limit));
    HF_TRY(hf_session_add_source(request->session, source));
    request->files = &request->session->files.items;
    return hf_request_answer(request, reply);
}

hf_error *made_reply(hf_source *source, const char *route, const char *settings, hf_reply *reply)
{
    char words[200];
    (void)snprintf(words, sizeof words, "%s", settings);
    hf_settings parsed = {0};
    hf_session session = {.keeps = true};
    const hf_question *question = hf_route_find(route);
    hf_request request = {.question = question,
                          .session = &session,
                          .settings = &parsed,
                          .limit = question->limit.served,
                          .warnings = source->warnings,
                          .file_count = 1};
    hf_error *error = ask(&request, source, &parsed, words, reply);
    hf_session_deinit(&session);
    hf_vector_deinit(&parsed);
    return error;
}

json_t *made_ask(hf_source *source, const char *route, const char *settings)
{
    hf_reply reply = {0};
    assert_ok(made_reply(source, route, settings, &reply));
    return reply.object;
}

json_t *json_at(json_t *value, const char *path)
{
    for (const char *key = path; *key; key += strspn(key, ".")) {
        size_t length = strcspn(key, ".");
        value =
            json_is_array(value) ? json_array_get(value, strtoul(key, NULL, 10)) : json_object_getn(value, key, length);
        if (!value)
            fail_msg("nothing at %s", path);
        key += length;
    }
    return value;
}
