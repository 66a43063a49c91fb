/* Where code comes from, in modules that were compiled with -finfo-table-map by GHC 9.6 or later. It needs no
 * profiling. */
#ifndef HF_RECORDER_GHC_PROVENANCE_H
#define HF_RECORDER_GHC_PROVENANCE_H

#include "recording/snapshot_writer.h"
#include "rts.h"

/* The texts are the program's own. The last three are empty where the compiler did not know. */
typedef struct {
    const char *module;
    const char *binding;
    const char *file;
    const char *span;
} hf_provenance;

/* The runtime builds its index with malloc on first use, which a copy of the process must not do. */
void hf_provenance_prepare(void);

/* `code` is the info pointer of a closure or of a frame. False if its module has no map. */
bool hf_provenance_find(const void *code, hf_provenance *provenance_out);

/* 0 if it is not known. The writer's resolver must pass on the keys that hf_provenance_owns. */
uint32_t hf_provenance_location(hf_snapshot_writer *writer, const void *code);
bool hf_provenance_owns(uintptr_t key);
size_t hf_provenance_resolve(uintptr_t key, hf_source_frame *frames);

#endif
