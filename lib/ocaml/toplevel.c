/* The bindings of OCaml's toplevel, which utop shares.
 *
 * Compiled phrases store them through the second field of the unit Toploop, so that place is fixed. It is a closure
 * that holds a reference to a Map from their names. */
#include "ocaml/walker.h"

enum {
    SET_VALUE_FIELD = 1,
    FIRST_CAPTURED_FIELD = 2,
    MAX_MAP_HEIGHT = 64,
};

enum {
    NODE_LEFT,
    NODE_KEY,
    NODE_VALUE,
    NODE_RIGHT,
    NODE_HEIGHT,
    NODE_WORDS,
};

static bool is_node(const hf_ocaml_walker *walker, uintptr_t value)
{
    return hf_ocaml_words_with_tag(walker, value, 0) == NODE_WORDS &&
           hf_ocaml_words_with_tag(walker, hf_space_field(walker->space, value, NODE_KEY), HF_TAG_STRING) > 0;
}

/* The names of modules, classes and exceptions end in a slash and a number. An operator may have slashes too. */
static const char *name_of(hf_ocaml_walker *walker, const char *key)
{
    const char *slash = strrchr(key, '/');
    bool has_stamp = slash && slash[1] >= '0' && slash[1] <= '9';
    return hf_arena_duplicate(&walker->texts, key, has_stamp ? (size_t)(slash - key) : strlen(key));
}

static hf_error *add_node(hf_ocaml_walker *walker, uintptr_t node)
{
    hf_ocaml_bindings *bindings = &walker->bindings;
    uintptr_t value = hf_space_field(walker->space, node, NODE_VALUE);
    if (!hf_ocaml_block_of(walker, value))
        return NULL;
    const char *name = name_of(walker, hf_space_text(walker->space, hf_space_field(walker->space, node, NODE_KEY)));
    if (!name)
        return &hf_out_of_memory;
    HF_TRY(hf_vector_push(&bindings->of_toplevel, (hf_ocaml_toplevel_binding){name, value}));
    HF_TRY(hf_map_put(&bindings->toplevel_values, value, 0));
    return hf_map_put(&bindings->repeats, node, NODE_VALUE + 1);
}

static hf_error *add_map(hf_ocaml_walker *walker, uintptr_t node)
{
    uintptr_t path[MAX_MAP_HEIGHT];
    for (size_t depth = 0;; node = hf_space_field(walker->space, path[depth], NODE_RIGHT)) {
        for (; depth < MAX_MAP_HEIGHT && is_node(walker, node); node = hf_space_field(walker->space, node, NODE_LEFT))
            path[depth++] = node;
        if (depth == 0)
            return NULL;
        HF_TRY(add_node(walker, path[--depth]));
    }
}

hf_error *hf_ocaml_find_toplevel_bindings(hf_ocaml_walker *walker)
{
    const hf_bytecode *program = hf_pieces_at(&walker->pieces, 0);
    uintptr_t block = program->toplevel ? hf_ocaml_unit_block(walker, &program->units.items[program->toplevel - 1]) : 0;
    if (hf_ocaml_words_with_tag(walker, block, 0) <= SET_VALUE_FIELD)
        return NULL;

    uintptr_t closure = hf_space_field(walker->space, block, SET_VALUE_FIELD);
    for (uintptr_t field = FIRST_CAPTURED_FIELD; field < hf_ocaml_words_with_tag(walker, closure, HF_TAG_CLOSURE);
         field++) {
        uintptr_t reference = hf_space_field(walker->space, closure, field);
        if (hf_ocaml_words_with_tag(walker, reference, 0) == 1)
            HF_TRY(add_map(walker, hf_space_word(walker->space, reference)));
    }
    return NULL;
}
