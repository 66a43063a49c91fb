/* The symbols of this process where no file format is known. POSIX cannot list them, so the dynamic linker is asked
 * about each address when it is wanted. It knows only what is exported, which for ocamlopt is all but C's statics. */
#include "object/symbols.h"

#include "base/system.h"

#if defined(HF_PORTABLE) && !defined(__APPLE__)

#include <dlfcn.h>

#include "base/map.h"
#include "base/memory.h"
#include "os/os.h"

enum {
    /* No two functions start closer than this. */
    STEP_BYTES = 4,
    LONGEST_SYMBOL_BYTES = 16 << 20,
};

typedef struct {
    hf_symbol_source source;
    hf_map by_address; /* the answers so far, which it owns */
} asked_symbols;

static hf_symbol ask(uintptr_t address)
{
    Dl_info found;
    if (!dladdr((void *)address, &found) || !found.dli_sname)
        return (hf_symbol){0};
    return (hf_symbol){found.dli_sname, (uintptr_t)found.dli_saddr, 0};
}

/* A marker has no size, so a function that starts with it has the next byte to itself. */
static hf_symbol ask_past_markers(uintptr_t address, bool (*is_marker)(const char *name))
{
    hf_symbol found = ask(address);
    if (!found.name || !is_marker || !is_marker(found.name))
        return found;
    hf_symbol next = ask(address + 1);
    return next.address == address ? next : found;
}

static const hf_symbol *covering(hf_symbol_source *source, uintptr_t address, bool (*is_marker)(const char *name))
{
    asked_symbols *asked = (asked_symbols *)source;
    uint64_t *known = address ? hf_map_slot(&asked->by_address, address) : NULL;
    hf_symbol *symbol = known && !*known ? hf_new(hf_symbol) : NULL;
    if (symbol) {
        *symbol = ask_past_markers(address, is_marker);
        *known = (uintptr_t)symbol;
    }
    symbol = known ? (hf_symbol *)(uintptr_t)*known : NULL;
    return symbol && symbol->name ? symbol : NULL;
}

static uintptr_t find(const char *name)
{
    return (uintptr_t)hf_platform_find_function(name);
}

static uintptr_t end_of(const hf_symbol *symbol)
{
    uintptr_t inside = 0;
    uintptr_t outside = 16 * STEP_BYTES;
    for (; outside < LONGEST_SYMBOL_BYTES && ask(symbol->address + outside).address == symbol->address; outside *= 2)
        inside = outside;
    while (outside - inside > STEP_BYTES) {
        uintptr_t middle = (inside + outside) / 2;
        *(ask(symbol->address + middle).address == symbol->address ? &inside : &outside) = middle;
    }
    return symbol->address + outside;
}

static void destroy(hf_symbol_source *source)
{
    asked_symbols *asked = (asked_symbols *)source;
    size_t position = 0;
    for (const hf_map_entry *entry; (entry = hf_map_next(&asked->by_address, &position));)
        hf_free((void *)(uintptr_t)entry->value);
    hf_map_deinit(&asked->by_address);
    hf_free(asked);
}

hf_error *hf_symbols_load_own(hf_symbols *symbols)
{
    asked_symbols *asked = hf_new(asked_symbols);
    if (!asked)
        return &hf_out_of_memory;
    asked->source = (hf_symbol_source){covering, find, end_of, destroy};
    symbols->source = &asked->source;
    return NULL;
}

#endif
