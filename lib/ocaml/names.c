#include "ocaml/names.h"

#include <stdio.h>
#include <string.h>

#include "base/demangle.h"

static const char prefix[] = "caml";

hf_ocaml_name hf_ocaml_symbol_name(const char *symbol)
{
    hf_buffer demangled = {0};
    hf_demangle(hf_slice_of(symbol), &demangled);
    if (hf_ocaml_symbol_is(symbol, "entry") && demangled.length > strlen(".entry"))
        demangled.length -= strlen(".entry");

    hf_ocaml_name name;
    const char *text = hf_buffer_text(&demangled);
    snprintf(name.text, sizeof name.text, "%s", demangled.failed ? symbol : text);
    hf_buffer_deinit(&demangled);
    return name;
}

bool hf_ocaml_symbol_is(const char *symbol, const char *part)
{
    size_t length = strlen(symbol);
    size_t part_length = strlen(part);
    if (strncmp(symbol, prefix, sizeof prefix - 1) != 0 || length <= sizeof prefix + part_length)
        return false;

    const char *end = symbol + length - part_length;
    return strcmp(end, part) == 0 && (end[-1] == '.' || end[-1] == '$' || (end[-1] == '_' && end[-2] == '_'));
}

bool hf_ocaml_symbol_is_of_a_module(const char *symbol)
{
    return strncmp(symbol, prefix, sizeof prefix - 1) == 0 && symbol[4] >= 'A' && symbol[4] <= 'Z';
}

bool hf_ocaml_symbol_is_marker(const char *symbol)
{
    return hf_ocaml_symbol_is(symbol, "code_begin") || hf_ocaml_symbol_is(symbol, "code_end") ||
           hf_ocaml_symbol_is(symbol, "data_begin") || hf_ocaml_symbol_is(symbol, "data_end");
}

const hf_symbol *hf_ocaml_symbol_at(const hf_symbols *symbols, uintptr_t address)
{
    const hf_symbol *symbol = hf_symbols_covering(symbols, address, hf_ocaml_symbol_is_marker);
    return symbol && !hf_ocaml_symbol_is_marker(symbol->name) ? symbol : NULL;
}
