/* Finds the source of an offset in bytecode. */
#include "ocaml/bytecode.h"

enum {
    /* The runtime's events are searched an address at a time, so only this far into a function. */
    MAX_PROBED_WORDS = 8
};

const hf_bytecode_function *hf_bytecode_function_at(const hf_bytecode *piece, uint32_t offset)
{
    size_t low = 0;
    for (size_t high = piece->functions.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (piece->functions.items[middle].start <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low > 0 ? &piece->functions.items[low - 1] : NULL;
}

/* The number of events before an offset. */
static size_t rank_of(const hf_bytecode *piece, uint32_t offset)
{
    size_t low = 0;
    for (size_t high = piece->sections.events.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (piece->sections.events.items[middle].offset < offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static uint32_t end_of(const hf_bytecode *piece, const hf_bytecode_function *function)
{
    return function + 1 < piece->functions.items + piece->functions.count ? function[1].start : piece->words;
}

static hf_source_frame frame_of(const hf_bytecode *piece, const hf_bytecode_event *event)
{
    const hf_strings *names = &piece->sections.names;
    return (hf_source_frame){hf_strings_text(names, event->function), hf_strings_text(names, event->file), event->line,
                             event->start_column, event->end_column};
}

static bool locate(const hf_bytecode *piece, uint32_t offset, hf_source_frame *frame_out)
{
    return offset < piece->words && piece->locate(piece->address + offset * sizeof(int32_t), frame_out);
}

/* A closure is allocated one word before the end of its instruction, and an event may have been moved past a push. */
bool hf_bytecode_event_at(const hf_bytecode *piece, uint32_t offset, hf_source_frame *frame_out)
{
    if (piece->locate)
        return locate(piece, offset, frame_out);
    size_t rank = rank_of(piece, offset);
    const hf_bytecode_event *event = rank < piece->sections.events.count ? &piece->sections.events.items[rank] : NULL;
    if (!event || event->offset > offset + 1 || event->kind == HF_EVENT_BEFORE)
        return false;
    *frame_out = frame_of(piece, event);
    return true;
}

static bool name_by_unit(const hf_bytecode *piece, const hf_bytecode_function *function, hf_source_frame *frame_out)
{
    *frame_out = (hf_source_frame){function->unit ? piece->units.items[function->unit - 1].name : NULL};
    if (!frame_out->function && piece->locate)
        frame_out->function = HF_LOADED_CODE;
    return frame_out->function != NULL;
}

bool hf_bytecode_function_source(const hf_bytecode *piece, const hf_bytecode_function *function,
                                 hf_source_frame *frame_out)
{
    uint32_t end = end_of(piece, function);
    for (uint32_t offset = function->entry; piece->locate && offset < end; offset++) {
        if (offset < function->entry + MAX_PROBED_WORDS && locate(piece, offset, frame_out))
            return true;
    }

    /* A pseudo-event may have the place of the function itself, which lies in the code around it. */
    const hf_bytecode_event *events = piece->sections.events.items;
    size_t first = rank_of(piece, function->entry);
    size_t last = rank_of(piece, end);
    if (!events || first == last)
        return name_by_unit(piece, function, frame_out);
    size_t rank = first;
    while (rank < last && events[rank].kind == HF_EVENT_PSEUDO)
        rank++;
    *frame_out = frame_of(piece, &events[rank < last ? rank : first]);
    frame_out->function = hf_strings_text(&piece->sections.names, events[first].function);
    if (rank == last)
        frame_out->start_column = frame_out->end_column = 0;
    return true;
}

/* Arithmetic on floats and the making of recursive closures have no events. They get the line of the one before, unless
 * that may be of another top-level binding. */
bool hf_bytecode_source(const hf_bytecode *piece, uint32_t offset, hf_source_frame *frame_out)
{
    const hf_bytecode_function *function = hf_bytecode_function_at(piece, offset);
    if (!function || end_of(piece, function) != offset + 1) {
        if (hf_bytecode_event_at(piece, offset, frame_out))
            return true;
    }
    if (!function)
        return false;

    size_t rank = rank_of(piece, offset);
    const hf_bytecode_event *before = rank > 0 ? &piece->sections.events.items[rank - 1] : NULL;
    if (before && before->offset >= function->entry && (!function->is_initialiser || before->kind == HF_EVENT_BEFORE))
        *frame_out = frame_of(piece, before);
    else if (function->is_initialiser ? !name_by_unit(piece, function, frame_out)
                                      : !hf_bytecode_function_source(piece, function, frame_out))
        return false;
    frame_out->start_column = frame_out->end_column = 0;
    return true;
}

hf_bytecode_pending hf_bytecode_pending_at(const hf_bytecode *piece, uint32_t offset)
{
    size_t rank = hf_address_table_rank(&piece->pending, (uintptr_t)offset + 1);
    uintptr_t counts = rank > 0 ? piece->pending.items[rank - 1].value : 0;
    return (hf_bytecode_pending){counts & 0xffff, (unsigned)(counts >> 16)};
}

uint32_t hf_bytecode_bound_words(const hf_bytecode *piece, uint32_t offset)
{
    const hf_bytecode_function *function = hf_bytecode_function_at(piece, offset);
    if (!function || !function->is_initialiser || !function->unit || !piece->units.items[function->unit - 1].name)
        return 0;
    const hf_bytecode_unit *unit = &piece->units.items[function->unit - 1];
    uint32_t words = 0;
    for (uint32_t index = 0; index < unit->binding_count; index++) {
        const hf_bytecode_binding *binding = &piece->bindings.items[unit->first_binding + index];
        words += hf_bytecode_is_on_stack(binding, offset) && binding->depth == words + 1;
    }
    return words;
}

bool hf_bytecode_has_events(const hf_bytecode *piece, uint32_t start, uint32_t end)
{
    return rank_of(piece, start) < rank_of(piece, end);
}

bool hf_bytecode_is_generated(const hf_bytecode *piece, uint32_t offset)
{
    const hf_bytecode_function *function = hf_bytecode_function_at(piece, offset);
    return function && !function->is_initialiser && function->unit &&
           piece->units.items[function->unit - 1].has_events &&
           !hf_bytecode_has_events(piece, function->start, end_of(piece, function));
}

const char *hf_bytecode_unit_without_events(const hf_bytecode *piece)
{
    for (size_t index = piece->functions.count; index-- > 0;) {
        const hf_bytecode_function *function = &piece->functions.items[index];
        if (function->is_initialiser || !function->unit)
            continue;
        const hf_bytecode_unit *unit = &piece->units.items[function->unit - 1];
        return unit->has_events ? NULL : unit->name;
    }
    return NULL;
}

const hf_bytecode_unit *hf_bytecode_unit_named(const hf_bytecode *piece, const char *name)
{
    for (size_t index = 0; index < piece->units.count; index++) {
        if (piece->units.items[index].name && strcmp(piece->units.items[index].name, name) == 0)
            return &piece->units.items[index];
    }
    return NULL;
}
