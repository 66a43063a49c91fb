/* The files that the viewer shows, and what has been computed from them. One thread at a time. */
#ifndef HF_SERVER_SESSION_H
#define HF_SERVER_SESSION_H

#include "base/buffer.h"
#include "model/source.h"

typedef struct hf_viewed_file hf_viewed_file;

/* Something costly that answers share, such as the allocations in memory or one loaded snapshot. */
typedef struct {
    /* Fills in `size` zeroed bytes, which are freed also after a failure. It may ask for parts of other types, and is
     * NULL if zeroed is enough. */
    hf_error *(*load)(hf_viewed_file *file, void *context, void *value);
    void (*deinit)(void *value);
    size_t size;
} hf_part_type;

typedef struct {
    const hf_part_type *type;
    hf_buffer key;
    void *value;
} hf_part;

struct hf_viewed_file {
    hf_source *source;     /* borrowed */
    hf_warnings *warnings; /* borrowed: those about the file, as opposed to one query */
    hf_vector(hf_part) parts;
};

/* A zeroed session is empty. */
typedef struct {
    hf_vector(hf_viewed_file) files;
    hf_vector(char *) source_directories; /* absolute, with links resolved */
} hf_session;

void hf_session_deinit(hf_session *session);

/* The source must outlive the session. */
hf_error *hf_session_add_file(hf_session *session, hf_source *source) HF_MUST_USE;
hf_error *hf_session_add_source_directory(hf_session *session, const char *path) HF_MUST_USE;

/* Gives the part that the bytes of `key` stand for, and loads it with `context` unless it is kept. A file keeps one
 * part of each type: the one that was asked for last. */
hf_error *hf_viewed_file_part(hf_viewed_file *file, const hf_part_type *type, hf_slice key, void *context,
                              void **value_out) HF_MUST_USE;

#endif
