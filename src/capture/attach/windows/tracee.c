/* Windows does not resume a thread when the process that suspended it ends. So Ctrl-C, and the closing of our console,
 * wait until no thread is held. */
#include "capture/attach/tracee.h"

#include "capture/attach/windows/c_frames.h"
#include "capture/windows/native.h"

static SRWLOCK holding = SRWLOCK_INIT;

static BOOL WINAPI end_once_released(DWORD event)
{
    (void)event;
    AcquireSRWLockExclusive(&holding);
    return FALSE;
}

static hf_held_thread *find_held(hf_tracee *tracee, int id)
{
    for (size_t index = 0; index < tracee->held.count; index++) {
        if (tracee->held.items[index].thread.id == id)
            return &tracee->held.items[index];
    }
    return NULL;
}

static hf_registers registers_of(const CONTEXT *from)
{
    return (hf_registers){
        .result = from->Rax,
        .rbx = from->Rbx,
        .rcx = from->Rcx,
        .rdx = from->Rdx,
        .rsi = from->Rsi,
        .rdi = from->Rdi,
        .rbp = from->Rbp,
        .r8 = from->R8,
        .r9 = from->R9,
        .r10 = from->R10,
        .r11 = from->R11,
        .r12 = from->R12,
        .r13 = from->R13,
        .domain_state = from->R14,
        .r15 = from->R15,
        .stack_pointer = from->Rsp,
        .address = from->Rip,
    };
}

/* It takes the handle. A thread that cannot be suspended is ending. Only asking for its registers waits for the stop.
 */
static void hold(hf_tracee *tracee, HANDLE process, HANDLE thread, bool *is_any_running)
{
    if (tracee->held.count == 0)
        AcquireSRWLockExclusive(&holding);
    DWORD suspensions = SuspendThread(thread);
    CONTEXT context = {.ContextFlags = CONTEXT_CONTROL};
    context.ContextFlags |= CONTEXT_INTEGER;
    if (suspensions != (DWORD)-1 && GetThreadContext(thread, &context)) {
        *is_any_running |= suspensions == 0;
        hf_native_thread stopped = {(int)GetThreadId(thread), registers_of(&context)};
        if (hf_native_activity_at(context.Rip) == HF_NATIVE_RUNNING)
            stopped.caller_of_c = hf_leave_c_frames(process, hf_native_machine(&context));
        tracee->held.items[tracee->held.count++] = (hf_held_thread){stopped, thread};
        return;
    }
    if (suspensions != (DWORD)-1)
        ResumeThread(thread);
    CloseHandle(thread);
    if (tracee->held.count == 0)
        ReleaseSRWLockExclusive(&holding);
}

static hf_error *hold_others(hf_tracee *tracee, HANDLE process, bool *is_any_running)
{
    hf_error *error = NULL;
    for (HANDLE thread = hf_native_next_thread(process, NULL), next; thread; thread = next) {
        next = hf_native_next_thread(process, thread);
        if (!error)
            error = hf_vector_reserve(&tracee->held, tracee->held.count + 1);
        if (error || find_held(tracee, (int)GetThreadId(thread)))
            CloseHandle(thread);
        else
            hold(tracee, process, thread, is_any_running);
    }
    return error;
}

/* Until all are stopped, one may start another. */
hf_error *hf_tracee_stop(hf_tracee *tracee)
{
    static bool is_guarded;
    is_guarded = is_guarded || SetConsoleCtrlHandler(end_once_released, TRUE);
    HANDLE process = OpenProcess(PROCESS_QUERY_INFORMATION | PROCESS_VM_READ, FALSE, (DWORD)tracee->pid);
    bool is_any_running = tracee->held.count > 0;
    hf_error *error = NULL;
    for (size_t stopped = SIZE_MAX; process && !error && stopped != tracee->held.count;) {
        stopped = tracee->held.count;
        error = hold_others(tracee, process, &is_any_running);
    }
    if (process)
        CloseHandle(process);
    tracee->is_suspended = !is_any_running;
    if (error || tracee->held.count > 0)
        return error;
    return hf_error_create(HF_ERROR_SYSTEM, "it has ended, or its threads may not be stopped");
}

void hf_tracee_release_thread(hf_tracee *tracee, int id)
{
    hf_held_thread *held = find_held(tracee, id);
    if (!held)
        return;
    ResumeThread(held->handle);
    CloseHandle(held->handle);
    *held = tracee->held.items[--tracee->held.count];
    if (tracee->held.count == 0)
        ReleaseSRWLockExclusive(&holding);
}

/* The shortest sleep may take 16 ms. */
void hf_tracee_pause(long nanoseconds)
{
    for (uint64_t end = hf_monotonic_ns() + (uint64_t)nanoseconds; hf_monotonic_ns() < end;)
        SwitchToThread();
}

bool hf_thread_was_waiting(hf_address_space *memory, const hf_registers *registers)
{
    (void)memory;
    return hf_native_activity_at(registers->address) != HF_NATIVE_RUNNING;
}
