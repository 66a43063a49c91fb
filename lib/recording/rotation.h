/* Caps a recording's size. When app.holdfast reaches half of the cap it replaces app.older.holdfast, and a new one
 * begins. Any process of the recording may do that; the others find out at their next chunk, and follow.
 *
 * A snapshot often fills a file, and the one at exit should not be left behind for the sake of a few last events. So a
 * writer that has put a snapshot in the file, or that only observes one who may, lets a full file grow a little more.
 *
 * Callers take turns, as they do for the output's other functions. */
#ifndef HF_RECORDING_ROTATION_H
#define HF_RECORDING_ROTATION_H

#include "recording/carry_over.h"
#include "recording/output.h"

/* A zeroed one does not rotate. */
typedef struct {
    hf_output *output;
    uint64_t part_bytes;
    unsigned part; /* counts the files that it has left */
    unsigned holds;
    bool is_observer;
    bool has_snapshot; /* in this file */
    uint64_t overrun;  /* what it has written since the file was full */
    bool has_warned;
    hf_buffer older_path;
    hf_carry_over carry;
} hf_rotation;

/* Appends the name of the part before `path`. */
void hf_rotation_older_path(const char *path, hf_buffer *older);

/* hf_output_set_aside for both parts, or only for `path` if `max_bytes` is 0. */
hf_error *hf_rotation_set_aside(const char *path, uint64_t max_bytes) HF_MUST_USE;

/* Without a cap, or for a pipe or a device, chunks go straight to the output. */
void hf_rotation_init(hf_rotation *rotation, hf_output *output, uint64_t max_bytes, bool is_observer);
void hf_rotation_deinit(hf_rotation *rotation);

/* In a fork: forgets the parent's streams. */
void hf_rotation_forked(hf_rotation *rotation);

hf_chunk_output hf_rotation_for_chunks(hf_rotation *rotation, uint64_t process);

/* Until the release, the output's file stays the same, and can take a snapshot of `process`. */
void hf_rotation_hold(hf_rotation *rotation, uint64_t process, uint64_t time);
void hf_rotation_release(hf_rotation *rotation);

#endif
