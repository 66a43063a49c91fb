#include "capture/attach/places.h"

#include "capture/attach/attach.h"

void hf_places_deinit(hf_places *places)
{
    hf_vector_deinit(&places->all);
    hf_arena_deinit(&places->texts);
}

#ifdef HF_CAN_SNAPSHOT_FROM_OUTSIDE

#include "base/spelling.h"
#include "base/suggest.h"
#include "capture/attach/target.h"
#include "ocaml/bytecode_sections.h"
#include "ocaml/call_points.h"
#include "os/os.h"

typedef struct {
    hf_target target;
    hf_call_finder finder;
} program;

static bool is_bytecode(const char *executable)
{
    size_t length = 0;
    const char *file = hf_path_map(executable, &length);
    if (!file)
        return false;
    bool has_magic = length > 3 && hf_slice_ends_with((hf_slice){file, length - 3}, HF_BYTECODE_MAGIC);
    hf_path_unmap(file, length);
    return has_magic;
}

static hf_error *program_open(program *opened, const char *executable)
{
    if (is_bytecode(executable))
        return hf_error_create(HF_ERROR_UNRECOGNISED, "%s: " HF_NEEDS_NATIVE_CODE, executable);
    HF_TRY(hf_target_open_file(&opened->target, executable));
    return hf_call_finder_init(&opened->finder, &opened->target.frames, &opened->target.program.symbols);
}

static void program_deinit(program *opened)
{
    hf_call_finder_deinit(&opened->finder);
    hf_target_deinit(&opened->target);
}

/* The file or the function whose name differs by no more than a slip of the hand, or NULL. */
static const char *suggest(const program *opened, const char *wrong, bool is_file)
{
    const hf_ocaml_frames *frames = &opened->target.frames;
    hf_suggestion suggestion = hf_suggestion_start(is_file ? hf_base_name(wrong) : wrong);
    const char *last = NULL;
    for (size_t index = 0; index < frames->descriptors.count; index++) {
        hf_source_frame frame;
        if (!hf_ocaml_frames_outermost(frames, frames->descriptors.items[index].value, &frame))
            continue;
        const char *name = is_file ? hf_base_name(frame.file) : hf_source_spelling(frame.function);
        if (name != last)
            hf_suggestion_consider(&suggestion, name);
        last = name;
    }
    return suggestion.best && suggestion.distance == 1 ? suggestion.best : NULL;
}

static bool is_within(const hf_source_frame *frame, hf_slice within)
{
    hf_slice file = hf_slice_of(frame->file);
    if (hf_source_path_ends_with(file, within) || hf_source_path_ends_with(within, file))
        return true;
    hf_slice scope = hf_slice_of(frame->function);
    hf_slice last;
    while (!hf_scope_is_named(scope, within)) {
        if (!hf_slice_split_last(scope, '.', &scope, &last))
            return false;
    }
    return true;
}

static int compare_places(const void *left_item, const void *right_item)
{
    const hf_program_place *left = left_item;
    const hf_program_place *right = right_item;
    int order = strcmp(left->file, right->file);
    if (order != 0)
        return order;
    return left->line != right->line ? HF_COMPARE(left->line, right->line) : strcmp(left->function, right->function);
}

/* Leaves one place for each line, with texts that outlast the program's. */
static hf_error *keep_distinct(hf_places *places)
{
    hf_vector_sort(&places->all, compare_places);
    size_t kept = 0;
    for (size_t index = 0; index < places->all.count; index++) {
        hf_program_place place = places->all.items[index];
        const hf_program_place *last = kept > 0 ? &places->all.items[kept - 1] : NULL;
        bool is_same_file = last && strcmp(last->file, place.file) == 0;
        if (is_same_file && last->line == place.line)
            continue;
        place.file = is_same_file ? last->file : hf_arena_printf(&places->texts, "%s", place.file);
        place.function = hf_arena_printf(&places->texts, "%s", hf_source_spelling(place.function));
        if (!place.file || !place.function)
            return &hf_out_of_memory;
        places->all.items[kept++] = place;
    }
    places->all.count = kept;
    return NULL;
}

static hf_error *refuse_empty_list(const program *opened, const char *executable, const char *within)
{
    if (!within)
        return hf_error_create(HF_ERROR_ABSENT, "%s has no line to stop at; compile it with -g", executable);
    const char *nearest = suggest(opened, within, hf_slice_ends_with(hf_slice_of(within), ".ml"));
    return hf_error_create(HF_ERROR_ABSENT, "%s has no line to stop at in %s; %s%s%s", executable, within,
                           nearest ? "did you mean " : "is that part of it, and compiled with -g",
                           nearest ? nearest : "", "?");
}

static hf_error *list(program *opened, const char *executable, const char *within, hf_places *places)
{
    HF_TRY(program_open(opened, executable));
    const hf_ocaml_frames *frames = &opened->target.frames;
    for (size_t index = 0; index < frames->descriptors.count; index++) {
        hf_address_entry descriptor = frames->descriptors.items[index];
        hf_source_frame source[HF_MAX_INLINED_FRAMES];
        size_t count = hf_ocaml_frames_source(frames, descriptor.value, source);
        for (const hf_source_frame *frame = source; frame < source + count; frame++) {
            hf_call_point point;
            if (frame->line > 0 && (!within || is_within(frame, hf_slice_of(within))) &&
                hf_call_finder_describe(&opened->finder, descriptor.address, &point))
                HF_TRY(hf_vector_push(&places->all, (hf_program_place){frame->file, frame->line, frame->function}));
        }
    }
    return places->all.count > 0 ? keep_distinct(places) : refuse_empty_list(opened, executable, within);
}

hf_error *hf_places_list(const char *executable, const char *within, hf_places *places)
{
    program opened = {0};
    hf_error *error = list(&opened, executable, within, places);
    program_deinit(&opened);
    return error;
}

/* These have sources of their own, such as main.ml, which the user does not mean. */
static bool is_build_tool(const char *executable)
{
    static const char *const tools[] = {"dune", "opam", "esy", "ocamlfind", "ocamlbuild"};
    hf_slice name = hf_slice_of(hf_base_name(executable));
#ifdef _WIN32
    name.length -= hf_slice_ends_with(name, ".exe") ? strlen(".exe") : 0;
#endif
    for (size_t index = 0; index < HF_COUNT(tools); index++) {
        if (hf_slice_equals(name, tools[index]))
            return true;
    }
    return false;
}

/* Every runtime has Sys.command's primitive, so what counts is a call of it. */
static bool can_start_programs(program *opened)
{
    hf_target *target = &opened->target;
    const hf_symbols *symbols = &target->program.symbols;
    for (size_t index = 0; index < symbols->all.count; index++) {
        const char *name = symbols->all.items[index].name;
        if (strstr(name, "execv") || strstr(name, "posix_spawn") || strstr(name, "_create_process") ||
            strstr(name, "camlDynlink"))
            return true;
    }
    uintptr_t command = hf_symbols_find(symbols, "caml_sys_system_command");
    for (size_t index = 0; index < target->frames.descriptors.count; index++) {
        uintptr_t return_address = target->frames.descriptors.items[index].address;
        if (hf_arch_call_target(&target->space, return_address) != opened->finder.c_call)
            continue;
        uintptr_t primitive = hf_arch_called_primitive(&target->space, return_address);
        if (!primitive || primitive == command)
            return true;
    }
    return false;
}

typedef struct {
    size_t count;     /* of the places that are certainly of no use */
    hf_buffer reason; /* for the first */
} refusals;

static hf_error *judge(program *opened, const hf_snapshot_place *place, refusals *refused, hf_warnings *warnings)
{
    hf_place_calls calls = {0};
    hf_error *error = hf_call_finder_search(&opened->finder, place, &calls);
    bool is_usable = calls.points.count > 0;
    hf_vector_deinit(&calls.points);
    if (error || is_usable)
        return error;

    hf_buffer text = {0};
    hf_buffer_append(&text, place->where.text, place->where.length);
    const char *nearest = calls.is_in_program ? NULL : suggest(opened, hf_buffer_text(&text), place->line > 0);
    text.length = 0;
    hf_place_explain_absence(place, &calls, &text);
    if (nearest)
        hf_buffer_printf(&text, "; did you mean %s?", nearest);

    bool is_certain = calls.is_in_program || nearest || !can_start_programs(opened);
    if (!calls.is_in_program)
        hf_warn(warnings, "%s%s", hf_buffer_text(&text),
                is_certain ? "" : "; only a program that it starts can have it");
    if (is_certain && refused->count++ == 0)
        hf_buffer_append_text(&refused->reason, hf_buffer_text(&text));
    error = hf_buffer_error(&text);
    hf_buffer_deinit(&text);
    return error;
}

hf_error *hf_places_check(const char *executable, const hf_snapshot_schedule *schedule, hf_warnings *warnings)
{
    if (schedule->place_count == 0 || is_build_tool(executable))
        return NULL;
    program opened = {0};
    refusals refused = {0};
    hf_error *unreadable = program_open(&opened, executable);
    hf_error *error = NULL;
    for (size_t index = 0; !unreadable && !error && index < schedule->place_count; index++)
        error = judge(&opened, &schedule->places[index], &refused, warnings);
    if (!error && refused.count == schedule->place_count) {
        hf_warnings_deinit(warnings);
        *warnings = (hf_warnings){0};
        error = hf_error_create(HF_ERROR_USAGE, "%s (`holdfast places` lists where it can stop)",
                                hf_buffer_text(&refused.reason));
    }
    hf_error_destroy(unreadable);
    hf_buffer_deinit(&refused.reason);
    program_deinit(&opened);
    return error;
}

#else

hf_error *hf_places_list(const char *executable, const char *within, hf_places *places)
{
    (void)executable;
    (void)within;
    (void)places;
    return hf_error_create(HF_ERROR_UNRECOGNISED,
                           "a snapshot at a line needs " HF_KNOWN_SYSTEMS "; call Holdfast.snapshot there instead");
}

hf_error *hf_places_check(const char *executable, const hf_snapshot_schedule *schedule, hf_warnings *warnings)
{
    (void)executable;
    (void)schedule;
    (void)warnings;
    return NULL;
}

#endif
