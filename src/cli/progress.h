/* A line on a terminal's stderr that shows how far a long reading has come. */
#ifndef HF_CLI_PROGRESS_H
#define HF_CLI_PROGRESS_H

#include "formats/input.h"

/* It reports nothing unless stderr is a terminal. */
hf_progress hf_terminal_progress(void);

/* Removes the line, if there is one. Call before printing anything. */
void hf_terminal_progress_clear(void);

#endif
