/* What the readers of other profilers' text share: frames by their printed names, and a count of lines not understood.
 */
#ifndef HF_FORMATS_TEXT_FRAMES_H
#define HF_FORMATS_TEXT_FRAMES_H

#include "formats/lines.h"
#include "model/source.h"

#define HF_MAX_TEXT_SAMPLES (UINT64_C(1) << 53)

enum {
    HF_MAX_TEXT_STACK_DEPTH = 1 << 16
};

/* Zeroed but for `code`, it is empty. */
typedef struct {
    hf_code *code;
    hf_strings symbols;
    hf_u32_vector functions; /* by symbol */
    hf_buffer scratch;
} hf_text_frames;

void hf_text_frames_deinit(hf_text_frames *frames);

/* The location of a symbol, less any +0x offset and demangled. `position` is "FILE:LINE", or empty. */
hf_error *hf_text_frames_location(hf_text_frames *frames, hf_slice symbol, hf_slice position,
                                  hf_location_id *location_out) HF_MUST_USE;

/* Whether the text ends in a colon and a line number. */
bool hf_is_source_position(hf_slice text);

hf_error *hf_text_stack_push(hf_u32_vector *stack, hf_location_id location, const hf_lines *lines) HF_MUST_USE;

typedef struct {
    uint64_t count;
    uint64_t first_number;
    char first_text[64];
} hf_skipped_lines;

void hf_skipped_lines_add(hf_skipped_lines *skipped, const hf_lines *lines);

/* `expected` describes a sound line. */
void hf_skipped_lines_warn(const hf_skipped_lines *skipped, const hf_source *source, const char *expected);

#endif
