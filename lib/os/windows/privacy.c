#include "os/windows/win32.h"

#include "os/privacy.h"

typedef union {
    TOKEN_USER token;
    BYTE room[sizeof(TOKEN_USER) + SECURITY_MAX_SID_SIZE];
} user;

static bool find_user(user *user_out)
{
    HANDLE token;
    DWORD length;
    if (!OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY, &token))
        return false;
    bool is_found = GetTokenInformation(token, TokenUser, user_out, sizeof *user_out, &length);
    CloseHandle(token);
    return is_found;
}

/* A protected list inherits nothing from the directory. */
static bool admit_only(HANDLE file, PSID admitted)
{
    union {
        ACL list;
        DWORD room[(sizeof(ACL) + sizeof(ACCESS_ALLOWED_ACE) + SECURITY_MAX_SID_SIZE) / sizeof(DWORD)];
    } access;
    SECURITY_DESCRIPTOR descriptor;
    return InitializeAcl(&access.list, sizeof access, ACL_REVISION) &&
           AddAccessAllowedAce(&access.list, ACL_REVISION, FILE_ALL_ACCESS, admitted) &&
           InitializeSecurityDescriptor(&descriptor, SECURITY_DESCRIPTOR_REVISION) &&
           SetSecurityDescriptorDacl(&descriptor, TRUE, &access.list, FALSE) &&
           SetSecurityDescriptorControl(&descriptor, SE_DACL_PROTECTED, SE_DACL_PROTECTED) &&
           SetKernelObjectSecurity(file, DACL_SECURITY_INFORMATION, &descriptor);
}

static const char *restrict_file(HANDLE file)
{
    user own;
    if (!find_user(&own))
        return hf_windows_cause();
    HANDLE changeable =
        ReOpenFile(file, READ_CONTROL | WRITE_DAC, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, 0);
    if (changeable == INVALID_HANDLE_VALUE)
        return hf_windows_cause();
    const char *cause = admit_only(changeable, own.token.User.Sid) ? NULL : hf_windows_cause();
    CloseHandle(changeable);
    return cause;
}

const char *hf_handle_make_private(const hf_handle *handle)
{
    hf_program_errors saved = hf_program_errors_save();
    HANDLE file = (HANDLE)handle->number;
    const char *cause = GetFileType(file) == FILE_TYPE_DISK ? restrict_file(file) : NULL;
    hf_program_errors_restore(saved);
    return cause;
}
