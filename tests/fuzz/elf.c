/* An executable's sections, its symbols with their OCaml names, and its table of lines. */
#include "fuzz.h"

#include "base/demangle.h"
#include "object/dwarf_lines.h"
#include "object/linux/own_symbols.h"
#include "ocaml/names.h"

static void look_up(const hf_symbols *symbols, const hf_dwarf_lines *lines, uintptr_t address)
{
    hf_buffer text = {0};
    const hf_symbol *symbol = hf_ocaml_symbol_at(symbols, address);
    if (symbol) {
        fuzz_require(symbol->address <= address);
        hf_symbols_end(symbols, symbol);
        hf_demangle(hf_slice_of(symbol->name), &text);
        hf_ocaml_name name = hf_ocaml_symbol_name(symbol->name);
        fuzz_require(memchr(name.text, '\0', sizeof name.text));
    }
    hf_dwarf_lines_find(lines, address, &text);
    hf_buffer_deinit(&text);
}

void fuzz_elf(uint8_t *bytes, size_t length)
{
    hf_elf_file file = hf_elf_file_over((hf_slice){(const char *)bytes, length});
    hf_symbols symbols = {0};
    hf_dwarf_lines lines = {hf_elf_file_section(file, ".debug_line"), hf_elf_file_section(file, ".debug_line_str")};
    fuzz_require_ok(hf_symbols_add_stored(&symbols, file, 0));
    fuzz_require_ok(hf_symbols_sort(&symbols));
    fuzz_require_ok(hf_dwarf_lines_index(&lines));

    for (size_t index = 0; index < symbols.all.count; index++)
        look_up(&symbols, &lines, symbols.all.items[index].address + index % 8);
    for (size_t index = 0; index < lines.checkpoints.count; index++)
        look_up(&symbols, &lines, lines.checkpoints.items[index].address + index % 8);
    hf_dwarf_lines_deinit(&lines);
    hf_symbols_deinit(&symbols);
}
