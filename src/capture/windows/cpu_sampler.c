#include "capture/windows/cpu_sampler.h"

#include "base/memory.h"
#include "capture/windows/native.h"
#include "capture/windows/sampled_thread.h"

#include "recording/options.h"
#include "recording/rotation.h"

enum {
    POLLS_PER_SEARCH = 8,
    POLLS_PER_FLUSH = 256,
    MOST_PROCESSES = 1024,
    HIGH_RESOLUTION_TIMER = 2, /* a flag that headers from before Windows 10 1803 lack */
};

typedef struct {
    DWORD id;
    HANDLE handle;              /* while it is open, the id is not used again */
    hf_sampled_process *target; /* NULL for a process that is not sampled */
    hf_event_writer writer;
    hf_vector(hf_sampled_thread) threads;
} watched_process;

typedef struct {
    HANDLE job;
    hf_output output;
    hf_rotation rotation;
    hf_vector(watched_process *) processes;
} sampler;

static bool has_ended(HANDLE handle)
{
    return WaitForSingleObject(handle, 0) != WAIT_TIMEOUT;
}

static void begin_writing(sampler *state, watched_process *process)
{
    hf_sampled_process_identity identity = hf_sampled_process_identify(process->target);
    hf_process_description description = {
        .pid = process->id,
        .parent_pid = identity.parent_pid,
        .unix_ns = hf_unix_ns(),
        .word_size = 8 * HF_WORD_BYTES,
        .executable = identity.executable,
        .command_line = identity.command_line,
        .host = hf_own_identity().host,
        .observes = HF_CHUNKS_CPU,
        .cpu_period_ns = hf_sampled_thread_period_ns(),
    };
    hf_event_writer_init(&process->writer, hf_rotation_for_chunks(&state->rotation, hf_unique_number()),
                         hf_sampled_process_resolver(process->target), hf_monotonic_ns(), &description);
}

static void finish_process(watched_process *process)
{
    for (size_t index = 0; index < process->threads.count; index++)
        hf_sampled_thread_finish(&process->threads.items[index], process->target, &process->writer);
    if (process->target) {
        hf_event_writer_end(&process->writer, hf_monotonic_ns());
        hf_event_writer_deinit(&process->writer);
    }
    hf_sampled_process_destroy(process->target);
    if (process->handle)
        CloseHandle(process->handle);
    hf_vector_deinit(&process->threads);
    hf_free(process);
}

/* One that cannot be read yet is tried again at the next search. */
static hf_error *watch_process(sampler *state, DWORD id)
{
    for (size_t index = 0; index < state->processes.count; index++) {
        if (state->processes.items[index]->id == id)
            return NULL;
    }
    watched_process *process = hf_new(watched_process);
    if (!process)
        return &hf_out_of_memory;
    process->id = id;
    process->handle = OpenProcess(PROCESS_QUERY_INFORMATION | PROCESS_VM_READ | SYNCHRONIZE, FALSE, id);
    hf_error *error = hf_sampled_process_create(process->handle, &process->target);
    if (process->target)
        begin_writing(state, process);
    if (!error)
        error = hf_vector_push(&state->processes, process);
    if (error)
        finish_process(process);
    if (error && error->kind != HF_ERROR_ABSENT)
        return error;
    hf_error_destroy(error);
    return NULL;
}

static bool is_watched(const watched_process *process, DWORD thread_id)
{
    for (size_t index = 0; index < process->threads.count; index++) {
        if (process->threads.items[index].id == thread_id)
            return true;
    }
    return false;
}

static hf_error *update_threads(watched_process *process)
{
    for (size_t index = process->threads.count; index-- > 0;) {
        if (has_ended(process->threads.items[index].handle)) {
            hf_sampled_thread_finish(&process->threads.items[index], process->target, &process->writer);
            process->threads.items[index] = process->threads.items[--process->threads.count];
        }
    }
    hf_error *error = NULL;
    for (HANDLE handle = hf_native_next_thread(process->handle, NULL), next; handle; handle = next) {
        next = hf_native_next_thread(process->handle, handle);
        hf_sampled_thread thread = {.handle = handle, .id = GetThreadId(handle)};
        bool is_new = !error && !is_watched(process, thread.id) && !has_ended(handle);
        if (is_new)
            error = hf_vector_push(&process->threads, thread);
        if (!is_new || error)
            CloseHandle(handle);
    }
    return error;
}

static hf_error *search(sampler *state)
{
    struct {
        DWORD assigned_count;
        DWORD count;
        ULONG_PTR ids[MOST_PROCESSES];
    } list;
    list.count = 0;
    if (state->job)
        QueryInformationJobObject(state->job, JobObjectBasicProcessIdList, &list, sizeof list, NULL);
    for (DWORD index = 0; index < list.count; index++)
        HF_TRY(watch_process(state, (DWORD)list.ids[index]));

    for (size_t index = state->processes.count; index-- > 0;) {
        watched_process *process = state->processes.items[index];
        if (has_ended(process->handle)) {
            finish_process(process);
            state->processes.items[index] = state->processes.items[--state->processes.count];
        } else if (process->target) {
            HF_TRY(update_threads(process));
        }
    }
    return NULL;
}

static hf_error *poll(sampler *state, unsigned count)
{
    if (count % POLLS_PER_SEARCH == 0)
        HF_TRY(search(state));
    for (size_t index = 0; index < state->processes.count; index++) {
        watched_process *process = state->processes.items[index];
        for (size_t thread = 0; thread < process->threads.count; thread++)
            HF_TRY(hf_sampled_thread_poll(&process->threads.items[thread], process->target, &process->writer));
        if (process->target && count % POLLS_PER_FLUSH == 0)
            hf_event_writer_flush(&process->writer);
    }
    return NULL;
}

/* The pause follows each poll, so that however long the stacks are the program gets on. */
static hf_error *poll_until_end(sampler *state, HANDLE program)
{
    HANDLE timer = CreateWaitableTimerExW(NULL, NULL, HIGH_RESOLUTION_TIMER, TIMER_ALL_ACCESS);
    if (!timer)
        timer = CreateWaitableTimerW(NULL, FALSE, NULL);
    if (!timer)
        return hf_windows_error("--cpu", "cannot create a timer");

    const LARGE_INTEGER pause = {.QuadPart = -(LONGLONG)(hf_sampled_thread_period_ns() / 100)};
    const HANDLE events[] = {program, timer};
    hf_error *error = NULL;
    SetThreadPriority(GetCurrentThread(), THREAD_PRIORITY_TIME_CRITICAL);
    for (unsigned count = 0; !error && SetWaitableTimer(timer, &pause, 0, NULL, NULL, FALSE); count++) {
        if (WaitForMultipleObjects(HF_COUNT(events), events, FALSE, INFINITE) != WAIT_OBJECT_0 + 1)
            break;
        error = poll(state, count);
    }
    SetThreadPriority(GetCurrentThread(), THREAD_PRIORITY_NORMAL);
    CloseHandle(timer);
    return error;
}

hf_error *hf_cpu_sampler_run(const PROCESS_INFORMATION *program, HANDLE job, const char *path)
{
    sampler state = {.job = job};
    hf_error *error = hf_output_open(&state.output, path);
    if (!error) {
        hf_rotation_init(&state.rotation, &state.output, hf_recorder_max_size(), true);
        error = watch_process(&state, program->dwProcessId);
    }
    ResumeThread(program->hThread);
    if (!error)
        error = poll_until_end(&state, program->hProcess);

    for (size_t index = 0; index < state.processes.count; index++)
        finish_process(state.processes.items[index]);
    hf_vector_deinit(&state.processes);
    hf_rotation_deinit(&state.rotation);
    hf_output_close(&state.output);
    return error;
}
