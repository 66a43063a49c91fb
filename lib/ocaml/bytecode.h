/* What a piece of bytecode says about itself: its units, their top-level bindings, and its functions.
 *
 * Bytecode has no static data. A top-level binding lies on the stack while its unit is initialised, then in the unit's
 * block if it is exported, and always in the closure of each function that uses it. Knowing all those places lets the
 * walk give it one root, as it has in native code.
 *
 * A piece is the program's own code, or what Dynlink or the toplevel has loaded at once. It does not change after it
 * is made, so any thread and any copy of the process may read it. */
#ifndef HF_OCAML_BYTECODE_H
#define HF_OCAML_BYTECODE_H

#include "base/address_table.h"
#include "ocaml/bytecode_sections.h"
#include "recording/code_writer.h"

typedef struct {
    const char *name; /* NULL if it is not known */
    uint32_t slot;    /* of its block, in the global data */
    bool has_events;  /* in the sections */
    uint32_t first_binding;
    uint32_t binding_count; /* those of its top level come first, and a submodule before its members */
    uint32_t field_count;   /* the fields of its block that have a binding */
    uint32_t final_pop;     /* the offset of the instruction that drops the bindings once that block is made; or 0 */
} hf_bytecode_unit;

typedef struct {
    const char *name; /* such as "Login.Cache.table", or NULL */
    bool is_module;   /* its block only repeats other bindings */
    uint32_t unit;    /* its place in `units` */
    uint32_t parent;  /* the place of its submodule, from 1; 0 at the top level */
    int32_t field;    /* in the block of the unit or the submodule; -1 if it is not exported */
    uint32_t copy;    /* the place, from 1, of the next of its name, which may only copy it; or 0 */
    uint32_t made_at; /* the offset that describes its value, or 0 */

    /* From `from` to `to` the initialiser has it at this depth of its stack. A depth of 0 is none. */
    uint32_t depth;
    uint32_t from;
    uint32_t to;
} hf_bytecode_binding;

/* Also an initialiser. It reaches up to the next one's start. */
typedef struct {
    uint32_t start; /* where a partial application enters */
    uint32_t entry;
    uint32_t unit; /* its place in `units`, from 1, or 0 */
    bool is_initialiser;
    uint32_t first_capture; /* in `captures` */
    uint32_t capture_count;
} hf_bytecode_function;

/* The function of a frame in a loaded piece that has no event there. */
#define HF_LOADED_CODE "(loaded code)"

/* The runtime's own search for the event at an address. */
typedef bool hf_bytecode_locator(uintptr_t address, hf_source_frame *frame_out);

/* Zeroed but for the first three, it is empty. */
typedef struct {
    uintptr_t address;
    uint32_t words;
    hf_bytecode_locator *locate; /* for a loaded piece, which has no sections */

    hf_bytecode_sections sections;
    hf_vector(hf_bytecode_unit) units;
    hf_vector(hf_bytecode_binding) bindings;
    hf_vector(hf_bytecode_function) functions; /* in the order of the code */
    hf_u32_vector captures;                    /* for each captured value the place of its binding, from 1, or 0 */
    hf_address_table pending;                  /* from each offset on, 65536 times the traps plus the calls */
    hf_arena texts;
    uint32_t toplevel; /* the place of the unit Toploop, from 1; or 0 if the program is no toplevel */
} hf_bytecode;

void hf_bytecode_deinit(hf_bytecode *piece);

/* The interpreter replaces each opcode by a number of its own. `opcodes` has the opcode for each such number. Leaves in
 * `code` the piece's words as the compiler wrote them. */
hf_error *hf_bytecode_unthread(const hf_bytecode *piece, const hf_map *opcodes, hf_u32_vector *code) HF_MUST_USE;

/* Fills in the rest from those words, and from the sections, which may be empty. */
hf_error *hf_bytecode_analyse(hf_bytecode *piece, const int32_t *code) HF_MUST_USE;

/* What its larger tables take. */
uint64_t hf_bytecode_memory(const hf_bytecode *piece);

static inline bool hf_bytecode_has(const hf_bytecode *piece, uintptr_t address)
{
    return address - piece->address < (uintptr_t)piece->words * sizeof(int32_t);
}

static inline uint32_t hf_bytecode_offset(const hf_bytecode *piece, uintptr_t address)
{
    return (uint32_t)((address - piece->address) / sizeof(int32_t));
}

static inline bool hf_bytecode_is_on_stack(const hf_bytecode_binding *binding, uint32_t offset)
{
    return binding->depth > 0 && binding->from <= offset && offset <= binding->to;
}

/* bytecode_places.c. The texts last as long as the piece. */

/* NULL in code that was not followed. */
const hf_bytecode_function *hf_bytecode_function_at(const hf_bytecode *piece, uint32_t offset);

/* The call or the allocation that ends at an offset; false if it has no event. */
bool hf_bytecode_event_at(const hf_bytecode *piece, uint32_t offset, hf_source_frame *frame_out);

/* That, or else as much as is known of a frame that stands there; false if not even its unit is. */
bool hf_bytecode_source(const hf_bytecode *piece, uint32_t offset, hf_source_frame *frame_out);

/* The first expression of a function; as for the last. */
bool hf_bytecode_function_source(const hf_bytecode *piece, const hf_bytecode_function *function,
                                 hf_source_frame *frame_out);

/* Whether the offset is in a function that the compiler made up, as it does for an external that is used as a value. */
bool hf_bytecode_is_generated(const hf_bytecode *piece, uint32_t offset);

bool hf_bytecode_has_events(const hf_bytecode *piece, uint32_t start, uint32_t end);

/* The code addresses in a frame that stands at an offset, besides its own. */
typedef struct {
    unsigned calls; /* whose arguments are being evaluated; the runtime's backtraces take these for frames */
    unsigned traps;
} hf_bytecode_pending;

hf_bytecode_pending hf_bytecode_pending_at(const hf_bytecode *piece, uint32_t offset);

/* For an offset in the initialiser of a named unit: the words at the base of its stack that are bindings. */
uint32_t hf_bytecode_bound_words(const hf_bytecode *piece, uint32_t offset);

/* The name of the last unit that has functions, if it has no events; or NULL. */
const char *hf_bytecode_unit_without_events(const hf_bytecode *piece);

/* NULL if it has none of that name. */
const hf_bytecode_unit *hf_bytecode_unit_named(const hf_bytecode *piece, const char *name);

#endif
