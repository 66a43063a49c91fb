/* Sampling on request, whatever the language: the channel's start, stop and mark.
 *
 * A process that stands by draws no new samples, but goes on following the blocks that it has sampled. So what its
 * recording says is live is live, however often sampling has stopped and started. */
#ifndef HF_RECORDER_CORE_STANDBY_H
#define HF_RECORDER_CORE_STANDBY_H

#include "core/errands.h"

/* Without the lock, once the session has started. `start_in_runtime` is the language's share of a start, or NULL. It is
 * an errand, and calls hf_session_set_sampling. A stop has no such share, so it never waits for the program. */
void hf_standby_serve(hf_errand_work *start_in_runtime);

#endif
