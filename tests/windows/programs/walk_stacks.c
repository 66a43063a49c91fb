/* walk_stacks REPORT TRAPS COMMAND_LINE: runs a program as a debugger does, and writes what StackWalk64 finds.
 *
 * TRAPS is a file of offsets in the image, and a thread's stack is taken the first time that it comes to each. Given
 * "-" instead, the stacks of all threads are taken at intervals. The report has the image's base, then a line for each
 * stack, of ADDRESS:STACK_POINTER from the innermost frame. The exit status is the program's. */
#include <stdio.h>
#include <windows.h>

#include <dbghelp.h>

enum {
    PAGE_BYTES = 4096,
    CACHED_PAGES = 1021,
    MOST_THREADS = 256,
    MOST_FRAMES = 4096,
    BREAKPOINT = 0xCC,
};

static struct {
    HANDLE process;
    DWORD64 base;
    BYTE *original; /* the start of the image, without breakpoints */
    DWORD64 original_bytes;
    FILE *report;
    struct {
        DWORD id;
        HANDLE handle;
    } threads[MOST_THREADS];
    size_t thread_count;
    unsigned walk_number;
} target;

/* Each read of another process is slow. A page of a DLL is kept for good, and any other for one walk. */
static const BYTE *byte_at(DWORD64 address)
{
    static struct {
        DWORD64 address;
        unsigned walk_number;
        BOOL is_lasting;
        BYTE bytes[PAGE_BYTES];
    } pages[CACHED_PAGES];
    if (address - target.base < target.original_bytes)
        return target.original + (address - target.base);

    DWORD64 start = address - address % PAGE_BYTES;
    size_t slot = start / PAGE_BYTES % CACHED_PAGES;
    if (pages[slot].address != start || (!pages[slot].is_lasting && pages[slot].walk_number != target.walk_number)) {
        pages[slot].address = 1;
        if (!ReadProcessMemory(target.process, (void *)start, pages[slot].bytes, PAGE_BYTES, NULL))
            return NULL;
        pages[slot].address = start;
        pages[slot].walk_number = target.walk_number;
        pages[slot].is_lasting = SymGetModuleBase64(target.process, start) != 0;
    }
    return pages[slot].bytes + address % PAGE_BYTES;
}

static BOOL CALLBACK read_memory(HANDLE process, DWORD64 address, void *buffer, DWORD length, DWORD *read_out)
{
    (void)process;
    for (DWORD index = 0; index < length; index++) {
        const BYTE *byte = byte_at(address + index);
        if (!byte)
            return FALSE;
        ((BYTE *)buffer)[index] = *byte;
    }
    if (read_out)
        *read_out = length;
    return TRUE;
}

static void walk(HANDLE thread, CONTEXT context)
{
    STACKFRAME64 frame = {.AddrPC = {context.Rip, 0, AddrModeFlat},
                          .AddrFrame = {context.Rbp, 0, AddrModeFlat},
                          .AddrStack = {context.Rsp, 0, AddrModeFlat}};
    target.walk_number++;
    for (int depth = 0; depth < MOST_FRAMES; depth++) {
        if (!StackWalk64(IMAGE_FILE_MACHINE_AMD64, target.process, thread, &frame, &context, read_memory,
                         SymFunctionTableAccess64, SymGetModuleBase64, NULL))
            break;
        fprintf(target.report, "%llx:%llx ", frame.AddrPC.Offset, frame.AddrStack.Offset);
    }
    fprintf(target.report, "\n");
}

static void sample(void)
{
    for (size_t index = 0; index < target.thread_count; index++) {
        HANDLE thread = target.threads[index].handle;
        CONTEXT context = {.ContextFlags = CONTEXT_FULL};
        if (!thread || SuspendThread(thread) == (DWORD)-1)
            continue;
        if (GetThreadContext(thread, &context))
            walk(thread, context);
        ResumeThread(thread);
    }
}

static void set_traps(FILE *traps)
{
    static BYTE trapped[1 << 22];
    static BYTE original[sizeof trapped];
    DWORD64 end = 0;
    ReadProcessMemory(target.process, (void *)target.base, trapped, PAGE_BYTES, NULL);
    IMAGE_NT_HEADERS *headers = (void *)(trapped + ((IMAGE_DOS_HEADER *)trapped)->e_lfanew);
    end = headers->OptionalHeader.BaseOfCode + headers->OptionalHeader.SizeOfCode;
    if (end > sizeof trapped || !ReadProcessMemory(target.process, (void *)target.base, original, end, NULL))
        exit(100);
    memcpy(trapped, original, end);
    for (DWORD64 offset; fscanf(traps, "%llx", &offset) == 1 && offset < end;)
        trapped[offset] = BREAKPOINT;
    WriteProcessMemory(target.process, (void *)(target.base + PAGE_BYTES), trapped + PAGE_BYTES, end - PAGE_BYTES,
                       NULL);
    target.original = original;
    target.original_bytes = end;
}

static HANDLE *handle_of(DWORD id)
{
    size_t index = 0;
    while (index < target.thread_count && target.threads[index].id != id)
        index++;
    if (index == MOST_THREADS)
        exit(101);
    target.thread_count += index == target.thread_count;
    target.threads[index].id = id;
    return &target.threads[index].handle;
}

static void pass_trap(HANDLE thread, DWORD64 address)
{
    CONTEXT context = {.ContextFlags = CONTEXT_FULL};
    GetThreadContext(thread, &context);
    context.Rip = address;
    SetThreadContext(thread, &context);
    WriteProcessMemory(target.process, (void *)address, byte_at(address), 1, NULL);
    walk(thread, context);
}

int wmain(int count, wchar_t **arguments)
{
    STARTUPINFOW start = {.cb = sizeof start};
    PROCESS_INFORMATION started;
    if (count != 4 || !(target.report = _wfopen(arguments[1], L"wb")) ||
        !CreateProcessW(NULL, arguments[3], NULL, NULL, TRUE, DEBUG_ONLY_THIS_PROCESS, NULL, NULL, &start, &started))
        return 102;
    FILE *traps = _wfopen(arguments[2], L"r");
    target.process = started.hProcess;

    for (BOOL has_started = FALSE;;) {
        DEBUG_EVENT event;
        if (!WaitForDebugEvent(&event, traps || !has_started ? INFINITE : 1)) {
            sample();
            continue;
        }
        DWORD verdict = DBG_CONTINUE;
        const EXCEPTION_RECORD *exception = &event.u.Exception.ExceptionRecord;
        if (event.dwDebugEventCode == CREATE_PROCESS_DEBUG_EVENT) {
            target.base = (DWORD64)event.u.CreateProcessInfo.lpBaseOfImage;
            *handle_of(event.dwThreadId) = event.u.CreateProcessInfo.hThread;
            fprintf(target.report, "%llx\n", target.base);
        } else if (event.dwDebugEventCode == CREATE_THREAD_DEBUG_EVENT) {
            *handle_of(event.dwThreadId) = event.u.CreateThread.hThread;
        } else if (event.dwDebugEventCode == EXIT_THREAD_DEBUG_EVENT) {
            *handle_of(event.dwThreadId) = NULL;
        } else if (event.dwDebugEventCode == EXIT_PROCESS_DEBUG_EVENT) {
            fclose(target.report);
            ContinueDebugEvent(event.dwProcessId, event.dwThreadId, verdict);
            return (int)event.u.ExitProcess.dwExitCode;
        } else if (event.dwDebugEventCode != EXCEPTION_DEBUG_EVENT) {
        } else if (exception->ExceptionCode != EXCEPTION_BREAKPOINT) {
            verdict = DBG_EXCEPTION_NOT_HANDLED;
        } else if (has_started) {
            pass_trap(*handle_of(event.dwThreadId), (DWORD64)exception->ExceptionAddress);
        } else {
            /* The loader stops once for a debugger, when all is in place. */
            SymSetOptions(SYMOPT_DEFERRED_LOADS);
            has_started = SymInitialize(target.process, NULL, TRUE);
            if (traps)
                set_traps(traps);
        }
        ContinueDebugEvent(event.dwProcessId, event.dwThreadId, verdict);
    }
}
