#include "ocaml/long_names.h"

#include "arch/processor.h"

enum {
    NAME_ALIGNMENT = 4
};

/* Whether another piece of the name follows a full one, which ends at `end`. */
typedef bool continuation_test(hf_address_space *space, const char *piece, uintptr_t end);

void hf_long_names_deinit(hf_long_names *names)
{
    hf_map_deinit(&names->by_address);
    hf_arena_deinit(&names->texts);
}

static const char *whole_name(hf_long_names *names, hf_address_space *space, uintptr_t address,
                              continuation_test *goes_on)
{
    const char *first = hf_space_text(space, address);
    if (HF_NAME_PIECE_BYTES == 0 || !names || strlen(first) != HF_NAME_PIECE_BYTES)
        return first;
    uint64_t *known = hf_map_slot(&names->by_address, address);
    if (!known || *known)
        return known ? (const char *)(uintptr_t)*known : first;

    const char *whole = first;
    for (const char *piece = first; whole && strlen(piece) == HF_NAME_PIECE_BYTES;) {
        address += HF_NAME_PIECE_BYTES + 1;
        if (!goes_on(space, piece, address))
            break;
        piece = hf_space_text(space, address);
        whole = hf_arena_printf(&names->texts, "%s%s", whole, piece);
    }
    *known = (uintptr_t)whole;
    return whole ? whole : first;
}

/* What follows a function's name is aligned with zeros. */
static bool function_goes_on(hf_address_space *space, const char *piece, uintptr_t end)
{
    (void)piece;
    return end % NAME_ALIGNMENT != 0 && hf_space_u8(space, end) != 0;
}

/* The next file's name may follow at once, so only an extension marks the end. */
static bool file_goes_on(hf_address_space *space, const char *piece, uintptr_t end)
{
    const char *dot = strrchr(piece, '.');
    bool has_extension = dot && dot[1] && !strchr(dot, '/') && strcmp(dot, ".m") != 0;
    return !has_extension && hf_space_u8(space, end) != 0;
}

const char *hf_long_function_name(hf_long_names *names, hf_address_space *space, uintptr_t address)
{
    return whole_name(names, space, address, function_goes_on);
}

const char *hf_long_file_name(hf_long_names *names, hf_address_space *space, uintptr_t address)
{
    return whole_name(names, space, address, file_goes_on);
}
