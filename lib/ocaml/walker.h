/* The state of one walk, shared by the files that make it.
 *
 * The walk is breadth first, as the snapshot's format wants. `queue` holds the nodes that have been discovered but not
 * yet written: a block's address, or an odd number for a stand-in, which is a node that is no block.
 *
 * Static data is left out. It can point into the heap only from the blocks of modules, whose fields are the roots.
 * Bytecode has none, and bindings.c says what its roots are. */
#ifndef HF_OCAML_WALKER_H
#define HF_OCAML_WALKER_H

#include "ocaml/definitions.h"
#include "ocaml/names.h"
#include "ocaml/stacks.h"
#include "ocaml/string_table.h"
#include "ocaml/walk.h"
#include "recording/block_numbers.h"
#include "recording/contents_writer.h"

enum {
    HF_SMALL_BLOCK_WORDS = 32,
    HF_LARGEST_FORM_WORDS = 5,
    HF_FEWEST_BUCKETS = 16,
};

/* The marks of pages. OCaml 5's major heap has none. */
enum {
    HF_PAGE_MAJOR = 1,
    HF_PAGE_MINOR,
};

typedef struct {
    uint32_t shape;
    size_t first_value; /* in `held_values` */
    size_t value_count;
} hf_ocaml_stand_in;

typedef struct {
    const char *name;
    uint32_t location;
    bool is_partial_application; /* in native code, the function that it stands for is in the closure's last field */
} hf_ocaml_function;

/* A Bigarray's data that several arrays may show. */
typedef struct {
    uint32_t node;
    uint32_t shape;
    hf_snapshot_shape described; /* with the bytes that the arrays found so far show */
} hf_ocaml_shared_buffer;

/* What a custom block has declared, by its sample. */
typedef struct {
    uintptr_t words;
    uint32_t node; /* 0 until the block is written */
} hf_ocaml_declaration;

/* What the walk has made of one of the program's `c_blocks`. */
typedef struct {
    uint32_t node; /* 0 while it has none */
    uint32_t shape;
    bool is_counted_elsewhere; /* as a buffer, a stack or declared memory */
} hf_ocaml_c_state;

typedef struct {
    const char *name;
    uintptr_t value;
} hf_ocaml_toplevel_binding;

/* The top-level bindings of bytecode. A zeroed one is empty. */
typedef struct {
    hf_vector(uintptr_t) values;  /* of all pieces' bindings in turn; 0 until it is found */
    hf_u32_vector first_of_piece; /* in `values` */
    hf_u64_vector discovered;     /* pairs of a piece and a binding, which have a value but no root yet */
    bool is_finished;             /* no more may be */
    hf_map repeats;               /* by block: its field that has a root of its own, from 1; or 0 for all */

    hf_vector(hf_ocaml_toplevel_binding) of_toplevel;
    hf_map toplevel_values;
} hf_ocaml_bindings;

typedef struct hf_ocaml_walker hf_ocaml_walker;

struct hf_ocaml_walker {
    hf_address_space *space;
    bool has_domains;
    bool is_bytecode;
    uintptr_t size_mask;
    hf_block_numbers numbers;
    hf_vector(uintptr_t) queue;
    size_t queue_head;
    uint32_t node;          /* the number of the last one begun */
    uint32_t static_fields; /* of that one */
    hf_snapshot_writer writer;

    bool keeps_contents;
    hf_contents_writer contents;
    hf_address_table data_segments; /* the end of each unit's static data, by its start */
    hf_map unit_blocks;             /* by address */

    /* Only while ephemerons' data is walked: an edge to a node up to this number is weak, and `reached` is told of
     * each block. */
    uint32_t strongly_held;
    hf_error *(*reached)(void *context, uintptr_t block);
    void *reached_context;

    hf_ocaml_program *program;
    const hf_ocaml_layout *layout;
    hf_memory_sizes memory;
    hf_ocaml_frames frames;
    hf_ocaml_definitions definitions;
    hf_pieces pieces;
    hf_ocaml_bindings bindings;
    hf_ocaml_stack_scan stacks;
    hf_map live_continuations; /* whose fibers are part of a thread's stack */
    hf_map buffers;            /* the node's number by the address of memory outside the heap */
    hf_map shared_of_node;     /* the place in `shared_buffers` */
    hf_vector(hf_ocaml_shared_buffer) shared_buffers;
    bool has_declarations;       /* they have been gathered */
    hf_map declaration_of_block; /* the place in `declarations` */
    hf_vector(hf_ocaml_declaration) declarations;
    hf_map most_declared;         /* in words, by the address of the custom operations */
    hf_address_table c_addresses; /* the place in the program's `c_blocks`, and in the next */
    hf_ocaml_c_state *c_states;
    uint64_t untied_c_bytes;
    hf_string_table strings;
    hf_map buffer_contents;   /* the bytes of Buffers, which are not compared */
    hf_map shadowed_bindings; /* by address */
    uint64_t vain_steps;      /* along lists that proved not to be a Queue's */
    hf_vector(hf_ocaml_stand_in) stand_ins;
    hf_vector(uintptr_t) held_values;

    uint32_t small_shapes[HF_TAG_COUNT][HF_SMALL_BLOCK_WORDS];
    uint32_t form_shapes[HF_STORED_FORM_COUNT][HF_LARGEST_FORM_WORDS + 1];
    hf_map shapes;
    hf_map function_numbers; /* by code address */
    hf_vector(hf_ocaml_function) functions;
    hf_u32_vector sample_locations;
    hf_vector(uintptr_t) sample_frames;
    hf_map sample_stacks; /* the snapshot's number plus 1, by a hash of the locations */
    hf_strings custom_identifiers;
    hf_arena texts;
};

static inline uintptr_t hf_ocaml_header(const hf_ocaml_walker *walker, uintptr_t block)
{
    return hf_space_word(walker->space, block - HF_WORD_BYTES);
}

static inline unsigned hf_ocaml_tag(uintptr_t header)
{
    return header & 0xff;
}

static inline uintptr_t hf_ocaml_words(const hf_ocaml_walker *walker, uintptr_t header)
{
    return header >> HF_HEADER_SIZE_SHIFT & walker->size_mask;
}

/* The start of the heap block that a value points into, or 0. `region` is the value's, and may be NULL. */
static inline uintptr_t hf_ocaml_block_in(const hf_ocaml_walker *walker, hf_region *region, uintptr_t value)
{
    /* OCaml 4 allows pointers to anywhere, so there a header may be read only once the page is known. */
    bool is_readable = walker->has_domains ? value != 0 : region && *hf_region_mark(region, value);
    if (!is_readable)
        return 0;

    uintptr_t header = hf_ocaml_header(walker, value);
    if (HF_UNLIKELY(hf_ocaml_tag(header) == HF_TAG_INFIX)) {
        value -= hf_ocaml_words(walker, header) * HF_WORD_BYTES;
        header = hf_ocaml_header(walker, value);
    }
    return walker->has_domains && (header & HF_HEADER_STATIC_COLOUR) == HF_HEADER_STATIC_COLOUR ? 0 : value;
}

static inline uintptr_t hf_ocaml_block_of(const hf_ocaml_walker *walker, uintptr_t value)
{
    return value % HF_WORD_BYTES ? 0 : hf_ocaml_block_in(walker, hf_block_numbers_find(&walker->numbers, value), value);
}

/* The size in words of the heap block with this tag that `value` is, or 0. */
static inline uintptr_t hf_ocaml_words_with_tag(const hf_ocaml_walker *walker, uintptr_t value, unsigned tag)
{
    if (value == 0 || hf_ocaml_block_of(walker, value) != value)
        return 0;
    uintptr_t header = hf_ocaml_header(walker, value);
    return hf_ocaml_tag(header) == tag ? hf_ocaml_words(walker, header) : 0;
}

/* traversal.c */

/* An edge from the current root or node to whatever heap block the value points into. */
hf_error *hf_ocaml_add_edge(hf_ocaml_walker *walker, uintptr_t value) HF_MUST_USE;

/* The same to a new node that is no block. */
hf_error *hf_ocaml_add_stand_in(hf_ocaml_walker *walker, hf_ocaml_stand_in stand_in, uint32_t *number_out) HF_MUST_USE;
hf_error *hf_ocaml_add_stand_in_at(hf_ocaml_walker *walker, uint64_t field, hf_ocaml_stand_in stand_in,
                                   uint32_t *number_out) HF_MUST_USE;

/* The same to a node that has been discovered. */
void hf_ocaml_add_old_edge(hf_ocaml_walker *walker, uint64_t field, uint32_t number);

/* Writes every node in the queue, and all that they lead to. */
hf_error *hf_ocaml_drain(hf_ocaml_walker *walker) HF_MUST_USE;

/* shapes.c */

/* The writer's resolver, with the walker as its context. */
size_t hf_ocaml_resolve_location(void *context, uintptr_t key, hf_source_frame *frames);

/* For the number of a place in `definitions`, or 0. */
uint32_t hf_ocaml_definition_location(hf_ocaml_walker *walker, uint32_t number);

/* For a place that is added to those. Its texts must last. */
hf_error *hf_ocaml_add_place(hf_ocaml_walker *walker, hf_source_frame place, uint32_t *location_out) HF_MUST_USE;

/* For a descriptor, with the calls that were inlined there. */
uint32_t hf_ocaml_call_location(hf_ocaml_walker *walker, uintptr_t descriptor);

hf_error *hf_ocaml_block_shape(hf_ocaml_walker *walker, uintptr_t block, uint32_t *shape_out) HF_MUST_USE;

/* For a block that hf_ocaml_form_of has found to be more than plain. */
uint32_t hf_ocaml_form_shape(hf_ocaml_walker *walker, uintptr_t block, hf_form form);

/* A suspended frame, or the handlers of suspended fibers for descriptor 0. */
hf_error *hf_ocaml_frame_shape(hf_ocaml_walker *walker, uintptr_t descriptor, uint32_t *shape_out) HF_MUST_USE;

hf_error *hf_ocaml_closure_function(hf_ocaml_walker *walker, uintptr_t closure,
                                    hf_ocaml_function *function_out) HF_MUST_USE;

/* Its location is where the frame stands. Descriptor 0 is that of effect handlers. */
hf_error *hf_ocaml_frame_function(hf_ocaml_walker *walker, uintptr_t descriptor,
                                  hf_ocaml_function *function_out) HF_MUST_USE;

/* buffers.c */

/* Adds the edges from the custom block that was begun last to the memory outside the heap that it keeps alive. */
hf_error *hf_ocaml_link_outside(hf_ocaml_walker *walker, uintptr_t block) HF_MUST_USE;

/* Call it once every node is written. */
void hf_ocaml_finish_buffers(hf_ocaml_walker *walker);

/* The node of the memory that a custom block's second sample is for, or 0. */
uint32_t hf_ocaml_outside_node(const hf_ocaml_walker *walker, uintptr_t block);

/* The name in a custom block's operations, such as "_j". */
const char *hf_ocaml_custom_identifier(const hf_ocaml_walker *walker, uintptr_t block);

/* declared_memory.c */

/* For the custom block that was begun last. */
hf_error *hf_ocaml_link_declared(hf_ocaml_walker *walker, uintptr_t block) HF_MUST_USE;

/* After that: the bytes that it has declared; or if it was not sampled, the most that a block of its kind has. */
uint64_t hf_ocaml_declared_bytes(const hf_ocaml_walker *walker, uintptr_t block);

/* c_blocks.c */

hf_error *hf_ocaml_begin_c_blocks(hf_ocaml_walker *walker) HF_MUST_USE;

/* From the node that was begun last to the sampled C block that `pointer` leads into, if there is one. */
hf_error *hf_ocaml_tie_pointer(hf_ocaml_walker *walker, uint64_t field, uintptr_t pointer) HF_MUST_USE;

/* The same for each word of a custom or an abstract block, but for the bytes that it has declared. */
hf_error *hf_ocaml_tie_words(hf_ocaml_walker *walker, uintptr_t block, uint64_t declared_bytes) HF_MUST_USE;

/* Whether a value is such a pointer, which only OCaml 4 allows. */
bool hf_ocaml_is_naked_c_pointer(const hf_ocaml_walker *walker, uintptr_t value);

/* The C block at this address has a node of another kind. */
void hf_ocaml_count_elsewhere(hf_ocaml_walker *walker, uintptr_t address);

/* Call it once all else is written. */
hf_error *hf_ocaml_finish_c_blocks(hf_ocaml_walker *walker) HF_MUST_USE;

/* fibers.c */

/* From the continuation that was begun last to the stacks of `stacks.fibers`, from that place on. */
hf_error *hf_ocaml_link_stacks(hf_ocaml_walker *walker, size_t first) HF_MUST_USE;

/* Call it once all that is reachable is written. */
hf_error *hf_ocaml_write_dropped_fibers(hf_ocaml_walker *walker) HF_MUST_USE;

/* walk.c */

/* Gives a node the sample's stack and count. */
hf_error *hf_ocaml_write_stack_sample(hf_ocaml_walker *walker, uint32_t node, hf_ocaml_sample sample) HF_MUST_USE;

/* containers.c */

typedef struct {
    uintptr_t contents; /* a Buffer's bytes, or a Hashtbl's buckets */
    uintptr_t capacity; /* the number of those */
    uintptr_t used;     /* how many of them are in use */
    uintptr_t bindings;
} hf_ocaml_container;

/* For a block of tag 0 with at most HF_LARGEST_FORM_WORDS fields. It fills in what its form has. */
hf_form hf_ocaml_form_of(hf_ocaml_walker *walker, uintptr_t block, uintptr_t words, hf_ocaml_container *container);

/* waste.c. These are for the block that was begun last. */

hf_error *hf_ocaml_note_string(hf_ocaml_walker *walker, uintptr_t block, uintptr_t words) HF_MUST_USE;
hf_error *hf_ocaml_note_buffer(hf_ocaml_walker *walker, const hf_ocaml_container *buffer) HF_MUST_USE;
hf_error *hf_ocaml_note_table(hf_ocaml_walker *walker, const hf_ocaml_container *table) HF_MUST_USE;

/* block_contents.c. A node is the one that was begun last, or HF_LATEST_CONSTANT. */

hf_error *hf_ocaml_begin_contents(hf_ocaml_walker *walker) HF_MUST_USE;

/* `static_fields` has a bit, as in hf_static_fields, for each field that may point to static data. */
void hf_ocaml_keep_fields(hf_ocaml_walker *walker, uint32_t node, const uintptr_t *fields, uintptr_t first,
                          uintptr_t words, uint32_t static_fields);

/* For a block whose tag says that it holds no values. */
void hf_ocaml_keep_data(hf_ocaml_walker *walker, uint32_t node, uintptr_t block, uintptr_t header);

/* Call it once every node is written. */
hf_error *hf_ocaml_finish_contents(hf_ocaml_walker *walker) HF_MUST_USE;

/* bindings.c and toplevel.c, for bytecode. */

/* Call it once the heap's pages are known. */
hf_error *hf_ocaml_begin_bytecode(hf_ocaml_walker *walker) HF_MUST_USE;
void hf_ocaml_bindings_deinit(hf_ocaml_bindings *bindings);
hf_error *hf_ocaml_find_toplevel_bindings(hf_ocaml_walker *walker) HF_MUST_USE;

/* No block until the unit has been initialised. */
uintptr_t hf_ocaml_unit_block(const hf_ocaml_walker *walker, const hf_bytecode_unit *unit);

/* As hf_ocaml_write_globals, once the stacks have been scanned. */
hf_error *hf_ocaml_write_bindings(hf_ocaml_walker *walker, hf_map *values) HF_MUST_USE;

/* Call it once all that the roots lead to is written. */
hf_error *hf_ocaml_finish_bindings(hf_ocaml_walker *walker) HF_MUST_USE;

/* A block whose fields may only stand for bindings. */
typedef struct {
    hf_code_place code; /* of a closure */
    const hf_bytecode_function *function;
    uintptr_t field; /* of any other, as in `repeats` */
} hf_ocaml_repeater;

bool hf_ocaml_may_repeat_roots(const hf_ocaml_walker *walker, uintptr_t block, unsigned tag,
                               hf_ocaml_repeater *repeater_out);

/* `index` counts the fields that hold values. */
hf_error *hf_ocaml_field_repeats_root(hf_ocaml_walker *walker, const hf_ocaml_repeater *block, uintptr_t index,
                                      uintptr_t value, bool *repeats_out) HF_MUST_USE;

/* The same for a value of the frame that stands at an address. */
bool hf_ocaml_frame_repeats_root(const hf_ocaml_walker *walker, uintptr_t address, uintptr_t value);

/* globals.c, roots.c and ephemerons.c */

/* Adds each value that a global holds to the keys of `values`. */
hf_error *hf_ocaml_write_globals(hf_ocaml_walker *walker, hf_map *values) HF_MUST_USE;

hf_error *hf_ocaml_write_roots(hf_ocaml_walker *walker) HF_MUST_USE;

/* Call it once all that the roots lead to is written. */
hf_error *hf_ocaml_write_ephemerons(hf_ocaml_walker *walker) HF_MUST_USE;

#endif
