#include "capture/attach/linux/elf_image.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include "object/linux/own_symbols.h"

enum {
    PAGE_BYTES = 4096 /* the smallest that a system has */
};

void hf_image_read_auxiliary_vector(hf_image *image, hf_cursor vector)
{
    for (const uint8_t *entry; (entry = hf_cursor_bytes(&vector, sizeof(Elf64_auxv_t)));) {
        if (hf_load_u64(entry) == AT_ENTRY)
            image->entry_point = hf_load_u64(entry + sizeof(uint64_t));
    }
}

/* The segment that starts the file, or NULL. */
static const Elf64_Phdr *first_segment(hf_elf_file file)
{
    const Elf64_Phdr *first = hf_elf_find_segment(file.segments, file.segment_count, PT_LOAD);
    return first && first->p_offset == 0 ? first : NULL;
}

/* The first page holds the sizes of all segments and any build ID, and cores keep it. Stripping changes only the
 * file's header. */
static bool is_loaded_at(hf_image *image, hf_elf_file file, uintptr_t start)
{
    size_t length = HF_MIN(HF_MIN(first_segment(file)->p_filesz, file.bytes.length), (size_t)PAGE_BYTES);
    const char *loaded = hf_image_copied_bytes(image, start, length);
    size_t skipped = sizeof(Elf64_Ehdr);
    return length > skipped && (!loaded || memcmp(loaded + skipped, file.bytes.text + skipped, length - skipped) == 0);
}

static hf_error *add_loaded_file(hf_image *image, hf_elf_file file, uintptr_t bias, hf_symbols *symbols)
{
    for (size_t index = 0; index < file.segment_count; index++) {
        const Elf64_Phdr *segment = &file.segments[index];
        if (segment->p_type != PT_LOAD || segment->p_flags & PF_W || segment->p_offset > file.bytes.length)
            continue;
        uintptr_t start = bias + segment->p_vaddr;
        size_t length = HF_MIN(segment->p_filesz, file.bytes.length - segment->p_offset);
        HF_TRY(hf_vector_push(&image->stored,
                              (hf_memory_range){start, start + length, (char *)file.bytes.text + segment->p_offset}));
    }
    return hf_symbols_add_stored(symbols, file, bias);
}

hf_error *hf_image_open_file(hf_image *image, const char *path, hf_elf_file *file_out)
{
    HF_TRY(hf_vector_reserve(&image->open_files, image->open_files.count + 1));
    *file_out = hf_elf_file_map(path);
    if (file_out->header && file_out->header->e_machine != hf_arch_elf_machine)
        file_out->segment_count = 0;
    return file_out->bytes.text ? hf_vector_push(&image->open_files, file_out->bytes) : NULL;
}

static void note_variables(hf_image *image, hf_elf_file file, uintptr_t bias)
{
    for (size_t index = 0; index < file.segment_count; index++) {
        const Elf64_Phdr *segment = &file.segments[index];
        if (segment->p_type == PT_TLS && segment->p_align) {
            image->thread_local_bytes = segment->p_memsz;
            image->thread_local_alignment = segment->p_align;
        }
        if (segment->p_type == PT_LOAD && segment->p_memsz > segment->p_filesz) {
            image->zeroed_start = bias + segment->p_vaddr + segment->p_filesz;
            image->zeroed_end = bias + segment->p_vaddr + segment->p_memsz;
        }
    }
}

/* The file whose mappings hold the entry point, or NULL. */
static const hf_loaded_file *loaded_executable(const hf_image *image)
{
    const hf_loaded_file *found = NULL;
    for (size_t index = 0; index < image->loaded.count; index++) {
        if (image->loaded.items[index].start <= image->entry_point)
            found = &image->loaded.items[index];
    }
    return found;
}

static hf_error *open_executable(hf_image *image, const char *path, hf_elf_file *file_out)
{
    if (access(path, R_OK) != 0)
        return hf_error_create(HF_ERROR_SYSTEM, "cannot read %s: %s", path, strerror(errno));
    HF_TRY(hf_image_open_file(image, path, file_out));
    return first_segment(*file_out)
               ? NULL
               : hf_error_create(HF_ERROR_UNRECOGNISED, "%s is not an " HF_PROCESSOR_NAME " executable", path);
}

static hf_error *load_executable(hf_image *image, const char *path, hf_symbols *symbols)
{
    hf_elf_file file = {0};
    HF_TRY(open_executable(image, path, &file));

    const hf_loaded_file *loaded = loaded_executable(image);
    /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): an open file has a header */
    uintptr_t bias = image->entry_point - file.header->e_entry;
    uintptr_t start = bias + first_segment(file)->p_vaddr;
    image->executable = loaded ? loaded->path : path;
    if ((loaded && loaded->start != start) || !is_loaded_at(image, file, start)) {
        return hf_error_create(HF_ERROR_UNRECOGNISED,
                               "%s is not the executable that the process ran; it needs the very same build of %s",
                               path, image->executable);
    }
    note_variables(image, file, bias);
    return add_loaded_file(image, file, bias, symbols);
}

hf_error *hf_image_load_files(hf_image *image, const char *path, const char *root, hf_symbols *symbols)
{
    HF_TRY(load_executable(image, path, symbols));
    const hf_loaded_file *executable = loaded_executable(image);
    for (size_t index = 0; index < image->loaded.count; index++) {
        const hf_loaded_file *loaded = &image->loaded.items[index];
        char library[PATH_MAX];
        snprintf(library, sizeof library, "%s%s", root, loaded->path);
        if (loaded == executable || hf_slice_starts_with(hf_slice_of(loaded->path), "/dev/"))
            continue;
        hf_elf_file file;
        HF_TRY(hf_image_open_file(image, library, &file));
        if (first_segment(file) && is_loaded_at(image, file, loaded->start))
            HF_TRY(add_loaded_file(image, file, loaded->start - first_segment(file)->p_vaddr, symbols));
    }
    return hf_symbols_sort(symbols);
}

static hf_error *copy_initial_data(hf_image *image, hf_elf_file file)
{
    for (const Elf64_Phdr *segment = file.segments; segment < file.segments + file.segment_count; segment++) {
        if (segment->p_type != PT_LOAD || !(segment->p_flags & PF_W) || segment->p_offset > file.bytes.length)
            continue;
        size_t length = HF_MIN(segment->p_filesz, file.bytes.length - segment->p_offset);
        char *copy = hf_arena_duplicate(&image->texts, file.bytes.text + segment->p_offset, length);
        if (!copy)
            return &hf_out_of_memory;
        HF_TRY(hf_image_add_memory(image, (hf_memory_range){segment->p_vaddr, segment->p_vaddr + length, copy}));
    }
    return NULL;
}

/* The program lies at the addresses that its file states. Some linkers leave its pointers only in the relocations. */
hf_error *hf_image_load_unstarted(hf_image *image, const char *path, hf_symbols *symbols)
{
    hf_elf_file file = {0};
    image->executable = "it";
    HF_TRY(open_executable(image, path, &file));
    HF_TRY(copy_initial_data(image, file));
    hf_slice section = hf_elf_file_section(file, ".rela.dyn");
    for (size_t offset = 0; offset + sizeof(Elf64_Rela) <= section.length; offset += sizeof(Elf64_Rela)) {
        Elf64_Rela relocation;
        memcpy(&relocation, section.text + offset, sizeof relocation);
        if (ELF64_R_TYPE(relocation.r_info) == hf_arch_relative_relocation)
            hf_image_store(image, relocation.r_offset, (uintptr_t)relocation.r_addend);
    }
    HF_TRY(add_loaded_file(image, file, 0, symbols));
    return hf_symbols_sort(symbols);
}
