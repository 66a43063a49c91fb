/* Source lines by address, from DWARF's .debug_line, versions 2 to 5.
 *
 * This runs inside the profiled program, which cannot be given libdw. One pass notes the decoder's state every few
 * rows, so that a lookup decodes little and the index stays small. Whatever is not understood has no lines. */
#ifndef HF_OBJECT_DWARF_LINES_H
#define HF_OBJECT_DWARF_LINES_H

#include "base/address_table.h"
#include "base/buffer.h"
#include "base/cursor.h"

typedef struct {
    uint64_t address;
    uint32_t file;
    uint32_t line;
    uint32_t unit;   /* offset of its header */
    uint32_t resume; /* offset of the opcodes after the row */
} hf_line_row;

/* Zeroed but for the sections, which are borrowed, it is empty. */
typedef struct {
    hf_slice debug_line;
    hf_slice debug_line_str;
    hf_vector(hf_line_row) checkpoints;
    hf_address_table by_address;
} hf_dwarf_lines;

hf_error *hf_dwarf_lines_index(hf_dwarf_lines *lines) HF_MUST_USE;
void hf_dwarf_lines_deinit(hf_dwarf_lines *lines);

/* The line of the code at `address`, as linked, or 0. Its file is appended to `file`. */
uint32_t hf_dwarf_lines_find(const hf_dwarf_lines *lines, uint64_t address, hf_buffer *file);

/* The same, and also the higher address at which the line may change. */
uint32_t hf_dwarf_lines_find_row(const hf_dwarf_lines *lines, uint64_t address, hf_buffer *file, uint64_t *end_out);

/* Signed LEB128, which unwinding tables use too. */
int64_t hf_cursor_sleb128(hf_cursor *cursor);

#endif
