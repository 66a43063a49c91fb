/* The roots in the static blocks of compilation units.
 *
 * Without flambda a unit has one block, with a slot for each top-level value. With flambda that block has only the
 * exported values, and before it comes a "lifted" block for every value that the top level computes: the exported ones
 * again, the others, and each intermediate result. So that a value has one holder there too:
 *
 *   - a heap block that the unit's own block or an earlier lifted one holds gets no second root;
 *   - a lifted block that the compiler made up a name for is a root only if no other global leads to its value.
 *
 * A lifted root is named "Unit.variable", "Unit.(value)" for the result of a primitive such as ref, "Unit.(argument)",
 * or "Unit.(inlined)". If that name can recur, the slot is the block's place in the unit. names/lifted.ml predicts
 * these names and their order. */
#include "ocaml/walker.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/slice.h"
#include "recording/root_set.h"

/* In the order in which they are given their roots. */
typedef enum {
    NAMED_IN_SOURCE,
    PRIMITIVE_RESULT,
    INTERMEDIATE,
} origin;

typedef struct {
    origin from;
    hf_string_id name;
    int32_t slot;
    uintptr_t value;
    uint32_t definition;
} lifted_value;

typedef struct {
    hf_ocaml_walker *walker;
    hf_map *values;
    hf_root_set found;
    hf_u64_vector tables;
    hf_strings names;
    hf_vector(lifted_value) unnamed;

    /* Of the current unit. */
    uintptr_t table;
    hf_slice prefix; /* of its symbols; empty if they are not known */
    uint64_t least_stamp;
    uint64_t last_stamp;
    hf_map bindings; /* the definition of a lifted value that is a top-level binding's own */
} global_finder;

static uintptr_t block_at(const global_finder *finder, size_t index)
{
    return hf_space_field(finder->walker->space, finder->table, index);
}

static const char *symbol_of(const global_finder *finder, uintptr_t block)
{
    const hf_symbol *symbol = hf_ocaml_symbol_at(&finder->walker->program->symbols, block);
    return symbol && symbol->address == block ? symbol->name : "<unknown module>";
}

static uintptr_t words_of(const global_finder *finder, uintptr_t block)
{
    return hf_ocaml_words(finder->walker, hf_ocaml_header(finder->walker, block));
}

static uint32_t definition_of(const global_finder *finder, uintptr_t block, uintptr_t field)
{
    return hf_ocaml_definition_at(&finder->walker->definitions, block + field * HF_WORD_BYTES);
}

static hf_error *add_unit_block(global_finder *finder, uintptr_t block)
{
    hf_ocaml_name name = hf_ocaml_symbol_name(symbol_of(finder, block));
    hf_address_space *space = finder->walker->space;
    if (finder->walker->keeps_contents)
        HF_TRY(hf_map_put(&finder->walker->unit_blocks, block, 0));
    for (uintptr_t slot = 0; slot < words_of(finder, block) && !space->faulted; slot++) {
        uintptr_t value = hf_space_field(space, block, slot);
        if (!hf_ocaml_block_of(finder->walker, value) && !hf_ocaml_is_naked_c_pointer(finder->walker, value))
            continue;
        HF_TRY(hf_map_put(finder->values, value, finder->table));
        const uint64_t *lifted = hf_map_find(&finder->bindings, value);
        uint32_t definition = lifted ? (uint32_t)*lifted : definition_of(finder, block, slot);
        hf_snapshot_root root = {HF_ROOT_GLOBAL, name.text, (int32_t)slot,
                                 hf_ocaml_definition_location(finder->walker, definition)};
        HF_TRY(hf_root_set_add(&finder->found, root, value));
    }
    return NULL;
}

static uint64_t stamp_of(const char *symbol)
{
    const char *underscore = strrchr(symbol, '_');
    return underscore ? strtoull(underscore + 1, NULL, 10) : 0;
}

/* Flambda lifts what the source says first, in one run of falling stamps. What it lifts after inlining has far higher
 * ones, and the names of another function's variables. */
static bool is_inlined(global_finder *finder, uint64_t stamp)
{
    if (stamp >= finder->last_stamp || stamp > 2 * finder->least_stamp)
        return true;
    finder->last_stamp = stamp;
    return false;
}

/* Primitives are named as in the compiler's intermediate code. */
static bool is_primitive(hf_slice variable)
{
    static const char *const families[] = {"Pmake", "Pdup", "Pccall", "Pfield", "Parrayref", "Patomic_", "Popaque"};
    for (size_t index = 0; index < HF_COUNT(families); index++) {
        if (hf_slice_starts_with(variable, families[index]))
            return true;
    }
    return false;
}

static bool is_argument(hf_slice variable)
{
    return hf_slice_equals(variable, "apply_arg") || hf_slice_equals(variable, "apply_funct") ||
           (variable.text[0] == 'P' && hf_slice_ends_with(variable, "_arg"));
}

/* Only the prefix tells where the unit ends, as a variable such as Pmakeblock looks like a part of its name. */
static hf_ocaml_name lifted_name(const global_finder *finder, const char *symbol)
{
    const char *separator = symbol + finder->prefix.length;
    hf_ocaml_name dotted;
    snprintf(dotted.text, sizeof dotted.text, "%.*s.%s", (int)finder->prefix.length, symbol,
             separator + (*separator == '_' ? 2 : 1));
    return hf_ocaml_symbol_name(dotted.text);
}

static hf_error *describe_lifted(global_finder *finder, size_t index, lifted_value *lifted)
{
    const char *symbol = symbol_of(finder, block_at(finder, index));
    hf_ocaml_name name = lifted_name(finder, symbol);
    int unit_length = (int)strcspn(name.text, ".");
    hf_slice variable = hf_slice_of(name.text + unit_length + (name.text[unit_length] == '.'));

    const char *shown = variable.text;
    *lifted = (lifted_value){.from = INTERMEDIATE, .slot = (int32_t)index};
    if (is_inlined(finder, stamp_of(symbol))) {
        shown = "(inlined)";
    } else if (is_argument(variable)) {
        shown = "(argument)";
    } else if (is_primitive(variable)) {
        shown = "(value)";
        lifted->from = PRIMITIVE_RESULT;
    } else {
        lifted->from = NAMED_IN_SOURCE;
    }

    char text[sizeof name.text + sizeof "(argument)"];
    snprintf(text, sizeof text, "%.*s.%s", unit_length, name.text, shown);
    size_t known = hf_strings_count(&finder->names);
    HF_TRY(hf_strings_intern(&finder->names, text, strlen(text), &lifted->name));
    if (lifted->from == NAMED_IN_SOURCE && lifted->name >= known)
        lifted->slot = -1;
    return NULL;
}

static hf_error *add_lifted_root(global_finder *finder, lifted_value lifted)
{
    hf_snapshot_root root = {HF_ROOT_GLOBAL, hf_strings_text(&finder->names, lifted.name), lifted.slot,
                             hf_ocaml_definition_location(finder->walker, lifted.definition)};
    return hf_root_set_add(&finder->found, root, lifted.value);
}

static hf_error *add_lifted_block(global_finder *finder, size_t index)
{
    hf_address_space *space = finder->walker->space;
    uintptr_t block = block_at(finder, index);
    lifted_value lifted;
    HF_TRY(describe_lifted(finder, index, &lifted));
    for (uintptr_t field = 0; field < words_of(finder, block) && !space->faulted; field++) {
        lifted.value = hf_space_field(space, block, field);
        lifted.definition = definition_of(finder, block, field);
        const uint64_t *holder = hf_map_find(finder->values, lifted.value);
        if (!hf_ocaml_block_of(finder->walker, lifted.value) || (holder && *holder == finder->table))
            continue;
        HF_TRY(hf_map_put(finder->values, lifted.value, finder->table));
        HF_TRY(lifted.from == NAMED_IN_SOURCE ? add_lifted_root(finder, lifted)
                                              : hf_vector_push(&finder->unnamed, lifted));
    }
    return NULL;
}

static hf_slice symbol_prefix(const char *table_symbol)
{
    if (!hf_ocaml_symbol_is(table_symbol, "gc_roots"))
        return hf_slice_of("");
    size_t length = strlen(table_symbol) - strlen(".gc_roots");
    return (hf_slice){table_symbol, length - (table_symbol[length] == '_')};
}

static bool is_lifted(const global_finder *finder, const char *symbol)
{
    hf_slice prefix = finder->prefix;
    return prefix.length > 0 && strlen(symbol) > prefix.length + 2 && memcmp(symbol, prefix.text, prefix.length) == 0;
}

/* The unit's block only copies what was lifted. Of the values in a binding's scope the last one is the binding's,
 * unless it is a variable of another name: the second in a pattern has the scope of the first. */
static hf_error *note_binding(global_finder *finder, uintptr_t block)
{
    const hf_ocaml_definitions *definitions = &finder->walker->definitions;
    uint32_t number = words_of(finder, block) == 1 ? definition_of(finder, block, 0) : 0;
    if (number == 0)
        return NULL;
    const char *scope = definitions->places.items[number - 1].function;
    if (number < definitions->places.count && strcmp(definitions->places.items[number].function, scope) == 0)
        return NULL;

    hf_ocaml_name name = lifted_name(finder, symbol_of(finder, block));
    const char *variable = strrchr(name.text, '.');
    bool is_its_own =
        variable && (is_primitive(hf_slice_of(variable + 1)) || hf_slice_ends_with(hf_slice_of(scope), variable));
    return is_its_own ? hf_map_put(&finder->bindings, hf_space_word(finder->walker->space, block), number) : NULL;
}

static hf_error *add_unit(global_finder *finder, uintptr_t table)
{
    finder->table = table;
    finder->prefix = symbol_prefix(symbol_of(finder, table));
    finder->least_stamp = finder->last_stamp = UINT64_MAX / 2;
    for (size_t index = 0; block_at(finder, index); index++) {
        const char *symbol = symbol_of(finder, block_at(finder, index));
        if (!is_lifted(finder, symbol))
            continue;
        finder->least_stamp = HF_MIN(finder->least_stamp, stamp_of(symbol));
        HF_TRY(note_binding(finder, block_at(finder, index)));
    }
    for (size_t index = 0; block_at(finder, index); index++) {
        if (!is_lifted(finder, symbol_of(finder, block_at(finder, index))))
            HF_TRY(add_unit_block(finder, block_at(finder, index)));
    }
    hf_map_deinit(&finder->bindings);
    for (size_t index = 0; block_at(finder, index); index++) {
        if (is_lifted(finder, symbol_of(finder, block_at(finder, index))))
            HF_TRY(add_lifted_block(finder, index));
    }
    return NULL;
}

static hf_error *add_edge(void *walker, uintptr_t value)
{
    return hf_ocaml_add_edge(walker, value);
}

static hf_error *write_found(global_finder *finder)
{
    return hf_root_set_write(&finder->found, &finder->walker->writer, add_edge, finder->walker);
}

/* A block is made after its parts, so going backwards meets the whole first. */
static hf_error *write_unreached(global_finder *finder, origin from)
{
    hf_ocaml_walker *walker = finder->walker;
    for (size_t index = finder->unnamed.count; index-- > 0;) {
        lifted_value lifted = finder->unnamed.items[index];
        if (lifted.from != from)
            continue;
        HF_TRY(hf_ocaml_drain(walker));
        if (hf_block_number(&walker->numbers, hf_ocaml_block_of(walker, lifted.value)))
            continue;
        HF_TRY(add_lifted_root(finder, lifted));
        HF_TRY(write_found(finder));
    }
    return NULL;
}

static hf_error *write_globals(global_finder *finder)
{
    hf_ocaml_walker *walker = finder->walker;
    const hf_ocaml_program *program = walker->program;
    HF_TRY(hf_ocaml_define_globals(&walker->definitions, &walker->frames, &program->symbols));
    HF_TRY(hf_ocaml_unit_tables(walker->space, &program->symbols, program->runtime->caml_globals, "gc_roots",
                                &finder->tables));
    for (size_t index = 0; index < finder->tables.count; index++)
        HF_TRY(add_unit(finder, (uintptr_t)finder->tables.items[index]));
    HF_TRY(write_found(finder));
    HF_TRY(write_unreached(finder, PRIMITIVE_RESULT));
    return write_unreached(finder, INTERMEDIATE);
}

hf_error *hf_ocaml_write_globals(hf_ocaml_walker *walker, hf_map *values)
{
    global_finder finder = {.walker = walker, .values = values};
    hf_error *error = write_globals(&finder);
    hf_root_set_deinit(&finder.found);
    hf_vector_deinit(&finder.tables);
    hf_strings_deinit(&finder.names);
    hf_map_deinit(&finder.bindings);
    hf_vector_deinit(&finder.unnamed);
    return error;
}
