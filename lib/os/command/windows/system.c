#include "os/command/draft.h"

#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#include "base/memory.h"
#include "os/windows/wide.h"
#include "os/windows/win32.h"

#include <bcrypt.h>
#include <shellapi.h>

/* While the mark stands, the system removes the file with its last handle. */
static const char *mark_for_deletion(hf_file *file, bool marked)
{
    FILE_DISPOSITION_INFO mark = {marked};
    bool is_set = SetFileInformationByHandle((HANDLE)file->handle.number, FileDispositionInfo, &mark, sizeof mark);
    return is_set ? NULL : hf_windows_cause();
}

const char *hf_draft_guard(hf_file *file)
{
    /* The system then keeps the bytes in memory for as long as it can. */
    FILE_BASIC_INFO temporary = {.FileAttributes = FILE_ATTRIBUTE_TEMPORARY};
    if (file->target.length == 0)
        SetFileInformationByHandle((HANDLE)file->handle.number, FileBasicInfo, &temporary, sizeof temporary);
    return mark_for_deletion(file, true);
}

const char *hf_draft_keep(hf_file *file)
{
    bool is_safe = file->is_cached || FlushFileBuffers((HANDLE)file->handle.number);
    return is_safe ? mark_for_deletion(file, false) : hf_windows_cause();
}

/* Escapes are turned on at each call, as a program run meanwhile may have turned them off. They stay on: shells set
 * their own mode before each prompt. A console from before Windows 10 refuses, and is given plain text. */
unsigned hf_terminal_columns(hf_stream stream)
{
    HANDLE console = (HANDLE)hf_standard_handle(stream).number;
    CONSOLE_SCREEN_BUFFER_INFO screen;
    DWORD mode;
    if (!GetConsoleMode(console, &mode) || !GetConsoleScreenBufferInfo(console, &screen) ||
        !SetConsoleMode(console, mode | ENABLE_PROCESSED_OUTPUT | ENABLE_VIRTUAL_TERMINAL_PROCESSING))
        return 0;
    return (unsigned)(screen.srWindow.Right - screen.srWindow.Left + 1);
}

/* For the arguments, without which nothing can be done. */
static void *require_memory(void *memory)
{
    static const char message[] = "holdfast: out of memory\n";
    if (!memory) {
        hf_error_destroy(hf_stream_write(HF_STDERR, message, sizeof message - 1));
        exit(1);
    }
    return memory;
}

void hf_os_start(int *argument_count, char ***arguments)
{
    wchar_t **wide = require_memory(CommandLineToArgvW(GetCommandLineW(), argument_count));
    *arguments = require_memory(hf_array_new(char *, (size_t)*argument_count + 1));
    for (int index = 0; index < *argument_count; index++)
        (*arguments)[index] = require_memory(hf_narrow(wide[index]));
    LocalFree(wide);
}

hf_error *hf_random_bytes(void *bytes, size_t length)
{
    if (length > MAXDWORD || BCryptGenRandom(NULL, bytes, (ULONG)length, BCRYPT_USE_SYSTEM_PREFERRED_RNG) != 0)
        return hf_error_create(HF_ERROR_SYSTEM, "the system gave no random bytes");
    return NULL;
}
