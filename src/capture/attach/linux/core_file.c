#include "capture/attach/linux/core_file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

/* Offsets in the notes of a 64-bit process. */
enum {
    STATUS_THREAD_ID = 32,
    STATUS_REGISTERS = 112,
    PROCESS_ID = 24,
    PROCESS_ARGUMENTS = 56,
    PROCESS_BYTES = 136,
    FILE_MAPPING_BYTES = 24,
};

static hf_error *read_thread(hf_image *image, hf_cursor note)
{
    hf_native_thread thread = {0};
    const uint8_t *status = hf_cursor_bytes(&note, STATUS_REGISTERS + hf_arch_status_register_bytes);
    if (!status)
        return NULL;
    thread.id = (int)hf_load_u32(status + STATUS_THREAD_ID);
    memcpy(&thread.registers, status + STATUS_REGISTERS, hf_arch_status_register_bytes);
    return hf_vector_push(&image->threads, thread);
}

static hf_error *read_process(hf_image *image, hf_cursor note)
{
    const uint8_t *process = hf_cursor_bytes(&note, PROCESS_BYTES);
    if (!process)
        return NULL;
    image->pid = hf_load_u32(process + PROCESS_ID);
    const char *arguments = (const char *)process + PROCESS_ARGUMENTS;
    hf_slice trimmed = hf_slice_trim((hf_slice){arguments, strnlen(arguments, PROCESS_BYTES - PROCESS_ARGUMENTS)});
    image->command_line = hf_arena_duplicate(&image->texts, trimmed.text, trimmed.length);
    return image->command_line ? NULL : &hf_out_of_memory;
}

/* A count and the page size, then each mapping's start, end and offset, then their paths. */
static hf_error *read_files(hf_image *image, hf_cursor note)
{
    uint64_t count = hf_cursor_u64(&note);
    hf_cursor_u64(&note);
    hf_cursor mappings = hf_cursor_part(&note, HF_MIN(count, UINT32_MAX) * FILE_MAPPING_BYTES);
    for (const uint8_t *mapping; (mapping = hf_cursor_bytes(&mappings, FILE_MAPPING_BYTES));) {
        hf_slice path = hf_cursor_c_string(&note);
        if (!note.problem && hf_load_u64(mapping + 16) == 0)
            HF_TRY(hf_image_add_file(image, hf_load_u64(mapping), path.text));
    }
    return NULL;
}

static hf_error *read_note(hf_image *image, uint32_t type, hf_cursor note)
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

static hf_error *read_notes(hf_image *image, hf_cursor notes)
{
    for (hf_elf_note note; hf_elf_next_note(&notes, &note);) {
        if (hf_slice_equals(note.owner, "CORE"))
            HF_TRY(read_note(image, note.type, note.contents));
        if (hf_slice_equals(note.owner, "LINUX") && image->threads.count > 0) {
            hf_arch_read_register_note(note.type, note.contents.next, hf_cursor_remaining(&note.contents),
                                       &image->threads.items[image->threads.count - 1].registers);
        }
    }
    return notes.problem ? hf_error_create(HF_ERROR_DAMAGED, "its list of threads and files is damaged") : NULL;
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
        return read_notes(image, hf_cursor_over(bytes, segment->p_filesz, segment->p_offset));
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
    if (file.segment_count == 0 || file.header->e_type != ET_CORE)
        return hf_error_create(HF_ERROR_UNRECOGNISED,
                               "not a core file of " HF_PROCESSOR_NAME " Linux; if it is compressed, unpack it");
    if (!map_for_changes(path, file.bytes))
        return hf_error_create(HF_ERROR_SYSTEM, "cannot map it: %s", strerror(errno));

    for (size_t index = 0; index < file.segment_count; index++)
        HF_TRY(read_segment(image, file.bytes, &file.segments[index]));
    if (image->threads.count == 0 || !image->entry_point)
        return hf_error_create(HF_ERROR_DAMAGED, "the core does not describe the process's threads and entry point");
    return NULL;
}
