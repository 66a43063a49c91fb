/* What the system allows this process, so that the recorder does not get it killed. */
#ifndef HF_RECORDER_CORE_CONFINEMENT_H
#define HF_RECORDER_CORE_CONFINEMENT_H

#include <stdbool.h>
#include <stdint.h>

#include "base/system.h"

/* What is known of one system call. A zeroed one has not been asked about. */
typedef struct {
    bool is_known;
    bool is_safe;
    uint64_t filters; /* how many there were then */
} hf_call_verdict;

#ifdef HF_USES_LINUX

/* The bytes that this process's control groups and the machine have left. */
uint64_t hf_memory_headroom(void);

/* Whether no seccomp filter kills for the call that `attempt` makes. Under a filter, the first question is settled in a
 * copy of the process, while no other copy runs. Once the program has added a filter, the answer is no. */
bool hf_system_call_is_safe(hf_call_verdict *verdict, void (*attempt)(void *unused));

#else

static inline uint64_t hf_memory_headroom(void)
{
    return UINT64_MAX;
}

#endif

#endif
