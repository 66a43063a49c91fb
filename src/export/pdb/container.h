/* The file that holds a PDB's numbered streams in blocks, which Microsoft calls MSF, and what all the streams share. */
#ifndef HF_EXPORT_PDB_CONTAINER_H
#define HF_EXPORT_PDB_CONTAINER_H

#include "base/buffer.h"
#include "base/slice.h"

hf_error *hf_pdb_container_write(const hf_buffer *streams, size_t stream_count, hf_buffer *output) HF_MUST_USE;

/* Appends zeros up to a multiple of `alignment`. */
void hf_pdb_align(hf_buffer *stream, size_t alignment);

void hf_pdb_zeros(hf_buffer *stream, size_t length);

/* With its NUL. */
void hf_pdb_text(hf_buffer *stream, const char *text);

/* Overwrites a number that was appended earlier. */
void hf_pdb_patch(hf_buffer *stream, size_t offset, size_t value);

/* A symbol or a type starts with its length and its kind. The first gives its offset, which the second takes. */
size_t hf_pdb_begin_record(hf_buffer *stream, uint16_t kind);
void hf_pdb_end_record(hf_buffer *stream, size_t start);

/* The hash of names in every table. It ignores the case of letters. */
uint32_t hf_pdb_hash(hf_slice name);

#endif
