#include "ocaml/runtime.h"

#include <stdio.h>
#include <stdlib.h>

#include "arch/arch.h"
#include "ocaml/versions.h"

enum {
    MAX_SYS_DATA_BYTES = 1 << 16,
};

#define BUILD_WITH_KNOWN "build the program with OCaml " HF_OCAML_DESCRIBED_VERSIONS

static uintptr_t find(hf_symbol_finder symbols, const char *name)
{
    return symbols.find(symbols.context, name);
}

static uintptr_t find_in_sys(hf_symbol_finder symbols, const char *name)
{
    static const char *const separators[] = {"__", ".", "$"};
    uintptr_t address = 0;
    for (size_t index = 0; index < HF_COUNT(separators) && !address; index++) {
        char symbol[64];
        snprintf(symbol, sizeof symbol, "camlStdlib__Sys%s%s", separators[index], name);
        address = find(symbols, symbol);
    }
    return address;
}

static bool is_digit(char character)
{
    return character >= '0' && character <= '9';
}

bool hf_ocaml_is_version(const char *text)
{
    return is_digit(text[0]) && text[1] == '.' && is_digit(text[2]);
}

/* Sys.ocaml_version, or NULL if the program does not link that module. */
static const char *stated_version(hf_symbol_finder symbols, hf_address_space *space)
{
    uintptr_t start = find_in_sys(symbols, "data_begin");
    uintptr_t end = find_in_sys(symbols, "data_end");
    if (!start || end - start > MAX_SYS_DATA_BYTES)
        return NULL;

    for (uintptr_t header = start; header + 2 * (uintptr_t)HF_WORD_BYTES <= end; header += HF_WORD_BYTES) {
        if ((hf_space_word(space, header) & 0xff) != HF_TAG_STRING)
            continue;
        const char *text = hf_space_text(space, header + HF_WORD_BYTES);
        if (hf_ocaml_is_version(text))
            return text;
    }
    return NULL;
}

/* 503 for "5.3.0+dev". */
static unsigned long number_of(const char *version)
{
    char *rest;
    unsigned long major = strtoul(version, &rest, 10);
    return major * 100 + (*rest == '.' ? strtoul(rest + 1, NULL, 10) : 0);
}

static bool is_oxcaml(const char *version)
{
    return strstr(version, "+ox") || strstr(version, "+jst");
}

static hf_error *refuse_oxcaml(void)
{
    return hf_error_create(
        HF_ERROR_UNRECOGNISED,
        "the program was built with OxCaml, whose frames and blocks are not OCaml's; " BUILD_WITH_KNOWN);
}

static hf_error *refuse_without_memprof(void)
{
    return hf_error_create(
        HF_ERROR_UNRECOGNISED,
        "the program was built with OCaml 5.0, 5.1 or 5.2, which have no Gc.Memprof; " BUILD_WITH_KNOWN);
}

const hf_ocaml_layout *hf_ocaml_layout_of(const char *version)
{
    for (size_t index = 0; index < hf_ocaml_layout_count && !is_oxcaml(version); index++) {
        if (hf_ocaml_layouts[index].version == number_of(version))
            return &hf_ocaml_layouts[index];
    }
    return NULL;
}

hf_error *hf_ocaml_check_sampling(const char *version)
{
    if (is_oxcaml(version))
        return refuse_oxcaml();
    return number_of(version) >= 500 && number_of(version) < 503 ? refuse_without_memprof() : NULL;
}

static const hf_ocaml_layout *newest_marked(hf_symbol_finder symbols)
{
    for (size_t count = hf_ocaml_layout_count; count > 0; count--) {
        if (find(symbols, hf_ocaml_layouts[count - 1].mark))
            return &hf_ocaml_layouts[count - 1];
    }
    return NULL;
}

/* The library needs no description to sample allocations, but does not build on an older version. */
static hf_error *refuse_unknown(const char *version)
{
    if (!version)
        return hf_error_create(HF_ERROR_UNRECOGNISED,
                               "the program runs on an unknown version of OCaml; " BUILD_WITH_KNOWN);
    bool is_newer = number_of(version) > hf_ocaml_layouts[hf_ocaml_layout_count - 1].version;
    return hf_error_create(
        HF_ERROR_UNRECOGNISED, "this holdfast does not know OCaml %.32s; %s" BUILD_WITH_KNOWN, version,
        is_newer ? "update holdfast, link its library to get allocations without snapshots, or " : "");
}

hf_error *hf_ocaml_check_version(const hf_ocaml_layout *layout, const char *version)
{
    const hf_ocaml_layout *stated = version ? hf_ocaml_layout_of(version) : layout;
    return stated && stated->version == layout->version ? NULL : refuse_unknown(version);
}

hf_error *hf_ocaml_detect_layout(hf_symbol_finder symbols, hf_address_space *space, hf_ocaml_layout *layout_out)
{
    const char *version = stated_version(symbols, space);
    if (find(symbols, "caml_local_realloc"))
        return refuse_oxcaml();
    if (version)
        HF_TRY(hf_ocaml_check_sampling(version));
    if (find(symbols, "caml_try_run_on_all_domains") && !find(symbols, "caml_memprof_scan_roots"))
        return refuse_without_memprof();

    const hf_ocaml_layout *layout = newest_marked(symbols);
    if (!layout)
        return refuse_unknown(version);
    HF_TRY(hf_ocaml_check_version(layout, version));

    *layout_out = *layout;
#ifdef HF_ARCH_IS_KNOWN
    uintptr_t c_call = find(symbols, "caml_c_call");
    if (c_call && hf_arch_pushes_frame_pointer(space, c_call))
        layout_out->at.first_frame += layout->frame_pointer_gap;
#endif
    return NULL;
}

uintptr_t hf_ocaml_require(hf_symbol_finder symbols, const char *name, const char **missing)
{
    uintptr_t address = find(symbols, name);
    if (!address)
        *missing = name;
    return address;
}

hf_error *hf_ocaml_check_required(const hf_ocaml_layout *layout, const char *missing)
{
    if (!missing)
        return NULL;
    return hf_error_create(HF_ERROR_UNRECOGNISED, "this build of %s has no %s, which holdfast needs", layout->name,
                           missing);
}

static hf_error *find_symbols(const hf_ocaml_layout *layout, hf_symbol_finder symbols, bool is_native,
                              hf_ocaml_runtime *runtime_out)
{
    hf_ocaml_runtime runtime = {.layout = *layout};
    const char *missing = NULL;
#define FIND(name) runtime.name = hf_ocaml_require(symbols, #name, &missing);
    HF_OCAML_COMMON_SYMBOLS(FIND)
    if (is_native) {
        HF_OCAML_NATIVE_SYMBOLS(FIND)
    } else {
        HF_OCAML_BYTECODE_SYMBOLS(FIND)
    }
    if (layout->has_domains) {
        HF_OCAML_5_SYMBOLS(FIND)
    } else {
        HF_OCAML_4_SYMBOLS(FIND)
    }
#undef FIND
#define FIND(name) runtime.name = find(symbols, #name);
    HF_OCAML_CONSTANT_SYMBOLS(FIND)
#undef FIND
    runtime.caml_ephe_none = find(symbols, "caml_ephe_none");

    HF_TRY(hf_ocaml_check_required(layout, missing));
    *runtime_out = runtime;
    return NULL;
}

hf_error *hf_ocaml_runtime_find(const hf_ocaml_layout *layout, hf_symbol_finder symbols, hf_ocaml_runtime *runtime_out)
{
    if (!find(symbols, "caml_globals")) {
        return hf_error_create(HF_ERROR_UNRECOGNISED, HF_NEEDS_NATIVE_CODE);
    }
    return find_symbols(layout, symbols, true, runtime_out);
}

hf_error *hf_ocaml_runtime_find_bytecode(const hf_ocaml_layout *layout, hf_symbol_finder symbols,
                                         hf_ocaml_runtime *runtime_out)
{
    return find_symbols(layout, symbols, false, runtime_out);
}
