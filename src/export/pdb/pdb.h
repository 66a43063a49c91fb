/* A PDB for a native OCaml program on x86-64 Windows, and a copy of the program that refers to it and has unwind data
 * for OCaml's code. All comes from the executable's bytes. */
#ifndef HF_EXPORT_PDB_PDB_H
#define HF_EXPORT_PDB_PDB_H

#include "base/buffer.h"
#include "base/interned.h"
#include "base/slice.h"

/* A function that gets no unwind data, as it might be wrong. */
typedef struct {
    const char *function;
    uintptr_t address;
    const char *reason;
} hf_pdb_doubt;

typedef struct {
    hf_buffer executable;
    hf_buffer pdb;
    uint8_t guid[16];

    bool has_symbols; /* otherwise the names come from the frame tables alone, and C has none */
    bool has_fibers;
    hf_slice replaced_pdb; /* that the original refers to, in its bytes; may be empty */

    /* Of OCaml's code. */
    size_t function_count;
    size_t call_count;         /* that have a frame descriptor */
    size_t located_call_count; /* that have a line too */
    size_t inlined_call_count; /* that are in an inlined function too */
    size_t global_count;
    hf_vector(hf_pdb_doubt) doubts;
    const char *assembly_doubt; /* about the runtime's, or NULL */
    hf_arena names;
} hf_pdb_result;

void hf_pdb_result_deinit(hf_pdb_result *result);

/* `pdb_name` is the name by which the copy refers to the PDB. `source_root`, which may be NULL, is an absolute path on
 * either system that goes before the relative names of OCaml's source files. An error does not name the file. */
hf_error *hf_pdb_make(const void *bytes, size_t length, const char *pdb_name, const char *source_root,
                      hf_pdb_result *result) HF_MUST_USE;

#endif
