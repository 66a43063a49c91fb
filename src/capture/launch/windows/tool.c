#include "capture/launch/launch.h"

#include "capture/launch/windows/command_line.h"
#include "capture/launch/windows/programs.h"

static bool start(const char *executable, const char *line, HANDLE output, PROCESS_INFORMATION *process_out)
{
    STARTUPINFOW startup = {
        .cb = sizeof startup,
        .dwFlags = STARTF_USESTDHANDLES,
        .hStdOutput = output,
        .hStdError = GetStdHandle(STD_ERROR_HANDLE),
    };
    SetHandleInformation(startup.hStdError, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT);
    SetHandleInformation(output, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT);
    return hf_process_create(executable, line, 0, &startup, process_out);
}

static hf_error *run(const char *executable, const char *line, hf_buffer *output)
{
    HANDLE reading;
    HANDLE writing;
    if (!CreatePipe(&reading, &writing, NULL, 0))
        return hf_windows_error(executable, "cannot run it");
    PROCESS_INFORMATION process;
    hf_error *error = start(executable, line, writing, &process) ? NULL : hf_windows_error(executable, "cannot run it");
    CloseHandle(writing);
    if (!error)
        hf_handle_read_rest(&(hf_handle){.number = (intptr_t)reading}, output);
    CloseHandle(reading);
    HF_TRY(error);

    DWORD status = 1;
    WaitForSingleObject(process.hProcess, INFINITE);
    GetExitCodeProcess(process.hProcess, &status);
    CloseHandle(process.hThread);
    CloseHandle(process.hProcess);
    HF_TRY(hf_buffer_error(output));
    return status == 0 ? NULL : hf_error_create(HF_ERROR_SYSTEM, "%s failed", executable);
}

/* Nothing is preloaded here, so our variables mean nothing to a helper. */
hf_error *hf_tool_run(char *const *arguments, hf_buffer *output)
{
    hf_buffer path = {0};
    hf_buffer executable = {0};
    hf_buffer line = {0};
    hf_error *error = hf_program_search(arguments[0], false, &path)
                          ? hf_command_line_compose(hf_buffer_text(&path), arguments, &executable, &line)
                          : hf_error_create(HF_ERROR_ABSENT, "%s is not on PATH", arguments[0]);
    if (!error)
        error = run(hf_buffer_text(&executable), hf_buffer_text(&line), output);
    hf_buffer_deinit(&path);
    hf_buffer_deinit(&executable);
    hf_buffer_deinit(&line);
    return error;
}
