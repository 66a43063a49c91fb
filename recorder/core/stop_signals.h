/* Holds back a SIGTERM or SIGINT that is about to kill the program, for as long as a last snapshot takes.
 *
 * A terminal and a service manager signal the program itself, so `holdfast run` cannot do that for it. Our handler
 * stands only where there was none, and whatever the program installs replaces it. It posts an errand, and the process
 * then ends by that same signal: after the errand, at its own end, or at a deadline. */
#ifndef HF_RECORDER_CORE_STOP_SIGNALS_H
#define HF_RECORDER_CORE_STOP_SIGNALS_H

#include "arch/processor.h"
#include "core/errands.h"

#if defined(HF_USES_LINUX) && defined(HF_ARCH_IS_KNOWN)
#define HF_CAN_HOLD_STOP_SIGNALS

/* `scratch` is the directory of `holdfast run`. */
void hf_stop_signals_catch(const char *scratch, hf_errand_work *work);

/* Whether the signal of this name, such as TERM, would be held. */
bool hf_stop_signal_is_caught(hf_slice name);

/* For the session's thread, at least this often. Without it a fork holds no signal. */
void hf_stop_signals_tend(bool is_recording, unsigned interval_ms);

/* Ends the process if a signal is held. Later ones end it at once, until the next tending. */
void hf_stop_signals_release(void);

#else

/* Elsewhere a handler cannot tell whether it has cut a system call short. */
static inline void hf_stop_signals_catch(const char *scratch, hf_errand_work *work)
{
    (void)scratch;
    (void)work;
}

static inline bool hf_stop_signal_is_caught(hf_slice name)
{
    (void)name;
    return false;
}

static inline void hf_stop_signals_tend(bool is_recording, unsigned interval_ms)
{
    (void)is_recording;
    (void)interval_ms;
}

static inline void hf_stop_signals_release(void)
{
}

#endif

#endif
