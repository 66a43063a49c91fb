#include "ocaml/call_points.h"

#include <stdlib.h>

#include "ocaml/names.h"

#ifdef HF_ARCH_HAS_TRAMPOLINES

enum {
    CLOSURE_TAG = 247,
    INFIX_TAG = 249,
};

static bool starts_closure(const uintptr_t *fields)
{
    uintptr_t tag = fields[-1] & 0xff;
    return (tag == CLOSURE_TAG || tag == INFIX_TAG) && fields[1] & 1;
}

/* With one argument a closure starts with its code; otherwise that comes third. A tuple's arity is negative. */
static hf_error *add_static_closures(hf_call_finder *finder, const uintptr_t *start, const uintptr_t *end)
{
    for (const uintptr_t *fields = start + 1; fields + 2 < end; fields++) {
        if (!starts_closure(fields))
            continue;
        int arity = (int)((intptr_t)fields[1] >> (8 * HF_WORD_BYTES - 8));
        HF_TRY(hf_map_put(&finder->arities, fields[arity == 0 || arity == 1 ? 0 : 2], (uint64_t)abs(arity)));
    }
    return NULL;
}

hf_error *hf_call_finder_init(hf_call_finder *finder, const hf_ocaml_runtime *runtime)
{
    HF_TRY(hf_symbols_load_own(&finder->symbols));
    finder->c_call = hf_symbols_find(&finder->symbols, "caml_c_call");
    const uintptr_t *const *segments = (const void *)hf_symbols_find(&finder->symbols, "caml_data_segments");
    if (!finder->c_call || !segments)
        return hf_error_create(HF_ERROR_UNRECOGNISED, "the executable is stripped of the runtime's symbols");
    for (; segments[0]; segments += 2)
        HF_TRY(add_static_closures(finder, segments[0], segments[1]));
    return hf_ocaml_frames_init(&finder->frames, runtime, &finder->space, &finder->symbols);
}

void hf_call_finder_deinit(hf_call_finder *finder)
{
    hf_map_deinit(&finder->arities);
    hf_ocaml_frames_deinit(&finder->frames);
    hf_symbols_deinit(&finder->symbols);
}

/* False for what is no call in the source, such as that of the collector, and for one with arguments in memory. */
static bool describe_call(hf_call_finder *finder, uintptr_t return_address, hf_call_point *point_out)
{
    *point_out = (hf_call_point){return_address, 2};
    if (hf_arch_is_closure_call(&finder->space, return_address))
        return true;

    uintptr_t target = hf_arch_call_target(&finder->space, return_address);
    const hf_symbol *callee = target ? hf_ocaml_symbol_at(&finder->symbols, target) : NULL;
    if (!callee || callee->address != target)
        return false;

    hf_slice name = hf_slice_of(callee->name);
    const uint64_t *arity = hf_map_find(&finder->arities, target);
    if (hf_slice_starts_with(name, "caml_apply"))
        point_out->value_count = (unsigned)strtoul(name.text + strlen("caml_apply"), NULL, 10) + 1;
    else if (hf_ocaml_symbol_is_of_a_module(name.text) && arity)
        point_out->value_count = (unsigned)*arity;
    else if (hf_ocaml_symbol_is_of_a_module(name.text) || target == finder->c_call)
        *point_out = (hf_call_point){return_address, target != finder->c_call, true};
    else
        return false;
    return point_out->value_count <= HF_ARGUMENT_REGISTERS;
}

static bool ends_with_path(hf_slice path, hf_slice end)
{
    if (end.length == 0 || end.length > path.length)
        return false;
    size_t start = path.length - end.length;
    return memcmp(path.text + start, end.text, end.length) == 0 && (start == 0 || path.text[start - 1] == '/');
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

/* An inlined call is on the lines of all its callers. */
static hf_error *examine(hf_call_finder *finder, hf_address_entry descriptor, const hf_snapshot_line *wanted,
                         bool is_longer, hf_line_calls *calls)
{
    hf_source_frame source[HF_MAX_INLINED_FRAMES];
    size_t count = hf_ocaml_frames_source(&finder->frames, descriptor.value, source);
    for (size_t index = 0; index < count; index++) {
        hf_slice file = hf_slice_of(source[index].file);
        if (!(is_longer ? ends_with_path(wanted->file, file) : ends_with_path(file, wanted->file)))
            continue;
        calls->has_file = true;
        hf_call_point point;
        if (!describe_call(finder, descriptor.address, &point))
            return NULL;
        if (source[index].line == wanted->line)
            return hf_vector_push(&calls->points, point);
        bool is_before = source[index].line < wanted->line;
        note_nearby(is_before ? calls->before : calls->after, source[index].line, is_before);
    }
    return NULL;
}

/* The user's path may be the end of the compiler's, or failing that, be longer. */
hf_error *hf_call_finder_search(hf_call_finder *finder, const hf_snapshot_line *line, hf_line_calls *calls)
{
    for (int is_longer = 0; is_longer <= 1 && !calls->has_file; is_longer++) {
        for (size_t index = 0; index < finder->frames.descriptors.count; index++)
            HF_TRY(examine(finder, finder->frames.descriptors.items[index], line, is_longer, calls));
    }
    return NULL;
}

#endif
