#include "closure_names.h"

#include <stdio.h>

#include "base/slice.h"
#include "provenance.h"

#define NAMED(...) (snprintf(name.text, sizeof name.text, __VA_ARGS__), name)

/* From 9.10 on, GHC keeps the modules of base under GHC.Internal, and 9.6 has tuples in a module of their own. The
 * first row that matches gives the name that programs import. */
static const char *const moved_modules[][2] = {
    {"GHC.Internal.Control.", "Control."}, {"GHC.Internal.Data.", "Data."},
    {"GHC.Internal.Debug.", "Debug."},     {"GHC.Internal.Foreign.", "Foreign."},
    {"GHC.Internal.Numeric.", "Numeric."}, {"GHC.Internal.System.", "System."},
    {"GHC.Internal.Text.", "Text."},       {"GHC.Internal.Type.", "Type."},
    {"GHC.Internal.Unsafe.", "Unsafe."},   {"GHC.Internal.", "GHC."},
    {"GHC.Tuple.Prim.", "GHC.Tuple."},
};

static hf_ghc_name public_name(hf_slice qualified)
{
    hf_ghc_name name;
    for (size_t index = 0; index < HF_COUNT(moved_modules); index++) {
        if (hf_slice_starts_with(qualified, moved_modules[index][0])) {
            hf_slice rest = hf_slice_from(qualified, strlen(moved_modules[index][0]));
            return NAMED("%s%.*s", moved_modules[index][1], (int)rest.length, rest.text);
        }
    }
    return NAMED("%.*s", (int)qualified.length, qualified.text);
}

hf_ghc_name hf_qualified_name(const char *module, const char *member)
{
    hf_ghc_name name;
    return public_name(hf_slice_of(NAMED("%.140s.%.140s", module, member).text));
}

/* A symbol is [package_]Module_name_kind. Each part spells other characters than letters and digits as z or Z and a
 * letter. */
typedef struct {
    hf_slice module; /* empty unless it is a Haskell symbol */
    hf_slice name;
} symbol_parts;

static symbol_parts split_symbol(const hf_symbol *symbol)
{
    symbol_parts parts = {{"", 0}, {"", 0}};
    hf_slice rest = hf_slice_of(symbol ? symbol->name : "");
    hf_slice kind;
    hf_slice package;
    if (!hf_slice_split_last(rest, '_', &rest, &kind))
        return parts;
    if (hf_slice_ends_with(rest, "_con"))
        rest.length -= strlen("_con");
    if (hf_slice_starts_with(rest, "stg_") || !hf_slice_split_last(rest, '_', &rest, &parts.name))
        return parts;

    hf_slice_split_last(rest, '_', &package, &rest);
    bool is_haskell = (hf_slice_equals(kind, "info") || hf_slice_equals(kind, "closure")) && rest.length > 0 &&
                      rest.text[0] >= 'A' && rest.text[0] <= 'Z';
    parts.module = is_haskell ? rest : parts.module;
    return parts;
}

static hf_ghc_name decode(hf_slice encoded)
{
    static const char codes[] = "abcdeghilmnpqrstuvzLRMNCZ";
    static const char meanings[] = "&|^$=>#.<-!+'\\/*_%z()[]:Z";
    hf_ghc_name name;
    size_t length = 0;
    for (size_t index = 0; index < encoded.length && length + 1 < sizeof name.text; index++) {
        bool is_escape = (encoded.text[index] == 'z' || encoded.text[index] == 'Z') && index + 1 < encoded.length;
        const char *code = is_escape ? strchr(codes, encoded.text[index + 1]) : NULL;
        name.text[length++] = code ? meanings[code - codes] : encoded.text[index];
        index += code != NULL;
    }
    name.text[length] = '\0';
    return name;
}

static symbol_parts parts_at_rank(const hf_symbols *symbols, size_t rank)
{
    const hf_address_table *table = &symbols->by_address;
    return split_symbol(rank < table->count ? &symbols->all.items[table->items[rank].value] : NULL);
}

/* Only exported names have symbols. What lies between two of one module belongs to that module. */
static hf_ghc_name name_by_neighbours(const hf_symbols *symbols, uintptr_t address)
{
    hf_ghc_name name;
    size_t rank = hf_address_table_rank(&symbols->by_address, address);
    hf_slice before = parts_at_rank(symbols, rank - 1).module;
    hf_slice after = parts_at_rank(symbols, rank).module;
    if (after.length == 0 || before.length != after.length || memcmp(before.text, after.text, after.length) != 0)
        return NAMED("(local)");
    return hf_qualified_name(decode(after).text, "(local)");
}

static hf_ghc_name name_by_symbol(const hf_symbol *symbol)
{
    hf_ghc_name name;
    symbol_parts parts = split_symbol(symbol);
    if (parts.module.length == 0) {
        hf_slice text = hf_slice_of(symbol->name);
        text.length -= hf_slice_ends_with(text, "_info") ? strlen("_info") : 0;
        return NAMED("%.*s", (int)text.length, text.text);
    }

    /* The optimiser's worker for a function. */
    if (hf_slice_starts_with(parts.name, "zdw"))
        parts.name = hf_slice_from(parts.name, strlen("zdw"));
    return hf_qualified_name(decode(parts.module).text, decode(parts.name).text);
}

hf_ghc_name hf_name_of_code(const hf_symbols *symbols, const void *address)
{
    hf_provenance provenance;
    bool is_mapped = hf_provenance_find(address, &provenance);
    if (is_mapped && provenance.binding[0])
        return hf_qualified_name(provenance.module, provenance.binding);

    const hf_symbol *symbol = hf_symbols_covering(symbols, (uintptr_t)address, NULL);
    if (symbol && (symbol->size > 0 || symbol->address == (uintptr_t)address))
        return name_by_symbol(symbol);
    return is_mapped ? hf_qualified_name(provenance.module, "(local)")
                     : name_by_neighbours(symbols, (uintptr_t)address);
}

#ifdef PROFILING
/* The compiler ends a local name with a letter and a number in base 62, such as _s1Ab. */
static bool is_unique(hf_slice text)
{
    bool is_word = true;
    for (size_t index = 0; index < text.length; index++)
        is_word &= text.text[index] >= 'a' && text.text[index] <= 'z';
    return text.length >= 3 && text.length <= 6 && strchr("ars", text.text[0]) && !is_word;
}

/* In an operator's name, no letter follows a colon. */
static hf_slice without_package(hf_slice text)
{
    const char *colon = memchr(text.text, ':', text.length);
    bool has_package = colon && colon[1] >= 'A' && colon[1] <= 'Z';
    return has_package ? hf_slice_from(text, (size_t)(colon + 1 - text.text)) : text;
}

/* Compiled code describes itself as "<Main.go_s1Ab>", and in later versions as "<main:Main.go_s1Ab>". */
static hf_ghc_name name_of_function(const hf_symbols *symbols, const StgInfoTable *pointer)
{
    hf_ghc_name name;
    const StgInfoTable *info = INFO_PTR_TO_STRUCT(pointer);
    hf_slice text = hf_slice_of(GET_PROF_DESC(info));
    if (text.length < 3 || text.text[0] != '<')
        return hf_name_of_code(symbols, pointer);

    text = without_package((hf_slice){text.text + 1, text.length - 2});
    hf_slice stem;
    hf_slice suffix;
    if (hf_slice_split_last(text, '_', &stem, &suffix) && (is_unique(suffix) || hf_slice_ends_with(stem, ".sat")))
        text = stem;
    if (!hf_slice_ends_with(text, ".sat"))
        return public_name(text);

    hf_provenance provenance;
    if (hf_provenance_find(pointer, &provenance) && provenance.binding[0])
        return hf_qualified_name(provenance.module, provenance.binding);
    return hf_qualified_name(NAMED("%.*s", (int)(text.length - strlen(".sat")), text.text).text, "(local)");
}
#else
static hf_ghc_name name_of_function(const hf_symbols *symbols, const StgInfoTable *pointer)
{
    return hf_name_of_code(symbols, pointer);
}
#endif

hf_ghc_name hf_name_of_caf(const hf_symbols *symbols, const StgIndStatic *caf)
{
    const hf_symbol *symbol = hf_symbols_covering(symbols, (uintptr_t)caf, NULL);
    if (symbol && symbol->address == (uintptr_t)caf)
        return name_by_symbol(symbol);
    return caf->saved_info ? name_of_function(symbols, caf->saved_info) : name_by_neighbours(symbols, (uintptr_t)caf);
}

static const char *const runtime_types[N_CLOSURE_TYPES] = {
    [THUNK_SELECTOR] = "thunk of a selection",
    [AP] = "thunk of an application",
    [AP_STACK] = "interrupted thunk",
    [BLACKHOLE] = "thunk under evaluation",
    [BLOCKING_QUEUE] = "queue of a thunk",
    [PAP] = "partial application",
    [IND] = "indirection",
    [BCO] = "bytecode",
    [MUT_VAR_CLEAN] = "MutVar#",
    [MUT_VAR_DIRTY] = "MutVar#",
    [MVAR_CLEAN] = "MVar#",
    [MVAR_DIRTY] = "MVar#",
    [TVAR] = "TVar#",
    [ARR_WORDS] = "ByteArray#",
    [MUT_ARR_PTRS_CLEAN] = "MutableArray#",
    [MUT_ARR_PTRS_DIRTY] = "MutableArray#",
    [MUT_ARR_PTRS_FROZEN_CLEAN] = "Array#",
    [MUT_ARR_PTRS_FROZEN_DIRTY] = "Array#",
    [SMALL_MUT_ARR_PTRS_CLEAN] = "SmallMutableArray#",
    [SMALL_MUT_ARR_PTRS_DIRTY] = "SmallMutableArray#",
    [SMALL_MUT_ARR_PTRS_FROZEN_CLEAN] = "SmallArray#",
    [SMALL_MUT_ARR_PTRS_FROZEN_DIRTY] = "SmallArray#",
    [WEAK] = "Weak#",
    [TSO] = "thread",
    [STACK] = "stack",
    [TREC_CHUNK] = "transaction log",
    [COMPACT_NFDATA] = "compact region",
#ifdef CONTINUATION
    [CONTINUATION] = "continuation",
#endif
};

/* It is described as "package:Module.Constructor", where the package has a version. An operator starts with a colon. */
static hf_ghc_name name_of_constructor(const char *description)
{
    hf_ghc_name name;
    const char *colon = strchr(description, ':');
    const char *qualified = colon ? colon + 1 : description;
    const char *symbolic = strstr(qualified, ".:");
    if (!symbolic)
        return public_name(hf_slice_of(qualified));
    return public_name(hf_slice_of(NAMED("%.*s.(%s)", (int)(symbolic - qualified), qualified, symbolic + 1).text));
}

hf_ghc_name hf_type_of_closure(const hf_symbols *symbols, const StgClosure *closure)
{
    hf_ghc_name name;
    unsigned type = get_itbl(closure)->type;
    if (type >= FUN && type <= FUN_STATIC)
        return NAMED("closure %.280s", name_of_function(symbols, closure->header.info).text);
    if (type >= THUNK && type <= THUNK_STATIC)
        return NAMED("thunk %.280s", name_of_function(symbols, closure->header.info).text);
    if (type < CONSTR || type > CONSTR_NOCAF) {
        const char *known = type < N_CLOSURE_TYPES ? runtime_types[type] : NULL;
        return known ? NAMED("%s", known) : hf_name_of_code(symbols, closure->header.info);
    }

    return name_of_constructor(GET_CON_DESC(get_con_itbl(closure)));
}

bool hf_closure_has_code(const StgClosure *closure)
{
    unsigned type = get_itbl(closure)->type;
    return (type >= FUN && type <= FUN_STATIC) || (type >= THUNK && type <= THUNK_STATIC);
}

const char *hf_cell_of_type(const char *type)
{
    static const char *const cells[][2] = {
        {"MutVar#", "IORef"},
        {"GHC.STRef.STRef", "IORef"},
        {"MVar#", "MVar"},
        {"GHC.MVar.MVar", "MVar"},
        {"TVar#", "TVar"},
        {"GHC.Conc.Sync.TVar", "TVar"},
        {"MutableArray#", "MutableArray"},
        {"SmallMutableArray#", "MutableArray"},
        {"GHC.Arr.STArray", "MutableArray"},
    };
    for (size_t index = 0; index < HF_COUNT(cells); index++) {
        if (strcmp(type, cells[index][0]) == 0)
            return cells[index][1];
    }
    return NULL;
}
