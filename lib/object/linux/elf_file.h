/* The one reader of ELF files: executables, libraries and cores, mapped for reading. Nothing here allocates or locks.
 */
#ifndef HF_OBJECT_LINUX_ELF_FILE_H
#define HF_OBJECT_LINUX_ELF_FILE_H

#include <link.h>

#include "base/cursor.h"

/* One that cannot be read, or is not ELF, has no header. A table that is not within the file is empty, and so is that
 * of the segments in a file of another word size than ours. */
typedef struct {
    hf_slice bytes;
    const ElfW(Ehdr) * header;
    const ElfW(Shdr) * sections;
    size_t section_count;
    const ElfW(Phdr) * segments;
    size_t segment_count;
} hf_elf_file;

/* The bytes are borrowed, and aligned as a pointer is. */
hf_elf_file hf_elf_file_over(hf_slice bytes);

hf_elf_file hf_elf_file_map(const char *path);
void hf_elf_file_unmap(hf_elf_file file);

/* Both are empty for a section that is absent, compressed or not within the file. */
hf_slice hf_elf_file_contents(hf_elf_file file, size_t section);
hf_slice hf_elf_file_section(hf_elf_file file, const char *name);

/* The first segment of a type, in a file or among those that the system has loaded; or NULL. */
const ElfW(Phdr) * hf_elf_find_segment(const ElfW(Phdr) * segments, size_t count, unsigned type);

typedef struct {
    uint32_t type;
    hf_slice owner;
    hf_cursor contents;
} hf_elf_note;

/* Takes one from the contents of a segment of notes. False at their end, or if they are damaged and the cursor fails.
 */
bool hf_elf_next_note(hf_cursor *notes, hf_elf_note *note_out);

#endif
