/* Each system's share of file.c. A draft is a new file that is removed however the command ends, unless it is kept. */
#ifndef HF_OS_COMMAND_DRAFT_H
#define HF_OS_COMMAND_DRAFT_H

#include "os/os.h"

struct hf_file {
    hf_handle handle;
    char *name;       /* for messages */
    hf_buffer target; /* what a commit replaces */
    hf_buffer draft;  /* where the bytes are until then; empty if they go straight to the target */
    bool is_cached;   /* see hf_file_create_cached */
    hf_file *volatile next_draft;
};

/* For a signal handler. */
extern hf_file *volatile hf_drafts;

/* For a draft that has just been created. One without a target is scratch space. */
const char *hf_draft_guard(hf_file *file);

/* Puts the bytes on the disk, since a power cut after the renaming could otherwise leave an empty file. */
const char *hf_draft_keep(hf_file *file);

/* Appends the directory for scratch space, and gives the variable that chooses it. */
const char *hf_temporary_directory(hf_buffer *path);

#endif
