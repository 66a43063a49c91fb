/* A core file, from the kernel or from gcore. */
#ifndef HF_CAPTURE_ATTACH_LINUX_CORE_FILE_H
#define HF_CAPTURE_ATTACH_LINUX_CORE_FILE_H

#include "capture/attach/linux/elf_image.h"

/* Fills an empty image, which then owns the file's mapping. */
hf_error *hf_core_file_read(const char *path, hf_image *image) HF_MUST_USE;

#endif
