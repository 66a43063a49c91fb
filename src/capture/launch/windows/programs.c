#include "capture/launch/windows/programs.h"

#include <string.h>

#include "os/windows/wide.h"

/* Tries the name with each extension that can be run. Leaves the file's path in `candidate`, or its length as it was.
 */
static bool complete_name(hf_buffer *candidate, const char *program)
{
    static const char *const extensions[] = {"", ".com", ".exe", ".bat", ".cmd"};
    size_t directory_length = candidate->length;
    const char *last_dot = strrchr(program, '.');
    bool has_extension = last_dot && !strpbrk(last_dot, "\\/");
    for (size_t index = has_extension ? 0 : 1; index < HF_COUNT(extensions); index++) {
        hf_buffer_printf(candidate, "%s%s", program, extensions[index]);
        if (hf_path_kind_of(hf_buffer_text(candidate)) == HF_PATH_FILE)
            return true;
        candidate->length = directory_length;
    }
    return false;
}

bool hf_program_search(const char *program, bool looks_here, hf_buffer *candidate)
{
    if (strpbrk(program, "\\/:"))
        return complete_name(candidate, program);
    if (looks_here && NeedCurrentDirectoryForExePathW(L"program") && complete_name(candidate, program))
        return true;

    for (const char *entry = hf_environment("PATH"); entry && *entry; entry += *entry == ';') {
        candidate->length = 0;
        for (bool quoted = false; *entry && (quoted || *entry != ';'); entry++) {
            quoted ^= *entry == '"';
            hf_buffer_append(candidate, entry, *entry != '"');
        }
        hf_buffer_u8(candidate, '\\');
        if (candidate->length > 1 && complete_name(candidate, program))
            return true;
    }
    return false;
}

bool hf_process_create(const char *executable, const char *line, DWORD flags, STARTUPINFOW *startup,
                       PROCESS_INFORMATION *process_out)
{
    /* The program sees this path as its own, so it gets the long form only if it must. */
    size_t length = strlen(executable);
    wchar_t *wide_executable = length < MAX_PATH ? hf_widen(executable, length) : hf_widen_path(executable);
    wchar_t *wide_line = wide_executable ? hf_widen(line, strlen(line)) : NULL;
    bool created = wide_line && CreateProcessW(wide_executable, wide_line, NULL, NULL, TRUE, flags, NULL, NULL, startup,
                                               process_out);
    hf_free_keeping_error(wide_executable);
    hf_free_keeping_error(wide_line);
    return created;
}
