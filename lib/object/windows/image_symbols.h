/* The symbols of an executable or a DLL. The loader does not map them, so they are read from its file. */
#ifndef HF_OBJECT_WINDOWS_IMAGE_SYMBOLS_H
#define HF_OBJECT_WINDOWS_IMAGE_SYMBOLS_H

#include "object/symbols.h"

/* hf_coff_add_symbols, or a function that knows more. */
typedef hf_error *hf_image_reader(const void *bytes, size_t length, uintptr_t base, hf_symbols *symbols);

/* Adds them as they lie in an image loaded at `base`. A file that cannot be read counts as stripped. */
hf_error *hf_symbols_add_image_file(hf_symbols *symbols, const char *path, uintptr_t base,
                                    hf_image_reader *reader) HF_MUST_USE;

/* As hf_symbols_load_own. */
hf_error *hf_symbols_read_own_images(hf_symbols *symbols, hf_image_reader *reader) HF_MUST_USE;

#endif
