/* Names blocks, closures and frames, and caches the shapes that result. */
#include "ocaml/walker.h"

#include <stdio.h>

#include "base/spelling.h"

enum {
    MAX_PARTIAL_APPLICATIONS = 256,
    MAX_CACHED_WORDS = 1 << 24,
};

static const char unknown_function[] = "<unknown function>";
static const char anonymous[] = ".(fun)";

static hf_error *name_by_symbol(hf_ocaml_walker *walker, const hf_symbol *symbol, hf_ocaml_function *function)
{
    function->name =
        symbol ? hf_arena_printf(&walker->texts, "%s", hf_ocaml_symbol_name(symbol->name).text) : unknown_function;
    return function->name ? NULL : &hf_out_of_memory;
}

static bool outermost_call(const hf_ocaml_walker *walker, uintptr_t descriptor, hf_source_frame *source_out)
{
    return walker->is_bytecode ? hf_pieces_source(&walker->pieces, descriptor, source_out)
                               : hf_ocaml_frames_outermost(&walker->frames, descriptor, source_out);
}

static bool name_by_descriptor(hf_ocaml_walker *walker, uintptr_t descriptor, hf_ocaml_function *function)
{
    hf_source_frame source;
    if (!descriptor || !outermost_call(walker, descriptor, &source))
        return false;
    function->name = source.function;
    function->location = hf_snapshot_writer_location(&walker->writer, descriptor);
    return true;
}

/* A descriptor's address is a multiple of 4, which leaves room for two other kinds of key. */
uint32_t hf_ocaml_definition_location(hf_ocaml_walker *walker, uint32_t number)
{
    return number ? hf_snapshot_writer_location(&walker->writer, (uintptr_t)number << 1 | 1) : 0;
}

hf_error *hf_ocaml_add_place(hf_ocaml_walker *walker, hf_source_frame place, uint32_t *location_out)
{
    HF_TRY(hf_vector_push(&walker->definitions.places, place));
    *location_out = hf_ocaml_definition_location(walker, (uint32_t)walker->definitions.places.count);
    return NULL;
}

uint32_t hf_ocaml_call_location(hf_ocaml_walker *walker, uintptr_t descriptor)
{
    return hf_snapshot_writer_location(&walker->writer, descriptor + 2);
}

size_t hf_ocaml_resolve_location(void *context, uintptr_t key, hf_source_frame *frames)
{
    hf_ocaml_walker *walker = context;
    if (key % 4 == 2)
        return walker->is_bytecode ? hf_pieces_call(&walker->pieces, key - 2, frames)
                                   : hf_ocaml_frames_source(&walker->frames, key - 2, frames);
    if (key % 4 == 0)
        return outermost_call(walker, key, frames);
    frames[0] = walker->definitions.places.items[key / 2 - 1];
    return 1;
}

static hf_error *name_by_allocation(hf_ocaml_walker *walker, uintptr_t code, hf_ocaml_function *function)
{
    HF_TRY(hf_ocaml_define_closure(&walker->definitions, &walker->frames, &walker->program->symbols, code));
    uint32_t number = hf_ocaml_definition_at(&walker->definitions, code);
    const char *scope = number ? walker->definitions.places.items[number - 1].function : "";
    if (hf_slice_ends_with(hf_slice_of(scope), anonymous))
        function->name = scope;
    function->location = hf_ocaml_definition_location(walker, number);
    return NULL;
}

/* Debug information is kept for calls and allocations only, so a function that has neither has just its symbol. */
static hf_error *name_code(hf_ocaml_walker *walker, uintptr_t code, hf_ocaml_function *function)
{
    const hf_symbols *symbols = &walker->program->symbols;
    const hf_symbol *symbol = hf_ocaml_symbol_at(symbols, code);
    uintptr_t descriptor =
        symbol ? hf_ocaml_frames_earliest(&walker->frames, symbol->address, hf_symbols_end(symbols, symbol)) : 0;
    function->is_partial_application = symbol && strncmp(symbol->name, "caml_curry", strlen("caml_curry")) == 0;
    if (name_by_descriptor(walker, descriptor, function))
        return NULL;
    HF_TRY(name_by_symbol(walker, symbol, function));
    return hf_slice_ends_with(hf_slice_of(function->name), anonymous) ? name_by_allocation(walker, code, function)
                                                                      : NULL;
}

static hf_error *name_bytecode(hf_ocaml_walker *walker, uintptr_t code, hf_ocaml_function *function)
{
    hf_code_place place = hf_pieces_find(&walker->pieces, code);
    const hf_bytecode_function *found = place.piece ? hf_bytecode_function_at(place.piece, place.offset) : NULL;
    hf_source_frame source;
    function->name = unknown_function;
    if (!found || !hf_bytecode_function_source(place.piece, found, &source))
        return NULL;
    function->name = source.function;
    function->is_partial_application = place.offset < found->entry;
    return source.line > 0 ? hf_ocaml_add_place(walker, source, &function->location) : NULL;
}

/* The function's place in `functions`, from 1. */
static hf_error *number_code(hf_ocaml_walker *walker, uintptr_t code, uint32_t *number_out)
{
    uint64_t *number = hf_map_slot(&walker->function_numbers, code);
    if (!number)
        return &hf_out_of_memory;
    if (!*number) {
        hf_ocaml_function function = {0};
        HF_TRY((walker->is_bytecode ? name_bytecode : name_code)(walker, code, &function));
        HF_TRY(hf_vector_push(&walker->functions, function));
        *number = walker->functions.count;
    }
    *number_out = (uint32_t)*number;
    return NULL;
}

/* With any arity but 1, the first field is the runtime's code that gathers the arguments. */
static uintptr_t code_of(const hf_ocaml_walker *walker, uintptr_t closure)
{
    uintptr_t arity = hf_space_field(walker->space, closure, 1) >> (HF_WORD_BYTES * 8 - 8);
    return hf_space_field(walker->space, closure, arity <= 1 ? 0 : 2);
}

static hf_error *number_closure(hf_ocaml_walker *walker, uintptr_t closure, uint32_t *number_out)
{
    if (walker->is_bytecode)
        return number_code(walker, hf_space_word(walker->space, closure), number_out);
    HF_TRY(number_code(walker, code_of(walker, closure), number_out));
    for (unsigned depth = 0; depth < MAX_PARTIAL_APPLICATIONS; depth++) {
        if (!walker->functions.items[*number_out - 1].is_partial_application)
            break;
        closure = hf_space_field(walker->space, closure, hf_ocaml_words(walker, hf_ocaml_header(walker, closure)) - 1);
        HF_TRY(number_code(walker, code_of(walker, closure), number_out));
    }
    return NULL;
}

hf_error *hf_ocaml_closure_function(hf_ocaml_walker *walker, uintptr_t closure, hf_ocaml_function *function_out)
{
    uint32_t number;
    HF_TRY(number_closure(walker, closure, &number));
    *function_out = walker->functions.items[number - 1];
    return NULL;
}

hf_error *hf_ocaml_frame_function(hf_ocaml_walker *walker, uintptr_t descriptor, hf_ocaml_function *function_out)
{
    *function_out = (hf_ocaml_function){.name = "effect handler"};
    if (!descriptor || name_by_descriptor(walker, descriptor, function_out))
        return NULL;

    function_out->name = unknown_function;
    if (walker->is_bytecode)
        return NULL;

    /* A point where a loop polls has no source of its own. */
    uint32_t number;
    HF_TRY(number_code(walker, hf_ocaml_descriptor_at(walker->space, descriptor).return_address - 1, &number));
    *function_out = walker->functions.items[number - 1];
    return NULL;
}

hf_error *hf_ocaml_frame_shape(hf_ocaml_walker *walker, uintptr_t descriptor, uint32_t *shape_out)
{
    hf_ocaml_function function;
    HF_TRY(hf_ocaml_frame_function(walker, descriptor, &function));
    hf_ocaml_name type;
    snprintf(type.text, sizeof type.text, "suspended %s", hf_source_spelling(function.name));
    hf_snapshot_shape shape = {.space = HF_SPACE_NONE, .type = type.text, .location = function.location};
    *shape_out = hf_snapshot_writer_shape(&walker->writer, &shape);
    return NULL;
}

static void name_custom(const char *identifier, hf_ocaml_name *type)
{
    static const char *const names[][2] = {
        {"_i", "int32"},           {"_j", "int64"},      {"_n", "nativeint"}, {"_bigarr02", "bigarray"},
        {"_bigarray", "bigarray"}, {"_chan", "channel"}, {"_mutex", "mutex"}, {"_condition", "condition"},
    };
    snprintf(type->text, sizeof type->text, "custom %s", identifier);
    for (size_t index = 0; index < HF_COUNT(names); index++) {
        if (strcmp(identifier, names[index][0]) == 0)
            snprintf(type->text, sizeof type->text, "%s", names[index][1]);
    }
}

/* NULL for a record, a tuple or a constructor. */
static const char *name_of_tag(const hf_ocaml_walker *walker, unsigned tag, uintptr_t words)
{
    switch (tag) {
    case 0:
        /* A wider record is rare, and an array keeps one name as it grows. */
        return words > 64 ? "array" : NULL;
    case HF_TAG_CONTINUATION:
        return walker->has_domains ? "continuation" : NULL;
    case HF_TAG_LAZY:
    case HF_TAG_FORWARD:
        return "lazy";
    case HF_TAG_OBJECT:
        return "object or exception";
    case HF_TAG_ABSTRACT:
        return "weak or abstract";
    case HF_TAG_STRING:
        return "string";
    case HF_TAG_FLOAT:
        return "float";
    case HF_TAG_FLOAT_ARRAY:
        return "float array";
    default:
        return NULL;
    }
}

static uint32_t define_shape(hf_ocaml_walker *walker, uintptr_t block, const hf_ocaml_function *function, hf_form form)
{
    uintptr_t header = hf_ocaml_header(walker, block);
    uintptr_t words = hf_ocaml_words(walker, header);
    hf_ocaml_name type;
    hf_snapshot_shape shape = {((uint64_t)words + 1) * HF_WORD_BYTES, HF_SPACE_HEAP, type.text,
                               function ? function->location : 0, hf_ocaml_tag(header)};
    shape.form = shape.tag < HF_TAG_CONTINUATION ? form : HF_FORM_NONE;
    const char *name = name_of_tag(walker, shape.tag, words);
    if (function)
        snprintf(type.text, sizeof type.text, "closure %s%s", hf_source_spelling(function->name),
                 walker->is_bytecode && function->is_partial_application ? HF_PARTIAL_APPLICATION_SUFFIX : "");
    else if (shape.tag == HF_TAG_CUSTOM)
        name_custom(hf_ocaml_custom_identifier(walker, block), &type);
    else if (name)
        shape.type = name;
    else
        snprintf(type.text, sizeof type.text, "tag %u, size %llu", (unsigned)shape.tag, (unsigned long long)words);
    return hf_snapshot_writer_shape(&walker->writer, &shape);
}

/* What tells a block's shape apart besides its tag and size: a number for its function or its custom operations. */
static hf_error *find_variant(hf_ocaml_walker *walker, uintptr_t block, unsigned tag, uint32_t *variant_out)
{
    *variant_out = 0;
    if (tag == HF_TAG_CLOSURE)
        return number_closure(walker, block, variant_out);
    if (tag != HF_TAG_CUSTOM)
        return NULL;

    const char *identifier = hf_ocaml_custom_identifier(walker, block);
    return hf_strings_intern(&walker->custom_identifiers, identifier, strlen(identifier), variant_out);
}

hf_error *hf_ocaml_block_shape(hf_ocaml_walker *walker, uintptr_t block, uint32_t *shape_out)
{
    uintptr_t header = hf_ocaml_header(walker, block);
    uintptr_t words = hf_ocaml_words(walker, header);
    unsigned tag = hf_ocaml_tag(header);
    uint32_t variant;
    HF_TRY(find_variant(walker, block, tag, &variant));
    const hf_ocaml_function *function = tag == HF_TAG_CLOSURE ? &walker->functions.items[variant - 1] : NULL;
    if (words >= MAX_CACHED_WORDS) {
        *shape_out = define_shape(walker, block, function, HF_FORM_PLAIN);
        return NULL;
    }

    uint64_t *cached = hf_map_slot(&walker->shapes, hf_pair(variant, (uint32_t)words << 8 | tag));
    if (!cached)
        return &hf_out_of_memory;
    if (!*cached)
        *cached = define_shape(walker, block, function, HF_FORM_PLAIN);
    *shape_out = (uint32_t)*cached;
    if (words < HF_SMALL_BLOCK_WORDS && tag != HF_TAG_CLOSURE && tag != HF_TAG_CUSTOM)
        walker->small_shapes[tag][words] = *shape_out;
    return NULL;
}

uint32_t hf_ocaml_form_shape(hf_ocaml_walker *walker, uintptr_t block, hf_form form)
{
    uintptr_t words = hf_ocaml_words(walker, hf_ocaml_header(walker, block));
    uint32_t *shape = &walker->form_shapes[form][words];
    if (HF_UNLIKELY(!*shape))
        *shape = define_shape(walker, block, NULL, form);
    return *shape;
}
