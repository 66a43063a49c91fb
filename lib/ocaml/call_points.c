#include "ocaml/call_points.h"

#include <stdlib.h>

#include "ocaml/names.h"

#ifdef HF_ARCH_IS_KNOWN

/* With one argument a closure starts with its code; otherwise that comes third. A tuple's arity is negative. */
static hf_error *add_static_closures(hf_call_finder *finder, uintptr_t start, uintptr_t end)
{
    hf_address_space *space = finder->frames->space;
    for (uintptr_t header = start; header + 3 * (uintptr_t)HF_WORD_BYTES < end && !space->faulted;
         header += HF_WORD_BYTES) {
        unsigned tag = hf_space_word(space, header) & 0xff;
        uintptr_t information = hf_space_field(space, header, 2);
        if ((tag != HF_TAG_CLOSURE && tag != HF_TAG_INFIX) || !(information & 1))
            continue;
        int arity = (int)((intptr_t)information >> (8 * HF_WORD_BYTES - 8));
        uintptr_t code = hf_space_field(space, header, arity == 0 || arity == 1 ? 1 : 3);
        HF_TRY(hf_map_put(&finder->arities, code, (uint64_t)abs(arity)));
    }
    return NULL;
}

hf_error *hf_call_finder_init(hf_call_finder *finder, const hf_ocaml_frames *frames, const hf_symbols *symbols)
{
    *finder = (hf_call_finder){frames, symbols, hf_symbols_find(symbols, "caml_c_call")};
    hf_address_space *space = frames->space;
    uintptr_t segments = hf_symbols_find(symbols, "caml_data_segments");
    if (!finder->c_call || !segments)
        return hf_error_create(HF_ERROR_UNRECOGNISED, "the executable is stripped of the runtime's symbols");
    for (size_t index = 0; hf_space_field(space, segments, index); index += 2) {
        HF_TRY(add_static_closures(finder, hf_space_field(space, segments, index),
                                   hf_space_field(space, segments, index + 1)));
    }
    return NULL;
}

void hf_call_finder_deinit(hf_call_finder *finder)
{
    hf_map_deinit(&finder->arities);
}

bool hf_call_finder_describe(const hf_call_finder *finder, uintptr_t return_address, hf_call_point *point_out)
{
    hf_address_space *space = finder->frames->space;
    *point_out = (hf_call_point){return_address, 2};
    if (hf_arch_is_closure_call(space, return_address))
        return true;

    uintptr_t target = hf_arch_call_target(space, return_address);
    const hf_symbol *callee = target ? hf_ocaml_symbol_at(finder->symbols, target) : NULL;
    if (!callee || callee->address != target)
        return false;

    bool is_ocaml = hf_ocaml_symbol_is_of_a_module(callee->name);
    const uint64_t *arity = hf_map_find(&finder->arities, target);
    bool is_apply = hf_slice_starts_with(hf_slice_of(callee->name), "caml_apply");
    unsigned applied = is_apply ? (unsigned)strtoul(callee->name + strlen("caml_apply"), NULL, 10) : 0;
    if (applied > 0)
        point_out->value_count = applied + 1;
    else if (is_ocaml && arity)
        point_out->value_count = (unsigned)*arity;
    else if (is_ocaml || is_apply || target == finder->c_call)
        *point_out = (hf_call_point){return_address, target != finder->c_call, true};
    else
        return false;
    return point_out->value_count <= HF_ARGUMENT_REGISTERS;
}

/* On Windows either slash will do. */
static char plain_separator(char character)
{
#ifdef _WIN32
    if (character == '\\')
        return '/';
#endif
    return character;
}

bool hf_source_path_ends_with(hf_slice path, hf_slice end)
{
    if (end.length == 0 || end.length > path.length)
        return false;
    size_t start = path.length - end.length;
    for (size_t index = 0; index < end.length; index++) {
        if (plain_separator(path.text[start + index]) != plain_separator(end.text[index]))
            return false;
    }
    return start == 0 || plain_separator(path.text[start - 1]) == '/';
}

/* The length of the "." or the "__" that ends the text, or 0. */
static size_t separator_length(hf_slice text)
{
    if (hf_slice_ends_with(text, "__"))
        return strlen("__");
    return hf_slice_ends_with(text, ".");
}

bool hf_scope_is_named(hf_slice scope, hf_slice name)
{
    while (name.length > 0 && scope.length > 0) {
        bool are_separators = separator_length(scope) > 0 && separator_length(name) > 0;
        if (!are_separators && scope.text[scope.length - 1] != name.text[name.length - 1])
            return false;
        scope.length -= are_separators ? separator_length(scope) : 1;
        name.length -= are_separators ? separator_length(name) : 1;
    }
    return name.length == 0 && (scope.length == 0 || hf_slice_ends_with(scope, "__"));
}

static void note_nearby(uint32_t *nearest, uint32_t line, bool is_before)
{
    for (size_t index = 0; index < HF_NEAREST_LINES && line && line != nearest[index]; index++) {
        if (nearest[index] && (line > nearest[index]) != is_before)
            continue;
        uint32_t displaced = nearest[index];
        nearest[index] = line;
        line = displaced;
    }
}

static bool is_in(const hf_source_frame *frame, const hf_snapshot_place *place, bool is_longer)
{
    if (place->line == 0)
        return hf_scope_is_named(hf_slice_of(frame->function), place->where);
    hf_slice file = hf_slice_of(frame->file);
    return is_longer ? hf_source_path_ends_with(place->where, file) : hf_source_path_ends_with(file, place->where);
}

/* An inlined call is on the lines of all its callers. */
static hf_error *examine(const hf_call_finder *finder, hf_address_entry descriptor, const hf_snapshot_place *wanted,
                         bool is_longer, hf_place_calls *calls)
{
    hf_source_frame source[HF_MAX_INLINED_FRAMES];
    size_t count = hf_ocaml_frames_source(finder->frames, descriptor.value, source);
    for (size_t index = 0; index < count; index++) {
        if (!is_in(&source[index], wanted, is_longer))
            continue;
        calls->is_in_program = true;
        hf_call_point point;
        if (!hf_call_finder_describe(finder, descriptor.address, &point))
            return NULL;
        if (wanted->line == 0 || source[index].line == wanted->line)
            return hf_vector_push(&calls->points, point);
        bool is_before = source[index].line < wanted->line;
        note_nearby(is_before ? calls->before : calls->after, source[index].line, is_before);
    }
    return NULL;
}

/* The user's path may be the end of the compiler's, or failing that, be longer. */
hf_error *hf_call_finder_search(const hf_call_finder *finder, const hf_snapshot_place *place, hf_place_calls *calls)
{
    for (int is_longer = 0; is_longer <= (place->line > 0) && !calls->is_in_program; is_longer++) {
        for (size_t index = 0; index < finder->frames->descriptors.count; index++)
            HF_TRY(examine(finder, finder->frames->descriptors.items[index], place, is_longer, calls));
    }
    return NULL;
}

static void list_nearest_lines(const hf_place_calls *calls, hf_buffer *text)
{
    const char *separator = "the nearest lines that have one: ";
    for (size_t index = 0; index < 2 * (size_t)HF_NEAREST_LINES; index++) {
        uint32_t line = index < HF_NEAREST_LINES ? calls->before[HF_NEAREST_LINES - 1 - index]
                                                 : calls->after[index - HF_NEAREST_LINES];
        if (line) {
            hf_buffer_printf(text, "%s%u", separator, (unsigned)line);
            separator = ", ";
        }
    }
    if (!calls->before[0] && !calls->after[0])
        hf_buffer_append_text(text, "nor has any other line of the file");
}

void hf_place_explain_absence(const hf_snapshot_place *place, const hf_place_calls *calls, hf_buffer *text)
{
    hf_buffer_printf(text, "%.*s: ", (int)place->name.length, place->name.text);
    if (!calls->is_in_program) {
        hf_buffer_printf(text, "the program has no such %s, or it was compiled without -g",
                         place->line > 0 ? "file" : "function that makes a call");
        return;
    }
    hf_buffer_printf(text, "that %s has no call to stop at (a tail call or an inlined one is none); ",
                     place->line > 0 ? "line" : "function");
    if (place->line > 0)
        list_nearest_lines(calls, text);
    else
        hf_buffer_append_text(text, "give the line that calls it");
}

#endif
