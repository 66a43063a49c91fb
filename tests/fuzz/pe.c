/* A Windows executable's symbols. The same bytes then serve as its loaded image and as the stack of a thread that is
 * unwound from each symbol. They end in the offset of the table of functions, and its length. */
#include "fuzz.h"

#include "capture/windows/stack_walk.h"
#include "object/pe_file.h"

enum {
    BASE = 0x10000,
    TRAILER_BYTES = 4,
    MAX_WALKS = 8,
};

typedef struct {
    hf_slice bytes;
    hf_pe_image image;
} loaded_program;

static const void *translate(void *context, uintptr_t address, size_t length)
{
    hf_slice bytes = ((const loaded_program *)context)->bytes;
    size_t offset = address - BASE;
    return offset <= bytes.length && length <= bytes.length - offset ? bytes.text + offset : NULL;
}

static const hf_pe_image *image_at(void *context, uintptr_t address)
{
    return translate(context, address, 1) ? &((const loaded_program *)context)->image : NULL;
}

static void walk(loaded_program *loaded, uintptr_t address, uintptr_t stack)
{
    static const hf_ocaml_layout fibers = {.has_domains = true, .at = {.local_roots = 8, .current_stack = 16}};
    hf_address_space space = {translate, loaded};
    hf_ocaml_frames frames = {&space, 5};
    hf_walked_program program = {&space,   &frames, address % 2 ? &fibers : NULL, address, address + 64,
                                 image_at, loaded};
    hf_machine machine = {address, {[HF_RSP] = stack, [HF_RBP] = stack, [HF_R14] = stack}};
    hf_stack_keys keys = {0};
    fuzz_require_ok(hf_stack_walk(&program, machine, &keys));
    fuzz_require(keys.count > 0);
    hf_vector_deinit(&keys);
}

void fuzz_pe(uint8_t *bytes, size_t length)
{
    hf_symbols symbols = {0};
    fuzz_accept(hf_coff_add_symbols(bytes, length, BASE, &symbols), NULL);
    fuzz_require_ok(hf_symbols_sort(&symbols));
    for (size_t index = 1; index < HF_MIN(symbols.all.count, (size_t)MAX_WALKS); index++) {
        const uint8_t *trailer = bytes + length - TRAILER_BYTES;
        loaded_program loaded = {{(const char *)bytes, length},
                                 {BASE, BASE + hf_load_u16(trailer), trailer[2], trailer[3] % 2}};
        walk(&loaded, symbols.all.items[index].address, symbols.all.items[0].address);
    }
    hf_symbols_deinit(&symbols);
}
