#include "os/command/terminal.h"

#include "os/windows/win32.h"

static DWORD found_mode;
static bool has_keys;
static volatile LONG is_taken;

static HANDLE console(hf_stream stream)
{
    return (HANDLE)hf_standard_handle(stream).number;
}

static void write_text(const char *text, size_t length)
{
    hf_error_destroy(hf_stream_write(HF_STDOUT, text, length));
}

void hf_terminal_give_back(void)
{
    if (!InterlockedExchange(&is_taken, false))
        return;
    write_text(HF_TERMINAL_EXIT, sizeof HF_TERMINAL_EXIT - 1);
    if (has_keys)
        SetConsoleMode(console(HF_STDIN), found_mode);
}

/* The system then ends the process as it would have. */
static BOOL WINAPI on_interrupt(DWORD event)
{
    (void)event;
    hf_terminal_give_back();
    return FALSE;
}

static LONG WINAPI on_crash(EXCEPTION_POINTERS *exception)
{
    (void)exception;
    hf_terminal_give_back();
    return EXCEPTION_CONTINUE_SEARCH;
}

bool hf_terminal_take(void)
{
    has_keys = GetConsoleMode(console(HF_STDIN), &found_mode);
    SetConsoleCtrlHandler(on_interrupt, TRUE);
    SetUnhandledExceptionFilter(on_crash);
    InterlockedExchange(&is_taken, true);
    if (has_keys)
        SetConsoleMode(console(HF_STDIN),
                       (found_mode & ~(DWORD)(ENABLE_LINE_INPUT | ENABLE_ECHO_INPUT | ENABLE_VIRTUAL_TERMINAL_INPUT)) |
                           ENABLE_WINDOW_INPUT | ENABLE_PROCESSED_INPUT);
    write_text(HF_TERMINAL_ENTRY, sizeof HF_TERMINAL_ENTRY - 1);
    return has_keys;
}

unsigned hf_terminal_rows(void)
{
    CONSOLE_SCREEN_BUFFER_INFO screen;
    if (!GetConsoleScreenBufferInfo(console(HF_STDOUT), &screen))
        return 24;
    return (unsigned)(screen.srWindow.Bottom - screen.srWindow.Top + 1);
}

int hf_terminal_wait_for_key(unsigned milliseconds)
{
    if (!has_keys) {
        Sleep(milliseconds);
        return HF_KEY_NONE;
    }
    DWORD outcome = WaitForSingleObject(console(HF_STDIN), milliseconds);
    if (outcome == WAIT_TIMEOUT)
        return HF_KEY_NONE;

    INPUT_RECORD record;
    DWORD count = 0;
    if (outcome != WAIT_OBJECT_0 || !ReadConsoleInputW(console(HF_STDIN), &record, 1, &count) || count == 0)
        return HF_KEY_HANG_UP;
    if (record.EventType == WINDOW_BUFFER_SIZE_EVENT)
        return HF_KEY_REDRAW;
    bool is_press = record.EventType == KEY_EVENT && record.Event.KeyEvent.bKeyDown;
    WCHAR character = is_press ? record.Event.KeyEvent.uChar.UnicodeChar : 0;
    return character > 0 && character < 0x80 ? character : HF_KEY_NONE;
}
