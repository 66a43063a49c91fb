/* What a PDB says of a program, apart from its format. Code and data are known by their offsets in the image. */
#ifndef HF_EXPORT_PDB_DEBUG_INFO_H
#define HF_EXPORT_PDB_DEBUG_INFO_H

#include "base/interned.h"
#include "export/pdb/frame_rules.h"
#include "object/dwarf_lines.h"

typedef struct {
    hf_string_id function;
    hf_string_id file;
    uint32_t line;
} hf_debug_place;

/* It lasts up to the next row of its procedure. */
typedef struct {
    uint32_t offset;
    hf_string_id file;
    uint32_t line;
    uint32_t first_inlined; /* the outermost */
    uint32_t inlined_count;
} hf_debug_row;

/* A function, or a part of one that the frame tables call by another name, such as one binding of a module. */
typedef struct {
    hf_string_id name;
    uint32_t offset;
    uint32_t end;
    uint32_t first_row;
    uint32_t row_count;
} hf_debug_procedure;

/* Neighbouring procedures in one section: a compilation unit, or the C between two of them. */
typedef struct {
    hf_string_id name;
    uint32_t first_procedure;
    uint32_t procedure_count;
} hf_debug_module;

typedef struct {
    hf_string_id name;
    uint32_t offset;
    bool is_value; /* a word that holds an OCaml value; of any other, only the address is known */
} hf_debug_variable;

/* Zeroed but for `base` and `source_root`, it is empty. Code is added in the order of its addresses. */
typedef struct {
    uintptr_t base;
    const char *source_root; /* an absolute path, or NULL */

    hf_strings texts;
    hf_vector(hf_debug_module) modules;
    hf_vector(hf_debug_procedure) procedures;
    hf_vector(hf_debug_row) rows;
    hf_vector(hf_debug_place) inlined;
    hf_vector(hf_debug_variable) variables;
    hf_buffer path;
} hf_debug_info;

void hf_debug_info_deinit(hf_debug_info *info);

/* Each of these belongs to the latest of the kind before it. */
hf_error *hf_debug_info_add_module(hf_debug_info *info, const char *name) HF_MUST_USE;
hf_error *hf_debug_info_add_procedure(hf_debug_info *info, const char *name, hf_address_range code) HF_MUST_USE;

/* `source` starts with the innermost call. If the last has another name than the procedure, a new one starts here. */
hf_error *hf_debug_info_add_row(hf_debug_info *info, uintptr_t address, const hf_source_frame *source,
                                size_t count) HF_MUST_USE;

hf_error *hf_debug_info_add_variable(hf_debug_info *info, const char *name, uintptr_t address,
                                     bool is_value) HF_MUST_USE;

/* Adds the rows of the latest procedure, from the frame tables. `assembly` is the runtime's. */
hf_error *hf_debug_info_add_ocaml_lines(hf_debug_info *info, const hf_ocaml_function *function,
                                        hf_address_range assembly) HF_MUST_USE;

/* The same from the line tables that gcc writes for C. */
hf_error *hf_debug_info_add_c_lines(hf_debug_info *info, const hf_dwarf_lines *lines,
                                    hf_address_range code) HF_MUST_USE;

/* Whether it is absolute on either system. */
bool hf_source_path_is_absolute(const char *path);

#endif
