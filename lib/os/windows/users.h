/* This process's user, for what only that user may open. Failures are told by GetLastError. */
#ifndef HF_OS_WINDOWS_USERS_H
#define HF_OS_WINDOWS_USERS_H

#include "os/windows/win32.h"

/* A security descriptor that admits the user alone, and inherits nothing. It must not move. */
typedef struct {
    SECURITY_DESCRIPTOR descriptor;
    union {
        ACL list;
        DWORD room[(sizeof(ACL) + sizeof(ACCESS_ALLOWED_ACE) + SECURITY_MAX_SID_SIZE) / sizeof(DWORD)];
    } admitted;
} hf_private_access;

bool hf_private_access_init(hf_private_access *access);

/* With `needs_own_rights`, it must also be elevated if this process is. */
bool hf_process_is_of_own_user(DWORD pid, bool needs_own_rights);

#endif
