/* Which processor this is built for, and the description of its registers. A test may name arm64 on any machine. */
#ifndef HF_ARCH_PROCESSOR_H
#define HF_ARCH_PROCESSOR_H

#include "base/system.h"

#if defined(__aarch64__) && !defined(__AARCH64EB__)
#define HF_ARCH_ARM64
#elif !defined(HF_ARCH_ARM64) && (defined(__x86_64__) || defined(_M_X64))
#define HF_ARCH_X86_64
#elif defined(__i386__) || defined(_M_IX86)
#define HF_ARCH_I386
#endif

#if defined(HF_ARCH_ARM64) || defined(HF_ARCH_X86_64)
#define HF_ARCH_IS_KNOWN
#endif

/* A snapshot needs the form of OCaml's stacks, but no machine code. */
#if defined(HF_ARCH_IS_KNOWN) || defined(HF_ARCH_I386)
#define HF_ARCH_HAS_SNAPSHOTS
#endif

#if (defined(HF_ARCH_IS_KNOWN) && defined(HF_USES_LINUX)) || (defined(HF_ARCH_X86_64) && defined(_WIN32))
#define HF_ARCH_HAS_TRAMPOLINES
#endif

/* For messages. */
#define HF_KNOWN_PROCESSORS "x86-64 or arm64"
#define HF_KNOWN_SYSTEMS "Linux on " HF_KNOWN_PROCESSORS ", or a 64-bit program on Windows"

/* A processor without a folder borrows the sizes of x86-64. */
#ifdef HF_ARCH_ARM64
#include "arch/arm64/registers.h"
#else
#include "arch/x86_64/registers.h"
#endif

#endif
