/* A snapshot as V8's .heapsnapshot.
 *
 * The graph's nodes keep their numbers, and a node for each root holder follows them. It stands between the program
 * and the holder's roots, so that what it retains is the holder's row in `heap`.
 *
 * Blocks are all of V8's type `object`: tools group those by name, and move the sizes of some other types to their
 * owners. memlab scans for the keys as text, so their order and spelling are V8's own. */
#include "export/exporter.h"

#include <inttypes.h>

#include "analysis/heap/names.h"
#include "export/numbering.h"
#include "export/output.h"
#include "query/parts.h"

/* Places in the lists of META. */
enum {
    NODE_OBJECT = 3,
    NODE_NATIVE = 8,
    NODE_SYNTHETIC = 9,

    EDGE_ELEMENT = 1,
    EDGE_PROPERTY = 2,
    EDGE_WEAK = 6,

    NODE_FIELDS = 7,
};

#define META                                                                                                           \
    "{\"node_fields\":[\"type\",\"name\",\"id\",\"self_size\",\"edge_count\",\"trace_node_id\",\"detachedness\"],"     \
    "\"node_types\":[[\"hidden\",\"array\",\"string\",\"object\",\"code\",\"closure\",\"regexp\",\"number\","          \
    "\"native\",\"synthetic\",\"concatenated string\",\"sliced string\",\"symbol\",\"bigint\",\"object shape\"],"      \
    "\"string\",\"number\",\"number\",\"number\",\"number\",\"number\"],"                                              \
    "\"edge_fields\":[\"type\",\"name_or_index\",\"to_node\"],"                                                        \
    "\"edge_types\":[[\"context\",\"element\",\"property\",\"internal\",\"hidden\",\"shortcut\",\"weak\"],"            \
    "\"string_or_number\",\"node\"],"                                                                                  \
    "\"trace_function_info_fields\":[\"function_id\",\"name\",\"script_name\",\"script_id\",\"line\",\"column\"],"     \
    "\"trace_node_fields\":[\"id\",\"function_info_index\",\"count\",\"size\",\"children\"],"                          \
    "\"sample_fields\":[\"timestamp_us\",\"last_assigned_id\"],"                                                       \
    "\"location_fields\":[\"object_index\",\"script_id\",\"line\",\"column\"]}"

typedef struct {
    hf_heap *heap;
    const hf_heap_graph *graph;
    hf_code *code;
    hf_output json;
    hf_numbering strings; /* of names */
    hf_buffer text;
    const char *separator;
    size_t next_weak;
} writer;

static uint32_t holder_count(const writer *state)
{
    return state->heap->holders.first_shared - 1;
}

static uint64_t holder_node(const writer *state, hf_holder_id holder)
{
    return (uint64_t)state->graph->node_count + holder - 1;
}

static hf_error *intern(writer *state, const char *text, hf_string_id *name_out)
{
    return hf_code_intern_name(state->code, hf_slice_of(text), name_out);
}

static hf_error *name_holder(writer *state, hf_holder_id holder, hf_string_id *name_out)
{
    state->text.length = 0;
    hf_holder_append_label(&state->heap->holders, holder, true, &state->text);
    HF_TRY(intern(state, hf_buffer_text(&state->text), name_out));
    return hf_buffer_error(&state->text);
}

/* V8's ids are odd, and its root has the first. */
static hf_error *write_node(writer *state, unsigned type, hf_string_id name, uint64_t node, uint64_t bytes,
                            uint64_t edges)
{
    uint64_t string;
    HF_TRY(hf_numbering_use(&state->strings, name, &string));
    hf_buffer_printf(&state->json.pending, "%s%u,%" PRIu64 ",%" PRIu64 ",%" PRIu64 ",%" PRIu64 ",0,0\n",
                     node ? "," : "", type, string, 2 * node + 1, bytes, edges);
    return hf_output_flush(&state->json, false);
}

static hf_error *write_edge(writer *state, unsigned type, uint64_t name_or_index, uint64_t to)
{
    if (type != EDGE_ELEMENT)
        HF_TRY(hf_numbering_use(&state->strings, name_or_index, &name_or_index));
    hf_buffer_printf(&state->json.pending, "%s%u,%" PRIu64 ",%" PRIu64 "\n", state->separator, type, name_or_index,
                     to * NODE_FIELDS);
    state->separator = ",";
    return hf_output_flush(&state->json, false);
}

/* The node's next weak edge, or NULL. Nodes must be asked for in order. */
static const hf_edge *take_weak_edge(writer *state, hf_node_id node)
{
    const hf_heap_graph *graph = state->graph;
    bool has_one = state->next_weak < graph->weak_edges.count && graph->weak_edges.items[state->next_weak].from == node;
    return has_one ? &graph->weak_edges.items[state->next_weak++] : NULL;
}

static hf_error *write_graph_node(writer *state, hf_node_id node)
{
    const hf_heap_graph *graph = state->graph;
    const hf_shape *shape = hf_node_shape(graph, node);
    const hf_root *root = hf_node_root(graph, node);
    uint64_t edges = graph->first_edge[node + 1] - graph->first_edge[node];
    while (take_weak_edge(state, node))
        edges++;

    hf_string_id name = shape->type;
    if (root)
        HF_TRY(intern(state, "(root)", &name));
    else if (name == 0)
        HF_TRY(intern(state, hf_type_name(state->code, 0), &name));
    uint64_t bytes = hf_amount_weight(hf_shape_amount(shape));
    if (bytes > UINT32_MAX)
        hf_warn(state->heap->source->warnings, "%s: a block has over 4 GiB, which readers of V8's format may get wrong",
                state->heap->source->name);
    return write_node(state, shape->space == HF_SPACE_OUTSIDE ? NODE_NATIVE : NODE_OBJECT, name, node, bytes, edges);
}

static hf_error *write_nodes(writer *state)
{
    const hf_holders *holders = &state->heap->holders;
    HF_TRY(write_node(state, NODE_SYNTHETIC, 0, HF_PROGRAM_NODE, 0, holder_count(state)));
    for (hf_node_id node = 1; node < state->graph->node_count; node++)
        HF_TRY(write_graph_node(state, node));

    for (hf_holder_id holder = 1; holder <= holder_count(state); holder++) {
        uint64_t roots = 0;
        for (hf_node_id root = holders->list.items[holder].first_root; root; root = holders->next_root[root])
            roots++;
        hf_string_id name;
        HF_TRY(name_holder(state, holder, &name));
        HF_TRY(write_node(state, NODE_OBJECT, name, holder_node(state, holder), 0, roots));
    }
    return NULL;
}

static hf_error *write_graph_edges(writer *state, hf_node_id node, hf_string_id weak_name)
{
    const hf_heap_graph *graph = state->graph;
    for (uint32_t edge = graph->first_edge[node]; edge < graph->first_edge[node + 1]; edge++) {
        uint32_t field = graph->edge_field[edge];
        hf_string_id label = hf_node_label(graph, node, field);
        HF_TRY(write_edge(state, label ? EDGE_PROPERTY : EDGE_ELEMENT, label ? label : field, graph->edges[edge]));
    }
    for (const hf_edge *weak; (weak = take_weak_edge(state, node));)
        HF_TRY(write_edge(state, EDGE_WEAK, weak_name, weak->to));
    return NULL;
}

static hf_error *write_edges(writer *state)
{
    const hf_holders *holders = &state->heap->holders;
    hf_string_id name;
    state->separator = "";
    state->next_weak = 0;
    for (hf_holder_id holder = 1; holder <= holder_count(state); holder++) {
        HF_TRY(intern(state, holders->list.items[holder].name, &name));
        HF_TRY(write_edge(state, EDGE_PROPERTY, name, holder_node(state, holder)));
    }

    HF_TRY(intern(state, "weak", &name));
    for (hf_node_id node = 1; node < state->graph->node_count; node++)
        HF_TRY(write_graph_edges(state, node, name));

    for (hf_holder_id holder = 1; holder <= holder_count(state); holder++) {
        uint64_t index = 0;
        for (hf_node_id root = holders->list.items[holder].first_root; root; root = holders->next_root[root])
            HF_TRY(write_edge(state, EDGE_ELEMENT, index++, root));
    }
    return NULL;
}

static hf_error *write_file(writer *state)
{
    const hf_heap_graph *graph = state->graph;
    hf_buffer *pending = &state->json.pending;
    hf_buffer_printf(pending,
                     "{\"snapshot\":{\"meta\":" META ",\"node_count\":%" PRIu64 ",\"edge_count\":%" PRIu64
                     ",\"trace_function_count\":0},\n\"nodes\":[",
                     holder_node(state, holder_count(state) + 1),
                     (uint64_t)graph->first_edge[graph->node_count] + holder_count(state) + graph->weak_edges.count);
    HF_TRY(write_nodes(state));
    hf_buffer_append_text(pending, "],\n\"edges\":[");
    HF_TRY(write_edges(state));
    hf_buffer_append_text(pending, "],\n\"trace_function_infos\":[],\n\"trace_tree\":[],\n\"samples\":[],\n"
                                   "\"locations\":[],\n\"strings\":[");
    for (size_t index = 0; index < state->strings.keys.count; index++) {
        hf_buffer_printf(pending, "%s%s", index ? ",\n" : "",
                         hf_output_name(&state->json, (hf_string_id)state->strings.keys.items[index]).text);
        HF_TRY(hf_output_flush(&state->json, false));
    }
    hf_buffer_append_text(pending, "]}\n");
    return hf_output_flush(&state->json, true);
}

static int compare_edges(const void *left_item, const void *right_item)
{
    const hf_edge *left = left_item;
    const hf_edge *right = right_item;
    return HF_COMPARE(hf_pair(left->from, left->to), hf_pair(right->from, right->to));
}

/* The heap's weak edges are put in order. */
static hf_error *write_heap(hf_heap *heap, hf_file *output)
{
    HF_TRY(hf_heap_need_holders(heap));
    hf_vector_sort(&heap->graph.weak_edges, compare_edges);

    hf_code *code = &heap->source->profile.code;
    writer state = {.heap = heap, .graph = &heap->graph, .code = code, .json = {output, code}};
    hf_error *error = write_file(&state);
    hf_output_deinit(&state.json);
    hf_numbering_deinit(&state.strings);
    hf_buffer_deinit(&state.text);
    return error;
}

static hf_error *export_heapsnapshot(hf_export *job)
{
    hf_source *source;
    hf_heap *heap;
    HF_TRY(hf_export_create(job));
    HF_TRY(hf_export_open(job, &source));
    HF_TRY(hf_session_heap(job->request.file, job->request.settings, HF_GRAPH_SAMPLES | HF_GRAPH_FIELDS, &heap));
    return write_heap(heap, job->output);
}

const hf_exporter hf_exporter_heapsnapshot = {
    .name = "heapsnapshot",
    .summary = "a snapshot's whole graph in V8's format, for memlab and Chrome's DevTools",
    .options = {hf_moment_options, hf_process_options},
    .write = export_heapsnapshot,
};
