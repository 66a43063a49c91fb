/* Watches a path to which a program appends, and which may come to name another file.
 *
 * Files are told apart by their first bytes, which in a recording or a trace hold its process and its start. The file
 * stays open, so that its last bytes can be read after it has been renamed or removed. */
#ifndef HF_EXPORT_GROWING_FILE_H
#define HF_EXPORT_GROWING_FILE_H

#include "base/vector.h"
#include "os/os.h"
#include "recording/chunk.h"

/* Zeroed but for the path, it is ready. */
typedef struct {
    const char *path;
    hf_file *file; /* NULL until the path names one that has its first bytes */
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

/* Closes the file. The next poll goes on to its successor. */
void hf_growing_file_drop(hf_growing_file *growing);

#endif
