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

static bool holds_table(hf_slice bytes, uint64_t offset, uint64_t count, size_t entry_bytes)
{
    return offset % sizeof(size_t) == 0 && lies_within(bytes, offset, count * entry_bytes);
}

hf_elf_file hf_elf_file_over(hf_slice bytes)
{
    hf_elf_file file = {bytes};
    const ElfW(Ehdr) *header = (const void *)bytes.text;
    if (bytes.length < sizeof *header || memcmp(header->e_ident, ELFMAG, SELFMAG) != 0)
        return file;

    file.header = header;
    if (holds_table(bytes, header->e_shoff, header->e_shnum, sizeof *file.sections)) {
        file.sections = (const void *)(bytes.text + header->e_shoff);
        file.section_count = header->e_shnum;
    }
    size_t count = header->e_phnum == PN_XNUM && file.section_count ? file.sections[0].sh_info : header->e_phnum;
    if (header->e_ident[EI_CLASS] == (sizeof(size_t) == 8 ? ELFCLASS64 : ELFCLASS32) &&
        holds_table(bytes, header->e_phoff, count, sizeof *file.segments)) {
        file.segments = (const void *)(bytes.text + header->e_phoff);
        file.segment_count = count;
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
        hf_slice names = hf_elf_file_contents(file, file.header->e_shstrndx);
        size_t offset = file.sections[section].sh_name;
        if (lies_within(names, offset, strlen(name) + 1) && memcmp(names.text + offset, name, strlen(name) + 1) == 0)
            return hf_elf_file_contents(file, section);
    }
    return (hf_slice){"", 0};
}

const ElfW(Phdr) * hf_elf_find_segment(const ElfW(Phdr) * segments, size_t count, unsigned type)
{
    for (size_t index = 0; index < count; index++) {
        if (segments[index].p_type == type)
            return &segments[index];
    }
    return NULL;
}

static hf_cursor take_padded(hf_cursor *notes, uint32_t length)
{
    hf_cursor part = hf_cursor_part(notes, length);
    hf_cursor_bytes(notes, -length % 4);
    return part;
}

bool hf_elf_next_note(hf_cursor *notes, hf_elf_note *note_out)
{
    if (hf_cursor_remaining(notes) < sizeof(ElfW(Nhdr)))
        return false;
    uint32_t owner_bytes = hf_cursor_u32(notes);
    uint32_t content_bytes = hf_cursor_u32(notes);
    note_out->type = hf_cursor_u32(notes);
    hf_cursor owner = take_padded(notes, owner_bytes);
    note_out->owner = hf_cursor_c_string(&owner);
    note_out->contents = take_padded(notes, content_bytes);
    return !notes->problem;
}
