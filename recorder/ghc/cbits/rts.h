/* GHC's runtime. Its headers give every layout, and differ with -prof, so these files are compiled once for each way.
 *
 * A library cannot know whether it will be linked with the threaded runtime. Nothing here may depend on a layout that
 * THREADED_RTS changes: the tail of a generation, and the entries of a transaction. */
#ifndef HF_RECORDER_GHC_RTS_H
#define HF_RECORDER_GHC_RTS_H

#include <Rts.h>
#include <ghcversion.h>

/* The runtime does not export these, so they link only with the static one, and are otherwise NULL. */
#define HF_HIDDEN_IN_RTS __attribute__((weak, visibility("default")))

typedef void (*hf_rts_root_visitor)(void *context, StgClosure **root);

extern RtsConfig rtsConfig HF_HIDDEN_IN_RTS;
void markStablePtrTable(hf_rts_root_visitor visit, void *context) HF_HIDDEN_IN_RTS;
void markCAFs(hf_rts_root_visitor visit, void *context) HF_HIDDEN_IN_RTS;

#endif
