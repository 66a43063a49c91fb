/* The files that the viewer shows, and what has been computed from them. One thread at a time. */
#ifndef HF_SERVER_SESSION_H
#define HF_SERVER_SESSION_H

#include "model/source.h"

typedef struct hf_viewed_file hf_viewed_file;

/* Something costly that answers share, such as the allocations in memory or one loaded snapshot. */
typedef struct {
    /* A value that it has set is destroyed if it then fails. It may ask for parts of other types. */
    hf_error *(*load)(hf_viewed_file *file, size_t index, void **value_out);
    void (*destroy)(void *value);
} hf_part_type;

typedef struct {
    const hf_part_type *type;
    size_t index;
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

/* Loads the part unless it is kept. A file keeps one of each type: the one whose index was asked for last. */
hf_error *hf_viewed_file_part(hf_viewed_file *file, const hf_part_type *type, size_t index,
                              void **value_out) HF_MUST_USE;

#endif
