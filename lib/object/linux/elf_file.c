#include "object/linux/elf_file.h"

#include "os/os.h"

/* Older C libraries lack it. */
#ifndef SHF_COMPRESSED
#define SHF_COMPRESSED (1 << 11)
#endif

static bool lies_within(hf_slice bytes, uint64_t offset, uint64_t length)
{
    return offset <= bytes.length && length <= bytes.length - offset;
}

hf_elf_file hf_elf_file_over(hf_slice bytes)
{
    hf_elf_file file = {bytes};
    const ElfW(Ehdr) *header = (const void *)bytes.text;
    if (bytes.length >= sizeof *header && memcmp(header->e_ident, ELFMAG, SELFMAG) == 0 &&
        header->e_shoff % sizeof(size_t) == 0 &&
        lies_within(bytes, header->e_shoff, header->e_shnum * sizeof(ElfW(Shdr)))) {
        file.sections = (const void *)(bytes.text + header->e_shoff);
        file.section_count = header->e_shnum;
    }
    return file;
}

hf_elf_file hf_elf_file_map(const char *path)
{
    size_t length;
    const char *bytes = hf_path_map(path, &length);
    return bytes ? hf_elf_file_over((hf_slice){bytes, length}) : (hf_elf_file){0};
}

void hf_elf_file_unmap(hf_elf_file file)
{
    if (file.bytes.text)
        hf_path_unmap(file.bytes.text, file.bytes.length);
}

hf_slice hf_elf_file_contents(hf_elf_file file, size_t section)
{
    const ElfW(Shdr) *header = section < file.section_count ? &file.sections[section] : NULL;
    if (!header || header->sh_type == SHT_NOBITS || (header->sh_flags & SHF_COMPRESSED) ||
        !lies_within(file.bytes, header->sh_offset, header->sh_size))
        return (hf_slice){"", 0};
    return (hf_slice){file.bytes.text + header->sh_offset, header->sh_size};
}

hf_slice hf_elf_file_section(hf_elf_file file, const char *name)
{
    for (size_t section = 0; section < file.section_count; section++) {
        hf_slice names = hf_elf_file_contents(file, ((const ElfW(Ehdr) *)(const void *)file.bytes.text)->e_shstrndx);
        size_t offset = file.sections[section].sh_name;
        if (lies_within(names, offset, strlen(name) + 1) && memcmp(names.text + offset, name, strlen(name) + 1) == 0)
            return hf_elf_file_contents(file, section);
    }
    return (hf_slice){"", 0};
}
