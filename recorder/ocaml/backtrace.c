#include "ocaml/backtrace.h"

#include "base/demangle.h"
#include "ocaml/interpreter.h"
#include "ocaml/long_names.h"
#include "ocaml/names.h"
#include "ocaml/program_symbols.h"
#include "ocaml/stripped_symbols.h"

enum {
    /* In a native slot: it points to debug information, not to a frame descriptor. */
    SLOT_IS_DEBUGINFO = 2,
    /* Even with -g a few frames have no location, and sorting all symbols costs as much as this many searches. */
    SEARCHES_BEFORE_SORTING = 16,
};

static const hf_symbols *own_symbols(void)
{
    static hf_symbols symbols;
    static bool loaded;
    if (!loaded) {
        hf_error *error = hf_ocaml_load_own_symbols(&symbols);
        if (error)
            hf_symbols_deinit(&symbols);
        hf_error_destroy(error);
        loaded = true;
    }
    return &symbols;
}

/* The glue that the linker generates, such as caml_apply2, is not worth a name. */
static bool is_generated(uintptr_t address)
{
    static const char *const markers[][2] = {
        {"caml_startup__code_begin", "caml_startup__code_end"},
        {"caml_startup.code_begin", "caml_startup.code_end"},
        {"caml_startup$code_begin", "caml_startup$code_end"},
    };
    static uintptr_t start;
    static uintptr_t end;
    for (size_t index = 0; index < HF_COUNT(markers) && !start; index++) {
        start = hf_program_symbol(markers[index][0]);
        end = hf_program_symbol(markers[index][1]);
    }
    return address >= start && address < end;
}

static const char *symbol_at(uintptr_t address)
{
    static unsigned searches;
    const char *name = searches++ < SEARCHES_BEFORE_SORTING ? hf_program_function_at(address) : NULL;
    if (name && !hf_ocaml_symbol_is_marker(name))
        return name;
    const hf_symbol *symbol = hf_ocaml_symbol_at(own_symbols(), address);
    return symbol ? symbol->name : NULL;
}

static size_t name_by_symbol(uintptr_t slot, hf_source_frame *frame)
{
    static hf_buffer name;
    if (slot & SLOT_IS_DEBUGINFO)
        return 0;

    uintptr_t call = *(const uintptr_t *)slot - 1;
    const char *symbol = is_generated(call) ? NULL : symbol_at(call);
    name.length = 0;
    if (!symbol || !hf_demangle(hf_slice_of(symbol), &name))
        return 0;
    *frame = (hf_source_frame){.function = hf_buffer_text(&name)};
    return 1;
}

static void complete_names(hf_source_frame *frame)
{
    static hf_long_names names;
    hf_address_space own = {0};
    if (frame->function)
        frame->function = hf_long_function_name(&names, &own, (uintptr_t)frame->function);
    if (frame->file)
        frame->file = hf_long_file_name(&names, &own, (uintptr_t)frame->file);
}

static size_t resolve(void *context, uintptr_t entry, hf_source_frame *frames)
{
    const hf_debuginfo_reader *reader = context;
    uintptr_t slot = entry & ~(uintptr_t)1;
    size_t count = 0;
    void *debuginfo = reader->extract((void *)slot);
    for (; debuginfo && count < HF_MAX_INLINED_FRAMES; debuginfo = reader->next(debuginfo)) {
        if (reader->locate(debuginfo, &frames[count]))
            complete_names(&frames[count++]);
    }
    return count == 0 ? name_by_symbol(slot, frames) : count;
}

hf_code_resolver hf_backtrace_resolver(hf_debuginfo_reader *reader)
{
    return reader->is_native ? (hf_code_resolver){resolve, reader} : hf_interpreter_resolver(reader);
}
