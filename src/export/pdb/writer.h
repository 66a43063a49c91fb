/* The streams of a PDB while they are written. The formats are those of Microsoft's published microsoft-pdb sources,
 * and where they leave a choice, those that LLVM's linker makes. */
#ifndef HF_EXPORT_PDB_WRITER_H
#define HF_EXPORT_PDB_WRITER_H

#include "export/pdb/container.h"
#include "export/pdb/debug_info.h"
#include "object/pe_file.h"

enum {
    HF_PDB_GUID_BYTES = 16,
    HF_PDB_AGE = 1,
};

/* The first five have these numbers in every PDB. */
enum {
    HF_STREAM_IDENTITY = 1,
    HF_STREAM_TYPES,
    HF_STREAM_CONTENTS,
    HF_STREAM_IDS,
    HF_STREAM_TYPE_HASHES,
    HF_STREAM_ID_HASHES,
    HF_STREAM_NAMES,
    HF_STREAM_GLOBALS,
    HF_STREAM_PUBLICS,
    HF_STREAM_RECORDS,
    HF_STREAM_SECTIONS,
    HF_STREAM_FIRST_MODULE,
};

/* Each of the two streams of types numbers its records from the same start. */
enum {
    HF_PDB_FIRST_TYPE = 0x1000,
    HF_PDB_FUNCTION_TYPE = HF_PDB_FIRST_TYPE + 1,
};

typedef struct {
    uint16_t section; /* from 1 */
    uint32_t offset;
} hf_pdb_address;

/* A record that can be found by name. */
typedef struct {
    hf_slice name;
    uint32_t record; /* its offset in HF_STREAM_RECORDS */
    uint32_t offset; /* in the image */
    uint32_t bucket;
} hf_pdb_symbol;

typedef hf_vector(hf_pdb_symbol) hf_pdb_symbols;

typedef struct {
    uint32_t symbol_bytes; /* at the start of its stream; the lines follow */
    uint32_t file_count;
} hf_pdb_module_sizes;

typedef struct {
    const hf_debug_info *info;
    const hf_pe_file *file;
    hf_buffer *streams;

    hf_pdb_symbols globals;
    hf_pdb_symbols publics;
    hf_vector(hf_pdb_module_sizes) modules;
    hf_u32_vector module_files; /* of each module in turn, as offsets in `file_names` */
    hf_buffer file_names;       /* after an empty one */
    hf_map file_offsets;        /* by their texts */
    hf_u32_vector inlinees;     /* the name of each record of HF_STREAM_IDS */
    hf_map inlinee_ids;         /* by name and file */
} hf_pdb_writer;

/* `file` has the program's sections. The GUID follows from its bytes and the PDB's, so the same input gives the same.
 */
hf_error *hf_pdb_write(const hf_debug_info *info, const hf_pe_file *file, hf_buffer *output,
                       uint8_t guid_out[HF_PDB_GUID_BYTES]) HF_MUST_USE;

/* ---- Its parts, in their order ---- */

/* A global has the name of the code that computes it, and a search by name gives the first that was listed. */
hf_error *hf_pdb_list_variables(hf_pdb_writer *writer) HF_MUST_USE;
hf_error *hf_pdb_write_module(hf_pdb_writer *writer, size_t index) HF_MUST_USE;
void hf_pdb_write_symbols(hf_pdb_writer *writer);
hf_error *hf_pdb_write_types(hf_pdb_writer *writer) HF_MUST_USE;

/* Lets a procedure be found by its name and its address. `record` is its offset in the module's stream. */
hf_error *hf_pdb_list_procedure(hf_pdb_writer *writer, const hf_debug_procedure *procedure, size_t module,
                                size_t record) HF_MUST_USE;

static inline hf_pdb_address hf_pdb_address_of(const hf_pdb_writer *writer, uint32_t offset)
{
    size_t index = hf_pe_file_section_of(writer->file, writer->file->base + offset);
    return (hf_pdb_address){(uint16_t)(index + 1), offset - hf_pe_section_at(&writer->file->headers, index).offset};
}

static inline void hf_pdb_append_address(const hf_pdb_writer *writer, hf_buffer *stream, uint32_t offset)
{
    hf_pdb_address address = hf_pdb_address_of(writer, offset);
    hf_buffer_u32(stream, address.offset);
    hf_buffer_u16(stream, address.section);
}

#endif
