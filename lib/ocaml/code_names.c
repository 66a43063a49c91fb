#include "ocaml/code_names.h"

static const char *last_component(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

size_t hf_code_names_resolve(hf_code_names *names, hf_code_address code, hf_source_frame *source)
{
    uintptr_t descriptor = code.is_return ? hf_ocaml_frames_find(names->frames, code.address) : 0;
    size_t count = descriptor ? hf_ocaml_frames_source(names->frames, descriptor, source) : 0;
    if (count)
        return count;

    const hf_symbol *symbol = hf_ocaml_symbol_at(names->symbols, code.address - code.is_return);
    if (!symbol)
        return 0;

    hf_source_frame owner = {0};
    descriptor = hf_ocaml_frames_earliest(names->frames, symbol->address, hf_symbols_end(names->symbols, symbol));
    /* At a module's top level, each call is described by the value that it helps to define. */
    if (!descriptor || hf_ocaml_symbol_is(symbol->name, "entry") ||
        !hf_ocaml_frames_outermost(names->frames, descriptor, &owner)) {
        names->name = hf_ocaml_symbol_name(symbol->name);
        owner = (hf_source_frame){.function = names->name.text, .file = code.file};
    }

    /* A line in another file was inlined, from a function that the line tables don't name. */
    bool inlined = code.line && owner.file && strcmp(last_component(owner.file), last_component(code.file)) != 0;
    source[0] = (hf_source_frame){.file = code.file, .line = code.line};
    source[inlined] = (hf_source_frame){owner.function, owner.file, inlined ? 0 : code.line, 0, 0};
    return inlined ? 2 : 1;
}

bool hf_code_names_is_overhead(const hf_code_names *names, uintptr_t address)
{
    const hf_symbol *symbol = hf_ocaml_symbol_at(names->symbols, address);
    hf_slice name = hf_slice_of(symbol ? symbol->name : "");
    return hf_slice_starts_with(name, "holdfast_") || hf_slice_starts_with(name, "caml_memprof_");
}

const char *hf_code_names_thread(const hf_code_names *names, uintptr_t address)
{
    static const char *const purposes[][2] = {
        {"domain_thread_func", "domain"},
        {"backup_thread_func", "domain backup"},
        {"caml_thread_tick", "tick"},
    };
    const hf_symbol *symbol = hf_ocaml_symbol_at(names->symbols, address);
    for (size_t index = 0; symbol && index < HF_COUNT(purposes); index++) {
        if (strcmp(symbol->name, purposes[index][0]) == 0)
            return purposes[index][1];
    }
    return NULL;
}
