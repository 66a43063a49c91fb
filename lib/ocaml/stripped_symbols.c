#include "ocaml/stripped_symbols.h"

#include "object/flexdll_table.h"
#include "ocaml/names.h"
#include "ocaml/recovered_symbols.h"

#ifdef _WIN64
#include "object/windows/image_symbols.h"
#endif

/* Addresses are those of the file until they are given to the caller. */
typedef struct {
    hf_pe_file file;
    hf_linked_units units;
    hf_symbols exported;
    hf_symbols recovered;
} stripped_program;

/* The runtime's static functions have no names, and must not pass for the end of the function before them. The table
 * of unwind data tells where one of the two stops. */
static size_t size_of_c_function(stripped_program *program, const hf_symbol *symbol)
{
    hf_pe_file *file = &program->file;
    size_t section = hf_pe_file_section_of(file, symbol->address);
    if (section == file->headers.section_count ||
        !(hf_pe_section_at(&file->headers, section).flags & HF_PE_SECTION_EXECUTES) ||
        hf_ocaml_symbol_is_marker(symbol->name) || hf_linked_unit_at(&program->units, symbol->address))
        return 0;

    hf_address_space space = file->space;
    uintptr_t table = file->base + file->headers.functions_offset;
    uintptr_t offset = symbol->address - file->base;
    uintptr_t end = offset;
    for (size_t low = 0, high = file->headers.functions_bytes / HF_PE_FUNCTION_BYTES; low < high;) {
        size_t middle = (low + high) / 2;
        uintptr_t entry = table + middle * HF_PE_FUNCTION_BYTES;
        uintptr_t start = hf_space_u32(&space, entry);
        if (start < offset) {
            low = middle + 1;
        } else {
            high = middle;
            end = start == offset ? hf_space_u32(&space, entry + sizeof(uint32_t)) : start;
        }
    }
    return end > offset ? end - offset : 0;
}

static hf_error *add_moved(hf_symbols *symbols, const hf_symbol *symbol, uintptr_t bias, size_t size)
{
    return hf_symbols_add(symbols, symbol->name, strlen(symbol->name), symbol->address + bias, size);
}

static hf_error *add_exported(stripped_program *program, uintptr_t bias, hf_symbols *symbols, bool *has_modules_out)
{
    hf_symbols *exported = &program->exported;
    hf_symbol known = {"caml_frametable", program->units.caml_frametable};
    HF_TRY(hf_flexdll_add_symbols(&program->file, known, exported));
    for (size_t index = 0; index < exported->all.count; index++) {
        const hf_symbol *symbol = &exported->all.items[index];
        *has_modules_out |= hf_ocaml_symbol_is_of_a_module(symbol->name);
        HF_TRY(add_moved(symbols, symbol, bias, size_of_c_function(program, symbol)));
    }
    return hf_symbols_sort(exported);
}

static hf_error *add_recovered(stripped_program *program, uintptr_t bias, hf_symbols *symbols)
{
    HF_TRY(hf_ocaml_recover_symbols(&program->units, &program->recovered));
    for (size_t index = 0; index < program->recovered.all.count; index++) {
        const hf_symbol *symbol = &program->recovered.all.items[index];
        const hf_symbol *exported = hf_ocaml_symbol_at(&program->exported, symbol->address);
        if (!exported || exported->address != symbol->address || hf_ocaml_symbol_is_of_a_module(symbol->name))
            HF_TRY(add_moved(symbols, symbol, bias, symbol->size));
    }
    return NULL;
}

static hf_error *add_stripped(stripped_program *program, uintptr_t base, hf_symbols *symbols)
{
    HF_TRY(hf_linked_units_find_in_file(&program->units, &program->file));
    if (program->units.all.count == 0)
        return NULL;
    bool has_modules = false;
    HF_TRY(add_exported(program, base - program->file.base, symbols, &has_modules));
    return has_modules ? NULL : add_recovered(program, base - program->file.base, symbols);
}

hf_error *hf_ocaml_add_pe_symbols(const void *bytes, size_t length, uintptr_t base, hf_symbols *symbols)
{
    size_t known = symbols->all.count;
    HF_TRY(hf_coff_add_symbols(bytes, length, base, symbols));
    if (symbols->all.count > known || HF_WORD_BYTES < sizeof(uint64_t))
        return NULL;

    stripped_program program = {0};
    hf_error *error = hf_pe_file_init(&program.file, bytes, length);
    if (!error)
        error = add_stripped(&program, base, symbols);
    hf_linked_units_deinit(&program.units);
    hf_symbols_deinit(&program.exported);
    hf_symbols_deinit(&program.recovered);
    return error;
}

hf_error *hf_ocaml_load_own_symbols(hf_symbols *symbols)
{
#ifdef _WIN64
    return hf_symbols_read_own_images(symbols, hf_ocaml_add_pe_symbols);
#else
    return hf_symbols_load_own(symbols);
#endif
}
