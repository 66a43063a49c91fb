/* The stand-ins for C++'s new and delete.
 *
 * The standard library's call malloc and free, and are only passed on. jemalloc's do not, and are sampled here. In a
 * program that gets its C++ from dlopen there are none to pass on to, so ours call malloc and free themselves. */
#ifndef HF_RECORDER_NATIVE_OPERATORS_H
#define HF_RECORDER_NATIVE_OPERATORS_H

/* In every process, at its start. */
void hf_operators_find(void);

/* Tries each new, to see which kind it is. Between hf_native_prepare and hf_native_start. */
void hf_operators_classify(void);

#endif
