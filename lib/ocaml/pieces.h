/* All the code of a running bytecode program, at one moment: its own, and what it has loaded. */
#ifndef HF_OCAML_PIECES_H
#define HF_OCAML_PIECES_H

#include "ocaml/bytecode.h"
#include "ocaml/runtime.h"

/* What lasts as long as the program, which is always this process. */
struct hf_ocaml_interpreter {
    hf_bytecode program;
    hf_map opcodes; /* as hf_bytecode_unthread takes them */
    hf_bytecode_locator *locate;

    /* Also true of the few instructions with which C calls OCaml, which are in no piece. */
    bool (*is_code)(uintptr_t address);
};

/* A zeroed one is empty. */
typedef struct {
    const hf_ocaml_interpreter *interpreter;
    hf_vector(hf_bytecode) loaded;
    hf_address_table by_address; /* places in `loaded` */
} hf_pieces;

hf_error *hf_pieces_init(hf_pieces *pieces, const hf_ocaml_runtime *runtime) HF_MUST_USE;
void hf_pieces_deinit(hf_pieces *pieces);

/* Piece 0 is the program's own. */
static inline size_t hf_pieces_count(const hf_pieces *pieces)
{
    return 1 + pieces->loaded.count;
}

static inline const hf_bytecode *hf_pieces_at(const hf_pieces *pieces, size_t number)
{
    return number ? &pieces->loaded.items[number - 1] : &pieces->interpreter->program;
}

/* An address of code, as the place that it is in a piece. */
typedef struct {
    const hf_bytecode *piece; /* NULL if it is in none */
    size_t number;
    uint32_t offset;
} hf_code_place;

hf_code_place hf_pieces_find(const hf_pieces *pieces, uintptr_t address);

/* As hf_bytecode_source. */
bool hf_pieces_source(const hf_pieces *pieces, uintptr_t address, hf_source_frame *frame_out);

/* The same for an entry of a backtrace, which leaves out what the compiler made up. */
bool hf_pieces_call(const hf_pieces *pieces, uintptr_t address, hf_source_frame *frame_out);

/* Goes through a stack from its innermost word. Zeroed but for the pieces, it is at the start. */
typedef struct {
    const hf_pieces *pieces;
    unsigned pending;
} hf_stack_reader;

typedef enum {
    HF_WORD_IS_VALUE,
    HF_WORD_IS_FRAME, /* where one stands; the values up to the next such word are that frame's */
    HF_WORD_IS_GLUE,  /* the values up to the next frame are that one's */
    HF_WORD_IS_OTHER, /* a number, a handler, or the return address of a call that has yet to begin */
} hf_stack_word;

hf_stack_word hf_stack_reader_next(hf_stack_reader *reader, uintptr_t word);

#endif
