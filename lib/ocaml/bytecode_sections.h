/* What ocamlc writes about a program after its code: the names of its units (SYMB), and with -g its debug events
 * (DBUG).
 *
 * A place in the code is an offset in words of 32 bits. */
#ifndef HF_OCAML_BYTECODE_SECTIONS_H
#define HF_OCAML_BYTECODE_SECTIONS_H

#include "base/interned.h"
#include "base/slice.h"
#include "ocaml/opcodes.h"

/* An executable ends in this and three digits. */
#define HF_BYTECODE_MAGIC "Caml1999X"

typedef enum {
    HF_EVENT_BEFORE, /* the expression */
    HF_EVENT_AFTER,  /* its call */
    HF_EVENT_PSEUDO, /* after its allocation, or at the start of a function */
} hf_bytecode_event_kind;

typedef struct {
    uint32_t offset;
    hf_string_id function;
    hf_string_id file;
    uint32_t line;
    uint32_t start_column;
    uint32_t end_column : 30;
    uint32_t kind : 2;
} hf_bytecode_event;

/* A variable, at one of the places where it is in scope. */
typedef struct {
    uint32_t offset;
    uint32_t depth; /* in its frame, from 1 */
    hf_string_id name;
} hf_bytecode_variable;

/* A zeroed one is empty. The vectors are in the order of their offsets. */
typedef struct {
    hf_strings names;
    hf_map units; /* the name, by the slot in the global data */
    hf_vector(hf_bytecode_event) events;
    hf_vector(hf_bytecode_variable) variables;
    hf_strings variable_names;
} hf_bytecode_sections;

void hf_bytecode_sections_deinit(hf_bytecode_sections *sections);

typedef struct {
    /* Those bytes, which lie within the file and last until the next call; or NULL if they cannot be read. */
    const uint8_t *(*read)(void *context, uint64_t offset, size_t length);
    void *context;
    uint64_t size;
} hf_bytecode_file;

/* The code that runs. Some opcodes do the same, and cannot be told apart in memory. */
typedef struct {
    const int32_t *words;
    size_t count;
    uint8_t read_as[HF_OPCODE_COUNT]; /* for each opcode, the one that `words` has for it */
} hf_running_code;

/* Reads an executable, or the .cds file of -output-obj. If that has code, it must be the code that runs. */
hf_error *hf_bytecode_sections_read(hf_bytecode_sections *sections, hf_bytecode_file file,
                                    const hf_running_code *code) HF_MUST_USE;

/* For the table that -output-obj and -output-complete-exe put in the program's data. It has no events. */
hf_error *hf_bytecode_sections_read_table(hf_bytecode_sections *sections, const void *table, size_t length) HF_MUST_USE;

#endif
