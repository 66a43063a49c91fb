/* The bytes of an input, at any offset.
 *
 * gzip and zstd are recognised by content. They and pipes are copied into a scratch file when opened, so every reader
 * can seek and read twice in constant memory. Offsets count unpacked bytes. The size is fixed until it is
 * measured again, so a file that is still growing reads the same each time. */
#ifndef HF_FORMATS_INPUT_H
#define HF_FORMATS_INPUT_H

#include "base/buffer.h"
#include "base/cursor.h"
#include "base/warnings.h"
#include "formats/unpack.h"

typedef struct hf_input hf_input;

/* Told how far a reading has come, at most once a megabyte. */
typedef struct {
    void (*report)(void *context, uint64_t done_bytes, uint64_t total_bytes);
    void *context;
} hf_progress;

/* "-" is standard input. `progress` may be NULL. A cut compressed stream gives what it has, and a warning. */
hf_error *hf_input_open(const char *path, const hf_progress *progress, hf_unpack_gate gate, hf_warnings *warnings,
                        hf_input **input_out) HF_MUST_USE;

/* An input over an uncompressed file that its writer must stay free to replace. */
hf_error *hf_input_open_replaceable(const char *path, hf_input **input_out) HF_MUST_USE;

/* An input over what an uncompressed file, which outlives it, holds now. */
hf_error *hf_input_borrow(hf_file *file, hf_input **input_out) HF_MUST_USE;

/* An input over bytes that outlive it. */
hf_error *hf_input_over(const void *bytes, size_t length, hf_input **input_out) HF_MUST_USE;
void hf_input_close(hf_input *input);

/* Whether the bytes start with the byte order mark of UTF-16. */
bool hf_is_utf16(hf_cursor start);

/* Replaces the contents of such an input by their UTF-8, in a scratch file. A cut last character is dropped. */
hf_error *hf_input_convert_utf16(hf_input *input) HF_MUST_USE;

/* What messages call the input at `path`. */
const char *hf_input_name(const char *path);

/* NULL for bytes in memory. */
const hf_handle *hf_input_handle(const hf_input *input);

uint64_t hf_input_size(const hf_input *input);

/* Takes the size that the file has now. */
void hf_input_measure(hf_input *input);

/* Whether it was opened at `path` and is read in place, and another file has that name now. */
bool hf_input_is_displaced(const hf_input *input, const char *path);

/* A cursor over `length` bytes at `offset`, or over fewer if the input ends first. It lasts until `storage`, which is
 * overwritten, is used again. */
hf_error *hf_input_view(hf_input *input, uint64_t offset, size_t length, hf_buffer *storage,
                        hf_cursor *cursor_out) HF_MUST_USE;

#endif
