/* Moves a result between memory and a shelf. One function for each kind of result serves both ways: it passes each of
 * the result's members to those below, which write it or fill it in.
 *
 * Small members go in the shelf's last run, and each large array has a run of its own. Names go as text, because their
 * numbers depend on what else a command has read. Failure sticks, and leaves a result that is only fit to be freed. */
#ifndef HF_ANALYSIS_HEAP_PACKER_H
#define HF_ANALYSIS_HEAP_PACKER_H

#include "base/buffer.h"
#include "model/code.h"
#include "model/shelf.h"

typedef struct {
    hf_shelf *shelf;
    hf_code *code;
    bool is_reading;
    bool failed;
    hf_buffer written;
    hf_cursor unread;
} hf_packer;

hf_packer hf_packer_start_writing(hf_shelf *shelf, hf_code *code);
hf_packer hf_packer_start_reading(hf_shelf *shelf, hf_code *code);

/* Returns whether all went well. A shelf that was written is then kept. */
bool hf_packer_finish(hf_packer *packer);

/* Consumes an error, which is a failure. */
void hf_pack_check(hf_packer *packer, hf_error *error);

/* For a value without pointers or names. */
#define hf_pack_value(packer, value) hf_pack_bytes((packer), (value), sizeof *(value))
void hf_pack_bytes(hf_packer *packer, void *bytes, size_t length);

/* Gives the bytes that were written, which last as long as the shelf. */
hf_slice hf_pack_slice(hf_packer *packer, hf_slice written);

/* Reading appends to the buffer. */
void hf_pack_buffer(hf_packer *packer, hf_buffer *buffer);

/* A copy of a vector's items, whose pointers and names the caller then packs. */
#define hf_pack_vector(packer, vector)                                                                                 \
    hf_pack_items((packer), (void *)&(vector)->items, &(vector)->count, &(vector)->capacity, sizeof *(vector)->items)
void hf_pack_items(hf_packer *packer, void *pointer, size_t *count, size_t *capacity, size_t size);

/* An array that is used from the shelf, and so never changes; or NULL. Unless it `is_wanted`, it is not read. */
#define hf_pack_array(packer, pointer, count)                                                                          \
    hf_pack_run((packer), (void *)(pointer), (count) * sizeof **(pointer), true)
void hf_pack_run(hf_packer *packer, void *pointer, size_t bytes, bool is_wanted);

/* The same for a vector. */
#define hf_pack_fixed_vector(packer, vector)                                                                           \
    (hf_pack_value((packer), &(vector)->count), hf_pack_array((packer), &(vector)->items, (vector)->count))

void hf_pack_name(hf_packer *packer, hf_string_id *name);

/* A text, which may be NULL, and is read into the arena. */
void hf_pack_text(hf_packer *packer, const char **text, hf_arena *arena);

#endif
