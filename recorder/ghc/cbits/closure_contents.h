/* Keeps what GHC's closures hold besides their pointers into the heap. */
#ifndef HF_RECORDER_GHC_CLOSURE_CONTENTS_H
#define HF_RECORDER_GHC_CLOSURE_CONTENTS_H

#include "heap_walk.h"

/* For the object that was begun last. */
hf_error *hf_ghc_keep_contents(hf_ghc_walker *walker, const StgClosure *object) HF_MUST_USE;

/* Call it once every node is written. */
hf_error *hf_ghc_finish_contents(hf_ghc_walker *walker) HF_MUST_USE;

#endif
