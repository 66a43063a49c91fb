/* Loads the DLL that the argument names, prints where it lies, and calls its function `run`. */
#include <stdio.h>
#include <windows.h>

int wmain(int count, wchar_t **arguments)
{
    HMODULE library = count == 2 ? LoadLibraryW(arguments[1]) : NULL;
    if (!library)
        return 1;
    printf("%p\n", (void *)library);
    fflush(stdout);
    return (int)GetProcAddress(library, "run")();
}
