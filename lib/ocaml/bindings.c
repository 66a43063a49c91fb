/* The roots of a bytecode program's top-level bindings, and of the rest of its global data.
 *
 * Each binding gets one root, and the pointers that only stand for it are left out: those in its unit's block, in the
 * closures that use it, and on its initialiser's stack. A binding that is not exported is found when the walk comes to
 * such a closure. The program's literals are in the heap too; they belong to whoever else holds them. */
#include "ocaml/walker.h"

#include <stdio.h>

#include "recording/root_set.h"

enum {
    EVERY_FIELD = 0
};

hf_error *hf_ocaml_begin_bytecode(hf_ocaml_walker *walker)
{
    hf_ocaml_bindings *bindings = &walker->bindings;
    HF_TRY(hf_pieces_init(&walker->pieces, walker->program->runtime));
    walker->stacks.pieces = &walker->pieces;
    for (size_t number = 0; number < hf_pieces_count(&walker->pieces); number++) {
        HF_TRY(hf_vector_push(&bindings->first_of_piece, (uint32_t)bindings->values.count));
        size_t count = bindings->values.count + hf_pieces_at(&walker->pieces, number)->bindings.count;
        HF_TRY(hf_vector_extend(&bindings->values, count));
    }
    return hf_ocaml_find_toplevel_bindings(walker);
}

void hf_ocaml_bindings_deinit(hf_ocaml_bindings *bindings)
{
    hf_vector_deinit(&bindings->values);
    hf_vector_deinit(&bindings->first_of_piece);
    hf_vector_deinit(&bindings->discovered);
    hf_map_deinit(&bindings->repeats);
    hf_vector_deinit(&bindings->of_toplevel);
    hf_map_deinit(&bindings->toplevel_values);
}

static uintptr_t global_data(const hf_ocaml_walker *walker)
{
    return hf_space_word(walker->space, walker->program->runtime->caml_global_data);
}

/* 0 unless it is a block of tag 0 with that field. */
static uintptr_t field_of(const hf_ocaml_walker *walker, uintptr_t block, uintptr_t field)
{
    return field < hf_ocaml_words_with_tag(walker, block, 0) ? hf_space_field(walker->space, block, field) : 0;
}

uintptr_t hf_ocaml_unit_block(const hf_ocaml_walker *walker, const hf_bytecode_unit *unit)
{
    return field_of(walker, global_data(walker), unit->slot);
}

static uintptr_t *value_of(const hf_ocaml_walker *walker, size_t piece, size_t binding)
{
    return &walker->bindings.values.items[walker->bindings.first_of_piece.items[piece] + binding];
}

static hf_error *locate(hf_ocaml_walker *walker, const hf_bytecode *piece, const hf_bytecode_binding *binding,
                        uint32_t *location_out)
{
    hf_source_frame place;
    if (!binding->made_at || !hf_bytecode_event_at(piece, binding->made_at, &place))
        place = (hf_source_frame){0};
    *location_out = 0;
    if (!binding->name && !binding->is_module && place.line == 0)
        return NULL;
    place.function = binding->name ? binding->name : piece->units.items[binding->unit].name;
    if (binding->is_module)
        place.function = hf_arena_printf(&walker->texts, "%s" HF_MODULE_BLOCK_SUFFIX, place.function);
    return place.function ? hf_ocaml_add_place(walker, place, location_out) : &hf_out_of_memory;
}

static hf_error *add_root(hf_ocaml_walker *walker, hf_root_set *found, size_t number, size_t index)
{
    uintptr_t value = *value_of(walker, number, index);
    if (!hf_ocaml_block_of(walker, value) && !hf_ocaml_is_naked_c_pointer(walker, value))
        return NULL;

    const hf_bytecode *piece = hf_pieces_at(&walker->pieces, number);
    const hf_bytecode_binding *binding = &piece->bindings.items[index];
    const hf_bytecode_unit *unit = &piece->units.items[binding->unit];
    if (binding->copy && *value_of(walker, number, binding->copy - 1) == value)
        return NULL;
    hf_snapshot_root root = {HF_ROOT_GLOBAL, unit->name, binding->parent ? -1 : binding->field};
    hf_ocaml_name name;
    if (!binding->name && root.slot < 0) {
        snprintf(name.text, sizeof name.text, "%s.(unexported)", unit->name);
        root = (hf_snapshot_root){HF_ROOT_GLOBAL, name.text, (int32_t)(index - unit->first_binding)};
    }
    HF_TRY(locate(walker, piece, binding, &root.location));
    return hf_root_set_add(found, root, value);
}

static uintptr_t find_value(const hf_ocaml_walker *walker, size_t number, const hf_bytecode_binding *binding,
                            uintptr_t unit_block)
{
    const hf_ocaml_initialiser *running = &walker->stacks.initialiser;
    if (number == 0 && running->base && hf_bytecode_is_on_stack(binding, running->offset))
        return hf_space_word(walker->space, running->base - (uintptr_t)binding->depth * HF_WORD_BYTES);
    uintptr_t block = binding->parent ? *value_of(walker, number, binding->parent - 1) : unit_block;
    return binding->field < 0 ? 0 : field_of(walker, block, (uintptr_t)binding->field);
}

static hf_error *add_unit(hf_ocaml_walker *walker, hf_root_set *found, size_t number, const hf_bytecode_unit *unit)
{
    const hf_bytecode *piece = hf_pieces_at(&walker->pieces, number);
    uintptr_t block = hf_ocaml_unit_block(walker, unit);
    uintptr_t words = hf_ocaml_words_with_tag(walker, block, 0);
    if (!unit->name) {
        hf_snapshot_root root = {HF_ROOT_RUNTIME, piece->toplevel ? "the toplevel itself" : "modules without names",
                                 -1};
        return words > 0 ? hf_root_set_add(found, root, block) : NULL;
    }

    if (words > 0)
        HF_TRY(hf_map_put(&walker->bindings.repeats, block, EVERY_FIELD));
    size_t end = (size_t)unit->first_binding + unit->binding_count;
    for (size_t index = unit->first_binding; index < end; index++)
        *value_of(walker, number, index) = find_value(walker, number, &piece->bindings.items[index], block);
    for (size_t index = unit->first_binding; index < end; index++)
        HF_TRY(add_root(walker, found, number, index));
    for (uintptr_t field = unit->field_count; field < words; field++) {
        uintptr_t value = hf_space_field(walker->space, block, field);
        if (hf_ocaml_block_of(walker, value))
            HF_TRY(hf_root_set_add(found, (hf_snapshot_root){HF_ROOT_GLOBAL, unit->name, (int32_t)field}, value));
    }
    return NULL;
}

static hf_error *add_edge(void *walker, uintptr_t value)
{
    return hf_ocaml_add_edge(walker, value);
}

static hf_error *write_bindings(hf_ocaml_walker *walker, hf_root_set *found, hf_map *values)
{
    HF_TRY(hf_map_put(&walker->bindings.repeats, global_data(walker), EVERY_FIELD));
    HF_TRY(hf_map_put(values, global_data(walker), 0));
    for (size_t number = 0; number < hf_pieces_count(&walker->pieces); number++) {
        const hf_bytecode *piece = hf_pieces_at(&walker->pieces, number);
        for (size_t index = 0; index < piece->units.count; index++)
            HF_TRY(add_unit(walker, found, number, &piece->units.items[index]));
    }
    for (size_t index = 0; index < walker->bindings.of_toplevel.count; index++) {
        hf_ocaml_toplevel_binding binding = walker->bindings.of_toplevel.items[index];
        HF_TRY(hf_root_set_add(found, (hf_snapshot_root){HF_ROOT_GLOBAL, binding.name, -1}, binding.value));
    }
    for (size_t index = 0; index < found->held.count; index++)
        HF_TRY(hf_map_put(values, found->held.items[index].value, 0));
    return hf_root_set_write(found, &walker->writer, add_edge, walker);
}

hf_error *hf_ocaml_write_bindings(hf_ocaml_walker *walker, hf_map *values)
{
    hf_root_set found = {0};
    hf_error *error = write_bindings(walker, &found, values);
    hf_root_set_deinit(&found);
    return error;
}

static hf_error *discover(hf_ocaml_walker *walker, size_t number, size_t index, uintptr_t value)
{
    uintptr_t *known = value_of(walker, number, index);
    if (*known || !value)
        return NULL;
    *known = value;
    return hf_vector_push(&walker->bindings.discovered, hf_pair((uint32_t)number, (uint32_t)index));
}

static hf_error *discover_members(hf_ocaml_walker *walker, size_t number, size_t index)
{
    const hf_bytecode *piece = hf_pieces_at(&walker->pieces, number);
    const hf_bytecode_binding *bindings = piece->bindings.items;
    const hf_bytecode_unit *unit = &piece->units.items[bindings[index].unit];
    for (size_t member = index; bindings[index].is_module && member < unit->first_binding + unit->binding_count;
         member++) {
        if (bindings[member].parent == index + 1)
            HF_TRY(discover(walker, number, member, find_value(walker, number, &bindings[member], 0)));
    }
    return NULL;
}

static hf_error *write_discovered(hf_ocaml_walker *walker, hf_root_set *found)
{
    hf_u64_vector *discovered = &walker->bindings.discovered;
    while (discovered->count > 0) {
        for (size_t index = 0; index < discovered->count; index++) {
            uint64_t pair = discovered->items[index];
            HF_TRY(add_root(walker, found, (size_t)(pair >> 32), (uint32_t)pair));
            HF_TRY(discover_members(walker, (size_t)(pair >> 32), (uint32_t)pair));
        }
        discovered->count = 0;
        HF_TRY(hf_root_set_write(found, &walker->writer, add_edge, walker));
        HF_TRY(hf_ocaml_drain(walker));
    }
    return NULL;
}

static hf_error *write_constants(hf_ocaml_walker *walker)
{
    uintptr_t table = global_data(walker);
    hf_snapshot_writer_root(&walker->writer, &(hf_snapshot_root){HF_ROOT_RUNTIME, "the program's constants", -1});
    HF_TRY(hf_ocaml_add_edge(walker, table));
    for (uintptr_t slot = 0, count = hf_ocaml_words_with_tag(walker, table, 0); slot < count; slot++) {
        uintptr_t block = hf_ocaml_block_of(walker, hf_space_field(walker->space, table, slot));
        if (block && !hf_block_number(&walker->numbers, block))
            HF_TRY(hf_ocaml_add_edge(walker, block));
    }
    return hf_ocaml_drain(walker);
}

hf_error *hf_ocaml_finish_bindings(hf_ocaml_walker *walker)
{
    hf_root_set found = {0};
    hf_error *error = write_discovered(walker, &found);
    hf_root_set_deinit(&found);
    walker->bindings.is_finished = true;
    return error ? error : write_constants(walker);
}

/* Whether a captured value is that of a binding, which it makes known if need be. */
static hf_error *is_binding(hf_ocaml_walker *walker, hf_code_place code, uint32_t binding, uintptr_t value,
                            bool *is_binding_out)
{
    *is_binding_out = false;
    if (!binding || !code.piece->units.items[code.piece->bindings.items[binding - 1].unit].name)
        return NULL;
    if (!walker->bindings.is_finished)
        HF_TRY(discover(walker, code.number, binding - 1, value));
    *is_binding_out = *value_of(walker, code.number, binding - 1) == value;
    return NULL;
}

/* A phrase of the toplevel looks up the bindings that it uses before anything else. */
static bool is_from_toplevel(const hf_ocaml_walker *walker, hf_code_place code, uintptr_t value)
{
    return code.number > 0 && code.piece->units.count == 0 && hf_map_find(&walker->bindings.toplevel_values, value);
}

bool hf_ocaml_frame_repeats_root(const hf_ocaml_walker *walker, uintptr_t address, uintptr_t value)
{
    hf_code_place code = hf_pieces_find(&walker->pieces, address);
    if (!is_from_toplevel(walker, code, value))
        return false;
    const hf_bytecode_function *function = hf_bytecode_function_at(code.piece, code.offset);
    return function && function->is_initialiser;
}

hf_error *hf_ocaml_field_repeats_root(hf_ocaml_walker *walker, const hf_ocaml_repeater *block, uintptr_t index,
                                      uintptr_t value, bool *repeats_out)
{
    if (!block->function) {
        *repeats_out = block->field == EVERY_FIELD || block->field == index + 1;
        return NULL;
    }
    const hf_bytecode_function *function = block->function;
    *repeats_out = is_from_toplevel(walker, block->code, value);
    if (*repeats_out || index >= function->capture_count)
        return NULL;
    return is_binding(walker, block->code, block->code.piece->captures.items[function->first_capture + index], value,
                      repeats_out);
}

bool hf_ocaml_may_repeat_roots(const hf_ocaml_walker *walker, uintptr_t block, unsigned tag,
                               hf_ocaml_repeater *repeater_out)
{
    if (tag != HF_TAG_CLOSURE) {
        const uint64_t *field = tag == 0 ? hf_map_find(&walker->bindings.repeats, block) : NULL;
        *repeater_out = (hf_ocaml_repeater){.field = field ? (uintptr_t)*field : 0};
        return field != NULL;
    }
    hf_code_place code = hf_pieces_find(&walker->pieces, hf_space_word(walker->space, block));
    *repeater_out = (hf_ocaml_repeater){code, code.piece ? hf_bytecode_function_at(code.piece, code.offset) : NULL};
    return repeater_out->function && repeater_out->function->entry == code.offset;
}
