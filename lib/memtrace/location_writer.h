/* Encodes the bodies of location events, for writer.c. */
#ifndef HF_MEMTRACE_LOCATION_WRITER_H
#define HF_MEMTRACE_LOCATION_WRITER_H

#include "memtrace/name_lists.h"
#include "recording/code_writer.h"

enum {
    /* A location that could be longer loses its outermost frames. */
    HF_MEMTRACE_MAX_LOCATION_BYTES = 16384
};

/* Zeroed but for the resolver, it is empty. */
typedef struct {
    hf_code_resolver resolver;
    hf_strings names;
    hf_name_lists lists;
    hf_source_frame frames[HF_MAX_INLINED_FRAMES];
} hf_location_writer;

void hf_location_writer_deinit(hf_location_writer *writer);

/* Stores the number of the key's frames and the frames. Returns the address after them, or NULL when memory runs
 * out. */
uint8_t *hf_location_writer_store(hf_location_writer *writer, uint8_t *bytes, uintptr_t key);

/* Stores a text, which may be NULL, cut to HF_MAX_NAME_BYTES and with a NUL after it. */
uint8_t *hf_memtrace_store_text(uint8_t *bytes, const char *text);

#endif
