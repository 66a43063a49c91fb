/* Threads that do one piece of the recorder's work, which may have to wait. */
#ifndef HF_OS_THREAD_H
#define HF_OS_THREAD_H

#include <stdbool.h>

/* It takes no signals, and nobody waits for its end. */
bool hf_platform_start_thread(void (*work)(void));

/* On Windows, calls `work` on a thread of the system's at Ctrl-C or Ctrl-Break, unless a later handler of the program's
 * takes that. The earlier ones, and the end of the process, come after it. Elsewhere it does nothing. */
void hf_platform_on_console_stop(void (*work)(void));

#endif
