/* A thread of the recorder's for one piece of work that may have to wait. */
#ifndef HF_OS_THREAD_H
#define HF_OS_THREAD_H

#include <stdbool.h>

/* It takes no signals, and nobody waits for its end. */
bool hf_platform_start_thread(void (*work)(void));

#endif
