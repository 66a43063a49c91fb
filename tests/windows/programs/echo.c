/* Prints, in UTF-16 and each followed by a NUL, its command line and its arguments; copies its input to its error
 * stream; and exits with the status in the variable STATUS. */
#include <stdlib.h>
#include <wchar.h>
#include <windows.h>

static void print(const wchar_t *text)
{
    DWORD count;
    WriteFile(GetStdHandle(STD_OUTPUT_HANDLE), text, (DWORD)((wcslen(text) + 1) * sizeof *text), &count, NULL);
}

int wmain(int argument_count, wchar_t **arguments)
{
    print(GetCommandLineW());
    for (int index = 1; index < argument_count; index++)
        print(arguments[index]);

    char bytes[256];
    DWORD count;
    while (ReadFile(GetStdHandle(STD_INPUT_HANDLE), bytes, sizeof bytes, &count, NULL) && count > 0)
        WriteFile(GetStdHandle(STD_ERROR_HANDLE), bytes, count, &count, NULL);

    const wchar_t *status = _wgetenv(L"STATUS");
    return status ? (int)wcstoul(status, NULL, 0) : 0;
}
