/* The bundled page, which cmake/Embed.cmake defines. Neither asset holds text that would end an HTML element. */
#ifndef HF_EXPORT_PAGE_ASSETS_H
#define HF_EXPORT_PAGE_ASSETS_H

#include <stddef.h>
#include <stdint.h>

typedef struct {
    const uint8_t *bytes;
    size_t length;
    uint8_t sha256[32];
} hf_asset;

extern const hf_asset hf_viewer_script;
extern const hf_asset hf_viewer_style;

#endif
