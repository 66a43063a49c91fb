/* The symbols of this process, from the loader's list of images. The loader's lock is free in a child of fork. */
#include "object/macho_file.h"
#include "os/macos/libsystem.h"

hf_error *hf_symbols_load_own(hf_symbols *symbols)
{
    hf_address_space own = {0};
    for (uint32_t index = 0; index < _dyld_image_count(); index++) {
        uintptr_t header = (uintptr_t)_dyld_get_image_header(index);
        hf_error *error = header ? hf_macho_add_image(symbols, &own, header) : NULL;
        if (error && (error->kind == HF_ERROR_MEMORY || error->kind == HF_ERROR_LIMIT))
            return error;

        /* One that cannot be read counts as stripped. */
        hf_error_destroy(error);
    }
    return hf_symbols_sort(symbols);
}
