/* Reads the memory of another process: a few words at a time, or all of it into an image. linux/ and windows/
 * implement it. */
#ifndef HF_CAPTURE_ATTACH_PROCESS_MEMORY_H
#define HF_CAPTURE_ATTACH_PROCESS_MEMORY_H

#include "capture/attach/image.h"

/* Zeroed but for the pid, it is ready. */
typedef struct {
    int pid;
    void *handle; /* on Windows */
    hf_arena glimpses;
    hf_slice copy; /* one mapping, of which only the pages that the process uses take memory */
} hf_process_memory;

/* Ends what the spaces have returned and what the images have borrowed. It can then be used again. */
void hf_process_memory_deinit(hf_process_memory *memory);

/* Each read asks the kernel. */
hf_address_space hf_process_memory_space(hf_process_memory *memory);

/* Describes the process in an empty image, copies the data of its executable and libraries, and adds their symbols. */
hf_error *hf_process_memory_copy_files(hf_process_memory *memory, hf_image *image, hf_symbols *symbols) HF_MUST_USE;

/* Replaces the image's memory by all that the process has of its own: heaps and stacks too. */
hf_error *hf_process_memory_copy_all(hf_process_memory *memory, hf_image *image) HF_MUST_USE;

#endif
