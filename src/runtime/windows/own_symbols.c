#include "runtime/symbols.h"

#include "os/windows/win32.h"
#include "runtime/coff.h"

/* Version 2 is in kernel32, so that the program links with no further library. */
#undef PSAPI_VERSION
#define PSAPI_VERSION 2
#include <psapi.h>

enum {
    MOST_MODULES = 1024
};

/* The loader maps the headers but not the table, which has to be read from the file. */
static bool has_symbol_table(HMODULE module)
{
    const IMAGE_DOS_HEADER *start = (const IMAGE_DOS_HEADER *)module;
    const IMAGE_NT_HEADERS *headers = (const IMAGE_NT_HEADERS *)((const char *)module + start->e_lfanew);
    return headers->FileHeader.NumberOfSymbols > 0;
}

static hf_error *add_from_file(HANDLE file, HMODULE module, hf_symbols *symbols)
{
    LARGE_INTEGER size;
    HANDLE mapping = GetFileSizeEx(file, &size) ? CreateFileMappingW(file, NULL, PAGE_READONLY, 0, 0, NULL) : NULL;
    if (!mapping)
        return NULL;
    const void *bytes = MapViewOfFile(mapping, FILE_MAP_READ, 0, 0, 0);
    CloseHandle(mapping);
    if (!bytes)
        return NULL;
    hf_error *error = hf_coff_add_symbols(bytes, (size_t)size.QuadPart, (uintptr_t)module, symbols);
    UnmapViewOfFile(bytes);
    return error;
}

/* A file that cannot be read counts as stripped. */
static hf_error *add_module(HMODULE module, hf_symbols *symbols)
{
    hf_buffer path = {0};
    HANDLE file = INVALID_HANDLE_VALUE;
    if (has_symbol_table(module) && hf_module_path(module, &path))
        file = hf_handle_open(hf_buffer_text(&path), GENERIC_READ, OPEN_EXISTING, FILE_ATTRIBUTE_NORMAL);
    hf_buffer_deinit(&path);
    if (file == INVALID_HANDLE_VALUE)
        return NULL;

    hf_error *error = add_from_file(file, module, symbols);
    CloseHandle(file);
    if (error && error->kind == HF_ERROR_MEMORY)
        return error;
    hf_error_destroy(error);
    return NULL;
}

/* Besides the executable, only a DLL made by flexlink can hold OCaml code or C stubs. */
static bool belongs_to_program(HMODULE module)
{
    return module == GetModuleHandleW(NULL) || GetProcAddress(module, "symtbl");
}

hf_error *hf_symbols_load_own(hf_symbols *symbols)
{
    HMODULE modules[MOST_MODULES] = {GetModuleHandleW(NULL)};
    DWORD bytes = 0;
    if (!EnumProcessModules(GetCurrentProcess(), modules, sizeof modules, &bytes))
        bytes = sizeof modules[0];
    for (size_t index = 0; index < HF_MIN(bytes / sizeof modules[0], HF_COUNT(modules)); index++) {
        if (belongs_to_program(modules[index]))
            HF_TRY(add_module(modules[index], symbols));
    }
    return hf_symbols_sort(symbols);
}
