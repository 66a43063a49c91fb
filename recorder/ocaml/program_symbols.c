#include "ocaml/program_symbols.h"

#include "base/map.h"
#include "base/system.h"
#include "ocaml/names.h"
#include "os/os.h"

#ifdef HF_USES_LINUX
#include "object/linux/own_symbols.h"
#endif

static hf_symbols table;
static hf_map by_name; /* from a name's hash to its index; without the modules', which are many and hardly asked for */
static bool is_prepared;

static hf_error *load_table(void)
{
#ifdef HF_USES_LINUX
    HF_TRY(hf_symbols_load_executable(&table));
#endif
    for (size_t index = 0; index < table.all.count; index++) {
        const char *name = table.all.items[index].name;
        if (!hf_ocaml_symbol_is_of_a_module(name))
            HF_TRY(hf_map_put(&by_name, hf_hash_bytes(name, strlen(name)), index));
    }
    return NULL;
}

void hf_program_symbols_forget(void)
{
    hf_symbols_deinit(&table);
    hf_map_deinit(&by_name);
}

static void prepare(void)
{
    if (is_prepared)
        return;
    is_prepared = true;
    hf_error *error = hf_platform_find_function("caml_executable_name") ? NULL : load_table();
    if (error)
        hf_program_symbols_forget();
    hf_error_destroy(error);
}

static uintptr_t find_in_table(const char *name)
{
    if (hf_ocaml_symbol_is_of_a_module(name))
        return hf_symbols_find(&table, name);
    const uint64_t *index = hf_map_find(&by_name, hf_hash_bytes(name, strlen(name)));
    return index && strcmp(table.all.items[*index].name, name) == 0 ? table.all.items[*index].address : 0;
}

uintptr_t hf_program_symbol(const char *name)
{
    prepare();
    uintptr_t address = find_in_table(name);
    return address ? address : (uintptr_t)hf_platform_find_function(name);
}

static uintptr_t find(void *context, const char *name)
{
    (void)context;
    return hf_program_symbol(name);
}

const hf_symbol_finder hf_program_symbols = {find, NULL};

const char *hf_program_function_at(uintptr_t address)
{
    const char *exported = hf_platform_function_name(address);
    if (exported)
        return exported;
    prepare();
    const hf_symbol *symbol = hf_ocaml_symbol_at(&table, address);
    return symbol ? symbol->name : NULL;
}
