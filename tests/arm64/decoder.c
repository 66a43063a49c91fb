/* Prints what lib/arch/arm64 makes of a range of an arm64 executable or library. It runs on any processor.
 *
 *     decoder instructions FILE START END    each instruction, as decoder.test.mjs words objdump's
 *     decoder rules FILE START END           where the mended tables and the code itself tell of different frames
 */
#include <elf.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "arch/arm64/instruction.h"
#include "object/linux/unwind_rules.h"

enum {
    IMAGE_BYTES = 1 << 26
};

static _Alignas(HF_ARM64_PAGE_BYTES) uint8_t image[IMAGE_BYTES];
static const uint8_t *unwind_index;

static bool read_at(FILE *file, uint64_t offset, void *bytes, size_t length)
{
    return fseek(file, (long)offset, SEEK_SET) == 0 && fread(bytes, 1, length, file) == length;
}

static bool load(FILE *file)
{
    Elf64_Ehdr header;
    if (!file || !read_at(file, 0, &header, sizeof header))
        return false;
    for (size_t index = 0; index < header.e_phnum; index++) {
        Elf64_Phdr segment;
        if (!read_at(file, header.e_phoff + index * sizeof segment, &segment, sizeof segment) ||
            segment.p_vaddr + segment.p_filesz > IMAGE_BYTES ||
            !read_at(file, segment.p_offset, image + segment.p_vaddr, segment.p_filesz))
            return false;
        if (segment.p_type == PT_GNU_EH_FRAME)
            unwind_index = image + segment.p_vaddr;
    }
    return unwind_index != NULL;
}

static const void *translate(void *unused, uintptr_t address, size_t length)
{
    (void)unused;
    return address < IMAGE_BYTES - length ? image + address : NULL;
}

static void print_instruction(hf_address_space *space, uintptr_t address)
{
    static const char *const kinds[] = {"other", "call", "jump", "return", "branch", "address", "add", "load", "store"};
    hf_arm64_instruction found = hf_arm64_decode(space, address);
    printf("%" PRIxPTR " %s %u %u %u %d %d %u %" PRIxPTR "\n", address, kinds[found.kind], found.first, found.second,
           found.base, found.offset, found.step, found.word_count, found.target);
}

/* While the return address is both in its register and on the stack, either will do. */
static void compare_rules(hf_address_space *space, uintptr_t address)
{
    hf_unwind_rule told;
    hf_unwind_rule read;
    address = hf_arch_skip_collector_call(space, address, true);
    if (!hf_unwind_rule_find(unwind_index, (uintptr_t)image + address, &told) ||
        !hf_arch_mend_rule(space, address, true, &told) || told.expression || told.base != HF_DWARF_STACK_POINTER ||
        !hf_arch_mend_rule(space, address, false, &read))
        return;
    int told_slot = told.saved[HF_RULE_RETURN];
    int read_slot = read.saved[HF_RULE_RETURN];
    hf_arm64_instruction next = hf_arm64_decode(space, address);
    bool is_unsaved = next.kind == HF_ARM64_STORE && (next.first == HF_X_LINK || next.second == HF_X_LINK);
    bool agree = told.offset == read.offset && (told_slot == read_slot || (!read_slot && !is_unsaved));
    printf("%" PRIxPTR " %s %d/%d %d/%d\n", address, agree ? "same" : "different", told.offset, told_slot, read.offset,
           read_slot);
}

int main(int count, char **arguments)
{
    if (count != 5 || !load(fopen(arguments[2], "rb")))
        return EXIT_FAILURE;
    hf_address_space space = {translate};
    uintptr_t end = strtoull(arguments[4], NULL, 0);
    for (uintptr_t address = strtoull(arguments[3], NULL, 0); address < end; address += HF_ARM64_BYTES)
        (strcmp(arguments[1], "rules") == 0 ? compare_rules : print_instruction)(&space, address);
    return EXIT_SUCCESS;
}
