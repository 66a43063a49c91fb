/* Snapshots of OCaml programs that were never prepared for one. Where the system or the processor does not allow it,
 * these say so.
 *
 * Each appends a whole recording to `recording`. What is not exact is noted in it, so that every reader warns. */
#ifndef HF_CAPTURE_ATTACH_ATTACH_H
#define HF_CAPTURE_ATTACH_ATTACH_H

#include "arch/processor.h"
#include "base/buffer.h"

#if (defined(__linux__) && defined(HF_ARCH_IS_KNOWN)) || (defined(_WIN32) && defined(HF_ARCH_X86_64))
#define HF_CAN_SNAPSHOT_FROM_OUTSIDE
#endif

/* Waits at most `patience_ns` for a moment at which all stacks are exact. The process goes on as it was. */
hf_error *hf_snapshot_process(int pid, uint64_t patience_ns, bool has_contents, hf_buffer *recording) HF_MUST_USE;

hf_error *hf_snapshot_core(const char *core, const char *executable, bool has_contents,
                           hf_buffer *recording) HF_MUST_USE;

#endif
