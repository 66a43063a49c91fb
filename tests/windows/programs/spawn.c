/* Runs a program on our own streams, after writing its process id to standard error. */
#include <stdio.h>
#include <windows.h>

int wmain(int count, wchar_t **arguments)
{
    STARTUPINFOW startup = {.cb = sizeof startup};
    PROCESS_INFORMATION process;
    if (count != 2 || !CreateProcessW(NULL, arguments[1], NULL, NULL, TRUE, 0, NULL, NULL, &startup, &process))
        return 125;
    HANDLE job = CreateJobObjectW(NULL, NULL);
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits = {.BasicLimitInformation.LimitFlags =
                                                       JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE};
    SetInformationJobObject(job, JobObjectExtendedLimitInformation, &limits, sizeof limits);
    AssignProcessToJobObject(job, process.hProcess);
    fprintf(stderr, "%lu\n", process.dwProcessId);
    fflush(stderr);

    DWORD status = 125;
    WaitForSingleObject(process.hProcess, INFINITE);
    GetExitCodeProcess(process.hProcess, &status);
    return (int)status;
}
