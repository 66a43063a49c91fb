/* What a reader or an analysis must tell the user although it could go on. A zeroed list is empty.
 *
 * A repeated text is kept once, so a file may be read twice. Past HF_WARNINGS_MAX, or when memory runs out, the list
 * ends with a line that says more were left out. */
#ifndef HF_BASE_WARNINGS_H
#define HF_BASE_WARNINGS_H

#include <stdbool.h>

#include "base/interned.h"

enum {
    HF_WARNINGS_MAX = 50
};

typedef struct {
    hf_strings texts;
    bool incomplete;
    hf_strings running; /* no warnings: a sentence for each file that is still being recorded, from 1 */
} hf_warnings;

void hf_warnings_deinit(hf_warnings *warnings);
void hf_warn(hf_warnings *warnings, const char *format, ...) HF_PRINTF(2, 3);
void hf_note_running(hf_warnings *warnings, const char *file);
size_t hf_warnings_count(const hf_warnings *warnings);

/* The text can quote the input: escape it for the place where it is shown. */
const char *hf_warnings_text(const hf_warnings *warnings, size_t index);

#endif
