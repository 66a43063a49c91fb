#include "capture/launch/windows/command_line.h"

#include <string.h>
#include <wchar.h>

#include "base/memory.h"
#include "os/windows/wide.h"
#include "os/windows/win32.h"

#include <shellapi.h>

/* Whether `text`, whose first word is ignored, splits into exactly these arguments. */
static bool splits_into(const wchar_t *text, char *const *arguments)
{
    int count = 0;
    wchar_t **words = CommandLineToArgvW(text, &count);
    bool same = words != NULL;
    for (int index = 1; same && index < count; index++) {
        char *word = hf_narrow(words[index]);
        same = word && *arguments && strcmp(word, *arguments++) == 0;
        hf_free(word);
    }
    LocalFree(words);
    return same && !*arguments;
}

/* The end of our own command line that holds these arguments, or NULL. Programs disagree on how to split, cmd.exe above
 * all, so only the text that the user typed is sure to mean the same to each. */
static const wchar_t *as_typed(char *const *arguments)
{
    bool quoted = false;
    bool escaped = false;
    const wchar_t *line = GetCommandLineW();
    for (const wchar_t *next = line; *next; next++) {
        /* A text that starts with a blank has an empty first word. */
        if (!quoted && (*next == L' ' || *next == L'\t') && splits_into(next, arguments))
            return next;
        quoted ^= *next == L'"' && !escaped;
        escaped = *next == L'\\' && !escaped;
    }
    return NULL;
}

/* By the C runtime's rules: backslashes are special only before a quote. */
static void append_word(hf_buffer *line, const char *word, const char *needing_quotes)
{
    if (*word && !strpbrk(word, needing_quotes)) {
        hf_buffer_append_text(line, word);
        return;
    }
    hf_buffer_u8(line, '"');
    while (*word) {
        size_t backslashes = strspn(word, "\\");
        char following = word[backslashes];
        hf_buffer_append(line, word, backslashes);
        if (following == '"' || following == '\0')
            hf_buffer_append(line, word, backslashes);
        if (following == '"')
            hf_buffer_u8(line, '\\');
        hf_buffer_append(line, &following, following != '\0');
        word += backslashes + (following != '\0');
    }
    hf_buffer_u8(line, '"');
}

static void compose_for_executable(char *const *arguments, hf_buffer *line)
{
    static const char needing_quotes[] = " \t\n\v\"";
    append_word(line, arguments[0], needing_quotes);
    const wchar_t *typed = arguments[1] ? as_typed(arguments + 1) : NULL;
    if (typed) {
        hf_buffer_append_wide(line, typed, wcslen(typed));
        return;
    }
    for (char *const *argument = arguments + 1; *argument; argument++) {
        hf_buffer_u8(line, ' ');
        append_word(line, *argument, needing_quotes);
    }
}

static hf_error *append_batch_word(hf_buffer *line, const char *path, const char *word)
{
    if (strpbrk(word, "\"%\r\n"))
        return hf_error_create(
            HF_ERROR_USAGE,
            "%s: cmd.exe would alter \"%s\", as a batch file cannot be given a quote, a percent sign "
            "or a line break; run the executable itself",
            path, word);
    append_word(line, word, " \t&|<>^(),;=!");
    return NULL;
}

static hf_error *compose_for_batch_file(const char *path, char *const *arguments, hf_buffer *executable,
                                        hf_buffer *line)
{
    wchar_t system[MAX_PATH];
    UINT length = GetSystemDirectoryW(system, HF_COUNT(system));
    if (length == 0 || length >= HF_COUNT(system))
        return hf_windows_error(path, "cannot find cmd.exe to run it");
    hf_buffer_append_wide(executable, system, length);
    hf_buffer_append_text(executable, "\\cmd.exe");

    hf_buffer_append_text(line, "cmd.exe /d /s /c \"");
    HF_TRY(append_batch_word(line, path, path));
    for (char *const *argument = arguments + 1; *argument; argument++) {
        hf_buffer_u8(line, ' ');
        HF_TRY(append_batch_word(line, path, *argument));
    }
    hf_buffer_u8(line, '"');
    return NULL;
}

hf_error *hf_command_line_compose(const char *path, char *const *arguments, hf_buffer *executable, hf_buffer *line)
{
    const char *extension = strrchr(path, '.');
    if (extension && (_stricmp(extension, ".bat") == 0 || _stricmp(extension, ".cmd") == 0)) {
        HF_TRY(compose_for_batch_file(path, arguments, executable, line));
    } else {
        hf_buffer_append_text(executable, path);
        compose_for_executable(arguments, line);
    }
    HF_TRY(hf_buffer_error(executable));
    return hf_buffer_error(line);
}
