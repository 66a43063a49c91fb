/* Which of the system's interfaces this build uses.
 *
 * HF_USES_LINUX allows all that Linux has: /proc, raw system calls, ELF and changes to code. A build that is for
 * neither that nor Windows is HF_PORTABLE, and keeps to POSIX and OCaml's own interfaces. It can be had on Linux too,
 * by defining that macro. Code that only spells a common service in Linux's way tests __linux__. */
#ifndef HF_BASE_SYSTEM_H
#define HF_BASE_SYSTEM_H

#if defined(__linux__) && !defined(HF_PORTABLE)
#define HF_USES_LINUX
#elif !defined(_WIN32) && !defined(HF_PORTABLE)
#define HF_PORTABLE
#endif

#endif
