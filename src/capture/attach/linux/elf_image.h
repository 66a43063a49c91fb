/* The part of an image that comes from ELF files. */
#ifndef HF_CAPTURE_ATTACH_LINUX_ELF_IMAGE_H
#define HF_CAPTURE_ATTACH_LINUX_ELF_IMAGE_H

#include "arch/linux/threads.h"
#include "capture/attach/image.h"
#include "object/linux/elf_file.h"

void hf_image_read_auxiliary_vector(hf_image *image, hf_cursor vector);

/* As hf_elf_file_map, but the file stays mapped for as long as the image lasts. One for another processor has
 * no segments. */
hf_error *hf_image_open_file(hf_image *image, const char *path, hf_elf_file *file_out) HF_MUST_USE;

/* Reads the executable at `path`, which must be the one that the process ran, and those of its libraries that are
 * still on disk under `root`. */
hf_error *hf_image_load_files(hf_image *image, const char *path, const char *root, hf_symbols *symbols) HF_MUST_USE;

#endif
