/* The symbols of macOS's executables and libraries, of 64 bits. It builds everywhere, so that it can be tested
 * anywhere.
 *
 * Names lose the underscore that compilers put before them there, and no symbol has a size. Thread-local variables are
 * left out. A stripped file adds few or none, which is no error. */
#ifndef HF_OBJECT_MACHO_FILE_H
#define HF_OBJECT_MACHO_FILE_H

#include "base/address_space.h"
#include "base/slice.h"
#include "object/symbols.h"

typedef enum {
    HF_MACHO_X86_64 = 0x01000007,
    HF_MACHO_ARM64 = 0x0100000C,
} hf_macho_processor;

/* Adds them at the addresses for which the file was linked. Of a universal file it reads the part for `processor`. */
hf_error *hf_macho_add_file(hf_symbols *symbols, hf_slice file, hf_macho_processor processor) HF_MUST_USE;

/* Adds those of the image whose header has been loaded at `header`. The loader maps the whole table, so this needs no
 * file. The system's own libraries, which share one table, add none. */
hf_error *hf_macho_add_image(hf_symbols *symbols, hf_address_space *space, uintptr_t header) HF_MUST_USE;

#endif
