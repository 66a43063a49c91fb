/* What the POSIX files of the system layer share. */
#ifndef HF_OS_POSIX_DESCRIPTORS_H
#define HF_OS_POSIX_DESCRIPTORS_H

#include "os/os.h"

/* Takes over a new descriptor, and moves it out of the program's way. It may change errno. */
hf_handle hf_handle_adopt(int descriptor);

#endif
