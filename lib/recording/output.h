/* A file of chunks that several processes append to. */
#ifndef HF_RECORDING_OUTPUT_H
#define HF_RECORDING_OUTPUT_H

#include "os/os.h"
#include "recording/chunk.h"

/* A zeroed one is closed. */
typedef struct {
    hf_buffer path; /* absolute */
    hf_handle file;
    bool is_private; /* and so is any file that takes its place */
    bool failed;
    uint64_t shown_at; /* when it last showed its presence in this file, or 0 */
} hf_output;

typedef enum {
    HF_OUTPUT_ABSENT,
    HF_OUTPUT_EMPTY_FILE,
    HF_OUTPUT_FILLED_FILE,
    HF_OUTPUT_NOT_A_FILE, /* a device, a pipe or a directory, or a name for an open descriptor such as /dev/stdout */
} hf_output_state;

hf_output_state hf_output_state_of(const char *path);

/* Whether a running process records to the file. Such a process must not ask, or it would no longer seem to. */
bool hf_output_has_writer(const char *path);

/* Where the extension starts, or the end if there is none. */
size_t hf_path_stem_length(const char *path);

/* Makes room for a new file at `path`. One with contents is renamed, with a notice: app.holdfast to the first free
 * name of app.1.holdfast, app.2.holdfast and so on. */
hf_error *hf_output_set_aside(const char *path) HF_MUST_USE;

/* Creates the file, or adds to it. */
hf_error *hf_output_open(hf_output *output, const char *path) HF_MUST_USE;

/* The same for a recording that may get contents: only its owner can read the file from now on. */
hf_error *hf_output_open_private(hf_output *output, const char *path) HF_MUST_USE;
void hf_output_close(hf_output *output);

const char *hf_output_path(const hf_output *output);

/* Opens the file again if the program has closed it, as a daemon does. */
bool hf_output_is_usable(hf_output *output);

/* For an open file that is about to get contents. False, after a notice, if it must not. */
bool hf_output_make_private(hf_output *output);

/* For after this process has closed another descriptor of the file; see os/presence.h. Appending does it by itself. */
void hf_output_show_presence(hf_output *output);

/* The first failure gives a notice and sets `failed`, and nothing is written after it. Takes no lock. */
bool hf_output_append(hf_output *output, const uint8_t *chunk, uint32_t length);

hf_chunk_output hf_output_for_chunks(hf_output *output, uint64_t process);

/* Appends the chunks of the file at `path`, if there is one, and removes it. Contents make the output private. */
void hf_output_absorb(hf_output *output, const char *path);

#endif
