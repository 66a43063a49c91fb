#include "capture/attach/tracee.h"

#include "capture/attach/attach.h"

#ifdef HF_CAN_SNAPSHOT_FROM_OUTSIDE

void hf_tracee_release(hf_tracee *tracee)
{
    while (tracee->held.count > 0)
        hf_tracee_release_thread(tracee, tracee->held.items[0].thread.id);
}

void hf_tracee_deinit(hf_tracee *tracee)
{
    hf_tracee_release(tracee);
    hf_vector_deinit(&tracee->held);
#ifdef __linux__
    hf_vector_deinit(&tracee->sightings);
#endif
}

#endif
