/* The linker sends the generated main's call of hs_main to the wrapper. A program with a main in C never comes this
 * way, and starts to record at its first snapshot. */
#ifndef HF_RECORDER_GHC_MAIN_WRAPPER_H
#define HF_RECORDER_GHC_MAIN_WRAPPER_H

#include "recording.h"

HF_EXPORTED int __wrap_hs_main(int count, char *arguments[], StgClosure *main_closure, RtsConfig configuration);
int __real_hs_main(int count, char *arguments[], StgClosure *main_closure, RtsConfig configuration);

#endif
