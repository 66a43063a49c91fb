#include "object/symbols.h"

#include <string.h>

/* A small file can give each of its symbols the same long name, and a core can list one library again and again. */
enum {
    MAX_MEBIBYTES = 256
};

void hf_symbols_deinit(hf_symbols *symbols)
{
    hf_vector_deinit(&symbols->all);
    hf_vector_deinit(&symbols->by_address);
    hf_arena_deinit(&symbols->names);
    symbols->bytes = 0;
    if (symbols->source)
        symbols->source->destroy(symbols->source);
    symbols->source = NULL;
}

hf_error *hf_symbols_add(hf_symbols *symbols, const char *name, size_t name_length, uintptr_t address, size_t size)
{
    symbols->bytes += name_length + sizeof(hf_symbol) + sizeof(hf_address_entry);
    if (symbols->bytes >> 20 >= MAX_MEBIBYTES)
        return hf_error_create(HF_ERROR_LIMIT, "the program's symbols take over %d MiB", MAX_MEBIBYTES);

    const char *copy = hf_arena_duplicate(&symbols->names, name, name_length);
    if (!copy)
        return &hf_out_of_memory;
    HF_TRY(hf_vector_push(&symbols->all, (hf_symbol){copy, address, size}));
    return hf_vector_push(&symbols->by_address, (hf_address_entry){address, symbols->all.count - 1});
}

hf_error *hf_symbols_sort(hf_symbols *symbols)
{
    return hf_address_table_sort(&symbols->by_address);
}

static int preference(const hf_symbol *symbol, bool (*is_marker)(const char *name))
{
    if (symbol->size)
        return 2;
    return is_marker && is_marker(symbol->name) ? 0 : 1;
}

const hf_symbol *hf_symbols_covering(const hf_symbols *symbols, uintptr_t address, bool (*is_marker)(const char *name))
{
    if (symbols->source)
        return symbols->source->covering(symbols->source, address, is_marker);
    const hf_symbol *best = NULL;
    for (size_t rank = hf_address_table_rank(&symbols->by_address, address + 1); rank > 0; rank--) {
        const hf_symbol *symbol = &symbols->all.items[symbols->by_address.items[rank - 1].value];
        if (best && symbol->address != best->address)
            break;
        if (!best || preference(symbol, is_marker) >= preference(best, is_marker))
            best = symbol;
    }
    return best && address < hf_symbols_end(symbols, best) ? best : NULL;
}

uintptr_t hf_symbols_find(const hf_symbols *symbols, const char *name)
{
    if (symbols->source)
        return symbols->source->find(name);
    for (size_t index = 0; index < symbols->all.count; index++) {
        if (strcmp(symbols->all.items[index].name, name) == 0)
            return symbols->all.items[index].address;
    }
    return 0;
}

uintptr_t hf_symbols_end(const hf_symbols *symbols, const hf_symbol *symbol)
{
    if (symbol->size)
        return symbol->address + symbol->size;
    if (symbols->source)
        return symbols->source->end_of(symbol);

    /* Symbols that are this far apart belong to different files, and what lies between them belongs to neither. */
    const uintptr_t widest_gap = (uintptr_t)16 << 20;
    size_t rank = hf_address_table_rank(&symbols->by_address, symbol->address + 1);
    if (rank == symbols->by_address.count || symbols->by_address.items[rank].address - symbol->address > widest_gap)
        return symbol->address + 1;
    return symbols->by_address.items[rank].address;
}
