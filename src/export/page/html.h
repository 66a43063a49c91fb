/* The viewer's HTML. */
#ifndef HF_EXPORT_PAGE_HTML_H
#define HF_EXPORT_PAGE_HTML_H

#include "base/buffer.h"

/* What a page may do, whether served or exported, before each allows its own script and style. */
#define HF_PAGE_POLICY "default-src 'none'; img-src data:; base-uri 'none'; form-action 'none'"

/* The page that loads viewer.js and viewer.css from beside it. */
extern const char hf_served_page[];

/* Appends a page that needs no other file, with the JSON text `answers` in it. */
void hf_page_append_standalone(hf_buffer *page, const hf_buffer *answers);

#endif
