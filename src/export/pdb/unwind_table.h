/* Windows' table of functions and their unwind records, for the linker's functions and for OCaml's together. */
#ifndef HF_EXPORT_PDB_UNWIND_TABLE_H
#define HF_EXPORT_PDB_UNWIND_TABLE_H

#include "base/buffer.h"
#include "base/interned.h"
#include "export/pdb/frame_rules.h"
#include "object/pe_file.h"

/* All are offsets in the image. */
typedef struct {
    uint32_t start;
    uint32_t end;
    uint32_t record;
} hf_unwind_entry;

typedef struct {
    uintptr_t base;
    uint32_t records_offset; /* where the records will lie in the image */
    hf_vector(hf_unwind_entry) entries;
    size_t linked_count; /* the first entries are the linker's */
    hf_buffer records;
    hf_strings distinct;   /* records */
    hf_u32_vector offsets; /* of those */
} hf_unwind_table;

hf_error *hf_unwind_table_init(hf_unwind_table *table, hf_pe_file *file, uint32_t records_offset) HF_MUST_USE;
void hf_unwind_table_deinit(hf_unwind_table *table);

/* Whether the linker's table says something of this code. */
bool hf_unwind_table_overlaps(const hf_unwind_table *table, hf_address_range code);

/* Adds spans between which the code may jump: one function's. */
hf_error *hf_unwind_table_add(hf_unwind_table *table, const hf_frame_spans *spans) HF_MUST_USE;

/* Appends all the entries, sorted. Nothing can be added afterwards. */
void hf_unwind_table_write(hf_unwind_table *table, hf_buffer *output);

#endif
