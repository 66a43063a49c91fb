#include "ocaml/runtime.h"

#include <stdio.h>

enum {
    PUSH_RBP = 0x55,
    MAX_SYS_DATA_BYTES = 1 << 16,
};

typedef struct {
    unsigned major;
    unsigned minor;
    const char *present[2];
    const char *absent;
} fingerprint;

/* No native runtime holds its version as data. Each of these has symbols that its predecessor lacks, and lacks one
 * that its successor has. */
static const fingerprint fingerprints[] = {
    {4, 13, {"Caml_state", "caml_log2_float"}, "caml_ml_set_buffered"},
    {4, 14, {"Caml_state", "caml_ml_set_buffered"}, "caml_try_run_on_all_domains"},
    {5, 3, {"caml_memprof_run_callbacks_res", "caml_enter_global_barrier"}, "caml_atomic_load_field"},
};

static uintptr_t find(hf_symbol_finder symbols, const char *name)
{
    return symbols.find(symbols.context, name);
}

static const fingerprint *match_fingerprint(hf_symbol_finder symbols)
{
    for (size_t index = 0; index < HF_COUNT(fingerprints); index++) {
        const fingerprint *print = &fingerprints[index];
        if (find(symbols, print->present[0]) && find(symbols, print->present[1]) && !find(symbols, print->absent))
            return print;
    }
    return NULL;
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

/* Sys.ocaml_version, or NULL if the program does not link that module. */
static const char *stated_version(hf_symbol_finder symbols, hf_address_space *space)
{
    uintptr_t start = find_in_sys(symbols, "data_begin");
    uintptr_t end = find_in_sys(symbols, "data_end");
    if (!start || end - start > MAX_SYS_DATA_BYTES)
        return NULL;

    const uintptr_t string_tag = 252;
    for (uintptr_t header = start; header + 2 * (uintptr_t)HF_WORD_BYTES <= end; header += HF_WORD_BYTES) {
        if ((hf_space_word(space, header) & 0xff) != string_tag)
            continue;
        const char *text = hf_space_text(space, header + HF_WORD_BYTES);
        if (is_digit(text[0]) && text[1] == '.' && is_digit(text[2]))
            return text;
    }
    return NULL;
}

static bool version_agrees(const char *version, const fingerprint *print)
{
    char prefix[32];
    int length = snprintf(prefix, sizeof prefix, "%u.%u.", print->major, print->minor);
    return strncmp(version, prefix, (size_t)length) == 0;
}

hf_error *hf_ocaml_detect_layout(hf_symbol_finder symbols, hf_address_space *space, const hf_ocaml_layout **layout_out)
{
    const fingerprint *print = match_fingerprint(symbols);
    const char *version = stated_version(symbols, space);
    if (!print || (version && !version_agrees(version, print))) {
        return hf_error_create(HF_ERROR_UNRECOGNISED,
                               "the program runs on %s%.32s, and only 4.13, 4.14 and 5.3 are known; link it with the "
                               "holdfast library instead",
                               version ? "OCaml " : "an unknown version of OCaml", version ? version : "");
    }

    uintptr_t c_call = find(symbols, "caml_c_call");
    bool frame_pointers = c_call && hf_space_u8(space, c_call) == PUSH_RBP;
    *layout_out = hf_ocaml_known_layout(print->major, print->minor, frame_pointers);
    return NULL;
}

hf_error *hf_ocaml_runtime_find(const hf_ocaml_layout *layout, hf_symbol_finder symbols, hf_ocaml_runtime *runtime_out)
{
    if (!find(symbols, "caml_globals")) {
        return hf_error_create(HF_ERROR_UNRECOGNISED,
                               "heap snapshots need native code, and this program is bytecode; build it with ocamlopt");
    }

    hf_ocaml_runtime runtime = {.layout = *layout};
    const char *missing = NULL;
#define FIND(name)                                                                                                     \
    runtime.name = find(symbols, #name);                                                                               \
    missing = runtime.name ? missing : #name;
    HF_OCAML_COMMON_SYMBOLS(FIND)
    if (layout->major < 5) {
        HF_OCAML_4_SYMBOLS(FIND)
    } else {
        HF_OCAML_5_SYMBOLS(FIND)
    }
#undef FIND

    if (missing) {
        return hf_error_create(HF_ERROR_UNRECOGNISED, "this build of OCaml %u.%u has no %s, which heap snapshots need",
                               layout->major, layout->minor, missing);
    }
    *runtime_out = runtime;
    return NULL;
}
