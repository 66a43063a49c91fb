/* A shelf as a mapped file: a header, and then its runs. Only the build that wrote one reads it, so numbers are as they
 * are in memory.
 *
 * A file is written under another name and renamed when it is whole, and never changes afterwards. Nothing waits for
 * the disk; what a power cut leaves is damage like any other. Each run has a checksum, which is checked when it is
 * asked for, so a question pays only for the runs that it uses. */
#ifndef HF_QUERY_INDEX_SHELF_FILE_H
#define HF_QUERY_INDEX_SHELF_FILE_H

#include "model/shelf.h"
#include "query/index/directory.h"

/* Both give NULL if they fail. The directory must outlive the shelf. */
hf_shelf *hf_shelf_file_open(const hf_index_directory *directory, hf_shelf_identity identity);
hf_shelf *hf_shelf_file_create(const hf_index_directory *directory, hf_shelf_identity identity);

#endif
