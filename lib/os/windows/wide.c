#include "os/windows/wide.h"

#include <string.h>
#include <wchar.h>
#include <windows.h>

#include "base/memory.h"
#include "base/utf8.h"

static const wchar_t verbatim_prefix[] = L"\\\\?\\";
static const wchar_t verbatim_share_prefix[] = L"\\\\?\\UNC\\";
static const wchar_t device_prefix[] = L"\\\\.\\";
static const wchar_t share_prefix[] = L"\\\\";

static bool starts_with(const wchar_t *text, const wchar_t *prefix)
{
    return wcsncmp(text, prefix, wcslen(prefix)) == 0;
}

void hf_buffer_append_wide(hf_buffer *buffer, const wchar_t *wide, size_t length)
{
    for (size_t index = 0; index < length; index++) {
        uint32_t character = wide[index];
        if (index + 1 < length && IS_HIGH_SURROGATE(wide[index]) && IS_LOW_SURROGATE(wide[index + 1]))
            character = 0x10000 + ((character - 0xD800) << 10) + (wide[++index] - 0xDC00U);
        char bytes[4];
        hf_buffer_append(buffer, bytes, hf_utf8_encode(character, bytes));
    }
}

char *hf_narrow(const wchar_t *wide)
{
    hf_buffer text = {0};
    hf_buffer_append_wide(&text, wide, wcslen(wide));
    hf_buffer_u8(&text, 0);
    if (text.failed)
        hf_buffer_deinit(&text);
    return (char *)text.bytes;
}

/* Unlike hf_utf8_decode, accepts a surrogate, and takes one byte at least. */
static size_t decode(const uint8_t *bytes, size_t length, uint32_t *character_out)
{
    size_t taken = hf_utf8_decode((const char *)bytes, length, character_out);
    if (taken)
        return taken;
    if (length >= 3 && bytes[0] == 0xED && (bytes[1] & 0xC0) == 0x80 && (bytes[2] & 0xC0) == 0x80) {
        *character_out = 0xD000U | (bytes[1] & 0x3FU) << 6 | (bytes[2] & 0x3FU);
        return 3;
    }
    *character_out = 0xFFFD;
    return 1;
}

wchar_t *hf_widen(const char *text, size_t length)
{
    wchar_t *wide = hf_array_new(wchar_t, length + 1);
    if (!wide) {
        SetLastError(ERROR_NOT_ENOUGH_MEMORY);
        return NULL;
    }
    wchar_t *next = wide;
    for (size_t done = 0; done < length;) {
        uint32_t character;
        done += decode((const uint8_t *)text + done, length - done, &character);
        if (character >= 0x10000) {
            *next++ = (wchar_t)(0xD800 + ((character - 0x10000) >> 10));
            character = 0xDC00 + (character & 0x3FF);
        }
        *next++ = (wchar_t)character;
    }
    return wide;
}

static void replace_prefix(wchar_t *text, size_t old_length, const wchar_t *prefix)
{
    wmemmove(text + wcslen(prefix), text + old_length, wcslen(text + old_length) + 1);
    wmemcpy(text, prefix, wcslen(prefix));
}

static wchar_t *verbatim_path(const wchar_t *path)
{
    DWORD capacity = GetFullPathNameW(path, 0, NULL, NULL);
    if (capacity == 0) {
        SetLastError(ERROR_PATH_NOT_FOUND);
        return NULL;
    }
    wchar_t *full = hf_array_new(wchar_t, capacity + HF_COUNT(verbatim_share_prefix));
    if (!full) {
        SetLastError(ERROR_NOT_ENOUGH_MEMORY);
        return NULL;
    }
    GetFullPathNameW(path, capacity, full, NULL);
    if (starts_with(full, verbatim_prefix) || starts_with(full, device_prefix))
        return full;
    if (starts_with(full, share_prefix))
        replace_prefix(full, wcslen(share_prefix), verbatim_share_prefix);
    else
        replace_prefix(full, 0, verbatim_prefix);
    return full;
}

wchar_t *hf_widen_path(const char *path)
{
    wchar_t *wide = hf_widen(path, strlen(path));
    if (!wide || starts_with(wide, verbatim_prefix))
        return wide;
    wchar_t *verbatim = verbatim_path(wide);
    hf_free_keeping_error(wide);
    return verbatim;
}

void hf_buffer_append_wide_path(hf_buffer *buffer, const wchar_t *path)
{
    if (starts_with(path, verbatim_share_prefix)) {
        hf_buffer_append_text(buffer, "\\\\");
        path += wcslen(verbatim_share_prefix);
    } else if (starts_with(path, verbatim_prefix) && path[4] && path[5] == L':') {
        path += wcslen(verbatim_prefix);
    }
    hf_buffer_append_wide(buffer, path, wcslen(path));
}

void hf_free_keeping_error(void *memory)
{
    DWORD error = GetLastError();
    hf_free(memory);
    SetLastError(error);
}
