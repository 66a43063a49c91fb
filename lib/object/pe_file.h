/* The one reader of Windows executables and DLLs. */
#ifndef HF_OBJECT_PE_FILE_H
#define HF_OBJECT_PE_FILE_H

#include "base/cursor.h"
#include "object/symbols.h"

enum {
    HF_PE_MACHINE_I386 = 0x14C,
    HF_PE_MACHINE_AMD64 = 0x8664,
};

typedef struct {
    uint16_t machine;
    uint16_t section_count;
    const uint8_t *sections;
    uint32_t symbols_offset; /* in the file, of the COFF table that the GNU linker writes unless told to strip */
    uint32_t symbol_count;

    /* Of an image of 64 bits. */
    uint32_t image_bytes;
    uint32_t functions_offset; /* in the image, of the table of those with unwind data */
    uint32_t functions_bytes;
} hf_pe_headers;

/* From the start of a file or of a loaded image, which are the same. */
hf_error *hf_pe_headers_read(hf_cursor file, hf_pe_headers *headers_out) HF_MUST_USE;

/* Adds the symbols of the file in `bytes`, as they lie in an image loaded at `base`, whatever base the file prefers.
 * A stripped file adds none. COFF gives no sizes. */
hf_error *hf_coff_add_symbols(const void *bytes, size_t length, uintptr_t base, hf_symbols *symbols) HF_MUST_USE;

#endif
