/* The names that the linker gave to a program's functions and variables. A zeroed table is empty. */
#ifndef HF_OBJECT_SYMBOLS_H
#define HF_OBJECT_SYMBOLS_H

#include <stdbool.h>

#include "base/address_table.h"
#include "base/arena.h"

typedef struct {
    const char *name;
    uintptr_t address; /* in the running program, after relocation */
    size_t size;       /* 0 where unknown */
} hf_symbol;

/* Answers in place of a table that cannot be listed. Only one thread at a time may search such a table. */
typedef struct hf_symbol_source hf_symbol_source;
struct hf_symbol_source {
    const hf_symbol *(*covering)(hf_symbol_source *source, uintptr_t address, bool (*is_marker)(const char *name));
    uintptr_t (*find)(const char *name);
    uintptr_t (*end_of)(const hf_symbol *symbol);
    void (*destroy)(hf_symbol_source *source);
};

typedef struct {
    hf_vector(hf_symbol) all; /* a symbol may be there twice */
    hf_address_table by_address;
    hf_arena names;
    size_t bytes;             /* that the table takes */
    hf_symbol_source *source; /* or NULL */
} hf_symbols;

void hf_symbols_deinit(hf_symbols *symbols);

/* Adds those of the running executable and the libraries that it has loaded, then sorts. A stripped file adds few or
 * none, which is no error. Each system has its own version. A forked child can call it. */
hf_error *hf_symbols_load_own(hf_symbols *symbols) HF_MUST_USE;

/* Copies the name. */
hf_error *hf_symbols_add(hf_symbols *symbols, const char *name, size_t name_length, uintptr_t address,
                         size_t size) HF_MUST_USE;

/* Call it after adding, and before searching. */
hf_error *hf_symbols_sort(hf_symbols *symbols) HF_MUST_USE;

/* The symbol that covers `address`, or NULL. One of unknown size reaches up to the next. Of several at one address,
 * a sized one is preferred, then one that `is_marker` (which may be NULL) does not reject. */
const hf_symbol *hf_symbols_covering(const hf_symbols *symbols, uintptr_t address, bool (*is_marker)(const char *name));

/* The address of the first symbol with this name, or 0. It looks at each in turn. */
uintptr_t hf_symbols_find(const hf_symbols *symbols, const char *name);

/* The address after the symbol's last byte. */
uintptr_t hf_symbols_end(const hf_symbols *symbols, const hf_symbol *symbol);

#endif
