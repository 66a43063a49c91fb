/* Numbers the code addresses of one stream, and defines each in a chunk before the events that use it. */
#ifndef HF_RECORDING_CODE_WRITER_H
#define HF_RECORDING_CODE_WRITER_H

#include "base/buffer.h"
#include "base/cursor.h"
#include "base/interned.h"
#include "recording/chunk.h"
#include "recording/records.h"

/* Keys that the resolver is not asked about. */
#define HF_ELIDED_KEY ((uintptr_t)-1)     /* the missing middle of a stack */
#define HF_INCOMPLETE_KEY ((uintptr_t)-2) /* the outer end of a stack that could not be finished */
#define HF_OVERHEAD_KEY ((uintptr_t)-3)   /* the recorder's own work */
#define HF_KERNEL_KEY ((uintptr_t)-4)

/* A text may be NULL. */
typedef struct {
    const char *function;
    const char *file;
    uint32_t line;
    uint32_t start_column;
    uint32_t end_column;
} hf_source_frame;

/* Called once for each new key. It stores the key's frames, innermost first and at most HF_MAX_INLINED_FRAMES, and
 * returns their number. The texts need last only until its next call. */
typedef struct {
    size_t (*resolve)(void *context, uintptr_t key, hf_source_frame *frames);
    void *context;
} hf_code_resolver;

/* Zeroed but for the resolver, it is empty. */
typedef struct {
    hf_code_resolver resolver;
    hf_map numbers; /* by key */
    hf_strings names;
    hf_buffer chunk; /* definitions that are not yet written */
    hf_source_frame *frames;
    uint32_t location_count;
    uint32_t sequence;
} hf_code_writer;

void hf_code_writer_deinit(hf_code_writer *writer);

/* The number of a name, which is defined if it is new; 0 for an empty one, or when memory runs out. */
uint32_t hf_code_writer_name(hf_code_writer *writer, hf_slice name);

/* The number of a key that has none yet, or 0 when memory runs out. */
uint32_t hf_code_writer_define(hf_code_writer *writer, uintptr_t key);

/* The key's number, from 1, or 0 when memory runs out. */
static inline uint32_t hf_code_writer_number(hf_code_writer *writer, uintptr_t key)
{
    const uint64_t *number = hf_map_find(&writer->numbers, key);
    return number ? (uint32_t)*number : hf_code_writer_define(writer, key);
}

/* Writes the new definitions, if any, as a chunk of `type`. */
bool hf_code_writer_flush(hf_code_writer *writer, const hf_chunk_output *output, uint16_t type, uint64_t time);

#endif
