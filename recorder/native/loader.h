/* Keeps the dynamic linker's list of libraries still while we read it, without harm to fork.
 *
 * The only way to hold the list is to work inside dl_iterate_phdr. But glibc leaves that lock held for good in a fork
 * that is made meanwhile, whose next dlopen would hang. So holders pass a gate, which fork closes and sees empty.
 * Nobody waits at the gate without a limit, since a thread that is in malloc may have a lock that fork needs. */
#ifndef HF_RECORDER_NATIVE_LOADER_H
#define HF_RECORDER_NATIVE_LOADER_H

#include <stdbool.h>

/* After the fork handlers of the platform's lock, which a holder may take. */
void hf_loader_init(void);

/* Brings cpu/objects.h up to date and calls `work`, while no library comes or goes and no other thread does the same.
 * False, with nothing done, during a fork; a patient caller waits for its end, within the limit. */
bool hf_loader_hold(void (*work)(void), bool is_patient);

/* Whether cpu/objects.h can now be trusted for the calling thread's stack. */
bool hf_loader_prepare_unwinding(void);

/* Around dlclose. */
void hf_loader_begin_unloading(void);
void hf_loader_end_unloading(void);

/* In a fork. False if one of the program's threads has left the list locked; nothing here may be called then. */
bool hf_loader_forked(void);

#endif
