/* Nothing can be preloaded on Windows: the variables reach the programs that are linked with the recorder. */
#include "capture/launch/launch.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "capture/launch/windows/command_line.h"
#include "capture/launch/windows/programs.h"
#include "capture/windows/cpu_sampler.h"
#include "os/os.h"
#include "os/windows/wide.h"
#include "os/windows/win32.h"
#include "recording/notice.h"
#include "recording/options.h"

#include "recording/stopping.h"
#include <shellapi.h>

enum {
    INTERRUPT_DELAY_MS = 2000,
};

hf_error *hf_launch_find(const char *program, hf_buffer *path, hf_launch_result *result_out)
{
    hf_buffer candidate = {0};
    bool found = hf_program_search(program, true, &candidate);
    bool exhausted = candidate.failed;
    if (found)
        hf_path_absolute(hf_buffer_text(&candidate), path);
    hf_buffer_deinit(&candidate);

    if (found && !exhausted && !path->failed)
        return NULL;
    *result_out = (hf_launch_result){.status = HF_STATUS_NOT_FOUND};
    if (exhausted || path->failed)
        return &hf_out_of_memory;
    return hf_error_create(HF_ERROR_SYSTEM, "%s: no such program%s", program,
                           strpbrk(program, "\\/:") ? "" : " on PATH");
}

/* Until when Ctrl-C is meant for the program, in the milliseconds of GetTickCount64. */
static volatile ULONGLONG interrupts_are_theirs_until;

/* It is kept, since a handler may still run when the program has ended. */
static hf_buffer stopping_path;

/* The console sends Ctrl-C and Ctrl-Break to the program as well, which decides what they mean. Ignoring them with a
 * null handler would not do: the program would inherit that. */
static BOOL WINAPI leave_to_program(DWORD event)
{
    if (event != CTRL_C_EVENT && event != CTRL_BREAK_EVENT)
        return FALSE;
    if (interrupts_are_theirs_until == UINT64_MAX)
        hf_path_claim(hf_buffer_text(&stopping_path));
    return GetTickCount64() < interrupts_are_theirs_until;
}

static HANDLE inheritable_standard_handle(DWORD which)
{
    HANDLE handle = GetStdHandle(which);
    SetHandleInformation(handle, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT);
    return handle;
}

static bool create_suspended(const char *executable, const char *line, PROCESS_INFORMATION *process_out)
{
    STARTUPINFOW startup = {
        .cb = sizeof startup,
        .dwFlags = STARTF_USESTDHANDLES,
        .hStdInput = inheritable_standard_handle(STD_INPUT_HANDLE),
        .hStdOutput = inheritable_standard_handle(STD_OUTPUT_HANDLE),
        .hStdError = inheritable_standard_handle(STD_ERROR_HANDLE),
    };
    return hf_process_create(executable, line, CREATE_SUSPENDED, &startup, process_out);
}

static bool limit_job(HANDLE job, DWORD flags)
{
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits = {.BasicLimitInformation.LimitFlags =
                                                       flags | JOB_OBJECT_LIMIT_BREAKAWAY_OK};
    return SetInformationJobObject(job, JobObjectExtendedLimitInformation, &limits, sizeof limits);
}

/* A job for the program and its children. Whoever kills us means to kill them, and the system then does. */
static HANDLE create_job(HANDLE process)
{
    HANDLE job = CreateJobObjectW(NULL, NULL);
    if (job && limit_job(job, JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE))
        AssignProcessToJobObject(job, process);
    return job;
}

/* Children that the program has left running run on. */
static void release_job(HANDLE job)
{
    if (!job)
        return;
    limit_job(job, 0);
    CloseHandle(job);
}

static void resume(const hf_launch *launch, const PROCESS_INFORMATION *process, HANDLE job)
{
    if (!launch->cpu) {
        ResumeThread(process->hThread);
        return;
    }
    hf_error *error = hf_cpu_sampler_run(process, job, hf_environment(HF_VARIABLE_FILE));
    if (error)
        hf_notice("%s; CPU time is no longer sampled", error->message);
    hf_error_destroy(error);
}

static int run_to_end(const hf_launch *launch, const PROCESS_INFORMATION *process)
{
    HANDLE job = create_job(process->hProcess);
    hf_buffer_printf(&stopping_path, "%s/" HF_STOPPING_FILE, launch->scratch);
    hf_buffer_text(&stopping_path);
    interrupts_are_theirs_until = UINT64_MAX;
    SetConsoleCtrlHandler(leave_to_program, TRUE);
    resume(launch, process, job);
    WaitForSingleObject(process->hProcess, INFINITE);
    /* The key that ended the program may not have reached us yet. */
    interrupts_are_theirs_until = GetTickCount64() + INTERRUPT_DELAY_MS;

    DWORD status = HF_STATUS_CANNOT_RUN;
    GetExitCodeProcess(process->hProcess, &status);
    CloseHandle(process->hThread);
    CloseHandle(process->hProcess);
    release_job(job);
    return (int)status;
}

typedef struct {
    hf_buffer path;
    hf_buffer executable;
    hf_buffer line;
} launch_texts;

static hf_error *run(const hf_launch *launch, launch_texts *texts, hf_launch_result *result_out)
{
    HF_TRY(hf_launch_find(launch->arguments[0], &texts->path, result_out));
    *result_out = (hf_launch_result){.status = HF_STATUS_CANNOT_RUN};
    HF_TRY(hf_command_line_compose(hf_buffer_text(&texts->path), launch->arguments, &texts->executable, &texts->line));

    PROCESS_INFORMATION process;
    if (!create_suspended(hf_buffer_text(&texts->executable), hf_buffer_text(&texts->line), &process))
        return hf_windows_error(launch->arguments[0], "cannot run it");
    result_out->status = run_to_end(launch, &process);
    return NULL;
}

hf_error *hf_launch_run(const hf_launch *launch, hf_launch_result *result_out)
{
    if (launch->cpu && hf_recorder_switch(HF_VARIABLE_STANDBY))
        return hf_error_create(HF_ERROR_USAGE, "on Windows, CPU time is sampled from outside and cannot stand by");
    launch_texts texts = {0};
    hf_error *error = run(launch, &texts, result_out);
    hf_buffer_deinit(&texts.path);
    hf_buffer_deinit(&texts.executable);
    hf_buffer_deinit(&texts.line);
    return error;
}

/* Windows has no fork. A program that is left running describes itself, and its reader warns that it has no end. */
uint64_t hf_launch_find_survivor(const hf_launch *launch, hf_executable_test *is_wanted, const void *context)
{
    (void)launch;
    (void)is_wanted;
    (void)context;
    return 0;
}

void hf_launch_await_copies(const hf_launch *launch)
{
    (void)launch;
}

uint64_t hf_launch_find_program(uint64_t pid)
{
    return pid;
}

const char *hf_launch_explain_silence(const char *path)
{
    (void)path;
    return "on Windows a program must be linked with the recorder; add the line (libraries holdfast) to its dune file, "
           "or "
           "give ocamlfind -package holdfast";
}

/* Windows has no signals: the exit status says it all. */
void hf_launch_repeat_signal(const hf_launch_result *result)
{
    (void)result;
}

hf_error *hf_open_browser(const char *url)
{
    const char *browser = hf_environment("BROWSER");
    bool chosen = browser && *browser;
    wchar_t *wide_url = hf_widen(url, strlen(url));
    if (!wide_url)
        return &hf_out_of_memory;

    SHELLEXECUTEINFOW request = {
        .cbSize = sizeof request,
        .fMask = SEE_MASK_FLAG_NO_UI | SEE_MASK_NOASYNC,
        .lpFile = chosen ? _wgetenv(L"BROWSER") : wide_url,
        .lpParameters = chosen ? wide_url : NULL,
        .nShow = SW_SHOWNORMAL,
    };
    bool started = ShellExecuteExW(&request);
    hf_free_keeping_error(wide_url);
    if (started)
        return NULL;
    return chosen ? hf_windows_error(browser, "cannot start a browser with it")
                  : hf_windows_error(url, "cannot show it in the default browser");
}
