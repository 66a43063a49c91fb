/* Watches a path to which a program appends, and which may come to name another file.
 *
 * Files are told apart by their first bytes, which in a recording or a trace hold its process and its start. The file
 * stays open, so that its last bytes can be read after it has been renamed or removed. A part of a rotated
 * recording that came and went between two polls is found under its older name, while it has that. */
#ifndef HF_FORMATS_GROWING_FILE_H
#define HF_FORMATS_GROWING_FILE_H

#include "base/vector.h"
#include "formats/format.h"
#include "os/os.h"
#include "recording/chunk.h"

/* Zeroed but for the path, it is ready. */
typedef struct {
    const char *path;
    hf_file *file;     /* NULL until the path names one that has its first bytes */
    hf_source *source; /* of that file, once it has been read */
    uint64_t number;   /* counts the files from 1 */
    uint8_t start[HF_CHUNK_HEADER_BYTES];
    uint64_t size;
    uint64_t opened_at; /* these two are of the monotonic clock */
    uint64_t grown_at;
    hf_vector(hf_file *) successors; /* that the path has named since, oldest first */
    uint8_t newest_start[HF_CHUNK_HEADER_BYTES];
} hf_growing_file;

void hf_growing_file_deinit(hf_growing_file *growing);

/* Brings the fields up to date. A file that was overwritten in place is dropped. */
hf_error *hf_growing_file_poll(hf_growing_file *growing) HF_MUST_USE;

/* Whether the file has a successor, and its writers have had the time to leave it. */
bool hf_growing_file_is_left(const hf_growing_file *growing);

/* Brings `source` up to date with the file, which must be there. It may have to be closed and opened again, with these
 * warnings, and is then new. After an error there is none. */
hf_error *hf_growing_file_read(hf_growing_file *growing, hf_warnings *warnings, bool *is_new_out) HF_MUST_USE;
void hf_growing_file_close_source(hf_growing_file *growing);

/* Closes the file. The next poll goes on to its successor. */
void hf_growing_file_drop(hf_growing_file *growing);

#endif
