/* The whole of the terminal that standard output is, for a screen that is drawn again and again. One thread uses it. */
#ifndef HF_OS_COMMAND_TERMINAL_H
#define HF_OS_COMMAND_TERMINAL_H

#include "os/os.h"

/* Turns to the terminal's other screen, where long lines are cut and no cursor shows. If standard input is a terminal
 * too, keys come at once and are not echoed, and this gives true. A signal or Ctrl-C that ends or stops the process
 * first gives the terminal back. */
bool hf_terminal_take(void);
void hf_terminal_give_back(void);

/* 24 if it does not say. */
unsigned hf_terminal_rows(void);

enum {
    HF_KEY_NONE = -1,
    HF_KEY_REDRAW = -2, /* the size has changed, or the process has been continued */
    HF_KEY_HANG_UP = -3,
};

/* Gives a byte of the key's character, or one of those. */
int hf_terminal_wait_for_key(unsigned milliseconds);

/* For the systems' files. */
#define HF_TERMINAL_ENTRY "\033[?1049h\033[?25l\033[?7l"
#define HF_TERMINAL_EXIT "\033[0m\033[?7h\033[?25h\033[?1049l"

#endif
