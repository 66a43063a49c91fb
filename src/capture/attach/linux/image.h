/* Another process as we know it: a private copy of its memory, its threads and its files. A zeroed image is empty. */
#ifndef HF_CAPTURE_ATTACH_LINUX_IMAGE_H
#define HF_CAPTURE_ATTACH_LINUX_IMAGE_H

#include "arch/linux/threads.h"
#include "base/buffer.h"
#include "object/linux/elf_file.h"
#include "object/symbols.h"

typedef struct {
    int id;
    hf_registers registers;
} hf_native_thread;

typedef struct {
    uintptr_t start;
    uintptr_t end;
    char *bytes; /* borrowed */
} hf_memory_range;

typedef hf_vector(hf_memory_range) hf_memory_ranges;

/* A file whose first page is mapped. */
typedef struct {
    uintptr_t start;
    const char *path;
} hf_loaded_file;

typedef struct {
    hf_memory_ranges copied; /* by address; writable */
    hf_memory_ranges stored; /* what the files hold of code and constants */
    size_t last_used;
    hf_vector(hf_native_thread) threads;
    hf_vector(hf_loaded_file) loaded;
    hf_vector(hf_elf_file) open_files;
    hf_arena texts;

    uint64_t pid;
    uintptr_t entry_point;
    uint64_t resident_bytes; /* 0 where unknown */
    const char *executable;
    const char *command_line;

    /* Of the executable. */
    uintptr_t zeroed_start; /* its variables that start as 0 */
    uintptr_t zeroed_end;
    size_t thread_local_bytes;
    size_t thread_local_alignment;
} hf_image;

void hf_image_deinit(hf_image *image);

/* Ranges come in the order of their addresses. */
hf_error *hf_image_add_memory(hf_image *image, hf_memory_range range) HF_MUST_USE;
hf_error *hf_image_add_file(hf_image *image, uintptr_t start, const char *path) HF_MUST_USE;
void hf_image_read_auxiliary_vector(hf_image *image, hf_cursor vector);

/* As hf_elf_file_map, but the file stays mapped for as long as the image lasts. One for another processor has
 * no segments. */
hf_error *hf_image_open_file(hf_image *image, const char *path, hf_elf_file *file_out) HF_MUST_USE;

/* The image must stay where it is. */
hf_address_space hf_image_space(hf_image *image);

/* Changes the copy, never the process. Absent memory stays absent. */
void hf_image_store(hf_image *image, uintptr_t address, uintptr_t word);

/* Reads the executable at `path`, which must be the one that the process ran, and those of its libraries that are
 * still on disk under `root`. */
hf_error *hf_image_load_files(hf_image *image, const char *path, const char *root, hf_symbols *symbols) HF_MUST_USE;

/* Fills an empty image with an executable alone, as it is before its first instruction. */
hf_error *hf_image_load_unstarted(hf_image *image, const char *path, hf_symbols *symbols) HF_MUST_USE;

#endif
