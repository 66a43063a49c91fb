#include "ocaml/backtrace.h"

#include "base/demangle.h"
#include "runtime/symbols.h"

enum {
    /* In a native slot: it points to debug information, not to a frame descriptor. */
    SLOT_IS_DEBUGINFO = 2
};

static const hf_symbols *own_symbols(void)
{
    static hf_symbols symbols;
    static bool loaded;
    if (!loaded) {
        hf_error *error = hf_symbols_load_own(&symbols);
        if (error)
            hf_symbols_deinit(&symbols);
        hf_error_destroy(error);
        loaded = true;
    }
    return &symbols;
}

static bool is_module_marker(const char *name)
{
    return hf_slice_ends_with(hf_slice_of(name), "code_begin") || hf_slice_ends_with(hf_slice_of(name), "code_end");
}

static size_t name_by_symbol(uintptr_t slot, hf_source_frame *frame)
{
    static hf_buffer name;
    if (slot & SLOT_IS_DEBUGINFO)
        return 0;

    uintptr_t return_address = *(const uintptr_t *)slot;
    const hf_symbol *symbol = hf_symbols_covering(own_symbols(), return_address - 1, is_module_marker);
    name.length = 0;
    if (!symbol || is_module_marker(symbol->name) || !hf_demangle(hf_slice_of(symbol->name), &name))
        return 0;
    *frame = (hf_source_frame){.function = hf_buffer_text(&name)};
    return 1;
}

static size_t resolve(void *context, uintptr_t entry, hf_source_frame *frames)
{
    const hf_debuginfo_reader *reader = context;
    uintptr_t slot = entry & ~(uintptr_t)1;
    size_t count = 0;
    void *debuginfo = reader->extract((void *)slot);
    for (; debuginfo && count < HF_MAX_INLINED_FRAMES; debuginfo = reader->next(debuginfo)) {
        if (reader->locate(debuginfo, &frames[count]))
            count++;
    }
    return count == 0 && reader->is_native ? name_by_symbol(slot, frames) : count;
}

hf_code_resolver hf_backtrace_resolver(hf_debuginfo_reader *reader)
{
    return (hf_code_resolver){resolve, reader};
}
