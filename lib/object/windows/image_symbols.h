/* The symbols of an executable or a DLL. The loader does not map them, so they are read from its file. */
#ifndef HF_OBJECT_WINDOWS_IMAGE_SYMBOLS_H
#define HF_OBJECT_WINDOWS_IMAGE_SYMBOLS_H

#include "object/symbols.h"

/* Adds them as they lie in an image loaded at `base`. A file that cannot be read counts as stripped. */
hf_error *hf_symbols_add_image_file(hf_symbols *symbols, const char *path, uintptr_t base) HF_MUST_USE;

#endif
