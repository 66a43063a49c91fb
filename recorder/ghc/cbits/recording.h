/* Records a Haskell program. Trouble is never the program's concern: it gives a notice. */
#ifndef HF_RECORDER_GHC_RECORDING_H
#define HF_RECORDER_GHC_RECORDING_H

#include "rts.h"

#define HF_EXPORTED __attribute__((visibility("default")))

/* If HOLDFAST is set, starts the recording and puts its hooks in the configuration. Only the first call counts. */
void hf_ghc_start(RtsConfig *configuration);

/* Holdfast.hs calls these. The last needs a safe call. */
HF_EXPORTED bool holdfast_is_recording(void);
HF_EXPORTED void holdfast_keep_contents(bool keeps);
HF_EXPORTED void holdfast_snapshot(const char *name, size_t length);

#endif
