/* The one reader of Windows executables and DLLs. */
#ifndef HF_OBJECT_PE_FILE_H
#define HF_OBJECT_PE_FILE_H

#include "base/address_space.h"
#include "base/cursor.h"
#include "object/symbols.h"

enum {
    HF_PE_MACHINE_I386 = 0x14C,
    HF_PE_MACHINE_AMD64 = 0x8664,

    HF_PE_SECTION_BYTES = 40,
    HF_PE_FUNCTION_BYTES = 12, /* of an entry in the table of functions with unwind data */
    HF_PE_SECTION_EXECUTES = 0x20000000,
};

#define HF_PE_SECTION_IS_WRITABLE UINT32_C(0x80000000)

/* The section that `holdfast pdb` adds to its copy of a program. */
#define HF_PE_STAMP_SECTION ".hfpdb"

/* Offsets from the start of the COFF header, in an image of 64 bits. */
enum {
    HF_PE_AT_SECTION_COUNT = 2,
    HF_PE_AT_LINK_TIME = 4,
    HF_PE_AT_SYMBOLS = 8,
    HF_PE_AT_FLAGS = 18,
    HF_PE_AT_MAGIC = 20,
    HF_PE_AT_DATA_BYTES = 28,
    HF_PE_AT_BASE = 44,
    HF_PE_AT_SECTION_ALIGNMENT = 52,
    HF_PE_AT_FILE_ALIGNMENT = 56,
    HF_PE_AT_IMAGE_BYTES = 76,
    HF_PE_AT_HEADER_BYTES = 80,
    HF_PE_AT_CHECKSUM = 84,
    HF_PE_AT_DIRECTORY_COUNT = 128,

    /* Each directory is an offset in the image and a size. */
    HF_PE_AT_FUNCTIONS = 156,
    HF_PE_AT_SIGNATURE = 164,
    HF_PE_AT_DEBUG = 180,
};

typedef struct {
    uint32_t coff_offset;
    uint16_t machine;
    uint16_t section_count;
    const uint8_t *sections;
    uint32_t symbols_offset; /* in the file, of the COFF table that the GNU linker writes unless told to strip */
    uint32_t symbol_count;

    /* Of an image of 64 bits. In a stamped copy, the table is still the linker's, which has no OCaml function. */
    uint32_t image_bytes;
    uint32_t functions_offset; /* in the image, of the table of those with unwind data */
    uint32_t functions_bytes;
} hf_pe_headers;

/* From the start of a file or of a loaded image, which are the same. */
hf_error *hf_pe_headers_read(hf_cursor file, hf_pe_headers *headers_out) HF_MUST_USE;

typedef struct {
    hf_slice name;   /* for a long one, a slash and its place among the symbols' names */
    uint32_t offset; /* in the image */
    uint32_t bytes;
    uint32_t file_offset;
    uint32_t file_bytes;
    uint32_t flags;
} hf_pe_section;

hf_pe_section hf_pe_section_at(const hf_pe_headers *headers, size_t index);

/* The index of the section with this short name, or the number of sections. */
size_t hf_pe_section_named(const hf_pe_headers *headers, const char *name);

/* A file of 64 bits for x86-64, as if it were loaded at the base that it prefers. It borrows the bytes, and must not
 * move. */
typedef struct {
    const uint8_t *bytes;
    size_t length;
    hf_pe_headers headers;
    uintptr_t base;
    hf_address_space space;
    hf_pe_section recent; /* the last that was read */

    /* A small file can make all its entries lead to one long text. When this comes to 0, every read fails. */
    uint64_t reads_left;
} hf_pe_file;

/* Checks that each section lies in the file and in the image. */
hf_error *hf_pe_file_init(hf_pe_file *file, const void *bytes, size_t length) HF_MUST_USE;

/* The number at one of the offsets above. */
static inline uint32_t hf_pe_file_field(const hf_pe_file *file, size_t offset)
{
    return hf_load_u32(file->bytes + file->headers.coff_offset + offset);
}

/* The index of the section that holds `address`, or the number of sections. */
size_t hf_pe_file_section_of(const hf_pe_file *file, uintptr_t address);

/* What the file has of the section with this name, which may be a long one; empty if there is none. */
hf_slice hf_pe_file_contents(const hf_pe_file *file, const char *name);

/* Adds the symbols of the file in `bytes`, as they lie in an image loaded at `base`, whatever base the file prefers.
 * A stripped file adds none. COFF gives no sizes. */
hf_error *hf_coff_add_symbols(const void *bytes, size_t length, uintptr_t base, hf_symbols *symbols) HF_MUST_USE;

#endif
