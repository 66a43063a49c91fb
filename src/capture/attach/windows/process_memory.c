#include "capture/attach/process_memory.h"

#include "capture/attach/windows/pe_image.h"
#include "capture/windows/native.h"
#include "os/windows/wide.h"

#include <psapi.h>

enum {
    PAGE_BYTES = 4096,
    BATCH_BYTES = 1 << 20,
    MOST_MODULES = 1024,
    READABLE = PAGE_READONLY | PAGE_READWRITE | PAGE_WRITECOPY | PAGE_EXECUTE_READ | PAGE_EXECUTE_READWRITE |
               PAGE_EXECUTE_WRITECOPY,
};

void hf_process_memory_deinit(hf_process_memory *memory)
{
    if (memory->copy.text)
        VirtualFree((void *)memory->copy.text, 0, MEM_RELEASE);
    if (memory->handle)
        CloseHandle(memory->handle);
    hf_arena_deinit(&memory->glimpses);
    *memory = (hf_process_memory){.pid = memory->pid};
}

/* NULL with GetLastError set. */
static HANDLE handle_of(hf_process_memory *memory)
{
    if (!memory->handle)
        memory->handle = OpenProcess(PROCESS_QUERY_INFORMATION | PROCESS_VM_READ, FALSE, (DWORD)memory->pid);
    return memory->handle;
}

static hf_error *open_process(hf_process_memory *memory)
{
    BOOL is_narrow = FALSE;
    if (handle_of(memory) && IsWow64Process(memory->handle, &is_narrow) && !is_narrow)
        return NULL;
    if (is_narrow)
        return hf_error_create(HF_ERROR_UNRECOGNISED, "it is a 32-bit program, which cannot be read from outside; link "
                                                      "the holdfast library and start it with `holdfast run`");
    if (GetLastError() == ERROR_INVALID_PARAMETER)
        return hf_error_create(HF_ERROR_SYSTEM, "there is no such process");
    return hf_error_create(HF_ERROR_SYSTEM, "cannot read it: %s; run holdfast as the same user, or as an administrator",
                           hf_windows_cause());
}

static const void *glimpse(void *context, uintptr_t address, size_t length)
{
    hf_process_memory *memory = context;
    void *bytes = hf_arena_allocate(&memory->glimpses, 1, length);
    return bytes && ReadProcessMemory(handle_of(memory), (const void *)address, bytes, length, NULL) ? bytes : NULL;
}

hf_address_space hf_process_memory_space(hf_process_memory *memory)
{
    return (hf_address_space){glimpse, memory};
}

/* The walk never looks into a mapped file of data, or into a DLL of the system. */
static bool is_wanted(const hf_image *image, const MEMORY_BASIC_INFORMATION *region, bool with_private)
{
    if (region->State != MEM_COMMIT || !(region->Protect & READABLE) || region->Protect & PAGE_GUARD)
        return false;
    for (size_t index = 0; index < image->loaded.count; index++) {
        if (image->loaded.items[index].start == (uintptr_t)region->AllocationBase)
            return true;
    }
    return with_private && region->Type == MEM_PRIVATE;
}

static hf_error *list_regions(HANDLE process, const hf_image *image, bool with_private, hf_memory_ranges *regions)
{
    MEMORY_BASIC_INFORMATION region;
    for (uintptr_t start = 0; VirtualQueryEx(process, (const void *)start, &region, sizeof region);
         start += region.RegionSize) {
        if (is_wanted(image, &region, with_private))
            HF_TRY(hf_vector_push(regions, (hf_memory_range){start, start + region.RegionSize}));
    }
    return regions->count ? NULL : hf_error_create(HF_ERROR_SYSTEM, "it has ended");
}

/* What cannot be read is left out, so that the walk fails if it needs that. */
static hf_error *copy_region(HANDLE process, hf_memory_range region, hf_image *image)
{
    for (uintptr_t start = region.start, length; start < region.end; start += length) {
        char *bytes = region.bytes + (start - region.start);
        length = HF_MIN(region.end - start, (uintptr_t)BATCH_BYTES);
        bool is_read = ReadProcessMemory(process, (const void *)start, bytes, length, NULL);
        if (!is_read) {
            length = PAGE_BYTES;
            is_read = ReadProcessMemory(process, (const void *)start, bytes, length, NULL);
        }
        if (is_read)
            HF_TRY(hf_image_add_memory(image, (hf_memory_range){start, start + length, bytes}));
    }
    return NULL;
}

static hf_error *copy_regions(hf_process_memory *memory, const hf_memory_ranges *regions, hf_image *image)
{
    size_t length = 0;
    for (size_t index = 0; index < regions->count; index++)
        length += regions->items[index].end - regions->items[index].start;
    char *bytes = VirtualAlloc(NULL, length, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
    if (!bytes)
        return &hf_out_of_memory;
    memory->copy = (hf_slice){bytes, length};
    for (const hf_memory_range *region = regions->items; region < regions->items + regions->count; region++) {
        HF_TRY(copy_region(memory->handle, (hf_memory_range){region->start, region->end, bytes}, image));
        bytes += region->end - region->start;
    }
    return NULL;
}

static hf_error *copy_memory(hf_process_memory *memory, bool with_private, hf_image *image)
{
    image->copied.count = 0;
    hf_process_memory_deinit(memory);
    HF_TRY(open_process(memory));

    /* Reading makes pages resident. */
    PROCESS_MEMORY_COUNTERS counters = {0};
    GetProcessMemoryInfo(memory->handle, &counters, sizeof counters);
    image->resident_bytes = counters.WorkingSetSize;

    hf_memory_ranges regions = {0};
    hf_error *error = list_regions(memory->handle, image, with_private, &regions);
    if (!error)
        error = copy_regions(memory, &regions, image);
    hf_vector_deinit(&regions);
    return error;
}

static bool is_of_windows(const char *path)
{
    const char *windows = hf_environment("SystemRoot");
    return windows && _strnicmp(path, windows, strlen(windows)) == 0 && path[strlen(windows)] == '\\';
}

static hf_error *add_module(HANDLE process, uintptr_t base, hf_image *image)
{
    bool is_executable = image->loaded.count == 0;
    hf_buffer path = {0};
    hf_native_module_path(process, is_executable ? 0 : base, &path);
    const char *text = hf_buffer_text(&path);
    hf_error *error = hf_buffer_error(&path);
    if (!error && (is_executable || !is_of_windows(text)))
        error = hf_image_add_file(image, base, text);
    hf_buffer_deinit(&path);
    return error;
}

static hf_error *describe(HANDLE process, hf_native_process *native, hf_image *image)
{
    if (!hf_native_describe(process, native))
        return hf_error_create(HF_ERROR_SYSTEM, "it has ended");
    const char *line = hf_buffer_text(&native->command_line);
    image->command_line = hf_arena_duplicate(&image->texts, line, strlen(line));
    if (!image->command_line)
        return &hf_out_of_memory;

    HF_TRY(add_module(process, native->base, image));
    HMODULE modules[MOST_MODULES];
    DWORD bytes = 0;
    if (!EnumProcessModules(process, modules, sizeof modules, &bytes))
        return NULL;
    for (size_t index = 0; index < HF_MIN(bytes / sizeof modules[0], HF_COUNT(modules)); index++) {
        if ((uintptr_t)modules[index] != native->base)
            HF_TRY(add_module(process, (uintptr_t)modules[index], image));
    }
    return NULL;
}

hf_error *hf_process_memory_copy_files(hf_process_memory *memory, hf_image *image, hf_symbols *symbols)
{
    HF_TRY(open_process(memory));
    image->pid = (uint64_t)memory->pid;
    hf_native_process native = {0};
    hf_error *error = describe(memory->handle, &native, image);
    hf_buffer_deinit(&native.command_line);
    HF_TRY(error);
    HF_TRY(copy_memory(memory, false, image));
    return hf_image_load_modules(image, symbols);
}

hf_error *hf_process_memory_copy_all(hf_process_memory *memory, hf_image *image)
{
    return copy_memory(memory, true, image);
}
