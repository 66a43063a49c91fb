/* Tells a program's own code from that of installed libraries, and adds the answer to its recording.
 *
 * Debug information names a source file relative to where its compiler ran. A program's own files are therefore found
 * from its executable's directory or one above it, as they are in dune's build tree, and a library's are not. */
#ifndef HF_CAPTURE_LIBRARIES_H
#define HF_CAPTURE_LIBRARIES_H

#include "model/source.h"

/* The verdict on one file. Only OCaml's files can be a library's. */
bool hf_is_own_file(const char *executable, const char *file);

/* `path` is an uncompressed recording. Adds nothing unless files of both kinds turn up. */
hf_error *hf_store_installed_files(const char *path) HF_MUST_USE;

/* The same for an open recording, which it leaves as it is: only its code table learns of them. */
hf_error *hf_find_installed_files(hf_source *source) HF_MUST_USE;

#endif
