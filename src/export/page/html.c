#include "export/page/html.h"

#include "export/page/assets.h"

#define PAGE_START "<!doctype html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
#define PAGE_HEAD                                                                                                      \
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"                                       \
    "<meta name=\"color-scheme\" content=\"light dark\">\n"                                                            \
    "<title>holdfast</title>\n"                                                                                        \
    "<link rel=\"icon\" href=\"data:,\">\n"
#define PAGE_BODY "</head>\n<body>\n<noscript>The viewer needs JavaScript.</noscript>\n<div id=\"app\"></div>\n"
#define PAGE_END "</body>\n</html>\n"

const char hf_served_page[] = PAGE_START PAGE_HEAD "<link rel=\"stylesheet\" href=\"viewer.css\">\n" PAGE_BODY
                                                   "<script src=\"viewer.js\"></script>\n" PAGE_END;

static void append_hash_source(hf_buffer *page, const char *directive, const hf_asset *asset)
{
    static const char base64[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    hf_buffer_printf(page, "; %s 'sha256-", directive);
    for (size_t bit = 0; bit < 8 * sizeof asset->sha256; bit += 6) {
        size_t byte = bit / 8;
        unsigned pair = (unsigned)asset->sha256[byte] << 8;
        if (byte + 1 < sizeof asset->sha256)
            pair |= asset->sha256[byte + 1];
        hf_buffer_u8(page, (uint8_t)base64[pair >> (10 - bit % 8) & 63]);
    }
    hf_buffer_append_text(page, "='");
}

/* In JSON a `<` can only be inside a string, where its escape means the same and cannot start a tag. */
static void append_without_tags(hf_buffer *page, const hf_buffer *json)
{
    for (size_t i = 0; i < json->length; i++) {
        if (json->bytes[i] == '<')
            hf_buffer_append_text(page, "\\u003c");
        else
            hf_buffer_u8(page, json->bytes[i]);
    }
}

void hf_page_append_standalone(hf_buffer *page, const hf_buffer *answers)
{
    hf_buffer_append_text(page, PAGE_START "<meta http-equiv=\"Content-Security-Policy\" content=\"" HF_PAGE_POLICY);
    append_hash_source(page, "script-src", &hf_viewer_script);
    append_hash_source(page, "style-src", &hf_viewer_style);
    hf_buffer_append_text(page, "\">\n" PAGE_HEAD "<style>");
    hf_buffer_append(page, hf_viewer_style.bytes, hf_viewer_style.length);
    hf_buffer_append_text(page, "</style>\n" PAGE_BODY "<script type=\"application/json\" id=\"answers\">");
    append_without_tags(page, answers);
    hf_buffer_append_text(page, "</script>\n<script>");
    hf_buffer_append(page, hf_viewer_script.bytes, hf_viewer_script.length);
    hf_buffer_append_text(page, "</script>\n" PAGE_END);
}
