/* The copy of a program that refers to its PDB and has more unwind data. Both go in one new section, after the others,
 * so no code or data moves. */
#ifndef HF_EXPORT_PDB_STAMP_H
#define HF_EXPORT_PDB_STAMP_H

#include "export/pdb/unwind_table.h"

/* Refuses a file that is signed or is such a copy. Gives the offset that the section will have in the image. */
hf_error *hf_stamp_check(const hf_pe_file *file, uint32_t *offset_out) HF_MUST_USE;

/* The PDB that the file refers to already; empty if there is none. */
hf_slice hf_stamp_linked_pdb(const hf_pe_file *file);

hf_error *hf_stamp_write(const hf_pe_file *file, hf_unwind_table *table, const char *pdb_name, const uint8_t *guid,
                         hf_buffer *output) HF_MUST_USE;

#endif
