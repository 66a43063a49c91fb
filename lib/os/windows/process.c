#include "os/thread.h"
#include "os/windows/win32.h"

#include <malloc.h>
#include <process.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#include "base/memory.h"
#include "os/windows/wide.h"

/* Version 2 is in kernel32, so that the program links with no further library. */
#undef PSAPI_VERSION
#define PSAPI_VERSION 2
#include <psapi.h>
#include <tlhelp32.h>

enum {
    LONGEST_PATH = 32768
};

static SRWLOCK lock = SRWLOCK_INIT;

uint64_t hf_monotonic_ns(void)
{
    LARGE_INTEGER now;
    LARGE_INTEGER frequency;
    QueryPerformanceCounter(&now);
    QueryPerformanceFrequency(&frequency);
    uint64_t ticks = (uint64_t)now.QuadPart;
    uint64_t per_second = (uint64_t)frequency.QuadPart;
    return ticks / per_second * 1000000000 + ticks % per_second * 1000000000 / per_second;
}

uint64_t hf_unix_ns(void)
{
    const uint64_t ticks_from_1601_to_1970 = 116444736000000000;
    const uint64_t ns_per_tick = 100;
    FILETIME now;
    GetSystemTimeAsFileTime(&now);
    return (((uint64_t)now.dwHighDateTime << 32 | now.dwLowDateTime) - ticks_from_1601_to_1970) * ns_per_tick;
}

uint64_t hf_process_cpu_ns(void)
{
    const uint64_t ns_per_tick = 100;
    FILETIME times[4] = {0};
    GetProcessTimes(GetCurrentProcess(), &times[0], &times[1], &times[2], &times[3]);
    uint64_t high = (uint64_t)times[2].dwHighDateTime + times[3].dwHighDateTime;
    return ((high << 32) + times[2].dwLowDateTime + times[3].dwLowDateTime) * ns_per_tick;
}

void hf_sleep_ms(unsigned milliseconds)
{
    Sleep(milliseconds);
}

void hf_yield_processor(void)
{
    SwitchToThread();
}

uint64_t hf_process_id(void)
{
    return GetCurrentProcessId();
}

uint64_t hf_parent_process_id(void)
{
    hf_program_errors saved = hf_program_errors_save();
    HANDLE processes = CreateToolhelp32Snapshot(TH32CS_SNAPPROCESS, 0);
    PROCESSENTRY32W entry = {.dwSize = sizeof entry};
    bool listed = processes != INVALID_HANDLE_VALUE && Process32FirstW(processes, &entry);
    while (listed && entry.th32ProcessID != GetCurrentProcessId())
        listed = Process32NextW(processes, &entry);
    CloseHandle(processes);
    hf_program_errors_restore(saved);
    return listed ? entry.th32ParentProcessID : 0;
}

bool hf_module_path(HMODULE module, hf_buffer *path)
{
    wchar_t *wide = hf_array_new(wchar_t, LONGEST_PATH);
    bool found = wide && GetModuleFileNameW(module, wide, LONGEST_PATH) != 0;
    if (found)
        hf_buffer_append_wide_path(path, wide);
    hf_free(wide);
    return found && !path->failed;
}

hf_identity hf_own_identity(void)
{
    static hf_buffer executable;
    static hf_buffer command_line;
    static hf_buffer host;
    hf_program_errors saved = hf_program_errors_save();
    if (command_line.length == 0) {
        hf_module_path(NULL, &executable);
        hf_buffer_append_wide(&command_line, GetCommandLineW(), wcslen(GetCommandLineW()));
        wchar_t name[256];
        DWORD length = HF_COUNT(name);
        if (GetComputerNameExW(ComputerNameDnsHostname, name, &length))
            hf_buffer_append_wide(&host, name, length);
    }
    hf_identity identity = {hf_buffer_text(&executable), hf_buffer_text(&command_line), hf_buffer_text(&host)};
    hf_program_errors_restore(saved);
    return identity;
}

hf_system_memory hf_platform_system_memory(void)
{
    hf_program_errors saved = hf_program_errors_save();
    PROCESS_MEMORY_COUNTERS counters;
    bool known = GetProcessMemoryInfo(GetCurrentProcess(), &counters, sizeof counters);
    hf_program_errors_restore(saved);
    return known ? (hf_system_memory){counters.WorkingSetSize, counters.PeakWorkingSetSize} : (hf_system_memory){0};
}

/* NOLINTNEXTLINE(readability-non-const-parameter): other systems write to it. */
bool hf_platform_resident_in(uintptr_t start, uintptr_t end, uint64_t *bytes_out)
{
    (void)start;
    (void)end;
    (void)bytes_out;
    return false;
}

void hf_platform_find_allocator(void)
{
}

hf_allocator_memory hf_platform_allocator_memory(void)
{
    return (hf_allocator_memory){0};
}

bool hf_platform_has_main_thread_exited(void)
{
    return false;
}

uint64_t hf_process_limit(hf_resource limit)
{
    (void)limit;
    return UINT64_MAX;
}

bool hf_platform_is_mapped(uintptr_t address)
{
    hf_program_errors saved = hf_program_errors_save();
    MEMORY_BASIC_INFORMATION pages;
    bool is_mapped = VirtualQuery((void *)address, &pages, sizeof pages) && pages.State == MEM_COMMIT;
    hf_program_errors_restore(saved);
    return is_mapped;
}

size_t hf_malloc_block_bytes(uintptr_t address)
{
    size_t bytes = _msize((void *)address);
    return bytes == (size_t)-1 ? 0 : bytes;
}

/* The copy is never freed: a process asks for a handful. */
const char *hf_environment(const char *name)
{
    hf_program_errors saved = hf_program_errors_save();
    wchar_t *wide_name = hf_widen(name, strlen(name));
    DWORD capacity = wide_name ? GetEnvironmentVariableW(wide_name, NULL, 0) : 0;
    wchar_t *value = capacity ? hf_array_new(wchar_t, capacity) : NULL;
    char *copy = value && GetEnvironmentVariableW(wide_name, value, capacity) < capacity ? hf_narrow(value) : NULL;
    hf_free(value);
    hf_free(wide_name);
    hf_program_errors_restore(saved);
    return copy;
}

/* For the system, the C library and child processes alike. An empty value removes the variable. */
bool hf_environment_set(const char *name, const char *value)
{
    hf_program_errors saved = hf_program_errors_save();
    wchar_t *wide_name = hf_widen(name, strlen(name));
    wchar_t *wide_value = hf_widen(value, value ? strlen(value) : 0);
    bool succeeded = wide_name && wide_value && _wputenv_s(wide_name, wide_value) == 0;
    hf_free(wide_name);
    hf_free(wide_value);
    hf_program_errors_restore(saved);
    return succeeded;
}

void hf_platform_lock(void)
{
    AcquireSRWLockExclusive(&lock);
}

void hf_platform_unlock(void)
{
    ReleaseSRWLockExclusive(&lock);
}

typedef struct {
    void (*tick)(void);
    DWORD milliseconds;
} ticker;

static unsigned __stdcall run_ticker(void *argument)
{
    const ticker *own = argument;
    for (;;) {
        hf_sleep_ms(own->milliseconds);
        own->tick();
    }
    return 0;
}

static bool start_ticker(ticker wanted)
{
    ticker *own = hf_new(ticker);
    if (!own)
        return false;
    *own = wanted;
    uintptr_t thread = _beginthreadex(NULL, 0, run_ticker, own, 0, NULL);
    if (thread)
        CloseHandle((HANDLE)thread);
    else
        hf_free(own);
    return thread != 0;
}

bool hf_platform_start_ticker(void (*tick)(void), unsigned milliseconds)
{
    hf_program_errors saved = hf_program_errors_save();
    bool started = start_ticker((ticker){tick, milliseconds});
    hf_program_errors_restore(saved);
    return started;
}

static unsigned __stdcall run_once(void *work)
{
    ((hf_function)(uintptr_t)work)();
    return 0;
}

bool hf_platform_start_thread(void (*work)(void))
{
    hf_program_errors saved = hf_program_errors_save();
    uintptr_t thread = _beginthreadex(NULL, 0, run_once, (void *)(uintptr_t)work, 0, NULL);
    if (thread)
        CloseHandle((HANDLE)thread);
    hf_program_errors_restore(saved);
    return thread != 0;
}

static void (*volatile console_work)(void);

static BOOL WINAPI on_console_event(DWORD event)
{
    if (event == CTRL_C_EVENT || event == CTRL_BREAK_EVENT)
        console_work();
    return FALSE;
}

void hf_platform_on_console_stop(void (*work)(void))
{
    hf_program_errors saved = hf_program_errors_save();
    bool is_first = !console_work;
    console_work = work;
    if (is_first)
        SetConsoleCtrlHandler(on_console_event, TRUE);
    hf_program_errors_restore(saved);
}

void hf_platform_on_fork(void (*in_child)(void))
{
    (void)in_child;
}

uint64_t hf_platform_fork_count(void)
{
    return 0;
}

void *hf_platform_shared_memory(size_t bytes)
{
    hf_program_errors saved = hf_program_errors_save();
    void *memory = hf_allocate(1, bytes);
    hf_program_errors_restore(saved);
    return memory;
}

void hf_platform_free_shared_memory(void *memory, size_t bytes)
{
    (void)bytes;
    hf_free(memory);
}

hf_function hf_platform_find_function(const char *name)
{
    hf_program_errors saved = hf_program_errors_save();
    hf_function function = (hf_function)GetProcAddress(GetModuleHandleW(NULL), name);
    hf_program_errors_restore(saved);
    return function;
}

bool hf_platform_patch_code(hf_function function, const void *bytes, size_t length)
{
    hf_program_errors saved = hf_program_errors_save();
    void *code = (void *)(uintptr_t)function;
    DWORD protection;
    /* Other threads may be running in the same page, so it stays executable throughout. */
    bool writable = VirtualProtect(code, length, PAGE_EXECUTE_READWRITE, &protection);
    if (writable) {
        memcpy(code, bytes, length);
        VirtualProtect(code, length, protection, &protection);
        FlushInstructionCache(GetCurrentProcess(), code, length);
    }
    hf_program_errors_restore(saved);
    return writable;
}

/* The COFF table names more than the loader can. */
const char *hf_platform_function_name(uintptr_t address)
{
    (void)address;
    return NULL;
}
