#include "capture/windows/native.h"

#include "base/memory.h"
#include "object/pe_file.h"
#include "os/windows/wide.h"

#include <psapi.h>
#include <winternl.h>

enum {
    SYSTEM_CALL_STUB_BYTES = 32,
    HEADER_BYTES = 4096,
    LONGEST_PATH = 32768,
};

typedef void (*any_function)(void);

static any_function in_ntdll(const char *name)
{
    return (any_function)GetProcAddress(GetModuleHandleW(L"ntdll.dll"), name);
}

static void read_command_line(HANDLE process, const void *parameters_address, hf_buffer *text)
{
    RTL_USER_PROCESS_PARAMETERS parameters;
    if (!ReadProcessMemory(process, parameters_address, &parameters, sizeof parameters, NULL))
        return;
    UNICODE_STRING line = parameters.CommandLine;
    wchar_t *wide = hf_allocate(line.Length, 1);
    if (wide && ReadProcessMemory(process, line.Buffer, wide, line.Length, NULL))
        hf_buffer_append_wide(text, wide, line.Length / sizeof *wide);
    hf_free(wide);
}

bool hf_native_describe(HANDLE process, hf_native_process *zeroed_description)
{
    typedef NTSTATUS(NTAPI * query_function)(HANDLE, PROCESSINFOCLASS, void *, ULONG, ULONG *);
    query_function query = (query_function)in_ntdll("NtQueryInformationProcess");
    PROCESS_BASIC_INFORMATION basics;
    PEB block;
    if (!query || query(process, ProcessBasicInformation, &basics, sizeof basics, NULL) != 0 ||
        !ReadProcessMemory(process, basics.PebBaseAddress, &block, sizeof block, NULL))
        return false;

    zeroed_description->base = (uintptr_t)block.Reserved3[1];
    zeroed_description->parent_pid = basics.InheritedFromUniqueProcessId;
    read_command_line(process, block.ProcessParameters, &zeroed_description->command_line);
    return true;
}

void hf_native_module_path(HANDLE process, uintptr_t module, hf_buffer *path)
{
    DWORD capacity = LONGEST_PATH;
    wchar_t *wide = hf_array_new(wchar_t, capacity);
    if (wide && (module ? GetModuleFileNameExW(process, (HMODULE)module, wide, capacity) != 0
                        : QueryFullProcessImageNameW(process, 0, wide, &capacity)))
        hf_buffer_append_wide_path(path, wide);
    hf_free(wide);
}

bool hf_native_read_image(HANDLE process, uintptr_t base, hf_pe_image *image_out, size_t *bytes_out)
{
    uint8_t start[HEADER_BYTES];
    if (!ReadProcessMemory(process, (const void *)base, start, sizeof start, NULL))
        return false;
    hf_pe_headers headers;
    hf_error *error = hf_pe_headers_read(hf_cursor_over(start, sizeof start, 0), &headers);
    hf_error_destroy(error);
    if (error || headers.machine != HF_PE_MACHINE_AMD64)
        return false;
    *image_out = (hf_pe_image){base, base + headers.functions_offset, headers.functions_bytes / HF_PE_FUNCTION_BYTES};
    *bytes_out = headers.image_bytes;
    return true;
}

hf_machine hf_native_machine(const CONTEXT *context)
{
    return (hf_machine){
        context->Rip,
        {context->Rax, context->Rcx, context->Rdx, context->Rbx, context->Rsp, context->Rbp, context->Rsi, context->Rdi,
         context->R8, context->R9, context->R10, context->R11, context->R12, context->R13, context->R14, context->R15},
    };
}

HANDLE hf_native_next_thread(HANDLE process, HANDLE previous)
{
    typedef NTSTATUS(NTAPI * next_function)(HANDLE, HANDLE, ACCESS_MASK, ULONG, ULONG, HANDLE *);
    next_function next = (next_function)in_ntdll("NtGetNextThread");
    ACCESS_MASK access = THREAD_SUSPEND_RESUME | THREAD_GET_CONTEXT | THREAD_QUERY_INFORMATION | SYNCHRONIZE;
    HANDLE thread = NULL;
    return next && next(process, previous, access, 0, 0, &thread) == 0 ? thread : NULL;
}

/* ntdll lies at the same address in every process, so our own copy tells where its system calls are. */
hf_native_activity hf_native_activity_at(uintptr_t address)
{
    static struct {
        const char *name;
        hf_native_activity activity;
        uintptr_t stub;
    } calls[] = {
        {"NtWaitForSingleObject", HF_NATIVE_WAITING},
        {"NtWaitForMultipleObjects", HF_NATIVE_WAITING},
        {"NtSignalAndWaitForSingleObject", HF_NATIVE_WAITING},
        {"NtWaitForAlertByThreadId", HF_NATIVE_WAITING},
        {"NtWaitForKeyedEvent", HF_NATIVE_WAITING},
        {"NtWaitForWorkViaWorkerFactory", HF_NATIVE_WAITING},
        {"NtRemoveIoCompletion", HF_NATIVE_WAITING},
        {"NtRemoveIoCompletionEx", HF_NATIVE_WAITING},
        {"NtDelayExecution", HF_NATIVE_WAITING},
        {"NtReadFile", HF_NATIVE_TRANSFERRING},
        {"NtWriteFile", HF_NATIVE_TRANSFERRING},
        {"NtDeviceIoControlFile", HF_NATIVE_TRANSFERRING},
        {"NtFsControlFile", HF_NATIVE_TRANSFERRING},
    };
    for (size_t index = 0; index < HF_COUNT(calls); index++) {
        if (!calls[index].stub)
            calls[index].stub = (uintptr_t)in_ntdll(calls[index].name);
        if (address - calls[index].stub < SYSTEM_CALL_STUB_BYTES)
            return calls[index].activity;
    }
    return HF_NATIVE_RUNNING;
}
