/* Follows a stopped thread's frames of C by their unwind data. */
#ifndef HF_CAPTURE_ATTACH_WINDOWS_C_FRAMES_H
#define HF_CAPTURE_ATTACH_WINDOWS_C_FRAMES_H

#include "arch/stopped_thread.h"
#include "arch/x86_64/unwind.h"
#include "os/windows/win32.h"

/* The innermost caller that has no unwind data, as OCaml's code has none; or zeros. */
hf_call_place hf_leave_c_frames(HANDLE process, hf_machine machine);

#endif
