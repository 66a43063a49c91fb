#include "os/platform.h"

#include <process.h>
#include <string.h>
#include <wchar.h>

#include "base/map.h"
#include "base/memory.h"
#include "os/windows/program_errors.h"
#include "os/windows/wide.h"
#include "os/windows/win32.h"

/* Version 2 is in kernel32, so that the program links with no further library. */
#undef PSAPI_VERSION
#define PSAPI_VERSION 2
#include <psapi.h>
#include <tlhelp32.h>

static SRWLOCK lock = SRWLOCK_INIT;

uint64_t hf_platform_monotonic_ns(void)
{
    return hf_performance_counter_ns();
}

uint64_t hf_platform_unix_ns(void)
{
    const uint64_t ticks_from_1601_to_1970 = 116444736000000000;
    const uint64_t ns_per_tick = 100;
    FILETIME now;
    GetSystemTimeAsFileTime(&now);
    return (((uint64_t)now.dwHighDateTime << 32 | now.dwLowDateTime) - ticks_from_1601_to_1970) * ns_per_tick;
}

uint64_t hf_platform_unique_number(void)
{
    static uint64_t previous;
    uint64_t time = hf_platform_unix_ns() + hf_platform_monotonic_ns();
    previous = hf_hash_u64(hf_hash_u64(previous + GetCurrentProcessId()) + time);
    return previous | 1;
}

static DWORD parent_process_id(void)
{
    HANDLE processes = CreateToolhelp32Snapshot(TH32CS_SNAPPROCESS, 0);
    if (processes == INVALID_HANDLE_VALUE)
        return 0;
    PROCESSENTRY32W entry = {.dwSize = sizeof entry};
    bool listed = Process32FirstW(processes, &entry);
    while (listed && entry.th32ProcessID != GetCurrentProcessId())
        listed = Process32NextW(processes, &entry);
    CloseHandle(processes);
    return listed ? entry.th32ParentProcessID : 0;
}

void hf_platform_identify(hf_platform_identity *zeroed_identity)
{
    hf_program_errors saved = hf_program_errors_save();
    hf_platform_identity *identity = zeroed_identity;
    identity->pid = GetCurrentProcessId();
    identity->parent_pid = parent_process_id();
    hf_module_path(NULL, &identity->executable);
    hf_buffer_append_wide(&identity->command_line, GetCommandLineW(), wcslen(GetCommandLineW()));

    wchar_t host[256];
    DWORD length = HF_COUNT(host);
    if (GetComputerNameExW(ComputerNameDnsHostname, host, &length))
        hf_buffer_append_wide(&identity->host, host, length);
    hf_program_errors_restore(saved);
}

uint64_t hf_platform_resident_bytes(void)
{
    hf_program_errors saved = hf_program_errors_save();
    PROCESS_MEMORY_COUNTERS counters;
    bool known = GetProcessMemoryInfo(GetCurrentProcess(), &counters, sizeof counters);
    hf_program_errors_restore(saved);
    return known ? counters.WorkingSetSize : 0;
}

uint64_t hf_platform_mapped_file_bytes(void)
{
    return 0;
}

/* The copy is never freed: a process asks for a handful. */
const char *hf_platform_variable(const char *name)
{
    hf_program_errors saved = hf_program_errors_save();
    const char *value = hf_variable_copy(name);
    hf_program_errors_restore(saved);
    return value;
}

void hf_platform_set_variable(const char *name, const char *value)
{
    hf_program_errors saved = hf_program_errors_save();
    hf_variable_set(name, value ? value : "");
    hf_program_errors_restore(saved);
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
        Sleep(own->milliseconds);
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

void hf_platform_on_fork(void (*in_child)(void))
{
    (void)in_child;
}

void *hf_platform_shared_memory(size_t bytes)
{
    hf_program_errors saved = hf_program_errors_save();
    void *memory = hf_allocate(1, bytes);
    hf_program_errors_restore(saved);
    return memory;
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
