/* The part of an image that comes from Windows executables and DLLs. */
#ifndef HF_CAPTURE_ATTACH_WINDOWS_PE_IMAGE_H
#define HF_CAPTURE_ATTACH_WINDOWS_PE_IMAGE_H

#include "capture/attach/image.h"

/* Adds the symbols of the image's loaded files, of which the first is the executable, and sorts them. */
hf_error *hf_image_load_modules(hf_image *image, hf_symbols *symbols) HF_MUST_USE;

#endif
