/* Catches the next call of a function in the program, by writing a jump over its first instructions.
 *
 * Calls within one executable are bound when it is linked, so no library can interpose on them. The replacement must
 * remove the diversion before it calls the original. */
#ifndef HF_RECORDER_CORE_DIVERSION_H
#define HF_RECORDER_CORE_DIVERSION_H

#include "os/os.h"

enum {
    HF_JUMP_MAX_BYTES = 14
};

/* A zeroed one is not installed. */
typedef struct {
    hf_function original;
    uint8_t displaced[HF_JUMP_MAX_BYTES];
    size_t displaced_length;
} hf_diversion;

/* Does nothing if `original` is NULL, on a processor other than x86, or where code cannot be written. The function
 * must be at least HF_JUMP_MAX_BYTES long, and no thread may be about to enter it. */
void hf_diversion_install(hf_diversion *diversion, hf_function original, hf_function replacement);
void hf_diversion_remove(hf_diversion *diversion);

#endif
