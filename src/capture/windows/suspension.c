#include "capture/windows/suspension.h"

enum {
    PATIENCE_MS = 3000
};

/* Whoever takes the handle out resumes the thread. */
static void *volatile suspended;
static volatile LONG suspension_count;

bool hf_suspension_end(void)
{
    HANDLE thread = InterlockedExchangePointer(&suspended, NULL);
    if (thread)
        ResumeThread(thread);
    return thread != NULL;
}

static DWORD WINAPI watch(void *unused)
{
    (void)unused;
    for (;;) {
        LONG before = suspension_count;
        Sleep(PATIENCE_MS);
        if (suspension_count == before)
            hf_suspension_end();
    }
    return 0;
}

bool hf_suspension_begin(HANDLE thread)
{
    static HANDLE watchdog;
    if (!watchdog)
        watchdog = CreateThread(NULL, 0, watch, NULL, 0, NULL);
    InterlockedIncrement(&suspension_count);
    if (SuspendThread(thread) == (DWORD)-1)
        return false;
    suspended = thread;
    return true;
}
