#include "capture/linux/core_file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

/* Offsets in x86-64's notes. */
enum {
    STATUS_THREAD_ID = 32,
    STATUS_REGISTERS = 112,
    PROCESS_ID = 24,
    PROCESS_ARGUMENTS = 56,
    PROCESS_BYTES = 136,
    FILE_LIST_HEAD_BYTES = 16,
};

typedef struct {
    uint64_t start;
    uint64_t end;
    uint64_t page_offset;
} file_mapping;

static hf_error *read_thread(hf_image *image, hf_slice note)
{
    hf_native_thread thread;
    if (note.length < STATUS_REGISTERS + sizeof thread.registers)
        return NULL;
    memcpy(&thread.id, note.text + STATUS_THREAD_ID, sizeof thread.id);
    memcpy(&thread.registers, note.text + STATUS_REGISTERS, sizeof thread.registers);
    return hf_vector_push(&image->threads, thread);
}

static hf_error *read_process(hf_image *image, hf_slice note)
{
    if (note.length < PROCESS_BYTES)
        return NULL;
    uint32_t pid;
    memcpy(&pid, note.text + PROCESS_ID, sizeof pid);
    image->pid = pid;
    const char *arguments = note.text + PROCESS_ARGUMENTS;
    hf_slice trimmed = hf_slice_trim((hf_slice){arguments, strnlen(arguments, PROCESS_BYTES - PROCESS_ARGUMENTS)});
    image->command_line = hf_arena_duplicate(&image->texts, trimmed.text, trimmed.length);
    return image->command_line ? NULL : &hf_out_of_memory;
}

/* A count and the page size, then the mappings, then their paths. */
static hf_error *read_files(hf_image *image, hf_slice note)
{
    uint64_t count;
    if (note.length < FILE_LIST_HEAD_BYTES)
        return NULL;
    memcpy(&count, note.text, sizeof count);
    hf_slice mappings = hf_slice_from(note, FILE_LIST_HEAD_BYTES);
    if (count > mappings.length / sizeof(file_mapping))
        return NULL;

    hf_slice paths = hf_slice_from(mappings, count * sizeof(file_mapping));
    for (size_t index = 0; index < count && memchr(paths.text, '\0', paths.length); index++) {
        file_mapping mapping;
        memcpy(&mapping, mappings.text + index * sizeof mapping, sizeof mapping);
        if (mapping.page_offset == 0)
            HF_TRY(hf_image_add_file(image, mapping.start, paths.text));
        paths = hf_slice_from(paths, strlen(paths.text) + 1);
    }
    return NULL;
}

static hf_error *read_note(hf_image *image, uint32_t type, hf_slice note)
{
    switch (type) {
    case NT_PRSTATUS:
        return read_thread(image, note);
    case NT_PRPSINFO:
        return read_process(image, note);
    case NT_FILE:
        return read_files(image, note);
    case NT_AUXV:
        hf_image_read_auxiliary_vector(image, note);
        return NULL;
    default:
        return NULL;
    }
}

static size_t padded(uint32_t length)
{
    return ((size_t)length + 3) / 4 * 4;
}

static hf_error *read_notes(hf_image *image, hf_slice notes)
{
    Elf64_Nhdr header;
    while (notes.length >= sizeof header) {
        memcpy(&header, notes.text, sizeof header);
        size_t start = sizeof header + padded(header.n_namesz);
        if (start + padded(header.n_descsz) > notes.length)
            return hf_error_create(HF_ERROR_DAMAGED, "its list of threads and files is damaged");
        if (header.n_namesz == sizeof "CORE" && memcmp(notes.text + sizeof header, "CORE", sizeof "CORE") == 0)
            HF_TRY(read_note(image, header.n_type, (hf_slice){notes.text + start, header.n_descsz}));
        notes = hf_slice_from(notes, start + padded(header.n_descsz));
    }
    return NULL;
}

static hf_error *read_segment(hf_image *image, hf_slice file, const Elf64_Phdr *segment)
{
    if (segment->p_filesz == 0)
        return NULL;
    if (segment->p_offset > file.length || segment->p_filesz > file.length - segment->p_offset) {
        return hf_error_create(HF_ERROR_DAMAGED,
                               "the core is cut short at byte %zu; was `ulimit -c` too low, or the "
                               "disk full?",
                               file.length);
    }
    char *bytes = (char *)file.text + segment->p_offset;
    if (segment->p_type == PT_NOTE)
        return read_notes(image, (hf_slice){bytes, segment->p_filesz});
    if (segment->p_type != PT_LOAD)
        return NULL;
    return hf_image_add_memory(image, (hf_memory_range){segment->p_vaddr, segment->p_vaddr + segment->p_filesz, bytes});
}

/* Makes the mapping one that can be changed without changing the file, however much larger than memory it is. */
static bool map_for_changes(const char *path, hf_slice bytes)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    void *mapped = mmap((void *)bytes.text, bytes.length, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_FIXED | MAP_NORESERVE, descriptor, 0);
    if (descriptor >= 0)
        close(descriptor);
    return mapped != MAP_FAILED;
}

hf_error *hf_core_file_read(const char *path, hf_image *image)
{
    if (access(path, R_OK) != 0)
        return hf_error_create(HF_ERROR_SYSTEM, "cannot read it: %s", strerror(errno));
    hf_elf_file file;
    HF_TRY(hf_image_open_file(image, path, &file));
    const Elf64_Phdr *segments;
    size_t count = hf_elf_segments(file, &segments);
    if (count == 0 || ((const Elf64_Ehdr *)(const void *)file.bytes.text)->e_type != ET_CORE)
        return hf_error_create(HF_ERROR_UNRECOGNISED,
                               "not a core file of x86-64 Linux; if it is compressed, unpack it");
    if (!map_for_changes(path, file.bytes))
        return hf_error_create(HF_ERROR_SYSTEM, "cannot map it: %s", strerror(errno));

    for (size_t index = 0; index < count; index++)
        HF_TRY(read_segment(image, file.bytes, &segments[index]));
    if (image->threads.count == 0 || !image->entry_point)
        return hf_error_create(HF_ERROR_DAMAGED, "the core does not describe the process's threads and entry point");
    return NULL;
}
