/* The recorder's messages to the user. */
#ifndef HF_RECORDING_NOTICE_H
#define HF_RECORDING_NOTICE_H

#include "base/compiler.h"

/* The sampler of C's memory leaves this in HOLDFAST_SCRATCH when it has said why it cannot work. */
#define HF_NATIVE_REFUSAL_FILE "native.refused"

/* Prints one line on standard error, without allocating or taking the lock.
 *
 * Under `holdfast run` a text appears once however many processes have it to say: the first leaves a file named after
 * it in the directory HOLDFAST_SCRATCH, which also tells the command that the user has had an explanation. */
void hf_notice(const char *format, ...) HF_PRINTF(1, 2);

#endif
