/* The COFF symbol table of a Windows executable or DLL. The GNU linker writes one unless told to strip. */
#ifndef HF_OBJECT_COFF_H
#define HF_OBJECT_COFF_H

#include "object/symbols.h"

/* Adds the symbols of the file in `bytes`, as they lie in an image loaded at `base`, whatever base the file prefers.
 * A stripped file adds none. COFF gives no sizes. */
hf_error *hf_coff_add_symbols(const void *bytes, size_t length, uintptr_t base, hf_symbols *symbols) HF_MUST_USE;

#endif
