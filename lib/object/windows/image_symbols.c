#include "object/windows/image_symbols.h"

#include "object/pe_file.h"
#include "os/windows/win32.h"

/* Version 2 is in kernel32, so that the program links with no further library. */
#undef PSAPI_VERSION
#define PSAPI_VERSION 2
#include <psapi.h>

enum {
    MOST_MODULES = 1024
};

hf_error *hf_symbols_add_image_file(hf_symbols *symbols, const char *path, uintptr_t base, hf_image_reader *reader)
{
    size_t length;
    const void *bytes = hf_path_map(path, &length);
    if (!bytes)
        return NULL;
    hf_error *error = reader(bytes, length, base, symbols);
    hf_path_unmap(bytes, length);
    if (error && error->kind == HF_ERROR_MEMORY)
        return error;
    hf_error_destroy(error);
    return NULL;
}

static hf_error *add_module(HMODULE module, hf_symbols *symbols, hf_image_reader *reader)
{
    hf_buffer path = {0};
    hf_error *error = NULL;
    if (hf_module_path(module, &path))
        error = hf_symbols_add_image_file(symbols, hf_buffer_text(&path), (uintptr_t)module, reader);
    hf_buffer_deinit(&path);
    return error;
}

/* OCaml code and C stubs lie in the executable, in the module that holds the recorder, or in a DLL made by flexlink. */
static bool belongs_to_program(HMODULE module)
{
    static const char inside = 0;
    MEMORY_BASIC_INFORMATION ours = {0};
    VirtualQuery(&inside, &ours, sizeof ours);
    return module == GetModuleHandleW(NULL) || module == ours.AllocationBase || GetProcAddress(module, "symtbl");
}

hf_error *hf_symbols_read_own_images(hf_symbols *symbols, hf_image_reader *reader)
{
    HMODULE modules[MOST_MODULES] = {GetModuleHandleW(NULL)};
    DWORD bytes = 0;
    if (!EnumProcessModules(GetCurrentProcess(), modules, sizeof modules, &bytes))
        bytes = sizeof modules[0];
    for (size_t index = 0; index < HF_MIN(bytes / sizeof modules[0], HF_COUNT(modules)); index++) {
        if (belongs_to_program(modules[index]))
            HF_TRY(add_module(modules[index], symbols, reader));
    }
    return hf_symbols_sort(symbols);
}

hf_error *hf_symbols_load_own(hf_symbols *symbols)
{
    return hf_symbols_read_own_images(symbols, hf_coff_add_symbols);
}
