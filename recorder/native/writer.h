/* Names the ledger's events and moves them into the session. */
#ifndef HF_RECORDER_NATIVE_WRITER_H
#define HF_RECORDER_NATIVE_WRITER_H

#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"

hf_error *hf_native_writer_start(const char *path, double rate) HF_MUST_USE;

/* Writes all that is queued to the file. It does nothing during a fork, unless it is patient. It may call malloc, and
 * its caller may hold any lock but the allocator's. */
void hf_native_writer_flush(bool is_patient);

/* Whether nothing more can be written. The user has been told why. */
bool hf_native_writer_is_broken(void);

uint64_t hf_native_writer_memory(void);

#endif
