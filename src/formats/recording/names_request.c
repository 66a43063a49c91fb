#include "formats/recording/names_request.h"

#include "ocaml/layout.h"

typedef struct {
    hf_strings *lines;
    const hf_code *code;
    hf_buffer line;
} request_writer;

static hf_location_id suspended_location(const hf_shape *shape)
{
    return shape->space == HF_SPACE_NONE ? shape->location : 0;
}

hf_location_id hf_frame_location(const hf_heap_graph *graph, hf_node_id node)
{
    const hf_root *root = hf_node_root(graph, node);
    if (root)
        return root->kind == HF_ROOT_STACK ? root->location : 0;
    return suspended_location(hf_node_shape(graph, node));
}

bool hf_is_closure_shape(const hf_shape *shape)
{
    return shape->space == HF_SPACE_HEAP && shape->tag == HF_TAG_CLOSURE;
}

static void append_place(hf_buffer *key, const char *kind, const hf_code *code, hf_frame frame)
{
    hf_buffer_printf(key, "%s\t%s\t%s\t%u\t%u\t%u", kind, hf_code_name(code, frame.function),
                     hf_code_name(code, frame.file), (unsigned)frame.line, (unsigned)frame.start_column,
                     (unsigned)frame.end_column);
}

/* A function that neither calls nor allocates has no place, and only the name in its type. */
void hf_append_closure_key(hf_buffer *key, const hf_code *code, const hf_shape *closure)
{
    hf_frames frames = hf_code_frames(code, closure->location);
    if (frames.count > 0) {
        append_place(key, "closure", code, frames.items[0]);
        return;
    }
    hf_slice type = hf_slice_of(hf_code_name(code, closure->type));
    hf_slice_take_word(&type);
    hf_slice name = hf_slice_take_word(&type);
    hf_buffer_printf(key, "closure\t%.*s\t\t0\t0\t0", (int)name.length, name.text);
}

void hf_append_frame_key(hf_buffer *key, const hf_code *code, hf_frame frame)
{
    append_place(key, "frame", code, frame);
}

static hf_error *finish_line(request_writer *writer)
{
    const char *text = hf_buffer_text(&writer->line);
    size_t length = writer->line.length;
    writer->line.length = 0;
    HF_TRY(hf_buffer_error(&writer->line));
    hf_string_id number;
    return memchr(text, '\n', length) ? NULL : hf_strings_intern(writer->lines, text, length, &number);
}

/* `name` starts with that of the unit. */
static hf_error *ask_about_unit(request_writer *writer, const char *kind, hf_string_id name)
{
    const char *text = hf_code_name(writer->code, name);
    hf_buffer_printf(&writer->line, "%s\t%.*s", kind, (int)strcspn(text, "."), text);
    return finish_line(writer);
}

static hf_error *ask_about_frames(request_writer *writer, hf_location_id location)
{
    hf_frames frames = hf_code_frames(writer->code, location);
    for (size_t index = 0; index < frames.count; index++) {
        hf_append_frame_key(&writer->line, writer->code, frames.items[index]);
        HF_TRY(finish_line(writer));
    }
    return NULL;
}

static hf_error *ask_about_graph(request_writer *writer, const hf_heap_graph *graph)
{
    for (hf_node_id node = 1; node <= graph->roots.count; node++) {
        if (hf_node_root(graph, node)->kind == HF_ROOT_GLOBAL)
            HF_TRY(ask_about_unit(writer, "globals", hf_node_root(graph, node)->name));
        HF_TRY(ask_about_frames(writer, hf_frame_location(graph, node)));
    }
    for (size_t index = 0; index < graph->shapes.count; index++) {
        const hf_shape *shape = &graph->shapes.items[index];
        HF_TRY(ask_about_frames(writer, suspended_location(shape)));
        if (!hf_is_closure_shape(shape))
            continue;
        hf_append_closure_key(&writer->line, writer->code, shape);
        HF_TRY(finish_line(writer));
    }
    for (hf_string_id stack = 1; stack < hf_strings_count(&graph->stacks); stack++) {
        hf_frame site = hf_site_of_stack(writer->code, graph, stack);
        if (site.function != 0)
            HF_TRY(ask_about_unit(writer, "sites", site.function));
    }
    return NULL;
}

hf_frame hf_site_of_stack(const hf_code *code, const hf_heap_graph *graph, hf_string_id stack)
{
    hf_location_id innermost;
    size_t length = hf_strings_length(&graph->stacks, stack);
    memcpy(&innermost, hf_strings_text(&graph->stacks, stack) + length - sizeof innermost, sizeof innermost);
    hf_frames frames = hf_code_frames(code, innermost);
    return frames.count > 0 ? frames.items[frames.count - 1] : (hf_frame){0};
}

hf_error *hf_names_request_add(hf_strings *lines, const hf_code *code, const hf_heap_graph *graph)
{
    request_writer writer = {lines, code};
    hf_error *error = ask_about_graph(&writer, graph);
    hf_buffer_deinit(&writer.line);
    return error;
}
