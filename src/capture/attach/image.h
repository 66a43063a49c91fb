/* Another process as we know it: a private copy of its memory, its threads and its files. A zeroed image is empty. */
#ifndef HF_CAPTURE_ATTACH_IMAGE_H
#define HF_CAPTURE_ATTACH_IMAGE_H

#include "arch/stopped_thread.h"
#include "base/buffer.h"
#include "base/slice.h"
#include "object/symbols.h"

typedef struct {
    int id;
    hf_registers registers;
    hf_call_place caller_of_c; /* where the system's unwind data tells; otherwise zeros */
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
    hf_vector(hf_slice) open_files; /* from hf_path_map */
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

/* The image must stay where it is. */
hf_address_space hf_image_space(hf_image *image);

/* NULL unless all of them were copied. */
char *hf_image_copied_bytes(hf_image *image, uintptr_t address, size_t length);

/* Changes the copy, never the process. Absent memory stays absent. */
void hf_image_store(hf_image *image, uintptr_t address, uintptr_t word);

/* Fills an empty image with an executable alone, as it is before its first instruction. Each system reads its own kind
 * of file. */
hf_error *hf_image_load_unstarted(hf_image *image, const char *path, hf_symbols *symbols) HF_MUST_USE;

#endif
