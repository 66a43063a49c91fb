/* An ELF file of this machine's kind, mapped for reading. Nothing here allocates or locks. */
#ifndef HF_OBJECT_LINUX_ELF_FILE_H
#define HF_OBJECT_LINUX_ELF_FILE_H

#include <link.h>

#include "base/slice.h"

/* One that cannot be read, or is not ELF, has no sections. */
typedef struct {
    hf_slice bytes;
    const ElfW(Shdr) * sections;
    size_t section_count;
} hf_elf_file;

/* The bytes are borrowed, and aligned as a pointer is. */
hf_elf_file hf_elf_file_over(hf_slice bytes);

hf_elf_file hf_elf_file_map(const char *path);
void hf_elf_file_unmap(hf_elf_file file);

/* Both are empty for a section that is absent, compressed or not within the file. */
hf_slice hf_elf_file_contents(hf_elf_file file, size_t section);
hf_slice hf_elf_file_section(hf_elf_file file, const char *name);

#endif
