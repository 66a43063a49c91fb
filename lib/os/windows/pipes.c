/* A channel's usual path is \\.\pipe\holdfast-PID. A pipe ends with its process, so none is ever stale. */
#include "os/windows/win32.h"

#include <inttypes.h>
#include <stdio.h>
#include <tlhelp32.h>

#include "base/memory.h"
#include "base/slice.h"
#include "base/vector.h"
#include "os/channel.h"
#include "os/windows/users.h"
#include "os/windows/wide.h"

#define PIPES "\\\\.\\pipe\\"

enum {
    BUFFER_BYTES = 1 << 16,
    LONGEST_WAIT_MS = 50, /* pipes that do not block cannot be waited for */
};

static hf_channel_path path_of_process(uint64_t pid)
{
    hf_channel_path path;
    snprintf(path.text, sizeof path.text, PIPES "holdfast-%" PRIu64, pid);
    return path;
}

hf_channel_path hf_channel_usual_path(uint64_t run_pid, const char *recording)
{
    (void)run_pid;
    (void)recording;
    return path_of_process(hf_process_id());
}

/* Windows would follow ".." out of the pipes, to a file or to another machine. */
static bool is_local_pipe(const char *path)
{
    return hf_slice_starts_with(hf_slice_of(path), PIPES) && path[strlen(PIPES)] && !strstr(path, "..");
}

const char *hf_channel_chosen_path(const char *chosen, hf_channel_path *path_out)
{
    const char *prefix = hf_slice_starts_with(hf_slice_of(chosen), PIPES) ? "" : PIPES;
    int length = snprintf(path_out->text, sizeof path_out->text, "%s%s", prefix, chosen);
    if (length < 0 || (size_t)length >= sizeof path_out->text)
        return "a pipe's name can have only about 240 bytes";
    return is_local_pipe(path_out->text) ? NULL : "a pipe's name cannot have \"..\" in it";
}

bool hf_channel_is_taken(const char *path)
{
    hf_program_errors saved = hf_program_errors_save();
    wchar_t *wide = is_local_pipe(path) ? hf_widen(path, strlen(path)) : NULL;
    bool is_taken = wide && (WaitNamedPipeW(wide, 1) || GetLastError() == ERROR_SEM_TIMEOUT);
    hf_free(wide);
    hf_program_errors_restore(saved);
    return is_taken;
}

/* ---- Listening ---- */

/* The first fails if anybody has the name already. */
static HANDLE create_instance(const char *path, bool is_first)
{
    hf_private_access access;
    SECURITY_ATTRIBUTES security = {sizeof security, &access.descriptor, FALSE};
    wchar_t *wide = hf_private_access_init(&access) ? hf_widen(path, strlen(path)) : NULL;
    HANDLE pipe = INVALID_HANDLE_VALUE;
    if (wide)
        pipe = CreateNamedPipeW(wide, PIPE_ACCESS_DUPLEX | (is_first ? FILE_FLAG_FIRST_PIPE_INSTANCE : 0),
                                PIPE_NOWAIT | PIPE_REJECT_REMOTE_CLIENTS, PIPE_UNLIMITED_INSTANCES, BUFFER_BYTES,
                                BUFFER_BYTES, 0, &security);
    hf_free_keeping_error(wide);
    return pipe;
}

static hf_handle handle_of(HANDLE pipe)
{
    return (hf_handle){.is_ours = pipe != INVALID_HANDLE_VALUE, .number = (intptr_t)pipe};
}

const char *hf_listener_open(hf_listener *listener, const hf_channel_path *path)
{
    hf_program_errors saved = hf_program_errors_save();
    *listener = (hf_listener){handle_of(create_instance(path->text, true)), *path};
    const char *cause = NULL;
    if (!listener->handle.is_ours)
        cause = GetLastError() == ERROR_ACCESS_DENIED ? "something else is there" : hf_windows_cause();
    hf_program_errors_restore(saved);
    return cause;
}

bool hf_listener_is_reachable(const hf_listener *listener)
{
    return listener->handle.is_ours;
}

void hf_listener_close(hf_listener *listener, bool removes_file)
{
    (void)removes_file;
    hf_handle_close(&listener->handle);
}

/* A client takes the instance that it has connected to, and the listener gets a new one. */
bool hf_listener_accept(hf_listener *listener, hf_handle *client_out, bool *is_same_user_out)
{
    hf_program_errors saved = hf_program_errors_save();
    HANDLE pipe = (HANDLE)listener->handle.number;
    bool has_client = listener->handle.is_ours && !ConnectNamedPipe(pipe, NULL) &&
                      (GetLastError() == ERROR_PIPE_CONNECTED || GetLastError() == ERROR_NO_DATA);
    if (has_client) {
        ULONG pid;
        *client_out = listener->handle;
        *is_same_user_out = GetNamedPipeClientProcessId(pipe, &pid) && hf_process_is_of_own_user(pid, true);
        listener->handle = handle_of(create_instance(listener->path.text, false));
    }
    hf_program_errors_restore(saved);
    return has_client;
}

/* ---- Both ends ---- */

void hf_channel_wait(const hf_handle *handles, size_t count, unsigned milliseconds)
{
    (void)handles;
    hf_sleep_ms(count ? HF_MIN(milliseconds, (unsigned)LONGEST_WAIT_MS) : milliseconds);
}

bool hf_channel_receive(const hf_handle *channel, uint8_t *bytes, size_t capacity, size_t *length)
{
    hf_program_errors saved = hf_program_errors_save();
    HANDLE pipe = (HANDLE)channel->number;
    DWORD count = 0;
    bool is_open = channel->is_ours && PeekNamedPipe(pipe, NULL, 0, NULL, &count, NULL);
    if (is_open && count > 0)
        is_open = ReadFile(pipe, bytes + *length, (DWORD)HF_MIN(capacity - *length, (size_t)count), &count, NULL);
    *length += is_open ? count : 0;
    hf_program_errors_restore(saved);
    return is_open;
}

bool hf_channel_send(const hf_handle *channel, const void *bytes, size_t length)
{
    hf_program_errors saved = hf_program_errors_save();
    DWORD count = 0;
    bool is_sent =
        channel->is_ours && WriteFile((HANDLE)channel->number, bytes, (DWORD)length, &count, NULL) && count == length;
    hf_program_errors_restore(saved);
    return is_sent;
}

/* ---- Clients ---- */

/* Whoever has made the pipe cannot act in the client's name. */
static hf_channel_outcome connect_to(const char *path, hf_handle *channel)
{
    wchar_t *wide = is_local_pipe(path) ? hf_widen(path, strlen(path)) : NULL;
    if (!wide)
        return HF_CHANNEL_ABSENT;
    HANDLE pipe = CreateFileW(wide, GENERIC_READ | GENERIC_WRITE, 0, NULL, OPEN_EXISTING,
                              SECURITY_SQOS_PRESENT | SECURITY_IDENTIFICATION, NULL);
    hf_free_keeping_error(wide);
    *channel = handle_of(pipe);
    if (!channel->is_ours && GetLastError() == ERROR_PIPE_BUSY)
        return HF_CHANNEL_BUSY;
    if (!channel->is_ours)
        return GetLastError() == ERROR_ACCESS_DENIED ? HF_CHANNEL_OF_OTHER_USER : HF_CHANNEL_ABSENT;
    ULONG pid;
    bool is_own = GetNamedPipeServerProcessId(pipe, &pid) && hf_process_is_of_own_user(pid, false);
    return is_own ? HF_CHANNEL_CONNECTED : HF_CHANNEL_OF_OTHER_USER;
}

hf_channel_outcome hf_channel_connect(const char *path, hf_handle *channel_out)
{
    hf_program_errors saved = hf_program_errors_save();
    *channel_out = (hf_handle){0};
    hf_channel_outcome outcome = connect_to(path, channel_out);
    if (outcome != HF_CHANNEL_CONNECTED)
        hf_handle_close(channel_out);
    hf_program_errors_restore(saved);
    return outcome;
}

typedef hf_vector(uint64_t) pid_list;

static bool has_pid(const pid_list *pids, uint64_t pid)
{
    for (size_t index = 0; index < pids->count; index++) {
        if (pids->items[index] == pid)
            return true;
    }
    return false;
}

/* The processes of a run are its descendants. The client sorts out those that are only that. */
void hf_channel_list(uint64_t pid, void (*visit)(void *context, const char *path), void *context)
{
    hf_program_errors saved = hf_program_errors_save();
    HANDLE processes = CreateToolhelp32Snapshot(TH32CS_SNAPPROCESS, 0);
    pid_list family = {0};
    hf_error_destroy(hf_vector_push(&family, pid));
    for (size_t index = 0; index < family.count; index++) {
        hf_channel_path path = path_of_process(family.items[index]);
        visit(context, path.text);
        PROCESSENTRY32W entry = {.dwSize = sizeof entry};
        for (BOOL is_listed = Process32FirstW(processes, &entry); is_listed;
             is_listed = Process32NextW(processes, &entry)) {
            if (entry.th32ParentProcessID == family.items[index] && !has_pid(&family, entry.th32ProcessID))
                hf_error_destroy(hf_vector_push(&family, (uint64_t)entry.th32ProcessID));
        }
    }
    hf_vector_deinit(&family);
    CloseHandle(processes);
    hf_program_errors_restore(saved);
}

void hf_channel_remove_if_stale(const char *path)
{
    (void)path;
}

void hf_channel_sweep(const char *recording)
{
    (void)recording;
}
