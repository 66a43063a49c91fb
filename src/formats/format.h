/* How a file format plugs in. Each folder formats/NAME with a format.c defines `const hf_format hf_format_NAME`, and
 * the build lists them. */
#ifndef HF_FORMATS_FORMAT_H
#define HF_FORMATS_FORMAT_H

#include "formats/input.h"
#include "model/source.h"

enum {
    HF_SNIFF_BYTES = 4096
};

typedef enum {
    HF_SOURCE_SAME,
    HF_SOURCE_GREW,  /* or a process has stopped running; snapshots and marks may have new indices, but no code has */
    HF_SOURCE_STALE, /* it can only be closed, and the file opened again */
} hf_source_change;

typedef struct {
    const char *name;        /* the `format` that `info` reports */
    const char *description; /* for the list of what can be read */

    /* Formats without a magic number are tried last. */
    bool by_guess;

    /* If not 0, the source's `state` is this many zeroed bytes, from before `open` until after `close`. */
    size_t state_size;

    /* Whether an input that starts with these bytes, at most HF_SNIFF_BYTES, is in this format. */
    bool (*recognise)(hf_cursor start);

    /* Fills in the source's profile, callbacks and state. `input` lasts until after `close`. */
    hf_error *(*open)(hf_source *source, hf_input *input);

    /* Frees what the state holds, which is half made if `open` failed. May be NULL. */
    void (*close)(hf_source *source);

    /* Takes in what the input has gained, if anything. NULL for a format that cannot resume. */
    hf_error *(*refresh)(hf_source *source, hf_source_change *change_out);
} hf_format;

/* Ends in NULL. */
extern const hf_format *const hf_formats[];

/* Opens a file of any known format. Errors, from here and from the source's callbacks, name the file.
 * `progress` may be NULL; `warnings` must outlive the source. */
hf_error *hf_source_open(const char *path, const hf_progress *progress, hf_warnings *warnings,
                         hf_source **source_out) HF_MUST_USE;

/* The same for an input, which it takes over also when it fails. */
hf_error *hf_source_open_input(const char *name, hf_input *input, hf_warnings *warnings,
                               hf_source **source_out) HF_MUST_USE;
void hf_source_close(hf_source *source);

/* Brings an open source up to date with its file, at the cost of what is new. It is stale if the file was cut or
 * overwritten, if its path now names another, if it has grown and its format cannot resume, or if what is new changes
 * the meaning of what was there, as a finer rate does. After an error it is stale too. */
hf_error *hf_source_refresh(hf_source *source, hf_source_change *change_out) HF_MUST_USE;

/* Whether its path now names another file, as after a rotation. It can still be read as it is. */
bool hf_source_is_displaced(const hf_source *source);

#endif
