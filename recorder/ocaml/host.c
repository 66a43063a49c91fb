#include "ocaml/host.h"

#include "ocaml/interpreter.h"

hf_ocaml_host hf_host;

hf_error *hf_host_find_collector(const hf_ocaml_layout *layout, hf_symbol_finder symbols)
{
    hf_host.runtime.layout = *layout;
    hf_host.memprof_is_sampling = (hf_primitive)symbols.find(symbols.context, "caml_memprof_is_sampling");
#define FIND(name) hf_host.optional.name = symbols.find(symbols.context, #name);
    HF_OPTIONAL_SYMBOLS(FIND)
    HF_TRY((layout->has_domains ? hf_collector_5_find : hf_collector_4_find)(&hf_host.runtime, symbols,
                                                                             &hf_host.collector));
    if (symbols.find(symbols.context, "caml_global_data"))
        return hf_interpreter_find(symbols, &hf_host.runtime);
    return hf_ocaml_runtime_find(layout, symbols, &hf_host.runtime);
}
