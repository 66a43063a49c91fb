/* Nothing here leaves a trace that would outlive us: no signal is sent, no breakpoint or single step is set, and a
 * signal that is on its way stays with the kernel. So if we die at any moment, the kernel lets the process go on. */
#include "capture/attach/tracee.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>

#include "arch/linux/threads.h"
#include "capture/attach/linux/process_status.h"
#include "capture/attach/process_memory.h"
#include "os/os.h"

#define STOP_TIMEOUT_NS UINT64_C(20000000000)

enum {
    POLL_NS = 20000,
    SLOW_POLL_NS = 1000000,
    QUICK_POLLS = 100,
};

static uint64_t read_status(int pid, const char *label, int radix)
{
    char line[256];
    snprintf(line, sizeof line, "/proc/%d/status", pid);
    FILE *status = fopen(line, "re");
    uint64_t number = 0;
    while (status && fgets(line, sizeof line, status)) {
        if (hf_slice_starts_with(hf_slice_of(line), label))
            number = strtoull(line + strlen(label), NULL, radix);
    }
    if (status)
        fclose(status);
    return number;
}

uint64_t hf_process_status(int pid, const char *label)
{
    return read_status(pid, label, 10);
}

hf_error *hf_tracee_refusal(int pid, int cause)
{
    if (cause == ESRCH || cause == ENOENT)
        return hf_error_create(HF_ERROR_ABSENT, "there is no such process, or it has ended");
    if (cause != EPERM && cause != EACCES)
        return hf_error_create(HF_ERROR_SYSTEM, "cannot inspect it: %s", strerror(cause));

    unsigned long long tracer = hf_process_status(pid, "TracerPid:");
    if (tracer)
        return hf_error_create(HF_ERROR_SYSTEM, "process %llu is already tracing it; detach that one first", tracer);
    return hf_error_create(HF_ERROR_SYSTEM,
                           "no permission to trace it; run holdfast as root, or as the process's user where "
                           "kernel.yama.ptrace_scope is 0. A container needs the capability SYS_PTRACE");
}

bool hf_thread_was_waiting(hf_address_space *memory, const hf_registers *registers)
{
    hf_system_call call = hf_arch_stopped_call(memory, registers);
    return call.number == SYS_futex || call.has_failed || call.will_restart;
}

/* These fail with EINTR after any stop, which a program without signal handlers need not expect. */
static bool fails_when_stopped(long call)
{
    static const long calls[] = {
#ifdef SYS_epoll_wait
        SYS_epoll_wait,
#endif
#ifdef SYS_semop
        SYS_accept,         SYS_semop,           SYS_semtimedop,
#endif
#ifdef SYS_epoll_pwait2
        SYS_epoll_pwait2,
#endif
#ifdef SYS_io_uring_enter
        SYS_io_uring_enter,
#endif
        SYS_epoll_pwait,    SYS_rt_sigtimedwait, SYS_io_getevents, SYS_read,    SYS_readv,
        SYS_write,          SYS_writev,          SYS_accept4,      SYS_connect, SYS_recvfrom,
        SYS_recvmsg,        SYS_recvmmsg,        SYS_sendto,       SYS_sendmsg, SYS_sendmmsg,
    };
    for (size_t index = 0; index < HF_COUNT(calls); index++) {
        if (calls[index] == call)
            return true;
    }
    return false;
}

static hf_call_sighting *find_sighting(hf_tracee *tracee, int id)
{
    for (size_t index = 0; index < tracee->sightings.count; index++) {
        if (tracee->sightings.items[index].thread == id)
            return &tracee->sightings.items[index];
    }
    return NULL;
}

static bool read_registers(hf_tracee *tracee, hf_held_thread *held)
{
    hf_native_thread *thread = &held->thread;
    if (!hf_arch_read_registers(thread->id, &thread->registers))
        return false;
    hf_process_memory glimpses = {.pid = thread->id};
    hf_address_space memory = hf_process_memory_space(&glimpses);
    hf_system_call call = hf_arch_stopped_call(&memory, &thread->registers);
    hf_process_memory_deinit(&glimpses);
    if (call.has_failed && fails_when_stopped(call.number))
        held->hides_signals = hf_arch_restart_call(find_sighting(tracee, thread->id), &thread->registers);
    return true;
}

static bool will_run_handler(const hf_held_thread *held)
{
    int id = held->thread.id;
    uint64_t due = (read_status(id, "SigPnd:", 16) | read_status(id, "ShdPnd:", 16)) & ~read_status(id, "SigBlk:", 16);
    if (held->signal)
        due |= UINT64_C(1) << (held->signal - 1);
    return due & read_status(id, "SigCgt:", 16);
}

static hf_held_thread *find_held(hf_tracee *tracee, int id)
{
    for (size_t index = 0; index < tracee->held.count; index++) {
        if (tracee->held.items[index].thread.id == id)
            return &tracee->held.items[index];
    }
    return NULL;
}

static void forget(hf_tracee *tracee, hf_held_thread *held)
{
    *held = tracee->held.items[--tracee->held.count];
}

/* False if the thread has ended. A stop is left uncollected, as collecting it would take its signal from the kernel. */
static bool poll_thread(hf_tracee *tracee, hf_held_thread *held)
{
    siginfo_t event = {0};
    if (waitid(P_PID, (id_t)held->thread.id, &event, WEXITED | WSTOPPED | WNOHANG | WNOWAIT | __WALL) != 0)
        return false;
    if (event.si_pid && event.si_code != CLD_TRAPPED) {
        waitpid(held->thread.id, NULL, WNOHANG | __WALL);
        return false;
    }
    if (!event.si_pid || held->is_stopped)
        return true;

    bool is_for_signal = event.si_status >> 8 == 0;
    held->signal = is_for_signal ? event.si_status : 0;
    tracee->is_suspended |= !is_for_signal && (event.si_status & 0xff) != SIGTRAP;
    held->is_stopped = read_registers(tracee, held);
    return true;
}

static hf_error *await_stops(hf_tracee *tracee)
{
    uint64_t deadline = hf_monotonic_ns() + STOP_TIMEOUT_NS;
    for (size_t polls = 0; hf_monotonic_ns() < deadline; polls++) {
        bool are_stopped = true;
        for (size_t index = tracee->held.count; index-- > 0;) {
            hf_held_thread *held = &tracee->held.items[index];
            if (poll_thread(tracee, held))
                are_stopped &= held->is_stopped;
            else
                forget(tracee, held);
        }
        if (are_stopped)
            return NULL;
        nanosleep(&(struct timespec){0, polls < QUICK_POLLS ? POLL_NS : SLOW_POLL_NS}, NULL);
    }
    return hf_error_create(HF_ERROR_SYSTEM, "a thread did not stop in 20 s; it may be waiting for a disk, or frozen");
}

static hf_error *interrupt(hf_tracee *tracee, int id)
{
    HF_TRY(hf_vector_reserve(&tracee->held, tracee->held.count + 1));
    if (!find_sighting(tracee, id))
        HF_TRY(hf_vector_push(&tracee->sightings, (hf_call_sighting){.thread = id}));
    if (ptrace(PTRACE_SEIZE, id, NULL, NULL) != 0) {
        /* A thread that is ending refuses too, and has no memory any more. */
        int cause = errno;
        return cause == ESRCH || !hf_process_status(id, "VmSize:") ? NULL : hf_tracee_refusal(id, cause);
    }
    hf_arch_sight_call(find_sighting(tracee, id));
    ptrace(PTRACE_INTERRUPT, id, NULL, NULL);
    return hf_vector_push(&tracee->held, (hf_held_thread){.thread.id = id});
}

static hf_error *interrupt_others(hf_tracee *tracee)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/task", tracee->pid);
    DIR *threads = opendir(path);
    if (!threads)
        return hf_tracee_refusal(tracee->pid, errno);

    hf_error *error = NULL;
    for (const struct dirent *entry; !error && (entry = readdir(threads));) {
        int id = (int)strtol(entry->d_name, NULL, 10);
        if (id > 0 && !find_held(tracee, id))
            error = interrupt(tracee, id);
    }
    closedir(threads);
    return error;
}

/* Until all are stopped, one may start another. */
hf_error *hf_tracee_stop(hf_tracee *tracee)
{
    for (;;) {
        size_t stopped = tracee->held.count;
        HF_TRY(interrupt_others(tracee));
        if (tracee->held.count == stopped)
            return stopped ? NULL : hf_tracee_refusal(tracee->pid, ESRCH);
        HF_TRY(await_stops(tracee));
    }
}

void hf_tracee_release_thread(hf_tracee *tracee, int id)
{
    hf_held_thread *held = find_held(tracee, id);
    if (!held)
        return;
    if (held->hides_signals && will_run_handler(held))
        hf_arch_cancel_restart(id, &held->thread.registers);
    if (ptrace(PTRACE_DETACH, id, NULL, (void *)(intptr_t)held->signal) != 0)
        poll_thread(tracee, held);
    forget(tracee, held);
}

void hf_tracee_pause(long nanoseconds)
{
    nanosleep(&(struct timespec){0, nanoseconds}, NULL);
}
