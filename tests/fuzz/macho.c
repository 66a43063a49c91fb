/* A macOS executable's symbols. The same bytes then serve as its loaded image. */
#include "fuzz.h"

#include "object/macho_file.h"

enum {
    BASE = 0x10000,
};

static const void *translate(void *context, uintptr_t address, size_t length)
{
    hf_slice bytes = *(const hf_slice *)context;
    size_t offset = address - BASE;
    return offset <= bytes.length && length <= bytes.length - offset ? bytes.text + offset : NULL;
}

void fuzz_macho(uint8_t *bytes, size_t length)
{
    hf_slice file = {(const char *)bytes, length};
    hf_address_space space = {translate, &file};
    hf_symbols symbols = {0};
    fuzz_accept(hf_macho_add_file(&symbols, file, HF_MACHO_ARM64), NULL);
    fuzz_accept(hf_macho_add_file(&symbols, file, HF_MACHO_X86_64), NULL);
    fuzz_accept(hf_macho_add_image(&symbols, &space, BASE), NULL);
    fuzz_require_ok(hf_symbols_sort(&symbols));
    for (size_t index = 0; index < symbols.all.count; index++)
        fuzz_require(symbols.all.items[index].name[0] != '\0');
    hf_symbols_deinit(&symbols);
}
