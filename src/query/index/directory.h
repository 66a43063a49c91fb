/* The directory of the index: the names of its files, and the bound on their size. Any number of commands may use it
 * at once, and any file may vanish at any time. */
#ifndef HF_QUERY_INDEX_DIRECTORY_H
#define HF_QUERY_INDEX_DIRECTORY_H

#include "base/buffer.h"

typedef struct {
    hf_buffer path; /* with a NUL after it */
    uint64_t bound; /* in bytes */
} hf_index_directory;

typedef struct {
    uint64_t snapshot; /* as one build of holdfast sees it */
    uint64_t key;
} hf_shelf_identity;

void hf_index_append_path(const hf_index_directory *directory, hf_shelf_identity identity, hf_buffer *path);

/* Removes a shelf's file, and any drafts of it. */
void hf_index_forget(const hf_index_directory *directory, hf_shelf_identity identity);

/* Removes files until a shelf of `bytes` would fit, those first that have not been used for longest. It spares the
 * files of the shelf's snapshot, and all that are in date if that would not be enough. Returns whether the shelf fits.
 */
bool hf_index_make_room(const hf_index_directory *directory, hf_shelf_identity identity, uint64_t bytes);

#endif
