/* Follows a recording for `watch`: its parts, whether its program still runs, and its snapshots. No call waits for
 * long. */
#ifndef HF_CLI_WATCH_WATCHER_H
#define HF_CLI_WATCH_WATCHER_H

#include "cli/watch/jobs.h"
#include "formats/growing_file.h"
#include "render/live/watch.h"

/* Zeroed but for the first two fields, it is ready for hf_watcher_aim. It must not be moved. */
typedef struct {
    hf_warnings *warnings; /* borrowed */
    hf_names_asker *ask_names;

    hf_buffer path;
    hf_growing_file growing;
    uint64_t read_number; /* that of the file which was read last */
    hf_vitals vitals;
    bool has_all; /* that the file holds has been read */

    /* Of the monotonic clock. */
    uint64_t began_at;
    uint64_t seen_running_at; /* 0 if never */
    uint64_t rests_until;

    hf_buffer program;
    uint64_t pid;
    uint64_t own_pid; /* as the process knows it */
    size_t running_count;
    bool has_ended;

    hf_watch_job *taking;
    hf_watch_job *analysing;
    uint64_t analysed; /* tells apart the snapshots that analyses were begun for */
    bool is_asked_for; /* the user waits for the next analysis */
    hf_watched_owners owners;
    hf_error *refusal; /* of the last request for a snapshot, or NULL */
} hf_watcher;

/* `operand` is a file, or the pid of a recorded program or of its `run`. */
hf_error *hf_watcher_aim(hf_watcher *watcher, const char *operand) HF_MUST_USE;
void hf_watcher_deinit(hf_watcher *watcher);

/* Takes in what is new. Until `has_all` is set, call it again at once, unless there is no source yet. */
hf_error *hf_watcher_poll(hf_watcher *watcher) HF_MUST_USE;

/* Of the running process, or of the largest of several. */
hf_error *hf_watcher_ask_for_snapshot(hf_watcher *watcher) HF_MUST_USE;

/* Whether the program has ended, and there is nothing left to wait for. */
bool hf_watcher_is_over(const hf_watcher *watcher);

/* It needs a source, and lasts until the next poll. */
void hf_watcher_view(const hf_watcher *watcher, hf_watch_view *view);

#endif
