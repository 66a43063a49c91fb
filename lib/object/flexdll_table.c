#include "object/flexdll_table.h"

enum {
    ENTRY_BYTES = 2 * HF_WORD_BYTES,
    TABLE_ALIGNMENT = 4,
};

static const char *name_of(hf_address_space *space, uintptr_t entry)
{
    return hf_space_text(space, hf_space_field(space, entry, 1));
}

/* The count stands where the entry before the first would have its name, and is too small to point at one. */
static hf_error *add_table(hf_address_space *space, uintptr_t entry, hf_address_range section, hf_symbols *symbols)
{
    while (entry - section.start >= ENTRY_BYTES && *name_of(space, entry - ENTRY_BYTES))
        entry -= ENTRY_BYTES;
    uintptr_t count = hf_space_word(space, entry - HF_WORD_BYTES);
    if (count > (section.end - entry) / ENTRY_BYTES)
        return NULL;
    for (; count > 0; count--, entry += ENTRY_BYTES) {
        const char *name = name_of(space, entry);
        HF_TRY(hf_symbols_add(symbols, name, strlen(name), hf_space_word(space, entry), 0));
    }
    return NULL;
}

hf_error *hf_flexdll_add_symbols(hf_pe_file *file, hf_symbol known, hf_symbols *symbols)
{
    hf_address_space space = file->space;
    size_t name_bytes = strlen(known.name) + 1;
    for (size_t index = 0; index < file->headers.section_count; index++) {
        hf_pe_section section = hf_pe_section_at(&file->headers, index);
        uintptr_t start = file->base + section.offset;
        hf_address_range data = {start, start + HF_MIN(section.bytes, section.file_bytes)};
        if (!(section.flags & HF_PE_SECTION_IS_WRITABLE))
            continue;
        for (uintptr_t entry = data.start; entry < data.end; entry += TABLE_ALIGNMENT) {
            if (hf_space_word(&space, entry) != known.address)
                continue;
            const char *name = hf_space_bytes(&space, hf_space_field(&space, entry, 1), name_bytes);
            if (name && memcmp(name, known.name, name_bytes) == 0)
                return add_table(&space, entry, data, symbols);
        }
    }
    return NULL;
}
