/* in_console REPORT READY COMMAND_LINE
 *
 * Runs the command on a console of its own. REPORT gets, in UTF-16, the mode of the console, the exit status and then
 * the screen. Unless READY is "-", Ctrl-C is pressed once a file of that name exists. */
#include <stdio.h>
#include <wchar.h>
#include <windows.h>

enum {
    FAILED = 200
};

static HANDLE start(wchar_t *line, HANDLE console, DWORD flags)
{
    STARTUPINFOW startup = {.cb = sizeof startup, .hStdOutput = console, .hStdError = console};
    startup.dwFlags = console ? STARTF_USESTDHANDLES : 0;
    PROCESS_INFORMATION process;
    if (!CreateProcessW(NULL, line, NULL, NULL, console != NULL, flags, NULL, NULL, &startup, &process))
        ExitProcess(FAILED);
    return process.hProcess;
}

static int wait_for(HANDLE process)
{
    DWORD status = FAILED;
    WaitForSingleObject(process, INFINITE);
    GetExitCodeProcess(process, &status);
    return (int)status;
}

static BOOL WINAPI survive(DWORD event)
{
    (void)event;
    return TRUE;
}

static void press_ctrl_c_when_ready(HANDLE process, const wchar_t *ready)
{
    while (GetFileAttributesW(ready) == INVALID_FILE_ATTRIBUTES) {
        if (WaitForSingleObject(process, 20) != WAIT_TIMEOUT)
            return;
    }
    GenerateConsoleCtrlEvent(CTRL_C_EVENT, 0);
}

static void write_report(HANDLE console, const wchar_t *path, int status)
{
    CONSOLE_SCREEN_BUFFER_INFO screen;
    DWORD mode = 0;
    GetConsoleScreenBufferInfo(console, &screen);
    GetConsoleMode(console, &mode);

    wchar_t line[1024];
    FILE *report = _wfopen(path, L"wb");
    fwrite(line, sizeof line[0], (size_t)wsprintfW(line, L"%u %u\n", mode, status), report);
    for (SHORT row = 0; row <= screen.dwCursorPosition.Y; row++) {
        DWORD count = 0;
        ReadConsoleOutputCharacterW(console, line, (DWORD)screen.dwSize.X, (COORD){0, row}, &count);
        line[count++] = L'\n';
        fwrite(line, sizeof line[0], count, report);
    }
    fclose(report);
}

int wmain(int count, wchar_t **arguments)
{
    if (count != 4)
        return FAILED;
    if (!_wgetenv(L"IN_CONSOLE")) {
        _wputenv(L"IN_CONSOLE=1");
        return wait_for(start(GetCommandLineW(), NULL, CREATE_NO_WINDOW));
    }

    SECURITY_ATTRIBUTES inherited = {sizeof inherited, NULL, TRUE};
    HANDLE console = CreateFileW(L"CONOUT$", GENERIC_READ | GENERIC_WRITE, FILE_SHARE_READ | FILE_SHARE_WRITE,
                                 &inherited, OPEN_EXISTING, 0, NULL);
    SetConsoleCtrlHandler(NULL, FALSE);
    SetConsoleCtrlHandler(survive, TRUE);
    HANDLE process = start(arguments[3], console, 0);
    if (wcscmp(arguments[2], L"-") != 0)
        press_ctrl_c_when_ready(process, arguments[2]);
    write_report(console, arguments[1], wait_for(process));
    return 0;
}
