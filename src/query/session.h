/* The files that questions are asked about, and what has been computed from them. One thread at a time.
 *
 * A command's session lasts for one question. Its files are opened when they are needed and closed when they have been
 * read, and their samples are streamed. The viewer's session `keeps` its files open, and their samples in memory.
 * Closing a file forgets all that was computed from it, so the next question reads it anew, as long as it is then. */
#ifndef HF_QUERY_SESSION_H
#define HF_QUERY_SESSION_H

#include "analysis/stacks/call_paths.h"
#include "formats/format.h"

typedef struct hf_session_file hf_session_file;

/* Something costly that answers share, such as the allocations in memory or one loaded snapshot. */
typedef struct {
    hf_error *(*load)(hf_session_file *file, const void *context, void *value);
    void (*deinit)(void *value);
    size_t size;

    /* Brings the value up to date with a source that was refreshed, or says that it must go. It sets `*has_changed` if
     * that is news. Without this function, a part lasts only until something changes. */
    hf_error *(*refresh)(hf_session_file *file, void *value, bool *has_changed, bool *stays_out);
} hf_part_type;

typedef struct {
    const hf_part_type *type;
    hf_buffer key;
    void *value;
} hf_part;

/* See following.h. */
typedef struct {
    bool is_followed;
    uint64_t revision; /* counts the changes */
    bool has_newer_part;
    bool has_newer_peak;
} hf_liveness;

struct hf_session_file {
    const char *path;      /* NULL if the source is borrowed */
    hf_source *source;     /* NULL while the file is closed */
    hf_warnings *warnings; /* borrowed: those about the file, as opposed to one question */
    bool is_kept;          /* as the session's `keeps` */
    bool is_in_use;        /* by the current question */
    hf_vector(hf_part) parts;
    hf_liveness live;
};

/* A zeroed session is empty. Files are added before the first question, as they move. */
typedef struct {
    bool keeps;
    const hf_progress *progress; /* may be NULL */

    /* These find out what `run` adds to a recording only when its program has ended. Each may be NULL. */
    hf_names_asker *ask_names;
    hf_error *(*find_installed)(hf_source *source);

    hf_vector(hf_session_file) files;
    hf_vector(char *) source_directories; /* absolute, with links resolved */
    hf_call_paths call_paths;             /* the ids of the flame graphs' nodes */
} hf_session;

void hf_session_deinit(hf_session *session);

/* The arguments must outlive the session. */
hf_error *hf_session_add_path(hf_session *session, const char *path, hf_warnings *warnings) HF_MUST_USE;
hf_error *hf_session_add_source(hf_session *session, hf_source *source) HF_MUST_USE;

hf_error *hf_session_add_source_directory(hf_session *session, const char *path) HF_MUST_USE;

/* The file of that number, which the option `name` gave. */
hf_error *hf_session_find(hf_session *session, const char *name, const char *number,
                          hf_session_file **file_out) HF_MUST_USE;

/* Does nothing if the file is open. */
hf_error *hf_session_open(const hf_session *session, hf_session_file *file) HF_MUST_USE;
void hf_session_close(hf_session_file *file);

/* Makes a source that was opened at its path that of a closed file. */
hf_error *hf_session_adopt(const hf_session *session, hf_session_file *file, hf_source *source) HF_MUST_USE;
hf_error *hf_session_find_installed(const hf_session *session, hf_session_file *file) HF_MUST_USE;

/* For after each refresh of the file's source. `*has_changed` says whether that found anything, and may become true. */
hf_error *hf_session_refresh_parts(hf_session_file *file, bool *has_changed) HF_MUST_USE;

/* Gives the part that the bytes of `key` stand for, and loads it with `context` unless it is kept. A file keeps one
 * part of each type: the one that was asked for last. */
hf_error *hf_session_part(hf_session_file *file, const hf_part_type *type, hf_slice key, const void *context,
                          void **value_out) HF_MUST_USE;

/* Defines the same for one type, as `hf_error *name(file, key, context, type **value_out)`.
 *
 * `hf_error *load(file, context, type *value)` fills in a zeroed value, and may ask for parts of other types. */
/* NOLINTBEGIN(bugprone-macro-parentheses): `type` is a type. */
#define HF_DEFINE_PART(name, type, load, deinit) HF_DEFINE_LASTING_PART(name, type, load, deinit, NULL)
#define HF_DEFINE_LASTING_PART(name, type, load, deinit, refresh)                                                      \
    static hf_error *name##_load(hf_session_file *file, const void *context, void *value)                              \
    {                                                                                                                  \
        return load(file, context, (type *)value);                                                                     \
    }                                                                                                                  \
    static void name##_deinit(void *value)                                                                             \
    {                                                                                                                  \
        deinit((type *)value);                                                                                         \
    }                                                                                                                  \
    static hf_error *name(hf_session_file *file, hf_slice key, const void *context, type **value_out)                  \
    {                                                                                                                  \
        static const hf_part_type part_type = {name##_load, name##_deinit, sizeof(type), refresh};                     \
        void *value = NULL;                                                                                            \
        hf_error *error = hf_session_part(file, &part_type, key, context, &value);                                     \
        *value_out = value;                                                                                            \
        return error;                                                                                                  \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

/* The key of a part of which a file has only one. */
#define HF_NO_KEY ((hf_slice){"", 0})

#endif
