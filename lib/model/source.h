/* An open input as analyses see it: its profile, and the means to stream its events and load its snapshots.
 *
 * formats/ makes sources from files; one can as well replay events that are kept in memory. One thread at a time. */
#ifndef HF_MODEL_SOURCE_H
#define HF_MODEL_SOURCE_H

#include "base/buffer.h"
#include "base/warnings.h"
#include "model/events.h"
#include "model/heap_graph.h"
#include "model/profile.h"
#include "model/shelf.h"

typedef struct hf_source hf_source;

/* Appends a table of names for the graph of that entry of `profile.snapshots`, or nothing. */
typedef hf_error *hf_names_asker(const hf_source *source, size_t index, const hf_heap_graph *graph, hf_buffer *table);

/* Where a reading of events stopped, in a source that may grow. A zeroed one is at the start. It serves one source, and
 * sinks with the same callbacks and flags. */
typedef struct {
    uint64_t until; /* the caller's: later events are left for a later reading */

    /* The source has gained something that belongs before what was delivered. The reading has stopped, and only one
     * from the start can go on. */
    bool is_overtaken;

    void *state; /* the reader's own */
    void (*destroy)(void *state);
} hf_bookmark;

static inline void hf_bookmark_deinit(hf_bookmark *bookmark)
{
    if (bookmark->state)
        bookmark->destroy(bookmark->state);
    *bookmark = (hf_bookmark){0};
}

/* Processes write their events up to this many nanoseconds late. */
#define HF_WRITING_DELAY UINT64_C(1000000000)

struct hf_source {
    const char *name; /* for messages: the path as the user gave it */
    hf_profile profile;
    hf_warnings *warnings; /* borrowed; texts about the file start with its name */

    /* Streams every event from the start. It can be called again, and gives the same events. Damage is a warning, and
     * the reading goes on or stops at the last event that can be trusted. */
    hf_error *(*read)(hf_source *source, const hf_sink *sink);

    /* Streams the events that come after the bookmark, and moves it. Unless it is overtaken, such readings together
     * give what one would. NULL for formats that cannot resume. */
    hf_error *(*resume)(hf_source *source, hf_bookmark *bookmark, const hf_sink *sink);

    /* The next three are for a source that can. hf_source_refresh changes them. */
    uint64_t revision;     /* counts the refreshes that found something new */
    uint64_t latest_time;  /* of a sign of life; events may go a little further */
    uint64_t settled_time; /* no process is expected to add an event up to then; UINT64_MAX if none is at work */

    /* Loads an entry of `profile.snapshots` into a graph.
     * `parts` holds hf_graph_parts bits. NULL for formats without snapshots. */
    hf_error *(*load_snapshot)(hf_source *source, size_t index, unsigned parts, hf_heap_graph *graph);

    /* Adds that entry's contents, if it has any, to its graph, as HF_GRAPH_CONTENTS would have. Damaged ones are left
     * out with a warning. NULL for formats without contents, and where they must not be shown. */
    hf_error *(*load_contents)(hf_source *source, size_t index, hf_heap_graph *graph);

    /* A hash of all the bytes that loading that entry depends on. NULL for formats without snapshots. */
    hf_error *(*fingerprint)(hf_source *source, size_t index, uint64_t *fingerprint_out);

    hf_names_asker *ask_names; /* for a running process, whose names are stored only when it ends; may be NULL */

    hf_index *index; /* borrowed; may be NULL */
    hf_shelf *shelf; /* while a snapshot is loaded, where its arrays are to be made; may be NULL */

    void *state; /* the reader's own */
};

/* Without a bookmark, or if the source cannot resume, this reads every event from the start. */
static inline hf_error *hf_source_read_from(hf_source *source, hf_bookmark *bookmark, const hf_sink *sink)
{
    return bookmark && source->resume ? source->resume(source, bookmark, sink) : source->read(source, sink);
}

/* Opening a source gives this warning, which every report, page and export passes on. It is here for the commands that
 * show none of a source's others. */
static inline void hf_warn_of_contents(const hf_source *source, hf_warnings *warnings)
{
    if (source->profile.has_values)
        hf_warn(warnings,
                "%s: it has contents, which may be secret; `holdfast export --to holdfast` copies it without them",
                source->name);
}

#endif
