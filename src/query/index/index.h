/* The index of large snapshots, as files in the user's cache directory. docs/index.md describes it to users.
 *
 * A file is one shelf. Its name has a hash of this executable and of the snapshot's bytes, and one of the shelf's key,
 * so a stale file is never even opened, and in time makes way for others. */
#ifndef HF_QUERY_INDEX_INDEX_H
#define HF_QUERY_INDEX_INDEX_H

#include "model/source.h"

/* Gives the source an `index`, unless it has no snapshots or the user's environment turns that off. A variable that
 * cannot be understood gets a warning. It touches no file. */
hf_error *hf_index_attach(hf_source *source) HF_MUST_USE;

/* Its shelves must be closed. */
void hf_index_detach(hf_source *source);

#endif
