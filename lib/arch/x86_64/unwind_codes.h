/* The numbers in a record of Windows' unwind data. */
#ifndef HF_ARCH_X86_64_UNWIND_CODES_H
#define HF_ARCH_X86_64_UNWIND_CODES_H

/* In its first byte. */
enum {
    HF_RECORD_VERSION = 1,
    HF_RECORD_IS_CHAINED = 4 << 3,
};

/* The steps of a prologue, which a record lists from the last. */
enum {
    HF_UNWIND_PUSH,
    HF_UNWIND_ALLOCATE_LARGE,
    HF_UNWIND_ALLOCATE_SMALL,
    HF_UNWIND_SET_FRAME_REGISTER,
    HF_UNWIND_SAVE,
    HF_UNWIND_SAVE_FAR,
    HF_UNWIND_EPILOGUE,
    HF_UNWIND_SAVE_VECTOR = 8,
    HF_UNWIND_SAVE_VECTOR_FAR,
};

#endif
